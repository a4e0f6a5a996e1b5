//! The shortest way round a few structures, by trying every pair of their corners.

use reenact_math::{Length, Vec2};

use super::atlas::Area;
use super::ground::Block;
use super::reach::settled;
use super::scene::Scene;
use crate::Id;
use crate::figures::CLEARANCE;

/// With more barriers than this about, the rules' own search may give up, so nothing is asked.
/// A straight run of segments counts as one.
const MOST_BARRIERS: usize = 12;
/// No real walk cuts a corner as closely as the first, and none needs the room of the second.
const TIGHT: Length = Length(CLEARANCE.0 - 15);
const ROOMY: Length = Length(CLEARANCE.0 + 120);
/// What the corners of a real route may add to the length of the roomy one.
const SLACK: Length = Length(300);

impl Scene<'_> {
    /// Whether a structure parts a unit from `enemy`, with no way round of at most `detour` more.
    pub fn is_beyond_detour(
        self,
        map: Vec2,
        (id, enemy): (Id, Id),
        detour: Length,
    ) -> Option<bool> {
        self.unit(enemy)?;
        if !self.is_parted(id, enemy)? {
            return Some(false);
        }
        let (from, to) = (self.centre(id), self.centre(enemy));
        self.has_way(map, (from, to), from.distance(to) + detour).map(|has| !has)
    }

    /// Whether there is a walk between two points that is no longer than `longest`.
    pub fn has_way(
        self,
        map: Vec2,
        ends @ (from, to): (Vec2, Vec2),
        longest: Length,
    ) -> Option<bool> {
        let mut near = Vec::new();
        self.each_structure(Area::around(from, to, longest / 2 + ROOMY * 2), |id| near.push(id));
        near.sort_unstable();
        let barriers = near.into_iter().filter(|&id| self.is_barrier(id));
        let mut blocks: Vec<_> = barriers.filter_map(|id| self.role(id).block).collect();
        blocks.dedup_by(|next, last| last.joined(next).map(|both| *last = both).is_some());
        if blocks.len() > MOST_BARRIERS {
            return None;
        }
        let corners = |margin| {
            let all = blocks.iter().flat_map(|block| block.corners(margin));
            all.filter(|it| it.clamped(Vec2::ZERO, map) == *it).collect()
        };
        // A walk may begin and end hard against a structure.
        let may_shut = |block: &Block, a, b| {
            let room = if a == from || b == to { Length(-1) } else { Length(10) };
            block.maybe_within(CLEARANCE + room, a, b)
        };
        let is_roomy = |a, b| !blocks.iter().any(|it| may_shut(it, a, b));
        let is_tight = |a, b| !blocks.iter().any(|it| it.surely_within(TIGHT - Length(5), a, b));
        settled(joins(ends, corners(ROOMY), longest - SLACK, is_roomy), || {
            joins(ends, corners(TIGHT), longest + Length(50), is_tight)
        })
    }
}

/// Dijkstra's search, from corner to corner.
fn joins(
    (from, to): (Vec2, Vec2),
    corners: Vec<Vec2>,
    longest: Length,
    is_open: impl Fn(Vec2, Vec2) -> bool,
) -> bool {
    let mut waiting: Vec<_> = corners.into_iter().chain([to]).map(|at| (at, None)).collect();
    let (mut here, mut walked) = (from, Length::ZERO);
    while here != to {
        for (at, best) in &mut waiting {
            let length = walked + here.distance(*at);
            let is_better = best.is_none_or(|best| length < best);
            if is_better && length + at.distance(to) <= longest && is_open(here, *at) {
                *best = Some(length);
            }
        }
        let reached = waiting.iter().enumerate().filter_map(|(index, it)| Some((it.1?, index)));
        let Some((length, index)) = reached.min() else { return false };
        (here, walked) = (waiting.swap_remove(index).0, length);
    }
    true
}
