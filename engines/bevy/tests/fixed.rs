//! A game on Bevy's fixed timestep, without bevy_ggrs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use reenact::{Ending, Failure, Fuzzer, Investigation, Replay, Verdict};
use reenact_bevy::{Recording, Reenact, ReenactPlugin};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Resource, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Input {
    push: i8,
    split: bool,
}

#[derive(Component)]
struct Cell;

#[derive(Component, Serialize, Reflect)]
struct Bonds {
    nearest: Option<Entity>,
    strengths: HashMap<Entity, u8>,
    mood: Mood,
}

#[derive(Serialize, Reflect)]
enum Mood {
    Calm,
    Drawn { to: Entity, from: Vec2 },
}

#[derive(Resource, Default, Serialize)]
struct Splits(u32);

#[derive(Message)]
struct Split;

fn rules(app: &mut App) {
    app.insert_resource(Time::<Fixed>::from_hz(50.0))
        .init_resource::<Splits>()
        .add_message::<Split>()
        .add_systems(Startup, |mut commands: Commands| {
            let bonds = Bonds { nearest: None, strengths: HashMap::new(), mood: Mood::Calm };
            commands.spawn((Cell, Transform::default(), bonds));
        })
        .add_systems(FixedUpdate, (push, split).chain().run_if(resource_exists::<Input>))
        .add_systems(FixedPostUpdate, count);
}

fn push(mut cells: Query<&mut Transform, With<Cell>>, input: Res<Input>, time: Res<Time>) {
    assert!(input.push != 99, "pushed too hard");
    for mut cell in &mut cells {
        cell.translation.x += f32::from(input.push) * time.delta_secs();
        cell.translation.y = time.elapsed_secs();
    }
}

fn split(
    mut commands: Commands,
    (parent, mut bonds): (Single<Entity, With<Bonds>>, Single<&mut Bonds>),
    input: Res<Input>,
    mut splits: MessageWriter<Split>,
) {
    if input.split {
        let child = commands.spawn((Cell, Transform::default(), ChildOf(*parent))).id();
        bonds.strengths.insert(child, 7);
        (bonds.nearest, bonds.mood) = (Some(child), Mood::Drawn { to: child, from: Vec2::X });
        splits.write(Split);
    }
}

fn count(mut splits: ResMut<Splits>, mut messages: MessageReader<Split>) {
    splits.0 += messages.read().count() as u32;
}

fn by_serde(folder: &Path) -> ReenactPlugin {
    Reenact::fixed::<Input>("cells")
        .entities_with::<Cell>()
        .component::<Transform>()
        .component::<Bonds>()
        .resource::<Splits>()
        .invariant("few-splits", |world| match world.resource::<Splits>().0 {
            splits @ 12.. => Err(format!("there were {splits}")),
            _ => Ok(()),
        })
        .record_to(folder)
        .rules(rules)
}

fn by_reflection(folder: &Path) -> ReenactPlugin {
    let reenact = Reenact::fixed::<Input>("cells").entities_with::<Cell>().record_to(folder);
    reenact
        .reflected_component::<Transform>()
        .reflected_component::<Bonds>()
        .resource::<Splits>()
        .rules(rules)
}

/// Frames take 30 ms and steps 20 ms. Each frame leaves a speck, which is not part of the match.
fn app(plugin: ReenactPlugin, specks: usize) -> App {
    let mut app = App::new();
    app.add_plugins((TimePlugin, plugin, rules))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(30)))
        .add_systems(Update, move |mut commands: Commands| {
            commands.spawn_batch(vec![Transform::default(); specks]);
        });
    app
}

fn play(app: &mut App, frames: i8) -> PathBuf {
    for frame in 0..frames {
        app.insert_resource(Input { push: frame % 3, split: frame % 8 == 4 }).update();
    }
    app.world_mut().remove_resource::<Input>();
    app.update();
    app.world().resource::<Recording>().path().unwrap().to_owned()
}

fn last_state(replay: &Replay) -> Value {
    let state = replay.stored_state(replay.last_tick()).unwrap().unwrap();
    serde_json::from_str(&state.value().unwrap().to_string()).unwrap()
}

