//! Finds any route that exists, a small step at a time, so that a search can span many ticks.
//!
//! This is weighted A* on the graph of the [`Sectors`], whose result is then pulled straight. A
//! slower second search from the goal ends the matter early if the goal is walled in. Each step
//! and its work follow from the two ends and the structures, so that a restored battle gets its
//! search back by taking as many steps again.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use reenact_math::{Segment, Vec2};

use super::Obstacles;
use super::corners::Waypoint;
use super::sectors::{Link, Place, Sectors};

/// The search from the goal starts after this many steps, and then takes one step in that many.
const HEAD_START: u32 = 512;
const TURNS: u32 = 4;

/// What a search knows of a waypoint.
#[derive(Clone, Copy, Debug)]
struct Mark {
    /// The shortest way there so far. Zero once it is settled, so that nothing improves on it.
    walked: u32,
    before: Option<Place>,
}

const UNSEEN: Mark = Mark { walked: u32::MAX, before: None };

/// A search in one direction.
#[derive(Clone, Debug, Default)]
struct Front {
    from: Vec2,
    to: Vec2,
    has_begun: bool,
    /// By sector; empty unless the sector is in `visited`.
    marks: Vec<Vec<Mark>>,
    visited: Vec<u32>,
    /// An estimate of the whole walk above a [`Place`], which breaks ties.
    open: BinaryHeap<Reverse<u64>>,
}

/// How a search stands after a step.
#[derive(Debug)]
pub(crate) enum Progress {
    Searching,
    /// By these waypoints, the last one first.
    Found(Vec<Vec2>),
    Missing,
}

impl Front {
    fn begin(&mut self, from: Vec2, to: Vec2, sectors: usize) {
        (self.from, self.to, self.has_begun) = (from, to, false);
        self.marks.resize(sectors, Vec::new());
        self.visited.drain(..).for_each(|sector| self.marks[sector as usize].clear());
        self.open.clear();
    }

    fn mark(&mut self, place: Place) -> &mut Mark {
        &mut self.marks[place.sector as usize][usize::from(place.point)]
    }

    /// Follows `links` from the end of a way that is `so_far`, and gives the work.
    fn spread(&mut self, sector: u32, points: &[Waypoint], links: &[Link], so_far: Mark) -> u32 {
        let marks = &mut self.marks[sector as usize];
        if marks.is_empty() {
            marks.resize(points.len(), UNSEEN);
            self.visited.push(sector);
        }
        let mut work = 3 + links.len() as u32 / 5 + points.len() as u32 / 8;
        for link in links {
            let (index, walked) = (usize::from(link.to), so_far.walked.saturating_add(link.length));
            if walked.max(1) < marks[index].walked {
                marks[index] = Mark { walked: walked.max(1), ..so_far };
                // Overrating what is left by a quarter saves most of the search, and the route
                // is at most that much longer than the graph's shortest.
                let left = points[index].at.distance(self.to).0.cast_unsigned();
                let estimate = u64::from(walked / 4 + left / 4 + left / 16);
                let place = u64::from(sector) << 16 | u64::from(link.to);
                self.open.push(Reverse(estimate << 33 | place));
                work += 1;
            }
        }
        work
    }

