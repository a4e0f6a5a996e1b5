//! Faults that only a rollback game's own wrong guesses bring out.

use std::borrow::Borrow;
use std::time::Duration;

use reenact::{
    Game, GameError, Investigation, Kit, Pace, RecordOptions, Replay, Report, Step, Verdict,
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::view::{check_fixture, inflated, page};

const CURSE: u8 = 66;
const CURE: u8 = 67;

/// A curse outlives a rewind, and slows every hundredth tick until it is cured.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Walk {
    tick: u32,
    distance: u32,
    #[serde(skip)]
    curses: u32,
}

impl Game for Walk {
    const NAME: &'static str = "walk";
    const PACE: Pace = Pace::TicksPerSecond(60);
    type Setup = ();
    type Command = u8;
    type Event = ();
    type State = Self;

    fn new((): &()) -> Result<Self, GameError> {
        Ok(Self::default())
    }

    fn step(&mut self, pads: &[u8], _: &mut Step<'_, Self>) {
        self.tick += 1;
        self.distance += 9 - if self.tick.is_multiple_of(100) { self.curses } else { 0 };
        self.curses += u32::from(pads.contains(&CURSE));
        self.curses *= u32::from(!pads.contains(&CURE));
    }

    fn state(&self) -> impl Borrow<Self> {
        self
    }

    fn restore((): &(), state: Self) -> Result<Self, GameError> {
        Ok(state)
    }

    fn rewind(&mut self, (): &(), state: Self) -> Result<(), GameError> {
        *self = Self { curses: self.curses, ..state };
        Ok(())
    }
}

fn real(tick: u32) -> [u8; 2] {
    [(tick / 7 % 5) as u8, (tick / 11 % 3) as u8]
}

/// Before the final try of each tick, plays the `(tick, pad)` steps that `detour` gives.
fn recorded(options: RecordOptions, detour: impl Fn(u32) -> Vec<(u32, u8)>) -> Vec<u8> {
    let mut game = Walk::default();
    let mut recorder = options.start(Vec::new(), &(), &game).unwrap().with_rollback();
    let mut saved = vec![game.clone()];
    for last in 1..=3000 {
        let guesses = detour(last).into_iter().map(|(tick, pad)| (tick, [real(tick)[0], pad]));
        for (tick, pads) in guesses.chain([(last, real(last))]) {
            if game.tick >= tick {
                game.rewind(&(), saved[tick as usize - 1].clone()).unwrap();
            }
            recorder.step(tick, &mut game, &pads, &mut Vec::new()).unwrap();
            saved.truncate(tick as usize);
            saved.push(game.clone());
        }
        recorder.confirm(last.saturating_sub(8)).unwrap();
    }
    recorder.confirm(3000).unwrap();
    recorder.finish(None).unwrap().sink
}

/// A rollback of six ticks at every tenth, and `special` in the place of some.
fn every_tenth(special: &[(u32, &[(u32, u8)])]) -> Replay {
    let detour = |tick: u32| match special.iter().find(|it| it.0 == tick) {
        Some((_, steps)) => steps.to_vec(),
        None if tick.is_multiple_of(10) => (tick..tick + 6).map(|tick| (tick, 4)).collect(),
        None => Vec::new(),
    };
    Replay::from_bytes(recorded(RecordOptions::new(), detour)).unwrap()
}

fn verified(replay: &Replay) -> Report {
    let tools = Investigation::new().with_stall(Duration::ZERO);
    tools.verify(&Kit::<Walk>::new(), replay, Default::default()).unwrap()
}

#[test]
fn rollbacks_are_counted_change_no_hash_and_at_most_double_the_file() {
    let with = every_tenth(&[(20, &[(20, 4), (21, 4), (22, 4), (21, 3)])]);
    let rollbacks = with.rollbacks();
    assert_eq!((rollbacks.count, rollbacks.deepest, rollbacks.ticks), (301, 6, 299 * 6 + 4));
    assert_eq!(verified(&with).verdict, Verdict::InSync);

    let plain = recorded(RecordOptions::new(), |_| Vec::new());
    assert_eq!(Replay::from_bytes(&plain[..]).unwrap().hash(), with.hash());
    let deep = |tick: u32| {
        Vec::from_iter((tick..tick + 8).map(|it| (it, 4)).filter(|_| tick.is_multiple_of(10)))
    };
    assert!(recorded(RecordOptions::new(), deep).len() <= 2 * plain.len());
    assert_eq!(recorded(RecordOptions::new().without_rollbacks(), deep), plain);
}

#[test]
fn the_rollback_and_the_guess_that_did_the_harm_are_named_long_after() {
    let report = verified(&every_tenth(&[(130, &[(130, 4), (131, 4), (132, CURSE), (133, 4)])]));
    assert_eq!((report.verdict, report.tick), (Verdict::SnapshotIncomplete, Some(200)), "{report}");
    let guesses = [json!({"tick": 132, "commands": [real(132)[0], CURSE]})];
    assert_eq!(json!(report.rollback), json!({"from": 132, "to": 129, "guesses": guesses}));
    assert_eq!(report.differences[0].path, "distance");
    assert!(report.to_string().contains("guessed for tick 132: [3,66]"), "{report}");
}

#[test]
fn a_page_has_every_rollback_and_names_the_harmful_one() {
    let replay = every_tenth(&[(130, &[(130, 4), (131, 4), (132, CURSE), (133, 4)])]);
    let (_, data) = page(Some(&Kit::<Walk>::new()), &[&replay], Default::default());
    let steps = inflated(&data["sides"][0]["tables"])[2].as_array().unwrap().clone();
    assert_eq!((steps.len(), json!(steps[..4])), (2 * 300, json!([15, 6, 10, 6])));
    let harmful = json!({"from": 132, "to": 129, "guesses": [[132, "[3,66]"]]});
    assert_eq!(data["findings"][0]["rollback"], harmful);
    check_fixture("rollback.json", data);
}

#[test]
fn rollbacks_within_rollbacks_are_played_in_their_real_order() {
    let cured_first = [(130, CURE), (131, 4), (131, CURSE), (130, 4)];
    let report = verified(&every_tenth(&[(130, &cured_first)]));
    let rollback = report.rollback.as_ref().unwrap_or_else(|| panic!("{report}"));
    assert_eq!((rollback.to, rollback.guesses.len(), rollback.guesses[0].tick), (129, 1, 131));
    let cured_last = [(130, 4), (131, CURSE), (131, 4), (130, CURE)];
    assert_eq!(verified(&every_tenth(&[(130, &cured_last)])).verdict, Verdict::InSync);
}

#[test]
fn no_one_rollback_is_blamed_for_what_takes_two() {
    let report = verified(&every_tenth(&[(130, &[(130, CURSE)]), (160, &[(160, CURSE)])]));
    assert_eq!((report.verdict, report.tick), (Verdict::SnapshotIncomplete, Some(200)));
    assert!(
        report.rollback.is_none() && report.to_string().contains("that to tick 129"),
        "{report}"
    );
}

#[test]
fn shrinking_keeps_that_rollback_alone() {
    let replay = every_tenth(&[(130, &[(130, 4), (131, CURSE), (132, 4)])]);
    let shrunk = Kit::<Walk>::new().shrink(&replay).unwrap().unwrap();
    assert_eq!((shrunk.after.ticks, shrunk.after.commands, shrunk.is_smallest), (200, 0, true));
    let small = Replay::from_bytes(shrunk.replay).unwrap();
    let report = verified(&small);
    assert_eq!((small.rollbacks().count, report.rollback.unwrap().to), (1, 129));
}
