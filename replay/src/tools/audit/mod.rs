//! Finds faults that will cause a desync later, by playing one replay in ways that must not matter.

pub(crate) mod assistance;
mod in_tests;
mod plans;

use std::sync::Arc;
use std::time::{Duration, Instant};

use self::assistance::{Assistance, Play};
use self::plans::{CHECKS, Plan};
use super::investigation::{Investigation, account_for_mask, reporting_panics};
use super::repeat::Repeater;
use super::verify::{THIS_BUILD, VerifyOptions};
use crate::diagnosis::report::{Check, CheckResult, Report, Verdict};
use crate::diagnosis::{Condition, ending_report, note_desyncs};
use crate::error::{Error, Result};
use crate::file::Replay;
use crate::simulation::{AnyGame, Worker};

/// Runs every check that the game allows. `fresh` is a new process of this same build.
///
/// # Errors
///
/// Those of [`verify`](super::verify), or [`Error::Worker`].
pub fn audit(game: &dyn AnyGame, replay: &Replay, fresh: Option<Worker>) -> Result<Report> {
    let mut investigation = Investigation::new();
    investigation.lab.use_worker(fresh.map(Arc::new));
    investigation.audit(game, replay)
}

struct Audit<'a> {
    repeater: Repeater<'a>,
    assistance: &'a dyn Assistance,
    played_at: Instant,
}

impl Investigation {
    /// As [`audit`].
    pub fn audit(&self, game: &dyn AnyGame, replay: &Replay) -> Result<Report> {
        self.audit_with(game, replay, &())
    }

    pub(crate) fn audit_with(
        &self,
        game: &dyn AnyGame,
        replay: &Replay,
        assistance: &dyn Assistance,
    ) -> Result<Report> {
        reporting_panics(self.run_checks(game, replay, assistance))
    }

    fn run_checks(
        &self,
        game: &dyn AnyGame,
        replay: &Replay,
        assistance: &dyn Assistance,
    ) -> Result<Report> {
        let (mut report, first) =
            self.compare_with_file(game, THIS_BUILD, replay, VerifyOptions::default())?;
        let ticks = replay.last_tick() - replay.start_tick();
        let mut is_sound = report.is_clean() || report.verdict == Verdict::Damaged;
        if is_sound && ticks == 0 {
            return Err(Error::NothingToCheck { reason: "it has no ticks".to_owned() });
        }
        let result = if is_sound { CheckResult::Passed } else { CheckResult::Failed };
        let mut checks =
            vec![Check { name: "replay", result, detail: "played as `verify` does".to_owned() }];
        let audit = first.as_ref().filter(|_| is_sound).map(|first| {
            assistance.start(first.time);
            let repeater = Repeater { investigation: self, game, first };
            Audit { repeater, assistance, played_at: Instant::now() }
        });
        for name in CHECKS.into_iter().filter(|&it| it != "orders" || !game.orders().is_empty()) {
            let (result, detail) =
                match audit.as_ref().filter(|_| is_sound).map(|it| it.check(name)) {
                    None => (CheckResult::NotRun, "an earlier check failed".to_owned()),
                    Some(Ok((result, detail, None))) => (result, detail),
                    Some(Ok((result, detail, Some(failure)))) => {
                        (report, is_sound) = (failure, false);
                        (result, detail)
                    }
                    Some(Err(Error::Unsupported { lack, .. })) => {
                        (CheckResult::NotRun, format!("the game {lack}"))
                    }
                    Some(Err(error)) => return Err(error),
                };
            checks.push(Check { name, result, detail });
        }
        if is_sound {
            let (ran, all) =
                (checks.iter().filter(|it| it.result == CheckResult::Passed).count(), checks.len());
            let summary = format!(
                "{ran} of {all} checks ran, and each gave the recorded hash at all {ticks} ticks"
            );
            report = ending_report(replay, ticks, &summary)?;
            note_desyncs(&mut report, replay, "the file");
        } else if report.next.as_deref() == Some("audit {file}") {
            let before = report.tick.map(|tick| tick.saturating_sub(1).max(replay.start_tick()));
            report.next = before.map(|tick| format!("state {{file}} --tick {tick}"));
        }
        report.checks = checks;
        let Some(first) = first else { return Ok(report) };
        self.check_paths(&[game], &[replay])?;
        account_for_mask(report, first.script.mask.as_ref(), first.unchecked)
    }
}

impl Audit<'_> {
    /// The result of one check, what was done, and the report if it failed.
    fn check(&self, check: &str) -> Result<(CheckResult, String, Option<Report>)> {
        let plan = Plan::of(check, &self.repeater)?;
        if check == "later" {
            let stall = self.repeater.investigation.lab.stall;
            std::thread::sleep(stall.saturating_sub(self.played_at.elapsed()));
        }
        for (index, condition) in plan.conditions.iter().enumerate() {
            let play = Play { check: check.to_owned(), index };
            if let Some(report) = self.judge(&play, condition)? {
                return Ok((
                    CheckResult::Failed,
                    format!("played {}", condition.how()),
                    Some(report),
                ));
            }
        }
        Ok((plan.result, plan.detail, None))
    }

    /// It makes any play that no assistant has finished, so a hang or a crash there is met here too.
    fn judge(&self, play: &Play, condition: &Condition) -> Result<Option<Report>> {
        if let Condition::Stalled(pauses) = condition {
            // A pause cannot be cut short, and the assistant's began long ago.
            let paused: Duration = pauses.iter().map(|pause| pause.1).sum();
            let usual = paused + 2 * self.repeater.first.time;
            self.assistance.wait_for(play, self.played_at + 2 * usual);
        }
        let elsewhere = || self.assistance.result(play);
        let own = self.repeater.play(condition, &|| elsewhere()?.result.ok())?;
        match (self.repeater.explain(condition, own)?, elsewhere()) {
            // A fault that only the assistant saw is still a fault.
            (None, Some(played)) => self.repeater.explain(condition, played.into()),
            (report, _) => Ok(report),
        }
    }
}
