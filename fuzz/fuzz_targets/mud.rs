//! Matches of `mud` keep their invariants, and play the same when restored.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| reenact_mud::kit().assert_deterministic(bytes));
