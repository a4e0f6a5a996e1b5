//! Searches for matches that break a game's rules, and makes them small.

mod edits;
mod judge;
#[cfg(feature = "cli")]
pub(crate) mod search;
mod shrink;
#[cfg(feature = "proptest")]
mod strategy;

pub use self::judge::Failure;
pub use self::shrink::{CaseSize, Shrunk, shrink};
