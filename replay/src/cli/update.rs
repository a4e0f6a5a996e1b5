//! `update`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

use super::console::{Console, Exit, WithFile, counted};
use super::files::{find_replays, open_replay};
use super::output::replace;
use super::problem::{About, CliResult, Problem};
use super::{Cli, args};
use crate::encoding::Value;
use crate::file::Replay;
use crate::game::Outcome;
use crate::tools::update::{
    OutcomeChange, Refused, SharedDifference, SharedFields, UpdateOptions, Updated, record_again,
    update,
};

/// How many newly refused commands are shown to people.
const MAX_LISTED: usize = 5;

pub(super) fn run(cli: &Cli, console: &mut Console, args: &args::Update) -> CliResult {
    let update =
        |file: CliResult<PathBuf>| file.and_then(|path| Ok((update_file(cli, &path, args)?, path)));
    let results: Vec<CliResult<(Updated, PathBuf)>> =
        find_replays(&args.paths).into_par_iter().map(update).collect();
    let (mut worst, totals) = (Exit::Fine, Totals::of(results.iter().flatten().map(|it| &it.0)));
    for result in results {
        match result {
            Ok((value, path)) if console.json => {
                console.json_line(&WithFile { file: path.display().to_string(), value })
            }
            Ok((updated, path)) => print(console, &path, &updated, args.dry_run),
            Err(problem) => worst = worst.max(console.problem(&problem)),
        }
    }
    if args.dry_run {
        totals.print(console);
    }
    Ok(worst)
}

#[derive(Default, Serialize)]
struct Totals {
    files: usize,
    would_update: usize,
    outcomes_changed: usize,
    /// How many matches went from each winner to each other.
    winners_changed: BTreeMap<String, BTreeMap<String, usize>>,
}

impl Totals {
    fn of<'a>(files: impl Iterator<Item = &'a Updated>) -> Self {
        let winner = |it: &Option<Outcome>| {
            it.as_ref().and_then(|it| it.winner.clone()).unwrap_or("none".to_owned())
        };
        let mut totals = Self::default();
        for file in files {
            totals.files += 1;
            totals.would_update += usize::from(file.updated);
            totals.outcomes_changed += usize::from(file.outcome_changed.is_some());
            let winners =
                file.outcome_changed.as_ref().map(|it| (winner(&it.before), winner(&it.after)));
            if let Some((before, after)) = winners.filter(|(before, after)| before != after) {
                *totals.winners_changed.entry(before).or_default().entry(after).or_default() += 1;
            }
        }
        totals
    }

    fn print(&self, console: &mut Console) {
        if console.json {
            return console.json_line(&BTreeMap::from([("totals", self)]));
        }
        let (files, outcomes) =
            (counted(self.files, "file"), counted(self.outcomes_changed, "outcome"));
        console.line("");
        console.line(format!(
            "{} of {files} would be updated, and {outcomes} would change",
            self.would_update
        ));
        for (before, after, count) in self
            .winners_changed
            .iter()
            .flat_map(|(before, it)| it.iter().map(move |it| (before, it.0, it.1)))
        {
            console.line(format!("  the winner goes from {before} to {after} in {count}"));
        }
    }
}

/// The replay, or if that was asked for, its commands as today's rules play them.
pub(super) fn under_current_rules(
    cli: &Cli,
    console: &mut Console,
    rules: &args::Rules,
    path: &Path,
    replay: Replay,
) -> CliResult<Replay> {
    if !rules.current_rules {
        return Ok(replay);
    }
    let replay = replay.undamaged().about(path)?;
    let again = record_again(cli.game_of(&replay, path)?, &replay).about(path)?;
    if let Some(tick) = again.tick {
        console.remark(
            "warning",
            format!("{}: from tick {tick} on, this is not the recorded match", path.display()),
        );
    }
    Replay::from_bytes(again.bytes).about(path)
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
    if updated.updated && !args.dry_run {
        replace(path, &bytes).about(path)?;
    }
    Ok(updated)
}

fn describe(shared: &SharedFields) -> String {
    let list = |paths: &[String]| {
        let more = if paths.len() > MAX_LISTED { " and more" } else { "" };
        format!("`{}`{more}", paths[..paths.len().min(MAX_LISTED)].join("`, `"))
    };
    let changes = [(&shared.new_fields, "new"), (&shared.removed_fields, "gone")]
        .into_iter()
        .filter(|it| !it.0.is_empty());
    let changes = changes.map(|(paths, how)| {
        format!("{} {} {how}", list(paths), if paths.len() == 1 { "is" } else { "are" })
    });
    let changes = Vec::from_iter(changes).join(", and ");
    match &shared.first_difference {
        None => format!(
            "only {changes}: the other fields agree at the {} that can be compared",
            counted(shared.ticks_compared, "tick")
        ),
        Some(SharedDifference { after_tick, tick, fields }) => {
            let since =
                after_tick.map_or(String::new(), |tick| format!(", having agreed at tick {tick}"));
            format!("{changes}, and other fields differ at tick {tick}{since}: {}", list(fields))
        }
    }
}

fn print(console: &mut Console, path: &Path, updated: &Updated, is_dry_run: bool) {
    let (file, done) = (path.display(), if is_dry_run { "would be updated" } else { "updated" });
    let how = match (&updated.shared_fields, updated.tick) {
        (Some(shared), _) => describe(shared),
        (None, Some(tick)) => format!("it first differs at tick {tick}"),
        (None, None) => "every tick has the hash that it had".to_owned(),
    };
    match updated.updated {
        true => console.headline(Exit::CutShort, format!("{file}: {done}; {how}")),
        false => console.line(format!("{file}: unchanged")),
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
