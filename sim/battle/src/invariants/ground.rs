//! The checks' own geometry of structures: a line against a rectangle, and a flood fill.

use std::collections::VecDeque;

use reenact_math::{Length, Vec2};

use super::atlas::Area;
use crate::Site;
use crate::figures::{CLEARANCE, HOUSE_SIDE, TOWER_SIDE, WALL_THICKNESS};

/// The rules round a slanted structure's corners to millimetres. This near its sides, either
/// answer is right.
const ROUNDING: Length = Length(5);
/// What an open route keeps from structures, beyond the clearance.
const ELBOW_ROOM: Length = Length(50);
/// How far beyond a walk's two ends the flood fill looks.
const SURROUNDINGS: Length = Length::metres(64);
/// The finest step of the flood fill, and the most steps that it takes along a side.
const FINEST_STEP: i32 = 250;
const MOST_STEPS: i32 = 400;

/// A structure's ground: all that is within `half_width` to either side of a spine.
#[derive(Clone, Copy, Debug)]
pub(super) struct Block {
    from: Vec2,
    to: Vec2,
    half_width: Length,
    doubt: Length,
}

impl Block {
    pub fn new(site: Site) -> Self {
        let square = |at: Vec2, side: Length| {
            let half = Vec2::new(side / 2, Length::ZERO);
            (at - half, at + half, side / 2)
        };
        let (from, to, half_width) = match site {
            Site::Wall(spine) | Site::Gate { spine, .. } => {
                (spine.from, spine.to, WALL_THICKNESS / 2)
            }
            Site::House(at) => square(at, HOUSE_SIDE),
            Site::Tower(at) => square(at, TOWER_SIDE),
        };
        let is_upright = from.x == to.x || from.y == to.y;
        Self { from, to, half_width, doubt: if is_upright { Length::ZERO } else { ROUNDING } }
    }

    pub fn centre(&self) -> Vec2 {
        (self.from + self.to).scaled(1, 2)
    }

    /// A box that holds it, doubt included.
    pub fn area(&self) -> Area {
        Area::around(self.from, self.to, self.half_width + self.doubt * 2)
    }

    /// The two as one, if `next` carries straight on from it.
    pub fn joined(&self, next: &Self) -> Option<Self> {
        let [own, theirs] = [self, next].map(|it| it.to - it.from);
        let is_straight = own.cross(theirs) == 0 && own.dot(theirs) > 0;
        let is_short = (own + theirs).length() <= SURROUNDINGS;
        (is_straight && is_short && self.to == next.from && self.half_width == next.half_width)
            .then_some(Self { to: next.to, ..*self })
    }

    /// In order round it, once its sides are moved out by `margin`.
    pub fn corners(&self, margin: Length) -> [Vec2; 4] {
        let spine = self.to - self.from;
        let (along, aside) =
            (spine.with_length(margin), spine.left().with_length(self.half_width + margin));
        let (from, to) = (self.from - along, self.to + along);
        [from - aside, to - aside, to + aside, from + aside]
    }

    /// Whether the line touches it beyond doubt. The spine is never in doubt, so joints are tight.
    pub fn cuts(&self, a: Vec2, b: Vec2) -> bool {
        self.surely_within(Length::ZERO, a, b)
            || (self.doubt > Length::ZERO && self.meets(Length::ZERO, Length::ZERO, a, b))
    }

    /// Whether the line touches it beyond doubt, once its sides are moved out by `margin`.
    pub fn surely_within(&self, margin: Length, a: Vec2, b: Vec2) -> bool {
        self.meets(margin - self.doubt, self.half_width + margin - self.doubt, a, b)
    }

    /// Whether it may.
    pub fn maybe_within(&self, margin: Length, a: Vec2, b: Vec2) -> bool {
        self.meets(margin + self.doubt, self.half_width + margin + self.doubt, a, b)
    }

    /// Its nearest point to `point`, once its sides are moved in by `depth`.
    pub fn nearest(&self, point: Vec2, depth: Length) -> Vec2 {
        let (spine, offset) = (self.to - self.from, point - self.from);
        let whole = spine.length_squared();
        let (end, side) = (self.in_frame(depth), self.in_frame(self.half_width - depth));
        let along = spine.dot(offset).min(whole - end).max(end);
        let across = spine.cross(offset).clamp(-side, side);
        self.from + spine.scaled(along, whole) + spine.left().scaled(across, whole)
    }

    /// How far along a side the rules' nearest point to `point` may be from this one's. Rounding
    /// tilts a slanted side by up to 2 mm over its length, which tells from afar.
    pub fn drift(&self, point: Vec2) -> Length {
        let side = self.from.distance(self.to).0.min(self.half_width.0 * 2) / 2;
        let is_slanted = self.doubt > Length::ZERO;
        if is_slanted { point.distance(self.centre()) * 2 / side.max(1) } else { Length::ZERO }
    }

    /// The spine's frame multiplies every length by the spine's own, and so needs no division.
    fn in_frame(&self, length: Length) -> i64 {
        let squared = length.squared() * (self.to - self.from).length_squared();
        squared.isqrt() * i64::from(length.0.signum())
    }

