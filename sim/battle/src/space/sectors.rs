//! The map cut into squares, each with the graph of the walks inside it.
//!
//! A walk leaves a sector through a free stretch of its border, and may as well use that
//! stretch's portal. Inside, the shortest walk bends only at the sector's own corners. So these
//! small graphs together connect all that can be walked. Each is worked out when it is first
//! needed, from the structures alone, so what has been worked out never shows in a result.

use reenact_math::{Length, Rect, Segment, Vec2};

use super::Obstacles;
use super::corners::Waypoint;
use super::tiles::Bounds;

/// Sectors are 2¹⁵ mm, about 33 m, a side.
const SECTOR_BITS: u32 = 15;
/// A longer stretch of border gets several portals, so that walks need not bend far to use one.
const PORTAL_WIDTH: i32 = 16_400;
/// A waypoint lies this near the corner that it is for, and so may lie across a border.
const OVERLAP: Vec2 = Vec2::mm(200, 200);
/// A structure makes no difference to a sector that is farther off.
const INFLUENCE: Vec2 = Vec2::metres(1, 1);
/// The columns and rows to the next sector on each side. Opposite sides differ in the last bit.
const SIDES: [(i32, i32); 4] = [(-1, 0), (1, 0), (0, -1), (0, 1)];

/// A waypoint, by its sector and its number there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Place {
    pub sector: u32,
    pub point: u16,
}

/// A straight walk to a waypoint of the same sector.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub to: u16,
    pub length: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Sector {
    /// The portals side by side, and then the corners.
    pub points: Vec<Waypoint>,
    /// Where each side's portals begin, and where the corners do.
    starts: [u16; 5],
    links: Vec<Option<Vec<Link>>>,
}

#[derive(Clone, Debug)]
pub(super) struct Sectors {
    pub obstacles: Obstacles,
    columns: i32,
    all: Vec<Option<Box<Sector>>>,
}

fn cell(point: Vec2) -> (i32, i32) {
    (point.x.0 >> SECTOR_BITS, point.y.0 >> SECTOR_BITS)
}

/// The first and last millimetre of an upright or level line that lie in `zone`.
fn covered(zone: &Rect, from: Vec2, along: Vec2, length: i32) -> Option<(i32, i32)> {
    let (mut first, mut last) = (0, i64::from(length));
    for edge in zone.edges() {
        let (depth, slope) = (edge.side(from), (edge.to - edge.from).cross(along));
        match slope.signum() {
            1 => first = first.max(-depth.div_euclid(slope)),
            -1 => last = last.min(depth.div_euclid(-slope)),
            _ if depth < 0 => return None,
            _ => {}
        }
    }
    (first <= last).then_some((first as i32, last as i32))
}

/// The middles of the free stretches of a border, from its low end.
fn portals(zones: &[&Rect], border: Segment) -> Vec<Vec2> {
    let run = border.to - border.from;
    let length = run.x.max(run.y).0;
    let along = if run.x > Length::ZERO { Vec2::mm(1, 0) } else { Vec2::mm(0, 1) };
    let crossing = zones.iter().filter(|zone| zone.meets(border));
    let mut taken: Vec<_> =
        crossing.filter_map(|it| covered(it, border.from, along, length)).collect();
    taken.sort_unstable();
    let (mut portals, mut free_from) = (Vec::new(), 0);
    for (first, last) in taken.into_iter().chain([(length + 1, length + 1)]) {
        let width = first - free_from;
        let count = (width + PORTAL_WIDTH - 1) / PORTAL_WIDTH;
        for nth in 0..count {
            let middle = free_from + width * (2 * nth + 1) / (2 * count);
            portals.push(border.from + along.scaled(middle.into(), 1));
        }
        free_from = free_from.max(last + 1);
    }
    portals
}

