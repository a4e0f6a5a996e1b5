//! `balance`.

use std::collections::BTreeSet;
use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;

use super::console::{About, Console, Exit, progress_bar, quoted};
use super::{Cli, Done, args};
use crate::scenario::{Decimal, Expect, Source, Spanned, Terms, Variation};
use crate::{AnyGame, Error, Pace, Report};

const DEFAULT_SEEDS: u32 = 32;
const MILLION: u32 = 1_000_000;

#[derive(Serialize)]
struct Match {
    seed: u64,
    swapped: bool,
    winner: Option<String>,
    timed_out: bool,
    ticks: u32,
    survivors: u32,
}

/// A share of matches, kept as counts so that it is compared with a bound exactly.
#[derive(Clone, Copy)]
struct Rate(usize, usize);

impl Rate {
    fn of<'a>(
        matches: impl IntoIterator<Item = &'a Match>,
        counts: impl Fn(&Match) -> bool,
    ) -> Self {
        matches
            .into_iter()
            .fold(Self(0, 0), |Self(hits, all), one| Self(hits + usize::from(counts(one)), all + 1))
    }

    fn is_within(self, low: Decimal, high: Decimal) -> bool {
        let scaled = |bound: Decimal| bound.scaled(MILLION) * self.1 as i64;
        (scaled(low)..=scaled(high)).contains(&(self.0 as i64 * i64::from(MILLION)))
    }

    fn share(self) -> f64 {
        self.0 as f64 / self.1 as f64
    }
}

impl Serialize for Rate {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.share())
    }
}

impl std::fmt::Display for Rate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&format!("{:.1}%", 100.0 * self.share()))
    }
}

#[derive(Serialize)]
struct SideRow {
    side: String,
    win_rate: Rate,
    loss_rate: Rate,
    win_rate_as_written: Rate,
    win_rate_swapped: Rate,
    /// Means over the matches that it won.
    ticks_to_victory: Option<f64>,
    survivors: Option<f64>,
}

#[derive(Serialize)]
struct Table {
    scenario: String,
    seeds: u32,
    matches: usize,
    /// The side that `win_rate` and `loss_rate` are about.
    winner: String,
    win_rate: Rate,
    loss_rate: Rate,
    timeout_rate: Rate,
    draw_rate: Rate,
    sides: Vec<SideRow>,
    /// `None` without an `[expect]`.
    passed: Option<bool>,
    missed: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    results: Vec<Match>,
    /// The flags that record a match that went against the expectation.
    #[serde(skip)]
    example: Option<String>,
}

pub(super) fn run(cli: &Cli, console: &mut Console, args: &args::Balance) -> Done {
    let mut worst = Exit::Fine;
    for (index, path) in args.scenarios.iter().enumerate() {
        if index > 0 && !console.json {
            console.line("");
        }
        let exit =
            balance(cli, console, path, args).unwrap_or_else(|problem| console.problem(&problem));
        worst = worst.max(exit);
        console.flush();
    }
    Ok(worst)
}

fn balance(cli: &Cli, console: &mut Console, path: &Path, args: &args::Balance) -> Done {
    let (game, source) = cli.scenario(path)?;
    let mut terms = game.terms(&source).about(path)?;
    let subject = subject(&source, &terms).about(path)?;
    let wanted = terms.expect.as_ref().and_then(|expect| expect.seeds).map(|seeds| seeds.get());
    let seeds = args.seeds.or(wanted).unwrap_or(DEFAULT_SEEDS);
    if seeds > MILLION {
        return Err(Error::Invalid("`seeds` is past the limit of 1,000,000".to_owned()))
            .about(path);
    }

    let bar = progress_bar(2 * u64::from(seeds), source.name());
    let played = (0..2 * seeds).into_par_iter().with_max_len(1).map(|index| {
        let variation = Variation {
            seed: Some(terms.seed.wrapping_add((index / 2).into())),
            swap_sides: index % 2 == 1,
        };
        let played = play(game, &source, variation);
        bar.inc(1);
        played
    });
    let played: Vec<Result<Match, Box<Report>>> =
        played.collect::<crate::Result<_>>().about(path)?;
    bar.finish_and_clear();
    let matches = match played.into_iter().collect::<Result<Vec<Match>, _>>() {
        Ok(matches) => matches,
        Err(panicked) => return Ok(console.report(&panicked, &[path])),
    };

    if terms.sides.is_empty() {
        let winners: BTreeSet<String> =
            matches.iter().filter_map(|one| one.winner.clone()).collect();
        terms.sides = winners.into_iter().collect();
    }
    if terms.sides.is_empty() {
        return Err(Error::Invalid(
            "no match had a winner, so there is no balance to measure".to_owned(),
        ))
        .about(path);
    }

    let mut table = tabulate(&source, &terms, subject, seeds, matches);
    if !args.matches {
        table.results.clear();
    }
    let exit = if table.passed == Some(false) { Exit::Finding } else { Exit::Fine };
    if console.json {
        console.json_line(&table)
    } else {
        print(console, exit, &table, game.pace())
    }
    Ok(exit)
}

