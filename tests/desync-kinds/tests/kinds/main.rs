//! Each known cause of desyncs is planted, and must be named from the evidence alone.

mod blame;
mod builds;
mod compound;
mod elusive;
mod files;
mod fuzzing;
mod golden;
mod hangs_and_crashes;
mod many_files;
mod one_machine;
mod unruly_games;
mod watch;
mod workers;
mod workshop;
