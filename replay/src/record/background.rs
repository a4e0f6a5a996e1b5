//! Encoding and hashing on a second thread, for states that can be cloned.

use std::borrow::Borrow;
use std::io::Write;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use super::recorder::{begun_twice, not_begun, pack_commands};
use super::{Recorded, Recorder};
use crate::encoding::Packer;
use crate::{Error, Game, Outcome, Pace, Packed, Result, Step};

/// Bounds the memory taken by copies of the state.
const MAX_QUEUED_TICKS: u32 = 8;

struct Job<S> {
    commands: Result<Option<Packed>>,
    refusals: Option<u32>,
    state: S,
}

type Worker<S> = (SyncSender<Job<S>>, JoinHandle<()>);

struct Shared<G: Game, W: Write> {
    recorder: Mutex<Recorder<G, W>>,
    /// Apart from the recorder, so that asking for it never waits for a tick to be hashed.
    error: Mutex<Option<Error>>,
}

/// A [`Recorder`] that costs the game's thread one clone of the state a tick.
///
/// It writes the same bytes and keeps the same promises. When the queue is full the game waits,
/// and an error is returned by a later call than the one that caused it.
pub struct BackgroundRecorder<G: Game, W: Write> {
    shared: Arc<Shared<G, W>>,
    /// `None` for slow games, where one queued tick is more than a kill may cost.
    worker: Option<Worker<G::State>>,
    commands: Packer,
    stepping: Option<Result<Option<Packed>>>,
}

impl<G: Game<State: Clone + Send>, W: Write + Send + 'static> Recorder<G, W> {
    /// Moves encoding, hashing and writing to a new thread.
    pub fn in_background(mut self) -> Result<BackgroundRecorder<G, W>> {
        let commands = std::mem::replace(&mut self.commands, Packer::new("commands"));
        let shared = Arc::new(Shared { recorder: Mutex::new(self), error: Mutex::new(None) });
        // Half a second is what the writer's blocks leave, and one more tick is being worked on.
        let queue = match G::PACE {
            Pace::TicksPerSecond(rate) => (rate / 2).checked_sub(1),
            Pace::Turns => None,
        };
        let mut worker = None;
        if let Some(queue) = queue {
            let (jobs, queued) = sync_channel(queue.min(MAX_QUEUED_TICKS) as usize);
            let shared = shared.clone();
            let thread = thread::Builder::new().name("reenact recorder".to_owned());
            worker = Some((jobs, thread.spawn(move || shared.work(&queued))?));
        }
        Ok(BackgroundRecorder { shared, worker, commands, stepping: None })
    }
}

impl<G: Game, W: Write> Shared<G, W> {
    fn work(&self, jobs: &Receiver<Job<G::State>>) {
        jobs.iter().for_each(|job| self.record(job));
    }

    fn record(&self, job: Job<G::State>) {
        let mut recorder = lock(&self.recorder);
        let begun = recorder.begin(job.commands);
        if let Err(error) = begun.and(recorder.end_with(&job.state, job.refusals)) {
            lock(&self.error).get_or_insert(error);
        }
    }
}

impl<G: Game<State: Clone>, W: Write> BackgroundRecorder<G, W> {
    /// As [`Recorder::step`].
    pub fn step(
        &mut self,
        game: &mut G,
        commands: &[G::Command],
        events: &mut Vec<G::Event>,
    ) -> Result<()> {
        self.before_step(commands);
        let mut step = Step::new(events);
        game.step(commands, &mut step);
        let state = game.state();
        let state: &G::State = state.borrow();
        self.end_with(state.clone(), Some(step.refusals()))
    }

    /// As [`Recorder::before_step`].
    pub fn before_step(&mut self, commands: &[G::Command]) {
        self.stepping = Some(match self.stepping {
            None => pack_commands::<G>(&mut self.commands, commands),
            Some(_) => Err(begun_twice()),
        });
    }

    /// As [`Recorder::after_step`].
    pub fn after_step(&mut self, state: &G::State) -> Result<()> {
        self.end_with(state.clone(), None)
    }

    fn end_with(&mut self, state: G::State, refusals: Option<u32>) -> Result<()> {
        let commands = self.stepping.take().unwrap_or_else(|| Err(not_begun()));
        let job = Job { commands, refusals, state };
        match &self.worker {
            Some((jobs, _)) => jobs.send(job).map_err(|_| thread_died())?,
            None => self.shared.record(job),
        }
        lock(&self.shared.error).take().map_or(Ok(()), Err)
    }
}

impl<G: Game, W: Write> BackgroundRecorder<G, W> {
    /// The recorder underneath, for checksums and desyncs. It may be a few ticks behind, and
    /// records nothing while the guard is held.
    pub fn lock(&mut self) -> MutexGuard<'_, Recorder<G, W>> {
        lock(&self.shared.recorder)
    }

    /// Waits for the queued ticks, and ends the file as [`Recorder::finish`] does.
    pub fn finish(mut self, outcome: Option<Outcome>) -> Result<Recorded<W>> {
        self.catch_up()?;
        let shared = self.shared.clone();
        drop(self);
        let shared = Arc::into_inner(shared).expect("the thread has ended");
        shared.recorder.into_inner().map_err(|_| thread_died())?.finish(outcome)
    }

    fn catch_up(&mut self) -> Result<()> {
        if let Some((jobs, thread)) = self.worker.take() {
            drop(jobs);
            thread.join().map_err(|_| thread_died())?;
        }
        self.stepping.take().map_or(Ok(()), |commands| self.lock().begin(commands))
    }
}

impl<G: Game, W: Write> Drop for BackgroundRecorder<G, W> {
    fn drop(&mut self) {
        // Nobody is left to tell. `finish` is the way to see this error.
        let _ = self.catch_up();
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn thread_died() -> Error {
    Error::Invalid("the recorder's thread panicked".to_owned())
}
