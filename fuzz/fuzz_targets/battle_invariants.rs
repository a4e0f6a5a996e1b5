//! Battles keep their invariants.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| reenact_battle::kit().assert_invariants(bytes));
