//! Finds routes for the walks that want one.
//!
//! A tick does a bounded amount of searching, so a thousand orders at once do not stall the
//! game. Every walk gets a short search first. Those that need more queue for the pathfinder,
//! whose search goes on from tick to tick. The work is counted from the geometry alone, so every
//! peer defers the same searches.

use reenact_math::{Length, Segment, Ticks, Vec2};

use crate::space::{Obstacles, Pathfinder, Progress, Way};
use crate::{Battle, Id, Motion, Purpose, Route, Search};

/// A tick's searching for each unit, in the units of
/// [`Obstacles::route`](crate::space::Obstacles::route). A small battle gets a larger one's.
const WORK_PER_UNIT: u32 = 12;
const FEWEST_UNITS: u32 = 600;
/// A long walk can afford to wait. Work counts once more for each such distance to the goal, up
/// to that many times, so that marches across a large map leave most of each tick alone.
const FAR: Length = Length::metres(256);
const MOST_TIMES: u32 = 5;
/// A chaser with this far to go keeps its route, until its goal has moved by that share of it.
const LONG_CHASE: Length = Length::metres(32);
const DRIFT_SHARE: i32 = 8;
/// How many of a route's first waypoints a unit may have passed while it was being searched for.
const PASSED: usize = 32;
/// The record of a walk that has not begun.
const NO_RECORD: Length = Length(1 << 30);

/// What the stage keeps between ticks. All of it can be worked out again from the state.
#[derive(Clone, Debug)]
pub(super) struct Routing {
    /// It has a copy of the obstacles, which is made when it is first needed.
    pathfinder: Option<Pathfinder>,
    /// The revision of the obstacles that the pathfinder knows, if it knows one of this battle's.
    revision: Option<u32>,
    /// Whether the pathfinder has begun the state's search.
    is_under_way: bool,
    /// Whether every walk wants a route. Only this stage ends that.
    is_all_in_doubt: bool,
    /// For each unit, the length of its route from its next waypoint on, once that is measured.
    pub onward: Vec<Option<i64>>,
}

impl Routing {
    pub fn new(units: usize) -> Self {
        Self {
            pathfinder: None,
            revision: None,
            is_under_way: false,
            is_all_in_doubt: false,
            onward: vec![None; units],
        }
    }

    pub fn prepare(&mut self, obstacles: &Obstacles) {
        if self.pathfinder.is_none() {
            self.pathfinder = Some(Pathfinder::new(obstacles.clone()));
            self.revision = Some(obstacles.revision());
        }
    }

    /// Forgets the walks and the search, and keeps what the pathfinder knows of the map.
    pub fn forget(&mut self) {
        (self.is_under_way, self.is_all_in_doubt) = (false, false);
        self.onward.fill(None);
    }
}

fn budget(units: usize) -> u32 {
    WORK_PER_UNIT * (units as u32).max(FEWEST_UNITS)
}

fn times(from: Vec2, to: Vec2) -> u32 {
    (1 + (from.distance(to).0 / FAR.0).cast_unsigned()).min(MOST_TIMES)
}

pub(super) fn run(battle: &mut Battle) {
    let units = battle.state.units.len();
    if battle.setup.structures.is_empty() || units == 0 {
        return;
    }
    battle.scratch.routing.is_all_in_doubt = false;
    let budget = budget(units);
    // Starting somewhere else each tick keeps anyone from waiting for ever.
    let first = battle.state.tick.0.wrapping_mul(0x9e37_79b1) as usize % units;
    let (mut spent, mut queue) = (0, Vec::new());
    for id in (first..units).chain(0..first).map(Id::at) {
        match battle.state.units[id].motion.as_ref().map(|motion| motion.route) {
            Some(Route::Wanted) if spent < budget => {
                spent += battle.search_briefly(id, &mut queue);
            }
            Some(Route::Queued) => queue.push(id),
            _ => {}
        }
    }
    // The pathfinder gets a share even if short searches never run out.
    spent = spent.min(budget - budget / 4);
    spent += battle.search_on(budget - spent, &queue);
    for &id in &queue {
        if spent >= budget {
            break;
        }
        let unit = &battle.state.units[id];
        if let Some(motion) = unit.motion.as_ref().filter(|it| it.route == Route::Queued) {
            let (from, to) = (unit.position, motion.goal);
            battle.state.search =
                Some(Search { unit: id, from, to, steps: 0, changed: Vec::new() });
            spent += battle.search_on(budget - spent, &queue);
        }
    }
}

