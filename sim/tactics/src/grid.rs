//! Cells, and the lines and rectangles that they make.

use serde::{Deserialize, Serialize};

/// A square of the map, counted from its south-west corner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Cell {
    /// Eastward.
    pub x: i32,
    /// Northward.
    pub y: i32,
}

/// A way along the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// Toward +y.
    North,
    /// Toward +x.
    East,
    /// Toward -y.
    South,
    /// Toward -x.
    West,
}

/// A quarter turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Spin {
    /// From north to east.
    Clockwise,
    /// From east to north.
    Anticlockwise,
}

/// A row or a column of the map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Line {
    /// The cells with this y.
    Row(i32),
    /// The cells with this x.
    Column(i32),
}

/// A rectangle of cells, corners included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bounds {
    /// The south-west cell.
    pub min: Cell,
    /// The north-east cell.
    pub max: Cell,
}

impl Direction {
    pub(crate) const ALL: [Self; 4] = [Self::North, Self::East, Self::South, Self::West];
}

impl Cell {
    pub(crate) fn step(self, direction: Direction) -> Self {
        let Self { x, y } = self;
        match direction {
            Direction::North => Self { x, y: y + 1 },
            Direction::East => Self { x: x + 1, y },
            Direction::South => Self { x, y: y - 1 },
            Direction::West => Self { x: x - 1, y },
        }
    }

    /// In steps along the grid.
    pub(crate) fn distance(self, other: Self) -> i32 {
        (self.x - other.x).abs() + (self.y - other.y).abs()
    }

    /// Whether the line between the middles of `from` and `to` passes through this cell's inside.
    pub(crate) fn is_between(self, from: Self, to: Self) -> bool {
        let (dx, dy) = (to.x - from.x, to.y - from.y);
        let off_line = dx * (self.y - from.y) - dy * (self.x - from.x);
        let on_the_way = from.distance(self) + self.distance(to) == from.distance(to);
        self != from && self != to && on_the_way && 2 * off_line.abs() < from.distance(to)
    }
}

impl Line {
    /// The line through `cell` that lies across `direction`.
    pub(crate) fn across(direction: Direction, cell: Cell) -> Self {
        match direction {
            Direction::North | Direction::South => Self::Row(cell.y),
            Direction::East | Direction::West => Self::Column(cell.x),
        }
    }

    /// Whether `cell` is on it.
    pub fn holds(self, cell: Cell) -> bool {
        self == Self::Row(cell.y) || self == Self::Column(cell.x)
    }

    /// Where it lies after its cells have been shifted or turned by `motion`.
    pub(crate) fn moved(self, motion: impl Fn(Cell) -> Cell) -> Self {
        let [one, other] = [0, 1].map(|along| match self {
            Self::Row(y) => motion(Cell { x: along, y }),
            Self::Column(x) => motion(Cell { x, y: along }),
        });
        if one.y == other.y { Self::Row(one.y) } else { Self::Column(one.x) }
    }
}

impl Bounds {
    /// The smallest rectangle that holds `cells`, if there are any.
    pub fn around(cells: impl IntoIterator<Item = Cell>) -> Option<Self> {
        cells.into_iter().map(|cell| Self { min: cell, max: cell }).reduce(|a, b| Self {
            min: Cell { x: a.min.x.min(b.min.x), y: a.min.y.min(b.min.y) },
            max: Cell { x: a.max.x.max(b.max.x), y: a.max.y.max(b.max.y) },
        })
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.gap(other) == 0
    }

    /// The steps between the nearest cells of the two.
    pub(crate) fn gap(self, other: Self) -> i32 {
        let x = (self.min.x - other.max.x).max(other.min.x - self.max.x);
        let y = (self.min.y - other.max.y).max(other.min.y - self.max.y);
        x.max(0) + y.max(0)
    }

    pub(crate) fn is_edge(self, cell: Cell) -> bool {
        [self.min.x, self.max.x].contains(&cell.x) || [self.min.y, self.max.y].contains(&cell.y)
    }

    pub(crate) fn moved(self, motion: impl Fn(Cell) -> Cell) -> Self {
        Self::around([motion(self.min), motion(self.max)]).expect("two cells have bounds")
    }

    /// Where `cell` goes in a quarter turn. The pivot is the square at the south-west end, so a
    /// square formation turns in place, and the tail of a long one swings to one side or the other.
    pub(crate) fn spun(self, spin: Spin, cell: Cell) -> Cell {
        let last = (self.max.x - self.min.x).min(self.max.y - self.min.y);
        let (x, y) = (cell.x - self.min.x, cell.y - self.min.y);
        let (x, y) = match spin {
            Spin::Clockwise => (y, last - x),
            Spin::Anticlockwise => (last - y, x),
        };
        Cell { x: self.min.x + x, y: self.min.y + y }
    }
}
