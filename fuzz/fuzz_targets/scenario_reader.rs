//! Any text is a scenario that plays, or a clear error.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| reenact_fuzz::read_scenario(text));
