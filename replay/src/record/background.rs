//! Encoding and hashing on a second thread, for states that can be cloned.

use std::borrow::Borrow;
use std::io::Write;
use std::marker::PhantomData;
use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::{self, JoinHandle};

use super::output::SharedJournal;
use super::recorder::{pack_commands, run_step};
use super::recording::StepResult;
use super::{Recorded, Recorder, RollbackRecorder};
use crate::encoding::{Packed, Packer};
use crate::error::{Error, Result};
use crate::game::{Game, Outcome, Pace};
use crate::locks::lock;

/// Waking the thread costs as much as cloning a large state, so it is handed several ticks at once.
const BATCH_TICKS: u32 = 4;
/// One batch is being filled, one is queued and one is being recorded.
const BATCHES: u32 = 3;

/// Marks a [`BackgroundRecorder`] whose ticks are final as soon as they are played.
pub enum Lockstep {}

/// Marks a [`BackgroundRecorder`] that holds ticks back, as a [`RollbackRecorder`] does.
pub enum Rollback {}

/// A [`Recorder`] or a [`RollbackRecorder`] that costs the game's thread one clone of the state a
/// tick.
///
/// It writes the same bytes and keeps the same promises. When the queue is full the game waits,
/// and an error is returned by a later call than the one that caused it.
pub struct BackgroundRecorder<G: Game, W: Write, Mode = Lockstep>(Queue<G, W>, PhantomData<Mode>);

/// The tick of a prediction, and a step's commands.
type Begun = (Option<u32>, Result<Option<Packed>>);

enum Job<S> {
    Step(Begun, S, StepResult),
    Confirm(u32),
    ReportDesync(String, u32),
}

struct Queue<G: Game, W: Write> {
    shared: Arc<Shared<G, W>>,
    /// `None` for slow games, where the queued ticks are more than a kill may cost.
    thread: Option<Thread<G::State>>,
    commands: Packer,
    stepping: Option<Begun>,
    /// Told of each step by the game's thread, as the other would hear of a fatal one too late.
    journal: Option<SharedJournal>,
}

struct Thread<S> {
    batch: Vec<Job<S>>,
    batch_ticks: usize,
    batches: SyncSender<Vec<Job<S>>>,
    /// Copies that have been recorded. Reusing them keeps the allocator off the kernel.
    spent: Receiver<S>,
    handle: JoinHandle<()>,
}

struct Shared<G: Game, W: Write> {
    recorder: Mutex<Recorder<G, W>>,
    /// Apart from the recorder, so that asking for it never waits for a tick to be hashed.
    error: Mutex<Option<Error>>,
}

impl<G: Game<State: Clone + Send>, W: Write + Send + 'static> Recorder<G, W> {
    /// Moves encoding, hashing and writing to a new thread.
    ///
    /// # Errors
    ///
    /// [`Error::Io`] if the thread cannot be started.
    pub fn in_background(mut self) -> Result<BackgroundRecorder<G, W>> {
        let commands = std::mem::replace(&mut self.commands, Packer::new("commands"));
        let journal = self.recording.journal();
        self.recording.is_behind = true;
        let shared = Arc::new(Shared { recorder: Mutex::new(self), error: Mutex::new(None) });
        // Of the two seconds that a kill may cost, the writer's blocks leave half a second.
        let batch_ticks = match G::PACE {
            Pace::TicksPerSecond(rate) => (rate / 2 / BATCHES).min(BATCH_TICKS) as usize,
            Pace::Turns => 0,
        };
        let mut thread = None;
        if batch_ticks > 0 {
            let ((batches, queued), (give_back, spent)) = (sync_channel(1), channel());
            let shared = shared.clone();
            let handle = thread::Builder::new().name("reenact recorder".to_owned());
            let handle = handle.spawn(move || shared.work(&queued, &give_back))?;
            thread = Some(Thread { batch: Vec::new(), batch_ticks, batches, spent, handle });
        }
        Ok(BackgroundRecorder(
            Queue { shared, thread, commands, stepping: None, journal },
            PhantomData,
        ))
    }
}

