//! Lays any serde value out as an outline.

use serde::ser::{self, Serialize};

use super::{Misfit, name_of};
use crate::encoding::unordered::{MARKER, is_hash_container};
use crate::simulation::outline::children;
use crate::simulation::{Form, Node};

type Written = Result<(), Misfit>;

/// Appends the outline of `value`.
pub(in crate::simulation::kit) fn write<T: Serialize + ?Sized>(
    value: &T,
    nodes: &mut Vec<Node>,
) -> Written {
    write_as("", value, nodes)
}

#[inline]
fn write_as<T: Serialize + ?Sized>(
    name: &'static str,
    value: &T,
    nodes: &mut Vec<Node>,
) -> Written {
    value.serialize(Writer { nodes, name, type_name: name_of::<T>() })
}

struct Writer<'a> {
    nodes: &'a mut Vec<Node>,
    name: &'static str,
    type_name: &'static str,
}

/// A node whose children are being written.
struct Parent<'a> {
    nodes: &'a mut Vec<Node>,
    at: usize,
    name: &'static str,
    count: usize,
    form: fn(usize) -> Form,
    /// Whether it is a struct with a flattened field, which may be a hash map.
    is_flattened: bool,
}

impl<'a> Writer<'a> {
    #[inline]
    fn push(self, form: Form) -> &'a mut Vec<Node> {
        self.nodes.push(Node { name: self.name, type_name: self.type_name, form });
        self.nodes
    }

    #[inline]
    fn leaf(self, form: Form) -> Written {
        self.push(form);
        Ok(())
    }

    #[inline]
    fn open(self, form: fn(usize) -> Form) -> Result<Parent<'a>, Misfit> {
        let (at, name) = (self.nodes.len(), self.name);
        Ok(Parent { nodes: self.push(Form::Unit), at, name, count: 0, form, is_flattened: false })
    }

    #[inline]
    fn payload(self, index: u32, variant: &'static str) -> Self {
        Self { nodes: self.push(Form::Variant(index)), name: variant, type_name: "" }
    }
}

impl Parent<'_> {
    #[inline]
    fn add<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Written {
        self.count += 1;
        write_as(name, value, self.nodes)
    }

    #[inline]
    fn close(self) -> Written {
        self.nodes[self.at].form = (self.form)(self.count);
        Ok(())
    }

    #[inline]
    fn close_collection(self, is_unordered: bool) -> Written {
        self.nodes[self.at].form = (self.form)(self.count);
        if is_unordered {
            sort_items(self.nodes, self.at);
        }
        Ok(())
    }
}

/// A hash container's order changes from process to process, and the search must not. The container
/// is at `at`, and is the last value of `nodes`.
fn sort_items(nodes: &mut Vec<Node>, at: usize) {
    let children_per_item = match nodes[at].form {
        Form::List(2..) => 1,
        Form::Map(2..) => 2,
        _ => return,
    };
    let parts: Vec<&[Node]> = children(&nodes[at..]).collect();
    let mut items: Vec<&[&[Node]]> = parts.chunks(children_per_item).collect();
    items.sort_by_cached_key(|item| postcard::to_allocvec(item).unwrap_or_default());
    let sorted = items.concat().concat();
    nodes.splice(at + 1.., sorted);
}

macro_rules! leaves {
    ($($method:ident($value:ident: $type:ty) => $form:expr;)*) => {$(
        #[inline]
        fn $method(self, $value: $type) -> Written {
            self.leaf($form)
        }
    )*};
}

impl<'a> ser::Serializer for Writer<'a> {
    type Ok = ();
    type Error = Misfit;
    type SerializeSeq = Parent<'a>;
    type SerializeTuple = Parent<'a>;
    type SerializeTupleStruct = Parent<'a>;
    type SerializeTupleVariant = Parent<'a>;
    type SerializeMap = Parent<'a>;
    type SerializeStruct = Parent<'a>;
    type SerializeStructVariant = Parent<'a>;

