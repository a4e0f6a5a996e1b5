//! The stages of a heartbeat, and the rules that several of them use.

mod blows;
pub(crate) mod commands;
mod enmity;
pub(crate) mod meetings;
pub(crate) mod rest;
pub(crate) mod rounds;
