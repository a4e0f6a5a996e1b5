//! What a unit does when it is attacked.

use reenact_math::{Angle, Vec2};

use crate::figures::{ALERT_PERIOD, FLIGHT, WOLF_HOSTILITY};
use crate::{Alert, Battle, Event, Id, Intent, Kind, Purpose, Reason, Special};

/// Whether a unit that is already fighting turns round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Policy {
    /// For a hit.
    KeepCurrentFight,
    /// For first melee contact.
    TurnOnAttacker,
}

/// An alert that has been raised, and that allies hear later in the tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Call {
    pub unit: Id,
    pub enemy: Id,
    pub alert: Alert,
}

impl Battle {
    /// Every attack on a living unit ends here: it strikes back if it may, and calls for help.
    pub(crate) fn answer(&mut self, victim: Id, attacker: Id, policy: Policy) {
        self.rouse(victim);
        if self.roster.profiles[victim].kind == Kind::Sheep {
            let away = Angle::of(self.centre(victim) - self.centre(attacker));
            return self.flee(victim, away.vector(FLIGHT));
        }
        match policy {
            Policy::KeepCurrentFight => {
                if !self.keeps_fight(victim, attacker) {
                    self.try_engage(victim, attacker, Reason::Retaliation);
                }
            }
            Policy::TurnOnAttacker => {
                if !self.state.units[victim].is_locked()
                    && self.try_engage(victim, attacker, Reason::MeleeLock)
                {
                    self.lock(victim);
                }
            }
        }
        self.raise_alert(victim, attacker, Alert::UnderAttack);
    }

    fn keeps_fight(&self, victim: Id, attacker: Id) -> bool {
        self.state.units[victim].target.is_some_and(|target| {
            let is_breaching = || self.is_separated(victim, attacker);
            self.is_alive(target.id)
                && (target.reason.intent() == Intent::Ordered
                    || self.unit(target.id).is_some()
                    || is_breaching())
        })
    }

    /// Calls for help, unless the unit has done so within the last second.
    pub(crate) fn raise_alert(&mut self, unit: Id, enemy: Id, alert: Alert) {
        if self.state.units[unit].alert_cooldown.is_zero()
            && self.roster.profiles[unit].kind.is_troop()
            && self.judge(unit, enemy, Reason::Alert).is_ok()
        {
            self.state.units[unit].alert_cooldown = ALERT_PERIOD;
            self.scratch.calls.push(Call { unit, enemy, alert });
        }
    }

    /// Starts a wolf's hostility anew. Nothing else is affected.
    pub(crate) fn rouse(&mut self, id: Id) {
        let special = self.state.units.get_mut(id.index()).map(|unit| &mut unit.special);
        if let Some(Special::Wolf { hostile }) = special
            && std::mem::replace(hostile, WOLF_HOSTILITY).is_zero()
        {
            self.emit(Event::Roused { unit: id });
        }
    }

    /// Runs straight off, as far as structures and the map allow.
    pub(crate) fn flee(&mut self, id: Id, offset: Vec2) {
        let from = self.centre(id);
        self.set_off(id, self.obstacles.walk_toward(from, from + offset), Purpose::Flee);
    }
}
