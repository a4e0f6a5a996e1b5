//! Two things wrong at once: the verdict names the first cause, and claims no more than it knows.

use serde_json::{Value, json};

use crate::workshop::{PROGRAM, Workshop};

#[track_caller]
fn assert_notes(found: &Value, words: &str) {
    assert!(found["notes"].to_string().contains(words), "{found:#}");
}

#[test]
fn both_peers_left_the_replayed_path() {
    let (shop, commands) = (Workshop::new(), [(40, json!("strike"))]);
    shop.record("sort-ties", "a.replay", &commands);
    shop.record("one-more-damage", "b.replay", &commands);
    shop.run("", &["bisect", "a.replay", "b.replay"])
        .is(1, json!({"verdict": "diverged", "tick": 40, "culprit": "both"}));
}

#[test]
fn a_build_that_left_both_files_earlier_blames_neither() {
    let (shop, commands) = (Workshop::new(), [(5, json!("warm")), (40, json!("strike"))]);
    shop.record("", "a.replay", &commands);
    shop.record("sort-ties", "b.replay", &commands);
    let found = shop
        .run("mul-add", &["bisect", "a.replay", "b.replay"])
        .is(1, json!({"verdict": "diverged", "tick": 40, "culprit": null}));
    assert_notes(&found, "leaves both files at tick 5");
}

#[test]
fn files_of_two_rules_versions_still_show_their_fields() {
    let (shop, commands) = (Workshop::new(), [(40, json!("strike"))]);
    shop.record("", "a.replay", &commands);
    shop.record("new-rules", "b.replay", &commands);
    let differences = json!([{"path": "units[0].health", "left": 93, "right": 88}]);
    shop.run("", &["bisect", "a.replay", "b.replay"])
        .is(1, json!({"verdict": "rules-differ", "tick": 40, "differences": differences}));
}

#[test]
fn a_panic_where_the_recording_went_on() {
    let shop = Workshop::new();
    shop.record("", "a.replay", &[(40, json!({"heal": 999}))]);
    let found = shop
        .run("panic", &["verify", "a.replay"])
        .is(1, json!({"verdict": "panicked", "tick": 40}));
    assert_notes(&found, "The build that recorded it did not");

    let found = shop
        .run("panic,new-rules", &["verify", "a.replay"])
        .is(1, json!({"verdict": "rules-differ", "tick": 40}));
    assert_notes(&found, "no unit 999");

    for (other, culprit) in [("", "left"), ("panic", "both")] {
        let other = format!("FAULT={other} '{PROGRAM}'");
        shop.run("panic", &["bisect", "a.replay", "--against", &other])
            .is(1, json!({"verdict": "panicked", "tick": 40, "culprit": culprit}));
    }
    for command in [&["state", "a.replay", "--tick", "50"][..], &["export", "a.replay", "--events"]]
    {
        let ran = shop.text("panic", command);
        assert!(ran.code == 1 && ran.err.contains("no unit 999"), "{}", ran.err);
    }
}

#[test]
fn a_broken_invariant_under_other_assets() {
    let shop = Workshop::new();
    shop.record("overheal", "a.replay", &[(10, json!("strike")), (20, json!({"heal": 0}))]);
    shop.run("overheal,modded-asset", &["verify", "a.replay", "--invariants"])
        .is(1, json!({"verdict": "setup-differs", "tick": 20, "invariant": "no-overheal"}));
}

#[test]
fn a_changed_state_type_under_the_same_rules_version() {
    let shop = Workshop::new();
    shop.record("", "a.replay", &[]);
    let found = shop
        .run("new-fields", &["verify", "a.replay"])
        .is(1, json!({"verdict": "diverged", "tick": 0}));
    assert_notes(&found, "only one side has `extra.motto`");
}

#[test]
fn nothing_is_in_sync_when_every_field_is_ignored() {
    let shop = Workshop::new();
    shop.record("", "a.replay", &[(40, json!("strike"))]);
    let state = shop.run("", &["state", "a.replay", "--tick", "0"]).json();
    let fields = state.as_object().unwrap().keys();
    let flags: Vec<&str> = fields.flat_map(|field| ["--ignore", field]).collect();
    let found = shop.against("sort-ties", "a.replay", &flags).is(2, json!({"verdict": null}));
    assert!(found["error"].as_str().unwrap().contains("no field of the state is left"));
}
