//! Makes a failing match as small as it can be while it fails in the same way.

use std::ops::ControlFlow;

use serde::Serialize;

use super::edits::{Edits, part_count};
use super::failure::Failure;
use super::history::write_out;
use super::judge::{Judge, feed};
use super::one_rollback;
use super::openings::Recording;
use super::other_process::Workers;
use super::supervision::{Fatality, Isolated, Job, Supervision, Unsupervised};
use crate::error::{Error, Result};
use crate::file::Replay;
use crate::game::Game;
use crate::record::RecordOptions;
use crate::simulation::{AnyCase, AnyGame, Kit, Worker};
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
#[non_exhaustive]
pub struct Shrunk {
    /// How it fails.
    pub failure: Failure,
    /// Its size at first.
    pub before: CaseSize,
    /// Its size now.
    pub after: CaseSize,
    /// Whether shrinking went on until no edit kept the failure.
    pub is_smallest: bool,
    /// A replay file that ends with the failing tick.
    pub replay: Vec<u8>,
}

impl<G: Game> Kit<G> {
    /// As [`shrink`].
    pub fn shrink(&self, replay: &Replay) -> Result<Option<Shrunk>> {
        shrink(self, replay)
    }
}

/// Shrinks a replay that breaks an invariant, panics, or diverges when restored or
/// after one of its own rollbacks.
/// `None` if it does none of those.
///
/// # Errors
///
/// [`Error::WrongGame`], or [`Error::Unreadable`] or [`Error::Refused`] for what is stored.
pub fn shrink(game: &dyn AnyGame, replay: &Replay) -> Result<Option<Shrunk>> {
    Shrinker::new(&Unsupervised).shrink_replay(game, replay)
}

/// Is told the smallest size so far before each try, and may call an end.
pub(crate) type ShrinkProgress<'a> = &'a (dyn Fn(CaseSize) -> ControlFlow<()> + Sync);

#[derive(Clone, Copy)]
pub(crate) struct Shrinker<'a> {
    pub(super) supervision: &'a dyn Supervision,
    /// Tells its jobs from those of other finds.
    pub(super) series: Job,
    pub(super) other_build: Option<&'a Workers<'a, Worker>>,
    /// It stops when the ticks of its tries, times the bytes of the first state, come to this.
    pub(super) most_work: u64,
    pub(crate) progress: ShrinkProgress<'a>,
}

impl<'a> Shrinker<'a> {
    pub(crate) fn new(supervision: &'a dyn Supervision) -> Self {
        Self {
            supervision,
            series: Job::new(&["shrink"], 0),
            other_build: None,
            most_work: u64::MAX,
            progress: &|_| ControlFlow::Continue(()),
        }
    }

    /// As [`shrink`]. Under a supervisor, also a replay that hangs or crashes.
    pub(crate) fn shrink_replay(
        self,
        game: &dyn AnyGame,
        replay: &Replay,
    ) -> Result<Option<Shrunk>> {
        if replay.rollbacks().count > 0
            && let Ok(found) = self
                .supervision
                .attempt(Job::new(&["rollback"], 0), || one_rollback::shrink(game, replay))
            && let Some(shrunk) = found?
        {
            return Ok(Some(shrunk));
        }
        let Recording { opening, given, last } = Recording::read(game, replay)?;
        let case = write_out(game, &opening.setup, &given, last)?;
        let start = (opening.tick, opening.state);
        let judge = Judge { game, start, desyncs: true, stop_when_over: false };
        self.shrink_if_failing(judge, case, RecordOptions::like(replay.header()))
    }

    /// Shrinks whichever failure the judge sees in `case`.
    pub(super) fn shrink_if_failing(
        self,
        mut judge: Judge<'_>,
        case: AnyCase,
        options: RecordOptions,
    ) -> Result<Option<Shrunk>> {
        let fuzzed = match self.supervision.attempt(self.series, || judge.judge(&case)) {
            Ok(fuzzed) => fuzzed?,
            Err(fatality) => return self.shrink_fatal(judge, case, &fatality, options).map(Some),
        };
        judge.stop_when_over = !fuzzed.failed_after_end;
        fuzzed.failure.map(|failure| self.shrink(judge, case, failure, options)).transpose()
    }

    /// Shrinks a case that has ended a process, if its steps alone do that to a new one.
    pub(super) fn shrink_fatal(
        self,
        judge: Judge<'_>,
        case: AnyCase,
        fatality: &Fatality,
        options: RecordOptions,
    ) -> Result<Shrunk> {
        let (failure, impatient) = (fatality.failure(), Workers::isolated(self.supervision, true));
        if let Some(again) = impatient.survive(&judge, &case)? {
            let shrunk =
                self.shrink(judge.clone(), case.clone(), again.clone(), options.clone())?;
            // What is left of a hang may be a step that is only slow.
            let patient = Workers::isolated(self.supervision, false);
            if !matches!(again, Failure::Hung(_)) || shrunk.is_still_fatal(&judge, &patient)? {
                return Ok(shrunk);
            }
        } else if fatality.call.is_step {
            let once = Failure::Unrepeatable(failure.tick(), failure.to_string());
            return as_it_is(&judge, case, once, options);
        }
        as_it_is(&judge, case, failure, options)
    }

