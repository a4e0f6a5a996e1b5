//! Units keep to their targets, and to the chases that they have planned.

use reenact_math::{Length, Vec2};

use super::ledger::Ledger;
use super::scene::DOUBT;
use super::{CHURN, Report, Tick};
use crate::figures::{ALERT_RADIUS, CHASE_THRESHOLD, COMMITMENT};
use crate::{DropReason, Event, Id, Purpose, Reason, State};

pub(super) const SITUATIONS: &[&str] = &[
    "switch held back by a fresh target",
    "switch held back by a swing",
    "switch after the commitment",
    "first contact broke a commitment",
    "alert near a committed ally",
    "ring chase of a standing target",
    "ring chase issued again",
];

pub(super) fn check_event(
    tick: &Tick<'_>,
    ledger: &Ledger,
    event: &Event,
    report: &mut Report<'_>,
) {
    let now = ledger.scene(tick);
    let valid = |id: Id| ledger.held[id.index()].filter(|it| now.allows(id, it.id, it.by_order));
    let is_fresh = |since| tick.number - since < COMMITMENT.0;
    let is_committed = |id| valid(id).is_some_and(|it| it.swinging || is_fresh(it.since));
    let (id, wanted, is_excused) = match *event {
        Event::TargetChanged { unit, to, reason: Reason::Order, .. } => {
            (unit, Some(to), tick.agenda.has_order_for(unit))
        }
        Event::TargetChanged { unit, to, reason: Reason::MeleeLock, .. } => {
            report.reached_if(is_committed(unit), "first contact broke a commitment");
            (unit, Some(to), tick.agenda.first_contacts[&(unit, to)])
        }
        Event::TargetChanged { unit, to, .. } => (unit, Some(to), false),
        Event::TargetDropped { unit, reason: DropReason::Order, .. } => {
            (unit, None, tick.agenda.has_order_for(unit))
        }
        Event::TargetDropped { unit, reason: DropReason::Temper, .. } => {
            (unit, None, tick.agenda.tempers.contains(&unit))
        }
        Event::TargetDropped { unit, .. } => (unit, None, false),
        Event::SwitchHeldBack { unit, .. } => {
            return report.reached(match valid(unit).is_some_and(|it| is_fresh(it.since)) {
                true => "switch held back by a fresh target",
                false => "switch held back by a swing",
            });
        }
        Event::Alert { unit, enemy, .. } => {
            let earshot = (now.centre(unit), ALERT_RADIUS);
            let tempted = now.first_near(earshot, now.role(unit).tag, |ally| {
                now.role(ally.id).team == now.role(unit).team
                    && valid(ally.id).is_some_and(|it| it.id != enemy)
                    && is_committed(ally.id)
            });
            return report.reached_if(tempted.is_some(), "alert near a committed ally");
        }
        _ => return,
    };
    let Some(old) = valid(id).filter(|old| !is_excused && Some(old.id) != wanted) else { return };
    let when = match now.unit(id) {
        None if now.surely_in_range(id, old.id) => "while it is in range".to_owned(),
        Some(_) if is_fresh(old.since) => format!("after {} ticks", tick.number - old.since),
        Some(_) if old.swinging => "in mid-swing".to_owned(),
        _ => return report.reached_if(wanted.is_some(), "switch after the commitment"),
    };
    let instead = wanted.map_or(String::new(), |new| format!(" for {}", now.name(new)));
    let message = format!("{} gives up {}{instead} {when}", now.name(id), now.name(old.id));
    report.broken(CHURN, &[&[id, old.id], wanted.as_slice()].concat(), message);
}

pub(super) fn check_state(tick: &Tick<'_>, ledger: &Ledger, report: &mut Report<'_>) {
    for (id, held) in tick.after.ids().zip(&ledger.held) {
        if tick.after.target(id) != held.map(|it| it.id) {
            let message = format!("{} changes its target without an event", tick.after.name(id));
            report.broken(CHURN, &[id], message);
        }
    }
}

/// A chase as it was planned.
#[derive(Clone, Copy)]
struct Ring {
    target: Id,
    goal: Vec2,
    radius: Length,
}

/// Each unit's last ring chase of its present target.
pub(super) struct Rings(Vec<Option<Ring>>);

impl Rings {
    pub fn new(state: &State) -> Self {
        Self(vec![None; state.units.len()])
    }

    /// The chase that a unit is still walking, unless its target has left the ring.
    fn still_good(&self, tick: &Tick<'_>, id: Id) -> Option<Ring> {
        let (ring, motion) = (self.0[id.index()]?, tick.moved.unit(id)?.motion.as_ref()?);
        let off = tick.moved.centre(ring.target).distance(ring.goal) - ring.radius;
        (motion.goal == ring.goal && off.abs() < CHASE_THRESHOLD - DOUBT).then_some(ring)
    }

    pub fn check_event(&mut self, tick: &Tick<'_>, event: &Event, report: &mut Report<'_>) {
        let scene = tick.moved;
        match *event {
            Event::ChaseIssued { unit, target, goal, purpose, reissued } => {
                let was_ring = self.0[unit.index()].is_some();
                report.reached_if(reissued && was_ring, "ring chase issued again");
                if self.still_good(tick, unit).is_some_and(|ring| ring.target == target) {
                    let [own, theirs] = [unit, target].map(|id| scene.name(id));
                    let message = format!("{own} plans its chase again, though {theirs} stays put");
                    report.broken(CHURN, &[unit, target], message);
                }
                let ring = Ring { target, goal, radius: scene.centre(target).distance(goal) };
                self.0[unit.index()] = matches!(purpose, Purpose::Ring(_)).then_some(ring);
            }
            // A lock changes a shooter's weapon, and with it the ring.
            Event::Locked { unit, .. } | Event::Unlocked { unit, .. }
                if scene.role(unit).stats.ranged.is_some() =>
            {
                self.0[unit.index()] = None;
            }
            Event::TargetChanged { unit, from, to, .. } if from != Some(to) => {
                self.0.get_mut(unit.index()).map(Option::take);
            }
            _ => {}
        }
    }

    pub fn count(&self, tick: &Tick<'_>, report: &mut Report<'_>) {
        for ring in tick.after.living().filter_map(|unit| self.still_good(tick, unit.id)) {
            let stands = tick.before.centre(ring.target) == tick.moved.centre(ring.target);
            report.reached_if(stands, "ring chase of a standing target");
        }
    }
}
