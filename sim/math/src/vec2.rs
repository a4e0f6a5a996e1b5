//! Points and offsets on the ground.

use std::fmt;
use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

use serde::{Deserialize, Serialize};

use crate::root::root;
use crate::scalar::narrow;
use crate::{Length, Ratio, div_round};

/// A point or an offset. Anticlockwise runs from +x to +y.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Vec2 {
    /// Eastward.
    pub x: Length,
    /// Northward.
    pub y: Length,
}

impl Vec2 {
    /// The origin.
    pub const ZERO: Self = Self::mm(0, 0);

    /// From two lengths.
    #[inline]
    pub const fn new(x: Length, y: Length) -> Self {
        Self { x, y }
    }

    /// From millimetres.
    #[inline]
    pub const fn mm(x: i32, y: i32) -> Self {
        Self::new(Length(x), Length(y))
    }

    /// From whole metres.
    pub const fn metres(x: i32, y: i32) -> Self {
        Self::new(Length::metres(x), Length::metres(y))
    }

    /// The dot product, in square millimetres.
    #[inline]
    pub const fn dot(self, other: Self) -> i64 {
        self.x.0 as i64 * other.x.0 as i64 + self.y.0 as i64 * other.y.0 as i64
    }

    /// Positive if `other` points to the left of `self`, zero if they are parallel.
    #[inline]
    pub const fn cross(self, other: Self) -> i64 {
        self.x.0 as i64 * other.y.0 as i64 - self.y.0 as i64 * other.x.0 as i64
    }

    /// Exact, and cheaper than [`Vec2::length`].
    #[inline]
    pub const fn length_squared(self) -> i64 {
        self.dot(self)
    }

    /// Rounded down.
    #[inline(always)]
    pub fn length(self) -> Length {
        Length(narrow(root(self.length_squared())))
    }

    /// Rounded down.
    #[inline]
    pub fn distance(self, other: Self) -> Length {
        (other - self).length()
    }

    /// Whether `other` is at most `range` away, exactly.
    #[inline]
    pub fn is_within(self, range: Length, other: Self) -> bool {
        range >= Length::ZERO && (other - self).length_squared() <= range.squared()
    }

    /// Multiplied by `numerator / denominator`; the denominator must be positive.
    #[inline]
    pub fn scaled(self, numerator: i64, denominator: i64) -> Self {
        let scale = |part: Length| narrow(div_round(i64::from(part.0) * numerator, denominator));
        Self::mm(scale(self.x), scale(self.y))
    }

    /// The same direction at another length. Zero stays zero.
    #[inline]
    pub fn with_length(self, length: Length) -> Self {
        if self.x == Length::ZERO || self.y == Length::ZERO {
            return Self::new(length * self.x.0.signum(), length * self.y.0.signum());
        }
        // A short offset's rounded length is too coarse to divide by, so measure it magnified.
        let squared = self.length_squared();
        let shift = if squared < 1 << 40 { 8 } else { 0 };
        self.scaled(i64::from(length.0) << shift, root(squared << (2 * shift)))
    }

    /// The point `step` nearer to `goal`, or `goal` itself if that is nearer.
    #[inline]
    pub fn toward(self, goal: Self, step: Length) -> Self {
        if self.is_within(step, goal) { goal } else { self + (goal - self).with_length(step) }
    }

    /// Turned a quarter anticlockwise.
    #[inline]
    pub fn left(self) -> Self {
        Self::new(-self.y, self.x)
    }

    /// The nearest point of the box from `min` to `max`.
    #[inline]
    pub fn clamped(self, min: Self, max: Self) -> Self {
        Self::new(self.x.clamp(min.x, max.x), self.y.clamp(min.y, max.y))
    }
}

/// The squared distance between two points on or near a map. That cannot overflow, so the hottest
/// loops go without the checks.
#[inline(always)]
pub fn squared_gap(one: Vec2, other: Vec2) -> i64 {
    let [x, y] =
        [(one.x, other.x), (one.y, other.y)].map(|(a, b)| i64::from(a.0.wrapping_sub(b.0)));
    (x * x).wrapping_add(y * y)
}

impl Add for Vec2 {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Vec2 {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl AddAssign for Vec2 {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Vec2 {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Neg for Vec2 {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y)
    }
}

impl Mul<Ratio> for Vec2 {
    type Output = Self;
    #[inline]
    fn mul(self, ratio: Ratio) -> Self {
        Self::new(self.x * ratio, self.y * ratio)
    }
}

/// In metres, as a scenario writes it: `[29.8, 32]`.
impl fmt::Display for Vec2 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}, {}]", Ratio(self.x.0), Ratio(self.y.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn even_a_tiny_offset_gives_a_true_direction() {
        assert_eq!(Vec2::mm(1, -1).with_length(Length(1000)), Vec2::mm(707, -707));
        assert_eq!(Vec2::metres(3000, 4000).with_length(Length(50)), Vec2::mm(30, 40));
        assert_eq!(Vec2::ZERO.with_length(Length(50)), Vec2::ZERO);
    }

    #[test]
    fn a_step_never_overshoots() {
        let goal = Vec2::mm(30, 40);
        assert_eq!(Vec2::ZERO.toward(goal, Length(5)), Vec2::mm(3, 4));
        assert_eq!(Vec2::ZERO.toward(goal, Length(51)), goal);
    }
}
