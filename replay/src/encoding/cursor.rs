//! Steps through untrusted postcard bytes, within bounds.

use serde::Deserialize;

use super::shape::Variant;
use super::value_error::ValueError;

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

    #[cfg(feature = "harness")]
    pub(super) fn rest(&self) -> &'de [u8] {
        self.rest
    }

    /// Reads a primitive.
    pub(super) fn take<T: Deserialize<'de>>(&mut self) -> Result<T, ValueError> {
        let (value, rest) = postcard::take_from_bytes(self.rest).map_err(|error| {
            ValueError::new(format!("its bytes do not fit its shape ({error})"))
        })?;
        self.rest = rest;
        Ok(value)
    }

    /// Reads the length of a list or map, and counts its entries against the limit.
    pub(super) fn length(&mut self) -> Result<usize, ValueError> {
        let length: u64 = self.take()?;
        self.count(usize::try_from(length).unwrap_or(usize::MAX))
    }

    /// Counts the fields of a tuple or struct against the limit.
    pub(super) fn count(&mut self, parts: usize) -> Result<usize, ValueError> {
        self.parts_left = self.parts_left.checked_sub(parts as u64).ok_or_else(|| {
            ValueError::new(format!(
                "it is past the limit of {MAX_PARTS} parts, or of 256 for each byte"
            ))
        })?;
        Ok(parts)
    }

    pub(super) fn variant<'s>(
        &mut self,
        variants: &'s [Variant],
    ) -> Result<&'s Variant, ValueError> {
        let index: u32 = self.take()?;
        let place = variants.binary_search_by_key(&index, |variant| variant.index);
        place.map(|place| &variants[place]).map_err(|_| ValueError::unseen())
    }

    /// postcard itself would accept bytes after the value.
    pub(super) fn finish(self) -> Result<(), ValueError> {
        match self.rest.len() {
            0 => Ok(()),
            extra => Err(ValueError::new(format!("{extra} bytes are left over after it"))),
        }
    }
}
