//! Record a deterministic game, verify its replays, bisect desyncs and fuzz its rules.

mod encoding;
mod error;
mod file;
mod game;
mod outcome;
mod player;
mod record;
mod step;

#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "harness")]
mod desync;
#[cfg(feature = "harness")]
pub mod diff;
#[cfg(feature = "harness")]
mod fuzz;
#[cfg(feature = "harness")]
mod kit;
#[cfg(feature = "harness")]
mod panics;
#[cfg(feature = "harness")]
mod plan;
#[cfg(feature = "harness")]
mod report;
#[cfg(feature = "harness")]
pub mod scenario;

pub use self::encoding::{Packed, StateHash, Value, hash_state};
pub use self::error::{Error, Result};
pub use self::file::{
    Build, Desync, Ending, FORMAT_VERSION, Header, MatchHash, Replay, Sizes, Tick, Ticks,
};
pub use self::game::{Asset, Game, GameError, Pace};
pub use self::outcome::Outcome;
pub use self::player::Player;
pub use self::record::{
    BackgroundRecorder, Checksum, RecordOptions, Recorded, Recorder, RollbackRecorder,
};
pub use self::step::{Step, step};
#[cfg(feature = "harness")]
pub use {
    self::desync::{
        AgainstOptions, VerifyOptions, Worker, audit, bisect, bisect_against, serve, verify,
    },
    self::fuzz::{
        Case, CaseSize, Entity, Failure, Findings, Generate, Invariant, Invariants, Shrunk,
        Stepped, Violation, case_bytes,
    },
    self::kit::{AnyGame, Kit},
    self::panics::Panic,
    self::plan::{Driver, Plan},
    self::report::{Check, CheckResult, CommandPair, Culprit, Report, Verdict},
    self::scenario::Scenarios,
    arbitrary,
};
