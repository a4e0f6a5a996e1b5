//! Figures that hold for everyone, so that no two kinds can disagree about a ring or an aim.

use reenact_math::{Length, Ratio, figures, require, within};

use super::{MAX_FACTOR, MAX_RANGE, length, ratio};

figures! {
    /// Aiming, targeting and the engagement ring.
    Tuning, TuningPatch {
        /// How far an attack looks for someone to turn to.
        soft_range_mm: Length,
        /// How far to either side.
        soft_half_angle_degrees: u8,
        /// How much further away a candidate seems when it is 90° off the aim.
        angle_penalty_permille: Ratio,
        /// How far a lock is taken. It holds to a quarter more.
        lock_range_mm: Length,
        /// How far to either side of the stick.
        lock_half_angle_degrees: u8,
        /// How much nearer the cursor another must be to take a mouse player's lock.
        lock_margin_mm: Length,
        /// An aim nearer than this has no direction.
        directional_mm: Length,
        /// An aim this far away is taken as it is, with no lock or assist.
        free_aim_mm: Length,
        /// The aim of a stick at its rim.
        max_aim_mm: Length,
        /// The deflection that counts as none.
        deadband_permille: Ratio,
        /// Twice the exponent of the stick's response curve.
        response_halves: u8,
        /// Bearings on the ring around a target.
        slots: u8,
        /// From 0, the nearest free slot, to 1000, the one furthest from the others.
        surround_permille: Ratio,
        /// The weight of the way round to a slot.
        travel_permille: Ratio,
        /// The weight of a kind's preference.
        preference_permille: Ratio,
        /// How many may attack one target at a time.
        attack_budget: u8,
    }
}

impl Tuning {
    pub(crate) fn check(&self) -> Result<(), String> {
        length("soft_range_mm", self.soft_range_mm, MAX_RANGE)?;
        length("lock_range_mm", self.lock_range_mm, MAX_RANGE)?;
        length("lock_margin_mm", self.lock_margin_mm, MAX_RANGE)?;
        length("max_aim_mm", self.max_aim_mm, MAX_RANGE)?;
        within("directional_mm", self.directional_mm.0, 1..=MAX_RANGE.0)?;
        require(
            self.directional_mm <= self.free_aim_mm && self.free_aim_mm < self.max_aim_mm,
            "free_aim_mm must lie from directional_mm to below max_aim_mm, for a stick to reach it",
        )?;
        within("soft_half_angle_degrees", self.soft_half_angle_degrees, 0..=180)?;
        within("lock_half_angle_degrees", self.lock_half_angle_degrees, 0..=180)?;
        ratio("angle_penalty_permille", self.angle_penalty_permille, MAX_FACTOR)?;
        ratio("deadband_permille", self.deadband_permille, Ratio(900))?;
        within("response_halves", self.response_halves, 1..=8)?;
        within("slots", self.slots, 1..=36)?;
        ratio("surround_permille", self.surround_permille, Ratio::ONE)?;
        ratio("travel_permille", self.travel_permille, MAX_FACTOR)?;
        ratio("preference_permille", self.preference_permille, MAX_FACTOR)
    }
}
