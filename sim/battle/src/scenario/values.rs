//! Turns a scenario's numbers and names into the game's, with errors that point at them.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use reenact::scenario::{Decimal, ScenarioError, Source, Spanned};
use reenact_math::{Angle, Length, Ticks, Vec2, within};

use super::file::{Name, Number, Pair, Whole};
use crate::Kind;
use crate::figures::TICKS_PER_SECOND;
use crate::limits;

pub(super) type Read<T> = Result<T, ScenarioError>;

/// Far past any map, and still safe to compute with.
const FARTHEST: i64 = 100_000_000;

#[derive(Clone, Copy)]
pub(super) struct Reader<'a>(pub &'a Source);

pub(super) fn angle(degrees: Option<Decimal>) -> Angle {
    Angle::tenths((degrees.unwrap_or_default().scaled(10) % 3600) as i32)
}

impl Reader<'_> {
    /// Blames `value` for a failed check.
    pub fn blame<T, V>(self, value: &Spanned<V>, check: Result<T, String>) -> Read<T> {
        check.map_err(|cause| self.0.error(value.span(), cause))
    }

    pub fn fail<T, V>(self, value: &Spanned<V>, cause: impl Into<String>) -> Read<T> {
        self.blame(value, Err(cause.into()))
    }

    fn metres<V>(self, place: &Spanned<V>, number: Decimal) -> Read<Length> {
        match number.scaled(Length::PER_METRE) {
            near if near.abs() <= FARTHEST => Ok(Length(near as i32)),
            _ => self
                .fail(place, format!("{number} m is past the limit of {}", limits::MAP_SIDE.end())),
        }
    }

    pub fn length(self, number: &Number) -> Read<Length> {
        self.metres(number, *number.get_ref())
    }

    pub fn length_in(
        self,
        what: &str,
        number: &Number,
        range: RangeInclusive<Length>,
    ) -> Read<Length> {
        let length = self.length(number)?;
        self.blame(number, within(what, length, range)).map(|()| length)
    }

    pub fn ticks(self, seconds: &Number) -> Read<Ticks> {
        let time = seconds.get_ref();
        let complaint = |_| format!("{time} seconds is past the limits of 0 to {} ticks", u32::MAX);
        self.blame(seconds, time.scaled(TICKS_PER_SECOND).try_into().map(Ticks).map_err(complaint))
    }

    pub fn whole(self, what: &str, number: &Whole, range: RangeInclusive<u32>) -> Read<u32> {
        let (value, wide) = (*number.get_ref(), (*range.start()).into()..=(*range.end()).into());
        self.blame(number, within(what, value, wide)).map(|()| value as u32)
    }

    pub fn pair(self, pair: &Pair) -> Read<Vec2> {
        match **pair.get_ref() {
            [x, y] => Ok(Vec2::new(self.metres(pair, x)?, self.metres(pair, y)?)),
            _ => self.fail(pair, "expected two numbers, such as [30, 42.5]"),
        }
    }

    pub fn point(self, pair: &Pair, map: Vec2) -> Read<Vec2> {
        let point = self.pair(pair)?;
        self.blame(pair, limits::check_on_map(map, point)).map(|()| point)
    }

    pub fn one_of<T: Copy>(
        self,
        what: &str,
        name: &Name,
        all: &[T],
        spelling: fn(T) -> &'static str,
    ) -> Read<T> {
        Ok(all[self.0.choose(what, name, all.iter().map(|&it| spelling(it)))?])
    }

    pub fn kind(self, what: &str, name: &Name, belongs: fn(Kind) -> bool) -> Read<Kind> {
        let kinds: Vec<Kind> = Kind::ALL.iter().copied().filter(|&kind| belongs(kind)).collect();
        self.one_of(what, name, &kinds, Kind::name)
    }
}

/// The names that a scenario has given to one sort of thing.
#[derive(Default)]
pub(super) struct Directory {
    pub names: Vec<String>,
    by_spelling: BTreeMap<String, usize>,
}

fn spelling(name: &Name) -> String {
    name.get_ref().trim().to_lowercase()
}

impl Directory {
    /// The number of a name, which is added if it is new.
    pub fn intern(&mut self, name: &Name) -> usize {
        *self.by_spelling.entry(spelling(name)).or_insert_with(|| {
            self.names.push(name.get_ref().clone());
            self.names.len() - 1
        })
    }

    pub fn declare(&mut self, reader: Reader<'_>, what: &str, name: &Name) -> Read<usize> {
        if self.by_spelling.contains_key(&spelling(name)) {
            return reader.fail(name, format!("another {what} is called `{}`", name.get_ref()));
        }
        Ok(self.intern(name))
    }

    pub fn find(&self, reader: Reader<'_>, what: &str, name: &Name) -> Read<usize> {
        let search = || reader.0.choose(what, name, self.names.iter().map(String::as_str));
        self.by_spelling.get(&spelling(name)).copied().map_or_else(search, Ok)
    }
}
