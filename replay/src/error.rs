//! Why something could not be done. A finding about a game is a report, not an error.

use std::{fmt, io};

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
    /// The game would not take a setup or a saved state.
    #[error("the game refused the {what}: {cause}")]
    Refused {
        /// `setup` or `saved state`.
        what: &'static str,
        /// The game's reason.
        cause: String,
    },
    /// The game lacks an optional part.
    #[error("`{game}` {lack}")]
    Unsupported {
        /// The game's name.
        game: String,
        /// What it lacks, and how to add it.
        lack: String,
    },
    /// The game did not reach the state that the replay holds a hash of.
    #[error("this build leaves the recording at tick {tick}")]
    Diverged {
        /// The first tick whose hash differs.
        tick: u32,
    },
    /// A scenario or a file of commands is wrong.
    #[cfg(feature = "harness")]
    #[error(transparent)]
    Scenario(#[from] crate::scenario::ScenarioError),
    /// A call or request that makes no sense, or is past a limit.
    #[error("{0}")]
    Invalid(String),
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