    fn step(&mut self, sectors: &mut Sectors, work: &mut u32) -> Progress {
        let (goal, last_sector) = (Waypoint::in_the_open(self.to), sectors.sector_of(self.to));
        if !std::mem::replace(&mut self.has_begun, true) {
            let (start, first) = (Waypoint::in_the_open(self.from), sectors.sector_of(self.from));
            let (sector, obstacles) = sectors.sector(first);
            if obstacles.test(Segment::new(self.from, self.to), work).is_none() {
                return Progress::Found(Vec::new());
            }
            let links = sector.links_from(obstacles, &start, work);
            *work += self.spread(first, &sector.points, &links, Mark { walked: 0, before: None });
            return Progress::Searching;
        }
        let Some(Reverse(key)) = self.open.pop() else { return Progress::Missing };
        let reached = Place { sector: (key >> 16) as u32 & 0x1_ffff, point: key as u16 };
        let walked = std::mem::take(&mut self.mark(reached).walked);
        *work += 2;
        if walked == 0 {
            return Progress::Searching;
        }
        let here = sectors.cross(reached);
        let (points, links) = sectors.links(here);
        *work += self.spread(here.sector, points, links, Mark { walked, before: Some(reached) });
        self.mark(here).walked = 0;
        let point = points[usize::from(here.point)];
        if here.sector != last_sector
            || !point.may_lead_to(&goal)
            || sectors.obstacles.test(Segment::new(point.at, self.to), work).is_some()
        {
            return Progress::Searching;
        }
        let back = std::iter::successors(Some(reached), |&place| self.mark(place).before);
        let at = |it: Place| sectors.sector(it.sector).0.points[usize::from(it.point)].at;
        Progress::Found(back.map(at).collect())
    }
}

/// A route that is being pulled straight.
#[derive(Clone, Debug)]
struct Slack {
    /// From the start on.
    kept: Vec<Vec2>,
    /// The rest, from the goal back.
    ahead: Vec<Vec2>,
}

impl Slack {
    fn step(&mut self, obstacles: &Obstacles, work: &mut u32) -> Progress {
        let (&[.., from], &[.., beyond, next]) = (&self.kept[..], &self.ahead[..]) else {
            return Progress::Found(self.kept.iter().skip(1).rev().copied().collect());
        };
        self.ahead.pop();
        if obstacles.test(Segment::new(from, beyond), work).is_some() {
            self.kept.push(next);
        }
        Progress::Searching
    }
}

/// One search at a time, among structures that stay as they are until it is told otherwise.
#[derive(Clone, Debug)]
pub(crate) struct Pathfinder {
    sectors: Sectors,
    /// From the start, and from the goal.
    fronts: [Front; 2],
    slack: Option<Slack>,
    steps: u32,
}

impl Pathfinder {
    pub fn new(obstacles: Obstacles) -> Self {
        Self { sectors: Sectors::new(obstacles), fronts: Default::default(), slack: None, steps: 0 }
    }

    /// Takes in whether each structure blocks. A search under way must then begin again.
    pub fn set_blocking(&mut self, blocking: impl Iterator<Item = bool>) {
        for (index, blocks) in blocking.enumerate() {
            if self.sectors.obstacles.blocks(index) != blocks {
                self.sectors.set_blocking(index, blocks);
            }
        }
    }

    /// Starts a search between two points on the map.
    pub fn begin(&mut self, from: Vec2, to: Vec2) {
        self.fronts[0].begin(from, to, self.sectors.count());
        self.fronts[1].begin(to, from, self.sectors.count());
        (self.slack, self.steps) = (None, 0);
    }

    /// How many steps the search has taken.
    pub fn steps(&self) -> u32 {
        self.steps
    }

    /// Takes one more, and adds its work, in the units of [`Obstacles::route`].
    pub fn step(&mut self, work: &mut u32) -> Progress {
        self.steps += 1;
        if let Some(slack) = &mut self.slack {
            return slack.step(&self.sectors.obstacles, work);
        }
        let is_backward = self.steps > HEAD_START && self.steps.is_multiple_of(TURNS);
        match self.fronts[usize::from(is_backward)].step(&mut self.sectors, work) {
            Progress::Found(mut ahead) => {
                if is_backward {
                    ahead.reverse();
                }
                ahead.insert(0, self.fronts[0].to);
                self.slack = Some(Slack { kept: vec![self.fronts[0].from], ahead });
                Progress::Searching
            }
            other => other,
        }
    }
}

#[cfg(test)]
mod tests {
    use reenact_math::{Angle, Length, Rng};

    use super::*;
    use crate::Site;

    const MAP: Vec2 = Vec2::metres(70, 40);

