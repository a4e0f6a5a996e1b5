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
    /// Format 1 hashes anew for each tick, which takes longer than hashing a small state.
    has_links: bool,
}

impl Chain {
    pub(super) fn start(format_version: u16, tick: u32, state: StateHash) -> Self {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&tick.to_le_bytes()).update(&state.0.to_be_bytes());
        Self { hasher, has_links: format_version == 1 }
    }

    pub(super) fn add(&mut self, state: StateHash, commands: &[u8]) {
        let mut head = [0; 12];
        head[..8].copy_from_slice(&state.0.to_be_bytes());
        head[8..].copy_from_slice(&(commands.len() as u32).to_le_bytes());
        if self.has_links {
            let before = self.hash();
            self.hasher.reset().update(&before.0).update(&head[..8]);
        } else {
            self.hasher.update(&head);
        }
        if !commands.is_empty() {
            self.hasher.update(commands);
        }
    }

    pub(super) fn hash(&self) -> MatchHash {
        MatchHash(self.hasher.finalize().into())
    }
}

impl fmt::Display for MatchHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        blake3::Hash::from_bytes(self.0).fmt(f)
    }
}
