//! No replay makes the reader or a game panic, even if all its checks pass.
#![no_main]

libfuzzer_sys::fuzz_target!(|forgery: reenact_fuzz::Forgery| forgery.open_and_play());
