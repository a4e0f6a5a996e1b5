//! A spatial index of units, whose size follows their number and not that of the map.

use std::ops::ControlFlow;

use reenact_math::{Length, Vec2, squared_gap};

use crate::Id;

/// Cells are 2¹² mm, about 4 m, a side.
const CELL_BITS: u32 = 12;
/// More bodies than fit in a cell. A search sees no more of a deeper pile until that has spread
/// out, which keeps the work for each unit bounded.
const DEEPEST: u16 = 96;
/// From a cell with this many, a search for the nearest looks close by first.
const DENSE: u16 = 12;
const CLOSE_BY: Length = Length(500);
const NONE: u32 = u32::MAX;

/// A set of the sorts that units are put in, so that a search passes over cells with none of its own.
pub(crate) type Sorts = u16;

#[derive(Clone, Copy, Debug)]
struct Entry {
    id: Id,
    at: Vec2,
    list: u32,
    next: u32,
    depth: u16,
    /// Of this entry and those below it.
    sorts: Sorts,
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

    /// Makes it as it was when new.
    pub fn reset(&mut self) {
        self.clear();
        self.is_whole = false;
    }

    /// A full cell takes only the first of each sort, so no pile of friends hides every enemy.
    #[inline(always)]
    pub fn insert(&mut self, id: Id, at: Vec2, sort: Sorts) {
        let list = self.list(cell(at.x), cell(at.y));
        let next = self.heads[list];
        let (mut depth, mut sorts) = (0, sort);
        if let Some(below) = self.entries.get(next as usize) {
            (depth, sorts) = (below.depth + 1, below.sorts | sort);
            if depth >= DEEPEST {
                self.is_whole = false;
                if sorts == below.sorts {
                    return;
                }
            }
        }
        self.heads[list] = self.entries.len() as u32;
        self.entries.push(Entry { id, at, list: list as u32, next, depth, sorts });
    }

    /// Puts a unit in however full its cell is, for [`Self::latest_around`].
    #[inline(always)]
    pub fn stack(&mut self, id: Id, at: Vec2) {
        let list = self.list(cell(at.x), cell(at.y));
        let next = std::mem::replace(&mut self.heads[list], self.entries.len() as u32);
        self.entries.push(Entry { id, at, list: list as u32, next, depth: 0, sorts: Sorts::MAX });
    }

    /// The lists of the cells that come within `radius` of `centre`.
    #[inline(always)]
    fn each_list(
        &self,
        centre: Vec2,
        radius: Length,
        mut visit: impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let span = |middle: Length, size: usize| {
            let first = cell(middle - radius);
            first..(cell(middle + radius) + 1).min(first + size)
        };
        let columns = span(centre.x, self.columns);
        for row in span(centre.y, self.rows) {
            let heads = &self.heads[self.list(0, row)..][..self.columns];
            for column in columns.clone() {
                visit(heads[column & (heads.len() - 1)])?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Visits what is within `radius` of `centre` with its squared distance, until `visit` breaks
    /// off. It takes the centre's own cell first, and in each cell the latest to be put in.
    #[inline(always)]
    pub fn latest_around(
        &self,
        centre: Vec2,
        radius: Length,
        mut visit: impl FnMut(Id, i64) -> ControlFlow<()>,
    ) {
        let (own, limit) =
            (self.heads[self.list(cell(centre.x), cell(centre.y))], radius.squared());
        let mut walk = |mut next: u32| {
            for _ in 0..DEEPEST {
                let Some(entry) = self.entries.get(next as usize) else { break };
                let squared = squared_gap(entry.at, centre);
                if squared <= limit {
                    visit(entry.id, squared)?;
                }
                next = entry.next;
            }
            ControlFlow::Continue(())
        };
        if walk(own).is_continue() {
            let other = |head| if head == own { ControlFlow::Continue(()) } else { walk(head) };
            let _ = self.each_list(centre, radius, other);
        }
    }

    /// What is `wanted` at a squared distance over `passed` and within `radius`, nearest first.
    #[inline(always)]
    fn ring(
        &self,
        (centre, passed, radius): (Vec2, i64, Length),
        sorts: Sorts,
        wanted: impl Fn(Id) -> bool,
    ) -> Vec<(i64, Id)> {
        let (mut found, limit) = (Vec::new(), radius.squared());
        let _ = self.each_list(centre, radius, |mut next| {
            while let Some(entry) =
                self.entries.get(next as usize).filter(|it| it.sorts & sorts != 0)
            {
                let squared = squared_gap(entry.at, centre);
                if squared <= limit && squared > passed && wanted(entry.id) {
                    found.push((squared, entry.id));
                }
                next = entry.next;
            }
            ControlFlow::Continue(())
        });
        found.sort_unstable();
        found
    }

    /// What is within `radius` of `centre` and `wanted`, nearest first. All that is wanted must be
    /// of `sorts`.
    pub fn nearest(
        &self,
        centre: Vec2,
        radius: Length,
        sorts: Sorts,
        wanted: impl Fn(Id) -> bool,
    ) -> impl Iterator<Item = Id> {
        let top = self.entries.get(self.heads[self.list(cell(centre.x), cell(centre.y))] as usize);
        let is_dense = top.is_some_and(|it| it.depth >= DENSE && it.sorts & sorts != 0);
        let mut reach = if is_dense { CLOSE_BY.min(radius) } else { radius };
        let (mut passed, mut ring) = (-1, Vec::new().into_iter());
        std::iter::from_fn(move || {
            while ring.len() == 0 && passed < radius.squared() {
                ring = self.ring((centre, passed, reach), sorts, &wanted).into_iter();
                (passed, reach) = (reach.squared(), (reach * 4).min(radius));
            }
            ring.next().map(|(_, id)| id)
        })
    }
}
