//! The search as a library call, on games that implement only `Game`.

use std::borrow::Borrow;
use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use reenact::arbitrary::{self, Unstructured};
use reenact::{Failure, Found, Fuzzer, Game, GameError, Generate, Kit, Pace, Plan, Replay, Step};
use serde::{Deserialize, Serialize};

use crate::tally::{self, Tally};

const HOARD: i64 = 1 << 40;

/// Opens after twelve right turns with no wrong one between, which chance does once in 4^12 tries.
#[derive(Serialize, Deserialize)]
struct Safe {
    right_turns: Vec<Turn>,
    /// Nothing tells one large number from the next, unless the game names it.
    coins: i64,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Turn {
    North,
    East,
    South,
    West,
}

impl Game for Safe {
    const NAME: &'static str = "safe";
    const PACE: Pace = Pace::Turns;
    type Setup = bool;
    type Command = Turn;
    type Event = ();
    type State = Self;

    fn new(is_rich: &bool) -> Result<Self, GameError> {
        Ok(Self { right_turns: Vec::new(), coins: i64::from(*is_rich) << 30 })
    }

    fn step(&mut self, turns: &[Turn], _: &mut Step<'_, Self>) {
        use Turn::{East, North, South, West};
        const CODE: [Turn; 12] =
            [East, West, West, North, South, East, North, North, West, South, South, West];
        for &turn in turns {
            if self.coins > 0 {
                self.coins =
                    if turn == CODE[self.coins as usize % 12] { self.coins + 1 } else { HOARD };
                assert!(self.coins < HOARD + 12, "it is full");
            } else {
                self.right_turns.push(turn);
                if !CODE.starts_with(&self.right_turns) {
                    self.right_turns.clear();
                }
                assert!(self.right_turns != CODE, "it is open");
            }
        }
    }

    fn state(&self) -> impl Borrow<Self> {
        self
    }

