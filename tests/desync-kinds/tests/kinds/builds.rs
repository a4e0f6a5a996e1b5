//! Faults that take two builds to show.

use serde_json::{Value, json};

use crate::workshop::{PROGRAM, Workshop};

/// The sound build against one with `fault`, and against itself.
#[track_caller]
fn against(fault: &str, commands: &[(u32, Value)], expected: Value) -> (Workshop, Value) {
    let shop = Workshop::new();
    shop.record("", "a.replay", commands);
    shop.against("", "a.replay", &[]).is_clean();
    let found = shop.against(fault, "a.replay", &[]).is(1, expected);
    (shop, found)
}

#[test]
fn sort_ties() {
    let differences = json!([
        {"path": "units[0].health", "left": 93, "right": 100},
        {"path": "units[63].health", "left": 100, "right": 93},
    ]);
    let expected = json!({"verdict": "builds-differ", "tick": 211, "stage": "attacks", "differences": differences});
    let (shop, _) = against("sort-ties", &[(211, json!("strike"))], expected);

    // With the other build gone, less can be claimed.
    let expected = json!({"verdict": "diverged", "tick": 211, "stage": null, "differences_tick": 400, "differences": differences});
    shop.run("sort-ties", &["verify", "a.replay"]).is(1, expected);
}

#[test]
fn fused_multiply_add() {
    let expected = json!({"verdict": "builds-differ", "tick": 5, "stage": "upkeep", "differences/0/path": "units[0].heat"});
    let (_, found) = against("mul-add", &[(5, json!("warm"))], expected);
    assert!(found["differences"][0]["note"].as_str().unwrap().contains("ULP"));
}

#[test]
fn the_sign_of_a_nan() {
    let note = "NaN: bits 0x7fc00000 and 0xffc00000";
    against(
        "nan-sign",
        &[(9, json!("freeze"))],
        json!({"verdict": "builds-differ", "tick": 9, "stage": "upkeep", "differences/0/note": note}),
    );
}

#[test]
fn word_size() {
    let loot = [100, 200, 300].map(|tick| (tick, json!({"loot": 2_000_000_000})));
    let differences = json!([{"path": "gold", "left": 6_000_000_000_u64, "right": 1_705_032_704}]);
    against(
        "word-size",
        &loot,
        json!({"verdict": "builds-differ", "tick": 300, "stage": "orders", "differences": differences}),
    );
}

#[test]
fn a_difference_between_builds_that_heals_is_still_found() {
    let commands = [(100, json!("strike")), (103, json!({"heal": 0}))];
    let (shop, _) =
        against("one-more-damage", &commands, json!({"verdict": "builds-differ", "tick": 100}));
    shop.run("one-more-damage", &["verify", "a.replay"])
        .is(1, json!({"verdict": "diverged", "tick": 100, "healed_at": 103}));
}

#[test]
fn builds_with_other_state_types_compare_what_they_share() {
    let shop = Workshop::new();
    shop.record("", "a.replay", &[(20, json!("march")), (211, json!("strike"))]);
    let agreed = shop.against("new-fields", "a.replay", &[]);
    agreed.is_clean();
    assert!(agreed.out.contains("Not compared: `extra.motto`"), "{}", agreed.out);
    let differences = json!([{"path": "units[0].health", "left": 93, "right": 92}]);
    let expected = json!({"verdict": "builds-differ", "tick": 211, "stage": "attacks", "differences": differences});
    shop.against("new-fields,one-more-damage", "a.replay", &[]).is(1, expected);
}

#[test]
fn ignore_leaves_a_path_out() {
    let shop = Workshop::new();
    shop.record("", "a.replay", &[(5, json!("warm")), (211, json!("strike"))]);
    for path in ["units[].heat", "units.heat", "units[*].heat", "units[0].heat"] {
        shop.against("mul-add", "a.replay", &["--ignore", path]).is_clean();
    }
    shop.against("mul-add", "a.replay", &["--ignore", "units[1].heat"]).is(1, json!({"tick": 5}));
    let later =
        json!({"tick": 211, "differences/0/path": "units[0].health", "differences/1": null});
    shop.against("mul-add,one-more-damage", "a.replay", &["--ignore", "units[].heat"]).is(1, later);
    assert_eq!(shop.against("", "a.replay", &["--ignore", "units[3"]).code, 2);
}

#[test]
fn another_rules_version_is_named_and_still_traced() {
    let expected = json!({"verdict": "rules-differ", "tick": 40, "stage": "attacks", "differences/0/path": "units[0].health"});
    against("new-rules", &[(40, json!("strike"))], expected);
}

#[test]
fn one_build_panics() {
    against(
        "panic",
        &[(40, json!({"heal": 999}))],
        json!({"verdict": "panicked", "tick": 40, "culprit": "right"}),
    );
}

#[test]
fn builds_that_agree_with_each_other_but_not_with_the_file_are_not_in_sync() {
    let shop = Workshop::new();
    shop.record("sort-ties", "a.replay", &[(211, json!("strike"))]);
    shop.against("", "a.replay", &[]).is(1, json!({"verdict": "diverged", "tick": 211}));
}

#[test]
fn a_large_state_is_hashed_on_a_second_core_with_the_same_result() {
    // States are handed over in batches, and the last tick is in one that is not full.
    for (tick, jobs) in [(31, "1"), (31, "2"), (61, "2")] {
        let shop = Workshop::of_size(3000, 61);
        shop.record("", "a.replay", &[(tick, json!("strike"))]);
        shop.run("", &["verify", "a.replay", "--jobs", jobs]).is_clean();
        shop.run("sort-ties", &["verify", "a.replay", "--jobs", jobs])
            .is(1, json!({"verdict": "diverged", "tick": tick}));
    }
}

#[test]
fn builds_that_agree_with_each_other_and_not_with_the_recording() {
    let shop = Workshop::of_size(2, 40);
    shop.record("one-more-damage", "a.replay", &[(20, json!("strike"))]);
    let differences = json!([{"path": "units[0].health", "left": 92, "right": 93}]);
    shop.against("", "a.replay", &[])
        .is(1, json!({"verdict": "diverged", "tick": 20, "differences": differences}));

    // With two units, two runs pick the same one half of the time.
    let itself = format!("'{PROGRAM}'");
    for _ in 0..12 {
        shop.run("hash-order", &["bisect", "a.replay", "--against", &itself])
            .is(1, json!({"verdict": "nondeterministic", "tick": 20}));
    }
}
