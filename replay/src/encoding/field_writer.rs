//! Writes a value one call at a time, for a game that has no serde types.
//!
//! It fills the same leaves as serde does. What serde works out at compile time is kept here in a
//! tree of the fields seen so far, so a field that comes where it came before costs one comparison.

use std::sync::Arc;

use twox_hash::XxHash3_64;

use super::layouts::{Hashed, Kept, Layouts, Learning};
use super::leaves::{Items, Leaves, Watcher, empty_layout, variant_layout, with_field};
use super::sink::{Kind, Leaf, Sink};
use super::{Packed, Packer, StateHash};
use crate::error::{Error, Result};

/// Room for a number, or for the marks of a list.
const SMALL_BYTES: usize = 16;
const DEEPEST: usize = 64;
const MOST_PLACES: usize = 1 << 16;

/// The name of a field. In a list, and for the outermost value, it is not looked at.
pub trait FieldName: Copy {
    /// A number other than 0, such as the text's address. Within one value, two names with the same
    /// key must have the same text.
    fn key(self) -> usize;

    /// The text, or what is wrong with it.
    fn text(&self) -> Result<&str, &'static str>;
}

/// Takes one value as a series of calls, and gives the hash and the bytes that serde types with the
/// same fields would. Use one for a whole match: it learns the fields as it goes.
///
/// A call out of order is an [`Error::Unstorable`] with the path. After an error, [`start`] again.
///
/// [`start`]: FieldWriter::start
#[derive(Debug)]
pub struct FieldWriter {
    root: &'static str,
    value: Hashed,
    places: Vec<Place>,
    /// For each place: the key and the kind of the leaf that leads to the place after it.
    expected: Vec<(usize, Kind)>,
    place: usize,
    open: Vec<Open>,
    is_whole: bool,
}

/// A point between two fields of a struct, or the inside of a list.
#[derive(Debug, Default)]
struct Place {
    /// Of the fields so far.
    layout: u64,
    /// The place before this one, the field that led here, and that field's layout.
    came_from: Option<(usize, usize, u64)>,
    fields: Vec<Field>,
    is_learnt: bool,
}

/// A field that has been seen at a place.
#[derive(Debug, Default)]
struct Field {
    key: usize,
    name: Box<str>,
    /// The place that it leads to, for each layout that it has had.
    next: Vec<(u64, usize)>,
    /// The first place inside it, as a struct and as a list.
    inside: [Option<usize>; 2],
}

#[derive(Debug)]
struct Open {
    outer_place: usize,
    field: usize,
    list: Option<Items>,
}

impl FieldWriter {
    /// A writer of values that errors call `root`.
    pub fn new(root: &'static str) -> Self {
        let mut layouts = Layouts::default();
        Kind::WITHOUT_PARTS.iter().for_each(|&it| layouts.learner().simple(empty_layout(it), it));
        let value = Hashed { leaves: Leaves::default(), layouts: Arc::new(layouts) };
        let (places, expected, open) = Default::default();
        let mut this = Self { root, value, places, expected, place: 0, open, is_whole: false };
        this.add_place(Place::default());
        this.value.leaves.start();
        this
    }

    /// Drops what has been written, and starts the next value.
    pub fn start(&mut self) {
        if self.value.layouts.is_half_full() || self.places.len() > MOST_PLACES / 2 {
            *self = Self::new(self.root);
        }
        // A key may stand for another text by now.
        self.expected.fill((0, Kind::Unit));
        self.places.iter_mut().flat_map(|it| &mut it.fields).for_each(|field| field.key = 0);
        self.open.clear();
        (self.place, self.is_whole) = (0, false);
        self.value.leaves.start();
    }

    /// Writes a number, a text or some bytes.
    #[inline(always)]
    pub fn leaf(&mut self, name: impl FieldName, leaf: Leaf<'_>) -> Result<()> {
        if self.expected_leaf(name, leaf) { Ok(()) } else { self.other_leaf(name, leaf) }
    }

    /// The quick part of [`FieldWriter::leaf`]. It writes nothing and returns `false` unless the
    /// leaf is a number that came here before in this value.
    #[inline(always)]
    pub fn expected_leaf(&mut self, name: impl FieldName, leaf: Leaf<'_>) -> bool {
        let is_expected = self.expected.get(self.place) == Some(&(name.key(), leaf.kind()));
        let is_written = is_expected && self.value.leaves.put_number(leaf);
        if is_written {
            self.place = self.place.wrapping_add(1);
        }
        is_written
    }

