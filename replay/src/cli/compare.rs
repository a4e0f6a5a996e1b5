//! `bisect` and `audit`.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::console::{About, Console, Problem};
use super::files::open_replay;
use super::{Cli, Done, args};
use crate::{AgainstOptions, Error, Replay, Report, Worker};

pub(super) fn bisect(cli: &Cli, console: &mut Console, args: &args::Bisect) -> Done {
    let file = args.file.as_path();
    let Some(other) = &args.other else {
        let wanted = "name a second replay, or another build with --against 'COMMAND'";
        let command = args.against.as_deref().ok_or_else(|| Problem::new(wanted))?;
        let report = open_replay(file).and_then(|replay| against(cli, &replay, command, args));
        return print(console, report, &[file]);
    };
    let report = open_replay(file).and_then(|left| {
        let right = open_replay(other)?;
        let both = format!("{} and {}", file.display(), other.display());
        crate::bisect(&left, &right, cli.find_game(&left.header().game)).about(Path::new(&both))
    });
    print(console, report, &[file, other])
}

fn against(cli: &Cli, replay: &Replay, command: &str, args: &args::Bisect) -> Done<Report> {
    let game = cli.game_of(replay).about(&args.file)?;
    let options = AgainstOptions { ignore: args.ignore.clone() };
    let worker = Worker::from_shell(command, Duration::from_secs(args.timeout.get().into()));
    match worker.and_then(|mut worker| crate::bisect_against(game, &mut worker, replay, &options)) {
        Err(error @ Error::Worker(_)) => Err(Problem::new(format!("`{command} worker`: {error}"))),
        other => other.about(&args.file),
    }
}

pub(super) fn audit(cli: &Cli, console: &mut Console, args: &args::Audit) -> Done {
    let report =
        open_replay(&args.file).and_then(|replay| audit_replay(cli, &replay).about(&args.file));
    print(console, report, &[&args.file])
}

pub(super) fn audit_replay(cli: &Cli, replay: &Replay) -> crate::Result<Report> {
    crate::audit(cli.game_of(replay)?, replay, Some(this_build()?))
}

/// A new process of this program.
pub(super) fn this_build() -> crate::Result<Worker> {
    let mut command = Command::new(std::env::current_exe()?);
    Worker::start(command.arg("worker"), 10 * Worker::DEFAULT_TIMEOUT)
}

fn print(console: &mut Console, report: Done<Report>, files: &[&Path]) -> Done {
    match report {
        Ok(report) => Ok(console.report(&report, files)),
        Err(problem) => match (problem.as_report(), &problem.file) {
            (Some(report), Some(file)) => Ok(console.report(&report, &[Path::new(file)])),
            _ => Err(problem),
        },
    }
}
