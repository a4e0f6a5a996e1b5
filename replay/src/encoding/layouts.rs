//! What the numbers in a buffer of leaves stand for. With these, a state that was only hashed can
//! still be stored, should a peer turn out to disagree about it.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use super::from_serde::Typed;
use super::leaves::{Leaves, MORE_RUNS, Watcher, short_id};
use super::sink::{Kind, Leaf, Sink, Source, Sunk, VariantName};
use super::value_error::ValueError;
use super::{Packed, StateHash};
use crate::error::Result;

/// Its size is fixed, so that each layout's first slot is a constant in the game's own code.
const SLOTS: usize = 1 << 13;
const MOST_LAYOUTS: usize = SLOTS / 2;

/// Parts are indices into [`Layouts::all`].
#[derive(Clone, Debug)]
enum Layout {
    Simple(Kind),
    Compound(Kind, Vec<(Box<str>, usize)>),
    Variant(u32, Box<str>, usize),
}

#[derive(Clone, Debug)]
pub(crate) struct Layouts {
    /// A table with open addressing, in which 0 is a free slot.
    ids: Box<[u32; SLOTS]>,
    indices: Box<[u16; SLOTS]>,
    all: Vec<Layout>,
}

impl Default for Layouts {
    fn default() -> Self {
        Self { ids: Box::new([0; SLOTS]), indices: Box::new([0; SLOTS]), all: Vec::new() }
    }
}

#[inline(always)]
fn first_slot(id: u32) -> usize {
    (id >> 1) as usize % SLOTS
}

/// The slot that has `id`, or else the free one that it would take.
fn find_slot(ids: &[u32; SLOTS], id: u32) -> usize {
    let mut slot = first_slot(id);
    while ids[slot] != id && ids[slot] != 0 {
        slot = (slot + 1) % SLOTS;
    }
    slot
}

impl Layouts {
    fn index_of(&self, id: u32) -> Option<usize> {
        let slot = find_slot(&self.ids, id);
        (self.ids[slot] == id).then_some(self.indices[slot].into())
    }

    pub(super) fn knows(&self, layout: u64) -> bool {
        self.index_of(short_id(layout)).is_some()
    }

    pub(super) fn is_half_full(&self) -> bool {
        self.all.len() > MOST_LAYOUTS / 2
    }

    pub(super) fn learner(&mut self) -> Learning<'_> {
        Learning { layouts: self, parts: Vec::new(), names: String::new() }
    }

    fn define(&mut self, layout: u64, describe: impl FnOnce(&Self) -> Option<Layout>) {
        let slot = find_slot(&self.ids, short_id(layout));
        if self.ids[slot] == 0
            && self.all.len() < MOST_LAYOUTS
            && let Some(described) = describe(self)
        {
            (self.ids[slot], self.indices[slot]) = (short_id(layout), self.all.len() as u16);
            self.all.push(described);
        }
    }
}

/// Notes whether a value has a layout that is not yet known.
struct Checking<'a> {
    ids: &'a [u32; SLOTS],
    has_new: bool,
}

impl Watcher for Checking<'_> {
    const KEEPS_ENTRIES: bool = true;

    #[inline(always)]
    fn written(&mut self, id: u32) {
        if self.ids[first_slot(id)] != id {
            self.has_new |= is_new(self.ids, id);
        }
    }
}

#[cold]
fn is_new(ids: &[u32; SLOTS], id: u32) -> bool {
    ids[find_slot(ids, id)] != id
}

pub(super) struct Learning<'a> {
    layouts: &'a mut Layouts,
    /// The parts of the compounds under way, and their names one after the other.
    parts: Vec<(usize, u64)>,
    names: String,
}

impl Watcher for Learning<'_> {
    const KEEPS_ENTRIES: bool = true;

    fn simple(&mut self, layout: u64, kind: Kind) {
        self.layouts.define(layout, |_| Some(Layout::Simple(kind)));
    }

    fn part(&mut self, name: &str, layout: u64) {
        self.parts.push((self.names.len(), layout));
        self.names.push_str(name);
    }

    fn compound(&mut self, layout: u64, kind: Kind, count: usize) {
        let (parts, names) = (&self.parts[self.parts.len() - count..], &self.names);
        self.layouts.define(layout, |known| {
            let ends = parts.iter().skip(1).map(|part| part.0).chain([names.len()]);
            let parts = parts.iter().zip(ends).map(|(&(start, part), end)| {
                Some((names[start..end].into(), known.index_of(short_id(part))?))
            });
            Some(Layout::Compound(kind, parts.collect::<Option<_>>()?))
        });
        self.names.truncate(parts.first().map_or(names.len(), |part| part.0));
        self.parts.truncate(self.parts.len() - count);
    }

    fn variant(&mut self, layout: u64, (index, name): VariantName<'_>, payload: u64) {
        self.layouts.define(layout, |known| {
            Some(Layout::Variant(index, name.into(), known.index_of(short_id(payload))?))
        });
    }
}

