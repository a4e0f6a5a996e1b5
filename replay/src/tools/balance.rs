//! Win rates over many seeds, and whether they are evidence against what a scenario expects.

use std::collections::BTreeSet;
use std::ops::Range;

use rayon::prelude::*;
use serde::Serialize;

use super::rate::Rate;
use super::record::{is_same_match, load};
use super::recorded_run::drive;
use crate::diagnosis::report::Report;
use crate::error::{Error, Result};
use crate::scenario::{Decimal, Expect, Source, Spanned, Variation};
use crate::simulation::{AnyGame, AnyScenario, Run};

const DEFAULT_SEEDS: u32 = 32;
const MAX_SEEDS: u32 = 1_000_000;
/// While a rate is undecided the seeds are doubled, up to this many times the first number.
const MOST_GROWTH: u32 = 64;

#[derive(Serialize)]
pub(crate) struct MatchResult {
    pub(crate) seed: u64,
    pub(crate) swapped: bool,
    pub(crate) winner: Option<String>,
    pub(crate) timed_out: bool,
    pub(crate) ticks: u32,
    survivors: u32,
}

#[derive(Serialize)]
pub(crate) struct SideRow {
    pub(crate) side: String,
    pub(crate) win_rate: Rate,
    pub(crate) win_rate_interval: [f64; 2],
    pub(crate) loss_rate: Rate,
    pub(crate) win_rate_as_written: Rate,
    pub(crate) win_rate_swapped: Rate,
    /// Means over the matches that it won.
    pub(crate) ticks_to_victory: Option<f64>,
    pub(crate) survivors: Option<f64>,
}

#[derive(Serialize)]
pub(crate) struct Table {
    pub(crate) scenario: String,
    pub(crate) seeds: u32,
    matches: usize,
    /// The side that `win_rate` and `loss_rate` are about.
    pub(crate) winner: String,
    win_rate: Rate,
    win_rate_interval: [f64; 2],
    loss_rate: Rate,
    pub(crate) timeout_rate: Rate,
    pub(crate) draw_rate: Rate,
    pub(crate) sides: Vec<SideRow>,
    /// `None` without an `[expect]`, or if a rate is undecided.
    pub(crate) passed: Option<bool>,
    pub(crate) missed: Vec<String>,
    /// Rates that are outside their range, though their intervals reach into it.
    pub(crate) undecided: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) results: Vec<MatchResult>,
    #[serde(skip)]
    pub(crate) length_ticks: u32,
    /// Whether the game makes the same match of every seed, and from both ends.
    #[serde(skip)]
    pub(crate) ignores: [bool; 2],
}

/// Is told how many more matches are to be played, and 0 as each one ends.
pub(crate) type Progress<'a> = &'a (dyn Fn(u64) + Sync);

/// The table, or the report of a match that panics. `fixed_seeds` rules out playing more.
pub(crate) fn balance(
    game: &dyn AnyGame,
    source: &Source,
    fixed_seeds: Option<u32>,
    progress: Progress<'_>,
) -> Result<Result<Table, Box<Report>>> {
    let AnyScenario { plan, seed, sides, expect } = load(game, source, Variation::default())?;
    let subject = subject(source, &sides, expect.as_ref())?;
    let wanted = expect.as_ref().and_then(|expect| expect.seeds).map(|seeds| seeds.get());
    let mut seeds = fixed_seeds.or(wanted).unwrap_or(DEFAULT_SEEDS);
    if seeds > MAX_SEEDS {
        return Err(Error::PastLimit { what: "`seeds`", limit: "1,000,000" });
    }
    let most_seeds = fixed_seeds.unwrap_or((seeds * MOST_GROWTH).min(MAX_SEEDS));
    let mut matches = Vec::new();
    loop {
        match play_all(game, source, seed, matches.len() as u32..2 * seeds, progress)? {
            Ok(more) => matches.extend(more),
            Err(panicked) => return Ok(Err(panicked)),
        }
        let ignores = ignored_variations(game, source, &matches, plan.ticks())?;
        let mut table = tabulate(source, &sides, subject, matches, ignores[0])?;
        (table.length_ticks, table.ignores) = (plan.ticks(), ignores);
        expect.iter().for_each(|expect| table.judge(expect, subject));
        if table.undecided.is_empty() || !table.missed.is_empty() || seeds == most_seeds {
            return Ok(Ok(table));
        }
        (matches, seeds) = (table.results, (2 * seeds).min(most_seeds));
    }
}

