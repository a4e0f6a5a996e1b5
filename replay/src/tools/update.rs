//! Records a replay again from its commands, under today's rules.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde::Serialize;

use super::recorded_run::RecordedRun;
use super::shared_fields;
pub(crate) use super::shared_fields::{SharedDifference, SharedFields};
use super::verify::{VerifyOptions, verify, with_current_content};
use crate::diff::Diff;
use crate::encoding::Value;
use crate::error::{Error, Result};
use crate::file::{Ending, Replay};
use crate::game::Outcome;
use crate::record::RecordOptions;
use crate::simulation::{AnyGame, Run};

#[derive(Clone, Copy)]
pub(crate) struct UpdateOptions {
    pub(crate) current_content: bool,
    pub(crate) discard_evidence: bool,
}

#[derive(Serialize)]
pub(crate) struct Updated {
    pub(crate) updated: bool,
    /// The first tick with another hash.
    pub(crate) tick: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) outcome_changed: Option<OutcomeChange>,
    /// If the state's type has changed, which moves every hash.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) shared_fields: Option<SharedFields>,
    pub(crate) newly_refused: Vec<Refused>,
    /// The new file.
    #[serde(skip)]
    pub(crate) bytes: Vec<u8>,
}

#[derive(Serialize)]
pub(crate) struct OutcomeChange {
    pub(crate) before: Option<Outcome>,
    pub(crate) after: Option<Outcome>,
}

/// A tick that has more refusals than it had.
#[derive(Serialize)]
pub(crate) struct Refused {
    pub(crate) tick: u32,
    pub(crate) commands: Vec<Value>,
}

/// The new recording, or why the old one must stay.
pub(crate) fn update(
    game: &dyn AnyGame,
    stored: &Replay,
    options: UpdateOptions,
) -> Result<Result<Updated, String>> {
    let (was, is) = (stored.header().rules_version, game.rules_version());
    if was > is {
        return Ok(Err(format!(
            "it has rules version {was}, and this build has the older {is}; update it with a newer build"
        )));
    }
    let has_desync = !stored.desyncs().is_empty() || stored.unrepeatable_tick().is_some();
    let evidence = match stored.ending() {
        Ending::Unfinished { .. } if stored.was_left_open() => Some("ends inside a step"),
        Ending::Unfinished { .. } => Some("ends in a panic"),
        Ending::Complete { .. } => has_desync.then_some("holds a desync"),
        _ => Some("is cut short"),
    };
    if let Some(evidence) = evidence.filter(|_| !options.discard_evidence) {
        return Ok(Err(format!(
            "it {evidence}, which is evidence that recording it again would destroy; once the bug \
             is fixed, pass --discard-evidence"
        )));
    }
    let replay =
        if options.current_content { with_current_content(game, stored)? } else { stored.clone() };
    let mut result = record_again(game, &replay)?;

    // Judge the new file, not the run that made it: a game that is not deterministic must not
    // turn its golden replays into ones that can never pass.
    let new = Replay::from_bytes(result.bytes.clone())?;
    match verify(game, &new, VerifyOptions { one_core: true, ..VerifyOptions::default() }) {
        Ok(report) if !report.is_clean() => {
            let (verdict, summary) = (report.verdict, report.summary);
            return Ok(Err(format!(
                "left as it is, since a new recording does not verify ({verdict}: {summary})"
            )));
        }
        Ok(_) | Err(Error::NothingToCheck { .. }) => {}
        Err(error) => return Err(error),
    }
    let (before, after) = (stored.outcome().cloned(), new.outcome().cloned());
    result.outcome_changed =
        (before.is_some() && before != after).then_some(OutcomeChange { before, after });
    if result.tick.is_some() {
        result.shared_fields = shared_fields::compare(stored, &new)?;
    }
    result.updated = evidence.is_some()
        || result.outcome_changed.is_some()
        || result.tick.is_some()
        || (was, &stored.header().assets) != (is, &new.header().assets)
        || options.current_content
            && !Diff::new(&stored.setup().value()?, &replay.setup().value()?).is_empty();
    Ok(Ok(result))
}

/// Records the replay's commands afresh, a fatal tick's included.
pub(crate) fn record_again(game: &dyn AnyGame, replay: &Replay) -> Result<Updated> {
    let (start, mut bytes, mut newly_refused) = (replay.start_tick(), Vec::new(), Vec::new());
    let options = RecordOptions::like(replay.header()).keyframe_every(keyframe_spacing(replay));
    let run = Run::of_replay(game, replay, start)?;
    let mut run = RecordedRun::start(game, run, replay.setup(), options, &mut bytes)?;
    let scheme = replay.hash_scheme();
    let mut tick = (run.hash(scheme)? != replay.header().start_hash).then_some(start);
    for step in replay.steps_after(start) {
        let step = step?;
        let refusals = run.step(step.commands.as_ref())?;
        if let (None, Some(hash)) = (tick, step.hash) {
            tick = (hash != run.hash(scheme)?).then_some(step.tick);
        }
        if let (Some(commands), true) =
            (step.commands, step.refusals.is_some() && refusals > step.refusals)
        {
            newly_refused
                .push(Refused { tick: step.tick, commands: commands.value()?.into_items() });
        }
    }
    run.finish()?;
    Ok(Updated {
        updated: false,
        tick,
        outcome_changed: None,
        shared_fields: None,
        newly_refused,
        bytes,
    })
}

/// A file does not say how often it stores a state, so this is the spacing that accounts for most
/// of those that it has, or 0 if it has only the first and the last.
fn keyframe_spacing(replay: &Replay) -> u32 {
    let (start, last) = (replay.start_tick(), replay.last_tick());
    let stored: Vec<u32> = replay.stored_ticks(..).filter(|&tick| tick > start).collect();
    let gaps = stored.windows(2).map(|pair| pair[1] - pair[0]);
    let candidates: BTreeSet<u32> = stored.iter().copied().chain(gaps).collect();
    let keyframes =
        |spacing: u32| (start / spacing + 1..=last / spacing).map(move |nth| nth * spacing);
    let fits = |spacing: &u32| keyframes(*spacing).all(|tick| stored.binary_search(&tick).is_ok());
    let best = candidates
        .into_iter()
        .filter(fits)
        .min_by_key(|&spacing| Reverse(keyframes(spacing).count()));
    best.unwrap_or(0)
}
