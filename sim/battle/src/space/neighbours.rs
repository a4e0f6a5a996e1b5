//! The pairs of units that are near enough to touch soon, so that the search for overlapping
//! bodies runs once in several ticks. It finds the same pairs as a search at every tick would.

use std::ops::ControlFlow;

use reenact_math::{Length, Vec2, squared_gap};

use super::{Grid, Shape};
use crate::roster::Roster;
use crate::{Id, Unit};

/// How far a unit may move before the pairs are looked for again.
const LEEWAY: Length = Length(600);
/// A unit is paired with at most this many earlier ones. In a pile, all pairs would cost the square
/// of its size, and with fewer than this a crowd jams at a gate.
const MOST_PAIRS: usize = 10;

#[derive(Clone, Debug)]
pub(crate) struct Neighbours {
    grid: Grid,
    /// Where each unit stood at the last search for `pairs`; empty if those are out of date.
    anchors: Vec<Vec2>,
    /// Each unit's core at full health, which healing can bring it back to.
    full_cores: Vec<Length>,
    /// The later unit first, with the square of the distance within which they can overlap.
    pairs: Vec<(Id, Id, i64)>,
    /// Whether a unit had its fill of pairs at the last tick, so that `pairs` would not pay.
    was_piled: bool,
}

impl Neighbours {
    pub fn new(grid: Grid) -> Self {
        let (anchors, full_cores, pairs) = Default::default();
        Self { grid, anchors, full_cores, pairs, was_piled: false }
    }

    /// Fills `found` with the living pairs that overlap. `may_be_piled` must be true if a grid of
    /// the units as they stand could leave some out: which ones then depends on that very grid.
    pub fn close_pairs(
        &mut self,
        units: &[Unit],
        roster: &Roster,
        may_be_piled: bool,
        found: &mut Vec<(Id, Id)>,
    ) {
        if !may_be_piled && !self.was_piled {
            self.recall(units, roster, found);
            let mut spans = found.iter().zip(found.iter().skip(MOST_PAIRS));
            if spans.all(|(first, last)| first.0 != last.0) {
                return;
            }
            found.clear();
        }
        self.anchors.clear();
        self.search_pile(units, roster, found);
    }

    /// All pairs that overlap, in the order of the later units.
    fn recall(&mut self, units: &[Unit], roster: &Roster, found: &mut Vec<(Id, Id)>) {
        let is_near_anchor = |(unit, anchor): (&Unit, &Vec2)| {
            squared_gap(*anchor, unit.position) <= LEEWAY.squared()
        };
        if self.anchors.is_empty() || !units.iter().zip(&self.anchors).all(is_near_anchor) {
            self.search(units, roster);
        }
        for &(one, other, touching) in &self.pairs {
            let (first, second) = (&units[one.index()], &units[other.index()]);
            let squared = squared_gap(first.position, second.position);
            let cores = || roster.profiles[one].shape.core + roster.profiles[other].shape.core;
            if squared < touching
                && squared < cores().squared()
                && first.is_alive()
                && second.is_alive()
            {
                found.push((one, other));
            }
        }
    }

    fn search(&mut self, units: &[Unit], roster: &Roster) {
        let (Self { grid, anchors, full_cores, pairs, .. }, margin) = (self, LEEWAY * 2);
        let profiles = roster.profiles[..units.len()].iter().skip(full_cores.len());
        full_cores.extend(profiles.map(|it| Shape::new(it.kind, &it.stats, it.stats.health).core));
        grid.clear();
        pairs.clear();
        for unit in units.iter().filter(|unit| unit.is_alive()) {
            let core = full_cores[unit.id.index()];
            let radius = core + roster.largest_core + margin;
            grid.latest_around(unit.position, radius, |other, squared| {
                let touching = core + full_cores[other.index()];
                if squared < (touching + margin).squared() {
                    pairs.push((unit.id, other, touching.squared()));
                }
                ControlFlow::Continue(())
            });
            grid.stack(unit.id, unit.position);
        }
        anchors.clear();
        anchors.extend(units.iter().map(|unit| unit.position));
    }

    /// The first pairs that each unit finds.
    #[inline(never)]
    fn search_pile(&mut self, units: &[Unit], roster: &Roster, found: &mut Vec<(Id, Id)>) {
        self.grid.clear();
        self.was_piled = false;
        for unit in units.iter().filter(|unit| unit.is_alive()) {
            let (core, full) = (roster.profiles[unit.id].shape.core, found.len() + MOST_PAIRS);
            self.grid.latest_around(unit.position, core + roster.largest_core, |other, squared| {
                if squared < (core + roster.profiles[other].shape.core).squared() {
                    found.push((unit.id, other));
                }
                if found.len() < full { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
            self.was_piled |= found.len() == full;
            self.grid.stack(unit.id, unit.position);
        }
    }
}
