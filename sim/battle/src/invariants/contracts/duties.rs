//! What goes on without a command or a fight: gates, tempers, layouts, tasks, posts and armies.

use std::collections::BTreeMap;

use reenact_math::{Length, Ratio, Vec2};

use super::orders::middle;
use super::rows::{count_down, end_chase, give_up};
use super::stage::Stage;
use super::{DAMAGE, GUARDS, ORDERS, TIMING};
use crate::figures::{CLEARANCE, SCAN_PERIOD};
use crate::invariants::atlas::Tags;
use crate::invariants::reach::settled;
use crate::invariants::{CHURN, WILDLIFE};
use crate::{Id, Layout, Passage, Purpose, Reason, Special, Stance, Task, Unit};

/// A guard this near its place is at home.
const AT_HOME: Length = Length::metres(1);
/// A member of an army scores 1 up to this far from its place, and 0 from that far.
const IN_PLACE: Length = Length::metres(1);
const ASTRAY: Length = Length::metres(5);

impl Stage<'_> {
    /// A gate that waits to close does so as soon as nobody stands in it.
    pub fn check_gates(&self) {
        for (old, new) in self.old.state.structures.iter().zip(&self.new.state.structures) {
            let waits = old.health > 0 && old.passage == Passage::Closing;
            let closes = if waits { self.is_stood_in(old.id).map(|it| !it) } else { Some(false) };
            if let Some(closes) = closes {
                let due = if closes { Passage::Closed } else { old.passage };
                self.expect(ORDERS, (old.id, "the passage"), new.passage, due);
            }
        }
        self.each(ORDERS, |_| Some(()));
    }

    fn is_stood_in(&self, gate: Id) -> Option<bool> {
        let block = self.old.role(gate).block?;
        let around = (block.centre(), block.area().low.distance(block.centre()) + CLEARANCE * 2);
        let any = |test: &dyn Fn(Vec2) -> bool| {
            self.old.first_near(around, Tags::MAX, |it| test(it.position)).is_some()
        };
        let surely = any(&|at| block.surely_within(CLEARANCE - Length(1), at, at));
        settled(surely, || any(&|at| block.maybe_within(CLEARANCE, at, at)))
    }

    /// A wolf whose hostility runs out lets go.
    pub fn check_wolves(&self) {
        self.each(WILDLIFE, |unit| {
            if let Special::Wolf { hostile } = &mut unit.special
                && count_down(hostile)
            {
                give_up(unit);
            }
            Some(())
        });
    }

    /// Exactly the targets that have become illegal are dropped.
    pub fn check_commitments(&self) {
        self.each(CHURN, |unit| {
            if unit.target.is_some_and(|it| !self.old.is_legal(unit.id, it.id, it.reason)) {
                give_up(unit);
            }
            Some(())
        });
        for (old, new) in self.old.state.structures.iter().zip(&self.new.state.structures) {
            let due = old.target.filter(|&it| self.old.is_legal(old.id, it, Reason::Opportunity));
            self.expect(CHURN, (old.id, "the target"), new.target, due);
        }
    }

    pub fn check_timers(&self) {
        self.each(TIMING, |unit| {
            count_down(&mut unit.alert_cooldown);
            count_down(&mut unit.sighting_cooldown);
            unit.reaction.take_if(|it| count_down(&mut it.left) || it.left.0 == 0);
            Some(())
        });
    }

    pub fn check_duties(&self) {
        for unit in self.old.living() {
            let mut due = unit.clone();
            self.advance_layout(&mut due);
            let is_posted = matches!(unit.stance, Stance::Guard(_)) && unit.task.is_none();
            if self.take_up_duty(&mut due).is_some() {
                self.compare(if is_posted { GUARDS } else { ORDERS }, &mut due);
            }
        }
    }

    fn advance_layout(&self, unit: &mut Unit) {
        match &mut unit.layout {
            Some(Layout::Forming(left) | Layout::Breaking(left)) if left.0 > 0 => left.0 -= 1,
            Some(Layout::Forming(_)) => {
                self.reached("layout completed");
                unit.layout = Some(Layout::Formed);
                end_chase(unit);
            }
            Some(Layout::Breaking(_)) => unit.layout = None,
            Some(Layout::Formed) | None => {}
        }
    }

    /// A unit without a target goes back to its task, and a guard that has looked around goes home.
    fn take_up_duty(&self, unit: &mut Unit) -> Option<()> {
        if let Stance::Guard(guard) = &mut unit.stance {
            guard.ward.take_if(|ward| self.old.health(*ward) == 0);
            guard.post = guard.ward.map_or(guard.post, |ward| self.old.centre(ward));
        }
        match unit.task {
            _ if unit.target.is_some() => {}
            Some(Task::Attack { target, .. })
                if self.old.is_legal(unit.id, target, Reason::Order) =>
            {
                self.reached("order resumed");
                self.turn_on(self.old, unit, target, Reason::OrderResumed);
            }
            Some(Task::Attack { .. }) => unit.task = None,
            Some(Task::AttackMove(goal) | Task::Patrol { next: goal, .. })
                if unit.motion.is_none() =>
            {
                self.start_walk(unit, goal, Purpose::Advance);
            }
            None if self.is_turn(unit.id, SCAN_PERIOD.0, 1) => self.send_home(unit)?,
            _ => {}
        }
        Some(())
    }

    pub fn send_home(&self, unit: &mut Unit) -> Option<()> {
        let Stance::Guard(guard) = unit.stance else { return Some(()) };
        let heading = unit.motion.as_ref().map_or(unit.position, |motion| motion.goal);
        let mut home = (guard.post + guard.offset).clamped(Vec2::ZERO, self.setup.map);
        if !self.old.is_walk_open(guard.post, home, Length::ZERO)? {
            // With a structure in the way, any place near will do.
            home = self.real_goal(unit.id).unwrap_or(heading);
            if !home.is_within(guard.offset.length() + Length(4100), guard.post) {
                return None;
            }
        }
        if !heading.is_within(AT_HOME, home) {
            let follows = guard.ward.is_some_and(|ward| self.old.unit(ward).is_some());
            self.reached(if follows { "guard followed its ward" } else { "guard went home" });
            self.start_walk(unit, home, if follows { Purpose::Follow } else { Purpose::Return });
        }
        Some(())
    }

    /// Armies are measured every 0.2 s, and one that is down to a single member ends.
    pub fn check_armies(&self) {
        let mut armies = BTreeMap::<u32, Vec<Id>>::new();
        if self.tick.is_multiple_of(SCAN_PERIOD.0) {
            for (unit, member) in self.old.living().filter_map(|it| Some((it, it.army?))) {
                armies.entry(member.army).or_default().push(unit.id);
            }
        }
        self.each(DAMAGE, |unit| {
            let Some(member) = &mut unit.army else { return Some(()) };
            match armies.get(&member.army).map(Vec::len) {
                Some(1) => unit.army = None,
                Some(_) => {
                    member.cohesion = self.new.unit(unit.id)?.army.unwrap_or(*member).cohesion
                }
                None => {}
            }
            Some(())
        });
        armies.values().filter(|it| it.len() > 1).for_each(|members| self.check_cohesion(members));
    }

    /// Cohesion is the mean of the members' scores, wherever the shape as a whole has got to.
    pub fn check_cohesion(&self, members: &[Id]) {
        let rows = || members.iter().map(|&id| &self.new.state.units[id]);
        let off = |unit: &Unit| unit.position - unit.army.map_or(unit.position, |it| it.place);
        let drift = middle(rows().map(off));
        let score =
            |unit| (ASTRAY - off(unit).distance(drift)).clamp(Length::ZERO, ASTRAY - IN_PLACE);
        let total = rows().map(|unit| i64::from(score(unit).0)).sum();
        let due = Ratio::new(total, i64::from((ASTRAY - IN_PLACE).0) * members.len() as i64);
        for unit in rows() {
            self.expect(
                DAMAGE,
                (unit.id, "the cohesion"),
                unit.army.map(|it| it.cohesion),
                Some(due),
            );
        }
    }
}
