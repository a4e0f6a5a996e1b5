//! Recording a match from inside a game's own loop.
//!
//! [`Recording`] is the one state machine. The public recorders give it a game's types, tick
//! numbers for rollback, a thread of its own, or both of the last two.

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
pub use self::recording::Recorded;
#[cfg(feature = "harness")]
pub(crate) use self::recording::{Origin, Recording, StepResult};
pub use self::rollback::RollbackRecorder;
