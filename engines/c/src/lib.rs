//! reenact for games in C and C++: one more adapter of the simulation interface.
//!
//! `include/reenact.h` is made from `ffi`, which is also the only module with `unsafe`.

mod call;
#[allow(unsafe_code)]
mod ffi;
mod game;
mod io;
mod live;
mod outlines;
mod reader;
mod recorder;
mod status;
