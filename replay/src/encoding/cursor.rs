//! Steps through untrusted postcard bytes, within bounds.

use std::sync::Arc;

use serde::Deserialize;

use super::shape::{Node, NodeId, Shape, Variant};
use super::sink::Leaf;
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
    #[inline]
    pub(super) fn take<T: Deserialize<'de>>(&mut self) -> Result<T, ValueError> {
        let (value, rest) = postcard::take_from_bytes(self.rest).map_err(misfit)?;
        self.rest = rest;
        Ok(value)
    }

    /// The node of the value that comes next at the place `id`.
    #[inline(always)]
    pub(super) fn node<'s>(
        &mut self,
        shape: &'s Shape,
        id: NodeId,
    ) -> Result<&'s Node, ValueError> {
        match shape.node(id) {
            Node::OneOf(choices) => self.choice(shape, choices),
            node => Ok(node),
        }
    }

    fn choice<'s>(&mut self, shape: &'s Shape, choices: &[NodeId]) -> Result<&'s Node, ValueError> {
        let chosen = choices.get(self.take::<u32>()? as usize);
        chosen.map(|&id| shape.node(id)).ok_or_else(ValueError::unseen)
    }

    /// Reads a value that has no parts.
    #[inline(always)]
    pub(super) fn leaf(&mut self, node: &Node) -> Result<Leaf<'de>, ValueError> {
        Ok(match node {
            Node::Unit => Leaf::Unit,
            Node::Bool => Leaf::Bool(self.take()?),
            Node::U8 => Leaf::U8(self.take()?),
            Node::U16 => Leaf::U16(self.take()?),
            Node::U32 => Leaf::U32(self.take()?),
            Node::U64 => Leaf::U64(self.take()?),
            Node::U128 => Leaf::U128(self.take()?),
            Node::I8 => Leaf::I8(self.take()?),
            Node::I16 => Leaf::I16(self.take()?),
            Node::I32 => Leaf::I32(self.take()?),
            Node::I64 => Leaf::I64(self.take()?),
            Node::I128 => Leaf::I128(self.take()?),
            Node::F32 => Leaf::F32(self.take()?),
            Node::F64 => Leaf::F64(self.take()?),
            Node::Char => Leaf::Char(self.take()?),
            Node::Text => Leaf::Text(self.take()?),
            Node::Bytes => Leaf::Bytes(self.take()?),
            _ => return Err(ValueError::unseen()),
        })
    }

    /// Starts on the items of a list or a tuple, or the fields of a struct.
    #[inline(always)]
    pub(super) fn parts<'s>(
        &mut self,
        shape: &Shape,
        node: &'s Node,
    ) -> Result<Parts<'s>, ValueError> {
        let length = match node {
            // Bytes need no counting, as the input's end stops them.
            Node::List(item) | Node::HashSet(item) if *shape.node(*item) == Node::U8 => {
                Some(self.take::<usize>()?.min(self.rest.len() + 1))
            }
            Node::List(_) | Node::HashSet(_) => Some(self.length()?),
            Node::Tuple(items) => Some(self.count(items.len())?),
            Node::Struct(fields) => Some(self.count(fields.len())?),
            Node::LooseTuple(_) | Node::LooseStruct(_) => None,
            _ => Some(0),
        };
        Ok(Parts { node, length, index: 0, position: 0 })
    }

    /// Reads the length of a list or map, and counts its entries against the limit.
    pub(super) fn length(&mut self) -> Result<usize, ValueError> {
        let length: u64 = self.take()?;
        self.count(usize::try_from(length).unwrap_or(usize::MAX))
    }

    /// Counts the fields of a tuple or struct against the limit.
    #[inline]
    pub(super) fn count(&mut self, parts: usize) -> Result<usize, ValueError> {
        self.parts_left = self.parts_left.checked_sub(parts as u64).ok_or_else(too_many_parts)?;
        Ok(parts)
    }

    pub(super) fn variant<'s>(
        &mut self,
        variants: &'s [Variant],
    ) -> Result<&'s Variant, ValueError> {
        let index: u32 = self.take()?;
        // Unless an earlier variant has never been seen, the index is also the place.
        if let Some(variant) = variants.get(index as usize).filter(|it| it.index == index) {
            return Ok(variant);
        }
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

#[cold]
fn too_many_parts() -> ValueError {
    ValueError::new(format!("it is past the limit of {MAX_PARTS} parts, or of 256 for each byte"))
}

#[cold]
fn misfit(error: postcard::Error) -> ValueError {
    ValueError::new(format!("its bytes do not fit its shape ({error})"))
}

/// The parts of one value that are still to be read.
pub(super) struct Parts<'s> {
    node: &'s Node,
    /// `None` until the end of a loose struct or tuple is reached.
    length: Option<usize>,
    pub(super) index: usize,
    /// Where in `node` the last part is.
    position: usize,
}

/// A part's name if it has one, and its place.
pub(super) type Part<'s> = (Option<&'s Arc<str>>, NodeId);

impl<'s> Parts<'s> {
    #[inline]
    pub(super) fn left(&self) -> Option<usize> {
        self.length.map(|length| length - self.index)
    }

    /// The name of the last part, or "".
    pub(super) fn name(&self) -> &'s str {
        self.at(self.position).and_then(|part| part.0).map_or("", |name| name)
    }

    #[inline(always)]
    pub(super) fn next(&mut self, cursor: &mut Cursor<'_>) -> Result<Option<Part<'s>>, ValueError> {
        let position = match self.length {
            Some(length) if self.index == length => return Ok(None),
            Some(_) => self.index,
            None => match (cursor.take::<u32>()? as usize).checked_sub(1) {
                Some(position) => cursor.count(1).map(|_| position)?,
                None => {
                    self.length = Some(self.index);
                    return Ok(None);
                }
            },
        };
        (self.index, self.position) = (self.index + 1, position);
        self.at(position).map(Some).ok_or_else(ValueError::unseen)
    }

    #[inline(always)]
    fn at(&self, position: usize) -> Option<Part<'s>> {
        match self.node {
            Node::Struct(fields) | Node::LooseStruct(fields) => {
                fields.get(position).map(|it| (Some(&it.0), it.1))
            }
            Node::Tuple(items) | Node::LooseTuple(items) => {
                items.get(position).map(|&id| (None, id))
            }
            Node::List(item) | Node::HashSet(item) => Some((None, *item)),
            _ => None,
        }
    }
}
