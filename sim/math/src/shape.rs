//! Exact tests on segments and rectangles. Touching counts as meeting, so nothing slips through
//! a corner or the joint between two shapes.

use serde::{Deserialize, Serialize};

use crate::{Length, Vec2};

/// The straight line between two points, ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Segment {
    /// One end.
    pub from: Vec2,
    /// The other.
    pub to: Vec2,
}

impl Segment {
    /// The ends may coincide.
    #[inline]
    pub const fn new(from: Vec2, to: Vec2) -> Self {
        Self { from, to }
    }

    /// The lowest and highest coordinates.
    #[inline]
    pub fn bounds(self) -> (Vec2, Vec2) {
        let Self { from, to } = self;
        (
            Vec2::new(from.x.min(to.x), from.y.min(to.y)),
            Vec2::new(from.x.max(to.x), from.y.max(to.y)),
        )
    }

    /// Whether the two share a point.
    pub fn meets(self, other: Self) -> bool {
        let straddles = |a: Self, b: Self| a.side(b.from).signum() * a.side(b.to).signum() <= 0;
        overlap(self.bounds(), other.bounds()) && straddles(self, other) && straddles(other, self)
    }

    /// Its nearest point to `point`, to the millimetre.
    pub fn nearest(self, point: Vec2) -> Vec2 {
        let along = self.to - self.from;
        let (reached, whole) = (along.dot(point - self.from), along.length_squared());
        if reached <= 0 {
            self.from
        } else if reached >= whole {
            self.to
        } else {
            // Dropping low bits keeps the product within 64 bits on long segments.
            let excess = (whole.ilog2() + 1).saturating_sub(32);
            self.from + along.scaled(reached >> excess, whole >> excess)
        }
    }

    /// Positive to the left of the line, negative to its right.
    #[inline]
    pub fn side(self, point: Vec2) -> i64 {
        (self.to - self.from).cross(point - self.from)
    }
}

/// A filled rectangle at any angle, with its corners on whole millimetres.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rect {
    corners: [Vec2; 4],
    bounds: (Vec2, Vec2),
}

impl Rect {
    /// The upright rectangle that reaches `half` from `centre` each way.
    pub fn upright(centre: Vec2, half: Vec2) -> Self {
        let along = Vec2::new(half.x.abs(), Length::ZERO);
        Self::swept(centre - along, centre + along, Vec2::new(Length::ZERO, half.y.abs()))
    }

    /// The rectangle that reaches `half_width` to either side of `spine`, whose ends must differ.
    #[inline]
    pub fn along(spine: Segment, half_width: Length) -> Self {
        let left = (spine.to - spine.from).left().with_length(half_width.abs());
        Self::swept(spine.from, spine.to, left)
    }

    #[inline]
    fn swept(from: Vec2, to: Vec2, left: Vec2) -> Self {
        let (low, high) = Segment::new(from, to).bounds();
        let margin = Vec2::new(left.x.abs(), left.y.abs());
        let corners = [from - left, to - left, to + left, from + left];
        Self { corners, bounds: (low - margin, high + margin) }
    }

    /// Anticlockwise.
    #[inline]
    pub const fn corners(&self) -> [Vec2; 4] {
        self.corners
    }

    /// Anticlockwise, so the inside is to the left of each.
    #[inline]
    pub fn edges(&self) -> [Segment; 4] {
        let [a, b, c, d] = self.corners;
        [Segment::new(a, b), Segment::new(b, c), Segment::new(c, d), Segment::new(d, a)]
    }

    /// The lowest and highest coordinates.
    #[inline]
    pub const fn bounds(&self) -> (Vec2, Vec2) {
        self.bounds
    }

    /// Whether `point` is inside or on the edge.
    #[inline]
    pub fn contains(&self, point: Vec2) -> bool {
        overlap(self.bounds, (point, point)) && self.edges().iter().all(|e| e.side(point) >= 0)
    }

    /// Whether any point of `segment` is inside or on the edge.
    #[inline]
    pub fn meets(&self, segment: Segment) -> bool {
        overlap(self.bounds, segment.bounds()) && !self.has_separating_line(segment)
    }

    fn has_separating_line(&self, segment: Segment) -> bool {
        let sides = self.corners.map(|corner| segment.side(corner));
        sides.iter().all(|&side| side > 0)
            || sides.iter().all(|&side| side < 0)
            || self.edges().iter().any(|e| e.side(segment.from) < 0 && e.side(segment.to) < 0)
    }

    /// Its nearest point to `point`, to the millimetre: `point` itself if that is inside.
    pub fn nearest(&self, point: Vec2) -> Vec2 {
        let facing = self.edges().into_iter().filter(|edge| edge.side(point) < 0);
        let candidates = facing.map(|edge| edge.nearest(point));
        candidates.min_by_key(|&on_edge| (on_edge - point).length_squared()).unwrap_or(point)
    }
}

#[inline]
fn overlap((low, high): (Vec2, Vec2), (other_low, other_high): (Vec2, Vec2)) -> bool {
    low.x <= other_high.x && other_low.x <= high.x && low.y <= other_high.y && other_low.y <= high.y
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rng;

    fn segment(x0: i32, y0: i32, x1: i32, y1: i32) -> Segment {
        Segment::new(Vec2::mm(x0, y0), Vec2::mm(x1, y1))
    }

    #[test]
    fn touching_is_meeting() {
        let square = Rect::upright(Vec2::ZERO, Vec2::mm(10, 10));
        assert!(square.meets(segment(0, 20, 20, 0)));
        assert!(!square.meets(segment(0, 21, 21, 0)));
        assert!(segment(0, 0, 5, 0).meets(segment(5, 0, 9, 0)));
        assert!(!segment(0, 0, 5, 0).meets(segment(6, 0, 9, 0)));
    }

    #[test]
    fn a_rectangle_meets_what_starts_in_it_or_crosses_an_edge() {
        let mut rng = Rng::new(1);
        let mut point = || Vec2::mm(rng.range(-12..=12), rng.range(-12..=12));
        for _ in 0..20_000 {
            let (spine, line) = (Segment::new(point(), point()), Segment::new(point(), point()));
            if spine.from != spine.to {
                let rect = Rect::along(spine, Length(3));
                let slowly = rect.contains(line.from) || rect.edges().iter().any(|e| e.meets(line));
                assert_eq!(rect.meets(line), slowly, "{rect:?} {line:?}");
            }
        }
    }

    #[test]
    fn nearest_points() {
        let wall = Rect::along(segment(0, 0, 8_000_000, 0), Length(500));
        assert_eq!(wall.nearest(Vec2::mm(7_000_001, 900)), Vec2::mm(7_000_001, 500));
        assert_eq!(wall.nearest(Vec2::mm(-70, -900)), Vec2::mm(0, -500));
        assert_eq!(wall.nearest(Vec2::mm(5, 5)), Vec2::mm(5, 5));
    }
}
