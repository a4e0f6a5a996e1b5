//! Ids and limits, for checking a setup or a state that a stranger sent.

use std::fmt::Display;
use std::ops::RangeInclusive;

/// Refuses a `value` outside `range`, in words that name the limit.
#[inline]
pub fn within<T>(what: &str, value: T, range: RangeInclusive<T>) -> Result<(), String>
where
    T: PartialOrd + Display,
{
    if range.contains(&value) { Ok(()) } else { Err(outside(what, value, range)) }
}

#[cold]
fn outside<T: Display>(what: &str, value: T, range: RangeInclusive<T>) -> String {
    format!("{what} is {value}; the limit is {} to {}", range.start(), range.end())
}

/// Refuses with `cause` unless `holds`.
#[inline]
pub fn require(holds: bool, cause: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(cause.to_owned()) }
}

/// Declares ids that are positions in lists of at most 65,536 rows.
#[macro_export]
macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(transparent)]
        pub struct $name(pub u16);

        impl $name {
            /// The id of the row at `index`. Panics past 65,535.
            pub fn at(index: usize) -> Self {
                Self(index.try_into().expect("a list's length is checked first"))
            }

            /// The position of its row.
            pub fn index(self) -> usize {
                self.0.into()
            }

            /// What the id becomes when the rows `removed` leave the list; none if it is one.
            pub fn without(self, removed: &std::ops::Range<usize>) -> Option<Self> {
                match self.index() {
                    index if index < removed.start => Some(self),
                    index if index < removed.end => None,
                    index => Some(Self::at(index - removed.len())),
                }
            }
        }
    )*};
}
