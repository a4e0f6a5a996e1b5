//! What standing structures stop: blows at their footprint, and centres at their clearance.

use std::fmt;
use std::sync::OnceLock;

use reenact_math::{Angle, Length, Rect, Segment, Vec2};

use super::clusters::Clusters;
use super::corners::{BERTH, Outline};
use super::hulls::Hulls;
use super::tiles::{Bounds, Tiles};
use crate::figures::CLEARANCE;
use crate::{Site, limits};

/// A longer line is tested against the hulls, and not tile by tile.
const LONG: Length = Length::metres(48);

#[derive(Clone, Debug)]
struct Obstacle {
    footprint: Rect,
    /// Where no unit's centre may be.
    zone: Rect,
    blocks: bool,
}

/// All structures, by their row in the setup.
#[derive(Clone, Debug)]
pub(crate) struct Obstacles {
    map: Vec2,
    all: Vec<Obstacle>,
    tiles: Tiles,
    // These wait until a long line or a route needs them, so that restoring a battle is cheap.
    hulls: OnceLock<Hulls>,
    clusters: OnceLock<Clusters>,
    revision: u32,
}

/// Too many structures in one place.
#[derive(Debug)]
pub(crate) struct Pile {
    /// One of them.
    pub structure: usize,
}

impl fmt::Display for Pile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "past the limit of {} structures in one place", limits::STRUCTURES_IN_ONE_PLACE)
    }
}

fn surroundings(zone: &Rect) -> Bounds {
    let ((low, high), margin) = (zone.bounds(), Vec2::new(BERTH * 2, BERTH * 2));
    (low - margin, high + margin)
}

fn boxes(all: &[Obstacle]) -> Vec<Bounds> {
    all.iter().map(|obstacle| surroundings(&obstacle.zone)).collect()
}

impl Obstacles {
    /// Takes each site with whether it blocks at present.
    pub fn new(map: Vec2, sites: impl Iterator<Item = (Site, bool)>) -> Result<Self, Pile> {
        // Touching a zone counts as entering it, and exactly the clearance must be allowed.
        let zone = |site: Site| site.grown(CLEARANCE - Length(1));
        let all: Vec<_> = sites
            .map(|(it, blocks)| Obstacle { footprint: it.footprint(), zone: zone(it), blocks })
            .collect();
        let tiles = Tiles::new(&boxes(&all));
        let too_many = tiles.piles().find_map(|mut it| it.nth(limits::STRUCTURES_IN_ONE_PLACE));
        if let Some(structure) = too_many {
            return Err(Pile { structure });
        }
        let (hulls, clusters) = Default::default();
        Ok(Self { map, all, tiles, hulls, clusters, revision: 0 })
    }

    /// Works out now all that would otherwise slow down the first tick to need it.
    pub fn prepare(&self) {
        self.hulls();
        self.clusters().of.iter().for_each(|&cluster| _ = self.outline(cluster));
    }

    /// Follows a gate or a fall, to the same result as a fresh start.
    pub fn set_blocking(&mut self, index: usize, blocks: bool) {
        self.all[index].blocks = blocks;
        self.revision = self.revision.wrapping_add(1);
        let Some(clusters) = self.clusters.get_mut() else { return };
        let cluster = clusters.of[index];
        let Some(mut outline) = clusters.outlines[cluster].take() else { return };
        let mut near = self.tiles.within(surroundings(&self.all[index].zone));
        near.retain(|&other| self.cluster_of(other) == cluster);
        outline.redraw(self, &near);
        self.clusters().outlines[cluster].get_or_init(|| outline);
    }

    #[inline]
    fn hulls(&self) -> &Hulls {
        let zones = || self.all.iter().map(|obstacle| obstacle.zone).collect::<Vec<_>>();
        self.hulls.get_or_init(|| Hulls::new(&zones()))
    }