/// Checks `[expect]`, and gives the index of the side that it is about.
fn subject(source: &Source, terms: &Terms) -> crate::Result<usize> {
    if terms.sides.len() == 1 {
        return Err(Error::Invalid(
            "it has only one side, so there is no balance to measure".to_owned(),
        ));
    }
    let Some(expect) = &terms.expect else { return Ok(0) };
    let is_share = |rate: &Decimal| (Decimal::whole(0)..=Decimal::whole(1)).contains(rate);
    let is_range = |[low, high]: &[Decimal; 2]| is_share(low) && is_share(high) && low <= high;
    if let Some(range) = expect.win_rate.as_ref().filter(|range| !is_range(range.get_ref())) {
        return Err(source
            .error(range.span(), "`win_rate` is [low, high], in that order and each from 0 to 1")
            .into());
    }
    if let Some(rate) = expect.max_timeout_rate.as_ref().filter(|rate| !is_share(rate.get_ref())) {
        return Err(source.error(rate.span(), "`max_timeout_rate` is from 0 to 1").into());
    }
    let sides = terms.sides.iter().map(String::as_str);
    Ok(expect.winner.as_ref().map_or(Ok(0), |winner| source.choose("side", winner, sides))?)
}

fn flags(seed: u64, swapped: bool) -> String {
    format!("--seed {seed}{}", if swapped { " --swap-sides" } else { "" })
}

/// A match, or the report of its panic.
fn play(
    game: &dyn AnyGame,
    source: &Source,
    variation: Variation,
) -> crate::Result<Result<Match, Box<Report>>> {
    let (seed, swapped) = (variation.seed.unwrap_or_default(), variation.swap_sides);
    let played = game.play(source, variation)?;
    if let Some(panic) = played.panic {
        let report = Report::panicked(
            played.ticks + 1,
            &format!("the match with {}", flags(seed, swapped)),
            panic,
        );
        return Ok(Err(Box::new(
            report.then(format!("record {{file}} {} -o panic.replay", flags(seed, swapped))),
        )));
    }
    let lack = "reports no result: implement `Game::outcome` and `Game::is_over`".to_owned();
    let outcome =
        played.outcome.ok_or(Error::Unsupported { game: game.name().to_owned(), lack })?;
    let timed_out = !played.over && outcome.winner.is_none();
    Ok(Ok(Match {
        seed,
        swapped,
        winner: outcome.winner,
        timed_out,
        ticks: played.ticks,
        survivors: outcome.survivors,
    }))
}

