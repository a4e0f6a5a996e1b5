//! The way round walls, for bots: A* over the corners of those walls that turn out to be in the way.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use reenact_math::{Length, Segment, Vec2};

use super::Set;
use crate::Arena;

/// How wide of a corner a route swings, if there is room, and if there is not.
const BERTHS: [Length; 2] = [Length(150), Length(5)];
const START: usize = 0;
const GOAL: usize = 1;

/// Whether a body of this radius can stand at a point.
pub(crate) fn has_room(game: &Arena, at: Vec2, radius: Length) -> bool {
    game.setup.is_on_map(at)
        && game.space.wall_on(&game.setup, Segment::new(at, at), radius).is_none()
}

/// Where a body of this radius heads first, on its shortest way to a point where it has room.
pub(crate) fn next_waypoint(game: &Arena, from: Vec2, to: Vec2, radius: Length) -> Option<Vec2> {
    let wall_on = |from, to| game.space.wall_on(&game.setup, Segment::new(from, to), radius);
    // Each point and, once it is reached, the length and the first waypoint of the way there.
    let mut points = vec![(from, Some((0, START))), (to, None)];
    let (mut edges, mut known_walls) =
        (BinaryHeap::from([Reverse((0, GOAL, START))]), Set::default());
    let length = |from: Vec2, to| i64::from(from.distance(to).0);
    while let Some(Reverse((_, end, start))) = edges.pop() {
        let ((here, Some((walked, first))), (there, None)) = (points[start], points[end]) else {
            continue;
        };
        let (mut starts, mut ends) = (0..points.len(), 0..points.len());
        match wall_on(here, there) {
            Some(wall) if known_walls.has(wall) => continue,
            Some(wall) => {
                known_walls.put(wall, true);
                let corners = BERTHS.map(|it| game.setup.walls[wall].grown(radius + it).corners());
                let best = |nth: usize| {
                    corners.iter().map(|it| it[nth]).find(|&at| has_room(game, at, radius))
                };
                points.extend((0..4).filter_map(best).map(|at| (at, None)));
                ends = ends.end..points.len();
            }
            None => {
                let first = if start == START { end } else { first };
                if end == GOAL {
                    return Some(points[first].0);
                }
                points[end].1 = Some((walked + length(here, there), first));
                starts = end..end + 1;
            }
        }
        for (start, end) in starts.flat_map(|start| ends.clone().map(move |end| (start, end))) {
            if let ((here, Some((walked, _))), (there, None)) = (points[start], points[end]) {
                edges.push(Reverse((walked + length(here, there) + length(there, to), end, start)));
            }
        }
    }
    None
}