impl Motion {
    /// Whether a route to a point `drift` off its goal will do, for a unit at `position`.
    fn allows_drift(&self, position: Vec2, drift: Length) -> bool {
        let left = position.distance(self.waypoint()).max(position.distance(self.goal));
        let left = if self.record < NO_RECORD { left.max(self.record) } else { left };
        self.purpose.is_chase() && left >= LONG_CHASE && drift <= left / DRIFT_SHARE
    }

    /// What its route is worth to a chaser at `position`, once its goal has moved.
    fn route_toward(&self, position: Vec2, goal: Vec2) -> Route {
        let step = self.goal.distance(goal);
        let kept = |drift| self.allows_drift(position, drift).then_some(Route::Drifted(drift));
        let route = match self.route {
            Route::Found => kept(step),
            Route::Drifted(drift) => kept(drift + step),
            Route::Queued => kept(step).and(Some(Route::Queued)),
            Route::Wanted | Route::Missing | Route::Halted => None,
        };
        route.unwrap_or(Route::Wanted)
    }
}

impl Battle {
    /// Gives the work that it counts as.
    fn search_briefly(&mut self, id: Id, queue: &mut Vec<Id>) -> u32 {
        let unit = &mut self.state.units[id];
        let Some(motion) = &mut unit.motion else { return 0 };
        let (way, work) = self.obstacles.route(unit.position, motion.goal, None);
        let work = work * times(unit.position, motion.goal);
        match way {
            Way::Open(via) => self.set_route(id, Route::Found, via),
            Way::Closed => self.set_route(id, Route::Missing, Vec::new()),
            Way::Unknown => {
                motion.route = Route::Queued;
                queue.push(id);
            }
        }
        work
    }

    fn set_route(&mut self, id: Id, route: Route, via: Vec<Vec2>) {
        if let Some(motion) = &mut self.state.units[id].motion {
            (motion.route, motion.via) = (route, via);
            self.scratch.routing.onward[id.index()] = None;
        }
    }

    /// Carries the state's search on, until it ends or has used `budget`, and gives what it used.
    fn search_on(&mut self, budget: u32, queue: &[Id]) -> u32 {
        let Some(mut search) = self.state.search.take() else { return 0 };
        let is_wanted = self.state.units[search.unit].motion.as_ref().is_some_and(|motion| {
            matches!(motion.route, Route::Wanted | Route::Queued)
                && (motion.goal == search.to || motion.purpose.is_chase())
        });
        if !is_wanted {
            self.scratch.routing.is_under_way = false;
            return 0;
        }
        let (times, pathfinder) = (times(search.from, search.to), self.pathfinder_for(&search));
        let (mut work, mut progress) = (0, Progress::Searching);
        while matches!(progress, Progress::Searching) && work * times < budget {
            // Steps that were taken before a restore have been paid for.
            let is_repeat = pathfinder.steps() < search.steps;
            let mut cost = 0;
            progress = pathfinder.step(&mut cost);
            work += if is_repeat { 0 } else { cost };
        }
        search.steps = pathfinder.steps();
        self.scratch.routing.is_under_way = matches!(progress, Progress::Searching);
        match progress {
            Progress::Searching => self.state.search = Some(search),
            Progress::Found(via) => self.hand_over(&search, Some(via), &mut work),
            Progress::Missing => {
                self.hand_over(&search, None, &mut work);
                return work * times + self.share_failure(&search, queue);
            }
        }
        work * times
    }

    /// Nor is there a route for anyone in sight of where a failed search began, whose goal is in
    /// sight of where it led. So an army before a sealed town need not search one by one.
    fn share_failure(&mut self, search: &Search, queue: &[Id]) -> u32 {
        let (mut work, most) = (0, budget(self.state.units.len()) / 2);
        for &id in queue.iter().filter(|_| search.changed.is_empty()) {
            let unit = &self.state.units[id];
            let Some(motion) = unit.motion.as_ref().filter(|it| it.route == Route::Queued) else {
                continue;
            };
            let legs =
                [Segment::new(search.to, motion.goal), Segment::new(search.from, unit.position)];
            if legs.into_iter().all(|leg| self.obstacles.test(leg, &mut work).is_none()) {
                self.set_route(id, Route::Missing, Vec::new());
            }
            if work >= most {
                break;
            }
        }
        work
    }

