//! Golden replays across changes of rules and data: `verify`'s flags, and `update`.

use serde_json::json;

use crate::workshop::Workshop;

fn with_a_strike() -> Workshop {
    let shop = Workshop::new();
    shop.record("", "a.replay", &[(20, json!({"heal": 1})), (40, json!("strike"))]);
    shop
}

#[test]
fn update_accepts_a_change_and_says_what_it_did() {
    let shop = with_a_strike();
    let before = std::fs::read(shop.path("a.replay")).unwrap();
    shop.run("", &["update", "a.replay"]).is(0, json!({"updated": false}));
    assert_eq!(std::fs::read(shop.path("a.replay")).unwrap(), before);

    let changed = "one-more-damage,strict-healing";
    let expected = json!({
        "updated": true, "tick": 40, "outcome_changed/before/health": 6393, "outcome_changed/after/health": 6392,
        "newly_refused": [{"tick": 20, "commands": [{"heal": 1}]}],
    });
    shop.run(changed, &["update", "."]).is(0, expected);
    shop.run(changed, &["verify", "a.replay"]).is_clean();
}

#[test]
fn current_content_plays_with_todays_data() {
    let shop = with_a_strike();
    shop.run("", &["verify", "a.replay", "--current-content"]).is_clean();
    let expected = json!({"verdict": "setup-differs", "differences": [{"path": "damage", "left": 7, "right": 9}]});
    shop.run("changed-statistic", &["verify", "a.replay", "--current-content"]).is(1, expected);
    shop.run("changed-statistic", &["update", "a.replay"]).is(0, json!({"updated": false}));
    shop.run("changed-statistic", &["update", "a.replay", "--current-content"])
        .is(0, json!({"updated": true}));
    shop.run("changed-statistic", &["verify", "a.replay", "--current-content"]).is_clean();
}

#[test]
fn update_keeps_evidence_and_never_writes_a_replay_that_cannot_pass() {
    let shop = with_a_strike();
    let whole = std::fs::read(shop.path("a.replay")).unwrap();
    std::fs::write(shop.path("cut.replay"), &whole[..whole.len() - 1]).unwrap();
    shop.record("panic", "panic.replay", &[(9, json!({"heal": 999}))]);
    let setup = desync_kinds::Setup { units: 1, damage: 1 };
    let game: desync_kinds::Raid = reenact::Game::new(&setup).unwrap();
    let file = std::fs::File::create(shop.path("desync.replay")).unwrap();
    reenact::Recorder::start(file, &setup, &game).unwrap().report_desync("bob").unwrap();
    shop.record("", "flaky.replay", &vec![(9, json!("strike")); 8]);

    for (file, cause) in [
        ("cut.replay", "is cut short"),
        ("panic.replay", "ends in a panic"),
        ("desync.replay", "holds a desync"),
        ("flaky.replay", "nondeterministic"),
    ] {
        let before = std::fs::read(shop.path(file)).unwrap();
        let ran = shop.text("hash-order", &["update", file]);
        assert!(ran.code == 2 && ran.err.contains(cause), "{}", ran.err);
        assert_eq!(std::fs::read(shop.path(file)).unwrap(), before);
    }
    assert_eq!(shop.text("", &["update", "panic.replay", "--discard-evidence"]).code, 0);
    shop.run("", &["verify", "panic.replay"]).is(0, json!({"ticks": 9}));
}

#[test]
fn git_bisect_gets_good_bad_and_skip() {
    let shop = with_a_strike();
    shop.record("", "quiet.replay", &[]);
    shop.record("", "unreadable.replay", &[(3, json!("pray"))]);
    for (fault, file, code) in [
        ("", "a.replay", 0),
        ("sort-ties", "a.replay", 1),
        ("new-rules", "a.replay", 1),
        ("new-rules", "quiet.replay", 0),
        ("new-commands", "unreadable.replay", 125),
        ("", "missing.replay", 125),
    ] {
        assert_eq!(
            shop.text(fault, &["verify", file, "--git-bisect"]).code,
            code,
            "{fault} {file}"
        );
    }
}

#[test]
fn git_bisect_skips_a_commit_on_a_usage_or_an_output_error() {
    let shop = with_a_strike();
    for more in [&["--no-such-flag"][..], &["--junit", "nowhere/report.xml"], &["--jobs", "0"]] {
        let ran = shop.text("", &[&["verify", "a.replay", "--git-bisect"], more].concat());
        assert_eq!(ran.code, 125, "{more:?}");
    }
    #[cfg(target_os = "linux")]
    for (more, out) in [(&[][..], "/dev/full"), (&["--junit", "/dev/full", "--force"], "/dev/null")]
    {
        let mut verify =
            shop.command("", &[&["verify", "a.replay", "--git-bisect"], more].concat());
        let ran = verify.stdout(std::fs::File::create(out).unwrap()).output().unwrap();
        assert_eq!(ran.status.code(), Some(125), "{more:?}");
    }
}

