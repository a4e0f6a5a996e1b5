//! Taking and giving up targets. The chase policy and commitment are decided here and nowhere else.

use reenact_math::Ticks;

use super::exchange::first_beat;
use crate::figures::COMMITMENT;
use crate::{
    Battle, DropReason, Event, Id, Intent, Mode, Phase, Reason, Special, Target, Task, Unit,
};

impl Battle {
    /// Whether a unit took its target too recently to give it up, or is swinging at it.
    #[inline]
    pub(crate) fn is_committed(&self, id: Id) -> bool {
        let unit = &self.state.units[id];
        unit.target.is_some_and(|target| {
            let is_fresh = self.state.tick.saturating_sub(target.since) < COMMITMENT;
            (is_fresh || !unit.swing.is_zero()) && self.judge(id, target.id, target.reason).is_ok()
        })
    }

    /// The chase policy.
    fn chases(&self, unit: &Unit, reason: Reason) -> bool {
        !unit.stands_fast()
            && match reason {
                Reason::Order | Reason::OrderResumed => {
                    matches!(unit.task, Some(Task::Attack { chase: true, .. }))
                }
                Reason::Opportunity => self.roster.profiles[unit.id].weapon(Mode::Ranged).is_none(),
                Reason::Patrol | Reason::Retaliation | Reason::Alert | Reason::AssistedAlly => true,
                Reason::InReach | Reason::MeleeLock => unit.target.is_some_and(|old| old.chase),
            }
    }

    /// Gives a unit a target that the target rule allows, and says whether it now has it.
    pub(crate) fn take_target(&mut self, id: Id, to: Id, reason: Reason) -> bool {
        let unit = &self.state.units[id];
        let (old, chase) = (unit.target, self.chases(unit, reason));
        let is_ordered = reason.intent() == Intent::Ordered;
        let target = match old {
            Some(old) if old.id == to && !is_ordered => return true,
            // Repeating an order must not restart the swing or the exchange.
            Some(old) if old.id == to => Target { reason, chase, ..old },
            Some(old) if !is_ordered && reason != Reason::MeleeLock && self.is_committed(id) => {
                self.emit(Event::SwitchHeldBack { unit: id, kept: old.id, wanted: to, reason });
                return false;
            }
            _ => {
                self.disengage(id);
                let unit = &mut self.state.units[id];
                (unit.motion, unit.phase) = (None, Phase::Closing);
                let (since, beat) = (self.state.tick, first_beat(id, to));
                Target { id: to, reason, chase, since, beat, locked: false }
            }
        };
        self.state.units[id].target = Some(target);
        if old != Some(target) {
            let from = old.map(|old| old.id);
            self.emit(Event::TargetChanged { unit: id, from, to, reason, chase });
        }
        self.rouse(id);
        true
    }

    /// Leaves a unit without a target. If that was its order, the order is over.
    pub(crate) fn drop_target(&mut self, id: Id, reason: DropReason) {
        let Some(target) = self.state.units[id].target else { return };
        self.disengage(id);
        self.end_mounted_charge(id, false);
        let unit = &mut self.state.units[id];
        (unit.target, unit.phase) = (None, Phase::Leaving);
        if target.reason.intent() == Intent::Ordered {
            unit.task.take_if(|task| matches!(task, Task::Attack { .. }));
        }
        self.emit(Event::TargetDropped { unit: id, target: target.id, reason });
    }

    fn disengage(&mut self, id: Id) {
        self.unlock(id);
        self.lose_front(id);
        self.stop_chasing(id);
        self.state.units[id].swing = Ticks::ZERO;
    }

    #[inline]
    pub(crate) fn stop_chasing(&mut self, id: Id) {
        self.state.units[id].motion.take_if(|motion| motion.purpose.is_chase());
    }

    pub(crate) fn lose_front(&mut self, id: Id) {
        if std::mem::take(&mut self.state.units[id].front) > 0 {
            self.emit(Event::ContactLost { unit: id });
        }
    }

    /// Locks a unit in melee with its target.
    pub(crate) fn lock(&mut self, id: Id) {
        self.set_lock(id, true);
    }

    pub(crate) fn unlock(&mut self, id: Id) {
        self.set_lock(id, false);
    }

    fn set_lock(&mut self, unit: Id, locked: bool) {
        let target = self.state.units[unit].target.as_mut();
        let Some(target) = target.filter(|target| target.locked != locked) else { return };
        target.locked = locked;
        let with = target.id;
        // An archer's chase was planned for its other weapon.
        if self.roster.profiles[unit].weapon(Mode::Ranged).is_some() {
            self.stop_chasing(unit);
        }
        self.emit(if locked {
            Event::Locked { unit, with }
        } else {
            Event::Unlocked { unit, with }
        });
    }

    pub(crate) fn end_mounted_charge(&mut self, id: Id, impact: bool) {
        if let Special::Rider { charging, .. } = &mut self.state.units[id].special
            && std::mem::take(charging)
        {
            self.emit(Event::ChargeEnded { unit: id, impact });
        }
    }
}
