//! Faults that players' files show.

use std::fs::File;
use std::process::Stdio;

use desync_kinds::{Raid, Setup};
use reenact::{Game, RecordOptions, Recorder, Replay};
use serde_json::json;

use crate::workshop::Workshop;

#[test]
fn input_a_tick_late() {
    let shop = Workshop::new();
    let commands = |tick| [(5, json!("march")), (tick, json!({"loot": 3}))];
    shop.record("", "a.replay", &commands(150));
    shop.record("", "twin.replay", &commands(150));
    shop.record("", "b.replay", &commands(151));
    shop.run("", &["bisect", "a.replay", "twin.replay"]).is_clean();
    let expected = json!({"verdict": "commands-differ", "tick": 150, "commands": {"left": [{"loot": 3}], "right": []}});
    let found = shop.run("", &["bisect", "a.replay", "b.replay"]).is(1, expected);
    assert_eq!(found["notes"][0], "The right file has that command at tick 151, 1 late.");
}

#[test]
fn input_reordered_even_if_the_states_never_show_it() {
    let shop = Workshop::new();
    shop.record("", "a.replay", &[(9, json!("march")), (9, json!("strike"))]);
    shop.record("", "b.replay", &[(9, json!("strike")), (9, json!("march"))]);
    shop.run("", &["bisect", "a.replay", "b.replay"])
        .is(1, json!({"verdict": "commands-differ", "tick": 9}));
}

/// Two peers that exchange a checksum every ten ticks. `meddle` gets at the second before each.
fn play_online(shop: &Workshop, meddle: impl Fn(&mut Raid, u32)) {
    let setup = Setup { units: 20, damage: 7 };
    let mut peers = ["a.replay", "b.replay"].map(|name| {
        let game: Raid = Raid::new(&setup).unwrap();
        (Recorder::start(File::create(shop.path(name)).unwrap(), &setup, &game).unwrap(), game)
    });
    for tick in 1..=900 {
        meddle(&mut peers[1].1, tick);
        for (recorder, game) in &mut peers {
            recorder.step(game, &[desync_kinds::Command::Roll], &mut Vec::new()).unwrap();
        }
        if tick % 10 == 0 {
            let [a, b] = [0, 1].map(|peer| peers[peer].0.checksum());
            peers[0].0.receive("b", b).unwrap();
            peers[1].0.receive("a", a).unwrap();
        }
    }
}

#[test]
fn a_difference_that_heals() {
    let shop = Workshop::new();
    play_online(&shop, |_, _| {});
    shop.run("", &["bisect", "a.replay", "b.replay"]).is_clean();
    play_online(&shop, |raid, tick| raid.units[4].x = i32::from((702..705).contains(&tick)));
    let differences = json!([{"path": "units[4].x", "left": 0, "right": 1}]);
    let expected = json!({"verdict": "diverged", "tick": 702, "healed_at": 705, "differences": differences, "differences_tick": null});
    shop.run("", &["bisect", "a.replay", "b.replay"]).is(1, expected.clone());
    assert!(shop.text("", &["bisect", "a.replay", "b.replay"]).out.contains("healed"));
    shop.run("", &["verify", "b.replay"])
        .is(1, json!({"verdict": "diverged", "tick": 702, "healed_at": 705}));
}

#[test]
fn a_peer_that_cannot_be_reproduced() {
    let shop = Workshop::new();
    play_online(&shop, |raid, tick| raid.units[17].health += i32::from(tick == 444));
    let differences = json!([{"path": "units[17].health", "left": 100, "right": 101}]);
    let expected = json!({"verdict": "diverged", "tick": 444, "stage": null, "differences": differences, "differences_tick": null});
    assert_eq!(
        shop.run("", &["bisect", "a.replay", "b.replay"]).is(1, expected)["culprit"],
        "right"
    );

    let open = |name| Replay::open(shop.path(name)).unwrap();
    let without_the_game = reenact::bisect(&open("a.replay"), &open("b.replay"), None).unwrap();
    assert_eq!(serde_json::to_value(without_the_game.differences).unwrap(), differences);
    shop.run("", &["verify", "a.replay"]).is_clean();
    shop.run("", &["verify", "b.replay"])
        .is(1, json!({"tick": 444, "differences/0/left": 101, "differences_tick": null}));
}

#[test]
fn a_panic_in_a_step() {
    let (shop, commands) = (Workshop::new(), [(5, json!("march")), (123, json!({"heal": 999}))]);
    shop.record("", "clean.replay", &commands);
    shop.run("", &["verify", "clean.replay"]).is_clean();
    let expected = json!({"verdict": "panicked", "tick": 123, "panic/message": "no unit 999"});
    shop.record("panic", "a.replay", &commands).is(1, expected.clone());
    shop.run("panic", &["verify", "a.replay"]).is(1, expected);
    assert!(
        shop.run("", &["export", "a.replay"])
            .out
            .ends_with("{\"tick\":123,\"command\":{\"heal\":999}}\n")
    );
    shop.run("", &["verify", "a.replay"]).is(3, json!({"verdict": "cut-short", "ticks": 122}));
}