/// Each commit is a program that starts the game with a fault or none, or does not compile.
#[cfg(unix)]
#[test]
#[ignore = "needs git"]
fn the_documented_git_bisect_recipe_passes_over_a_commit_that_does_not_compile() {
    let (shop, program) = (with_a_strike(), crate::workshop::PROGRAM);
    let shell = |script: &str| {
        let mut shell = std::process::Command::new("sh");
        shell.args(["-ec", script]).current_dir(shop.path("game")).env_remove("CARGO_TARGET_DIR");
        String::from_utf8(shell.output().unwrap().stdout).unwrap()
    };
    std::fs::create_dir_all(shop.path("game/src")).unwrap();
    std::fs::write(shop.path("game/Cargo.toml"), "[package]\nname = 'game'\n[workspace]").unwrap();
    shell("git init -q; git config user.name test; git config user.email test@example.org");
    let [sound, faulty] = [r#""""#, r#""sort-ties""#];
    for (number, fault) in [sound, sound, "broken", sound, faulty, faulty].iter().enumerate() {
        let main = format!(
            "// {number}\nfn main() {{ std::process::exit(std::process::Command::new({program:?})\
             .env(\"FAULT\", {fault}).args(std::env::args().skip(1)).status().unwrap().code().unwrap()) }}"
        );
        std::fs::write(shop.path("game/src/main.rs"), main).unwrap();
        shell(&format!("git add Cargo.toml src; git commit -qm 'commit {number}'"));
    }
    let page = include_str!("../../../../docs/desyncs.md");
    let recipe = page[page.find("git bisect run ").unwrap()..].split(['`', '\n']).next().unwrap();
    let recipe = recipe.replace("FILE", "../a.replay");
    let log = shell(&format!("git bisect start HEAD HEAD~5; {recipe}; git bisect log"));
    assert!(log.contains("# skip: ") && log.trim_end().ends_with("] commit 4"), "{log}");
}

#[test]
fn update_never_lowers_a_rules_version() {
    let shop = Workshop::new();
    shop.record("new-rules", "a.replay", &[(40, json!("strike"))]);
    let before = std::fs::read(shop.path("a.replay")).unwrap();
    let ran = shop.text("", &["update", "a.replay"]);
    assert!(ran.code == 2 && ran.err.contains("rules version 2"), "{}", ran.err);
    assert_eq!(std::fs::read(shop.path("a.replay")).unwrap(), before);
}

#[test]
fn update_keeps_the_keyframe_spacing() {
    let shop = Workshop::of_size(2, 4000);
    for every in ["0", "7", "1500", "3600"] {
        shop.run(
            "",
            &["record", "raid.toml", "-o", "a.replay", "--force", "--keyframe-every", every],
        );
        let stored = || shop.run("", &["info", "a.replay"]).json()["stored_ticks"].clone();
        let before = stored();
        shop.run("new-rules", &["update", "a.replay"]).is(0, json!({"updated": true}));
        assert_eq!(stored(), before);
    }
}

/// Permissions do not stop root, so the folder's time stands in for a read-only disk.
#[cfg(unix)]
#[test]
fn update_writes_nothing_when_nothing_changes() {
    let shop = with_a_strike();
    let (folder, long_ago) = (std::fs::File::open(shop.path("")).unwrap(), std::time::UNIX_EPOCH);
    folder.set_modified(long_ago).unwrap();
    shop.run("", &["update", "a.replay"]).is(0, json!({"updated": false}));
    assert_eq!(folder.metadata().unwrap().modified().unwrap(), long_ago);
}

#[test]
fn a_new_field_does_not_hide_a_change_to_the_others() {
    let shop = Workshop::new();
    shop.record("", "a.replay", &[(100, json!("strike"))]);
    let before = std::fs::read(shop.path("a.replay")).unwrap();
    let dry_run = |fault| shop.text(fault, &["update", "a.replay", "--dry-run"]).out;
    let only_new = dry_run("new-fields");
    assert!(only_new.contains("would be updated; only `extra.motto` is new"), "{only_new}");
    assert!(only_new.contains("1 of 1 file would be updated, and 0 outcomes would change"));
    let also = dry_run("new-fields,one-more-damage");
    assert!(
        also.contains("differ at tick 180, having agreed at tick 90: `units[].health`"),
        "{also}"
    );
    assert!(also.contains("1 outcome would change"), "{also}");
    assert_eq!(std::fs::read(shop.path("a.replay")).unwrap(), before);
}
