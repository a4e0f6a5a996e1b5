//! Sets up the conditions that need more than one match: other matches, and other processes.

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
    /// The pause that shows whether the step reads a clock.
    pub(crate) stall: Duration,
}

impl Default for Lab {
    fn default() -> Self {
        // A clock of whole seconds is sure to move.
        Self { fresh: None, stall: Duration::from_millis(1010) }
    }
}

impl Lab {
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
            Condition::InFreshProcess => {
                let worker =
                    self.fresh.as_ref().ok_or_else(|| lacks("has no program to start"))?()?;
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
        let commands = run.with(|live| live.drive(tick))?;
        run.step(commands.as_ref(), None)?;
    }
    Ok(())
}
