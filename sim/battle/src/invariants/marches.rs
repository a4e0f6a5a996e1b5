//! An unopposed move with an open route arrives in time.

use reenact_math::{Length, Vec2};

use super::ground::open_route;
use super::scene::{ANIMALS, Scene};
use super::terms::Doing;
use super::{LIVENESS, Report, Tick};
use crate::figures::{self, CLEARANCE, TICKS_PER_SECOND};
use crate::{Arrival, Id, Order, Purpose, State, Unit};

/// What a move may take beyond one and a half times its route, and again for each friend it meets.
const GRACE: u32 = TICKS_PER_SECOND;
const GRACE_PER_FRIEND: u32 = 3 * TICKS_PER_SECOND;
/// Bodies this near may have touched: it is a tick's step at the highest speed.
const TOUCH: Length = Length(900);

/// A walker who touches more troops than this is in a pile, which holds it up as an enemy would.
const PILE: usize = 24;

/// A move, from when it was last ordered, opposed or had its ground changed.
#[derive(Clone)]
struct March {
    from: Vec2,
    goal: Vec2,
    since: u32,
    /// The slowest of its own and of the friends that it has had to follow.
    pace: Length,
    /// Sorted.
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

pub(super) fn route(tick: &Tick<'_>, from: Vec2, to: Vec2) -> Option<Length> {
    open_route(tick.setup.map, |margin, a, b| tick.moved.is_open(margin, a, b, None), from, to)
}

/// Whether so many ticks at a pace cover more than one and a half times `length`.
pub(super) fn is_past(length: Length, pace: Length, ticks: u32) -> bool {
    let covered = i64::from(ticks) * i64::from(pace.0) / i64::from(TICKS_PER_SECOND);
    2 * covered > 3 * i64::from(length.0)
}

/// Visits the troops whose bodies may touch this one's, and says whether that was all of them and
/// not the top of a pile. Animals make way for everyone.
pub(super) fn each_neighbour<'a>(
    scene: Scene<'a>,
    unit: &Unit,
    mut visit: impl FnMut(&'a Unit),
) -> bool {
    let (reach, mut count) = (scene.role(unit.id).size() + TOUCH, 0);
    scene.first_near((unit.position, reach + scene.cast.largest), !ANIMALS, |other| {
        let touching = reach + scene.role(other.id).size();
        if other.id != unit.id && other.position.is_within(touching, unit.position) {
            visit(other);
            count += 1;
        }
        count > PILE
    });
    count <= PILE
}

impl Marches {
    pub fn new(state: &State) -> Self {
        Self(vec![None; state.units.len()])
    }

    pub fn check(&mut self, tick: &Tick<'_>, report: &mut Report<'_>) {
        check_orders(tick, report);
        let has_fallen = tick.agenda.deaths.keys().any(|&id| tick.after.unit(id).is_none());
        let is_changed = !tick.before.has_barriers_of(tick.moved);
        for (unit, slot) in tick.commanded.state.units.iter().zip(&mut self.0) {
            let Some(goal) = goal_of(unit) else {
                *slot = None;
                continue;
            };
            let kept = slot
                .take()
                .filter(|it| it.goal == goal && !is_changed && !tick.agenda.has_order_for(unit.id));
            let mut march = kept.unwrap_or_else(|| March {
                from: unit.position,
                goal,
                since: tick.number,
                pace: pace(tick.commanded, unit),
                friends: Vec::new(),
                route: None,
            });
            if march.goes_on(tick, unit, report) && !has_fallen {
                *slot = Some(march);
            }
        }
    }
}

/// A single unit that is sent to open ground sets off for that very point.
fn check_orders(tick: &Tick<'_>, report: &mut Report<'_>) {
    let Some((command, units)) = tick.agenda.obeyed.last() else { return };
    let (&Order::Move { to, .. }, &[id]) = (&command.order, units.as_slice()) else { return };
    let scene = tick.commanded;
    if scene.is_open(CLEARANCE, to, to, None) && scene.unit(id).and_then(goal_of) != Some(to) {
        report.broken(LIVENESS, &[id], format!("{} does not set off for {to}", scene.name(id)));
    }
}

impl March {
    /// Judges a tick of the walk, and says whether its clock runs on.
    fn goes_on(&mut self, tick: &Tick<'_>, unit: &Unit, report: &mut Report<'_>) -> bool {
        let (scene, id, goal) = (tick.commanded, unit.id, self.goal);
        let mut is_opposed = false;
        let is_whole = each_neighbour(scene, unit, |other| {
            let walks =
                [scene, tick.moved].iter().any(|it| it.state.units[other.id].motion.is_some());
            // A friend on a chase or a patrol can be in the way for ever.
            if scene.role(other.id).team != scene.role(id).team
                || (walks && goal_of(other).is_none())
            {
                is_opposed = true;
            } else if let Err(place) = self.friends.binary_search(&other.id) {
                self.friends.insert(place, other.id);
            }
            if walks {
                self.pace = self.pace.min(pace(scene, other));
            }
        });
        is_opposed |= !is_whole;
        let after = &tick.after.state.units[id];
        let fault = match tick.agenda.arrivals.get(&id) {
            // A unit that stands on its goal may be pushed off it in the same tick.
            Some(Arrival::Arrived) if after.position == goal || unit.position == goal => {
                let is_round = tick.moved.between(self.from, goal, None).is_some();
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
            None if after.health == 0 || after.runs_wild() => None,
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
        let (ticks, pace) = ((tick.number - self.since).saturating_sub(grace), self.pace);
        let is_past = |length| is_past(length, pace, ticks);
        is_past(self.from.distance(self.goal))
            && self
                .route
                .get_or_insert_with(|| route(tick, self.from, self.goal))
                .is_some_and(is_past)
    }
}

/// Whether a unit touches another troop, with no more left to go than the largest two take up.
fn is_crowded(scene: Scene<'_>, unit: &Unit, goal: Vec2) -> bool {
    let mut touches = false;
    each_neighbour(scene, unit, |_| touches = true);
    touches
        && unit.position.is_within(scene.role(unit.id).size() + scene.cast.largest + TOUCH, goal)
}
