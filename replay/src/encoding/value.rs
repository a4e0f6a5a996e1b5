//! A stored value as a tree, for when the game's types are not at hand.

use std::fmt;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::cursor::Cursor;
use super::shape::{Node, NodeId, Shape};
use super::sink::{Kind, Leaf};
use super::value_error::ValueError;

/// JSON has one `null`, so `Some(None)` and `Some(())` are exported as an object with this one key.
#[cfg(feature = "harness")]
pub(crate) const SOME_KEY: &str = "$some";

/// Any setup, command or state. It serializes, and prints, as the JSON of the original type.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    /// `()` or a unit struct.
    Unit,
    /// A `bool`.
    Bool(bool),
    /// An integer of any width.
    Int(i128),
    /// A `u128` too large for [`Value::Int`].
    Huge(u128),
    /// The bits of an `f32`, so that NaNs and zeros compare exactly.
    F32(u32),
    /// The bits of an `f64`.
    F64(u64),
    /// A string or a `char`.
    Text(String),
    /// A blob: bytes, a list of `u8`, or an array of 16 or more.
    Bytes(Vec<u8>),
    /// An `Option`.
    Option(Option<Box<Value>>),
    /// A sequence or a set.
    List(Vec<Value>),
    /// A tuple or an array.
    Tuple(Vec<Value>),
    /// A map, in its stored order, or a hash map in the order of its keys.
    Map(Vec<(Value, Value)>),
    /// A struct, in its stored order, or in the order of its names if it has a flattened part.
    Struct(Vec<(Arc<str>, Value)>),
    /// An enum's variant and its payload.
    Variant(Arc<str>, Box<Value>),
}

impl Value {
    /// The field of a struct that has this name.
    pub fn field(&self, name: &str) -> Option<&Value> {
        let Self::Struct(fields) = self else { return None };
        fields.iter().find(|(known, _)| **known == *name).map(|(_, value)| value)
    }

    /// The blob that a list or tuple would be in a build where its integers are `u8`.
    #[cfg(feature = "harness")]
    pub(crate) fn narrowed(&self) -> Option<Vec<u8>> {
        let (Self::List(items) | Self::Tuple(items)) = self else { return None };
        let byte = |item: &Self| match item {
            Self::Int(int) => u8::try_from(*int).ok(),
            _ => None,
        };
        items.iter().map(byte).collect()
    }

    /// The items of a list or tuple, or else the value alone.
    pub fn into_items(self) -> Vec<Value> {
        match self {
            Self::List(items) | Self::Tuple(items) => items,
            Self::Bytes(bytes) => bytes.into_iter().map(|byte| Self::Int(byte.into())).collect(),
            other => vec![other],
        }
    }

    pub(super) fn decode(
        shape: &Shape,
        id: NodeId,
        cursor: &mut Cursor<'_>,
    ) -> Result<Self, ValueError> {
        let node = cursor.node(shape, id)?;
        Self::decode_node(shape, node, cursor)
    }

    /// Hash containers come out in the order of their values, so equal ones are equal.
    pub(super) fn decode_node(
        shape: &Shape,
        node: &Node,
        cursor: &mut Cursor<'_>,
    ) -> Result<Self, ValueError> {
        let is_byte = |id: &NodeId| *shape.node(*id) == Node::U8;
        Ok(match node {
            Node::Option(inner) => Self::Option(match cursor.take()? {
                true => Some(Box::new(Self::decode(shape, *inner, cursor)?)),
                false => None,
            }),
            Node::List(item) if is_byte(item) => match cursor.take::<&[u8]>()? {
                // An empty list must not depend on whether its items were ever seen.
                [] => Self::List(Vec::new()),
                bytes => Self::Bytes(bytes.to_vec()),
            },
            Node::Tuple(items) if items.len() >= 16 && items.iter().all(is_byte) => {
                Self::Bytes(items.iter().map(|_| cursor.take::<u8>()).collect::<Result<_, _>>()?)
            }
            Node::List(_) | Node::HashSet(_) | Node::Tuple(_) | Node::LooseTuple(_) => {
                let (mut parts, mut items) = (cursor.parts(shape, node)?, Vec::new());
                while let Some((_, id)) = parts.next(cursor)? {
                    cursor.count(usize::from(matches!(node, Node::HashSet(id) if is_byte(id))))?;
                    items.push(Self::decode(shape, id, cursor)?);
                }
                if node.is(Kind::HashSet) {
                    items.sort();
                }
                if node.is(Kind::Tuple) { Self::Tuple(items) } else { Self::List(items) }
            }
            Node::Map(key, value) | Node::HashMap(key, value) | Node::Flattened(key, value) => {
                let entries = (0..cursor.length()?).map(|_| {
                    Ok((Self::decode(shape, *key, cursor)?, Self::decode(shape, *value, cursor)?))
                });
                let mut entries = entries.collect::<Result<Vec<_>, ValueError>>()?;
                if !node.is(Kind::Map) {
                    entries.sort();
                }
                let is_struct = node.is(Kind::Flattened)
                    && entries.iter().all(|it| matches!(it.0, Self::Text(_)));
                let field = |(key, value)| {
                    if let Self::Text(name) = key { Some((name.into(), value)) } else { None }
                };
                if is_struct {
                    Self::Struct(entries.into_iter().filter_map(field).collect())
                } else {
                    Self::Map(entries)
                }
            }
            Node::Struct(_) | Node::LooseStruct(_) => {
                let mut parts = cursor.parts(shape, node)?;
                let mut fields = Vec::with_capacity(parts.left().unwrap_or(0));
                while let Some((name, id)) = parts.next(cursor)? {
                    fields.push((
                        name.cloned().unwrap_or_default(),
                        Self::decode(shape, id, cursor)?,
                    ));
                }
                Self::Struct(fields)
            }
            Node::Enum(variants) => {
                let variant = cursor.variant(variants)?;
                let payload = Self::decode(shape, variant.payload, cursor)?;
                Self::Variant(variant.name.clone(), Box::new(payload))
            }
            _ => Self::of_leaf(cursor.leaf(node)?),
        })
    }

