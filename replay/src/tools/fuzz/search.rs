//! Runs the cases of a search, in rounds.
//!
//! A round's cases are chosen from what the rounds before it have learnt, played on every core, and
//! learnt from in their order. So the result does not depend on the number of cores.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::chance::Chance;
use super::chooser::Chooser;
use super::explorer::{Explored, Explorer, Outset, bytes_of};
use super::failure::{Failure, Symptom};
use super::fuzzer::{FULL_RUN_CASES, Found, Fuzzer, Status};
use super::genes::Genes;
use super::history::{Branch, Opening, Origin, Spot, write_out};
use super::judge::Judge;
use super::openings::{Openings, Recording};
use super::progress::Progress;
use super::results::Tested;
use super::shortlist::Wear;
use super::supervision::{Fatality, Job};
use super::threads::map_in_order;
use crate::encoding::Packer;
use crate::error::{Error, Result};

/// After a find, a run plays on to a multiple of this, as related failures often follow it.
const BATCH_CASES: u64 = 500;
/// Small rounds learn sooner, and large ones keep more cores busy.
const ROUND_CASES: [u64; 2] = [20, 125];
/// How often a case is a new match that is bred from a good one.
const BRED_EVERY: usize = 3;
const PARENT_WEAR: Wear = Wear { kept: 0.9, most_tries: 400 };
/// The progress and the corpus are each saved again when this many times the time of their last
/// save has passed.
const SAVE_SPACING: u32 = 40;
const LEAST_CORPUS_SPACING: Duration = Duration::from_secs(1);

pub(super) struct Search<'a> {
    pub(super) fuzzer: &'a Fuzzer<'a>,
    pub(super) openings: Openings<'a>,
    /// For each of the openings' recordings, its index among the fuzzer's replays.
    replay_indices: Vec<usize>,
    pub(super) progress: Progress,
    state_bytes: AtomicUsize,
    began: Instant,
    next_save: Duration,
    next_corpus: Duration,
}

struct Turn {
    job: Job,
    outset: Outset,
}

impl Turn {
    fn recording(&self) -> Option<usize> {
        if let Outset::New(Origin::Recorded(index)) = self.outset { Some(index) } else { None }
    }
}

impl<'a> Search<'a> {
    pub(super) fn new(fuzzer: &'a Fuzzer<'a>) -> Result<Self> {
        let (game, began) = (fuzzer.game, Instant::now());
        let saved = fuzzer.supervision.recall(&progress_name(fuzzer));
        let is_resumed = saved.is_some();
        let mut progress = saved.and_then(|it| Progress::from_bytes(game, &it)).unwrap_or_default();
        let mut openings = Openings { game, seed: fuzzer.seed, recordings: Vec::new() };
        let mut replay_indices = Vec::new();
        for (index, (replay, _)) in fuzzer.replays.iter().enumerate() {
            match openings.fuzzed().and_then(|_| Recording::read(game, replay)) {
                Ok(recording) => {
                    openings.recordings.push(recording);
                    replay_indices.push(index);
                }
                Err(error) => drop(progress.unplayable.insert(index, error.to_string())),
            }
        }
        if let Some(other) = &fuzzer.other_build {
            other.with(|worker| worker.game(game.name()).map(drop))??;
        }
        let next_save = Duration::from_millis(if is_resumed { 100 } else { 1000 });
        let state_bytes = AtomicUsize::new(0);
        let next_corpus = LEAST_CORPUS_SPACING;
        Ok(Self {
            fuzzer,
            openings,
            replay_indices,
            progress,
            state_bytes,
            began,
            next_save,
            next_corpus,
        })
    }

