//! Units walk, turn and make room for each other. Nothing else changes a position.

use reenact_math::{Angle, Length, Ticks, Vec2};

use super::crowd::Stride;
use crate::figures::{ELEPHANT_CHARGE_SPEED, RUN_SPEED, TICKS_PER_SECOND};
use crate::{Arrival, Battle, Event, Id, Motion, Phase, Purpose, Route, Special, Task};

/// How far a unit turns in a tick, and how far in a defensive layout.
const TURN: Angle = Angle::degrees(6);
const TURN_IN_LAYOUT: Angle = Angle::degrees(1);
/// How far pushes move a unit in a tick, unless it walks faster than that.
const SHOVE: Length = Length(50);
/// What counts as getting on.
const HEADWAY: Length = Length(100);
/// A way that has grown by this much is a new one, with a new record.
const SETBACK: Length = Length::metres(3);
/// Without headway for this long, a walker files through friends, or stops beside one who
/// stands on its goal.
const PATIENCE: Ticks = Ticks(40);
/// Without headway for this long against enemies, it gives up.
const RESIGNATION: Ticks = Ticks(5 * TICKS_PER_SECOND);
/// This near a corner, a walker looks past it every tick, and that near whenever it looks around.
const CORNER_SIGHT: Length = Length::metres(3);
const FAR_SIGHT: Length = Length::metres(32);
/// A duellist's sidestep in a tick, and how long the two circle one way.
const FOOTWORK: Length = Length(8);
const FOOTWORK_PERIOD: u32 = 2 * TICKS_PER_SECOND;

pub(super) fn run(battle: &mut Battle) {
    battle.scratch.crowd.strides.clear();
    for id in battle.unit_ids() {
        let stride = battle.plan_stride(id);
        battle.scratch.crowd.strides.push(stride);
    }
    battle.jostle();
    for id in battle.unit_ids() {
        let stride = &battle.scratch.crowd.strides[id.index()];
        if stride.walks() || stride.push != Vec2::ZERO {
            let stride = *stride;
            battle.take_stride(id, &stride);
        }
    }
}

impl Motion {
    pub(super) fn waypoint(&self) -> Vec2 {
        *self.via.last().unwrap_or(&self.goal)
    }

    /// The length of the route from its next waypoint on.
    fn onward(&self) -> i64 {
        let legs = self.via.iter().zip(std::iter::once(&self.goal).chain(&self.via));
        legs.map(|(from, &to)| i64::from(from.distance(to).0)).sum()
    }

    /// Notes whether the walk is getting on, given how much of it is left.
    fn measure(&mut self, remaining: Length) {
        if remaining + HEADWAY <= self.record {
            (self.record, self.stalled) = (remaining, Ticks::ZERO);
        } else {
            self.stalled = self.stalled.saturating_add(Ticks(1));
            if remaining > self.record + SETBACK {
                self.record = remaining;
            }
        }
    }
}

impl Battle {
    /// What a unit covers in a second.
    fn pace(&self, id: Id) -> Length {
        let (unit, walk) = (&self.state.units[id], self.roster.profiles[id].stats.speed);
        match (self.formed_layout(id), unit.special) {
            (Some(layout), _) => walk * layout.speed,
            (_, Special::Elephant(it)) if !it.charge.is_zero() => walk * ELEPHANT_CHARGE_SPEED,
            (_, Special::Rider { charging: true, .. }) => walk * RUN_SPEED,
            _ if unit.running || unit.is_panicking() => walk * RUN_SPEED,
            _ => walk,
        }
    }

    /// Turns the unit, and decides on its step.
    fn plan_stride(&mut self, id: Id) -> Stride {
        let unit = &mut self.state.units[id];
        unit.speed = Length::ZERO;
        if unit.motion.as_ref().is_none_or(|motion| motion.route == Route::Halted) {
            self.turn_on_the_spot(id);
            let push =
                if self.roster.profiles[id].is_squad() { Vec2::ZERO } else { self.footwork(id) };
            return Stride { push, ..Stride::default() };
        }
        self.plan_walk(id)
    }

    /// Kept out of line, so that units which stand do not pay for its registers.
    #[inline(never)]
    fn plan_walk(&mut self, id: Id) -> Stride {
        let (pace, tick) = (self.pace(id), self.state.tick);
        let unit = &mut self.state.units[id];
        let turn = if unit.is_formed() { TURN_IN_LAYOUT } else { TURN };
        let Some(motion) = &mut unit.motion else { return Stride::default() };
        // With no waypoint to go by, it could stray out of sight of where its route will begin.
        if self.state.search.as_ref().is_some_and(|it| it.unit == id) && motion.via.is_empty() {
            return Stride::default();
        }
        let mut onward = Length::ZERO;
        if let Some(&corner) = motion.via.last() {
            let known = &mut self.scratch.routing.onward[id.index()];
            let known = known.get_or_insert_with(|| motion.onward());
            let beyond = *motion.via.iter().rev().nth(1).unwrap_or(&motion.goal);
            let looks = unit.position.is_within(CORNER_SIGHT, corner)
                || (self.roster.profiles[id].scans_at(tick)
                    && unit.position.is_within(FAR_SIGHT, corner));
            if unit.position == corner || (looks && self.obstacles.is_clear(unit.position, beyond))
            {
                motion.via.pop();
                *known -= i64::from(corner.distance(beyond).0);
            }
            onward = Length((*known).min(1 << 29) as i32);
        }
        let ahead = motion.waypoint() - unit.position;
        let distance = ahead.length();
        let remaining = distance + onward;
        motion.measure(remaining);
        // Steps of whole millimetres that add up to the pace in every second.
        let covered =
            |ticks: u32| Length((pace.0.cast_unsigned() * ticks / TICKS_PER_SECOND) as i32);
        let moment = tick.0 % TICKS_PER_SECOND;
        let length = (covered(moment + 1) - covered(moment)).min(distance);
        if length == Length::ZERO {
            self.check_progress(id, &Stride::default(), false);
            return Stride::default();
        }
        unit.speed = pace;
        unit.facing = unit.facing.turned_toward(Angle::of(ahead), turn);
        let step = ahead.scaled(length.0.into(), distance.0.into());
        Stride { step, length, remaining, ..Stride::default() }
    }

