//! Follows a guide in `docs/`: its listings are saved as files, and its sessions are run.

use std::path::Path;
use std::process::Command;

/// The text of each fenced block in this language.
pub fn blocks<'a>(guide: &'a str, language: &str) -> Vec<&'a str> {
    let fenced = guide.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

/// Runs each `$` line in `folder`, and requires the lines after it in what it prints. `…` stands for
/// any text.
pub fn follow(session: &str, folder: &Path, shell: impl Fn(&mut Command)) {
    for step in format!("\n{session}").split("\n$ ").skip(1) {
        let (line, expected) = step.split_once('\n').unwrap_or((step, ""));
        let mut command = Command::new("bash");
        shell(command.args(["-c", &format!("({line}) 2>&1")]).current_dir(folder));
        let output = command.output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        // A finding gives the exit code 1, and an error 2.
        let is_finding = output.status.code() == Some(1) && expected.contains(": ");
        assert!(output.status.success() || is_finding, "`{line}` failed:\n{printed}");
        let mut rest = &*printed;
        for part in expected.split('…').map(|part| part.trim_matches('\n')) {
            let (_, after) = rest
                .split_once(part)
                .unwrap_or_else(|| panic!("`{line}` lacks {part:?}:\n{printed}"));
            rest = after;
        }
    }
}
