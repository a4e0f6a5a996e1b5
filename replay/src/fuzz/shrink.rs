//! Makes a failing match as small as it can be while it fails in the same way.

use serde::Serialize;

use super::edits::Edits;
use super::judge::Judge;
use crate::file::read_commands;
use crate::panics::catch;
use crate::player::{begin, require_game};
use crate::{Case, Ending, Error, Failure, Game, Kit, RecordOptions, Replay, Result};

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
    /// Shrinks a replay that breaks an invariant, panics, or goes another way when restored.
    /// `None` if it does none of those.
    pub fn shrink(&self, replay: &Replay) -> Result<Option<Shrunk>> {
        require_game(replay, G::NAME)?;
        let mut case = Case::<G> {
            setup: replay.setup().read()?,
            ticks: replay.last_tick(),
            commands: Vec::new(),
        };
        for tick in replay.ticks() {
            let tick = tick?;
            case.commands
                .extend(tick.read_commands()?.into_iter().map(|command| (tick.number, command)));
        }
        if let Ending::Unfinished { tick, commands, .. } = replay.ending() {
            case.ticks = *tick;
            case.commands.extend(
                read_commands(commands.as_ref())?.into_iter().map(|command| (*tick, command)),
            );
        }
        let start = (replay.start_tick(), replay.start_state()?);
        let mut judge = Judge { kit: self, start, desyncs: true, stop_when_over: false };
        let fuzzed = judge.judge(&case)?;
        judge.stop_when_over = !fuzzed.failed_after_end;
        let options = RecordOptions::like(replay.header());
        fuzzed.failure.map(|failure| shrink(judge, case, failure, options)).transpose()
    }

    pub(crate) fn shrink_bytes(&self, bytes: &[u8], desyncs: bool) -> Result<Option<Shrunk>> {
        let (fuzzed, case) = self.try_bytes(bytes, desyncs)?;
        let found = case.zip(fuzzed.failure);
        found
            .map(|(case, failure)| {
                shrink(Judge::new(self, desyncs), case, failure, RecordOptions::new())
            })
            .transpose()
    }
}

fn shrink<G: Game>(
    mut judge: Judge<'_, G>,
    mut best: Case<G>,
    mut failure: Failure,
    options: RecordOptions,
) -> Result<Shrunk> {
    judge.desyncs = matches!(failure, Failure::Desynced(_));
    let cut = |case: &mut Case<G>, failure: &Failure| {
        case.ticks = failure.tick();
        case.commands.retain(|(tick, _)| *tick <= case.ticks);
    };
    let size = |case: &Case<G>| CaseSize {
        ticks: case.ticks - judge.start.0,
        commands: case.commands.len(),
        parts: judge.kit.generator.as_ref().map_or(0, |hooks| (hooks.part_count)(&case.setup)),
    };
    cut(&mut best, &failure);
    let before = size(&best);
    let mut edits = Edits::new(judge.start.0, judge.start.1.is_some(), false);
    while let Some(mut candidate) = edits.offer(judge.kit, &best) {
        candidate.ticks = candidate.ticks.saturating_add(SPARE_TICKS);
        let again = match judge.judge(&candidate) {
            Err(Error::Refused { .. }) => None,
            judged => judged?.failure.filter(|again| again.is_like(&failure)),
        };
        if let Some(again) = again {
            cut(&mut candidate, &again);
            (best, failure) = (candidate, again);
            edits.accept(judge.kit, &best);
        }
    }
    Ok(Shrunk { before, after: size(&best), replay: record(&judge, &best, options)?, failure })
}

fn record<G: Game>(
    judge: &Judge<'_, G>,
    case: &Case<G>,
    options: RecordOptions,
) -> Result<Vec<u8>> {
    let unmade = |panic| {
        Error::Invalid(format!(
            "the game panics before tick 0, so there is nothing to record: {panic}"
        ))
    };
    let mut game: G = catch(|| begin(&case.setup, judge.start.1.as_ref())).map_err(unmade)??;
    let mut recorder = options.start(Vec::new(), &case.setup, &game)?;
    let mut feed = case.feed()?;
    let played = catch(|| -> Result<()> {
        for tick in (judge.start.0..case.ticks).map(|before| before + 1) {
            let commands = feed(&game, tick)?;
            recorder.step(&mut game, &commands, &mut Vec::new())?;
        }
        Ok(())
    });
    let outcome = played.ok().transpose()?.and_then(|()| game.outcome());
    Ok(recorder.finish(outcome)?.sink)
}
