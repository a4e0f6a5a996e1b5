//! `blame`, and `--blame` on other commands.

use std::path::Path;

use super::console::{Console, Exit};
use super::files::open_replay;
use super::problem::{About, CliResult, Problem};
use super::{Cli, args};
use crate::diagnosis::report::{Report, Verdict};
use crate::tools::blame::{Request, Tool, add_to, subject, trace, trace_other_build};
use crate::tools::inspect::state_at;
use crate::tools::update::record_again;

pub(super) fn run(cli: &Cli, console: &mut Console, args: &args::Blame) -> CliResult {
    let (file, tick) = (args.file.as_path(), args.tick);
    let replay = open_replay(file)?;
    let game = cli.game_of(&replay, file)?;
    replay.require_tick(tick).about(file)?;
    if tick == replay.start_tick() {
        return Err(Problem::at(
            file,
            format!("tick {tick} is where it starts, so no step wrote it"),
        ));
    }
    let again = tempfile::NamedTempFile::new().about(file)?;
    let played = if args.rules.current_rules {
        std::fs::write(&again, record_again(game, &replay).about(file)?.bytes)
            .about(again.path())?;
        again.path()
    } else {
        state_at(game, &replay, tick).about(file).map(|_| file)?
    };
    let request = Request {
        files: vec![played.to_owned()],
        path: args.path.to_string(),
        tick,
        tool: None,
        is_unsteady: false,
        ignore: Vec::new(),
    };
    let traced = trace(&request).about(file)?.swap_remove(0);
    if console.json {
        console.json_line(&traced);
        return Ok(Exit::Fine);
    }
    console.headline(
        Exit::Fine,
        format!("in tick {tick}, {} goes from {} to {}", traced.path, traced.old, traced.new),
    );
    for write in &traced.writes {
        console.line("");
        write.lines("").into_iter().for_each(|(_, line)| console.line(format!("  {line}")));
    }
    match (traced.note, traced.writes.is_empty()) {
        (Some(note), _) => console.line(format!("  {note}")),
        (None, true) => console.line("  No write changes it."),
        (None, false) => {}
    }
    Ok(Exit::Fine)
}

/// What made the two results of a report.
pub(super) enum Runs<'a> {
    Of(Tool),
    Against(&'a str),
}

/// Does what `--show` and `--blame` ask of a report on these files.
pub(super) fn complete(
    report: &mut Report,
    show: &args::Show,
    ignore: &args::Ignore,
    files: &[&Path],
    runs: Runs<'_>,
) {
    report.show_only(&show.paths);
    if !show.blame || report.is_clean() {
        return;
    }
    let traced = subject(report).and_then(|(tick, path)| {
        let (ignore, tool) = (
            ignore.paths.iter().map(ToString::to_string).collect(),
            if let Runs::Of(tool) = runs { Some(tool) } else { None },
        );
        let request = Request {
            files: files.iter().map(|it| it.to_path_buf()).collect(),
            path,
            tick,
            tool,
            is_unsteady: tool.is_some() && report.verdict == Verdict::Nondeterministic,
            ignore,
        };
        let mut traced = trace(&request)?;
        if let Runs::Against(command) = runs {
            traced.push(trace_other_build(command, files[0], &request.path, tick)?);
        }
        Ok(traced)
    });
    add_to(report, traced, matches!(runs, Runs::Against(_)));
}
