//! The boundary between a game and everything else in this crate.

#[cfg(feature = "harness")]
pub(crate) mod canvas;
#[cfg(feature = "harness")]
mod generate;
#[cfg(feature = "harness")]
mod invariants;
#[cfg(feature = "harness")]
mod narration;
mod outcome;
#[cfg(feature = "harness")]
mod plan;
mod step;

use std::borrow::Borrow;
use std::cell::Cell;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use self::outcome::Outcome;
pub use self::step::{Step, step};
#[cfg(feature = "harness")]
pub use self::{
    canvas::{Canvas, Draw, Figure, Paint},
    generate::{Case, Generate},
    invariants::{Entity, Findings, Invariant, Invariants, Stepped, Violation},
    narration::{EventContext, Log, LogLine, Narrate, Topic},
    plan::{Driver, Plan},
};
use crate::error::Error;

/// Why a game refused a setup or a saved state. `Err("too many units".into())` makes one.
pub type GameError = Box<dyn std::error::Error + Send + Sync>;

/// A simulation whose next state depends on nothing but its state and the tick's commands.
///
/// The implementing type is the *live* game. It may be its own state, or hold caches, scratch
/// memory or a whole ECS world beside it, so long as fresh ones give the same results.
pub trait Game: Sized + 'static {
    /// Names the game in replay files and scenarios.
    const NAME: &'static str;
    /// Raise it when the same setup and commands start to give other states.
    const RULES_VERSION: u32 = 1;
    /// Decides how often the recorder writes to its file.
    const PACE: Pace = Pace::TicksPerSecond(60);

    /// All that a match starts from: map, armies, statistics, seed. Stored whole in the replay.
    type Setup: Serialize + DeserializeOwned;
    /// The only way to influence a match. A tick takes any number of them, in order.
    type Command: Serialize + DeserializeOwned;
    /// Something that happened during a step. Events are neither stored nor hashed.
    type Event: Serialize;
    /// All that peers must agree on. Leave out what rightly differs, such as the camera.
    type State: Serialize + DeserializeOwned;

    /// Makes tick 0. A setup can come from a stranger's replay, so check it against your limits.
    fn new(setup: &Self::Setup) -> Result<Self, GameError>;

    /// Advances one tick. A command that is not allowed goes to [`Step::refuse`].
    fn step(&mut self, commands: &[Self::Command], step: &mut Step<'_, Self>);

    /// The current state: a reference to it, or a snapshot made on the spot.
    fn state(&self) -> impl Borrow<Self::State>;

    /// Continues from a saved state, which is as untrusted as a setup.
    ///
    /// Optional. Without it, seeking plays from the start, and late joins cannot be played.
    fn restore(setup: &Self::Setup, state: Self::State) -> Result<Self, GameError> {
        let _ = (setup, state);
        Err(Box::new(NoRestore))
    }

    /// Goes back to a saved state, as a rollback game does. Override it if your game loads the
    /// state into the live object, and `audit` will check that no cache outlives the rewind.
    fn rewind(&mut self, setup: &Self::Setup, state: Self::State) -> Result<(), GameError> {
        *self = Self::restore(setup, state)?;
        DEFAULT_CALLED.set(true);
        Ok(())
    }

    /// What this match loaded from outside its setup, such as a level file.
    fn assets(&self) -> Vec<Asset> {
        Vec::new()
    }

    /// Whether the match is decided. A scenario stops here even if it has time left.
    fn is_over(&self) -> bool {
        false
    }

    /// The result so far, for games that have one.
    fn outcome(&self) -> Option<Outcome> {
        DEFAULT_CALLED.set(true);
        None
    }
}

/// How ticks relate to the clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pace {
    /// A real-time game. A killed process loses at most two seconds of its recording.
    TicksPerSecond(u32),
    /// A tick is a turn, or a slow heartbeat. Each is written as soon as it is over.
    Turns,
}

/// Data that a match depends on but that is too big to store in every replay.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Asset {
    /// What the game calls it.
    pub name: String,
    /// Any text that changes when the contents do.
    pub digest: String,
}

impl Asset {
    /// An asset whose digest is the BLAKE3 hash of `contents`.
    pub fn new(name: impl Into<String>, contents: &[u8]) -> Self {
        Self { name: name.into(), digest: blake3::hash(contents).to_string() }
    }
}

/// What the default [`Game::restore`] returns, so that it can be told from a refused state.
#[derive(Debug, thiserror::Error)]
#[error("the game does not implement `Game::restore`")]
struct NoRestore;

thread_local! {
    /// Rust cannot ask whether a provided method is overridden, so the defaults leave this mark.
    static DEFAULT_CALLED: Cell<bool> = const { Cell::new(false) };
}

/// Calls [`Game::rewind`] or [`Game::outcome`], and says whether the game has its own.
#[cfg(feature = "harness")]
pub(crate) fn call_optional<T>(method: impl FnOnce() -> T) -> (T, bool) {
    DEFAULT_CALLED.set(false);
    (method(), !DEFAULT_CALLED.get())
}

/// [`Game::new`], with this crate's error.
pub(crate) fn create<G: Game>(setup: &G::Setup) -> Result<G, Error> {
    G::new(setup).map_err(|cause| Error::Refused { what: "setup", cause: cause.to_string() })
}

/// Tells a game that cannot restore from one that refused the state.
pub(crate) fn restore_error<G: Game>(cause: GameError) -> Error {
    if cause.is::<NoRestore>() {
        let lack = "cannot continue from a saved state: implement `Game::restore`".to_owned();
        return Error::Unsupported { game: G::NAME.to_owned(), lack };
    }
    Error::Refused { what: "saved state", cause: cause.to_string() }
}
