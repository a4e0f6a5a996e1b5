//! Turns drawings into bytes that deflate well. `page/frames.js` reads them.
//!
//! A frame is its new names, the state's shapes, and the shapes of the events since the last frame.
//! Shapes are stored column by column, each number as the change from the shape that had its place
//! in the frame before, so whatever stands still is a run of zeros.

use std::collections::HashMap;
use std::ops::Range;

use super::track::{Track, put, put_bytes};
use crate::game::canvas::{Canvas, Item, Kind};

/// About how many events' shapes a sampled frame keeps, besides deaths.
const SAMPLED_EFFECTS: usize = 160;

const COLUMNS: usize = 17;
type Row = [i32; COLUMNS];

#[derive(Default)]
pub(super) struct Frames {
    pub(super) track: Track,
    /// These two start afresh with each chunk, so that it can be read alone.
    names: HashMap<String, i32>,
    previous: Vec<Row>,
    new_names: Vec<u8>,
    /// Since the last frame, with their ticks.
    effects: Vec<(u32, Row)>,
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
            if item.kind == Kind::Death || (nth + tick as usize).is_multiple_of(share) {
                let row = self.row(item, &canvas.text);
                self.effects.push((tick, row));
            }
        }
    }

    pub(super) fn push(&mut self, tick: u32, canvas: &Canvas, sampled: bool) {
        let rows: Vec<Row> = canvas.items.iter().map(|item| self.row(item, &canvas.text)).collect();
        let mut effects = vec![[0; COLUMNS]];
        for (since, mut row) in self.effects.drain(..) {
            row[COLUMNS - 1] = (tick - since) as i32;
            effects.push(row);
        }
        let mut bytes = Vec::new();
        put_bytes(&mut bytes, &std::mem::take(&mut self.new_names));
        put_rows(&mut bytes, &rows, &self.previous);
        // An event is most like the one before it.
        put_rows(&mut bytes, &effects[1..], &effects);
        self.previous = rows;
        if self.track.push(tick, bytes, sampled) {
            self.names.clear();
            self.previous.clear();
        }
    }

    /// The last column is an event's age.
    fn row(&mut self, item: &Item, text: &str) -> Row {
        let mut name = |range: &Range<usize>| self.name(&text[range.clone()]);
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
            name(&item.row),
            name(&item.target),
            name(&item.label),
            name(&item.glyph),
            item.lasts.into(),
            0,
        ]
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
}

fn put_rows(bytes: &mut Vec<u8>, rows: &[Row], bases: &[Row]) {
    put(bytes, rows.len());
    for column in 0..COLUMNS {
        for (index, row) in rows.iter().enumerate() {
            let change = row[column].wrapping_sub(bases.get(index).map_or(0, |base| base[column]));
            put(bytes, ((change << 1) ^ (change >> 31)) as u32 as usize);
        }
    }
}
