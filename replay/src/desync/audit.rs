//! Hunts for tomorrow's desync on one machine, by playing one replay in ways that must not matter.

use std::time::{Duration, Instant};

use super::examine::{Effort, Examined, Parting, examine, quick_runs, unsteady_report};
use super::local::Manner;
use super::protocol::Side;
use super::remote::Worker;
use super::run::{Script, Seen};
use super::verify::{VerifyOptions, ending_report, verify};
use crate::{
    AnyGame, Check, CheckResult, Error, Game, Kit, Packed, Replay, Report, Result, Verdict,
};

/// Restoring at every tick wipes unsaved state before it can build up, so this follows it.
const SPARSE_RESTORE_TICKS: u32 = 97;
/// The check that waits for a clock of whole seconds to move on.
const LATER: &str = "later";
const WRONG_COMMANDS: usize = 256;
/// Tells a test that it was started to be a worker, and for which game.
const WORKER_VARIABLE: &str = "REENACT_AUDIT_WORKER";

/// One way of playing the replay.
struct Trial<'a> {
    name: &'static str,
    /// Completes "played …".
    how: &'static str,
    /// The verdict if it alone gives other states.
    verdict: Verdict,
    /// Who plays, or why nobody can.
    sides: Result<Vec<Box<dyn Side + 'a>>, String>,
}

/// Runs every check that the game allows. `fresh` is a new process of this same build.
pub fn audit(game: &dyn AnyGame, replay: &Replay, fresh: Option<Worker>) -> Result<Report> {
    let mut report = verify(game, replay, VerifyOptions::default())?;
    let played_at = Instant::now();
    let ticks = replay.last_tick() - replay.start_tick();
    if report.is_clean() && ticks == 0 {
        return Err(Error::Invalid("it has no ticks, so there is nothing to audit".to_owned()));
    }
    let script = Script::new(replay);
    let result = if report.is_clean() { CheckResult::Passed } else { CheckResult::Failed };
    let mut checks =
        vec![Check { name: "replay", result, detail: "played once, as `verify` does".to_owned() }];
    let can_restore = report.is_clean() && can_restore(game, &script)?;
    let mut trials = trials(game, replay, fresh, can_restore)?;
    for index in 0..trials.len() {
        let (name, how) = (trials[index].name, trials[index].how);
        if name == LATER && report.is_clean() {
            std::thread::sleep(Duration::from_secs(1).saturating_sub(played_at.elapsed()));
        }
        let (result, detail) = match &trials[index].sides {
            _ if !report.is_clean() => (CheckResult::NotRun, "an earlier check failed".to_owned()),
            Err(reason) => (CheckResult::NotRun, reason.clone()),
            Ok(_) => match run(game, &script, &mut trials, index)? {
                Some(found) => {
                    report = found;
                    (CheckResult::Failed, format!("played {how}"))
                }
                None => (CheckResult::Passed, format!("played {how}")),
            },
        };
        checks.push(Check { name, result, detail });
    }
    if report.is_clean() {
        let passed = checks.iter().filter(|check| check.result == CheckResult::Passed).count();
        let summary = format!(
            "{passed} of {} checks ran, and each gave the recorded hash at all {ticks} ticks",
            checks.len()
        );
        report = ending_report(replay, ticks, &summary);
    }
    if report.next.as_deref() == Some("audit {file}") {
        report.next = report.tick.map(|tick| {
            format!("state {{file}} --tick {}", tick.saturating_sub(1).max(replay.start_tick()))
        });
    }
    report.checks = checks;
    Ok(report)
}

fn can_restore(game: &dyn AnyGame, script: &Script<'_>) -> Result<bool> {
    let mut side = game.side(Manner::RestoringAt(script.replay.start_tick()));
    match script.assets(&mut *side) {
        Err(Error::Unsupported { .. }) => Ok(false),
        other => other.map(|_| true),
    }
}

