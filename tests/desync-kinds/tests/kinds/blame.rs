//! From a field to the line that wrote it. These need gdb.
#![cfg(target_os = "linux")]

use serde_json::{Value, json};

use crate::workshop::Workshop;

/// Asserts that a write is on the line of `rules.rs` that has `code`.
#[track_caller]
fn assert_at(write: &Value, code: &str) {
    let rules = include_str!("../../src/rules.rs");
    let line = write["line"].as_u64().unwrap_or_else(|| panic!("{write:#}")) as usize;
    assert!(write["file"].as_str().unwrap().ends_with("src/rules.rs"), "{write:#}");
    assert!(rules.lines().nth(line - 1).unwrap().contains(code), "{write:#}");
}

fn writes(shop: &Workshop, path: &str, tick: &str) -> Vec<Value> {
    let found =
        shop.run("", &["blame", "a.replay", path, "--tick", tick]).is(0, json!({"path": path}));
    found["writes"].as_array().unwrap().clone()
}

fn values(writes: &[Value]) -> Value {
    writes.iter().map(|it| json!([it["old"], it["new"]])).collect()
}

#[test]
#[ignore = "needs gdb"]
fn each_write_has_its_line_its_values_and_its_callers() {
    let shop = Workshop::of_size(1, 20);
    let commands = [
        (4, json!("shoot")),
        (9, json!("strike")),
        (9, json!("strike")),
        (9, json!({"heal": 0})),
        (9, json!("shoot")),
        (9, json!("post_bounties")),
    ];
    shop.record("", "a.replay", &commands);
    let found = writes(&shop, "units[0].health", "9");
    assert_eq!(values(&found), json!([[100, 93], [93, 86], [86, 96]]));
    assert_at(&found[0], "self.units[target].health -=");
    assert_at(&found[2], "(unit.health + 10).min(100)");
    assert!(found[0]["function"].as_str().unwrap().ends_with("attack"));
    assert_eq!(found[0]["callers"][0]["text"], "self.attack(&commands, step);");
    assert_eq!(found[0]["callers"].as_array().unwrap().len(), 1);
    assert!(writes(&shop, "units[0].health", "8").is_empty());
    assert_at(&writes(&shop, "arrows.listed[1]", "9")[0], "arrows.push(self.tick)");
    assert_at(&writes(&shop, "bounties.sorted[0]", "9")[0], "map.extend(bounties)");
}

#[test]
#[ignore = "needs gdb"]
fn a_field_is_followed_when_its_vec_grows_and_when_it_is_new() {
    let shop = Workshop::of_size(1, 20);
    let recruits = vec![(9, json!("recruit")); 40];
    shop.record(
        "",
        "a.replay",
        &[&[(9, json!("march"))], &recruits[..], &[(9, json!("strike"))]].concat(),
    );
    let moved = writes(&shop, "units[0].health", "9");
    assert_eq!(values(&moved), json!([[100, 93]]));
    assert_at(&moved[0], "self.units[target].health -=");
    let new = writes(&shop, "units[40].health", "9");
    assert_eq!(values(&new), json!([[null, 100]]));
    assert_at(&new[0], "self.units.push(Unit {");
}

#[test]
#[ignore = "needs gdb"]
fn a_report_names_the_first_write_that_differs() {
    let mut gate_and_marches = Vec::from([2, 5, 8, 11].map(|tick| (tick, json!("march"))));
    gate_and_marches.push((300, json!({"gate": {"open": false}})));
    let cases = [
        ("hash-order", "audit", vec![(12, json!("strike")); 8], "self.units[target].health -="),
        ("static-flag", "audit", vec![(12, json!("pray"))], "u64::from(!answered)"),
        ("static-counter", "audit", vec![(12, json!("recruit"))], "self.units.push(Unit {"),
        ("clock-budget", "verify", vec![(12, json!("think"))], "wrapping_add(plans)"),
        ("unsaved-timer", "audit", vec![(12, json!("light_fuse"))], "self.units[0].health -= 50"),
        (
            "stale-cache",
            "audit",
            vec![(2, json!("march")), (5, json!({"gate": {"open": false}})), (12, json!("march"))],
            "self.units[0].x +=",
        ),
        ("cache-outlives-rewind", "audit", gate_and_marches, "self.units[0].x +="),
        ("clock-seconds", "audit", vec![(250, json!("think"))], "wrapping_add(plans)"),
        ("arrow-order", "audit", vec![(12, json!("shoot"))], "arrows.push("),
    ];
    for (fault, command, commands, code) in cases {
        let shop = Workshop::new();
        shop.record(fault, "a.replay", &commands);
        let report = shop.run(fault, &[command, "a.replay", "--blame"]).is(1, json!({}));
        let sides = ["left", "right"].map(|side| &report["blame"][side]);
        assert!(sides[0] != sides[1], "{fault}: {report:#}");
        sides.iter().filter(|write| !write.is_null()).for_each(|write| assert_at(write, code));
    }
}

