//! The one decoder. It reads stored bytes into today's types by the names in their shape, so that a
//! file outlives new variants, defaulted fields, reordering and wider integers.
//!
//! Whatever is generic here is compiled again for each of a game's types, so each method makes
//! few calls to its visitor and leaves the rest to plain functions.

mod parts;

use std::any::type_name;

use serde::de::{self, DeserializeOwned, Deserializer, Visitor};

use self::parts::{Chosen, Entries, Items};
use super::Value;
use super::cursor::Cursor;
use super::shape::{BYTE, Node, NodeId, Shape};
use super::sink::{Kind, Leaf};
use super::value_error::ValueError;

type Read<T> = Result<T, ValueError>;

const IN_ORDER_SLOTS: usize = 61;

pub(super) fn read<T: DeserializeOwned>(shape: &Shape, bytes: &[u8]) -> Read<T> {
    let mut reader = Reader {
        shape,
        cursor: Cursor::new(bytes),
        fussy: Vec::new(),
        in_order: [(0, 0); IN_ORDER_SLOTS],
    };
    loop {
        let known = reader.fussy.len();
        match reader.at(0).and_then(T::deserialize) {
            Err(_) if reader.fussy.len() > known => reader.cursor = Cursor::new(bytes),
            value => return value.and_then(|value| reader.cursor.finish().map(|()| value)),
        }
    }
}

struct Reader<'s, 'de> {
    shape: &'s Shape,
    cursor: Cursor<'de>,
    /// A visitor may take a struct only as a sequence or only as a map, and a variant only by its
    /// index. It is used up by refusing, so the value is read again, with these offered the other.
    fussy: Vec<&'static str>,
    /// The addresses of a struct's node and of a type's field names, where the two have been found
    /// to match. That saves comparing the names again for each row.
    in_order: [(usize, usize); IN_ORDER_SLOTS],
}

impl<'s, 'de> Reader<'s, 'de> {
    #[inline]
    fn at(&mut self, id: NodeId) -> Read<ByName<'_, 's, 'de>> {
        Ok(ByName { node: self.cursor.node(self.shape, id)?, reader: self })
    }

    fn note_refusal(&mut self, visitor: &'static str, error: &ValueError) {
        if error.is_wrong_type() && !self.fussy.contains(&visitor) {
            self.fussy.push(visitor);
        }
    }
}

/// Deserializes the value that the reader is at, whose shape is `node`.
struct ByName<'a, 's, 'de> {
    reader: &'a mut Reader<'s, 'de>,
    node: &'s Node,
}

impl<'a, 's, 'de> ByName<'a, 's, 'de> {
    fn value(self) -> Read<Value> {
        Value::decode_node(self.reader.shape, self.node, &mut self.reader.cursor)
    }

    /// The error for when what is stored is not `wanted`.
    #[cold]
    fn not(self, wanted: &str) -> ValueError {
        self.value().map_or_else(|error| error, |stored| mismatch(&stored, wanted))
    }

