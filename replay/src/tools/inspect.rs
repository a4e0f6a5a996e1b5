//! Plays a replay for its states and events, never giving one that is not the recorded match's.

use std::ops::ControlFlow;

use super::recorded_ticks::RecordedTicks;
use crate::encoding::Packed;
use crate::error::{Error, Result};
use crate::file::Replay;
use crate::simulation::AnyGame;

pub(crate) fn state_at(game: &dyn AnyGame, replay: &Replay, tick: u32) -> Result<Packed> {
    ticks_from(game, replay, tick)?.run.with(|live| live.state())
}

/// The match at `tick`, from the nearest stored state before it if the game can restore.
pub(super) fn ticks_from<'a>(
    game: &'a dyn AnyGame,
    replay: &Replay,
    tick: u32,
) -> Result<RecordedTicks<'a>> {
    let keyframe = replay.stored_ticks(..=tick).next_back().unwrap_or(replay.start_tick());
    let mut ticks = match RecordedTicks::from(game, replay, keyframe) {
        Err(Error::Unsupported { .. }) => RecordedTicks::from(game, replay, replay.start_tick()),
        started => started,
    }?;
    while ticks.run.tick() < tick && ticks.step()? {}
    Ok(ticks)
}

/// Gives `each` every event as JSON, with its tick.
pub(crate) fn events(
    game: &dyn AnyGame,
    replay: &Replay,
    mut each: impl FnMut(u32, &str) -> ControlFlow<()>,
) -> Result<()> {
    let mut ticks = RecordedTicks::from(game, replay, replay.start_tick())?;
    while ticks.step()? {
        let events = ticks.run.with(|live| live.events())?;
        if events.iter().try_for_each(|event| each(ticks.run.tick(), event)).is_break() {
            break;
        }
    }
    Ok(())
}
