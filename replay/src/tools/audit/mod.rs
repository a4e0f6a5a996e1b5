//! Finds faults that will cause a desync later, by playing one replay in ways that must not matter.

use std::collections::BTreeSet;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::investigation::{Investigation, account_for_mask, reporting_panics};
use super::verify::{RECORDING, THIS_BUILD, VerifyOptions};
use crate::diagnosis::report::{Check, CheckResult, Report, Verdict};
use crate::diagnosis::{
    Condition, Divergence, Ended, FirstPass, Guess, Probe, Side, When, compare_outcomes,
    ending_report, note_desyncs,
};
use crate::encoding::Packed;
use crate::error::{Error, Result};
use crate::file::Replay;
use crate::game::Game;
use crate::simulation::{Advice, AnyGame, Kit, Rewind, Worker, serve};

/// Restoring at every tick wipes unsaved state before it can build up, so this follows it.
const SPARSE_RESTORE_TICKS: u32 = 97;
/// As deep as a typical rollback goes.
const DEEP_REWIND_TICKS: usize = 8;
const MAX_WRONG_COMMANDS: usize = 4096;
/// Beside the long pause there are this many short ones, each as long as a few slow frames.
const SHORT_PAUSES: u32 = 6;
/// Tells a test that it was started to be a worker, and for which game.
const WORKER_VARIABLE: &str = "REENACT_AUDIT_WORKER";

/// Runs every check that the game allows. `fresh` is a new process of this same build.
///
/// # Errors
///
/// Those of [`verify`](super::verify), or [`Error::Worker`].
pub fn audit(game: &dyn AnyGame, replay: &Replay, fresh: Option<Worker>) -> Result<Report> {
    let mut investigation = Investigation::new();
    investigation.lab.fresh =
        fresh.map(Arc::new).map(|worker| Box::new(move || Ok(worker.clone())) as _);
    investigation.audit(game, replay)
}

/// How one check went, short of failing.
type Passed = (CheckResult, String);

struct Audit<'a> {
    investigation: &'a Investigation,
    game: &'a dyn AnyGame,
    first: &'a FirstPass,
    played_at: Instant,
}

impl Investigation {
    /// As [`audit`].
    pub fn audit(&self, game: &dyn AnyGame, replay: &Replay) -> Result<Report> {
        reporting_panics(self.run_checks(game, replay))
    }

