//! Plays a match as a rollback game really did, and finds the rollback that did the harm.

use std::sync::Arc;

use super::condition::Condition;
use super::evidence::Probe;
use super::experiments::Bench;
use super::report::{Guessed, HarmfulRollback, Report};
use crate::encoding::Packed;
use crate::error::Result;
use crate::file::{Detour, Discarded, Replay, command_values, rollbacks};

impl Bench<'_> {
    /// The fewest of `detours` that still give what all of them gave, which is `found`.
    pub(super) fn narrow_detours(
        &self,
        detours: &[Detour],
        found: Probe,
    ) -> Result<(Condition, Probe)> {
        let mut best = (Arc::from(detours), found);
        let mut is_enough = |detours: &[Detour]| -> Result<bool> {
            let detours: Arc<[Detour]> = detours.into();
            let probe = self.probe(&Condition::AsRecorded(detours.clone()), best.1.tick)?;
            let same = probe.filter(|it| (it.tick, &it.seen) == (best.1.tick, &best.1.seen));
            Ok(same.map(|probe| best = (detours, probe)).is_some())
        };
        let (mut first, mut too_late) = (0, detours.len());
        while too_late - first > 1 {
            let middle = first.midpoint(too_late);
            *if is_enough(&detours[middle..])? { &mut first } else { &mut too_late } = middle;
        }
        for branch in branches(&detours[first]) {
            if !is_enough(std::slice::from_ref(&branch))? {
                continue;
            }
            // Guesses that can be put right, or left off the end, did no harm.
            let mut branch = branch;
            while branch.len() > 1 && is_enough(&[branch[..branch.len() - 1].to_vec()])? {
                branch.pop();
            }
            for index in 0..branch.len() {
                let mut corrected = branch.clone();
                corrected[index].commands = real_commands(&self.script.replay, branch[index].tick)?;
                if is_wrong(&branch[index], &corrected[index].commands)?
                    && is_enough(std::slice::from_ref(&corrected))?
                {
                    branch = corrected;
                }
            }
            break;
        }
        Ok((Condition::AsRecorded(best.0), best.1))
    }
}

/// For each rollback of a detour, the steps that stood just before it.
fn branches(detour: &[Discarded]) -> impl Iterator<Item = Detour> {
    const MOST_TRIED: usize = 16;
    rollbacks(detour).take(MOST_TRIED).map(|(last, ..)| {
        let mut standing = Detour::new();
        for step in &detour[..=last] {
            standing.truncate((step.tick - detour[0].tick) as usize);
            standing.push(step.clone());
        }
        standing
    })
}

pub(super) fn real_commands(replay: &Replay, tick: u32) -> Result<Option<Packed>> {
    Ok(replay.steps_after(tick - 1).next().transpose()?.and_then(|step| step.commands))
}

fn is_wrong(step: &Discarded, real: &Option<Packed>) -> Result<bool> {
    let value = |commands: &Option<Packed>| commands.as_ref().map(Packed::value).transpose();
    Ok(value(&step.commands)? != value(real)?)
}

/// Names the rollback, if one alone gives the recorded result.
pub(super) fn describe(report: &mut Report, replay: &Replay, detours: &[Detour]) -> Result<()> {
    let (tick, to) = (report.tick.unwrap_or_default(), detours[0][0].tick - 1);
    let [(_, from, _)] =
        detours.iter().flat_map(|it| rollbacks(it)).take(2).collect::<Vec<_>>()[..]
    else {
        report.note(format!("It takes more than one of them, starting with that to tick {to}."));
        return Ok(());
    };
    let mut guesses = Vec::new();
    for step in &detours[0] {
        if is_wrong(step, &real_commands(replay, step.tick)?)? {
            guesses.push(Guessed {
                tick: step.tick,
                commands: command_values(step.commands.as_ref())?,
            });
        }
    }
    report.summary = format!(
        "after the rollback from tick {from} to tick {to}, the match diverges at tick {tick}"
    );
    report.note(match guesses.is_empty() {
        true => "That rollback alone does it, even with no wrong guess.",
        false => "That rollback alone does it, with the wrong guesses above.",
    });
    report.rollback = Some(HarmfulRollback { from, to, guesses, steps: detours[0].clone() });
    report.next = Some("shrink {file} -o shrunk.replay".to_owned());
    Ok(())
}
