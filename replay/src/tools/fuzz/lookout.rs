//! Watches a case for what it reaches, as closely as that is cheap beside playing.

use super::archive::Reached;
use super::features::Scanner;
use crate::error::Result;
use crate::game::{Findings, Pace};
use crate::simulation::{AnyGame, Goal, Node, Run};

/// A state of this many nodes is scanned half as often as a small one, and counts as twice the cost.
const NODES_PER_COST: usize = 512;
/// A case goes on past its end for as long as it has had news within this many ticks.
const NEWS_TICKS: u32 = 12;

pub(super) struct Lookout<'a> {
    pub(super) scanner: Scanner<'a>,
    /// The outline of the state that was scanned last.
    pub(super) state: Vec<Node>,
    events: Vec<Node>,
    scanned_at: u32,
    /// The ticks between scans with events, and with none. Little happens in a real-time tick.
    strides: [u32; 2],
    /// The ticks without news after which the strides grow.
    patience: u32,
    situations: usize,
    goals: Vec<Goal>,
    records: Vec<Option<(i64, u32)>>,
}

impl<'a> Lookout<'a> {
    pub(super) fn new(game: &dyn AnyGame, scanner: Scanner<'a>, run: &mut Run<'_>) -> Result<Self> {
        let goals = game.for_fuzzer().map_or(Vec::new(), |game| game.goals());
        let mut this = Self {
            scanner,
            state: Vec::new(),
            events: Vec::new(),
            scanned_at: 0,
            strides: if game.pace() == Pace::Turns { [1, 2] } else { [2, 8] },
            patience: if game.pace() == Pace::Turns { u32::MAX } else { 32 },
            situations: 0,
            records: vec![None; goals.len()],
            goals,
        };
        (this.scanner.tick, this.scanner.last_news) = (run.tick(), run.tick());
        this.scan_state(run)?;
        Ok(this)
    }

    /// Looks at the tick that has just been checked.
    pub(super) fn look(&mut self, run: &mut Run<'_>, findings: &Findings) -> Result<()> {
        let tick = run.tick();
        self.scanner.tick = tick;
        self.events.clear();
        run.with(|live| {
            let Some(live) = live.for_fuzzer() else { return Ok(()) };
            for (index, (goal, record)) in self.goals.iter().zip(&mut self.records).enumerate() {
                let value = if goal.is_upward { live.measure(index) } else { !live.measure(index) };
                if record.is_none_or(|(best, _)| value > best) {
                    *record = Some((value, tick));
                }
            }
            // Events are never stored, so a game need not have made sure that they can be written.
            if live.outline_events(&mut self.events).is_err() {
                self.events.clear();
            }
            Ok(())
        })?;
        let has_events = self.events.len() > 1;
        // Where nothing is new, it looks less and less often.
        let dullness = (tick - self.scanner.last_news) / self.patience;
        let stride = self.cost() * self.strides[usize::from(!has_events)] * (1 + dullness.min(3));
        if tick - self.scanned_at >= stride {
            self.scan_state(run)?;
        }
        if has_events {
            self.scanner.events(&self.events);
        }
        if findings.situations().len() > self.situations {
            self.situations = findings.situations().len();
            findings.situations().for_each(|name| self.scanner.situation(name));
        }
        Ok(())
    }

    pub(super) fn has_recent_news(&self) -> bool {
        self.scanner.last_news > self.scanner.tick.saturating_sub(NEWS_TICKS)
    }

    /// What was reached, with no tick later than `last`.
    pub(super) fn finish(mut self, last: u32) -> Reached {
        let cost = self.cost();
        self.scanner.reached.iter_mut().for_each(|(_, tick)| *tick = last.min(*tick));
        self.records.iter_mut().flatten().for_each(|(_, tick)| *tick = last.min(*tick));
        let Scanner { reached: features, gauges, opening, .. } = self.scanner;
        let risen = gauges.iter().filter(|(_, gauge)| gauge.peak > 0);
        let peaks = risen.map(|(key, it)| (*key, it.peak, last.min(it.peak_tick)));
        let (peaks, records) = (peaks.collect(), self.records);
        Reached { features, peaks, records, opening, answers: Vec::new(), cost }
    }

    fn cost(&self) -> u32 {
        1 + (self.state.len() / NODES_PER_COST) as u32
    }

    fn scan_state(&mut self, run: &mut Run<'_>) -> Result<()> {
        self.state.clear();
        run.with(|live| live.for_fuzzer().map_or(Ok(()), |it| it.outline_state(&mut self.state)))?;
        self.scanned_at = run.tick();
        self.scanner.state(&self.state);
        Ok(())
    }
}
