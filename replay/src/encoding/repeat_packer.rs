//! Packs one type again and again, at nearly the speed of hashing it.
//!
//! A [`Packer`] compares every name with its shape. Here names are folded into layouts, as the hash
//! does, and a value whose layouts have all been seen at their places is known to fit.

use std::collections::BTreeSet;

use serde::Serialize;

use super::from_serde::Typed;
use super::sink::{Kind, Leaf, Sink, Source, Sunk, VariantName, mix, mix_name};
use super::{Packed, Packer};
use crate::error::Result;

const RECENT_SLOTS: usize = 1024;

/// Gives the same results as its [`Packer`].
pub(crate) struct RepeatPacker {
    packer: Packer,
    /// None once the shape has marks or sorts entries, which only the packer can do.
    seen: Option<Seen>,
    last_size: usize,
}

/// Layouts, each mixed with its place.
struct Seen {
    all: BTreeSet<u64>,
    recent: Box<[u64; RECENT_SLOTS]>,
    fresh: Vec<u64>,
}

impl RepeatPacker {
    pub(crate) fn new(root: &'static str) -> Self {
        let seen =
            Seen { all: BTreeSet::new(), recent: Box::new([0; RECENT_SLOTS]), fresh: Vec::new() };
        Self { packer: Packer::new(root), seen: Some(seen), last_size: 0 }
    }

    pub(crate) fn pack<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<Packed> {
        // Many matches are asked for one state only, and nothing can be known of the first.
        let Some(seen) = self.seen.as_mut().filter(|_| self.last_size > 0) else {
            return self.packer.pack(value).inspect(|it| self.last_size = it.bytes.len());
        };
        let bytes = Vec::with_capacity(self.last_size + self.last_size / 16);
        let mut writer = Writer { bytes, seen, is_exact: true };
        let layout = Typed(value).write_to(&mut writer, 0).map(|layout| writer.note(0, layout));
        let Writer { bytes, is_exact, .. } = writer;
        self.last_size = bytes.len();
        if layout.is_ok() && is_exact && seen.fresh.is_empty() {
            return Ok(self.packer.with_shape(bytes));
        }
        let packed = self.packer.pack(value);
        if packed.as_ref().is_ok_and(|it| it.shape.is_plain() && it.bytes == bytes) {
            seen.all.extend(seen.fresh.drain(..));
        } else {
            self.seen = None;
        }
        packed
    }
}

impl Seen {
    #[cold]
    fn look_up(&mut self, key: u64) {
        if self.all.contains(&key) {
            self.recent[slot(key)] = key;
        } else {
            self.fresh.push(key);
        }
    }
}

#[inline(always)]
fn slot(key: u64) -> usize {
    (key >> 32) as usize % RECENT_SLOTS
}

/// Writes plain postcard.
struct Writer<'a> {
    bytes: Vec<u8>,
    seen: &'a mut Seen,
    /// Whether every list was as long as it said.
    is_exact: bool,
}

struct Fields {
    place: u64,
    layout: u64,
}

struct Items {
    place: u64,
    kind: Kind,
    missing: usize,
    key: u64,
}

impl Writer<'_> {
    #[inline(always)]
    fn note(&mut self, place: u64, layout: u64) {
        let key = mix(mix(1, place), layout) | 1;
        if self.seen.recent[slot(key)] != key {
            self.seen.look_up(key);
        }
    }

    #[inline(always)]
    fn varint(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    fn primitive(&mut self, value: impl Serialize) {
        let bytes = postcard::to_extend(&value, std::mem::take(&mut self.bytes));
        self.bytes = bytes.expect("a primitive always encodes");
    }
}

