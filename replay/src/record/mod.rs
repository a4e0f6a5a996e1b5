//! Recording a match from inside a game's own loop.

mod background;
mod options;
mod peers;
mod recent;
mod recorder;
mod rollback;

pub use self::background::BackgroundRecorder;
pub use self::options::RecordOptions;
pub use self::peers::Checksum;
pub use self::recorder::{Recorded, Recorder};
pub use self::rollback::RollbackRecorder;
