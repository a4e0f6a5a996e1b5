//! Finds routes for the walks that want one.
//!
//! A tick does a bounded amount of searching, so a thousand orders at once do not stall the
//! game. The work is counted from the geometry alone, so every peer defers the same searches.

use reenact_math::{Length, Ticks, Vec2};

use crate::{Battle, Id, Motion, Purpose, Route};

/// A tick's searching, in the units of [`Obstacles::route`](crate::space::Obstacles::route).
const BUDGET: u32 = 20_000;
/// The record of a walk that has not begun.
const NO_RECORD: Length = Length(1 << 30);

pub(super) fn run(battle: &mut Battle) {
    if battle.setup.structures.is_empty() || battle.state.units.is_empty() {
        return;
    }
    // Starting somewhere else each tick keeps anyone from waiting for ever.
    let first = battle.state.tick.0.wrapping_mul(0x9e37_79b1) as usize % battle.state.units.len();
    let (before, after) = battle.state.units.split_at_mut(first);
    let mut spent = 0;
    for unit in after.iter_mut().chain(before) {
        if let Some(motion) = unit.motion.as_mut().filter(|it| it.route == Route::Wanted) {
            let (via, work) = battle.obstacles.route(unit.position, motion.goal, None);
            motion.route = if via.is_some() { Route::Found } else { Route::Missing };
            motion.via = via.unwrap_or_default();
            spent += work;
            if spent >= BUDGET {
                break;
            }
        }
    }
}

impl Battle {
    /// Starts a walk to a point on the map, in place of any other.
    pub(crate) fn set_off(&mut self, id: Id, goal: Vec2, purpose: Purpose) {
        let route = if self.setup.structures.is_empty() { Route::Found } else { Route::Wanted };
        let motion = &mut self.state.units[id].motion;
        // A chase that is planned again keeps to its corners until its new route is found.
        let old = motion.take().filter(|old| old.purpose.is_chase() && purpose.is_chase());
        *motion = Some(Motion {
            goal,
            purpose,
            route,
            squeeze: old.as_ref().map_or(Length::ZERO, |old| old.squeeze),
            via: old.map(|old| old.via).unwrap_or_default(),
            record: NO_RECORD,
            stalled: Ticks::ZERO,
        });
    }
}
