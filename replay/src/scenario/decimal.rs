//! Numbers with a decimal point, for games that have no floats.

use std::fmt;

use serde::de::Error;
use serde::{Deserialize, Deserializer};

const ONE: i64 = 1_000_000;
/// Up to here an `f64` still tells every millionth from the next.
const LARGEST: i64 = 1_000_000_000;

/// A number such as `3` or `29.8` from a scenario, exact to six decimal places.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Decimal {
    millionths: i64,
}

impl Decimal {
    /// 0.5.
    pub const HALF: Self = Self { millionths: ONE / 2 };

    /// A whole number.
    pub const fn whole(number: i32) -> Self {
        Self { millionths: number as i64 * ONE }
    }

    /// The number in a unit of which `per_one` make 1: `scaled(1000)` turns metres into
    /// millimetres. Halves round away from zero.
    pub fn scaled(self, per_one: u32) -> i64 {
        let product = i128::from(self.millionths) * i128::from(per_one);
        let rounded = (product + product.signum() * i128::from(ONE / 2)) / i128::from(ONE);
        i64::try_from(rounded).expect("2^31 times 2^32 fits")
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.millionths as f64 / ONE as f64).fmt(f)
    }
}

impl<'de> Deserialize<'de> for Decimal {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = f64::deserialize(deserializer)?;
        if number.abs() <= LARGEST as f64 {
            Ok(Self { millionths: (number * ONE as f64).round() as i64 })
        } else {
            Err(Error::custom(format!("{number:?} is past the limit of ±{LARGEST} for a number")))
        }
    }
}
