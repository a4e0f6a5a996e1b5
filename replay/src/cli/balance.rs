//! `balance`.

use std::path::Path;

use super::console::{Console, Exit, counted, progress_bar, quoted};
use super::problem::{About, CliResult};
use super::record::changes_nothing;
use super::{Cli, args};
use crate::game::Pace;
use crate::tools::balance::{Table, balance, flags};
use crate::tools::record::late_orders;

pub(super) fn run(cli: &Cli, console: &mut Console, args: &args::Balance) -> CliResult {
    let mut worst = Exit::Fine;
    for (index, path) in args.scenarios.iter().enumerate() {
        if index > 0 && !console.json {
            console.line("");
        }
        let exit = run_one(cli, console, path, args).unwrap_or_else(|it| console.problem(&it));
        worst = worst.max(exit);
        console.flush();
    }
    Ok(worst)
}

fn run_one(cli: &Cli, console: &mut Console, path: &Path, args: &args::Balance) -> CliResult {
    let (game, source) = cli.scenario(path)?;
    let bar = progress_bar(0, source.name());
    let table = balance(game, &source, args.seeds, &|more| {
        if more > 0 { bar.inc_length(more) } else { bar.inc(1) }
    });
    bar.finish_and_clear();
    let mut table = match table.about(path)? {
        Ok(table) => table,
        Err(panicked) => return Ok(console.report(&panicked, &[path])),
    };
    for order in late_orders(game, &source, table.length_ticks).about(path)? {
        console.remark("warning", format!("{order}: a match ends by tick {}", table.length_ticks));
    }
    let ignored = ["the seed", "swapping the sides"].into_iter().zip(table.ignores);
    for (what, _) in ignored.filter(|(_, is_ignored)| *is_ignored) {
        console.remark("warning", changes_nothing(what, game.name()));
    }

    let exit = match (table.passed, table.undecided.is_empty()) {
        (Some(false), _) => Exit::Finding,
        (_, false) => Exit::CouldNotRun,
        (_, true) => Exit::Fine,
    };
    let against = table.results.iter().find(|one| one.winner.as_ref() != Some(&table.winner));
    let example = against.or(table.results.first()).map(|one| flags(one.seed, one.swapped));
    if !args.matches {
        table.results.clear();
    }
    if console.json {
        console.json_line(&table);
        return Ok(exit);
    }
    print(console, exit, &table, game.pace());
    if let (Exit::Finding, Some(flags)) = (exit, example) {
        console.next(&format!("record {} {flags} -o look.replay", quoted(&table.scenario)));
    }
    Ok(exit)
}

fn print(console: &mut Console, exit: Exit, table: &Table, pace: Pace) {
    let result = match table.passed {
        Some(true) => "as expected".to_owned(),
        Some(false) => format!("missed: {}", table.missed.join("; ")),
        None if table.undecided.is_empty() => "it has no [expect]".to_owned(),
        None => {
            let verb = if table.seeds == 1 { "is" } else { "are" };
            format!(
                "{} {verb} too few to tell: {}",
                counted(table.seeds, "seed"),
                table.undecided.join("; ")
            )
        }
    };
    console.headline(exit, format!("{}: {result}", table.scenario));
    let width = table.sides.iter().map(|row| row.side.chars().count()).fold(4, usize::max);
    console.line(format!(
        "  {:<width$}     win     95% interval    loss  timeout  as written  swapped  time to win  survivors",
        "side"
    ));
    for row in &table.sides {
        let time = row.ticks_to_victory.map_or("-".to_owned(), |ticks| match pace {
            Pace::TicksPerSecond(rate) => format!("{:.1} s", ticks / f64::from(rate)),
            Pace::Turns => format!("{ticks:.1} ticks"),
        });
        let survivors = row.survivors.map_or("-".to_owned(), |mean| format!("{mean:.1}"));
        console.line(format!(
            "  {:<width$}  {:>6}  {:>15}  {:>6}  {:>7}  {:>10}  {:>7}  {time:>11}  {survivors:>9}",
            row.side,
            row.win_rate,
            row.win_rate.interval_text(),
            row.loss_rate,
            table.timeout_rate,
            row.win_rate_as_written,
            row.win_rate_swapped
        ));
    }
    console
        .line(format!("  {} seeds, each from both ends; {} drawn", table.seeds, table.draw_rate));
    for one in &table.results {
        let result =
            one.winner.as_deref().unwrap_or(if one.timed_out { "(timeout)" } else { "(draw)" });
        console.line(format!(
            "  {:<26} {result} after {} ticks",
            flags(one.seed, one.swapped),
            one.ticks
        ));
    }
}
