//! Elephants charge, trample and panic.

use reenact_math::{Angle, Length, Segment, Ticks};

use crate::figures::{self, TICKS_PER_SECOND, TRAMPLE_PERIOD, TRAMPLE_RADIUS};
use crate::rules::Hit;
use crate::space::Sorts;
use crate::{Battle, DropReason, Elephant, Event, How, Id, Intent, Phase, Special};

/// How far a panicking elephant runs before it veers.
const STAMPEDE: Length = Length::metres(8);

pub(super) fn run(battle: &mut Battle) {
    for index in 0..battle.roster.elephants.len() {
        let id = battle.roster.elephants[index];
        let unit = &battle.state.units[id];
        if let (Special::Elephant(mut elephant), true) = (unit.special, unit.is_alive()) {
            battle.test_nerve(id, &mut elephant);
            battle.time_charge(id, &mut elephant);
            battle.trample(id, &mut elephant);
            battle.state.units[id].special = Special::Elephant(elephant);
        }
    }
    battle.land_hits();
}

impl Battle {
    /// The dice are thrown once, each time that its health falls below the mark.
    fn test_nerve(&mut self, id: Id, elephant: &mut Elephant) {
        if !elephant.panic.is_zero() {
            elephant.panic.count_down();
            if elephant.panic.is_zero() {
                self.state.units[id].motion = None;
                self.emit(Event::Calmed { unit: id });
            }
        }
        let mark = figures::PANIC_HEALTH.of(self.roster.profiles[id].stats.health.into());
        let is_low = i64::from(self.state.units[id].health) < mark;
        let was_low = std::mem::replace(&mut elephant.shaken, is_low);
        if is_low && !was_low && self.state.rng.chance(figures::PANIC_ODDS) {
            elephant.panic = figures::PANIC;
            self.drop_target(id, DropReason::Temper);
            self.forget_orders(id);
            self.emit(Event::Panicked { unit: id });
        }
        if !elephant.panic.is_zero() && self.state.units[id].motion.is_none() {
            let heading = Angle::tenths(self.state.rng.range(0..=3599));
            self.flee(id, heading.vector(STAMPEDE));
        }
    }

    fn time_charge(&mut self, id: Id, elephant: &mut Elephant) {
        elephant.rest.count_down();
        if !elephant.charge.is_zero() {
            elephant.charge.count_down();
            if elephant.charge.is_zero() {
                elephant.rest = figures::ELEPHANT_REST;
                self.emit(Event::ChargeEnded { unit: id, impact: false });
            }
            return;
        }
        let unit = &self.state.units[id];
        let is_chasing = unit.phase == Phase::Closing && unit.motion.is_some();
        let Some(target) = unit.target.filter(|_| is_chasing && elephant.rest.is_zero()) else {
            return;
        };
        let [nearest, farthest] = figures::ELEPHANT_CHARGE_FROM;
        let distance = unit.position.distance(self.aim(unit.position, target.id));
        if (nearest..=farthest).contains(&distance)
            && unit.layout.is_none()
            && self.judge(id, target.id, target.reason).is_ok()
            && !self.is_separated(id, target.id)
        {
            elephant.charge = figures::ELEPHANT_CHARGE;
            self.emit(Event::ChargeStarted { unit: id, target: target.id });
        }
    }

    fn trample(&mut self, id: Id, elephant: &mut Elephant) {
        let unit = &self.state.units[id];
        if unit.speed == Length::ZERO {
            return;
        }
        elephant.stride += Ticks(1);
        if elephant.stride < TRAMPLE_PERIOD {
            return;
        }
        elephant.stride = Ticks::ZERO;
        let held = unit.target.map(|target| (target.id, target.reason.intent()));
        let may_trample = |other: Id| {
            let intent = held.filter(|it| it.0 == other).map_or(Intent::AutoAcquired, |it| it.1);
            self.judge_target(self.team(id), other, intent, false).is_ok()
        };
        let (body, radius) = (self.body_of(id), TRAMPLE_RADIUS + self.roster.largest_extent);
        let underfoot = |victim: Id| -> Option<(Id, Segment)> {
            Some((victim, body.touch(self.body_of(victim), TRAMPLE_RADIUS, &self.obstacles)?))
        };
        let near = self.scratch.context.nearest(body.centre, radius, Sorts::MAX, may_trample);
        let points = figures::TRAMPLE_PER_SECOND * TRAMPLE_PERIOD.0 / TICKS_PER_SECOND;
        for (victim, line) in near.filter_map(underfoot).collect::<Vec<_>>() {
            self.deal(Hit::plain(id, victim, How::Trample, points, line));
        }
    }
}
