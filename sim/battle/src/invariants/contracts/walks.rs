//! A walker covers its pace toward its next waypoint, and its walk ends when the book says so.

use reenact_math::{Angle, Length, Ratio, Ticks, Vec2};

use super::WALKS;
use super::bodies::Push;
use super::stage::Stage;
use crate::figures::{self, ELEPHANT_CHARGE_SPEED, RUN_SPEED, SCAN_PERIOD, TICKS_PER_SECOND};
use crate::invariants::terms::{Doing, leads_to_target};
use crate::{Arrival, Event, Id, Motion, Phase, Purpose, Route, Special, Task, Unit};

const TURN: Angle = Angle::degrees(6);
const TURN_IN_LAYOUT: Angle = Angle::degrees(1);
/// The most that pushes move a unit in a tick, unless its step is longer.
const SHOVE: Length = Length(50);
const HEADWAY: Length = Length(100);
/// A way that has grown by more than this counts as a new one.
const SETBACK: Length = Length::metres(3);
const PATIENCE: Ticks = Ticks(40);
const RESIGNATION: Ticks = Ticks(300);
/// From how near a walker looks past a corner on every tick, and whenever it looks around.
const CORNER_SIGHT: [Length; 2] = [Length::metres(3), Length::metres(32)];
const SIDESTEP: Length = Length(8);

/// What a unit would do if it were alone on open ground.
#[derive(Default)]
pub(super) struct Step {
    pub offset: Vec2,
    pub length: Length,
    pub way_left: Length,
    cuts_corner: bool,
    /// Whether it tries to walk, even if it is too slow to move in this tick.
    is_under_way: bool,
}

impl Step {
    pub fn walks(&self) -> bool {
        self.length > Length::ZERO
    }
}

