//! The replay file. `docs/format.md` specifies it.

mod block;
mod chain;
mod compressed;
mod detours;
#[cfg(feature = "harness")]
mod digests;
mod journal;
mod layout;
mod overwrite;
mod replay;
mod scan;
mod shapes;
mod ticks;
mod writer;

pub use self::chain::MatchHash;
pub use self::detours::Rollbacks;
#[cfg(feature = "harness")]
pub(crate) use self::detours::rollbacks;
pub(crate) use self::detours::{Detour, Discarded};
pub(crate) use self::journal::Journal;
#[cfg(feature = "cli")]
pub(crate) use self::layout::MAGIC;
pub use self::layout::{Build, Desync, FORMAT_VERSION, Header};
pub use self::replay::Replay;
pub use self::scan::{Ending, Sizes};
#[cfg(feature = "harness")]
pub(crate) use self::ticks::{RecordedStep, command_values, read_commands};
pub use self::ticks::{Tick, Ticks};
pub(crate) use self::writer::Writer;
