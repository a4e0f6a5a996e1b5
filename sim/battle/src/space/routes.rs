//! Shortest walks around structures.
//!
//! This is A* on the graph of corners that see each other, built only as far as the search needs
//! it. An edge is tested when it is the best one left, and a cluster's corners join the graph
//! when it first blocks an edge. So the work follows what is in the way and not the size of the
//! map, a sealed town is found sealed from its few outer corners, and nothing is kept between
//! searches that a restored battle would lack.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use reenact_math::{Length, Segment, Vec2};

use super::Obstacles;
use crate::limits;

const START: usize = 0;
const GOAL: usize = 1;

struct Node {
    at: Vec2,
    /// Zero for the start and the goal.
    normals: [Vec2; 2],
    to_goal: i64,
    /// Once it is reached: how long the way there is, and the node before it.
    reached: Option<(i64, usize)>,
}

impl Node {
    /// Whether a taut string could pass this corner in `direction`, give or take the berth.
    fn is_grazed_by(&self, direction: Vec2) -> bool {
        const TOLERANCE: i64 = 300 * 1000;
        let [one, other] = self.normals.map(|normal| normal.dot(direction));
        one.min(other) <= TOLERANCE && one.max(other) >= -TOLERANCE
    }
}

struct Search {
    nodes: Vec<Node>,
    /// Untested edges: the least length of a route through one, and its end and start.
    edges: BinaryHeap<Reverse<(i64, usize, usize)>>,
    longest: i64,
    work: u32,
}

fn length(from: Vec2, to: Vec2) -> i64 {
    from.distance(to).0.into()
}

impl Search {
    fn offer(&mut self, from: usize, to: usize) {
        let (start, end) = (&self.nodes[from], &self.nodes[to]);
        let (Some((walked, _)), None) = (start.reached, end.reached) else { return };
        self.work += 1;
        if start.is_grazed_by(end.at - start.at) && end.is_grazed_by(end.at - start.at) {
            let least = walked + length(start.at, end.at) + end.to_goal;
            if least <= self.longest {
                self.edges.push(Reverse((least, to, from)));
            }
        }
    }

    fn add(&mut self, at: Vec2, normals: [Vec2; 2]) {
        self.work += 1;
        let to_goal = length(at, self.nodes[GOAL].at);
        if self.nodes.len() < limits::CORNERS
            && length(self.nodes[START].at, at) + to_goal <= self.longest
        {
            let new = self.nodes.len();
            self.nodes.push(Node { at, normals, to_goal, reached: None });
            (0..new).for_each(|from| self.offer(from, new));
        }
    }

    fn run(&mut self, obstacles: &Obstacles) -> Option<Vec<Vec2>> {
        let mut clusters = BTreeSet::new();
        self.offer(START, GOAL);
        while let Some(Reverse((least, to, from))) = self.edges.pop() {
            if self.nodes[to].reached.is_some() {
                continue;
            }
            let line = Segment::new(self.nodes[from].at, self.nodes[to].at);
            self.work = self.work.saturating_add(work_of(line)).min(1 << 30);
            if let Some(blocker) = obstacles.blocker(line) {
                let cluster = obstacles.cluster_of(blocker);
                if clusters.insert(cluster) {
                    obstacles.corners_of(cluster).iter().for_each(|it| self.add(it.at, it.normals));
                }
            } else if to == GOAL {
                let before = |&node: &usize| self.nodes[node].reached.map(|(_, before)| before);
                let back = std::iter::successors(Some(from), before);
                return Some(
                    back.take_while(|&it| it != START).map(|it| self.nodes[it].at).collect(),
                );
            } else {
                self.nodes[to].reached = Some((least - self.nodes[to].to_goal, from));
                (0..self.nodes.len()).for_each(|next| self.offer(to, next));
            }
        }
        None
    }
}

/// What testing a line counts as, in units of about a hundred instructions.
fn work_of(line: Segment) -> u32 {
    let run = line.to - line.from;
    5 + (run.x.0.unsigned_abs() + run.y.0.unsigned_abs()) / 8192
}

impl Obstacles {
    /// The corners of the shortest walk, last one first, if one is at most `detour` longer than
    /// the straight line. Also gives the work done, which depends on the geometry alone.
    pub fn route(&self, from: Vec2, to: Vec2, detour: Option<Length>) -> (Option<Vec<Vec2>>, u32) {
        if self.is_clear(from, to) {
            return (Some(Vec::new()), work_of(Segment::new(from, to)));
        }
        let end = |at, reached| Node { at, normals: [Vec2::ZERO; 2], to_goal: 0, reached };
        let mut search = Search {
            nodes: vec![end(from, Some((0, START))), end(to, None)],
            edges: BinaryHeap::new(),
            longest: detour.map_or(i64::MAX, |extra| length(from, to) + i64::from(extra.0)),
            work: 20,
        };
        (search.run(self), search.work)
    }
}
