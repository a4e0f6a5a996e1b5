//! Each bug, played on real sessions, is named by its tick, its system and its field.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use bevy::prelude::*;
use bevy_ggrs::prelude::*;
use bevy_ggrs::{AdvanceWorld, AdvanceWorldSystems, RollbackFrameCount, RollbackOrdered};
use reenact_bevy::Recording;
use reenact_bevy::reenact::{self, Ending, Replay, Verdict};
use serde_json::Value;
use ships::network::Peers;
use ships::rules::{Bug, Cargo, Heat, Hull, Ship};

/// Each frame as it was last played, written down without reenact.
#[derive(Resource, Default)]
struct Frames(BTreeMap<i32, Vec<String>>);

type Seen<'a> = AnyOf<(&'a Transform, &'a Heat, &'a Hull, &'a Cargo)>;

fn write_down(
    mut frames: ResMut<Frames>,
    (frame, ordered): (Res<RollbackFrameCount>, Res<RollbackOrdered>),
    all: Query<(&RollbackId, Option<&Ship>, Seen)>,
) {
    let rows = all.iter().map(|(id, ship, seen)| {
        let target = ship.and_then(Ship::target).map(|it| ordered.order(*all.get(it).unwrap().0));
        format!("{} {target:?} {seen:?}", ordered.order(*id))
    });
    let mut rows = Vec::from_iter(rows);
    rows.sort();
    frames.0.insert(frame.0, rows);
}

/// Both peers' files, and the first frame in which their worlds differ.
fn play(bug: Option<Bug>, folder: &Path) -> (Vec<PathBuf>, Option<i32>) {
    let mut peers = Peers::new(1, bug, folder);
    for app in &mut peers.apps {
        let system = write_down.in_set(AdvanceWorldSystems::Last);
        app.init_resource::<Frames>().add_systems(AdvanceWorld, system);
    }
    peers.play_until(200);
    let [left, right] = [0, 1].map(|peer| &peers.apps[peer].world().resource::<Frames>().0);
    let first = (1..150).find(|frame| left[frame] != right[frame]);
    (peers.finish(), first)
}

fn run(bug: &str, words: &[&str], files: &[PathBuf]) -> Value {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ships"));
    command.args(words).args(files).arg("--json");
    command.envs(Some(("SHIPS_BUG", bug)).filter(|_| !bug.is_empty()));
    let output = command.output().unwrap();
    let last = output.stdout.trim_ascii_end().rsplit(|byte| *byte == b'\n').next().unwrap();
    serde_json::from_slice(last).unwrap_or_else(|_| panic!("{output:?}"))
}

fn source_line(location: &Value) -> String {
    let line: usize = location.as_str().unwrap().split(':').nth(1).unwrap().parse().unwrap();
    include_str!("../src/rules.rs").lines().nth(line - 1).unwrap().trim().to_owned()
}

/// Gives the report on the two files.
fn check(bug: Bug, name: &str, system: &str, field: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let (files, first_frame) = play(Some(bug), folder.path());
    let report = run(name, &["bisect"], &files);
    assert_eq!(report["tick"], first_frame.unwrap(), "{report}");
    assert_eq!(report["last_change"]["stage"], system, "{report}");
    let path = report["differences"][0]["path"].as_str().unwrap();
    assert!(path.starts_with("entities[") && path.ends_with(field), "{report}");

    // ggrs has noticed it, and so each peer has saved its states from around that frame.
    for file in &files {
        let replay = Replay::open(file).unwrap();
        assert_eq!(replay.desyncs().len(), 1);
        assert!(replay.stored_state(first_frame.unwrap() as u32).unwrap().is_some());
    }
    report
}

#[test]
fn a_component_that_is_not_registered() {
    let report = check(Bug::Unregistered, "unregistered", "fire", "].Heat");
    assert_eq!(report["verdict"], "snapshot-incomplete");
    assert!(source_line(&report["last_change"]["location"]).starts_with("heat.0 ="));
}

#[test]
fn a_local_that_outlives_a_rollback() {
    let report = check(Bug::Local, "local", "drift", "].Transform.translation.x");
    assert_eq!(
        (&report["verdict"], &report["stage"]),
        (&"snapshot-incomplete".into(), &"drift".into())
    );
    assert!(
        source_line(&report["last_change"]["location"]).starts_with("transform.translation.x +=")
    );
}

#[test]
fn a_result_that_depends_on_query_order() {
    assert_eq!(check(Bug::QueryOrder, "query-order", "aim", "].Ship.target")["stage"], "aim");
}

#[test]
fn two_systems_with_no_order() {
    let report = check(Bug::SystemOrder, "system-order", "repair", "].Hull");
    assert_eq!(report["verdict"], "nondeterministic");
    assert!(report["summary"].as_str().unwrap().contains("with `hit` before `repair`"), "{report}");
}

#[test]
fn an_entity_despawned_in_a_mispredicted_frame() {
    let report = check(Bug::Despawned, "despawned", "commands of collect", "].Cargo");
    assert_eq!(report["verdict"], "snapshot-incomplete");
}

