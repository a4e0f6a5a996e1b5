//! Says that the order of a map or a set means nothing: `#[serde(with = "reenact::unordered")]`.
//!
//! The `HashMap` and `HashSet` of std and of hashbrown need no mark, whatever their hasher. This is
//! for any other container that writes its entries in the order of their hashes. It is then hashed,
//! stored and compared by its contents alone. To other formats the field is a newtype struct, which
//! most of them write just as they would the container.

use std::fmt;
use std::marker::PhantomData;

use serde::de::Visitor;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(crate) const MARKER: &str = "ReenactUnordered";

/// Whether `T`, or what it refers to, needs no mark. serde hands such a container to `collect_seq`
/// and `collect_map` as itself, so its type tells it from a `Vec` or an `IndexMap`, whose order is
/// state.
#[inline(always)]
pub fn is_hash_container<T>() -> bool {
    let name = std::any::type_name::<T>();
    let name = name.strip_prefix("&").unwrap_or(name);
    name.starts_with("std::collections::hash::") || name.starts_with("hashbrown::")
}

/// Writes `container` with the mark.
///
/// # Errors
///
/// Those of the serializer.
pub fn serialize<T: Serialize + ?Sized, S: Serializer>(
    container: &T,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.serialize_newtype_struct(MARKER, container)
}

/// Reads what [`serialize`] wrote.
///
/// # Errors
///
/// Those of the deserializer.
pub fn deserialize<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    deserializer.deserialize_newtype_struct(MARKER, Inner(PhantomData))
}

struct Inner<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Inner<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map or a set")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        T::deserialize(deserializer)
    }
}
