//! Plays a replay with this build, and diagnoses a mismatch against the states in the file.

use super::examine::{Effort, Examined, Parting, examine, name_unordered, unsteady_report};
use super::first_pass::Fault;
use super::local::Manner;
use super::prelude::{Origin, Prelude};
use super::protocol::Side;
use super::run::{Probe, Script, Seen, state_of};
use crate::diff::Diff;
use crate::{AnyGame, Ending, Error, Packed, Replay, Report, Result, Verdict};

const SIDES: [&str; 2] = ["the recording", "this build"];

/// What [`verify`] does beyond checking hashes.
#[derive(Clone, Copy, Debug, Default)]
pub struct VerifyOptions {
    /// Checks the game's invariants after every tick.
    pub invariants: bool,
    /// Plays with today's data files rather than the statistics stored in the replay.
    pub current_content: bool,
    /// Keeps to the calling thread, as when many files are verified side by side.
    pub one_core: bool,
}

/// Plays `replay` from its first tick, checking every hash and every stored state.
pub fn verify(game: &dyn AnyGame, replay: &Replay, options: VerifyOptions) -> Result<Report> {
    crate::player::require_game(replay, game.name())?;
    replay.clone().undamaged()?;
    check_stored_states(replay)?;
    if replay.header().restored && replay.stored_ticks(..).next().is_none() {
        return Ok(ending_report(replay, 0, "nothing could be played"));
    }
    let mut prelude = Prelude::of_rules(replay.header().rules_version, game.rules_version(), SIDES);
    let played = options.current_content.then(|| game.with_current_content(replay)).transpose();
    let played = played.and_then(|played| {
        let played = played.unwrap_or_else(|| replay.clone());
        let two_cores = !options.one_core
            && std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1);
        Ok((game.first_pass(&played, options.invariants, two_cores)?, played))
    });
    let (pass, played) = match (played, &prelude) {
        (Err(error @ (Error::Unreadable { .. } | Error::Refused { .. })), Some(prelude)) => {
            let mut report = prelude.report(None);
            report.note(format!("It cannot be played under today's rules: {error}."));
            return Ok(report);
        }
        (played, _) => played?,
    };
    if let (None, Some(assets)) = (&prelude, &pass.assets) {
        prelude = Prelude::of_assets(&replay.header().assets, assets, SIDES);
    }
    if let (None, Some((_, Fault::Mismatch(_)))) = (&prelude, &pass.fault) {
        // Today's statistics may differ from the stored ones, so long as the match does not.
        prelude = Prelude::of_setups(Origin::Content, replay.setup(), played.setup(), SIDES)?;
    }

    let script = Script::new(&played);
    match (pass.fault, prelude) {
        (Some((tick, Fault::Broken(violation))), None) => {
            let (name, message) = (violation.invariant, &violation.message);
            let summary = format!("`{name}` breaks at tick {tick}: {message}");
            let mut report = Report::at(Verdict::InvariantBroken, tick, summary);
            if !violation.entities.is_empty() {
                let entities: Vec<String> =
                    violation.entities.iter().map(ToString::to_string).collect();
                report.note(format!("Involved: {}.", entities.join(", ")));
            }
            report.violation = Some(violation);
            Ok(report.then("shrink {file} -o shrunk.replay"))
        }
        (Some((tick, Fault::Panic(panic))), None) => {
            let mut report = Report::panicked(tick, "the game", panic);
            if tick <= replay.last_tick() {
                report.note("The build that recorded it did not.");
            }
            Ok(report.then("shrink {file} -o shrunk.replay"))
        }
        (Some((tick, Fault::Mismatch(state))), None) => diagnose(game, &script, tick, state),
        (Some((tick, Fault::Mismatch(_))), Some(prelude)) => {
            let mut report = prelude.report(Some(tick));
            if report.differences.is_empty() {
                compare_with_stored(&mut *game.side(Manner::Plain), &script, tick, &mut report)?;
            }
            let flag = if options.current_content { " --current-content" } else { "" };
            Ok(if prelude.is_intended() {
                report.then(format!("update{flag} {{file}}"))
            } else {
                report
            })
        }
        (Some((tick, Fault::Panic(panic))), Some(prelude)) => {
            let mut report = prelude.report(Some(tick));
            report.note(format!("This build panics there: {panic}"));
            Ok(report)
        }
        (Some((tick, Fault::Broken(violation))), Some(prelude)) => {
            let mut report = prelude.report(None);
            report.tick = Some(tick);
            report.note(format!(
                "Also, `{}` breaks at tick {tick}: {}",
                violation.invariant, violation.message
            ));
            report.violation = Some(violation);
            Ok(report)
        }
        (None, Some(prelude)) => {
            let mut report = prelude.report(None);
            report.ticks = Some(replay.last_tick() - replay.start_tick());
            report.note("All the same, every tick has its recorded hash.");
            Ok(if prelude.is_intended() { report.then("update {file}") } else { report })
        }
        (None, None) => {
            let ticks = replay.last_tick() - replay.start_tick();
            let rules = if options.invariants { " and keep the invariants" } else { "" };
            Ok(ending_report(
                replay,
                ticks,
                &match ticks {
                    1 => format!("1 tick has its recorded hash{}", rules.replace("keep", "keeps")),
                    _ => format!("{ticks} ticks have their recorded hashes{rules}"),
                },
            ))
        }
    }
}