    fn restore(_: &bool, state: Self) -> Result<Self, GameError> {
        Ok(state)
    }
}

fn idle<G: Game>(setup: G::Setup) -> Replay {
    Plan::<G>::new(setup, 3, |_, _| Vec::new()).record().unwrap()
}

fn search<G: Game>(kit: &Kit<G>, replay: Replay, cases: u64) -> Found {
    Fuzzer::new(kit).starting_from([replay]).seed(1).cases(cases).run().unwrap()
}

#[test]
fn feedback_gets_through_a_chain_that_chance_would_not() {
    let found = search(&Kit::<Safe>::new(), idle::<Safe>(false), 20_000);
    assert_eq!(found.finds[0].shrunk.after.commands, 12);
    let replay = Replay::from_bytes(found.finds[0].shrunk.replay.clone()).unwrap();
    let report = reenact::verify(&Kit::<Safe>::new(), &replay, Default::default()).unwrap();
    assert_eq!(report.panic.unwrap().message, "it is open");
}

#[test]
fn a_named_quantity_is_pushed_up_or_down() {
    let search = |kit| search(&kit, idle::<Safe>(true), 2500);
    assert!(search(Kit::<Safe>::new()).finds.is_empty());
    let up = search(Kit::new().with_maximized("coins", |safe: &Safe| safe.coins - HOARD));
    assert!(up.finds.len() == 1 && (9..12).contains(&up.records["coins"]), "{up:?}");
    let down = search(Kit::new().with_minimized("room", |safe: &Safe| HOARD + 12 - safe.coins));
    assert!(down.finds.len() == 1 && (1..4).contains(&down.records["room"]), "{down:?}");
}

#[test]
fn a_variant_that_was_never_recorded_is_given_even_to_a_game_that_cannot_restore() {
    let replay = Replay::from_bytes(tally::recorded(50, 0)).unwrap();
    let found = search(&Kit::<Tally<false>>::new(), replay, 100);
    let Failure::Panicked(1, panic) = &found.finds[0].shrunk.failure else { panic!("{found:?}") };
    assert_eq!(panic.message, "crashed on purpose");
}

#[test]
#[should_panic(expected = "tick 1: \"crash\"")]
fn a_test_fails_with_the_shrunk_commands() {
    let replay = Replay::from_bytes(tally::recorded(50, 0)).unwrap();
    Fuzzer::new(&Kit::<Tally>::new()).starting_from([replay]).cases(100).assert_passes();
}

/// Ids that no number made by chance would hit.
#[derive(Serialize, Deserialize)]
struct Herd<Id> {
    sheep: Vec<Sheep<Id>>,
}

#[derive(Serialize, Deserialize)]
struct Sheep<Id> {
    id: Id,
    is_shorn: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
struct Tag(u64);

impl From<u64> for Tag {
    fn from(number: u64) -> Self {
        Self(number)
    }
}

#[derive(Serialize, Deserialize)]
enum Chore<Id> {
    Shear { which: Id },
    Feed(Id),
}

impl<Id: From<u64> + PartialEq + Serialize + serde::de::DeserializeOwned + 'static> Game
    for Herd<Id>
{
    const NAME: &'static str = "herd";
    type Setup = ();
    type Command = Chore<Id>;
    type Event = ();
    type State = Self;

    fn new((): &()) -> Result<Self, GameError> {
        let sheep = (1..6).map(|it| Sheep { id: (it * 987_654_321).into(), is_shorn: false });
        Ok(Self { sheep: sheep.collect() })
    }

    fn step(&mut self, chores: &[Chore<Id>], step: &mut Step<'_, Self>) {
        for chore @ (Chore::Shear { which } | Chore::Feed(which)) in chores {
            match self.sheep.iter_mut().find(|sheep| sheep.id == *which) {
                Some(sheep) => sheep.is_shorn = matches!(chore, Chore::Shear { .. }),
                None => step.refuse(()),
            }
        }
    }

    fn state(&self) -> impl Borrow<Self> {
        self
    }

    fn restore((): &(), state: Self) -> Result<Self, GameError> {
        Ok(state)
    }
}

#[test]
fn ids_come_from_the_live_state_so_most_commands_are_obeyed() {
    for found in [
        search(&Kit::<Herd<Tag>>::new(), idle::<Herd<Tag>>(()), 100),
        search(&Kit::<Herd<u64>>::new(), idle::<Herd<u64>>(()), 100),
    ] {
        assert!(found.commands > 500 && 2 * found.obeyed > found.commands, "{found:?}");
    }
}

/// A panic would be shrunk, which takes long for a match that rests on luck.
static HAS_PAID: AtomicBool = AtomicBool::new(false);

/// Pays when all eight reels show a seven, which each does after one spin in eight.
#[derive(Serialize, Deserialize)]
struct Reels {
    luck: u64,
    sevens: [bool; 8],
}

impl Game for Reels {
    const NAME: &'static str = "reels";
    const PACE: Pace = Pace::Turns;
    type Setup = ();
    type Command = u8;
    type Event = ();
    type State = Self;

    fn new((): &()) -> Result<Self, GameError> {
        Ok(Self { luck: u64::MAX, sevens: [false; 8] })
    }

    fn step(&mut self, spins: &[u8], _: &mut Step<'_, Self>) {
        for &spin in spins {
            self.luck = self.luck.wrapping_mul(6_364_136_223_846_793_005) ^ u64::from(spin);
            self.sevens[(self.luck >> 58) as usize % 8] = self.luck >> 61 == 7;
            HAS_PAID.fetch_or(!self.sevens.contains(&false), Relaxed);
        }
    }

    fn state(&self) -> impl Borrow<Self> {
        self
    }

    fn restore((): &(), state: Self) -> Result<Self, GameError> {
        Ok(state)
    }
}

#[test]
fn rare_facts_are_piled_up_though_none_is_new() {
    let found = search(&Kit::<Reels>::new(), idle::<Reels>(()), 4000);
    assert!(HAS_PAID.load(Relaxed), "{found:?}");
}

/// Breaks if all 18 cages start open, as they do in one generated setup of 260,000.
#[derive(Clone, Serialize, Deserialize)]
struct Zoo {
    are_open: Vec<bool>,
}

impl Game for Zoo {
    const NAME: &'static str = "zoo";
    const PACE: Pace = Pace::Turns;
    type Setup = Self;
    type Command = ();
    type Event = ();
    type State = Self;

