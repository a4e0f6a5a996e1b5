//! Learns a shape by watching values serialize, so that types need no derive but serde's.

use std::mem::discriminant;

use serde::Serialize;
use serde::ser::{self, Serializer};

use super::shape::{MAX_DEPTH, Node, NodeId, Shape, Variant};
use super::value_error::ValueError;
use crate::error::Error;

impl Shape {
    /// Grows the shape to cover `value`, and says whether it grew. After an error it is unusable.
    pub(super) fn trace<T: Serialize + ?Sized>(
        &mut self,
        root: &str,
        value: &T,
    ) -> Result<bool, Error> {
        let mut growth = Growth { nodes: &mut self.nodes, grew: false };
        value.serialize(Tracer { growth: &mut growth, id: 0, depth: 0 }).map_err(|error| {
            let (path, cause) = error.locate(root);
            Error::Unstorable { path, cause }
        })?;
        Ok(growth.grew)
    }
}

fn changing() -> ValueError {
    ValueError::new(
        "it writes a different layout from one value to the next, as `#[serde(untagged)]` and \
         `#[serde(tag)]` enums do; use serde's default enum form",
    )
}

type Traced<T = ()> = Result<T, ValueError>;

struct Growth<'a> {
    nodes: &'a mut Vec<Node>,
    grew: bool,
}

/// Serializes one value into the node `id`.
struct Tracer<'a, 'n> {
    growth: &'a mut Growth<'n>,
    id: NodeId,
    depth: usize,
}

impl<'a, 'n> Tracer<'a, 'n> {
    fn node(&mut self) -> &mut Node {
        &mut self.growth.nodes[self.id as usize]
    }

    fn add_child(&mut self) -> Traced<NodeId> {
        if self.depth == MAX_DEPTH {
            return Err(ValueError::new(format!("it nests past the limit of {MAX_DEPTH}")));
        }
        let id = NodeId::try_from(self.growth.nodes.len()).map_err(ser::Error::custom)?;
        self.growth.nodes.push(Node::Unseen);
        self.growth.grew = true;
        Ok(id)
    }

    fn child(&mut self, id: NodeId) -> Tracer<'_, 'n> {
        Tracer { growth: self.growth, id, depth: self.depth + 1 }
    }

    /// Gives an unseen node its kind, and says whether it was unseen.
    fn settle(&mut self, make: impl FnOnce(&mut Self) -> Traced<Node>) -> Traced<bool> {
        let unseen = *self.node() == Node::Unseen;
        if unseen {
            *self.node() = make(self)?;
            self.growth.grew = true;
        }
        Ok(unseen)
    }

    fn leaf(mut self, node: Node) -> Traced {
        self.settle(|_| Ok(node.clone()))?;
        if *self.node() == node { Ok(()) } else { Err(changing()) }
    }

    fn option(&mut self) -> Traced<NodeId> {
        self.settle(|tracer| tracer.add_child().map(Node::Option))?;
        match *self.node() {
            Node::Option(inner) => Ok(inner),
            _ => Err(changing()),
        }
    }

    fn fields(mut self, empty: Node, variant: Option<&'static str>) -> Traced<Fields<'a, 'n>> {
        let kind = discriminant(&empty);
        let first_value = self.settle(|_| Ok(empty))?;
        if discriminant(self.node()) != kind {
            return Err(changing());
        }
        Ok(Fields { tracer: self, variant, first_value, count: 0 })
    }

    /// The tracer for a variant's payload.
    fn variant(mut self, index: u32, name: &'static str) -> Traced<Self> {
        self.settle(|_| Ok(Node::Enum(Vec::new())))?;
        let Node::Enum(variants) = self.node() else { return Err(changing()) };
        let payload = match variants.binary_search_by_key(&index, |variant| variant.index) {
            Ok(known) if *variants[known].name == *name => variants[known].payload,
            Ok(_) => return Err(changing()),
            Err(place) => {
                let payload = self.add_child()?;
                if let Node::Enum(variants) = self.node() {
                    variants.insert(place, Variant { index, name: name.into(), payload });
                }
                payload
            }
        };
        Ok(Self { growth: self.growth, id: payload, depth: self.depth + 1 })
    }
}