    #[inline]
    fn clusters(&self) -> &Clusters {
        self.clusters.get_or_init(|| Clusters::new(&boxes(&self.all), &self.tiles))
    }

    /// Changes whenever something starts or stops blocking.
    #[inline]
    pub fn revision(&self) -> u32 {
        self.revision
    }

    pub(super) fn cluster_of(&self, index: usize) -> usize {
        self.clusters().of[index]
    }

    pub(super) fn outline(&self, cluster: usize) -> &Outline {
        self.clusters().outlines[cluster].get_or_init(|| {
            let mut outline = Outline::default();
            outline.redraw(self, self.clusters().members(cluster));
            outline
        })
    }

    pub(super) fn map(&self) -> Vec2 {
        self.map
    }

    pub fn blocks(&self, index: usize) -> bool {
        self.all[index].blocks
    }

    pub(super) fn zone(&self, index: usize) -> &Rect {
        &self.all[index].zone
    }

    /// The structures that block and may reach into `area`, in order.
    pub(super) fn blocking_within(&self, area: Bounds) -> Vec<usize> {
        let mut near = self.tiles.within(area);
        near.retain(|&index| self.blocks(index));
        near
    }

    /// Offers `stop` every structure whose zone may touch `line`, and gives the one that it
    /// stopped at. Adds the work of getting from one to the next.
    #[inline(always)]
    fn along(
        &self,
        line: Segment,
        work: &mut u32,
        stop: impl FnMut(usize) -> bool,
    ) -> Option<usize> {
        if self.all.is_empty() {
            return None;
        }
        let run = line.to - line.from;
        let length = run.x.0.unsigned_abs() + run.y.0.unsigned_abs();
        if length > LONG.0.cast_unsigned() {
            return self.hulls().along(line, work, stop);
        }
        *work += 2 + length / 8192;
        self.tiles.along(line, stop)
    }

    /// Whether a structure lies between two points, so that no blow can pass.
    #[inline]
    pub fn separate(&self, from: Vec2, to: Vec2) -> bool {
        self.separate_but_for(from, to, usize::MAX)
    }

    /// The same, leaving out the structure that is being aimed at.
    #[inline]
    pub fn separate_but_for(&self, from: Vec2, to: Vec2, aimed_at: usize) -> bool {
        let line = Segment::new(from, to);
        let cuts = |it: &Obstacle| it.blocks && it.footprint.meets(line);
        self.along(line, &mut 0, |index| index != aimed_at && cuts(&self.all[index])).is_some()
    }

    /// A structure in the way of a straight walk.
    #[inline(always)]
    fn blocker(&self, line: Segment) -> Option<usize> {
        self.along(line, &mut 0, |index| self.is_in_the_way(index, line))
    }

    /// The same for a search, adding the work in the units of [`Self::route`].
    pub fn test(&self, line: Segment, work: &mut u32) -> Option<usize> {
        let mut tried = 0;
        let blocker = self.along(line, work, |index| {
            tried += 1;
            self.is_in_the_way(index, line)
        });
        *work += 2 + tried / 2;
        blocker
    }

    #[inline(always)]
    fn is_in_the_way(&self, index: usize, line: Segment) -> bool {
        self.all[index].blocks && self.all[index].zone.meets(line)
    }

    /// Whether a unit can walk straight from one point on the map to another.
    #[inline]
    pub fn is_clear(&self, from: Vec2, to: Vec2) -> bool {
        self.blocker(Segment::new(from, to)).is_none()
    }

    /// Whether a unit can stand at `point`.
    pub fn is_walkable(&self, point: Vec2) -> bool {
        let covers = |index: usize| self.blocks(index) && self.all[index].zone.contains(point);
        point.clamped(Vec2::ZERO, self.map) == point && !self.tiles.at(point).any(covers)
    }

