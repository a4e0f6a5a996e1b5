//! Games that never return from a step, or end the process in one.

use serde_json::{Value, json};

use crate::workshop::Workshop;

const FAULTS: [(&str, &str); 4] =
    [("hang", "hung"), ("abort", "crashed"), ("stack-overflow", "crashed"), ("exit", "crashed")];
const PATIENCE: &str = "--step-timeout=1";

/// Each fault strikes `fatal.replay` at tick 7, and spares the files around it.
fn workshop() -> Workshop {
    let shop = Workshop::of_size(3, 20);
    let commands =
        [(2, json!("roll")), (3, json!({"gate": {"open": false}})), (7, json!("freeze"))];
    shop.record("", "fatal.replay", &commands);
    for sound in ["a.replay", "z.replay"] {
        shop.record("", sound, &commands[..2]);
    }
    shop
}

#[test]
fn verify_and_audit_name_the_tick() {
    let shop = workshop();
    for (fault, verdict) in FAULTS {
        for command in ["verify", "audit"] {
            shop.run(fault, &[command, "fatal.replay", PATIENCE])
                .is(1, json!({"verdict": verdict, "tick": 7}));
        }
    }
}

#[test]
fn a_page_shows_the_match_up_to_that_tick() {
    let shop = workshop();
    for (fault, verdict) in &FAULTS[..2] {
        let view = ["view", "fatal.replay", "-o", "a.html", "--force", PATIENCE];
        let page = shop.run(fault, &view).is(0, json!({"verdict": verdict, "opens_at": 7}));
        assert!(page["states"].as_u64() >= Some(7), "{page}");
    }
}

#[test]
fn such_files_do_not_stop_a_folder() {
    let shop = workshop();
    std::fs::copy(shop.path("fatal.replay"), shop.path("m.replay")).unwrap();
    for (fault, verdict) in &FAULTS[..2] {
        let ran = shop.run(fault, &["verify", ".", PATIENCE]);
        let read = |line| serde_json::from_str::<Value>(line).unwrap()["verdict"].clone();
        let verdicts: Vec<Value> = ran.out.lines().map(read).collect();
        assert_eq!(verdicts, ["in-sync", verdict, verdict, "in-sync"]);
        assert_eq!(ran.code, 1);
    }
}

#[test]
fn a_crash_that_does_not_repeat_is_not_passed_over() {
    workshop()
        .run("abort-once", &["verify", "fatal.replay"])
        .is(1, json!({"verdict": "nondeterministic"}));
}

#[test]
fn each_is_found_and_shrunk_to_a_replay_that_ends_with_the_fatal_commands() {
    let shop = workshop();
    for (fault, verdict) in &FAULTS[..3] {
        let expected =
            json!({"finds/0/verdict": verdict, "finds/0/after/commands": 2, "finds/1": null});
        let found = shop.run(fault, &["fuzz", "--seed", "1", PATIENCE]).is(1, expected);
        let file = found["finds"][0]["file"].as_str().unwrap();
        let ending = reenact::Replay::open(shop.path(file)).unwrap().ending().clone();
        assert!(matches!(ending, reenact::Ending::Unfinished { tick: 1, .. }), "{ending:?}");
        shop.run(fault, &["verify", file, PATIENCE]).is(1, json!({"verdict": verdict, "tick": 1}));
    }
}

#[test]
fn the_search_goes_on_after_a_crash_and_gives_one_result_on_any_number_of_cores() {
    let shop = workshop();
    let search = |jobs| {
        let args = ["fuzz", "--seed", "2", "--cases", "100", "--keep-going", "--jobs", jobs];
        shop.run("abort,overheal", &args).is(1, json!({"cases": 100}))
    };
    let found = search("1");
    let finds = found["finds"].as_array().unwrap();
    let mut verdicts: Vec<&str> = finds.iter().map(|it| it["verdict"].as_str().unwrap()).collect();
    verdicts.sort_unstable();
    assert_eq!(verdicts, ["crashed", "invariant-broken"]);
    assert_eq!(search("3"), found);
}

#[test]
fn shrink_takes_a_replay_that_hangs_or_crashes() {
    let shop = workshop();
    for (fault, verdict) in &FAULTS[..2] {
        shop.run(fault, &["shrink", "fatal.replay", "-o", "small", "--force", PATIENCE])
            .is(0, json!({"verdict": verdict, "after/ticks": 1, "after/commands": 2}));
    }
}

#[test]
fn a_recording_that_such_a_step_ends_keeps_it_and_verify_reproduces_it() {
    let shop = workshop();
    for (fault, verdict) in FAULTS {
        let args = ["record", "raid.toml", "--commands", "fatal.jsonl", "-o", fault];
        std::fs::write(shop.path("fatal.jsonl"), shop.text("", &["export", "fatal.replay"]).out)
            .unwrap();
        let mut recording =
            shop.command(fault, &args).stderr(std::process::Stdio::null()).spawn().unwrap();
        while fault == "hang" && !shop.text("", &["info", fault]).out.contains("step of tick 7") {}
        (fault == "hang").then(|| recording.kill().unwrap());
        recording.wait().unwrap();
        shop.run(fault, &["verify", fault, PATIENCE]).is(1, json!({"verdict": verdict, "tick": 7}));
        shop.run("", &["verify", fault]).is(3, json!({"verdict": "cut-short", "ticks": 6}));
    }
}
