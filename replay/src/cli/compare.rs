//! `bisect` and `audit`.

use std::path::Path;
use std::time::Duration;

use super::console::Console;
use super::files::open_replay;
use super::problem::{About, CliResult, Problem};
use super::supervised::verdict;
use super::{Cli, args, investigation};
use crate::diagnosis::report::Report;
use crate::error::Error;
use crate::simulation::Worker;
use crate::tools::Investigation;
use crate::tools::fuzz::supervision::Job;

pub(super) fn bisect(cli: &Cli, console: &mut Console, args: &args::Bisect) -> CliResult {
    let file = args.file.as_path();
    let Some(other) = &args.other else {
        let wanted = "name a second replay, or another build with --against 'COMMAND'";
        let command = args.against.as_deref().ok_or_else(|| Problem::new(wanted))?;
        return print(console, against(cli, command, args), &[file]);
    };
    let (left, right) = (open_replay(file)?, open_replay(other)?);
    let report =
        investigation(&args.ignore).bisect(&left, &right, cli.find_game(&left.header().game));
    let both = format!("{} and {}", file.display(), other.display());
    print(console, report.about(Path::new(&both)), &[file, other])
}

fn against(cli: &Cli, command: &str, args: &args::Bisect) -> CliResult<Report> {
    let replay = open_replay(&args.file)?;
    let game = cli.game_of(&replay, &args.file)?;
    let investigation = Investigation::new().ignoring(args.ignore.paths.clone());
    let worker = Worker::from_shell(command, Duration::from_secs(args.timeout.get().into()));
    match worker.and_then(|it| investigation.bisect_against(game, &it.game(game.name())?, &replay))
    {
        Err(error @ Error::Worker(_)) => Err(Problem::new(format!("`{command} worker`: {error}"))),
        other => other.about(&args.file),
    }
}

pub(super) fn audit(cli: &Cli, console: &mut Console, args: &args::Audit) -> CliResult {
    let replay = open_replay(&args.file)?;
    let game = cli.game_of(&replay, &args.file)?;
    let audit = || investigation(&args.ignore).audit(game, &replay);
    let report = verdict(cli.supervision(), Job::new(&["audit"], 0), audit);
    print(console, report.about(&args.file), &[&args.file])
}

fn print(console: &mut Console, report: CliResult<Report>, files: &[&Path]) -> CliResult {
    Ok(console.report(&report.or_else(Problem::into_report)?, files))
}
