//! What recording costs in a frame, beside bevy_ggrs's own snapshot and checksum of the same
//! components. Run it with `--release`.

use std::hash::{Hash, Hasher};
use std::path::Path;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use bevy_ggrs::prelude::*;
use bevy_ggrs::{LocalInputs, SaveWorld, checksum_hasher};
use reenact_bevy::{Reenact, ReenactPlugin};
use serde::Serialize;

type Config = GgrsConfig<u8>;

/// A round has four frames with field digests, so that their cost is included.
const ROUND_FRAMES: u32 = 360;
const ROUNDS: usize = 15;

#[derive(Component, Clone, Copy, Reflect, Serialize)]
struct Velocity(Vec3);

#[derive(Component, Clone, Copy, Hash, Reflect, Serialize)]
struct Health {
    left: u32,
    full: u32,
}

fn main() {
    let folder = std::env::temp_dir().join(format!("reenact-cost-{}", std::process::id()));
    println!("entities  snapshot and checksum  recording by serde  by reflection");
    for count in [10, 1_000, 10_000] {
        let plugins = [None, Some(by_serde(&folder)), Some(by_reflection(&folder))];
        let mut apps = plugins.map(|plugin| app(count, plugin));
        let mut rounds = [(); 4].map(|()| Vec::new());
        for _ in 0..ROUNDS {
            let times = apps.each_mut().map(round);
            rounds[0].push(times[0].1);
            times.iter().zip(&mut rounds[1..]).for_each(|(time, round)| round.push(time.0));
        }
        let [own, bare, serde, reflection] = rounds.map(median_micros);
        let [serde, reflection] = [serde - bare, reflection - bare];
        println!(
            "{count:>8}  {own:>18.1} µs  {serde:>7.1} µs ({:.2}x)  {reflection:>7.1} µs ({:.2}x)",
            serde / own,
            reflection / own
        );
    }
    std::fs::remove_dir_all(folder).expect("the replays were written there");
}

fn by_serde(folder: &Path) -> ReenactPlugin {
    let reenact = Reenact::ggrs::<Config>("cost").record_to(folder);
    reenact.component::<Transform>().component::<Velocity>().component::<Health>().rules(|_| {})
}

fn by_reflection(folder: &Path) -> ReenactPlugin {
    let reenact =
        Reenact::ggrs::<Config>("cost").record_to(folder).reflected_component::<Transform>();
    reenact.reflected_component::<Velocity>().reflected_component::<Health>().rules(|_| {})
}

/// Its session has no rollbacks, and so saves nothing unless it is told to.
fn app(count: u32, plugin: Option<ReenactPlugin>) -> App {
    let session = SessionBuilder::<Config>::new().with_check_distance(0).start_synctest_session();
    let mut app = App::new();
    app.add_plugins((TimePlugin, GgrsPlugin::<Config>::default()))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_nanos(16_666_666)))
        .insert_resource(Session::SyncTest(session.expect("it has two players")))
        .rollback_component_with_copy::<Transform>()
        .rollback_component_with_copy::<Velocity>()
        .rollback_component_with_copy::<Health>()
        .checksum_component::<Transform>(|it| {
            let [translation, scale] = [it.translation, it.scale].map(|it| it.to_array());
            hash_floats(translation.into_iter().chain(it.rotation.to_array()).chain(scale))
        })
        .checksum_component::<Velocity>(|it| hash_floats(it.0.to_array()))
        .checksum_component_with_hash::<Health>()
        .add_systems(ReadInputs, |mut commands: Commands| {
            commands.insert_resource(LocalInputs::<Config>([(0, 1), (1, 2)].into()));
        })
        .add_systems(GgrsSchedule, |mut all: Query<(&mut Transform, &Velocity)>| {
            all.iter_mut()
                .for_each(|(mut transform, velocity)| transform.translation += velocity.0);
        });
    if let Some(plugin) = plugin {
        app.add_plugins(plugin);
    }
    for index in 0..count {
        let (velocity, health) =
            (Velocity(Vec3::splat(index as f32)), Health { left: index, full: count });
        app.world_mut().spawn((Transform::default(), velocity, health, Rollback));
    }
    app
}

fn hash_floats(floats: impl IntoIterator<Item = f32>) -> u64 {
    let mut hasher = checksum_hasher();
    floats.into_iter().for_each(|float| float.to_bits().hash(&mut hasher));
    hasher.finish()
}

/// The time of a frame, and that of saving it.
fn round(app: &mut App) -> (Duration, Duration) {
    let (mut frames, mut saves) = (Duration::ZERO, Duration::ZERO);
    for _ in 0..ROUND_FRAMES {
        let began = Instant::now();
        app.update();
        let played = Instant::now();
        app.world_mut().run_schedule(SaveWorld);
        (frames, saves) = (frames + (played - began), saves + played.elapsed());
    }
    (frames / ROUND_FRAMES, saves / ROUND_FRAMES)
}

fn median_micros(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1e6
}
