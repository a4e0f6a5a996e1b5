//! Writes a value through reflection, as a derived `Serialize` would.
//!
//! Bevy's own serializer looks every value up in the registry, writes hash maps in the order of
//! their hashes, and writes an `Entity` as its bits.

use bevy::prelude::*;
use bevy::reflect::enums::{Enum, VariantInfo};
use bevy::reflect::{ReflectRef, ReflectSerialize};
use serde::ser::{
    Error, Serialize, SerializeStruct, SerializeStructVariant, SerializeTuple,
    SerializeTupleVariant, Serializer,
};

use super::Context;
use super::portable::{AXES, write_entries, write_items};

#[derive(Clone, Copy)]
pub(super) struct Reflected<'a>(pub(super) &'a dyn PartialReflect, pub(super) &'a Context<'a>);

impl Serialize for Reflected<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let part = |value| Self(value, self.1);
        // Ordered maps and sets keep their order, as the rules can see it.
        let is_hashed = || self.0.reflect_type_ident().is_some_and(|name| name.contains("Hash"));
        match self.0.reflect_ref() {
            ReflectRef::Opaque(_) => self.opaque(serializer),
            ReflectRef::Struct(value) => {
                // Most of a game's numbers are in these, and each would cost five virtual calls.
                let any = self.0.try_as_reflect().map(Reflect::as_any);
                if let Some(Vec3 { x, y, z }) = any.and_then(|it| it.downcast_ref()) {
                    return write_axes([x, y, z], serializer);
                } else if let Some(quat) = any.and_then(|it| it.downcast_ref::<Quat>()) {
                    return write_axes([&quat.x, &quat.y, &quat.z, &quat.w], serializer);
                }
                let info = value.get_represented_struct_info().ok_or_else(|| self.unknown())?;
                let mut fields = serializer.serialize_struct("", info.field_len())?;
                for (index, name) in info.field_names().iter().enumerate() {
                    let field = value.field_at(index).ok_or_else(|| self.unknown())?;
                    fields.serialize_field(name, &part(field))?;
                }
                fields.end()
            }
            ReflectRef::TupleStruct(value) => match (value.field_len(), value.field(0)) {
                (1, Some(only)) => part(only).serialize(serializer),
                (length, _) => write_tuple(value.iter_fields().map(part), length, serializer),
            },
            ReflectRef::Tuple(value) => {
                write_tuple(value.iter_fields().map(part), value.field_len(), serializer)
            }
            ReflectRef::Array(value) => {
                write_tuple(value.iter().map(part), value.len(), serializer)
            }
            ReflectRef::List(value) => serializer.collect_seq(value.iter().map(part)),
            ReflectRef::Set(value) => write_items(value.iter().map(part), is_hashed(), serializer),
            ReflectRef::Map(value) => {
                let entries = value.iter().map(|(key, value)| (part(key), part(value)));
                write_entries(entries, is_hashed(), serializer)
            }
            ReflectRef::Enum(value) => self.variant(value, serializer),
            // A feature of Bevy's adds functions.
            #[allow(unreachable_patterns)]
            _ => Err(self.unknown()),
        }
    }
}

impl Reflected<'_> {
    fn opaque<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let value = self.0.try_as_reflect().ok_or_else(|| self.unknown())?;
        let (any, type_id) = (value.as_any(), value.as_any().type_id());
        macro_rules! plain {
            ($($type:ty),*) => {$(
                if type_id == std::any::TypeId::of::<$type>()
                    && let Some(plain) = any.downcast_ref::<$type>()
                {
                    // This shows `blame` where the value itself is.
                    return serializer.serialize_newtype_struct("", plain);
                }
            )*};
        }
        plain!(f32, u32, i32, bool, u8, u64, usize, u16, i16, i8, i64, f64, String);
        if let Some(entity) = any.downcast_ref::<Entity>() {
            return self.1.id_of(*entity).serialize(serializer);
        }
        let by_serde = self.1.registry.get_type_data::<ReflectSerialize>(type_id);
        by_serde.ok_or_else(|| self.unknown())?.serialize(value, serializer)
    }

    fn variant<S: Serializer>(&self, value: &dyn Enum, serializer: S) -> Result<S::Ok, S::Error> {
        let info = value.get_represented_enum_info().ok_or_else(|| self.unknown())?;
        let variant = info.variant_at(value.variant_index()).ok_or_else(|| self.unknown())?;
        let (index, name, length) =
            (value.variant_index() as u32, variant.name(), value.field_len());
        let mut fields = value.iter_fields().map(|field| Reflected(field.value(), self.1));
        if info.type_path().starts_with("core::option::Option<") {
            return fields.next().serialize(serializer);
        }
        match (variant, value.field_at(0).filter(|_| length == 1)) {
            (VariantInfo::Unit(_), _) => serializer.serialize_unit_variant("", index, name),
            (VariantInfo::Tuple(_), Some(only)) => {
                serializer.serialize_newtype_variant("", index, name, &Reflected(only, self.1))
            }
            (VariantInfo::Tuple(_), None) => {
                let mut tuple = serializer.serialize_tuple_variant("", index, name, length)?;
                fields.try_for_each(|field| tuple.serialize_field(&field))?;
                tuple.end()
            }
            (VariantInfo::Struct(info), _) => {
                let mut named = serializer.serialize_struct_variant("", index, name, length)?;
                let mut fields = info.field_names().iter().zip(fields);
                fields.try_for_each(|(name, field)| named.serialize_field(name, &field))?;
                named.end()
            }
        }
    }

    #[cold]
    fn unknown<E: Error>(&self) -> E {
        E::custom(format!(
            "reflection does not show what is in a `{}`; give it `#[reflect(Serialize)]`, or give \
             its field `#[reflect(ignore)]`",
            self.0.reflect_type_path()
        ))
    }
}

fn write_axes<const N: usize, S: Serializer>(
    axes: [&f32; N],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut fields = serializer.serialize_struct("", N)?;
    AXES.into_iter().zip(axes).try_for_each(|(name, axis)| fields.serialize_field(name, axis))?;
    fields.end()
}

fn write_tuple<'a, S: Serializer>(
    mut items: impl Iterator<Item = Reflected<'a>>,
    length: usize,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut tuple = serializer.serialize_tuple(length)?;
    items.try_for_each(|item| tuple.serialize_element(&item))?;
    tuple.end()
}
