//! The golden replays, and the frozen sample of each format version.

use std::collections::BTreeSet;

use reenact::Replay;
use serde_json::Value;

use crate::folder::{Folder, project};

fn files(folder: &str) -> Vec<std::path::PathBuf> {
    std::fs::read_dir(project(folder)).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn golden_replays_play_the_same_with_todays_rules_and_data() {
    let replays = project("corpus/replays");
    let ran = Folder::new()
        .run_with("", &["verify", replays.to_str().unwrap(), "--invariants", "--current-content"]);
    assert_eq!(ran.code, 0, "{}{}", ran.out, ran.err);
    assert!(
        files("corpus/replays").iter().map(|file| file.metadata().unwrap().len()).sum::<u64>()
            < 5_000_000
    );
}

/// The variants of an enum in a game's source, as serde names them. Events are only `Serialize`,
/// so there is no type to ask.
fn variants(file: &str, name: &str) -> BTreeSet<String> {
    let source = std::fs::read_to_string(project(file)).unwrap();
    let body = source
        .lines()
        .skip_while(|line| *line != format!("pub enum {name} {{"))
        .take_while(|line| *line != "}");
    let starts = body
        .filter_map(|line| line.strip_prefix("    "))
        .filter(|line| line.starts_with(char::is_uppercase));
    let words =
        starts.map(|line| line.chars().take_while(|c| c.is_alphanumeric()).collect::<String>());
    let names: BTreeSet<String> = words.map(|word| word.to_lowercase()).collect();
    assert!(names.len() > 2, "no enum `{name}` in {file}");
    names
}

fn variant_of(value: &Value) -> String {
    value
        .as_str()
        .or_else(|| value.as_object()?.keys().next().map(String::as_str))
        .unwrap()
        .replace('_', "")
}

#[test]
fn golden_replays_reach_every_command_and_event() {
    // Each game's files of commands and events, the enum of its orders, and where a command has it.
    for (game, commands, events, order, pointer) in [
        ("battle", "command", "event", "Order", "/command/order"),
        ("arena", "messages", "messages", "Input", "/command/input"),
        ("tactics", "messages", "messages", "Action", "/command/action"),
        ("mud", "messages", "messages", "Action", "/command/action"),
    ] {
        let mut orders = variants(&format!("sim/{game}/src/{commands}.rs"), order);
        let mut events = variants(&format!("sim/{game}/src/{events}.rs"), "Event");
        for file in files("corpus/replays")
            .iter()
            .filter(|file| Replay::open(file).unwrap().header().game == game)
        {
            let export = |flags: &[&str]| {
                Folder::new()
                    .run_with("", &[&["export", file.to_str().unwrap()], flags].concat())
                    .lines(0)
            };
            for line in export(&[]) {
                orders.remove(&variant_of(line.pointer(pointer).unwrap()));
            }
            for line in export(&["--events"]) {
                events.remove(&variant_of(&line["event"]));
            }
        }
        assert!(
            orders.is_empty() && events.is_empty(),
            "{game} never reaches {orders:?} {events:?}"
        );
    }
}

#[test]
fn every_format_version_has_a_sample_that_opens_whole() {
    let mut versions = BTreeSet::new();
    for file in files("corpus/formats")
        .iter()
        .filter(|file| file.extension().is_some_and(|end| end == "replay"))
    {
        let replay = Replay::open(file).unwrap();
        versions.insert(replay.format_version());
        let expected: Value =
            serde_json::from_slice(&std::fs::read(file.with_extension("json")).unwrap()).unwrap();
        let last_state =
            replay.stored_state(replay.stored_ticks(..).next_back().unwrap()).unwrap().unwrap();
        let commands: Vec<_> =
            replay.ticks().flat_map(|tick| tick.unwrap().command_values().unwrap()).collect();
        let (hash, setup) = (replay.hash(), replay.setup().value().unwrap());
        let (commands, state) = (reenact::Value::List(commands), last_state.value().unwrap());
        let found =
            format!(r#"{{"hash":"{hash}","setup":{setup},"commands":{commands},"state":{state}}}"#);
        let found: Value = serde_json::from_str(&found).unwrap();
        assert_eq!(found, expected, "{}", file.display());
    }
    assert_eq!(Vec::from_iter(versions), Vec::from_iter(1..=reenact::FORMAT_VERSION));
}

#[test]
fn every_frozen_scenario_still_loads() {
    let scenarios = files("corpus/formats")
        .into_iter()
        .filter(|file| file.extension().is_some_and(|end| end == "toml"));
    let folder = Folder::new();
    let recorded = scenarios.map(|file| {
        folder
            .run_with(
                "",
                &[
                    "record",
                    file.to_str().unwrap(),
                    "-o",
                    "a.replay",
                    "--force",
                    "--ticks",
                    "1",
                    "--json",
                ],
            )
            .json(0)
    });
    assert!(recorded.count() >= 4);
}
