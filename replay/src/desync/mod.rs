//! Finds where two runs of a match part, and what the evidence says of the cause.

mod against;
mod audit;
mod bisect;
mod examine;
mod first_pass;
mod local;
mod mask;
mod prelude;
mod protocol;
mod remote;
mod run;
mod verify;
mod worker;

pub use self::against::{AgainstOptions, bisect_against};
pub use self::audit::audit;
pub use self::bisect::bisect;
pub(crate) use self::first_pass::{Copied, FirstPass, first_pass};
pub(crate) use self::local::{Local, Manner};
pub(crate) use self::protocol::Side;
pub use self::remote::Worker;
#[cfg(feature = "cli")]
pub(crate) use self::verify::blame_leftovers;
pub use self::verify::{VerifyOptions, verify};
pub use self::worker::serve;
