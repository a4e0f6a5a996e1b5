//! Playing back and seeking.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use reenact::{Error, Game, Player, RecordOptions, Replay};

use crate::tally::{self, Command, Tally, finished, recorded};

fn command() -> impl Strategy<Value = Command> {
    prop_oneof![
        (0..5_u32, -50..400_i64).prop_map(|(id, amount)| Command::Add { id, amount }),
        (0..5_u32).prop_map(Command::Double)
    ]
}

fn seeks_like_playing<const RESTORES: bool>(
    script: &[Vec<Command>],
    keyframe_every: u32,
    seeks: &[prop::sample::Index],
) {
    let (mut game, mut recorder) =
        tally::start::<Tally<RESTORES>>(RecordOptions::new().keyframe_every(keyframe_every));
    let mut states = vec![game.clone()];
    for commands in script {
        recorder.step(&mut game, commands, &mut Vec::new()).unwrap();
        states.push(game.clone());
    }
    let mut player = Player::<Tally<RESTORES>>::new(&finished(recorder)).unwrap();
    for tick in seeks.iter().map(|index| index.index(states.len())) {
        player.seek(tick as u32).unwrap();
        assert_eq!((player.tick(), player.game()), (tick as u32, &states[tick]));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn seeking_equals_playing_from_the_start(
        script in prop::collection::vec(prop::collection::vec(command(), 0..3), 0..120),
        keyframe_every in 0..40_u32,
        seeks in prop::collection::vec(any::<prop::sample::Index>(), 1..8),
    ) {
        seeks_like_playing::<true>(&script, keyframe_every, &seeks);
        seeks_like_playing::<false>(&script, keyframe_every, &seeks);
    }
}

#[test]
fn ticks_can_be_read_from_anywhere_in_a_long_file() {
    let replay = Replay::from_bytes(recorded(5000, 700)).unwrap();
    let all: Vec<_> = replay.ticks().map(|tick| tick.unwrap().hash).collect();
    for tick in [1, 15, 16, 1024, 1035, 1036, 1037, 4999, 5000] {
        assert_eq!(replay.hash_at(tick).unwrap(), all[tick as usize - 1]);
    }
    assert!(replay.hash_at(5001).unwrap_err().to_string().contains("ticks 0 to 5000"));
}

/// A recording whose state was changed from outside just before tick 25.
fn tampered() -> Replay {
    let (mut game, mut recorder) = tally::start::<Tally>(RecordOptions::new().keyframe_every(30));
    tally::play(&mut game, &mut recorder, 24);
    game.counters[0].value += 1;
    tally::play(&mut game, &mut recorder, 40);
    finished(recorder)
}

#[test]
fn no_state_is_shown_that_never_happened() {
    let mut player = Player::<Tally>::new(&tampered()).unwrap();
    assert!(matches!(player.seek(28), Err(Error::Diverged { tick: 25 })));
    assert!(matches!(player.step(), Err(Error::Diverged { tick: 25 })));
    player.seek(10).unwrap();
    assert_eq!(player.game().tick, 10);
}

#[test]
fn seeking_starts_from_a_keyframe() {
    // Only a jump over tick 25 can get there.
    Player::<Tally>::new(&tampered()).unwrap().seek(35).unwrap();
}

#[test]
fn a_late_join_needs_restore_and_says_so() {
    let game = Tally::<false>::new(&tally::setup()).unwrap();
    let replay = finished(
        RecordOptions::new().starting_at(9).start(Vec::new(), &tally::setup(), &game).unwrap(),
    );
    assert_eq!(Player::<Tally>::new(&replay).unwrap().tick(), 9);
    assert!(
        Player::<Tally<false>>::new(&replay).err().unwrap().to_string().contains("Game::restore")
    );
}

#[test]
fn another_games_replay_is_refused() {
    let error = Player::<tally::Unrestorable>::new(&tampered()).err().unwrap();
    assert_eq!(error.to_string(), "it is a replay of `tally`, not of `unrestorable`");
}
