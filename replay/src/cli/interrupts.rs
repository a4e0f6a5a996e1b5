//! Holds Ctrl-C back while a temporary file has a name, or while a search winds up.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::locks::lock;

#[derive(Default)]
struct Gate {
    /// Whether a signal ends the process at once, as it would without us.
    is_open: Arc<AtomicBool>,
    is_deferred: bool,
}

/// The signal that has come, or 0.
static WAITING: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

static GATE: LazyLock<Mutex<Gate>> = LazyLock::new(|| {
    let gate = Gate::default();
    for signal in [SIGINT, SIGTERM] {
        // If this fails, the signal acts at once and may leave a temporary file.
        let _ = flag::register_usize(signal, WAITING.clone(), signal as usize);
        let _ = flag::register_conditional_default(signal, gate.is_open.clone());
    }
    Mutex::new(gate)
});

/// Runs `work`, and only then lets a signal that came meanwhile end the process.
pub(super) fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    let gate = gate();
    gate.is_open.store(false, SeqCst);
    let result = work();
    if !gate.is_deferred {
        gate.open();
    }
    result
}

/// Holds signals back until [`resume`], for a command that asks [`has_come`] and winds up.
pub(super) fn defer() {
    let mut gate = gate();
    gate.is_deferred = true;
    gate.is_open.store(false, SeqCst);
}

pub(super) fn has_come() -> bool {
    WAITING.load(SeqCst) != 0
}

/// Lets a signal that has come end the process, so that a shell or a CI job sees it as stopped.
pub(super) fn resume() {
    let mut gate = gate();
    gate.is_deferred = false;
    gate.open();
}

fn gate() -> MutexGuard<'static, Gate> {
    lock(&GATE)
}

impl Gate {
    fn open(&self) {
        self.is_open.store(true, SeqCst);
        if let signal @ 1.. = WAITING.load(SeqCst) {
            let _ = signal_hook::low_level::emulate_default_handler(signal as i32);
        }
    }
}
