//! The names and types that postcard leaves out of its bytes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::sink::Kind;
use super::value_error::ValueError;

/// How deeply a value may nest.
pub(super) const MAX_DEPTH: usize = 128;

/// An index into [`Shape::nodes`].
pub(super) type NodeId = u32;

/// Stands for a byte in any shape. Every other id in a shape is checked to be within it.
pub(super) const BYTE: NodeId = NodeId::MAX;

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
    /// Values of several kinds have been here. Each starts with the position of its own.
    OneOf(Vec<NodeId>),
    /// Structs with different fields have been here. Each field starts with its position plus one,
    /// and 0 ends them.
    LooseStruct(Vec<(Arc<str>, NodeId)>),
    /// The same for tuples of different lengths.
    LooseTuple(Vec<NodeId>),
    /// A list and a map whose order means nothing.
    HashSet(NodeId),
    HashMap(NodeId, NodeId),
    Flattened(NodeId, NodeId),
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
    #[inline]
    pub(super) fn node(&self, id: NodeId) -> &Node {
        self.nodes.get(id as usize).unwrap_or(&Node::U8)
    }

    /// How many places have marks in the bytes. A shape reads what was packed under an earlier form
    /// of itself, so long as this count is the same.
    pub(crate) fn loose_places(&self) -> usize {
        let is_loose = |node: &&Node| {
            matches!(node, Node::OneOf(_) | Node::LooseStruct(_) | Node::LooseTuple(_))
        };
        self.nodes.iter().filter(is_loose).count()
    }

    /// Whether format 1 could have had it. Equal values then have equal bytes.
    #[cfg(feature = "harness")]
    pub(crate) fn is_plain(&self) -> bool {
        let is_unordered = |node: &Node| node.known_kind().is_some_and(Kind::is_unordered);
        self.loose_places() == 0 && !self.nodes.iter().any(is_unordered)
    }

    #[cfg(feature = "harness")]
    pub(crate) fn has_hash_containers(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node, Node::HashSet(_) | Node::HashMap(..)))
    }

    /// The same bytes' shape as format 1 has it, where hash containers are plain lists and maps.
    #[cfg(feature = "harness")]
    pub(crate) fn with_plain_containers(&self) -> Self {
        let plain = |node: &Node| match *node {
            Node::HashSet(item) => Node::List(item),
            Node::HashMap(key, value) => Node::Map(key, value),
            _ => node.clone(),
        };
        Self { nodes: self.nodes.iter().map(plain).collect() }
    }
}

/// Defines the conversions between a kind and its node, for those that have no children.
macro_rules! kinds {
    ($($leaf:ident),*) => {
        impl Node {
            /// A node with no values in it yet. `child` makes each child that it must have.
            pub(super) fn new(kind: Kind, mut child: impl FnMut() -> Result<NodeId, ValueError>) -> Result<Self, ValueError> {
                Ok(match kind {
                    $(Kind::$leaf => Self::$leaf,)*
                    Kind::Option => Self::Option(child()?),
                    Kind::List => Self::List(child()?),
                    Kind::HashSet => Self::HashSet(child()?),
                    Kind::Map => Self::Map(child()?, child()?),
                    Kind::HashMap => Self::HashMap(child()?, child()?),
                    Kind::Flattened => Self::Flattened(child()?, child()?),
                    Kind::Tuple => Self::Tuple(Vec::new()),
                    Kind::Struct => Self::Struct(Vec::new()),
                    Kind::Enum => Self::Enum(Vec::new()),
                })
            }

            #[inline]
            pub(super) fn is(&self, kind: Kind) -> bool {
                self.known_kind() == Some(kind)
            }

            pub(super) fn kind(&self) -> Result<Kind, ValueError> {
                self.known_kind().ok_or_else(ValueError::unseen)
            }

            #[inline]
            fn known_kind(&self) -> Option<Kind> {
                Some(match self {
                    $(Self::$leaf => Kind::$leaf,)*
                    Self::Option(_) => Kind::Option,
                    Self::List(_) => Kind::List,
                    Self::HashSet(_) => Kind::HashSet,
                    Self::Map(..) => Kind::Map,
                    Self::HashMap(..) => Kind::HashMap,
                    Self::Flattened(..) => Kind::Flattened,
                    Self::Tuple(_) | Self::LooseTuple(_) => Kind::Tuple,
                    Self::Struct(_) | Self::LooseStruct(_) => Kind::Struct,
                    Self::Enum(_) => Kind::Enum,
                    Self::Unseen | Self::OneOf(_) => return None,
                })
            }
        }
    };
}

kinds!(Unit, Bool, U8, U16, U32, U64, U128, I8, I16, I32, I64, I128, F32, F64, Char, Text, Bytes);

impl Node {
    /// Lets a struct's or a tuple's fields vary, and says whether that is new.
    pub(super) fn loosen(&mut self) -> bool {
        *self = match self {
            Self::Struct(fields) => Self::LooseStruct(std::mem::take(fields)),
            Self::Tuple(items) => Self::LooseTuple(std::mem::take(items)),
            _ => return false,
        };
        true
    }

    fn children(&self) -> Vec<NodeId> {
        match self {
            Self::Option(inner) | Self::List(inner) | Self::HashSet(inner) => vec![*inner],
            Self::Tuple(items) | Self::LooseTuple(items) | Self::OneOf(items) => items.clone(),
            Self::Map(key, value) | Self::HashMap(key, value) | Self::Flattened(key, value) => {
                vec![*key, *value]
            }
            Self::Struct(fields) | Self::LooseStruct(fields) => {
                fields.iter().map(|(_, id)| *id).collect()
            }
            Self::Enum(variants) => variants.iter().map(|variant| variant.payload).collect(),
            _ => Vec::new(),
        }
    }
}

/// Readers recurse over a shape and index by its ids, so one from a file is checked first.
impl TryFrom<Vec<Node>> for Shape {
    type Error = &'static str;

    fn try_from(nodes: Vec<Node>) -> Result<Self, Self::Error> {
        const NO_TREE: &str = "a shape is not a tree, or nests past the limit of 128";
        let (mut is_reached, mut pending) = (vec![false; nodes.len()], vec![(0, 0, false)]);
        while let Some((id, depth, is_choice)) = pending.pop() {
            let node = nodes.get(id as usize).ok_or(NO_TREE)?;
            let is_one_of = matches!(node, Node::OneOf(_));
            if std::mem::replace(&mut is_reached[id as usize], true)
                || depth > MAX_DEPTH
                || (is_choice && is_one_of)
            {
                return Err(NO_TREE);
            }
            // A choice is at the same place as the node that offers it.
            let depth = depth + usize::from(!is_one_of);
            pending.extend(node.children().into_iter().map(|child| (child, depth, is_one_of)));
        }
        if is_reached.contains(&false) { Err(NO_TREE) } else { Ok(Self { nodes }) }
    }
}

impl From<Shape> for Vec<Node> {
    fn from(shape: Shape) -> Self {
        shape.nodes
    }
}
