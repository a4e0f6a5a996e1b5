//! Turns what a search has kept into its results: shrunk finds, a corpus and counts.

use std::collections::BTreeMap;

use super::failure::{Failure, Symptom};
use super::fuzzer::{Find, Found, Status};
use super::history::write_out;
use super::judge::Judge;
use super::progress::Failed;
use super::search::Search;
use super::shrink::{Shrinker, Shrunk, as_it_is, record};
use super::threads::map_in_order;
use crate::error::{Error, Result};
use crate::record::RecordOptions;
use crate::scenario::unknown_name;

/// Keeps a find deep in a large match from holding up the run for more than about a minute.
const MOST_SHRINKING_WORK: u64 = 2_000_000_000;
/// A corpus is played whole at the start of each run, so one run may add only so much.
const MOST_CORPUS_MATCHES: usize = 256;

pub(super) type Tested = BTreeMap<&'static str, BTreeMap<&'static str, u64>>;

impl Search<'_> {
    pub(super) fn conclude(&self) -> Result<Found> {
        let (progress, game) = (&self.progress, self.fuzzer.game);
        if progress.cases == 0 && progress.ticks == 0 && progress.failed.is_empty() {
            let reason = match progress.unplayable.values().next() {
                Some(cause) => format!("no recording of `{}` can be played ({cause})", game.name()),
                None => format!("no match of `{}` was played", game.name()),
            };
            return Err(Error::NothingToCheck { reason });
        }
        let tested = self.tested()?;
        let untested = tested.values().flatten().filter(|(_, count)| **count == 0);
        let goals = game.for_fuzzer().map_or(Vec::new(), |game| game.goals());
        let records = goals.iter().zip(&progress.archive.records).filter_map(|(goal, record)| {
            record.best.map(|best| (goal.name, if goal.is_upward { best } else { !best }))
        });
        Ok(Found {
            cases: progress.cases,
            ticks: progress.ticks,
            longest: progress.longest,
            features: progress.archive.fact_count(),
            commands: progress.commands,
            obeyed: progress.commands - progress.refusals,
            records: records.collect(),
            never_tested: untested.map(|(name, _)| *name).collect(),
            tested,
            finds: self.finds()?,
            corpus: self.corpus()?,
            unplayable: progress.unplayable.clone(),
        })
    }

    pub(super) fn tested(&self) -> Result<Tested> {
        let (invariants, reached) = (self.fuzzer.game.invariants(), &self.progress.situations);
        let invariants = invariants.unwrap_or_default();
        let declared: Vec<&str> = invariants.iter().flat_map(|it| it.situations).copied().collect();
        if let Some(stray) = reached.keys().find(|name| !declared.contains(&name.as_str())) {
            let unknown = unknown_name("situation", stray, &declared);
            return Err(self.unfuzzable(format!("its invariants report an {unknown}")));
        }
        let count = |name: &&'static str| (*name, reached.get(*name).copied().unwrap_or(0));
        Ok(invariants
            .iter()
            .map(|it| (it.name, it.situations.iter().map(count).collect()))
            .collect())
    }

    fn finds(&self) -> Result<Vec<Find>> {
        let failed: Vec<(usize, &Failed)> = self.progress.failed.iter().enumerate().collect();
        let shrunk = map_in_order(
            &failed,
            self.fuzzer.jobs,
            || (),
            |(), (index, failed)| {
                self.shrink(*index, failed).map_err(|error| self.in_case(failed.case, error))
            },
        );
        let mut finds: Vec<Find> = Vec::new();
        for (Failed { case, .. }, shrunk) in self.progress.failed.iter().zip(shrunk) {
            let shrunk = shrunk?;
            // Played from their starts, two cases can turn out to fail in one way.
            if !finds.iter().any(|known| known.shrunk.failure.is_like(&shrunk.failure)) {
                finds.push(Find { case: *case, shrunk });
            }
        }
        Ok(finds)
    }

    /// The case began at a restored state, so it is first made to fail from the match's start.
    fn shrink(&self, index: usize, failed: &Failed) -> Result<Shrunk> {
        let (history, options) = (&self.progress.archive.history, RecordOptions::new);
        let progress = |size| (self.fuzzer.on_status)(Status::Shrinking(size));
        let shrinker = |way: &str| Shrinker {
            supervision: self.fuzzer.supervision,
            series: self.job(&format!("find {index} {way}"), 0),
            other_build: self.fuzzer.other_build.as_ref(),
            most_work: MOST_SHRINKING_WORK,
            progress: &progress,
        };
        let (judge, case) = self.openings.write_out(history, failed.end)?;
        let judge = Judge { stop_when_over: false, ..judge };
        let once = Failure::Unrepeatable(failed.end.tick, failed.description.clone());
        match (&failed.symptom, &failed.fatality, &self.fuzzer.other_build) {
            (Symptom::Hung | Symptom::Crashed { .. }, Some(fatality), _) => {
                return shrinker("fatal").shrink_fatal(judge, case, fatality, options());
            }
            (Symptom::BuildsDiffer, _, Some(other)) => {
                if let Some(failure) = other.compare(&judge, &case)? {
                    return shrinker("builds").shrink(judge, case, failure, options());
                }
            }
            _ => {}
        }
        let restoring = Judge { desyncs: true, ..judge.clone() };
        if let Some(shrunk) =
            shrinker("whole").shrink_if_failing(restoring, case.clone(), options())?
        {
            return Ok(shrunk);
        }
        // It may fail only for a player who joins late, where the checks know nothing of the past.
        let branch = history.back_from(failed.end, failed.end.tick - failed.branched_at);
        if branch.tick > judge.start.0
            && let Ok(mut run) = self.explorer().arrive(branch, None)
        {
            let start = (branch.tick, Some(run.with(|live| live.state())?));
            let given = history.given_between(branch.tick, failed.end);
            let case = write_out(judge.game, &case.setup, given, case.ticks)?;
            let late = Judge { start, desyncs: true, ..judge.clone() };
            if let Ok(Some(shrunk)) = shrinker("late").shrink_if_failing(late, case, options()) {
                return Ok(shrunk);
            }
        }
        as_it_is(&judge, case, once, options())
    }

    pub(super) fn corpus(&self) -> Result<Vec<Vec<u8>>> {
        let archive = &self.progress.archive;
        let most = if self.fuzzer.keeps_corpus { MOST_CORPUS_MATCHES } else { 0 };
        let task = format!("corpus at case {}", self.progress.next_case);
        let spots: Vec<_> = (0..).zip(archive.worth_keeping(most)).collect();
        let recorded = map_in_order(
            &spots,
            self.fuzzer.jobs,
            || (),
            |(), &(number, spot)| {
                self.fuzzer.supervision.attempt(self.job(&task, number), || {
                    let (judge, mut case) = self.openings.write_out(&archive.history, spot)?;
                    // A setup can be new by itself, and `verify` refuses a replay with no tick.
                    case.ticks = case.ticks.max(judge.start.0.saturating_add(1));
                    record(&judge, &case, RecordOptions::new().keyframe_every(0), None)
                })
            },
        );
        let mut replays: Vec<Vec<u8>> = recorded.into_iter().flatten().collect::<Result<_>>()?;
        // Two cases may have made the same setup.
        replays.sort_unstable();
        replays.dedup();
        Ok(replays)
    }
}
