//! The one encoding of a value: its postcard bytes, and beside them the shape that names its parts.

mod by_name;
mod cursor;
mod encode;
mod fault;
mod hash;
mod packed;
mod shape;
mod trace;
#[cfg(feature = "harness")]
mod unshared;
mod value;

#[cfg(feature = "harness")]
pub(crate) use self::by_name::same_as;
pub(crate) use self::encode::encode_into;
pub use self::hash::{StateHash, hash_state};
pub use self::packed::Packed;
pub(crate) use self::packed::Packer;
#[cfg(feature = "harness")]
pub(crate) use self::packed::copy;
pub(crate) use self::shape::Shape;
pub use self::value::Value;
