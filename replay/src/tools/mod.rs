//! The tools. Each is written once, against [`AnyGame`](crate::AnyGame).

mod against;
pub(crate) mod audit;
#[cfg(feature = "cli")]
pub(crate) mod balance;
mod bisect;
#[cfg(feature = "cli")]
pub(crate) mod blame;
pub(crate) mod fuzz;
#[cfg(feature = "cli")]
pub(crate) mod inspect;
mod investigation;
mod pair;
#[cfg(feature = "cli")]
mod rate;
#[cfg(feature = "cli")]
pub(crate) mod record;
mod recorded_run;
mod recorded_ticks;
mod repeat;
#[cfg(feature = "cli")]
mod shared_fields;
#[cfg(feature = "cli")]
pub(crate) mod triage;
#[cfg(feature = "cli")]
pub(crate) mod update;
mod verify;
mod view;
#[cfg(feature = "cli")]
pub(crate) mod watch;

pub use self::against::{AgainstOptions, bisect_against};
pub use self::audit::audit;
pub use self::bisect::bisect;
pub use self::investigation::Investigation;
pub use self::verify::{VerifyOptions, verify};
#[cfg(feature = "cli")]
pub(crate) use self::view::view_with;
pub use self::view::{Page, ViewOptions, view};
