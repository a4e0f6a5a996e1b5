//! Searches for matches that break a game's rules, and makes them small.
//!
//! `search` runs rounds of cases. `explorer` plays each, with commands from `improviser`, while
//! `lookout` notes its `features`. `archive` keeps those that reach something new in `history`, and
//! picks where to go on. `results` has `shrink` make each failure small.

mod archive;
mod chance;
mod commands;
mod edits;
mod explorer;
mod failure;
mod features;
pub(crate) mod fuzzer;
mod history;
mod improviser;
mod judge;
mod lookout;
mod one_rollback;
mod openings;
mod other_process;
mod progress;
mod refusals;
mod results;
mod search;
pub(crate) mod shrink;
#[cfg(feature = "proptest")]
mod strategy;
pub(crate) mod supervision;
pub(crate) mod threads;

pub use self::failure::Failure;
pub use self::fuzzer::{Find, Found, Fuzzer};
pub use self::shrink::{CaseSize, Shrunk, shrink};
