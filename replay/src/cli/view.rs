//! `view`.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::blame::{Runs, complete};
use super::console::{Console, Exit};
use super::files::open_replay;
use super::output::{Content, Output};
use super::problem::{About, CliResult, Problem};
use super::supervised::fatal_report;
use super::update::under_current_rules;
use super::{Cli, args};
use crate::diagnosis::report::{Report, Verdict};
use crate::file::Replay;
use crate::simulation::AnyGame;
use crate::tools::blame::Tool;
use crate::tools::fuzz::supervision::{Fatality, Job, Supervision};
use crate::tools::{ViewOptions, verify, view_with};

#[derive(Serialize)]
struct Summary {
    page: String,
    bytes: usize,
    frames: u64,
    states: u64,
    opens_at: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    verdict: Option<Verdict>,
}

pub(super) fn run(cli: &Cli, console: &mut Console, args: &args::View) -> CliResult {
    let paths: Vec<&Path> =
        [&args.file].into_iter().chain(&args.other).map(AsRef::as_ref).collect();
    let output = Output::of(&args.output, Content::Page, &paths)?;
    let open =
        |path: &&Path| under_current_rules(cli, console, &args.rules, path, open_replay(path)?);
    let mut replays = paths.iter().map(open).collect::<CliResult<Vec<Replay>>>()?;
    let (game, supervision) = (cli.find_game(&replays[0].header().game), cli.supervision());
    let fatalities = find_fatal_steps(supervision, game, &mut replays);
    let mark =
        if args.rules.current_rules { ", under today's rules and not as recorded" } else { "" };
    let names: Vec<String> = short_names(&paths).into_iter().map(|name| name + mark).collect();
    let files: Vec<(&str, &Replay)> = names.iter().map(String::as_str).zip(&replays).collect();

    let both: Vec<String> = paths.iter().map(|path| path.display().to_string()).collect();
    let revise = |report: &mut Report, side: Option<usize>, is_leading: bool| {
        let mut known = fatalities.iter().filter(|(file, _)| side.is_none_or(|side| side == *file));
        let fatal = known.find(|(_, fatality)| report.tick == Some(fatality.call.tick));
        if let Some((_, fatality)) = fatal.filter(|_| report.verdict == Verdict::Panicked) {
            *report = fatal_report(fatality);
            return;
        }
        let invariants = game.is_some_and(|game| game.invariants().is_some());
        let (files, tool) = match side {
            None => (&paths[..], Tool::Bisect),
            Some(side) if report.checks.is_empty() => {
                (&paths[side..=side], Tool::Verify { invariants })
            }
            Some(side) => (&paths[side..=side], Tool::Audit),
        };
        let show = args::Show { paths: Vec::new(), blame: args.blame && is_leading };
        complete(report, &show, &args::Ignore { paths: Vec::new() }, files, Runs::Of(tool));
    };
    let both = PathBuf::from(both.join(" and "));
    let job = Job::new(&["view"], supervision.fatality(first_try()).is_some().into());
    let options = ViewOptions { from: args.from, to: args.to };
    let page = supervision
        .attempt(job, || view_with(game, &files, options, revise))
        .map_err(|fatality| {
            Problem::at(&both, format!("no page can be made: {}", fatality.failure()))
        })?
        .about(&both)?;
    output.write_whole(page.html.as_bytes())?;

    let summary = Summary {
        page: args.output.path.display().to_string(),
        bytes: page.html.len(),
        frames: page.frames,
        states: page.states,
        opens_at: page.tick,
        verdict: page.report.as_ref().map(|report| report.verdict),
    };
    if game.is_none() {
        let name = &replays[0].header().game;
        let lack =
            format!("this program lacks `{name}`, so the page has only what the file stores");
        console.remark("warning", lack);
    }
    if console.json {
        console.json_line(&summary);
    } else {
        let Summary { page: name, bytes, frames, states, opens_at, .. } = summary;
        let size = indicatif::DecimalBytes(bytes as u64);
        console.headline(
            Exit::Fine,
            format!("{name}: {size}, {frames} pictures, {states} states; opens at tick {opens_at}"),
        );
        if let Some(report) = page.report.filter(|report| report.verdict != Verdict::InSync) {
            console.line(format!("{}: {}", report.verdict, report.summary));
        }
    }
    // The page is what was asked for, and a finding is the usual reason to ask.
    Ok(Exit::Fine)
}

fn first_try() -> Job {
    Job::new(&["view"], 0)
}

/// If the first try at the page ended a process, finds the files whose steps do that, and keeps
/// those steps from being played again.
fn find_fatal_steps(
    supervision: &dyn Supervision,
    game: Option<&dyn AnyGame>,
    replays: &mut [Replay],
) -> Vec<(usize, Fatality)> {
    let Some(game) = game.filter(|_| supervision.fatality(first_try()).is_some()) else {
        return Vec::new();
    };
    let fatal = replays.iter_mut().enumerate().filter_map(|(file, replay)| {
        let job = Job::new(&["verify"], file as u64);
        let fatality =
            supervision.attempt(job, || verify(game, replay, Default::default())).err()?;
        replay.fatal_tick = Some(fatality.call.tick).filter(|_| fatality.call.is_step);
        Some((file, fatality))
    });
    fatal.collect()
}

/// Pages get passed around, so they name no more folders than it takes to tell two files apart.
fn short_names(paths: &[&Path]) -> Vec<String> {
    let tail = |path: &Path, parts: usize| {
        let skipped = path.iter().count().saturating_sub(parts);
        path.iter().skip(skipped).collect::<PathBuf>().display().to_string()
    };
    let same_name = matches!(paths, [left, right] if left.file_name() == right.file_name());
    paths.iter().map(|path| tail(path, 1 + usize::from(same_name))).collect()
}
