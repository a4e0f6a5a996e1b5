//! Why something could not be done. A finding about a game is a report, not an error.

use std::{fmt, io};

#[cfg(feature = "harness")]
use crate::panics::Panic;

/// Anything that stops the recorder, the player or a tool.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file or sink failed.
    #[error("{0}")]
    Io(#[from] io::Error),
    /// The bytes do not start with a whole header that this build understands.
    #[error("{0}")]
    NotAReplay(String),
    /// The file was changed after it was written.
    #[error("damaged in the block at byte {offset}: {cause}")]
    Damaged {
        /// Where the bad block starts.
        offset: u64,
        /// Which check failed.
        cause: String,
    },
    /// The recording of a late join stops before the state that it starts from.
    #[error("the file stops before the saved state that it starts from")]
    NoStartState,
    /// The replay is of another game.
    #[error("it is a replay of `{recorded}`, not of `{expected}`")]
    WrongGame {
        /// The game that the replay names.
        recorded: String,
        /// The game that was to play it.
        expected: String,
    },
    /// The replay does not have the tick that was asked for.
    #[error("it has ticks {first} to {last}, so no tick {tick}")]
    NoSuchTick {
        /// The tick that was asked for.
        tick: u32,
        /// The replay's first tick.
        first: u32,
        /// The replay's last tick.
        last: u32,
    },
    /// A value's type writes bytes that could not be read again.
    #[error("`{path}` cannot be stored: {cause}")]
    Unstorable {
        /// The field, such as `state.units[].order`.
        path: String,
        /// What is wrong with it.
        cause: String,
    },
    /// A stored value does not fit its shape, or today's type.
    #[error("`{path}` cannot be read: {cause}")]
    Unreadable {
        /// The field.
        path: String,
        /// What is wrong with it.
        cause: String,
    },
    /// Something is larger than a documented limit allows.
    #[error("{what} is past the limit of {limit}")]
    PastLimit {
        /// What is too large.
        what: &'static str,
        /// The limit, with its unit.
        limit: &'static str,
    },
    /// The game would not take a setup or a saved state.
    #[error("the game refused the {what}: {cause}")]
    Refused {
        /// `setup` or `saved state`.
        what: &'static str,
        /// The game's reason.
        cause: String,
    },
    /// The game lacks an optional feature.
    #[error("`{game}` {lack}")]
    Unsupported {
        /// The game's name.
        game: String,
        /// What it lacks, and how to add it.
        lack: String,
    },
    /// The game did not reach the state that the replay holds a hash of.
    #[error("this build diverges from the recording at tick {tick}")]
    Diverged {
        /// The first tick whose hash differs.
        tick: u32,
    },
    /// A call from another language was not as its interface asks, such as with a null pointer.
    #[error("{0}")]
    Misuse(String),
    /// A recorder was told of two steps at once.
    #[error("`before_step` was called twice with no `after_step`")]
    StepBegunTwice,
    /// A recorder was told of the end of a step and not of its start.
    #[error("`after_step` was called with no `before_step` that succeeded")]
    StepNotBegun,
    /// A rollback recorder was given a tick that is confirmed, or that skips one.
    #[error(
        "tick {tick} cannot be played now: ticks up to {confirmed} are confirmed, and the last one \
         played is {played}"
    )]
    TickOutOfOrder {
        /// The tick that it was given.
        tick: u32,
        /// The last confirmed tick.
        confirmed: u32,
        /// The last tick that was played.
        played: u32,
    },
    /// The thread of a background recorder has panicked, in the state's `Serialize` or the sink.
    #[error("the recorder's thread panicked")]
    RecorderPanicked,
    /// A peer's checksums are those of an older reenact, which hashes states in another way.
    #[error(
        "`{peer}` runs an older reenact with other hashes, so its checksums cannot be compared"
    )]
    OtherHashScheme {
        /// The peer.
        peer: String,
    },
    /// A text is not a field path.
    #[error("`{path}` is not a path such as `units[].health`")]
    BadPath {
        /// The text.
        path: String,
    },
    /// A field path names nothing in any state of the match.
    #[error("`{path}` matches nothing in the state; `state` prints the fields that it has")]
    UnmatchedPath {
        /// The path.
        path: String,
    },
    /// A tool was given nothing on which it could base a verdict.
    #[error("{reason}, so there is nothing to check")]
    NothingToCheck {
        /// What is missing.
        reason: String,
    },
    /// With some fields ignored, no difference was found, but not every tick could be compared.
    #[error(
        "{ticks} ticks from tick {first} on have other hashes and no stored state, so it cannot be \
         told whether only the ignored fields differ there; the states that are stored agree"
    )]
    Inconclusive {
        /// How many ticks could not be compared.
        ticks: u32,
        /// The first of them.
        first: u32,
    },
    /// Files of two formats have hashes of two schemes, and no game could link them at every tick.
    #[error(
        "the files' formats hash states differently, so {ticks} ticks from tick {first} on can only \
         be compared by a build that plays one of them as recorded; the states that are stored agree"
    )]
    Incomparable {
        /// How many ticks could not be compared.
        ticks: u32,
        /// The first of them.
        first: u32,
    },
    /// The lines that write a field cannot be found, for the reason given.
    #[error("{0}")]
    CannotBlame(String),
    /// An argument of a tool contradicts itself or the replay.
    #[error("{cause}")]
    BadArgument {
        /// The argument's name.
        name: &'static str,
        /// What is wrong with it.
        cause: String,
    },
    /// The game panicked where a tool has no report to put that in.
    #[cfg(feature = "harness")]
    #[error("the game panics at tick {tick}: {panic}")]
    Panicked {
        /// The tick that the game was making or showing.
        tick: u32,
        /// What it said, and where.
        panic: Panic,
    },
    /// A game's generator or invariants break their own contract, so fuzzing cannot go on.
    #[error("`{game}` cannot be fuzzed: {cause}")]
    Unfuzzable {
        /// The game's name.
        game: String,
        /// What they did.
        cause: String,
    },
    /// A scenario or a file of commands is wrong.
    #[error(transparent)]
    Scenario(#[from] ScenarioError),
    /// The other build of a comparison failed.
    #[error("{0}")]
    Worker(String),
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The same as `Display`, since this is what `unwrap` and a `main` that returns an error print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// What is wrong with a scenario or a file of commands, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}:{line}:{column}: {message}")]
pub struct ScenarioError {
    /// The file's name.
    pub file: String,
    /// Counted from 1.
    pub line: usize,
    /// Counted from 1, in characters.
    pub column: usize,
    /// The cause.
    pub message: String,
}
