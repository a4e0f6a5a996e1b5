//! The cargo-fuzz target that `measure` times: the invariants of the game that `DEEP_GAME` names.
#![no_main]

use std::sync::LazyLock;

static GAME: LazyLock<String> = LazyLock::new(|| std::env::var("DEEP_GAME").unwrap_or_default());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match GAME.as_str() {
    "arena" => reenact_arena::kit().assert_invariants(bytes),
    "battle" => reenact_battle::kit().assert_invariants(bytes),
    "tactics" => reenact_tactics::kit().assert_invariants(bytes),
    "mud" => reenact_mud::kit().assert_invariants(bytes),
    other => panic!("there is no game `{other}`"),
});
