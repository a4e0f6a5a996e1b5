//! Searches for matches that break a game's rules, and makes them small.

mod edits;
mod generate;
mod invariants;
mod judge;
mod shrink;
#[cfg(feature = "proptest")]
mod strategy;

pub use self::generate::{Case, Generate};
pub use self::invariants::{Entity, Findings, Invariant, Invariants, Stepped, Violation};
pub(crate) use self::judge::Fuzzed;
pub use self::judge::{Failure, case_bytes};
pub use self::shrink::{CaseSize, Shrunk};
