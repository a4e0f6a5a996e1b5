//! Where a unit's soldiers stand, and whether any of them are near another unit's.

use std::cell::Cell;

use reenact_math::{Angle, Length, Vec2};

use crate::figures::SLOT_SPACING;
use crate::{Stats, Unit};

/// Soldiers are rounded to millimetres, and so are the directions that they are measured along.
const ROUNDING: i64 = 20;
const METRE: Length = Length::metres(1);

/// A unit's living soldiers: full ranks from the front, and a centred last one.
#[derive(Clone, Copy)]
pub(super) struct Soldiers {
    centre: Vec2,
    facing: Angle,
    count: i32,
    files: i32,
    ranks: i32,
}

/// The numbers of the two soldiers who were last found near each other, to be tried first.
pub(super) type Hint = Cell<(u8, u8)>;

impl Soldiers {
    pub fn of(unit: &Unit, stats: &Stats) -> Self {
        let shares = u64::from(unit.health) * u64::from(stats.soldiers);
        let count = shares.div_ceil(stats.health.into()) as i32;
        let files = stats.soldiers_per_row as i32;
        let ranks = (count + files - 1) / files;
        Self { centre: unit.position, facing: unit.facing, count, files, ranks }
    }

    pub fn at_full_strength(stats: &Stats) -> Self {
        let (count, files) = (stats.soldiers as i32, stats.soldiers_per_row as i32);
        let ranks = (count + files - 1) / files;
        Self { centre: Vec2::ZERO, facing: Angle::ZERO, count, files, ranks }
    }

    pub fn count(&self) -> i32 {
        self.count
    }

    /// From the centre to the front rank, and to its end.
    fn half_size(&self) -> Vec2 {
        let gaps = [self.ranks, self.files.min(self.count)].map(|it| SLOT_SPACING * (it - 1) / 2);
        Vec2::new(gaps[0], gaps[1])
    }

    /// A single rank counts as deep as two, and no squad as deeper than it is wide.
    pub fn half_depth(&self) -> Length {
        let half = self.half_size();
        half.x.max(SLOT_SPACING / 2).min(half.y)
    }

    /// From the centre to a corner, rounded up with a millimetre to spare.
    pub fn extent(&self) -> Length {
        self.half_size().length() + Length(2)
    }

    #[inline]
    fn nth(&self, nth: i32) -> Vec2 {
        let (rank, file) = (nth / self.files, nth % self.files);
        let width = self.files.min(self.count - rank * self.files);
        let (ahead, left) = (self.ranks - 1 - 2 * rank, width - 1 - 2 * file);
        let offset = Vec2::new(SLOT_SPACING * ahead / 2, SLOT_SPACING * left / 2);
        self.centre + self.facing.rotate(offset)
    }

    pub fn all(self) -> impl Iterator<Item = Vec2> {
        (0..self.count).map(move |nth| self.nth(nth))
    }

    /// No soldier is farther than this from the centre along `axis`, which is a metre long.
    fn depth(&self, axis: Vec2) -> i64 {
        let along = (-self.facing).rotate(axis);
        let gaps =
            (self.ranks - 1) * along.x.0.abs() + (self.files.min(self.count) - 1) * along.y.0.abs();
        i64::from(gaps) * i64::from(SLOT_SPACING.0) / 2000 + ROUNDING
    }

    /// Whether one of them is within `reach` of one of `other`, along a line that is `wanted`.
    pub fn any_pair(
        &self,
        other: &Self,
        (reach, hint): (Length, &Hint),
        wanted: impl Fn(Vec2, Vec2) -> bool,
    ) -> bool {
        let fits = |from: Vec2, to| from.is_within(reach, to) && wanted(from, to);
        let (own, theirs) = (i32::from(hint.get().0), i32::from(hint.get().1));
        if own < self.count && theirs < other.count && fits(self.nth(own), other.nth(theirs)) {
            return true;
        }
        // Two soldiers are no nearer than they are along any one line.
        let (apart, limit) = (other.centre - self.centre, i64::from(reach.0 + reach.0 / 500));
        let axis = apart.with_length(METRE);
        let is_parted =
            |axis| apart.dot(axis).abs() / 1000 - self.depth(axis) - other.depth(axis) > limit;
        if is_parted(axis) || [self, other].iter().any(|it| is_parted(it.facing.vector(METRE))) {
            return false;
        }
        let along = |point: Vec2| (point - self.centre).dot(axis) / 1000;
        let farthest = self.depth(axis) + limit;
        let near: Vec<_> = (0..).zip(other.all()).filter(|it| along(it.1) <= farthest).collect();
        let Some(nearest) = near.iter().map(|it| along(it.1)).min() else { return false };
        let mut able = (0..).zip(self.all()).filter(|it| along(it.1) + limit + ROUNDING >= nearest);
        let pair =
            able.find_map(|(own, from)| Some((own, near.iter().find(|it| fits(from, it.1))?.0)));
        pair.inspect(|&pair| hint.set(pair)).is_some()
    }
}

#[cfg(test)]
mod tests {
    use reenact_math::Rng;

    use super::*;

    #[test]
    fn the_short_cuts_lose_no_pair() {
        let (mut rng, hint) = (Rng::new(8), Hint::default());
        for _ in 0..10_000 {
            let spread = Length(1 << rng.range(2..=16));
            let [one, other] = [(); 2].map(|()| {
                let files = rng.range(1..=25);
                let count = rng.range(1..=(25 * files).min(100));
                let (centre, facing) = (rng.offset_within(spread), rng.range(0..=3599));
                let ranks = (count + files - 1) / files;
                Soldiers { centre, facing: Angle::tenths(facing), count, files, ranks }
            });
            let theirs: Vec<_> = other.all().collect();
            let gaps =
                one.all().flat_map(|a| theirs.iter().map(move |&b| (a - b).length_squared()));
            let gap = Length(gaps.min().unwrap().isqrt() as i32);
            assert!(one.any_pair(&other, (gap + Length(1), &hint), |_, _| true));
            assert!(!one.any_pair(&other, (gap - Length(1), &hint), |_, _| true));
        }
    }
}
