//! The matches that the search has kept, as a tree in which each branches off an earlier one.

use std::ops::Range;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::genes::Genes;
use super::scanner::FirstValues;
use crate::encoding::{Packed, Packer};
use crate::error::Result;
use crate::simulation::{AnyCase, AnyGame, Stored, guard};

/// Going on from any tick replays at most this many since the last saved state.
const SEGMENT_TICKS: u32 = 16;

/// Where a match's setup comes from. It is made again when it is needed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Origin {
    /// The generator's.
    Generated(Genes),
    /// That of the recording at this index.
    Recorded(usize),
    /// That of the recording at this index, as this case changed it.
    Varied(usize, u64),
}

impl Origin {
    /// A number that tells the setups apart.
    pub(super) fn number(&self) -> u64 {
        match *self {
            Self::Generated(Genes { case, .. }) | Self::Varied(_, case) => case,
            Self::Recorded(index) => !(index as u64),
        }
    }
}

/// What a match starts from.
#[derive(Clone, Debug)]
pub(super) struct Opening {
    pub(super) setup: Packed,
    pub(super) tick: u32,
    /// Only for a late join or a loaded game.
    pub(super) state: Option<Packed>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Root {
    pub(super) origin: Origin,
    /// Those of the first match that was played from it.
    pub(super) segments: Range<usize>,
    pub(super) first_values: FirstValues,
    /// The cases that have gone on from its matches, with recent ones counting for more.
    pub(super) tries: f32,
    #[serde(skip)]
    pub(super) opening: OnceLock<Opening>,
}

impl Root {
    /// Its share of the recent cases, given the sum of all roots' tries.
    pub(super) fn share_of(&self, tries: f32) -> f32 {
        self.tries / (tries + 50.0)
    }
}

/// The commands of one tick.
#[derive(Clone)]
pub(super) struct Given {
    pub(super) tick: u32,
    pub(super) commands: Packed,
    /// Whether the game refused none of them.
    pub(super) is_obeyed: bool,
}

/// A stretch of one match.
#[derive(Serialize, Deserialize)]
pub(super) struct Segment {
    pub(super) root: usize,
    pub(super) parent: Option<usize>,
    /// It holds the ticks after this one, up to `last`. Its parent may go on past this tick.
    pub(super) after: u32,
    pub(super) last: u32,
    #[serde(skip)]
    pub(super) given: Vec<Given>,
    /// The state at `after`, once a case has needed it.
    #[serde(skip)]
    pub(super) state: OnceLock<Packed>,
}

/// A tick of a kept match.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Spot {
    pub(super) segment: usize,
    pub(super) tick: u32,
}

/// What a case played, and where that branches off.
#[derive(Clone)]
pub(super) struct Branch {
    pub(super) origin: Origin,
    pub(super) parent: Option<usize>,
    pub(super) after: u32,
    pub(super) last: u32,
    pub(super) given: Vec<Given>,
}

