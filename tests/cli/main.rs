//! The real binary, run as a user would.

mod bad_input;
mod balance;
mod broken_replays;
mod corpus;
mod docs;
mod folder;
mod main_job;
#[cfg(unix)]
mod outputs;
mod terminal;
#[cfg(unix)]
mod tutorial;
mod watch;
