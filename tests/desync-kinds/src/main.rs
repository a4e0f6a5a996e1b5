//! The command line for a small game. `FAULT=name` plays the part of a build that has that fault.

use std::process::ExitCode;

use desync_kinds::{Edition, First, NewCommands, NewFields, NewRules, Raid, has_fault};
use reenact::Kit;
use reenact::cli::Cli;

fn run<E: Edition>(kit: Kit<Raid<E>>) -> ExitCode {
    Cli::new().game(kit.with_scenarios().with_observer(|raid, _| raid.draw()).with_cloning()).run()
}

fn main() -> ExitCode {
    if has_fault("new-rules") {
        run::<NewRules>(Kit::new())
    } else if has_fault("new-fields") {
        run::<NewFields>(Kit::new())
    } else if has_fault("new-commands") {
        run::<NewCommands>(Kit::new())
    } else if has_fault("bare-kit") {
        run::<First>(Kit::new())
    } else {
        run::<First>(Kit::new().with_invariants().with_generator())
    }
}
