//! Writes only the fields on the way to some paths, so that looking at those after every stage
//! does not cost the whole state each time.

use serde::Serialize;

use super::fingerprint::fingerprint;
use super::from_serde::Typed;
use super::path::{FieldPath, Segment};
use super::sink::{Kind, Leaf, Sink, Source, Sunk, VariantName, mix_name};
use super::{Packed, Packer};
use crate::error::Result;

/// Packs a part of one state after another. Most stages leave that part alone, which a glance shows.
pub(crate) struct PartPacker {
    packer: Packer,
    wanted: Wanted,
    last: Option<(u64, Packed)>,
}

impl PartPacker {
    pub(crate) fn new(paths: &[FieldPath]) -> Self {
        Self { packer: Packer::new("state"), wanted: Wanted::new(paths), last: None }
    }

    pub(crate) fn pack<T: Serialize>(&mut self, state: &T) -> Result<Packed> {
        let part = Narrowed(Typed(state), &self.wanted);
        let now = fingerprint(&part);
        if let Some((_, packed)) = self.last.as_ref().filter(|last| Some(last.0) == now) {
            return Ok(packed.clone());
        }
        let packed = self.packer.pack_source(&part)?;
        self.last = now.zip(Some(packed.clone()));
        Ok(packed)
    }
}

/// The names in some paths, as a tree. Rows have no nodes, as a path may leave them out.
#[derive(Debug, Default)]
struct Wanted {
    /// By the numbers of their names.
    fields: Vec<(u64, Wanted)>,
    /// A bit for each name, or all bits. It turns most fields away with one test of a constant.
    names: u64,
    is_whole: bool,
    /// The labels of the rows that are named here, or `None` if some path takes any.
    rows: Option<Vec<i128>>,
}

static WHOLE: Wanted = Wanted { fields: Vec::new(), names: !0, is_whole: true, rows: None };
static NOTHING: Wanted = Wanted { fields: Vec::new(), names: 0, is_whole: false, rows: None };

impl Wanted {
    fn new(paths: &[FieldPath]) -> Self {
        let mut root = Self::named();
        paths.iter().for_each(|path| root.add(&path.0));
        root
    }

    fn named() -> Self {
        Self { rows: Some(Vec::new()), ..Self::default() }
    }

    fn add(&mut self, path: &[Segment]) {
        let (rows, rest) =
            path.split_at(path.iter().take_while(|it| !matches!(it, Segment::Field(_))).count());
        let label = if let [Segment::Row(label)] = rows { label.parse().ok() } else { None };
        self.rows = self.rows.take().zip(label).map(|(rows, label)| [rows, vec![label]].concat());
        let [Segment::Field(name), rest @ ..] = rest else {
            (self.is_whole, self.names) = (true, !0);
            return;
        };
        let name = number_of(name);
        self.names |= bit_of(name);
        let index = self.fields.iter().position(|it| it.0 == name).unwrap_or_else(|| {
            self.fields.push((name, Self::named()));
            self.fields.len() - 1
        });
        self.fields[index].1.add(rest);
    }

    #[inline(always)]
    fn within(&self, name: &str) -> Option<&Self> {
        if self.is_whole {
            return Some(&WHOLE);
        }
        let name = number_of(name);
        self.fields.iter().find(|it| it.0 == name).map(|it| &it.1)
    }
}

/// A constant, for a name that is one.
#[inline(always)]
fn number_of(name: &str) -> u64 {
    mix_name(0, name)
}

/// Of the low 31 bits, which an instruction can hold.
#[inline(always)]
fn bit_of(name: u64) -> u64 {
    1 << (name % 31)
}

#[inline(always)]
fn integer(leaf: Leaf<'_>) -> Option<i128> {
    Some(match leaf {
        Leaf::U8(id) => id.into(),
        Leaf::U16(id) => id.into(),
        Leaf::U32(id) => id.into(),
        Leaf::U64(id) => id.into(),
        Leaf::I8(id) => id.into(),
        Leaf::I16(id) => id.into(),
        Leaf::I32(id) => id.into(),
        Leaf::I64(id) => id.into(),
        _ => return None,
    })
}

struct Narrowed<'a, T>(T, &'a Wanted);

impl<T: Source> Source for Narrowed<'_, T> {
    fn write_to<S: Sink>(&self, sink: &mut S, at: S::Place) -> Sunk<S::Written> {
        let at = Place { inner: Some(at), wanted: self.1, row: None, is_id: false };
        self.0.write_to(&mut Narrowing { sink, id: None, wanted: std::marker::PhantomData }, at)
    }
}

struct Narrowing<'a, 'w, S> {
    sink: &'a mut S,
    /// The last `id` field, if that was an integer.
    id: Option<i128>,
    wanted: std::marker::PhantomData<&'w Wanted>,
}

#[derive(Clone, Copy)]
struct Place<'w, P> {
    /// `None` for a field that is left out.
    inner: Option<P>,
    wanted: &'w Wanted,
    /// For a row of a list: its index, if only some rows are wanted.
    row: Option<usize>,
    is_id: bool,
}

impl<'w, P> Place<'w, P> {
    #[inline(always)]
    fn new(inner: P, wanted: &'w Wanted) -> Self {
        Self { inner: Some(inner), wanted, row: None, is_id: false }
    }

