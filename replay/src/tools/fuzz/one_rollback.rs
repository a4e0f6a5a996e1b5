//! Shrinks a recording whose fault takes one of its own rollbacks.

use std::time::Duration;

use super::failure::Failure;
use super::shrink::{CaseSize, Shrunk};
use crate::diagnosis::report::HarmfulRollback;
use crate::diagnosis::{Condition, Script, first_pass};
use crate::encoding::Packed;
use crate::error::{Error, Result};
use crate::file::{Discarded, Replay};
use crate::record::RecordOptions;
use crate::simulation::{AnyGame, Run};
use crate::tools::recorded_run::RecordedRun;
use crate::tools::{Investigation, VerifyOptions};

/// Each plays the match twice.
const MOST_TRIES: usize = 256;

type Commands = Vec<Option<Packed>>;

/// Keeps that rollback alone, and as few commands as it can. `None` if no one rollback is at fault.
pub(super) fn shrink(game: &dyn AnyGame, replay: &Replay) -> Result<Option<Shrunk>> {
    let investigation = Investigation::new().with_stall(Duration::ZERO);
    let report = investigation.verify(game, replay, VerifyOptions::default())?;
    let (Some(HarmfulRollback { steps, .. }), Some(tick)) = (report.rollback, report.tick) else {
        return Ok(None);
    };
    let start = replay.start_tick();
    let ticks = replay.ticks().take((tick - start) as usize).map(|tick| Ok(tick?.commands));
    let mut best: Commands = ticks.collect::<Result<_>>()?;
    let before = size(&best)?;
    let (mut span, mut tries) = (best.len(), 0);
    while span > 0 && tries < MOST_TRIES {
        for first in (0..best.len()).step_by(span) {
            let cleared = first..best.len().min(first + span);
            if tries == MOST_TRIES
                || best.get(cleared.clone()).is_none_or(|it| it.iter().all(Option::is_none))
            {
                continue;
            }
            let mut fewer = best.clone();
            fewer[cleared].fill(None);
            tries += 1;
            if let Some(tick) = first_stray(game, replay, &fewer, &steps)? {
                fewer.truncate((tick - start) as usize);
                best = fewer;
            }
        }
        span /= 2;
    }
    let (after, failure) = (size(&best)?, Failure::Desynced(start + best.len() as u32));
    let replay = record(game, replay, &best, &steps)?;
    Ok(Some(Shrunk { failure, before, after, is_smallest: tries < MOST_TRIES, replay }))
}

fn size(ticks: &Commands) -> Result<CaseSize> {
    let lists = ticks.iter().flatten().map(|list| Ok(list.value()?.into_items().len()));
    Ok(CaseSize { ticks: ticks.len() as u32, commands: lists.sum::<Result<_>>()?, parts: 0 })
}

/// The first tick at which the match diverges with the rollback than without.
fn first_stray(
    game: &dyn AnyGame,
    replay: &Replay,
    ticks: &Commands,
    guesses: &[Discarded],
) -> Result<Option<u32>> {
    let recorded = match record(game, replay, ticks, guesses) {
        Err(Error::Panicked { .. }) => return Ok(None),
        bytes => Replay::from_bytes(bytes?)?,
    };
    let pass = first_pass(
        game,
        &Script::new(&recorded, None),
        &Condition::Plain,
        recorded.last_tick(),
        false,
    )?;
    Ok(pass.stray.filter(|it| it.state.is_some() && it.tick >= guesses[0].tick).map(|it| it.tick))
}

fn record(
    game: &dyn AnyGame,
    replay: &Replay,
    ticks: &Commands,
    guesses: &[Discarded],
) -> Result<Vec<u8>> {
    let (run, mut bytes) = (Run::of_replay(game, replay, replay.start_tick())?, Vec::new());
    let mut run = RecordedRun::start(
        game,
        run,
        replay.setup(),
        RecordOptions::like(replay.header()),
        &mut bytes,
    )?;
    for commands in ticks {
        if run.run().tick() + 1 == guesses[0].tick {
            run.guess_and_rewind(guesses)?;
        }
        run.step(commands.as_ref())?;
    }
    run.finish().map(|_| bytes)
}