#[test]
fn peers_with_other_entity_values_agree_by_serde_and_by_reflection() {
    let folder = tempfile::tempdir().unwrap();
    let plugins = [by_serde(folder.path()), by_serde(folder.path()), by_reflection(folder.path())];
    let replays = Vec::from_iter(
        plugins
            .iter()
            .zip(0..)
            .map(|(it, specks)| Replay::open(play(&mut app(it.clone(), specks), 40)).unwrap()),
    );
    assert!(replays.iter().all(|replay| replay.hash() == replays[0].hash()));

    let state = last_state(&replays[0]);
    let splits = state["resources"]["Splits"].as_u64().unwrap();
    let (first, bonds) = (&state["entities"][0], &state["entities"][0]["Bonds"]);
    assert!(splits >= 5 && state["spawned"] == splits + 1, "{state}");
    assert_eq!(first["Transform"]["scale"], json!({"x": 1.0, "y": 1.0, "z": 1.0}));
    assert_eq!((&bonds["nearest"], &bonds["strengths"][1]), (&json!(splits), &json!([2, 7])));
    assert_eq!(bonds["mood"], json!({"Drawn": {"to": splits, "from": {"x": 1.0, "y": 0.0}}}));
    assert_eq!(state["entities"][3]["parent"], 0);
    for plugin in plugins {
        let quick = Investigation::new().with_stall(Duration::ZERO);
        let report = quick.audit(&*plugin.game(), &replays[1]).unwrap();
        assert_eq!(report.verdict, Verdict::InSync, "{report}");
    }
}

#[test]
fn each_match_of_an_app_has_its_own_file_clock_and_ids() {
    let folder = tempfile::tempdir().unwrap();
    let (plugin, mut app) = (by_serde(folder.path()), app(by_serde(folder.path()), 1));
    let first = play(&mut app, 20);
    let world = app.world_mut();
    let cell = world.query_filtered::<Entity, With<Bonds>>().single(world).unwrap();
    world.despawn(cell);
    world.insert_resource(Splits(0));
    world.run_schedule(Startup);
    let second = play(&mut app, 20);

    assert_ne!(first, second);
    for path in [first, second] {
        let replay = Replay::open(path).unwrap();
        assert_eq!(last_state(&replay)["entities"][0]["id"], 0);
        let report = reenact::verify(&*plugin.game(), &replay, Default::default()).unwrap();
        assert_eq!(report.verdict, Verdict::InSync, "{report}");
    }
}

#[test]
fn a_panic_in_a_system_keeps_the_fatal_input() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().to_owned();
    let played = std::thread::spawn(move || {
        let mut app = app(by_serde(&path), 0);
        [1, 1, 1, 99]
            .into_iter()
            .for_each(|push| app.insert_resource(Input { push, split: false }).update());
    });
    assert!(played.join().is_err());
    let replay =
        Replay::open(std::fs::read_dir(&folder).unwrap().next().unwrap().unwrap().path()).unwrap();
    assert!(!matches!(replay.ending(), Ending::Complete { .. }));
    let report =
        reenact::verify(&*by_serde(folder.path()).game(), &replay, Default::default()).unwrap();
    assert_eq!((report.verdict, report.tick), (Verdict::Panicked, Some(replay.last_tick() + 1)));
}

#[test]
fn the_fuzzer_changes_recorded_inputs_until_an_invariant_breaks() {
    let folder = tempfile::tempdir().unwrap();
    let replay = Replay::open(play(&mut app(by_serde(folder.path()), 0), 30)).unwrap();
    let game = by_serde(folder.path()).game();
    let found =
        Fuzzer::new(&*game).starting_from([replay]).cases(150).keep_going(true).run().unwrap();
    let broken = found.finds.iter().find(|it| matches!(it.shrunk.failure, Failure::Broken(..)));
    let shrunk = Replay::from_bytes(broken.unwrap().shrunk.replay.clone()).unwrap();
    assert_eq!((shrunk.last_tick(), &last_state(&shrunk)["resources"]["Splits"]), (12, &json!(12)));
}

#[test]
fn a_folder_that_cannot_be_written_does_not_stop_the_game() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut app = app(by_serde(file.path()), 0);
    assert!(!play(&mut app, 10).exists());
    assert!(app.world().resource::<Splits>().0 > 0);
}
