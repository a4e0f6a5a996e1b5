//! `watch`, and `state --path`.

use serde_json::{Value, json};

use crate::workshop::Workshop;

fn workshop() -> Workshop {
    let shop = Workshop::of_size(3, 20);
    let commands = [
        (3, json!("strike")),
        (3, json!("march")),
        (5, json!("strike")),
        (8, json!({"heal": 1})),
        (8, json!({"heal": 2})),
        (9, json!("recruit")),
        (11, json!("light_fuse")),
    ];
    shop.record("", "a.replay", &commands);
    shop
}

fn changes(shop: &Workshop, args: &[&str]) -> Value {
    let ran = shop.run("", &[&["watch", "a.replay"], args].concat());
    assert_eq!(ran.code, 0, "{}", ran.err);
    let change = |line| {
        let it: Value = serde_json::from_str(line).unwrap();
        json!([it["tick"], it["stage"], it["path"], it["old"], it["new"]])
    };
    ran.out.lines().map(change).collect()
}

#[test]
fn each_change_has_its_tick_its_stage_and_its_values() {
    let shop = workshop();
    let (hit, healed) = (
        json!([5, "attacks", "units[1].health", 100, 93]),
        json!([8, "attacks", "units[1].health", 93, 100]),
    );
    assert_eq!(changes(&shop, &["units[1].health"]), json!([hit, healed]));
    assert_eq!(changes(&shop, &["units[1]", "--from", "8", "--to", "99"]), json!([healed]));
    let recruited = json!([9, "orders", "units[3].health", null, 100]);
    for path in ["units[].health", "units.health"] {
        assert_eq!(changes(&shop, &[path, "--from", "4"]), json!([hit, healed, recruited]));
    }
    let both = json!([
        [3, "movement", "units[0].x", 0, 10],
        [3, "attacks", "units[0].health", 100, 93],
        [11, "orders", "fuse", null, 211]
    ]);
    assert_eq!(changes(&shop, &["units[0]", "units[0].x", "fuse"]), both);
    shop.run("", &["watch", "a.replay", "units[1].health", "--from", "8"])
        .is(0, json!({"commands": [{"heal": 1}]}));
}

#[test]
fn nothing_is_shown_of_a_wrong_path_or_of_another_match_unless_that_is_asked_for() {
    let shop = workshop();
    let ran = shop.text("", &["watch", "a.replay", "units[1].helth"]);
    assert!(ran.code == 2 && ran.err.contains("matches nothing"), "{}", ran.err);
    let mut args = vec!["watch", "a.replay", "units[0].health"];
    let ran = shop.text("one-more-damage", &args);
    assert_eq!((ran.code, &*ran.out), (1, ""));
    args.push("--current-rules");
    let ran = shop.text("one-more-damage", &args);
    assert_eq!(ran.out, "tick 3, stage `attacks`: units[0].health: 100 -> 92\n");
    assert!(ran.err.contains("from tick 3 on, this is not the recorded match"), "{}", ran.err);
}

#[test]
fn state_prints_one_part() {
    let shop = workshop();
    let part = |path| shop.run("", &["state", "a.replay", "--tick", "5", "--path", path]);
    assert_eq!(part("units[1].health").json(), 93);
    assert_eq!(
        part("units[].x").json(),
        json!({"units[0].x": 10, "units[1].x": 0, "units[2].x": 0})
    );
    assert_eq!(part("units[3]").code, 2);
}
