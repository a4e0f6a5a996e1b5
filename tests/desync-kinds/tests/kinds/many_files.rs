//! `triage`, `bisect` of many peers, and `--against` on a folder.

use serde_json::{Value, json};

use crate::workshop::Workshop;

fn lines(out: &str) -> Vec<Value> {
    out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn record_peer(shop: &Workshop, fault: &str, file: &str, id: &str, commands: &[(u32, Value)]) {
    shop.record("", "unused", commands);
    let args = [
        "record",
        "raid.toml",
        "--commands",
        "commands.jsonl",
        "-o",
        file,
        "--label",
        &format!("match={id}"),
    ];
    assert_eq!(shop.run(fault, &args).code, 0);
}

#[test]
fn a_folder_comes_out_as_its_faults() {
    let shop = Workshop::of_size(8, 200);
    for nth in 1..=3 {
        let name = |kind: &str| format!("{kind}-{nth}.replay");
        shop.record("", &name("sound"), &[(nth, json!("roll"))]);
        shop.record("panic", &name("panic"), &[(50 - nth, json!({"heal": 90 + nth}))]);
        // Ties are broken otherwise on the machines that recorded these, so each hits another unit.
        let strikes = vec![(20 * nth, json!("strike")); nth as usize];
        record_peer(&shop, "sort-ties", &name("ties"), &name("ties"), &strikes);
    }
    record_peer(&shop, "", "host.replay", "ties-2.replay", &vec![(40, json!("strike")); 2]);
    for (file, tick) in [("early.replay", 5), ("late.replay", 7)] {
        record_peer(&shop, "", file, "lag", &[(tick, json!("march"))]);
    }
    std::fs::write(shop.path("empty.replay"), "").unwrap();

    let ran = shop.run("panic", &["triage", "."]);
    let found = lines(&ran.out);
    let rows: Value =
        found[1..].iter().map(|it| json!([it["verdict"], it["count"], it["example"]])).collect();
    let expected = json!([
        ["diverged", 3, "./ties-1.replay"],
        ["panicked", 3, "./panic-3.replay"],
        ["commands-differ", 2, "./early.replay"],
        ["in-sync", 4, "./host.replay"]
    ]);
    assert_eq!((rows, ran.code), (expected, 1));
    assert_eq!(
        (&found[0]["file"], &found[1]["signature"]),
        (&json!("./empty.replay"), &json!("units[].health"))
    );
    assert!(found[2]["signature"].as_str().unwrap().contains("src/rules.rs:"));
    assert!(
        shop.text("panic", &["triage", "."]).out.contains("bisect ./early.replay ./late.replay")
    );
}

#[test]
fn of_many_peers_the_one_that_stands_alone_is_named() {
    let shop = Workshop::new();
    for (fault, file) in [
        ("one-more-damage", "a"),
        ("", "b"),
        ("", "c"),
        ("one-more-damage", "d"),
        ("sort-ties", "e"),
    ] {
        shop.record(fault, file, &[(40, json!("strike"))]);
    }
    let expected = json!({"verdict": "diverged", "tick": 40, "camps": [["b", "c"], ["a"]], "alone": ["a"], "compared": ["b", "a"], "culprit": "right"});
    shop.run("", &["bisect", "a", "b", "c"]).is(1, expected);
    assert!(shop.text("", &["bisect", "a", "b", "c"]).out.contains("a stands alone"));
    shop.run("", &["bisect", "a", "b", "c", "d"])
        .is(1, json!({"camps": [["a", "d"], ["b", "c"]], "alone": []}));
    shop.run("", &["bisect", "a", "b", "e"])
        .is(1, json!({"camps": [["a"], ["b"], ["e"]], "alone": []}));
    shop.run("", &["bisect", "b", "c", "b"]).is_clean();
}

#[test]
fn another_build_is_tried_on_a_whole_folder() {
    let shop = Workshop::new();
    shop.record("", "a.replay", &[(40, json!("strike"))]);
    shop.record("", "b.replay", &[(40, json!("roll"))]);
    let ran = shop.against("one-more-damage", ".", &[]);
    let verdicts: Vec<Value> = lines(&ran.out).iter().map(|it| it["verdict"].clone()).collect();
    assert_eq!((verdicts, ran.code), (vec![json!("builds-differ"), json!("in-sync")], 1));
}
