//! Keeps bodies apart. All pushes come from where the units stood before anyone moved.
//!
//! Whoever walks goes round whoever stands. Of two friends who both walk, the one with less of
//! its way left goes first; since that puts them all in one order, somebody always advances and
//! a gateway cannot jam.

use std::cmp::Ordering;

use reenact_math::{Angle, Length, Vec2};

use crate::space::{Grid, Neighbours};
use crate::{Battle, Id, Phase};

/// What one unit means to do this tick, and what the crowd does to it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stride {
    /// Zero for a unit that stands.
    pub step: Vec2,
    /// The length of that step.
    pub length: Length,
    /// How much of its way is left.
    pub remaining: Length,
    pub push: Vec2,
    /// Whether it had to give way to a body, and whether to an enemy's.
    pub jostled: bool,
    pub opposed: bool,
}

impl Stride {
    pub fn walks(&self) -> bool {
        self.length > Length::ZERO
    }
}

#[derive(Clone, Debug)]
pub(super) struct Crowd {
    neighbours: Neighbours,
    /// One for each unit.
    pub strides: Vec<Stride>,
    pairs: Vec<(Id, Id)>,
}

impl Crowd {
    pub fn new(grid: Grid) -> Self {
        Self { neighbours: Neighbours::new(grid), strides: Vec::new(), pairs: Vec::new() }
    }
}

impl Battle {
    /// Adds to every stride the pushes of the bodies that it overlaps.
    pub(super) fn jostle(&mut self) {
        // Nobody has moved since the last tick's context was built.
        let may_be_piled = !self.scratch.context.is_whole;
        let Crowd { neighbours, pairs, .. } = &mut self.scratch.crowd;
        neighbours.close_pairs(&self.state.units, &self.roster, may_be_piled, pairs);
        while let Some((one, other)) = self.scratch.crowd.pairs.pop() {
            self.part(one, other);
        }
    }

    fn part(&mut self, one: Id, other: Id) {
        let mut apart = self.state.units[one].position - self.state.units[other].position;
        let distance = apart.length();
        let overlap = self.spacing(one, other) - distance;
        if overlap <= Length::ZERO
            || self.files_through(one, other)
            || self.files_through(other, one)
        {
            return;
        }
        if apart == Vec2::ZERO {
            apart = Angle::tenths(self.roster.profiles[one].quirk as i32).vector(Length(1000));
        }
        let scale = if distance < Length(100) { apart.length() } else { distance };
        let are_enemies = self.roster.profiles[one].team != self.roster.profiles[other].team;
        let precedence = self.precedence(one, other, are_enemies);
        let depth = overlap / if precedence == Ordering::Equal { 4 } else { 2 } + Length(1);
        for (id, away, yields) in
            [(one, apart, precedence.is_le()), (other, -apart, precedence.is_ge())]
        {
            let stride = &mut self.scratch.crowd.strides[id.index()];
            if yields {
                stride.push += away.scaled(depth.0.into(), scale.0.into());
                if stride.step.dot(away) < 0 {
                    let aside =
                        if away.cross(stride.step) >= 0 { away.left() } else { -away.left() };
                    stride.push += aside.scaled(stride.length.0.into(), scale.0.into());
                    stride.opposed |= are_enemies;
                }
                stride.jostled = true;
            }
        }
    }

    /// Whether `one` has been held up for so long that its standing friend lets it through.
    #[inline(always)]
    fn files_through(&self, one: Id, friend: Id) -> bool {
        let Some(motion) = &self.state.units[one].motion else { return false };
        motion.squeeze > Length::ZERO
            && self.scratch.crowd.strides[one.index()].walks()
            && !self.scratch.crowd.strides[friend.index()].walks()
            && self.are_allies(one, friend)
            && !(motion.purpose.is_chase() && self.state.units[friend].phase == Phase::Engaged)
    }

    /// `Greater` if `one` keeps its course and `other` gives way; `Equal` if both give way.
    fn precedence(&self, one: Id, other: Id, are_enemies: bool) -> Ordering {
        let strides = [one, other].map(|id| &self.scratch.crowd.strides[id.index()]);
        let [is_troop, other_is_troop] = [one, other].map(|id| self.team(id).is_some());
        is_troop.cmp(&other_is_troop).then_with(|| match strides.map(Stride::walks) {
            [true, true] if are_enemies => Ordering::Equal,
            [true, true] => (strides[1].remaining, other).cmp(&(strides[0].remaining, one)),
            [false, false] => {
                let stands_fast = |id: Id| self.state.units[id].stands_fast();
                stands_fast(one).cmp(&stands_fast(other))
            }
            [walks, other_walks] => other_walks.cmp(&walks),
        })
    }
}
