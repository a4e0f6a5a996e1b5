//! Encoding a state, and hashing those bytes.

use std::fmt;

use postcard::ser_flavors::Flavor;
use serde::{Deserialize, Serialize};

use super::shape::Shape;
use crate::{Error, Result};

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

/// Replaces `bytes` with the encoding of `value`, which errors call `root`.
pub(crate) fn encode_into<T: Serialize + ?Sized>(
    root: &str,
    value: &T,
    bytes: &mut Vec<u8>,
) -> Result<()> {
    bytes.clear();
    postcard::serialize_with_flavor(value, Append(bytes)).map_err(|error| {
        // postcard drops the text of errors, and tracing meets the same one with its path.
        let unnamed = Error::Unstorable { path: root.to_owned(), cause: error.to_string() };
        Shape::default().trace(root, value).err().unwrap_or(unnamed)
    })
}

/// postcard's own `AllocVec` cannot reuse a buffer.
struct Append<'a>(&'a mut Vec<u8>);

impl Flavor for Append<'_> {
    type Output = ();

    #[inline(always)]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    #[inline(always)]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        // Nearly every call is a short varint, for which a call to `memcpy` is most of the cost.
        match *bytes {
            [a] => self.0.push(a),
            [a, b] => self.0.extend_from_slice(&[a, b]),
            [a, b, c] => self.0.extend_from_slice(&[a, b, c]),
            _ => self.0.extend_from_slice(bytes),
        }
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}
