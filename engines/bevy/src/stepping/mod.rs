//! What differs between a game on bevy_ggrs and one on Bevy's fixed timestep.

mod fixed;
#[cfg(feature = "ggrs")]
mod ggrs;
#[cfg(feature = "ggrs")]
mod ggrs_playback;

use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::prelude::*;
use reenact::{Pace, RecordOptions, StateHash};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::fixed::FixedTimestep;
#[cfg(feature = "ggrs")]
pub use self::ggrs::Ggrs;
use crate::builder::Settings;

type Hook = Box<dyn Fn(&mut World) + Send + Sync>;

/// The way that a game steps. An entity's *birth* is how many recorded entities came before it.
pub trait Stepping: Send + Sync + 'static {
    /// One player's input for one tick. An input that is the default is left out.
    type Command: Serialize + DeserializeOwned;
    /// The part of a setup that is the engine's.
    type Timing: Serialize + DeserializeOwned;
    type Playback: Playback<Self::Command>;

    fn follow_entities(world: &mut World, settings: &Settings);
    /// The living entities with their births, in any order.
    fn entities(world: &World) -> Vec<(u64, Entity)>;
    fn birth(world: &World, entity: Entity) -> Option<u64>;
    fn births(world: &World) -> u64;

    fn around_step(app: &mut App, settings: &Settings, before: Hook, after: Hook);
    fn is_running(world: &World) -> bool;
    fn pace(world: &World) -> Pace;
    /// These two are asked just before a step.
    fn timing(world: &World) -> Self::Timing;
    fn commands(world: &World) -> Vec<Self::Command>;

    /// The tick that the step makes, if it may be rolled back.
    fn predicted_tick(_: &World) -> Option<u32> {
        None
    }

    /// The last tick that no rollback can reach any more.
    fn settled_tick(_: &World) -> Option<u32> {
        None
    }

    /// The last tick that was played with the real inputs.
    fn final_tick(_: &World) -> Option<u32> {
        None
    }

    fn share_hash(_: &mut World, _hash: impl FnOnce(&World) -> Option<StateHash>) {}

    fn label(_: &World, options: RecordOptions) -> RecordOptions {
        options
    }

    fn warnings(_: &World, _: &Settings) -> Vec<String> {
        Vec::new()
    }

    /// Readies an app for playback, before its startup systems run. The error refuses the setup.
    fn prepare(app: &mut App, timing: &Self::Timing) -> Result<(), String>;
    /// Takes over once they have run.
    fn play(world: &mut World, timing: &Self::Timing) -> Self::Playback;
    /// Those that make up a step.
    fn schedules(world: &World) -> Vec<InternedScheduleLabel>;
}

/// Steps a match without a network or a clock.
pub trait Playback<Command> {
    /// Says how many commands were refused.
    fn step(&mut self, world: &mut World, commands: Vec<Command>) -> u32;

    /// Takes the engine's own snapshot and gives its number, if the engine has rollbacks.
    fn save(&mut self, _: &mut World) -> Option<i32> {
        None
    }

    /// Returns `false` if that snapshot is gone.
    fn load(&mut self, _: &mut World, _snapshot: i32) -> bool {
        false
    }
}
