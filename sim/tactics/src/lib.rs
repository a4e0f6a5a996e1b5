//! Formations on a grid: a turn-based sample game for `reenact`.
//!
//! `docs/tactics.md` has the rules. Start reading at [`Tactics`]'s `step`.

mod bot;
mod content;
mod draw;
mod game;
mod generate;
mod grid;
mod invariants;
mod messages;
mod narrate;
mod scenario;
mod setup;
mod stages;
mod state;

pub use self::content::{Buff, Damage, Flight, Kind, KindPatch, Missile};
pub use self::game::Tactics;
pub use self::grid::{Bounds, Cell, Direction, Line, Spin};
pub use self::messages::{Action, Command, Event, Refusal};
pub use self::setup::{Deployment, FormationId, KindId, Recruit, Setup, SideId, UnitId};
pub use self::state::{Choice, Formation, State, Unit, Wound};

/// All that the game offers to the harness.
pub fn kit() -> reenact::Kit<Tactics> {
    reenact::Kit::new()
        .with_scenarios()
        .with_invariants()
        .with_generator()
        .with_drawing()
        .with_narration()
        .with_cloning()
}
