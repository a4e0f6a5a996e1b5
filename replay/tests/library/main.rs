//! The library through its public API, with a game small enough to reason about.

mod adapters;
mod crashes;
mod diffs;
mod encoding;
mod exported;
mod field_writer;
mod file;
mod forged;
mod formats;
mod frozen;
mod fuzzing;
mod holder;
mod mispredictions;
mod narration;
mod paths;
mod peers;
mod player;
mod quirks;
mod recorder;
mod rollback;
mod scenarios;
mod search;
mod serde_types;
mod tally;
mod verdicts;
mod view;
