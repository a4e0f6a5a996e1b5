//! Which structures are near a long line: a tree of their convex hulls. A line that runs beside
//! a wall, at any angle, passes all of it in a few tests, where it would visit each of its tiles.

use std::ops::Range;

use reenact_math::{Rect, Segment, Vec2};

use super::tiles::{Bounds, overlap};

/// How many rectangles a leaf holds at most.
const LEAF: usize = 4;
/// A hull with more points, such as a round wall's, gives way to its box.
const MOST_POINTS: usize = 24;

#[derive(Clone, Debug)]
struct Node {
    bounds: Bounds,
    /// In `Hulls::points`.
    hull: Range<usize>,
    below: Below,
}

#[derive(Clone, Debug)]
enum Below {
    /// In `Hulls::members`.
    Members(Range<usize>),
    /// Two nodes, the second of which lies farther along `axis`.
    Halves { nodes: [usize; 2], axis: Vec2 },
}

/// Built once, since structures never move. The root is the last node.
#[derive(Clone, Debug, Default)]
pub(super) struct Hulls {
    nodes: Vec<Node>,
    points: Vec<Vec2>,
    members: Vec<usize>,
}

fn bounds_of(points: impl Iterator<Item = Vec2>) -> Bounds {
    let nothing = (Vec2::mm(i32::MAX, i32::MAX), Vec2::mm(i32::MIN, i32::MIN));
    points.fold(nothing, |(low, high), Vec2 { x, y }| {
        (Vec2::new(low.x.min(x), low.y.min(y)), Vec2::new(high.x.max(x), high.y.max(y)))
    })
}

/// Andrew's monotone chain.
fn convex_hull(mut points: Vec<Vec2>) -> Vec<Vec2> {
    points.sort_unstable();
    let mut hull: Vec<Vec2> = Vec::with_capacity(points.len() + 1);
    for _ in 0..2 {
        let start = hull.len();
        for &point in &points {
            while let [.., from, to] = hull[start..]
                && Segment::new(from, to).side(point) <= 0
            {
                hull.pop();
            }
            hull.push(point);
        }
        hull.pop();
        points.reverse();
    }
    hull
}

impl Hulls {
    pub fn new(rects: &[Rect]) -> Self {
        let mut hulls = Self { members: (0..rects.len()).collect(), ..Self::default() };
        if !rects.is_empty() {
            hulls.build(rects, 0..rects.len());
        }
        hulls
    }

    fn build(&mut self, rects: &[Rect], range: Range<usize>) -> usize {
        let members = &mut self.members[range.clone()];
        let (points, below) = if members.len() <= LEAF {
            (members.iter().flat_map(|&it| rects[it].corners()).collect(), Below::Members(range))
        } else {
            let (low, high) = bounds_of(members.iter().map(|&it| rects[it].bounds().0));
            let is_wide = high.x - low.x > high.y - low.y;
            let axis = if is_wide { Vec2::mm(1, 0) } else { Vec2::mm(0, 1) };
            // A full sort, since the order that a selection leaves may change with the compiler.
            members.sort_by_cached_key(|&it| (rects[it].bounds().0.dot(axis), it));
            let middle = range.start.midpoint(range.end);
            let nodes = [range.start..middle, middle..range.end].map(|it| self.build(rects, it));
            let hulls = nodes.map(|node| &self.points[self.nodes[node].hull.clone()]);
            (hulls.concat(), Below::Halves { nodes, axis })
        };
        let (start, bounds) = (self.points.len(), bounds_of(points.iter().copied()));
        let (hull, (low, high)) = (convex_hull(points), bounds);
        let boxed = [low, Vec2::new(high.x, low.y), high, Vec2::new(low.x, high.y)];
        self.points.extend(if hull.len() <= MOST_POINTS { &hull[..] } else { &boxed[..] });
        self.nodes.push(Node { bounds, hull: start..self.points.len(), below });
        self.nodes.len() - 1
    }

    /// Offers `stop` every rectangle that may touch `line`, roughly from the line's start, and
    /// gives the one that it stopped at. Adds the number of hulls that it tried to `tried`.
    #[inline(never)]
    pub fn along(
        &self,
        line: Segment,
        tried: &mut u32,
        mut stop: impl FnMut(usize) -> bool,
    ) -> Option<usize> {
        let (bounds, run) = (line.bounds(), line.to - line.from);
        let offset = run.cross(line.from);
        let (mut stack, mut depth) = ([0; usize::BITS as usize], 1);
        stack[0] = self.nodes.len().checked_sub(1)?;
        while depth > 0 {
            depth -= 1;
            let node = &self.nodes[stack[depth]];
            if !overlap(node.bounds, bounds) {
                continue;
            }
            *tried += 1;
            let hull = &self.points[node.hull.clone()];
            let is_aside = match run.cross(hull[0]) > offset {
                true => hull.iter().all(|&it| run.cross(it) > offset),
                false => hull.iter().all(|&it| run.cross(it) < offset),
            };
            match &node.below {
                _ if is_aside => {}
                Below::Members(range) => {
                    if let Some(&found) = self.members[range.clone()].iter().find(|it| stop(**it)) {
                        return Some(found);
                    }
                }
                &Below::Halves { nodes: [low, high], axis } => {
                    let later_first = if run.dot(axis) < 0 { [low, high] } else { [high, low] };
                    stack[depth..depth + 2].copy_from_slice(&later_first);
                    depth += 2;
                }
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use reenact_math::{Length, Rng};

    use super::*;

    #[test]
    fn a_line_misses_no_rectangle_that_it_touches() {
        let mut rng = Rng::new(4);
        // On a coarse grid, many lines only just touch.
        let mut point = || Vec2::mm(rng.range(0..=40), rng.range(0..=40));
        let rect = |at| Rect::along(Segment::new(at, at + Vec2::mm(3, at.x.0 % 5)), Length(2));
        let rects: Vec<Rect> = (0..70).map(|_| rect(point())).collect();
        let hulls = Hulls::new(&rects);
        for _ in 0..3000 {
            let line = Segment::new(point(), point());
            for index in (0..rects.len()).filter(|&index| rects[index].meets(line)) {
                assert_eq!(hulls.along(line, &mut 0, |it| it == index), Some(index), "{line:?}");
            }
        }
    }
}
