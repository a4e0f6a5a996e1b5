//! Checks a saved state, so that no step from it can panic.

use reenact_math::{Length, Ratio, Vec2, require, within};

use crate::content::{MAX_FACTOR, MAX_POINTS, MAX_RANGE, MAX_TICKS};
use crate::setup::{MAX_FIGHTERS, MAX_SIDE};
use crate::{Action, Aim, Cause, Fighter, FighterId, Life, Move, Setup, Stamps, State, Tilt};

/// A fighter makes at most one of each sort a tick, and one more hazard when it dies.
const MAX_ENTITIES: usize = MAX_FIGHTERS * (2 * MAX_TICKS as usize + 1);
/// No point of a match, a cursor's included, is further from the origin along either axis.
pub(crate) const MAX_COORDINATE: Length = Length(2 * MAX_SIDE.0);

pub(crate) fn is_near(point: Vec2) -> bool {
    [point.x, point.y].iter().all(|part| (-MAX_COORDINATE..=MAX_COORDINATE).contains(part))
}

pub(crate) fn check(setup: &Setup, state: &State) -> Result<(), String> {
    let same = state.fighters.len() == setup.fighters.len();
    require(same, "the state and the setup have different fighters")?;
    for (index, (fighter, spawn)) in state.fighters.iter().zip(&setup.fighters).enumerate() {
        require(fighter.id.index() == index, "a fighter's id is not its position")?;
        setup
            .check_body(spawn.kind, fighter.at, fighter.hands)
            .and_then(|()| check_fighter(setup, fighter))
            .map_err(|cause| format!("`{}`: {cause}", spawn.name))?;
    }
    let most = state.attacks.len().max(state.projectiles.len()).max(state.hazards.len());
    within("the number of attacks, projectiles or hazards", most, 0..=MAX_ENTITIES)?;
    for attack in &state.attacks {
        check_cause(setup, attack.cause)?;
        require(is_near(attack.at), "an attack is far off the map")?;
        require(state[attack.cause.instigator].is_alive(), "an attack outlives its instigator")?;
    }
    for hazard in &state.hazards {
        require(check_cause(setup, hazard.cause)?.hazard.is_some(), "a move leaves no hazard")?;
        require(is_near(hazard.at), "a hazard is far off the map")?;
    }
    for shot in &state.projectiles {
        let spec = check_cause(setup, shot.cause)?.projectile.ok_or("a move has no projectile")?;
        require(setup.is_on_map(shot.at) && shot.age < spec.lifetime_ticks, "a flight is over")?;
        within("an arc's span", shot.span, Length(1)..=MAX_RANGE)?;
        require(shot.ending.is_none() && is_near(shot.from), "a projectile is in mid-step")?;
        check_ids(setup, shot.target)?;
    }
    Ok(())
}

fn check_ids(setup: &Setup, ids: impl IntoIterator<Item = FighterId>) -> Result<(), String> {
    require(ids.into_iter().all(|id| id.index() < setup.fighters.len()), "an id names no fighter")
}

fn check_cause(setup: &Setup, cause: Cause) -> Result<&Move, String> {
    check_ids(setup, [cause.instigator])?;
    within("damage", cause.damage.into(), 0..=MAX_FACTOR.of(MAX_POINTS.into()))?;
    let entry = setup.content.moves.0.get(cause.r#move.index());
    Ok(&entry.ok_or("an id names no move")?.figures)
}

fn check_tilt(tilt: Tilt) -> Result<(), String> {
    within("a stick's deflection", tilt.amount, Ratio::ZERO..=Ratio::ONE)
}

fn check_aim(aim: Aim) -> Result<(), String> {
    match aim {
        Aim::Stick(tilt) => check_tilt(tilt),
        Aim::Cursor(point) => require(is_near(point), "its cursor is far off the map"),
    }
}

fn check_fighter(setup: &Setup, fighter: &Fighter) -> Result<(), String> {
    let kind = setup.kind(fighter.id);
    within("health", fighter.health, if fighter.is_alive() { 1..=kind.health } else { 0..=0 })?;
    require(fighter.is_alive() || fighter.action == Action::Idle, "it acts while dead")?;
    require(fighter.stamps == Stamps::default(), "a hit on it is unfinished")?;
    require(fighter.nearby.is_sorted_by(|a, b| a < b), "those near it are out of order")?;
    check_ids(setup, fighter.nearby.iter().copied().chain(fighter.lock))?;
    check_tilt(fighter.walk)?;
    check_aim(fighter.aim)?;
    if let Life::Dying(killer) = fighter.life {
        check_ids(setup, [killer])?;
    }
    if let Some(claim) = fighter.claim {
        check_ids(setup, [claim.target])?;
        require(claim.slot < setup.tuning().slots, "its slot is not on the ring")?;
    }
    if let Some(knockback) = fighter.knockback {
        require(is_near(knockback.offset) && !knockback.left.is_zero(), "it is thrown too far")?;
    }
    if let Some(burning) = fighter.burning {
        require(check_cause(setup, burning.cause)?.burn.is_some(), "its burn's move has none")?;
    }
    match fighter.action {
        Action::Charging { tilt: Some(tilt), .. } => check_tilt(tilt),
        Action::Swinging(swing) => {
            let cause =
                Cause { instigator: fighter.id, r#move: swing.r#move, damage: swing.damage };
            require(swing.elapsed < check_cause(setup, cause)?.duration_ticks, "its move is over")?;
            check_ids(setup, swing.target)?;
            swing.buffered.iter().try_for_each(|press| check_aim(press.aim))
        }
        _ => Ok(()),
    }
}
