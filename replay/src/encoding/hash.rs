//! The hash of a state's bytes.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::encode_into;
use crate::error::Result;

/// The first 64 bits of the BLAKE3 hash of a state's postcard bytes. Prints as 16 hex digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateHash(pub u64);

impl StateHash {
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

/// The hash that a recorder would store for `state`.
pub fn hash_state<T: Serialize>(state: &T) -> Result<StateHash> {
    let mut bytes = Vec::new();
    encode_into("state", state, &mut bytes)?;
    Ok(StateHash::of(&bytes))
}
