//! The self-checking frame around every part of a file.

use std::io::{self, Read};

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The most that one block may hold, before or after decompression.
pub(super) const MAX_BLOCK_BYTES: usize = 256 << 20;

/// Kind, length, and a check of those two.
const HEAD_BYTES: usize = 9;
const CHECK_BYTES: usize = 8;

/// What a block holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Kind(pub(super) u8);

impl Kind {
    pub(super) const HEADER: Self = Self(1);
    pub(super) const COMMAND_SHAPE: Self = Self(2);
    pub(super) const STATE_SHAPE: Self = Self(3);
    pub(super) const TICKS: Self = Self(4);
    pub(super) const STATE: Self = Self(5);
    pub(super) const UNFINISHED: Self = Self(6);
    pub(super) const END: Self = Self(7);
    pub(super) const DESYNC: Self = Self(0x81);

    /// Whether a reader that does not know this kind may skip it.
    pub(super) fn is_optional(self) -> bool {
        self.0 & 0x80 != 0
    }
}

pub(super) struct Block {
    pub(super) offset: u64,
    pub(super) kind: Kind,
    /// Head and payload.
    bytes: Vec<u8>,
}

impl Block {
    /// Reads the block at `offset`, where `source` must be. `None` if the file ends first.
    pub(super) fn read(source: &mut dyn Read, offset: u64) -> Result<Option<Self>> {
        let mut bytes = Vec::new();
        if !read_more(source, HEAD_BYTES, &mut bytes)? {
            return Ok(None);
        }
        // Checked before it is trusted, or a flipped bit in it would look like a cut.
        if bytes[5..] != check(&bytes[..5])[..4] {
            return Err(damaged(offset, "its kind and length fail their check"));
        }
        let length = u32::from_le_bytes([bytes[1], bytes[2], bytes[3], bytes[4]]) as usize;
        if length > MAX_BLOCK_BYTES {
            return Err(damaged(offset, "it is past the limit of 256 MiB for a block"));
        }
        if !read_more(source, length + CHECK_BYTES, &mut bytes)? {
            return Ok(None);
        }
        let stored = bytes.split_off(HEAD_BYTES + length);
        if stored != check(&bytes) {
            return Err(damaged(offset, "its contents fail their check"));
        }
        Ok(Some(Self { offset, kind: Kind(bytes[0]), bytes }))
    }

    /// The bytes that it takes in the file.
    pub(super) fn size(&self) -> u64 {
        (self.bytes.len() + CHECK_BYTES) as u64
    }

    pub(super) fn parse<'a, T: Deserialize<'a>>(&'a self) -> Result<T> {
        self.parse_part(&self.bytes[HEAD_BYTES..])
    }

    /// Parses all of `bytes`, which came out of this block.
    pub(super) fn parse_part<'a, T: Deserialize<'a>>(&self, bytes: &'a [u8]) -> Result<T> {
        match postcard::take_from_bytes(bytes) {
            Ok((value, [])) => Ok(value),
            _ => Err(self.damaged("its contents do not follow the format")),
        }
    }

    pub(super) fn damaged(&self, cause: &str) -> Error {
        damaged(self.offset, cause)
    }
}

/// Appends a block to `out`.
pub(super) fn write(out: &mut Vec<u8>, kind: Kind, payload: &impl Serialize) -> Result<()> {
    let payload = to_bytes(payload);
    within_limit(payload.len())?;
    let start = out.len();
    out.push(kind.0);
    out.extend((payload.len() as u32).to_le_bytes());
    let head_check = check(&out[start..]);
    out.extend(&head_check[..4]);
    out.extend(payload);
    let whole_check = check(&out[start..]);
    out.extend(whole_check);
    Ok(())
}

/// Encodes one of the format's own structures.
pub(super) fn to_bytes(part: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(part).expect("the format's own types always encode")
}

pub(super) fn within_limit(size: usize) -> Result<()> {
    if size > MAX_BLOCK_BYTES {
        return Err(Error::Invalid(format!(
            "{size} bytes are past the limit of 256 MiB for a block"
        )));
    }
    Ok(())
}

pub(super) fn damaged(offset: u64, cause: &str) -> Error {
    Error::Damaged { offset, cause: cause.to_owned() }
}

fn check(bytes: &[u8]) -> [u8; CHECK_BYTES] {
    *blake3::hash(bytes).as_bytes().first_chunk().expect("BLAKE3 gives 32 bytes")
}

/// Says whether `count` bytes were there. The buffer grows only as they arrive.
pub(super) fn read_more(
    source: &mut dyn Read,
    count: usize,
    into: &mut Vec<u8>,
) -> io::Result<bool> {
    Ok(source.take(count as u64).read_to_end(into)? == count)
}
