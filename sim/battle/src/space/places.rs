//! Where each unit of a group goes, when the group is sent to one point.

use reenact_math::{Angle, Length, Vec2, div_round};

use super::{Body, Obstacles};
use crate::Formation;

const LINE_WIDTH: usize = 12;
const GAP: Length = Length(500);

/// A place for each of `bodies` in a formation around `middle`. Units keep their order from front
/// to back and from left to right, and no place lies beyond a structure from the middle.
pub(crate) fn arrange(
    bodies: &[Body],
    middle: Vec2,
    facing: Angle,
    formation: Formation,
    obstacles: &Obstacles,
) -> Vec<Vec2> {
    let widest = bodies.iter().map(|body| body.shape.extent + body.shape.radius).max();
    let spacing = i64::from((widest.unwrap_or_default() * 2 + GAP).0);
    let ahead = facing.vector(Length::metres(1));
    let mut order: Vec<usize> = (0..bodies.len()).collect();
    order.sort_unstable_by_key(|&index| (-bodies[index].centre.dot(ahead), index));

    let mut ranks = Vec::new();
    let mut rest = order.as_mut_slice();
    while !rest.is_empty() {
        let width = match formation {
            Formation::Line => LINE_WIDTH,
            Formation::Column => 2,
            Formation::Wedge => ranks.len() + 1,
            Formation::Square => (bodies.len() - 1).isqrt() + 1,
        };
        let (rank, behind) = rest.split_at_mut(width.min(rest.len()));
        rank.sort_unstable_by_key(|&index| (bodies[index].centre.cross(ahead), index));
        ranks.push(&*rank);
        rest = behind;
    }

    // Whatever is farther than this from the middle is off the map anyway.
    let offset = |count: usize, nth: usize| {
        ((count as i64 - 1 - 2 * nth as i64) * spacing / 2).clamp(-1 << 24, 1 << 24) as i32
    };
    let mut places = vec![middle; bodies.len()];
    for (depth, rank) in ranks.iter().enumerate() {
        for (file, &index) in rank.iter().enumerate() {
            let local = Vec2::mm(offset(ranks.len(), depth), offset(rank.len(), file));
            places[index] = obstacles.walk_toward(middle, middle + facing.rotate(local));
        }
    }
    places
}

/// The mean of some points; the origin if there are none.
pub(crate) fn mean(points: impl ExactSizeIterator<Item = Vec2>) -> Vec2 {
    let count = points.len().max(1) as i64;
    let add = |(x, y), point: Vec2| (x + i64::from(point.x.0), y + i64::from(point.y.0));
    let (x, y) = points.fold((0, 0), add);
    Vec2::mm(div_round(x, count) as i32, div_round(y, count) as i32)
}