/// A state in a form that can still be stored. It is boxed, as each tick passes it on several times.
#[derive(Clone, Debug)]
pub(crate) enum Kept {
    Hashed(Box<Hashed>),
    Packed(Box<Packed>),
}

#[derive(Clone, Debug)]
pub(crate) struct Hashed {
    pub(super) leaves: Leaves,
    pub(super) layouts: Arc<Layouts>,
}

impl Hashed {
    /// Room for a state of about this many bytes: that of an old state, if there is one.
    #[inline]
    pub(crate) fn room(old: Option<Box<Self>>, bytes: usize, layouts: &Arc<Layouts>) -> Box<Self> {
        let new = || Box::new(Self { leaves: Leaves::default(), layouts: layouts.clone() });
        let mut room = old.unwrap_or_else(new);
        room.leaves.reserve(bytes);
        if !Arc::ptr_eq(&room.layouts, layouts) {
            room.layouts = layouts.clone();
        }
        room
    }
}

impl From<Packed> for Kept {
    fn from(state: Packed) -> Self {
        Self::Packed(Box::new(state))
    }
}

impl Kept {
    /// Hashes `state` into `room`, and learns any layouts that are new.
    #[inline]
    pub(crate) fn hash<T: Serialize>(
        state: &T,
        mut room: Box<Hashed>,
        layouts: &mut Arc<Layouts>,
    ) -> Result<(StateHash, Self)> {
        let checking = Checking { ids: &layouts.ids, has_new: false };
        let filled = room.leaves.fill(&Typed(state), checking).map(|(hash, it)| (hash, it.has_new));
        let (hash, has_new) = filled.map_err(|error| super::name_field(state, error))?;
        Ok((hash, if has_new { Self::learn(state, room, layouts)? } else { Self::Hashed(room) }))
    }

    #[cold]
    fn learn<T: Serialize>(
        state: &T,
        mut room: Box<Hashed>,
        layouts: &mut Arc<Layouts>,
    ) -> Result<Self> {
        let learning = Arc::make_mut(layouts).learner();
        room.leaves
            .fill(&Typed(state), learning)
            .map_err(|error| super::name_field(state, error))?;
        if layouts.all.len() == MOST_LAYOUTS {
            *layouts = Arc::default();
            return Ok(Packed::new("state", state)?.into());
        }
        room.layouts = layouts.clone();
        Ok(Self::Hashed(room))
    }

    /// The memory that it holds.
    #[inline]
    pub(crate) fn capacity(&self) -> usize {
        match self {
            Self::Hashed(state) => state.leaves.capacity(),
            Self::Packed(state) => state.bytes.capacity(),
        }
    }

    #[inline]
    pub(crate) fn leaves(&self) -> Option<&Leaves> {
        if let Self::Hashed(state) = self { Some(&state.leaves) } else { None }
    }
}

impl Source for Kept {
    fn write_to<S: Sink>(&self, sink: &mut S, at: S::Place) -> Sunk<S::Written> {
        match self {
            Self::Hashed(state) => state.write_to(sink, at),
            Self::Packed(state) => state.write_to(sink, at),
        }
    }
}

impl Source for Hashed {
    fn write_to<S: Sink>(&self, sink: &mut S, at: S::Place) -> Sunk<S::Written> {
        let mut reader = Reader {
            layouts: &self.layouts,
            rest: &self.leaves.unordered,
            unordered: BTreeMap::new(),
        };
        while !reader.rest.is_empty() {
            let (sum, runs) = (u64::from_le_bytes(reader.take()?), reader.slice()?);
            reader.unordered.insert(sum, runs);
        }
        reader.rest = self.leaves.bytes();
        let root = reader.layout()?;
        reader.write(root, sink, at)
    }
}

struct Reader<'a> {
    layouts: &'a Layouts,
    rest: &'a [u8],
    /// Each hash container's runs, by its sum.
    unordered: BTreeMap<u64, &'a [u8]>,
}

/// Only two layouts with one number could lead here.
fn garbled() -> ValueError {
    ValueError::new("its leaves do not fit their layouts")
}

impl<'a> Reader<'a> {
    #[inline]
    fn take<const N: usize>(&mut self) -> Sunk<[u8; N]> {
        let bytes;
        (bytes, self.rest) = self.rest.split_first_chunk().ok_or_else(garbled)?;
        Ok(*bytes)
    }

