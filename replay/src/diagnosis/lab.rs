//! Sets up the conditions that need more than one match: other matches, and other processes.

use std::io;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use super::condition::Condition;
use super::playthrough::Playthrough;
use super::script::Script;
use crate::error::{Error, Result};
use crate::simulation::{Advice, AnyGame, Run, Worker, case_bytes, guard};

/// How many ticks of another match are played for what they may leave behind.
const OTHER_MATCH_TICKS: usize = 2000;

type StartWorker = Box<dyn Fn() -> Result<Arc<Worker>> + Send + Sync>;

/// What the experiments may use.
pub(crate) struct Lab {
    /// Gives a new process of this build.
    pub(crate) fresh: Option<StartWorker>,
    /// The same, with a calendar that jumps.
    on_other_dates: Option<StartWorker>,
    /// The pause that shows whether the step reads a clock.
    pub(crate) stall: Duration,
}

impl Default for Lab {
    fn default() -> Self {
        // A clock of whole seconds is sure to move.
        Self { fresh: None, on_other_dates: None, stall: Duration::from_millis(1010) }
    }
}

impl Lab {
    /// Lets the experiments start this build as a worker, with the command that `program` gives.
    pub(crate) fn use_program(
        &mut self,
        program: impl Fn() -> io::Result<Command> + Clone + Send + Sync + 'static,
    ) {
        let starter = |start: fn(&mut Command, Duration) -> Result<Worker>| -> StartWorker {
            let program = program.clone();
            Box::new(move || start(&mut program()?, 10 * Worker::DEFAULT_TIMEOUT).map(Arc::new))
        };
        self.fresh = Some(starter(Worker::start));
        self.on_other_dates = Some(starter(Worker::start_on_other_dates));
    }

    /// Makes one running worker the only new process.
    pub(crate) fn use_worker(&mut self, worker: Option<Arc<Worker>>) {
        self.fresh = worker.map(|worker| Box::new(move || Ok(worker.clone())) as _);
    }

    /// Starts a match under `condition`, and hands it to `play`.
    ///
    /// The error is [`Error::Unsupported`] if the game or the lab does not allow the condition.
    pub(crate) fn play<T>(
        &self,
        game: &dyn AnyGame,
        script: &Script,
        condition: &Condition,
        play: impl FnOnce(&mut Playthrough<'_>) -> Result<T>,
    ) -> Result<T> {
        let lacks =
            |lack: &str| Error::Unsupported { game: game.name().to_owned(), lack: lack.to_owned() };
        match condition {
            Condition::InFreshProcess | Condition::OnOtherDates => {
                let no_program = || lacks("has no program to start");
                let worker =
                    match condition {
                        Condition::InFreshProcess => self.fresh.as_ref().ok_or_else(no_program)?()?,
                        _ => self.on_other_dates.as_ref().ok_or_else(no_program)?().map_err(
                            |error| lacks(&format!("could not be given other dates: {error}")),
                        )?,
                    };
                return play(&mut Playthrough::start(
                    &worker.game(game.name())?,
                    script,
                    condition,
                )?);
            }
            Condition::Observed(_) if !game.has_observers() && game.invariants().is_none() => {
                return Err(lacks(game.advice(Advice::NoObservers)));
            }
            // Only what they leave behind matters, however they end.
            Condition::AfterAnotherMatch => {
                drop((play_backwards(game, script), play_generated(game)))
            }
            _ => {}
        }
        play(&mut Playthrough::start(game, script, condition)?)
    }
}

fn play_backwards(game: &dyn AnyGame, script: &Script) -> Result<()> {
    let replay = &script.replay;
    let mut run = Run::of_replay(game, replay, replay.start_tick())?;
    let ticks = replay.ticks().take(OTHER_MATCH_TICKS).collect::<Result<Vec<_>>>()?;
    ticks.iter().rev().try_for_each(|tick| run.step(tick.commands.as_ref(), None).map(drop))
}

fn play_generated(game: &dyn AnyGame) -> Result<()> {
    let plan = guard(0, || Ok(game.generator().and_then(|it| it.generate(&case_bytes(0, 0)))))?;
    let Some(plan) = plan else { return Ok(()) };
    let mut run = Run::of_plan(&*plan)?;
    for tick in (1..=plan.ticks()).take(OTHER_MATCH_TICKS) {
        let commands = run.with(|live| live.drive(tick..=tick))?;
        run.step(commands.as_ref(), None)?;
    }
    Ok(())
}
