//! From a stick or a cursor to a point on the ground.

use reenact_math::{Angle, Length, Ratio, Vec2};
use serde::{Deserialize, Serialize};

use crate::Tuning;

/// A gamepad stick as its player holds it, in thousandths of its reach.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stick {
    /// To the right of the screen.
    pub right: i16,
    /// Up the screen.
    pub up: i16,
    /// How far the camera is turned anticlockwise from looking north. The camera itself is
    /// local, and no part of the state.
    #[serde(default)]
    pub camera: Angle,
}

/// A stick's deflection, on the ground.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tilt {
    /// Which way.
    pub toward: Angle,
    /// From 0 to 1.
    pub amount: Ratio,
}

/// What a fighter last aimed with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Aim {
    /// A gamepad, whose lock is sticky.
    Stick(Tilt),
    /// A mouse, whose lock follows this point.
    Cursor(Vec2),
}

impl From<Stick> for Tilt {
    fn from(stick: Stick) -> Self {
        let offset = Vec2::mm(stick.right.into(), stick.up.into());
        let amount = Ratio(offset.length().0).min(Ratio::ONE);
        Self { toward: Angle::of(offset) + stick.camera, amount }
    }
}

impl Tilt {
    pub(crate) fn is_deflected(self, tuning: &Tuning) -> bool {
        self.amount > tuning.deadband_permille
    }

    /// How far from the fighter it aims; nothing inside the deadband.
    pub fn aim_distance(self, tuning: &Tuning) -> Option<Length> {
        const FINE: i64 = 1 << 20;
        let deadband = tuning.deadband_permille;
        let past = i64::from((self.amount - deadband).0).max(0);
        let share = past * FINE / i64::from((Ratio::ONE - deadband).0);
        let root = (share * FINE).isqrt();
        let curved = (0..tuning.response_halves).fold(FINE, |power, _| power * root / FINE);
        let span = i64::from((tuning.max_aim_mm - tuning.directional_mm).0);
        let beyond = Length(reenact_math::div_round(span * curved, FINE) as i32);
        self.is_deflected(tuning).then_some(tuning.directional_mm + beyond)
    }
}

impl Aim {
    /// Its direction and distance from `at`, unless it is too near to have a direction.
    pub(crate) fn intent(self, at: Vec2, tuning: &Tuning) -> Option<(Angle, Length)> {
        match self {
            Self::Stick(tilt) => Some((tilt.toward, tilt.aim_distance(tuning)?)),
            Self::Cursor(point) => Some((Angle::of(point - at), at.distance(point)))
                .filter(|&(_, distance)| distance >= tuning.directional_mm),
        }
    }

    /// The aim of a charge's release. A thumb often leaves the stick before the trigger, so a
    /// neutral stick falls back to the last deflection of the hold.
    pub(crate) fn at_release(self, held: Option<Tilt>, tuning: &Tuning) -> Self {
        match (self, held) {
            (Self::Stick(live), Some(held)) if !live.is_deflected(tuning) => Self::Stick(held),
            _ => self,
        }
    }
}
