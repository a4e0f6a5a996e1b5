//! `update`.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::console::{Console, Exit, WithFile};
use super::files::{find_replays, open_replay};
use super::output::replace;
use super::problem::{About, CliResult, Problem};
use super::{Cli, args};
use crate::encoding::Value;
use crate::tools::update::{OutcomeChange, Refused, UpdateOptions, Updated, update};

/// How many newly refused commands are shown to people.
const MAX_LISTED: usize = 5;

pub(super) fn run(cli: &Cli, console: &mut Console, args: &args::Update) -> CliResult {
    let update =
        |file: CliResult<PathBuf>| file.and_then(|path| Ok((update_file(cli, &path, args)?, path)));
    let results: Vec<CliResult<(Updated, PathBuf)>> =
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

fn update_file(cli: &Cli, path: &Path, args: &args::Update) -> CliResult<Updated> {
    let stored = open_replay(path)?.undamaged().about(path)?;
    let options = UpdateOptions {
        current_content: args.current_content,
        discard_evidence: args.discard_evidence,
    };
    let updated = update(cli.game_of(&stored, path)?, &stored, options).about(path)?;
    let mut updated = updated.map_err(|why_not| Problem::at(path, why_not))?;
    // Windows does not replace a file that is open.
    drop(stored);
    let bytes = std::mem::take(&mut updated.bytes);
    if updated.updated {
        replace(path, &bytes).about(path)?;
    }
    Ok(updated)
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
