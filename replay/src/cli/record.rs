//! `record`.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde::Serialize;

use super::console::{About, Console, Exit, counted};
use super::files::{NewFile, text_reader};
use super::{Cli, Done, args};
use crate::kit::RecordJob;
use crate::scenario::{CommandLines, Variation};
use crate::{Error, Outcome, Pace, RecordOptions, Report};

#[derive(Serialize)]
struct Summary<'a> {
    ticks: u32,
    hash: String,
    refusals: u64,
    outcome: Option<&'a Outcome>,
}

pub(super) fn run(cli: &Cli, console: &mut Console, args: &args::Record) -> Done {
    let output = args.output.path.as_path();
    let inputs: Vec<&Path> = [Some(&args.scenario), args.commands.as_ref()]
        .into_iter()
        .flatten()
        .map(AsRef::as_ref)
        .collect();
    let (game, source) = cli.scenario(&args.scenario)?;
    let mut file = NewFile::of(&args.output, &inputs)?;

    let mut commands = match &args.commands {
        Some(path) if path == Path::new("-") => {
            Some(("standard input".to_owned(), Box::new(io::stdin()) as Box<dyn Read>))
        }
        Some(path) => Some((
            path.display().to_string(),
            Box::new(File::open(path).about(path)?) as Box<dyn Read>,
        )),
        None => None,
    }
    .map(|(name, bytes)| (name, text_reader(bytes)));
    let mut options = args
        .label
        .iter()
        .fold(RecordOptions::new(), |options, (key, value)| options.label(key, value));
    if let Some(ticks) = args.keyframe_every {
        options = options.keyframe_every(ticks);
    }
    let job = RecordJob {
        source: &source,
        variation: Variation { seed: args.seed, swap_sides: args.swap_sides },
        ticks: args.ticks,
        commands: commands.as_mut().map(|(name, text)| CommandLines { name, text }),
        options,
    };
    let played = match game.record(job, &mut file) {
        Err(error @ Error::Io(_)) => Err(error).about(output),
        other => other.about(&args.scenario),
    }?;

    if let Some(panic) = played.panic {
        let mut report = Report::panicked(played.ticks + 1, "the game", panic);
        report.note("The file holds the match up to there.");
        return Ok(console.report(&report.then("verify {file}"), &[output]));
    }
    if let (Some((name, _)), 0) = (&commands, played.given_commands) {
        // It may be right, but it is also what a failed `export` leaves in a pipe.
        console.remark("warning", format!("{name} has no commands, so none were played"));
    }
    if played.unplayed_commands > 0 {
        let (count, tick) = (counted(played.unplayed_commands, "command"), played.ticks);
        let why = if played.over { "was decided" } else { "ran out of time (see --ticks)" };
        console.remark("warning", format!("{count} not played: the match {why} at tick {tick}"));
    }
    let hash = played.hash.map(|hash| hash.to_string()).unwrap_or_default();
    if console.json {
        let (ticks, refusals, outcome) = (played.ticks, played.refusals, played.outcome.as_ref());
        console.json_line(&Summary { ticks, hash, refusals, outcome });
    } else {
        let length = length(played.ticks, game.pace());
        console.headline(
            Exit::Fine,
            format!("{}: recorded {length} of {}", output.display(), game.name()),
        );
        if let Some(outcome) = &played.outcome {
            console.line(format!("winner  {}", outcome.winner.as_deref().unwrap_or("none")));
        }
        if played.refusals > 0 {
            let refused = counted(played.refusals, "command");
            console.line(format!("refused {refused}; `export --events` says why"));
        }
        console.line(format!("hash    {hash}"));
    }
    Ok(Exit::Fine)
}

/// Such as `5400 ticks (90.0 s)`.
pub(super) fn length(ticks: u32, pace: Pace) -> String {
    match pace {
        Pace::TicksPerSecond(rate @ 1..) => {
            format!("{} ({:.1} s)", counted(ticks, "tick"), f64::from(ticks) / f64::from(rate))
        }
        _ => counted(ticks, "tick"),
    }
}
