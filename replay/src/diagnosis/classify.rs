//! The one place where evidence becomes a verdict.

use super::condition::{Condition, When};
use super::evidence::{Aside, Divergence, Evidence, Probe, Seen, Source, Trial, Witness};
use super::open_causes::open_causes;
use super::repeats::REPEATS;
use super::report::{CommandPair, Culprit, Report, Verdict};
use super::rollbacks::{describe, real_commands};
use super::script::diff_states;
use super::stages::FirstDifference;
use crate::diff::Diff;
use crate::encoding::Value;
use crate::error::Result;
use crate::file::{Replay, command_values};
use crate::simulation::LastChange;

/// The first row that applies gives the verdict:
///
/// | Evidence | Verdict |
/// |---|---|
/// | An experiment gave the other result, or one build gave two | That of its [`Condition`] |
/// | The sides were given something different | That of the [`KnownDifference`](super::KnownDifference) |
/// | A side panics | `panicked` |
/// | The recorder saw this tick give two results | `snapshot-incomplete`, if this build is steady |
/// | Two builds each agree with themselves | `builds-differ` |
/// | None of these | `diverged` |
pub(crate) fn classify(evidence: &Evidence<'_>) -> Result<Report> {
    let (divergence, tick) = (&evidence.divergence, evidence.divergence.tick());
    let explaining = evidence.trials.iter().filter(|trial| trial.explains);
    let first = explaining.min_by_key(|it| (it.probes[1].tick, it.probes[0].state.is_none()));
    let unrepeatable = divergence.recordings().find(|it| it.unrepeatable_tick() == Some(tick));

    let mut report = if let Some(trial) = first {
        return by_experiment(evidence, trial);
    } else if let Some(known) = &divergence.known {
        known.report(Some(tick))
    } else if let Some(report) = by_panic(divergence) {
        return Ok(report);
    } else if let Some(replay) = unrepeatable {
        by_two_tries(divergence, replay)?
    } else if divergence.is_two_builds {
        let mut report =
            Report::at(Verdict::BuildsDiffer, tick, format!("the builds diverge at tick {tick}"));
        report.note(format!("Each build agreed with itself on {REPEATS} repeats of that tick."));
        report.next = tick.checked_sub(1).map(|before| format!("state {{file}} --tick {before}"));
        report
    } else {
        let [left, right] = divergence.sides.each_ref().map(|side| side.name);
        let summary = match divergence.sides.each_ref().map(|side| side.source) {
            [Source::Recording(_), Source::Run(..)] if divergence.peer.is_none() => {
                format!("{right} diverges from {left} at tick {tick}, and does so each time")
            }
            _ => format!("the states differ from tick {tick}"),
        };
        Report::at(Verdict::Diverged, tick, summary)
    };

    if report.differences.is_empty() {
        show_fields(divergence, &mut report)?;
    }
    for side in &divergence.sides {
        if let Seen::Panic(panic) = &side.probe.seen {
            report.note(format!("At that tick {} panics: {panic}", side.name));
        }
    }
    report.healed_at = divergence.healed_at.filter(|&healed| healed > tick);
    if let Some(tick) = report.healed_at {
        report
            .note(format!("The difference healed: from tick {tick} to the end the states agree."));
    }
    note_other_faults(evidence, &mut report);
    if report.verdict == Verdict::Diverged {
        report.notes.extend(open_causes(divergence));
    }
    Ok(report)
}