#[test]
fn audit_finds_each_bug_in_a_match_that_had_no_desync() {
    let folder = tempfile::tempdir().unwrap();
    let (files, first_frame) = play(None, folder.path());
    assert_eq!(first_frame, None);
    assert_eq!(run("", &["audit"], &files[..1])["verdict"], "in-sync");
    for (bug, check) in [
        ("unregistered", "rollback"),
        ("local", "rollback"),
        ("system-order", "orders"),
        ("despawned", "rollback"),
        ("query-order", "orders"),
    ] {
        // The same inputs under that build's rules, played plainly.
        let copy = [folder.path().join(format!("{bug}.replay"))];
        std::fs::copy(&files[0], &copy[0]).unwrap();
        run(bug, &["update"], &copy);
        let report = run(bug, &["audit"], &copy);
        let failed =
            report["checks"].as_array().unwrap().iter().find(|it| it["result"] == "failed");
        assert_eq!(failed.unwrap()["name"], check, "{bug}: {report}");
    }
}

#[test]
fn twenty_sound_matches_with_a_disconnect_raise_no_alarm() {
    let folder = tempfile::tempdir().unwrap();
    let game = ships::reenact(None, folder.path()).game();
    for seed in 0..20 {
        let mut peers = Peers::new(seed, None, folder.path());
        peers.play_until(90);
        assert_eq!(peers.apps[0].world().resource::<Recording>().warnings(), [""; 0]);
        let left = peers.disconnect();
        peers.play_until(130);
        let [stayed, left] = [&peers.finish()[0], &left].map(|it| Replay::open(it).unwrap());

        assert!(stayed.rollbacks().count > 0 && stayed.last_tick() >= 125);
        let last = stayed.stored_state(stayed.last_tick()).unwrap().unwrap().value().unwrap();
        let last: Value = serde_json::from_str(&last.to_string()).unwrap();
        let living = last["entities"].as_array().unwrap().len() as u64;
        assert!(living > 2 && last["spawned"].as_u64().unwrap() > living, "{last}");
        for replay in [&stayed, &left] {
            assert!(
                matches!(replay.ending(), Ending::Complete { .. }) && replay.desyncs().is_empty()
            );
            let report = reenact::verify(&*game, replay, Default::default()).unwrap();
            assert_eq!(report.verdict, Verdict::InSync, "seed {seed}: {report}");
        }
        // The last inputs of the peer that left may never have arrived.
        let report = reenact::bisect(&stayed, &left, Some(&*game)).unwrap();
        let is_late = report.verdict == Verdict::CommandsDiffer && report.tick > Some(80);
        assert!(report.verdict == Verdict::InSync || is_late, "seed {seed}: {report}");
    }
}

#[test]
fn a_type_that_is_recorded_and_not_rolled_back_is_warned_of_and_the_reverse() {
    #[derive(Component, Clone)]
    struct Glow<T>(T);

    let folder = tempfile::tempdir().unwrap();
    let mut peers = Peers::new(1, Some(Bug::Unregistered), folder.path());
    peers.apps[0].rollback_component_with_clone::<Glow<(u8, u8)>>();
    peers.play_until(1);
    let warnings = peers.apps[0].world().resource::<Recording>().warnings();
    assert_eq!(warnings.len(), 2, "{warnings:?}");
    assert!(warnings[0].contains("Glow<(u8, u8)>` is rolled back but not recorded"));
    assert!(warnings[1].contains("Heat` is recorded but not rolled back"));
}

#[test]
fn the_games_own_program_shrinks_fuzzes_watches_and_views() {
    let folder = tempfile::tempdir().unwrap();
    let inside = |name: &str| folder.path().join(name).display().to_string();
    let (files, _) = play(Some(Bug::Despawned), &folder.path().join("faulty"));
    let is_faulty =
        |file: &&PathBuf| run("despawned", &["verify"], &[(*file).clone()])["verdict"] != "in-sync";
    let faulty = files.iter().find(is_faulty).unwrap().clone();
    run("despawned", &["shrink", "-o", &inside("shrunk.replay")], &[faulty]);
    assert_eq!(Replay::open(inside("shrunk.replay")).unwrap().rollbacks().count, 1);

    let (files, _) = play(None, &folder.path().join("sound"));
    let fuzzed = run("", &["fuzz", "--cases", "20", "-o", &inside("finds"), "--from"], &files[..1]);
    assert_eq!(fuzzed["cases"], 20, "{fuzzed}");
    let file = files[0].to_str().unwrap();
    assert_eq!(run("", &["watch", file, "entities[0].Heat"], &[])["stage"], "fire");
    run("", &["view", file, "-o", &inside("match.html")], &[]);
    assert!(std::fs::read_to_string(inside("match.html")).unwrap().contains("ships"));
}

#[test]
#[ignore = "needs gdb"]
fn blame_names_the_line_that_writes_one_field_of_a_component() {
    let folder = tempfile::tempdir().unwrap();
    let (files, _) = play(Some(Bug::SystemOrder), folder.path());
    let blame = &run("system-order", &["bisect", "--blame"], &files)["blame"];
    assert!(blame["right"]["text"].as_str().unwrap().starts_with("hull.0 ="), "{blame}");
    let file = files[0].to_str().unwrap();
    let traced = run(
        "system-order",
        &["blame", file, "entities[0].Transform.translation.x", "--tick", "3"],
        &[],
    );
    let last = traced["writes"].as_array().unwrap().last().unwrap();
    assert!(last["text"].as_str().unwrap().starts_with("transform.translation.x +="), "{traced}");
}
