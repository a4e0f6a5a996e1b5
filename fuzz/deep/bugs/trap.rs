//! Springs the one deep bug that `DEEP_BUG` names. `measure` copies this into each game.

use std::sync::LazyLock;

static PLANTED: LazyLock<String> = LazyLock::new(|| std::env::var("DEEP_BUG").unwrap_or_default());

pub(crate) fn is_planted(name: &str) -> bool {
    *PLANTED == name
}

/// Panics. With `DEEP_SIGNAL` it makes that file and waits instead, so that the clock stops at
/// the find and no search is charged for shrinking.
pub(crate) fn spring() {
    let Ok(signal) = std::env::var("DEEP_SIGNAL") else { panic!("deep bug {}", *PLANTED) };
    std::fs::write(signal, "").expect("the folder exists");
    loop {
        std::thread::park();
    }
}
