//! The calls that a game's own loop makes.

use std::ffi::{c_char, c_void};
use std::path::PathBuf;

use reenact::{Checksum, Outcome, RecordOptions, Result};

use super::callbacks::{Callbacks, Handle, Table};
use super::memory::{Name, slice};
use crate::recorder::Recorder;
use crate::status::{self, Status, misuse, status_of};

/// The most bytes that a checksum takes.
pub const REENACT_CHECKSUM_SIZE: usize = 36;

/// Settings for a recording. Zeros are the defaults.
#[repr(C)]
pub struct Options {
    /// What all peers know the match by, such as the lobby's id. `triage` pairs files by it.
    match_id: *const c_char,
    /// For a late join or a loaded game: the tick whose state the match has now.
    starting_at: u32,
}

/// The message of this thread's last error. It lasts until the next.
#[unsafe(no_mangle)]
pub extern "C" fn reenact_error() -> *const c_char {
    status::message()
}

fn with(recorder: Option<&mut Recorder>, work: impl FnOnce(&mut Recorder) -> Result<()>) -> Status {
    status_of(|| work(recorder.ok_or_else(|| misuse("recorder", "is null"))?))
}

fn text(what: &str, name: Name<'_>) -> Result<String> {
    name.lossy().ok_or_else(|| misuse(what, "is null"))
}

fn path_of(path: Name<'_>) -> Result<PathBuf> {
    #[cfg(unix)]
    if let Some(bytes) = path.bytes() {
        return Ok(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into());
    }
    text("path", path).map(PathBuf::from)
}

/// Starts recording a match that was made from `setup`, and replaces any file at `path`. A crash or
/// a kill keeps every finished tick and the fatal commands. `options` may be null. On an error,
/// `*recorder` is null, which the other functions take: no error needs to stop the game.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_record(
    game: Option<&Table>,
    path: *const c_char,
    setup: *const c_void,
    match_: *mut c_void,
    options: Option<&Options>,
    recorder: *mut *mut Recorder,
) -> Status {
    // SAFETY: C vouches for the pointers, and `recorder` is not null where it is written.
    status_of(|| unsafe {
        if recorder.is_null() {
            return Err(misuse("recorder", "is null"));
        }
        recorder.write(std::ptr::null_mut());
        let (callbacks, mut settings) = (Callbacks::new(game)?, RecordOptions::new());
        if let Some(id) = options.and_then(|it| Name::new(it.match_id).lossy()) {
            settings = settings.match_id(id);
        }
        if let Some(Options { starting_at: tick @ 1.., .. }) = options {
            settings = settings.starting_at(*tick);
        }
        let (setup, path) =
            (callbacks.setup().borrow("setup", setup, 1)?, path_of(Name::new(path))?);
        let made = Recorder::create(callbacks, &path, (&setup, Handle(match_)), settings)?;
        recorder.write(Box::into_raw(Box::new(made)));
        Ok(())
    })
}

/// Takes an array of commands, just before the step that they are for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_before_step(
    recorder: Option<&mut Recorder>,
    commands: *const c_void,
    count: usize,
) -> Status {
    with(recorder, |it| {
        // SAFETY: C vouches for the commands.
        it.before_step(None, unsafe { it.callbacks.command().borrow("commands", commands, count) })
    })
}

/// The same for a rollback game, whose step makes `tick` and may be taken back. Playing a tick again
/// discards the old try and all after it. The first step makes tick 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_before_prediction(
    recorder: Option<&mut Recorder>,
    tick: u32,
    commands: *const c_void,
    count: usize,
) -> Status {
    with(recorder, |it| {
        // SAFETY: C vouches for the commands.
        it.before_step(Some(tick), unsafe {
            it.callbacks.command().borrow("commands", commands, count)
        })
    })
}

/// Writes and hashes the state, just after the step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_after_step(
    recorder: Option<&mut Recorder>,
    match_: *mut c_void,
) -> Status {
    with(recorder, |recorder| recorder.after_step(Handle(match_)))
}

/// Records the predictions up to `tick`. Call it after any rollback that their commands cause.
#[unsafe(no_mangle)]
pub extern "C" fn reenact_confirm(recorder: Option<&mut Recorder>, tick: u32) -> Status {
    with(recorder, |recorder| recorder.inner.confirm(tick))
}

/// Puts the message to send to peers, every few ticks, in a buffer of `REENACT_CHECKSUM_SIZE` bytes.
/// It covers every tick so far, and may arrive late, twice, out of order or never.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_checksum(
    recorder: Option<&mut Recorder>,
    buffer: *mut u8,
    size: Option<&mut usize>,
) -> Status {
    with(recorder, |recorder| {
        let size = size
            .filter(|_| !buffer.is_null())
            .ok_or_else(|| misuse("buffer` or `size", "is null"))?;
        let bytes = recorder.inner.checksum().to_bytes();
        *size = bytes.len().min(REENACT_CHECKSUM_SIZE);
        // SAFETY: the buffer has that many bytes.
        unsafe { buffer.copy_from_nonoverlapping(bytes.as_ptr(), *size) };
        Ok(())
    })
}

/// Takes a peer's checksum. If it shows a desync, now or once this side reaches its tick, the recent
/// states go into the file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_receive(
    recorder: Option<&mut Recorder>,
    peer: *const c_char,
    checksum: *const u8,
    size: usize,
) -> Status {
    // SAFETY: C vouches for the pointers.
    let (peer, bytes) = unsafe { (Name::new(peer), slice(checksum, size)) };
    with(recorder, |recorder| {
        let checksum =
            bytes.and_then(Checksum::from_bytes).ok_or_else(|| misuse("checksum", "is not one"))?;
        recorder.inner.receive(&text("peer", peer)?, checksum)
    })
}

/// Saves the recent states for a desync that the game's own netcode found, once `tick` is recorded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_report_desync(
    recorder: Option<&mut Recorder>,
    peer: *const c_char,
    tick: u32,
) -> Status {
    // SAFETY: C vouches for the name.
    with(recorder, |it| it.inner.report_desync(&text("peer", unsafe { Name::new(peer) })?, tick))
}

/// How many peers are known to have other states.
#[unsafe(no_mangle)]
pub extern "C" fn reenact_desyncs(recorder: Option<&Recorder>) -> usize {
    recorder.map_or(0, |recorder| recorder.inner.desyncs().len())
}

/// Ends the file and frees the recorder, even on an error. `winner` is null unless a side has won.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reenact_finish(
    recorder: Option<Box<Recorder>>,
    winner: *const c_char,
) -> Status {
    status_of(|| {
        // SAFETY: C vouches for the name.
        let outcome = unsafe { Name::new(winner) }.lossy().map(|it| Outcome::new(Some(it), 0));
        let recorder = recorder.ok_or_else(|| misuse("recorder", "is null"))?;
        recorder.inner.finish(outcome.as_ref()).map(drop)
    })
}
