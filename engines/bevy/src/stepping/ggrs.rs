//! A game on bevy_ggrs, as it is played.

use std::any::type_name;
use std::marker::PhantomData;

use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy::prelude::*;
use bevy_ggrs::ggrs::{Config, InputStatus};
use bevy_ggrs::prelude::*;
use bevy_ggrs::{
    AdvanceWorld, AdvanceWorldSystems, ChecksumPart, ConfirmedFrameCount, LocalPlayers,
    RollbackFrameCount, RollbackOrdered, RunGgrsSystems, SaveWorld,
};
use reenact::{Pace, RecordOptions, StateHash};
use serde::{Deserialize, Serialize};

use super::ggrs_playback::{self, Frames};
use super::{Hook, Stepping};
use crate::Recording;
use crate::builder::Settings;
use crate::recording::note_final_tick;

/// Marks a [`Reenact`](crate::Reenact) that [`Reenact::ggrs`](crate::Reenact::ggrs) made.
pub struct Ggrs<C>(PhantomData<fn() -> C>);

/// Whether an input was predicted is left out: peers differ in that, and rightly so.
#[derive(Serialize, Deserialize)]
pub struct PlayerInput<I> {
    pub(super) player: u8,
    pub(super) input: I,
    pub(super) disconnected: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Timing {
    pub(super) players: usize,
    pub(super) frame_rate: usize,
}

/// The hash of each of the last frames. After a rollback, the frame that is saved need not be the
/// last one played.
#[derive(Resource)]
struct Hashes([u64; 256]);

/// Marks the entity that has our part of bevy_ggrs's checksum.
#[derive(Component)]
#[require(ChecksumPart)]
struct OurPart;

impl<C: Config> Stepping for Ggrs<C> {
    type Command = PlayerInput<C::Input>;
    type Timing = Timing;
    type Playback = Frames<C>;

    fn follow_entities(world: &mut World, _: &Settings) {
        world.register_component::<RollbackId>();
    }

    fn entities(world: &World) -> Vec<(u64, Entity)> {
        let ordered = world.resource::<RollbackOrdered>();
        let mut query = world.try_query::<(&RollbackId, Entity)>().expect("it is registered");
        query.iter(world).map(|(id, entity)| (ordered.order(*id), entity)).collect()
    }

    fn birth(world: &World, entity: Entity) -> Option<u64> {
        let entity = world.get_entity(entity).ok().filter(|it| !it.contains::<RollbackDespawned>());
        Some(world.resource::<RollbackOrdered>().order(*entity?.get::<RollbackId>()?))
    }

    fn births(world: &World) -> u64 {
        world.resource::<RollbackOrdered>().len() as u64
    }

    fn around_step(app: &mut App, settings: &Settings, before: Hook, after: Hook) {
        let before = (move |world: &mut World| before(world)).before(AdvanceWorldSystems::First);
        let after = (move |world: &mut World| after(world)).after(AdvanceWorldSystems::Last);
        app.add_systems(AdvanceWorld, (before, after));
        if settings.adds_to_checksum {
            app.insert_resource(Hashes([0; _])).world_mut().spawn(OurPart);
            app.add_systems(SaveWorld, add_to_checksum.in_set(SaveWorldSystems::Checksum));
        }
        // The game may remove its session before the frame ends.
        app.add_systems(PreUpdate, note_final_tick::<Self>.after(RunGgrsSystems));
        if settings.reads_events {
            app.add_systems(PreUpdate, take_events::<C>.after(RunGgrsSystems));
        }
    }

    fn is_running(world: &World) -> bool {
        world.contains_resource::<Session<C>>()
    }

    fn pace(world: &World) -> Pace {
        Pace::TicksPerSecond(frame_rate(world).try_into().unwrap_or(u32::MAX))
    }

    fn timing(world: &World) -> Timing {
        Timing { players: world.resource::<PlayerInputs<C>>().len(), frame_rate: frame_rate(world) }
    }

    fn commands(world: &World) -> Vec<Self::Command> {
        let inputs = (0..=u8::MAX).zip(world.resource::<PlayerInputs<C>>().iter());
        let inputs = inputs.map(|(player, &(input, status))| PlayerInput {
            player,
            input,
            disconnected: status == InputStatus::Disconnected,
        });
        inputs.filter(|it| it.disconnected || it.input != C::Input::default()).collect()
    }

    fn predicted_tick(world: &World) -> Option<u32> {
        Some(world.resource::<RollbackFrameCount>().0.unsigned_abs())
    }