fn trials<'a>(
    game: &'a dyn AnyGame,
    replay: &Replay,
    fresh: Option<Worker>,
    can_restore: bool,
) -> Result<Vec<Trial<'a>>> {
    let local =
        |manners: Vec<Manner>| Ok(manners.into_iter().map(|manner| game.side(manner)).collect());
    let restoring = |manners| match can_restore {
        true => local(manners),
        false => Err("the game does not implement `Game::restore`".to_owned()),
    };
    let trial = |name, how, verdict, sides| Trial { name, how, verdict, sides };
    Ok(vec![
        trial(
            "twice",
            "again in the same process",
            Verdict::Nondeterministic,
            local(vec![Manner::Plain]),
        ),
        trial(
            "fresh-process",
            "in a new process",
            Verdict::Nondeterministic,
            fresh
                .map(|worker| vec![Box::new(worker) as Box<dyn Side>])
                .ok_or("there is no program to start".to_owned()),
        ),
        trial(
            "another-match",
            "after another match",
            Verdict::Nondeterministic,
            local(vec![Manner::AfterAnotherMatch(replay.clone())]),
        ),
        trial(
            "observers",
            "with the game's observers running",
            Verdict::ObserverEffect,
            match game.has_observers() {
                true => local(vec![Manner::Observed]),
                false => Err("the game has none: add them with `Kit::with_observer`".to_owned()),
            },
        ),
        trial(
            "restore",
            "on from restored states",
            Verdict::SnapshotIncomplete,
            restoring(vec![
                Manner::RestoringEvery(1),
                Manner::RestoringEvery(SPARSE_RESTORE_TICKS),
            ]),
        ),
        trial(
            "rollback",
            "with wrong commands that are rewound",
            Verdict::SnapshotIncomplete,
            restoring(vec![Manner::RollingBack(wrong_commands(replay)?)]),
        ),
        trial(
            LATER,
            "a second or more later",
            Verdict::Nondeterministic,
            local(vec![Manner::Plain]),
        ),
    ])
}

/// Commands from all over the match. They are the replay's own, so the game is sure to take them,
/// and a tick without any is among them only if the replay has one.
fn wrong_commands(replay: &Replay) -> Result<Vec<Option<Packed>>> {
    let mut wrong = Vec::new();
    let (mut stride, mut count, mut has_idle_tick) = (1, 0_usize, false);
    for tick in replay.ticks() {
        let Some(commands) = tick?.commands else {
            has_idle_tick = true;
            continue;
        };
        if count.is_multiple_of(stride) {
            wrong.push(Some(commands));
        }
        count += 1;
        if wrong.len() == WRONG_COMMANDS {
            wrong = wrong.into_iter().step_by(2).collect();
            stride *= 2;
        }
    }
    wrong.reverse();
    wrong.extend(has_idle_tick.then_some(None));
    Ok(wrong)
}

