//! Plays a replay for a tool that shows it.

use crate::encoding::{HashScheme, StateHash};
use crate::error::{Error, Result};
use crate::file::{Replay, Tick, Ticks};
use crate::simulation::{AnyGame, Run, StageWatcher};

/// A match that is known to be in the recorded state. After an error it must not be looked at.
pub(super) struct RecordedTicks<'a> {
    pub(super) run: Run<'a>,
    upcoming: Ticks,
    scheme: HashScheme,
}

impl<'a> RecordedTicks<'a> {
    /// Starts at the replay's first tick, or at a later one whose state is stored.
    pub(super) fn from(game: &'a dyn AnyGame, replay: &Replay, tick: u32) -> Result<Self> {
        let mut this = Self {
            run: Run::of_replay(game, replay, tick)?,
            upcoming: replay.ticks_after(tick),
            scheme: replay.hash_scheme(),
        };
        this.check(replay.hash_at(tick)?).map(|()| this)
    }

    /// Plays the next tick, if there is one.
    pub(super) fn step(&mut self) -> Result<bool> {
        self.step_watched(None).map(|tick| tick.is_some())
    }

    pub(super) fn step_watched(
        &mut self,
        stages: Option<StageWatcher<'_>>,
    ) -> Result<Option<Tick>> {
        let Some(tick) = self.upcoming.next().transpose()? else { return Ok(None) };
        self.run.step(tick.commands.as_ref(), stages)?;
        self.check(tick.hash).map(|()| Some(tick))
    }

    fn check(&mut self, recorded: StateHash) -> Result<()> {
        let is_recorded = self.run.with(|live| live.hash(self.scheme))? == recorded;
        if is_recorded { Ok(()) } else { Err(Error::Diverged { tick: self.run.tick() }) }
    }
}
