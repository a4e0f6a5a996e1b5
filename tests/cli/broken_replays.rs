//! The ticks before a cut or before damage are still of use.

use serde_json::json;

use crate::folder::Folder;

/// `whole.replay`, and `a.replay` with its bytes changed from the middle of a late block.
fn broken(change: fn(&mut [u8])) -> Folder {
    let folder = Folder::new();
    folder.record("hunt -o whole.replay --ticks 600");
    let mut bytes = folder.read("whole.replay");
    let from = bytes.len() - 1500;
    change(&mut bytes[from..]);
    folder.write("a.replay", bytes);
    folder
}

fn assert_the_first_ticks_are_of_use(folder: &Folder, verdict: &str, code: i32) {
    let ticks =
        folder.run("info a.replay --json").lines(if code == 2 { 2 } else { 0 })[0]["ticks"].clone();
    assert!((90..600).contains(&ticks.as_u64().unwrap()));
    let itself = format!("'{}'", env!("CARGO_BIN_EXE_reenact"));
    for args in [
        &["verify", "a.replay"][..],
        &["audit", "a.replay"],
        &["bisect", "whole.replay", "a.replay"],
        &["bisect", "a.replay", "--against", &itself],
    ] {
        let report = folder.run_with("", &[args, &["--json"]].concat()).json(code);
        assert_eq!([&report["verdict"], &report["ticks"]], [&json!(verdict), &ticks], "{args:?}");
    }
    assert_eq!(folder.run("state a.replay --tick 89 --json").json(0)["tick"], 89);
    assert_eq!(folder.run("view a.replay -o a.html --json").json(0)["verdict"], verdict);
}

#[test]
fn a_file_that_ends_in_zeros_is_cut_short() {
    assert_the_first_ticks_are_of_use(&broken(|tail| tail.fill(0)), "cut-short", 3);
}

#[test]
fn a_damaged_file_keeps_its_verdict() {
    let folder = broken(|tail| tail[..8].fill(0xaa));
    assert_the_first_ticks_are_of_use(&folder, "damaged", 2);
    folder.run("state a.replay --tick 600").is_error(&["damaged"]);
    folder.run("update a.replay --discard-evidence").is_error(&["damaged"]);
}

#[test]
fn a_difference_before_the_damage_is_found() {
    let folder = broken(|tail| tail[0] ^= 1);
    folder.run("record hunt -o b.replay --ticks 600 --commands -");
    let report = folder.run("bisect a.replay b.replay --json").json(1);
    assert!(report["verdict"] == "commands-differ" && report["offset"].is_u64(), "{report}");
}
