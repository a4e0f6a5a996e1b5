//! The hash of a whole match.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::encoding::StateHash;

/// A 256-bit chain over every command and state hash up to a tick. Prints as 64 hex digits.
///
/// It has a link for each tick, so it does not depend on how ticks fall into blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MatchHash(pub [u8; 32]);

impl MatchHash {
    pub(crate) fn start(tick: u32, state: StateHash) -> Self {
        let mut hasher = blake3::Hasher::new();
        Self(hasher.update(&tick.to_le_bytes()).update(&state.0.to_be_bytes()).finalize().into())
    }

    pub(crate) fn link(&mut self, state: StateHash, commands: &[u8]) {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&self.0).update(&state.0.to_be_bytes()).update(commands);
        self.0 = hasher.finalize().into();
    }
}

impl fmt::Display for MatchHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        blake3::Hash::from_bytes(self.0).fmt(f)
    }
}
