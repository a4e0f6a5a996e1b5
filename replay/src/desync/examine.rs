//! Plays one tick again and again, to see whether a build agrees with itself.

use super::protocol::{Request, Side};
use super::run::{Probe, Probed, Script, Seen};
use crate::diff::Diff;
use crate::{Packed, Report, Result, Verdict};

/// How often a build must agree with itself before anything else is blamed.
pub(super) const REPEATS: usize = 32;
/// State bytes times ticks: a few seconds' worth of playing from the start.
const QUICK_WORK: u64 = 1 << 29;

/// How hard to try when repeats have to be played from the start of the match.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effort {
    /// As many as a few seconds allow. Enough to find a fault, not to rule one out.
    Quick,
    Full,
}

pub(super) enum Examined {
    /// Every run gave `probe`. `restored` is what runs from a saved state gave, if that differs.
    Steady { probe: Probe, restored: Option<Box<Probe>> },
    /// Runs disagree at `tick`, which may be earlier than the one asked about.
    /// `probes` has as many of the differing runs as could be caught again, up to two.
    Unsteady { tick: u32, probes: Vec<Probe> },
}

/// How many plays from the start to `tick` are quick.
pub(super) fn quick_runs(script: &Script<'_>, tick: u32, state: Option<&Packed>) -> usize {
    let bytes = state.map_or(0, |state| state.bytes().len()).max(1024) as u64;
    let work = bytes * u64::from(tick - script.replay.start_tick()).max(1);
    (QUICK_WORK / work).clamp(1, REPEATS as u64) as usize
}

/// Examines `tick`, which this side was seen to play as `first`.
pub(super) fn examine(
    script: &Script<'_>,
    side: &mut dyn Side,
    mut tick: u32,
    first: &Seen,
    effort: Effort,
) -> Result<Examined> {
    let mut unsteady = false;
    let mut known: Option<Probe> = None;
    let mut restored = None;
    for run in 1..=REPEATS {
        let (before, probe) = match script.probe(side, tick)? {
            Probed::Reached { before, probe } => (before, probe),
            Probed::Strayed(earlier) => {
                (tick, unsteady, known) = (earlier, true, None);
                continue;
            }
        };
        unsteady |= probe.seen != *first;
        let enough = run >= quick_runs(script, tick, before.as_ref()) + 2 * usize::from(unsteady);
        match known.take() {
            Some(other) if other.seen != probe.seen => {
                return Ok(Examined::Unsteady { tick, probes: vec![other, probe] });
            }
            Some(_) => {}
            None => match before
                .map(|before| repeat_restored(script, side, tick, &before))
                .transpose()?
            {
                Some(probes) if probes.len() > 1 => return Ok(Examined::Unsteady { tick, probes }),
                Some(mut probes) => match probes.pop() {
                    Some(same) if same.seen == probe.seen && !unsteady => {
                        return Ok(Examined::Steady { probe, restored: None });
                    }
                    other => {
                        restored = other.filter(|other| other.seen != probe.seen).map(Box::new)
                    }
                },
                None => {}
            },
        }
        known = Some(probe);
        if enough && (unsteady || effort == Effort::Quick) {
            break;
        }
    }
    Ok(match known {
        Some(probe) if !unsteady => Examined::Steady { probe, restored },
        known => Examined::Unsteady { tick, probes: known.into_iter().collect() },
    })
}

/// Repeats `tick` from the state before it. Gives one run if all agree, two if they do not, and
/// none if the game cannot restore.
fn repeat_restored(
    script: &Script<'_>,
    side: &mut dyn Side,
    tick: u32,
    before: &Packed,
) -> Result<Vec<Probe>> {
    let mut repeat = |how| -> Result<Option<Probe>> {
        match side.ask(script.start_request(tick - 1, Some(before.clone()))) {
            Ok(reply) if !reply.hashes.is_empty() => script.step(side, tick, how).map(Some),
            Ok(_) | Err(crate::Error::Refused { .. }) => Ok(None),
            Err(error) => Err(error),
        }
    };
    let Some(first) = repeat(Request::Stages)? else { return Ok(Vec::new()) };
    let mut other = None;
    for _ in 1..REPEATS {
        // Stages cost many states each, so they are asked for only once there is a reason.
        let how = if other.is_some() { Request::Stages } else { Request::Run };
        if let Some(differing) = repeat(how)?.filter(|probe| probe.seen != first.seen)
            && other.replace(differing).is_some()
        {
            break;
        }
    }
    Ok(std::iter::once(first).chain(other).collect())
}

