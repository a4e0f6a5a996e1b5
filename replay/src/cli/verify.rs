//! `verify`.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::blame::{Runs, complete};
use super::console::{Console, Exit, progress_bar};
use super::files::{find_replays, open_replay};
use super::output::{Content, Output};
use super::problem::{About, CliResult, Problem};
use super::supervised::{Supervised, verdict};
use super::{Cli, args, investigation, jobs, junit};
use crate::diagnosis::report::{Report, Verdict};
use crate::tools::VerifyOptions;
use crate::tools::blame::Tool;
use crate::tools::fuzz::supervision::Job;
use crate::tools::fuzz::threads::map_in_order;

pub(super) struct Verified {
    pub(super) path: PathBuf,
    pub(super) result: CliResult<Report>,
    pub(super) time: Duration,
}

pub(super) fn run(cli: &Cli, console: &mut Console, args: &args::Verify) -> CliResult {
    let (files, began) = (find_replays(&args.paths), Instant::now());
    let inputs: Vec<&Path> = files.iter().flatten().map(AsRef::as_ref).collect();
    let junit =
        args.junit.as_ref().map(|path| Output::new(path, args.force, Content::Junit, &inputs));
    let junit = junit.transpose()?;
    let options = VerifyOptions {
        invariants: args.invariants,
        current_content: args.current_content,
        ..VerifyOptions::default()
    };

    let mut results = verify_all(cli, files, &args.ignore, options);
    for Verified { path, result, .. } in &mut results {
        let runs = Runs::Of(Tool::Verify { invariants: args.invariants });
        let _ =
            result.as_mut().map(|report| complete(report, &args.show, &args.ignore, &[path], runs));
    }

    let (mut worst, mut in_sync) = (Exit::Fine, 0);
    for Verified { path, result, .. } in &results {
        let exit = match result {
            Ok(report) => console.report(report, &[path]),
            Err(problem) => console.problem(problem),
        };
        in_sync += usize::from(exit == Exit::Fine);
        worst = worst.max(if args.git_bisect { for_git(result.as_ref().ok()) } else { exit });
    }
    if results.len() > 1 && !console.json {
        console.line("");
        console.line(format!("{in_sync} of {} in sync", results.len()));
    }
    let written =
        junit.map(|it| it.write_whole(junit::document(&results, began.elapsed()).as_bytes()));
    Ok(written.and_then(Result::err).map_or(worst, |problem| worst.max(console.problem(&problem))))
}

pub(super) fn verify_all(
    cli: &Cli,
    files: Vec<CliResult<PathBuf>>,
    ignore: &args::Ignore,
    mut options: VerifyOptions,
) -> Vec<Verified> {
    options.one_core = files.len() > 1 || rayon::current_num_threads() == 1;
    let (investigation, bar) = (investigation(ignore), progress_bar(files.len() as u64, "verify"));
    let check = |(): &mut (), (index, file): &(u64, Mutex<Option<CliResult<PathBuf>>>)| {
        let began = Instant::now();
        let file = file.lock().ok().and_then(|mut it| it.take()).expect("a file is checked once");
        let path = file
            .as_ref()
            .map_or_else(|it| it.file.clone().unwrap_or_default().into(), Clone::clone);
        let result = file.and_then(|path| {
            let replay = open_replay(&path)?;
            let game = cli.game_of(&replay, &path)?;
            let verify = || investigation.verify(game, &replay, options);
            verdict(cli.supervision(), Job::new(&["verify"], *index), verify).about(&path)
        });
        bar.inc(1);
        Verified { path, result: result.or_else(Problem::into_report), time: began.elapsed() }
    };
    // After a hang or a crash, the files that are known to be safe come last, so that they are
    // played again once and not once for each bad file.
    let first = cli.supervised.as_ref().and_then(Supervised::first_interrupted).unwrap_or(0);
    let first = (first as usize).min(files.len());
    let mut files: Vec<_> = (0..).zip(files.into_iter().map(|it| Mutex::new(Some(it)))).collect();
    files.rotate_left(first);
    let mut results = map_in_order(&files, jobs(), || (), check);
    results.rotate_right(first);
    bar.finish_and_clear();
    results
}

/// A commit is bad only if some tick diverged, and good only if some were played.
fn for_git(report: Option<&Report>) -> Exit {
    match report.map(|report| (report.verdict, report.tick, report.ticks)) {
        Some((Verdict::Damaged, ..)) => Exit::CouldNotRun,
        Some((_, Some(_), _)) => Exit::Finding,
        Some((_, None, Some(1..))) => Exit::Fine,
        _ => Exit::CouldNotRun,
    }
}