    fn meets(&self, beyond_ends: Length, half_width: Length, a: Vec2, b: Vec2) -> bool {
        let (from, to, room) = (self.from, self.to, half_width.0 + beyond_ends.0.abs());
        let apart = |a: i32, b: i32, from: i32, to: i32| {
            let (low, high) = if from < to { (from, to) } else { (to, from) };
            (a < low - room && b < low - room) || (a > high + room && b > high + room)
        };
        if apart(a.x.0, b.x.0, from.x.0, to.x.0) || apart(a.y.0, b.y.0, from.y.0, to.y.0) {
            return false;
        }
        let spine = to - from;
        let [(u0, v0), (u1, v1)] = [a - from, b - from].map(|it| (spine.dot(it), spine.cross(it)));
        let (end, side) = (self.in_frame(beyond_ends), self.in_frame(half_width));
        let (first, last) = (-end, spine.length_squared() + end);
        if u0.max(u1) < first || u0.min(u1) > last || v0.max(v1) < -side || v0.min(v1) > side {
            return false;
        }
        let turns = [(first, -side), (first, side), (last, -side), (last, side)].map(|(u, v)| {
            i128::from(u1 - u0) * i128::from(v - v0) - i128::from(v1 - v0) * i128::from(u - u0)
        });
        turns.iter().any(|&turn| turn <= 0) && turns.iter().any(|&turn| turn >= 0)
    }
}

/// The length of a walk between two points that is open beyond doubt, if a flood fill finds one.
/// `is_open` says whether a line surely keeps a margin from every barrier.
pub(super) fn open_route(
    map: Vec2,
    is_open: impl Fn(Length, Vec2, Vec2) -> bool,
    from: Vec2,
    to: Vec2,
) -> Option<Length> {
    let roomy = CLEARANCE + ELBOW_ROOM;
    if is_open(roomy, from, to) {
        return Some(from.distance(to));
    }
    let around = Vec2::new(SURROUNDINGS, SURROUNDINGS);
    let low = (Vec2::new(from.x.min(to.x), from.y.min(to.y)) - around).clamped(Vec2::ZERO, map);
    let high = (Vec2::new(from.x.max(to.x), from.y.max(to.y)) + around).clamped(Vec2::ZERO, map);
    let size = high - low;
    let step = (size.x.max(size.y).0 / MOST_STEPS).max(FINEST_STEP);
    let (columns, rows) = (size.x.0 / step + 1, size.y.0 / step + 1);
    let point = |(column, row): (i32, i32)| low + Vec2::mm(column * step, row * step);
    // A walk may begin and end hard against a structure, so those two legs get no elbow room.
    let joins = |end: Vec2, at: Vec2| {
        end.is_within(Length(2 * step), at) && is_open(CLEARANCE - Length(1), end, at)
    };

    let cells = (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row)));
    let mut seen: Vec<bool> = cells.clone().map(|cell| joins(from, point(cell))).collect();
    let starts = cells.zip(&seen).filter(|(_, seen)| **seen);
    let mut queue: VecDeque<_> = starts.map(|(cell, _)| (cell, Length(4 * step))).collect();
    while let Some((cell @ (column, row), walked)) = queue.pop_front() {
        if joins(to, point(cell)) && is_open(roomy, point(cell), point(cell)) {
            return Some(walked);
        }
        let is_in_the_open = is_open(roomy + Length(step + 2), point(cell), point(cell));
        for next in [(column + 1, row), (column - 1, row), (column, row + 1), (column, row - 1)] {
            if (0..columns).contains(&next.0) && (0..rows).contains(&next.1) {
                let seen = &mut seen[(next.1 * columns + next.0) as usize];
                if !*seen && (is_in_the_open || is_open(roomy, point(cell), point(next))) {
                    *seen = true;
                    queue.push_back((next, walked + Length(step)));
                }
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use reenact_math::Segment;

    use super::*;

    fn wall(from: Vec2, to: Vec2) -> Block {
        Block::new(Site::Wall(Segment::new(from, to)))
    }

    #[test]
    fn corners_and_slanted_joints_cut_a_line() {
        let upright = wall(Vec2::metres(2, 2), Vec2::metres(4, 2));
        assert!(upright.cuts(Vec2::mm(3000, 3500), Vec2::mm(5000, 1500)));
        assert!(!upright.cuts(Vec2::mm(3001, 3500), Vec2::mm(5001, 1500)));
        let slanted = wall(Vec2::metres(2, 2), Vec2::metres(4, 4));
        assert!(slanted.cuts(Vec2::metres(3, 5), Vec2::metres(5, 3)));
    }

    #[test]
    fn the_flood_goes_round_a_wall_but_not_through_a_slit() {
        let (map, from, to) = (Vec2::metres(8, 8), Vec2::metres(1, 1), Vec2::metres(7, 1));
        let south = wall(Vec2::metres(4, 0), Vec2::metres(4, 4));
        let north = wall(Vec2::mm(4000, 4900), Vec2::metres(4, 8));
        let among = |blocks: &[Block]| {
            let is_open = |margin, a, b| !blocks.iter().any(|it| it.maybe_within(margin, a, b));
            open_route(map, is_open, from, to)
        };
        assert!(among(&[south]) > Some(Length::metres(12)));
        assert_eq!(among(&[south, north]), None);
    }
}