/// Checks `[expect]`, and gives the index of the side that it is about.
fn subject(source: &Source, sides: &[String], expect: Option<&Expect>) -> Result<usize> {
    if sides.len() == 1 {
        return Err(Error::NothingToCheck { reason: "it has only one side".to_owned() });
    }
    let Some(expect) = expect else { return Ok(0) };
    let is_share = |rate: &Decimal| (Decimal::whole(0)..=Decimal::whole(1)).contains(rate);
    let is_range = |[low, high]: &[Decimal; 2]| is_share(low) && is_share(high) && low <= high;
    if let Some(range) = expect.win_rate.as_ref().filter(|range| !is_range(range.get_ref())) {
        let cause = "`win_rate` is [low, high], in that order and each from 0 to 1";
        return Err(source.error(range.span(), cause).into());
    }
    if let Some(rate) = expect.max_timeout_rate.as_ref().filter(|rate| !is_share(rate.get_ref())) {
        return Err(source.error(rate.span(), "`max_timeout_rate` is from 0 to 1").into());
    }
    let sides = sides.iter().map(String::as_str);
    Ok(expect.winner.as_ref().map_or(Ok(0), |winner| source.choose("side", winner, sides))?)
}

/// The flags that make `record` play one of the matches.
pub(crate) fn flags(seed: u64, swapped: bool) -> String {
    format!("--seed {seed}{}", if swapped { " --swap-sides" } else { "" })
}

/// Each seed has two matches, and the second is swapped.
fn play_all(
    game: &dyn AnyGame,
    source: &Source,
    first_seed: u64,
    matches: Range<u32>,
    progress: Progress<'_>,
) -> Result<Result<Vec<MatchResult>, Box<Report>>> {
    progress(matches.len() as u64);
    let played = matches.into_par_iter().with_max_len(1).map(|index| {
        let (seed, swapped) = (first_seed.wrapping_add((index / 2).into()), index % 2 == 1);
        let played = play(game, source, seed, swapped);
        progress(0);
        let Err(Error::Panicked { tick, panic }) = played else { return played.map(Ok) };
        let flags = flags(seed, swapped);
        let report = Report::panicked(tick, &format!("the match with {flags}"), panic);
        Ok(Err(Box::new(report.then(format!("record {{file}} {flags} -o panic.replay")))))
    });
    Ok(played.collect::<Result<Vec<_>>>()?.into_iter().collect())
}

fn play(game: &dyn AnyGame, source: &Source, seed: u64, swapped: bool) -> Result<MatchResult> {
    let plan = load(game, source, Variation { seed: Some(seed), swap_sides: swapped })?.plan;
    let mut run = Run::of_plan(&*plan)?;
    while run.tick() < plan.ticks() && !run.ask(|live| live.is_over())? {
        let commands = drive(&mut run)?;
        run.step(commands.as_ref(), None)?;
    }
    let lack = "reports no result: implement `Game::outcome` and `Game::is_over`".to_owned();
    let outcome = run.with(|live| live.outcome())?;
    let outcome = outcome.ok_or(Error::Unsupported { game: game.name().to_owned(), lack })?;
    let timed_out = !run.ask(|live| live.is_over())? && outcome.winner.is_none();
    let (ticks, survivors) = (run.tick(), outcome.survivors);
    Ok(MatchResult { seed, swapped, winner: outcome.winner, timed_out, ticks, survivors })
}

/// Whether the seed and the swap do nothing. Any two results that differ show that they do.
fn ignored_variations(
    game: &dyn AnyGame,
    source: &Source,
    matches: &[MatchResult],
    ticks: u32,
) -> Result<[bool; 2]> {
    let is_alike = |a: &MatchResult, b: &MatchResult| {
        (&a.winner, a.ticks, a.survivors) == (&b.winner, b.ticks, b.survivors)
    };
    let first = Variation { seed: Some(matches[0].seed), swap_sides: false };
    let is_same = |other| is_same_match(game, source, [first, other], ticks);
    let next_seed = Variation { seed: Some(matches[0].seed.wrapping_add(1)), ..first };
    Ok([
        matches.iter().zip(&matches[2..]).all(|(a, b)| is_alike(a, b)) && is_same(next_seed)?,
        matches.chunks(2).all(|ends| is_alike(&ends[0], &ends[1]))
            && is_same(Variation { swap_sides: true, ..first })?,
    ])
}

