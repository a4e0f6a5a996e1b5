//! Watches a case for what it reaches, as closely as that is cheap beside playing.

use super::archive::{Archive, Reached};
use super::history::Spot;
use super::scanner::Scanner;
use super::tally::Tally;
use crate::error::Result;
use crate::game::{Findings, Pace};
use crate::simulation::outline::children;
use crate::simulation::{AnyGame, Goal, Node, Run};

/// A state of this many nodes is scanned half as often as a small one.
const NODES_PER_STRIDE: usize = 512;
/// A case goes on past its end for as long as it has had news within this many ticks.
const NEWS_TICKS: u32 = 8;

pub(super) struct Lookout<'a> {
    pub(super) scanner: Scanner<'a>,
    /// The outline of the state that was scanned last.
    pub(super) state: Vec<Node>,
    events: Vec<Node>,
    scanned_at: u32,
    has_had_events: bool,
    /// The ticks between scans with events, and with none. Little happens in a real-time tick.
    strides: [u32; 2],
    situations: Vec<&'static str>,
    goals: Vec<Goal>,
    records: Vec<Option<(i64, u32)>>,
}

impl<'a> Lookout<'a> {
    /// `spot` is where the case goes on from, unless it starts a match.
    pub(super) fn new(
        game: &dyn AnyGame,
        archive: &'a Archive,
        spot: Option<Spot>,
        run: &mut Run<'_>,
    ) -> Result<Self> {
        let goals = game.for_fuzzer().map_or(Vec::new(), |game| game.goals());
        let root = spot.map(|spot| archive.history.root_of(spot));
        let mut this = Self {
            scanner: Scanner::new(Tally::new(archive), root.map(|root| &root.first_values)),
            state: Vec::new(),
            events: Vec::new(),
            scanned_at: 0,
            has_had_events: false,
            strides: if game.pace() == Pace::Turns { [1, 4] } else { [2, 8] },
            situations: Vec::new(),
            records: vec![None; goals.len()],
            goals,
        };
        this.outline_state(run)?;
        let (tally, discount) = (&mut this.scanner.tally, archive.discount(root, this.state.len()));
        // The state that a case goes on from has been offered to the archive before.
        (tally.tick, tally.discount) = (run.tick(), if spot.is_some() { 0.0 } else { discount });
        this.scanner.state(&this.state);
        this.scanner.tally.discount = discount;
        Ok(this)
    }

    /// Looks at the tick that has just been checked.
    pub(super) fn look(&mut self, run: &mut Run<'_>, findings: &Findings) -> Result<()> {
        let tick = run.tick();
        self.scanner.tally.tick = tick;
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
        self.has_had_events |= has_events;
        // A game that reports no events may still change at any tick.
        let stride = self.strides[usize::from(!has_events && self.has_had_events)];
        if tick - self.scanned_at >= stride * (1 + self.state.len() / NODES_PER_STRIDE) as u32 {
            self.outline_state(run)?;
            self.scanner.state(&self.state);
        }
        children(&self.events).for_each(|event| self.scanner.event(event));
        if findings.situations().len() > self.situations.len() {
            // Both lists are in order.
            let mut known = std::mem::take(&mut self.situations).into_iter().peekable();
            self.situations.extend(findings.situations());
            for name in self.situations.iter().filter(|name| known.next_if_eq(*name).is_none()) {
                self.scanner.situation(name);
            }
        }
        Ok(())
    }

    /// Whether a case that is due to end has just reached something new.
    pub(super) fn has_recent_news(&self) -> bool {
        let tally = &self.scanner.tally;
        tally.tallied.last_news.is_some_and(|tick| tally.tick - tick < NEWS_TICKS)
    }

    /// What was reached. Nothing can be played from a tick after `last`.
    pub(super) fn finish(self, last: u32) -> Reached {
        let Scanner { tally, opening, .. } = self.scanner;
        Reached {
            tallied: tally.tallied,
            records: self.records,
            first_values: opening,
            nodes: self.state.len(),
            last,
            ..Reached::default()
        }
    }

    fn outline_state(&mut self, run: &mut Run<'_>) -> Result<()> {
        self.state.clear();
        self.scanned_at = run.tick();
        run.with(|live| live.for_fuzzer().map_or(Ok(()), |it| it.outline_state(&mut self.state)))
    }
}
