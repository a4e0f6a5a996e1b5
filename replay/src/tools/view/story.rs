//! Keeps the log's lines within a budget. `page/story.js` reads them.
//!
//! A log with random holes would mislead. So when it grows too long, a whole topic is given up
//! outside the ticks that were asked for, and the page says which.

use serde::Serialize;

use super::track::Deflated;
use crate::game::{Log, Topic};

/// For all of a page's replays, beside the ticks that are all kept. The page holds every line
/// in memory, and searches them at each key.
const BUDGET: Size = Size { lines: 300_000, deflated_bytes: 1_500_000 };
const BLOCK_BYTES: usize = 256 << 10;

#[derive(Clone, Copy, Default)]
struct Size {
    lines: usize,
    deflated_bytes: usize,
}

/// Lines as JSON: a tick, a place within it, the words, and the rows that it is by and on.
#[derive(Default)]
struct Lines {
    blocks: Vec<Deflated>,
    open: Vec<u8>,
    size: Size,
}

impl Lines {
    fn push(&mut self, line: &impl Serialize) {
        self.open.push(if self.open.is_empty() { b'[' } else { b',' });
        serde_json::to_writer(&mut self.open, line).expect("texts are valid JSON");
        self.size.lines += 1;
        if self.open.len() >= BLOCK_BYTES {
            self.close();
        }
    }

    fn close(&mut self) {
        if !self.open.is_empty() {
            self.open.push(b']');
            let block = Deflated::new(&std::mem::take(&mut self.open));
            self.size.deflated_bytes += block.size();
            self.blocks.push(block);
        }
    }
}

#[derive(Default)]
struct Shelf {
    /// Of the ticks that are all kept.
    dense: Lines,
    /// Of the others, until they are given up.
    rest: Lines,
    is_given_up: bool,
}

#[derive(Default)]
pub(super) struct Story {
    pub(super) log: Log,
    shelves: [Shelf; Topic::ALL.len()],
    /// How many replays share the budget.
    sharers: usize,
}

/// One topic's part of the page's data.
#[derive(Serialize)]
pub(super) struct StoredTopic {
    topic: Topic,
    /// Whether it has the lines of every tick that was played.
    whole: bool,
    blocks: Vec<Deflated>,
}

impl Story {
    pub(super) fn new(sharers: usize) -> Self {
        Self { sharers, ..Self::default() }
    }

    /// Readies the log for a tick.
    pub(super) fn begin(&mut self, dense: bool) {
        self.log.lines.clear();
        self.log.muted = self.shelves.each_ref().map(|shelf| shelf.is_given_up && !dense);
    }

    /// Keeps what the log was told of `tick`. Commands that it has no words for are shown as
    /// `commands` has them.
    pub(super) fn keep(&mut self, tick: u32, commands: &[String], dense: bool) {
        let told = self.log.lines.iter().filter(|line| line.topic == Topic::Command).count();
        let (events, untold) = (self.log.lines.len(), commands.len().saturating_sub(told));
        for _ in 0..untold {
            self.log.say(Topic::Command, "");
        }
        if told == 0 {
            self.log.lines.rotate_left(events);
        }
        let mut commands = commands.iter();
        for (nth, line) in self.log.lines.iter().enumerate() {
            let plain = (line.topic == Topic::Command).then(|| commands.next()).flatten();
            let text = plain.filter(|_| line.text.is_empty()).unwrap_or(&line.text);
            let shelf = &mut self.shelves[line.topic as usize];
            if dense || !shelf.is_given_up {
                let lines = if dense { &mut shelf.dense } else { &mut shelf.rest };
                lines.push(&(tick, nth, text, &line.by, &line.on));
            }
        }
        if !self.log.lines.is_empty() {
            self.keep_within(|size| size.lines);
            self.keep_within(|size| size.deflated_bytes);
        }
    }

    /// Gives up the last topic of those that take their share of the budget, if it is spent.
    fn keep_within(&mut self, measure: fn(Size) -> usize) {
        let budget = measure(BUDGET) / self.sharers;
        while self.shelves.iter().map(|shelf| measure(shelf.rest.size)).sum::<usize>() > budget {
            let is_large =
                |shelf: &&mut Shelf| measure(shelf.rest.size) >= budget / Topic::ALL.len();
            let last = self.shelves.iter_mut().rfind(is_large).expect("one is above the mean");
            (last.rest, last.is_given_up) = (Lines::default(), true);
        }
    }

    pub(super) fn deflated_bytes(&self) -> usize {
        let lines = self.shelves.iter().flat_map(|shelf| [&shelf.dense, &shelf.rest]);
        lines.map(|lines| lines.size.deflated_bytes).sum()
    }

    pub(super) fn finish(self) -> Vec<StoredTopic> {
        let stored = |(topic, mut shelf): (Topic, Shelf)| {
            shelf.dense.close();
            shelf.rest.close();
            shelf.dense.blocks.append(&mut shelf.rest.blocks);
            StoredTopic { topic, whole: !shelf.is_given_up, blocks: shelf.dense.blocks }
        };
        Topic::ALL.into_iter().zip(self.shelves).map(stored).collect()
    }
}
