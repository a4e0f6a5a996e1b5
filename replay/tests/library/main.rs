//! The library through its public API, with a game small enough to reason about.

mod diffs;
mod encoding;
mod file;
mod forged;
mod fuzzing;
mod peers;
mod player;
mod recorder;
mod rollback;
mod scenarios;
mod tally;
mod view;