fn by_experiment(evidence: &Evidence<'_>, trial: &Trial) -> Result<Report> {
    let Trial { side, condition, probes: [plain, other], .. } = trial;
    let (divergence, tick) = (&evidence.divergence, other.tick);
    let who = if divergence.is_two_builds { divergence.sides[*side].name } else { "this build" };
    if let (Seen::Panic(_), Some(aside)) = (&other.seen, &other.aside) {
        return by_panic_aside(&divergence.sides[*side].script().replay, other, aside);
    }
    let mut report = Report::at(condition.verdict(), tick, String::new()).then("audit {file}");
    report.summary = match condition {
        Condition::Plain => format!("{who} disagrees with itself at tick {tick}"),
        Condition::Restored(When::At(at)) => {
            report.restored_at = Some(*at);
            format!("the state saved at tick {at}, once restored, diverges at tick {tick}")
        }
        _ if report.verdict == Verdict::Nondeterministic => {
            format!(
                "{who} disagrees with itself at tick {tick} when it is played {}",
                condition.how()
            )
        }
        _ => format!("played {}, the match diverges at tick {tick}", condition.how()),
    };
    if let Condition::AsRecorded(detours) = condition {
        describe(&mut report, &divergence.sides[*side].script().replay, detours)?;
    }
    if divergence.suspect.is_none() && !condition.is_plain_run() {
        report.note("This reproduces the recorded result.");
    }
    let mut first = FirstDifference::of(divergence.mask(), [plain, other])?;
    if report.verdict == Verdict::ObserverEffect {
        // A stage that reads what an observer wrote is not at fault.
        let stage = first.stage.take();
        first.note = stage.map(|it| format!("It first shows after stage `{it}`.")).or(first.note);
    }
    if first.diff.is_empty() && [plain, other].iter().all(|it| matches!(it.seen, Seen::State(_))) {
        report.note("The differing run could not be caught again, so no fields can be shown.");
    }
    show(&mut report, first, condition.sides());
    for probe in [plain, other] {
        if let Seen::Panic(panic) = &probe.seen {
            report.note(format!("One run panics: {panic}"));
        }
    }
    if let (Source::Run(game, _), false) =
        (divergence.sides[*side].source, report.verdict == Verdict::UnorderedState)
    {
        report.note(condition.advice(game));
    }
    if let Some(known) = &divergence.known {
        report.note(format!("Apart from that, {}.", known.summary));
    }
    if divergence.is_two_builds {
        let is_alone = evidence.trials.iter().all(|it| !it.explains || it.side == *side);
        report.culprit = Some(culprit([*side == 0 || !is_alone, *side == 1 || !is_alone]));
    }
    Ok(report)
}

/// A panic in an observer or in a wrong guess is a fault of its own, whatever the states.
fn by_panic_aside(replay: &Replay, probe: &Probe, aside: &Aside) -> Result<Report> {
    let Seen::Panic(panic) = probe.seen.clone() else { unreachable!("only a panic has an aside") };
    let Aside::Guessing(guess) = aside else {
        return Ok(Report::panicked(probe.tick, "an observer or an invariant", panic));
    };
    let real = command_values(real_commands(replay, probe.tick)?.as_ref())?;
    let guess = command_values(guess.as_ref())?;
    let mut report = Report::panicked(probe.tick, "given mispredicted commands, the game", panic);
    report.commands = Some(CommandPair { left: real, right: guess.clone() });
    report.note(format!(
        "The guess was {}, which the replay has at another tick. A rollback game plays such \
         commands, so the step must refuse them rather than panic.",
        Value::List(guess)
    ));
    Ok(report)
}

fn by_panic(divergence: &Divergence<'_>) -> Option<Report> {
    let panics = divergence.sides.each_ref().map(|side| match &side.probe.seen {
        Seen::Panic(panic) => Some((side.name, panic.clone())),
        Seen::State(_) => None,
    });
    let culprit = culprit(panics.each_ref().map(Option::is_some));
    let (name, panic) = panics.into_iter().flatten().next()?;
    let who = match culprit {
        _ if !divergence.is_two_builds => "the game",
        Culprit::Both => "each build",
        _ => name,
    };
    let mut report = Report::panicked(divergence.tick(), who, panic);
    if divergence.is_two_builds {
        report.culprit = Some(culprit);
        return Some(report);
    }
    report.note("The build that recorded it did not.");
    Some(report.then("shrink {file} -o shrunk.replay"))
}

fn by_two_tries(divergence: &Divergence<'_>, replay: &Replay) -> Result<Report> {
    let tick = divergence.tick();
    let is_steady = divergence.sides.iter().any(|side| matches!(side.source, Source::Run(..)));
    let verdict = if is_steady { Verdict::SnapshotIncomplete } else { Verdict::Diverged };
    let summary = format!(
        "the recorded game rolled back, played tick {tick} again from the same state with the same \
         commands, and got another result"
    );
    let mut report = Report::at(verdict, tick, summary).then("audit {file}");
    if let Some([first, second]) = replay.unrepeatable_states()? {
        report.show(
            diff_states(divergence.mask(), &first, &second)?,
            ["the first try", "the second"],
        );
    }
    report.note(
        "Look for something that the rollback does not put back, or for a saved copy that shares \
         storage with the live game, as a cloned `Rc` or `Arc` does.",
    );
    Ok(report)
}

fn culprit(at_fault: [bool; 2]) -> Culprit {
    match at_fault {
        [true, true] => Culprit::Both,
        [true, false] => Culprit::Left,
        [false, _] => Culprit::Right,
    }
}

