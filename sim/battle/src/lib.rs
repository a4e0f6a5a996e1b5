//! A real-time strategy battle in integers, as a sample game for reenact.
//!
//! The rules follow the combat system of Standard of Iron (MIT licence, Adam Djellouli), and
//! `docs/battle.md` is their rule book. A [`Battle`] starts from a [`Setup`], takes [`Command`]s,
//! reports [`Event`]s and keeps all that changes in its [`State`].
//!
//! | Module | Holds |
//! |---|---|
//! | `stages` | The step: one module for each of the [`STAGES`] |
//! | `rules` | What several stages share: the target rule, reach, chasing, damage |
//! | `space` | Geometry: soldier slots, obstacles, routes, the spatial index |
//! | `scenario`, `bots` | Where setups and commands come from; no rule depends on them |

mod battle;
mod bots;
mod command;
mod content;
mod draw;
mod event;
pub mod figures;
mod ids;
mod kind;
pub mod limits;
mod queries;
mod roster;
mod rules;
mod scenario;
mod setup;
mod space;
mod stages;
mod state;

pub use self::battle::Battle;
pub use self::bots::{Bot, Strategy};
pub use self::command::{Command, Formation, Order, Refusal, TargetRefusal};
pub use self::content::{Content, Entry, Override, Stats, Weapon};
pub use self::event::{Alert, Arrival, Damage, DropReason, Event, How, Modifiers};
pub use self::ids::{GroupId, Id, OwnerId, TeamId};
pub use self::kind::{Kind, LayoutKind, Nation};
pub use self::queries::Range;
pub use self::rules::{Beat, EXCHANGE, Intent, Swing};
pub use self::setup::{Hill, Owner, PlacedStructure, PlacedUnit, Setup, Site};
pub use self::space::{Body, Shape};
pub use self::stages::STAGES;
pub use self::state::*;

/// Everything that the command line can do with this game.
pub fn kit() -> reenact::Kit<Battle> {
    reenact::Kit::new().with_scenarios().with_drawing().with_cloning()
}