impl Sink for Writer<'_> {
    /// A number for the way from the root.
    type Place = u64;
    /// The value's layout. That of an option, an enum or a list leaves out what is inside.
    type Written = u64;
    /// The place of what is inside.
    type Wrapper = u64;
    type Fields = Fields;
    type Items = Items;

    #[inline(always)]
    fn leaf(&mut self, _: u64, leaf: Leaf<'_>) -> Sunk<u64> {
        let zigzag = |number: i64| ((number << 1) ^ (number >> 63)) as u64;
        match leaf {
            Leaf::Unit => {}
            Leaf::Bool(truth) => self.bytes.push(truth.into()),
            Leaf::U8(byte) => self.bytes.push(byte),
            Leaf::I8(byte) => self.bytes.push(byte as u8),
            Leaf::U16(number) => self.varint(number.into()),
            Leaf::U32(number) => self.varint(number.into()),
            Leaf::U64(number) => self.varint(number),
            Leaf::I16(number) => self.varint(zigzag(number.into())),
            Leaf::I32(number) => self.varint(zigzag(number.into())),
            Leaf::I64(number) => self.varint(zigzag(number)),
            Leaf::U128(number) => self.primitive(number),
            Leaf::I128(number) => self.primitive(number),
            Leaf::F32(number) => self.bytes.extend(number.to_le_bytes()),
            Leaf::F64(number) => self.bytes.extend(number.to_le_bytes()),
            Leaf::Char(letter) => self.primitive(letter),
            Leaf::Text(text) => self.primitive(text),
            Leaf::Bytes(bytes) => self.primitive(bytes),
        }
        Ok(mix(0, leaf.kind() as u64))
    }

    #[inline(always)]
    fn none(&mut self, _: u64) -> Sunk<u64> {
        self.bytes.push(0);
        Ok(mix(0, Kind::Option as u64))
    }

    #[inline(always)]
    fn wrap(&mut self, at: u64, variant: Option<VariantName<'_>>) -> Sunk<(u64, u64)> {
        let (index, name) = variant.unwrap_or((1, ""));
        self.varint(index.into());
        let inner = mix(at, mix_name(index.into(), name));
        Ok((inner, inner))
    }

    #[inline(always)]
    fn end_wrap(&mut self, place: u64, variant: Option<VariantName<'_>>, inner: u64) -> u64 {
        self.note(place, inner);
        mix(0, if variant.is_some() { Kind::Enum } else { Kind::Option } as u64)
    }

    #[inline(always)]
    fn fields(&mut self, at: u64, kind: Kind) -> Sunk<Fields> {
        Ok(Fields { place: at, layout: mix(0, kind as u64) })
    }

    #[inline(always)]
    fn field(&mut self, fields: &mut Fields, _: &str) -> Sunk<u64> {
        Ok(mix(fields.place, fields.layout))
    }

    #[inline(always)]
    fn end_field(&mut self, fields: &mut Fields, name: &str, field: u64) {
        fields.layout = mix(fields.layout, mix_name(field, name));
    }

    #[inline(always)]
    fn end_fields(&mut self, fields: Fields) -> u64 {
        fields.layout
    }

    #[inline(always)]
    fn items(&mut self, at: u64, kind: Kind, length: usize) -> Sunk<Items> {
        self.varint(length as u64);
        Ok(Items { place: mix(at, kind as u64), kind, missing: length, key: 0 })
    }

    #[inline(always)]
    fn item(&mut self, items: &mut Items) -> u64 {
        items.place
    }

    #[inline(always)]
    fn value(&mut self, items: &mut Items, key: u64) -> u64 {
        items.key = key;
        mix(items.place, Kind::Map as u64)
    }

    #[inline(always)]
    fn end_item(&mut self, items: &mut Items, item: u64) {
        items.missing = items.missing.wrapping_sub(1);
        self.note(items.place, mix(item, items.key));
    }

    #[inline(always)]
    fn end_items(&mut self, items: Items) -> u64 {
        self.is_exact &= items.missing == 0;
        mix(0, items.kind as u64)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet, HashSet};

    use proptest::prelude::*;

    use super::*;

    #[derive(Clone, Debug, Serialize)]
    enum Part {
        Bare,
        Numbers(i8, u16, i64, u128, f32),
        Twins { left: Option<Option<u8>>, right: Option<Option<u8>> },
        Named(BTreeMap<Option<bool>, Option<String>>),
        Nested(Vec<Part>),
        Unordered(HashSet<u8>),
        Loose(Loose),
    }

    #[derive(Clone, Debug, Serialize)]
    #[serde(untagged)]
    enum Loose {
        Number(u8),
        Truth(bool),
    }

    fn parts() -> impl Strategy<Value = Part> {
        let named =
            proptest::collection::btree_map(any::<Option<bool>>(), any::<Option<String>>(), 0..3);
        let leaf = prop_oneof![
            20 => Just(Part::Bare),
            20 => any::<(i8, u16, i64, u128, f32)>().prop_map(|(a, b, c, d, e)| Part::Numbers(a, b, c, d, e)),
            20 => any::<[Option<Option<u8>>; 2]>().prop_map(|[left, right]| Part::Twins { left, right }),
            20 => named.prop_map(Part::Named),
            1 => any::<BTreeSet<u8>>().prop_map(|set| Part::Unordered(set.into_iter().collect())),
            2 => any::<u8>().prop_map(|it| Part::Loose(Loose::Number(it))),
            2 => any::<bool>().prop_map(|it| Part::Loose(Loose::Truth(it))),
        ];
        leaf.prop_recursive(2, 6, 3, |inner| {
            proptest::collection::vec(inner, 0..3).prop_map(Part::Nested)
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_series_gets_the_bytes_and_shapes_that_a_packer_gives(series in proptest::collection::vec(parts(), 1..40)) {
            let (mut plain, mut quick) = (Packer::new("state"), RepeatPacker::new("state"));
            for value in series.iter().chain(&series) {
                prop_assert_eq!(quick.pack(value).unwrap(), plain.pack(value).unwrap());
            }
        }
    }
}
