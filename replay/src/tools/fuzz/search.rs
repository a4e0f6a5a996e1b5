//! Plays generated matches on every core, and shrinks each distinct failure.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::judge::{Failure, Judge};
use super::shrink::{Shrunk, shrink_case};
use crate::error::{Error, Result};
use crate::game::Findings;
use crate::record::RecordOptions;
use crate::scenario::unknown_name;
use crate::simulation::{AnyGame, case_bytes};

/// The default, and the least that must reach every situation.
pub(crate) const FULL_RUN_CASES: u64 = 2000;
/// A run stops only between batches, so what it finds does not depend on the number of cores.
const BATCH_CASES: u64 = 500;
/// Playing again with restores costs several plain plays, so only some cases get it.
const DESYNC_EVERY: u64 = 11;

#[derive(Clone, Copy)]
pub(crate) enum Budget {
    /// Of all shards together.
    Cases(u64),
    Time(Duration),
}

pub(crate) struct Search<'a> {
    pub(crate) game: &'a dyn AnyGame,
    pub(crate) seed: u64,
    pub(crate) budget: Budget,
    /// Takes every Nth case, starting with the Kth.
    pub(crate) shard: (u64, u64),
    pub(crate) keep_going: bool,
}

pub(crate) struct Found {
    pub(crate) cases: u64,
    pub(crate) ticks: u64,
    /// For each invariant, how often each of its situations was reached.
    pub(crate) tested: BTreeMap<&'static str, BTreeMap<&'static str, u64>>,
    pub(crate) never_tested: Vec<&'static str>,
    /// Each with the number of its case.
    pub(crate) finds: Vec<(u64, Shrunk)>,
}

impl Search<'_> {
    /// Tells `progress` the share of the budget that is spent, and how things stand.
    pub(crate) fn run(&self, progress: &dyn Fn(f64, &str)) -> Result<Found> {
        let ((shard, shards), began) = (self.shard, Instant::now());
        let (own_cases, time) = match self.budget {
            Budget::Cases(all) => (all.saturating_sub(shard - 1).div_ceil(shards), Duration::MAX),
            Budget::Time(time) => (u64::MAX / shards, time),
        };
        let (mut cases, mut ticks, mut findings) = (0, 0, Findings::default());
        let mut failures: Vec<(u64, Failure)> = Vec::new();
        let mut next = 0;
        while next < own_cases && began.elapsed() < time && (failures.is_empty() || self.keep_going)
        {
            let indices: Vec<u64> = (next..own_cases.min(next + BATCH_CASES))
                .map(|own| own * shards + shard - 1)
                .collect();
            next += indices.len() as u64;
            let batch =
                indices.into_par_iter().with_max_len(4).filter(|_| began.elapsed() < time).map(
                    |index| {
                        let judge = Judge::new(self.game, index % DESYNC_EVERY == 0);
                        (
                            index,
                            judge
                                .try_bytes(&case_bytes(self.seed, index))
                                .map(|it| it.map(|it| it.fuzzed)),
                        )
                    },
                );
            for (index, fuzzed) in batch.collect::<Vec<_>>() {
                let Some(fuzzed) = fuzzed.map_err(|error| self.in_case(index, error))? else {
                    continue;
                };
                cases += u64::from(fuzzed.ticks > 0 || fuzzed.failure.is_some());
                ticks += u64::from(fuzzed.ticks);
                findings.add_counts(&fuzzed.findings);
                let is_new =
                    |failure: &Failure| !failures.iter().any(|(_, known)| known.is_like(failure));
                failures.extend(fuzzed.failure.filter(is_new).map(|failure| (index, failure)));
            }
            let share =
                (next as f64 / own_cases as f64).max(began.elapsed().div_duration_f64(time));
            progress(share, &format!("{cases} cases, {} finds", failures.len()));
        }
        if cases == 0 {
            return Err(Error::NothingToCheck {
                reason: format!("no match of `{}` was played", self.game.name()),
            });
        }
        let tested = self.tested(&findings)?;
        let untested = tested.values().flatten().filter(|(_, count)| **count == 0);
        let never_tested = untested.map(|(name, _)| *name).collect();
        progress(1.0, "shrinking");
        let finds = failures.par_iter().map(|(index, failure)| self.shrink(*index, failure));
        Ok(Found { cases, ticks, tested, never_tested, finds: finds.collect::<Result<_>>()? })
    }

    fn tested(
        &self,
        findings: &Findings,
    ) -> Result<BTreeMap<&'static str, BTreeMap<&'static str, u64>>> {
        let invariants = self.game.invariants().unwrap_or_default();
        let declared: Vec<&str> = invariants.iter().flat_map(|it| it.situations).copied().collect();
        if let Some(stray) = findings.situations().find(|name| !declared.contains(name)) {
            let unknown = unknown_name("situation", stray, &declared);
            return Err(self.unfuzzable(format!("its invariants report an {unknown}")));
        }
        let counts = |names: &[&'static str]| {
            names.iter().map(|it| (*it, findings.times_reached(it))).collect()
        };
        Ok(invariants
            .iter()
            .map(|invariant| (invariant.name, counts(invariant.situations)))
            .collect())
    }

    fn shrink(&self, index: u64, failure: &Failure) -> Result<(u64, Shrunk)> {
        let (bytes, desyncs) =
            (case_bytes(self.seed, index), matches!(failure, Failure::Desynced(_)));
        let vanished = || {
            self.unfuzzable(format!(
                "it failed once ({failure}) and not again, so it is not deterministic"
            ))
        };
        let shrunk =
            shrink_bytes(self.game, &bytes, desyncs).and_then(|it| it.ok_or_else(vanished));
        Ok((index, shrunk.map_err(|error| self.in_case(index, error))?))
    }

    fn in_case(&self, index: u64, error: Error) -> Error {
        let cause = match error {
            Error::Unfuzzable { cause, .. } => cause,
            other => other.to_string(),
        };
        self.unfuzzable(format!("in case {index} of seed {}, {cause}", self.seed))
    }

    fn unfuzzable(&self, cause: String) -> Error {
        Error::Unfuzzable { game: self.game.name().to_owned(), cause }
    }
}

/// Shrinks the match that the generator makes of `bytes`, if it fails.
pub(crate) fn shrink_bytes(
    game: &dyn AnyGame,
    bytes: &[u8],
    desyncs: bool,
) -> Result<Option<Shrunk>> {
    let judge = Judge::new(game, desyncs);
    let Some(generated) = judge.try_bytes(bytes)? else { return Ok(None) };
    let Some(failure) = generated.fuzzed.failure.clone() else { return Ok(None) };
    shrink_case(judge, generated.into_case()?, failure, RecordOptions::new()).map(Some)
}
