//! The pairs of units that are near enough to touch soon, so that the search for overlapping
//! bodies runs once in several ticks. It finds the same pairs as a search at every tick would.

use reenact_math::{Length, Vec2};

use super::{Grid, Shape};
use crate::roster::Roster;
use crate::{Id, Unit};

/// How far a unit may move before the pairs are looked for again.
const LEEWAY: Length = Length(600);

#[derive(Clone, Debug)]
pub(crate) struct Neighbours {
    grid: Grid,
    /// Where each unit stood at the last search; empty if that was good for one tick only.
    anchors: Vec<Vec2>,
    /// Each unit's core at full health, which healing can bring it back to.
    full_cores: Vec<Length>,
    /// The later unit first, with the square of the distance within which they can overlap.
    pairs: Vec<(Id, Id, i64)>,
}

impl Neighbours {
    pub fn new(grid: Grid) -> Self {
        Self { grid, anchors: Vec::new(), full_cores: Vec::new(), pairs: Vec::new() }
    }

    /// Adds to `found` the living pairs that overlap. `may_be_piled` must be true if a grid of
    /// the units as they stand could leave some out: which ones then depends on that very grid.
    pub fn close_pairs(
        &mut self,
        units: &[Unit],
        roster: &Roster,
        may_be_piled: bool,
        found: &mut Vec<(Id, Id)>,
    ) {
        let is_near_anchor =
            |(unit, anchor): (&Unit, &Vec2)| anchor.is_within(LEEWAY, unit.position);
        let is_good = !may_be_piled
            && !self.anchors.is_empty()
            && units.iter().zip(&self.anchors).all(is_near_anchor);
        if !is_good {
            self.search(units, roster, if may_be_piled { Length::ZERO } else { LEEWAY * 2 });
        }
        for &(one, other, touching) in &self.pairs {
            let (first, second) = (&units[one.index()], &units[other.index()]);
            let squared = (first.position - second.position).length_squared();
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

    fn search(&mut self, units: &[Unit], roster: &Roster, margin: Length) {
        let Self { grid, anchors, full_cores, pairs } = self;
        let profiles = roster.profiles[..units.len()].iter().skip(full_cores.len());
        full_cores.extend(profiles.map(|it| Shape::new(it.kind, &it.stats, it.stats.health).core));
        grid.clear();
        pairs.clear();
        for unit in units.iter().filter(|unit| unit.is_alive()) {
            let core = full_cores[unit.id.index()];
            grid.around(unit.position, core + roster.largest_core + margin, |other, squared| {
                let touching = core + full_cores[other.index()];
                if squared < (touching + margin).squared() {
                    pairs.push((unit.id, other, touching.squared()));
                }
            });
            grid.insert(unit.id, unit.position);
        }
        anchors.clear();
        if margin > Length::ZERO {
            anchors.extend(units.iter().map(|unit| unit.position));
        }
    }
}