    #[inline(always)]
    fn inner(self) -> P {
        self.inner.expect("nothing is written to a field that is left out")
    }
}

struct Parts<'w, T> {
    inner: T,
    wanted: &'w Wanted,
    /// A copy of `wanted.names`, which can stay in a register.
    names: u64,
    /// A struct's index as a row, or the number of a list's rows so far.
    row: Option<usize>,
}

impl<'w, S: Sink> Sink for Narrowing<'_, 'w, S> {
    type Place = Place<'w, S::Place>;
    type Written = S::Written;
    type Wrapper = S::Wrapper;
    type Fields = Parts<'w, S::Fields>;
    type Items = Parts<'w, S::Items>;

    #[inline(always)]
    fn is_left_out(at: Self::Place) -> bool {
        at.inner.is_none()
    }

    #[inline(always)]
    fn leaf(&mut self, at: Self::Place, leaf: Leaf<'_>) -> Sunk<S::Written> {
        if at.is_id {
            self.id = integer(leaf);
        }
        self.sink.leaf(at.inner(), leaf)
    }

    #[inline(always)]
    fn none(&mut self, at: Self::Place) -> Sunk<S::Written> {
        self.sink.none(at.inner())
    }

    #[inline(always)]
    fn wrap(
        &mut self,
        at: Self::Place,
        variant: Option<VariantName<'_>>,
    ) -> Sunk<(S::Wrapper, Self::Place)> {
        let wanted = variant.map_or(Some(at.wanted), |(_, name)| at.wanted.within(name));
        let (wrapper, inner) = self.sink.wrap(at.inner(), variant)?;
        Ok((wrapper, Place::new(inner, wanted.unwrap_or(&NOTHING))))
    }

    #[inline(always)]
    fn end_wrap(
        &mut self,
        wrapper: S::Wrapper,
        variant: Option<VariantName<'_>>,
        inner: S::Written,
    ) -> S::Written {
        self.sink.end_wrap(wrapper, variant, inner)
    }

    #[inline(always)]
    fn fields(&mut self, at: Self::Place, kind: Kind) -> Sunk<Self::Fields> {
        Ok(Parts {
            inner: self.sink.fields(at.inner(), kind)?,
            wanted: at.wanted,
            names: at.wanted.names,
            row: at.row,
        })
    }

    /// Ids stay, as they name rows.
    #[inline(always)]
    fn field(&mut self, fields: &mut Self::Fields, name: &str) -> Sunk<Self::Place> {
        let wanted = match name {
            "" => fields.wanted,
            "id" => &WHOLE,
            _ => match (fields.names & bit_of(number_of(name)) != 0)
                .then(|| fields.wanted.within(name))
                .flatten()
            {
                Some(wanted) => wanted,
                None => {
                    return Ok(Place { inner: None, wanted: &NOTHING, row: None, is_id: false });
                }
            },
        };
        if name == "id" {
            self.id = None;
        }
        Ok(Place {
            is_id: name == "id",
            ..Place::new(self.sink.field(&mut fields.inner, name)?, wanted)
        })
    }

    #[inline(always)]
    fn end_field(&mut self, fields: &mut Self::Fields, name: &str, field: S::Written) {
        // Whether rows go by id or by index is known only once all have been seen.
        if name == "id"
            && let (Some(id), Some(index), Some(rows)) = (self.id, fields.row, &fields.wanted.rows)
            && !rows.iter().any(|&row| row == id || row == index as i128)
        {
            (fields.wanted, fields.names) = (&NOTHING, 0);
        }
        self.sink.end_field(&mut fields.inner, name, field);
    }

    #[inline(always)]
    fn end_fields(&mut self, fields: Self::Fields) -> S::Written {
        self.sink.end_fields(fields.inner)
    }

    #[inline(always)]
    fn items(&mut self, at: Self::Place, kind: Kind, length: usize) -> Sunk<Self::Items> {
        let wanted =
            if matches!(kind, Kind::Flattened | Kind::HashSet) { &WHOLE } else { at.wanted };
        Ok(Parts {
            inner: self.sink.items(at.inner(), kind, length)?,
            wanted,
            names: 0,
            row: (!kind.is_map()).then_some(0),
        })
    }

    /// A map's keys stay whole, as they name its rows.
    #[inline(always)]
    fn item(&mut self, items: &mut Self::Items) -> Self::Place {
        let wanted = if items.row.is_some() { items.wanted } else { &WHOLE };
        Place { row: items.row, ..Place::new(self.sink.item(&mut items.inner), wanted) }
    }

    #[inline(always)]
    fn value(&mut self, items: &mut Self::Items, key: S::Written) -> Self::Place {
        Place::new(self.sink.value(&mut items.inner, key), items.wanted)
    }

    #[inline(always)]
    fn end_item(&mut self, items: &mut Self::Items, item: S::Written) {
        items.row = items.row.map(|index| index.wrapping_add(1));
        self.sink.end_item(&mut items.inner, item);
    }

    #[inline(always)]
    fn end_items(&mut self, items: Self::Items) -> S::Written {
        self.sink.end_items(items.inner)
    }
}
