//! Units without a target look for one, each on its own tick of the scan period.

use crate::{Alert, Battle, Id, Mode, Reason, Task};

pub(super) fn run(battle: &mut Battle) {
    for id in battle.unit_ids() {
        if battle.state.units[id].target.is_none()
            && battle.roster.profiles[id].scans_at(battle.state.tick)
            && battle.is_free(id)
            && let Some((enemy, reason)) = battle.look_around(id)
        {
            battle.take_target(id, enemy, reason);
            if reason != Reason::AssistedAlly {
                battle.raise_alert(id, enemy, Alert::EnemySighted);
            }
        }
    }
}

impl Battle {
    fn look_around(&self, id: Id) -> Option<(Id, Reason)> {
        let (unit, profile) = (&self.state.units[id], &self.roster.profiles[id]);
        let reason = match unit.task {
            Some(Task::Attack { .. }) => return None,
            Some(Task::Patrol { .. }) => Reason::Patrol,
            _ => Reason::Opportunity,
        };
        let in_reach = self.horizon(id, Mode::Ranged).max(self.horizon(id, Mode::Melee));
        let sight = match profile.weapon(Mode::Ranged) {
            _ if profile.kind.is_animal() => profile.stats.vision,
            _ if unit.stands_fast() => in_reach,
            Some(_) if reason == Reason::Opportunity => in_reach,
            _ => in_reach.max(profile.stats.vision),
        };
        let is_seen = |&enemy: &Id| {
            unit.position.is_within(profile.stats.vision, self.centre(enemy))
                || self.can_reach(id, enemy)
        };
        let enemies = self.enemies_near(id, sight).filter(is_seen);
        let own = self.pick(id, enemies, reason).or_else(|| self.structure_to_batter(id));
        let assisted = || Some((self.ally_fight_to_join(id)?, Reason::AssistedAlly));
        own.map(|enemy| (enemy, reason)).or_else(assisted)
    }

    /// Only engines turn on structures unbidden, and only with no troop to shoot at.
    fn structure_to_batter(&self, id: Id) -> Option<Id> {
        if !self.roster.profiles[id].kind.is_engine() {
            return None;
        }
        let from = self.centre(id);
        let near = self.obstacles.near(from, self.horizon(id, Mode::Ranged)).into_iter();
        near.map(|index| self.setup.structure_id(index))
            .filter(|&structure| self.may_engage(id, structure, Reason::Opportunity))
            .min_by_key(|&structure| (self.aim(from, structure) - from).length_squared())
    }

    /// An idle bot's unit joins the nearest ally that fights an armed unit. A player's does not.
    fn ally_fight_to_join(&self, id: Id) -> Option<Id> {
        let (unit, profile) = (&self.state.units[id], &self.roster.profiles[id]);
        if !profile.ai || unit.task.is_some() || unit.stands_fast() {
            return None;
        }
        let armed_enemy_of = |ally: Id| {
            let enemy = self.state.units[ally].target?.id;
            let is_armed = self.unit(enemy).is_some() && self.kind(enemy)?.is_armed();
            is_armed.then_some(enemy)
        };
        let fights = |ally| armed_enemy_of(ally).is_some();
        let allies = self.allies_near(id, profile.stats.vision, fights);
        self.pick(id, allies.filter_map(armed_enemy_of), Reason::AssistedAlly)
    }
}
