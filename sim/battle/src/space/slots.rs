//! Where a squad's soldiers stand, and which of them can reach an enemy.

use reenact_math::{Angle, Length, Segment, Vec2, squared_gap};

use super::Obstacles;
use crate::figures::{LARGE_RADIUS, SLOT_SPACING, SOLDIER_RADIUS};
use crate::{Kind, Stats};

const HALF_SLOT: Length = Length(SLOT_SPACING.0 / 2);

/// The living soldiers of a unit, in full ranks from the front and a centred last one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    soldiers: u8,
    files: u8,
    ranks: u8,
    /// How many stand in the last rank.
    rear: u8,
    /// Of each soldier.
    pub radius: Length,
    /// Of the circle that other units keep out of.
    pub core: Length,
    /// No slot is farther from the centre.
    pub extent: Length,
}

/// How far the `nth` of `count` soldiers in a row stands from its middle.
#[inline]
fn along(count: u8, nth: u8) -> Length {
    HALF_SLOT * (i32::from(count) - 1 - 2 * i32::from(nth))
}

impl Shape {
    /// The shape of a unit with this much health, for statistics within the limits.
    pub fn new(kind: Kind, stats: &Stats, health: u32) -> Self {
        let soldiers = Self::soldiers_at(stats, health);
        let files = soldiers.min(stats.soldiers_per_row as u8);
        let is_large = kind.is_engine() || kind.is_elephant();
        let radius = if is_large { LARGE_RADIUS } else { SOLDIER_RADIUS };
        let ranks = soldiers.div_ceil(files);
        let rear = soldiers - (ranks - 1) * files;
        let mut shape =
            Self { soldiers, files, ranks, rear, radius, core: radius, extent: Length::ZERO };
        let half = shape.half_size();
        shape.core += half.y.min(half.x.max(HALF_SLOT));
        shape.extent = half.length() + Length(2);
        shape
    }

    /// A soldier falls when his whole share of the health is gone; the dead keep one, to draw.
    pub(crate) fn soldiers_at(stats: &Stats, health: u32) -> u8 {
        let shares = u64::from(health) * u64::from(stats.soldiers);
        shares.div_ceil(stats.health.into()).max(1) as u8
    }

    /// How many are left.
    pub const fn soldiers(self) -> u8 {
        self.soldiers
    }

    /// From the centre to the front rank's left end.
    #[inline]
    fn half_size(self) -> Vec2 {
        Vec2::new(HALF_SLOT * (i32::from(self.ranks) - 1), HALF_SLOT * (i32::from(self.files) - 1))
    }

    /// Where each soldier stands, forward and leftward of the centre.
    #[inline]
    fn offsets(self) -> impl Iterator<Item = Vec2> {
        (0..self.ranks).flat_map(move |rank| {
            let width = if rank + 1 < self.ranks { self.files } else { self.rear };
            (0..width).map(move |file| Vec2::new(along(self.ranks, rank), along(width, file)))
        })
    }

    /// The rank, file and offset nearest to a point given like the [`offsets`](Self::offsets).
    #[inline(always)]
    fn nearest(self, point: Vec2) -> (u8, u8, Vec2) {
        let nth = |count: u8, at: Length| {
            let from_edge = (HALF_SLOT * i32::from(count) - at).0.max(0).cast_unsigned();
            (from_edge / SLOT_SPACING.0.cast_unsigned()).min(u32::from(count - 1)) as u8
        };
        let in_rank = |rank: u8, width: u8| {
            let file = nth(width, point.y);
            (rank, file, Vec2::new(along(self.ranks, rank), along(width, file)))
        };
        let (rank, last) = (nth(self.ranks, point.x), self.ranks - 1);
        if rank + 1 < last || self.rear == self.files {
            return in_rank(rank, self.files);
        }
        // The short last rank is out of step with the one before it.
        let miss = |slot: &(u8, u8, Vec2)| (slot.2 - point).length_squared();
        std::cmp::min_by_key(in_rank(last - 1, self.files), in_rank(last, self.rear), miss)
    }
}

/// A unit's soldiers on the ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Body {
    /// The middle of its rectangle.
    pub centre: Vec2,
    /// Where its front rank looks.
    pub facing: Angle,
    /// Its ranks and files.
    pub shape: Shape,
}

impl Body {
    /// The centre of every living soldier, rank by rank from the front left.
    pub fn slots(self) -> impl Iterator<Item = Vec2> {
        self.shape.offsets().map(move |offset| self.centre + self.facing.rotate(offset))
    }

    /// The number and centre of the soldier nearest to `point`.
    #[inline(always)]
    pub fn nearest_slot(self, point: Vec2) -> (u8, Vec2) {
        if self.shape.soldiers == 1 {
            return (0, self.centre);
        }
        let (rank, file, offset) = self.shape.nearest((-self.facing).rotate(point - self.centre));
        (rank * self.shape.files + file, self.centre + self.facing.rotate(offset))
    }

