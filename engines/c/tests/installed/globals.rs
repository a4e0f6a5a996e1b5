//! The C example, which allows one match in a process.

use crate::{Folder, failed_check};

fn recorded() -> Folder {
    let folder = Folder::new();
    folder.run("hunt a.replay && hunt b.replay 2");
    folder
}

#[test]
fn it_gets_verify_both_bisects_and_audit() {
    let folder = recorded();
    assert!(folder.run("hunt verify a.replay b.replay --invariants").contains("2 of 2 in sync"));
    assert_eq!(folder.json("hunt bisect a.replay b.replay")["verdict"], "commands-differ");
    assert_eq!(folder.json("hunt bisect a.replay --against hunt")["verdict"], "in-sync");
    assert!(folder.run("hunt audit a.replay").contains("10 of 10 checks ran"));

    let report = folder.json("HUNT_BUG=cache hunt audit a.replay");
    assert_eq!((failed_check(&report), &report["stage"]), ("restore", &"commands".into()));
    assert!(report["differences"][0]["path"].as_str().unwrap().ends_with("].health"));
}

#[test]
fn fuzz_finds_a_broken_invariant_a_crash_and_a_hang() {
    for (bug, verdict) in [("overkill", "invariant-broken"), ("crash", "crashed"), ("hang", "hung")]
    {
        let (folder, hunt) = (recorded(), format!("HUNT_BUG={bug} hunt"));
        folder.output(&format!(
            "{hunt} fuzz --from a.replay --seed 1 --cases 40 --step-timeout 2 -o finds"
        ));
        // The second file is played in another process than the first.
        let verify =
            format!("{hunt} verify a.replay finds/*.replay --invariants --step-timeout 2 --jobs 1");
        let said = String::from_utf8(folder.output(&verify).stdout).unwrap();
        assert!(
            said.contains(&format!(".replay: {verdict}: ")) && said.contains("1 of 2 in sync"),
            "{said}"
        );
    }
}

#[test]
fn two_builds_that_differ_give_their_stage_and_field() {
    let folder = recorded();
    folder.output("HUNT_BUG=overkill hunt fuzz --from a.replay --seed 1 --cases 40 -o finds");
    let report =
        folder.json("HUNT_BUG=overkill hunt bisect finds/*.replay --against 'HUNT_BUG= hunt'");
    assert_eq!(
        (&report["verdict"], &report["stage"]),
        (&"builds-differ".into(), &"commands".into())
    );
    assert_eq!(report["differences"][0]["right"], 0, "{report}");
}

#[test]
fn it_is_clean_under_valgrind() {
    let folder = Folder::new();
    folder.assert_clean_under_valgrind("hunt a.replay");
    folder.assert_clean_under_valgrind("hunt verify a.replay --invariants --step-timeout 0");
}
