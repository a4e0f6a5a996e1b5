//! A spatial index for a few hundred things: which of them lie in each column and each row.

use std::ops::{BitAnd, BitOr, BitXor};

use reenact_math::{Length, Segment, Vec2};

use crate::setup::{MAX_FIGHTERS, MAX_WALLS};

const WORDS: usize = 4;
const _: () = assert!(MAX_FIGHTERS <= 64 * WORDS && MAX_WALLS <= 64 * WORDS);
/// Strips are 2¹⁰ mm, about 1 m, wide. A wider map wraps around.
const STRIP_BITS: u32 = 10;
const STRIPS: usize = 128;

/// Indices of fighters or of walls. It yields them in rising order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Set([u64; WORDS]);

impl Set {
    #[inline]
    pub(crate) fn put(&mut self, index: usize, is_in: bool) {
        let word = &mut self.0[index / 64 % WORDS];
        *word = *word & !(1 << (index % 64)) | u64::from(is_in) << (index % 64);
    }

    #[inline]
    pub(super) fn flip(&mut self, index: usize) {
        self.0[index / 64 % WORDS] ^= 1 << (index % 64);
    }

    /// The members that pass `test`, which is asked in rising order.
    #[inline(always)]
    pub(crate) fn keeping(mut self, mut test: impl FnMut(usize) -> bool) -> Self {
        for (nth, word) in self.0.iter_mut().enumerate() {
            let mut left = *word;
            while left != 0 {
                let bit = left.trailing_zeros() as usize;
                left &= left - 1;
                *word ^= u64::from(!test(64 * nth + bit)) << bit;
            }
        }
        self
    }

    /// For each of `N` tests, the set of the `items` that pass it.
    #[inline(always)]
    pub(crate) fn sorting<T, const N: usize>(
        items: &[T],
        tests: impl Fn(&T) -> [bool; N],
    ) -> [Self; N] {
        let mut sets = [Self::default(); N];
        for (nth, items) in items.chunks(64).enumerate() {
            let words = items.iter().rev().fold([0; N], |words: [u64; N], item| {
                let passes = tests(item);
                std::array::from_fn(|test| words[test] << 1 | u64::from(passes[test]))
            });
            sets.iter_mut().zip(words).for_each(|(set, word)| set.0[nth] = word);
        }
        sets
    }

    #[inline]
    pub(crate) fn has(&self, index: usize) -> bool {
        self.0[index / 64 % WORDS] >> (index % 64) & 1 == 1
    }
}

impl Iterator for Set {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let (nth, word) = self.0.iter_mut().enumerate().find(|(_, word)| **word != 0)?;
        let bit = word.trailing_zeros() as usize;
        *word &= *word - 1;
        Some(64 * nth + bit)
    }

    /// Unlike `next`, this passes each word once.
    #[inline(always)]
    fn fold<T, F: FnMut(T, usize) -> T>(self, mut result: T, mut step: F) -> T {
        for (nth, mut word) in self.0.into_iter().enumerate() {
            while word != 0 {
                result = step(result, 64 * nth + word.trailing_zeros() as usize);
                word &= word - 1;
            }
        }
        result
    }
}

macro_rules! word_by_word {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Set {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Self(std::array::from_fn(|nth| self.0[nth].$method(other.0[nth])))
            }
        }
    )*};
}

word_by_word!(BitAnd bitand, BitOr bitor, BitXor bitxor);

/// The columns, and the rows.
#[derive(Clone, Debug)]
pub(super) struct Strips([Vec<Set>; 2]);

impl Default for Strips {
    fn default() -> Self {
        Self([(); 2].map(|()| vec![Set::default(); STRIPS]))
    }
}

#[inline]
fn span(low: Length, high: Length) -> impl Iterator<Item = usize> {
    let (first, last) = (low.0 >> STRIP_BITS, high.0 >> STRIP_BITS);
    (first..last + 1).take(STRIPS).map(|strip| strip.cast_unsigned() as usize % STRIPS)
}

impl Strips {
    /// Enters the box that has this diagonal.
    pub(super) fn insert(&mut self, index: usize, diagonal: Segment) {
        let (low, high) = diagonal.bounds();
        span(low.x, high.x).for_each(|column| self.0[0][column].put(index, true));
        span(low.y, high.y).for_each(|row| self.0[1][row].put(index, true));
    }

    /// Enters a point, or takes it out again.
    pub(super) fn toggle(&mut self, index: usize, at: Vec2) {
        for (strips, along) in self.0.iter_mut().zip([at.x, at.y]) {
            strips[(along.0 >> STRIP_BITS).cast_unsigned() as usize % STRIPS].flip(index);
        }
    }

    /// All that may be within `range` of the box around `path`.
    #[inline]
    pub(super) fn near(&self, path: Segment, range: Length) -> Set {
        let (low, high) = path.bounds();
        let all = |strips: &[Set], low: Length, high: Length| {
            span(low - range, high + range).fold(Set::default(), |all, strip| all | strips[strip])
        };
        all(&self.0[0], low.x, high.x) & all(&self.0[1], low.y, high.y)
    }
}
