//! What a unit does when it is attacked.

use reenact_math::{Angle, Ticks, Vec2};

use crate::figures::{ALERT_PERIOD, FLIGHT, WOLF_HOSTILITY};
use crate::{Alert, Battle, Event, Id, Intent, Kind, Purpose, Reason, Special, Unit};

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

impl Unit {
    fn cooldown_of(&mut self, alert: Alert) -> &mut Ticks {
        match alert {
            Alert::UnderAttack => &mut self.alert_cooldown,
            Alert::EnemySighted => &mut self.sighting_cooldown,
        }
    }
}

impl Battle {
    /// Every attack on a living unit ends here: it strikes back if it may.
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
            Policy::TurnOnAttacker => self.turn_on(victim, attacker),
        }
    }

    /// With no melee weapon for the attacker there is no lock to keep the next one from turning
    /// the unit again, so it turns only once, and only if it can shoot.
    fn turn_on(&mut self, victim: Id, attacker: Id) {
        let (unit, locks) = (&self.state.units[victim], self.closes_with(victim, attacker));
        let has_turned = unit.target.is_some_and(|target| target.reason == Reason::MeleeLock);
        let turns =
            !unit.is_locked() && (locks || (!has_turned && self.can_reach(victim, attacker)));
        if turns && self.try_engage(victim, attacker, Reason::MeleeLock) && locks {
            self.lock(victim);
        }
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

    /// Calls for help, unless the unit has made that kind of call within the last second.
    pub(crate) fn raise_alert(&mut self, unit: Id, enemy: Id, alert: Alert) {
        if self.roster.profiles[unit].kind.is_troop()
            && self.state.units[unit].cooldown_of(alert).is_zero()
            && self.judge(unit, enemy, Reason::Alert).is_ok()
        {
            *self.state.units[unit].cooldown_of(alert) = ALERT_PERIOD;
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
