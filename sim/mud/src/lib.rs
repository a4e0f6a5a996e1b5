//! Heartbeat combat in a MUD: a sample game for `reenact`. One tick is one heartbeat.
//!
//! `docs/mud.md` has the rules. Start reading at [`Mud`]'s `step`.

mod anatomy;
mod bot;
mod content;
mod draw;
mod game;
mod generate;
mod invariants;
mod log;
mod messages;
mod narrate;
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

/// All that the game offers to the harness. `audit` checks that writing the log changes nothing.
pub fn kit() -> reenact::Kit<Mud> {
    let kit = reenact::Kit::new().with_scenarios().with_invariants().with_generator();
    kit.with_drawing().with_narration().with_cloning()
}
