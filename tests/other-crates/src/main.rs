//! Times the recorder beside tickwise, on states that are unlike the battle's.

use std::borrow::Borrow;
use std::collections::HashMap;
use std::io;
use std::time::{Duration, Instant};

use other_crates::Heap;
use reenact::{Game, GameError, Pace, Recorder, Step};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tickwise::serde_probe::SerdeProbe;

type Result<T = ()> = std::result::Result<T, GameError>;

const ROUNDS: usize = 9;

trait Changing: Serialize + DeserializeOwned + 'static {
    fn new() -> Self;
    fn change(&mut self, tick: u32);
}

#[derive(Default, Serialize, Deserialize)]
struct Pong {
    ball: (i32, i32),
    speed: (i32, i32),
    paddles: [i32; 2],
    score: [u8; 2],
}

impl Changing for Pong {
    fn new() -> Self {
        Self { speed: (301, -77), ..Self::default() }
    }

    fn change(&mut self, _: u32) {
        self.ball = ((self.ball.0 + self.speed.0) % 90_000, (self.ball.1 + self.speed.1) % 50_000);
    }
}

impl Changing for Vec<String> {
    fn new() -> Self {
        (0..5000).map(|nth| format!("{} {nth}", "goblin ".repeat(nth % 6))).collect()
    }

    fn change(&mut self, tick: u32) {
        self[tick as usize % 5000] = format!("renamed at tick {tick}");
    }
}

impl Changing for HashMap<u32, (i32, i32, u16)> {
    fn new() -> Self {
        (0..10_000).map(|id| (id * 7, (id as i32 * 31, 5 - id as i32, 100))).collect()
    }

    fn change(&mut self, tick: u32) {
        self.entry(tick * 7).or_default().0 += 1;
    }
}

struct Plain<T>(u32, T);

impl<T: Changing> Game for Plain<T> {
    const NAME: &'static str = "plain";
    const PACE: Pace = Pace::TicksPerSecond(60);
    type Setup = ();
    type Command = ();
    type Event = ();
    type State = T;

    fn new((): &()) -> Result<Self> {
        Ok(Self(0, T::new()))
    }

    fn step(&mut self, _: &[()], _: &mut Step<'_, Self>) {
        self.0 += 1;
        self.1.change(self.0);
    }

    fn state(&self) -> impl Borrow<T> {
        &self.1
    }
}

/// The time that `record` takes over a match. Reading the clock would drown a tiny state's share,
/// so there the steps are timed with it.
fn time_in<G: Game>(
    setup: &G::Setup,
    ticks: u32,
    mut record: impl FnMut(u32, &G::State) -> Result,
) -> Result<Duration> {
    let (mut game, mut spent, start) = (G::new(setup)?, Duration::ZERO, Instant::now());
    let is_tiny = ticks > 10_000;
    for tick in 0..ticks {
        reenact::step(&mut game, &[]);
        let began = (!is_tiny).then(Instant::now);
        record(tick, game.state().borrow())?;
        spent += began.map_or(Duration::ZERO, |began| began.elapsed());
    }
    Ok(if is_tiny { start.elapsed() } else { spent })
}

fn recorded<G: Game>(
    mut recorder: Recorder<G, impl io::Write>,
    setup: &G::Setup,
    ticks: u32,
) -> Result<Duration> {
    time_in::<G>(setup, ticks, |_, state| {
        Ok(recorder.before_step(&[]).and(recorder.after_step(state).map(drop))?)
    })
}

fn median(mut round: impl FnMut() -> Result<f64>) -> Result<f64> {
    let mut figures = (0..ROUNDS).map(|_| round()).collect::<Result<Vec<f64>>>()?;
    figures.sort_by(f64::total_cmp);
    Ok(figures[ROUNDS / 2])
}

fn compare<G: Game>(name: &str, setup: &G::Setup, ticks: u32, target: f64) -> Result {
    let ratio = median(|| {
        let config = tickwise::RecorderConfig { full_hash_interval: 0, ..Default::default() };
        let mut peer = tickwise::Recorder::new(io::sink(), config)?;
        let theirs = time_in::<G>(setup, ticks, |tick, state| {
            Ok(peer.record_tick_typed(tick.into(), &[(); 0], &SerdeProbe::new(state))?)
        })?;
        let ours = recorded(Recorder::start(io::sink(), setup, &G::new(setup)?)?, setup, ticks)?;
        Ok(ours.div_duration_f64(theirs))
    })?;
    println!("| Recording {name}, over tickwise | {ratio:.2}× | at most {target}× |");
    Ok(())
}

fn main() -> Result {
    println!("| Work | Measured | Target |\n|---|---|---|");
    compare::<Plain<Pong>>("a state of 8 numbers", &(), 200_000, 1.0)?;
    compare::<Plain<Vec<String>>>("5,000 strings", &(), 3600, 1.0)?;
    compare::<Plain<HashMap<_, _>>>("a hash map of 10,000 entries", &(), 3600, 2.0)?;
    compare::<Heap>("a rapier world of 400 bodies", &400, 900, 1.0)?;

    let (folder, ticks, game) = (tempfile::tempdir()?, 50_000, Plain::<Pong>::new(&())?);
    let spent = median(|| {
        let recorder = Recorder::create(folder.path().join("a.replay"), &(), &game)?;
        Ok(recorded(recorder, &(), ticks)?.as_secs_f64() * 1e6 / f64::from(ticks))
    })?;
    println!("| A tick of the 8 numbers, recorded to a path | {spent:.1} µs | at most 10 µs |");
    Ok(())
}