impl Sector {
    fn new(obstacles: &Obstacles, (column, row): (i32, i32)) -> Self {
        let map = obstacles.map();
        let [low, beyond] =
            [0, 1].map(|it| Vec2::mm((column + it) << SECTOR_BITS, (row + it) << SECTOR_BITS));
        let high = beyond.clamped(low, map);
        let area = (low - OVERLAP, high + OVERLAP);
        let near = obstacles.blocking_within(area);
        let zones: Vec<_> = near.iter().map(|&index| obstacles.zone(index)).collect();
        let (north_west, south_east) = (Vec2::new(low.x, high.y), Vec2::new(high.x, low.y));
        let borders = [
            (column > 0, low, north_west),
            (beyond.x <= map.x, south_east, high),
            (row > 0, low, south_east),
            (beyond.y <= map.y, north_west, high),
        ];
        let (mut points, mut starts) = (Vec::new(), [0; 5]);
        for (side, (has_neighbour, from, to)) in borders.into_iter().enumerate() {
            if has_neighbour {
                let portals = portals(&zones, Segment::new(from, to));
                points.extend(portals.into_iter().map(Waypoint::in_the_open));
            }
            starts[side + 1] = points.len() as u16;
        }
        let mut clusters: Vec<_> = near.iter().map(|&index| obstacles.cluster_of(index)).collect();
        clusters.sort_unstable();
        clusters.dedup();
        for outline in clusters.into_iter().map(|cluster| obstacles.outline(cluster)) {
            points.extend(outline.sharp.within(area).chain(outline.shallow.within(area)));
        }
        Self { links: vec![None; points.len()], points, starts }
    }

    /// The side that a waypoint is a portal of.
    fn side_of(&self, point: u16) -> Option<usize> {
        self.starts[1..].iter().position(|&end| point < end)
    }

    /// The straight walks from any point. Adds what finding them takes to `work`.
    pub fn links_from(&self, obstacles: &Obstacles, from: &Waypoint, work: &mut u32) -> Vec<Link> {
        let mut sees = |to: &Waypoint| {
            from.may_lead_to(to) && obstacles.test(Segment::new(from.at, to.at), work).is_none()
        };
        let link = |(to, point): (u16, &Waypoint)| Link {
            to,
            length: from.at.distance(point.at).0.cast_unsigned(),
        };
        (0..).zip(&self.points).filter(|(_, point)| sees(point)).map(link).collect()
    }
}

impl Sectors {
    pub fn new(obstacles: Obstacles) -> Self {
        let (column, row) = cell(obstacles.map());
        let all = vec![None; ((column + 1) * (row + 1)) as usize];
        Self { obstacles, columns: column + 1, all }
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    /// The sector of a point on the map.
    pub fn sector_of(&self, point: Vec2) -> u32 {
        let (column, row) = cell(point);
        (row * self.columns + column).cast_unsigned()
    }

    /// Follows a gate or a fall.
    pub fn set_blocking(&mut self, index: usize, blocks: bool) {
        self.obstacles.set_blocking(index, blocks);
        let (low, high): Bounds = self.obstacles.zone(index).bounds();
        let [first, last] = [low - INFLUENCE, high + INFLUENCE]
            .map(|point| cell(point.clamped(Vec2::ZERO, self.obstacles.map())));
        for row in first.1..=last.1 {
            let start = (row * self.columns) as usize;
            self.all[start + first.0 as usize..=start + last.0 as usize].fill(None);
        }
    }

    #[inline]
    pub fn sector(&mut self, index: u32) -> (&mut Sector, &Obstacles) {
        let (obstacles, columns) = (&self.obstacles, self.columns);
        let cell = || (index.cast_signed() % columns, index.cast_signed() / columns);
        let survey = || Box::new(Sector::new(obstacles, cell()));
        (self.all[index as usize].get_or_insert_with(survey), obstacles)
    }

    /// The same portal as the next sector numbers it, or the same corner.
    pub fn cross(&mut self, place: Place) -> Place {
        let (here, _) = self.sector(place.sector);
        let Some(side) = here.side_of(place.point) else { return place };
        let (nth, (across, up)) = (place.point - here.starts[side], SIDES[side]);
        let sector = place.sector.wrapping_add_signed(up * self.columns + across);
        Place { sector, point: self.sector(sector).0.starts[side ^ 1] + nth }
    }

    /// The waypoints of a place's sector, and the straight walks from it.
    pub fn links(&mut self, place: Place) -> (&[Waypoint], &[Link]) {
        let ((sector, obstacles), index) = (self.sector(place.sector), usize::from(place.point));
        if sector.links[index].is_none() {
            let mut links = sector.links_from(obstacles, &sector.points[index], &mut 0);
            // A portal in sight along the same border leads back to where the walk came from.
            let side = sector.side_of(place.point);
            links.retain(|link| side.is_none() || sector.side_of(link.to) != side);
            sector.links[index] = Some(links);
        }
        (&sector.points, sector.links[index].as_deref().unwrap_or_default())
    }
}
