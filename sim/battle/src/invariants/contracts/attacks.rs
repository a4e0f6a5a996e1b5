//! A unit in reach locks, winds up and strikes on time. One that is not looks for a better target.

use reenact_math::{Ratio, Ticks};

use super::alerts::Call;
use super::damage::BEATS;
use super::rows::count_down;
use super::stage::Stage;
use super::{CHASES, TIMING};
use crate::figures::{SCAN_PERIOD, WIND_UP};
use crate::invariants::ledger::is_order;
use crate::invariants::terms::{Doing, is_in_melee};
use crate::{How, Id, Mode, Phase, Reason, Target, Unit};

impl Stage<'_> {
    /// `contacts` are the first ones that make no lock, as victim and attacker.
    pub fn check_attacks(&self, mut contacts: Vec<(Id, Id)>, calls: &mut Vec<Call>) {
        contacts
            .extend(self.old.living().filter_map(|unit| Some((self.locks_with(unit)?, unit.id))));
        self.each_in_a_fight(CHASES, &contacts, calls, |unit| {
            let is_engaged = unit.phase == Phase::Engaged;
            let Some(target) = unit.target.filter(|_| is_engaged) else {
                self.expect_hit(TIMING, unit.id, None);
                return unit.target.map_or(Some(()), |target| self.close_in(unit, target));
            };
            if self.locks_with(unit).is_some() {
                self.set_lock(unit, true);
            }
            let hit = self.swing(unit, target)?;
            self.expect_hit(TIMING, unit.id, hit.map(|how| (target.id, how)));
            self.keep_up(unit, target)?;
            if unit.mode == Mode::Ranged {
                self.look_in_reach(unit, target, Mode::Melee)?;
            }
            Some(())
        });
    }

    /// Two units that meet with melee weapons lock.
    fn locks_with(&self, unit: &Unit) -> Option<Id> {
        let enemy = unit.target.filter(|_| is_in_melee(unit) && !unit.has_lock())?.id;
        self.old.role(enemy).brawls_with(self.old.role(unit.id)).then_some(enemy)
    }

    /// A swing starts when the cooldown is over, and lands a wind-up later. From one blow to the
    /// next is the weapon's cooldown, or the beat's share of it.
    fn swing(&self, unit: &mut Unit, target: Target) -> Option<Option<How>> {
        let role = self.old.role(unit.id);
        let weapon = if unit.mode == Mode::Melee { role.stats.melee } else { role.stats.ranged }?;
        let wind_up = weapon.cooldown * WIND_UP;
        if unit.cooldown.0 > 0 || role.is_engine() {
            return Some(None);
        }
        if unit.swing.0 == 0 {
            unit.swing = wind_up;
            return Some(None);
        }
        if !count_down(&mut unit.swing) {
            return Some(None);
        }
        let mut interval = weapon.cooldown;
        if unit.mode == Mode::Melee && self.follows_beats(unit.id, target.id) {
            let until =
                |end: u8| weapon.cooldown * Ratio(BEATS[..end.into()].iter().map(|it| it.1).sum());
            interval = until(target.beat + 1) - until(target.beat);
            unit.target.as_mut()?.beat = (target.beat + 1) % 8;
        }
        self.reached_if(interval <= wind_up, "beat no longer than a wind-up");
        (unit.cooldown, unit.swing) = if interval > wind_up {
            (interval - wind_up, Ticks::ZERO)
        } else {
            (Ticks::ZERO, interval)
        };
        Some(Some(if unit.mode == Mode::Melee { How::Melee } else { How::Arrow }))
    }

    /// A swing at a target that has left runs out.
    fn close_in(&self, unit: &mut Unit, target: Target) -> Option<()> {
        self.reached_if(unit.swing == Ticks(1), "swing missed");
        count_down(&mut unit.swing);
        let mode = unit.mode;
        let is_touched = mode == Mode::Ranged && self.look_in_reach(unit, target, Mode::Melee)?;
        if !is_touched && !self.look_in_reach(unit, target, mode)? {
            self.pursue(unit, target)?;
        }
        Some(())
    }

    /// When it looks around, a unit that chose its own target turns on the nearest enemy that this
    /// weapon reaches. Says whether it has.
    fn look_in_reach(&self, unit: &mut Unit, target: Target, mode: Mode) -> Option<bool> {
        let (id, scene) = (unit.id, self.old);
        if is_order(target.reason) || !self.is_turn(id, SCAN_PERIOD.0, 0) {
            return Some(false);
        }
        let is_in_reach = |enemy| Some(scene.weapon(id, enemy, false)? == (mode, true));
        let Some(enemy) = self.nearest_enemy(scene, id, scene.farthest_reach(id), is_in_reach)?
        else {
            return Some(false);
        };
        self.reached_if(enemy != target.id, "another enemy came in reach");
        self.engage(scene, unit, enemy, Reason::InReach)
    }
}
