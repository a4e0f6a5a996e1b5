//! The library through its public API, with a game small enough to reason about.

mod adapters;
mod diffs;
mod encoding;
mod exported;
mod file;
mod forged;
mod fuzzing;
mod paths;
mod peers;
mod player;
mod quirks;
mod recorder;
mod rollback;
mod scenarios;
mod tally;
mod verdicts;
mod view;
