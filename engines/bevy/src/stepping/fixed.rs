//! A game that steps in `FixedMain`, and takes its input from one resource.

use std::marker::PhantomData;
use std::time::Duration;

use bevy::app::{FixedMain, FixedMainScheduleOrder};
use bevy::ecs::component::Mutable;
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy::prelude::*;
use reenact::Pace;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Hook, Playback, Stepping};
use crate::builder::Settings;

const LONGEST_TIMESTEP: Duration = Duration::from_secs(3600);
const LATEST_START: Duration = Duration::from_secs(1 << 32);

/// Marks a [`Reenact`](crate::Reenact) that [`Reenact::fixed`](crate::Reenact::fixed) made.
pub struct FixedTimestep<I>(PhantomData<fn() -> I>);

#[derive(Serialize, Deserialize)]
pub struct Timing {
    timestep: Duration,
    /// The fixed clock as the match starts.
    elapsed: Duration,
}

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
enum AroundStep {
    Before,
    After,
}

/// Kept beside the entities, as one more component would change the order of their queries.
#[derive(Resource, Default)]
struct Births {
    living: EntityHashMap<u64>,
    count: u64,
}

impl Births {
    fn add(&mut self, entity: Entity) {
        self.living.entry(entity).or_insert_with(|| {
            self.count += 1;
            self.count - 1
        });
    }
}

impl<I> Stepping for FixedTimestep<I>
where
    I: Resource<Mutability = Mutable> + Clone + Default + PartialEq + Serialize + DeserializeOwned,
{
    type Command = I;
    type Timing = Timing;
    type Playback = Self;

    fn follow_entities(world: &mut World, settings: &Settings) {
        let components = settings.parts.iter().filter_map(|part| part.component);
        let markers = match settings.markers.is_empty() {
            true => Vec::from_iter(components.map(|register| register(world))),
            false => Vec::from_iter(settings.markers.iter().map(|register| register(world))),
        };
        let marked =
            world.archetypes().iter().filter(|it| markers.iter().any(|id| it.contains(*id)));
        let mut early = Vec::from_iter(marked.flat_map(|it| it.entities()).map(|it| it.id()));
        early.sort_by_key(|entity| entity.index_u32());
        let mut births = Births::default();
        early.into_iter().for_each(|entity| births.add(entity));
        world.insert_resource(births);
        for marker in markers {
            let added = |on: On<Add>, mut births: ResMut<Births>| births.add(on.entity);
            let despawned = |on: On<Despawn>, mut commands: Commands| {
                // Other observers of its end may yet ask for its id.
                let entity = on.entity;
                commands.queue(move |world: &mut World| {
                    world.resource_mut::<Births>().living.remove(&entity);
                });
            };
            world.spawn(Observer::new(added).with_component(marker));
            world.spawn(Observer::new(despawned).with_component(marker));
        }
    }

    fn entities(world: &World) -> Vec<(u64, Entity)> {
        let living = world.resource::<Births>().living.iter();
        living
            .filter(|it| world.get_entity(*it.0).is_ok())
            .map(|(it, birth)| (*birth, *it))
            .collect()
    }

    fn birth(world: &World, entity: Entity) -> Option<u64> {
        world.get_entity(entity).ok()?;
        world.resource::<Births>().living.get(&entity).copied()
    }

    fn births(world: &World) -> u64 {
        world.resource::<Births>().count
    }

    fn around_step(app: &mut App, _: &Settings, before: Hook, after: Hook) {
        app.add_systems(AroundStep::Before, move |world: &mut World| before(world));
        app.add_systems(AroundStep::After, move |world: &mut World| after(world));
        let labels =
            &mut app.world_mut().resource_mut::<FixedMainScheduleOrder>().into_inner().labels;
        labels.insert(0, AroundStep::Before.intern());
        labels.push(AroundStep::After.intern());
    }

    fn is_running(world: &World) -> bool {
        world.contains_resource::<I>()
    }

    fn pace(world: &World) -> Pace {
        let time = world.get_resource::<Time<Fixed>>().copied().unwrap_or_default();
        match time.timestep().as_secs_f64().recip().round() as u32 {
            0 => Pace::Turns,
            rate => Pace::TicksPerSecond(rate),
        }
    }

    fn timing(world: &World) -> Timing {
        let time = world.resource::<Time<Fixed>>();
        Timing { timestep: time.timestep(), elapsed: time.elapsed() - time.delta() }
    }

    fn commands(world: &World) -> Vec<I> {
        Vec::from_iter(world.get_resource::<I>().filter(|it| **it != I::default()).cloned())
    }

    fn prepare(_: &mut App, Timing { timestep, elapsed }: &Timing) -> Result<(), String> {
        if timestep.is_zero() || *timestep > LONGEST_TIMESTEP || *elapsed > LATEST_START {
            return Err(format!("it has a timestep of {timestep:?} from {elapsed:?} on"));
        }
        Ok(())
    }

    fn play(world: &mut World, timing: &Timing) -> Self {
        world.init_resource::<I>();
        let mut time = Time::<Fixed>::from_duration(timing.timestep);
        time.advance_by(timing.elapsed);
        world.insert_resource(time);
        Self(PhantomData)
    }

    fn schedules(world: &World) -> Vec<InternedScheduleLabel> {
        world.resource::<FixedMainScheduleOrder>().labels.clone()
    }
}

impl<I: Resource<Mutability = Mutable> + Default + PartialEq> Playback<I> for FixedTimestep<I> {
    fn step(&mut self, world: &mut World, mut commands: Vec<I>) -> u32 {
        world.get_resource_or_init::<I>().set_if_neq(commands.pop().unwrap_or_default());
        let time = world.resource_mut::<Time<Fixed>>().into_inner();
        time.advance_by(time.timestep());
        let now = time.as_generic();
        world.insert_resource(now);
        world.run_schedule(FixedMain);
        // A tick has one input, so any others are refused.
        commands.len() as u32
    }
}