    fn slice(&mut self) -> Sunk<&'a [u8]> {
        let length = u32::from_le_bytes(self.take()?) as usize;
        self.rest.split_off(..length).ok_or_else(garbled)
    }

    fn layout(&mut self) -> Sunk<&'a Layout> {
        let index = self.layouts.index_of(u32::from_le_bytes(self.take()?));
        Ok(&self.layouts.all[index.ok_or_else(garbled)?])
    }

    /// Most values are leaves, and take no call.
    #[inline(always)]
    fn write<S: Sink>(
        &mut self,
        layout: &'a Layout,
        sink: &mut S,
        at: S::Place,
    ) -> Sunk<S::Written> {
        let leaf = match layout {
            Layout::Simple(Kind::Unit) => Leaf::Unit,
            Layout::Simple(Kind::Bool) => Leaf::Bool(self.take()? != [0]),
            Layout::Simple(Kind::U8) => Leaf::U8(u8::from_le_bytes(self.take()?)),
            Layout::Simple(Kind::U16) => Leaf::U16(u16::from_le_bytes(self.take()?)),
            Layout::Simple(Kind::U32) => Leaf::U32(u32::from_le_bytes(self.take()?)),
            Layout::Simple(Kind::U64) => Leaf::U64(u64::from_le_bytes(self.take()?)),
            Layout::Simple(Kind::U128) => Leaf::U128(u128::from_le_bytes(self.take()?)),
            Layout::Simple(Kind::I8) => Leaf::I8(i8::from_le_bytes(self.take()?)),
            Layout::Simple(Kind::I16) => Leaf::I16(i16::from_le_bytes(self.take()?)),
            Layout::Simple(Kind::I32) => Leaf::I32(i32::from_le_bytes(self.take()?)),
            Layout::Simple(Kind::I64) => Leaf::I64(i64::from_le_bytes(self.take()?)),
            Layout::Simple(Kind::I128) => Leaf::I128(i128::from_le_bytes(self.take()?)),
            Layout::Simple(Kind::F32) => Leaf::F32(f32::from_le_bytes(self.take()?)),
            Layout::Simple(Kind::F64) => Leaf::F64(f64::from_le_bytes(self.take()?)),
            Layout::Simple(Kind::Char) => {
                Leaf::Char(char::from_u32(u32::from_le_bytes(self.take()?)).ok_or_else(garbled)?)
            }
            Layout::Simple(Kind::Text) => {
                Leaf::Text(std::str::from_utf8(self.slice()?).map_err(|_| garbled())?)
            }
            Layout::Simple(Kind::Bytes) => Leaf::Bytes(self.slice()?),
            Layout::Simple(Kind::Option) if self.rest.first() == Some(&0) => {
                return self.take::<1>().and_then(|_| sink.none(at));
            }
            _ => return self.write_parts(layout, sink, at),
        };
        sink.leaf(at, leaf)
    }

    fn write_parts<S: Sink>(
        &mut self,
        layout: &'a Layout,
        sink: &mut S,
        at: S::Place,
    ) -> Sunk<S::Written> {
        let all = &self.layouts.all;
        match layout {
            Layout::Compound(kind, parts) => {
                let mut fields = sink.fields(at, *kind)?;
                for (name, part) in parts {
                    let at = sink.field(&mut fields, name)?;
                    let field = self.write(&all[*part], sink, at)?;
                    sink.end_field(&mut fields, name, field);
                }
                Ok(sink.end_fields(fields))
            }
            Layout::Simple(Kind::Option | Kind::Enum) => {
                let (variant, inner) = match self.layout()? {
                    Layout::Variant(index, name, payload) => {
                        (Some((*index, &**name)), &all[*payload])
                    }
                    inner => (None, inner),
                };
                let (wrapper, at) = sink.wrap(at, variant)?;
                let inner = self.write(inner, sink, at)?;
                Ok(sink.end_wrap(wrapper, variant, inner))
            }
            Layout::Simple(kind @ (Kind::List | Kind::Map)) => self.write_items(*kind, sink, at),
            Layout::Simple(kind @ (Kind::HashSet | Kind::HashMap | Kind::Flattened)) => {
                let sum = u64::from_le_bytes(self.take()?);
                let after = std::mem::replace(
                    &mut self.rest,
                    self.unordered.get(&sum).ok_or_else(garbled)?,
                );
                let written = self.write_items(*kind, sink, at);
                self.rest = after;
                written
            }
            Layout::Simple(_) | Layout::Variant(..) => Err(garbled()),
        }
    }

    fn write_items<S: Sink>(&mut self, kind: Kind, sink: &mut S, at: S::Place) -> Sunk<S::Written> {
        let mut run = u32::from_le_bytes(self.take()?);
        let mut items = sink.items(at, kind, (run & !MORE_RUNS) as usize)?;
        while run != 0 {
            let (key, item) = match (self.layout()?, kind.is_map()) {
                (Layout::Compound(_, parts), true) if parts.len() == 2 => {
                    (Some(&self.layouts.all[parts[0].1]), &self.layouts.all[parts[1].1])
                }
                (item, _) => (None, item),
            };
            for _ in 0..run & !MORE_RUNS {
                let mut at = sink.item(&mut items);
                if let Some(key) = key {
                    let key = self.write(key, sink, at)?;
                    at = sink.value(&mut items, key);
                }
                let item = self.write(item, sink, at)?;
                sink.end_item(&mut items, item);
            }
            run = if run & MORE_RUNS == 0 { 0 } else { u32::from_le_bytes(self.take()?) };
        }
        Ok(sink.end_items(items))
    }
}