    /// Toward its target, or else as its army looks. Locked shields keep their front.
    fn turn_on_the_spot(&mut self, id: Id) {
        let unit = &self.state.units[id];
        let wanted = match (unit.target, unit.army) {
            _ if unit.is_formed() => return,
            // Turning could take its wing out of contact, and it may not step back in.
            (Some(it), _) if unit.stands_fast() && self.contact(id, it.id).is_some() => return,
            (Some(target), _) => Angle::of(self.aim(unit.position, target.id) - unit.position),
            (None, Some(member)) => member.facing,
            (None, None) => return,
        };
        self.state.units[id].facing = unit.facing.turned_toward(wanted, TURN);
    }

    /// Two single bodies on foot, locked with each other, circle.
    fn footwork(&self, id: Id) -> Vec2 {
        let duels_with = |id: Id| {
            let (unit, profile) = (self.unit(id)?, &self.roster.profiles[id]);
            let is_free = !profile.is_squad() && profile.kind.is_infantry() && !unit.stands_fast();
            let target = unit.target.filter(|it| is_free && it.locked)?;
            (unit.phase == Phase::Engaged).then_some(target.id)
        };
        let Some(rival) = duels_with(id).filter(|&rival| duels_with(rival) == Some(id)) else {
            return Vec2::ZERO;
        };
        let aside = (self.centre(rival) - self.centre(id)).left().with_length(FOOTWORK);
        if (self.state.tick.0 / FOOTWORK_PERIOD).is_multiple_of(2) { aside } else { -aside }
    }

    fn take_stride(&mut self, id: Id, stride: &Stride) {
        let mut step = stride.step;
        if stride.push != Vec2::ZERO {
            step = Vec2::ZERO.toward(step + stride.push, stride.length.max(SHOVE));
        }
        let unit = &mut self.state.units[id];
        let (from, (mut to, mut bumped)) =
            (unit.position, self.obstacles.slide(unit.position, step));
        if let (true, Vec2::ZERO, Some(motion)) = (bumped, stride.push, &unit.motion)
            && let Some(past) = self.obstacles.shave(from, step, motion.waypoint())
        {
            (to, bumped) = (past, false);
        }
        unit.position = to;
        if stride.walks() {
            if bumped || stride.jostled {
                let along = (to - from).dot(stride.step) / i64::from(stride.length.0);
                let speed = Length(along.max(0) as i32 * TICKS_PER_SECOND as i32);
                unit.speed = unit.speed.min(speed);
            }
            self.check_progress(id, stride, bumped);
        }
    }

    /// Ends a walk that is over, and helps one that is held up.
    #[inline(always)]
    fn check_progress(&mut self, id: Id, stride: &Stride, bumped: bool) {
        let unit = &mut self.state.units[id];
        let Some(motion) = &mut unit.motion else { return };
        motion.squeeze = (motion.squeeze - stride.length).max(Length::ZERO);
        if unit.position == motion.goal {
            return self.end_walk(id, Arrival::Arrived);
        }
        if bumped || motion.stalled >= PATIENCE {
            self.help_along(id, stride, bumped);
        }
    }

    #[inline(never)]
    fn help_along(&mut self, id: Id, stride: &Stride, bumped: bool) {
        let unit = &mut self.state.units[id];
        let Some(motion) = &mut unit.motion else { return };
        let is_stalled = motion.stalled >= PATIENCE;
        let is_chase = motion.purpose.is_chase();
        let room = self.roster.profiles[id].shape.core + self.roster.largest_core;
        if motion.route == Route::Missing {
            if !is_chase {
                return self.end_walk(id, Arrival::Blocked);
            }
            motion.route = Route::Halted;
            return;
        }
        if bumped
            && motion.route != Route::Queued
            && !self.obstacles.is_clear(unit.position, motion.waypoint())
        {
            motion.route = Route::Wanted;
        }
        if !is_stalled {
            return;
        }
        if !is_chase && stride.jostled && stride.remaining <= room + HEADWAY {
            self.end_walk(id, Arrival::Crowded);
        } else if !is_chase && stride.opposed && motion.stalled >= RESIGNATION {
            self.end_walk(id, Arrival::Blocked);
        } else {
            motion.squeeze = room * 2;
        }
    }

    fn end_walk(&mut self, id: Id, arrival: Arrival) {
        let unit = &mut self.state.units[id];
        let Some(Motion { purpose, .. }) = unit.motion.take() else { return };
        if purpose == Purpose::Advance {
            unit.task = match unit.task {
                Some(Task::Patrol { next, after }) => {
                    Some(Task::Patrol { next: after, after: next })
                }
                _ => None,
            };
        }
        if !purpose.is_chase() {
            self.emit(Event::MoveEnded { unit: id, purpose, arrival });
        }
    }
}
