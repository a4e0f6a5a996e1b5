//! `info`, `export` and `state`.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::Path;

use serde::Serialize;

use super::console::{Console, Exit, counted};
use super::files::open_replay;
use super::problem::{About, CliResult};
use super::record::length;
use super::update::under_current_rules;
use super::{Cli, args};
use crate::encoding::{Packed, Value};
use crate::error::{Error, Result};
use crate::file::{Build, Desync, Ending, Replay, Rollbacks, Sizes};
use crate::game::{Asset, Outcome, Pace};
use crate::tools::inspect::{events, state_at};

#[derive(Serialize)]
struct Info<'a> {
    file: String,
    game: &'a str,
    rules_version: u32,
    format_version: u16,
    /// `None` for a turn-based game.
    tick_rate: Option<u32>,
    build: &'a Build,
    labels: &'a BTreeMap<String, String>,
    assets: &'a [Asset],
    start_tick: u32,
    last_tick: u32,
    ticks: u32,
    commands: usize,
    stored_ticks: Vec<u32>,
    desyncs: &'a [Desync],
    unrepeatable_tick: Option<u32>,
    unconfirmed_ticks: u32,
    rollbacks: Rollbacks,
    complete: bool,
    ending: &'static str,
    hash: String,
    outcome: Option<&'a Outcome>,
    bytes: u64,
    sizes: Sizes,
}

pub(super) fn info(console: &mut Console, args: &args::Info) -> CliResult {
    let replay = open_replay(&args.file)?;
    if args.setup {
        console.json_document(&replay.setup().value().about(&args.file)?);
    } else {
        let info = gather(&args.file, &replay).about(&args.file)?;
        if console.json { console.json_line(&info) } else { print_info(console, &info, &replay) }
    }
    Ok(note_damage(console, &args.file, replay))
}

fn gather<'a>(file: &Path, replay: &'a Replay) -> Result<Info<'a>> {
    let (header, sizes) = (replay.header(), replay.sizes());
    let (ending, outcome) = match replay.ending() {
        Ending::Complete { outcome } => ("complete", outcome.as_ref()),
        Ending::Unfinished { .. } if replay.was_left_open() => ("cut-short", None),
        Ending::Unfinished { .. } => ("panicked", None),
        Ending::CutShort => ("cut-short", None),
        Ending::Damaged { .. } => ("damaged", None),
    };
    Ok(Info {
        file: file.display().to_string(),
        game: &header.game,
        rules_version: header.rules_version,
        format_version: replay.format_version(),
        tick_rate: if let Pace::TicksPerSecond(rate) = header.pace { Some(rate) } else { None },
        build: &header.build,
        labels: &header.labels,
        assets: &header.assets,
        start_tick: replay.start_tick(),
        last_tick: replay.last_tick(),
        ticks: replay.last_tick() - replay.start_tick(),
        commands: replay
            .ticks()
            .map(|tick| Ok(tick?.command_values()?.len()))
            .sum::<Result<_>>()?,
        stored_ticks: replay.stored_ticks(..).collect(),
        desyncs: replay.desyncs(),
        unrepeatable_tick: replay.unrepeatable_tick(),
        unconfirmed_ticks: replay.unconfirmed_ticks(),
        rollbacks: replay.rollbacks(),
        complete: ending == "complete",
        ending,
        hash: replay.hash().to_string(),
        outcome,
        bytes: sizes.header
            + sizes.shapes
            + sizes.commands
            + sizes.hashes
            + sizes.states
            + sizes.other,
        sizes,
    })
}

fn print_info(console: &mut Console, info: &Info<'_>, replay: &Replay) {
    let mut row = |name: &str, value: String| console.line(format!("{name:<9}{value}"));
    let pace =
        info.tick_rate.map_or("turn-based".to_owned(), |rate| format!("{rate} ticks a second"));
    row("game", format!("{}, rules version {}, {pace}", info.game, info.rules_version));
    row(
        "build",
        format!(
            "reenact {} on {}, format {}",
            info.build.version, info.build.target, info.format_version
        ),
    );
    info.labels.iter().for_each(|(key, value)| row("label", format!("{key} = {value}")));
    info.assets.iter().for_each(|asset| row("asset", format!("{} {}", asset.name, asset.digest)));
    let start = if replay.header().restored {
        format!(", from the saved state of tick {}", info.start_tick)
    } else {
        String::new()
    };
    row("length", format!("{}{start}", length(info.ticks, replay.header().pace)));
    row("commands", info.commands.to_string());
    let mut stored: Vec<String> = info.stored_ticks.iter().map(u32::to_string).collect();
    if stored.len() > 12 {
        stored.splice(6..stored.len() - 6, [format!("… {} more …", stored.len() - 12)]);
    }
    row(
        "states",
        if stored.is_empty() {
            "none".to_owned()
        } else {
            format!("at ticks {}", stored.join(", "))
        },
    );
    for Desync { peer, noticed_at, relayed, .. } in info.desyncs {
        row(
            "desync",
            match relayed {
                true => format!("between other peers, passed on by {peer} at tick {noticed_at}"),
                false => format!("with {peer}, noticed at tick {noticed_at}"),
            },
        );
    }
    if let Rollbacks { count: count @ 1.., deepest, ticks } = info.rollbacks {
        row(
            "rollback",
            format!(
                "went back {count} times, over {} in all and at most {deepest} at once",
                counted(ticks, "tick")
            ),
        );
    }
    if let Some(tick) = info.unrepeatable_tick {
        row("rollback", format!("tick {tick} gave two results from the same state and commands"));
    }
    if let ticks @ 1.. = info.unconfirmed_ticks {
        row("rollback", format!("never confirmed the last {ticks} ticks, so the file lacks them"));
    }
    row(
        "ending",
        match replay.ending() {
            Ending::Unfinished { tick, .. } if replay.was_left_open() => {
                format!("cut short inside the step of tick {tick}")
            }
            Ending::Unfinished { tick, .. } => format!("panicked in tick {tick}"),
            Ending::Damaged { offset, .. } => {
                format!("damaged at byte {offset}; the above is what comes before")
            }
            _ => info.ending.to_owned(),
        },
    );
    if let Some(outcome) = info.outcome {
        row("winner", outcome.winner.clone().unwrap_or("none".to_owned()));
    }
    row("hash", info.hash.clone());
    let Sizes { header, shapes, commands, hashes, states, other } = info.sizes;
    row(
        "size",
        format!(
            "{} bytes: header {header}, shapes {shapes}, commands {commands}, hashes {hashes}, states {states}, other {other}",
            info.bytes
        ),
    );
}

