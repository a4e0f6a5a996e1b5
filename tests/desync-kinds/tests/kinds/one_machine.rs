//! Faults that one build shows by itself, to `verify` or to `audit`.

use serde_json::{Value, json};

use crate::workshop::Workshop;

/// Records and audits with the fault, and checks that the same match without it is clean.
#[track_caller]
fn audit(fault: &str, commands: &[(u32, Value)], expected: Value) -> (Workshop, Value) {
    let shop = Workshop::new();
    shop.record("", "clean.replay", commands);
    let clean = shop.run("", &["audit", "clean.replay"]);
    clean.is_clean();
    assert!(
        clean.json()["checks"].as_array().unwrap().iter().all(|check| check["result"] == "passed")
    );
    shop.record(fault, "a.replay", commands);
    let found = shop.run(fault, &["audit", "a.replay"]).is(1, expected);
    (shop, found)
}

fn failed_check(report: &Value) -> &str {
    let failed =
        report["checks"].as_array().unwrap().iter().find(|check| check["result"] == "failed");
    failed.unwrap()["name"].as_str().unwrap()
}

#[test]
fn hash_order_drives_the_game() {
    let strikes = vec![(120, json!("strike")); 8];
    let expected = json!({"verdict": "nondeterministic", "tick": 120, "stage": "attacks"});
    let (shop, found) = audit("hash-order", &strikes, expected.clone());
    assert!(found["differences"][0]["path"].as_str().unwrap().ends_with("].health"));
    shop.run("hash-order", &["verify", "a.replay"]).is(1, expected.clone());
    shop.record("hash-order", "b.replay", &strikes);
    shop.run("hash-order", &["bisect", "a.replay", "b.replay"]).is(1, expected.clone());
    assert_eq!(shop.against("hash-order", "clean.replay", &[]).is(1, expected)["culprit"], "right");
}

#[test]
fn hash_order_only_in_the_bytes() {
    let commands = [(77, json!("post_bounties"))];
    let expected =
        json!({"verdict": "unordered-state", "tick": 77, "differences/0/path": "bounties.hashed"});
    let (shop, found) = audit("hash-map-field", &commands, expected.clone());
    assert!(found["summary"].as_str().unwrap().contains("reenact::unordered"));
    shop.record("hash-map-field", "b.replay", &commands);
    shop.run("hash-map-field", &["bisect", "a.replay", "b.replay"]).is(1, expected);
}

#[test]
fn state_missing_from_the_save() {
    let expected = json!({
        "verdict": "snapshot-incomplete", "tick": 300, "restored_at": 100, "stage": "attacks",
        "differences": [{"path": "units[0].health", "left": 50, "right": 100}],
    });
    let (shop, _) = audit("unsaved-timer", &[(100, json!("light_fuse"))], expected);
    shop.run("unsaved-timer", &["verify", "a.replay"]).is_clean();
}

#[test]
fn a_container_restores_in_another_order() {
    let mut commands = vec![(10, json!("shoot")); 5];
    commands.extend([3, 0, 1].map(|nth| (20, json!({"land_arrow": nth}))));
    commands.push((90, json!("shoot")));
    let expected = json!({"verdict": "snapshot-incomplete", "tick": 90, "restored_at": 20, "stage": "attacks"});
    let (_, found) = audit("slotmap", &commands, expected);
    assert_eq!(found["differences"][0]["path"], "arrows.slots");
}

fn gate_closes_between_marches() -> [(u32, Value); 3] {
    [(10, json!("march")), (50, json!({"gate": {"open": false}})), (80, json!("march"))]
}

#[test]
fn a_stale_cache() {
    let expected = json!({
        "verdict": "snapshot-incomplete", "tick": 80, "restored_at": 10, "stage": "movement",
        "differences": [{"path": "units[0].x", "left": 20, "right": 13}],
    });
    audit("stale-cache", &gate_closes_between_marches(), expected);
}

#[test]
fn a_cache_that_outlives_a_rewind() {
    let commands = [(2, json!("march")), (300, json!({"gate": {"open": false}}))];
    let commands =
        [&commands[..], &[(5, json!("march")), (8, json!("march")), (11, json!("march"))]].concat();
    let expected = json!({"verdict": "snapshot-incomplete", "stage": "movement", "differences/0/path": "units[0].x"});
    assert_eq!(failed_check(&audit("cache-outlives-rewind", &commands, expected).1), "rollback");
}

#[test]
fn presentation_touches_the_game() {
    let expected = json!({"verdict": "observer-effect", "tick": 61, "differences/0/path": "rng"});
    let (_, found) = audit("drawing-rolls", &[(60, json!({"loot": 1}))], expected);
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
    let (shop, found) = audit("static-counter", &[(33, json!("recruit"))], expected);
    assert_eq!(failed_check(&found), "twice");
    shop.run("static-counter", &["verify", "a.replay"]).is_clean();
}

#[test]
fn a_leftover_that_only_a_fresh_process_lacks() {
    let expected = json!({
        "verdict": "nondeterministic", "tick": 33, "stage": "orders",
        "differences": [{"path": "gold", "left": 1, "right": 0}],
    });
    audit("static-flag", &[(33, json!("pray"))], expected);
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
    audit("clock-seconds", &[(250, json!("think"))], expected);
}

#[test]
fn a_wall_clock_budget() {
    let expected = json!({"verdict": "nondeterministic", "tick": 250, "stage": "orders", "differences/0/path": "gold"});
    audit("clock-budget", &[(250, json!("think"))], expected);
}
