//! Where in a tick two runs diverge.

use super::evidence::Probe;
use super::script::diff_states;
use crate::diff::{Diff, Mask};
use crate::encoding::Packed;
use crate::error::Result;

#[derive(Default)]
pub(super) struct FirstDifference {
    /// The first stage after which the states differ, if they agreed before the step.
    pub(super) stage: Option<String>,
    pub(super) diff: Diff,
    pub(super) note: Option<String>,
}

impl FirstDifference {
    pub(super) fn of(mask: Option<&Mask>, [left, right]: [&Probe; 2]) -> Result<Self> {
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
            return Ok(Self { stage: None, diff: before, note: Some(note) });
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
                return Ok(Self { stage: Some(stage.clone()), diff, note });
            }
            unshared.clear();
        }
        let last = left.stages.last().filter(|_| !right.stages.is_empty() && !at_end.is_empty());
        let note = last.map(|(last, _)| {
            format!("The states agree at every shared stage mark; they diverge after `{last}`.")
        });
        Ok(Self { stage: None, diff: at_end, note })
    }
}
