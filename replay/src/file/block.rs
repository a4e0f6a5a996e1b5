//! The self-checking frame around every part of a file.

use std::io::{self, Read, Seek, SeekFrom};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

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
    pub(super) const JOURNAL: Self = Self(8);
    pub(super) const DESYNC: Self = Self(0x81);
    pub(super) const RELAYED_DESYNC: Self = Self(0x82);
    pub(super) const UNREPEATABLE: Self = Self(0x83);
    pub(super) const UNCONFIRMED: Self = Self(0x84);
    pub(super) const DIGESTS: Self = Self(0x85);
    pub(super) const GUESS_SHAPE: Self = Self(0x86);
    pub(super) const DETOURS: Self = Self(0x87);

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
    /// Reads the block at `offset`, where `source` must be. `None` if the file ends first, or
    /// if the block is sound up to `zeros_from`, where the zeros that end the file begin.
    pub(super) fn read(
        source: &mut dyn Read,
        offset: u64,
        zeros_from: u64,
    ) -> Result<Option<Self>> {
        let mut bytes = Vec::new();
        if !read_more(source, HEAD_BYTES, &mut bytes)? {
            return Ok(None);
        }
        // Checked before it is trusted, or a flipped bit in it would look like a cut.
        let head_check = &check(&bytes[..5])[..4];
        if bytes[5..] != *head_check {
            let failed = damaged(offset, "its kind and length fail their check");
            let is_cut =
                is_zeroed(source, &bytes[5..], head_check, zeros_from.saturating_sub(offset + 5))?;
            return if is_cut { Ok(None) } else { Err(failed) };
        }
        let length = u32::from_le_bytes([bytes[1], bytes[2], bytes[3], bytes[4]]) as usize;
        if length > MAX_BLOCK_BYTES {
            return Err(damaged(offset, "it is past the limit of 256 MiB for a block"));
        }
        if !read_more(source, length + CHECK_BYTES, &mut bytes)? {
            return Ok(None);
        }
        let stored = bytes.split_off(HEAD_BYTES + length);
        let whole_check = check(&bytes);
        if stored != whole_check {
            let failed = damaged(offset, "its contents fail their check");
            let written = zeros_from.saturating_sub(offset + bytes.len() as u64);
            return if is_zeroed(source, &stored, &whole_check, written)? {
                Ok(None)
            } else {
                Err(failed)
            };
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
    let start = out.len();
    out.extend([kind.0; HEAD_BYTES]);
    append(out, payload);
    let length = out.len() - start - HEAD_BYTES;
    within_limit(length).inspect_err(|_| out.truncate(start))?;
    out[start + 1..start + 5].copy_from_slice(&(length as u32).to_le_bytes());
    let head_check = check(&out[start..start + 5]);
    out[start + 5..start + HEAD_BYTES].copy_from_slice(&head_check[..4]);
    let whole_check = check(&out[start..]);
    out.extend(whole_check);
    Ok(())
}

pub(super) fn append(out: &mut Vec<u8>, part: &impl Serialize) {
    *out = postcard::to_extend(part, std::mem::take(out))
        .expect("the format's own types always encode");
}

pub(super) fn within_limit(size: usize) -> Result<()> {
    if size > MAX_BLOCK_BYTES {
        return Err(Error::PastLimit { what: "a block of the file", limit: "256 MiB" });
    }
    Ok(())
}

pub(super) fn damaged(offset: u64, cause: &str) -> Error {
    Error::Damaged { offset, cause: cause.to_owned() }
}

/// Whether a check fails only because a power cut left zeros after its first `written` bytes.
fn is_zeroed(rest: &mut dyn Read, stored: &[u8], right: &[u8], written: u64) -> io::Result<bool> {
    let pairs = || stored.iter().zip(right);
    let wrong_bits: u32 = pairs().map(|(stored, right)| (stored ^ right).count_ones()).sum();
    // One wrong bit at the very end of a file is more likely to have been flipped.
    let is_more_than_a_bit = wrong_bits > 1 || read_more(rest, 1, &mut Vec::new())?;
    Ok(is_more_than_a_bit && pairs().zip(0..written).all(|((stored, right), _)| stored == right))
}

/// The offset from which a file of `size` bytes holds nothing but zeros.
pub(super) fn zeros_from(source: &mut (impl Read + Seek), size: u64) -> io::Result<u64> {
    let (mut end, mut chunk) = (size, Vec::new());
    while end > 0 {
        let start = source.seek(SeekFrom::Start(end.saturating_sub(8192)))?;
        chunk.clear();
        read_more(source, (end - start) as usize, &mut chunk)?;
        if let Some(last) = chunk.iter().rposition(|&byte| byte != 0) {
            return Ok(start + last as u64 + 1);
        }
        end = start;
    }
    Ok(0)
}

pub(super) fn check(bytes: &[u8]) -> [u8; CHECK_BYTES] {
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