    fn run_checks(&self, game: &dyn AnyGame, replay: &Replay) -> Result<Report> {
        let (mut report, first) =
            self.compare_with_file(game, THIS_BUILD, replay, VerifyOptions::default())?;
        let ticks = replay.last_tick() - replay.start_tick();
        let mut is_sound = report.is_clean() || report.verdict == Verdict::Damaged;
        if is_sound && ticks == 0 {
            return Err(Error::NothingToCheck { reason: "it has no ticks".to_owned() });
        }
        let result = if is_sound { CheckResult::Passed } else { CheckResult::Failed };
        let mut checks = vec![Check {
            name: "replay",
            result,
            detail: "played once, as `verify` does".to_owned(),
        }];
        let audit = first.as_ref().map(|first| Audit {
            investigation: self,
            game,
            first,
            played_at: Instant::now(),
        });
        let names = [
            "twice",
            "fresh-process",
            "another-match",
            "observers",
            "orders",
            "restore",
            "rollback",
            "stall",
            "later",
        ];
        for name in names.into_iter().filter(|&it| it != "orders" || !game.orders().is_empty()) {
            let (result, detail) =
                match audit.as_ref().filter(|_| is_sound).map(|it| it.check(name)) {
                    None => (CheckResult::NotRun, "an earlier check failed".to_owned()),
                    Some(Ok(Ok(passed))) => passed,
                    Some(Ok(Err(failure))) => {
                        (report, is_sound) = (failure.report, false);
                        (CheckResult::Failed, format!("played {}", failure.how))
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

struct Failure {
    report: Report,
    how: String,
}

impl Audit<'_> {
    fn check(&self, name: &str) -> Result<Result<Passed, Box<Failure>>> {
        let stall = self.investigation.lab.stall;
        let conditions = match name {
            "fresh-process" => vec![Condition::InFreshProcess],
            "another-match" => vec![Condition::AfterAnotherMatch],
            "observers" => vec![Condition::Observed(When::Every(1))],
            "orders" => Condition::each_order(self.game, When::Every(1)).collect(),
            "restore" => {
                [1, SPARSE_RESTORE_TICKS].map(|it| Condition::Restored(When::Every(it))).into()
            }
            "rollback" => return self.check_rollback(),
            "stall" | "later" if stall.is_zero() => {
                return Ok(Ok((CheckResult::NotRun, "pauses are switched off".to_owned())));
            }
            "stall" => vec![Condition::Stalled(pauses(&self.first.script.replay, stall))],
            _ => vec![Condition::Plain],
        };
        let orders = format!("in {} other orders that the engine leaves open", conditions.len());
        let mut how = if name == "orders" { &orders } else { conditions[0].how() };
        if name == "later" {
            std::thread::sleep(stall.saturating_sub(self.played_at.elapsed()));
            how = "a second or more later";
        }
        for condition in &conditions {
            if let Err(failure) = self.play(condition)? {
                return Ok(Err(failure));
            }
        }
        Ok(Ok((CheckResult::Passed, format!("played {how}"))))
    }

    /// Says just what was tried, since a game may have no rewind and a replay no commands.
    fn check_rollback(&self) -> Result<Result<Passed, Box<Failure>>> {
        let replay = &self.first.script.replay;
        let first_step = Condition::Rewound(When::At(replay.start_tick() + 1), Guess::Right(1));
        let lab = &self.investigation.lab;
        let is_own = lab.play(self.game, &self.first.script, &first_step, |play| {
            play.advance(replay.last_tick()).map(|_| play.rewind != Some(Rewind::ByRestoring))
        })?;
        let lists: Arc<[Option<Packed>]> = distinct_commands(replay)?.into();
        let has_wrong = lists.len() > 1;
        let right = [(1, Guess::Right(1)), (3, Guess::Right(DEEP_REWIND_TICKS))]
            .into_iter()
            .filter(|_| is_own);
        // A game's own rewind has more to get wrong, and gets more tries.
        let others = (0..=u8::from(is_own)).map(|seed| Guess::Other(lists.clone(), seed));
        let wrong =
            [Guess::Repeated].into_iter().chain(others).map(|it| (1, it)).filter(|_| has_wrong);
        let made_up =
            right.chain(wrong).map(|(every, guess)| Condition::Rewound(When::Every(every), guess));
        let detours = replay.detours_through(replay.last_tick())?;
        let recorded = (!detours.is_empty()).then(|| Condition::AsRecorded(detours.into()));
        for condition in made_up.chain(recorded) {
            if let Err(failure) = self.play(&condition)? {
                return Ok(Err(failure));
            }
        }
        let (tried, lack) =
            ("played with a rewind over every tick", self.game.advice(Advice::NoRewind));
        let detail = match (is_own, has_wrong) {
            (true, true) => format!("{tried}, after its real commands and after wrong ones"),
            (true, false) => {
                format!("{tried}, after its real commands only: the replay has no others to guess")
            }
            (false, true) => {
                format!("the game {lack}; wrong commands, each followed by a restore, did no harm")
            }
            (false, false) => {
                format!("the game {lack}, and the replay has no commands to guess wrongly")
            }
        };
        Ok(Ok((if is_own { CheckResult::Passed } else { CheckResult::NotRun }, detail)))
    }

    /// Plays the whole match under one condition, and explains it if it strays.
    fn play(&self, condition: &Condition) -> Result<Result<(), Box<Failure>>> {
        let (script, how) = (&self.first.script, condition.how());
        let last = script.replay.last_tick();
        let (ended, stray) = self.investigation.lab.play(self.game, script, condition, |play| {
            play.follow(last)?;
            let ended = play.is_expected().then(|| play.ask(Ended::of)).transpose()?.flatten();
            Ok((ended, play.glance()))
        })?;
        let report = match ended {
            Some(ended) => {
                let first = self.first.ended.as_ref().unwrap_or(&Ended::Silently);
                let Some(mut report) =
                    compare_outcomes(last, [first, &ended], ["played plainly", "in this check"])
                else {
                    return Ok(Ok(()));
                };
                report.summary += &format!(" when it is played {how}");
                report
            }
            None => {
                let plain = Probe::expected(script, stray.tick)?;
                let sides = [
                    Side::noted(RECORDING, script, plain.clone()),
                    Side::run(THIS_BUILD, self.game, script, plain),
                ];
                let suspect = Some((condition.clone(), stray));
                self.investigation.diagnose(Divergence { suspect, ..Divergence::new(sides) })?
            }
        };
        Ok(Err(Box::new(Failure { report, how: how.to_owned() })))
    }
}

/// One long pause in the middle of the match, and short ones all through it.
fn pauses(replay: &Replay, long: Duration) -> Vec<(u32, Duration)> {
    let (start, ticks) = (replay.start_tick(), u64::from(replay.last_tick() - replay.start_tick()));
    let pause = |nth: u32| {
        let tick = start + 1 + (ticks * u64::from(nth) / u64::from(SHORT_PAUSES + 2)) as u32;
        (tick, if nth == SHORT_PAUSES / 2 + 1 { long } else { long / 20 })
    };
    (1..=SHORT_PAUSES + 1).map(pause).collect()
}

/// The replay's own lists of commands, so the game is sure to take them. A tick without any is
/// among them only if the replay has one.
fn distinct_commands(replay: &Replay) -> Result<Vec<Option<Packed>>> {
    let (mut kept, mut seen) = (Vec::new(), BTreeSet::new());
    let mut stride = 1;
    for tick in replay.ticks() {
        let commands = tick?.commands;
        if seen.insert(commands.as_ref().map(Packed::hash)) && seen.len().is_multiple_of(stride) {
            kept.push(commands);
        }
        if kept.len() == MAX_WRONG_COMMANDS {
            (kept, stride) = (kept.into_iter().step_by(2).collect(), stride * 2);
        }
    }
    Ok(kept)
}

impl<G: Game> Kit<G> {
    /// Runs [`audit`] from a `#[test]`, and panics with the report if it finds anything.
    ///
    /// For the check in a fresh process, the test is started once more and stops at this call.
    #[track_caller]
    pub fn assert_audit(&self, replay: &Replay) -> Report {
        let this_game = std::any::type_name::<G>();
        let fresh = match std::env::var(WORKER_VARIABLE) {
            Ok(game) if game == this_game => std::process::exit(serve(&[self]).is_err().into()),
            Ok(_) => None,
            Err(_) => this_test(this_game),
        };
        match audit(self, replay, fresh) {
            Ok(report) if report.is_clean() => report,
            Ok(report) => panic!("{report}"),
            Err(error) => panic!("the audit could not run: {error}"),
        }
    }
}

/// The calling test, started again as a worker. `None` if this is no test, or its name is not known.
fn this_test(game: &str) -> Option<Worker> {
    let this_thread = std::thread::current();
    let test = this_thread.name().filter(|name| *name != "main")?;
    let mut command = Command::new(std::env::current_exe().ok()?);
    command.args([test, "--exact", "--include-ignored"]).env(WORKER_VARIABLE, game);
    Worker::start(&mut command, 10 * Worker::DEFAULT_TIMEOUT).ok()
}
