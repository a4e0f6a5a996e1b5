//! The command that the README shows.

#[test]
fn the_desync_is_traced_to_its_stage_and_its_line() {
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_desync")).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    let verdict =
        "nondeterministic: this build disagrees with itself at tick 2300, in stage `shooting`";
    assert!(text.starts_with(verdict), "{text}");
    assert!(text.contains("src/game.rs:") && text.contains("nearest.health = "), "{text}");
}
