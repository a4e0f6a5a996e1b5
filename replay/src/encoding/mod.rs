//! Values: how they are hashed, and how they are stored as postcard bytes beside a shape that names
//! their parts.

mod by_name;
mod cursor;
mod digests;
mod field_writer;
#[cfg(feature = "harness")]
mod fingerprint;
mod from_serde;
mod from_stored;
mod hash;
mod layouts;
mod leaves;
#[cfg(feature = "harness")]
mod lists;
#[cfg(feature = "harness")]
mod locate;
#[cfg(feature = "harness")]
mod narrow;
mod pack;
mod packed;
mod path;
mod postcard_hash;
#[cfg(feature = "harness")]
mod repeat_packer;
mod shape;
mod sink;
pub mod unordered;
#[cfg(feature = "harness")]
mod unshared;
mod value;
mod value_error;

#[cfg(feature = "harness")]
pub(crate) use self::by_name::same_as;
pub(crate) use self::digests::{DigestChanges, Digester};
pub use self::field_writer::{FieldName, FieldWriter};
pub use self::hash::{HashScheme, StateHash, StateHasher, hash_state};
pub(crate) use self::layouts::{Hashed, Kept, Layouts};
pub(crate) use self::leaves::Leaves;
#[cfg(feature = "harness")]
pub use self::locate::{Located, Number, locate};
#[cfg(feature = "harness")]
pub(crate) use self::narrow::PartPacker;
use self::packed::name_field;
pub use self::packed::{Packed, Packer};
pub use self::path::FieldPath;
#[cfg(feature = "harness")]
pub(crate) use self::path::Segment;
#[cfg(feature = "harness")]
pub(crate) use self::repeat_packer::RepeatPacker;
pub(crate) use self::shape::Shape;
pub use self::sink::Leaf;
#[cfg(feature = "harness")]
pub(crate) use self::value::SOME_KEY;
pub use self::value::Value;
