//! The functions and types of `reenact.h`, and safe wrappers for what C passes in.
//!
//! Every function here trusts C for one thing: that a pointer which is not null is valid for what
//! the header says of it.
#![allow(clippy::missing_safety_doc, reason = "the one condition is given above")]

mod callbacks;
mod fields;
mod memory;
mod recording;
mod reports;
mod rows;
mod values;

pub(crate) use self::callbacks::{Callbacks, Handle, Owned, Visitor};
pub(crate) use self::memory::{Name, Numeric, Place};
pub(crate) use self::rows::Rows;
pub(crate) use self::values::Values;
