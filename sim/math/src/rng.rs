//! Random numbers that are part of a game's state.

use std::ops::RangeInclusive;

use rand_pcg::Pcg32;
use rand_pcg::rand_core::RngCore;
use serde::{Deserialize, Serialize};

use crate::{Length, Ratio, Vec2};

/// A seeded PCG generator, about 11 bytes when encoded.
///
/// The ranges are our own, because those of `rand` change between releases. None of them draws
/// again on a bad number, so not even a forged state can make one loop.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Rng(Pcg32);

impl Rng {
    /// Stream 0 of `seed`.
    pub fn new(seed: u64) -> Self {
        Self::with_stream(seed, 0)
    }

    /// One of many sequences of a seed, so that bots need not share the rules' numbers.
    pub fn with_stream(seed: u64, stream: u64) -> Self {
        Self(Pcg32::new(seed, stream))
    }

    /// The next 32 bits.
    pub fn next_u32(&mut self) -> u32 {
        self.0.next_u32()
    }

    /// A number from 0 to `bound - 1`, with a bias under 2⁻³²; 0 if `bound` is 0.
    pub fn below(&mut self, bound: u32) -> u32 {
        self.below_wide(bound.into()) as u32
    }

    /// A number in `range`; its start if it is empty.
    pub fn range(&mut self, range: RangeInclusive<i32>) -> i32 {
        let (low, high) = (i64::from(*range.start()), i64::from(*range.end()));
        (low + self.below_wide((high - low + 1).max(0).cast_unsigned()).cast_signed()) as i32
    }

    /// True with probability `odds`.
    pub fn chance(&mut self, odds: Ratio) -> bool {
        self.range(1..=Ratio::ONE.0) <= odds.0
    }

    /// One of `items`, unless there are none.
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below_wide(items.len() as u64) as usize)
    }

    /// An offset of at most `radius`, spread evenly over the disc.
    pub fn offset_within(&mut self, radius: Length) -> Vec2 {
        let squared = self.below_wide(radius.squared().cast_unsigned());
        // One millimetre short, so that rounding cannot carry it over the edge.
        let distance = Length(squared.isqrt().saturating_sub(1) as i32);
        crate::Angle::tenths(self.range(0..=3599)).vector(distance)
    }

    fn below_wide(&mut self, bound: u64) -> u64 {
        ((u128::from(self.0.next_u64()) * u128::from(bound)) >> 64) as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first outputs of the PCG reference implementation's demonstration.
    #[test]
    fn the_sequence_is_pinned() {
        let mut rng = Rng::with_stream(42, 54);
        assert_eq!([(); 3].map(|()| rng.next_u32()), [0xa15c_02b7, 0x7b47_f409, 0xba1d_3330]);
    }

    /// Each draw takes two outputs, and the second (0x7b47f409, 0x83d2f293) gives the high bits.
    #[test]
    fn the_ranges_are_pinned() {
        let mut rng = Rng::with_stream(42, 54);
        assert_eq!((rng.below(1000), rng.range(-100..=99)), (481, 2));
    }

    #[test]
    fn draws_cover_their_range_and_stay_in_it() {
        let mut rng = Rng::new(7);
        let seen: std::collections::BTreeSet<_> = (0..200).map(|_| rng.range(-2..=2)).collect();
        assert!(seen.into_iter().eq(-2..=2));
        assert!((0..2000).all(|_| rng.chance(Ratio::ONE) && !rng.chance(Ratio::ZERO)));
        assert!((0..2000).all(|_| rng.offset_within(Length(9)).length_squared() <= 81));
    }
}
