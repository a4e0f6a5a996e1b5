//! Faults that one build shows by itself, to `verify` or to `audit`.

use serde_json::{Value, json};

use crate::workshop::Workshop;

type Commands = Vec<(u32, Value)>;

/// Each fault that `audit` must find, with the commands that bring it out.
fn faults() -> [(&'static str, Commands); 11] {
    let once = |tick: u32, command: Value| vec![(tick, command)];
    let marches = |ticks: &[u32]| ticks.iter().map(|&it| (it, json!("march"))).collect();
    let gate_closes = |tick| once(tick, json!({"gate": {"open": false}}));
    let landings = [3, 0, 1].map(|nth| (20, json!({"land_arrow": nth}))).into();
    [
        ("hash-order", vec![(120, json!("strike")); 8]),
        ("hash-map-field", once(77, json!("post_bounties"))),
        ("unsaved-timer", once(100, json!("light_fuse"))),
        ("slotmap", [vec![(10, json!("shoot")); 5], landings, once(90, json!("shoot"))].concat()),
        ("stale-cache", [marches(&[10, 80]), gate_closes(50)].concat()),
        ("cache-outlives-rewind", [marches(&[2, 5, 8, 11]), gate_closes(300)].concat()),
        ("drawing-rolls", once(60, json!({"loot": 1}))),
        ("static-counter", once(33, json!("recruit"))),
        ("static-flag", once(33, json!("pray"))),
        ("clock-seconds", once(250, json!("think"))),
        ("clock-budget", once(250, json!("think"))),
    ]
}

fn commands_for(fault: &str) -> Commands {
    faults().into_iter().find(|it| it.0 == fault).unwrap().1
}

/// Records `a.replay` with the fault, and audits it.
#[track_caller]
fn audit(fault: &str, expected: Value) -> (Workshop, Value) {
    let shop = Workshop::new();
    shop.record(fault, "a.replay", &commands_for(fault));
    let found = shop.run(fault, &["audit", "a.replay"]).is(1, expected);
    (shop, found)
}

#[test]
fn each_match_passes_every_check_without_its_fault() {
    let check = |commands: Commands| {
        let shop = Workshop::new();
        shop.record("", "a.replay", &commands);
        let clean = shop.run("", &["audit", "a.replay"]);
        clean.is_clean();
        let checks = &clean.json()["checks"];
        assert!(checks.as_array().unwrap().iter().all(|it| it["result"] == "passed"), "{checks:#}");
    };
    // Most of an audit's time is its pauses, which can all be taken at once.
    std::thread::scope(|scope| {
        for (fault, commands) in faults() {
            let thread = std::thread::Builder::new().name(fault.to_owned());
            thread.spawn_scoped(scope, move || check(commands)).unwrap();
        }
    });
}

fn failed_check(report: &Value) -> &str {
    let failed =
        report["checks"].as_array().unwrap().iter().find(|check| check["result"] == "failed");
    failed.unwrap()["name"].as_str().unwrap()
}

#[test]
fn hash_order_drives_the_game() {
    let strikes = commands_for("hash-order");
    let expected = json!({"verdict": "nondeterministic", "tick": 120, "stage": "attacks"});
    let (shop, found) = audit("hash-order", expected.clone());
    assert!(found["differences"][0]["path"].as_str().unwrap().ends_with("].health"));
    shop.run("hash-order", &["verify", "a.replay"]).is(1, expected.clone());
    shop.record("hash-order", "b.replay", &strikes);
    shop.run("hash-order", &["bisect", "a.replay", "b.replay"]).is(1, expected.clone());
    shop.record("", "clean.replay", &strikes);
    assert_eq!(shop.against("hash-order", "clean.replay", &[]).is(1, expected)["culprit"], "right");
}

#[test]
fn hash_order_only_in_the_bytes() {
    let expected =
        json!({"verdict": "unordered-state", "tick": 77, "differences/0/path": "bounties.hashed"});
    let (shop, found) = audit("hash-map-field", expected.clone());
    assert!(found["summary"].as_str().unwrap().contains("reenact::unordered"));
    shop.record("hash-map-field", "b.replay", &commands_for("hash-map-field"));
    shop.run("hash-map-field", &["bisect", "a.replay", "b.replay"]).is(1, expected);
}

#[test]
fn state_missing_from_the_save() {
    let expected = json!({
        "verdict": "snapshot-incomplete", "tick": 300, "restored_at": 100, "stage": "attacks",
        "differences": [{"path": "units[0].health", "left": 50, "right": 100}],
    });
    let (shop, _) = audit("unsaved-timer", expected);
    shop.run("unsaved-timer", &["verify", "a.replay"]).is_clean();
}

#[test]
fn a_container_restores_in_another_order() {
    let expected = json!({"verdict": "snapshot-incomplete", "tick": 90, "restored_at": 20, "stage": "attacks"});
    let (_, found) = audit("slotmap", expected);
    assert_eq!(found["differences"][0]["path"], "arrows.slots");
}

#[test]
fn a_stale_cache() {
    let expected = json!({
        "verdict": "snapshot-incomplete", "tick": 80, "restored_at": 10, "stage": "movement",
        "differences": [{"path": "units[0].x", "left": 20, "right": 13}],
    });
    audit("stale-cache", expected);
}

#[test]
fn a_cache_that_outlives_a_rewind() {
    let expected = json!({"verdict": "snapshot-incomplete", "stage": "movement", "differences/0/path": "units[0].x"});
    assert_eq!(failed_check(&audit("cache-outlives-rewind", expected).1), "rollback");
}

#[test]
fn presentation_touches_the_game() {
    let expected = json!({"verdict": "observer-effect", "tick": 61, "differences/0/path": "rng"});
    let (_, found) = audit("drawing-rolls", expected);
    assert_eq!(failed_check(&found), "observers");
}

#[test]
fn a_replay_recorded_while_drawing_is_diagnosed_by_verify() {
    let shop = Workshop::new();
    std::fs::write(shop.path("raid.toml"), "units = 2\nticks = 50\ngold = 1").unwrap();
    shop.run("drawing-rolls", &["record", "raid.toml", "-o", "a.replay"]);
    shop.run("drawing-rolls", &["verify", "a.replay"])
        .is(1, json!({"verdict": "observer-effect", "tick": 2}));
}

#[test]
fn leftovers_from_the_last_match() {
    let expected = json!({"verdict": "nondeterministic", "tick": 33, "stage": "orders", "differences/0/path": "units[64].x"});
    let (shop, found) = audit("static-counter", expected);
    assert_eq!(failed_check(&found), "twice");
    shop.run("static-counter", &["verify", "a.replay"]).is_clean();
}

#[test]
fn a_leftover_that_only_a_fresh_process_lacks() {
    let expected = json!({
        "verdict": "nondeterministic", "tick": 33, "stage": "orders",
        "differences": [{"path": "gold", "left": 1, "right": 0}],
    });
    audit("static-flag", expected);
}

#[test]
fn a_leftover_is_not_blamed_on_the_next_file_or_hidden_by_the_viewer() {
    let shop = Workshop::new();
    shop.record("static-flag", "a.replay", &[(33, json!("pray"))]);
    let both = shop.run("static-flag", &["verify", "a.replay", "a.replay", "--jobs", "1"]).out;
    let verdicts = both.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let verdicts: Vec<Value> = verdicts.map(|report| report["verdict"].clone()).collect();
    assert_eq!(verdicts, ["in-sync", "nondeterministic"]);
    shop.run("static-flag", &["view", "a.replay", "-o", "a.html"])
        .is(0, json!({"verdict": "nondeterministic", "opens_at": 33}));
}

#[test]
fn a_clock_of_whole_seconds() {
    let expected = json!({"verdict": "nondeterministic", "tick": 250});
    audit("clock-seconds", expected);
}

#[test]
fn a_wall_clock_budget() {
    let expected = json!({"verdict": "nondeterministic", "tick": 250, "stage": "orders", "differences/0/path": "gold"});
    audit("clock-budget", expected);
}