    pub(super) fn shrink(
        self,
        mut judge: Judge<'_>,
        mut best: AnyCase,
        mut failure: Failure,
        options: RecordOptions,
    ) -> Result<Shrunk> {
        judge.desyncs = matches!(failure, Failure::Desynced(_));
        cut(&mut best, &failure);
        let (before, isolated) = (size(&judge, &best), Workers::isolated(self.supervision, true));
        let weight = match self.most_work {
            u64::MAX => 0,
            _ => judge
                .start(&best.setup)
                .and_then(|mut run| run.with(|live| live.state()))
                .map_or(0, |state| state.bytes().len() as u64),
        };
        let mut edits = Edits::new(judge.start.0, judge.start.1.is_some(), false);
        let (mut job, mut work, mut after, mut is_smallest) = (self.series, 0, before, true);
        while let Some(mut candidate) = edits.offer(judge.game, &best) {
            if (self.progress)(after).is_break() || work > self.most_work {
                is_smallest = false;
                break;
            }
            candidate.ticks = candidate.ticks.saturating_add(SPARE_TICKS);
            work += weight * u64::from(candidate.ticks - judge.start.0);
            job.number += 1;
            let judged = match (&failure, self.other_build) {
                (Failure::Hung(_) | Failure::Crashed(..), _) => {
                    Ok(isolated.survive(&judge, &candidate))
                }
                (Failure::BuildsDiffer(_), Some(other)) => {
                    self.supervision.attempt(job, || other.compare(&judge, &candidate))
                }
                _ => self.supervision.attempt(job, || Ok(judge.judge(&candidate)?.failure)),
            };
            let again = match judged {
                Err(Fatality { .. }) | Ok(Err(Error::Refused { .. })) => None,
                Ok(judged) => judged?.filter(|again| again.is_like(&failure)),
            };
            if let Some(again) = again {
                cut(&mut candidate, &again);
                (after, best, failure) = (size(&judge, &candidate), candidate, again);
                edits.accept(judge.game, &best);
            }
        }
        Ok(Shrunk { before, is_smallest, ..as_it_is(&judge, best, failure, options)? })
    }
}

impl Shrunk {
    fn is_still_fatal(&self, judge: &Judge<'_>, workers: &Workers<'_, Isolated>) -> Result<bool> {
        let replay = Replay::from_bytes(self.replay.clone())?;
        let Recording { opening, given, last } = Recording::read(judge.game, &replay)?;
        let case = write_out(judge.game, &opening.setup, &given, last)?;
        Ok(workers.survive(judge, &case)?.is_some())
    }
}

/// A failing match that is only cut off at its failure.
pub(super) fn as_it_is(
    judge: &Judge<'_>,
    mut case: AnyCase,
    failure: Failure,
    options: RecordOptions,
) -> Result<Shrunk> {
    cut(&mut case, &failure);
    let (size, replay) = (size(judge, &case), record(judge, &case, options, failure.fatal_tick())?);
    Ok(Shrunk { failure, before: size, after: size, is_smallest: false, replay })
}

fn cut(case: &mut AnyCase, failure: &Failure) {
    case.ticks = failure.tick();
    case.commands.retain(|(tick, _)| *tick <= case.ticks);
}

fn size(judge: &Judge<'_>, case: &AnyCase) -> CaseSize {
    CaseSize {
        ticks: case.ticks.saturating_sub(judge.start.0),
        commands: case.commands.len(),
        parts: part_count(judge.game, &case.setup),
    }
}

/// The replay of a case. It ends with the commands of a tick that panics or is `fatal`.
pub(super) fn record(
    judge: &Judge<'_>,
    case: &AnyCase,
    options: RecordOptions,
    fatal: Option<u32>,
) -> Result<Vec<u8>> {
    if fatal.is_some_and(|tick| tick <= judge.start.0) {
        let cause =
            "it hangs or crashes before its first step, so no replay can show it".to_owned();
        return Err(Error::Unfuzzable { game: judge.game.name().to_owned(), cause });
    }
    let (mut bytes, mut feed) = (Vec::new(), feed(&case.commands, &case.packer));
    let options =
        if judge.start.1.is_some() { options.starting_at(judge.start.0) } else { options };
    let mut started = judge.start(&case.setup)?;
    started.stop_before(fatal);
    let mut run = RecordedRun::start(judge.game, started, &case.setup, options, &mut bytes)?;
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

/// Shrinks the match that the generator makes of `bytes`, if it fails.
#[cfg(feature = "cli")]
pub(crate) fn shrink_bytes(
    shrinker: Shrinker<'_>,
    game: &dyn AnyGame,
    bytes: &[u8],
) -> Result<Option<Shrunk>> {
    let (judge, job) = (Judge::new(game, false), Job::new(&["bytes"], 0));
    let fatality = shrinker.supervision.fatality(job);
    if fatality.as_ref().is_some_and(|it| it.is_unavoidable) {
        let cause = "its generator hangs or crashes".to_owned();
        return Err(Error::Unfuzzable { game: game.name().to_owned(), cause });
    }
    let fatal = fatality.as_ref().map(|it| it.call.tick);
    let generated = shrinker.supervision.run(job, || judge.try_bytes_until(bytes, fatal)).0?;
    let Some(case) = generated.map(super::judge::Generated::into_case).transpose()? else {
        return Ok(None);
    };
    shrinker.shrink_if_failing(Judge { desyncs: true, ..judge }, case, RecordOptions::new())
}
