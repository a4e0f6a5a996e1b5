//! What the search needs of its surroundings to outlive a game that hangs or crashes.
//!
//! No thread can be stopped and no abort caught, so a supervisor starts the whole process again,
//! and tells it which jobs were fatal at which tick. The search repeats, so it meets them again.

use serde::{Deserialize, Serialize};

use super::chance::{hash_text, mix};
use super::failure::Failure;
use crate::error::Result;
use crate::simulation::Worker;
use crate::simulation::pulse::Call;

/// A piece of work that is the same in every process that gets to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Job {
    pub(crate) series: u64,
    pub(crate) number: u64,
    /// Whether a hang in it would only repeat a find that an earlier one of its series has made.
    pub(crate) is_one_of_many: bool,
}

impl Job {
    pub(crate) fn new(series: &[&str], number: u64) -> Self {
        Self {
            series: series.iter().map(|it| hash_text(it)).fold(0, mix),
            number,
            is_one_of_many: false,
        }
    }
}

/// How a job ended an earlier process.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Fatality {
    pub(crate) call: Call,
    /// How the process ended, unless it hung.
    pub(crate) crash: Option<String>,
    /// Whether the job has ended a process even though it knew of this.
    pub(crate) is_unavoidable: bool,
}

impl Fatality {
    pub(crate) fn failure(&self) -> Failure {
        let tick = self.call.tick;
        self.crash.clone().map_or(Failure::Hung(tick), |cause| Failure::Crashed(tick, cause))
    }
}

/// The provided methods are those of a process that nobody supervises.
pub(crate) trait Supervision: Sync {
    fn fatality(&self, job: Job) -> Option<Fatality> {
        let _ = job;
        None
    }

    /// Runs `work` as `job`. If an earlier process ended during it, and that has now failed to
    /// repeat, says how it ended.
    fn watch(&self, job: Job, work: &mut dyn FnMut()) -> Option<String> {
        let _ = job;
        work();
        None
    }

    /// Whether a job of this one's series, as late as it or later, was under way at such an end.
    fn has_reached(&self, job: Job) -> bool {
        let _ = job;
        false
    }

    /// A process of this build in which to try a match that may be fatal. One that is impatient
    /// takes a step for hung far sooner than the user would.
    fn isolate(&self, is_impatient: bool) -> Option<Result<Isolated>> {
        let _ = is_impatient;
        None
    }

    /// Whether [`Supervision::remember`] is of any use.
    fn may_restart(&self) -> bool {
        false
    }

    /// Leaves bytes for the next process.
    fn remember(&self, name: &str, bytes: &[u8]) {
        let _ = (name, bytes);
    }

    fn recall(&self, name: &str) -> Option<Vec<u8>> {
        let _ = name;
        None
    }
}

pub(crate) struct Isolated {
    pub(crate) worker: Worker,
    /// After which the worker is given up on.
    pub(crate) timeout: std::time::Duration,
}

pub(crate) struct Unsupervised;

impl Supervision for Unsupervised {}

impl dyn Supervision + '_ {
    /// [`Supervision::watch`], for work that has a result.
    pub(crate) fn run<T>(&self, job: Job, work: impl FnOnce() -> T) -> (T, Option<String>) {
        let (mut work, mut result) = (Some(work), None);
        let unrepeated = self.watch(job, &mut || result = work.take().map(|work| work()));
        (result.expect("`watch` runs the work once"), unrepeated)
    }

    /// The result of `work`, unless it is known to be fatal.
    pub(crate) fn attempt<T>(&self, job: Job, work: impl FnOnce() -> T) -> Result<T, Fatality> {
        self.fatality(job).map_or_else(|| Ok(self.run(job, work).0), Err)
    }
}
