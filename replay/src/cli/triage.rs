//! `triage`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::console::{Console, Exit, counted, quoted};
use super::files::{find_replays, open_replay};
use super::problem::{About, CliResult};
use super::verify::{Verified, verify_all};
use super::{Cli, args, investigation};
use crate::diagnosis::report::{Report, Verdict};
use crate::tools::VerifyOptions;
use crate::tools::triage::{Group, Judged, group};

#[derive(Serialize)]
struct Line<'a> {
    verdict: Verdict,
    signature: &'a str,
    count: usize,
    example: String,
    summary: &'a str,
    files: Vec<String>,
}

pub(super) fn run(cli: &Cli, console: &mut Console, args: &args::Triage) -> CliResult {
    let options = VerifyOptions { invariants: args.invariants, ..VerifyOptions::default() };
    let (mut paths, mut files, mut worst) = (Vec::new(), BTreeMap::new(), Exit::Fine);
    for Verified { path, result, .. } in
        verify_all(cli, find_replays(&args.paths), &args.ignore, options)
    {
        match result {
            Ok(report) => drop(files.insert(paths.len(), Judged { report, peer: None })),
            Err(problem) => worst = worst.max(console.problem(&problem)),
        }
        paths.push(path);
    }
    for peers in matches(&paths, &files) {
        let sound: Vec<usize> =
            peers.iter().copied().filter(|it| files[it].report.is_clean()).collect();
        for (file, peer) in
            peers.iter().flat_map(|&file| sound.iter().map(move |&peer| (file, peer)))
        {
            let Some(judged) = files.get_mut(&file).filter(|it| it.peer.is_none() && file != peer)
            else {
                continue;
            };
            match compare(cli, args, [&paths[file], &paths[peer]], &judged.report) {
                Ok(report) => report
                    .into_iter()
                    .for_each(|report| *judged = Judged { report, peer: Some(peer) }),
                Err(problem) => worst = worst.max(console.problem(&problem)),
            }
        }
    }
    for group in group(&files) {
        worst = worst.max(Exit::of(&files[&group.example].report));
        print(console, &group, &files[&group.example], &paths);
    }
    Ok(worst)
}

/// The files of each match that has an id.
fn matches(paths: &[PathBuf], files: &BTreeMap<usize, Judged>) -> Vec<Vec<usize>> {
    let mut matches: BTreeMap<(String, String), Vec<usize>> = BTreeMap::new();
    for (&file, replay) in
        files.keys().filter_map(|file| Some((file, open_replay(&paths[*file]).ok()?)))
    {
        if let Some(id) = replay.header().match_id() {
            matches.entry((replay.header().game.clone(), id.to_owned())).or_default().push(file);
        }
    }
    matches.into_values().collect()
}

fn compare(
    cli: &Cli,
    args: &args::Triage,
    [file, peer]: [&Path; 2],
    alone: &Report,
) -> CliResult<Option<Report>> {
    let replays = [open_replay(file)?, open_replay(peer)?];
    investigation(&args.ignore)
        .with_peer(cli.game_of(&replays[0], file)?, replays.each_ref(), alone)
        .about(file)
}

fn print(console: &mut Console, group: &Group, example: &Judged, paths: &[PathBuf]) {
    let (Group { verdict, signature, .. }, report) = (group, &example.report);
    let (name, count) = (|&file: &usize| paths[file].display().to_string(), group.files.len());
    if console.json {
        let files = group.files.iter().map(name).collect();
        return console.json_line(&Line {
            verdict: *verdict,
            signature,
            count,
            example: name(&group.example),
            summary: &report.summary,
            files,
        });
    }
    let place = if signature.is_empty() { String::new() } else { format!(", {signature}") };
    console.headline(Exit::of(report), format!("{}: {verdict}{place}", counted(count, "file")));
    if !report.is_clean() {
        let files =
            [Some(group.example), example.peer].into_iter().flatten().map(|it| quoted(&name(&it)));
        let command = match (example.peer, &report.violation) {
            (Some(_), _) => "bisect",
            (None, Some(_)) => "verify --invariants",
            (None, None) => "verify",
        };
        console.line(format!("  such as {}: {}", name(&group.example), report.summary));
        console.line(format!(
            "  next: {}",
            console.command(&format!("{command} {}", Vec::from_iter(files).join(" ")))
        ));
        console.line("");
    }
}
