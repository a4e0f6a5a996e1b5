//! The one encoding of a value: its postcard bytes, and beside them the shape that names its parts.

mod by_name;
mod cursor;
mod encode;
mod hash;
#[cfg(feature = "harness")]
mod lists;
mod packed;
mod path;
mod shape;
mod trace;
#[cfg(feature = "harness")]
mod unshared;
mod value;
mod value_error;

#[cfg(feature = "harness")]
pub(crate) use self::by_name::same_as;
pub(crate) use self::encode::encode_into;
pub use self::hash::{StateHash, hash_state};
pub use self::packed::{Packed, Packer};
pub use self::path::FieldPath;
#[cfg(feature = "harness")]
pub(crate) use self::path::Segment;
pub(crate) use self::shape::Shape;
#[cfg(feature = "harness")]
pub(crate) use self::value::SOME_KEY;
pub use self::value::Value;
