//! A share of matches, and how far chance may have moved it.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::scenario::Decimal;

const MILLION: u32 = 1_000_000;
/// 95% of a normal distribution lies within this many standard deviations.
const Z: f64 = 1.96;

/// Kept as counts, so that it is compared with a bound exactly.
#[derive(Clone, Copy)]
pub(crate) struct Rate {
    pub(super) hits: usize,
    pub(super) all: usize,
    /// How many seeds the matches came from, unless the seed does nothing and the rate is exact.
    pub(super) seeds: Option<u32>,
}

impl Rate {
    pub(super) fn is_within(self, [low, high]: [Decimal; 2]) -> bool {
        let scaled = |bound: Decimal| bound.scaled(MILLION) * self.all as i64;
        (scaled(low)..=scaled(high)).contains(&(self.hits as i64 * i64::from(MILLION)))
    }

    pub(super) fn may_be_within(self, range: [Decimal; 2]) -> bool {
        let [low, high] = range.map(|bound| bound.scaled(MILLION) as f64 / f64::from(MILLION));
        let [least, most] = self.interval();
        least <= high && low <= most
    }

    /// Wilson's 95% interval. A seed's two matches need not be independent, so they count as one.
    pub(super) fn interval(self) -> [f64; 2] {
        let share = self.share();
        let Some(count) = self.seeds.map(f64::from) else { return [share; 2] };
        let middle = share + Z * Z / (2.0 * count);
        let reach = Z * (share * (1.0 - share) / count + Z * Z / (4.0 * count * count)).sqrt();
        [middle - reach, middle + reach].map(|end| (end / (1.0 + Z * Z / count)).clamp(0.0, 1.0))
    }

    pub(crate) fn interval_text(self) -> String {
        let [low, high] = self.interval().map(|end| 100.0 * end);
        format!("{low:.1}% to {high:.1}%")
    }

    fn share(self) -> f64 {
        self.hits as f64 / self.all as f64
    }
}

impl Serialize for Rate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.share())
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{:.1}%", 100.0 * self.share()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_is_wilsons() {
        let text = |hits, all: usize| Rate { hits, all, seeds: Some(all as u32) }.interval_text();
        assert_eq!([text(50, 100), text(0, 10)], ["40.4% to 59.6%", "0.0% to 27.8%"]);
    }
}
