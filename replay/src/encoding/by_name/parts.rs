//! Gives a visitor the parts of a stored value.

use std::any::type_name;

use serde::de::value::{StrDeserializer, U32Deserializer};
use serde::de::{self, DeserializeSeed, Deserializer, Visitor};

use super::{ByName, Read, Reader};
use crate::encoding::cursor::{Part, Parts};
use crate::encoding::shape::{Node, NodeId, Variant};
use crate::encoding::value_error::ValueError;

/// A list, a tuple or a struct.
pub(super) struct Items<'a, 's, 'de> {
    pub(super) reader: &'a mut Reader<'s, 'de>,
    pub(super) parts: Parts<'s>,
    /// A field whose name has been given, and whose value has not.
    pub(super) next: Option<Part<'s>>,
}

impl<'s> Items<'_, 's, '_> {
    /// One call for each part, whose result fits in registers.
    #[inline(never)]
    fn next_node(&mut self) -> Read<Option<&'s Node>> {
        let Reader { shape, cursor, .. } = &mut *self.reader;
        let Some((_, id)) = self.parts.next(cursor)? else { return Ok(None) };
        cursor.node(shape, id).map(Some).map_err(|error| self.locate(error))
    }

    #[cold]
    fn locate(&self, error: ValueError) -> ValueError {
        error.in_part(self.parts.name(), self.parts.index - 1, None)
    }

    #[inline]
    pub(super) fn finish(&mut self) -> Read<()> {
        if self.parts.left() == Some(0) {
            return Ok(());
        }
        match self.next_node()? {
            None => Ok(()),
            Some(_) => Err(ValueError::new("it has more items than its type takes")),
        }
    }
}

impl<'de> de::SeqAccess<'de> for Items<'_, '_, 'de> {
    type Error = ValueError;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        let Some(node) = self.next_node()? else { return Ok(None) };
        match seed.deserialize(ByName { reader: self.reader, node }) {
            Ok(value) => Ok(Some(value)),
            Err(error) => Err(self.locate(error)),
        }
    }

    #[inline]
    fn size_hint(&self) -> Option<usize> {
        self.parts.left()
    }
}

/// What a map is read from. One type for all cases, so that visitors compile once.
pub(super) enum Entries<'a, 's, 'de> {
    Map {
        reader: &'a mut Reader<'s, 'de>,
        key: NodeId,
        value: NodeId,
        left: usize,
    },
    Struct(Items<'a, 's, 'de>),
    /// The variant until its name has been given, and then its payload.
    Variant(Option<&'s Variant>, Option<NodeId>, &'a mut Reader<'s, 'de>),
}

impl<'s, 'de> Entries<'_, 's, 'de> {
    /// The next key: a name, or a stored value.
    fn key(&mut self) -> Read<Option<Result<&'s str, ByName<'_, 's, 'de>>>> {
        Ok(match self {
            Self::Map { left: 0, .. } => None,
            Self::Map { reader, key, left, .. } => {
                *left -= 1;
                Some(Err(reader.at(*key)?))
            }
            Self::Struct(items) => {
                items.next = items.parts.next(&mut items.reader.cursor)?;
                items.next.map(|(name, _)| Ok(name.map_or("", |name| name)))
            }
            Self::Variant(variant, payload, _) => variant.take().map(|variant| {
                *payload = Some(variant.payload);
                Ok(&*variant.name)
            }),
        })
    }

    /// The next value, and its name if that is not a stored key.
    fn value(&mut self) -> Read<(ByName<'_, 's, 'de>, Option<&'s str>)> {
        let (reader, id, name) = match self {
            Self::Map { reader, value, .. } => (reader, Some(*value), None),
            Self::Struct(Items { reader, next, .. }) => {
                let (name, id) = next.take().unzip();
                (reader, id, name.flatten().map(|name| &**name))
            }
            Self::Variant(_, payload, reader) => (reader, payload.take(), None),
        };
        Ok((reader.at(id.ok_or_else(ValueError::unseen)?)?, name))
    }

    pub(super) fn finish(mut self) -> Read<()> {
        match self.key()? {
            None => Ok(()),
            Some(_) => Err(ValueError::new("it has more entries than its type takes")),
        }
    }
}

impl<'de> de::MapAccess<'de> for Entries<'_, '_, 'de> {
    type Error = ValueError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        match self.key()? {
            Some(Ok(name)) => seed.deserialize(StrDeserializer::new(name)).map(Some),
            Some(Err(key)) => seed.deserialize(key).map(Some),
            None => Ok(None),
        }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<S::Value> {
        let (value, name) = self.value()?;
        seed.deserialize(value).map_err(|error| match name {
            Some(name) => error.in_field(name),
            None => error.in_any_row(),
        })
    }

    fn size_hint(&self) -> Option<usize> {
        if let Self::Map { left, .. } = self { Some(*left) } else { None }
    }
}

pub(super) struct Chosen<'a, 's, 'de> {
    pub(super) variant: &'s Variant,
    pub(super) payload: ByName<'a, 's, 'de>,
}

impl<'de> de::EnumAccess<'de> for Chosen<'_, '_, 'de> {
    type Error = ValueError;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Read<(S::Value, Self)> {
        let reader = &mut *self.payload.reader;
        let identified = match reader.fussy.contains(&type_name::<S>()) {
            true => seed.deserialize(U32Deserializer::new(self.variant.index)),
            false => seed.deserialize(StrDeserializer::new(&self.variant.name)),
        };
        Ok((identified.inspect_err(|error| reader.note_refusal(type_name::<S>(), error))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Chosen<'_, '_, 'de> {
    type Error = ValueError;

    #[inline]
    fn unit_variant(self) -> Read<()> {
        if let Node::Unit = self.payload.node {
            return Ok(());
        }
        ValueError::under(&self.variant.name, de::Deserialize::deserialize(self.payload))
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Read<S::Value> {
        ValueError::under(&self.variant.name, seed.deserialize(self.payload))
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Read<V::Value> {
        ValueError::under(&self.variant.name, self.payload.deserialize_seq(visitor))
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        ValueError::under(&self.variant.name, self.payload.deserialize_struct("", fields, visitor))
    }
}
