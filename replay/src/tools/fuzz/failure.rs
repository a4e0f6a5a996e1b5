//! The ways in which a match can fail.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::game::Violation;
use crate::panics::Panic;

/// How a case fails, and at which tick.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Failure {
    /// An invariant does not hold.
    Broken(u32, Violation),
    /// The game, or a check, panics.
    Panicked(u32, Panic),
    /// Played again, restoring at every tick, the match diverges.
    Desynced(u32),
    /// The step does not return.
    Hung(u32),
    /// The step ends the process, in the way that the text says.
    Crashed(u32, String),
    /// Another build plays the match differently.
    BuildsDiffer(u32),
    /// The match failed once, as the text says, and not when it was played again.
    Unrepeatable(u32, String),
}

/// What two failures share if they count as one find.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Symptom {
    Broken { invariant: String },
    Panicked { location: String },
    Desynced,
    Hung,
    Crashed { cause: String },
    BuildsDiffer,
    Unrepeatable,
}

impl Failure {
    /// The tick.
    pub fn tick(&self) -> u32 {
        let (Self::Broken(tick, _)
        | Self::Panicked(tick, _)
        | Self::Desynced(tick)
        | Self::Hung(tick)
        | Self::Crashed(tick, _)
        | Self::BuildsDiffer(tick)
        | Self::Unrepeatable(tick, _)) = self;
        *tick
    }

    /// Whether it is the same invariant, a panic at the same place, a crash of the same cause, or
    /// otherwise of the same kind.
    pub fn is_like(&self, other: &Self) -> bool {
        self.symptom() == other.symptom()
    }

    pub(super) fn symptom(&self) -> Symptom {
        match self {
            Self::Broken(_, it) => Symptom::Broken { invariant: it.invariant.to_owned() },
            Self::Panicked(_, it) => Symptom::Panicked { location: it.location.clone() },
            Self::Desynced(_) => Symptom::Desynced,
            Self::Hung(_) => Symptom::Hung,
            Self::Crashed(_, cause) => Symptom::Crashed { cause: cause.clone() },
            Self::BuildsDiffer(_) => Symptom::BuildsDiffer,
            Self::Unrepeatable(..) => Symptom::Unrepeatable,
        }
    }

    /// The tick that no process survives playing.
    pub(super) fn fatal_tick(&self) -> Option<u32> {
        matches!(self, Self::Hung(_) | Self::Crashed(..)).then(|| self.tick())
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Broken(tick, Violation { invariant, message, .. }) => {
                write!(f, "`{invariant}` breaks at tick {tick}: {message}")
            }
            Self::Panicked(tick, panic) => write!(f, "the game panics at tick {tick}: {panic}"),
            Self::Desynced(tick) => {
                write!(f, "a second play, with restores, differs at tick {tick}")
            }
            Self::Hung(tick) => write!(f, "the game does not return from tick {tick}"),
            Self::Crashed(tick, cause) => {
                write!(f, "the game ends the process at tick {tick} ({cause})")
            }
            Self::BuildsDiffer(tick) => write!(f, "the builds diverge at tick {tick}"),
            Self::Unrepeatable(_, once) => {
                write!(f, "once, {once}, and not when the match was played again")
            }
        }
    }
}
