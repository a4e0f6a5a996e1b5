//! Directions, with trigonometry from tables that the compiler works out in integers.

use std::ops::{Add, Neg, Sub};

use serde::{Deserialize, Serialize};

use crate::scalar::narrow;
use crate::{Length, Vec2, div_round};

const TURN: i32 = 3600;
const QUARTER: usize = 900;
/// What 1 is in the table of sines.
const UNIT: i64 = 1 << 16;
/// How many slopes between flat and diagonal the table of arctangents tells apart.
const SLOPES: usize = 1024;

static DIRECTIONS: [[i32; 2]; TURN as usize] = directions();
static ARCTANGENTS: [u16; SLOPES + 1] = arctangents();

/// A direction in tenths of a degree, anticlockwise from +x. Sums wrap around.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "u16", into = "u16")]
pub struct Angle(u16);

impl Angle {
    /// Along +x.
    pub const ZERO: Self = Self(0);
    /// A quarter of a turn.
    pub const QUARTER: Self = Self::degrees(90);
    /// Half a turn.
    pub const HALF: Self = Self::degrees(180);

    /// From whole degrees, of any sign and size.
    pub const fn degrees(degrees: i32) -> Self {
        Self::tenths(degrees % 360 * 10)
    }

    /// From tenths of a degree, of any sign and size.
    #[inline]
    pub const fn tenths(tenths: i32) -> Self {
        Self(tenths.rem_euclid(TURN) as u16)
    }

    /// In tenths of a degree, from -1799 to 1800.
    #[inline]
    pub const fn signed_tenths(self) -> i32 {
        if self.0 as i32 > TURN / 2 { self.0 as i32 - TURN } else { self.0 as i32 }
    }

    /// The direction in which `offset` points; [`Angle::ZERO`] for no offset.
    #[inline]
    pub fn of(offset: Vec2) -> Self {
        let (x, y) = (u64::from(offset.x.0.unsigned_abs()), u64::from(offset.y.0.unsigned_abs()));
        let (low, high) = (x.min(y), x.max(y).max(1));
        let octant = i32::from(ARCTANGENTS[((low * SLOPES as u64 + high / 2) / high) as usize]);
        let quadrant = if y > x { TURN / 4 - octant } else { octant };
        let half = if offset.x.0 < 0 { TURN / 2 - quadrant } else { quadrant };
        Self::wrapped((if offset.y.0 < 0 { TURN - half } else { half }) as u32)
    }

    /// The offset of this direction and `length`.
    #[inline]
    pub fn vector(self, length: Length) -> Vec2 {
        self.rotate(Vec2::new(length, Length::ZERO))
    }

    /// `offset` turned anticlockwise by this angle.
    #[inline(always)]
    pub fn rotate(self, offset: Vec2) -> Vec2 {
        let [cos, sin] = DIRECTIONS[usize::from(self.0)].map(i64::from);
        let (x, y) = (i64::from(offset.x.0), i64::from(offset.y.0));
        // `div_round` by a power of two, without its branch.
        let part = |wide: i64| narrow((wide + UNIT / 2 + (wide >> 63)) >> UNIT.trailing_zeros());
        Vec2::mm(part(x * cos - y * sin), part(x * sin + y * cos))
    }

    /// The smaller angle between two directions: at most [`Angle::HALF`].
    #[inline]
    pub fn between(self, other: Self) -> Self {
        let apart = self.0.abs_diff(other.0);
        Self(apart.min(TURN as u16 - apart))
    }

    /// Turned toward `goal` the shorter way, by at most `limit`.
    #[inline]
    pub fn turned_toward(self, goal: Self, limit: Self) -> Self {
        let limit = i32::from(limit.0);
        if goal == self {
            return self;
        }
        self + Self::tenths((goal - self).signed_tenths().clamp(-limit, limit))
    }

