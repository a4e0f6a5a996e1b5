//! Plays a scenario and records it.

use std::fs::File;
use std::io::Write;
use std::iter::Peekable;

pub(crate) use super::recorded_run::Played;
use super::recorded_run::{drive, start_plan};
use crate::encoding::{Packed, Packer};
use crate::error::{Error, Result, ScenarioError};
use crate::record::RecordOptions;
use crate::scenario::{CommandLines, Source, Variation};
use crate::simulation::{AnyGame, AnyScenario, Run, guard, require_scenarios};

/// The commands of one tick are held in memory, and a block of the file takes no more than this.
const MAX_TICK_BYTES: usize = 256 << 20;

/// Where a recording goes.
pub(crate) trait Sink: Write {
    /// The file that has been written to, if that outlasts a crash.
    fn lasting_file(&self) -> Option<&File>;
}

/// What `record` was asked for.
#[derive(Clone)]
pub(crate) struct Job<'a> {
    pub(crate) game: &'a dyn AnyGame,
    pub(crate) source: &'a Source,
    pub(crate) variation: Variation,
    pub(crate) ticks: Option<u32>,
    pub(crate) options: RecordOptions,
}

/// How many commands a file had, and how many of them came after the end of the match.
#[derive(Clone, Copy, Default)]
pub(crate) struct CommandCounts {
    pub(crate) given: usize,
    pub(crate) unplayed: usize,
}

impl Job<'_> {
    /// Plays the scenario's bots and orders.
    pub(crate) fn record(&self, sink: &mut dyn Sink) -> Result<Played> {
        self.record_with(sink, drive)
    }

    /// Plays `lines` instead. With `sort`, they are first all read and put in order. Without, each
    /// is read when it is due, and `None` means that one came too late.
    pub(crate) fn record_commands(
        &self,
        lines: CommandLines<'_>,
        sort: bool,
        sink: &mut dyn Sink,
    ) -> Result<Option<(Played, CommandCounts)>> {
        let scenarios = require_scenarios(self.game)?;
        let mut packer = Packer::new("commands");
        let read =
            lines.lines().map(|line| guard(0, || scenarios.read_command(&line?, &mut packer)));
        let commands: Box<dyn Iterator<Item = Result<(u32, Packed)>>> = match sort {
            true => Box::new(sorted(read.collect::<Result<_>>()?).map(Ok)),
            false => Box::new(read),
        };
        let mut feed = Feed { commands: commands.peekable(), is_late: false, given: 0 };
        let played = self.record_with(sink, |run| feed.take(run.tick() + 1))?;
        let mut counts = CommandCounts { given: feed.given, unplayed: 0 };
        for command in feed.commands.by_ref().take_while(|_| !feed.is_late) {
            if command?.0 <= played.ticks + u32::from(played.panic.is_some()) {
                return Ok(None);
            }
            (counts.given, counts.unplayed) = (counts.given + 1, counts.unplayed + 1);
        }
        Ok((!feed.is_late).then_some((played, counts)))
    }

    fn record_with(
        &self,
        sink: &mut dyn Sink,
        next: impl FnMut(&mut Run<'_>) -> Result<Option<Packed>>,
    ) -> Result<Played> {
        let plan = load(self.game, self.source, self.variation)?.plan;
        let mut run = start_plan(self.game, &*plan, self.options.clone(), sink)?;
        run.keep_journal(|sink| sink.lasting_file())?;
        run.play(self.ticks.unwrap_or(plan.ticks()), next)
    }
}

/// Lines of one tick keep their order, so the last of them has the shape that covers the rest.
fn sorted(mut commands: Vec<(u32, Packed)>) -> impl Iterator<Item = (u32, Packed)> {
    commands.sort_by_key(|(tick, _)| *tick);
    commands.into_iter()
}

struct Feed<I: Iterator> {
    commands: Peekable<I>,
    is_late: bool,
    given: usize,
}

impl<I: Iterator<Item = Result<(u32, Packed)>>> Feed<I> {
    fn take(&mut self, tick: u32) -> Result<Option<Packed>> {
        let (mut lists, mut bytes) = (Vec::new(), 0);
        let is_due =
            |line: &Result<(u32, Packed)>| !line.as_ref().is_ok_and(|(due, _)| *due > tick);
        while !self.is_late
            && let Some(line) = self.commands.next_if(is_due)
        {
            let (due, list) = line?;
            bytes += size_of::<Packed>() + list.bytes().len();
            if bytes > MAX_TICK_BYTES {
                return Err(Error::PastLimit {
                    what: "one tick's list of commands",
                    limit: "256 MiB",
                });
            }
            self.is_late = due < tick;
            lists.push(list);
        }
        self.given += lists.len();
        lists.last().map_or(Ok(None), |last| Packed::join(&lists, &last.shape))
    }
}

pub(crate) fn load<'a>(
    game: &'a dyn AnyGame,
    source: &Source,
    variation: Variation,
) -> Result<AnyScenario<'a>> {
    guard(0, || require_scenarios(game)?.load(source, variation))
}

/// The scenario's orders that come after `last_tick`, each as a message with its place.
pub(crate) fn late_orders(
    game: &dyn AnyGame,
    source: &Source,
    last_tick: u32,
) -> Result<Vec<ScenarioError>> {
    const LISTED: usize = 5;
    let mut late = guard(0, || require_scenarios(game)?.order_ticks(source))?;
    late.retain(|tick| *tick.get_ref() > last_tick);
    let listed = late.iter().take(LISTED).enumerate().map(|(nth, tick)| {
        let more = match late.len() - nth - 1 {
            more @ 1.. if nth + 1 == LISTED => format!(", nor were {more} more"),
            _ => String::new(),
        };
        source.error(
            tick.span(),
            format!("this order for tick {} was not played{more}", tick.get_ref()),
        )
    });
    Ok(listed.collect())
}

/// Whether two variations give the same setup and, for up to `ticks` ticks, the same commands.
pub(crate) fn is_same_match(
    game: &dyn AnyGame,
    source: &Source,
    variations: [Variation; 2],
    ticks: u32,
) -> Result<bool> {
    let plans = [load(game, source, variations[0])?.plan, load(game, source, variations[1])?.plan];
    if plans[0].setup()?.bytes() != plans[1].setup()?.bytes() {
        return Ok(false);
    }
    let hashes = plans.each_ref().map(|plan| {
        let run =
            start_plan(game, &**plan, RecordOptions::new().keyframe_every(0), std::io::sink());
        run?.play(ticks, drive).map(|played| played.hash)
    });
    let [first, second] = hashes;
    Ok(first? == second?)
}
