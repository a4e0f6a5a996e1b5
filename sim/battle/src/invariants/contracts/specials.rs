//! Elephants, mounted charges and healers.

use std::collections::BTreeMap;

use reenact_math::{Angle, Length, Rng, Ticks};

use super::alerts::Call;
use super::rows::{count_down, end_charge, stop};
use super::stage::Stage;
use super::{CHARGES, ELEPHANTS, HEALING};
use crate::figures::{self, SCAN_PERIOD, TRAMPLE_PERIOD, TRAMPLE_RADIUS};
use crate::invariants::atlas::Tags;
use crate::invariants::ledger::is_order;
use crate::invariants::reach::settled;
use crate::{Elephant, Event, How, Id, Kind, Phase, Special, Unit};

/// How far a panicking elephant runs before it veers.
const STAMPEDE: Length = Length::metres(8);

impl Stage<'_> {
    pub fn check_elephants(&self, calls: &mut Vec<Call>) {
        let mut dice = self.old.state.rng.clone();
        self.each_in_a_fight(ELEPHANTS, &[], calls, |unit| {
            let Special::Elephant(mut elephant) = unit.special else {
                self.expect_hit(ELEPHANTS, unit.id, None);
                return Some(());
            };
            self.keep_nerve(unit, &mut elephant, &mut dice)?;
            self.keep_charging(unit, &mut elephant)?;
            elephant.stride.0 += u32::from(unit.speed > Length::ZERO);
            let tramples = unit.speed > Length::ZERO && elephant.stride >= TRAMPLE_PERIOD;
            elephant.stride = if tramples { Ticks::ZERO } else { elephant.stride };
            unit.special = Special::Elephant(elephant);
            let due = if tramples { self.underfoot(unit)? } else { Vec::new() };
            let real = self.hits_by(unit.id).map(|hit| (hit.target, hit.how)).collect();
            self.expect(ELEPHANTS, (unit.id, "the hits"), real, due);
            Some(())
        });
    }

    /// Each time that it falls under the mark, it panics half the time, and runs to and fro.
    fn keep_nerve(&self, unit: &mut Unit, elephant: &mut Elephant, dice: &mut Rng) -> Option<()> {
        if count_down(&mut elephant.panic) {
            unit.motion = None;
        }
        let mark = figures::PANIC_HEALTH.of(self.old.role(unit.id).stats.health.into());
        let was_shaken = std::mem::replace(&mut elephant.shaken, i64::from(unit.health) < mark);
        if elephant.shaken && !was_shaken && dice.chance(figures::PANIC_ODDS) {
            self.reached("elephant panicked");
            elephant.panic = figures::PANIC;
            stop(unit);
        }
        if elephant.panic.0 > 0 && unit.motion.is_none() {
            self.start_flight(unit, Angle::tenths(dice.range(0..=3599)).vector(STAMPEDE))?;
        }
        Some(())
    }

    /// A rested elephant that walks after a target 5 to 15 m off, with nothing between, charges.
    fn keep_charging(&self, unit: &Unit, elephant: &mut Elephant) -> Option<()> {
        count_down(&mut elephant.rest);
        if elephant.charge.0 > 0 {
            if count_down(&mut elephant.charge) {
                elephant.rest = figures::ELEPHANT_REST;
            }
            return Some(());
        }
        let is_able = elephant.rest.0 == 0 && unit.layout.is_none();
        let is_closing = unit.phase == Phase::Closing && unit.motion.is_some();
        let Some(target) = unit.target.filter(|_| is_able && is_closing) else { return Some(()) };
        let (at, doubt) = self.old.aim(unit.position, target.id);
        let ([nearest, farthest], distance) =
            (figures::ELEPHANT_CHARGE_FROM, unit.position.distance(at));
        let is_right = |doubt: Length| (nearest - doubt..=farthest + doubt).contains(&distance);
        if settled(is_right(-doubt), || is_right(doubt))?
            && self.old.is_legal(unit.id, target.id, target.reason)
            && !self.old.is_parted(unit.id, target.id)?
        {
            self.reached("elephant charged");
            elephant.charge = figures::ELEPHANT_CHARGE;
        }
        Some(())
    }

    /// Every enemy unit within reach of its feet, and an animal that it was ordered onto.
    fn underfoot(&self, unit: &Unit) -> Option<Vec<(Id, How)>> {
        let (id, scene) = (unit.id, self.old);
        let is_ordered =
            |other| unit.target.is_some_and(|it| it.id == other && is_order(it.reason));
        let is_legal = |other| scene.standing(id, other).verdict(is_ordered(other)).is_ok();
        let around = (unit.position, TRAMPLE_RADIUS + scene.cast.largest);
        let mut victims = Vec::new();
        for other in self.nearest_first(scene, around, Tags::MAX, is_legal)? {
            victims
                .extend(scene.meets((id, other), TRAMPLE_RADIUS)?.then_some((other, How::Trample)));
        }
        Some(victims)
    }

    /// First contact spends a charge. It has an impact only on an infantry squad, and at speed.
    pub fn check_charges(&self, calls: &mut Vec<Call>) {
        self.each_in_a_fight(CHARGES, &[], calls, |unit| {
            let (id, scene, mut hit) = (unit.id, self.old, None);
            if let Special::Rider { charging, rest } = &mut unit.special {
                count_down(rest);
                if let Some(target) =
                    unit.target.filter(|it| *charging && scene.is_legal(id, it.id, it.reason))
                    && scene.in_contact(id, target.id)?
                {
                    let victim = scene.role(target.id);
                    let impact = unit.speed >= figures::CHARGE_SPEED
                        && victim.is_infantry()
                        && victim.is_squad();
                    let is_braced = scene.holds_as(target.id, Kind::Spearman);
                    hit = impact.then_some(if is_braced {
                        (id, How::BracedSpears)
                    } else {
                        (target.id, How::Charge)
                    });
                    *rest = if impact { figures::CHARGE_REST } else { *rest };
                    end_charge(unit);
                    let ending = Event::ChargeEnded { unit: id, impact };
                    self.expect(CHARGES, (id, "the event"), self.about(id).next(), Some(&ending));
                    self.reached(match (impact, is_braced) {
                        (false, _) => "charge spent without an impact",
                        (true, false) => "charge struck home",
                        (true, true) => "charge met braced spears",
                    });
                }
            }
            self.expect_hit(CHARGES, id, hit);
            Some(())
        });
    }

    /// A healer that is ready, when it looks around, tends every other wounded ally in range.
    pub fn check_healing(&self) {
        let scene = self.old;
        let mut given = BTreeMap::<Id, u32>::new();
        for unit in scene.living() {
            let id = unit.id;
            let is_ready = scene.role(id).kind == Kind::Healer
                && unit.cooldown.0 == 0
                && self.is_turn(id, SCAN_PERIOD.0, 0);
            if !is_ready && self.events.is_empty() {
                continue;
            }
            let missing = |it| {
                (scene.role(it).stats.health - scene.health(it))
                    .saturating_sub(*given.get(&it).unwrap_or(&0))
            };
            let needs_it = |it| is_ready && it != id && scene.are_allies(id, it) && missing(it) > 0;
            let around =
                (unit.position, if is_ready { figures::HEALING_RANGE } else { Length::ZERO });
            let real: Vec<_> = (self.about(id))
                .filter_map(|event| {
                    if let Event::Healed { unit, amount, .. } = *event {
                        Some((unit, amount))
                    } else {
                        None
                    }
                })
                .collect();
            if let Some(patients) = self.nearest_first(scene, around, scene.role(id).tag, needs_it)
            {
                let due: Vec<_> =
                    patients.map(|it| (it, missing(it).min(figures::HEALING))).collect();
                self.reached_if(!due.is_empty(), "wounded ally near a healer");
                self.expect(HEALING, (id, "the patients"), &real, &due);
            }
            real.into_iter()
                .for_each(|(patient, amount)| *given.entry(patient).or_default() += amount);
        }
        self.each(HEALING, |unit| {
            unit.health += given.get(&unit.id).unwrap_or(&0);
            if self.about(unit.id).next().is_some() {
                unit.cooldown = figures::HEALING_PERIOD;
            }
            Some(())
        });
    }
}
