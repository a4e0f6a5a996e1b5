//! `verify`.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::compare::this_build;
use super::console::{About, Console, Exit, Problem, progress_bar};
use super::files::{NewFile, find_replays, open_replay};
use super::{Cli, Done, args, junit};
use crate::desync::blame_leftovers;
use crate::{Report, Verdict, VerifyOptions};

pub(super) fn run(cli: &Cli, console: &mut Console, args: &args::Verify) -> Done {
    let files = find_replays(&args.paths);
    let inputs: Vec<&Path> = files.iter().flatten().map(AsRef::as_ref).collect();
    let junit = args.junit.as_ref().map(|path| NewFile::new(path, args.force, &inputs)).transpose();
    let junit = match junit {
        Err(problem) if args.git_bisect => return Ok(for_git(console.problem(&problem), None)),
        other => other?,
    };
    let options = VerifyOptions {
        invariants: args.invariants,
        current_content: args.current_content,
        one_core: files.len() > 1 || rayon::current_num_threads() == 1,
    };

    let is_alone = files.len() == 1;
    let bar = progress_bar(files.len() as u64, "verify");
    let check = |file: Done<PathBuf>| {
        let path = file
            .as_ref()
            .map_or_else(|problem| problem.file.clone().unwrap_or_default().into(), Clone::clone);
        let result = file.and_then(|path| verify_file(cli, &path, options, is_alone));
        bar.inc(1);
        (path, result)
    };
    let results: Vec<(PathBuf, Done<Report>)> =
        files.into_par_iter().with_max_len(1).map(check).collect();
    bar.finish_and_clear();

    let (mut worst, mut in_sync) = (Exit::Fine, 0);
    for (path, result) in &results {
        let exit = match result {
            Ok(report) => console.report(report, &[path]),
            Err(problem) => console.problem(problem),
        };
        in_sync += usize::from(exit == Exit::Fine);
        worst = worst.max(if args.git_bisect { for_git(exit, result.as_ref().ok()) } else { exit });
    }
    if results.len() > 1 && !console.json {
        console.line("");
        console.line(format!("{in_sync} of {} in sync", results.len()));
    }
    if let Some(junit) = junit {
        junit.write_whole(junit::document(&results).as_bytes())?;
    }
    Ok(worst)
}

fn verify_file(cli: &Cli, path: &Path, options: VerifyOptions, is_alone: bool) -> Done<Report> {
    let verified = open_replay(path).and_then(|replay| {
        let game = cli.game_of(&replay).about(path)?;
        let report = crate::verify(game, &replay, options).about(path)?;
        if is_alone || report.verdict != Verdict::Diverged {
            return Ok(report);
        }
        blame_leftovers(&replay, &mut this_build()?, report).about(path)
    });
    verified.or_else(|problem: Problem| problem.as_report().ok_or(problem))
}

/// A commit is bad only if some tick went another way, and good only if some were played.
fn for_git(exit: Exit, report: Option<&Report>) -> Exit {
    let Some(report) = report.filter(|_| exit != Exit::CouldNotRun) else { return Exit::Skip };
    match (report.verdict, report.tick, report.ticks) {
        (Verdict::InSync, ..) => Exit::Fine,
        (_, Some(_), _) => Exit::Finding,
        (_, None, Some(1..)) => Exit::Fine,
        _ => Exit::Skip,
    }
}