impl<G: Game<State: Clone + Send>, W: Write + Send + 'static> RollbackRecorder<G, W> {
    /// As [`Recorder::in_background`].
    pub fn in_background(self) -> Result<BackgroundRecorder<G, W, Rollback>> {
        self.0.in_background().map(BackgroundRecorder::with_rollback)
    }
}

impl<G: Game<State: Clone>, W: Write> BackgroundRecorder<G, W> {
    /// As [`Recorder::with_rollback`].
    pub fn with_rollback(self) -> BackgroundRecorder<G, W, Rollback> {
        BackgroundRecorder(self.0, PhantomData)
    }

    /// As [`Recorder::step`].
    pub fn step(
        &mut self,
        game: &mut G,
        commands: &[G::Command],
        events: &mut Vec<G::Event>,
    ) -> Result<()> {
        self.0.step(None, game, commands, events)
    }

    /// As [`Recorder::before_step`].
    pub fn before_step(&mut self, commands: &[G::Command]) {
        self.0.begin(None, commands);
    }
}

impl<G: Game<State: Clone>, W: Write> BackgroundRecorder<G, W, Rollback> {
    /// As [`RollbackRecorder::step`].
    pub fn step(
        &mut self,
        tick: u32,
        game: &mut G,
        commands: &[G::Command],
        events: &mut Vec<G::Event>,
    ) -> Result<()> {
        self.0.step(Some(tick), game, commands, events)
    }

    /// As [`RollbackRecorder::before_step`].
    pub fn before_step(&mut self, tick: u32, commands: &[G::Command]) {
        self.0.begin(Some(tick), commands);
    }

    /// As [`RollbackRecorder::confirm`].
    pub fn confirm(&mut self, tick: u32) -> Result<()> {
        self.0.push(Job::Confirm(tick))
    }

    /// As [`RollbackRecorder::report_desync`].
    pub fn report_desync(&mut self, peer: &str, tick: u32) -> Result<()> {
        self.0.push(Job::ReportDesync(peer.to_owned(), tick))
    }
}

impl<G: Game<State: Clone>, W: Write, Mode> BackgroundRecorder<G, W, Mode> {
    /// As [`Recorder::after_step`].
    pub fn after_step(&mut self, state: &G::State) -> Result<()> {
        self.0.end(state, StepResult::default())
    }
}

impl<G: Game, W: Write, Mode> BackgroundRecorder<G, W, Mode> {
    /// The recorder underneath, for checksums and desyncs. It may be a few ticks behind, and
    /// records nothing while the guard is held.
    pub fn lock(&mut self) -> MutexGuard<'_, Recorder<G, W>> {
        // So that a game which has paused still sees its last ticks. `finish` reports a failure.
        let _ = self.0.thread.as_mut().map(Thread::hand_over);
        lock(&self.0.shared.recorder)
    }

    /// Waits for the queued ticks, and ends the file as [`Recorder::finish`] does.
    ///
    /// # Errors
    ///
    /// Those of [`Recorder::finish`], or [`Error::RecorderPanicked`].
    pub fn finish(mut self, outcome: Option<Outcome>) -> Result<Recorded<W>> {
        self.0.catch_up()?;
        let shared = self.0.shared.clone();
        drop(self);
        let shared = Arc::into_inner(shared).expect("the thread has ended");
        let unreported = lock(&shared.error).take();
        let recorder = shared.recorder.into_inner().map_err(|_| Error::RecorderPanicked)?;
        unreported.map_or(recorder.finish(outcome), Err)
    }
}

