//! Where in a tick two runs diverge.

use super::evidence::Probe;
use super::script::diff_states;
use crate::diff::{Diff, Mask};
use crate::encoding::{FieldPath, Packed};
use crate::error::Result;
use crate::simulation::LastChange;

#[derive(Default)]
pub(super) struct FirstDifference {
    /// The first stage after which the states differ, if they agreed before the step.
    pub(super) stage: Option<String>,
    pub(super) diff: Diff,
    pub(super) note: Option<String>,
    /// Who last changed the first field that differs, if the game's engine knows.
    pub(super) last_change: Option<LastChange>,
}

impl FirstDifference {
    pub(super) fn of(mask: Option<&Mask>, probes: [&Probe; 2]) -> Result<Self> {
        let (mut this, is_earlier) = Self::find(mask, probes)?;
        let path = this.diff.differences.first().and_then(|it| it.path.parse::<FieldPath>().ok());
        // An earlier change that both runs made cannot be what tells them apart.
        let changes = probes.iter().skip(is_earlier.into()).flat_map(|probe| &probe.changes);
        let mut fitting = changes.filter(|change| {
            let is_then = is_earlier || Some(&change.stage) == this.stage.as_ref();
            let is_there = |it: &FieldPath| change.path.covers(it) || it.covers(&change.path);
            is_then && change.is_earlier == is_earlier && path.as_ref().is_some_and(is_there)
        });
        this.last_change = fitting.next_back().cloned();
        Ok(this)
    }

    /// Also says whether the states differ before the step.
    fn find(mask: Option<&Mask>, [left, right]: [&Probe; 2]) -> Result<(Self, bool)> {
        let found = |stage, diff, note| Self { stage, diff, note, last_change: None };
        let diff = |left: &Option<Packed>, right: &Option<Packed>| match (left, right) {
            (Some(left), Some(right)) => diff_states(mask, left, right),
            _ => Ok(Diff::default()),
        };
        let at_end = diff(&left.state, &right.state)?;
        // A map in another order must not take the blame for a real difference made later.
        let counts = |diff: &Diff| {
            !diff.is_empty() && (at_end.is_only_map_order() || !diff.is_only_map_order())
        };

        let before = diff(&left.before, &right.before)?;
        if counts(&before) {
            let (last, tick) = (left.tick - 1, left.tick);
            let note =
                format!("The fields were changed between ticks {last} and {tick}, not by a stage.");
            return Ok((found(None, before, Some(note)), true));
        }
        // Where the same stages ran in two orders, only states that follow the same ones compare.
        if is_permutation(&left.stages, &right.stages) {
            let mut start = 0;
            for end in 0..left.stages.len() {
                let (ours, theirs) = (&left.stages[start..=end], &right.stages[start..=end]);
                if !is_permutation(ours, theirs) {
                    continue;
                }
                let diff = diff_states(mask, &left.stages[end].1, &right.stages[end].1)?;
                if counts(&diff) {
                    let names = Vec::from_iter(ours.iter().map(|it| it.0.as_str())).join("`, `");
                    let note = format!("The stages `{names}` ran in another order.");
                    let note = (ours.len() > 1).then_some(note);
                    return Ok((found(Some(ours[0].0.clone()), diff, note), false));
                }
                start = end + 1;
            }
            return Ok((found(None, at_end.clone(), after_last(left, right, &at_end)), false));
        }
        let (mut theirs, mut unshared) = (right.stages.iter(), Vec::new());
        for (stage, state) in &left.stages {
            let Some(skipped) = theirs.clone().position(|(name, _)| name == stage) else {
                unshared.push(stage.as_str());
                continue;
            };
            unshared.extend(theirs.by_ref().take(skipped).map(|(name, _)| name.as_str()));
            let (_, other) = theirs.next().expect("it was just found");
            let diff = diff_states(mask, state, other)?;
            if counts(&diff) {
                let names = unshared.join("`, `");
                let note =
                    format!("Only one side marks `{names}`, just before; the cause may be there.");
                let note = (!unshared.is_empty()).then_some(note);
                return Ok((found(Some(stage.clone()), diff, note), false));
            }
            unshared.clear();
        }
        let note = after_last(left, right, &at_end);
        Ok((found(None, at_end, note), false))
    }
}

fn after_last(left: &Probe, right: &Probe, at_end: &Diff) -> Option<String> {
    let (last, _) =
        left.stages.last().filter(|_| !right.stages.is_empty() && !at_end.is_empty())?;
    Some(format!("The states agree at every shared stage mark; they diverge after `{last}`."))
}

fn is_permutation(left: &[(String, Packed)], right: &[(String, Packed)]) -> bool {
    let mut names = [left, right].map(|it| Vec::from_iter(it.iter().map(|(name, _)| name)));
    names.iter_mut().for_each(|names| names.sort());
    names[0] == names[1]
}
