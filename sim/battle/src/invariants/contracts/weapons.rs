//! Which weapon is in use and whether it reaches; fronts; and when engines and towers shoot.

use reenact_math::{Length, Ticks};

use super::alerts::Call;
use super::rows::count_down;
use super::stage::Stage;
use super::{CHOICES, REACH, TIMING};
use crate::figures::{HESITATION, SCAN_PERIOD, SIEGE_LOADING, TICKS_PER_SECOND};
use crate::invariants::terms::is_in_melee;
use crate::{How, Id, Kind, Phase, Special, Structure, Unit};

impl Stage<'_> {
    /// Gives the troops that an enemy has just touched and that do not lock with it, with that enemy.
    pub fn check_weapons(&self) -> Vec<(Id, Id)> {
        let (mut dice, mut contacts) = (self.old.state.rng.clone(), Vec::new());
        self.each(REACH, |unit| {
            let (id, real) = (unit.id, self.new.unit(unit.id)?);
            count_down(&mut unit.cooldown);
            let Some(target) = unit.target else {
                unit.phase = if unit.cooldown.0 == 0 { Phase::Idle } else { unit.phase };
                return Some(());
            };
            let victim = self.old.role(target.id);
            if is_in_melee(real)
                && !is_in_melee(unit)
                && victim.is_troop()
                && !victim.brawls_with(self.old.role(id))
            {
                contacts.push((target.id, id));
            }
            if real.phase == Phase::Engaged && unit.phase != Phase::Engaged && unit.swing.0 == 0 {
                unit.cooldown = unit.cooldown.max(Ticks(dice.below(HESITATION.0 + 1)));
            }
            let locked = target.locked && self.old.keeps_lock(id, target.id)?;
            self.reached_if(target.locked && !locked, "lock came apart");
            self.set_lock(unit, locked);
            let (mode, reaches) = self.old.weapon(id, target.id, locked)?;
            self.reached_if(mode != unit.mode, "weapon changed");
            (unit.mode, unit.phase) = (mode, if reaches { Phase::Engaged } else { Phase::Closing });
            Some(())
        });
        contacts
    }

    /// A front is counted when it forms, when soldiers fall from it, and once a second.
    pub fn check_fronts(&self) {
        self.each(REACH, |unit| {
            let Some(enemy) = unit.target.filter(|_| is_in_melee(unit)).map(|it| it.id) else {
                unit.front = 0;
                return Some(());
            };
            let is_due = !(1..=self.old.soldiers(unit.id).count()).contains(&unit.front.into())
                || self.is_turn(unit.id, TICKS_PER_SECOND, 0);
            let has_slots = [unit.id, enemy].iter().any(|&id| self.old.role(id).is_squad());
            if is_due && has_slots && self.old.unit(enemy).is_some_and(|it| it.health > 0) {
                let [fewest, most] = self.old.front(unit.id, enemy).map(|it| it as u8);
                unit.front = self.new.unit(unit.id)?.front.clamp(fewest, most);
            }
            Some(())
        });
    }

    pub fn check_siege(&self, calls: &mut Vec<Call>) {
        self.each_in_a_fight(TIMING, &[], calls, |unit| {
            let shot = self.load(unit)?;
            self.expect_hit(TIMING, unit.id, shot);
            Some(())
        });
        for tower in &self.old.state.structures {
            if self.old.role(tower.id).kind == Kind::Tower && self.new.health(tower.id) > 0 {
                self.check_tower(tower);
            }
        }
    }

    /// An engine loads while it stands with a target in range, and walking unloads it.
    fn load(&self, unit: &mut Unit) -> Option<Option<(Id, How)>> {
        let Special::Engine { loaded } = &mut unit.special else { return Some(None) };
        let aims = |it: &crate::Target| {
            unit.phase == Phase::Engaged && self.old.is_legal(unit.id, it.id, it.reason)
        };
        if unit.speed > Length::ZERO {
            self.reached_if(loaded.0 > 0, "walking unloaded an engine");
            *loaded = Ticks::ZERO;
        } else if let Some(target) = unit.target.filter(aims) {
            *loaded = Ticks(loaded.0 + 1).min(SIEGE_LOADING);
            if *loaded == SIEGE_LOADING
                && unit.cooldown.0 == 0
                && self.old.in_range(unit.id, target.id)?
            {
                let role = self.old.role(unit.id);
                (*loaded, unit.cooldown) = (Ticks::ZERO, role.stats.ranged?.cooldown);
                return Some(Some((
                    target.id,
                    if role.kind == Kind::Catapult { How::Stone } else { How::Bolt },
                )));
            }
        }
        Some(None)
    }

    /// A tower that is ready shoots its old target if it can, or else the nearest.
    fn check_tower(&self, tower: &Structure) -> Option<()> {
        let (id, role, mut due) = (tower.id, self.old.role(tower.id), tower.clone());
        count_down(&mut due.cooldown);
        let looks = tower.target.is_some() || self.is_turn(id, SCAN_PERIOD.0, 0);
        let mut shot = None;
        if due.cooldown.0 == 0 && role.team.is_some() && looks {
            let will_do =
                |it| Some(self.old.standing(id, it).is_fair_game() && self.old.in_range(id, it)?);
            due.target = match tower.target {
                Some(kept) if will_do(kept)? => Some(kept),
                _ => self.nearest_enemy(self.old, id, self.old.farthest_reach(id), will_do)?,
            };
            shot = due.target.map(|it| (it, How::Arrow));
            due.cooldown = shot.and(role.stats.ranged).map_or(Ticks::ZERO, |it| it.cooldown);
        }
        let real = self.new.structure(id);
        self.expect(CHOICES, (id, "the target"), real.target, due.target);
        self.expect(TIMING, (id, "the cooldown"), real.cooldown, due.cooldown);
        self.expect_hit(TIMING, id, shot);
        Some(())
    }
}
