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
//! | `invariants`, `generate` | What the fuzzer checks, and the matches that it plays |

mod battle;
mod bots;
mod command;
mod content;
mod draw;
mod event;
pub mod figures;
mod generate;
mod ids;
mod invariants;
mod kind;
pub mod limits;
mod narrate;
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
    let kit = reenact::Kit::new().with_scenarios().with_invariants().with_generator();
    kit.with_drawing().with_narration().with_cloning().with_observer(hover_over_everything)
}

/// Asks what an interface would, so that `audit` can show that asking changes nothing.
fn hover_over_everything(battle: &Battle, _: &[Event]) {
    let owner = battle.setup().units.first().and_then(|unit| unit.owner).unwrap_or(OwnerId(0));
    for target in (0..).map(Id).take_while(|&id| battle.kind(id).is_some()) {
        let order = Order::Attack { units: vec![Id(0)], target, chase: true };
        let _ = std::hint::black_box((
            battle.may_attack(owner, target, Intent::Ordered),
            battle.would_obey(&Command { owner, order }),
            [Mode::Melee, Mode::Ranged].map(|mode| battle.effective_range(target, mode)),
        ));
    }
}