    /// Confirmed inputs are not enough: sparse saving and a disconnect both go back past them.
    fn settled_tick(world: &World) -> Option<u32> {
        let window = match world.get_resource::<Session<C>>()? {
            Session::P2P(session) => session.max_prediction(),
            Session::SyncTest(session) => session.max_prediction(),
            Session::Spectator(_) => 0,
        };
        Some(Self::predicted_tick(world)?.saturating_sub(window as u32))
    }

    /// The session's own count may include inputs whose rollback is still to come.
    fn final_tick(world: &World) -> Option<u32> {
        Some(match world.get_resource::<Session<C>>()? {
            Session::P2P(_) => {
                world.resource::<ConfirmedFrameCount>().0.saturating_add(1).max(0) as u32
            }
            _ => u32::MAX,
        })
    }

    fn share_hash(world: &mut World, hash: impl FnOnce(&World) -> Option<StateHash>) {
        if world.contains_resource::<Hashes>() {
            let (frame, hash) = (world.resource::<RollbackFrameCount>().0, hash(world));
            world.resource_mut::<Hashes>().0[usize::from(frame as u8)] = hash.map_or(0, |it| it.0);
        }
    }

    fn label(world: &World, options: RecordOptions) -> RecordOptions {
        let players = world.resource::<LocalPlayers>().0.iter().map(ToString::to_string);
        options.label("local players", Vec::from_iter(players).join(", "))
    }

    /// bevy_ggrs keeps a resource for each type that it rolls back, and only its name tells which.
    fn warnings(world: &World, settings: &Settings) -> Vec<String> {
        let own = [
            type_name::<Entity>(),
            type_name::<ChildOf>(),
            type_name::<RollbackOrdered>(),
            type_name::<Time<GgrsTime>>(),
        ];
        let names =
            Vec::from_iter(world.components().iter_registered().map(|it| it.name().to_string()));
        let rolled_back = Vec::from_iter(names.iter().filter_map(|name| snapshots_of(name)));
        let is_recorded = |name: &str| settings.parts.iter().any(|part| part.type_name == name);
        let unrecorded = rolled_back.iter().filter(|it| !own.contains(it) && !is_recorded(it));
        let unrecorded = unrecorded.map(|name| {
            format!("`{name}` is rolled back but not recorded, so a desync in it cannot be named")
        });
        let unsaved = settings.parts.iter().filter(|it| !rolled_back.contains(&it.type_name));
        let unsaved = unsaved.map(|it| {
            format!("`{}` is recorded but not rolled back, so a rollback can lose it", it.type_name)
        });
        unrecorded.chain(unsaved).collect()
    }

    fn prepare(app: &mut App, timing: &Timing) -> Result<(), String> {
        ggrs_playback::prepare::<C>(app, timing)
    }

    fn play(world: &mut World, timing: &Timing) -> Frames<C> {
        Frames::new(world, timing)
    }

    fn schedules(_: &World) -> Vec<InternedScheduleLabel> {
        vec![GgrsSchedule.intern()]
    }
}

fn frame_rate(world: &World) -> usize {
    world.get_resource::<RollbackFrameRate>().copied().unwrap_or_default().0
}

/// The `T` of `GgrsSnapshots<T, …>`.
fn snapshots_of(resource: &str) -> Option<&str> {
    let arguments = resource.strip_prefix("bevy_ggrs::snapshot::GgrsSnapshots<")?;
    let mut depth = 0;
    let end = arguments.find(|letter| {
        depth += i32::from("<([".contains(letter)) - i32::from(">)]".contains(letter));
        depth < 0 || (depth == 0 && letter == ',')
    });
    Some(&arguments[..end?])
}

/// Frame 0 is saved before the recording starts.
fn add_to_checksum(
    frame: Res<RollbackFrameCount>,
    hashes: Res<Hashes>,
    mut part: Single<&mut ChecksumPart, With<OurPart>>,
) {
    part.0 = if frame.0 == 0 { 0 } else { hashes.0[usize::from(frame.0 as u8)].into() };
}

fn take_events<C: Config>(session: Option<ResMut<Session<C>>>, mut recording: ResMut<Recording>) {
    match session.map(ResMut::into_inner) {
        Some(Session::P2P(session)) => session.events().for_each(|it| recording.notice(&it)),
        Some(Session::Spectator(session)) => drop(session.events()),
        _ => {}
    }
}