fn check_stored_states(replay: &Replay) -> Result<()> {
    for tick in replay.stored_ticks(..) {
        replay.stored_state(tick)?.map(|state| state.value()).transpose()?;
    }
    Ok(())
}

/// The verdict on a replay in which `checked` is true and nothing was found.
pub(super) fn ending_report(replay: &Replay, ticks: u32, checked: &str) -> Report {
    let mut report = match replay.ending() {
        Ending::Complete { .. } => Report::new(Verdict::InSync, checked),
        Ending::Unfinished { tick, .. } => {
            let summary =
                format!("{checked}; the recording died in tick {tick}, which this build survives");
            Report::new(Verdict::CutShort, summary)
        }
        _ => Report::new(
            Verdict::CutShort,
            format!("{checked}, and then the file stops with no ending"),
        ),
    };
    report.ticks = Some(ticks);
    if let Some(desync) = replay.desyncs().first() {
        let (peer, tick) = (&desync.peer, desync.noticed_at);
        report.note(format!(
            "A desync with `{peer}` was noticed at tick {tick}; that peer's file would show it."
        ));
        report.next = Some("bisect {file} PEER.replay".to_owned());
    }
    report
}

fn diagnose(game: &dyn AnyGame, script: &Script<'_>, tick: u32, state: Packed) -> Result<Report> {
    let first = Probe { stages: Vec::new(), seen: Seen::State(state.hash()), state: Some(state) };
    let recorded = Seen::State(script.replay.hash_at(tick)?);
    let (probe, restored) =
        match examine(script, &mut *game.side(Manner::Plain), tick, &first.seen, Effort::Quick)? {
            Examined::Steady { probe, restored } => (probe, restored),
            Examined::Unsteady { tick: at, mut probes } => {
                if at == tick && probes.len() == 1 && probes[0].seen != first.seen {
                    probes.insert(0, first);
                }
                return unsteady_report(script, "this build", at, &probes);
            }
        };

    let observed =
        game.has_observers().then(|| script.try_probe(&mut *game.side(Manner::Observed), tick));
    let alternatives = [
        (
            observed.transpose()?.flatten(),
            Verdict::ObserverEffect,
            "with the game's observers running",
        ),
        (
            restored.as_deref().cloned(),
            Verdict::SnapshotIncomplete,
            "from the restored state of the tick before",
        ),
    ];
    for (other, verdict, how) in alternatives {
        if let Some(other) = other.filter(|other| other.seen == recorded) {
            let summary = format!("tick {tick} has its recorded hash only when it is played {how}");
            let mut report = Report::at(verdict, tick, summary).then("audit {file}");
            report.restored_at = (verdict == Verdict::SnapshotIncomplete).then(|| tick - 1);
            Parting::new(script, &probe, &other)?
                .explain(&mut report, ["played plainly", "as recorded"]);
            return Ok(report);
        }
    }

    let summary = format!("this build leaves the recording at tick {tick}, and does so each time");
    let mut report = Report::at(Verdict::Diverged, tick, summary);
    report.next = Some("bisect {file} --against 'THE-BUILD-THAT-RECORDED-IT'".to_owned());
    compare_with_stored(&mut *game.side(Manner::Plain), script, tick, &mut report)?;
    if restored.is_some() {
        report
            .note("A restored state plays this tick in yet another way; `audit` looks into that.");
    }
    if report.verdict == Verdict::Diverged {
        let build = &script.replay.header().build;
        report.note(format!(
            "It was recorded on {} with reenact {}. If by another build, running that one beside \
             this would show the stage; after a change made on purpose, `update` records it anew.",
            build.target, build.version
        ));
        report.note(format!("If by this build, {}.", outside_cause(script.replay, tick)));
    }
    Ok(report)
}