impl Stage<'_> {
    pub fn check_walks(&self) {
        let steps: Vec<_> = self.old.state.units.iter().map(|unit| self.step(unit)).collect();
        self.each(WALKS, |unit| {
            let (step, push) = (steps[unit.id.index()].as_ref()?, self.push(unit, &steps)?);
            let (purpose, due) =
                (unit.motion.as_ref().map(|it| it.purpose), self.walk(unit, step, push)?);
            let real = self.about(unit.id).find_map(|event| match *event {
                Event::MoveEnded { purpose, arrival, .. } => Some((purpose, arrival)),
                _ => None,
            });
            let due = purpose.filter(|&it| !leads_to_target(it)).zip(due);
            self.expect(WALKS, (unit.id, "the end of a walk"), real, due);
            Some(())
        });
    }

    fn pace(&self, unit: &Unit) -> Length {
        let stats = &self.old.role(unit.id).stats;
        let factor = match (stats.layout.filter(|_| unit.has_whole_layout()), unit.special) {
            (Some(kind), _) => figures::layout(kind).speed,
            (_, Special::Elephant(it)) if it.charge.0 > 0 => ELEPHANT_CHARGE_SPEED,
            (_, Special::Rider { charging: true, .. }) => RUN_SPEED,
            _ if unit.running || unit.runs_wild() => RUN_SPEED,
            _ => Ratio::ONE,
        };
        stats.speed * factor
    }

    fn step(&self, unit: &Unit) -> Option<Step> {
        let is_searched_for = self.old.state.search.as_ref().is_some_and(|it| it.unit == unit.id);
        let goes =
            |it: &&Motion| it.route != Route::Halted && !(is_searched_for && it.via.is_empty());
        let Some(motion) = unit.motion.as_ref().filter(goes) else { return Some(Step::default()) };
        let (here, mut points) = (unit.position, motion.via.iter().rev().chain([&motion.goal]));
        let cuts_corner = match (motion.via.last(), points.clone().nth(1)) {
            (Some(&corner), Some(&beyond)) => {
                let sight = CORNER_SIGHT[usize::from(self.is_turn(unit.id, SCAN_PERIOD.0, 0))];
                let has_cut = || Some(self.new.unit(unit.id)?.motion.as_ref()?.via != motion.via);
                here == corner
                    || (here.is_within(sight, corner)
                        && self.old.is_walk_open(here, beyond, Length::ZERO).or_else(has_cut)?)
            }
            _ => false,
        };
        let next = *points.nth(cuts_corner.into())?;
        let distance = here.distance(next);
        let onward =
            points.scan(next, |at, &it| Some(i64::from(std::mem::replace(at, it).distance(it).0)));
        let way_left = distance + Length(onward.sum::<i64>().min(1 << 29) as i32);
        // The steps of a second add up to the pace.
        let (pace, moment) = (self.pace(unit).0, (self.tick % TICKS_PER_SECOND) as i32);
        let [begun, ended] = [moment, moment + 1].map(|it| pace * it / TICKS_PER_SECOND as i32);
        let length = Length(ended - begun).min(distance);
        let offset = (next - here).scaled(length.0.into(), distance.0.max(1).into());
        Some(Step { offset, length, way_left, cuts_corner, is_under_way: true })
    }

    /// Moves a unit, and says how its walk ends, if it does.
    fn walk(&self, unit: &mut Unit, step: &Step, mut push: Push) -> Option<Option<Arrival>> {
        let (from, pace, mut ending, mut waypoint) = (unit.position, self.pace(unit), None, None);
        unit.speed = Length::ZERO;
        if let Some(motion) = unit.motion.as_mut().filter(|_| step.is_under_way) {
            motion.via.truncate(motion.via.len() - usize::from(step.cuts_corner));
            waypoint = Some(*motion.via.last().unwrap_or(&motion.goal));
            note_headway(motion, step.way_left);
            if !step.walks() {
                ending = self.judge_progress(unit, step, &Push::default(), false)?;
            }
        } else if unit.motion.as_ref().is_none_or(|it| it.route == Route::Halted) {
            self.face(unit)?;
            push.offset += self.footwork(unit);
        }
        let most = step.length.max(SHOVE);
        let is_pushed = push.offset != Vec2::ZERO;
        let offset = if is_pushed {
            Vec2::ZERO.toward(step.offset + push.offset, most)
        } else {
            step.offset
        };
        if !is_pushed && !step.walks() {
            return Some(ending);
        }
        unit.position = (from + offset).clamped(Vec2::ZERO, self.setup.map);
        let is_stopped = !self.old.is_walk_open(from, unit.position, Length::ZERO)?;
        if is_stopped {
            // It slides along the structure, or gets past a corner that only rounding made it catch.
            unit.position = from.toward(self.new.centre(unit.id), most + Length(5));
            if let Some(waypoint) = waypoint.filter(|_| !is_pushed) {
                self.old.is_walk_open(from, waypoint, Length::ZERO).filter(|is_open| !is_open)?;
            }
        }
        let Some(waypoint) = waypoint.filter(|_| step.walks()) else { return Some(ending) };
        let turn = if unit.has_whole_layout() { TURN_IN_LAYOUT } else { TURN };
        unit.facing = unit.facing.turned_toward(Angle::of(waypoint - from), turn);
        let gained = (unit.position - from).dot(step.offset) / i64::from(step.length.0);
        let slowed = Length(gained.max(0) as i32 * TICKS_PER_SECOND as i32).min(pace);
        unit.speed = if is_stopped || push.gives_way { slowed } else { pace };
        self.judge_progress(unit, step, &push, is_stopped)
    }

    /// A unit that stands turns to its target, or as its army looks.
    fn face(&self, unit: &mut Unit) -> Option<()> {
        let wanted = match (unit.target, unit.army) {
            _ if unit.has_whole_layout() => return Some(()),
            (Some(target), _) => {
                let is_steady = |id| {
                    self.old.unit(id).map(|it| it.facing) == self.new.unit(id).map(|it| it.facing)
                };
                if unit.never_chases() {
                    let contact = self.old.in_contact(unit.id, target.id);
                    if contact
                        .filter(|_| is_steady(target.id) || !self.old.role(target.id).is_squad())?
                    {
                        return Some(());
                    }
                }
                let (at, doubt) = self.old.aim(unit.position, target.id);
                let (wanted, real) =
                    (Angle::of(at - unit.position), self.new.unit(unit.id)?.facing);
                let is_close = |it: Angle| u16::from(it.between(real)) <= 20;
                if doubt > Length::ZERO {
                    // Where a structure is aimed at is only known to a few millimetres.
                    let is_sure = !unit.position.is_within(Length(500), at)
                        && u16::from(unit.facing.between(wanted)) < 1750;
                    let due = is_sure.then(|| unit.facing.turned_toward(wanted, TURN))?;
                    unit.facing = if is_close(due) { real } else { due };
                    return Some(());
                }
                wanted
            }
            (None, Some(member)) => member.facing,
            (None, None) => return Some(()),
        };
        unit.facing = unit.facing.turned_toward(wanted, TURN);
        Some(())
    }

    /// Two single bodies on foot who are locked with each other circle, two seconds each way.
    fn footwork(&self, unit: &Unit) -> Vec2 {
        let rival = |id: Id| {
            let (unit, role) = (self.old.unit(id)?, self.old.role(id));
            let duels = unit.has_lock() && unit.phase == Phase::Engaged && !unit.never_chases();
            Some(unit.target?.id).filter(|_| duels && role.is_infantry() && !role.is_squad())
        };
        let Some(other) = rival(unit.id).filter(|&it| rival(it) == Some(unit.id)) else {
            return Vec2::ZERO;
        };
        let way = if self.tick % (4 * TICKS_PER_SECOND) < 2 * TICKS_PER_SECOND {
            SIDESTEP
        } else {
            -SIDESTEP
        };
        (self.old.centre(other) - unit.position).left().with_length(way)
    }

    fn judge_progress(
        &self,
        unit: &mut Unit,
        step: &Step,
        push: &Push,
        is_stopped: bool,
    ) -> Option<Option<Arrival>> {
        let (here, room) = (unit.position, self.core(unit.id) + self.old.cast.largest_core);
        let motion = unit.motion.as_mut()?;
        motion.squeeze = (motion.squeeze - step.length).max(Length::ZERO);
        let (is_held_up, is_chase) = (motion.stalled >= PATIENCE, leads_to_target(motion.purpose));
        let arrival = if here == motion.goal {
            Arrival::Arrived
        } else if motion.route == Route::Missing && (is_stopped || is_held_up) {
            if is_chase {
                self.reached("chaser waited at a wall");
                motion.route = Route::Halted;
                return Some(None);
            }
            Arrival::Blocked
        } else if is_held_up && !is_chase && push.gives_way && step.way_left <= room + HEADWAY {
            self.reached("walker stopped beside its goal");
            Arrival::Crowded
        } else if !is_chase && push.is_opposed && motion.stalled >= RESIGNATION {
            Arrival::Blocked
        } else {
            let waypoint = *motion.via.last().unwrap_or(&motion.goal);
            if is_stopped
                && motion.route != Route::Queued
                && !self.old.is_walk_open(here, waypoint, Length::ZERO)?
            {
                motion.route = Route::Wanted;
            }
            motion.squeeze = if is_held_up { room * 2 } else { motion.squeeze };
            return Some(None);
        };
        if unit.motion.take()?.purpose == Purpose::Advance {
            unit.task = match unit.task {
                Some(Task::Patrol { next, after }) => {
                    Some(Task::Patrol { next: after, after: next })
                }
                _ => None,
            };
        }
        Some(Some(arrival))
    }
}

/// A walk is held up for as long as what is left of it does not beat its record.
fn note_headway(motion: &mut Motion, way_left: Length) {
    let gets_on = motion.record - way_left >= HEADWAY;
    motion.stalled = if gets_on { Ticks::ZERO } else { Ticks(motion.stalled.0.saturating_add(1)) };
    if gets_on || way_left - motion.record > SETBACK {
        motion.record = way_left;
    }
}
