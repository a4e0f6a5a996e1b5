//! Bytes that are stored compressed when that makes them smaller.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::block::{self, Block};
use crate::error::Result;

/// Setting the compressor up costs more than it could save below this.
const WORTH_TRYING_BYTES: usize = 128;
/// Keyframes are compressed inside a game's frame, and higher levels gain little on varints.
const LEVEL: u8 = 2;

#[derive(Serialize, Deserialize)]
pub(super) enum Compressed<'a> {
    Plain(#[serde(borrow)] Cow<'a, [u8]>),
    Deflated {
        size: u32,
        #[serde(borrow)]
        stream: Cow<'a, [u8]>,
    },
}

impl<'a> Compressed<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Result<Self> {
        block::within_limit(bytes.len())?;
        if bytes.len() >= WORTH_TRYING_BYTES {
            let stream = miniz_oxide::deflate::compress_to_vec(bytes, LEVEL);
            if stream.len() < bytes.len() {
                return Ok(Self::Deflated { size: bytes.len() as u32, stream: stream.into() });
            }
        }
        Ok(Self::Plain(bytes.into()))
    }

    pub(super) fn stored_size(&self) -> u64 {
        let (Self::Plain(bytes) | Self::Deflated { stream: bytes, .. }) = self;
        bytes.len() as u64
    }

    /// The original bytes, if there are at most `limit`. Errors point at `block`.
    pub(super) fn open(self, block: &Block, limit: usize) -> Result<Cow<'a, [u8]>> {
        let size = match &self {
            Self::Plain(bytes) => bytes.len(),
            Self::Deflated { size, .. } => *size as usize,
        };
        if size > limit {
            return Err(block.damaged(&format!("it is past the limit of {} MiB", limit >> 20)));
        }
        match self {
            Self::Plain(bytes) => Ok(bytes),
            Self::Deflated { stream, .. } => {
                miniz_oxide::inflate::decompress_to_vec_with_limit(&stream, size)
                    .ok()
                    .filter(|bytes| bytes.len() == size)
                    .map(Cow::Owned)
                    .ok_or_else(|| block.damaged("its contents do not decompress"))
            }
        }
    }
}
