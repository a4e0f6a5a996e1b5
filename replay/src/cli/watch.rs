//! `watch`.

use std::ops::ControlFlow;

use super::console::Console;
use super::files::open_replay;
use super::inspect::note_damage;
use super::problem::{About, CliResult, Problem};
use super::update::under_current_rules;
use super::{Cli, args};
use crate::diagnosis::report::shown;
use crate::tools::watch::{Change, watch};

pub(super) fn run(cli: &Cli, console: &mut Console, args: &args::Watch) -> CliResult {
    let file = args.file.as_path();
    let replay = under_current_rules(cli, console, &args.rules, file, open_replay(file)?)?;
    let ticks = args.from.unwrap_or(replay.start_tick())..=args.to.unwrap_or(replay.last_tick());
    replay.require_tick(*ticks.start()).about(file)?;
    if ticks.is_empty() {
        return Err(Problem::new(format!(
            "--from {} is after --to {}",
            ticks.start(),
            ticks.end()
        )));
    }
    let mut changes = 0_u64;
    let each = |change: Change| {
        changes += 1;
        if console.json {
            console.json_line(&change)
        } else {
            print(console, &change)
        }
        if console.is_open() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    watch(cli.game_of(&replay, file)?, &replay, &args.paths, ticks, each).about(file)?;
    if changes == 0 {
        console.remark("note", "those fields do not change");
    }
    Ok(note_damage(console, file, replay))
}

fn print(console: &mut Console, change: &Change) {
    let Change { tick, stage, path, old, new, commands, events } = change;
    let stage = stage.as_ref().map_or(String::new(), |stage| format!(", stage `{stage}`"));
    console.line(format!(
        "tick {tick}{stage}: {path}: {} -> {}",
        shown(old.as_ref()),
        shown(new.as_ref())
    ));
    for (label, item) in
        commands.iter().map(|it| ("command", it)).chain(events.iter().map(|it| ("event", it)))
    {
        console.line(format!("  {label} {}", crate::diagnosis::report::clipped(item.to_string())));
    }
}