/// What came before the damage has been printed; the exit code says that it was not all.
pub(super) fn note_damage(console: &mut Console, file: &Path, replay: Replay) -> Exit {
    let Err(problem) = replay.undamaged().about(file) else { return Exit::Fine };
    console.remark("error", problem);
    Exit::CouldNotRun
}

pub(super) fn export(cli: &Cli, console: &mut Console, args: &args::Export) -> CliResult {
    // Errors must not pass for lines of the export.
    console.json = false;
    let replay =
        under_current_rules(cli, console, &args.rules, &args.file, open_replay(&args.file)?)?;
    if args.events {
        let game = cli.game_of(&replay, &args.file)?;
        let print = |tick: u32, event: &str| {
            console.line(format_args!(r#"{{"tick":{tick},"event":{event}}}"#));
            if console.is_open() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        events(game, &replay, print).about(&args.file)?;
    } else if args.hashes {
        export_hashes(console, &replay).about(&args.file)?;
    } else {
        export_commands(console, &replay).about(&args.file)?;
    }
    if matches!(replay.ending(), Ending::CutShort) && console.is_open() {
        console.remark(
            "warning",
            format!("{}: it is cut short after tick {}", args.file.display(), replay.last_tick()),
        );
    }
    Ok(note_damage(console, &args.file, replay))
}

fn export_hashes(console: &mut Console, replay: &Replay) -> Result<()> {
    let start = std::iter::once(Ok((replay.start_tick(), replay.header().start_hash)));
    for row in start.chain(replay.ticks().map(|tick| tick.map(|tick| (tick.number, tick.hash)))) {
        let (tick, hash) = row?;
        console.line(format_args!(r#"{{"tick":{tick},"hash":"{hash}"}}"#));
    }
    Ok(())
}

fn export_commands(console: &mut Console, replay: &Replay) -> Result<()> {
    for step in replay.steps_after(replay.start_tick()) {
        let step = step?;
        let commands = step.commands.as_ref().map(Packed::value).transpose()?;
        for command in commands.into_iter().flat_map(Value::into_items).map(Value::unambiguous) {
            console.line(format_args!(r#"{{"tick":{},"command":{command}}}"#, step.tick));
        }
    }
    Ok(())
}

pub(super) fn state(cli: &Cli, console: &mut Console, args: &args::State) -> CliResult {
    let (file, tick) = (args.file.as_path(), args.tick);
    let replay = under_current_rules(cli, console, &args.rules, file, open_replay(file)?)?;
    let damage = replay.clone().undamaged().about(file).err();
    match (replay.require_tick(tick).about(file), damage) {
        (Err(_), Some(damage)) if tick > replay.last_tick() => {
            return Err(damage.and(format!("the last tick before it is {}", replay.last_tick())));
        }
        (in_range, damage) => {
            in_range?;
            damage.into_iter().for_each(|damage| console.remark("warning", damage));
        }
    }
    let state = match replay.stored_state(tick).about(file)? {
        Some(stored) => stored,
        None => {
            let nearest = replay.stored_ticks(..).min_by_key(|stored| stored.abs_diff(tick));
            let game = cli.game_of(&replay, file).map_err(|problem| match nearest {
                Some(tick) => problem.and(format!("the nearest is tick {tick}")),
                None => problem,
            })?;
            state_at(game, &replay, tick).about(file)?
        }
    };
    let state = state.value().about(file)?;
    let Some(path) = &args.path else {
        console.json_document(&state);
        return Ok(Exit::Fine);
    };
    match &path.select(&state)[..] {
        [] => return Err(Error::UnmatchedPath { path: path.to_string() }).about(file),
        [(found, part)] if found == path => console.json_document(part),
        parts => console.json_document(&Value::Struct(
            parts.iter().map(|(path, part)| (path.to_string().into(), part.clone())).collect(),
        )),
    }
    Ok(Exit::Fine)
}
