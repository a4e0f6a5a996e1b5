//! The checks' own index of what lies where. It only leaves out what is surely too far away, so
//! a check gives the answer that trying everything would.

use reenact_math::{Length, Vec2};

use crate::Id;

const END: u32 = u32::MAX;

/// An upright box, sides included.
#[derive(Clone, Copy, Debug)]
pub(super) struct Area {
    pub low: Vec2,
    pub high: Vec2,
}

impl Area {
    /// All that is within `margin` of the box between two points.
    pub fn around(a: Vec2, b: Vec2, margin: Length) -> Self {
        let margin = Vec2::new(margin, margin);
        let low = Vec2::new(a.x.min(b.x), a.y.min(b.y)) - margin;
        Self { low, high: Vec2::new(a.x.max(b.x), a.y.max(b.y)) + margin }
    }

    fn meets(&self, other: &Self) -> bool {
        self.low.x <= other.high.x
            && self.low.y <= other.high.y
            && other.low.x <= self.high.x
            && other.low.y <= self.high.y
    }
}

/// Bits that tell entries apart, such as their teams. A search names those that it wants.
pub(super) type Tags = u32;

#[derive(Clone, Copy, Debug)]
struct Entry {
    id: Id,
    area: Area,
    tags: Tags,
    square: (i32, i32),
    next: u32,
}

/// The entries of the squares that share a page, and all of their tags.
#[derive(Clone, Copy, Debug)]
struct Page {
    first: u32,
    tags: Tags,
}

const BLANK: Page = Page { first: END, tags: 0 };

/// Squares of about 8 m, hashed to pages.
#[derive(Debug, Default)]
pub(super) struct Atlas {
    pages: Vec<Page>,
    entries: Vec<Entry>,
    tags: Tags,
}

fn square(point: Vec2) -> (i32, i32) {
    (point.x.0 >> 13, point.y.0 >> 13)
}

impl Atlas {
    /// Replaces its contents with at most `count` things, given by falling id.
    pub fn fill(&mut self, count: usize, things: impl Iterator<Item = (Id, Area, Tags)>) {
        self.pages.clear();
        self.pages.resize((4 * count).next_power_of_two(), BLANK);
        self.entries.clear();
        self.tags = 0;
        for (id, area, tags) in things {
            let (low, high) = (square(area.low), square(area.high));
            self.tags |= tags;
            for row in low.1..high.1 + 1 {
                for column in low.0..high.0 + 1 {
                    let (square, page) = ((column, row), self.page(column, row));
                    let page = &mut self.pages[page];
                    let next = std::mem::replace(&mut page.first, self.entries.len() as u32);
                    page.tags |= tags;
                    self.entries.push(Entry { id, area, tags, square, next });
                }
            }
        }
    }

    #[inline]
    fn page(&self, column: i32, row: i32) -> usize {
        let mixed = row.cast_unsigned().wrapping_mul(0x9e37_79b1) >> 12;
        mixed.wrapping_add_signed(column) as usize & self.pages.len().wrapping_sub(1)
    }

    /// Offers `visit` each thing with one of `tags` that meets `area`, once. It goes by rising id
    /// within a square, and on to the next square when `visit` says that it has had enough.
    #[inline]
    fn search(&self, area: Area, tags: Tags, mut visit: impl FnMut(Id) -> bool) {
        if self.tags & tags == 0 {
            return;
        }
        let (low, high) = (square(area.low), square(area.high));
        // A thing that spans several squares counts in the first that the area has too.
        let is_hit = |it: &Entry| {
            it.area.meets(&area) && it.tags & tags != 0 && {
                let first = square(it.area.low);
                it.square == (first.0.max(low.0), first.1.max(low.1))
            }
        };
        if (high.0 - low.0) as usize * (high.1 - low.1) as usize > self.entries.len() {
            return self.entries.iter().filter(|it| is_hit(it)).for_each(|it| _ = visit(it.id));
        }
        for row in low.1..high.1 + 1 {
            for column in low.0..high.0 + 1 {
                let page = self.pages[self.page(column, row)];
                let mut next = if page.tags & tags == 0 { END } else { page.first };
                while let Some(entry) = self.entries.get(next as usize) {
                    if is_hit(entry) && entry.square == (column, row) && visit(entry.id) {
                        break;
                    }
                    next = entry.next;
                }
            }
        }
    }

    /// Visits each thing with one of `tags` that meets `area`, in no particular order.
    #[inline]
    pub fn each(&self, area: Area, tags: Tags, mut visit: impl FnMut(Id)) {
        self.search(area, tags, |id| {
            visit(id);
            false
        });
    }

    /// The lowest id among them that is `wanted`.
    #[inline]
    pub fn first(&self, area: Area, tags: Tags, mut wanted: impl FnMut(Id) -> bool) -> Option<Id> {
        let mut found = None;
        self.search(area, tags, |id| {
            found.is_some_and(|lower| lower < id)
                || wanted(id) && {
                    found = Some(id);
                    true
                }
        });
        found
    }
}

#[cfg(test)]
mod tests {
    use reenact_math::Rng;

    use super::*;

    #[test]
    fn it_gives_what_trying_everything_would() {
        let mut rng = Rng::new(2);
        let mut thing = |index| {
            let (at, size) = (rng.offset_within(Length::metres(90)), Length(1 << rng.below(18)));
            let area = Area::around(at, at + rng.offset_within(size), Length::ZERO);
            (Id::at(index), area, 1 << rng.below(3))
        };
        let things: Vec<_> = (0..40).map(&mut thing).collect();
        let mut atlas = Atlas::default();
        atlas.fill(things.len(), things.iter().copied().rev());
        for (_, area, tags) in (0..5000).map(thing) {
            let due = things.iter().filter(|it| it.1.meets(&area) && it.2 == tags);
            let (due, mut found) = (Vec::from_iter(due.map(|it| it.0)), Vec::new());
            atlas.each(area, tags, |id| found.push(id));
            found.sort_unstable();
            assert_eq!(found, due);
            let is_odd = |id: Id| id.0 % 2 == 1;
            assert_eq!(atlas.first(area, tags, is_odd), due.into_iter().find(|&id| is_odd(id)));
        }
    }
}