    /// Writes a variant with no payload, of an enum in which it has this index.
    pub fn variant(&mut self, name: impl FieldName, index: u32, variant: &str) -> Result<()> {
        let (field, variant, unit) =
            (self.enter(name)?, (index, variant), empty_layout(Kind::Unit));
        let layout = variant_layout(variant.1, unit);
        self.learn(layout, |learner| learner.variant(layout, variant, unit))?;
        let layout = self.value.leaves.append(SMALL_BYTES, |writer| {
            let (at, ()) = writer.wrap((), Some(variant))?;
            Ok(writer.end_wrap(at, Some(variant), unit))
        });
        self.leave(field, layout)
    }

    /// Starts a struct, whose fields follow.
    pub fn begin_struct(&mut self, name: impl FieldName) -> Result<()> {
        self.begin(name, false)
    }

    /// Starts a list, whose items follow.
    pub fn begin_list(&mut self, name: impl FieldName) -> Result<()> {
        self.begin(name, true)
    }

    /// Adds `count` items like the list's last one, which must hold nothing but numbers and structs
    /// of numbers. The caller fills them in: each is its numbers in order, little-endian.
    pub fn repeat_item(&mut self, count: usize) -> Result<&mut [u8]> {
        let list = self.open.last_mut().and_then(|open| open.list.as_mut());
        match list.and_then(|list| self.value.leaves.repeat_item(list, count)) {
            Some(added) => Ok(self.value.leaves.last_bytes(added)),
            None => Err(self.misuse("it is no list with an item to repeat, or it is too long")),
        }
    }

    /// Ends the innermost struct or list.
    pub fn end(&mut self) -> Result<()> {
        if self.open.last().is_some_and(|it| it.list.is_none()) {
            self.learn_struct()?;
        }
        let Some(Open { outer_place, field, list }) = self.open.pop() else {
            return Err(self.misuse("it ends a struct or a list that was not begun"));
        };
        let layout = match list {
            Some(list) => self.value.leaves.append(0, |writer| Ok(writer.end_items(list))),
            None => self.places[self.place].layout,
        };
        self.place = outer_place;
        self.leave(field, layout)
    }

    /// How many structs and lists are begun and not ended.
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    /// An error about the innermost struct or list.
    #[cold]
    pub fn misuse(&self, cause: &str) -> Error {
        let mut path = self.root.to_owned();
        for (outer, open) in self.open.iter().zip(self.open.iter().skip(1)) {
            match outer.list {
                Some(_) => path += "[]",
                None => {
                    path += &format!(".{}", self.places[open.outer_place].fields[open.field].name)
                }
            }
        }
        Error::Unstorable { path, cause: cause.to_owned() }
    }

    /// The hash of the finished value.
    pub fn hash(&self) -> Result<StateHash> {
        self.whole().map(|value| StateHash(XxHash3_64::oneshot(value.leaves.bytes())))
    }

    /// The finished value as it is stored.
    pub fn pack(&self, packer: &mut Packer) -> Result<Packed> {
        packer.pack_source(self.whole()?)
    }

    /// Gives the finished value away, and goes on with `spare` as its buffer.
    pub(crate) fn take(&mut self, spare: Option<Box<Hashed>>) -> Result<(StateHash, Kept)> {
        let hash = self.hash()?;
        let mut kept =
            Hashed::room(spare, self.value.leaves.size() + SMALL_BYTES, &self.value.layouts);
        std::mem::swap(&mut self.value.leaves, &mut kept.leaves);
        self.start();
        Ok((hash, Kept::Hashed(kept)))
    }

    fn whole(&self) -> Result<&Hashed> {
        self.is_whole.then_some(&self.value).ok_or_else(|| self.misuse("it is not ended"))
    }

    #[inline(never)]
    fn other_leaf(&mut self, name: impl FieldName, leaf: Leaf<'_>) -> Result<()> {
        let (place, field) = (self.place, self.enter(name)?);
        let length = match leaf {
            Leaf::Text(text) => text.len(),
            Leaf::Bytes(bytes) => bytes.len(),
            _ => 0,
        };
        let layout = self.value.leaves.append(SMALL_BYTES + length, |it| it.leaf((), leaf));
        self.leave(field, layout)?;
        if self.place == place + 1 {
            self.expected[place] = (name.key(), leaf.kind());
        }
        Ok(())
    }

