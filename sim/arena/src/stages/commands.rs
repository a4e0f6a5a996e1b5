//! Players' input, in order. Every check comes before the first change.

use reenact::Step;
use reenact_math::Ticks;

use super::{actions, locks};
use crate::{Action, Aim, Arena, Command, Event, FighterId, Input, LockChange, Press, Refusal};
use crate::{restore, targeting};

const DODGE: Ticks = Ticks(20);
const DODGE_INVINCIBLE: Ticks = Ticks(14);

pub(crate) fn run(game: &mut Arena, commands: &[Command], step: &mut Step<'_, Arena>) {
    for &command in commands {
        obey(game, command, step.events())
            .unwrap_or_else(|reason| step.refuse(Event::Refused { command, reason }));
    }
}

fn obey(game: &mut Arena, command: Command, events: &mut Vec<Event>) -> Result<(), Refusal> {
    let Command { who, input } = command;
    if who.index() >= game.fighters().len() || game.is_ai(who) {
        return Err(Refusal::NotControllable);
    }
    let fighter = &mut game.state[who];
    match (input, fighter.action) {
        _ if !fighter.is_alive() => return Err(Refusal::Dead),
        (Input::Walk(stick), _) => fighter.walk = stick.into(),
        (Input::Aim(stick), _) => fighter.aim = Aim::Stick(stick.into()),
        (Input::Point(point), _) if restore::is_near(point) => fighter.aim = Aim::Cursor(point),
        (Input::Point(_), _) => return Err(Refusal::TooFar),
        (Input::Attack, _) => press(game, who, None, events)?,
        (Input::Ability(index), _) => press(game, who, Some(index), events)?,
        (Input::Charge, Action::Idle) => {
            actions::charged(game, who).ok_or(Refusal::NoMove)?;
            game.state[who].action = Action::Charging { held: Ticks::ZERO, tilt: None };
            events.push(Event::ChargeBegan { who });
        }
        (Input::Release, Action::Charging { held, tilt }) => {
            actions::release(game, who, held, tilt, events);
        }
        (Input::Release, _) => return Err(Refusal::NotCharging),
        (Input::Block(true), Action::Idle) => {
            game.guard(who).ok_or(Refusal::NoGuard)?;
            game.state[who].action = Action::Blocking(None);
            events.push(Event::GuardChanged { who, raised: true });
        }
        (Input::Block(false), Action::Blocking(_)) => {
            fighter.action = Action::Idle;
            events.push(Event::GuardChanged { who, raised: false });
        }
        (Input::Block(false), _) => return Err(Refusal::NotBlocking),
        (Input::Dodge, Action::Idle | Action::Blocking(_) | Action::Charging { .. }) => {
            (fighter.action, fighter.invincible) = (Action::Dodging(DODGE), DODGE_INVINCIBLE);
            if fighter.walk.is_deflected(game.setup.tuning()) {
                fighter.facing = fighter.walk.toward;
            }
            events.push(Event::Dodged { who });
        }
        (Input::ToggleLock, _) => {
            let target = match fighter.lock {
                Some(_) => None,
                None => Some(targeting::acquire(game, who, false).ok_or(Refusal::NoTarget)?),
            };
            locks::set(game, who, target, LockChange::Toggled, events);
        }
        (Input::CycleTarget, _) => {
            let current = fighter.lock.ok_or(Refusal::NotLocked)?;
            let target = targeting::next(game, who, current).ok_or(Refusal::NoTarget)?;
            locks::set(game, who, Some(target), LockChange::Cycled, events);
        }
        (Input::Equip { hand, weapon }, Action::Idle) => {
            if weapon.is_some_and(|weapon| weapon.index() >= game.roster.weapons.len()) {
                return Err(Refusal::NoSuchWeapon);
            }
            fighter.hands[hand as usize] = weapon;
            events.push(Event::Equipped { who, hand, weapon });
        }
        (Input::Charge | Input::Block(true) | Input::Dodge | Input::Equip { .. }, _) => {
            return Err(Refusal::Busy);
        }
    }
    Ok(())
}

fn press(
    game: &mut Arena,
    who: FighterId,
    ability: Option<u8>,
    events: &mut Vec<Event>,
) -> Result<(), Refusal> {
    let press = Press { ability, aim: game.state[who].aim };
    let swing = actions::pressed(game, who, press, None).ok_or(Refusal::NoMove)?;
    match &mut game.state[who].action {
        Action::Idle => actions::begin_aimed(game, who, swing, press.aim, events),
        Action::Swinging(current) => {
            let window = game.setup.figures(current.r#move).input_window;
            let open =
                window.filter(|&[opens, closes]| (opens..=closes).contains(&current.elapsed));
            open.ok_or(Refusal::OutsideWindow)?;
            current.buffered = Some(press);
            events.push(Event::Buffered { who });
        }
        _ => return Err(Refusal::Busy),
    }
    Ok(())
}