    #[inline]
    fn integer<T: TryFrom<i128> + TryFrom<u128> + de::Deserialize<'de>>(
        self,
        kind: Kind,
    ) -> Read<T> {
        if self.node.is(kind) { self.reader.cursor.take() } else { self.other_integer() }
    }

    fn other_integer<T: TryFrom<i128> + TryFrom<u128>>(self) -> Read<T> {
        let stored = self.value()?;
        let number = match stored {
            Value::Int(number) => T::try_from(number).ok(),
            Value::Huge(number) => T::try_from(number).ok(),
            _ => None,
        };
        number.ok_or_else(|| mismatch(&stored, type_name::<T>()))
    }

    #[inline]
    fn primitive<T: de::Deserialize<'de>>(self, stored_as: &[Kind], wanted: &str) -> Read<T> {
        let fits = stored_as.iter().any(|&kind| self.node.is(kind));
        if fits { self.reader.cursor.take() } else { Err(self.not(wanted)) }
    }

    fn float(self) -> Read<f64> {
        match self.value()? {
            Value::F32(bits) => Ok(f32::from_bits(bits).into()),
            Value::F64(bits) => Ok(f64::from_bits(bits)),
            Value::Int(number) if number.unsigned_abs() <= 1 << 53 => Ok(number as f64),
            stored => Err(mismatch(&stored, "f64")),
        }
    }

    fn bytes(self) -> Read<&'de [u8]> {
        match self.node {
            Node::List(item)
                if matches!(self.reader.shape.node(*item), Node::U8 | Node::Unseen) =>
            {
                self.reader.cursor.take()
            }
            _ => self.primitive(&[Kind::Bytes, Kind::Text], "bytes"),
        }
    }

    /// A value that was not an option when it was stored is `Some`.
    #[inline]
    fn option(self) -> Read<Option<Self>> {
        let Node::Option(inner) = *self.node else { return Ok(Some(self)) };
        self.reader.cursor.take::<bool>()?.then(|| self.reader.at(inner)).transpose()
    }

    #[inline(always)]
    fn items(self, kinds: &[Kind], wanted: &str) -> Read<Items<'a, 's, 'de>> {
        if !kinds.iter().any(|&kind| self.node.is(kind)) {
            return Err(self.not(wanted));
        }
        let parts = self.reader.cursor.parts(self.reader.shape, self.node)?;
        Ok(Items { reader: self.reader, parts, next: None })
    }

    /// Whether a struct is offered as a sequence: the quicker way, if it has just these fields.
    fn is_in_order(&mut self, fields: &'static [&'static str], visitor: &'static str) -> bool {
        let is_same = match self.node {
            Node::Struct(stored) => {
                let pair = (stored.as_ptr().addr(), fields.as_ptr().addr());
                let known = &mut self.reader.in_order[pair.0 % IN_ORDER_SLOTS];
                let is_same = stored.len() == fields.len()
                    && (*known == pair || stored.iter().zip(fields).all(|(a, b)| *a.0 == **b));
                *known = if is_same { pair } else { *known };
                is_same
            }
            node => node.is(Kind::Tuple) || node.is(Kind::List),
        };
        is_same != self.reader.fussy.contains(&visitor)
    }

    fn entries(self) -> Read<Entries<'a, 's, 'de>> {
        Ok(match *self.node {
            Node::Map(key, value) | Node::HashMap(key, value) | Node::Flattened(key, value) => {
                Entries::Map { left: self.reader.cursor.length()?, reader: self.reader, key, value }
            }
            Node::Enum(ref variants) => {
                Entries::Variant(Some(self.reader.cursor.variant(variants)?), None, self.reader)
            }
            // A unit variant may since have gained defaulted fields.
            _ => Entries::Struct(self.items(&[Kind::Struct, Kind::Unit], "a struct or a map")?),
        })
    }

    #[inline]
    fn variant(self) -> Read<Chosen<'a, 's, 'de>> {
        let Node::Enum(variants) = self.node else { return Err(self.not("an enum")) };
        let variant = self.reader.cursor.variant(variants)?;
        Ok(Chosen { variant, payload: self.reader.at(variant.payload)? })
    }

    fn visit_items<V: Visitor<'de>>(self, kinds: &[Kind], visitor: V) -> Read<V::Value> {
        let mut items = self.items(kinds, "a sequence")?;
        let value = visitor.visit_seq(&mut items)?;
        items.finish().map(|()| value)
    }
}

fn mismatch(stored: &Value, wanted: &str) -> ValueError {
    let stored: String = stored.to_string().chars().take(60).collect();
    ValueError::new(format!("it was stored as `{stored}`, and is now {wanted}"))
}

static BYTE_LIST: Node = Node::List(BYTE);
const SEQUENCES: &[Kind] = &[Kind::List, Kind::Tuple, Kind::HashSet];

