//! The hash of a whole match.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::encoding::StateHash;

/// A 256-bit hash of every command and state hash up to a tick. Prints as 64 hex digits.
///
/// It does not depend on how ticks fall into blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MatchHash(pub [u8; 32]);

/// Works out a [`MatchHash`], tick by tick.
#[derive(Clone)]
pub(super) struct Chain {
    hasher: blake3::Hasher,
    /// Bytes that wait for the hasher, which is quicker on many at once.
    waiting: Vec<u8>,
    /// Format 1 hashes anew for each tick, which takes longer than hashing a small state.
    has_links: bool,
}

impl Chain {
    pub(super) fn start(format_version: u16, tick: u32, state: StateHash) -> Self {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&tick.to_le_bytes()).update(&state.0.to_be_bytes());
        Self { hasher, waiting: Vec::new(), has_links: format_version == 1 }
    }

    #[inline]
    pub(super) fn add(&mut self, state: StateHash, commands: &[u8]) {
        if self.has_links {
            let before = self.hash();
            self.hasher.reset().update(&before.0).update(&state.0.to_be_bytes()).update(commands);
            return;
        }
        self.waiting.extend(state.0.to_be_bytes());
        self.waiting.extend((commands.len() as u32).to_le_bytes());
        if !commands.is_empty() {
            self.waiting.extend_from_slice(commands);
        }
    }

    /// Takes in what is waiting, so that [`Chain::hash`] need not do that each time.
    pub(super) fn settle(&mut self) -> MatchHash {
        self.hasher.update(&self.waiting);
        self.waiting.clear();
        self.hash()
    }

    pub(super) fn hash(&self) -> MatchHash {
        MatchHash(match self.waiting.is_empty() {
            true => self.hasher.finalize().into(),
            false => self.hasher.clone().update(&self.waiting).finalize().into(),
        })
    }
}

impl fmt::Display for MatchHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        blake3::Hash::from_bytes(self.0).fmt(f)
    }
}