    fn search(pathfinder: &mut Pathfinder, from: Vec2, to: Vec2) -> (Option<Vec<Vec2>>, u32) {
        pathfinder.begin(from, to);
        let mut work = 0;
        loop {
            match pathfinder.step(&mut work) {
                Progress::Searching => {}
                Progress::Found(via) => return (Some(via), work),
                Progress::Missing => return (None, work),
            }
        }
    }

    /// Tries every corner of the map from every other.
    fn is_connected(obstacles: &Obstacles, count: usize, from: Vec2, to: Vec2) -> bool {
        let corners = (0..count).flat_map(|cluster| obstacles.outline(cluster).sharp.all());
        let mut unseen: Vec<_> = corners.map(|it| it.at).chain([to]).collect();
        let mut open = vec![from];
        while let Some(here) = open.pop() {
            open.extend(unseen.extract_if(.., |it| obstacles.is_clear(here, *it)));
        }
        !unseen.contains(&to)
    }

    /// Walks a grid of half metres, and so needs no corners.
    fn is_flooded(obstacles: &Obstacles, from: Vec2, to: Vec2) -> bool {
        let snap = |at: Vec2| Vec2::mm(at.x.0 / 500 * 500, at.y.0 / 500 * 500);
        let (mut seen, mut open) = (std::collections::BTreeSet::new(), vec![from]);
        while let Some(here) = open.pop() {
            for (x, y) in [(0, 0), (500, 0), (-500, 0), (0, 500), (0, -500)] {
                let next = (snap(here) + Vec2::mm(x, y)).clamped(Vec2::ZERO, MAP);
                if !seen.contains(&next) && obstacles.is_clear(here, next) {
                    seen.insert(next);
                    open.push(next);
                }
            }
        }
        seen.contains(&snap(to)) && obstacles.is_clear(snap(to), to)
    }

    #[test]
    fn it_finds_a_route_wherever_there_is_one_whatever_it_searched_before() {
        let mut rng = Rng::new(6);
        let mut answers = [0; 2];
        for round in 0..60 {
            // Upright walls on whole metres leave slits that are exactly wide enough.
            let (grain, turn) = if round % 2 == 0 { (1000, 900) } else { (1, 1) };
            let point = |rng: &mut Rng| {
                let [x, y] = [MAP.x, MAP.y].map(|side| rng.range(0..=side.0 / grain) * grain);
                Vec2::mm(x, y)
            };
            let wall = |_| {
                let (from, heading) = (point(&mut rng), rng.range(0..=3599) / turn * turn);
                Site::Wall(Segment::new(from, from + Angle::tenths(heading).vector(Length(4000))))
            };
            let sites: Vec<_> = (0..220).map(wall).collect();
            let among = |blocking: &[bool]| {
                Obstacles::new(MAP, sites.iter().copied().zip(blocking.iter().copied())).unwrap()
            };
            let mut used = Pathfinder::new(among(&[true; 220]));
            for _ in 0..12 {
                let blocking: Vec<_> = sites.iter().map(|_| rng.below(100) > 1).collect();
                let (obstacles, from, to) = (among(&blocking), point(&mut rng), point(&mut rng));
                if !obstacles.is_walkable(from) || !obstacles.is_walkable(to) {
                    continue;
                }
                used.set_blocking(blocking.into_iter());
                let found = search(&mut used, from, to);
                assert_eq!(found, search(&mut Pathfinder::new(obstacles.clone()), from, to));
                let is_open = || {
                    is_connected(&obstacles, sites.len(), from, to)
                        || is_flooded(&obstacles, from, to)
                };
                assert!(found.0.is_some() || !is_open(), "round {round}: {from} to {to}");
                answers[usize::from(found.0.is_some())] += 1;
                if let Some(via) = found.0 {
                    let route = [&[to], &via[..], &[from]].concat();
                    assert!(route.windows(2).all(|leg| obstacles.is_clear(leg[0], leg[1])));
                }
            }
        }
        assert!(answers.iter().all(|&count| count > 20), "{answers:?}");
    }
}
