//! The battle's balance fixtures hold, as `reenact balance` judges them.

use assert_cmd::Command;
use serde_json::Value;

const FIXTURES: [&str; 8] = [
    "archers-fell-elephant",
    "cavalry-overrun-archers",
    "commander-alone",
    "infantry-wreck-engines",
    "mirror-swordsmen",
    "rome-meets-carthage",
    "spears-hold-cavalry",
    "swords-beat-spears",
];

#[test]
fn every_fixture_holds_with_at_most_a_tenth_of_timeouts() {
    let run = Command::new(env!("CARGO_BIN_EXE_reenact"))
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .args(["balance", "--json"])
        .args(FIXTURES.map(|name| format!("corpus/scenarios/{name}.toml")))
        .assert()
        .success();
    let output = String::from_utf8_lossy(&run.get_output().stdout);
    assert_eq!(output.lines().count(), FIXTURES.len());
    for line in output.lines() {
        let report: Value = serde_json::from_str(line).unwrap();
        assert!(report["timeout_rate"].as_f64().unwrap() <= 0.1, "{line}");
    }
}
