//! `fuzz` and `shrink` on a game with known bugs.

use serde_json::json;

use crate::workshop::{PROGRAM, Workshop};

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
    let search =
        |shard| shop.run("", &["fuzz", "--seed", "1", "--cases", "100", "--shard", shard]).json();
    let shards = ["1/3", "2/3", "3/3"].map(search);
    assert_eq!(shards.each_ref().map(|shard| shard["cases"].as_u64().unwrap()), [34, 33, 33]);
    assert_ne!(shards[1]["ticks"], shards[2]["ticks"]);
    assert_eq!(shop.text("", &["fuzz", "--shard", "4/3"]).code, 2);
}

#[test]
fn a_full_run_that_never_tests_an_invariant_fails() {
    let shop = Workshop::new();
    shop.run("unreachable-situation", &["fuzz", "--seed", "1"])
        .is(1, json!({"never_tested": ["healed"], "finds": [], "cases": 4000}));
    shop.run("unreachable-situation", &["fuzz", "--seed", "1", "--cases", "10"])
        .is(0, json!({"never_tested": ["healed"], "cases": 10}));
}

#[test]
fn the_search_gives_commands_that_the_generator_never_does() {
    Workshop::new()
        .run("timid-generator,overheal", &["fuzz", "--seed", "1"])
        .is(1, json!({"finds/0/invariant": "no-overheal"}));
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

/// A workshop with one short recording, in which the raiders only march.
fn marching() -> Workshop {
    let shop = Workshop::of_size(3, 20);
    shop.record("", "a.replay", &[(2, json!("march")), (9, json!("march"))]);
    shop
}

#[test]
fn a_game_with_no_generator_is_fuzzed_from_its_recordings() {
    let shop = marching();
    let refused = shop.text("bare-kit", &["fuzz"]);
    assert!(refused.code == 2 && refused.err.contains("--from PATH"), "{}", refused.err);
    let args = ["fuzz", "--from", "a.replay", "--seed", "1", "--cases", "500"];
    shop.run("bare-kit", &args).is(0, json!({"recordings": 1, "cases": 500, "finds": []}));
    for (fault, verdict, commands) in [
        ("bare-kit,panic", "panicked", 1),
        ("bare-kit,stale-cache", "snapshot-incomplete", 3),
        ("bare-kit,drawing-rolls", "observer-effect", 1),
    ] {
        shop.run(fault, &args)
            .is(1, json!({"finds/0/verdict": verdict, "finds/0/after/commands": commands}));
    }
}

#[test]
fn a_bad_recording_is_an_error_and_the_rest_are_searched() {
    let shop = marching();
    std::fs::write(shop.path("b.replay"), "not a replay").unwrap();
    let ran = shop.text("", &["fuzz", "--from", ".", "--no-generator", "--cases", "20"]);
    assert!(ran.err.contains("b.replay") && ran.out.contains("20 cases"), "{}{}", ran.out, ran.err);
    assert_eq!(ran.code, 2);
}

#[test]
fn a_corpus_carries_what_was_reached_to_the_next_run() {
    let shop = Workshop::new();
    let search = |cases, more: &[&str]| {
        shop.run("", &[&["fuzz", "--seed", "1", "--cases", cases], more].concat()).is(0, json!({}))
    };
    let first = search("200", &["--corpus", "kept"]);
    let kept = std::fs::read_dir(shop.path("kept")).unwrap().count();
    assert!(kept > 0 && first["added_to_corpus"] == kept, "{first}");
    assert_eq!(shop.text("", &["verify", "kept", "--invariants"]).code, 0);

    std::fs::write(shop.path("kept/stale.replay"), "not a replay").unwrap();
    let (resumed, afresh) = (search("1", &["--corpus", "kept"]), search("1", &[]));
    assert_eq!(resumed["recordings"], kept);
    let features = |searched: &serde_json::Value| searched["features"].as_u64().unwrap();
    assert!(features(&resumed) > 3 * features(&afresh), "{resumed}{afresh}");
    assert!(resumed["added_to_corpus"].as_u64() <= Some(1), "{resumed}");
}

#[test]
fn a_search_that_is_killed_leaves_its_corpus() {
    let shop = Workshop::new();
    let args = ["fuzz", "--seed", "1", "--seconds", "60", "--corpus", "kept", "--jobs", "1"];
    let mut search = shop.command("", &[&args[..], &["--step-timeout", "0"]].concat());
    let mut running = search.stdout(std::process::Stdio::null()).spawn().unwrap();
    let began = std::time::Instant::now();
    let is_replay =
        |file: std::fs::DirEntry| file.path().extension().is_some_and(|it| it == "replay");
    while !std::fs::read_dir(shop.path("kept")).is_ok_and(|files| files.flatten().any(is_replay)) {
        if began.elapsed().as_secs() > 40 {
            break;
        }
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    running.kill().unwrap();
    running.wait().unwrap();
    assert_eq!(shop.text("", &["verify", "kept", "--invariants"]).code, 0);
}

#[test]
fn two_builds_are_searched_for_a_match_that_they_play_differently() {
    let shop = marching();
    let against = |fault: &str| {
        let other = format!("FAULT={fault} '{PROGRAM}'");
        let args =
            ["fuzz", "--from", "a.replay", "--seed", "1", "--cases", "100", "--against", &other];
        shop.run("bare-kit", &args)
    };
    against("").is(0, json!({"cases": 100, "finds": []}));
    let found = json!({"finds/0/verdict": "builds-differ", "finds/0/stage": "attacks", "finds/0/after/commands": 1});
    let file = against("one-more-damage").is(1, found)["finds"][0]["file"].clone();
    shop.against("one-more-damage", file.as_str().unwrap(), &[])
        .is(1, json!({"verdict": "builds-differ"}));
    against("abort").is(1, json!({"finds/0/culprit": "right", "finds/0/after/commands": 2}));
    assert_eq!(shop.text("", &["fuzz", "--against", "false"]).code, 2);
}

#[test]
fn a_failure_that_does_not_repeat_is_saved() {
    for fault in ["panic-once", "abort-once"] {
        let shop = Workshop::new();
        let found = shop
            .run(fault, &["fuzz", "--seed", "1", "--cases", "500"])
            .is(1, json!({"finds/0/verdict": "nondeterministic"}));
        assert!(shop.path(found["finds"][0]["file"].as_str().unwrap()).exists());
    }
}

#[cfg(unix)]
#[test]
fn an_interrupted_shrink_keeps_the_smallest_match_so_far() {
    let shop = Workshop::new();
    let mut commands: Vec<_> = (1..390).map(|tick| (tick, json!("roll"))).collect();
    commands.extend([(100, json!("strike")), (390, json!({"heal": 0}))]);
    shop.record("overheal", "a.replay", &commands);
    let mut shrink =
        shop.command("overheal,slow", &["shrink", "a.replay", "-o", "b.replay", "--json"]);
    let running = shrink.stdout(std::process::Stdio::piped()).spawn().unwrap();
    while !shop.path("playing").exists() {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    let interrupt = format!("kill -INT {}", running.id());
    assert!(std::process::Command::new("sh").args(["-c", &interrupt]).status().unwrap().success());
    let printed = running.wait_with_output().unwrap().stdout;
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&printed).unwrap()["smallest"], false);
    shop.run("overheal", &["verify", "b.replay", "--invariants"])
        .is(1, json!({"invariant": "no-overheal"}));
}
