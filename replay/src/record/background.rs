//! Encoding and hashing on a second thread, for states that can be cloned.

use std::borrow::Borrow;
use std::io::Write;
use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use super::recorder::{begun_twice, not_begun, pack_commands};
use super::{Recorded, Recorder};
use crate::encoding::Packer;
use crate::{Error, Game, Outcome, Pace, Packed, Result, Step};

/// Waking the thread costs as much as cloning a large state, so it is handed several ticks at once.
const BATCH_TICKS: u32 = 4;
/// One batch is being filled, one is queued and one is being recorded.
const BATCHES: u32 = 3;

struct Job<S> {
    commands: Result<Option<Packed>>,
    refusals: Option<u32>,
    state: S,
}

struct Worker<S> {
    batch: Vec<Job<S>>,
    batch_ticks: usize,
    queue: SyncSender<Vec<Job<S>>>,
    /// Copies that have been recorded. Reusing them keeps the allocator off the kernel.
    spent: Receiver<S>,
    thread: JoinHandle<()>,
}

impl<S> Worker<S> {
    fn hand_over(&mut self) -> Result<()> {
        if self.batch.is_empty() {
            return Ok(());
        }
        self.queue.send(std::mem::take(&mut self.batch)).map_err(|_| thread_died())
    }
}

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
    /// `None` for slow games, where the queued ticks are more than a kill may cost.
    worker: Option<Worker<G::State>>,
    commands: Packer,
    stepping: Option<Result<Option<Packed>>>,
}

impl<G: Game<State: Clone + Send>, W: Write + Send + 'static> Recorder<G, W> {
    /// Moves encoding, hashing and writing to a new thread.
    pub fn in_background(mut self) -> Result<BackgroundRecorder<G, W>> {
        let commands = std::mem::replace(&mut self.commands, Packer::new("commands"));
        let shared = Arc::new(Shared { recorder: Mutex::new(self), error: Mutex::new(None) });
        // Of the two seconds that a kill may cost, the writer's blocks leave half a second.
        let batch_ticks = match G::PACE {
            Pace::TicksPerSecond(rate) => (rate / 2 / BATCHES).min(BATCH_TICKS) as usize,
            Pace::Turns => 0,
        };
        let mut worker = None;
        if batch_ticks > 0 {
            let ((queue, queued), (give_back, spent)) = (sync_channel(1), channel());
            let shared = shared.clone();
            let thread = thread::Builder::new().name("reenact recorder".to_owned());
            let thread = thread.spawn(move || shared.work(&queued, &give_back))?;
            worker = Some(Worker { batch: Vec::new(), batch_ticks, queue, spent, thread });
        }
        Ok(BackgroundRecorder { shared, worker, commands, stepping: None })
    }
}

impl<G: Game, W: Write> Shared<G, W> {
    fn work(&self, batches: &Receiver<Vec<Job<G::State>>>, give_back: &Sender<G::State>) {
        for job in batches.iter().flatten() {
            // Once the match has ended, nobody wants it back.
            let _ = give_back.send(self.record(job));
        }
    }

    fn record(&self, job: Job<G::State>) -> G::State {
        let mut recorder = lock(&self.recorder);
        let begun = recorder.begin(job.commands);
        if let Err(error) = begun.and(recorder.end_with(&job.state, job.refusals)) {
            lock(&self.error).get_or_insert(error);
        }
        job.state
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
        self.end_with(game.state().borrow(), Some(step.refusals()))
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
        self.end_with(state, None)
    }

    fn end_with(&mut self, state: &G::State, refusals: Option<u32>) -> Result<()> {
        let commands = self.stepping.take().unwrap_or_else(|| Err(not_begun()));
        let state = match self.worker.as_ref().and_then(|worker| worker.spent.try_recv().ok()) {
            Some(mut copy) => {
                copy.clone_from(state);
                copy
            }
            None => state.clone(),
        };
        let job = Job { commands, refusals, state };
        match &mut self.worker {
            Some(worker) => {
                worker.batch.push(job);
                if worker.batch.len() == worker.batch_ticks {
                    worker.hand_over()?;
                }
            }
            None => drop(self.shared.record(job)),
        }
        lock(&self.shared.error).take().map_or(Ok(()), Err)
    }
}

impl<G: Game, W: Write> BackgroundRecorder<G, W> {
    /// The recorder underneath, for checksums and desyncs. It may be a few ticks behind, and
    /// records nothing while the guard is held.
    pub fn lock(&mut self) -> MutexGuard<'_, Recorder<G, W>> {
        // So that a game which has paused still sees its last ticks. `finish` reports a failure.
        let _ = self.worker.as_mut().map(Worker::hand_over);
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
        if let Some(mut worker) = self.worker.take() {
            worker.hand_over()?;
            drop(worker.queue);
            worker.thread.join().map_err(|_| thread_died())?;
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