/// Shows the first stage that differs if both sides were run, or else the earliest stored states.
fn show_fields(divergence: &Divergence<'_>, report: &mut Report) -> Result<()> {
    let (tick, [left, right]) = (divergence.tick(), &divergence.sides);
    if divergence.recordings().next().is_none() {
        let first = FirstDifference::of(divergence.mask(), [&left.probe, &right.probe])?;
        show(report, first, [left.name, right.name]);
        return Ok(());
    }
    let witnessed = divergence.witness.as_ref().map(|witness| witness.tick);
    let digested =
        divergence.digested.as_ref().filter(|it| witnessed.is_none_or(|at| it.tick < at));
    if let Some(digested) = digested {
        report.fields = digested.differing.iter().map(ToString::to_string).collect();
        report.fields_tick = Some(digested.tick);
    }
    let Some(Witness { tick: at, states: [left, right], names }) = &divergence.witness else {
        let lacking = if digested.is_some() { "values" } else { "fields" };
        report.note(format!(
            "No state is stored for the ticks that differ, so no {lacking} can be shown."
        ));
        return Ok(());
    };
    if let Some(field) = left.shape.unshared_fields(&right.shape).first() {
        report.note(format!(
            "The state's type has changed: only one side has `{field}`. Raise the game's \
             `RULES_VERSION` with such a change."
        ));
    }
    let narrowed = digested.map(|it| it.later_effects(divergence.mask()));
    let diff = diff_states(narrowed.as_ref().or(divergence.mask()), left, right)?;
    if diff.is_empty() && digested.is_some() {
        return Ok(());
    } else if *at == tick {
        show(report, FirstDifference { diff, ..FirstDifference::default() }, *names);
        return Ok(());
    }
    report.differences_tick = Some(*at);
    report.note(match digested {
        Some(_) => format!("The values shown for those fields are from tick {at}, the first with both states at hand."),
        None => format!(
            "The fields shown are from tick {at}, the first with both states at hand, so they may \
             be effects rather than the cause."
        ),
    });
    report.show(diff, *names);
    Ok(())
}

fn show(report: &mut Report, first: FirstDifference, names: [&str; 2]) {
    if first.diff.is_only_map_order() && !matches!(report.verdict, Verdict::RulesDiffer) {
        name_unordered(report, &first.diff);
    } else if let Some(stage) = &first.stage {
        report.summary += &format!(", in stage `{stage}`");
    }
    report.stage = first.stage;
    report.notes.extend(first.note);
    if let Some(LastChange { path, stage, location, is_earlier, is_removal }) = &first.last_change {
        let done = if *is_removal { "removed" } else { "last changed" };
        let at = location.as_ref().map_or(String::new(), |it| format!(", at {it}"));
        if *is_earlier {
            report.summary += &format!(", in a field that `{stage}` {done}");
        }
        if *is_earlier || location.is_some() {
            report.note(format!("`{path}` was {done} by `{stage}`{at}."));
        }
    }
    report.last_change = first.last_change;
    report.show(first.diff, names);
}

/// Changes the verdict to say that nothing differs but the order of a map.
fn name_unordered(report: &mut Report, diff: &Diff) {
    let (path, tick) = (&diff.differences[0].path, report.tick.unwrap_or_default());
    report.verdict = Verdict::UnorderedState;
    report.summary = format!(
        "at tick {tick} the map `{path}` has the same entries in another order, which changes the \
         hash; if its order means nothing, mark it `#[serde(with = \"reenact::unordered\")]`, or \
         make it a `BTreeMap`"
    );
    report.next = None;
}

/// Experiments that diverged without giving the other side's result.
fn note_other_faults(evidence: &Evidence<'_>, report: &mut Report) {
    let mut kinds = vec![report.verdict];
    if report.verdict == Verdict::SnapshotIncomplete {
        report.next = Some("audit {file}".to_owned());
    }
    for Trial { condition, probes: [_, other], .. } in &evidence.trials {
        let what = match condition.verdict() {
            kind if kinds.contains(&kind) => continue,
            Verdict::SnapshotIncomplete => {
                "so the rules read something that is not in the state. The first difference may be \
                 there, and earlier than any hash shows"
            }
            Verdict::Nondeterministic => {
                "so the rules depend on an order that peers need not share"
            }
            _ => "so looking at the game changes it",
        };
        kinds.push(condition.verdict());
        let (how, tick) = (condition.how(), other.tick);
        report.note(format!(
            "Played {how}, tick {tick} gives a third result, {what}; `audit` looks into that."
        ));
        report.next = Some("audit {file}".to_owned());
    }
}