/// Where in a tick two runs part.
pub(super) struct Parting {
    stage: Option<String>,
    pub(super) diff: Diff,
    notes: Vec<String>,
}

impl Parting {
    pub(super) fn new(script: &Script<'_>, left: &Probe, right: &Probe) -> Result<Self> {
        let mut parting = Self { stage: None, diff: Diff::default(), notes: Vec::new() };
        if let (Some(left), Some(right)) = (&left.state, &right.state) {
            parting.diff = script.diff(left, right)?;
        }
        let mut theirs = right.stages.iter();
        let mut unshared = Vec::new();
        for (stage, state) in &left.stages {
            let Some(skipped) = theirs.clone().position(|(name, _)| name == stage) else {
                unshared.push(stage.as_str());
                continue;
            };
            unshared.extend(theirs.by_ref().take(skipped).map(|(name, _)| name.as_str()));
            let (_, other) = theirs.next().expect("it was just found");
            let diff = script.diff(state, other)?;
            // A map in another order must not take the blame for a real difference made later.
            if !diff.is_empty() && (parting.diff.is_only_map_order() || !diff.is_only_map_order()) {
                if !unshared.is_empty() {
                    let names = unshared.join("`, `");
                    parting.notes.push(format!(
                        "Only one side marks `{names}`, just before; the cause may be there."
                    ));
                }
                return Ok(Self { stage: Some(stage.clone()), diff, notes: parting.notes });
            }
            unshared.clear();
        }
        if let (Some((last, _)), Some(_), false) =
            (left.stages.last(), right.stages.last(), parting.diff.is_empty())
        {
            parting.notes.push(format!(
                "The states agree at every shared stage mark; they part after `{last}`."
            ));
        }
        Ok(parting)
    }

    /// Puts the stage and the fields into a report.
    pub(super) fn explain(self, report: &mut Report, sides: [&str; 2]) {
        if self.diff.is_only_map_order() {
            name_unordered(report, &self.diff);
        } else if let Some(stage) = &self.stage {
            report.summary += &format!(", in stage `{stage}`");
        }
        report.stage = self.stage;
        report.notes.extend(self.notes);
        report.show(self.diff, sides);
    }
}

/// Changes the verdict to say that nothing differs but the order of a map.
pub(super) fn name_unordered(report: &mut Report, diff: &Diff) {
    let (path, tick) = (&diff.differences[0].path, report.tick.unwrap_or_default());
    report.verdict = Verdict::UnorderedState;
    report.summary = format!(
        "at tick {tick} the map `{path}` has the same entries in another order, which changes the \
         hash; make it a `BTreeMap`"
    );
    report.next = None;
}

/// The report for a build that disagreed with itself.
pub(super) fn unsteady_report(
    script: &Script<'_>,
    who: &str,
    tick: u32,
    probes: &[Probe],
) -> Result<Report> {
    let summary = format!("{who} disagrees with itself at tick {tick}");
    let mut report = Report::at(Verdict::Nondeterministic, tick, summary).then("audit {file}");
    match probes {
        [left, right] => {
            Parting::new(script, left, right)?.explain(&mut report, ["one run", "another run"])
        }
        _ => report.note("The differing run could not be caught again, so no fields can be shown."),
    }
    for probe in probes {
        if let Seen::Panic(panic) = &probe.seen {
            report.note(format!("One run panics: {panic}"));
        }
    }
    if report.verdict == Verdict::Nondeterministic {
        report.note(
            "Look for iteration over a `HashMap` or `HashSet`, a clock, a thread, an address, or a \
             static that outlives a match.",
        );
    }
    Ok(report)
}