#[test]
fn a_killed_process() {
    let shop = Workshop::of_size(64, u32::MAX);
    let mut game = shop
        .command("", &["record", "raid.toml", "-o", "a.replay"])
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    while shop.path("a.replay").metadata().map_or(true, |file| file.len() < 10_000) {
        assert!(game.try_wait().unwrap().is_none());
        std::thread::yield_now();
    }
    game.kill().unwrap();
    game.wait().unwrap();
    let found = shop.run("", &["verify", "a.replay"]).is(3, json!({"verdict": "cut-short"}));
    assert!(found["ticks"].as_u64().unwrap() > 500);
}

#[test]
fn an_old_replay() {
    let shop = Workshop::new();
    shop.record(
        "",
        "a.replay",
        &[(7, json!({"gate": {"open": false}})), (8, json!("march")), (40, json!("strike"))],
    );
    shop.run("changed-statistic", &["verify", "a.replay"]).is_clean();
    shop.run("new-commands", &["verify", "a.replay"]).is_clean();
    let found = shop
        .run("new-rules", &["verify", "a.replay"])
        .is(1, json!({"verdict": "rules-differ", "tick": 40}));
    assert!(found["summary"].as_str().unwrap().contains("rules version 1 and this build has 2"));
}

#[test]
fn the_same_commands_from_builds_of_two_ages_agree() {
    let (shop, commands) = (Workshop::new(), [(8, json!("march")), (40, json!("strike"))]);
    shop.record("", "old.replay", &commands);
    shop.record("new-commands", "new.replay", &commands);
    shop.run("", &["bisect", "old.replay", "new.replay"]).is_clean();
}

#[test]
fn a_late_joiner() {
    let (shop, setup) = (Workshop::new(), Setup { units: 20, damage: 7 });
    let mut game: Raid = Raid::new(&setup).unwrap();
    let mut host =
        Recorder::start(File::create(shop.path("host.replay")).unwrap(), &setup, &game).unwrap();
    let mut guest = None;
    for tick in 1..=5600 {
        let commands = [desync_kinds::Command::Roll];
        host.step(&mut game, &commands, &mut Vec::new()).unwrap();
        if let Some((recorder, game)) = &mut guest {
            Recorder::step(recorder, game, &commands, &mut Vec::new()).unwrap();
        } else if tick == 5000 {
            let file = File::create(shop.path("guest.replay")).unwrap();
            guest = Some((
                RecordOptions::new().starting_at(tick).start(file, &setup, &game).unwrap(),
                game.clone(),
            ));
        }
    }
    drop((host, guest));
    for args in [
        &["bisect", "host.replay", "guest.replay"][..],
        &["verify", "guest.replay"],
        &["audit", "guest.replay"],
    ] {
        shop.run("", args).is(0, json!({"verdict": "in-sync", "ticks": 600}));
    }
    shop.against("", "guest.replay", &[]).is_clean();
    std::fs::write(shop.path("raid.toml"), "units = 20\nticks = 10").unwrap();
    shop.record("", "early.replay", &[]);
    assert!(
        shop.run("", &["bisect", "early.replay", "guest.replay"]).is(2, json!({}))["error"]
            .as_str()
            .unwrap()
            .contains("share no tick")
    );
}

#[test]
fn a_modded_asset() {
    let shop = Workshop::new();
    shop.record("", "a.replay", &[]);
    shop.record("modded-asset", "b.replay", &[]);
    let expected =
        json!({"verdict": "setup-differs", "differences/0/path": "assets[\"valley.map\"]"});
    shop.run("", &["bisect", "a.replay", "b.replay"]).is(1, expected.clone());
    shop.run("", &["verify", "b.replay"]).is(1, expected.clone());
    shop.against("modded-asset", "a.replay", &[]).is(1, expected);
}

#[test]
fn another_games_file_can_be_inspected_and_bisected_but_not_played() {
    let (shop, battle) = (
        Workshop::new(),
        concat!(env!("CARGO_MANIFEST_DIR"), "/../../corpus/formats/1-hunt.replay"),
    );
    shop.run("", &["info", battle]).is(0, json!({"game": "battle", "commands": 1}));
    shop.run("", &["export", battle]).is(0, json!({"tick": 1, "command/order/attack/target": 2}));
    shop.run("", &["state", battle, "--tick", "0"]).is(0, json!({"units/0/health": 420}));
    shop.run("", &["bisect", battle, battle]).is_clean();
    for needs_the_game in [
        &["verify", battle][..],
        &["state", battle, "--tick", "1"],
        &["export", battle, "--events"],
    ] {
        let ran = shop.text("", needs_the_game);
        assert!(ran.code == 2 && ran.err.contains("a replay of `battle`"), "{}", ran.err);
    }
}
