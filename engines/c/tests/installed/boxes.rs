//! The C++ example, on Box2D.

use crate::{Folder, failed_check};

fn recorded() -> Folder {
    let folder = Folder::new();
    folder.run("boxes a.replay");
    folder
}

#[test]
fn builds_that_differ_in_fp_contract_give_the_tick_the_field_its_ulps_and_the_line() {
    let report = recorded().json("boxes bisect a.replay --against boxes-fused --blame");
    // The match's one blast is at tick 40.
    assert_eq!(
        (&report["verdict"], &report["tick"]),
        (&"builds-differ".into(), &40.into()),
        "{report}"
    );
    let first = &report["differences"][0];
    assert!(first["path"].as_str().unwrap().contains("].velocity."), "{report}");
    assert!(first["note"].as_str().unwrap().contains("ULP"), "{report}");
    assert!(
        report["blame"]["right"]["text"].as_str().unwrap().contains("SetLinearVelocity"),
        "{report}"
    );
}

#[test]
fn audit_finds_what_a_restore_from_positions_and_velocities_loses() {
    let folder = recorded();
    assert_eq!(folder.json("boxes audit a.replay")["verdict"], "in-sync");
    let report = folder.json("BOXES_RESTORE=1 boxes audit a.replay");
    assert_eq!((failed_check(&report), &report["stage"]), ("restore", &"physics".into()));
}

#[test]
fn blame_names_the_line_of_a_planted_bug() {
    let report =
        Folder::new().json("export BOXES_BUG=streak; boxes a.replay; boxes audit a.replay --blame");
    let write = &report["blame"]["left"];
    assert_eq!(
        (&report["blame"]["path"], &write["text"]),
        (&"score".into(), &"score += 10 + bonus;".into())
    );
    assert_eq!(write["function"], "Yard::count_fallen()");
}

#[test]
fn blame_refuses_a_field_that_a_getter_has_copied() {
    let said = recorded().output("boxes blame a.replay 'boxes[1].angle' --tick 50").stderr;
    assert!(String::from_utf8(said).unwrap().contains("from a copy in a local variable"));
}

#[test]
fn fuzz_finds_and_shrinks_a_crash_and_an_exception_in_a_command_that_was_never_recorded() {
    for (bug, verdict, cause) in
        [("crash", "crashed", "SIGSEGV"), ("throw", "panicked", "smashed too soon")]
    {
        let folder = recorded();
        folder.output(&format!(
            "BOXES_BUG={bug} boxes fuzz --from a.replay --seed 1 --cases 50 -o finds"
        ));
        let commands = folder.run("boxes export finds/*.replay");
        assert!(commands.lines().count() <= 2 && commands.contains("\"smash\""), "{commands}");
        let report = folder.json(&format!("BOXES_BUG={bug} boxes verify finds/*.replay"));
        assert_eq!((&report["verdict"], &report["tick"]), (&verdict.into(), &1.into()));
        assert!(report["summary"].as_str().unwrap().contains(cause), "{report}");
    }
}

#[test]
fn it_has_a_picture_and_events() {
    let folder = recorded();
    assert!(folder.run("boxes view a.replay -o a.html").contains("241 pictures"));
    assert!(folder.run("boxes export a.replay --events").contains("falls off."));
}

#[test]
fn it_is_clean_under_valgrind() {
    let folder = Folder::new();
    folder.assert_clean_under_valgrind("boxes a.replay");
    folder.assert_clean_under_valgrind("boxes verify a.replay --step-timeout 0");
}
