//! Reads stored bytes into today's types by the names in their shape, so that a file outlives new
//! variants, defaulted fields, reordering and wider integers.

use std::sync::Arc;

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, Visitor};

use super::cursor::{Cursor, Fault};
use super::shape::{Node, NodeId, Shape};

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

    /// Hands the visitor whatever is stored; it decides whether that will do.
    fn stored<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Fault> {
        let cursor = &mut *self.cursor;
        match self.shape.node(self.id) {
            Node::Unseen => Err(Fault::unseen()),
            Node::Unit => visitor.visit_unit(),
            Node::Bool => visitor.visit_bool(cursor.take()?),
            Node::U8 => visitor.visit_u8(cursor.take()?),
            Node::U16 => visitor.visit_u16(cursor.take()?),
            Node::U32 => visitor.visit_u32(cursor.take()?),
            Node::U64 => visitor.visit_u64(cursor.take()?),
            Node::U128 => visitor.visit_u128(cursor.take()?),
            Node::I8 => visitor.visit_i8(cursor.take()?),
            Node::I16 => visitor.visit_i16(cursor.take()?),
            Node::I32 => visitor.visit_i32(cursor.take()?),
            Node::I64 => visitor.visit_i64(cursor.take()?),
            Node::I128 => visitor.visit_i128(cursor.take()?),
            Node::F32 => visitor.visit_f32(cursor.take()?),
            Node::F64 => visitor.visit_f64(cursor.take()?),
            Node::Char => visitor.visit_char(cursor.take()?),
            Node::Text => visitor.visit_borrowed_str(cursor.take()?),
            Node::Bytes => visitor.visit_borrowed_bytes(cursor.take()?),
            Node::Option(inner) => match cursor.take()? {
                true => visitor.visit_some(self.at(*inner)),
                false => visitor.visit_none(),
            },
            Node::List(item) => {
                let length = cursor.length()?;
                self.items(std::iter::repeat_n(*item, length), visitor)
            }
            Node::Tuple(items) => {
                cursor.count(items.len() as u64)?;
                self.items(items.iter().copied(), visitor)
            }
            Node::Map(key, value) => {
                let left = cursor.length()?;
                visitor.visit_map(Entries { reader: self, key: *key, value: *value, left })
            }
            Node::Struct(fields) => {
                cursor.count(fields.len() as u64)?;
                visitor.visit_map(Fields { reader: self, fields })
            }
            Node::Enum(variants) => {
                let variant = cursor.variant(variants)?;
                visitor
                    .visit_enum(Chosen { name: &variant.name, payload: self.at(variant.payload) })
            }
        }
    }

    fn items<V: Visitor<'de>>(
        self,
        ids: impl ExactSizeIterator<Item = NodeId>,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let mut items = Items { reader: self, ids };
        let value = visitor.visit_seq(&mut items)?;
        match items.ids.len() {
            0 => Ok(value),
            extra => Err(Fault(format!("it has {extra} more items than its type takes"))),
        }
    }
}

macro_rules! as_stored {
    ($($method:ident($($type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $type,)* visitor: V) -> Result<V::Value, Fault> {
            self.stored(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for ByName<'_, 'de> {
    type Error = Fault;

    as_stored! {
        deserialize_bool() deserialize_char() deserialize_f32() deserialize_f64()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_str() deserialize_string() deserialize_bytes() deserialize_byte_buf()
        deserialize_unit() deserialize_unit_struct(&'static str)
        deserialize_seq() deserialize_tuple(usize) deserialize_tuple_struct(&'static str, usize)
        deserialize_map() deserialize_enum(&'static str, &'static [&'static str])
        deserialize_identifier() deserialize_ignored_any()
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    /// The shape could answer this for one variant, but not once a second one is written.
    /// Refusing now finds the type at tick 0 rather than in a player's match.
    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Fault> {
        Err(Fault(
            "its type works out what it is from the data, as `#[serde(untagged)]`, \
             `#[serde(tag)]` and `serde_json::Value` do; use serde's default enum form"
                .to_owned(),
        ))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.shape.node(self.id) {
            Node::Option(_) => self.stored(visitor),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        match self.shape.node(self.id) {
            // A unit variant that has since gained defaulted fields.
            Node::Unit => visitor.visit_map(Fields { reader: self, fields: &[] }),
            _ => self.stored(visitor),
        }
    }
}

struct Items<'a, 'de, I> {
    reader: ByName<'a, 'de>,
    ids: I,
}

impl<'de, I: ExactSizeIterator<Item = NodeId>> de::SeqAccess<'de> for Items<'_, 'de, I> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        self.ids.next().map(|id| seed.deserialize(self.reader.at(id))).transpose()
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.ids.len())
    }
}

struct Entries<'a, 'de> {
    reader: ByName<'a, 'de>,
    key: NodeId,
    value: NodeId,
    left: usize,
}

impl<'de> de::MapAccess<'de> for Entries<'_, 'de> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        seed.deserialize(self.reader.at(self.key)).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        seed.deserialize(self.reader.at(self.value))
    }
}

struct Fields<'a, 'de> {
    reader: ByName<'a, 'de>,
    fields: &'a [(Arc<str>, NodeId)],
}

impl<'de> de::MapAccess<'de> for Fields<'_, 'de> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        self.fields
            .first()
            .map(|(name, _)| seed.deserialize(StrDeserializer::new(name)))
            .transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        let (_, id) = self.fields.split_off_first().ok_or_else(Fault::unseen)?;
        seed.deserialize(self.reader.at(*id))
    }
}

struct Chosen<'a, 'de> {
    name: &'a str,
    payload: ByName<'a, 'de>,
}

impl<'a, 'de> de::EnumAccess<'de> for Chosen<'a, 'de> {
    type Error = Fault;
    type Variant = ByName<'a, 'de>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self::Variant), Fault> {
        Ok((seed.deserialize(StrDeserializer::<Fault>::new(self.name))?, self.payload))
    }
}

impl<'de> de::VariantAccess<'de> for ByName<'_, 'de> {
    type Error = Fault;

    fn unit_variant(self) -> Result<(), Fault> {
        de::Deserialize::deserialize(self)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Fault> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Fault> {
        self.stored(visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.deserialize_struct("", fields, visitor)
    }
}
