//! Real-time action combat: a sample game for `reenact`, at 60 ticks a second.
//!
//! `docs/arena.md` has the rules. Start reading at [`Arena`]'s `step`.

mod aim;
mod bot;
mod content;
pub mod cues;
mod game;
mod generate;
mod invariants;
mod layers;
mod messages;
mod restore;
mod roster;
mod scenario;
mod setup;
mod stages;
mod state;
mod targeting;

pub use self::aim::{Aim, Stick, Tilt};
pub use self::content::*;
pub use self::game::Arena;
pub use self::layers::Layer;
pub use self::messages::*;
pub use self::setup::{Faction, FighterId, KindId, MoveId, Setup, Spawn, Wall, WeaponId};
pub use self::state::*;
