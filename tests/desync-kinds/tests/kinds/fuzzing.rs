//! `fuzz` and `shrink` on a game with known bugs.

use serde_json::json;

use crate::workshop::Workshop;

#[test]
fn a_sound_game_passes_and_a_run_is_repeatable_on_any_number_of_cores() {
    let shop = Workshop::new();
    let first =
        shop.run("", &["fuzz"]).is(0, json!({"cases": 2000, "finds": [], "never_tested": []}));
    let seed = first["seed"].to_string();
    assert_eq!(shop.run("", &["fuzz", "--seed", &seed, "--jobs", "1"]).json(), first);
    assert!(!shop.path("fuzz-finds").exists());
}

#[test]
fn shards_share_the_cases_between_them() {
    let shop = Workshop::new();
    let healed = |shard: &str| {
        let searched =
            shop.run("", &["fuzz", "--seed", "1", "--cases", "100", "--shard", shard]).json();
        (
            searched["cases"].as_u64().unwrap(),
            searched["tested"]["no-overheal"]["healed"].as_u64().unwrap(),
        )
    };
    let sum = ["1/3", "2/3", "3/3"]
        .map(healed)
        .iter()
        .fold((0, 0), |sum, part| (sum.0 + part.0, sum.1 + part.1));
    assert_eq!(sum, healed("1/1"));
    assert_eq!(shop.text("", &["fuzz", "--shard", "4/3"]).code, 2);
}

#[test]
fn a_full_run_that_never_tests_an_invariant_fails() {
    let shop = Workshop::new();
    shop.run("timid-generator", &["fuzz", "--seed", "1"])
        .is(1, json!({"never_tested": ["healed"], "finds": []}));
    shop.run("timid-generator", &["fuzz", "--seed", "1", "--cases", "10"])
        .is(0, json!({"never_tested": ["healed"]}));
}

#[test]
fn each_kind_of_find_is_saved_as_a_small_replay_that_shows_it() {
    for (fault, verdict, commands, shows_it) in [
        ("overheal", "invariant-broken", 2, &["verify", "--invariants"][..]),
        ("panic", "panicked", 1, &["verify"]),
        ("stale-cache", "snapshot-incomplete", 3, &["audit"]),
    ] {
        let shop = Workshop::new();
        let expected = json!({"finds/0/verdict": verdict, "finds/0/after/commands": commands, "finds/1": null});
        let found = shop.run(fault, &["fuzz", "--seed", "1"]).is(1, expected);
        let file = found["finds"][0]["file"].as_str().unwrap();
        shop.run(fault, &[shows_it, &[file]].concat()).is(1, json!({"verdict": verdict}));
        assert_eq!(shop.run(fault, &["fuzz", "--seed", "1"]).json(), found);
    }
}

#[test]
fn a_fuzzers_bytes_become_a_replay() {
    let shop = Workshop::new();
    let case =
        shop.run("overheal", &["fuzz", "--seed", "1"]).json()["finds"][0]["case"].as_u64().unwrap();
    std::fs::write(shop.path("crash"), reenact::case_bytes(1, case)).unwrap();
    let args = ["fuzz", "--from-bytes", "crash", "-o", "elsewhere"];
    let found = shop.run("overheal", &args).is(1, json!({"invariant": "no-overheal"}));
    assert!(shop.path(found["file"].as_str().unwrap()).exists());
    assert_eq!(shop.run("", &args).code, 2);
}

#[test]
fn shrink_cuts_a_long_match_down() {
    let shop = Workshop::new();
    let mut commands: Vec<_> = (1..300).map(|tick| (tick, json!("roll"))).collect();
    commands.extend([(100, json!("strike")), (350, json!({"heal": 0}))]);
    shop.record("overheal", "a.replay", &commands);
    let expected = json!({"invariant": "no-overheal", "entities": ["units[0]"], "after": {"ticks": 1, "commands": 2, "parts": 1}});
    shop.run("overheal", &["shrink", "a.replay", "-o", "small.replay"]).is(0, expected);
    assert_eq!(shop.run("", &["shrink", "a.replay", "-o", "none.replay"]).code, 2);
    assert!(!shop.path("none.replay").exists());
}

#[test]
fn a_situation_that_was_never_declared_is_an_error() {
    let ran = Workshop::new().text("misspelt-situation", &["fuzz", "--cases", "20"]);
    assert_eq!(ran.code, 2);
    assert!(ran.err.contains("unknown situation `heald`; did you mean `healed`?"), "{}", ran.err);
}

#[test]
fn a_find_lists_its_commands_and_record_counts_refusals() {
    let shop = Workshop::new();
    let out = shop.text("panic", &["fuzz", "--seed", "1"]).out;
    assert!(out.contains("1 tick, 1 command and") && out.contains(r#"tick 1: {"heal":"#), "{out}");
    shop.record("", "a.replay", &[(1, json!({"heal": 0})), (2, json!({"heal": 999}))])
        .is(0, json!({"refusals": 1}));
}
