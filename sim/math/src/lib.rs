//! Integer geometry and random numbers that give the same results on every machine.
//!
//! Everything here rounds symmetrically about zero, so a mirrored army stays mirrored. Products
//! are taken in 64 bits, which is exact for coordinates within ±500 km. A result that does not
//! fit its type is a bug and panics: check untrusted numbers against your limits first.

mod angle;
mod catalog;
mod limit;
mod rng;
mod root;
mod scalar;
mod shape;
mod vec2;

pub use self::angle::Angle;
pub use self::catalog::{Catalog, Entry, Figures};
pub use self::limit::{require, within};
pub use self::rng::Rng;
pub use self::scalar::{Length, Ratio, Ticks, div_round};
pub use self::shape::{Rect, Segment};
pub use self::vec2::{Vec2, squared_gap};
