//! A value laid out flat, with the names of its fields and types.
//!
//! An outline lists a tree's nodes with each parent before its children. So a part of a value is a
//! slice, changing it is a splice, and one buffer serves every tick of a match.

use std::collections::BTreeSet;
use std::sync::{PoisonError, RwLock};

use serde::{Deserialize, Deserializer, Serialize};
use twox_hash::XxHash3_64;

use crate::encoding::{Packed, Value};
use crate::error::Result;

/// Keeps serde from trying to borrow the name from its input.
type Name = &'static str;

/// One place in a value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    /// The field or the variant that holds it. An item has the name of its list.
    #[serde(deserialize_with = "interned")]
    pub name: Name,
    /// Its type, which tells a unit's id from any other number.
    #[serde(skip)]
    pub type_name: Name,
    /// What is there.
    pub form: Form,
}

/// What a [`Node`] holds, and so how many children follow it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Form {
    /// A place in a draft that is yet to be filled.
    Blank,
    /// `()` or a unit struct.
    Unit,
    /// A `bool`.
    Bool(bool),
    /// An integer. A `u128` is wrapped to fit.
    Int(i128),
    /// A float of either width.
    Float(f64),
    /// A string or a `char`.
    Text(Box<str>),
    /// A blob.
    Bytes(Box<[u8]>),
    /// An empty `Option`.
    None,
    /// An `Option` with one child.
    Some,
    /// The variant of this index. Its one child is the payload, and has the variant's name.
    Variant(u32),
    /// A sequence of this many items.
    List(usize),
    /// A tuple or an array of this many items.
    Tuple(usize),
    /// A struct of this many fields.
    Struct(usize),
    /// A map of this many entries, each of which is two children.
    Map(usize),
}

impl Node {
    pub(crate) fn new(name: Name, form: Form) -> Self {
        Self { name, type_name: "", form }
    }

    pub(crate) fn child_count(&self) -> usize {
        match self.form {
            Form::Some | Form::Variant(_) => 1,
            Form::List(count) | Form::Tuple(count) | Form::Struct(count) => count,
            Form::Map(count) => 2 * count,
            _ => 0,
        }
    }
}

/// The value that starts at the first of `nodes`.
pub(crate) fn subtree(nodes: &[Node]) -> &[Node] {
    let (mut end, mut open) = (0, 1);
    while open > 0 && end < nodes.len() {
        open = open + nodes[end].child_count() - 1;
        end += 1;
    }
    &nodes[..end]
}

/// The children of the value that starts at the first of `nodes`.
pub(crate) fn children(nodes: &[Node]) -> impl Iterator<Item = &[Node]> {
    let mut rest = nodes.get(1..).unwrap_or_default();
    (0..nodes.first().map_or(0, Node::child_count)).map(move |_| {
        let child = subtree(rest);
        rest = &rest[child.len()..];
        child
    })
}

/// Puts `value` in the place of the value that starts at `at`, under the same name.
pub(crate) fn replace(nodes: &mut Vec<Node>, at: usize, value: &[Node]) {
    let (name, length) = (nodes[at].name, subtree(&nodes[at..]).len());
    nodes.splice(at..at + length, value.iter().cloned());
    nodes[at].name = name;
}

/// Appends the outline of a stored value, whose types are not known. Its numbers are given the
/// types `i64` and `f64`.
///
/// # Errors
///
/// Those of [`Packed::value`].
pub fn outline_stored(value: &Packed, nodes: &mut Vec<Node>) -> Result<()> {
    add_value("", &value.value()?, nodes);
    Ok(())
}

fn add_value(name: Name, value: &Value, nodes: &mut Vec<Node>) {
    let (type_name, form) = match value {
        Value::Unit => ("", Form::Unit),
        Value::Bool(truth) => ("bool", Form::Bool(*truth)),
        Value::Int(int) => ("i64", Form::Int(*int)),
        Value::Huge(int) => ("i64", Form::Int(int.cast_signed())),
        Value::F32(bits) => ("f64", Form::Float(f32::from_bits(*bits).into())),
        Value::F64(bits) => ("f64", Form::Float(f64::from_bits(*bits))),
        Value::Text(text) => ("", Form::Text(text.as_str().into())),
        Value::Bytes(bytes) => ("", Form::Bytes(bytes.as_slice().into())),
        Value::Option(inner) => ("", if inner.is_some() { Form::Some } else { Form::None }),
        Value::List(items) => ("", Form::List(items.len())),
        Value::Tuple(items) => ("", Form::Tuple(items.len())),
        Value::Map(entries) => ("", Form::Map(entries.len())),
        Value::Struct(fields) => ("", Form::Struct(fields.len())),
        // Only the name is known, and the index has only to tell variants apart.
        Value::Variant(name, _) => ("", Form::Variant(XxHash3_64::oneshot(name.as_bytes()) as u32)),
    };
    nodes.push(Node { name, type_name, form });
    match value {
        Value::Option(Some(inner)) => add_value(name, inner, nodes),
        Value::List(items) | Value::Tuple(items) => {
            items.iter().for_each(|item| add_value(name, item, nodes));
        }
        Value::Map(entries) => {
            entries.iter().flat_map(|it| [&it.0, &it.1]).for_each(|it| add_value(name, it, nodes));
        }
        Value::Struct(fields) => {
            fields.iter().for_each(|(name, field)| add_value(intern(name), field, nodes));
        }
        Value::Variant(name, payload) => add_value(intern(name), payload, nodes),
        _ => {}
    }
}

/// A game has few names, so each is kept for the life of the process.
pub fn intern(name: &str) -> &'static str {
    static NAMES: RwLock<BTreeSet<Name>> = RwLock::new(BTreeSet::new());
    let known = NAMES.read().unwrap_or_else(PoisonError::into_inner).get(name).copied();
    known.unwrap_or_else(|| {
        let name = name.to_owned().leak();
        NAMES.write().unwrap_or_else(PoisonError::into_inner).insert(name);
        name
    })
}

fn interned<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Name, D::Error> {
    String::deserialize(deserializer).map(|name| intern(&name))
}
