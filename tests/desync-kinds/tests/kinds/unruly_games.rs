//! Games that print, panic outside their step, or ignore what they are asked for.

use serde_json::{Value, json};

use crate::workshop::{PROGRAM, Workshop};

#[test]
fn what_a_game_prints_goes_to_standard_error() {
    let shop = Workshop::of_size(2, 20);
    shop.record("prints", "a.replay", &[(5, json!("strike"))]).is(0, json!({"ticks": 20}));
    let itself = format!("echo a banner; '{PROGRAM}'");
    for args in [
        &["verify", "a.replay"][..],
        &["audit", "a.replay"],
        &["bisect", "a.replay", "--against", &itself],
    ] {
        let ran = shop.run("prints", args);
        ran.is_clean();
        assert!(ran.err.contains("half a line"), "{}", ran.err);
    }
    shop.run("prints", &["state", "a.replay", "--tick", "3"]).is(0, json!({"tick": 3}));
    shop.run("prints", &["fuzz", "--cases", "2"]).is(0, json!({"cases": 2}));
}

#[test]
fn a_panic_outside_the_step_stops_only_its_own_file() {
    let shop = Workshop::of_size(13, 20);
    shop.record("", "a.replay", &[]);
    std::fs::write(shop.path("raid.toml"), "units = 2\nticks = 20").unwrap();
    shop.record("", "b.replay", &[]);
    for fault in ["panic-in-assets", "panic-in-state", "panic-in-checker", "panic-in-outcome"] {
        let lines = |args: &[&str]| -> Vec<Value> {
            let out = shop.run(fault, args).out;
            out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
        };
        let verified = lines(&["verify", ".", "--invariants"]);
        let verdicts: Vec<&Value> = verified.iter().map(|line| &line["verdict"]).collect();
        assert_eq!(verdicts, ["panicked", "in-sync"], "{fault}");
        assert_eq!(verified[0]["panic"]["message"], "unlucky");
        assert_eq!(lines(&["update", "."])[1]["updated"], false, "{fault}");
    }
}

#[test]
fn a_seed_or_a_swap_that_does_nothing_is_pointed_out() {
    let shop = Workshop::of_size(2, 20);
    let record = |more: &[&str]| {
        let ran =
            shop.text("", &[&["record", "raid.toml", "-o", "a.replay", "--force"], more].concat());
        assert_eq!(ran.code, 0);
        ran.err
    };
    assert_eq!(record(&[]), "");
    assert!(record(&["--seed", "5"]).contains("`--seed` changes nothing"));
    assert!(record(&["--swap-sides"]).contains("`--swap-sides` changes nothing"));
}
