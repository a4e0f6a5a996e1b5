//! `update`.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

use super::console::{About, Console, Exit, WithFile};
use super::files::{Replacement, find_replays, open_replay};
use super::{Cli, Done, args};
use crate::diff::Diff;
use crate::{Ending, Error, Outcome, Replay, Value};

/// How many newly refused commands are shown to people.
const MAX_LISTED: usize = 5;

#[derive(Serialize)]
struct Updated {
    updated: bool,
    /// The first tick with another hash.
    tick: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outcome_changed: Option<OutcomeChange>,
    newly_refused: Vec<Refused>,
}

#[derive(Serialize)]
struct OutcomeChange {
    before: Option<Outcome>,
    after: Option<Outcome>,
}

/// A tick that has more refusals than it had.
#[derive(Serialize)]
struct Refused {
    tick: u32,
    commands: Vec<Value>,
}

pub(super) fn run(cli: &Cli, console: &mut Console, args: &args::Update) -> Done {
    let update = |file: Done<PathBuf>| {
        let path = file?;
        let replay = open_replay(&path)?;
        Ok((update_file(cli, &path, replay, args).about(&path)?, path))
    };
    let results: Vec<Done<(Updated, PathBuf)>> =
        find_replays(&args.paths).into_par_iter().map(update).collect();
    let mut worst = Exit::Fine;
    for result in results {
        match result {
            Ok((value, path)) if console.json => {
                console.json_line(&WithFile { file: path.display().to_string(), value })
            }
            Ok((updated, path)) => print(console, &path, &updated),
            Err(problem) => worst = worst.max(console.problem(&problem)),
        }
    }
    Ok(worst)
}

fn update_file(
    cli: &Cli,
    path: &Path,
    stored: Replay,
    args: &args::Update,
) -> crate::Result<Updated> {
    let (evidence, outcome) = match stored.ending() {
        Ending::Unfinished { .. } => (Some("ends in a panic"), None),
        Ending::Complete { outcome } => {
            ((!stored.desyncs().is_empty()).then_some("holds a desync"), outcome.clone())
        }
        _ => (Some("is cut short"), None),
    };
    if let Some(evidence) = evidence.filter(|_| !args.discard_evidence) {
        return Err(Error::Invalid(format!(
            "it {evidence}, which is evidence that recording it again would destroy; once the bug \
             is fixed, pass --discard-evidence"
        )));
    }
    let game = cli.game_of(&stored)?;
    let replay =
        if args.current_content { game.with_current_content(&stored)? } else { stored.clone() };
    let mut replacement = Replacement::new(path)?;
    let rerecorded = game.rerecord(&replay, &mut replacement.file)?;

    // Judge the new file, not the run that made it: a game that is not deterministic must not
    // turn its golden replays into ones that can never pass.
    let new = Replay::open(replacement.file.path())?;
    let checked =
        crate::verify(game, &new, crate::VerifyOptions { one_core: true, ..Default::default() })?;
    if !checked.is_clean() {
        return Err(Error::Invalid(format!(
            "left as it is, since a new recording does not verify ({}: {})",
            checked.verdict, checked.summary
        )));
    }
    let (before, after) = (stored.header(), new.header());
    let new_outcome =
        if let Ending::Complete { outcome } = new.ending() { outcome.clone() } else { None };
    let outcome_changed = outcome.is_some() && outcome != new_outcome;
    let updated = evidence.is_some()
        || outcome_changed
        || rerecorded.first_changed_tick.is_some()
        || (before.rules_version, &before.assets) != (after.rules_version, &after.assets)
        || !Diff::new(&stored.setup().value()?, &replay.setup().value()?).is_empty()
            && args.current_content;
    let refused = rerecorded
        .newly_refused
        .iter()
        .map(|tick| Ok(Refused { tick: tick.number, commands: tick.command_values()? }));
    let result = Updated {
        updated,
        tick: rerecorded.first_changed_tick,
        outcome_changed: outcome_changed
            .then_some(OutcomeChange { before: outcome, after: new_outcome }),
        newly_refused: refused.collect::<crate::Result<_>>()?,
    };
    // Windows does not replace a file that is open.
    drop((stored, replay, new));
    if updated {
        replacement.commit()?;
    }
    Ok(result)
}

fn print(console: &mut Console, path: &Path, updated: &Updated) {
    let file = path.display();
    match (updated.updated, updated.tick) {
        (false, _) => console.line(format!("{file}: unchanged")),
        (true, None) => console.headline(
            Exit::CutShort,
            format!("{file}: updated; every tick has the hash that it had"),
        ),
        (true, Some(tick)) => console
            .headline(Exit::CutShort, format!("{file}: updated; it first differs at tick {tick}")),
    }
    if let Some(OutcomeChange { before, after }) = &updated.outcome_changed {
        console.line(format!("  the outcome was {}", serde_json::json!(before)));
        console.line(format!("  and is now      {}", serde_json::json!(after)));
    }
    for Refused { tick, commands } in updated.newly_refused.iter().take(MAX_LISTED) {
        console.line(format!(
            "  newly refused at tick {tick}, among {}",
            Value::List(commands.clone())
        ));
    }
    if let Some(more @ 1..) = updated.newly_refused.len().checked_sub(MAX_LISTED) {
        console.line(format!("  and newly refused commands at {more} more ticks"));
    }
}
