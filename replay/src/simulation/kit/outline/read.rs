//! Makes a serde value of an outline. Where that has a blank, the type says what it wants.

use std::marker::PhantomData;

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Visitor};

use super::fill::{Filler, Wanted};
use super::{Misfit, name_of};
use crate::simulation::outline::subtree;
use crate::simulation::{Form, Node};

/// Reads an outline that has no blanks.
pub(in crate::simulation::kit) fn read<T: DeserializeOwned>(nodes: &[Node]) -> Result<T, Misfit> {
    read_with(PhantomData, nodes, &mut Filler::none())
}

/// Reads the value that starts at the first of `nodes`.
pub(super) fn read_with<'de, S: DeserializeSeed<'de>>(
    seed: S,
    nodes: &[Node],
    filler: &mut Filler<'_>,
) -> Result<S::Value, Misfit> {
    let first = nodes.first().ok_or_else(|| Misfit::Other("the outline ends early".to_owned()))?;
    let type_name = name_of::<S::Value>();
    let sample =
        (first.form == Form::Blank).then(|| filler.sample(first.name, type_name)).flatten();
    seed.deserialize(Reader { nodes: sample.as_deref().unwrap_or(nodes), type_name, filler })
}

struct Reader<'a, 'f> {
    nodes: &'a [Node],
    type_name: &'static str,
    filler: &'a mut Filler<'f>,
}

/// The children of a node that are yet to be read.
struct Children<'a, 'f> {
    rest: &'a [Node],
    count: usize,
    /// Whether the keys are the children's names, rather than children of their own.
    is_struct: bool,
    filler: &'a mut Filler<'f>,
}

impl Reader<'_, '_> {
    fn visit<'de, V: Visitor<'de>>(self, wanted: Wanted, visitor: V) -> Result<V::Value, Misfit> {
        let Self { type_name, filler, .. } = self;
        let made;
        let mut nodes = self.nodes;
        if nodes[0].form == Form::Blank {
            made = filler.make(wanted, nodes[0].name, type_name)?;
            nodes = &made;
        }
        let (form, rest) = (&nodes[0].form, &nodes[1..]);
        let is_struct = matches!(form, Form::Struct(_) | Form::Variant(_));
        let mut children = Children { rest, count: nodes[0].child_count(), is_struct, filler };
        match (form, wanted) {
            (Form::Int(int), Wanted::Int(0, i128::MAX)) => visitor.visit_u128(int.cast_unsigned()),
            (Form::Int(int), Wanted::Int(least, most)) => {
                visit_int(*int.clamp(&least, &most), visitor)
            }
            (Form::Int(int), _) => visit_int(*int, visitor),
            (Form::Blank | Form::Unit, _) => visitor.visit_unit(),
            (Form::Bool(bool), _) => visitor.visit_bool(*bool),
            (Form::Float(float), _) => visitor.visit_f64(*float),
            (Form::Text(text), Wanted::Enum(_)) => visitor.visit_enum(StrDeserializer::new(text)),
            (Form::Text(text), _) => visitor.visit_str(text),
            (Form::Bytes(bytes), _) => visitor.visit_bytes(bytes),
            (Form::None, _) => visitor.visit_none(),
            (Form::Some, _) => {
                let inner = std::any::type_name::<V::Value>().split_once('<');
                let type_name = inner.and_then(|it| it.1.strip_suffix('>')).unwrap_or_default();
                let is_blank = rest[0].form == Form::Blank;
                let sample =
                    is_blank.then(|| children.filler.sample(rest[0].name, type_name)).flatten();
                let nodes = sample.as_deref().unwrap_or(rest);
                visitor.visit_some(Reader { nodes, type_name, filler: children.filler })
            }
            (Form::Variant(_), Wanted::Enum(_)) => visitor.visit_enum(children),
            // A reader that buffers expects an enum as JSON has it.
            (Form::Variant(_), _) if rest[0].form == Form::Unit => visitor.visit_str(rest[0].name),
            (Form::Variant(_) | Form::Struct(_) | Form::Map(_), _) => visitor.visit_map(children),
            (Form::List(_) | Form::Tuple(_), _) => visitor.visit_seq(&mut children),
        }
    }
}

fn visit_int<'de, V: Visitor<'de>>(int: i128, visitor: V) -> Result<V::Value, Misfit> {
    match (u64::try_from(int), i64::try_from(int)) {
        (Ok(unsigned), _) => visitor.visit_u64(unsigned),
        (_, Ok(signed)) => visitor.visit_i64(signed),
        _ => visitor.visit_i128(int),
    }
}

