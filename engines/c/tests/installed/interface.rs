//! Programs that try the interface itself, built with pkg-config and with warnings as errors.

use reenact::{Ending, Replay, Verdict};
use serde_json::json;

use crate::{Folder, HERE};

fn built(compiler: &str, source: &str) -> Folder {
    let folder = Folder::new();
    let flags = "-g -Wall -Wextra -Wno-unused-parameter -pedantic -Werror $(pkg-config --cflags --libs reenact)";
    folder.run(&format!("{compiler} '{HERE}/tests/installed/{source}' -o program {flags}"));
    folder
}

#[test]
fn misuse_gives_a_code_and_a_message_and_keeps_the_ticks_so_far() {
    let folder = built("cc -std=c99", "misuse.c");
    folder.assert_clean_under_valgrind("./program");
    let replay = Replay::open(folder.0.path().join("stopped.replay")).unwrap();
    assert_eq!(replay.last_tick(), 2);
    assert!(!matches!(replay.ending(), Ending::Complete { .. }));
}

#[test]
fn checksums_rollbacks_and_late_joins_work_and_the_files_need_no_game() {
    let folder = built("cc -std=c99", "peers.c");
    folder.run("./program");
    for name in ["host", "guesser", "joiner"] {
        assert_eq!(folder.json(&format!("./program verify {name}.replay"))["verdict"], "in-sync");
    }
    let open = |name: &str| Replay::open(folder.0.path().join(format!("{name}.replay"))).unwrap();
    assert_eq!((open("guesser").rollbacks().count, open("joiner").start_tick()), (10, 20));
    assert_eq!(open("host").outcome().unwrap().winner.as_deref(), Some("host"));
    assert_eq!(open("host").hash(), open("guesser").hash());
    assert_eq!(
        reenact::bisect(&open("host"), &open("joiner"), None).unwrap().verdict,
        Verdict::InSync
    );

    let report = reenact::bisect(&open("host"), &open("cheater"), None).unwrap();
    assert_eq!((report.tick, report.differences[0].path.as_str()), (Some(33), "sum"));
    assert_eq!(report.differences_tick, None);
    assert!(folder.run("./program audit host.replay").contains("passed   rollback"));
}

#[test]
fn one_visit_function_writes_and_reads_each_cpp_type() {
    let folder = built("c++ -std=c++11", "types.cpp");
    folder.run("./program");
    assert_eq!(
        folder.json("./program state a.replay --tick 2"),
        json!({
            "units": [{"id": 7, "name": "Zoë", "side": "red", "alive": true}, {"id": 8, "name": [255], "side": 5, "alive": false}],
            "cells": [{"id": 1, "heat": 0.5, "wet": false}, {"id": 2, "heat": 1.5, "wet": true}, {"id": 3, "heat": 2.5, "wet": true}],
            "scores": [{"id": "a", "value": [1, 2, 1, 2]}],
            "grid": [[1, 2], [3, 4]],
            "flags": [true, false],
            "letter": 200,
        })
    );
    // Restoring at every tick reads all of that back.
    assert!(folder.run("./program audit a.replay").contains("passed   restore"));
    let fuzzed = folder.json("./program fuzz --from a.replay --seed 1 --cases 100 -o finds");
    assert!(fuzzed["finds"] == json!([]) && fuzzed["commands"].as_u64() > Some(100), "{fuzzed}");

    let refused = folder.output("NARROW=1 ./program verify a.replay");
    let said = String::from_utf8(refused.stderr).unwrap();
    assert!(
        said.contains("`commands[].numbers` cannot be read: it has 2 items, and room for 1"),
        "{said}"
    );
    folder.assert_clean_under_valgrind("./program audit a.replay --step-timeout 0");
}
