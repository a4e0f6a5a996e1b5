use std::path::Path;

use reenact::{Game, GameError, Recorder};

use crate::game::{Brawl, Command, Setup};

pub fn play(path: &Path) -> Result<(), GameError> {
    let setup = Setup { places: vec![0, 1, 9] };
    let mut game = Brawl::new(&setup)?;
    let mut recorder = Recorder::create(path, &setup, &game)?;
    for _ in 0..600 {
        let commands = [Command::Swing { id: 0 }]; // From your players.
        recorder.step(&mut game, &commands, &mut Vec::new())?;
    }
    recorder.finish(game.outcome())?;
    Ok(())
}
