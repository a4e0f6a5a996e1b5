//! Lengths, ratios and spans of time, as types that cannot be mixed up.

use std::fmt;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

use serde::{Deserialize, Serialize};

/// Divides by a positive `divisor`, to the nearest whole number. Halves go away from zero.
#[inline]
pub const fn div_round(dividend: i64, divisor: i64) -> i64 {
    let half = divisor / 2;
    (if dividend < 0 { dividend - half } else { dividend + half }) / divisor
}

#[inline]
pub(crate) fn narrow(wide: i64) -> i32 {
    i32::try_from(wide).expect("a result must fit in 32 bits")
}

macro_rules! quantity {
    ($(#[$doc:meta])* $name:ident($inner:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
        #[derive(Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(pub $inner);

        impl $name {
            /// Nothing.
            pub const ZERO: Self = Self(0);
        }

        impl Add for $name {
            type Output = Self;
            #[inline]
            fn add(self, other: Self) -> Self {
                Self(self.0 + other.0)
            }
        }

        impl Sub for $name {
            type Output = Self;
            #[inline]
            fn sub(self, other: Self) -> Self {
                Self(self.0 - other.0)
            }
        }

        impl AddAssign for $name {
            #[inline]
            fn add_assign(&mut self, other: Self) {
                self.0 += other.0;
            }
        }

        impl SubAssign for $name {
            #[inline]
            fn sub_assign(&mut self, other: Self) {
                self.0 -= other.0;
            }
        }

        impl Mul<$inner> for $name {
            type Output = Self;
            #[inline]
            fn mul(self, times: $inner) -> Self {
                Self(self.0 * times)
            }
        }

        /// Rounds toward zero.
        impl Div<$inner> for $name {
            type Output = Self;
            #[inline]
            fn div(self, parts: $inner) -> Self {
                Self(self.0 / parts)
            }
        }

        impl Mul<Ratio> for $name {
            type Output = Self;
            #[inline]
            fn mul(self, ratio: Ratio) -> Self {
                Self(ratio.of(self.0.into()).try_into().expect("a scaled quantity must fit"))
            }
        }
    };
}

quantity! {
    /// A distance or a coordinate, in millimetres.
    Length(i32)
}

quantity! {
    /// A factor or a share, in thousandths: `Ratio(1375)` is 1.375.
    Ratio(i32)
}

quantity! {
    /// A number of steps of a game, or the moment that many steps after its start.
    Ticks(u32)
}

impl Length {
    /// Millimetres in a metre.
    pub const PER_METRE: u32 = 1000;

    /// Whole metres.
    pub const fn metres(metres: i32) -> Self {
        Self(metres * Self::PER_METRE as i32)
    }

    /// Without its sign.
    #[inline]
    pub const fn abs(self) -> Self {
        Self(self.0.abs())
    }

    /// In square millimetres, to compare with [`Vec2::length_squared`](crate::Vec2::length_squared).
    #[inline]
    pub const fn squared(self) -> i64 {
        self.0 as i64 * self.0 as i64
    }
}

impl Neg for Length {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

/// In metres, such as `29.8 m`.
impl fmt::Display for Length {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} m", Ratio(self.0))
    }
}

impl Ratio {
    /// The factor that changes nothing.
    pub const ONE: Self = Self(1000);

    /// `part / whole`, for a positive `whole`.
    pub fn new(part: i64, whole: i64) -> Self {
        Self(narrow(div_round(part * i64::from(Self::ONE.0), whole)))
    }

    /// `amount` times this ratio, to the nearest whole number.
    #[inline]
    pub const fn of(self, amount: i64) -> i64 {
        div_round(amount * self.0 as i64, Self::ONE.0 as i64)
    }
}

/// As a decimal number, such as `1.375`.
impl fmt::Display for Ratio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, size) = (if self.0 < 0 { "-" } else { "" }, self.0.unsigned_abs());
        let digits = format!("{}.{:03}", size / 1000, size % 1000);
        write!(f, "{sign}{}", digits.trim_end_matches('0').trim_end_matches('.'))
    }
}

impl Ticks {
    /// Whether a countdown has run out.
    #[inline]
    pub const fn is_zero(self) -> bool {
        self.0 == 0
    }

    /// Takes one tick off a countdown, stopping at zero.
    #[inline]
    pub const fn count_down(&mut self) {
        self.0 = self.0.saturating_sub(1);
    }

    /// The difference, or zero if `other` is larger.
    #[inline]
    pub const fn saturating_sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }

    /// The sum, or the last tick there is.
    #[inline]
    pub const fn saturating_add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halves_round_away_from_zero() {
        assert_eq!([-5, -4, -1, 1, 4, 5].map(|n| div_round(n, 2)), [-3, -2, -1, 1, 2, 3]);
        assert_eq!([-5, -4, 4, 5].map(|n| div_round(n, 3)), [-2, -1, 1, 2]);
        assert_eq!(Length(-3) * Ratio(500), -(Length(3) * Ratio(500)));
    }

    #[test]
    fn quantities_print_as_decimals() {
        let printed = [29_800, -50, 10_000, 0].map(|n| Length(n).to_string());
        assert_eq!(printed, ["29.8 m", "-0.05 m", "10 m", "0 m"]);
    }
}