macro_rules! integers {
    ($($method:ident => $visit:ident($kind:ident),)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
            visitor.$visit(self.integer(Kind::$kind)?)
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

impl<'de> Deserializer<'de> for ByName<'_, '_, 'de> {
    type Error = ValueError;

    integers! {
        deserialize_u8 => visit_u8(U8),
        deserialize_u16 => visit_u16(U16),
        deserialize_u32 => visit_u32(U32),
        deserialize_u64 => visit_u64(U64),
        deserialize_u128 => visit_u128(U128),
        deserialize_i8 => visit_i8(I8),
        deserialize_i16 => visit_i16(I16),
        deserialize_i32 => visit_i32(I32),
        deserialize_i64 => visit_i64(I64),
        deserialize_i128 => visit_i128(I128),
    }

    same_as! {
        deserialize_string() => deserialize_str,
        deserialize_byte_buf() => deserialize_bytes,
        deserialize_unit_struct(&'static str) => deserialize_unit,
        deserialize_tuple(usize) => deserialize_seq,
        deserialize_tuple_struct(&'static str, usize) => deserialize_seq,
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    /// An enum is given as JSON has it: a unit variant is its name, and any other a map of one.
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match (self.node.kind()?, self.node) {
            (Kind::Option, _) => self.deserialize_option(visitor),
            (Kind::List | Kind::Tuple | Kind::HashSet, _) => self.visit_items(SEQUENCES, visitor),
            (Kind::Struct | Kind::Map | Kind::HashMap | Kind::Flattened, _) => {
                self.deserialize_map(visitor)
            }
            (_, Node::Enum(variants)) => {
                let variant = self.reader.cursor.variant(variants)?;
                match self.reader.shape.node(variant.payload) {
                    Node::Unit => visitor.visit_str(&variant.name),
                    _ => visitor.visit_map(Entries::Variant(Some(variant), None, self.reader)),
                }
            }
            _ => match self.reader.cursor.leaf(self.node)? {
                Leaf::Unit => visitor.visit_unit(),
                Leaf::Bool(truth) => visitor.visit_bool(truth),
                Leaf::U8(number) => visitor.visit_u8(number),
                Leaf::U16(number) => visitor.visit_u16(number),
                Leaf::U32(number) => visitor.visit_u32(number),
                Leaf::U64(number) => visitor.visit_u64(number),
                Leaf::U128(number) => visitor.visit_u128(number),
                Leaf::I8(number) => visitor.visit_i8(number),
                Leaf::I16(number) => visitor.visit_i16(number),
                Leaf::I32(number) => visitor.visit_i32(number),
                Leaf::I64(number) => visitor.visit_i64(number),
                Leaf::I128(number) => visitor.visit_i128(number),
                Leaf::F32(number) => visitor.visit_f32(number),
                Leaf::F64(number) => visitor.visit_f64(number),
                Leaf::Char(letter) => visitor.visit_char(letter),
                Leaf::Text(text) => visitor.visit_borrowed_str(text),
                Leaf::Bytes(bytes) => visitor.visit_borrowed_bytes(bytes),
            },
        }
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match self.node {
            Node::Text => visitor.visit_borrowed_str(self.reader.cursor.take()?),
            _ => match self.value()? {
                Value::Variant(name, _) => visitor.visit_str(&name),
                Value::Int(number @ 0..=0xffff_ffff_ffff_ffff) => visitor.visit_u64(number as u64),
                Value::Int(number @ -0x8000_0000_0000_0000..0) => visitor.visit_i64(number as i64),
                stored => Err(mismatch(&stored, "a name")),
            },
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        self.value()?;
        visitor.visit_unit()
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_bool(self.primitive(&[Kind::Bool], "bool")?)
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_f32(self.primitive(&[Kind::F32], "f32")?)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_f64(self.float()?)
    }

    fn deserialize_char<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_char(self.primitive(&[Kind::Char, Kind::Text], "char")?)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_borrowed_str(self.primitive(&[Kind::Text, Kind::Char], "a string")?)
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_borrowed_bytes(self.bytes()?)
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        self.primitive::<()>(&[Kind::Unit], "empty")?;
        visitor.visit_unit()
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match self.option()? {
            Some(inner) => visitor.visit_some(inner),
            None => visitor.visit_none(),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Read<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(mut self, visitor: V) -> Read<V::Value> {
        // Bytes are stored just as a list of them is.
        if self.node.is(Kind::Bytes) {
            self.node = &BYTE_LIST;
        }
        self.visit_items(SEQUENCES, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        let mut entries = self.entries()?;
        let value = visitor.visit_map(&mut entries)?;
        entries.finish().map(|()| value)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        mut self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        let (is_in_order, node) = (self.is_in_order(fields, type_name::<V>()), self.node);
        let this = ByName { reader: &mut *self.reader, node };
        let value = match is_in_order {
            true => this.visit_items(&[Kind::Struct, Kind::Tuple, Kind::List], visitor),
            false => this.deserialize_map(visitor),
        };
        value.inspect_err(|error| self.reader.note_refusal(type_name::<V>(), error))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        visitor.visit_enum(self.variant()?)
    }
}