    /// Visits the structures, blocking or not, that a unit at `point` stands in.
    pub fn under(&self, point: Vec2, visit: impl FnMut(usize)) {
        self.tiles.at(point).filter(|&index| self.all[index].zone.contains(point)).for_each(visit);
    }

    /// The structures that may be within `radius` of `centre`, in order.
    pub fn near(&self, centre: Vec2, radius: Length) -> Vec<usize> {
        let half = Vec2::new(radius, radius);
        self.tiles.within((centre - half, centre + half))
    }

    /// `point` if a unit can stand there, or else such a point within 4 m, and of those equally
    /// near, the one on the side of `from`.
    pub fn walkable_near(&self, point: Vec2, from: Vec2) -> Option<Vec2> {
        let ahead = Angle::of(from - point);
        let ring = |radius| {
            let turns = [0, 45, -45, 90, -90, 135, -135, 180].into_iter();
            turns.map(move |turn| point + (ahead + Angle::degrees(turn)).vector(radius))
        };
        let rings = [150, 300, 600, 1100, 1600, 2600, 4000].map(Length).into_iter().flat_map(ring);
        std::iter::once(point).chain(rings).find(|&point| self.is_walkable(point))
    }

    /// How far a straight walk from a walkable point toward `to` gets.
    pub fn walk_toward(&self, from: Vec2, to: Vec2) -> Vec2 {
        const WHOLE: i64 = 1 << 20;
        let line = Segment::new(from, to.clamped(Vec2::ZERO, self.map));
        let mut share = None;
        self.along(line, &mut 0, |index| {
            let Obstacle { zone, blocks, .. } = &self.all[index];
            if *blocks && zone.meets(line) {
                let sides = zone.edges().map(|edge| (edge.side(from), edge.side(line.to)));
                let entered = sides.into_iter().filter(|(start, _)| *start < 0);
                let entry = entered.map(|(start, end)| -start * WHOLE / (end - start)).max();
                share = Some(share.unwrap_or(WHOLE).min(entry.unwrap_or(0)));
            }
            false
        });
        let Some(share) = share else { return line.to };
        let stop = (from + (line.to - from).scaled(share, WHOLE)).toward(from, BERTH);
        if self.is_clear(from, stop) { stop } else { from }
    }

    /// Where a short step ends, sliding along whatever it meets, and whether it met anything.
    #[inline]
    pub fn slide(&self, from: Vec2, step: Vec2) -> (Vec2, bool) {
        let to = (from + step).clamped(Vec2::ZERO, self.map);
        match self.blocker(Segment::new(from, to)) {
            None => (to, false),
            Some(index) => (self.slide_along(&self.all[index].zone, from, step), true),
        }
    }

    /// Where a step toward `goal` ends, if only its rounding to millimetres made it catch a corner.
    pub fn shave(&self, from: Vec2, step: Vec2, goal: Vec2) -> Option<Vec2> {
        let nudges = [(0, 1), (0, -1), (1, 0), (-1, 0)].map(|(x, y)| Vec2::mm(x, y));
        let mut ends = nudges.into_iter().map(|nudge| from + step + nudge);
        let is_open = |&to: &Vec2| self.is_walkable(to) && self.is_clear(from, to);
        self.is_clear(from, goal).then(|| ends.find(is_open))?
    }

    fn slide_along(&self, zone: &Rect, from: Vec2, step: Vec2) -> Vec2 {
        let facing = zone.edges().into_iter().filter(|edge| edge.side(from) < 0);
        let ends = facing.map(|edge| {
            let along = edge.to - edge.from;
            // A little outward, so that rounding does not catch on a slanted wall.
            let outward = (-along.left()).with_length(Length(2));
            let slid = along.scaled(step.dot(along), along.length_squared());
            (from + slid + outward).clamped(Vec2::ZERO, self.map)
        });
        let open = ends.filter(|&to| self.is_clear(from, to));
        open.max_by_key(|&to| (to - from).dot(step)).unwrap_or(from)
    }
}
