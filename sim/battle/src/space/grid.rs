//! A spatial index of units, whose size follows their number and not that of the map.

use reenact_math::{Length, Vec2};

use crate::Id;

/// Cells are 2¹² mm, about 4 m, a side.
const CELL_BITS: u32 = 12;
/// More bodies than fit in a cell. Those of a deeper pile go unseen until it has spread out,
/// which keeps the work for each unit bounded.
const DEEPEST: u32 = 96;
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Entry {
    id: Id,
    at: Vec2,
    list: u32,
    next: u32,
    depth: u32,
}

/// Cells with a linked list each. A large map wraps around, so far-off cells share a list.
#[derive(Clone, Debug)]
pub(crate) struct Grid {
    columns: usize,
    rows: usize,
    heads: Vec<u32>,
    entries: Vec<Entry>,
    /// Whether it has been filled, and had room for everyone.
    pub is_whole: bool,
}

fn cell(coordinate: Length) -> usize {
    coordinate.0.max(0) as usize >> CELL_BITS
}

impl Grid {
    pub fn new(map: Vec2, units: usize) -> Self {
        let [mut columns, mut rows] = [map.x, map.y].map(|it| (cell(it) + 1).next_power_of_two());
        while columns * rows > 16 * units.next_power_of_two() {
            *if columns > rows { &mut columns } else { &mut rows } /= 2;
        }
        Self {
            columns,
            rows,
            heads: vec![NONE; columns * rows],
            entries: Vec::new(),
            is_whole: false,
        }
    }

    #[inline]
    fn list(&self, column: usize, row: usize) -> usize {
        (row & self.rows.wrapping_sub(1)) << self.columns.trailing_zeros()
            | column & self.columns.wrapping_sub(1)
    }

    /// Empties only the cells in use.
    pub fn clear(&mut self) {
        for entry in &self.entries {
            self.heads[entry.list as usize] = NONE;
        }
        self.entries.clear();
        self.is_whole = true;
    }

    #[inline(always)]
    pub fn insert(&mut self, id: Id, at: Vec2) {
        let list = self.list(cell(at.x), cell(at.y));
        let next = self.heads[list];
        let depth = self.entries.get(next as usize).map_or(0, |below| below.depth + 1);
        if depth < DEEPEST {
            self.heads[list] = self.entries.len() as u32;
            self.entries.push(Entry { id, at, list: list as u32, next, depth });
        } else {
            self.is_whole = false;
        }
    }

    /// Visits everything within `radius` of `centre`, with its squared distance.
    #[inline]
    pub fn around(&self, centre: Vec2, radius: Length, mut visit: impl FnMut(Id, i64)) {
        let span = |middle: Length, size: usize| {
            let first = cell(middle - radius);
            first..(cell(middle + radius) + 1).min(first + size)
        };
        let (columns, limit) = (span(centre.x, self.columns), radius.squared());
        for row in span(centre.y, self.rows) {
            let heads = &self.heads[self.list(0, row)..][..self.columns];
            for column in columns.clone() {
                let mut next = heads[column & (heads.len() - 1)];
                while let Some(entry) = self.entries.get(next as usize) {
                    let squared = (entry.at - centre).length_squared();
                    if squared <= limit {
                        visit(entry.id, squared);
                    }
                    next = entry.next;
                }
            }
        }
    }

    /// What is within `radius` of `centre` and `wanted`, nearest first.
    pub fn nearest(&self, centre: Vec2, radius: Length, wanted: impl Fn(Id) -> bool) -> Vec<Id> {
        let mut found = Vec::new();
        self.around(centre, radius, |id, squared| {
            if wanted(id) {
                found.push((squared, id));
            }
        });
        found.sort_unstable();
        found.into_iter().map(|(_, id)| id).collect()
    }
}
