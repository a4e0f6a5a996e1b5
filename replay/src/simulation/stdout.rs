//! Games print. Their output must not get into a tool's results or into the worker protocol.

use std::fs::File;
use std::io;

/// Gives the process's standard output to the caller alone. Whatever else prints there goes to
/// standard error from now on, as a C library does not flush its buffer until the process ends.
#[cfg(any(unix, windows))]
pub(crate) fn take_stdout() -> io::Result<File> {
    use std::io::Write;

    use filedescriptor::{FileDescriptor, StdioDescriptor};

    io::stdout().flush()?;
    let original = FileDescriptor::redirect_stdio(&io::stderr(), StdioDescriptor::Stdout);
    original.and_then(|original| original.as_file()).map_err(io::Error::other)
}

#[cfg(not(any(unix, windows)))]
pub(crate) fn take_stdout() -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}
