//! The settings that `verify`, `bisect` and `audit` share.

use std::sync::Arc;
use std::time::Duration;

use crate::diagnosis::report::Report;
use crate::diagnosis::{
    Condition, Divergence, Lab, Playthrough, Script, Tracer, Unchecked, classify,
};
use crate::diff::Mask;
use crate::encoding::{FieldPath, Packed, Value};
use crate::error::{Error, Result};
use crate::file::Replay;
use crate::simulation::{AnyGame, Worker};

/// [`verify`](super::verify), [`bisect`](super::bisect), [`bisect_against`](super::bisect_against)
/// and [`audit`](super::audit), with more than their default settings.
#[derive(Default)]
#[must_use]
pub struct Investigation {
    pub(super) ignore: Vec<FieldPath>,
    pub(crate) lab: Lab,
    pub(super) tracer: Option<Arc<dyn Tracer>>,
}

impl Investigation {
    /// The defaults: every field is compared, and no other process is started.
    pub fn new() -> Self {
        Self::default()
    }

    /// Leaves these parts of the state out of every comparison.
    pub fn ignoring(mut self, paths: impl IntoIterator<Item = FieldPath>) -> Self {
        self.ignore.extend(paths);
        self
    }

    /// Lets the experiments play in new processes of this same build, which `start` makes. That
    /// finds what a process keeps from one match to the next.
    pub fn with_fresh_processes(
        mut self,
        start: impl Fn() -> Result<Worker> + Send + Sync + 'static,
    ) -> Self {
        self.lab.fresh = Some(Box::new(move || start().map(Arc::new)));
        self
    }

    /// Sets the pause with which the experiments look for a step that reads a clock. The default
    /// is just over a second, and zero leaves that experiment out.
    pub fn with_stall(mut self, pause: Duration) -> Self {
        self.lab.stall = pause;
        self
    }

    pub(super) fn script(&self, replay: &Replay) -> Script {
        let mut script =
            Script::new(replay, (!self.ignore.is_empty()).then(|| Mask::new(self.ignore.clone())));
        script.tracer.clone_from(&self.tracer);
        script
    }

    pub(super) fn diagnose(&self, divergence: Divergence<'_>) -> Result<Report> {
        classify(&self.lab.examine(divergence)?)
    }

    /// Refuses a path that names nothing, or a mask that leaves nothing. It comes after the
    /// comparison, as it may have to play the match, and that could leave something behind.
    pub(super) fn check_paths(&self, games: &[&dyn AnyGame], replays: &[&Replay]) -> Result<()> {
        let (mut unmatched, mask) = (self.ignore.clone(), Mask::new(self.ignore.clone()));
        let mut is_done = |state: Option<Packed>| -> Result<bool> {
            if let Some(value) = state.map(|state| state.value()).transpose()? {
                unmatched.retain(|path| path.select(&value).is_empty());
                require_something_left(&mask, value)?;
            }
            Ok(unmatched.is_empty())
        };
        for replay in replays.iter().filter(|_| !self.ignore.is_empty()) {
            for tick in replay.stored_ticks(..).rev() {
                if is_done(replay.stored_state(tick)?)? {
                    return Ok(());
                }
            }
            for game in games {
                let script = Script::new(replay, None).for_builds(&[*game]);
                let mut play = Playthrough::start(*game, &script, &Condition::Plain)?;
                while !is_done(play.glance().state)?
                    && play.advance(replay.last_tick().min(play.tick.saturating_add(1)))?
                {
                }
            }
        }
        unmatched
            .first()
            .map_or(Ok(()), |path| Err(Error::UnmatchedPath { path: path.to_string() }))
    }
}

pub(super) fn require_something_left(mask: &Mask, state: Value) -> Result<()> {
    match mask.apply(state) {
        Value::Struct(fields) if fields.is_empty() => Err(Error::NothingToCheck {
            reason: "no field of the state is left to compare".to_owned(),
        }),
        _ => Ok(()),
    }
}

/// Says what a mask left out, and refuses to call ticks in sync that it left undecided.
pub(super) fn account_for_mask(
    mut report: Report,
    mask: Option<&Mask>,
    unchecked: Unchecked,
) -> Result<Report> {
    let Unchecked { count, first, has_two_schemes } = unchecked;
    if count > 0 && report.is_clean() && has_two_schemes {
        return Err(Error::Incomparable { ticks: count, first });
    } else if count > 0 && report.is_clean() {
        return Err(Error::Inconclusive { ticks: count, first });
    } else if count > 0 && report.tick > Some(first) {
        report.summary += " (or earlier)";
        let hashes = if has_two_schemes { "hashes of two formats" } else { "other hashes" };
        report.note(format!(
            "It may have begun as early as tick {first}: from there, {count} ticks have {hashes} \
             and no stored state to compare field by field."
        ));
    }
    let paths: Vec<String> =
        mask.iter().flat_map(|mask| mask.paths()).map(ToString::to_string).collect();
    if !paths.is_empty() {
        report.note(format!("Not compared: `{}`.", paths.join("`, `")));
    }
    Ok(report)
}

/// A panic outside a step, as in `Game::assets` or `Game::outcome`, is a finding like any other.
pub(super) fn reporting_panics(report: Result<Report>) -> Result<Report> {
    match report {
        Err(Error::Panicked { tick, panic }) => Ok(Report::panicked(tick, "the game", panic)),
        other => other,
    }
}