macro_rules! wants {
    ($($method:ident($($argument:tt: $type:ty),*) => $wanted:expr;)*) => {$(
        fn $method<V: Visitor<'de>>(
            self,
            $($argument: $type,)*
            visitor: V,
        ) -> Result<V::Value, Misfit> {
            self.visit($wanted, visitor)
        }
    )*};
}

type Names = &'static [&'static str];

impl<'de> de::Deserializer<'de> for Reader<'_, '_> {
    type Error = Misfit;

    wants! {
        deserialize_any() => Wanted::Anything;
        deserialize_ignored_any() => Wanted::Unit;
        deserialize_bool() => Wanted::Bool;
        deserialize_i8() => Wanted::Int(i8::MIN.into(), i8::MAX.into());
        deserialize_i16() => Wanted::Int(i16::MIN.into(), i16::MAX.into());
        deserialize_i32() => Wanted::Int(i32::MIN.into(), i32::MAX.into());
        deserialize_i64() => Wanted::Int(i64::MIN.into(), i64::MAX.into());
        deserialize_i128() => Wanted::Int(i128::MIN, i128::MAX);
        deserialize_u8() => Wanted::Int(0, u8::MAX.into());
        deserialize_u16() => Wanted::Int(0, u16::MAX.into());
        deserialize_u32() => Wanted::Int(0, u32::MAX.into());
        deserialize_u64() => Wanted::Int(0, u64::MAX.into());
        deserialize_u128() => Wanted::Int(0, i128::MAX);
        deserialize_f32() => Wanted::Float;
        deserialize_f64() => Wanted::Float;
        deserialize_char() => Wanted::Char;
        deserialize_str() => Wanted::Text;
        deserialize_string() => Wanted::Text;
        deserialize_identifier() => Wanted::Text;
        deserialize_bytes() => Wanted::Bytes;
        deserialize_byte_buf() => Wanted::Bytes;
        deserialize_option() => Wanted::Option;
        deserialize_unit() => Wanted::Unit;
        deserialize_unit_struct(_: &'static str) => Wanted::Unit;
        deserialize_seq() => Wanted::List;
        deserialize_tuple(length: usize) => Wanted::Tuple(length);
        deserialize_tuple_struct(_: &'static str, length: usize) => Wanted::Tuple(length);
        deserialize_map() => Wanted::Map;
        deserialize_struct(_: &'static str, fields: Names) => Wanted::Struct(fields);
        deserialize_enum(_: &'static str, variants: Names) => Wanted::Enum(variants);
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        visitor.visit_newtype_struct(self)
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

impl<'a, 'f> Children<'a, 'f> {
    fn read<'de, S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Misfit> {
        let child;
        (child, self.rest) = self.rest.split_at(subtree(self.rest).len());
        self.count = self.count.saturating_sub(1);
        read_with(seed, child, self.filler)
    }

    fn name<'de, S: DeserializeSeed<'de>>(&self, seed: S) -> Result<S::Value, Misfit> {
        seed.deserialize(StrDeserializer::new(self.rest.first().map_or("", |node| node.name)))
    }

    fn payload(self) -> Reader<'a, 'f> {
        Reader { nodes: self.rest, type_name: "", filler: self.filler }
    }
}

impl<'de> de::SeqAccess<'de> for Children<'_, '_> {
    type Error = Misfit;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Misfit> {
        (self.count > 0).then(|| self.read(seed)).transpose()
    }
}

impl<'de> de::MapAccess<'de> for Children<'_, '_> {
    type Error = Misfit;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Misfit> {
        let is_left = self.count > 0;
        is_left.then(|| if self.is_struct { self.name(seed) } else { self.read(seed) }).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Misfit> {
        self.read(seed)
    }
}

impl<'de> de::EnumAccess<'de> for Children<'_, '_> {
    type Error = Misfit;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Misfit> {
        Ok((self.name(seed)?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Children<'_, '_> {
    type Error = Misfit;

    fn unit_variant(self) -> Result<(), Misfit> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(
        mut self,
        seed: S,
    ) -> Result<S::Value, Misfit> {
        self.read(seed)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Misfit> {
        self.payload().visit(Wanted::Tuple(length), visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: Names,
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        self.payload().visit(Wanted::Struct(fields), visitor)
    }
}
