//! The terms in which the search describes a match, and how rare it has found each of them.
//!
//! A *fact* is an *attribute* at a *level*: "is burning" at level 1, or "has lost health" at the
//! level of 40 points. A fact weighs more the more seldom its level, or a higher one, has been seen.

use serde::{Deserialize, Serialize};

use super::chance::mix;

pub(super) const LEVELS: usize = 32;
/// What an attribute weighs until it has been counted.
pub(super) const NEW_WEIGHTS: [f32; LEVELS] = [4.0; LEVELS];
/// Added to every count, as a level that was seen once is no rarer than one that was seen twice.
const FEW_SIGHTINGS: f32 = 4.0;
const MOST_BITS: f32 = 16.0;
/// A common fact comes with every other anyway.
const LEAST_BITS_IN_MARK: f32 = 3.0;

/// What sort of thing an attribute says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    /// A row has a variant, a flag or a text, or one of its numbers has fallen to zero.
    Trait,
    /// How large a number or a list is that has grown since the match opened.
    Size,
    /// How far a number or a place has moved since then, or how near a number has come to zero.
    Shift,
    /// How large a number is that is only there at times, within a variant or an event.
    Detail,
    /// How many rows have a trait.
    Crowd,
    /// An event has happened, or has named a row, or an invariant's situation has come up.
    Event,
    /// An event has named a row that has some rare fact.
    Pair,
    /// How late a kind of event has happened, or how old the match is.
    Age,
}

impl Class {
    pub(super) const ALL: [Self; 8] = {
        use Class::{Age, Crowd, Detail, Event, Pair, Shift, Size, Trait};
        [Trait, Size, Shift, Detail, Crowd, Event, Pair, Age]
    };

    /// The class of the attribute that has this key.
    #[inline]
    pub(super) fn of(key: u64) -> Self {
        Self::ALL[(key & 7) as usize]
    }

    /// The key of this class's attribute for `hash`.
    #[inline]
    pub(super) fn key(self, hash: u64) -> u64 {
        hash & !7 | self as u64
    }

    /// What a bit of rarity weighs. It is less where one cause gives several facts at once.
    pub(super) fn factor(self) -> f32 {
        match self {
            Self::Trait | Self::Size | Self::Age => 1.0,
            Self::Shift => 0.6,
            Self::Detail | Self::Crowd | Self::Event | Self::Pair => 0.3,
        }
    }
}

/// An attribute at a level. The attribute is an index into a case's tally, or into the archive.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Fact(u32);

impl Fact {
    #[inline]
    pub(super) fn new(attribute: usize, level: usize) -> Self {
        Self((attribute * LEVELS + level) as u32)
    }

    #[inline]
    pub(super) fn attribute(self) -> usize {
        self.0 as usize / LEVELS
    }

    #[inline]
    pub(super) fn level(self) -> usize {
        self.0 as usize % LEVELS
    }
}

/// The hash of a fact whose level has been made coarse, for pairing it with others.
pub(super) type Mark = u32;

/// The mark of an attribute at a level that has this weight, if that is worth pairing.
#[inline]
pub(super) fn mark(key: u64, level: usize, weight: f32) -> Option<Mark> {
    let class = Class::of(key);
    let level = match (class, level) {
        _ if weight < LEAST_BITS_IN_MARK * class.factor() => return None,
        // That one row has a trait is said by that row's own mark.
        (Class::Detail | Class::Pair, _) | (Class::Crowd, ..2) => return None,
        // A count of rows or a small number matters exactly, and so does a number that has nearly run out.
        (_, ..8) | (Class::Crowd, _) | (Class::Shift, 28..) => level,
        (Class::Age, _) => level - level % 2,
        _ => level - (level - 8) % 3,
    };
    Some(mix(key, level as u64) as Mark)
}

/// Small sizes are exact. Then each doubling has two levels, and from 64 on it has one.
#[inline]
pub(super) fn level_of(size: u32) -> usize {
    (match size {
        0..12 => size,
        12..64 => 2 * size.ilog2() + 5 + (size >> (size.ilog2() - 1) & 1),
        _ => (size.ilog2() + 11).min(LEVELS as u32 - 1),
    }) as usize
}

/// A logarithm that is a little coarse, but the same on every CPU.
#[inline]
fn log2(number: f32) -> f32 {
    number.to_bits() as f32 / (1 << 23) as f32 - 127.0
}

/// The weight of each level of an attribute, from how often each was seen in `chances` chances.
pub(super) fn weights(class: Class, counts: &[f32; LEVELS], chances: f32) -> [f32; LEVELS] {
    let (mut weights, mut at_least) = ([0.0; LEVELS], FEW_SIGHTINGS);
    for level in (0..LEVELS).rev() {
        at_least += counts[level];
        weights[level] = class.factor() * log2((chances + 1.0) / at_least).clamp(0.0, MOST_BITS);
    }
    weights
}
