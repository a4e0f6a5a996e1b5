//! Publishes the front between two units in melee, where either is a squad.

use reenact_math::Ticks;

use crate::{Battle, Event, Id, Mode, Phase};

/// Between two counts of a standing front.
const RECOUNT: Ticks = Ticks(60);

pub(super) fn run(battle: &mut Battle) {
    for id in battle.unit_ids() {
        let unit = &battle.state.units[id];
        let is_in_melee = unit.phase == Phase::Engaged && unit.mode == Mode::Melee;
        match unit.target.filter(|_| is_in_melee) {
            Some(target) => {
                let profile = &battle.roster.profiles[id];
                let is_stale = unit.front == 0 || unit.front > profile.shape.soldiers();
                if is_stale || profile.has_turn(battle.state.tick, RECOUNT) {
                    battle.count_front(id, target.id);
                }
            }
            None if unit.front > 0 => battle.lose_front(id),
            None => {}
        }
    }
}

impl Battle {
    fn count_front(&mut self, id: Id, with: Id) {
        let has_slots =
            self.roster.profiles[id].is_squad() || self.roster.profiles[with].is_squad();
        if !has_slots || !self.unit(with).is_some_and(|enemy| enemy.is_alive()) {
            return;
        }
        let Some((line, reach)) = self.contact(id, with).zip(self.strike_distance(id, with)) else {
            return self.lose_front(id);
        };
        let touches = self.body_of(id).touches(self.body_of(with), reach, &self.obstacles);
        let soldiers = touches.count() as u8;
        if std::mem::replace(&mut self.state.units[id].front, soldiers) == 0 {
            self.emit(Event::ContactMade { unit: id, with, soldiers, line });
        }
    }
}
