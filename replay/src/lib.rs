//! Record a deterministic game, prove that it replays the same, and when it does not, learn which
//! tick, which stage, which field, and what kind of cause.
//!
//! # A whole game
//!
//! A game implements [`Game`]. Its setup, commands, events and state are plain serde types.
//! A [`Recorder`] then fits into its loop, and a [`Player`] plays the file back:
//!
//! ```
//! mod game {
#![doc = include_str!("../examples/brawl/game.rs")]
//! }
//!
#![doc = include_str!("../examples/brawl/own_loop.rs")]
//! fn main() -> Result<(), GameError> {
//!     let folder = tempfile::tempdir()?;
//!     let path = folder.path().join("match.replay");
//!     play(&path)?;
//!
//!     let mut player = reenact::Player::<Brawl>::new(&reenact::Replay::open(path)?)?;
//!     player.seek(2)?;
//!     assert_eq!(player.game().fighters[1].health, 42);
//!     Ok(())
//! }
//! ```
//!
//! # The command line
//!
//! With the feature `cli`, one line in `main` gives your program `verify`, `bisect`, `audit` and
//! the rest:
//!
//! ```no_run
//! # mod game { include!("../examples/brawl/game.rs"); }
//! fn main() -> std::process::ExitCode {
//!     reenact::cli::Cli::new().game(reenact::Kit::<game::Brawl>::new()).run()
//! }
//! ```
//!
//! | To get | Implement | And call |
//! |---|---|---|
//! | The stage of a desync | [`Step::mark`] in the step | |
//! | Fast seeking, late joins, snapshot checks | [`Game::restore`] | |
//! | `record` and `balance` | [`Scenarios`] | [`Kit::with_scenarios`] |
//! | `verify --invariants` | [`Invariants`] | [`Kit::with_invariants`] |
//! | New setups for `fuzz`; proptest and cargo-fuzz | [`Generate`] | [`Kit::with_generator`] |
//! | A picture in `view` | [`Draw`] | [`Kit::with_drawing`] |
//! | A log in words, and units' histories, in `view` | [`Narrate`] | [`Kit::with_narration`] |
//!
//! # Multiplayer
//!
//! [`Recorder::checksum`] and [`Recorder::receive`] detect a desync during the match, and save the
//! states around it. [`Recorder::with_rollback`] keeps predictions out of the file, and
//! [`Recorder::in_background`] takes the hashing off the game's thread. The two combine.
//!
//! # Games that are not a [`Game`]
//!
//! Every tool plays a game through the traits in [`simulation`], so a game in an engine, another
//! language or another process gets them all by implementing those. It records with an
//! [`AnyRecorder`], and can write its state with a [`FieldWriter`]. The crate `reenact-bevy` and the C
//! library are made that way.
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | none | The recorder, the file and the player. Builds for wasm32 |
//! | `harness` | [`Kit`], scenarios, invariants, generators, [`verify`], [`bisect`], [`audit`], [`view()`] |
//! | `proptest` | [`Kit::cases`] and [`Kit::assert_cases`] |
//! | `cli` | [`cli::Cli`] |
#![cfg_attr(not(feature = "cli"), allow(rustdoc::broken_intra_doc_links))]

// From the lowest layer up. Each imports only from those before it.
mod error;
mod locks;
#[cfg(feature = "harness")]
mod panics;

mod encoding;

mod game;

#[cfg(feature = "harness")]
pub mod diff;
mod file;
#[cfg(feature = "harness")]
pub mod scenario;

mod player;
mod record;

#[cfg(feature = "harness")]
pub mod simulation;

#[cfg(feature = "harness")]
mod diagnosis;

#[cfg(feature = "harness")]
mod tools;

#[cfg(feature = "cli")]
pub mod cli;

pub use self::encoding::{
    FieldName, FieldPath, FieldWriter, HashScheme, Leaf, Packed, Packer, StateHash, StateHasher,
    Value, hash_state, unordered,
};
pub use self::error::{Error, Result, ScenarioError};
pub use self::file::{
    Build, Desync, Ending, FORMAT_VERSION, Header, MatchHash, Replay, Rollbacks, Sizes, Tick, Ticks,
};
pub use self::game::{Asset, Game, GameError, Outcome, Pace, Step, step};
pub use self::player::Player;
pub use self::record::{
    AnyRecorder, BackgroundRecorder, Checksum, Lockstep, Origin, RecordOptions, Recorded, Recorder,
    Rollback, RollbackRecorder,
};
#[cfg(feature = "harness")]
pub use {
    self::diagnosis::report::{
        Blame, Check, CheckResult, CommandPair, Culprit, Guessed, HarmfulRollback, Report,
        SourceLine, Verdict, Write,
    },
    self::game::{
        Canvas, Case, Draw, Driver, Entity, EventContext, Figure, Findings, Generate, Invariant,
        Invariants, Log, LogLine, Narrate, Paint, Plan, Stepped, Topic, Violation,
    },
    self::panics::Panic,
    self::scenario::Scenarios,
    self::simulation::{AnyGame, Kit, Worker, case_bytes, serve},
    self::tools::fuzz::{CaseSize, Failure, Find, Found, Fuzzer, Shrunk, shrink},
    self::tools::{
        AgainstOptions, Investigation, Page, VerifyOptions, ViewOptions, audit, bisect,
        bisect_against, verify, view,
    },
    arbitrary,
};
