//! Searches for matches that break a game's rules, and makes them small.
//!
//! `search` runs rounds of cases. `explorer` plays each, with commands from `improviser`, whose
//! `drafter` makes new ones of the `repertoire` and avoids `refusals`. Meanwhile
//! `lookout` has `scanner` read its `facts` into a `tally`. `archive` keeps the moments that have
//! the rarest facts or new `combinations` of them, with their matches in `history`, and `chooser`
//! picks among them where to go on, or whose `genes` make the next setup.
//! `results` has `shrink` make each failure small.

mod archive;
mod chance;
mod chooser;
mod combinations;
mod commands;
mod drafter;
mod edits;
mod explorer;
mod facts;
mod failure;
pub(crate) mod fuzzer;
mod genes;
mod history;
mod improviser;
mod judge;
mod lookout;
mod one_rollback;
mod openings;
mod other_process;
mod progress;
mod refusals;
mod repertoire;
mod results;
mod scanner;
mod search;
mod shortlist;
pub(crate) mod shrink;
#[cfg(feature = "proptest")]
mod strategy;
pub(crate) mod supervision;
mod tally;
pub(crate) mod threads;

pub use self::failure::Failure;
pub use self::fuzzer::{Find, Found, Fuzzer};
pub use self::shrink::{CaseSize, Shrunk, shrink};
