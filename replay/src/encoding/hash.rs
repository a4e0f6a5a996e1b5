//! The hash of a state.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::from_serde::Typed;
use super::{Leaves, name_field, postcard_hash};
use crate::error::Result;

/// A state's 64-bit hash, in some [`HashScheme`]. Prints as 16 hex digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateHash(pub u64);

impl StateHash {
    /// The first 64 bits of the BLAKE3 hash of `bytes`.
    pub(crate) fn of(bytes: &[u8]) -> Self {
        let first = *blake3::hash(bytes).as_bytes().first_chunk().expect("BLAKE3 gives 32 bytes");
        Self(u64::from_be_bytes(first))
    }
}

impl fmt::Display for StateHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl fmt::Debug for StateHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Hex digits in JSON, whose numbers cannot hold 64 bits; eight plain bytes in a file.
impl Serialize for StateHash {
    #[inline]
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            self.0.to_be_bytes().serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for StateHash {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            let digits = String::deserialize(deserializer)?;
            u64::from_str_radix(&digits, 16).map(Self).map_err(serde::de::Error::custom)
        } else {
            Deserialize::deserialize(deserializer).map(|bytes| Self(u64::from_be_bytes(bytes)))
        }
    }
}

/// How states are hashed. Hashes of two schemes are never compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum HashScheme {
    /// That of format 1: BLAKE3 of the state's postcard bytes.
    Postcard,
    /// That of format 2: XXH3 of the state's leaves and the names and types around them.
    Leaves,
}

impl HashScheme {
    /// The scheme of new recordings.
    pub const CURRENT: Self = Self::Leaves;
}

/// Hashes one state after another, using its buffers again.
#[derive(Debug, Default)]
pub struct StateHasher {
    leaves: Leaves,
    postcard: Vec<u8>,
}

impl StateHasher {
    /// The hash of `state`.
    ///
    /// # Errors
    ///
    /// [`Error::Unstorable`](crate::Error::Unstorable), with the field, if its `Serialize` fails.
    pub fn hash<T: Serialize + ?Sized>(
        &mut self,
        state: &T,
        scheme: HashScheme,
    ) -> Result<StateHash> {
        match scheme {
            HashScheme::Postcard => {
                postcard_hash::hash(state, &mut self.postcard).map_err(|it| name_field(state, it))
            }
            HashScheme::Leaves => self
                .leaves
                .fill(&Typed(state), ())
                .map(|it| it.0)
                .map_err(|it| name_field(state, it)),
        }
    }
}

/// The hash that a recorder would store for `state`.
///
/// # Errors
///
/// As [`StateHasher::hash`].
pub fn hash_state<T: Serialize>(state: &T) -> Result<StateHash> {
    StateHasher::default().hash(state, HashScheme::CURRENT)
}
