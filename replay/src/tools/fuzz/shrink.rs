//! Makes a failing match as small as it can be while it fails in the same way.

use serde::Serialize;

use super::edits::{Edits, part_count};
use super::judge::{Failure, Judge, feed};
use crate::encoding::Packer;
use crate::error::{Error, Result};
use crate::file::Replay;
use crate::game::Game;
use crate::record::RecordOptions;
use crate::simulation::{AnyCase, AnyGame, Kit, Stored, guard};
use crate::tools::recorded_run::RecordedRun;

/// With fewer units or orders the same failure may take longer, so a candidate gets this many
/// ticks more than the best case needed.
const SPARE_TICKS: u32 = 300;

/// How big a match is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct CaseSize {
    /// Up to the failure.
    pub ticks: u32,
    /// In all those ticks.
    pub commands: usize,
    /// [`Generate::part_count`](crate::Generate::part_count), or 0.
    pub parts: usize,
}

/// A failing match, made small.
#[derive(Debug)]
pub struct Shrunk {
    /// How it fails.
    pub failure: Failure,
    /// Its size at first.
    pub before: CaseSize,
    /// Its size now.
    pub after: CaseSize,
    /// A replay file that ends with the failing tick.
    pub replay: Vec<u8>,
}

impl<G: Game> Kit<G> {
    /// As [`shrink`].
    pub fn shrink(&self, replay: &Replay) -> Result<Option<Shrunk>> {
        shrink(self, replay)
    }
}

/// Shrinks a replay that breaks an invariant, panics, or goes another way when restored.
/// `None` if it does none of those.
///
/// # Errors
///
/// [`Error::WrongGame`], or [`Error::Unreadable`] or [`Error::Refused`] for what is stored.
pub fn shrink(game: &dyn AnyGame, replay: &Replay) -> Result<Option<Shrunk>> {
    replay.require_game(game.name())?;
    let (mut commands, mut packer) = (Vec::new(), Packer::new("commands"));
    for step in replay.steps_after(replay.start_tick()) {
        let step = step?;
        if let Some(list) = &step.commands {
            let list = guard(step.tick, || game.rewrite(Stored::Commands, list, &mut packer))?;
            commands.extend(list.split()?.into_iter().map(|command| (step.tick, command)));
        }
    }
    let case =
        AnyCase { setup: replay.setup().clone(), ticks: replay.final_tick(), commands, packer };
    let start = (replay.start_tick(), replay.start_state()?);
    let mut judge = Judge { game, start, desyncs: true, stop_when_over: false };
    let fuzzed = judge.judge(&case)?;
    judge.stop_when_over = !fuzzed.failed_after_end;
    let options = RecordOptions::like(replay.header());
    fuzzed.failure.map(|failure| shrink_case(judge, case, failure, options)).transpose()
}

pub(super) fn shrink_case(
    mut judge: Judge<'_>,
    mut best: AnyCase,
    mut failure: Failure,
    options: RecordOptions,
) -> Result<Shrunk> {
    judge.desyncs = matches!(failure, Failure::Desynced(_));
    let cut = |case: &mut AnyCase, failure: &Failure| {
        case.ticks = failure.tick();
        case.commands.retain(|(tick, _)| *tick <= case.ticks);
    };
    let size = |case: &AnyCase| CaseSize {
        ticks: case.ticks - judge.start.0,
        commands: case.commands.len(),
        parts: part_count(judge.game, &case.setup),
    };
    cut(&mut best, &failure);
    let before = size(&best);
    let mut edits = Edits::new(judge.start.0, judge.start.1.is_some(), false);
    while let Some(mut candidate) = edits.offer(judge.game, &best) {
        candidate.ticks = candidate.ticks.saturating_add(SPARE_TICKS);
        let again = match judge.judge(&candidate) {
            Err(Error::Refused { .. }) => None,
            judged => judged?.failure.filter(|again| again.is_like(&failure)),
        };
        if let Some(again) = again {
            cut(&mut candidate, &again);
            (best, failure) = (candidate, again);
            edits.accept(judge.game, &best);
        }
    }
    Ok(Shrunk { before, after: size(&best), replay: record(&judge, &best, options)?, failure })
}

fn record(judge: &Judge<'_>, case: &AnyCase, options: RecordOptions) -> Result<Vec<u8>> {
    let (mut bytes, mut feed) = (Vec::new(), feed(&case.commands, &case.packer));
    let mut run = RecordedRun::start(
        judge.game,
        judge.start(&case.setup)?,
        &case.setup,
        options,
        &mut bytes,
    )?;
    let played = (judge.start.0..case.ticks).try_for_each(|_| {
        let commands = feed(run.run())?;
        run.step(commands.as_ref()).map(drop)
    });
    match played {
        Ok(()) => run.finish().map(drop)?,
        Err(Error::Panicked { .. }) => run.abandon()?,
        Err(error) => return Err(error),
    }
    Ok(bytes)
}
