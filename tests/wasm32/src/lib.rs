//! A module for `play.mjs`, which pushes a replay in byte by byte and asks whether it plays.

use std::cell::RefCell;

use reenact::{Game, GameError, HashScheme, Player, Recorder, Replay};

thread_local! {
    static FILE: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Adds a byte to the file.
#[unsafe(no_mangle)]
pub extern "C" fn push(byte: u8) {
    FILE.with_borrow_mut(|file| file.push(byte));
}

/// Takes the file, and gives its length in ticks, or -1 if it does not play the same.
#[unsafe(no_mangle)]
pub extern "C" fn play() -> i32 {
    let played =
        Replay::from_bytes(FILE.take()).map_err(Into::into).and_then(|replay| {
            match replay.header().game.as_str() {
                "battle" => record_again::<reenact_battle::Battle>(&replay),
                "arena" => record_again::<reenact_arena::Arena>(&replay),
                "tactics" => record_again::<reenact_tactics::Tactics>(&replay),
                _ => record_again::<reenact_mud::Mud>(&replay),
            }
        });
    played.unwrap_or(-1)
}

/// Recording rather than only playing puts the recorder through its paces on this target too.
fn record_again<G: Game>(replay: &Replay) -> Result<i32, GameError> {
    let setup: G::Setup = replay.setup().read()?;
    let mut game = G::new(&setup)?;
    let mut recorder = Recorder::start(Vec::new(), &setup, &game)?;
    for tick in replay.ticks() {
        let tick = tick?;
        let hash = recorder.step(&mut game, &tick.read_commands()?, &mut Vec::new())?;
        if replay.hash_scheme() == HashScheme::CURRENT && hash != tick.hash {
            return Err("another hash".into());
        }
    }
    let mut player = Player::<G>::new(replay)?;
    while player.step()?.is_some() {}
    Ok(Replay::from_bytes(recorder.to_bytes()?)?.last_tick().try_into()?)
}
