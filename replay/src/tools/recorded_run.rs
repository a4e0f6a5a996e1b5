//! Records a match that a tool plays.

#[cfg(feature = "cli")]
use std::fs::File;
use std::io::Write;

use crate::encoding::{HashScheme, Packed, Packer};
use crate::error::{Error, Result};
use crate::file::{Discarded, MatchHash, Replay};
use crate::game::{Game, Outcome, Plan};
use crate::panics::Panic;
use crate::record::{AnyRecorder, Origin, RecordOptions, StepResult};
use crate::simulation::{AnyGame, AnyPlan, Kit, Run, Stored, guard};

pub(super) struct RecordedRun<'a, W: Write> {
    live: Live<'a>,
    recording: AnyRecorder<W>,
    commands: Packer,
}

struct Live<'a> {
    game: &'a dyn AnyGame,
    run: Run<'a>,
}

/// How a match went.
#[derive(Default)]
pub(crate) struct Played {
    /// The last tick that was finished.
    pub(crate) ticks: u32,
    /// Whether it was decided, rather than out of time.
    pub(crate) is_over: bool,
    pub(crate) outcome: Option<Outcome>,
    /// Only if it was recorded to its end.
    pub(crate) hash: Option<MatchHash>,
    pub(crate) panic: Option<Panic>,
    pub(crate) refusals: u64,
}

impl<'a, W: Write> RecordedRun<'a, W> {
    /// `run` has just been made from `setup`, which is stored in the game's types of today.
    pub(super) fn start(
        game: &'a dyn AnyGame,
        run: Run<'a>,
        setup: &Packed,
        options: RecordOptions,
        sink: W,
    ) -> Result<Self> {
        let mut live = Live { game, run };
        let origin = Origin {
            game: game.name(),
            rules_version: game.rules_version(),
            pace: game.pace(),
            assets: live.run.ask(|live| live.assets())?,
            setup: live.rewrite(Stored::Setup, setup, &mut Packer::new("setup"))?,
            state: live.state()?,
        };
        // With no peers there is no desync to keep states for.
        let options = options.recent_states(0, 0);
        let recording = AnyRecorder::start(options, sink, origin)?;
        Ok(Self { live, recording, commands: Packer::new("commands") })
    }

    pub(super) fn run(&mut self) -> &mut Run<'a> {
        &mut self.live.run
    }

    /// As [`AnyRecorder::keep_journal`].
    #[cfg(feature = "cli")]
    pub(super) fn keep_journal(&mut self, file_of: impl FnOnce(&W) -> Option<&File>) -> Result<()> {
        self.recording.keep_journal(file_of)
    }

    #[cfg(feature = "cli")]
    pub(super) fn hash(&mut self, scheme: HashScheme) -> Result<crate::encoding::StateHash> {
        if scheme == HashScheme::CURRENT {
            Ok(self.recording.hash)
        } else {
            self.run().with(|live| live.hash(scheme))
        }
    }

    /// Plays a tick, and says how many of its commands were refused.
    pub(super) fn step(&mut self, commands: Option<&Packed>) -> Result<Option<u32>> {
        self.play_step(None, commands)
    }

    /// Plays some ticks as a rollback game's guesses, and goes back to before them.
    pub(super) fn guess_and_rewind(&mut self, guesses: &[Discarded]) -> Result<()> {
        let (tick, saved) = (self.run().tick(), self.run().with(|live| live.save())?);
        for guess in guesses {
            self.play_step(Some(guess.tick), guess.commands.as_ref())?;
        }
        self.run().rewind(tick, |live| live.rewind(&saved)).map(drop)
    }

    fn play_step(
        &mut self,
        guessed_tick: Option<u32>,
        commands: Option<&Packed>,
    ) -> Result<Option<u32>> {
        let stored = commands.map(|it| self.live.rewrite(Stored::Commands, it, &mut self.commands));
        self.recording.begin(guessed_tick, stored.transpose())?;
        let refusals = self.live.run.step(commands, None)?;
        self.recording.end_untyped(StepResult { refusals, is_over: false }, |needs_state| {
            self.live.run.with(|live| {
                Ok((
                    live.hash(HashScheme::CURRENT)?,
                    needs_state.then(|| live.state()).transpose()?,
                ))
            })
        })?;
        Ok(refusals)
    }

    /// Plays until the match is decided or has `ticks` ticks, and ends the file. A panic is a result.
    pub(super) fn play(
        mut self,
        ticks: u32,
        mut next: impl FnMut(&mut Run<'_>) -> Result<Option<Packed>>,
    ) -> Result<Played> {
        let mut played = Played::default();
        let mut play = || {
            while played.ticks < ticks && !self.run().ask(|live| live.is_over())? {
                let commands = next(self.run())?;
                played.refusals += u64::from(self.step(commands.as_ref())?.unwrap_or(0));
                played.ticks += 1;
            }
            played.is_over = self.run().ask(|live| live.is_over())?;
            self.run().with(|live| live.outcome())
        };
        match play() {
            Ok(outcome) => (played.hash, played.outcome) = (Some(self.finish()?), outcome),
            Err(Error::Panicked { panic, .. }) => {
                played.panic = self.abandon().map(|()| Some(panic))?
            }
            Err(error) => return Err(self.recording.stop(error)),
        }
        Ok(played)
    }

    pub(super) fn finish(mut self) -> Result<MatchHash> {
        let ended = self.live.run.with(|live| Ok((live.state()?, live.outcome()?)));
        let (state, outcome) = ended.map_err(|error| self.recording.stop(error))?;
        self.recording.keep_last(state);
        Ok(self.recording.finish(outcome.as_ref())?.hash)
    }

    /// Ends the file after a panic.
    pub(super) fn abandon(self) -> Result<()> {
        self.recording.abandon()
    }
}

impl Live<'_> {
    fn state(&mut self) -> Result<Packed> {
        let state = self.run.with(|live| live.state())?;
        match self.rewrite(Stored::State, &state, &mut Packer::new("state")) {
            Err(Error::Unreadable { path, cause }) => Err(Error::Unstorable { path, cause }),
            read_back => read_back.map(|_| state),
        }
    }

    fn rewrite(&self, kind: Stored, value: &Packed, packer: &mut Packer) -> Result<Packed> {
        guard(self.run.tick(), || self.game.rewrite(kind, value, packer))
    }
}

/// Asks a plan's bots and orders for the next tick's commands.
pub(super) fn drive(run: &mut Run<'_>) -> Result<Option<Packed>> {
    let tick = run.tick() + 1;
    run.with(|live| live.drive(tick..=tick))
}

pub(super) fn start_plan<'a, W: Write>(
    game: &'a dyn AnyGame,
    plan: &'a dyn AnyPlan,
    options: RecordOptions,
    sink: W,
) -> Result<RecordedRun<'a, W>> {
    RecordedRun::start(game, Run::of_plan(plan)?, &plan.setup()?, options, sink)
}

impl<G: Game> Plan<G> {
    /// Plays the match and returns its replay, in memory. If a step panics, the replay ends with
    /// that tick's commands.
    ///
    /// # Errors
    ///
    /// [`Error::Refused`] for the setup, or those of [`Recorder::step`](crate::Recorder::step).
    pub fn record(self) -> Result<Replay> {
        let (kit, mut bytes) = (Kit::<G>::new(), Vec::new());
        let plan = kit.plan(self);
        start_plan(&kit, &*plan, RecordOptions::new(), &mut bytes)?.play(plan.ticks(), drive)?;
        Replay::from_bytes(bytes)
    }
}
