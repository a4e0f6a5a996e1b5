//! Steps through untrusted postcard bytes, within bounds.

use serde::Deserialize;

use super::fault::Fault;
use super::shape::Variant;

/// The most parts that one value may have. Decoded, each takes some 50 bytes.
const MAX_PARTS: u64 = 1 << 25;

pub(super) struct Cursor<'de> {
    rest: &'de [u8],
    /// A list of empty values takes no bytes, so the input's end alone would not stop it.
    parts_left: u64,
}

impl<'de> Cursor<'de> {
    pub(super) fn new(bytes: &'de [u8]) -> Self {
        Self { rest: bytes, parts_left: ((1 << 16) + 256 * bytes.len() as u64).min(MAX_PARTS) }
    }

    /// Reads a primitive.
    pub(super) fn take<T: Deserialize<'de>>(&mut self) -> Result<T, Fault> {
        let (value, rest) = postcard::take_from_bytes(self.rest)
            .map_err(|error| Fault::new(format!("its bytes do not fit its shape ({error})")))?;
        self.rest = rest;
        Ok(value)
    }

    /// Reads the length of a list or map, and counts its entries against the limit.
    pub(super) fn length(&mut self) -> Result<usize, Fault> {
        let length: u64 = self.take()?;
        self.count(usize::try_from(length).unwrap_or(usize::MAX))
    }

    /// Counts the fields of a tuple or struct against the limit.
    pub(super) fn count(&mut self, parts: usize) -> Result<usize, Fault> {
        self.parts_left = self.parts_left.checked_sub(parts as u64).ok_or_else(|| {
            Fault::new(format!(
                "it is past the limit of {MAX_PARTS} parts, or of 256 for each byte"
            ))
        })?;
        Ok(parts)
    }

    pub(super) fn variant<'s>(&mut self, variants: &'s [Variant]) -> Result<&'s Variant, Fault> {
        let index: u32 = self.take()?;
        let place = variants.binary_search_by_key(&index, |variant| variant.index);
        place.map(|place| &variants[place]).map_err(|_| Fault::unseen())
    }

    /// postcard itself would accept bytes after the value.
    pub(super) fn finish(self) -> Result<(), Fault> {
        match self.rest.len() {
            0 => Ok(()),
            extra => Err(Fault::new(format!("{extra} bytes are left over after it"))),
        }
    }
}