#[test]
#[ignore = "needs gdb"]
fn a_page_has_the_blamed_line_in_its_finding() {
    let shop = Workshop::new();
    shop.record("clock-budget", "a.replay", &[(12, json!("think"))]);
    shop.run("clock-budget", &["view", "a.replay", "-o", "a.html", "--blame"]).is(0, json!({}));
    let page = std::fs::read_to_string(shop.path("a.html")).unwrap();
    let data = page.lines().find_map(|line| line.split_once(r#"json">"#)).unwrap().1;
    let data: Value = serde_json::from_str(data.strip_suffix("</script>").unwrap()).unwrap();
    let [at, text] = ["at", "text"].map(|key| data["findings"][0]["writes"][0][key].to_string());
    assert!(at.contains("rules.rs:") && text.contains("wrapping_add(plans)"), "{at} {text}");
}

#[test]
#[ignore = "needs gdb"]
fn two_builds_each_show_their_own_line() {
    let shop = Workshop::new();
    shop.record("", "a.replay", &[(3, json!("strike")), (7, json!({"heal": 0}))]);
    let expected =
        json!({"verdict": "builds-differ", "blame/left/new": 100, "blame/right/new": 103});
    let report = shop.against("overheal", "a.replay", &["--blame"]).is(1, expected);
    assert_at(&report["blame"]["left"], ".min(100)");
    assert_at(&report["blame"]["right"], "unit.health += 10");
}

#[test]
#[ignore = "needs gdb"]
fn each_kind_of_difference_between_builds_has_its_line() {
    let loot = [100, 200, 300].map(|tick| (tick, json!({"loot": 2_000_000_000})));
    for (fault, commands, code) in [
        ("sort-ties", &[(11, json!("strike"))][..], "self.units[target].health -="),
        ("one-more-damage", &[(11, json!("strike"))], "self.units[target].health -="),
        ("new-rules", &[(11, json!("strike"))], "self.units[target].health -="),
        ("mul-add", &[(5, json!("warm"))], "*heat ="),
        ("nan-sign", &[(9, json!("freeze"))], "*heat = if has_fault(\"nan-sign\")"),
        ("word-size", &loot, "self.gold ="),
    ] {
        let shop = Workshop::new();
        shop.record("", "a.replay", commands);
        let report = shop.against(fault, "a.replay", &["--blame"]).is(1, json!({}));
        let sides = ["left", "right"].map(|side| &report["blame"][side]);
        assert!(sides[0] != sides[1], "{fault}: {report:#}");
        sides.iter().filter(|write| !write.is_null()).for_each(|write| assert_at(write, code));
    }
}

#[test]
#[ignore = "needs gdb"]
fn a_slot_map_writes_copies_of_its_slots_and_so_gets_no_line() {
    let mut commands = vec![(10, json!("shoot")); 5];
    commands.extend([3, 0, 1].map(|nth| (20, json!({"land_arrow": nth}))));
    commands.push((90, json!("shoot")));
    let shop = Workshop::new();
    shop.record("slotmap", "a.replay", &commands);
    let report =
        shop.run("slotmap", &["audit", "a.replay", "--blame"]).is(1, json!({"blame": null}));
    assert!(
        report["notes"].to_string().contains("`arrows.slots[3].value` is in a copy"),
        "{report:#}"
    );
}

#[test]
#[ignore = "needs gdb"]
fn what_cannot_be_watched_is_refused_with_the_reason() {
    let shop = Workshop::new();
    shop.record("", "a.replay", &[(3, json!("strike"))]);
    for (fault, path, cause) in [
        ("", "units[].health", "name one row, as in `units[0].health`"),
        ("", "units[0].mana", "matches nothing"),
        ("", "bounties", "too large"),
        ("copied-state", "units[0].x", "a copy that is made on the spot"),
        ("one-more-damage", "gold", "diverges from the recording at tick 3"),
    ] {
        let ran = shop.text(fault, &["blame", "a.replay", path, "--tick", "3"]);
        assert!(ran.code != 0 && ran.err.contains(cause), "{path}: {}{}", ran.out, ran.err);
    }
}

#[test]
fn without_gdb_the_report_stands_and_says_what_is_missing() {
    let shop = Workshop::new();
    shop.record("hash-order", "a.replay", &vec![(12, json!("strike")); 8]);
    let output = shop
        .command("hash-order", &["audit", "a.replay", "--blame"])
        .env("PATH", "")
        .output()
        .unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.contains("nondeterministic") && text.contains("gdb is not installed"), "{text}");
}