impl Branch {
    /// Whether it is a recording as that was played.
    pub(super) fn is_recording(&self) -> bool {
        matches!((&self.origin, self.parent), (Origin::Recorded(_), None))
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct History {
    pub(super) roots: Vec<Root>,
    pub(super) segments: Vec<Segment>,
}

impl History {
    /// Keeps a branch up to `last`, and returns its segments.
    pub(super) fn add(
        &mut self,
        branch: Branch,
        last: u32,
        first_values: FirstValues,
    ) -> Range<usize> {
        let Branch { origin, mut parent, mut after, given, .. } = branch;
        let root = parent.map_or(self.roots.len(), |parent| self.segments[parent].root);
        let (first, mut given) = (self.segments.len(), given.into_iter().peekable());
        while after < last || self.segments.len() == first {
            let last = last.min(after.saturating_add(SEGMENT_TICKS));
            let given = std::iter::from_fn(|| given.next_if(|it| it.tick <= last)).collect();
            self.segments.push(Segment {
                root,
                parent,
                after,
                last,
                given,
                state: OnceLock::new(),
            });
            (parent, after) = (Some(self.segments.len() - 1), last);
        }
        let segments = first..self.segments.len();
        if root == self.roots.len() {
            let (segments, opening) = (segments.clone(), OnceLock::new());
            self.roots.push(Root { origin, segments, first_values, tries: 0.0, opening });
        }
        segments
    }

    /// Forgets the segments that lead to none of `spots`, and renumbers those. A setup that is still
    /// in use keeps its whole first match, and so does every recording, for the sake of its commands.
    pub(super) fn keep_only(&mut self, spots: Vec<&mut Spot>) {
        let mut is_kept = vec![false; self.segments.len()];
        spots.iter().for_each(|spot| is_kept[spot.segment] = true);
        // A parent comes before its children.
        for (index, segment) in self.segments.iter().enumerate().rev() {
            segment.parent.into_iter().for_each(|parent| is_kept[parent] |= is_kept[index]);
        }
        let is_used = |root: &Root| {
            is_kept[root.segments.start] || matches!(root.origin, Origin::Recorded(_))
        };
        let is_root_kept: Vec<bool> = self.roots.iter().map(is_used).collect();
        let new_roots = retain_marked(&mut self.roots, &is_root_kept);
        self.roots.iter().for_each(|root| is_kept[root.segments.clone()].fill(true));
        let new_segments = retain_marked(&mut self.segments, &is_kept);
        for Root { segments, .. } in &mut self.roots {
            *segments = new_segments[segments.start]..new_segments[segments.end - 1] + 1;
        }
        for Segment { root, parent, .. } in &mut self.segments {
            (*root, *parent) = (new_roots[*root], parent.map(|parent| new_segments[parent]));
        }
        spots.into_iter().for_each(|spot| spot.segment = new_segments[spot.segment]);
    }

    /// The spot of `tick` among the segments that [`History::add`] returned.
    pub(super) fn spot(&self, segments: &Range<usize>, tick: u32) -> Spot {
        let before = self.segments[segments.clone()].partition_point(|it| it.last < tick);
        Spot { segment: (segments.start + before).min(segments.end - 1), tick }
    }

    /// The same match some ticks earlier, or its start.
    pub(super) fn back_from(&self, spot: Spot, ticks: u32) -> Spot {
        let tick = spot.tick.saturating_sub(ticks);
        let mut lineage = self.lineage(spot);
        let holder = lineage.find(|it| {
            let segment = &self.segments[it.segment];
            segment.after <= tick || segment.parent.is_none()
        });
        let segment = holder.map_or(spot.segment, |it| it.segment);
        Spot { segment, tick: tick.max(self.segments[segment].after) }
    }

    /// `spot`, and then the spots at which its match left each earlier segment.
    pub(super) fn lineage(&self, spot: Spot) -> impl Iterator<Item = Spot> {
        std::iter::successors(Some(spot), |spot| {
            let Segment { parent, after, .. } = self.segments[spot.segment];
            parent.map(|segment| Spot { segment, tick: after })
        })
    }

    /// The commands of a spot's own segment, up to it.
    pub(super) fn given_until(&self, spot: Spot) -> &[Given] {
        let given = &self.segments[spot.segment].given;
        &given[..given.partition_point(|it| it.tick <= spot.tick)]
    }

    /// The commands that the match of `spot` went on with.
    pub(super) fn given_after(&self, spot: Spot) -> impl Iterator<Item = &Given> {
        let next = |&index: &usize| {
            let next = self.segments.get(index + 1)?;
            (next.parent == Some(index) && next.after == self.segments[index].last)
                .then_some(index + 1)
        };
        let segments = std::iter::successors(Some(spot.segment), next);
        segments.flat_map(|index| &self.segments[index].given).filter(move |it| it.tick > spot.tick)
    }

    /// The commands of a match after the tick `after`, up to `spot`.
    pub(super) fn given_between(&self, after: u32, spot: Spot) -> Vec<&Given> {
        let lineage: Vec<Spot> = self.lineage(spot).take_while(|it| it.tick > after).collect();
        let given = lineage.into_iter().rev().flat_map(|spot| self.given_until(spot));
        given.filter(|it| it.tick > after).collect()
    }

    /// All commands of a match up to `spot`.
    pub(super) fn given_before(&self, spot: Spot) -> Vec<&Given> {
        self.given_between(0, spot)
    }

    pub(super) fn root_of(&self, spot: Spot) -> &Root {
        &self.roots[self.segments[spot.segment].root]
    }
}

/// Gives the new index of each item that is left, at its old index.
fn retain_marked<T>(items: &mut Vec<T>, is_kept: &[bool]) -> Vec<usize> {
    let mut marks = is_kept.iter();
    items.retain(|_| marks.next() == Some(&true));
    let place =
        |next: &mut usize, it: &bool| Some(std::mem::replace(next, *next + usize::from(*it)));
    is_kept.iter().scan(0, place).collect()
}

/// A match with its commands written out, one to a list.
pub(super) fn write_out<'a>(
    game: &dyn AnyGame,
    setup: &Packed,
    given: impl IntoIterator<Item = &'a Given>,
    ticks: u32,
) -> Result<AnyCase> {
    let (mut commands, mut packer) = (Vec::new(), Packer::new("commands"));
    for Given { tick, commands: list, .. } in given {
        let list = guard(*tick, || game.rewrite(Stored::Commands, list, &mut packer))?;
        commands.extend(list.split()?.into_iter().map(|command| (*tick, command)));
    }
    Ok(AnyCase { setup: setup.clone(), ticks, commands, packer })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_match_that_is_kept_is_whole_after_others_are_forgotten() {
        let mut history = History::default();
        let mut add = |case, from: Option<Spot>, last| {
            let after = from.map_or(0, |spot| spot.tick);
            let commands = || Packed::new("commands", &[case]).unwrap();
            let given = (after + 1..=last).map(|tick| Given {
                tick,
                commands: commands(),
                is_obeyed: true,
            });
            let (origin, parent) =
                (Origin::Generated(Genes::new(case)), from.map(|spot| spot.segment));
            let branch = Branch { origin, parent, after, last, given: given.collect() };
            let segments = history.add(branch, last, FirstValues::default());
            history.spot(&segments, last)
        };
        add(1, None, 40);
        let trunk = add(2, None, 40);
        add(3, Some(trunk), 90);
        let mut kept = add(4, Some(Spot { tick: 35, ..trunk }), 80);
        let commands = |history: &History, spot| -> Vec<Packed> {
            history.given_before(spot).into_iter().map(|it| it.commands.clone()).collect()
        };
        let before = commands(&history, kept);
        history.keep_only(vec![&mut kept]);
        assert_eq!((history.roots.len(), history.segments.len()), (1, 6));
        assert_eq!(history.root_of(kept).origin, Origin::Generated(Genes::new(2)));
        assert_eq!((before.len(), commands(&history, kept)), (80, before));
    }
}