    /// From less than two turns, without a division.
    #[inline]
    const fn wrapped(tenths: u32) -> Self {
        Self((if tenths >= TURN as u32 { tenths - TURN as u32 } else { tenths }) as u16)
    }
}

impl Add for Angle {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self::wrapped(u32::from(self.0) + u32::from(other.0))
    }
}

impl Sub for Angle {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::wrapped(u32::from(self.0) + TURN as u32 - u32::from(other.0))
    }
}

impl Neg for Angle {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self::ZERO - self
    }
}

impl From<Angle> for u16 {
    #[inline]
    fn from(angle: Angle) -> Self {
        angle.0
    }
}

impl TryFrom<u16> for Angle {
    type Error = &'static str;

    fn try_from(tenths: u16) -> Result<Self, Self::Error> {
        let fits = i32::from(tenths) < TURN;
        fits.then_some(Self(tenths)).ok_or("an angle is 0 to 3599 tenths of a degree")
    }
}

/// Sums the Taylor series with 30 binary places.
const fn sines() -> [i32; QUARTER + 1] {
    const ONE: i64 = 1 << 30;
    const HALF_PI: i64 = 1_686_629_713;
    let mut table = [0; QUARTER + 1];
    let mut index = 0;
    while index <= QUARTER {
        let x = HALF_PI * index as i64 / QUARTER as i64;
        let (mut term, mut sum, mut power) = (x, 0, 1);
        while term != 0 {
            sum += term;
            term = -(term * x / ONE * x / ONE) / ((power + 1) * (power + 2));
            power += 2;
        }
        table[index] = div_round(sum, ONE / UNIT) as i32;
        index += 1;
    }
    table
}

/// The cosine and sine of every angle.
const fn directions() -> [[i32; 2]; TURN as usize] {
    let sines = sines();
    let mut table = [[0; 2]; TURN as usize];
    let mut angle = 0;
    while angle < table.len() {
        let (cos, sin) = (sines[QUARTER - angle % QUARTER], sines[angle % QUARTER]);
        table[angle] = [[cos, sin], [-sin, cos], [-cos, -sin], [sin, -cos]][angle / QUARTER];
        angle += 1;
    }
    table
}

/// For each slope, the angle whose direction lies nearest to it.
const fn arctangents() -> [u16; SLOPES + 1] {
    const fn miss(sines: &[i32; QUARTER + 1], angle: usize, slope: usize) -> i64 {
        (sines[angle] as i64 * SLOPES as i64 - sines[QUARTER - angle] as i64 * slope as i64).abs()
    }
    let sines = sines();
    let mut table = [0; SLOPES + 1];
    let (mut slope, mut angle) = (0, 0);
    while slope <= SLOPES {
        while miss(&sines, angle + 1, slope) < miss(&sines, angle, slope) {
            angle += 1;
        }
        table[slope] = angle as u16;
        slope += 1;
    }
    table
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_directions() {
        let at = |degrees| Angle::degrees(degrees).vector(Length::metres(10));
        assert_eq!(at(30), Vec2::mm(8660, 5000));
        assert_eq!(at(135), Vec2::mm(-7071, 7071));
        assert_eq!(at(-90), Vec2::mm(0, -10_000));
    }

    #[test]
    fn every_direction_survives_a_round_trip_and_a_mirror() {
        for angle in (0..TURN).map(Angle::tenths) {
            let offset = angle.vector(Length::metres(100));
            assert_eq!(Angle::of(offset), angle);
            let mirrored = (Angle::HALF - angle).vector(Length::metres(100));
            assert_eq!(mirrored, Vec2::new(-offset.x, offset.y));
        }
    }

    #[test]
    fn turning_takes_the_short_way() {
        let [from, goal, limit] = [10, 340, 20].map(Angle::degrees);
        assert_eq!(from.turned_toward(goal, limit), Angle::degrees(350));
        assert_eq!(from.between(goal), Angle::degrees(30));
    }
}
