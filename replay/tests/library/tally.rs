//! A game of counters.

use std::borrow::Borrow;
use std::ops::Range;

use reenact::arbitrary::{self, Unstructured};
use reenact::{
    Case, Entity, Findings, Game, GameError, Generate, Invariant, Invariants, Kit, Pace, Plan,
    RecordOptions, Recorder, Replay, Step, Stepped,
};
use serde::{Deserialize, Serialize};

pub const CAP: i64 = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub ids: Vec<u32>,
    /// With this, doubling forgets the cap.
    pub sloppy: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    Add { id: u32, amount: i64 },
    Double(u32),
    Crash,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Counter {
    pub id: u32,
    pub value: i64,
    /// `None` at first, so that the state's shape grows during a match.
    pub last: Option<Command>,
}

/// `RESTORES` is whether it implements `restore`; `RATE` 0 makes it turn-based.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tally<const RESTORES: bool = true, const RATE: u32 = 10> {
    pub tick: u32,
    pub sloppy: bool,
    pub counters: Vec<Counter>,
}

impl<const RESTORES: bool, const RATE: u32> Game for Tally<RESTORES, RATE> {
    const NAME: &'static str = "tally";
    const PACE: Pace = if RATE == 0 { Pace::Turns } else { Pace::TicksPerSecond(RATE) };
    type Setup = Setup;
    type Command = Command;
    type Event = u32;
    type State = Self;

    fn new(setup: &Setup) -> Result<Self, GameError> {
        if setup.ids.is_empty() {
            return Err("no counters".into());
        }
        let counters = setup.ids.iter().map(|&id| Counter { id, value: 0, last: None }).collect();
        Ok(Self { tick: 0, sloppy: setup.sloppy, counters })
    }

    fn step(&mut self, commands: &[Command], step: &mut Step<'_, Self>) {
        self.tick += 1;
        for command in commands {
            let (Command::Add { id, .. } | Command::Double(id)) = *command else {
                panic!("crashed on purpose")
            };
            let Some(counter) = self.counters.iter_mut().find(|counter| counter.id == id) else {
                step.refuse(id);
                continue;
            };
            counter.value = match *command {
                Command::Add { amount, .. } => counter.value.saturating_add(amount).clamp(0, CAP),
                _ if self.sloppy => counter.value * 2,
                _ => (counter.value * 2).min(CAP),
            };
            counter.last = Some(command.clone());
        }
        step.mark("commands", self);
    }

    fn state(&self) -> impl Borrow<Self> {
        self
    }

    fn restore(setup: &Setup, state: Self) -> Result<Self, GameError> {
        if RESTORES { Ok(state) } else { Unrestorable::restore(setup, ()).map(|_| state) }
    }
}

/// Has the default `restore`.
pub struct Unrestorable;

impl Game for Unrestorable {
    const NAME: &'static str = "unrestorable";
    type Setup = Setup;
    type Command = ();
    type Event = ();
    type State = ();

    fn new(_: &Setup) -> Result<Self, GameError> {
        Ok(Self)
    }

    fn step(&mut self, _: &[()], _: &mut Step<'_, Self>) {}

    fn state(&self) -> impl Borrow<()> {}
}

impl Invariants for Tally {
    const INVARIANTS: &'static [Invariant] =
        &[Invariant { name: "capped", situations: &["at the cap"] }];
    type Checker = ();

    fn checker(_: &Setup, _: &Self) {}

    fn check((): &mut (), tick: &Stepped<'_, Self>, findings: &mut Findings) {
        for counter in &tick.game.counters {
            if counter.value == CAP {
                findings.reached("at the cap");
            } else if counter.value > CAP {
                findings.broken("capped", [Entity::new("counters", counter.id)], "past the cap");
            }
        }
    }
}

impl Generate for Tally {
    fn generate(bytes: &mut Unstructured<'_>) -> arbitrary::Result<Plan<Self>> {
        let setup =
            Setup { ids: (0..bytes.int_in_range(1..=6)?).collect(), sloppy: bytes.ratio(1, 4)? };
        let mut commands = Vec::new();
        for _ in 0..60 {
            let id = bytes.int_in_range(0..=6)?;
            let add = Command::Add { id, amount: bytes.int_in_range(-100..=900)? };
            commands.push(if bytes.ratio(1, 3)? { Command::Double(id) } else { add });
        }
        Ok(Plan::new(setup, 120, move |_, tick| {
            if tick % 2 == 0 { commands.pop().into_iter().collect() } else { vec![] }
        }))
    }

    fn part_count(setup: &Setup) -> usize {
        setup.ids.len()
    }

    fn remove_parts(case: &mut Case<Self>, parts: Range<usize>) {
        case.setup.ids.drain(parts);
    }
}

pub fn kit() -> Kit<Tally> {
    Kit::new().with_invariants().with_generator().with_cloning()
}

pub fn setup() -> Setup {
    Setup { ids: vec![1, 2, 3], sloppy: false }
}

/// A varied, fixed script.
pub fn commands(tick: u32) -> Vec<Command> {
    match tick % 7 {
        3 => vec![Command::Add { id: tick % 4, amount: i64::from(tick % 23) - 5 }],
        5 if tick > 20 => vec![Command::Double(2), Command::Add { id: 2, amount: -300 }],
        _ => vec![],
    }
}

pub fn start<G: Game<Setup = Setup>>(options: RecordOptions) -> (G, Recorder<G, Vec<u8>>) {
    let game = G::new(&setup()).unwrap();
    let recorder = options.start(Vec::new(), &setup(), &game).unwrap();
    (game, recorder)
}

/// Plays the script up to `last_tick`.
pub fn play<G: Game<Command = Command>, W: std::io::Write>(
    game: &mut G,
    recorder: &mut Recorder<G, W>,
    last_tick: u32,
) {
    for tick in recorder.tick() + 1..=last_tick {
        recorder.step(game, &commands(tick), &mut Vec::new()).unwrap();
    }
}

pub fn recorded(ticks: u32, keyframe_every: u32) -> Vec<u8> {
    let (mut game, mut recorder) =
        start::<Tally>(RecordOptions::new().keyframe_every(keyframe_every));
    play(&mut game, &mut recorder, ticks);
    recorder.finish(None).unwrap().sink
}

pub fn finished<G: Game>(recorder: Recorder<G, Vec<u8>>) -> Replay {
    Replay::from_bytes(recorder.finish(None).unwrap().sink).unwrap()
}

pub fn verified(replay: &Replay) -> reenact::Report {
    reenact::verify(&kit(), replay, Default::default()).unwrap()
}
