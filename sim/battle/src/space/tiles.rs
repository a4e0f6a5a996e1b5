//! Which structures are near a point or a line. Built once, since structures never move.

use reenact_math::{Length, Segment, Vec2};

/// Tiles are 2¹² mm, about 4 m, a side.
const TILE_BITS: u32 = 12;

/// The lowest and highest corner of an upright box.
pub(super) type Bounds = (Vec2, Vec2);

/// A hash table from tiles to the boxes that touch them; empty ground costs nothing.
#[derive(Clone, Debug)]
pub(super) struct Tiles {
    /// Around all boxes; inside out if there are none.
    bounds: Bounds,
    /// Where each bucket starts in `entries`, and where the last ends.
    starts: Vec<u32>,
    /// Tiles and boxes, by bucket, tile and box.
    entries: Vec<(u32, u32)>,
}

fn tile(coordinate: Length) -> i32 {
    coordinate.0.max(0) >> TILE_BITS
}

fn key(column: i32, row: i32) -> u32 {
    (column as u32) << 16 | row as u32
}

fn bucket(key: u32, buckets: usize) -> usize {
    ((u64::from(key.wrapping_mul(0x9e37_79b1)) * buckets as u64) >> 32) as usize
}

#[inline]
pub(super) fn overlap((low, high): Bounds, (other_low, other_high): Bounds) -> bool {
    low.x <= other_high.x && other_low.x <= high.x && low.y <= other_high.y && other_low.y <= high.y
}

fn keys((low, high): Bounds) -> impl Iterator<Item = u32> {
    let rows = move |column| (tile(low.y)..=tile(high.y)).map(move |row| key(column, row));
    (tile(low.x)..=tile(high.x)).flat_map(rows)
}

impl Tiles {
    pub fn new(boxes: &[Bounds]) -> Self {
        let mut bounds = (Vec2::mm(i32::MAX, i32::MAX), Vec2::mm(i32::MIN, i32::MIN));
        let mut unsorted = Vec::with_capacity(4 * boxes.len());
        for (index, &(low, high)) in boxes.iter().enumerate() {
            bounds.0 = Vec2::new(bounds.0.x.min(low.x), bounds.0.y.min(low.y));
            bounds.1 = Vec2::new(bounds.1.x.max(high.x), bounds.1.y.max(high.y));
            keys((low, high)).for_each(|key| unsorted.push((key, index as u32)));
        }
        // A counting sort: `starts` holds each bucket's size, then its end, and then its start.
        let buckets = 2 * unsorted.len() + 1;
        let (mut starts, mut entries) = (vec![0; buckets + 1], vec![(0, 0); unsorted.len()]);
        unsorted.iter().for_each(|entry| starts[bucket(entry.0, buckets)] += 1);
        let mut end = 0;
        for size in &mut starts {
            end += *size;
            *size = end;
        }
        for &entry in unsorted.iter().rev() {
            let start = &mut starts[bucket(entry.0, buckets)];
            *start -= 1;
            entries[*start as usize] = entry;
        }
        for ends in starts.windows(2).filter(|ends| ends[1] > ends[0] + 1) {
            entries[ends[0] as usize..ends[1] as usize].sort_unstable();
        }
        Self { bounds, starts, entries }
    }

    /// The boxes of each tile that has any.
    pub fn piles(&self) -> impl Iterator<Item = impl Iterator<Item = usize> + Clone> {
        let piles = self.entries.chunk_by(|one, other| one.0 == other.0);
        piles.map(|pile| pile.iter().map(|entry| entry.1 as usize))
    }

    #[inline]
    fn on(&self, key: u32) -> impl Iterator<Item = usize> {
        let bucket = bucket(key, self.starts.len() - 1);
        let entries = &self.entries[self.starts[bucket] as usize..self.starts[bucket + 1] as usize];
        entries.iter().filter(move |entry| entry.0 == key).map(|entry| entry.1 as usize)
    }

    /// Every box that may hold `point`, in order.
    #[inline]
    pub fn at(&self, point: Vec2) -> impl Iterator<Item = usize> {
        self.on(key(tile(point.x), tile(point.y)))
    }

    /// Every box that may touch `area`, once and in order.
    pub fn within(&self, area: Bounds) -> Vec<usize> {
        if !overlap(self.bounds, area) {
            return Vec::new();
        }
        let mut found: Vec<usize> = keys(area).flat_map(|key| self.on(key)).collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Offers `stop` every box that may touch `line`, some more than once and roughly from the
    /// line's start, and gives the one that it stopped at.
    #[inline(always)]
    pub fn along(&self, line: Segment, stop: impl FnMut(usize) -> bool) -> Option<usize> {
        if self.entries.is_empty() || !overlap(self.bounds, line.bounds()) {
            return None;
        }
        self.sweep(line, stop)
    }

    #[inline(never)]
    fn sweep(&self, line: Segment, mut stop: impl FnMut(usize) -> bool) -> Option<usize> {
        let ((low, high), run) = (line.bounds(), line.to - line.from);
        let (first, last) = (tile(low.x.max(self.bounds.0.x)), tile(high.x.min(self.bounds.1.x)));
        let height_at = |x: i32| {
            let across = i64::from(x.clamp(low.x.0, high.x.0) - line.from.x.0);
            line.from.y + Length((across * i64::from(run.y.0) / i64::from(run.x.0)) as i32)
        };
        let is_upright = tile(low.x) == tile(high.x);
        for count in 0..last + 1 - first {
            let column = if run.x < Length::ZERO { last - count } else { first + count };
            let (mut bottom, mut top) = (low.y, high.y);
            if !is_upright && tile(bottom) != tile(top) {
                let left = if column == 0 { low.x.0 } else { column << TILE_BITS };
                let (one, other) = (height_at(left), height_at((column + 1) << TILE_BITS));
                // A millimetre more either way makes up for the rounding.
                (bottom, top) = (one.min(other) - Length(1), one.max(other) + Length(1));
            }
            let (bottom, top) = (tile(bottom.max(self.bounds.0.y)), tile(top.min(self.bounds.1.y)));
            for count in 0..top + 1 - bottom {
                let row = if run.y < Length::ZERO { top - count } else { bottom + count };
                if let Some(found) = self.on(key(column, row)).find(|&index| stop(index)) {
                    return Some(found);
                }
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use reenact_math::{Rect, Rng};

    use super::*;

    #[test]
    fn a_sweep_misses_no_box_on_its_line() {
        let mut rng = Rng::new(3);
        // Coordinates near the edges of tiles are the ones that rounding could lose.
        let mut coordinate = || (rng.range(0..=12) * 2048 + rng.range(-2..=2)).max(0);
        let mut point = || Vec2::mm(coordinate(), coordinate());
        let rects: Vec<Rect> = (0..60).map(|_| Rect::upright(point(), Vec2::mm(1, 1))).collect();
        let tiles = Tiles::new(&rects.iter().map(Rect::bounds).collect::<Vec<_>>());
        for _ in 0..5000 {
            let line = Segment::new(point(), point());
            for index in (0..rects.len()).filter(|&index| rects[index].meets(line)) {
                assert_eq!(tiles.along(line, |found| found == index), Some(index), "{line:?}");
            }
        }
    }
}
