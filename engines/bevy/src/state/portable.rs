//! Passes a serde value on with each `Entity` as its id, and with glam's axes under their names.

use std::any::type_name;
use std::cell::Cell;

use bevy::prelude::Entity;
use reenact::unordered::{self, is_hash_container};
use serde::ser::{self, Error, Serialize, Serializer};

use super::Context;

pub(super) const AXES: [&str; 4] = ["x", "y", "z", "w"];

pub(super) struct Portable<'a, T>(pub(super) T, pub(super) &'a Context<'a>);

/// A number or a text, or a reference to one. All of these tests fold away in an optimised build.
#[inline(always)]
fn is_plain<T: ?Sized>() -> bool {
    type_name::<T>().len() <= "&usize".len() || is_type::<T, String>()
}

/// Whether `T` is `U`, behind at most two references.
#[inline(always)]
fn is_type<T: ?Sized, U>() -> bool {
    type_name::<T>().len() <= type_name::<U>().len() + 2
        && type_name::<T>().ends_with(type_name::<U>())
}

impl<T: Serialize> Serialize for Portable<'_, T> {
    #[inline(always)]
    fn serialize<S: Serializer>(&self, inner: S) -> Result<S::Ok, S::Error> {
        if is_plain::<T>() {
            // This shows `blame` where the value itself is.
            return inner.serialize_newtype_struct("", &self.0);
        }
        self.0.serialize(Adapter { inner, context: self.1, is_entity: is_type::<T, Entity>() })
    }
}

struct Adapter<'a, S> {
    inner: S,
    context: &'a Context<'a>,
    is_entity: bool,
}

/// The inside of a struct, a list or the like.
struct Inside<'a, S>(S, &'a Context<'a>);

enum TupleStruct<'a, S: Serializer> {
    Plain(Inside<'a, S::SerializeTupleStruct>),
    Axes(Inside<'a, S::SerializeStruct>, usize),
}

/// A hash container's items or entries, which can be written once.
struct Items<I>(Cell<Option<I>>);
struct Entries<I>(Cell<Option<I>>);

impl<I: Iterator<Item: Serialize>> Serialize for Items<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.take().ok_or_else(|| Error::custom("it was written twice"))?)
    }
}

impl<K: Serialize, V: Serialize, I: Iterator<Item = (K, V)>> Serialize for Entries<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.take().ok_or_else(|| Error::custom("it was written twice"))?)
    }
}

pub(super) fn write_items<S: Serializer>(
    items: impl Iterator<Item: Serialize>,
    is_unordered: bool,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    match is_unordered {
        true => unordered::serialize(&Items(Cell::new(Some(items))), serializer),
        false => serializer.collect_seq(items),
    }
}

pub(super) fn write_entries<S: Serializer>(
    entries: impl Iterator<Item = (impl Serialize, impl Serialize)>,
    is_unordered: bool,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    match is_unordered {
        true => unordered::serialize(&Entries(Cell::new(Some(entries))), serializer),
        false => serializer.collect_map(entries),
    }
}

macro_rules! passed_on {
    ($($method:ident($($argument:ident: $type:ty),*);)*) => {$(
        #[inline(always)]
        fn $method(self, $($argument: $type),*) -> Result<S::Ok, S::Error> {
            self.inner.$method($($argument),*)
        }
    )*};
}

macro_rules! wrapping {
    ($($method:ident($($argument:ident: $type:ty),*);)*) => {$(
        #[inline(always)]
        fn $method<T: Serialize + ?Sized>(
            self,
            $($argument: $type,)*
            value: &T,
        ) -> Result<S::Ok, S::Error> {
            self.inner.$method($($argument,)* &Portable(value, self.context))
        }
    )*};
}

macro_rules! opening {
    ($($method:ident($($argument:ident: $type:ty),*) -> $inside:ident;)*) => {$(
        type $inside = Inside<'a, S::$inside>;

        #[inline(always)]
        fn $method(self, $($argument: $type),*) -> Result<Self::$inside, S::Error> {
            Ok(Inside(self.inner.$method($($argument),*)?, self.context))
        }
    )*};
}

type Name = &'static str;

impl<'a, S: Serializer> Serializer for Adapter<'a, S> {
    type Ok = S::Ok;
    type Error = S::Error;
    type SerializeTupleStruct = TupleStruct<'a, S>;

    passed_on! {
        serialize_bool(value: bool);
        serialize_i8(value: i8);
        serialize_i16(value: i16);
        serialize_i32(value: i32);
        serialize_i64(value: i64);
        serialize_i128(value: i128);
        serialize_u8(value: u8);
        serialize_u16(value: u16);
        serialize_u32(value: u32);
        serialize_u128(value: u128);
        serialize_f32(value: f32);
        serialize_f64(value: f64);
        serialize_char(value: char);
        serialize_str(value: &str);
        serialize_bytes(value: &[u8]);
        serialize_none();
        serialize_unit();
        serialize_unit_struct(name: Name);
        serialize_unit_variant(name: Name, index: u32, variant: Name);
    }

