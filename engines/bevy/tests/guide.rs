//! `docs/bevy.md` does what it shows.

#[path = "../../../tests/guide/guide.rs"]
mod guide;

use std::path::Path;
use std::process::Command;

#[test]
fn the_guide_goes_from_an_empty_folder_to_a_named_desync() {
    let (text, here) =
        (include_str!("../../../docs/bevy.md"), Path::new(env!("CARGO_MANIFEST_DIR")));
    let (folder, sessions) = (tempfile::tempdir().unwrap(), guide::blocks(text, "console"));
    let shell = |command: &mut Command| {
        command.env("REENACT", here.join("../..")).env("CARGO_TARGET_DIR", here.join("target"));
    };
    let (first, rest) = sessions[0].split_once('\n').unwrap();
    let project = folder.path().join("duel");
    guide::follow(first, folder.path(), shell);
    guide::follow(rest, &project, shell);
    std::fs::write(project.join("src/main.rs"), guide::blocks(text, "rust").join("\n")).unwrap();

    // With this crate's versions and profile, Bevy need not be built again.
    std::fs::copy(here.join("Cargo.lock"), project.join("Cargo.lock")).unwrap();
    let manifest = std::fs::read_to_string(project.join("Cargo.toml")).unwrap();
    let profile = "[profile.dev.package.\"*\"]\ndebug = false\n";
    std::fs::write(project.join("Cargo.toml"), manifest + profile).unwrap();
    guide::follow(sessions[1], &project, shell);
}
