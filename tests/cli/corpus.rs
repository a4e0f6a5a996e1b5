//! The golden replays, and the frozen sample of each format version.

use std::collections::BTreeSet;
use std::fmt;

use reenact::{Game, Replay};
use serde::de::{self, DeserializeOwned, IntoDeserializer};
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

/// What serde reports for an unknown variant: the names of the known ones.
#[derive(Debug)]
struct Variants(&'static [&'static str]);

impl de::Error for Variants {
    fn custom<T: fmt::Display>(message: T) -> Self {
        panic!("{message}")
    }

    fn unknown_variant(_: &str, known: &'static [&'static str]) -> Self {
        Self(known)
    }
}

impl fmt::Display for Variants {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.0)
    }
}

impl std::error::Error for Variants {}

fn variants<T: DeserializeOwned>() -> BTreeSet<&'static str> {
    let Err(Variants(known)) = T::deserialize("".into_deserializer()) else { unreachable!() };
    known.iter().copied().collect()
}

fn variant_of(value: &Value) -> &str {
    value.as_str().or_else(|| value.as_object()?.keys().next().map(String::as_str)).unwrap()
}

/// `pointer` is where a line of `export` has the command's `Order`.
fn assert_reaches_all<G: Game<Event: DeserializeOwned>, Order: DeserializeOwned>(pointer: &str) {
    let (mut orders, mut events) = (variants::<Order>(), variants::<G::Event>());
    for file in files("corpus/replays") {
        if Replay::open(&file).unwrap().header().game != G::NAME {
            continue;
        }
        let export = |flags: &[&str]| {
            let args = [&["export", file.to_str().unwrap()], flags].concat();
            Folder::new().run_with("", &args).lines(0)
        };
        for line in export(&[]) {
            orders.remove(variant_of(line.pointer(pointer).unwrap()));
        }
        for line in export(&["--events"]) {
            events.remove(variant_of(&line["event"]));
        }
    }
    let game = G::NAME;
    assert!(orders.is_empty() && events.is_empty(), "{game} never reaches {orders:?} {events:?}");
}

#[test]
fn golden_replays_reach_every_command_and_event() {
    assert_reaches_all::<reenact_battle::Battle, reenact_battle::Order>("/command/order");
    assert_reaches_all::<reenact_arena::Arena, reenact_arena::Input>("/command/input");
    assert_reaches_all::<reenact_tactics::Tactics, reenact_tactics::Action>("/command/action");
    assert_reaches_all::<reenact_mud::Mud, reenact_mud::Action>("/command/action");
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
