//! An unopposed move with an open route arrives in time.

use reenact_math::{Length, Vec2};

use super::ground::open_route;
use super::scene::Scene;
use super::{LIVENESS, Report, Tick};
use crate::figures::{self, CLEARANCE, TICKS_PER_SECOND};
use crate::{Arrival, Event, Id, Order, Passage, Purpose, State, Unit};

/// What a move may take beyond one and a half times its route, and again for each friend it meets.
const GRACE: u32 = TICKS_PER_SECOND;
const GRACE_PER_FRIEND: u32 = 3 * TICKS_PER_SECOND;
/// Bodies this near may have touched: it is a tick's step at the highest speed.
const TOUCH: Length = Length(900);

/// A move, from when it was last ordered, opposed or had its ground changed.
#[derive(Clone)]
struct March {
    from: Vec2,
    goal: Vec2,
    since: u32,
    /// The slowest of its own and of the friends that it has had to follow.
    pace: Length,
    friends: Vec<Id>,
    /// The flood fill's answer, once the straight line's time has run out.
    route: Option<Option<Length>>,
}

/// For each unit.
pub(super) struct Marches(Vec<Option<March>>);

fn goal_of(unit: &Unit) -> Option<Vec2> {
    unit.motion.as_ref().filter(|motion| motion.purpose == Purpose::Move).map(|it| it.goal)
}

fn pace(scene: Scene<'_>, unit: &Unit) -> Length {
    let stats = &scene.role(unit.id).stats;
    let layout = stats.layout.filter(|_| unit.layout.is_some());
    layout.map_or(stats.speed, |kind| stats.speed * figures::layout(kind).speed)
}

fn route(tick: &Tick<'_>, from: Vec2, to: Vec2) -> Option<Length> {
    let blocks: Vec<_> = tick.moved.barriers().map(|(_, block)| *block).collect();
    open_route(tick.setup.map, &blocks, from, to)
}

/// The troops whose bodies may touch this one's. Animals make way for everyone.
fn neighbours<'a>(scene: Scene<'a>, unit: &'a Unit) -> impl Iterator<Item = &'a Unit> {
    let size = move |id| scene.role(id).span + scene.role(id).radius();
    scene.living().filter(move |other| {
        other.id != unit.id
            && scene.role(other.id).team.is_some()
            && other.position.is_within(size(unit.id) + size(other.id) + TOUCH, unit.position)
    })
}

impl Marches {
    pub fn new(state: &State) -> Self {
        Self(vec![None; state.units.len()])
    }

    pub fn check(&mut self, tick: &Tick<'_>, report: &mut Report<'_>) {
        check_orders(tick, report);
        let blocks = |it: &crate::Structure| it.health > 0 && matches!(it.passage, Passage::Closed);
        let mut structures = tick.before.state.structures.iter().zip(&tick.moved.state.structures);
        let has_fallen = |event: &Event| matches!(*event, Event::Died { id, .. } if tick.after.unit(id).is_none());
        let is_changed = structures.any(|(old, new)| blocks(old) != blocks(new));
        for (unit, slot) in tick.commanded.state.units.iter().zip(&mut self.0) {
            let Some(goal) = goal_of(unit) else {
                *slot = None;
                continue;
            };
            let kept = slot
                .take()
                .filter(|it| it.goal == goal && !is_changed && !tick.has_order_for(unit.id));
            let mut march = kept.unwrap_or_else(|| March {
                from: unit.position,
                goal,
                since: tick.number,
                pace: pace(tick.commanded, unit),
                friends: Vec::new(),
                route: None,
            });
            if march.goes_on(tick, unit, report) && !tick.events.iter().any(has_fallen) {
                *slot = Some(march);
            }
        }
    }
}

/// A single unit that is sent to open ground sets off for that very point.
fn check_orders(tick: &Tick<'_>, report: &mut Report<'_>) {
    let Some((command, units)) = tick.obeyed.last() else { return };
    let (&Order::Move { to, .. }, &[id]) = (&command.order, units.as_slice()) else { return };
    let scene = tick.commanded;
    if scene.barriers().all(|(_, block)| !block.maybe_within(CLEARANCE, to, to))
        && scene.unit(id).and_then(goal_of) != Some(to)
    {
        report.broken(LIVENESS, &[id], format!("{} does not set off for {to}", scene.name(id)));
    }
}

impl March {
    /// Judges a tick of the walk, and says whether its clock runs on.
    fn goes_on(&mut self, tick: &Tick<'_>, unit: &Unit, report: &mut Report<'_>) -> bool {
        let (scene, id, goal) = (tick.commanded, unit.id, self.goal);
        let mut is_opposed = false;
        for other in neighbours(scene, unit) {
            let walks =
                [scene, tick.moved].iter().any(|it| it.state.units[other.id].motion.is_some());
            // A friend on a chase or a patrol can be in the way for ever.
            if scene.role(other.id).team != scene.role(id).team
                || (walks && goal_of(other).is_none())
            {
                is_opposed = true;
            } else if !self.friends.contains(&other.id) {
                self.friends.push(other.id);
            }
            if walks {
                self.pace = self.pace.min(pace(scene, other));
            }
        }
        let after = &tick.after.state.units[id];
        let ending = tick.events.iter().find_map(|event| match *event {
            Event::MoveEnded { unit, arrival, .. } if unit == id => Some(arrival),
            _ => None,
        });
        let fault = match ending {
            // A unit that stands on its goal may be pushed off it in the same tick.
            Some(Arrival::Arrived) if after.position == goal || unit.position == goal => {
                let is_round = tick.moved.between(self.from, goal).next().is_some();
                report.reached("move arrived");
                report.reached_if(is_round, "move arrived round a structure");
                report.reached_if(!self.friends.is_empty(), "move arrived past a friend");
                None
            }
            Some(Arrival::Crowded) if is_crowded(scene, unit, goal) => None,
            Some(Arrival::Blocked) if is_opposed => None,
            Some(Arrival::Blocked) if route(tick, after.position, goal).is_none() => {
                report.reached("move had no route");
                None
            }
            Some(_) => Some("stops short of"),
            None if after.health == 0 || after.is_panicking() => None,
            None if goal_of(after) != Some(goal) => Some("forgets its move to"),
            None if is_opposed => None,
            None if self.is_late(tick) => Some("is overdue at"),
            None => return true,
        };
        if let Some(fault) = fault {
            report.broken(LIVENESS, &[id], format!("{} {fault} {goal}", scene.name(id)));
        }
        false
    }

    fn is_late(&mut self, tick: &Tick<'_>) -> bool {
        let grace = GRACE + GRACE_PER_FRIEND * self.friends.len() as u32;
        let ticks = i64::from((tick.number - self.since).saturating_sub(grace));
        let covered = ticks * i64::from(self.pace.0) / i64::from(TICKS_PER_SECOND);
        let is_past = |length: Length| 2 * covered > 3 * i64::from(length.0);
        is_past(self.from.distance(self.goal))
            && self
                .route
                .get_or_insert_with(|| route(tick, self.from, self.goal))
                .is_some_and(is_past)
    }
}

/// Whether a unit touches another troop, with no more left to go than the largest two take up.
fn is_crowded(scene: Scene<'_>, unit: &Unit, goal: Vec2) -> bool {
    let size = |id| scene.role(id).span + scene.role(id).radius();
    let largest = scene.state.units.iter().map(|it| size(it.id)).max().unwrap_or_default();
    neighbours(scene, unit).next().is_some()
        && unit.position.is_within(size(unit.id) + largest + TOUCH, goal)
}
