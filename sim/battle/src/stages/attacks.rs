//! The normal attack: chase what is out of reach, and swing or shoot at what is in it.

use reenact_math::{Length, Ticks};

use crate::figures::{CHASE_THRESHOLD, WIND_UP};
use crate::rules::{Hit, Policy};
use crate::{Alert, Battle, Beat, EXCHANGE, How, Id, Intent, Mode, Phase, Reason, Target};

pub(super) fn run(battle: &mut Battle) {
    let mut first_contacts = std::mem::take(&mut battle.scratch.contacts);
    for id in battle.unit_ids() {
        let unit = &battle.state.units[id];
        let (Some(target), mode) = (unit.target, unit.mode) else { continue };
        if unit.phase == Phase::Engaged {
            if mode == Mode::Melee && !target.locked && battle.closes_with(target.id, id) {
                battle.lock(id);
                first_contacts.push((target.id, id));
            }
            battle.keep_up(id, target);
            battle.work_weapon(id, target);
            if mode == Mode::Ranged {
                battle.pick_in_reach(id, target, Mode::Melee);
            }
        } else {
            battle.state.units[id].swing.count_down();
            let is_touched = mode == Mode::Ranged && battle.pick_in_reach(id, target, Mode::Melee);
            if !is_touched && !battle.pick_in_reach(id, target, mode) {
                battle.pursue(id, target);
            }
        }
    }
    for (victim, attacker) in first_contacts {
        battle.answer(victim, attacker, Policy::TurnOnAttacker);
        battle.raise_alert(victim, attacker, Alert::UnderAttack);
    }
    battle.land_hits();
}

impl Battle {
    #[inline]
    fn pursue(&mut self, id: Id, target: Target) {
        match self.keeps_pursuing(id, target) {
            Ok(()) => self.chase(id, target.id),
            Err(_) if target.locked || self.is_committed(id) => self.stop_chasing(id),
            Err(reason) => self.drop_target(id, reason),
        }
    }

    /// A unit in reach stands still, unless its target would be gone before the blow lands, or
    /// is locked with it and may not step up to strike back.
    #[inline]
    fn keep_up(&mut self, id: Id, target: Target) {
        let here = self.state.units[id].position;
        let goes_on = self.unit(target.id).is_some_and(|enemy| {
            let is_leaving = enemy.speed > Length::ZERO
                && enemy.facing.vector(enemy.speed).dot(enemy.position - here) > 0
                && !self.roster.profiles[id].kind.is_engine();
            let is_outreached = enemy.stands_fast()
                && enemy.phase == Phase::Closing
                && enemy.target.is_some_and(|theirs| theirs.locked && theirs.id == id);
            (is_leaving || is_outreached)
                && !here.is_within(self.standoff(id, target.id) + CHASE_THRESHOLD, enemy.position)
                && self.keeps_pursuing(id, Target { locked: is_outreached, ..target }).is_ok()
        });
        if goes_on {
            self.chase(id, target.id);
        } else {
            self.stop_chasing(id);
        }
    }

    /// Now and then, a unit that chose its own target looks for one that this weapon reaches.
    #[inline]
    fn pick_in_reach(&mut self, id: Id, target: Target, mode: Mode) -> bool {
        let profile = &self.roster.profiles[id];
        if target.reason.intent() == Intent::Ordered
            || !profile.scans_at(self.state.tick)
            || profile.weapon(mode).is_none()
        {
            return false;
        }
        self.look_in_reach(id, mode)
    }

    #[inline(never)]
    fn look_in_reach(&mut self, id: Id, mode: Mode) -> bool {
        let is_in_reach = |&enemy: &Id| self.choose_mode(id, enemy, false) == (mode, true);
        let found = self.enemies_near(id, self.horizon(id, mode)).find(is_in_reach);
        found.is_some_and(|enemy| self.try_engage(id, enemy, Reason::InReach))
    }

    /// Starts a swing when the cooldown is over, and lands it when the swing is.
    #[inline]
    fn work_weapon(&mut self, id: Id, target: Target) {
        let (unit, profile) = (&mut self.state.units[id], &self.roster.profiles[id]);
        if !unit.cooldown.is_zero() || profile.kind.is_engine() {
            return;
        }
        let Some(weapon) = profile.weapon(unit.mode) else { return };
        let wind_up = weapon.cooldown * WIND_UP;
        if unit.swing.is_zero() {
            unit.swing = wind_up;
            return;
        }
        unit.swing.count_down();
        if unit.swing.is_zero() {
            let interval = match unit.mode {
                Mode::Melee => self.strike(id, target),
                Mode::Ranged => self.shoot(id, target.id),
            };
            let (unit, interval) = (&mut self.state.units[id], interval.unwrap_or_default());
            if interval > wind_up {
                unit.cooldown = interval - wind_up;
            } else {
                unit.swing = interval;
            }
        }
    }

    /// Deals a blow, and gives the time to the next.
    fn strike(&mut self, id: Id, target: Target) -> Option<Ticks> {
        let weapon = self.roster.profiles[id].weapon(Mode::Melee)?;
        let line = self.contact(id, target.id)?;
        let beat = self.is_exchange(id, target.id).then_some(target.beat);
        self.deal(Hit { beat, ..Hit::plain(id, target.id, How::Melee, weapon.damage, line) });
        let Some(beat) = beat else { return Some(weapon.cooldown) };
        self.state.units[id].target.as_mut()?.beat = (beat + 1) % EXCHANGE.len() as u8;
        Some(Beat::interval_after(beat, weapon.cooldown))
    }
}
