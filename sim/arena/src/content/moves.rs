//! Moves: their timing, their shape and what they do to a victim.

use reenact_math::{Length, Ratio, Ticks, figures, within};
use serde::{Deserialize, Serialize};

use super::{MAX_FACTOR, MAX_RANGE, MAX_SPEED, length, points, ratio, ticks};

const MAX_KNOCKBACK: Length = Length::metres(20);

/// How hard a hit is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// It knocks nobody back.
    #[default]
    Light,
    /// A shove.
    Medium,
    /// A launch.
    Heavy,
    /// What any hit becomes when it breaks poise.
    Stagger,
}

/// How a projectile flies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Flight {
    /// As it was launched.
    #[default]
    Straight,
    /// Turning toward its target.
    Homing,
    /// It hovers, speeds up, and homes until its target is too far off its line.
    DelayedHoming,
    /// Over heads and walls, to where its target stood.
    Arc,
}

/// Damage over time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Burn {
    /// Each time.
    pub damage: u32,
    /// Between one time and the next.
    pub every_ticks: Ticks,
    /// How often.
    pub times: u8,
}

/// A patch of ground that hurts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HazardSpec {
    /// Its size.
    pub radius_mm: Length,
    /// Each time.
    pub damage: u32,
    /// Between one time and the next.
    pub every_ticks: Ticks,
    /// How long it lasts.
    pub lifetime_ticks: Ticks,
}

/// What a move launches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProjectileSpec {
    /// How it flies.
    pub flight: Flight,
    /// In a tick.
    pub speed_mm: Length,
    /// Its size.
    pub radius_mm: Length,
    /// When it expires.
    pub lifetime_ticks: Ticks,
    /// How fast it homes, in a tick.
    pub turn_degrees: u8,
    /// How long a delayed one hovers.
    pub hover_ticks: Ticks,
    /// How far it bobs up and down meanwhile.
    pub bob_mm: Length,
    /// How long one bob takes.
    pub bob_ticks: Ticks,
    /// How long it then takes to reach its speed.
    pub accelerate_ticks: Ticks,
    /// How far off its line the target must be for it to stop steering.
    pub break_degrees: u8,
    /// The top of an arc.
    pub apex_mm: Length,
    /// Whether walls and the ground stop it. Only then does it leave its hazard.
    pub collides_with_world: bool,
    /// The radius of its blast, which is then its only damage.
    pub explosion_mm: Option<Length>,
    /// How near a local player it must pass to be heard.
    pub flyby_mm: Length,
}

impl Default for ProjectileSpec {
    fn default() -> Self {
        Self {
            flight: Flight::Straight,
            speed_mm: Length(200),
            radius_mm: Length(100),
            lifetime_ticks: Ticks(180),
            turn_degrees: 3,
            hover_ticks: Ticks(30),
            bob_mm: Length::ZERO,
            bob_ticks: Ticks(30),
            accelerate_ticks: Ticks(15),
            break_degrees: 100,
            apex_mm: Length(3000),
            collides_with_world: true,
            explosion_mm: None,
            flyby_mm: Length(5000),
        }
    }
}

figures! {
    /// One swing, cast or shot.
    Move, MovePatch {
        /// On this tick of the move, counted from 1, its sensor, projectile or hazard appears.
        windup_ticks: Ticks,
        /// How long the sensor lasts, which may be past the move's end; 0 for none.
        active_ticks: Ticks,
        /// How long its maker is busy.
        duration_ticks: Ticks,
        /// The first and last count of elapsed ticks at which a press is buffered.
        input_window: Option<[Ticks; 2]>,
        /// From how far an enemy uses it; how far an arc with no target flies.
        range_mm: Length,
        /// How far in front of its maker the sensor is.
        reach_mm: Length,
        /// The size of the sensor, or of a death's blast.
        radius_mm: Length,
        /// Whether its maker neither flinches nor is knocked back, short of a poise break.
        hyper_armour: bool,
        /// Unless a weapon makes the move.
        damage: u32,
        /// Taken off the victim's poise.
        poise_damage: u32,
        /// How hard it hits.
        severity: Severity,
        /// For its sensor's hits, in place of the severity's distance.
        knockback_mm: Option<Length>,
        /// For its sensor's hits, scales the hit stop.
        hit_stop_permille: Option<Ratio>,
        /// Lets an enemy's move hurt other enemies.
        hits_allies: bool,
        /// What its victims suffer afterwards.
        burn: Option<Burn>,
        /// What it launches.
        projectile: Option<ProjectileSpec>,
        /// What it leaves on the ground.
        hazard: Option<HazardSpec>,
    }
}