fn tabulate(
    source: &Source,
    sides: &[String],
    subject: usize,
    matches: Vec<MatchResult>,
    is_exact: bool,
) -> Result<Table> {
    let seeds = matches.len() as u32 / 2;
    let rate = |among: &dyn Fn(&MatchResult) -> bool, counts: &dyn Fn(&MatchResult) -> bool| {
        let all: Vec<&MatchResult> = matches.iter().filter(|one| among(one)).collect();
        Rate {
            hits: all.iter().filter(|one| counts(one)).count(),
            all: all.len(),
            seeds: (!is_exact).then_some(seeds),
        }
    };
    let row = |side: &String| {
        let won = |one: &MatchResult| one.winner.as_ref() == Some(side);
        let mean = |value: fn(&MatchResult) -> u32| {
            let values: Vec<f64> =
                matches.iter().filter(|one| won(one)).map(|one| value(one).into()).collect();
            (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
        };
        SideRow {
            side: side.clone(),
            win_rate: rate(&|_| true, &won),
            win_rate_interval: rate(&|_| true, &won).interval(),
            loss_rate: rate(&|_| true, &|one| one.winner.is_some() && !won(one)),
            win_rate_as_written: rate(&|one| !one.swapped, &won),
            win_rate_swapped: rate(&|one| one.swapped, &won),
            ticks_to_victory: mean(|one| one.ticks),
            survivors: mean(|one| one.survivors),
        }
    };
    let winners: BTreeSet<&String> = matches.iter().filter_map(|one| one.winner.as_ref()).collect();
    let sides: Vec<SideRow> = match sides {
        [] => winners.into_iter().map(row).collect(),
        _ => sides.iter().map(row).collect(),
    };
    let no_winner = Error::NothingToCheck { reason: "no match had a winner".to_owned() };
    let about = sides.get(subject).ok_or(no_winner)?;
    Ok(Table {
        scenario: source.name().to_owned(),
        seeds,
        matches: matches.len(),
        winner: about.side.clone(),
        win_rate: about.win_rate,
        win_rate_interval: about.win_rate_interval,
        loss_rate: about.loss_rate,
        timeout_rate: rate(&|_| true, &|one| one.timed_out),
        draw_rate: rate(&|_| true, &|one| !one.timed_out && one.winner.is_none()),
        passed: None,
        missed: Vec::new(),
        undecided: Vec::new(),
        length_ticks: 0,
        ignores: [false; 2],
        sides,
        results: matches,
    })
}

impl Table {
    fn judge(&mut self, expect: &Expect, subject: usize) {
        let row = &self.sides[subject];
        // A winner with no range is expected to win more often than not.
        let majority = expect.winner.as_ref().map(|_| [Decimal::HALF, Decimal::whole(1)]);
        let wins = expect.win_rate.as_ref().map(Spanned::get_ref).copied().or(majority);
        let ends = wins.filter(|_| expect.from_either_end);
        let timeouts =
            expect.max_timeout_rate.as_ref().map(|most| [Decimal::whole(0), *most.get_ref()]);
        let percent = |share: Decimal| share.scaled(1_000_000) as f64 / 10_000.0;
        for (rate, range, what) in [
            (row.win_rate, wins, format!("{} wins {}", row.side, row.win_rate)),
            (
                row.win_rate_as_written,
                ends,
                format!("{} wins {} as written", row.side, row.win_rate_as_written),
            ),
            (
                row.win_rate_swapped,
                ends,
                format!("{} wins {} swapped", row.side, row.win_rate_swapped),
            ),
            (self.timeout_rate, timeouts, format!("{} time out", self.timeout_rate)),
        ] {
            let Some([low, high]) = range.filter(|&range| !rate.is_within(range)) else { continue };
            let list = if rate.may_be_within([low, high]) {
                &mut self.undecided
            } else {
                &mut self.missed
            };
            list.push(format!(
                "{what} ({}), expected {}% to {}%",
                rate.interval_text(),
                percent(low),
                percent(high)
            ));
        }
        self.passed = (self.undecided.is_empty() || !self.missed.is_empty())
            .then_some(self.missed.is_empty());
    }
}
