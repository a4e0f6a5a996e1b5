//! Keeps locks on the living. A gamepad's lock is sticky; a mouse's follows the cursor.

use reenact_math::Ratio;

use crate::{Aim, Arena, Event, FighterId, LockChange, targeting};

/// A lock holds past the range at which it is taken, so that it does not flicker there.
const LEASH: Ratio = Ratio(1250);

pub(crate) fn run(game: &mut Arena, events: &mut Vec<Event>) {
    for who in game.ids() {
        if let Some((target, why)) = change(game, who) {
            set(game, who, target, why, events);
        }
    }
}

fn change(game: &Arena, who: FighterId) -> Option<(Option<FighterId>, LockChange)> {
    let (fighter, tuning) = (&game.state[who], game.setup.tuning());
    let target = &game.state[fighter.lock?];
    if !target.is_alive() {
        return Some((targeting::acquire(game, who, true), LockChange::TargetDied));
    }
    if !fighter.at.is_within(tuning.lock_range_mm * LEASH, target.at) {
        return Some((None, LockChange::OutOfRange));
    }
    let Aim::Cursor(point) = fighter.aim else { return None };
    let rival = targeting::nearest_to(game, who, point)?;
    let lead = point.distance(target.at) - point.distance(game.state[rival].at);
    (lead > tuning.lock_margin_mm).then_some((Some(rival), LockChange::Cursor))
}

pub(super) fn set(
    game: &mut Arena,
    who: FighterId,
    target: Option<FighterId>,
    why: LockChange,
    events: &mut Vec<Event>,
) {
    game.state[who].lock = target;
    events.push(Event::LockChanged { who, target, why });
}