    pub(super) fn of_leaf(leaf: Leaf<'_>) -> Self {
        match leaf {
            Leaf::Unit => Self::Unit,
            Leaf::Bool(truth) => Self::Bool(truth),
            Leaf::U8(number) => Self::Int(number.into()),
            Leaf::U16(number) => Self::Int(number.into()),
            Leaf::U32(number) => Self::Int(number.into()),
            Leaf::U64(number) => Self::Int(number.into()),
            Leaf::U128(number) => i128::try_from(number).map_or(Self::Huge(number), Self::Int),
            Leaf::I8(number) => Self::Int(number.into()),
            Leaf::I16(number) => Self::Int(number.into()),
            Leaf::I32(number) => Self::Int(number.into()),
            Leaf::I64(number) => Self::Int(number.into()),
            Leaf::I128(number) => Self::Int(number),
            Leaf::F32(number) => Self::F32(number.to_bits()),
            Leaf::F64(number) => Self::F64(number.to_bits()),
            Leaf::Char(letter) => Self::Text(letter.into()),
            Leaf::Text(text) => Self::Text(text.to_owned()),
            Leaf::Bytes(bytes) => Self::Bytes(bytes.to_vec()),
        }
    }

    /// The same value, with `{"$some": …}` for each option that JSON could not tell from `None`.
    /// Printed as JSON, it is a command that `record --commands` reads back as it was.
    #[cfg(feature = "harness")]
    #[must_use]
    pub fn unambiguous(self) -> Self {
        let all = |items: Vec<Self>| items.into_iter().map(Self::unambiguous).collect();
        match self {
            Self::Option(Some(inner)) => {
                let inner = inner.unambiguous();
                let is_wrapper =
                    |it: &[(Self, Self)]| matches!(it, [(Self::Text(key), _)] if key == SOME_KEY);
                match &inner {
                    Self::Unit | Self::Option(None) => {}
                    Self::Map(entries) if is_wrapper(entries) => {}
                    _ => return Self::Option(Some(Box::new(inner))),
                }
                Self::Map(vec![(Self::Text(SOME_KEY.to_owned()), inner)])
            }
            Self::List(items) => Self::List(all(items)),
            Self::Tuple(items) => Self::Tuple(all(items)),
            Self::Map(it) => Self::Map(
                it.into_iter().map(|(key, it)| (key.unambiguous(), it.unambiguous())).collect(),
            ),
            Self::Struct(it) => {
                Self::Struct(it.into_iter().map(|(name, it)| (name, it.unambiguous())).collect())
            }
            Self::Variant(name, payload) => Self::Variant(name, Box::new(payload.unambiguous())),
            leaf => leaf,
        }
    }

    fn is_json_key(&self) -> bool {
        match self {
            Self::Bool(_) | Self::Int(_) | Self::Huge(_) | Self::Text(_) => true,
            Self::Variant(_, payload) => **payload == Self::Unit,
            _ => false,
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Unit | Self::Option(None) => serializer.serialize_unit(),
            Self::Bool(value) => serializer.serialize_bool(*value),
            Self::Int(value) => serializer.serialize_i128(*value),
            Self::Huge(value) => serializer.serialize_u128(*value),
            // JSON has no NaN or infinity, and `null` would hide which one it was.
            Self::F32(bits) => match f32::from_bits(*bits) {
                value if value.is_finite() => serializer.serialize_f32(value),
                value => serializer.collect_str(&format_args!("{value} ({bits:#010x})")),
            },
            Self::F64(bits) => match f64::from_bits(*bits) {
                value if value.is_finite() => serializer.serialize_f64(value),
                value => serializer.collect_str(&format_args!("{value} ({bits:#018x})")),
            },
            Self::Text(text) => serializer.serialize_str(text),
            Self::Bytes(bytes) => serializer.collect_seq(bytes),
            Self::Option(Some(value)) => value.serialize(serializer),
            Self::List(items) | Self::Tuple(items) => serializer.collect_seq(items),
            Self::Map(entries) if entries.iter().all(|(key, _)| key.is_json_key()) => {
                serializer.collect_map(entries.iter().map(|(key, value)| (key, value)))
            }
            Self::Map(entries) => serializer.collect_seq(entries),
            Self::Struct(fields) => {
                serializer.collect_map(fields.iter().map(|(name, value)| (name, value)))
            }
            Self::Variant(name, payload) if **payload == Self::Unit => {
                serializer.serialize_str(name)
            }
            Self::Variant(name, payload) => serializer.collect_map([(name, payload)]),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}
