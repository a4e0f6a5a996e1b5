//! Heartbeat combat in a MUD: a sample game for `reenact`. One tick is one heartbeat.
//!
//! `docs/mud.md` has the rules. Start reading at [`Mud`]'s `step`.

mod anatomy;
mod bot;
mod content;
mod game;
mod generate;
mod invariants;
mod log;
mod messages;
mod scenario;
mod setup;
mod stages;
mod state;

pub use self::anatomy::Anatomy;
pub use self::content::*;
pub use self::game::Mud;
pub use self::log::describe;
pub use self::messages::{Action, Command, Event, Means, Miss, Refusal};
pub use self::setup::{BeingId, KindId, Role, Room, RoomId, Setup, Spawn, ToolId};
pub use self::state::{Being, State, Status};
