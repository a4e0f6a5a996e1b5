//! Faults that a single play, on one day and in one process, would miss.

use serde_json::json;

use crate::workshop::Workshop;

#[test]
fn a_hash_map_of_two_is_not_in_sync_by_luck() {
    let shop = Workshop::of_size(2, 3);
    shop.record("hash-order", "a.replay", &[(2, json!("strike"))]);
    for _ in 0..12 {
        let expected = json!({"verdict": "nondeterministic", "tick": 2, "stage": "attacks"});
        shop.run("hash-order", &["verify", "a.replay"]).is(1, expected);
    }
}

#[test]
fn a_game_without_hash_containers_is_played_once() {
    let shop = Workshop::of_size(2, 3);
    shop.record("", "a.replay", &[(2, json!("strike"))]);
    let plays =
        |fault| shop.run(fault, &["verify", "a.replay"]).err.matches(r#""tick": 1}"#).count();
    assert_eq!(plays("prints"), 1);
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu", target_pointer_width = "64"))]
fn a_rule_that_reads_the_date() {
    let shop = Workshop::of_size(2, 10);
    shop.record("date", "a.replay", &[(5, json!("think"))]);
    let expected = json!({
        "verdict": "nondeterministic", "tick": 5, "stage": "orders", "differences/0/path": "gold",
        "checks/3/name": "other-dates", "checks/3/result": "failed",
    });
    let found = shop.run("date", &["audit", "a.replay"]).is(1, expected);
    assert!(found["notes"].to_string().contains("reads the date"), "{found:#}");

    // The recording has no term for the date, as if it had been made in 1970.
    shop.record("", "old.replay", &[(5, json!("think"))]);
    let found =
        shop.run("date", &["verify", "old.replay"]).is(1, json!({"verdict": "nondeterministic"}));
    assert!(found["summary"].as_str().unwrap().contains("on other dates"), "{found:#}");
}

#[test]
fn a_fault_that_only_an_assistant_sees_fails_the_audit() {
    let shop = Workshop::of_size(2, 15);
    shop.record("", "a.replay", &[(5, json!("think"))]);
    let audit = ["audit", "a.replay", "--jobs", "2", "--step-timeout", "60"];
    shop.run("slow,only-in-an-assistant", &audit)
        .is(1, json!({"verdict": "nondeterministic", "tick": 5}));
    shop.run("slow,outcome-in-an-assistant", &audit).is(1, json!({"verdict": "outcome-differs"}));
}

#[test]
fn neither_assistants_nor_rewinding_to_copies_changes_a_report() {
    let marches = [2, 5, 8, 11].map(|tick| (tick, json!("march")));
    let commands = [&marches[..], &[(14, json!({"gate": {"open": false}}))]].concat();
    // Only the larger state is worth copying.
    let [small, large] = [2, 1500].map(|units| Workshop::of_size(units, 15));
    for shop in [&small, &large] {
        shop.record("", "a.replay", &commands);
    }
    for (faults, code) in [("slow", 0), ("slow,cache-outlives-rewind", 1)] {
        let alone = small.run(faults, &["audit", "a.replay", "--jobs", "1"]).json();
        let assisted = ["audit", "a.replay", "--jobs", "3"];
        small.run(faults, &assisted).is(code, alone.clone());
        let expected = json!({"verdict": alone["verdict"], "checks": alone["checks"]});
        large.run(faults, &assisted).is(code, expected);
    }
}