    /// The pathfinder, at work on `search` among the structures as they stood when that began.
    fn pathfinder_for(&mut self, search: &Search) -> &mut Pathfinder {
        self.scratch.routing.prepare(&self.obstacles);
        let Routing { pathfinder, revision, is_under_way, .. } = &mut self.scratch.routing;
        let pathfinder = pathfinder.as_mut().expect("it was just prepared");
        if !*is_under_way {
            let wanted = Some(self.obstacles.revision()).filter(|_| search.changed.is_empty());
            if wanted.is_none() || *revision != wanted {
                let has_changed = |id| search.changed.binary_search(&id).is_ok();
                let structures = self.state.structures.iter();
                pathfinder.set_blocking(structures.map(|it| it.blocks() != has_changed(it.id)));
                *revision = wanted;
            }
            pathfinder.begin(search.from, search.to);
        }
        pathfinder
    }

    /// Gives a unit the result of its search. It, its goal and the gates may have moved since, so
    /// the unit may set out on that route and yet want another.
    fn hand_over(&mut self, search: &Search, via: Option<Vec<Vec2>>, work: &mut u32) {
        let unit = &self.state.units[search.unit];
        let Some(motion) = &unit.motion else { return };
        let drift = search.to.distance(motion.goal);
        let route = match via {
            _ if !search.changed.is_empty() => Route::Wanted,
            Some(_) if motion.goal == search.to => Route::Found,
            Some(_) if motion.allows_drift(unit.position, drift) => Route::Drifted(drift),
            None if motion.goal == search.to => Route::Missing,
            _ => Route::Wanted,
        };
        let mut via = via.unwrap_or_default();
        if unit.position != search.from && !via.is_empty() {
            let is_in_sight = |&nth: &usize| {
                self.obstacles.test(Segment::new(unit.position, via[nth]), work).is_none()
            };
            match (via.len().saturating_sub(PASSED)..via.len()).find(is_in_sight) {
                Some(farthest) => via.truncate(farthest + 1),
                None => via.push(search.from),
            }
        }
        self.set_route(search.unit, route, via);
    }

    /// A structure has begun or ceased to block, so every route may be wrong. The search under
    /// way goes on as if it had not, or a busy gate could keep it from ever ending.
    pub(super) fn doubt_routes(&mut self, structure: Id) {
        if let Some(Search { changed, .. }) = &mut self.state.search {
            match changed.binary_search(&structure) {
                Ok(index) => _ = changed.remove(index),
                Err(index) => changed.insert(index, structure),
            }
        }
        if std::mem::replace(&mut self.scratch.routing.is_all_in_doubt, true) {
            return;
        }
        for motion in self.state.units.iter_mut().filter_map(|unit| unit.motion.as_mut()) {
            motion.route = Route::Wanted;
        }
    }

    /// Starts a walk to a point on the map, in place of any other.
    pub(crate) fn set_off(&mut self, id: Id, goal: Vec2, purpose: Purpose) {
        let unit = &mut self.state.units[id];
        // A chase that is planned again keeps to its corners until its new route is found.
        let old = unit.motion.take().filter(|old| old.purpose.is_chase() && purpose.is_chase());
        let route = match &old {
            _ if self.setup.structures.is_empty() => Route::Found,
            Some(old) => old.route_toward(unit.position, goal),
            None => Route::Wanted,
        };
        unit.motion = Some(Motion {
            goal,
            purpose,
            route,
            squeeze: old.as_ref().map_or(Length::ZERO, |old| old.squeeze),
            via: old.map(|old| old.via).unwrap_or_default(),
            record: NO_RECORD,
            stalled: Ticks::ZERO,
        });
        self.scratch.routing.onward[id.index()] = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// No invariant sees the budget, so its arithmetic is pinned here.
    #[test]
    fn work_counts_once_more_for_each_256_metres_up_to_five_times() {
        let counted = [10, 255, 256, 600, 8000].map(|x| times(Vec2::ZERO, Vec2::metres(x, 0)));
        assert_eq!(counted, [1, 1, 2, 3, 5]);
    }
}
