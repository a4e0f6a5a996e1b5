//! The search as a library call: its settings and its results.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::time::Duration;

use super::other_process::Workers;
use super::search::Search;
use super::shrink::{CaseSize, Shrunk};
use super::supervision::{Supervision, Unsupervised};
use crate::error::Result;
use crate::file::Replay;
use crate::simulation::{AnyGame, Worker};

/// The default, and the least that must reach every situation.
pub(crate) const FULL_RUN_CASES: u64 = 2000;

/// Searches for matches that panic, desync or break an invariant, as `reenact fuzz` does.
///
/// It runs in the calling process, so unlike the command it does not outlive a hang or a crash.
#[must_use]
pub struct Fuzzer<'a> {
    pub(super) game: &'a dyn AnyGame,
    pub(super) seed: u64,
    pub(super) cases: u64,
    pub(super) time: Duration,
    pub(super) shard: (u64, u64),
    pub(super) keep_going: bool,
    pub(super) jobs: NonZeroUsize,
    pub(super) uses_generator: bool,
    /// Each with whether it is from the corpus.
    pub(super) replays: Vec<(Replay, bool)>,
    pub(super) keeps_corpus: bool,
    pub(super) other_build: Option<Workers<'a, Worker>>,
    pub(crate) supervision: &'a dyn Supervision,
    pub(crate) on_status: &'a (dyn Fn(Status) -> ControlFlow<()> + Sync),
    pub(crate) on_corpus: Option<CorpusSaver<'a>>,
}

/// Is given, now and then during a search, what [`Found::corpus`] would be if it ended there.
type CorpusSaver<'a> = &'a (dyn Fn(&[Vec<u8>]) + Sync);

/// How a run stands. Breaking on it ends the search, or the shrinking.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command shows it"))]
pub(crate) enum Status {
    Searching { share: f64, cases: u64, finds: usize },
    Shrinking(CaseSize),
}

/// What a search did and found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Found {
    /// How many were played, not counting the recordings as they are.
    pub cases: u64,
    /// In all cases and recordings, not counting those played again to get to a case's start.
    pub ticks: u64,
    /// The latest tick that any match got to.
    pub longest: u32,
    /// How many distinct facts were reached.
    pub features: usize,
    /// How many commands the search made or changed itself.
    pub commands: u64,
    /// How many of those the game did not refuse.
    pub obeyed: u64,
    /// The best value of each quantity that the game has named.
    pub records: BTreeMap<&'static str, i64>,
    /// For each invariant, how often each of its situations was reached.
    pub tested: BTreeMap<&'static str, BTreeMap<&'static str, u64>>,
    /// The situations that were never reached.
    pub never_tested: Vec<&'static str>,
    /// One for each distinct failure.
    pub finds: Vec<Find>,
    /// With [`Fuzzer::with_corpus`], replays of the matches that reached what that did not.
    pub corpus: Vec<Vec<u8>>,
    /// The recordings that this build cannot play, by the order in which they were given.
    pub unplayable: BTreeMap<usize, String>,
}

/// A failure that the search found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Find {
    /// The number of its case, or `None` for a recording that fails as it is.
    pub case: Option<u64>,
    /// The match.
    pub shrunk: Shrunk,
}

impl<'a> Fuzzer<'a> {
    /// A search of 2,000 cases from seed 0, on every core.
    pub fn new(game: &'a dyn AnyGame) -> Self {
        Self {
            game,
            seed: 0,
            cases: FULL_RUN_CASES,
            time: Duration::MAX,
            shard: (1, 1),
            keep_going: false,
            jobs: std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
            uses_generator: game.generator().is_some(),
            replays: Vec::new(),
            keeps_corpus: false,
            other_build: None,
            supervision: &Unsupervised,
            on_status: &|_| ControlFlow::Continue(()),
            on_corpus: None,
        }
    }

    /// The same seed, cases and recordings give the same result on any number of cores.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Stops after this many cases, of all shards together.
    pub fn cases(self, cases: u64) -> Self {
        Self { cases, time: Duration::MAX, ..self }
    }

    /// Stops after this long instead, and then shrinks what it has found.
    pub fn time(self, time: Duration) -> Self {
        Self { cases: u64::MAX, time, ..self }
    }

    /// Takes every `of`th case, starting with the `shard`th. Panics unless that is from 1 to `of`.
    pub fn shard(self, shard: u64, of: u64) -> Self {
        assert!((1..=of).contains(&shard), "there is no shard {shard} of {of}");
        Self { shard: (shard, of), ..self }
    }

    /// Whether to go on after the first find.
    pub fn keep_going(self, keep_going: bool) -> Self {
        Self { keep_going, ..self }
    }

    /// Uses this many threads.
    pub fn jobs(self, jobs: NonZeroUsize) -> Self {
        Self { jobs, ..self }
    }

    /// Starts from these recorded matches, beside any that the generator makes.
    pub fn starting_from(mut self, replays: impl IntoIterator<Item = Replay>) -> Self {
        self.replays.extend(replays.into_iter().map(|replay| (replay, false)));
        self
    }

    /// Makes no match with the game's generator.
    pub fn without_generator(self) -> Self {
        Self { uses_generator: false, ..self }
    }

    /// Resumes from an earlier run's [`Found::corpus`], which may be empty, and fills that of this.
    pub fn with_corpus(mut self, replays: impl IntoIterator<Item = Replay>) -> Self {
        self.replays.extend(replays.into_iter().map(|replay| (replay, true)));
        Self { keeps_corpus: true, ..self }
    }

    /// Also plays each case on another build, of which `start` makes a process for each thread.
    pub fn against(self, start: impl Fn() -> Result<Worker> + Sync + 'a) -> Self {
        Self { other_build: Some(Workers::new(start)), ..self }
    }

    /// Searches, and shrinks each distinct failure.
    ///
    /// # Errors
    ///
    /// [`Error::NothingToCheck`](crate::Error::NothingToCheck) with neither a generator nor a
    /// recording that can be played; [`Error::Unfuzzable`](crate::Error::Unfuzzable);
    /// [`Error::Worker`](crate::Error::Worker) if the other build cannot be started.
    pub fn run(&self) -> Result<Found> {
        Search::new(self)?.run()
    }

    /// A whole `#[test]`: searches, and panics with the first find.
    #[track_caller]
    pub fn assert_passes(&self) {
        let found = self.run().unwrap_or_else(|error| panic!("{error}"));
        if let Some((index, cause)) = found.unplayable.first_key_value() {
            panic!("recording {index} cannot be played: {cause}");
        }
        if let Some(Find { shrunk: Shrunk { failure, replay, .. }, .. }) = found.finds.first() {
            let commands = Replay::from_bytes(replay.clone()).and_then(|it| list_commands(&it, 32));
            panic!("{failure}\n{}", commands.unwrap_or_default().join("\n"));
        }
    }
}

/// A line for each of a replay's first commands, with its tick.
pub(crate) fn list_commands(replay: &Replay, most: usize) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for step in replay.steps_after(replay.start_tick()) {
        let step = step?;
        let Some(commands) = step.commands else { continue };
        let listed = commands.value()?.into_items().into_iter().take(most - lines.len());
        lines.extend(listed.map(|command| format!("  tick {}: {command}", step.tick)));
    }
    Ok(lines)
}