/// Runs `trials[index]`, and explains it if it strays.
fn run(
    game: &dyn AnyGame,
    script: &Script<'_>,
    trials: &mut [Trial<'_>],
    index: usize,
) -> Result<Option<Report>> {
    let trial = &mut trials[index];
    let (name, how, verdict) = (trial.name, trial.how, trial.verdict);
    let mut strayed = None;
    for side in trial.sides.iter_mut().flatten() {
        if let Some((tick, seen)) = script.first_stray(&mut **side, script.replay.last_tick())? {
            strayed = Some((side, tick, seen));
            break;
        }
    }
    let Some((side, tick, seen)) = strayed else { return Ok(None) };

    // Before the manner is blamed, plain play must be seen to be steady.
    let recorded = Seen::State(script.replay.hash_at(tick)?);
    let plain =
        match examine(script, &mut *game.side(Manner::Plain), tick, &recorded, Effort::Quick)? {
            Examined::Steady { probe, .. } => probe,
            Examined::Unsteady { tick, mut probes } => {
                // Only a new process can still play as the first run did, if that left something behind.
                let fresh = trials
                    .iter_mut()
                    .filter(|trial| trial.name == "fresh-process" && name == "twice");
                for side in fresh.flat_map(|trial| trial.sides.iter_mut().flatten()) {
                    if let [only] = probes.as_slice() {
                        let first = script
                            .try_probe(&mut **side, tick)?
                            .filter(|first| first.seen != only.seen);
                        probes.splice(..0, first);
                    }
                }
                return unsteady_report(script, "this build", tick, &probes).map(Some);
            }
        };

    let mut report = Report::at(
        verdict,
        tick,
        format!("played {how}, the match goes another way at tick {tick}"),
    );
    report.next = Some("audit {file}".to_owned());
    let mut other = script.try_probe(&mut **side, tick)?;
    if name == "restore"
        && let Some(restored_at) = single_restore(game, script, tick, plain.state.as_ref())?
    {
        report.restored_at = Some(restored_at);
        report.summary = format!(
            "the state saved at tick {restored_at}, once restored, goes another way at tick {tick}"
        );
        other = script.try_probe(&mut *game.side(Manner::RestoringAt(restored_at)), tick)?;
    }
    if let Some(other) = other.filter(|other| other.seen != plain.seen) {
        Parting::new(script, &plain, &other)?.explain(&mut report, ["played plainly", name]);
    }
    if let Seen::Panic(panic) = seen {
        report.note(format!("That run stops there: {panic}"));
    }
    match report.verdict {
        Verdict::SnapshotIncomplete => report.note(
            "Something that the rules read is not in the state: look for `#[serde(skip)]`, a cache \
             that is not rebuilt alike, or a container that restores in another order.",
        ),
        Verdict::ObserverEffect => {
            report.note("Look for a `Cell`, a `RefCell` or a static that an observer writes to.")
        }
        _ => {}
    }
    Ok(Some(report))
}

/// A tick whose restoring is enough to make `tick` the first to differ, and as early a one as a
/// short search finds: that is near where the unsaved state comes to be.
fn single_restore(
    game: &dyn AnyGame,
    script: &Script<'_>,
    tick: u32,
    state: Option<&Packed>,
) -> Result<Option<u32>> {
    let start = script.replay.start_tick();
    let reproduces = |at: u32| -> Result<bool> {
        let stray = script.first_stray(&mut *game.side(Manner::RestoringAt(at)), tick)?;
        Ok(stray.is_some_and(|(strayed, _)| strayed == tick))
    };
    let distances = std::iter::once(0).chain((0..32).map(|power| 1 << power));
    let mut found = None;
    for at in distances.map(|distance| tick.saturating_sub(distance).max(start)) {
        if reproduces(at)? {
            found = Some(at);
        }
        if found.is_some() || at == start {
            break;
        }
    }
    let Some(mut found) = found else { return Ok(None) };
    let mut earliest = start;
    for _ in 0..quick_runs(script, tick, state) {
        let middle = earliest.midpoint(found);
        if middle == found {
            break;
        } else if reproduces(middle)? {
            found = middle;
        } else {
            earliest = middle + 1;
        }
    }
    Ok(Some(found))
}

impl<G: Game> Kit<G> {
    /// Runs [`audit`] from a `#[test]`, and panics with the report if it finds anything.
    ///
    /// For the check in a fresh process, the test is started once more and stops at this call.
    #[track_caller]
    pub fn assert_audit(&self, replay: &Replay) -> Report {
        let this_game = std::any::type_name::<G>();
        let fresh = match std::env::var(WORKER_VARIABLE) {
            Ok(game) if game == this_game => {
                let served = super::worker::serve(&[self]);
                std::process::exit(i32::from(served.is_err()));
            }
            Ok(_) => Ok(None),
            Err(_) => Worker::this_test(WORKER_VARIABLE, this_game),
        };
        match fresh.and_then(|fresh| audit(self, replay, fresh)) {
            Ok(report) if report.is_clean() => report,
            Ok(report) => panic!("{report}"),
            Err(error) => panic!("the audit could not run: {error}"),
        }
    }
}
