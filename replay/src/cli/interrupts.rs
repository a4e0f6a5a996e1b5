//! Holds Ctrl-C back for the moment in which a temporary file has a name.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

#[derive(Default)]
struct Gate {
    /// Whether a signal ends the process at once, as it would without us.
    is_open: Arc<AtomicBool>,
    /// The signal that has come, or 0.
    waiting: Arc<AtomicUsize>,
}

static GATE: LazyLock<Mutex<Gate>> = LazyLock::new(|| {
    let gate = Gate::default();
    for signal in [SIGINT, SIGTERM] {
        // If this fails, the signal acts at once and may leave a temporary file.
        let _ = flag::register_usize(signal, gate.waiting.clone(), signal as usize);
        let _ = flag::register_conditional_default(signal, gate.is_open.clone());
    }
    Mutex::new(gate)
});

/// Runs `work`, and only then lets a signal that came meanwhile end the process.
pub(super) fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    let gate = GATE.lock().unwrap_or_else(PoisonError::into_inner);
    gate.is_open.store(false, SeqCst);
    let result = work();
    gate.is_open.store(true, SeqCst);
    if let signal @ 1.. = gate.waiting.load(SeqCst) {
        let _ = signal_hook::low_level::emulate_default_handler(signal as i32);
    }
    result
}
