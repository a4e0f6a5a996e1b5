//! Writes any serde type to a sink.
//!
//! This is compiled again for each of a game's types, and inlined into their `Serialize`. Names
//! and kinds are then constants, and so is all that a sink works out from them.

use std::any::type_name;

use serde::Serialize;
use serde::ser::{self, Serializer};

use super::sink::{Kind, LONGEST_TUPLE, Leaf, Sink, Source, Sunk, VariantName};
use super::unordered::{MARKER, is_hash_container};
use super::value_error::ValueError;

pub(super) struct Typed<'a, T: ?Sized>(pub(super) &'a T);

impl<T: Serialize + ?Sized> Source for Typed<'_, T> {
    #[inline(always)]
    fn write_to<S: Sink>(&self, sink: &mut S, at: S::Place) -> Sunk<S::Written> {
        write(self.0, sink, at)
    }
}

#[inline(always)]
fn write<T: Serialize + ?Sized, S: Sink>(
    value: &T,
    sink: &mut S,
    at: S::Place,
) -> Sunk<S::Written> {
    sink.found_at(at, value);
    value.serialize(ToSink { sink, at, is_unordered: false })
}

/// Adds a step to the path of an error.
#[inline(always)]
fn within<S: Sink, T>(result: Sunk<T>, step: impl FnOnce(ValueError) -> ValueError) -> Sunk<T> {
    if S::NAMES_ERRORS { result.map_err(step) } else { result }
}

struct ToSink<'a, S: Sink> {
    sink: &'a mut S,
    at: S::Place,
    is_unordered: bool,
}

impl<'a, S: Sink> ToSink<'a, S> {
    #[inline(always)]
    fn wrapped<T: Serialize + ?Sized>(
        self,
        variant: Option<VariantName<'_>>,
        value: &T,
    ) -> Sunk<S::Written> {
        let (wrapper, at) = self.sink.wrap(self.at, variant)?;
        let inner = write(value, self.sink, at);
        let inner = within::<S, _>(inner, |error| error.in_variant(variant))?;
        Ok(self.sink.end_wrap(wrapper, variant, inner))
    }

    #[inline(always)]
    fn fields(
        self,
        kind: Kind,
        length: usize,
        variant: Option<VariantName<'static>>,
    ) -> Sunk<Fields<'a, S>> {
        let (mut wrapper, mut at) = (None, self.at);
        if variant.is_some() {
            let (begun, inside) = self.sink.wrap(at, variant)?;
            (wrapper, at) = (Some(begun), inside);
        }
        let parts = match kind == Kind::Tuple && length > LONGEST_TUPLE {
            true => Parts::Many(self.sink.items(at, Kind::List, length)?),
            false => Parts::Few(self.sink.fields(at, kind)?),
        };
        Ok(Fields { sink: self.sink, parts, count: 0, variant, wrapper })
    }
}

macro_rules! leaves {
    ($($method:ident($type:ty) => $leaf:ident,)*) => {$(
        #[inline(always)]
        fn $method(self, value: $type) -> Sunk<S::Written> {
            self.sink.leaf(self.at, Leaf::$leaf(value))
        }
    )*};
}

impl<'a, S: Sink> Serializer for ToSink<'a, S> {
    type Ok = S::Written;
    type Error = ValueError;
    type SerializeSeq = Items<'a, S>;
    type SerializeMap = Entries<'a, S>;
    type SerializeTuple = Fields<'a, S>;
    type SerializeTupleStruct = Fields<'a, S>;
    type SerializeTupleVariant = Fields<'a, S>;
    type SerializeStruct = Fields<'a, S>;
    type SerializeStructVariant = Fields<'a, S>;

    leaves! {
        serialize_bool(bool) => Bool,
        serialize_u8(u8) => U8,
        serialize_u16(u16) => U16,
        serialize_u32(u32) => U32,
        serialize_u64(u64) => U64,
        serialize_u128(u128) => U128,
        serialize_i8(i8) => I8,
        serialize_i16(i16) => I16,
        serialize_i32(i32) => I32,
        serialize_i64(i64) => I64,
        serialize_i128(i128) => I128,
        serialize_f32(f32) => F32,
        serialize_f64(f64) => F64,
        serialize_char(char) => Char,
        serialize_str(&str) => Text,
        serialize_bytes(&[u8]) => Bytes,
    }

