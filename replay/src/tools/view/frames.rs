//! Turns drawings into bytes that deflate well. `page/frames.js` reads them.
//!
//! A frame is its new names, the state's shapes, and the shapes of the events since the last frame.
//! Only shapes that differ from the one that had their place in the frame before are stored. They go
//! column by column, each number as its change.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::track::{Track, put, put_bytes};
use crate::game::canvas::{Canvas, Item, Kind};

/// About how many events' shapes a sampled frame keeps, besides deaths.
const SAMPLED_EFFECTS: usize = 160;
/// A game may give every bullet a row, so only this many rows' labels outlive their shapes.
const MAX_LABELS: usize = 200_000;

const COLUMNS: usize = 17;
/// The columns of a shape's four names. The last column is an event's age.
const NAMES: Range<usize> = 11..15;
type Row = [i32; COLUMNS];

#[derive(Default)]
pub(super) struct Frames {
    pub(super) track: Track,
    /// By row, the last that it had.
    pub(super) labels: BTreeMap<String, String>,
    /// These start afresh with each chunk, so that it can be read alone.
    names: HashMap<String, i32>,
    rows: Vec<Row>,
    /// Where the names of `rows` are in `text`.
    ranges: Vec<[Range<usize>; 4]>,
    text: String,
    new_names: Vec<u8>,
    /// Since the last frame, with their ticks.
    effects: Vec<(u32, Row)>,
    changes: Vec<(usize, Row)>,
}

impl Frames {
    /// Keeps the shapes of one tick's events for the next frame, or an even share of them when
    /// frames are `stride` ticks apart.
    pub(super) fn add_effects(&mut self, tick: u32, canvas: &Canvas, stride: u32) {
        let share = match stride {
            1 => 1,
            _ => (canvas.items.len() * stride as usize).div_ceil(SAMPLED_EFFECTS).max(1),
        };
        for (nth, item) in canvas.items.iter().enumerate() {
            let is_fatal = matches!(item.kind, Kind::Death | Kind::FatalBlow);
            if is_fatal || (nth + tick as usize).is_multiple_of(share) {
                let names = item.names.clone().map(|range| self.name(&canvas.text[range]));
                self.effects.push((tick, row(item, names)));
            }
        }
    }

    /// `canvas` has been used for the last frame, and for nothing since.
    pub(super) fn push(&mut self, tick: u32, canvas: &Canvas, sampled: bool) {
        let is_same_text = canvas.text == self.text;
        let unchanged = canvas.unchanged.min(self.rows.len());
        self.rows.resize(canvas.items.len(), Row::default());
        self.ranges.resize(canvas.items.len(), Default::default());
        for (index, item) in canvas.items.iter().enumerate().skip(unchanged) {
            let mut names = self.rows[index][NAMES].try_into().expect("there are four");
            if !is_same_text || self.ranges[index] != item.names {
                self.rename(index, item, &canvas.text, &mut names);
            }
            let new = row(item, names);
            let change = change(&std::mem::replace(&mut self.rows[index], new), &new);
            if change.iter().fold(0, |any, column| any | column) != 0 {
                self.changes.push((index, change));
            }
        }
        if !is_same_text {
            self.text.clone_from(&canvas.text);
        }
        let mut bytes = Vec::with_capacity(2 * COLUMNS * (self.changes.len() + 1));
        put_bytes(&mut bytes, &std::mem::take(&mut self.new_names));
        self.put_changes(&mut bytes, canvas.items.len());

        // An event is most like the one before it.
        let (count, mut before) = (self.effects.len(), Row::default());
        for (index, (since, mut effect)) in self.effects.drain(..).enumerate() {
            effect[COLUMNS - 1] = (tick - since) as i32;
            self.changes.push((index, change(&before, &effect)));
            before = effect;
        }
        self.put_changes(&mut bytes, count);
        if self.track.push(tick, bytes, sampled) {
            self.names.clear();
            self.rows.clear();
            self.ranges.clear();
        }
    }

    /// Looks up those of a shape's names that differ from the ones at its place in the last frame.
    fn rename(&mut self, index: usize, item: &Item, text: &str, names: &mut [i32; 4]) {
        let old = std::mem::replace(&mut self.ranges[index], item.names.clone());
        let mut is_renamed = false;
        for ((old, new), name) in old.into_iter().zip(&item.names).zip(names) {
            if self.text.as_bytes()[old] != text.as_bytes()[new.clone()] {
                (*name, is_renamed) = (self.name(&text[new.clone()]), true);
            }
        }
        let [row, label] = [Item::ROW, Item::LABEL].map(|name| item.names[name].clone());
        if is_renamed && !row.is_empty() && !label.is_empty() {
            let (row, label, has_room) = (&text[row], &text[label], self.labels.len() < MAX_LABELS);
            match self.labels.get_mut(row) {
                Some(known) => label.clone_into(known),
                None if has_room => drop(self.labels.insert(row.to_owned(), label.to_owned())),
                None => {}
            }
        }
    }

    /// Names count from 1 in order of first use, and 0 is the empty one.
    fn name(&mut self, name: &str) -> i32 {
        if name.is_empty() {
            return 0;
        } else if let Some(&number) = self.names.get(name) {
            return number;
        }
        let number = self.names.len() as i32 + 1;
        self.names.insert(name.to_owned(), number);
        put_bytes(&mut self.new_names, name.as_bytes());
        number
    }

    /// Writes how many shapes there are, which of them changed, a bit for each column that has a
    /// change, and those columns.
    fn put_changes(&mut self, bytes: &mut Vec<u8>, shapes: usize) {
        put(bytes, shapes);
        put(bytes, self.changes.len());
        let (mut next, mut any) = (0, Row::default());
        for (index, row) in &self.changes {
            put(bytes, index - std::mem::replace(&mut next, index + 1));
            any = std::array::from_fn(|column| any[column] | row[column]);
        }
        let columns = (0..COLUMNS).filter(|&column| any[column] != 0);
        put(bytes, columns.clone().map(|column| 1 << column).sum());
        for column in columns {
            for change in self.changes.iter().map(|(_, row)| row[column]) {
                put(bytes, ((change << 1) ^ (change >> 31)) as u32 as usize);
            }
        }
        self.changes.clear();
    }
}

fn row(item: &Item, [row, target, label, glyph]: [i32; 4]) -> Row {
    [
        item.kind as i32,
        item.paint,
        item.faint.into(),
        item.at[0],
        item.at[1],
        item.size[0],
        item.size[1],
        item.facing,
        item.health,
        item.members[0].into(),
        item.members[1].into(),
        row,
        target,
        label,
        glyph,
        item.lasts.into(),
        0,
    ]
}

fn change(old: &Row, new: &Row) -> Row {
    std::array::from_fn(|column| new[column].wrapping_sub(old[column]))
}