fn tabulate(
    source: &Source,
    terms: &Terms,
    subject: usize,
    seeds: u32,
    matches: Vec<Match>,
) -> Table {
    let sides: Vec<SideRow> = terms.sides.iter().map(|side| side_row(side, &matches)).collect();
    let timeout_rate = Rate::of(&matches, |one| one.timed_out);
    let row = &sides[subject];
    let missed = terms.expect.as_ref().map(|expect| missed(expect, row, timeout_rate));
    let example =
        matches.iter().find(|one| one.winner.as_ref() != Some(&row.side)).or(matches.first());
    Table {
        scenario: source.name().to_owned(),
        seeds,
        matches: matches.len(),
        winner: row.side.clone(),
        win_rate: row.win_rate,
        loss_rate: row.loss_rate,
        timeout_rate,
        draw_rate: Rate::of(&matches, |one| !one.timed_out && one.winner.is_none()),
        passed: missed.as_ref().map(Vec::is_empty),
        missed: missed.unwrap_or_default(),
        example: example.map(|one| flags(one.seed, one.swapped)),
        sides,
        results: matches,
    }
}

fn side_row(side: &str, matches: &[Match]) -> SideRow {
    let won = |one: &Match| one.winner.as_deref() == Some(side);
    let mean = |value: fn(&Match) -> u32| {
        let values: Vec<f64> =
            matches.iter().filter(|one| won(one)).map(|one| value(one).into()).collect();
        (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
    };
    SideRow {
        side: side.to_owned(),
        win_rate: Rate::of(matches, won),
        loss_rate: Rate::of(matches, |one| one.winner.is_some() && !won(one)),
        win_rate_as_written: Rate::of(matches.iter().filter(|one| !one.swapped), won),
        win_rate_swapped: Rate::of(matches.iter().filter(|one| one.swapped), won),
        ticks_to_victory: mean(|one| one.ticks),
        survivors: mean(|one| one.survivors),
    }
}

fn missed(expect: &Expect, row: &SideRow, timeout_rate: Rate) -> Vec<String> {
    let mut missed = Vec::new();
    let percent = |rate: Decimal| format!("{}%", rate.scaled(MILLION) as f64 / 10_000.0);
    // A winner with no range is expected to win more often than not.
    let majority = expect.winner.as_ref().map(|_| [Decimal::HALF, Decimal::whole(1)]);
    if let Some([low, high]) = expect.win_rate.as_ref().map(Spanned::get_ref).copied().or(majority)
    {
        let rates = [
            (row.win_rate, ""),
            (row.win_rate_as_written, " as written"),
            (row.win_rate_swapped, " swapped"),
        ];
        for (rate, end) in rates.into_iter().take(if expect.from_either_end { 3 } else { 1 }) {
            if !rate.is_within(low, high) {
                missed.push(format!(
                    "{} wins {rate}{end}, expected {} to {}",
                    row.side,
                    percent(low),
                    percent(high)
                ));
            }
        }
    }
    if let Some(&most) = expect.max_timeout_rate.as_ref().map(Spanned::get_ref)
        && !timeout_rate.is_within(Decimal::whole(0), most)
    {
        missed.push(format!("{timeout_rate} time out, expected at most {}", percent(most)));
    }
    missed
}

fn print(console: &mut Console, exit: Exit, table: &Table, pace: Pace) {
    let result = match table.passed {
        Some(true) => "as expected".to_owned(),
        Some(false) => format!("missed: {}", table.missed.join("; ")),
        None => "it has no [expect]".to_owned(),
    };
    console.headline(exit, format!("{}: {result}", table.scenario));
    let width = table.sides.iter().map(|row| row.side.chars().count()).fold(4, usize::max);
    console.line(format!(
        "  {:<width$}     win    loss  timeout  as written  swapped  time to win  survivors",
        "side"
    ));
    for row in &table.sides {
        let time = row.ticks_to_victory.map_or("-".to_owned(), |ticks| match pace {
            Pace::TicksPerSecond(rate) => format!("{:.1} s", ticks / f64::from(rate)),
            Pace::Turns => format!("{ticks:.1} ticks"),
        });
        let survivors = row.survivors.map_or("-".to_owned(), |mean| format!("{mean:.1}"));
        console.line(format!(
            "  {:<width$}  {:>6}  {:>6}  {:>7}  {:>10}  {:>7}  {time:>11}  {survivors:>9}",
            row.side,
            row.win_rate,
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
    if let (Exit::Finding, Some(flags)) = (exit, &table.example) {
        console.next(&format!("record {} {flags} -o look.replay", quoted(&table.scenario)));
    }
}
