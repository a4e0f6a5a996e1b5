//! `info`, `export` and `state`.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::Path;

use serde::Serialize;

use super::console::{About, Console, Exit};
use super::files::{open_replay, salvage_replay};
use super::record::length;
use super::{Cli, Done, args};
use crate::panics::catch;
use crate::{Asset, Build, Desync, Ending, Error, Outcome, Pace, Packed, Replay, Sizes};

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
    complete: bool,
    ending: &'static str,
    hash: String,
    outcome: Option<&'a Outcome>,
    bytes: u64,
    sizes: Sizes,
}

pub(super) fn info(console: &mut Console, args: &args::Info) -> Done {
    let replay = salvage_replay(&args.file)?;
    if args.setup {
        console.json_document(&replay.setup().value().about(&args.file)?);
    } else {
        let info = gather(&args.file, &replay).about(&args.file)?;
        if console.json { console.json_line(&info) } else { print_info(console, &info, &replay) }
    }
    Ok(note_damage(console, &args.file, replay))
}

fn gather<'a>(file: &Path, replay: &'a Replay) -> crate::Result<Info<'a>> {
    let (header, sizes) = (replay.header(), replay.sizes());
    let (ending, outcome) = match replay.ending() {
        Ending::Complete { outcome } => ("complete", outcome.as_ref()),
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
            .sum::<crate::Result<_>>()?,
        stored_ticks: replay.stored_ticks(..).collect(),
        desyncs: replay.desyncs(),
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
    for desync in info.desyncs {
        row("desync", format!("with {}, noticed at tick {}", desync.peer, desync.noticed_at));
    }
    row(
        "ending",
        match replay.ending() {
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
fn note_damage(console: &mut Console, file: &Path, replay: Replay) -> Exit {
    let Err(problem) = replay.undamaged().about(file) else { return Exit::Fine };
    console.remark("error", problem);
    Exit::CouldNotRun
}

pub(super) fn export(cli: &Cli, console: &mut Console, args: &args::Export) -> Done {
    // Errors must not pass for lines of the export.
    console.json = false;
    let replay = salvage_replay(&args.file)?;
    if args.events {
        let game = cli.game_of(&replay).about(&args.file)?;
        let mut print = |tick: u32, event: &str| {
            console.line(format_args!(r#"{{"tick":{tick},"event":{event}}}"#));
            if console.is_open() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        match catch(|| game.events(&replay, &mut print)) {
            Ok(played) => played.about(&args.file)?,
            Err(panic) => return Ok(note_panic(console, &args.file, &panic)),
        }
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

fn export_hashes(console: &mut Console, replay: &Replay) -> crate::Result<()> {
    let start = std::iter::once(Ok((replay.start_tick(), replay.header().start_hash)));
    for row in start.chain(replay.ticks().map(|tick| tick.map(|tick| (tick.number, tick.hash)))) {
        let (tick, hash) = row?;
        console.line(format_args!(r#"{{"tick":{tick},"hash":"{hash}"}}"#));
    }
    Ok(())
}

fn export_commands(console: &mut Console, replay: &Replay) -> crate::Result<()> {
    let mut print = |tick: u32, commands: Option<&Packed>| -> crate::Result<()> {
        for command in
            commands.map(Packed::value).transpose()?.into_iter().flat_map(crate::Value::into_items)
        {
            console.line(format_args!(r#"{{"tick":{tick},"command":{command}}}"#));
        }
        Ok(())
    };
    for tick in replay.ticks() {
        let tick = tick?;
        print(tick.number, tick.commands.as_ref())?;
    }
    match replay.ending() {
        Ending::Unfinished { tick, commands, .. } => print(*tick, commands.as_ref()),
        _ => Ok(()),
    }
}

pub(super) fn state(cli: &Cli, console: &mut Console, args: &args::State) -> Done {
    let (file, tick) = (args.file.as_path(), args.tick);
    let replay = open_replay(file)?;
    replay.require_tick(tick).about(file)?;
    let state = match replay.stored_state(tick).about(file)? {
        Some(stored) => stored,
        None => {
            let game = cli.game_of(&replay).map_err(|error| {
                let nearest = replay.stored_ticks(..).min_by_key(|stored| stored.abs_diff(tick));
                nearest.map_or(Error::Invalid(error.to_string()), |tick| {
                    Error::Invalid(format!("{error}; the nearest is tick {tick}"))
                })
            });
            match catch(|| game?.state_at(&replay, tick)) {
                Ok(state) => state.about(file)?,
                Err(panic) => return Ok(note_panic(console, file, &panic)),
            }
        }
    };
    console.json_document(&state.value().about(file)?);
    Ok(Exit::Fine)
}

fn note_panic(console: &mut Console, file: &Path, panic: &crate::Panic) -> Exit {
    console.remark(
        "error",
        format!("{}: the game panics: {panic}; `verify` says at which tick", file.display()),
    );
    Exit::Finding
}
