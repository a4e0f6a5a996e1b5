//! Error codes, and the message of each thread's last error.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use reenact::Error;

/// How a call went. `reenact_error` has the message of anything but `REENACT_OK`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(clippy::enum_variant_names, reason = "C has no namespaces")]
pub enum Status {
    /// It worked.
    ReenactOk,
    /// A null pointer, a call out of order, a struct or a list that is not ended, or the like.
    ReenactMisuse,
    /// What is stored does not fit the field that it is read into.
    ReenactUnreadable,
    /// The file could not be written.
    ReenactIo,
    /// Anything else, such as a callback that called `reenact_fail`.
    ReenactFailed,
}

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

pub(crate) fn misuse(what: &str, cause: &str) -> Error {
    Error::Misuse(format!("`{what}` {cause}"))
}

/// Keeps the message, and gives the code.
#[cold]
pub(crate) fn report(error: &Error) -> Status {
    let message = error.to_string().replace('\0', "\\0");
    MESSAGE.set(CString::new(message).unwrap_or_default());
    match error {
        Error::Misuse(_)
        | Error::Unstorable { .. }
        | Error::StepBegunTwice
        | Error::StepNotBegun
        | Error::TickOutOfOrder { .. } => Status::ReenactMisuse,
        Error::Unreadable { .. } => Status::ReenactUnreadable,
        Error::Io(_) => Status::ReenactIo,
        _ => Status::ReenactFailed,
    }
}

pub(crate) fn message() -> *const c_char {
    MESSAGE.with_borrow(|message| message.as_ptr())
}

/// Runs the work of a call from C, which no panic may leave.
pub(crate) fn shielded<T>(work: impl FnOnce() -> reenact::Result<T>) -> reenact::Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Err(crate::call::failure(
            "reenact itself has panicked; standard error says where".to_owned(),
        ))
    })
}

pub(crate) fn status_of(work: impl FnOnce() -> reenact::Result<()>) -> Status {
    shielded(work).map_or_else(|error| report(&error), |()| Status::ReenactOk)
}