    wrapping! {
        serialize_some();
        serialize_newtype_struct(name: Name);
        serialize_newtype_variant(name: Name, index: u32, variant: Name);
    }

    opening! {
        serialize_seq(length: Option<usize>) -> SerializeSeq;
        serialize_tuple(length: usize) -> SerializeTuple;
        serialize_tuple_variant(name: Name, index: u32, variant: Name, length: usize) -> SerializeTupleVariant;
        serialize_map(length: Option<usize>) -> SerializeMap;
        serialize_struct(name: Name, length: usize) -> SerializeStruct;
        serialize_struct_variant(name: Name, index: u32, variant: Name, length: usize) -> SerializeStructVariant;
    }

    #[inline(always)]
    fn serialize_u64(self, value: u64) -> Result<S::Ok, S::Error> {
        if !self.is_entity {
            return self.inner.serialize_u64(value);
        }
        Entity::try_from_bits(value).and_then(|it| self.context.id_of(it)).serialize(self.inner)
    }

    #[inline(always)]
    fn serialize_tuple_struct(
        self,
        name: Name,
        length: usize,
    ) -> Result<TupleStruct<'a, S>, S::Error> {
        let has_axes = name.ends_with("Vec2")
            || name.ends_with("Vec3")
            || name.ends_with("Vec3A")
            || name.ends_with("Vec4")
            || name.ends_with("Quat");
        Ok(match has_axes && length <= AXES.len() {
            true => TupleStruct::Axes(self.serialize_struct(name, length)?, 0),
            false => TupleStruct::Plain(Inside(
                self.inner.serialize_tuple_struct(name, length)?,
                self.context,
            )),
        })
    }

    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result<S::Ok, S::Error> {
        let items = items.into_iter().map(|item| Portable(item, self.context));
        write_items(items, is_hash_container::<I>(), self.inner)
    }

    #[inline]
    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(
        self,
        entries: I,
    ) -> Result<S::Ok, S::Error> {
        let context = self.context;
        let entries =
            entries.into_iter().map(|(key, it)| (Portable(key, context), Portable(it, context)));
        write_entries(entries, is_hash_container::<I>(), self.inner)
    }

    fn is_human_readable(&self) -> bool {
        self.inner.is_human_readable()
    }
}

macro_rules! insides {
    ($($trait:ident::$method:ident($($name:ident)?);)*) => {$(
        impl<S: ser::$trait> ser::$trait for Inside<'_, S> {
            type Ok = S::Ok;
            type Error = S::Error;

            #[inline(always)]
            fn $method<T: Serialize + ?Sized>(&mut self, $($name: Name,)? value: &T) -> Result<(), S::Error> {
                self.0.$method($($name,)? &Portable(value, self.1))
            }

            #[inline(always)]
            fn end(self) -> Result<S::Ok, S::Error> {
                self.0.end()
            }
        }
    )*};
}

insides! {
    SerializeSeq::serialize_element();
    SerializeTuple::serialize_element();
    SerializeTupleStruct::serialize_field();
    SerializeTupleVariant::serialize_field();
    SerializeStruct::serialize_field(name);
    SerializeStructVariant::serialize_field(name);
}

impl<S: ser::SerializeMap> ser::SerializeMap for Inside<'_, S> {
    type Ok = S::Ok;
    type Error = S::Error;

    /// The type of its keys tells the recorder that a map is the work of `#[serde(flatten)]`.
    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), S::Error> {
        match is_plain::<T>() {
            true => self.0.serialize_key(key),
            false => self.0.serialize_key(&Portable(key, self.1)),
        }
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), S::Error> {
        self.0.serialize_value(&Portable(value, self.1))
    }

    fn end(self) -> Result<S::Ok, S::Error> {
        self.0.end()
    }
}

impl<S: Serializer> ser::SerializeTupleStruct for TupleStruct<'_, S> {
    type Ok = S::Ok;
    type Error = S::Error;

    #[inline(always)]
    fn serialize_field<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), S::Error> {
        match self {
            Self::Plain(fields) => fields.serialize_field(value),
            Self::Axes(fields, count) => {
                *count += 1;
                ser::SerializeStruct::serialize_field(fields, AXES[*count - 1], value)
            }
        }
    }

    #[inline(always)]
    fn end(self) -> Result<S::Ok, S::Error> {
        match self {
            Self::Plain(fields) => fields.end(),
            Self::Axes(fields, _) => ser::SerializeStruct::end(fields),
        }
    }
}
