//! `view`.

use std::path::Path;

use serde::Serialize;

use super::blame::{Runs, complete};
use super::console::{Console, Exit};
use super::files::open_replay;
use super::output::{Content, Output};
use super::problem::{About, CliResult};
use super::update::under_current_rules;
use super::{Cli, args};
use crate::diagnosis::report::{Report, Verdict};
use crate::file::Replay;
use crate::tools::blame::Tool;
use crate::tools::{ViewOptions, view_with};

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
    let replays = paths.iter().map(open).collect::<CliResult<Vec<Replay>>>()?;
    let mark =
        if args.rules.current_rules { ", under today's rules and not as recorded" } else { "" };
    let names: Vec<String> = short_names(&paths).into_iter().map(|name| name + mark).collect();
    let files: Vec<(&str, &Replay)> = names.iter().map(String::as_str).zip(&replays).collect();
    let game = cli.find_game(&replays[0].header().game);

    let both: Vec<String> = paths.iter().map(|path| path.display().to_string()).collect();
    let blame = |report: &mut Report, side: Option<usize>| {
        let invariants = game.is_some_and(|game| game.invariants().is_some());
        let (files, tool) = match side {
            None => (&paths[..], Tool::Bisect),
            Some(side) if report.checks.is_empty() => {
                (&paths[side..=side], Tool::Verify { invariants })
            }
            Some(side) => (&paths[side..=side], Tool::Audit),
        };
        let show = args::Show { paths: Vec::new(), blame: args.blame };
        complete(report, &show, &args::Ignore { paths: Vec::new() }, files, Runs::Of(tool));
    };
    let page = view_with(game, &files, ViewOptions { from: args.from, to: args.to }, blame)
        .about(Path::new(&both.join(" and ")))?;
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

/// Pages get passed around, so they name no more folders than it takes to tell two files apart.
fn short_names(paths: &[&Path]) -> Vec<String> {
    let tail = |path: &Path, parts: usize| {
        let skipped = path.iter().count().saturating_sub(parts);
        path.iter().skip(skipped).collect::<std::path::PathBuf>().display().to_string()
    };
    let same_name = matches!(paths, [left, right] if left.file_name() == right.file_name());
    paths.iter().map(|path| tail(path, 1 + usize::from(same_name))).collect()
}
