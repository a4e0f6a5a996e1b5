//! The `reenact` binary: the library's command line, with the sample games.

use std::process::ExitCode;

use reenact::cli::Cli;

fn main() -> ExitCode {
    Cli::new()
        .game(reenact_battle::kit())
        .stock_scenarios(include!(concat!(env!("OUT_DIR"), "/stock_scenarios.rs")))
        .run()
}
