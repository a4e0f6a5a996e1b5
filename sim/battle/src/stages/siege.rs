//! Engines load and shoot, and so do towers.

use reenact_math::{Length, Ticks};

use crate::figures::SIEGE_LOADING;
use crate::{Battle, DropReason, Event, Id, Mode, Phase, Reason, Special};

pub(super) fn run(battle: &mut Battle) {
    for index in 0..battle.roster.engines.len() {
        battle.work_engine(battle.roster.engines[index]);
    }
    for index in 0..battle.roster.towers.len() {
        battle.work_tower(battle.roster.towers[index]);
    }
    battle.land_hits();
}

impl Battle {
    fn work_engine(&mut self, id: Id) {
        let unit = &self.state.units[id];
        let Special::Engine { mut loaded } = unit.special else { return };
        let in_sights = unit.target.filter(|target| {
            unit.phase == Phase::Engaged && self.judge(id, target.id, target.reason).is_ok()
        });
        if unit.speed > Length::ZERO {
            loaded = Ticks::ZERO;
        } else if let Some(target) = in_sights {
            loaded = (loaded + Ticks(1)).min(SIEGE_LOADING);
            if loaded == SIEGE_LOADING
                && unit.cooldown.is_zero()
                && let Some(cooldown) = self.shoot(id, target.id)
            {
                (self.state.units[id].cooldown, loaded) = (cooldown, Ticks::ZERO);
            }
        }
        self.state.units[id].special = Special::Engine { loaded };
    }

    /// A tower only looks for a target when it is ready to shoot, and keeps one while it can.
    fn work_tower(&mut self, id: Id) {
        let tower = self.structure_mut(id);
        tower.cooldown.count_down();
        let (is_ready, old) = (tower.health > 0 && tower.cooldown.is_zero(), tower.target);
        let profile = &self.roster.profiles[id];
        if !is_ready
            || profile.team.is_none()
            || (old.is_none() && !profile.scans_at(self.state.tick))
        {
            return;
        }
        let will_do = |&enemy: &Id| self.is_fair_game(id, enemy) && self.shot(id, enemy).is_some();
        let nearest = || self.enemies_near(id, self.horizon(id, Mode::Ranged));
        let new = old.filter(will_do).or_else(|| nearest().find(will_do));
        self.structure_mut(id).target = new;
        match (old, new) {
            (_, Some(to)) if old != new => {
                let reason = Reason::Opportunity;
                self.emit(Event::TargetChanged { unit: id, from: old, to, reason, chase: false });
            }
            (Some(target), None) => {
                let refusal = self.judge(id, target, Reason::Opportunity).err();
                let reason = refusal.map_or(DropReason::OutOfReach, DropReason::Invalid);
                self.emit(Event::TargetDropped { unit: id, target, reason });
            }
            _ => {}
        }
        if let Some(cooldown) = new.and_then(|target| self.shoot(id, target)) {
            self.structure_mut(id).cooldown = cooldown;
        }
    }
}
