//! `docs/your-game.md` does what it shows, when it is followed from an empty folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::folder::project;

#[expect(dead_code, reason = "this guide's blocks are taken in order, and not by language")]
#[path = "../guide/guide.rs"]
mod guide;

/// With the workspace's own settings, most dependencies need not be built again.
const PROFILE: &str = r#"
[profile.dev]
opt-level = 1
debug = "line-tables-only"
package = { "*" = { debug = false }, reenact = { opt-level = 0 }, brawl = { opt-level = 0 } }
"#;

/// Someone who does what the page says.
struct Reader {
    folder: PathBuf,
    /// The file that the text named last.
    file: PathBuf,
    /// For each `diff` block so far, its file and what that held before.
    changes: Vec<(PathBuf, String)>,
}

fn edit(file: &Path, change: impl FnOnce(&str) -> String) -> String {
    let old = fs::read_to_string(file).unwrap();
    let new = change(&old);
    assert_ne!(new, old, "a change to {} does not apply", file.display());
    fs::write(file, new).unwrap();
    old
}

impl Reader {
    fn read_text(&mut self, text: &str) {
        let text = text.replace('\n', " ");
        for (words, count) in [("Undo that change", 1), ("Undo both changes", 2)] {
            for _ in 0..count * text.matches(words).count() {
                let (file, old) = self.changes.pop().unwrap();
                fs::write(file, old).unwrap();
            }
        }
        let main = self.folder.join("src/main.rs");
        for code in text.split('`').skip(1).step_by(2) {
            if code.starts_with("src/") {
                self.file = self.folder.join(code);
            } else if code.starts_with("mod ") {
                edit(&main, |old| format!("{code}\n{old}"));
            } else if code.starts_with(".with_") {
                edit(&main, |old| old.replace("Kit::new()", &format!("Kit::new(){code}")));
            }
        }
    }

    fn apply(&mut self, diff: &str) {
        let [before, after] = ['+', '-'].map(|left_out| {
            let lines = diff.split_inclusive('\n').filter(|line| !line.starts_with(left_out));
            lines.map(|line| &line[1..]).collect::<String>()
        });
        let old = edit(&self.file, |old| old.replacen(&before, &after, 1));
        self.changes.push((self.file.clone(), old));
    }
}

#[test]
#[ignore = "it builds a project of its own a dozen times"]
fn the_tutorial_can_be_followed_word_for_word() {
    let page = fs::read_to_string(project("docs/your-game.md")).unwrap();
    let parts: Vec<&str> = page.split("```").collect();
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    let shell = |command: &mut Command| {
        command.env("REENACT", project("")).env("CARGO_TARGET_DIR", target);
    };
    let empty = tempfile::tempdir().unwrap();
    let folder = empty.path().join("brawl");
    let (first, rest) = parts[1].strip_prefix("console\n").unwrap().split_once('\n').unwrap();
    guide::follow(first, empty.path(), shell);
    guide::follow(rest, &folder, shell);
    fs::copy(project("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    edit(&folder.join("Cargo.toml"), |old| format!("{old}{PROFILE}"));
    std::os::unix::fs::symlink(target, folder.join("target")).unwrap();

    let mut reader = Reader { folder, file: PathBuf::new(), changes: Vec::new() };
    for pair in parts[2..].chunks_exact(2) {
        let (text, (language, block)) = (pair[0], pair[1].split_once('\n').unwrap());
        reader.read_text(text);
        match language {
            "rust" if text.contains("to the end of") => {
                edit(&reader.file, |old| format!("{old}\n{block}"));
            }
            "rust" => fs::write(&reader.file, block).unwrap(),
            "diff" => reader.apply(block),
            "console" => guide::follow(block, &reader.folder, shell),
            _ => panic!("nothing checks this `{language}` block:\n{block}"),
        }
    }
}
