//! Battles play the same a second time, restored at every tick.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| reenact_battle::kit().assert_deterministic(bytes));
