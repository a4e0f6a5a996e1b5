//! A match in the hands of a tool: it knows its tick, and its panics are errors.

use super::pulse::{Call, during};
use super::{AnyGame, AnyPlan, Match, Rewind, StageWatcher, Start};
use crate::encoding::Packed;
use crate::error::{Error, Result};
use crate::file::Replay;
use crate::panics::{Panic, catch};

pub(crate) struct Run<'a> {
    /// Taken when it is dropped.
    live: Option<Box<dyn Match + 'a>>,
    tick: u32,
    fatal_tick: Option<u32>,
}

impl<'a> Run<'a> {
    pub(crate) fn start(game: &'a dyn AnyGame, start: Start<'_>) -> Result<Self> {
        Self::new(start.tick, || game.start(start))
    }

    pub(crate) fn of_plan(plan: &'a dyn AnyPlan) -> Result<Self> {
        Self::new(0, || plan.start())
    }

    /// Starts at a replay's first tick, or at a later one whose state is stored.
    pub(crate) fn of_replay(game: &'a dyn AnyGame, replay: &Replay, tick: u32) -> Result<Self> {
        let is_first = tick == replay.start_tick();
        let state = if is_first { replay.start_state()? } else { replay.stored_state(tick)? };
        let mut run = Self::start(
            game,
            Start {
                scheme: replay.hash_scheme(),
                ..Start::at(replay.setup(), tick, state.as_ref())
            },
        )?;
        run.stop_before(replay.fatal_tick);
        Ok(run)
    }

    fn new(tick: u32, start: impl FnOnce() -> Result<Box<dyn Match + 'a>>) -> Result<Self> {
        Ok(Self { live: Some(guard(tick, start)?), tick, fatal_tick: None })
    }

    pub(crate) fn tick(&self) -> u32 {
        self.tick
    }

    /// Makes the step of `tick`, which is known to hang or crash, fail as a panic does, unplayed.
    pub(crate) fn stop_before(&mut self, tick: Option<u32>) {
        self.fatal_tick = tick;
    }

    /// Calls the game. After [`Error::Panicked`] its state means nothing.
    pub(crate) fn with<T>(&mut self, work: impl FnOnce(&mut dyn Match) -> Result<T>) -> Result<T> {
        let live = self.live.as_deref_mut().expect("only `drop` takes the match");
        at_tick(self.tick, guard(self.tick, || work(live)))
    }

    /// Like [`Run::with`], for a call that has no error of its own.
    pub(crate) fn ask<T>(&mut self, work: impl FnOnce(&mut dyn Match) -> T) -> Result<T> {
        self.with(|live| Ok(work(live)))
    }

    pub(crate) fn step(
        &mut self,
        commands: Option<&Packed>,
        stages: Option<StageWatcher<'_>>,
    ) -> Result<Option<u32>> {
        self.tick = self.tick.wrapping_add(1);
        if self.fatal_tick == Some(self.tick) {
            let message = "its step hangs or ends the process".to_owned();
            return Err(Error::Panicked {
                tick: self.tick,
                panic: Panic { message, ..Panic::default() },
            });
        }
        let live = self.live.as_deref_mut().expect("only `drop` takes the match");
        let stepped = call(Call { tick: self.tick, is_step: true }, || live.step(commands, stages));
        at_tick(self.tick, stepped)
    }

    pub(crate) fn lookahead(&self) -> usize {
        self.live.as_ref().map_or(0, |live| live.lookahead())
    }

    /// Goes on from a state of `tick`, unless the game cannot restore.
    pub(crate) fn load(&mut self, tick: u32, state: &Packed) -> Result<bool> {
        self.tick = tick;
        self.with(|live| live.restore(state))
    }

    /// Goes back to `tick` in the way that `rewind` asks of the match.
    pub(crate) fn rewind(
        &mut self,
        tick: u32,
        rewind: impl FnOnce(&mut dyn Match) -> Result<Rewind>,
    ) -> Result<Rewind> {
        self.tick = tick;
        self.with(rewind)
    }
}

impl Drop for Run<'_> {
    fn drop(&mut self) {
        // A game that has panicked once may do so again as it is taken down.
        let _ = catch(|| drop(self.live.take()));
    }
}

/// A match that reports a panic as an error need not count its ticks.
fn at_tick<T>(tick: u32, result: Result<T>) -> Result<T> {
    result.map_err(|error| match error {
        Error::Panicked { panic, .. } => Error::Panicked { tick, panic },
        other => other,
    })
}

/// Runs a game's code on behalf of `tick`.
pub(crate) fn guard<T>(tick: u32, work: impl FnOnce() -> Result<T>) -> Result<T> {
    call(Call { tick, is_step: false }, work)
}

fn call<T>(call: Call, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let caught = during(call, || catch(work));
    caught.unwrap_or_else(|panic| Err(Error::Panicked { tick: call.tick, panic }))
}
