//! Which structures touch, so that a route goes round them as one.

use std::sync::OnceLock;

use super::corners::Outline;
use super::tiles::{Bounds, Tiles, overlap};

/// A cluster goes by the index of one of its structures.
#[derive(Clone, Debug)]
pub(super) struct Clusters {
    /// Each structure's cluster.
    pub of: Vec<usize>,
    /// The structures, by cluster and then by index.
    members: Vec<usize>,
    /// Each cluster's corners, once a route has needed them.
    pub outlines: Vec<OnceLock<Outline>>,
}

fn root(parents: &mut [usize], mut member: usize) -> usize {
    while parents[member] != member {
        parents[member] = parents[parents[member]];
        member = parents[member];
    }
    member
}

impl Clusters {
    /// Joins those of the `boxes` in `tiles` that overlap.
    pub fn new(boxes: &[Bounds], tiles: &Tiles) -> Self {
        let mut parents: Vec<usize> = (0..boxes.len()).collect();
        for pile in tiles.piles() {
            for (position, one) in pile.clone().enumerate() {
                let earlier = pile.clone().take(position);
                for other in earlier.filter(|&it| overlap(boxes[one], boxes[it])) {
                    let joined = root(&mut parents, one);
                    parents[joined] = root(&mut parents, other);
                }
            }
        }
        let of: Vec<_> = (0..boxes.len()).map(|index| root(&mut parents, index)).collect();
        let mut members: Vec<usize> = (0..boxes.len()).collect();
        members.sort_by_key(|&index| of[index]);
        Self { of, members, outlines: vec![OnceLock::new(); boxes.len()] }
    }

    /// A cluster's structures, in order.
    pub fn members(&self, cluster: usize) -> &[usize] {
        let onward = &self.members[self.members.partition_point(|&it| self.of[it] < cluster)..];
        &onward[..onward.partition_point(|&it| self.of[it] == cluster)]
    }
}
