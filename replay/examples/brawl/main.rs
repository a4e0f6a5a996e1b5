//! The game of `docs/your-game.md`, with every step taken.

mod drawing;
mod game;
mod generator;
mod invariants;
mod narration;
mod own_loop;
mod scenario;

use std::process::ExitCode;

use reenact::cli::Cli;
use reenact::{GameError, Kit};

fn kit() -> Kit<game::Brawl> {
    Kit::new().with_scenarios().with_invariants().with_generator().with_drawing().with_narration()
}

fn main() -> Result<ExitCode, GameError> {
    if std::env::args_os().len() > 1 {
        return Ok(Cli::new().game(kit()).run());
    }
    own_loop::play("match.replay".as_ref())?;
    Ok(ExitCode::SUCCESS)
}

#[test]
fn the_rules_hold_and_nothing_desyncs() {
    kit().assert_cases(1, 200);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("match.replay");
    own_loop::play(&path).unwrap();
    kit().assert_audit(&reenact::Replay::open(path).unwrap());
}
