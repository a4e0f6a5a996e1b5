//! Moves, combos and charges: how they begin, and what each tick of them does.

use reenact_math::{Angle, Ratio, Ticks, Vec2};

use super::{movement, projectiles};
use crate::targeting;
use crate::{
    Action, Aim, Arena, Attack, Cause, Charged, Event, FighterId, Hazard, MoveId, Press, Swing,
    Tilt,
};

pub(crate) fn run(game: &mut Arena, events: &mut Vec<Event>) {
    for who in game.ids() {
        let fighter = &mut game.state[who];
        match &mut fighter.action {
            Action::Idle | Action::Blocking(None) => {}
            &mut Action::Swinging(swing) => advance(game, who, swing, events),
            Action::Charging { held, tilt } => {
                *held = held.saturating_add(Ticks(1));
                if let Aim::Stick(live) = fighter.aim
                    && live.is_deflected(game.setup.tuning())
                {
                    *tilt = Some(live);
                }
            }
            Action::Blocking(Some(left)) | Action::Dodging(left) | Action::Reeling(left) => {
                if !left.is_zero() {
                    left.count_down();
                } else if let Action::Blocking(_) =
                    std::mem::replace(&mut fighter.action, Action::Idle)
                {
                    events.push(Event::GuardChanged { who, raised: false });
                }
            }
        }
    }
}

fn advance(game: &mut Arena, who: FighterId, mut swing: Swing, events: &mut Vec<Event>) {
    swing.elapsed += Ticks(1);
    game.state[who].action = Action::Swinging(swing);
    if swing.elapsed == game.setup.figures(swing.r#move).windup_ticks {
        unleash(game, who, swing, events);
    }
    if swing.elapsed < game.setup.figures(swing.r#move).duration_ticks {
        return;
    }
    game.state[who].action = Action::Idle;
    if let Some(press) = swing.buffered
        && let Some(next) = pressed(game, who, press, swing.combo)
    {
        begin_aimed(game, who, next, press.aim, events);
    }
}

fn unleash(game: &mut Arena, who: FighterId, swing: Swing, events: &mut Vec<Event>) {
    let cause = Cause { instigator: who, r#move: swing.r#move, damage: swing.damage };
    let figures = game.setup.figures(swing.r#move);
    let at = movement::sensor_place(&game.state[who], figures);
    if !figures.active_ticks.is_zero() {
        let (id, left) = (game.state.fresh_id(), figures.active_ticks);
        game.state.attacks.push(Attack { id, cause, at, left, victims: Vec::new() });
        events.push(Event::AttackBegan { id, cause });
    }
    if figures.projectile.is_some() {
        projectiles::launch(game, cause, swing.target, events);
    } else {
        leave_hazard(game, cause, at, events);
    }
}

/// Lays the move's hazard, if it has one.
pub(super) fn leave_hazard(game: &mut Arena, cause: Cause, at: Vec2, events: &mut Vec<Event>) {
    let Some(spec) = game.setup.figures(cause.r#move).hazard else { return };
    let (id, cause) = (game.state.fresh_id(), Cause { damage: spec.damage, ..cause });
    game.state.hazards.push(Hazard { id, cause, at, left: spec.lifetime_ticks });
    events.push(Event::HazardBegan { id, at });
}

/// A move at its own, fixed damage.
pub(super) fn ability(game: &Arena, r#move: MoveId) -> Swing {
    let damage = game.setup.figures(r#move).damage;
    Swing { r#move, damage, combo: None, target: None, elapsed: Ticks::ZERO, buffered: None }
}

fn with_weapon(game: &Arena, who: FighterId, r#move: MoveId, multiplier: Ratio) -> Option<Swing> {
    let damage = game.setup.content.weapons[game.weapon(who)?.index()].damage;
    Some(Swing { damage: multiplier.of(damage.into()) as u32, ..ability(game, r#move) })
}

/// The move that `press` asks for, after step `after` of a combo. The last step leads to the first.
pub(super) fn pressed(
    game: &Arena,
    who: FighterId,
    press: Press,
    after: Option<u8>,
) -> Option<Swing> {
    if let Some(index) = press.ability {
        return Some(ability(game, *game.moves_of(who).abilities.get(usize::from(index))?));
    }
    let weapon = game.weapon(who)?.index();
    let moves = &game.roster.weapons[weapon].combo;
    let step = after.map_or(0, |step| usize::from(step) + 1).checked_rem(moves.len())?;
    let multiplier = game.setup.content.weapons[weapon].combo[step].multiplier_permille;
    Some(Swing { combo: Some(step as u8), ..with_weapon(game, who, moves[step], multiplier)? })
}

pub(super) fn charged(game: &Arena, who: FighterId) -> Option<(MoveId, &Charged)> {
    let weapon = game.weapon(who)?.index();
    game.roster.weapons[weapon].charged.zip(game.setup.content.weapons[weapon].charged.as_ref())
}

pub(super) fn release(
    game: &mut Arena,
    who: FighterId,
    held: Ticks,
    tilt: Option<Tilt>,
    events: &mut Vec<Event>,
) {
    let aim = game.state[who].aim.at_release(tilt, game.setup.tuning());
    let swing = match charged(game, who) {
        Some((r#move, charged)) if held >= charged.min_ticks => {
            let share =
                Ratio::new(held.min(charged.full_ticks).0.into(), charged.full_ticks.0.into());
            let multiplier = Ratio::ONE + (charged.multiplier_permille - Ratio::ONE) * share;
            with_weapon(game, who, r#move, multiplier)
        }
        _ => pressed(game, who, Press { ability: None, aim }, None),
    };
    game.state[who].action = Action::Idle;
    if let Some(swing) = swing {
        begin_aimed(game, who, swing, aim, events);
    }
}

pub(super) fn begin_aimed(
    game: &mut Arena,
    who: FighterId,
    swing: Swing,
    aim: Aim,
    events: &mut Vec<Event>,
) {
    let (facing, target) = targeting::resolve(game, who, aim);
    begin(game, who, Swing { target, ..swing }, facing, events);
}

/// Starts one of the kind's moves straight at `target`.
pub(super) fn begin_at(
    game: &mut Arena,
    who: FighterId,
    r#move: MoveId,
    target: FighterId,
    events: &mut Vec<Event>,
) {
    let swing = Swing { target: Some(target), ..ability(game, r#move) };
    begin(game, who, swing, game.bearing(who, target), events);
}

fn begin(game: &mut Arena, who: FighterId, swing: Swing, facing: Angle, events: &mut Vec<Event>) {
    let fighter = &mut game.state[who];
    (fighter.action, fighter.facing) = (Action::Swinging(swing), facing);
    fighter.cooldown = game.setup.kind(who).cooldown_ticks.max(Ticks(1));
    let Swing { r#move, combo, target, .. } = swing;
    events.push(Event::MoveBegan { who, r#move, combo, target });
}

/// Ends the attacks for which `ends` holds.
pub(super) fn end_attacks(
    attacks: &mut Vec<Attack>,
    events: &mut Vec<Event>,
    ends: impl Fn(&Attack) -> bool,
) {
    let ended = attacks.extract_if(.., |attack| ends(attack));
    events.extend(ended.map(|attack| Event::AttackEnded { id: attack.id }));
}
