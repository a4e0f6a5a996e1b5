//! The table of inputs and their refusals, and the moves that they begin.

use reenact_math::{Angle, Ratio, Ticks};

use super::Referee;
use super::aiming::tilt_of;
use crate::restore::MAX_COORDINATE;
use crate::{
    Action, Aim, Attack, Cause, Command, Event, FighterId, Input, LockChange, MoveId, Press,
    Refusal, Swing, Tilt, Weapon,
};

const DODGE: Ticks = Ticks(20);
const DODGE_INVINCIBLE: Ticks = Ticks(14);

fn refuse_if(holds: bool, reason: Refusal) -> Result<(), Refusal> {
    if holds { Err(reason) } else { Ok(()) }
}

fn swing_of(r#move: MoveId, damage: u32, combo: Option<u8>) -> Swing {
    Swing { r#move, damage, combo, target: None, elapsed: Ticks::ZERO, buffered: None }
}

impl<'a> Referee<'a> {
    pub(super) fn take_inputs(&mut self, commands: &[Command]) {
        for &command in commands {
            match self.take_input(command) {
                Ok(event) => event.into_iter().for_each(|it| self.expect(it)),
                Err(reason) => self.expect(Event::Refused { command, reason }),
            }
        }
    }

    fn take_input(&mut self, Command { who, input }: Command) -> Result<Option<Event>, Refusal> {
        refuse_if(
            self.setup.fighters.get(who.index()).is_none_or(|it| it.ai),
            Refusal::NotControllable,
        )?;
        refuse_if(self.due[who].health == 0, Refusal::Dead)?;
        let (action, lock) = (self.due[who].action, self.due[who].lock);
        let needs_idle = matches!(input, Input::Charge | Input::Block(true) | Input::Equip { .. });
        refuse_if(needs_idle && action != Action::Idle, Refusal::Busy)?;
        match input {
            Input::Walk(stick) => self.due[who].walk = tilt_of(stick),
            Input::Aim(stick) => self.due[who].aim = Aim::Stick(tilt_of(stick)),
            Input::Point(point) => {
                let farthest = point.x.0.unsigned_abs().max(point.y.0.unsigned_abs());
                refuse_if(farthest > MAX_COORDINATE.0.unsigned_abs(), Refusal::TooFar)?;
                self.due[who].aim = Aim::Cursor(point);
            }
            Input::Attack => return self.press(who, None),
            Input::Ability(index) => return self.press(who, Some(index)),
            Input::Charge => {
                refuse_if(
                    self.weapon_of(who).is_none_or(|it| it.charged.is_none()),
                    Refusal::NoMove,
                )?;
                self.due[who].action = Action::Charging { held: Ticks::ZERO, tilt: None };
                return Ok(Some(Event::ChargeBegan { who }));
            }
            Input::Release => {
                let Action::Charging { held, tilt } = action else {
                    return Err(Refusal::NotCharging);
                };
                self.release(who, held, tilt);
            }
            Input::Block(raised) => {
                refuse_if(raised && self.guard_of(who).is_none(), Refusal::NoGuard)?;
                refuse_if(!raised && !matches!(action, Action::Blocking(_)), Refusal::NotBlocking)?;
                self.due[who].action = if raised { Action::Blocking(None) } else { Action::Idle };
                return Ok(Some(Event::GuardChanged { who, raised }));
            }
            Input::Dodge => {
                refuse_if(
                    matches!(action, Action::Swinging(_) | Action::Dodging(_) | Action::Reeling(_)),
                    Refusal::Busy,
                )?;
                let walk = Some(self.due[who].walk).filter(|&it| self.is_past_deadband(it));
                let fighter = &mut self.due[who];
                fighter.facing = walk.map_or(fighter.facing, |it| it.toward);
                (fighter.action, fighter.invincible) = (Action::Dodging(DODGE), DODGE_INVINCIBLE);
                return Ok(Some(Event::Dodged { who }));
            }
            Input::ToggleLock if lock.is_some() => self.change_lock(who, None, LockChange::Toggled),
            Input::ToggleLock => {
                let target = self.new_lock(who, self.setup.tuning().lock_half_angle_degrees);
                self.change_lock(who, Some(target.ok_or(Refusal::NoTarget)?), LockChange::Toggled);
            }
            Input::CycleTarget => {
                let target = self.next_lock(who, lock.ok_or(Refusal::NotLocked)?);
                self.change_lock(who, Some(target.ok_or(Refusal::NoTarget)?), LockChange::Cycled);
            }
            Input::Equip { hand, weapon } => {
                let known = self.setup.content.weapons.0.len();
                refuse_if(weapon.is_some_and(|it| it.index() >= known), Refusal::NoSuchWeapon)?;
                self.due[who].hands[hand as usize] = weapon;
                return Ok(Some(Event::Equipped { who, hand, weapon }));
            }
        }
        Ok(None)
    }

    fn weapon_of(&self, who: FighterId) -> Option<&'a Weapon> {
        let held = self.due[who].hands.into_iter().flatten().next()?;
        Some(&self.setup.content.weapons[held.index()])
    }

    /// One of the kind's moves, or the step of the combo that follows `last`.
    fn asked_for(&self, who: FighterId, ability: Option<u8>, last: Option<u8>) -> Option<Swing> {
        if let Some(index) = ability {
            let r#move = self.named(self.setup.kind(who).moves.get(usize::from(index))?);
            return Some(swing_of(r#move, self.setup.figures(r#move).damage, None));
        }
        let weapon = self.weapon_of(who)?;
        let nth = last.map_or(0, |it| usize::from(it) + 1);
        let (nth, step) = (0..).zip(&weapon.combo).cycle().nth(nth)?;
        Some(swing_of(
            self.named(&step.r#move),
            step.multiplier_permille.of(weapon.damage.into()) as u32,
            Some(nth),
        ))
    }

    fn press(&mut self, who: FighterId, ability: Option<u8>) -> Result<Option<Event>, Refusal> {
        let (swing, aim) =
            (self.asked_for(who, ability, None).ok_or(Refusal::NoMove)?, self.due[who].aim);
        if let Action::Swinging(current) = &mut self.due[who].action {
            let [opens, closes] =
                self.setup.figures(current.r#move).input_window.ok_or(Refusal::OutsideWindow)?;
            refuse_if(current.elapsed < opens || current.elapsed > closes, Refusal::OutsideWindow)?;
            current.buffered = Some(Press { ability, aim });
            self.findings.reached("press buffered");
            return Ok(Some(Event::Buffered { who }));
        }
        refuse_if(self.due[who].action != Action::Idle, Refusal::Busy)?;
        self.begin_aimed(who, Some(swing), aim);
        Ok(None)
    }

    fn release(&mut self, who: FighterId, held: Ticks, tilt: Option<Tilt>) {
        let aim = match self.due[who].aim {
            Aim::Stick(live) if !self.is_past_deadband(live) => Aim::Stick(tilt.unwrap_or(live)),
            aim => aim,
        };
        let charged = self.weapon_of(who).and_then(|weapon| {
            let charged = weapon.charged.as_ref().filter(|it| held >= it.min_ticks)?;
            let share =
                Ratio::new(held.0.min(charged.full_ticks.0).into(), charged.full_ticks.0.into());
            let multiplier = (charged.multiplier_permille - Ratio::ONE) * share + Ratio::ONE;
            Some(swing_of(
                self.named(&charged.r#move),
                multiplier.of(weapon.damage.into()) as u32,
                None,
            ))
        });
        if charged.is_some() {
            self.findings.reached("charged attack released");
        }
        self.begin_aimed(who, charged.or_else(|| self.asked_for(who, None, None)), aim);
    }

    /// With no move to begin, the fighter is idle.
    fn begin_aimed(&mut self, who: FighterId, swing: Option<Swing>, aim: Aim) {
        self.due[who].action = Action::Idle;
        if let Some(swing) = swing {
            let (facing, target) = self.resolve_aim(who, aim);
            self.begin(who, Swing { target, ..swing }, facing);
        }
    }

    pub(super) fn begin_at(&mut self, who: FighterId, r#move: MoveId, target: FighterId) {
        let swing = Swing {
            target: Some(target),
            ..swing_of(r#move, self.setup.figures(r#move).damage, None)
        };
        self.begin(who, swing, self.direction(who, target));
    }

    fn begin(&mut self, who: FighterId, swing: Swing, facing: Angle) {
        let (cooldown, fighter) =
            (self.setup.kind(who).cooldown_ticks.max(Ticks(1)), &mut self.due[who]);
        (fighter.action, fighter.facing, fighter.cooldown) =
            (Action::Swinging(swing), facing, cooldown);
        self.expect(Event::MoveBegan {
            who,
            r#move: swing.r#move,
            combo: swing.combo,
            target: swing.target,
        });
    }

    pub(super) fn advance_moves(&mut self) {
        for who in self.everyone() {
            let less = |left: Ticks| left.0.checked_sub(1).map(Ticks);
            self.due[who].action = match self.due[who].action {
                Action::Swinging(swing) => {
                    self.advance_swing(who, Swing { elapsed: Ticks(swing.elapsed.0 + 1), ..swing });
                    continue;
                }
                Action::Charging { held, tilt } => {
                    let tilt = match self.due[who].aim {
                        Aim::Stick(live) if self.is_past_deadband(live) => Some(live),
                        _ => tilt,
                    };
                    Action::Charging { held: Ticks(held.0.saturating_add(1)), tilt }
                }
                Action::Blocking(Some(Ticks(0))) => {
                    self.expect(Event::GuardChanged { who, raised: false });
                    Action::Idle
                }
                Action::Blocking(left) => Action::Blocking(left.and_then(less)),
                Action::Dodging(left) => less(left).map_or(Action::Idle, Action::Dodging),
                Action::Reeling(left) => less(left).map_or(Action::Idle, Action::Reeling),
                Action::Idle => Action::Idle,
            };
        }
    }

    /// A move does its work when its wind-up ends, and a buffered press follows it.
    fn advance_swing(&mut self, who: FighterId, swing: Swing) {
        let figures = self.setup.figures(swing.r#move);
        self.due[who].action = Action::Swinging(swing);
        if swing.elapsed == figures.windup_ticks {
            let cause = Cause { instigator: who, r#move: swing.r#move, damage: swing.damage };
            let at = self.due[who].at + self.due[who].facing.vector(figures.reach_mm);
            if figures.active_ticks.0 > 0 {
                let id = self.new_id();
                self.due.attacks.push(Attack {
                    id,
                    cause,
                    at,
                    left: figures.active_ticks,
                    victims: Vec::new(),
                });
                self.expect(Event::AttackBegan { id, cause });
            }
            match figures.projectile {
                Some(_) => self.launch(cause, swing.target),
                None => self.lay_hazard(cause, at),
            }
        }
        if swing.elapsed >= figures.duration_ticks {
            self.due[who].action = Action::Idle;
            if let Some(press) = swing.buffered {
                self.begin_aimed(who, self.asked_for(who, press.ability, swing.combo), press.aim);
            }
        }
    }
}
