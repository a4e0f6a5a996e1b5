//! Plays a bevy_ggrs game from a file, through the schedules that a session would run.

use std::time::Duration;

use bevy::prelude::*;
use bevy_ggrs::ggrs::{Config, InputStatus};
use bevy_ggrs::prelude::*;
use bevy_ggrs::{
    AdvanceWorld, ConfirmedFrameCount, LoadWorld, LocalInputs, MaxPredictionWindow,
    RollbackFrameCount, SaveWorld,
};

use super::Playback;
use super::ggrs::{PlayerInput, Timing};

const MOST_PLAYERS: usize = 256;
const HIGHEST_FRAME_RATE: usize = 1_000_000;
/// Without a session, bevy_ggrs keeps 60 snapshots.
const DEEPEST_ROLLBACK: i32 = 58;

pub struct Frames<C: Config> {
    players: usize,
    /// Kept here between steps, as systems find it only during one.
    inputs: Option<PlayerInputs<C>>,
}

/// Startup systems often ask the session how many players it has.
pub(super) fn prepare<C: Config>(app: &mut App, timing: &Timing) -> Result<(), String> {
    let Timing { players, frame_rate } = *timing;
    if !(1..=MOST_PLAYERS).contains(&players) || !(1..=HIGHEST_FRAME_RATE).contains(&frame_rate) {
        return Err(format!("it has {players} players at {frame_rate} frames a second"));
    }
    if !app.is_plugin_added::<GgrsPlugin<C>>() {
        app.add_plugins(GgrsPlugin::<C>::default());
    }
    app.insert_resource(local_session::<C>(players));
    Ok(())
}

fn local_session<C: Config>(players: usize) -> Session<C> {
    let builder = SessionBuilder::<C>::new().with_num_players(players);
    let session = builder.and_then(|it| it.with_check_distance(0).start_synctest_session());
    Session::SyncTest(session.expect("it has players, and no rollbacks"))
}

/// Only a session can make `PlayerInputs`, so this runs one for a frame and keeps them.
fn take_inputs<C: Config>() -> PlayerInputs<C> {
    #[derive(Resource)]
    struct Taken<C: Config>(PlayerInputs<C>);

    let mut app = App::new();
    app.add_plugins(GgrsPlugin::<C>::default()).insert_resource(local_session::<C>(1));
    app.insert_resource(LocalInputs::<C>([(0, C::Input::default())].into()));
    app.add_systems(GgrsSchedule, |world: &mut World| {
        let inputs = world.remove_resource::<PlayerInputs<C>>().expect("a frame has inputs");
        world.insert_resource(Taken(inputs));
    });
    let mut time = Time::<()>::default();
    time.advance_by(Duration::from_secs(1));
    app.insert_resource(time).insert_resource(RollbackFrameRate(1));
    app.init_resource::<Time<Virtual>>().world_mut().run_schedule(PreUpdate);
    app.world_mut().remove_resource::<Taken<C>>().expect("one frame was played").0
}

impl<C: Config> Frames<C> {
    pub(super) fn new(world: &mut World, timing: &Timing) -> Self {
        world.insert_resource(RollbackFrameRate(timing.frame_rate));
        world.remove_resource::<MaxPredictionWindow>();
        Self { players: timing.players, inputs: Some(take_inputs()) }
    }
}

impl<C: Config> Playback<PlayerInput<C::Input>> for Frames<C> {
    fn step(&mut self, world: &mut World, commands: Vec<PlayerInput<C::Input>>) -> u32 {
        let mut inputs = self.inputs.take().unwrap_or_else(take_inputs);
        inputs.clear();
        inputs.resize(self.players, (C::Input::default(), InputStatus::Confirmed));
        let mut refusals = 0;
        for PlayerInput { player, input, disconnected } in commands {
            let status =
                if disconnected { InputStatus::Disconnected } else { InputStatus::Confirmed };
            match inputs.get_mut(usize::from(player)) {
                Some(slot) => *slot = (input, status),
                None => refusals += 1,
            }
        }
        let frame = world.resource::<RollbackFrameCount>().0 + 1;
        let confirmed = world.resource::<ConfirmedFrameCount>().0.max(frame - DEEPEST_ROLLBACK);
        world.insert_resource(RollbackFrameCount(frame));
        world.insert_resource(ConfirmedFrameCount(confirmed));
        world.insert_resource(inputs);
        world.run_schedule(AdvanceWorld);
        self.inputs = world.remove_resource();
        refusals
    }

    fn save(&mut self, world: &mut World) -> Option<i32> {
        world.run_schedule(SaveWorld);
        Some(world.resource::<RollbackFrameCount>().0)
    }

    fn load(&mut self, world: &mut World, frame: i32) -> bool {
        let is_kept = frame >= world.resource::<ConfirmedFrameCount>().0;
        if is_kept {
            world.insert_resource(RollbackFrameCount(frame));
            world.run_schedule(LoadWorld);
        }
        is_kept
    }
}