    fn begin(&mut self, name: impl FieldName, is_list: bool) -> Result<()> {
        if self.open.len() == DEEPEST {
            return Err(self.misuse("it nests more than 64 structs and lists"));
        }
        let (outer_place, field, side) = (self.place, self.enter(name)?, usize::from(is_list));
        self.place = self.places[outer_place].fields[field].inside[side].unwrap_or_else(|| {
            self.add_place(Place { layout: empty_layout(Kind::Struct), ..Place::default() })
        });
        self.places[outer_place].fields[field].inside[side] = Some(self.place);
        let begin = || self.value.leaves.append(SMALL_BYTES, |it| it.items((), Kind::List, 0));
        let list = is_list.then(begin);
        self.open.push(Open { outer_place, field, list });
        Ok(())
    }

    /// Starts a field or an item, and gives its index at the present place.
    #[inline]
    fn enter(&mut self, name: impl FieldName) -> Result<usize> {
        let fields = &mut self.places[self.place].fields;
        match self.open.last_mut() {
            Some(Open { list: None, .. }) => {
                let known = fields.iter().position(|it| it.key == name.key() && it.key != 0);
                return known.map_or_else(|| self.find_field(name), Ok);
            }
            Some(Open { list: Some(list), .. }) => self.value.leaves.begin_item(list),
            None if self.is_whole => return Err(self.misuse("it goes on after its end")),
            None => {}
        }
        fields.resize_with(1, Field::default);
        Ok(0)
    }

    #[cold]
    fn find_field(&mut self, name: impl FieldName) -> Result<usize> {
        let text = name.text().and_then(|it| if it.is_empty() { Err("is empty") } else { Ok(it) });
        let text = text.map_err(|cause| self.misuse(&format!("the name of a field {cause}")))?;
        let known = self.places[self.place].fields.iter().position(|it| *it.name == *text);
        if known.is_none() && self.fields_so_far().any(|(earlier, _)| earlier == text) {
            return Err(self.misuse(&format!("it has two fields named `{text}`")));
        }
        let fields = &mut self.places[self.place].fields;
        let index = known.unwrap_or_else(|| {
            fields.push(Field { name: text.into(), ..Field::default() });
            fields.len() - 1
        });
        fields[index].key = name.key();
        Ok(index)
    }

    /// Ends the field or the item that `enter` started.
    #[inline]
    fn leave(&mut self, field: usize, layout: u64) -> Result<()> {
        match self.open.last_mut() {
            Some(Open { list: None, .. }) => {
                let next = &self.places[self.place].fields[field].next;
                let known = next.iter().find(|it| it.0 == layout).map(|it| it.1);
                self.place = known.map_or_else(|| self.add_next(field, layout), Ok)?;
            }
            Some(Open { list: Some(list), .. }) => self.value.leaves.end_item(list, layout),
            None => {
                self.value.leaves.finish(layout);
                self.is_whole = true;
            }
        }
        Ok(())
    }

    #[cold]
    fn add_next(&mut self, field: usize, layout: u64) -> Result<usize> {
        if self.places.len() >= MOST_PLACES {
            return Err(self.misuse("the value has over 32,768 different fields; use lists"));
        }
        let from = &self.places[self.place];
        let next = self.add_place(Place {
            layout: with_field(from.layout, &from.fields[field].name, layout),
            came_from: Some((self.place, field, layout)),
            ..Place::default()
        });
        self.places[self.place].fields[field].next.push((layout, next));
        Ok(next)
    }

    fn add_place(&mut self, place: Place) -> usize {
        self.places.push(place);
        self.expected.push((0, Kind::Unit));
        self.places.len() - 1
    }

    /// The names and layouts of the innermost struct's fields, the last first.
    fn fields_so_far(&self) -> impl Iterator<Item = (&str, u64)> {
        std::iter::successors(self.places[self.place].came_from, |it| self.places[it.0].came_from)
            .map(|(place, field, layout)| (&*self.places[place].fields[field].name, layout))
    }

    fn learn_struct(&mut self) -> Result<()> {
        let Place { layout, is_learnt: false, .. } = self.places[self.place] else { return Ok(()) };
        let fields = Vec::from_iter(self.fields_so_far().map(|(name, it)| (name.to_owned(), it)));
        self.learn(layout, |learner| {
            fields.iter().rev().for_each(|(name, field)| learner.part(name, *field));
            learner.compound(layout, Kind::Struct, fields.len());
        })?;
        self.places[self.place].is_learnt = true;
        Ok(())
    }

    fn learn(&mut self, layout: u64, teach: impl FnOnce(&mut Learning<'_>)) -> Result<()> {
        let layouts = &mut self.value.layouts;
        if !layouts.knows(layout) {
            teach(&mut Arc::make_mut(layouts).learner());
        }
        let full = "the value has over 2,048 different sorts of struct; use lists";
        if layouts.knows(layout) { Ok(()) } else { Err(self.misuse(full)) }
    }
}
