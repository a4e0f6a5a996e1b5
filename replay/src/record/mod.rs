//! Recording a match from inside a game's own loop.
//!
//! [`AnyRecorder`] is the one state machine. The other recorders give it a game's types, tick
//! numbers for rollback, a thread of its own, or both of the last two.

mod any;
mod background;
mod options;
mod output;
mod peers;
mod predictions;
mod recent;
mod recorder;
mod recording;
mod rollback;

pub use self::background::{BackgroundRecorder, Lockstep, Rollback};
pub use self::options::RecordOptions;
pub use self::peers::Checksum;
pub use self::recorder::Recorder;
#[cfg(feature = "harness")]
pub(crate) use self::recording::StepResult;
pub use self::recording::{AnyRecorder, Origin, Recorded};
pub use self::rollback::RollbackRecorder;
