//! Plays a scenario and prints its combat log.

use std::io::Write;

use reenact::scenario::{Source, Variation};
use reenact::{Game, GameError, Scenarios};
use reenact_mud::{Mud, describe};

fn print_log() -> Result<(), GameError> {
    let path = std::env::args().nth(1).ok_or("usage: log SCENARIO")?;
    let source = Source::new(&path, &std::fs::read_to_string(&path)?);
    let mut plan = Mud::load(&source, Variation::default())?.plan;
    let mut mud = Mud::new(&plan.setup)?;
    for heartbeat in 1..=plan.ticks {
        let commands = (plan.driver)(&mud, heartbeat);
        for event in reenact::step(&mut mud, &commands) {
            writeln!(std::io::stdout(), "{heartbeat:4}  {}", describe(&mud, &event))?;
        }
        if mud.is_over() {
            break;
        }
    }
    Ok(())
}

fn main() {
    if let Err(error) = print_log() {
        eprintln!("{error}");
        std::process::exit(2);
    }
}
