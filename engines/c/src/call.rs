//! What a callback reports while it runs. It goes by the thread, so that a game need not pass a
//! handle down to its rules, and outside the tools it goes nowhere.

use std::cell::RefCell;

use reenact::{Canvas, Error, Packed, Panic, Result};

use crate::live::StateWriter;

#[derive(Default)]
pub(crate) struct Call {
    pub(crate) failure: Option<String>,
    pub(crate) refusals: u32,
    pub(crate) events: Vec<String>,
    /// The first broken invariant's name, and its message.
    pub(crate) broken: Option<(String, String)>,
    pub(crate) canvas: Option<Canvas>,
    /// What writes the state at each stage's end, if that is wanted.
    pub(crate) writer: Option<Box<StateWriter>>,
    pub(crate) stages: Vec<(String, Result<Packed>)>,
}

thread_local! {
    static CALL: RefCell<Option<Call>> = const { RefCell::new(None) };
}

/// The tools treat it as they do a Rust game's panic.
pub(crate) fn failure(message: String) -> Error {
    Error::Panicked { tick: 0, panic: Panic { message, location: String::new() } }
}

impl Call {
    /// Runs a callback, and takes what it reports.
    pub(crate) fn run<T>(&mut self, callback: impl FnOnce() -> T) -> Result<T> {
        let outer = CALL.replace(Some(std::mem::take(self)));
        let result = callback();
        *self = CALL.replace(outer).unwrap_or_default();
        self.failure.take().map_or(Ok(result), |message| Err(failure(message)))
    }
}

/// Runs a callback that has nothing to report but a failure.
pub(crate) fn run<T>(callback: impl FnOnce() -> T) -> Result<T> {
    Call::default().run(callback)
}

/// Does nothing unless a callback is under way on this thread.
pub(crate) fn report<T>(work: impl FnOnce(&mut Call) -> T) -> Option<T> {
    CALL.try_with(|call| call.borrow_mut().as_mut().map(work)).ok().flatten()
}

pub(crate) fn end_stage(name: impl FnOnce() -> String) {
    // The writer is taken out, as writing the state is a callback within this one.
    if let Some(mut writer) = report(|call| call.writer.take()).flatten() {
        let stage = (name(), crate::status::shielded(|| writer.pack()));
        report(|call| {
            call.stages.push(stage);
            call.writer = Some(writer);
        });
    }
}
