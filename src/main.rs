//! The `reenact` binary: the library's command line, with the sample games.

use std::process::ExitCode;

use reenact::cli::Cli;

fn main() -> ExitCode {
    Cli::new()
        .game(reenact_battle::kit())
        .game(reenact_arena::kit())
        .game(reenact_tactics::kit())
        .game(reenact_mud::kit())
        .stock_scenarios(include!(concat!(env!("OUT_DIR"), "/stock_scenarios.rs")))
        .run()
}