    fn new(setup: &Self) -> Result<Self, GameError> {
        Ok(setup.clone())
    }

    fn step(&mut self, _: &[()], _: &mut Step<'_, Self>) {
        assert!(self.are_open.contains(&false), "all are out");
        self.are_open.clear();
    }

    fn is_over(&self) -> bool {
        self.are_open.is_empty()
    }

    fn state(&self) -> impl Borrow<Self> {
        self
    }
}

impl Generate for Zoo {
    fn generate(bytes: &mut Unstructured<'_>) -> arbitrary::Result<Plan<Self>> {
        let are_open = (0..18).map(|_| bytes.arbitrary()).collect::<Result<_, _>>()?;
        Ok(Plan::new(Self { are_open }, 1, |_, _| Vec::new()))
    }
}

#[test]
fn setups_are_bred_until_many_of_the_generators_choices_fall_right() {
    let found = Fuzzer::new(&Kit::<Zoo>::new().with_generator()).seed(1).cases(6000).run().unwrap();
    assert!(found.finds[0].shrunk.failure.to_string().contains("all are out"), "{found:?}");
}

/// A player may move only in turn, and only a pawn that the rules, and not the state, say is theirs.
#[derive(Serialize, Deserialize)]
struct Board {
    to_play: PlayerId,
    pawns: HashMap<PawnId, Pawn>,
}

#[derive(Serialize, Deserialize)]
struct Pawn {
    steps: u32,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct PlayerId(u8);

#[derive(PartialEq, Eq, Hash, Serialize, Deserialize)]
struct PawnId(u32);

impl Game for Board {
    const NAME: &'static str = "board";
    const PACE: Pace = Pace::Turns;
    type Setup = ();
    type Command = (PlayerId, PawnId);
    type Event = ();
    type State = Self;

    fn new((): &()) -> Result<Self, GameError> {
        let pawns = (0..9).map(|id| (PawnId(id), Pawn { steps: 0 }));
        Ok(Self { to_play: PlayerId(0), pawns: pawns.collect() })
    }

    fn step(&mut self, moves: &[Self::Command], step: &mut Step<'_, Self>) {
        for (player, id) in moves {
            let may = *player == self.to_play && id.0 % 3 == u32::from(player.0);
            match self.pawns.get_mut(id).filter(|_| may) {
                Some(pawn) => (pawn.steps, self.to_play.0) = (pawn.steps + 1, (player.0 + 1) % 3),
                None => step.refuse(()),
            }
        }
    }

    fn state(&self) -> impl Borrow<Self> {
        self
    }

    fn restore((): &(), state: Self) -> Result<Self, GameError> {
        Ok(state)
    }
}

#[test]
fn whose_turn_it_is_and_who_owns_what_are_learnt() {
    let found = search(&Kit::<Board>::new(), idle::<Board>(()), 200);
    assert!(found.commands > 1000 && 2 * found.obeyed > found.commands, "{found:?}");
}

#[test]
fn a_hash_map_in_the_state_does_not_change_the_result() {
    let [one, other] = [(); 2].map(|()| search(&Kit::<Board>::new(), idle::<Board>(()), 60));
    assert_eq!(format!("{one:?}"), format!("{other:?}"));
}

#[test]
fn the_result_is_the_same_on_any_number_of_threads() {
    let kit = Kit::<Safe>::new();
    let [one, four] = [1, 4].map(|jobs| {
        let fuzzer = Fuzzer::new(&kit).starting_from([idle::<Safe>(false)]).with_corpus([]);
        fuzzer.cases(500).jobs(NonZeroUsize::new(jobs).unwrap()).run().unwrap()
    });
    assert!(!one.corpus.is_empty());
    assert_eq!(format!("{one:?}"), format!("{four:?}"));
}

#[test]
fn with_nothing_to_start_from_nothing_is_checked() {
    let error = Fuzzer::new(&Kit::<Safe>::new()).run().unwrap_err();
    assert!(matches!(error, reenact::Error::NothingToCheck { .. }), "{error}");
}
