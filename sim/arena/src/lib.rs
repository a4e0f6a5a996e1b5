//! Real-time action combat: a sample game for `reenact`, at 60 ticks a second.
//!
//! `docs/arena.md` has the rules. Start reading at [`Arena`]'s `step`.

mod aim;
mod bot;
mod content;
pub mod cues;
mod draw;
mod game;
mod generate;
mod invariants;
mod layers;
mod messages;
mod narrate;
mod restore;
mod roster;
mod scenario;
mod setup;
mod space;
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

/// All that the game offers to the harness. `audit` checks that playing cues changes nothing.
pub fn kit() -> reenact::Kit<Arena> {
    let kit = reenact::Kit::new().with_scenarios().with_invariants().with_generator();
    kit.with_drawing().with_narration().with_cloning().with_observer(|game: &Arena, events| {
        let (effects, local) = (cues::Effects::stock(), game.ids().collect());
        let mut presenter = cues::Presenter::new(effects, cues::Machine::Alone, local);
        std::hint::black_box(presenter.tick(game, events));
    })
}