impl Severity {
    /// The distance unless the attack has its own, the factor on either, and how long it takes.
    pub(crate) fn knockback(self) -> Option<(Length, Ratio, Ticks)> {
        match self {
            Self::Light => None,
            Self::Medium => Some((Length(800), Ratio(1000), Ticks(12))),
            Self::Heavy => Some((Length(1200), Ratio(1250), Ticks(10))),
            Self::Stagger => Some((Length(1600), Ratio(1500), Ticks(8))),
        }
    }
}

impl Move {
    /// Whether its sensor is meant to outlast it, and so outlasts an interruption too.
    pub(crate) fn lingers(&self) -> bool {
        self.windup_ticks + self.active_ticks > self.duration_ticks + Ticks(1)
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        ticks("windup_ticks", self.windup_ticks, 1)?;
        ticks("active_ticks", self.active_ticks, 0)?;
        ticks("duration_ticks", self.duration_ticks, self.windup_ticks.0)?;
        length("range_mm", self.range_mm, MAX_RANGE)?;
        length("reach_mm", self.reach_mm, MAX_RANGE)?;
        length("radius_mm", self.radius_mm, MAX_RANGE)?;
        points("damage", self.damage, 0)?;
        length("knockback_mm", self.knockback_mm.unwrap_or_default(), MAX_KNOCKBACK)?;
        ratio("hit_stop_permille", self.hit_stop_permille.unwrap_or_default(), MAX_FACTOR)?;
        if let Some([opens, closes]) = self.input_window {
            ticks("the end of input_window", closes, opens.0)?;
        }
        if let Some(burn) = self.burn {
            points("damage", burn.damage, 0)?;
            ticks("every_ticks", burn.every_ticks, 1)?;
            within("times", burn.times, 1..=100)?;
        }
        if let Some(hazard) = self.hazard {
            length("radius_mm", hazard.radius_mm, MAX_RANGE)?;
            points("damage", hazard.damage, 0)?;
            ticks("every_ticks", hazard.every_ticks, 1)?;
            ticks("lifetime_ticks", hazard.lifetime_ticks, 1)?;
        }
        self.projectile.iter().try_for_each(ProjectileSpec::check)
    }
}

impl ProjectileSpec {
    fn check(&self) -> Result<(), String> {
        length("speed_mm", self.speed_mm, MAX_SPEED)?;
        within("radius_mm", self.radius_mm.0, 1..=MAX_RANGE.0)?;
        ticks("lifetime_ticks", self.lifetime_ticks, 1)?;
        ticks("hover_ticks", self.hover_ticks, 0)?;
        ticks("bob_ticks", self.bob_ticks, 1)?;
        ticks("accelerate_ticks", self.accelerate_ticks, 0)?;
        within("turn_degrees", self.turn_degrees, 0..=180)?;
        within("break_degrees", self.break_degrees, 0..=180)?;
        length("bob_mm", self.bob_mm, MAX_RANGE)?;
        length("apex_mm", self.apex_mm, MAX_RANGE)?;
        self.explosion_mm.map_or(Ok(()), |blast| within("explosion_mm", blast.0, 1..=MAX_RANGE.0))
    }
}
