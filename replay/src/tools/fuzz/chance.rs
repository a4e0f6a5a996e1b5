//! The search's own random numbers and hashes, which are the same in every process.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use rand_pcg::Pcg32;
use rand_pcg::rand_core::RngCore;

pub(super) struct Chance(Pcg32);

impl Chance {
    /// The numbers of one case, for one purpose.
    pub(super) fn new(seed: u64, case: u64, purpose: &str) -> Self {
        Self(Pcg32::new(mix(mix(seed, 1), case), hash_text(purpose)))
    }

    /// From 0 to `bound - 1`, or 0 if `bound` is 0.
    pub(super) fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.0.next_u32()) * bound as u128) >> 32) as usize
    }

    /// From 0 to just under 1.
    pub(super) fn fraction(&mut self) -> f32 {
        self.below(1 << 24) as f32 / (1 << 24) as f32
    }

    pub(super) fn one_in(&mut self, times: usize) -> bool {
        self.below(times) == 0
    }

    /// From 1 to `most`, with each order of magnitude as likely as the next.
    pub(super) fn any_size(&mut self, most: u32) -> u32 {
        let least = 1 << self.below(most.max(1).ilog2() as usize + 1);
        (least + self.below(least as usize) as u32).min(most.max(1))
    }

    pub(super) fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len()))
    }

    /// One of a few written-out alternatives.
    pub(super) fn among<T: Copy, const N: usize>(&mut self, items: [T; N]) -> T {
        items[self.below(N)]
    }
}

#[inline]
pub(super) fn mix(left: u64, right: u64) -> u64 {
    let product =
        u128::from(left ^ 0x9e37_79b9_7f4a_7c15) * u128::from(right ^ 0xd6e8_feb8_6659_fd93);
    (product as u64) ^ (product >> 64) as u64
}

pub(crate) fn hash_text(text: &str) -> u64 {
    let word = |bytes: &[u8]| bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
    text.as_bytes().chunks(8).fold(0, |hash, bytes| mix(hash, word(bytes)))
}

/// For keys that are hashes already.
#[derive(Default)]
pub(super) struct Prehashed(u64);

pub(super) type HashedMap<V> = HashMap<u64, V, BuildHasherDefault<Prehashed>>;

impl Hasher for Prehashed {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |hash, &byte| mix(hash, byte.into()));
    }

    #[inline]
    fn write_u64(&mut self, key: u64) {
        // An attribute keeps its class in its lowest bits, which a table would index by.
        self.0 = key.rotate_right(16);
    }
}
