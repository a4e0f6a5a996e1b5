//! The invariants call none of the code that they judge.

use std::path::Path;

/// The rules' modules, and the questions that their types answer for them.
const FORBIDDEN: &[&str] = &[
    "crate::rules",
    "crate::stages",
    "crate::space",
    ".roster",
    ".obstacles",
    ".scratch",
    "EXCHANGE",
    "hold_damage",
    "height_at",
    ".stands_fast()",
    ".is_formed()",
    ".is_locked()",
    ".is_panicking()",
    ".is_chase()",
    ".intent()",
    ".is_missile()",
    ".blocks()",
    "kind.is_",
];

fn search(path: &Path) -> usize {
    if path.is_dir() {
        return path.read_dir().unwrap().map(|entry| search(&entry.unwrap().path())).sum();
    }
    let source = std::fs::read_to_string(path).unwrap();
    assert_eq!(FORBIDDEN.iter().find(|it| source.contains(*it)), None, "in {}", path.display());
    1
}

#[test]
fn the_checks_share_only_the_figures_with_the_rules() {
    assert!(search(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/invariants")) > 30);
}
