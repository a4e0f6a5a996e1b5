//! Healers tend every wounded ally near them. Nothing else restores health.

use crate::figures::{HEALING, HEALING_PERIOD, HEALING_RANGE};
use crate::{Battle, Event, Id};

pub(super) fn run(battle: &mut Battle) {
    for index in 0..battle.roster.healers.len() {
        let healer = battle.roster.healers[index];
        let unit = &battle.state.units[healer];
        let looks = battle.roster.profiles[healer].scans_at(battle.state.tick);
        if unit.is_alive() && unit.cooldown.is_zero() && looks {
            battle.tend(healer);
        }
    }
}

impl Battle {
    fn missing_health(&self, id: Id) -> u32 {
        self.roster.profiles[id].stats.health - self.state.units[id].health
    }

    fn tend(&mut self, healer: Id) {
        let needs_it = |id| self.missing_health(id) > 0 && self.is_alive(id);
        for unit in self.allies_near(healer, HEALING_RANGE, needs_it).collect::<Vec<_>>() {
            let amount = HEALING.min(self.missing_health(unit));
            self.state.units[unit].health += amount;
            self.roster.set_health(unit, self.state.units[unit].health);
            self.state.units[healer].cooldown = HEALING_PERIOD;
            self.emit(Event::Healed { healer, unit, amount });
        }
    }
}