    pub(super) fn run(mut self) -> Result<Found> {
        while !self.progress.is_over {
            let turns = self.next_round();
            self.progress.is_over = turns.is_empty() || !self.play_round(&turns)?;
            let Progress { cases, failed, is_over, .. } = &self.progress;
            // Only shrinking a find is likely to be fatal from here on.
            let is_due =
                if *is_over { !failed.is_empty() } else { self.began.elapsed() > self.next_save };
            let status =
                Status::Searching { share: self.share(), cases: *cases, finds: failed.len() };
            self.progress.is_over |= (self.fuzzer.on_status)(status).is_break();
            if is_due && self.fuzzer.supervision.may_restart() {
                self.save();
            }
            if !self.progress.is_over && self.began.elapsed() > self.next_corpus {
                self.save_corpus()?;
            }
        }
        self.conclude()
    }

    pub(super) fn explorer(&self) -> Explorer<'_> {
        let Self { openings, progress, state_bytes, .. } = self;
        Explorer { openings, archive: &progress.archive, state_bytes }
    }

    pub(super) fn job(&self, task: &str, number: u64) -> Job {
        Job { is_one_of_many: true, ..Job::new(&[self.fuzzer.game.name(), task], number) }
    }

    fn own_cases(&self) -> u64 {
        let (shard, shards) = self.fuzzer.shard;
        self.fuzzer.cases.saturating_sub(shard - 1).div_ceil(shards)
    }

    fn share(&self) -> f64 {
        let cases = self.progress.next_case as f64 / self.own_cases().max(1) as f64;
        cases.max(self.began.elapsed().div_duration_f64(self.fuzzer.time)).min(1.0)
    }

    fn save(&mut self) {
        let (game, began) = (self.fuzzer.game, Instant::now());
        if let Some(bytes) = self.progress.to_bytes(game) {
            self.fuzzer.supervision.remember(&progress_name(self.fuzzer), &bytes);
        }
        self.next_save = self.began.elapsed() + SAVE_SPACING * began.elapsed();
    }

    /// The search does not depend on this, so it can go by the clock.
    fn save_corpus(&mut self) -> Result<()> {
        let (Some(save), began) = (self.fuzzer.on_corpus, Instant::now()) else { return Ok(()) };
        save(&self.corpus()?);
        let spacing = LEAST_CORPUS_SPACING.max(SAVE_SPACING * began.elapsed());
        self.next_corpus = self.began.elapsed() + spacing;
        Ok(())
    }

    fn next_round(&mut self) -> Vec<Turn> {
        let Progress { next_recording, next_case, .. } = self.progress;
        let recordings = next_recording..self.openings.recordings.len();
        if !recordings.is_empty() {
            let turn = |index: usize| Turn {
                job: self.job("recording", index as u64),
                outset: Outset::New(Origin::Recorded(index)),
            };
            let turns: Vec<Turn> = recordings.take(ROUND_CASES[0] as usize).map(turn).collect();
            self.progress.next_recording += turns.len();
            return turns;
        }
        let in_batch = next_case % BATCH_CASES;
        if in_batch == 0 && !self.progress.failed.is_empty() && !self.fuzzer.keep_going {
            return Vec::new();
        }
        let size =
            (next_case / 128).clamp(ROUND_CASES[0], ROUND_CASES[1]).min(BATCH_CASES - in_batch);
        let is_extra = next_case >= self.own_cases() && self.wants_extra_cases();
        let most = self.own_cases().saturating_add(if is_extra { FULL_RUN_CASES } else { 0 });
        self.progress.next_case = most.min(next_case + size);
        let (shard, shards) = self.fuzzer.shard;
        let cases = (next_case..self.progress.next_case).map(|own| own * shards + shard - 1);
        self.review();
        let chooser = Chooser::new(&self.progress.archive);
        let turn = |case| {
            let outset = if is_extra { new_match(case) } else { self.choose(case, &chooser)? };
            Some(Turn { outset, job: self.job("case", case) })
        };
        cases.filter_map(turn).collect()
    }

    /// A full run fails if a situation never comes up. That must be the generator's fault, and not
    /// that of a search which has spent most of its cases elsewhere.
    fn wants_extra_cases(&self) -> bool {
        let Progress { next_case, failed, .. } = &self.progress;
        let counts = |tested: Tested| tested.into_values().flat_map(BTreeMap::into_values);
        self.fuzzer.uses_generator
            && *next_case >= FULL_RUN_CASES
            && failed.is_empty()
            && self.tested().is_ok_and(|tested| counts(tested).any(|count| count == 0))
    }

    fn review(&mut self) {
        let Progress { archive, failed, .. } = &mut self.progress;
        archive.review();
        if archive.tidy(failed.iter_mut().map(|it| &mut it.end)) {
            let states = archive.history.segments.iter().filter_map(|it| it.state.get());
            *self.state_bytes.get_mut() = states.map(bytes_of).sum();
        }
    }

    fn choose(&mut self, case: u64, chooser: &Chooser) -> Option<Outset> {
        let (archive, recordings) = (&mut self.progress.archive, self.openings.recordings.len());
        let mut chance = Chance::new(self.fuzzer.seed, case, "outset");
        // Unrelated setups matter most while few have been seen.
        let is_early = self.progress.next_case <= FULL_RUN_CASES;
        if self.fuzzer.uses_generator && chance.one_in(if is_early { 4 } else { 20 }) {
            return Some(new_match(case));
        } else if chance.one_in(BRED_EVERY)
            && let Some(parent) = archive.novel_setups.draw(PARENT_WEAR, |_| 1.0)
        {
            let genes = parent.child(self.fuzzer.seed, case, &mut chance);
            return Some(Outset::New(Origin::Generated(genes)));
        }
        let kept = chooser
            .choose(archive, &mut chance)
            .filter(|_| self.openings.game.for_fuzzer().is_some());
        let Some((spot, aim)) = kept else {
            return self.fuzzer.uses_generator.then(|| new_match(case));
        };
        Some(match archive.history.root_of(spot).origin {
            Origin::Recorded(index) | Origin::Varied(index, _)
                if !self.fuzzer.uses_generator && recordings > 0 && chance.one_in(8) =>
            {
                Outset::New(Origin::Varied(index, case))
            }
            _ => Outset::Kept(spot, aim),
        })
    }

    /// Returns whether the search goes on.
    fn play_round(&mut self, turns: &[Turn]) -> Result<bool> {
        let (fuzzer, first_fatal) = (self.fuzzer, AtomicU64::new(u64::MAX));
        for turn in turns.iter().filter(|_| !fuzzer.keep_going) {
            if fuzzer.supervision.fatality(turn.job).is_some() {
                first_fatal.fetch_min(turn.job.number, Relaxed);
            }
        }
        // Each fatal case costs a process, so the run ends with the first.
        let is_wanted = |job: Job| {
            job.number <= first_fatal.load(Relaxed)
                && (self.began.elapsed() < fuzzer.time || fuzzer.supervision.has_reached(job))
        };
        let play =
            |packer: &mut Packer, turn: &Turn| is_wanted(turn.job).then(|| self.play(turn, packer));
        let results = map_in_order(turns, fuzzer.jobs, || Packer::new("commands"), play);
        let mut goes_on = first_fatal.into_inner() == u64::MAX;
        for (turn, result) in turns.iter().zip(results) {
            goes_on &= result.is_some();
            match (result, turn.recording()) {
                (Some(Ok(Some((explored, fatality)))), _) => self.learn(turn, explored, fatality),
                (Some(Err(error)), Some(index)) => {
                    self.progress.unplayable.insert(self.replay_indices[index], error.to_string());
                }
                (Some(Err(error)), None) => return Err(self.in_case(Some(turn.job.number), error)),
                (Some(Ok(None)) | None, _) => {}
            }
        }
        Ok(goes_on)
    }

    fn play(
        &self,
        turn: &Turn,
        packer: &mut Packer,
    ) -> Result<Option<(Explored, Option<Fatality>)>> {
        let (supervision, fatality) =
            (self.fuzzer.supervision, self.fuzzer.supervision.fatality(turn.job));
        if let Some(fatality) = fatality.as_ref().filter(|it| it.is_unavoidable) {
            let cause = format!("{}, before any step that could be saved", fatality.failure());
            return Err(self.unfuzzable(cause));
        }
        let (explored, unrepeated) = supervision.run(turn.job, || {
            let explorer = self.explorer();
            let mut explored =
                explorer.explore(turn.job.number, &turn.outset, fatality.as_ref(), packer)?;
            if let Some(explored) = explored.as_mut().filter(|it| it.failure.is_none()) {
                explored.failure = self.compare_builds(&explored.branch)?;
            }
            Ok::<_, Error>(explored)
        });
        Ok(explored?.map(|mut explored| {
            let once = unrepeated.map(|cause| format!("the process ended ({cause})"));
            let once = once.map(|once| Failure::Unrepeatable(explored.branch.last, once));
            explored.failure = explored.failure.or(once);
            (explored, fatality)
        }))
    }

    fn compare_builds(&self, branch: &Branch) -> Result<Option<Failure>> {
        let other = self.fuzzer.other_build.as_ref().filter(|_| branch.last > branch.after);
        let Some(other) = other.filter(|_| !self.progress.has_found(&Symptom::BuildsDiffer)) else {
            return Ok(None);
        };
        let (game, history) = (self.fuzzer.game, &self.progress.archive.history);
        let spot = branch.parent.map(|segment| Spot { segment, tick: branch.after });
        let opening = match spot {
            Some(spot) => self.openings.of_root(history.root_of(spot))?.clone(),
            None => self.openings.of(&branch.origin)?,
        };
        let compare = |Opening { setup, tick, state }: Opening, earlier: Vec<_>| {
            let case =
                write_out(game, &setup, earlier.into_iter().chain(&branch.given), branch.last)?;
            other.compare(&Judge { start: (tick, state), ..Judge::new(game, false) }, &case)
        };
        // The whole match is played only if the new ticks alone differ, or cannot be played alone.
        if let Some(spot) = spot {
            let state = self.explorer().arrive(spot, None)?.with(|live| live.state())?;
            let late = Opening { tick: spot.tick, state: Some(state), ..opening.clone() };
            if matches!(compare(late, Vec::new()), Ok(None)) {
                return Ok(None);
            }
        }
        compare(opening, spot.map_or(Vec::new(), |spot| history.given_before(spot)))
    }

    fn learn(&mut self, turn: &Turn, mut explored: Explored, fatality: Option<Fatality>) {
        let case = turn.recording().is_none().then_some(turn.job.number);
        let is_played = explored.branch.last > 0 || explored.branch.parent.is_some();
        self.progress.cases +=
            u64::from(case.is_some() && (is_played || explored.failure.is_some()));
        self.progress.count(&explored);
        if let Some(failure) = explored.failure.take() {
            self.progress.add_failure(case, explored, &failure, fatality);
        } else if self.fuzzer.game.for_fuzzer().is_some() {
            let replay =
                turn.recording().map(|index| &self.fuzzer.replays[self.replay_indices[index]]);
            let is_in_corpus = replay.is_some_and(|(_, is_in_corpus)| *is_in_corpus);
            self.progress.archive.learn(explored.branch, explored.reached, is_in_corpus);
        }
    }

    pub(super) fn in_case(&self, case: Option<u64>, error: Error) -> Error {
        let cause = match error {
            Error::Unfuzzable { cause, .. } => cause,
            Error::Worker(_) => return error,
            other => other.to_string(),
        };
        self.unfuzzable(match case {
            Some(case) => format!("in case {case} of seed {}, {cause}", self.fuzzer.seed),
            None => format!("in a recording, {cause}"),
        })
    }

    pub(super) fn unfuzzable(&self, cause: String) -> Error {
        Error::Unfuzzable { game: self.fuzzer.game.name().to_owned(), cause }
    }
}

fn new_match(case: u64) -> Outset {
    Outset::New(Origin::Generated(Genes::new(case)))
}

/// Progress names recordings by their places, so it is of no use if one has been deleted meanwhile.
fn progress_name(fuzzer: &Fuzzer<'_>) -> String {
    format!("progress of {} from {} recordings", fuzzer.game.name(), fuzzer.replays.len())
}
