//! `record`.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use serde::Serialize;

use super::console::{Console, Exit, counted};
use super::files::text_reader;
use super::output::{Content, Output};
use super::problem::{About, CliResult};
use super::{Cli, args};
use crate::diagnosis::report::Report;
use crate::error::{Error, Result};
use crate::game::{Outcome, Pace};
use crate::record::RecordOptions;
use crate::scenario::{CommandLines, Variation};
use crate::tools::record::{CommandCounts, Job, Played, is_same_match, late_orders};

/// What a pipe has given is kept in memory up to this size, and then in a temporary file.
const SPOOLED_BYTES: usize = 4 << 20;

#[derive(Serialize)]
struct Summary<'a> {
    ticks: u32,
    hash: String,
    refusals: u64,
    outcome: Option<&'a Outcome>,
}

pub(super) fn run(cli: &Cli, console: &mut Console, args: &args::Record) -> CliResult {
    let output = args.output.path.as_path();
    let inputs: Vec<&Path> = [Some(&args.scenario), args.commands.as_ref()]
        .into_iter()
        .flatten()
        .map(AsRef::as_ref)
        .collect();
    let (game, source) = cli.scenario(&args.scenario)?;
    let mut file = Output::of(&args.output, Content::Replay, &inputs)?;
    let mut options =
        args.label.iter().fold(RecordOptions::new(), |it, (key, value)| it.label(key, value));
    if let Some(ticks) = args.keyframe_every {
        options = options.keyframe_every(ticks);
    }
    let variation = Variation { seed: args.seed, swap_sides: args.swap_sides };
    let job = Job { game, source: &source, variation, ticks: args.ticks, options };
    let recorded = match &args.commands {
        Some(path) => {
            record_commands(&job, path, &mut file)?.map(|(played, it)| (played, Some(it)))
        }
        None => job.record(&mut file).map(|played| (played, None)),
    };
    let (played, commands) = match recorded {
        Err(error @ Error::Io(_)) => {
            file.keep_if_readable();
            return Err(error).about(output);
        }
        other => other.about(&args.scenario)?,
    };
    file.commit()?;

    if let Some(panic) = played.panic {
        let mut report = Report::panicked(played.ticks + 1, "the game", panic);
        report.note("The file holds the match up to there.");
        return Ok(console.report(&report.then("verify {file}"), &[output]));
    }
    for warning in warnings(&job, &played, commands).about(&args.scenario)? {
        console.remark("warning", warning);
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

/// Plays the lines as they come. If they turn out not to be in order, it starts again with all of
/// them in hand, so what comes from a pipe is also set aside.
fn record_commands(
    job: &Job<'_>,
    path: &Path,
    file: &mut Output,
) -> CliResult<Result<(Played, CommandCounts)>> {
    let (name, mut input): (String, Box<dyn Read>) = match path == Path::new("-") {
        true => ("standard input".to_owned(), Box::new(io::stdin())),
        false => (path.display().to_string(), Box::new(File::open(path).about(path)?)),
    };
    let record = |bytes: &mut dyn Read, sort: bool, file: &mut Output| {
        job.record_commands(CommandLines { name: &name, text: &mut text_reader(bytes) }, sort, file)
    };
    let mut copy = (path == Path::new("-") || !path.is_file())
        .then(|| tempfile::spooled_tempfile(SPOOLED_BYTES));
    if let Some(recorded) = record(&mut Copying(&mut input, copy.as_mut()), false, file).transpose()
    {
        return Ok(recorded);
    }
    file.start_again()?;
    let mut again: Box<dyn Read> = match copy {
        Some(mut copy) => Box::new(copy.rewind().about(path).map(|()| copy)?.chain(input)),
        None => Box::new(File::open(path).about(path)?),
    };
    Ok(record(&mut again, true, file).map(|it| it.expect("sorted lines are never late")))
}

struct Copying<R, W>(R, Option<W>);

impl<R: Read, W: Write> Read for Copying<R, W> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let size = self.0.read(buffer)?;
        self.1.iter_mut().try_for_each(|copy| copy.write_all(&buffer[..size])).map(|()| size)
    }
}

/// What was asked for and had no effect.
fn warnings(
    job: &Job<'_>,
    played: &Played,
    commands: Option<CommandCounts>,
) -> Result<Vec<String>> {
    let why = if played.is_over { "was decided" } else { "ran out of time (see --ticks)" };
    let why = format!("the match {why} at tick {}", played.ticks);
    let mut warnings = match commands {
        // It may be right, but it is also what a failed `export` leaves in a pipe.
        Some(CommandCounts { given: 0, .. }) => {
            vec!["the input has no commands, so none were played".to_owned()]
        }
        Some(CommandCounts { unplayed: 0, .. }) => Vec::new(),
        Some(counts) => vec![format!("{} not played: {why}", counted(counts.unplayed, "command"))],
        None => {
            let late = late_orders(job.game, job.source, played.ticks)?;
            late.iter().map(|order| format!("{order}: {why}")).collect()
        }
    };
    let Variation { seed, swap_sides } = job.variation;
    let other_seed = seed.map(|seed| Variation { seed: Some(seed.wrapping_add(1)), swap_sides });
    let unswapped = swap_sides.then_some(Variation { seed, swap_sides: false });
    for (other, flag) in [(other_seed, "`--seed`"), (unswapped, "`--swap-sides`")] {
        if let Some(other) = other
            && is_same_match(job.game, job.source, [job.variation, other], played.ticks)?
        {
            warnings.push(changes_nothing(flag, job.game.name()));
        }
    }
    Ok(warnings)
}

pub(super) fn changes_nothing(what: &str, game: &str) -> String {
    format!(
        "{what} changes nothing in this match; see whether `Scenarios::load` of `{game}` applies its `Variation`"
    )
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
