//! `bisect`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use super::blame::{Runs, complete};
use super::console::{Console, Exit};
use super::files::{find_replays, open_replay};
use super::problem::{About, CliResult, Problem};
use super::{Cli, args, investigation};
use crate::diagnosis::report::Report;
use crate::error::Error;
use crate::simulation::Worker;
use crate::tools::Investigation;
use crate::tools::blame::Tool;
use crate::tools::triage::Camps;

#[derive(Serialize)]
struct OfMany<'a> {
    /// The files that agree with one another, the largest camp first.
    camps: Vec<Vec<String>>,
    /// Those that agree with no other, where some do.
    alone: Vec<String>,
    /// What `left` and `right` are.
    compared: [String; 2],
    #[serde(flatten)]
    report: &'a Report,
}

pub(super) fn bisect(cli: &Cli, console: &mut Console, args: &args::Bisect) -> CliResult {
    let paths: Vec<&Path> =
        [&args.file].into_iter().chain(&args.others).map(AsRef::as_ref).collect();
    if args.others.is_empty() {
        let wanted = "name a second replay, or another build with --against 'COMMAND'";
        return against(
            cli,
            console,
            args.against.as_deref().ok_or_else(|| Problem::new(wanted))?,
            args,
        );
    }
    let replays = paths.iter().map(|path| open_replay(path)).collect::<CliResult<Vec<_>>>()?;
    let (investigation, game) =
        (investigation(&args.ignore), cli.find_game(&replays[0].header().game));
    let name = |file: &usize| paths[*file].display().to_string();
    let all = PathBuf::from(Vec::from_iter((0..paths.len()).map(|file| name(&file))).join(" and "));
    if let [left, right] = &replays[..] {
        return print(
            console,
            investigation.bisect(left, right, game).about(&all),
            (&args.show, &args.ignore),
            &paths,
            Runs::Of(Tool::Bisect),
        );
    }
    let Camps { camps, compared, mut report } =
        investigation.bisect_many(&replays, game).about(&all)?;
    complete(
        &mut report,
        &args.show,
        &args.ignore,
        &compared.map(|file| paths[file]),
        Runs::Of(Tool::Bisect),
    );
    let camps: Vec<Vec<String>> =
        camps.iter().map(|camp| camp.iter().map(name).collect()).collect();
    let alone = camps
        .iter()
        .filter(|camp| camp.len() == 1 && camps[0].len() > 1)
        .flatten()
        .cloned()
        .collect();
    let many = OfMany { camps, alone, compared: compared.each_ref().map(name), report: &report };
    if console.json {
        console.json_line(&many);
        return Ok(Exit::of(&report));
    }
    for camp in &many.camps {
        console.line(match &camp[..] {
            [file] if many.alone.is_empty() => format!("{file} agrees with no other"),
            [file] => format!("{file} stands alone"),
            files => format!("{} agree", files.join(", ")),
        });
    }
    console.line(format!("Below, left is {} and right is {}.", many.compared[0], many.compared[1]));
    console.line("");
    Ok(console.report(&report, &compared.map(|file| paths[file])))
}

fn against(cli: &Cli, console: &mut Console, command: &str, args: &args::Bisect) -> CliResult {
    let investigation = Investigation::new().ignoring(args.ignore.paths.clone());
    let timeout = Duration::from_secs(args.timeout.get().into());
    let compare = |file: CliResult<PathBuf>, console: &mut Console| {
        let file = file?;
        let replay = open_replay(&file)?;
        let game = cli.game_of(&replay, &file)?;
        // A worker for each file, so that what one match does to it is not blamed on the next.
        let worker = Worker::from_shell(command, timeout);
        let report = match worker
            .and_then(|it| investigation.bisect_against(game, &it.game(game.name())?, &replay))
        {
            Err(error @ Error::Worker(_)) => {
                Err(Problem::at(&file, format!("`{command} worker`: {error}")))
            }
            other => other.about(&file),
        };
        print(console, report, (&args.show, &args.ignore), &[&file], Runs::Against(command))
    };
    let files = find_replays(std::slice::from_ref(&args.file)).into_iter();
    Ok(files
        .map(|file| compare(file, console).unwrap_or_else(|it| console.problem(&it)))
        .fold(Exit::Fine, Exit::max))
}

pub(super) fn print(
    console: &mut Console,
    report: CliResult<Report>,
    (show, ignore): (&args::Show, &args::Ignore),
    files: &[&Path],
    runs: Runs<'_>,
) -> CliResult {
    let mut report = report.or_else(Problem::into_report)?;
    complete(&mut report, show, ignore, files, runs);
    Ok(console.report(&report, files))
}
