//! A market with one quirk at a time. `MACHINE` stands for the build, or for whose machine it is.

use std::borrow::Borrow;
use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use reenact::{
    Findings, Game, GameError, Invariant, Invariants, Kit, Outcome, RecordOptions, Replay, Step,
    Stepped,
};
use serde::{Deserialize, Serialize};

pub const TICKS: u32 = 60;
/// Where most quirks show.
pub const AT: u32 = 23;
pub const PAUSE: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Quirk {
    None,
    LocalWinner,
    UnsavedWinner,
    LocalPrice,
    /// Beside `LocalPrice`, a harmless field differs from tick 3.
    LocalFrames,
    /// A rewind over this tick keeps the stall closed.
    RewindOver(u32),
    /// A purchase that was rewound still costs its fee.
    FeeOutlivesRewind,
    SellingNothingPanics,
    UnsavedDebt,
    LocalUnsavedDebt,
    CheckerTouches,
    CameraTouches,
    CameraPanics,
    LateTable,
    Clock,
    Random,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Trade {
    Buy,
    Sell,
    Chat,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Market<const MACHINE: u32 = 0> {
    quirk: Quirk,
    pub tick: u32,
    pub gold: Rc<Cell<i32>>,
    goods: u32,
    frames: Cell<u32>,
    is_open: bool,
    #[serde(skip)]
    unsaved: i32,
    #[serde(skip)]
    last_step: Option<Instant>,
}

thread_local! {
    pub static TABLE: Cell<i32> = const { Cell::new(0) };
    static COUNTER: Cell<i32> = const { Cell::new(0) };
}

impl<const MACHINE: u32> Game for Market<MACHINE> {
    const NAME: &'static str = "market";
    type Setup = Quirk;
    type Command = Trade;
    type Event = ();
    type State = Self;

    fn new(&quirk: &Quirk) -> Result<Self, GameError> {
        let (gold, frames) = Default::default();
        Ok(Self {
            quirk,
            tick: 0,
            gold,
            goods: 0,
            frames,
            is_open: true,
            unsaved: 0,
            last_step: None,
        })
    }

    fn step(&mut self, trades: &[Trade], step: &mut Step<'_, Self>) {
        self.tick += 1;
        let fee = if self.quirk == Quirk::FeeOutlivesRewind {
            std::mem::take(&mut self.unsaved)
        } else {
            0
        };
        for trade in trades {
            match trade {
                Trade::Buy => self.goods += 1,
                Trade::Sell if self.quirk == Quirk::SellingNothingPanics => self.goods -= 1,
                _ => {}
            }
        }
        step.mark("trading", self);
        let is_late =
            self.last_step.replace(Instant::now()).is_some_and(|it| it.elapsed() >= PAUSE);
        let earned = match (self.quirk, self.tick) {
            (Quirk::LocalPrice | Quirk::LocalFrames, AT) => MACHINE as i32,
            (Quirk::UnsavedDebt | Quirk::LocalUnsavedDebt, AT) => self.unsaved,
            (Quirk::LateTable, AT) => TABLE.get(),
            (Quirk::Random, AT) => COUNTER.replace(COUNTER.get() + 1),
            (Quirk::Clock, _) => is_late.into(),
            _ => 0,
        };
        self.gold.set(self.gold.get() + 1 + earned - fee);
        match (self.quirk, self.tick) {
            (Quirk::LocalFrames, 3) => self.frames.set(MACHINE),
            (Quirk::UnsavedDebt | Quirk::UnsavedWinner, 5) => self.unsaved = 7,
            (Quirk::LocalUnsavedDebt, 5) => self.unsaved = 7 + MACHINE as i32,
            (Quirk::LateTable, 50) => TABLE.set(9),
            (Quirk::RewindOver(at), tick) if tick == at => self.is_open = self.unsaved != 0,
            _ => {}
        }
        step.mark("earning", self);
    }

    fn state(&self) -> impl Borrow<Self> {
        self
    }

    fn restore(_: &Quirk, state: Self) -> Result<Self, GameError> {
        Ok(state)
    }

    fn rewind(&mut self, _: &Quirk, state: Self) -> Result<(), GameError> {
        let is_spoilt = match self.quirk {
            Quirk::RewindOver(_) => self.unsaved != 0 || (state.is_open && !self.is_open),
            Quirk::FeeOutlivesRewind => self.goods > state.goods,
            _ => false,
        };
        *self = Self { unsaved: is_spoilt.into(), ..state };
        Ok(())
    }

    fn is_over(&self) -> bool {
        self.tick >= TICKS
    }

    fn outcome(&self) -> Option<Outcome> {
        let is_odd = match self.quirk {
            Quirk::LocalWinner => MACHINE == 1,
            _ => self.quirk == Quirk::UnsavedWinner && self.unsaved == 0,
        };
        self.is_over()
            .then(|| Outcome::new(Some(if is_odd { "west" } else { "east" }.to_owned()), 0))
    }
}

impl<const MACHINE: u32> Market<MACHINE> {
    pub fn turn_camera(&self) {
        assert!(self.quirk != Quirk::CameraPanics || self.tick < AT, "no camera");
        if self.quirk == Quirk::CameraTouches {
            self.frames.set(1);
        }
    }
}

impl<const MACHINE: u32> Invariants for Market<MACHINE> {
    const INVARIANTS: &'static [Invariant] = &[];
    type Checker = ();

    fn checker(_: &Quirk, _: &Self) {}

    fn after_stage((): &mut (), _: &'static str, market: &Self) {
        if (market.quirk, market.tick) == (Quirk::CheckerTouches, AT) {
            market.frames.set(1);
        }
    }

    fn check((): &mut (), _: &Stepped<'_, Self>, _: &mut Findings) {}
}

pub fn kit<const MACHINE: u32>() -> Kit<Market<MACHINE>> {
    Kit::new().with_invariants().with_observer(|market, _| market.turn_camera())
}

pub fn idle<const MACHINE: u32>(_: &mut Market<MACHINE>) -> Vec<Trade> {
    Vec::new()
}

/// `before` gives each tick's commands, and is whatever else the program does between steps.
pub fn record<const MACHINE: u32>(
    options: RecordOptions,
    mut market: Market<MACHINE>,
    mut before: impl FnMut(&mut Market<MACHINE>) -> Vec<Trade>,
) -> Replay {
    let options = options.label("commit", "c0ffee").label("peer", MACHINE.to_string());
    let mut recorder = options.start(Vec::new(), &market.quirk, &market).unwrap();
    while !market.is_over() {
        let trades = before(&mut market);
        recorder.step(&mut market, &trades, &mut Vec::new()).unwrap();
    }
    Replay::from_bytes(recorder.finish(market.outcome()).unwrap().sink).unwrap()
}

pub fn play<const MACHINE: u32>(
    quirk: Quirk,
    before: impl FnMut(&mut Market<MACHINE>) -> Vec<Trade>,
) -> Replay {
    record(RecordOptions::new(), Market::new(&quirk).unwrap(), before)
}

/// The market as it is after a save and a load.
pub fn reloaded(market: &Market) -> Market {
    reenact::Packed::new("state", market).unwrap().read().unwrap()
}
