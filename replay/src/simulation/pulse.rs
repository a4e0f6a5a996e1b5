//! Shows a watchdog which call into the game a thread is in, so that a hang or a crash has a tick.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use serde::{Deserialize, Serialize};

/// A call into a game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Call {
    pub(crate) tick: u32,
    /// Whether it is the step, rather than a check, an observer or the like.
    pub(crate) is_step: bool,
}

/// Only its own thread writes to it, so a call costs a few plain stores.
#[derive(Default)]
pub(crate) struct Pulse {
    /// Rises as each call starts and ends.
    beats: AtomicU64,
    /// The call under way, or 0.
    call: AtomicU64,
    /// Is told of each call before it is made.
    trace: Option<Box<dyn Fn(Call) + Send + Sync>>,
}

thread_local! {
    static PULSE: RefCell<Option<Arc<Pulse>>> = const { RefCell::new(None) };
}

#[cfg(feature = "cli")]
impl Pulse {
    pub(crate) fn traced(trace: impl Fn(Call) + Send + Sync + 'static) -> Self {
        Self { trace: Some(Box::new(trace)), ..Self::default() }
    }

    /// The call under way, with a number that no other call has.
    pub(crate) fn read(&self) -> Option<(u64, Call)> {
        let call = self.call.load(Relaxed);
        let beat = self.beats.load(Relaxed);
        (call != 0).then_some((beat, Call { tick: (call >> 2) as u32, is_step: call & 2 != 0 }))
    }
}

/// Runs `work` with this thread's calls shown on `pulse`, or on nothing.
pub(crate) fn with_pulse<T>(pulse: Option<Arc<Pulse>>, work: impl FnOnce() -> T) -> T {
    let outer = PULSE.replace(pulse);
    let result = work();
    PULSE.set(outer);
    result
}

/// Runs `work`, which must not unwind, as `call`.
pub(super) fn during<T>(call: Call, work: impl FnOnce() -> T) -> T {
    let outer = show(u64::from(call.tick) << 2 | u64::from(call.is_step) << 1 | 1, Some(call));
    let result = work();
    show(outer, None);
    result
}

fn show(bits: u64, started: Option<Call>) -> u64 {
    PULSE.with_borrow(|pulse| {
        let Some(pulse) = pulse else { return 0 };
        if let Some((trace, call)) = pulse.trace.as_ref().zip(started) {
            trace(call);
        }
        let before = pulse.call.load(Relaxed);
        pulse.beats.store(pulse.beats.load(Relaxed) + 1, Relaxed);
        pulse.call.store(bits, Relaxed);
        before
    })
}
