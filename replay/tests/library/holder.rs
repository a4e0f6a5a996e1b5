//! A game whose setup, commands and state are all of one type, to try that type in each place.

use std::borrow::Borrow;
use std::fmt::Debug;

use reenact::{
    Game, GameError, Kit, Pace, Packed, RecordOptions, Replay, Step, Verdict, hash_state,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub trait Held: Serialize + DeserializeOwned + 'static {}

impl<T: Serialize + DeserializeOwned + 'static> Held for T {}

/// Holds its last command.
#[derive(Serialize, Deserialize)]
pub struct Holder<T> {
    pub field: T,
}

/// Needs no `Clone`, and gives each hash container an order of its own.
fn copy<T: Held>(value: &T) -> T {
    Packed::new("state", value).unwrap().read().unwrap()
}

impl<T: Held> Game for Holder<T> {
    const NAME: &'static str = "holder";
    const PACE: Pace = Pace::TicksPerSecond(2);
    type Setup = T;
    type Command = T;
    type Event = ();
    type State = Self;

    fn new(setup: &T) -> Result<Self, GameError> {
        Ok(Self { field: copy(setup) })
    }

    fn step(&mut self, commands: &[T], _: &mut Step<'_, Self>) {
        commands.iter().for_each(|command| self.field = copy(command));
    }

    fn state(&self) -> impl Borrow<Self> {
        self
    }

    fn restore(_: &T, state: Self) -> Result<Self, GameError> {
        Ok(state)
    }
}

/// Records the values in turn, and checks that each is stored whole and that the file passes an
/// audit. Two values are the same if `view` makes the same of them.
pub fn assert_works_by<T: Held, V: PartialEq + Debug>(values: &[T], view: impl Fn(&T) -> V) {
    let mut game = Holder::new(&values[0]).unwrap();
    let options = RecordOptions::new().keyframe_every(1);
    let mut recorder = options.start(Vec::new(), &values[0], &game).unwrap();
    for value in values.chunks(1) {
        let hash = recorder.step(&mut game, value, &mut Vec::new()).unwrap();
        assert_eq!(hash, hash_state(&Holder { field: &value[0] }).unwrap());
    }
    let replay = Replay::from_bytes(recorder.finish(None).unwrap().sink).unwrap();
    assert_eq!(view(&replay.setup().read().unwrap()), view(&values[0]));
    for (tick, value) in replay.ticks().map(Result::unwrap).zip(values) {
        assert_eq!(view(&tick.read_commands().unwrap()[0]), view(value));
        let stored = replay.stored_state(tick.number).unwrap().unwrap();
        assert_eq!(view(&stored.read::<Holder<T>>().unwrap().field), view(value));
        stored.value().unwrap();
    }
    let investigation = reenact::Investigation::new().with_stall(std::time::Duration::ZERO);
    let report = investigation.audit(&Kit::<Holder<T>>::new(), &replay).unwrap();
    assert_eq!(report.verdict, Verdict::InSync, "{report}");
}

pub fn assert_works<T: Held + PartialEq + Debug + Clone>(values: &[T]) {
    assert_works_by(values, T::clone);
}