/// What is left to suspect when the very build that made a recording leaves it at `tick`.
pub(super) fn outside_cause(replay: &Replay, tick: u32) -> &'static str {
    if tick == replay.start_tick() {
        "the recorder started from another state than `Game::new` gives; start it before changing \
         the game, or use `RecordOptions::starting_at`"
    } else {
        "the state was changed from outside the step, or the step reads a clock, a file or \
         something that an earlier match left behind"
    }
}

/// Puts a `diverged` verdict to a new process of this build, as this one has played other matches.
#[cfg(feature = "cli")]
pub(crate) fn blame_leftovers(
    replay: &Replay,
    fresh: &mut super::Worker,
    report: Report,
) -> Result<Report> {
    let Some(tick) = report.tick.filter(|&tick| tick <= replay.last_tick()) else {
        return Ok(report);
    };
    if Script::new(replay).first_stray(fresh, tick)?.is_some() {
        return Ok(report);
    }
    let summary =
        format!("tick {tick} has its recorded hash in a new process, but not in this one");
    let mut report = Report::at(Verdict::Nondeterministic, tick, summary).then("audit {file}");
    report.note("Look for a static that outlives a match: this process played others too.");
    Ok(report)
}

/// Plays on past `tick`, to see whether the difference heals and to reach a stored state.
pub(super) fn compare_with_stored(
    side: &mut dyn Side,
    script: &Script<'_>,
    tick: u32,
    report: &mut Report,
) -> Result<()> {
    let replay = script.replay;
    let (mut witness, mut healed_at) = (None, None);
    let played = script.play(&mut [&mut *side], replay.last_tick(), |row| -> Option<()> {
        if row.as_recorded[0] {
            healed_at.get_or_insert(row.tick);
        } else {
            healed_at = None;
            let stored = replay.stored_ticks(row.tick..=row.tick).next();
            witness = witness.or(stored.filter(|_| matches!(row.seen[0], Seen::State(_))));
        }
        None
    });
    match played {
        // Commands that no longer read do not take away from what was found before them.
        Err(Error::Unreadable { .. }) => healed_at = None,
        other => drop(other?),
    }
    match witness {
        Some(witness) => {
            script.play(&mut [&mut *side], witness, |_| None::<()>)?;
            let stored = replay.stored_state(witness)?.expect("the tick is a stored one");
            show_states(report, witness, [&stored, &state_of(side)?], SIDES)?;
        }
        None => report
            .note("The file stores no state from while they differ, so no fields can be shown."),
    }
    note_healing(report, healed_at.filter(|&healed| healed > tick));
    Ok(())
}

/// Attaches the difference between two states of tick `at`, saying so if that is not the first.
pub(super) fn show_states(
    report: &mut Report,
    at: u32,
    [left, right]: [&Packed; 2],
    sides: [&str; 2],
) -> Result<()> {
    let diff = Diff::of_packed(left, right)?;
    if let Some(field) = left.shape.unshared_fields(&right.shape).first() {
        report.note(format!(
            "The state's type has changed: only one side has `{field}`. Raise the game's \
             `RULES_VERSION` with such a change."
        ));
    }
    if report.tick != Some(at) {
        report.differences_tick = Some(at);
        report.note(format!(
            "The fields shown are from tick {at}, the first with both states at hand, so they may be effects rather than the cause."
        ));
    } else if diff.is_only_map_order() && report.verdict == Verdict::Diverged {
        name_unordered(report, &diff);
    }
    report.show(diff, sides);
    Ok(())
}

pub(super) fn note_healing(report: &mut Report, healed_at: Option<u32>) {
    report.healed_at = healed_at;
    if let Some(tick) = healed_at {
        report
            .note(format!("The difference healed: from tick {tick} to the end the states agree."));
    }
}
