//! An ordered chase of a standing enemy, with an open route and nobody in the way, gets into reach.

use reenact_math::{Length, Vec2};

use super::ledger::is_order;
use super::marches::{each_neighbour, is_past, route};
use super::terms::Doing;
use super::{LIVENESS, Report, Tick};
use crate::figures::TICKS_PER_SECOND;
use crate::{Id, Phase, State, Unit};

/// A chase, from when it was last disturbed.
#[derive(Clone, Copy)]
struct Pursuit {
    target: (Id, Vec2),
    from: Vec2,
    since: u32,
    /// The flood fill's answer, once the straight line's time has run out.
    route: Option<Option<Length>>,
}

/// For each unit.
pub(super) struct Pursuits(Vec<Option<Pursuit>>);

/// Whom a unit is free to walk after on an order, and where that enemy stands.
fn quarry(tick: &Tick<'_>, unit: &Unit) -> Option<(Id, Vec2)> {
    let (scene, target) = (tick.after, unit.target?);
    let enemy = scene.unit(target.id)?;
    let mut is_free = is_order(target.reason)
        && target.chase
        && unit.phase == Phase::Closing
        && !(target.locked || unit.never_chases() || tick.agenda.has_order_for(unit.id))
        && scene.role(unit.id).stats.dead_zone == Length::ZERO;
    if is_free {
        each_neighbour(scene, unit, |other| is_free &= other.id == enemy.id);
    }
    is_free.then_some((enemy.id, enemy.position))
}

impl Pursuits {
    pub fn new(state: &State) -> Self {
        Self(vec![None; state.units.len()])
    }

    pub fn check(&mut self, tick: &Tick<'_>, report: &mut Report<'_>) {
        let scene = tick.after;
        let is_changed = !tick.before.has_barriers_of(scene);
        for (unit, slot) in scene.state.units.iter().zip(&mut self.0) {
            if let Some(done) = slot.filter(|_| unit.phase == Phase::Engaged) {
                let is_round = scene.between(done.from, done.target.1, None).is_some();
                report.reached_if(is_round, "ordered chase arrived round a structure");
            }
            let Some(target @ (enemy, at)) = quarry(tick, unit).filter(|_| !is_changed) else {
                *slot = None;
                continue;
            };
            let fresh = Pursuit { target, from: unit.position, since: tick.number, route: None };
            let it = slot.insert(slot.filter(|it| it.target == target).unwrap_or(fresh));
            let ticks = (tick.number - it.since).saturating_sub(TICKS_PER_SECOND);
            // A shooter's ring may lie on the far side of what it has to walk round.
            let ring = scene.missile_range(unit.id).unwrap_or_default();
            let is_over = |length| is_past(length + ring, scene.role(unit.id).stats.speed, ticks);
            if is_over(it.from.distance(at))
                && it.route.get_or_insert_with(|| route(tick, it.from, at)).is_some_and(is_over)
            {
                let [own, theirs] = [unit.id, enemy].map(|id| scene.name(id));
                let message = format!("{own} is overdue at {theirs}, which stands at {at}");
                report.broken(LIVENESS, &[unit.id, enemy], message);
            }
        }
    }
}