    leaves! {
        serialize_bool(it: bool) => Form::Bool(it);
        serialize_i8(it: i8) => Form::Int(it.into());
        serialize_i16(it: i16) => Form::Int(it.into());
        serialize_i32(it: i32) => Form::Int(it.into());
        serialize_i64(it: i64) => Form::Int(it.into());
        serialize_i128(it: i128) => Form::Int(it);
        serialize_u8(it: u8) => Form::Int(it.into());
        serialize_u16(it: u16) => Form::Int(it.into());
        serialize_u32(it: u32) => Form::Int(it.into());
        serialize_u64(it: u64) => Form::Int(it.into());
        serialize_u128(it: u128) => Form::Int(it.cast_signed());
        serialize_f32(it: f32) => Form::Float(it.into());
        serialize_f64(it: f64) => Form::Float(it);
        serialize_char(it: char) => Form::Text(it.to_string().into());
        serialize_str(it: &str) => Form::Text(it.into());
        serialize_bytes(it: &[u8]) => Form::Bytes(it.into());
        serialize_unit_struct(_name: &'static str) => Form::Unit;
    }

    #[inline]
    fn serialize_unit(self) -> Written {
        self.leaf(Form::Unit)
    }

    #[inline]
    fn serialize_none(self) -> Written {
        self.leaf(Form::None)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        write_as(self.name, value, self.push(Form::Some))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &str, value: &T) -> Written {
        if name != MARKER {
            return value.serialize(self);
        }
        let at = self.nodes.len();
        value.serialize(Writer { nodes: self.nodes, ..self })?;
        sort_items(self.nodes, at);
        Ok(())
    }

    #[inline]
    fn serialize_unit_variant(self, _: &str, index: u32, variant: &'static str) -> Written {
        self.payload(index, variant).leaf(Form::Unit)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        index: u32,
        variant: &'static str,
        value: &T,
    ) -> Written {
        write_as(variant, value, self.push(Form::Variant(index)))
    }

    #[inline]
    fn serialize_seq(self, _: Option<usize>) -> Result<Parent<'a>, Misfit> {
        self.open(Form::List)
    }

    #[inline]
    fn serialize_tuple(self, _: usize) -> Result<Parent<'a>, Misfit> {
        self.open(Form::Tuple)
    }

    fn serialize_tuple_struct(self, _: &str, length: usize) -> Result<Parent<'a>, Misfit> {
        self.serialize_tuple(length)
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        index: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Parent<'a>, Misfit> {
        self.payload(index, variant).open(Form::Tuple)
    }

    fn serialize_map(self, length: Option<usize>) -> Result<Parent<'a>, Misfit> {
        Ok(Parent { is_flattened: length.is_none(), ..self.open(Form::Map)? })
    }

    #[inline]
    fn serialize_struct(self, _: &str, _: usize) -> Result<Parent<'a>, Misfit> {
        self.open(Form::Struct)
    }

    #[inline]
    fn serialize_struct_variant(
        self,
        _: &str,
        index: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Parent<'a>, Misfit> {
        self.payload(index, variant).open(Form::Struct)
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Written {
        let mut list = self.open(Form::List)?;
        items.into_iter().try_for_each(|item| list.add(list.name, &item))?;
        list.close_collection(is_hash_container::<I>())
    }

    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(
        self,
        entries: I,
    ) -> Written {
        let mut map = self.open(Form::Map)?;
        for (key, value) in entries {
            ser::SerializeMap::serialize_entry(&mut map, &key, &value)?;
        }
        map.close_collection(is_hash_container::<I>())
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

macro_rules! parents {
    ($($trait:ident::$method:ident($($name:ident)?);)*) => {$(
        impl ser::$trait for Parent<'_> {
            type Ok = ();
            type Error = Misfit;

            #[inline]
            fn $method<T: Serialize + ?Sized>(
                &mut self,
                $($name: &'static str,)?
                value: &T,
            ) -> Written {
                self.add([$($name,)? self.name][0], value)
            }

            #[inline]
            fn end(self) -> Written {
                self.close()
            }
        }
    )*};
}

parents! {
    SerializeSeq::serialize_element();
    SerializeTuple::serialize_element();
    SerializeTupleStruct::serialize_field();
    SerializeTupleVariant::serialize_field();
    SerializeStruct::serialize_field(name);
    SerializeStructVariant::serialize_field(name);
}

impl ser::SerializeMap for Parent<'_> {
    type Ok = ();
    type Error = Misfit;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Written {
        // A map's keys are what commands name its entries by.
        write_as("id", key, self.nodes)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Written {
        self.add(self.name, value)
    }

    fn end(self) -> Written {
        let is_unordered = self.is_flattened;
        self.close_collection(is_unordered)
    }
}
