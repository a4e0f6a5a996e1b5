//! Who surely sees whom. Sight reaches so far that trying every pair in it would be most of a
//! tick, so a pair is only tried while it is near the edge.

use reenact_math::{Length, Vec2, squared_gap};

use super::Set;
use crate::{Setup, State};

/// How far a fighter may move before its pairs are sorted again.
const LEEWAY: Length = Length(400);
/// Where the anchors of the dead are, out of everyone's sight.
const NOWHERE: Vec2 = Vec2::mm(-1 << 30, -1 << 30);

/// Where a fighter stood when its pairs were last sorted.
#[derive(Clone, Copy, Debug)]
struct Anchor {
    at: Vec2,
    /// The squared distances between anchors within which it surely sees, and may see, another.
    limits: [i64; 2],
}

/// What is known of one fighter's sight.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct View {
    /// Those whom it surely sees, and those whom it may see, which includes the first.
    sees: [Set; 2],
    /// The same for those who see it, so that only the views that change need be visited.
    seen_by: [Set; 2],
    /// Its [`nearby`](crate::Fighter::nearby), as a set.
    pub(crate) nearby: Set,
}

impl View {
    /// Those whom it surely sees, and the others whom it may see.
    #[inline]
    pub(crate) fn sure_and_doubtful(&self) -> (Set, Set) {
        (self.sees[0], self.sees[0] ^ self.sees[1])
    }
}

/// By fighter.
#[derive(Clone, Debug)]
pub(crate) struct Sight {
    anchors: Vec<Anchor>,
    pub(crate) views: Vec<View>,
}

impl Sight {
    /// Takes the smallest and the largest radius, since a fighter is seen when its edge is.
    pub(super) fn new(setup: &Setup, state: &State, [smallest, largest]: [Length; 2]) -> Self {
        let anchors = state.fighters.iter().map(|fighter| {
            let sight = setup.kind(fighter.id).sight_mm;
            let limits = [sight + smallest - LEEWAY * 2, sight + largest + LEEWAY * 2];
            let limits = limits.map(|it| if it < Length::ZERO { -1 } else { it.squared() });
            Anchor { at: NOWHERE, limits }
        });
        Self { anchors: anchors.collect(), views: vec![View::default(); state.fighters.len()] }
    }

    /// Sorts the pairs of those who have moved too far, or have died.
    pub(crate) fn catch_up(&mut self, state: &State) {
        for (index, fighter) in state.fighters.iter().enumerate() {
            let at = if fighter.is_alive() { fighter.at } else { NOWHERE };
            if squared_gap(self.anchors[index].at, at) > LEEWAY.squared() {
                self.sort(index, at);
            }
        }
    }

    #[inline(never)]
    fn sort(&mut self, index: usize, at: Vec2) {
        self.anchors[index].at = at;
        let own = self.anchors[index].limits;
        let living = if at == NOWHERE { &[] } else { &self.anchors[..] };
        let mut sets = Set::sorting(living, |other| {
            let squared = squared_gap(at, other.at);
            [own[0], own[1], other.limits[0], other.limits[1]].map(|limit| squared <= limit)
        });
        sets.iter_mut().for_each(|set| set.put(index, false));
        for nth in 0..2 {
            let (sees, seen_by, views) = (sets[nth], sets[2 + nth], &mut self.views);
            let changed = std::mem::replace(&mut views[index].sees[nth], sees) ^ sees;
            changed.for_each(|other| views[other].seen_by[nth].flip(index));
            let changed = std::mem::replace(&mut views[index].seen_by[nth], seen_by) ^ seen_by;
            changed.for_each(|other| views[other].sees[nth].flip(index));
        }
    }
}
