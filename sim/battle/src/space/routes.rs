//! Shortest walks around a few structures, within a bound on the work.
//!
//! This is A* on the graph of sharp corners that see each other, built only as far as the search needs
//! it. An edge is tested when it is the best one left, and a cluster's corners join the graph
//! when it first blocks an edge. So the work follows what is in the way and not the size of the
//! map, and a sealed town is found sealed from its few outer corners. It grows with the square of
//! the corners, though, so a walk among many is left to the [`Pathfinder`](super::Pathfinder).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use reenact_math::{Length, Segment, Vec2};

use super::Obstacles;
use super::corners::Waypoint;

const START: usize = 0;
const GOAL: usize = 1;

/// What a search may take before it gives up.
#[derive(Clone, Copy)]
struct Allowance {
    corners: usize,
    work: u32,
}

/// Small, since the pathfinder takes over.
const FOR_A_WALK: Allowance = Allowance { corners: 24, work: 1500 };
/// Larger, since the answer is final.
const FOR_A_DETOUR: Allowance = Allowance { corners: 64, work: 4000 };

/// What a bounded search found.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Way {
    /// By these corners, the last one first.
    Open(Vec<Vec2>),
    Closed,
    /// There is too much in between to tell.
    Unknown,
}

struct Node {
    point: Waypoint,
    to_goal: i64,
    /// Once it is reached: how long the way there is, and the node before it.
    reached: Option<(i64, usize)>,
}

impl Node {
    /// Whether a route of this length through it would be its best yet, by more than rounding. A
    /// cluster that joins the graph late can give a shorter way to a corner that has been reached.
    #[inline]
    fn gains_by(&self, least: i64) -> bool {
        self.reached.is_none_or(|(walked, _)| least + 10 < walked + self.to_goal)
    }
}

struct Search<'a> {
    obstacles: &'a Obstacles,
    nodes: Vec<Node>,
    /// Untested edges: the least length of a route through one, and its end and start.
    edges: BinaryHeap<Reverse<(i64, u16, u16)>>,
    /// How much longer than the straight line the walk may be.
    detour: Option<Length>,
    longest: i64,
    allowance: Allowance,
    work: u32,
}

fn length(from: Vec2, to: Vec2) -> i64 {
    from.distance(to).0.into()
}

impl Search<'_> {
    #[inline]
    fn offer(&mut self, from: usize, to: usize) {
        let (start, end) = (&self.nodes[from], &self.nodes[to]);
        let Some((walked, _)) = start.reached else { return };
        if !end.gains_by(walked + start.to_goal) {
            return;
        }
        self.work += 1;
        if start.point.may_lead_to(&end.point) {
            let least = walked + length(start.point.at, end.point.at) + end.to_goal;
            if least <= self.longest {
                self.edges.push(Reverse((least, to as u16, from as u16)));
            }
        }
    }

    /// Adds the corners of a cluster that the walk could use, and says whether it has room.
    fn add_cluster(&mut self, cluster: usize) -> bool {
        let corners = &self.obstacles.outline(cluster).sharp;
        let Some(detour) = self.detour else { return self.add(corners.all()) };
        // Half the short axis of the ellipse that holds every walk of that length.
        let aside = (i64::from(detour.0) * self.longest / 2).isqrt() as i32 + 2;
        let (low, high) =
            Segment::new(self.nodes[START].point.at, self.nodes[GOAL].point.at).bounds();
        self.add(corners.within((low - Vec2::mm(aside, aside), high + Vec2::mm(aside, aside))))
    }

    fn add(&mut self, corners: impl Iterator<Item = Waypoint>) -> bool {
        let ([from, to], old) =
            ([START, GOAL].map(|end| self.nodes[end].point.at), self.nodes.len());
        for point in corners {
            self.work += 1;
            let to_goal = length(point.at, to);
            if length(from, point.at) + to_goal <= self.longest {
                self.nodes.push(Node { point, to_goal, reached: None });
            }
            if self.nodes.len() > 2 + self.allowance.corners || self.work > self.allowance.work {
                return false;
            }
        }
        for new in old..self.nodes.len() {
            (0..old).for_each(|from| self.offer(from, new));
        }
        true
    }

    /// Goes on from a straight line that `blocker` is in the way of.
    fn run(&mut self, blocker: usize) -> Way {
        let mut clusters = vec![self.obstacles.cluster_of(blocker)];
        if !self.add_cluster(clusters[0]) {
            return Way::Unknown;
        }
        while let Some(Reverse((least, to, from))) = self.edges.pop() {
            let (to, from) = (usize::from(to), usize::from(from));
            self.work += 1;
            if self.work > self.allowance.work {
                return Way::Unknown;
            }
            if !self.nodes[to].gains_by(least) {
                continue;
            }
            let line = Segment::new(self.nodes[from].point.at, self.nodes[to].point.at);
            if let Some(blocker) = self.obstacles.test(line, &mut self.work) {
                let cluster = self.obstacles.cluster_of(blocker);
                if !clusters.contains(&cluster) {
                    clusters.push(cluster);
                    if !self.add_cluster(cluster) {
                        return Way::Unknown;
                    }
                }
            } else if to == GOAL {
                let before = |&node: &usize| self.nodes[node].reached.map(|(_, before)| before);
                let back = std::iter::successors(Some(from), before).take_while(|&it| it != START);
                return Way::Open(back.map(|it| self.nodes[it].point.at).collect());
            } else {
                self.nodes[to].reached = Some((least - self.nodes[to].to_goal, from));
                (0..self.nodes.len()).for_each(|next| self.offer(to, next));
            }
        }
        let is_straight = |&cluster: &usize| self.obstacles.outline(cluster).shallow.is_empty();
        if clusters.iter().all(is_straight) { Way::Closed } else { Way::Unknown }
    }
}

impl Obstacles {
    /// The shortest walk that is at most `detour` longer than the straight line. Also gives the
    /// work done, in units of about a hundred instructions, which depends on the geometry alone.
    pub fn route(&self, from: Vec2, to: Vec2, detour: Option<Length>) -> (Way, u32) {
        let mut work = 0;
        let Some(blocker) = self.test(Segment::new(from, to), &mut work) else {
            return (Way::Open(Vec::new()), work);
        };
        if !self.is_walkable(to) {
            return (Way::Closed, work);
        }
        let end = |at, reached| Node { point: Waypoint::in_the_open(at), to_goal: 0, reached };
        let mut nodes = Vec::with_capacity(16);
        nodes.extend([end(from, Some((0, START))), end(to, None)]);
        let mut search = Search {
            obstacles: self,
            nodes,
            edges: BinaryHeap::with_capacity(32),
            detour,
            longest: detour.map_or(i64::MAX, |extra| length(from, to) + i64::from(extra.0)),
            allowance: if detour.is_some() { FOR_A_DETOUR } else { FOR_A_WALK },
            work: work + 15,
        };
        (search.run(blocker), search.work)
    }
}
