//! `shrink`.

use std::ops::ControlFlow;

use super::console::{Console, Exit, spinner};
use super::files::open_replay;
use super::finds::{Explainer, describe, print_find};
use super::output::{Content, Output};
use super::problem::{About, CliResult, Problem};
use super::{Cli, args, interrupts};
use crate::tools::fuzz::shrink::Shrinker;

pub(super) fn run(cli: &Cli, console: &mut Console, args: &args::Shrink) -> CliResult {
    let (replay, supervision) = (open_replay(&args.file)?, cli.supervision());
    let output = Output::of(&args.output, Content::Replay, &[&args.file])?;
    let game = cli.game_of(&replay, &args.file)?;
    if supervision.may_restart() {
        interrupts::defer();
    }
    let bar = spinner("shrinking");
    let progress = |size| {
        bar.set_message(format!("{}; Ctrl-C keeps that", describe(size)));
        if interrupts::has_come() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let mut shrinker = Shrinker::new(supervision);
    shrinker.progress = &progress;
    let shrunk = shrinker.shrink_replay(game, &replay).about(&args.file)?;
    bar.finish_and_clear();
    let passes = "its commands break no invariant and cause no panic, desync, hang or crash in this \
                  build, so there is nothing to shrink";
    let shrunk = shrunk.ok_or(Problem::at(&args.file, passes))?;
    // Explaining may end this process, and the next must not find the file already there.
    let bytes = shrunk.replay.clone();
    let find = Explainer { game, supervision, other_build: None }
        .explain(shrunk, args.output.path.clone());
    output.write_whole(&bytes)?;
    print_find(console, &find?);
    Ok(Exit::Fine)
}
