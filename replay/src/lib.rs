//! Record a deterministic game, verify its replays, bisect desyncs and fuzz its rules.

mod game;
mod outcome;
mod step;

#[cfg(feature = "harness")]
mod generate;
#[cfg(feature = "harness")]
mod invariants;
#[cfg(feature = "harness")]
mod plan;
#[cfg(feature = "harness")]
pub mod scenario;

pub use self::game::{Asset, Game, GameError, Pace};
pub use self::outcome::Outcome;
pub use self::step::{Step, step};
#[cfg(feature = "harness")]
pub use {
    self::generate::{Case, Generate},
    self::invariants::{Entity, Findings, Invariant, Invariants, Stepped, Violation},
    self::plan::{Driver, Plan},
    self::scenario::Scenarios,
    arbitrary,
};
