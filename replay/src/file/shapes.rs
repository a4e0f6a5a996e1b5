//! The shapes that a file's commands or states are stored under.
//!
//! A shape reads all that was packed under its earlier forms, until one of its places comes to hold
//! a second layout and so gains marks in the bytes. That starts a new era, with a shape of its own.

use std::sync::Arc;

use super::block::{self, Block};
use super::compressed::Compressed;
use crate::encoding::Shape;
use crate::error::{Error, Result};

/// For all eras together. A decoded shape is some 30 times its bytes, and real ones take a few
/// thousand.
const MAX_SHAPE_BYTES: usize = 16 << 20;

#[derive(Clone)]
pub(super) struct Shapes {
    /// The offset at which each era starts, and its last shape.
    eras: Vec<(u64, Arc<Shape>)>,
    /// The bytes of the last era's shape, and of those before it.
    last_bytes: usize,
    earlier_bytes: usize,
}

impl Default for Shapes {
    fn default() -> Self {
        Self { eras: vec![(0, Arc::default())], last_bytes: 0, earlier_bytes: 0 }
    }
}

impl Shapes {
    /// The shape of the values in the block at `offset`.
    pub(super) fn at(&self, offset: u64) -> &Arc<Shape> {
        &self.eras[self.eras.partition_point(|era| era.0 <= offset) - 1].1
    }

    pub(super) fn last(&self) -> &Arc<Shape> {
        self.at(u64::MAX)
    }

    pub(super) fn is_new_era(&self, shape: &Arc<Shape>) -> bool {
        !Arc::ptr_eq(shape, self.last()) && shape.loose_places() != self.last().loose_places()
    }

    pub(super) fn read(&mut self, block: &Block) -> Result<()> {
        let (shape, size) = read_shape(block, block.parse()?)?;
        let added = self.add(block.offset, shape, size);
        added.map_err(|_| block.damaged("the file's shapes are past the limit of 16 MiB"))
    }

    pub(super) fn add(&mut self, offset: u64, shape: Arc<Shape>, size: usize) -> Result<()> {
        let is_new_era = self.is_new_era(&shape);
        let earlier_bytes = self.earlier_bytes + if is_new_era { self.last_bytes } else { 0 };
        within_limit(earlier_bytes + size)?;
        (self.earlier_bytes, self.last_bytes) = (earlier_bytes, size);
        match self.eras.last_mut().filter(|_| !is_new_era) {
            Some(era) => era.1 = shape,
            None => self.eras.push((offset, shape)),
        }
        Ok(())
    }
}

/// A shape, and the size of its bytes.
pub(super) fn read_shape(block: &Block, stored: Compressed<'_>) -> Result<(Arc<Shape>, usize)> {
    let bytes = stored.open(block, MAX_SHAPE_BYTES)?;
    Ok((block.parse_part(&bytes)?, bytes.len()))
}

pub(super) fn shape_bytes(shape: &Shape) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    block::append(&mut bytes, shape);
    within_limit(bytes.len()).map(|()| bytes)
}

fn within_limit(size: usize) -> Result<()> {
    if size > MAX_SHAPE_BYTES {
        return Err(Error::PastLimit { what: "a value's shape", limit: "16 MiB" });
    }
    Ok(())
}