    #[inline(always)]
    fn is_human_readable(&self) -> bool {
        false
    }

    #[inline(always)]
    fn serialize_unit(self) -> Sunk<S::Written> {
        self.sink.leaf(self.at, Leaf::Unit)
    }

    #[inline(always)]
    fn serialize_unit_struct(self, _: &'static str) -> Sunk<S::Written> {
        self.serialize_unit()
    }

    #[inline(always)]
    fn serialize_none(self) -> Sunk<S::Written> {
        self.sink.none(self.at)
    }

    #[inline(always)]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Sunk<S::Written> {
        self.wrapped(None, value)
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        value: &T,
    ) -> Sunk<S::Written> {
        self.sink.found_at(self.at, value);
        value.serialize(Self { is_unordered: self.is_unordered || name == MARKER, ..self })
    }

    #[inline(always)]
    fn serialize_unit_variant(
        self,
        _: &'static str,
        index: u32,
        name: &'static str,
    ) -> Sunk<S::Written> {
        self.wrapped(Some((index, name)), &())
    }

    #[inline(always)]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        index: u32,
        name: &'static str,
        value: &T,
    ) -> Sunk<S::Written> {
        self.wrapped(Some((index, name)), value)
    }

    #[inline(always)]
    fn serialize_seq(self, length: Option<usize>) -> Sunk<Items<'a, S>> {
        let kind = if self.is_unordered { Kind::HashSet } else { Kind::List };
        Ok(Items { items: self.sink.items(self.at, kind, length.unwrap_or(0))?, sink: self.sink })
    }

    #[inline(always)]
    fn serialize_map(self, length: Option<usize>) -> Sunk<Entries<'a, S>> {
        let kind = if self.is_unordered { Kind::HashMap } else { Kind::Map };
        let is_known = self.is_unordered || length.is_some();
        let items =
            is_known.then(|| self.sink.items(self.at, kind, length.unwrap_or(0))).transpose()?;
        Ok(Entries { sink: self.sink, at: self.at, items, key: None })
    }

    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(mut self, items: I) -> Sunk<S::Written> {
        self.is_unordered |= is_hash_container::<I>();
        let items = items.into_iter();
        let mut list = self.serialize_seq(Some(items.size_hint().0))?;
        for item in items {
            ser::SerializeSeq::serialize_element(&mut list, &item)?;
        }
        ser::SerializeSeq::end(list)
    }

    #[inline]
    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(
        mut self,
        entries: I,
    ) -> Sunk<S::Written> {
        self.is_unordered |= is_hash_container::<I>();
        let entries = entries.into_iter();
        let mut map = self.serialize_map(Some(entries.size_hint().0))?;
        for (key, value) in entries {
            ser::SerializeMap::serialize_key(&mut map, &key)?;
            ser::SerializeMap::serialize_value(&mut map, &value)?;
        }
        ser::SerializeMap::end(map)
    }

    #[inline(always)]
    fn serialize_tuple(self, length: usize) -> Sunk<Fields<'a, S>> {
        self.fields(Kind::Tuple, length, None)
    }

    #[inline(always)]
    fn serialize_tuple_struct(self, _: &'static str, length: usize) -> Sunk<Fields<'a, S>> {
        self.fields(Kind::Tuple, length, None)
    }

    #[inline(always)]
    fn serialize_tuple_variant(
        self,
        _: &'static str,
        index: u32,
        name: &'static str,
        length: usize,
    ) -> Sunk<Fields<'a, S>> {
        self.fields(Kind::Tuple, length, Some((index, name)))
    }

    #[inline(always)]
    fn serialize_struct(self, _: &'static str, length: usize) -> Sunk<Fields<'a, S>> {
        self.fields(Kind::Struct, length, None)
    }

    #[inline(always)]
    fn serialize_struct_variant(
        self,
        _: &'static str,
        index: u32,
        name: &'static str,
        length: usize,
    ) -> Sunk<Fields<'a, S>> {
        self.fields(Kind::Struct, length, Some((index, name)))
    }
}

struct Items<'a, S: Sink> {
    sink: &'a mut S,
    items: S::Items,
}