    /// From one of its soldiers to one of `other`'s, at most `reach` long, where no structure
    /// lies between those two, between either and its centre, or between the centres.
    #[inline(always)]
    pub(crate) fn touch(self, other: Self, reach: Length, walls: &Obstacles) -> Option<Segment> {
        let farthest = reach + self.shape.extent + other.shape.extent;
        (squared_gap(self.centre, other.centre) <= farthest.squared())
            .then(|| self.touch_near(other, reach, walls))?
    }

    #[inline(never)]
    fn touch_near(self, other: Self, reach: Length, walls: &Obstacles) -> Option<Segment> {
        // Nearly always the soldier nearest to the other's centre is in contact if any is.
        let likely = self.nearest_slot(other.centre).1;
        let line = self.touch_from(likely, other, reach, walls).or_else(|| {
            let may_touch = !self.falls_short(other, reach);
            may_touch.then(|| self.touches(other, reach, walls).next())?
        })?;
        (!walls.separate(self.centre, other.centre)).then_some(line)
    }

    /// A line for each of its soldiers that reaches one of `other`'s.
    pub(crate) fn touches(
        self,
        other: Self,
        reach: Length,
        walls: &Obstacles,
    ) -> impl Iterator<Item = Segment> {
        self.slots().filter_map(move |slot| self.touch_from(slot, other, reach, walls))
    }

    #[inline]
    fn touch_from(
        self,
        slot: Vec2,
        other: Self,
        reach: Length,
        walls: &Obstacles,
    ) -> Option<Segment> {
        if squared_gap(slot, other.centre) > (reach + other.shape.extent).squared() {
            return None;
        }
        let nearest = other.nearest_slot(slot).1;
        if squared_gap(slot, nearest) > reach.squared() || walls.separate(self.centre, slot) {
            return None;
        }
        if other.is_exposed(nearest, slot, walls) {
            return Some(Segment::new(slot, nearest));
        }
        other.any_exposed(slot, reach, walls).map(|to| Segment::new(slot, to))
    }

    /// Whether no structure shields one of its slots from a blow, or parts it from its centre.
    #[inline(always)]
    fn is_exposed(self, slot: Vec2, from: Vec2, walls: &Obstacles) -> bool {
        !walls.separate(from, slot) && !walls.separate(self.centre, slot)
    }

    #[cold]
    fn any_exposed(self, from: Vec2, reach: Length, walls: &Obstacles) -> Option<Vec2> {
        self.slots().find(|&to| from.is_within(reach, to) && self.is_exposed(to, from, walls))
    }

    /// Whether the rectangles are more than `reach` apart along the line between their centres,
    /// or along the facing of either.
    fn falls_short(self, other: Self, reach: Length) -> bool {
        let (apart, metre) = (other.centre - self.centre, Length::metres(1));
        let [own, theirs] = [self, other].map(|body| body.facing.vector(metre));
        [apart.with_length(metre), own, theirs].into_iter().any(|axis| {
            let depth = |body: Self, ahead: Vec2| {
                let half = body.shape.half_size();
                ahead.dot(axis).abs() * i64::from(half.x.0)
                    + ahead.cross(axis).abs() * i64::from(half.y.0)
            };
            let gap = apart.dot(axis).abs() * 1000 - depth(self, own) - depth(other, theirs);
            // The directions are only good to a thousandth.
            let slack = (reach + self.shape.extent + other.shape.extent) / 250 + Length(4);
            gap > i64::from((reach + slack).0) * 1_000_000
        })
    }
}

#[cfg(test)]
mod tests {
    use reenact_math::Rng;

    use super::*;

    #[test]
    fn the_short_cuts_agree_with_trying_every_pair_of_soldiers() {
        let open = Obstacles::new(Vec2::metres(99, 99), std::iter::empty()).unwrap();
        let mut rng = Rng::new(5);
        for _ in 0..20_000 {
            let [one, other] = [(); 2].map(|()| {
                let (soldiers, soldiers_per_row) = (1 + rng.below(28), 1 + rng.below(8));
                let stats = Stats { health: 1, soldiers, soldiers_per_row, ..Stats::BLANK };
                Body {
                    centre: Vec2::metres(50, 50) + rng.offset_within(Length::metres(6)),
                    facing: Angle::tenths(rng.range(0..=3599)),
                    shape: Shape::new(Kind::Spearman, &stats, 1),
                }
            });
            let pairs = one.slots().flat_map(|a| other.slots().map(move |b| a.distance(b)));
            let gap = pairs.min().unwrap();
            assert!(one.touch(other, gap + Length(4), &open).is_some(), "{one:?} {other:?}");
            assert!(one.touch(other, gap - Length(1), &open).is_none(), "{one:?} {other:?}");
        }
    }
}