impl<G: Game<State: Clone>, W: Write> Queue<G, W> {
    fn step(
        &mut self,
        tick: Option<u32>,
        game: &mut G,
        commands: &[G::Command],
        events: &mut Vec<G::Event>,
    ) -> Result<()> {
        self.begin(tick, commands);
        let result = run_step(game, commands, events, tick.is_some());
        self.end(game.state().borrow(), result)
    }

    fn begin(&mut self, tick: Option<u32>, commands: &[G::Command]) {
        let mut commands = match (&self.stepping, tick) {
            (Some(_), None) => Err(Error::StepBegunTwice),
            _ => pack_commands::<G>(&mut self.commands, commands),
        };
        if let Some(journal) = &self.journal {
            commands = journal.begin(tick, commands);
        }
        self.stepping = Some((tick, commands));
    }

    fn end(&mut self, state: &G::State, result: StepResult) -> Result<()> {
        let copy = match self.thread.as_ref().and_then(|thread| thread.spent.try_recv().ok()) {
            Some(mut copy) => {
                copy.clone_from(state);
                copy
            }
            None => state.clone(),
        };
        let (tick, commands) = self.stepping.take().unwrap_or((None, Err(Error::StepNotBegun)));
        let returned = self.journal.as_ref().map_or(Ok(()), SharedJournal::returned);
        self.push(Job::Step((tick, commands.and_then(|it| returned.map(|()| it))), copy, result))
    }
}

impl<G: Game, W: Write> Queue<G, W> {
    fn push(&mut self, job: Job<G::State>) -> Result<()> {
        match &mut self.thread {
            Some(thread) => {
                thread.batch.push(job);
                let steps = thread.batch.iter().filter(|job| matches!(job, Job::Step(..))).count();
                // A game that waits for its peers confirms ticks and plays none.
                if steps == thread.batch_ticks || thread.batch.len() >= 4 * thread.batch_ticks {
                    thread.hand_over()?;
                }
            }
            None => drop(self.shared.run(job)),
        }
        lock(&self.shared.error).take().map_or(Ok(()), Err)
    }

    fn catch_up(&mut self) -> Result<()> {
        if let Some(mut thread) = self.thread.take() {
            thread.hand_over()?;
            drop(thread.batches);
            thread.handle.join().map_err(|_| Error::RecorderPanicked)?;
        }
        let Some((tick, commands)) = self.stepping.take() else { return Ok(()) };
        lock(&self.shared.recorder).recording.begin(tick, commands)
    }
}

impl<G: Game, W: Write> Drop for Queue<G, W> {
    fn drop(&mut self) {
        // Nobody is left to tell. `finish` is the way to see this error.
        let _ = self.catch_up();
    }
}

impl<S> Thread<S> {
    fn hand_over(&mut self) -> Result<()> {
        if self.batch.is_empty() {
            return Ok(());
        }
        self.batches.send(std::mem::take(&mut self.batch)).map_err(|_| Error::RecorderPanicked)
    }
}

impl<G: Game, W: Write> Shared<G, W> {
    fn work(&self, batches: &Receiver<Vec<Job<G::State>>>, give_back: &Sender<G::State>) {
        for copy in batches.iter().flatten().filter_map(|job| self.run(job)) {
            // Once the match has ended, nobody wants it back.
            let _ = give_back.send(copy);
        }
    }

    /// Gives back the job's copy of the state.
    fn run(&self, job: Job<G::State>) -> Option<G::State> {
        let mut recorder = lock(&self.recorder);
        let (done, copy) = match job {
            Job::Step((tick, commands), state, result) => {
                let begun = recorder.recording.begin(tick, commands);
                (recorder.end_begun(begun, &state, result).map(drop), Some(state))
            }
            Job::Confirm(tick) => (recorder.recording.confirm(tick), None),
            Job::ReportDesync(peer, tick) => (recorder.recording.report_desync(&peer, tick), None),
        };
        if let Err(error) = done {
            lock(&self.error).get_or_insert(error);
        }
        copy
    }
}
