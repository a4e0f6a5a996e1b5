//! The points that a route can bend at: the corners that stick out of a cluster of structures.

use reenact_math::{Length, Rect, Vec2};

use super::Obstacles;
use super::tiles::Bounds;

/// How wide routes swing round a corner, so that a slightly crooked walk does not scrape it.
pub(super) const BERTH: Length = Length(100);
/// How tightly they do where there is no room for that. The last is the bare clearance, so a
/// route leads wherever a unit can stand.
const HAIRS: [Length; 3] = [Length(10), Length(3), Length(1)];

/// A point that routes can bend at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Waypoint {
    pub at: Vec2,
    /// At a corner, the outward directions of the two sides that meet there, a metre long.
    normals: [Vec2; 2],
}

impl Waypoint {
    pub fn in_the_open(at: Vec2) -> Self {
        Self { at, normals: [Vec2::ZERO; 2] }
    }

    /// Whether a taut string could run from this one to `other`, give or take the berth.
    #[inline]
    pub fn may_lead_to(&self, other: &Self) -> bool {
        const TOLERANCE: i64 = 300 * 1000;
        let direction = other.at - self.at;
        [self, other].into_iter().all(|end| {
            let [one, other] = end.normals.map(|normal| normal.dot(direction));
            one.min(other) <= TOLERANCE && one.max(other) >= -TOLERANCE
        })
    }
}

/// Waypoints, each with the structure that it is for, sorted by their [`shelf`].
#[derive(Clone, Debug, Default)]
pub(super) struct Corners(Vec<(Waypoint, usize)>);

/// A band of the map about 33 m high, and a place along it.
fn shelf(at: Vec2) -> (i32, Length) {
    (at.y.0 >> 15, at.x)
}

impl Corners {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn all(&self) -> impl Iterator<Item = Waypoint> {
        self.0.iter().map(|it| it.0)
    }

    pub fn within(&self, (low, high): Bounds) -> impl Iterator<Item = Waypoint> {
        (shelf(low).0.max(0)..=shelf(high).0).flat_map(move |band| {
            let from_low = &self.0[self.0.partition_point(|it| shelf(it.0.at) < (band, low.x))..];
            let in_band = from_low.iter().take_while(move |it| shelf(it.0.at) <= (band, high.x));
            in_band.map(|it| it.0).filter(move |it| (low.y..=high.y).contains(&it.at.y))
        })
    }
}

/// The corners of one cluster of structures that touch.
#[derive(Clone, Debug, Default)]
pub(super) struct Outline {
    /// Those that stand clear of the rest. A wall has four, however long it is.
    pub sharp: Corners,
    /// Those that barely stick out of a joint. On a slanted wall they come of rounding and no
    /// route needs them, but a gently curved wall has no others.
    pub shallow: Corners,
}

impl Outline {
    /// Works out the corners of some of its structures again. They must be sorted.
    pub fn redraw(&mut self, obstacles: &Obstacles, structures: &[usize]) {
        for list in [&mut self.sharp, &mut self.shallow] {
            list.0.retain(|corner| structures.binary_search(&corner.1).is_err());
        }
        for &index in structures.iter().filter(|&&index| obstacles.blocks(index)) {
            for corner in Corner::all(obstacles.zone(index)) {
                if let Some(point) = corner.as_sharp(obstacles) {
                    self.sharp.0.push((point, index));
                } else if let Some(point) = corner.as_shallow(obstacles) {
                    self.shallow.0.push((point, index));
                }
            }
        }
        // After a small change the lists are nearly in order, which a stable sort is quick at.
        for list in [&mut self.sharp, &mut self.shallow] {
            list.0.sort_by_key(|&corner| (shelf(corner.0.at), corner));
        }
    }
}

struct Corner {
    tip: Vec2,
    normals: [Vec2; 2],
}

impl Corner {
    fn all(zone: &Rect) -> impl Iterator<Item = Self> {
        let edges = zone.edges();
        edges.into_iter().zip(edges.into_iter().cycle().skip(1)).map(|(arriving, leaving)| {
            let normals = [arriving.to - arriving.from, leaving.from - leaving.to]
                .map(|direction| direction.with_length(Length::metres(1)));
            Self { tip: arriving.to, normals }
        })
    }

    fn beside(&self, one: Length, other: Length) -> Vec2 {
        self.tip + self.normals[0].with_length(one) + self.normals[1].with_length(other)
    }

    fn as_sharp(&self, obstacles: &Obstacles) -> Option<Waypoint> {
        // At a joint, the next segment carries one of the sides on.
        let is_exposed = |&hair: &Length| {
            let probes = [(hair, -HAIRS[0]), (-HAIRS[0], hair), (hair, hair)];
            probes.iter().all(|&(one, other)| obstacles.is_walkable(self.beside(one, other)))
        };
        let hair = HAIRS.into_iter().find(is_exposed)?;
        let (wide, tight) = (self.beside(BERTH, BERTH), self.beside(hair, hair));
        // From within a narrow alley, a wide corner would be out of sight.
        let flanks = [self.beside(BERTH, -HAIRS[0]), self.beside(-HAIRS[0], BERTH)];
        let has_room = flanks.into_iter().chain([wide]).all(|it| obstacles.is_walkable(it))
            && obstacles.is_clear(tight, wide);
        Some(Waypoint { at: if has_room { wide } else { tight }, normals: self.normals })
    }

    fn as_shallow(&self, obstacles: &Obstacles) -> Option<Waypoint> {
        let mut is_covered = false;
        obstacles.under(self.tip, |other| {
            is_covered |=
                obstacles.blocks(other) && !obstacles.zone(other).corners().contains(&self.tip);
        });
        if is_covered {
            return None;
        }
        let mut hairs = HAIRS.into_iter().map(|hair| self.beside(hair, hair));
        let tight = hairs.find(|&at| obstacles.is_walkable(at))?;
        let beyond = self.beside(BERTH * 2, BERTH * 2);
        let wide = Some(self.beside(BERTH, BERTH))
            .filter(|&wide| obstacles.is_walkable(wide) && obstacles.is_clear(tight, beyond));
        Some(Waypoint { at: wide.unwrap_or(tight), normals: self.normals })
    }
}
