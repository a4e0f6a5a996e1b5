//! A worker whose calendar jumps, which shows whether a game reads the date or the time of day.

// Not a part of this crate. The line only lets rustfmt find the file.
#[cfg(false)]
mod calendar;

use std::process::Command;
use std::time::Duration;

use super::Worker;
use crate::error::{Error, Result};

impl Worker {
    /// As [`Worker::start`], but it fails unless the process has taken the false calendar.
    #[cfg(target_os = "linux")]
    pub(crate) fn start_on_other_dates(command: &mut Command, timeout: Duration) -> Result<Self> {
        use std::fs::{self, File};
        use std::io::Write;
        use std::os::fd::AsRawFd;

        use rustix::fs::{MemfdFlags, memfd_create};

        const NAME: &str = "reenact-calendar";
        const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/calendar.so"));
        if LIBRARY.is_empty() {
            return Err(unavailable());
        }
        // A file in memory leaves nothing behind, and needs no folder that allows programs.
        let memory = memfd_create(NAME, MemfdFlags::CLOEXEC).map_err(std::io::Error::from)?;
        let mut library = File::from(memory);
        library.write_all(LIBRARY)?;
        let mut preloaded = std::env::var_os("LD_PRELOAD").unwrap_or_default();
        preloaded.push(format!(" /proc/{}/fd/{}", std::process::id(), library.as_raw_fd()));
        let mut worker = Self::start(command.env("LD_PRELOAD", preloaded), timeout)?;
        // A static program ignores the variable.
        let maps = fs::read(format!("/proc/{}/maps", worker.process_id()))?;
        if !String::from_utf8_lossy(&maps).contains(NAME) {
            return Err(unavailable());
        }
        worker.preloaded = Some(library);
        Ok(worker)
    }

    #[cfg(not(target_os = "linux"))]
    pub(crate) fn start_on_other_dates(_: &mut Command, _: Duration) -> Result<Self> {
        Err(unavailable())
    }
}

fn unavailable() -> Error {
    Error::Worker("that needs a dynamically linked program on 64-bit Linux with glibc".to_owned())
}
