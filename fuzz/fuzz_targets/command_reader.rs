//! Any bytes are commands that a battle can take, or a clear error.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| reenact_fuzz::read_commands(bytes));
