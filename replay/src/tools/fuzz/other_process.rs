//! Tries a case in another process: one of another build, or one of this build that may be lost.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::failure::Failure;
use super::judge::{Judge, feed};
use super::shrink::record;
use super::supervision::{Isolated, Supervision};
use crate::error::{Error, Result};
use crate::file::Replay;
use crate::locks::lock;
use crate::record::RecordOptions;
use crate::simulation::pulse::with_pulse;
use crate::simulation::{AnyCase, Run, Start, Worker};
use crate::tools::Investigation;

/// Workers that are started when they are needed, and used until they fail.
pub(super) struct Workers<'a, T> {
    start: Box<dyn Fn() -> Result<T> + Sync + 'a>,
    idle: Mutex<Vec<T>>,
}

impl<'a, T> Workers<'a, T> {
    pub(super) fn new(start: impl Fn() -> Result<T> + Sync + 'a) -> Self {
        Self { start: Box::new(start), idle: Mutex::default() }
    }

    /// The outer error is that of starting a worker. Its own timeout stands in for the watchdog.
    pub(super) fn with<R>(&self, work: impl FnOnce(&T) -> Result<R>) -> Result<Result<R>> {
        let idle = || lock(&self.idle);
        let taken = idle().pop();
        let worker = taken.map_or_else(&self.start, Ok)?;
        let result = with_pulse(None, || work(&worker));
        if !matches!(result, Err(Error::Worker(_))) {
            idle().push(worker);
        }
        Ok(result)
    }
}

impl Workers<'_, Worker> {
    /// Where the other build leaves this one, as `bisect --against` would say.
    pub(super) fn compare(&self, judge: &Judge<'_>, case: &AnyCase) -> Result<Option<Failure>> {
        let replay = Replay::from_bytes(record(judge, case, RecordOptions::new(), None)?)?;
        let compared = self.with(|worker| {
            let other = worker.game(judge.game.name())?;
            Investigation::new()
                .with_stall(Duration::ZERO)
                .bisect_against(judge.game, &other, &replay)
        })?;
        match compared {
            Ok(report) => Ok(report.tick.map(Failure::BuildsDiffer)),
            // It has hung or crashed, or cannot read a command, where this build played on.
            Err(Error::Worker(_)) => {
                let mut last = case.ticks;
                self.with(|worker| play(worker, judge, case, &mut |tick| last = tick))?.ok();
                Ok(Some(Failure::BuildsDiffer(last)))
            }
            Err(error) => Err(error),
        }
    }
}

impl<'a> Workers<'a, Isolated> {
    pub(super) fn isolated(supervision: &'a dyn Supervision, is_impatient: bool) -> Self {
        let none = || Err(Error::Worker("no other process can be started".to_owned()));
        Self::new(move || supervision.isolate(is_impatient).unwrap_or_else(none))
    }

    /// Whether the case's steps hang or crash. No invariant is checked.
    pub(super) fn survive(&self, judge: &Judge<'_>, case: &AnyCase) -> Result<Option<Failure>> {
        let mut failure = None;
        let _ = self.with(|Isolated { worker, timeout }| {
            let mut last = (judge.start.0, Instant::now());
            let played = play(worker, judge, case, &mut |tick| last = (tick, Instant::now()));
            failure = match played {
                Err(Error::Worker(_)) if last.1.elapsed() >= *timeout => {
                    Some(Failure::Hung(last.0))
                }
                _ => worker.last_words().map(|status| Failure::Crashed(last.0, status)),
            };
            played
        })?;
        Ok(failure)
    }
}

/// Plays tick by tick, and tells `before` of each.
fn play(
    worker: &Worker,
    judge: &Judge<'_>,
    case: &AnyCase,
    before: &mut dyn FnMut(u32),
) -> Result<()> {
    let (game, mut feed) = (worker.game(judge.game.name())?, feed(&case.commands, &case.packer));
    before(judge.start.0);
    let mut run = Run::start(&game, Start::at(&case.setup, judge.start.0, judge.start.1.as_ref()))?;
    while run.tick() < case.ticks {
        let commands = feed(&mut run)?;
        before(run.tick() + 1);
        run.step(commands.as_ref(), None)?;
    }
    Ok(())
}
