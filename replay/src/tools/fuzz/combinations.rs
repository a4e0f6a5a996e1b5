//! Which facts the search has seen together, so that it can go on from moments that have new pairs.
//!
//! Rare facts lead the search deep, but once one is common nothing holds on to it. A pair stays new
//! until it is seen, so this makes the search try each hard-won fact with every other, at every
//! kind of event. There are millions of pairs, so each is one bit of a table, found by its hash.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::chance::mix;
use super::facts::Mark;

const WORDS: usize = 16;
const SLOTS: usize = 1 << 15;
/// A fuller table would take too many new pairs for known ones, so it starts again.
const MOST_PAIRS: u64 = (64 * WORDS * SLOTS / 8) as u64;
/// Bounds the memory for a long recording of a large state.
const MOST_MARKS_PER_CASE: usize = 1 << 18;

/// Marks, each as one bit.
type Set = [u64; WORDS];

/// For each occasion and mark, the marks that came with it.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Combinations {
    slots: Vec<Set>,
    pairs: u64,
}

/// A moment that had a pair of facts which no earlier round has had.
pub(super) struct Sighting {
    pub(super) tick: u32,
    /// The kind of event, unless it is the state alone.
    pub(super) occasion: Option<u64>,
    marks: Range<usize>,
}

/// Those of one case.
#[derive(Default)]
pub(super) struct Sightings {
    list: Vec<Sighting>,
    marks: Vec<Mark>,
}

/// What was new in one case.
#[derive(Default)]
pub(super) struct Novelty<'a> {
    pub(super) pairs: u64,
    /// The moment with the most new pairs, and how many those were.
    pub(super) best: Option<(&'a Sighting, u32)>,
}

impl Sightings {
    /// Keeps a moment with these marks, if `known` lacks a pair of them.
    pub(super) fn offer(
        &mut self,
        known: &Combinations,
        (tick, occasion): (u32, Option<u64>),
        marks: [&[Mark]; 2],
    ) {
        let start = self.marks.len();
        marks.iter().for_each(|part| self.marks.extend_from_slice(part));
        if start < MOST_MARKS_PER_CASE && known.lacks_a_pair(occasion, &self.marks[start..]) {
            self.list.push(Sighting { tick, occasion, marks: start..self.marks.len() });
        } else {
            self.marks.truncate(start);
        }
    }
}

impl Combinations {
    fn lacks_a_pair(&self, occasion: Option<u64>, marks: &[Mark]) -> bool {
        let set = set_of(marks);
        let lacks_one = |known: &Set| (0..WORDS).fold(0, |new, at| new | set[at] & !known[at]) != 0;
        marks.iter().any(|mark| self.slots.get(slot_of(occasion, *mark)).is_none_or(lacks_one))
    }

    pub(super) fn learn<'a>(&mut self, sightings: &'a Sightings) -> Novelty<'a> {
        if self.slots.is_empty() || self.pairs > MOST_PAIRS {
            *self = Self { slots: vec![[0; WORDS]; SLOTS], pairs: 0 };
        }
        let mut novelty = Novelty::default();
        for sighting in &sightings.list {
            let marks = &sightings.marks[sighting.marks.clone()];
            let (set, mut pairs) = (set_of(marks), 0);
            for mark in marks {
                let known = &mut self.slots[slot_of(sighting.occasion, *mark)];
                for at in 0..WORDS {
                    let new = set[at] & !known[at];
                    if new != 0 {
                        known[at] |= new;
                        pairs += new.count_ones();
                    }
                }
            }
            novelty.pairs += u64::from(pairs);
            if pairs > novelty.best.map_or(0, |best| best.1) {
                novelty.best = Some((sighting, pairs));
            }
        }
        self.pairs += novelty.pairs;
        novelty
    }
}

#[inline]
fn set_of(marks: &[Mark]) -> Set {
    let mut set = [0; WORDS];
    marks.iter().for_each(|mark| set[*mark as usize / 64 % WORDS] |= 1 << (mark % 64));
    set
}

#[inline]
fn slot_of(occasion: Option<u64>, mark: Mark) -> usize {
    mix(occasion.unwrap_or(0), mark.into()) as usize % SLOTS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_facts_are_new_together_and_at_another_event() {
        let mut known = Combinations::default();
        let mut is_new = |occasion, marks: &[Mark]| {
            let mut sightings = Sightings::default();
            sightings.offer(&known, (1, occasion), [marks, &[]]);
            known.learn(&sightings).best.is_some()
        };
        assert!(is_new(None, &[1, 2]) && is_new(None, &[2, 3]));
        assert!(!is_new(None, &[2, 1]) && !is_new(None, &[3]));
        assert!(is_new(None, &[1, 3]) && !is_new(None, &[1, 2, 3]));
        assert!(is_new(Some(7), &[1, 2]) && !is_new(Some(7), &[1, 2]));
    }
}
