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
