//! What taking a target, giving one up and setting off do to a unit's row.

use reenact_math::{Length, Ticks, Vec2};

use super::stage::Stage;
use crate::figures::{COMMITMENT, WOLF_HOSTILITY};
use crate::invariants::ledger::is_order;
use crate::invariants::scene::Scene;
use crate::invariants::terms::{Doing, leads_to_target};
use crate::{Id, Motion, Phase, Purpose, Reason, Route, Special, Stance, Target, Task, Unit};

/// The record of a walk that has not begun.
const NO_RECORD: Length = Length(1 << 30);
/// A chaser with this far to go keeps its route, until its goal has moved by an eighth of that.
const LONG_CHASE: Length = Length::metres(32);

pub(super) fn count_down(timer: &mut Ticks) -> bool {
    std::mem::replace(timer, Ticks(timer.0.saturating_sub(1))) == Ticks(1)
}

pub(super) fn end_chase(unit: &mut Unit) {
    unit.motion.take_if(|motion| leads_to_target(motion.purpose));
}

pub(super) fn end_charge(unit: &mut Unit) {
    if let Special::Rider { charging, .. } = &mut unit.special {
        *charging = false;
    }
}

pub(super) fn provoke(unit: &mut Unit) {
    if let Special::Wolf { hostile } = &mut unit.special {
        *hostile = WOLF_HOSTILITY;
    }
}

/// An order ends with its target.
pub(super) fn give_up(unit: &mut Unit) {
    let Some(target) = unit.target.take() else { return };
    (unit.phase, unit.swing, unit.front) = (Phase::Leaving, Ticks::ZERO, 0);
    unit.task.take_if(|task| is_order(target.reason) && matches!(task, Task::Attack { .. }));
    end_chase(unit);
    end_charge(unit);
}

pub(super) fn stop(unit: &mut Unit) {
    give_up(unit);
    (unit.task, unit.motion, unit.stance) = (None, None, Stance::Free);
}

impl Stage<'_> {
    pub fn is_committed(&self, scene: Scene<'_>, unit: &Unit) -> bool {
        unit.target.is_some_and(|it| {
            (self.tick.saturating_sub(it.since.0) < COMMITMENT.0 || unit.swing.0 > 0)
                && scene.is_legal(unit.id, it.id, it.reason)
        })
    }

    /// The table of who chases.
    fn chases(&self, unit: &Unit, reason: Reason) -> bool {
        match reason {
            _ if unit.never_chases() => false,
            Reason::Order | Reason::OrderResumed => {
                matches!(unit.task, Some(Task::Attack { chase: true, .. }))
            }
            Reason::Opportunity => !self.old.role(unit.id).shoots(),
            Reason::InReach | Reason::MeleeLock => unit.target.is_some_and(|it| it.chase),
            Reason::Patrol | Reason::Retaliation | Reason::Alert | Reason::AssistedAlly => true,
        }
    }

    /// Gives a unit a target unless commitment holds it back, and says whether it has that one.
    pub fn turn_on(&self, scene: Scene<'_>, unit: &mut Unit, enemy: Id, reason: Reason) -> bool {
        let chase = self.chases(unit, reason);
        if let Some(same) = unit.target.as_mut().filter(|it| it.id == enemy) {
            if is_order(reason) {
                (same.reason, same.chase) = (reason, chase);
            }
            return true;
        }
        if !is_order(reason) && reason != Reason::MeleeLock && self.is_committed(scene, unit) {
            return false;
        }
        let (since, beat) = (Ticks(self.tick), ((unit.id.0 + enemy.0) % 8) as u8);
        unit.target = Some(Target { id: enemy, reason, chase, since, beat, locked: false });
        (unit.phase, unit.motion, unit.swing, unit.front) = (Phase::Closing, None, Ticks::ZERO, 0);
        provoke(unit);
        true
    }

    /// A shooter's chase ends with the weapon that it was planned for.
    pub fn set_lock(&self, unit: &mut Unit, locked: bool) {
        if let Some(target) = unit.target.as_mut().filter(|it| it.locked != locked) {
            target.locked = locked;
            if self.old.role(unit.id).shoots() {
                end_chase(unit);
            }
        }
    }

    /// Where the unit really walks to after the stage.
    pub fn real_goal(&self, id: Id) -> Option<Vec2> {
        self.new.unit(id)?.motion.as_ref().map(|motion| motion.goal)
    }

    /// A new walk wants a route. A chase that is planned again keeps its corners meanwhile.
    pub fn start_walk(&self, unit: &mut Unit, goal: Vec2, purpose: Purpose) {
        let old =
            unit.motion.take().filter(|it| leads_to_target(it.purpose) && leads_to_target(purpose));
        let route = match &old {
            _ if self.setup.structures.is_empty() => Route::Found,
            Some(old) => self.route_after_drift(unit.position, old, old.goal.distance(goal)),
            None => Route::Wanted,
        };
        let (via, squeeze) = old.map(|it| (it.via, it.squeeze)).unwrap_or_default();
        let (record, stalled) = (NO_RECORD, Ticks::ZERO);
        unit.motion = Some(Motion { goal, purpose, route, via, record, stalled, squeeze });
    }

    fn route_after_drift(&self, from: Vec2, old: &Motion, moved: Length) -> Route {
        let ends = old.via.last().into_iter().chain([&old.goal]).map(|&it| from.distance(it));
        let left = ends.chain((old.record < NO_RECORD).then_some(old.record)).max();
        let keeps = |drift| left.is_some_and(|left| left >= LONG_CHASE && drift <= left / 8);
        match old.route {
            Route::Found if keeps(moved) => Route::Drifted(moved),
            Route::Drifted(drift) if keeps(drift + moved) => Route::Drifted(drift + moved),
            Route::Queued if keeps(moved) => Route::Queued,
            _ => Route::Wanted,
        }
    }

    /// A flight goes straight, for as far as structures and the map allow.
    pub fn start_flight(&self, unit: &mut Unit, offset: Vec2) -> Option<()> {
        let end = (unit.position + offset).clamped(Vec2::ZERO, self.setup.map);
        let is_open = self.new.is_walk_open(unit.position, end, Length::ZERO)?;
        let goal = if is_open { end } else { self.real_goal(unit.id).unwrap_or(end) };
        self.start_walk(unit, goal, Purpose::Flee);
        Some(())
    }
}
