//! The names and types that postcard leaves out of its bytes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// How deeply a value may nest.
pub(super) const MAX_DEPTH: usize = 128;

/// An index into [`Shape::nodes`].
pub(super) type NodeId = u32;

/// What has been seen at each place of a value, as a tree whose root is node 0.
///
/// Places, not type names, tell nodes apart: serde gives `Foo<u8>` and `Foo<String>` one name.
/// The tree is a flat list, so that reading one from a file needs no recursion.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Node>", into = "Vec<Node>")]
pub(crate) struct Shape {
    pub(super) nodes: Vec<Node>,
}

/// The order of these variants is part of the file format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Node {
    /// No value has been here yet, as inside a list that was always empty.
    Unseen,
    Unit,
    Bool,
    U8,
    U16,
    U32,
    U64,
    U128,
    I8,
    I16,
    I32,
    I64,
    I128,
    F32,
    F64,
    Char,
    Text,
    Bytes,
    Option(NodeId),
    List(NodeId),
    Tuple(Vec<NodeId>),
    Map(NodeId, NodeId),
    Struct(Vec<(Arc<str>, NodeId)>),
    /// The variants seen so far, in the order of their indices.
    Enum(Vec<Variant>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Variant {
    pub(super) index: u32,
    pub(super) name: Arc<str>,
    pub(super) payload: NodeId,
}

impl Default for Shape {
    fn default() -> Self {
        Self { nodes: vec![Node::Unseen] }
    }
}

impl Shape {
    pub(super) fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }
}

impl Node {
    fn children(&self) -> Vec<NodeId> {
        match self {
            Self::Option(inner) | Self::List(inner) => vec![*inner],
            Self::Tuple(items) => items.clone(),
            Self::Map(key, value) => vec![*key, *value],
            Self::Struct(fields) => fields.iter().map(|(_, id)| *id).collect(),
            Self::Enum(variants) => variants.iter().map(|variant| variant.payload).collect(),
            _ => Vec::new(),
        }
    }
}

/// Readers recurse over a shape and index by its ids, so one from a file is checked first.
impl TryFrom<Vec<Node>> for Shape {
    type Error = &'static str;

    fn try_from(nodes: Vec<Node>) -> Result<Self, Self::Error> {
        let mut depths: Vec<Option<usize>> = vec![None; nodes.len()];
        *depths.first_mut().ok_or("a shape has no root")? = Some(0);
        for (id, node) in nodes.iter().enumerate() {
            let depth = depths[id].ok_or("a shape is not a tree")?;
            for child in node.children() {
                match depths.get_mut(child as usize) {
                    Some(slot @ None) if depth < MAX_DEPTH => *slot = Some(depth + 1),
                    _ => return Err("a shape is not a tree, or nests past the limit of 128"),
                }
            }
        }
        Ok(Self { nodes })
    }
}

impl From<Shape> for Vec<Node> {
    fn from(shape: Shape) -> Self {
        shape.nodes
    }
}