impl<S: Sink> ser::SerializeSeq for Items<'_, S> {
    type Ok = S::Written;
    type Error = ValueError;

    #[inline(always)]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Sunk<()> {
        let at = self.sink.item(&mut self.items);
        let item = within::<S, _>(write(value, self.sink, at), ValueError::in_any_row)?;
        self.sink.end_item(&mut self.items, item);
        Ok(())
    }

    #[inline(always)]
    fn end(self) -> Sunk<S::Written> {
        Ok(self.sink.end_items(self.items))
    }
}

struct Entries<'a, S: Sink> {
    sink: &'a mut S,
    at: S::Place,
    /// A map of unknown length waits for its first key, which tells what kind it is.
    items: Option<S::Items>,
    key: Option<S::Written>,
}

/// `#[serde(flatten)]` writes a struct's own keys as `str`, and an inner map's by reference.
#[inline(always)]
fn is_flattened_key<T: ?Sized>() -> bool {
    type_name::<T>() == "str" || type_name::<T>().starts_with('&')
}

impl<S: Sink> ser::SerializeMap for Entries<'_, S> {
    type Ok = S::Written;
    type Error = ValueError;

    #[inline(always)]
    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Sunk<()> {
        let kind = if is_flattened_key::<T>() { Kind::Flattened } else { Kind::Map };
        let items = match &mut self.items {
            Some(items) => items,
            none => none.insert(self.sink.items(self.at, kind, 0)?),
        };
        let at = self.sink.item(items);
        self.key = Some(within::<S, _>(write(key, self.sink, at), ValueError::in_any_row)?);
        Ok(())
    }

    #[inline(always)]
    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Sunk<()> {
        let (Some(items), Some(key)) = (&mut self.items, self.key.take()) else {
            return Err(ValueError::new("it writes a map's value with no key"));
        };
        let at = self.sink.value(items, key);
        let value = within::<S, _>(write(value, self.sink, at), ValueError::in_any_row)?;
        self.sink.end_item(items, value);
        Ok(())
    }

    #[inline(always)]
    fn end(self) -> Sunk<S::Written> {
        let items = match self.items {
            Some(items) => items,
            None => self.sink.items(self.at, Kind::Map, 0)?,
        };
        Ok(self.sink.end_items(items))
    }
}

/// A struct or a tuple, which may be the payload of a variant.
struct Fields<'a, S: Sink> {
    sink: &'a mut S,
    parts: Parts<S>,
    count: usize,
    variant: Option<VariantName<'static>>,
    wrapper: Option<S::Wrapper>,
}

enum Parts<S: Sink> {
    Few(S::Fields),
    Many(S::Items),
}

impl<S: Sink> Fields<'_, S> {
    #[inline(always)]
    fn field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Sunk<()> {
        let at = match &mut self.parts {
            Parts::Few(fields) => self.sink.field(fields, name)?,
            Parts::Many(items) => self.sink.item(items),
        };
        if S::is_left_out(at) {
            return Ok(());
        }
        let (index, variant) = (self.count, self.variant);
        let field = within::<S, _>(write(value, self.sink, at), |error| {
            error.in_part(name, index, variant)
        })?;
        self.count = index.wrapping_add(1);
        match &mut self.parts {
            Parts::Few(fields) => self.sink.end_field(fields, name, field),
            Parts::Many(items) => self.sink.end_item(items, field),
        }
        Ok(())
    }

    #[inline(always)]
    fn finish(self) -> Sunk<S::Written> {
        let inner = match self.parts {
            Parts::Few(fields) => self.sink.end_fields(fields),
            Parts::Many(items) => self.sink.end_items(items),
        };
        Ok(match self.wrapper {
            Some(wrapper) => self.sink.end_wrap(wrapper, self.variant, inner),
            None => inner,
        })
    }
}

macro_rules! fields {
    ($($trait:ident::$method:ident($($name:ident)?) as $passed:expr,)*) => {$(
        impl<S: Sink> ser::$trait for Fields<'_, S> {
            type Ok = S::Written;
            type Error = ValueError;

            #[inline(always)]
            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Sunk<()> {
                self.field($passed, value)
            }

            #[inline(always)]
            fn end(self) -> Sunk<S::Written> {
                self.finish()
            }
        }
    )*};
}

fields! {
    SerializeTuple::serialize_element() as "",
    SerializeTupleStruct::serialize_field() as "",
    SerializeTupleVariant::serialize_field() as "",
    SerializeStruct::serialize_field(name) as name,
    SerializeStructVariant::serialize_field(name) as name,
}
