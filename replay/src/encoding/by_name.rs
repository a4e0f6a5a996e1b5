//! Reads stored bytes into today's types by the names in their shape, so that a file outlives new
//! variants, defaulted fields, reordering and wider integers.
//!
//! Whatever is generic here is compiled again for each of a game's types, so each method makes
//! one call to its visitor and leaves the rest to plain functions.

use std::sync::Arc;

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, Visitor};

use super::Value;
use super::cursor::Cursor;
use super::shape::{Node, NodeId, Shape};
use super::value_error::ValueError;

/// Deserializes the value that `cursor` is at, whose shape is the node `id`.
pub(super) struct ByName<'a, 'de> {
    pub(super) shape: &'a Shape,
    pub(super) cursor: &'a mut Cursor<'de>,
    pub(super) id: NodeId,
}

impl<'a, 'de> ByName<'a, 'de> {
    fn at(&mut self, id: NodeId) -> ByName<'_, 'de> {
        ByName { shape: self.shape, cursor: self.cursor, id }
    }

    fn node(&self) -> &'a Node {
        self.shape.node(self.id)
    }

    fn value(self) -> Result<Value, ValueError> {
        Value::decode(self.shape, self.id, self.cursor)
    }

    /// The error for when what is stored is not `wanted`.
    fn not(self, wanted: &str) -> ValueError {
        self.value().map_or_else(|error| error, |stored| mismatch(&stored, wanted))
    }

    fn integer<T: TryFrom<i128> + TryFrom<u128>>(self) -> Result<T, ValueError> {
        let stored = self.value()?;
        let number = match stored {
            Value::Int(number) => T::try_from(number).ok(),
            Value::Huge(number) => T::try_from(number).ok(),
            _ => None,
        };
        number.ok_or_else(|| mismatch(&stored, std::any::type_name::<T>()))
    }

    fn primitive<T: de::Deserialize<'de>>(
        self,
        stored_as: &[Node],
        wanted: &str,
    ) -> Result<T, ValueError> {
        if stored_as.contains(self.node()) { self.cursor.take() } else { Err(self.not(wanted)) }
    }

    fn bytes(self) -> Result<&'de [u8], ValueError> {
        match self.node() {
            Node::List(item) if *self.shape.node(*item) == Node::U8 => self.cursor.take(),
            _ => self.primitive(&[Node::Bytes, Node::Text], "bytes"),
        }
    }

    /// A value that was not an option when it was stored is `Some`.
    fn option(mut self) -> Result<Option<Self>, ValueError> {
        let Node::Option(inner) = *self.node() else { return Ok(Some(self)) };
        self.id = inner;
        Ok(self.cursor.take::<bool>()?.then_some(self))
    }

    fn items(self) -> Result<Items<'a, 'de>, ValueError> {
        let (ids, length) = match self.node() {
            // Bytes need no counting, as the input's end stops them.
            Node::List(item) if *self.shape.node(*item) == Node::U8 => {
                (std::slice::from_ref(item), self.cursor.take()?)
            }
            Node::List(item) => (std::slice::from_ref(item), self.cursor.length()?),
            Node::Tuple(items) => (items.as_slice(), self.cursor.count(items.len())?),
            _ => return Err(self.not("a sequence")),
        };
        Ok(Items { reader: self, ids, length, index: 0 })
    }

    fn entries(self) -> Result<Entries<'a, 'de>, ValueError> {
        let Node::Map(key, value) = *self.node() else { return Err(self.not("a map")) };
        Ok(Entries { left: self.cursor.length()?, reader: self, key, value })
    }

    fn fields(self) -> Result<Fields<'a, 'de>, ValueError> {
        let fields = match self.node() {
            Node::Struct(fields) => fields.as_slice(),
            // A unit variant that has since gained defaulted fields.
            Node::Unit => &[],
            _ => return Err(self.not("a struct")),
        };
        self.cursor.count(fields.len())?;
        Ok(Fields { reader: self, fields })
    }

    fn variant(mut self) -> Result<Chosen<'a, 'de>, ValueError> {
        let Node::Enum(variants) = self.node() else { return Err(self.not("an enum")) };
        let variant = self.cursor.variant(variants)?;
        self.id = variant.payload;
        Ok(Chosen { name: &variant.name, payload: self })
    }
}

fn mismatch(stored: &Value, wanted: &str) -> ValueError {
    let stored: String = stored.to_string().chars().take(60).collect();
    ValueError::new(format!("it was stored as `{stored}`, and is now {wanted}"))
}

macro_rules! integers {
    ($($method:ident => $visit:ident,)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
            visitor.$visit(self.integer()?)
        }
    )*};
}

/// Forwards methods of a `Deserializer` to others of its own.
macro_rules! same_as {
    ($($method:ident($($type:ty),*) => $other:ident,)*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $type,)* visitor: V) -> Result<V::Value, Self::Error> {
            self.$other(visitor)
        }
    )*};
}
#[cfg(feature = "harness")]
pub(crate) use same_as;

impl<'de> Deserializer<'de> for ByName<'_, 'de> {
    type Error = ValueError;

