//! Two players' machines desync, and reenact says where and why. `docs/desyncs.md` follows it.
//!
//! With no arguments it plays the match and bisects it. With some, it is reenact's command line.

mod game;

use std::process::ExitCode;

use reenact::cli::Cli;
use reenact::{Game, GameError, Kit, Recorder};

use crate::game::{Command, Towers};

/// Plays in lockstep, with a checksum sent every ten ticks, and returns both files.
fn play() -> Result<[Vec<u8>; 2], GameError> {
    let (mut alices_game, mut bobs_game) = (Towers::new(&())?, Towers::new(&())?);
    let mut alice = Recorder::start(Vec::new(), &(), &alices_game)?;
    let mut bob = Recorder::start(Vec::new(), &(), &bobs_game)?;
    for tick in 1..=3000 {
        let commands = match tick {
            100 | 900 => vec![Command::SendCreeps { count: 1 }],
            2000 => vec![Command::SendCreeps { count: 200 }],
            _ => vec![],
        };
        alice.step(&mut alices_game, &commands, &mut Vec::new())?;
        bob.step(&mut bobs_game, &commands, &mut Vec::new())?;
        if tick % 10 == 0 {
            alice.receive("bob", bob.checksum())?;
            bob.receive("alice", alice.checksum())?;
        }
    }
    Ok([alice.finish(None)?.sink, bob.finish(None)?.sink])
}

fn main() -> Result<ExitCode, GameError> {
    if std::env::args_os().len() > 1 {
        return Ok(Cli::new().game(Kit::<Towers>::new()).run());
    }
    let program = std::env::current_exe()?;
    let files = ["alice.replay", "bob.replay"].map(|name| program.with_file_name(name));
    files.iter().zip(play()?).try_for_each(|(file, bytes)| std::fs::write(file, bytes))?;
    std::process::Command::new(program).arg("bisect").args(files).arg("--blame").status()?;
    Ok(ExitCode::SUCCESS)
}