macro_rules! leaves {
    ($($method:ident($type:ty) => $node:ident,)*) => {$(
        fn $method(self, _: $type) -> Traced {
            self.leaf(Node::$node)
        }
    )*};
}

impl<'a, 'n> Serializer for Tracer<'a, 'n> {
    type Ok = ();
    type Error = ValueError;
    type SerializeSeq = Items<'a, 'n>;
    type SerializeMap = Items<'a, 'n>;
    type SerializeTuple = Fields<'a, 'n>;
    type SerializeTupleStruct = Fields<'a, 'n>;
    type SerializeTupleVariant = Fields<'a, 'n>;
    type SerializeStruct = Fields<'a, 'n>;
    type SerializeStructVariant = Fields<'a, 'n>;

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
        serialize_unit_struct(&'static str) => Unit,
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    fn serialize_unit(self) -> Traced {
        self.leaf(Node::Unit)
    }

    fn serialize_none(mut self) -> Traced {
        self.option().map(drop)
    }

    fn serialize_some<T: Serialize + ?Sized>(mut self, value: &T) -> Traced {
        let inner = self.option()?;
        value.serialize(self.child(inner))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Traced {
        value.serialize(self)
    }

    fn serialize_unit_variant(self, _: &'static str, index: u32, name: &'static str) -> Traced {
        self.variant(index, name)?.leaf(Node::Unit)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        index: u32,
        name: &'static str,
        value: &T,
    ) -> Traced {
        ValueError::under(name, value.serialize(self.variant(index, name)?))
    }

    fn serialize_seq(mut self, length: Option<usize>) -> Traced<Items<'a, 'n>> {
        if length.is_none() {
            return Err(ValueError::new("it is a sequence that does not know its length"));
        }
        self.settle(|tracer| tracer.add_child().map(Node::List))?;
        let Node::List(item) = *self.node() else { return Err(changing()) };
        Ok(Items { tracer: self, key: item, item })
    }

    fn serialize_map(mut self, length: Option<usize>) -> Traced<Items<'a, 'n>> {
        if length.is_none() {
            return Err(ValueError::new(
                "it is a map that does not know its length, as `#[serde(flatten)]` makes; \
                 remove the attribute",
            ));
        }
        self.settle(|tracer| Ok(Node::Map(tracer.add_child()?, tracer.add_child()?)))?;
        let Node::Map(key, item) = *self.node() else { return Err(changing()) };
        Ok(Items { tracer: self, key, item })
    }

    fn serialize_tuple(self, _: usize) -> Traced<Fields<'a, 'n>> {
        self.fields(Node::Tuple(Vec::new()), None)
    }

    fn serialize_tuple_struct(self, _: &'static str, length: usize) -> Traced<Fields<'a, 'n>> {
        self.serialize_tuple(length)
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        index: u32,
        name: &'static str,
        _: usize,
    ) -> Traced<Fields<'a, 'n>> {
        self.variant(index, name)?.fields(Node::Tuple(Vec::new()), Some(name))
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Traced<Fields<'a, 'n>> {
        self.fields(Node::Struct(Vec::new()), None)
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        index: u32,
        name: &'static str,
        _: usize,
    ) -> Traced<Fields<'a, 'n>> {
        self.variant(index, name)?.fields(Node::Struct(Vec::new()), Some(name))
    }
}

/// The entries of a list or a map, which all share their nodes.
struct Items<'a, 'n> {
    tracer: Tracer<'a, 'n>,
    key: NodeId,
    item: NodeId,
}

impl Items<'_, '_> {
    fn trace<T: Serialize + ?Sized>(&mut self, id: NodeId, value: &T) -> Traced {
        value.serialize(self.tracer.child(id)).map_err(ValueError::in_any_row)
    }
}

impl ser::SerializeSeq for Items<'_, '_> {
    type Ok = ();
    type Error = ValueError;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Traced {
        self.trace(self.item, value)
    }

    fn end(self) -> Traced {
        Ok(())
    }
}

impl ser::SerializeMap for Items<'_, '_> {
    type Ok = ();
    type Error = ValueError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Traced {
        self.trace(self.key, key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Traced {
        self.trace(self.item, value)
    }

    fn end(self) -> Traced {
        Ok(())
    }
}

/// The fields of a tuple or a struct. The first value lays them down, and later ones must match.
struct Fields<'a, 'n> {
    tracer: Tracer<'a, 'n>,
    variant: Option<&'static str>,
    first_value: bool,
    count: usize,
}

impl Fields<'_, '_> {
    fn field<T: Serialize + ?Sized>(&mut self, name: Option<&'static str>, value: &T) -> Traced {
        let id = self.next_id(name)?;
        let traced = value.serialize(self.tracer.child(id));
        self.in_last_field(name, traced)
    }

    fn next_id(&mut self, name: Option<&'static str>) -> Traced<NodeId> {
        let index = self.count;
        self.count += 1;
        if self.first_value {
            let id = self.tracer.add_child()?;
            match self.tracer.node() {
                Node::Struct(fields) => fields.push((name.unwrap_or_default().into(), id)),
                Node::Tuple(items) => items.push(id),
                _ => unreachable!("`Tracer::fields` checked the kind"),
            }
        }
        let id = match self.tracer.node() {
            Node::Struct(fields) => {
                fields.get(index).filter(|(known, _)| Some(&**known) == name).map(|(_, id)| *id)
            }
            Node::Tuple(items) => items.get(index).copied(),
            _ => None,
        };
        id.ok_or_else(|| self.in_variant(changing()))
    }

    fn in_last_field(&self, name: Option<&'static str>, traced: Traced) -> Traced {
        traced.map_err(|error| {
            self.in_variant(match name {
                Some(name) => error.in_field(name),
                None => error.at_index(self.count - 1),
            })
        })
    }

    fn skipped(&self, name: &'static str) -> Traced {
        let error = ValueError::new(
            "`#[serde(skip_serializing_if)]` leaves no trace in the bytes; remove the attribute",
        );
        Err(self.in_variant(error.in_field(name)))
    }

    fn finish(mut self) -> Traced {
        let expected = match self.tracer.node() {
            Node::Struct(fields) => fields.len(),
            Node::Tuple(items) => items.len(),
            _ => 0,
        };
        if self.count == expected { Ok(()) } else { Err(self.in_variant(changing())) }
    }

    fn in_variant(&self, error: ValueError) -> ValueError {
        match self.variant {
            Some(name) => error.in_field(name),
            None => error,
        }
    }
}

macro_rules! unnamed_fields {
    ($($trait:ident::$method:ident),*) => {$(
        impl ser::$trait for Fields<'_, '_> {
            type Ok = ();
            type Error = ValueError;

            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Traced {
                self.field(None, value)
            }

            fn end(self) -> Traced {
                self.finish()
            }
        }
    )*};
}

unnamed_fields!(
    SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field,
    SerializeTupleVariant::serialize_field
);

macro_rules! named_fields {
    ($($trait:ident),*) => {$(
        impl ser::$trait for Fields<'_, '_> {
            type Ok = ();
            type Error = ValueError;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Traced {
                self.field(Some(name), value)
            }

            fn skip_field(&mut self, name: &'static str) -> Traced {
                self.skipped(name)
            }

            fn end(self) -> Traced {
                self.finish()
            }
        }
    )*};
}

named_fields!(SerializeStruct, SerializeStructVariant);