    integers! {
        deserialize_u8 => visit_u8,
        deserialize_u16 => visit_u16,
        deserialize_u32 => visit_u32,
        deserialize_u64 => visit_u64,
        deserialize_u128 => visit_u128,
        deserialize_i8 => visit_i8,
        deserialize_i16 => visit_i16,
        deserialize_i32 => visit_i32,
        deserialize_i64 => visit_i64,
        deserialize_i128 => visit_i128,
    }

    same_as! {
        deserialize_string() => deserialize_str,
        deserialize_identifier() => deserialize_str,
        deserialize_byte_buf() => deserialize_bytes,
        deserialize_unit_struct(&'static str) => deserialize_unit,
        deserialize_tuple(usize) => deserialize_seq,
        deserialize_tuple_struct(&'static str, usize) => deserialize_seq,
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    /// The shape could answer this for one variant, but not once a second one is written.
    /// Refusing now finds the type at tick 0 rather than in a player's match.
    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, ValueError> {
        Err(ValueError::new(
            "its type works out what it is from the data, as `#[serde(untagged)]`, \
             `#[serde(tag)]` and `serde_json::Value` do; use serde's default enum form",
        ))
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        self.value()?;
        visitor.visit_unit()
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        visitor.visit_bool(self.primitive(&[Node::Bool], "bool")?)
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        visitor.visit_f32(self.primitive(&[Node::F32], "f32")?)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        visitor.visit_f64(match self.node() {
            Node::F32 => self.cursor.take::<f32>()?.into(),
            _ => self.primitive(&[Node::F64], "f64")?,
        })
    }

    fn deserialize_char<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        visitor.visit_char(self.primitive(&[Node::Char], "char")?)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        visitor.visit_borrowed_str(self.primitive(&[Node::Text, Node::Char], "a string")?)
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        visitor.visit_borrowed_bytes(self.bytes()?)
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        self.primitive::<()>(&[Node::Unit], "empty")?;
        visitor.visit_unit()
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        match self.option()? {
            Some(inner) => visitor.visit_some(inner),
            None => visitor.visit_none(),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        let mut items = self.items()?;
        let value = visitor.visit_seq(&mut items)?;
        items.finish().map(|()| value)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        visitor.visit_map(self.entries()?)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        visitor.visit_map(self.fields()?)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        visitor.visit_enum(self.variant()?)
    }
}

/// A list, whose one id serves every item, or a tuple.
struct Items<'a, 'de> {
    reader: ByName<'a, 'de>,
    ids: &'a [NodeId],
    length: usize,
    index: usize,
}

impl<'de> Items<'_, 'de> {
    fn next(&mut self) -> Option<(usize, ByName<'_, 'de>)> {
        let index = Some(self.index).filter(|index| *index < self.length)?;
        self.index += 1;
        Some((index, self.reader.at(self.ids[index.min(self.ids.len() - 1)])))
    }

    fn finish(self) -> Result<(), ValueError> {
        match self.length - self.index {
            0 => Ok(()),
            extra => Err(ValueError::new(format!("it has {extra} more items than its type takes"))),
        }
    }
}

impl<'de> de::SeqAccess<'de> for Items<'_, 'de> {
    type Error = ValueError;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, ValueError> {
        let Some((index, item)) = self.next() else { return Ok(None) };
        match seed.deserialize(item) {
            Ok(value) => Ok(Some(value)),
            Err(error) => Err(error.at_index(index)),
        }
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.length - self.index)
    }
}

struct Entries<'a, 'de> {
    reader: ByName<'a, 'de>,
    key: NodeId,
    value: NodeId,
    left: usize,
}

impl<'de> de::MapAccess<'de> for Entries<'_, 'de> {
    type Error = ValueError;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, ValueError> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        seed.deserialize(self.reader.at(self.key)).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<S::Value, ValueError> {
        seed.deserialize(self.reader.at(self.value)).map_err(ValueError::in_any_row)
    }
}

struct Fields<'a, 'de> {
    reader: ByName<'a, 'de>,
    fields: &'a [(Arc<str>, NodeId)],
}

impl<'de> de::MapAccess<'de> for Fields<'_, 'de> {
    type Error = ValueError;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, ValueError> {
        let Some((name, _)) = self.fields.first() else { return Ok(None) };
        seed.deserialize(StrDeserializer::new(name)).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<S::Value, ValueError> {
        let Some((name, id)) = self.fields.split_off_first() else {
            return Err(ValueError::unseen());
        };
        ValueError::under(name, seed.deserialize(self.reader.at(*id)))
    }
}

struct Chosen<'a, 'de> {
    name: &'a str,
    payload: ByName<'a, 'de>,
}

impl<'de> de::EnumAccess<'de> for Chosen<'_, 'de> {
    type Error = ValueError;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self), ValueError> {
        Ok((seed.deserialize(StrDeserializer::<ValueError>::new(self.name))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Chosen<'_, 'de> {
    type Error = ValueError;

    fn unit_variant(self) -> Result<(), ValueError> {
        ValueError::under(self.name, de::Deserialize::deserialize(self.payload))
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<S::Value, ValueError> {
        ValueError::under(self.name, seed.deserialize(self.payload))
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, ValueError> {
        ValueError::under(self.name, self.payload.deserialize_seq(visitor))
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        ValueError::under(self.name, self.payload.deserialize_struct("", &[], visitor))
    }
}
