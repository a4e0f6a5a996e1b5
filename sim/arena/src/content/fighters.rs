//! Kinds of fighter, and the weapons that players hold. Both name their moves.

use reenact_math::{Length, Ratio, Ticks, figures, within};
use serde::{Deserialize, Serialize};

use super::{MAX_FACTOR, MAX_RANGE, MAX_SPEED, length, points, ratio, ticks};

const MAX_MOVES: usize = 16;

/// Where around its target an enemy likes to be, as the target faces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Preference {
    /// Anywhere.
    #[default]
    Any,
    /// Ahead of it.
    Front,
    /// To either side.
    Flank,
    /// Behind it.
    Rear,
}

/// What a block does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Guard {
    /// The share of the damage that it stops.
    pub absorb_permille: Ratio,
    /// In stamina, for each hit.
    pub cost: u32,
}

/// One link of a combo.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ComboStep {
    /// The name of its move.
    pub r#move: String,
    /// On the weapon's damage.
    pub multiplier_permille: Ratio,
}

/// An attack that is held, and then released.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Charged {
    /// The name of its move.
    pub r#move: String,
    /// A shorter hold is an ordinary attack.
    pub min_ticks: Ticks,
    /// A longer hold adds nothing.
    pub full_ticks: Ticks,
    /// On the weapon's damage, at full charge.
    pub multiplier_permille: Ratio,
}

figures! {
    /// Something held in a hand.
    Weapon, WeaponPatch {
        /// Before a combo's or a charge's multiplier.
        damage: u32,
        /// Chooses the effect row of its impacts.
        material: String,
        /// Its attacks, in order.
        combo: Vec<ComboStep>,
        /// Its held attack.
        charged: Option<Charged>,
        /// Its block.
        guard: Option<Guard>,
    }
}

figures! {
    /// A sort of fighter.
    Kind, KindPatch {
        /// When unhurt.
        health: u32,
        /// When rested.
        poise: u32,
        /// What blocks are paid from.
        stamina: u32,
        /// How long a point of it takes to come back; 0 for never.
        stamina_every_ticks: Ticks,
        /// Its block, unless a weapon has one.
        guard: Option<Guard>,
        /// The size of its body.
        radius_mm: Length,
        /// In a tick.
        speed_mm: Length,
        /// The radius of its area of interest.
        sight_mm: Length,
        /// Chooses the effect row of impacts on it.
        surface: String,
        /// Its abilities, which need no weapon.
        moves: Vec<String>,
        /// The move whose blast and hazard its death sets off.
        on_death: Option<String>,
        /// How long its body stays; with 0, it goes in the tick of its death.
        corpse_ticks: Ticks,
        /// An enemy's pause after a move.
        cooldown_ticks: Ticks,
        /// The chance that an enemy blocks a swing that begins near it.
        block_permille: Ratio,
        /// On this hit an enemy counters, instead of flinching.
        reaction_threshold: u8,
        /// The move that it counters with.
        counter: Option<String>,
        /// Which slots an enemy likes.
        preference: Preference,
        /// An enemy's distance from its target when it may attack.
        orbit_mm: Length,
        /// Its distance when it may not.
        waiting_mm: Length,
    }
}

impl Guard {
    fn check(&self) -> Result<(), String> {
        ratio("absorb_permille", self.absorb_permille, Ratio::ONE)
    }
}

impl Weapon {
    pub(crate) fn move_names(&self) -> impl Iterator<Item = &String> {
        let combo = self.combo.iter().map(|step| &step.r#move);
        combo.chain(self.charged.iter().map(|charged| &charged.r#move))
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        points("damage", self.damage, 0)?;
        within("the length of the combo", self.combo.len(), 0..=MAX_MOVES)?;
        for step in &self.combo {
            ratio("multiplier_permille", step.multiplier_permille, MAX_FACTOR)?;
        }
        if let Some(charged) = &self.charged {
            ticks("full_ticks", charged.full_ticks, charged.min_ticks.0.max(1))?;
            ratio("multiplier_permille", charged.multiplier_permille, MAX_FACTOR)?;
        }
        self.guard.iter().try_for_each(Guard::check)
    }
}

impl Kind {
    pub(crate) fn move_names(&self) -> impl Iterator<Item = &String> {
        self.moves.iter().chain(&self.counter).chain(&self.on_death)
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        points("health", self.health, 1)?;
        points("poise", self.poise, 1)?;
        within("radius_mm", self.radius_mm.0, 1..=5000)?;
        length("speed_mm", self.speed_mm, MAX_SPEED)?;
        length("sight_mm", self.sight_mm, MAX_RANGE)?;
        length("orbit_mm", self.orbit_mm, MAX_RANGE)?;
        length("waiting_mm", self.waiting_mm, MAX_RANGE)?;
        ratio("block_permille", self.block_permille, Ratio::ONE)?;
        within("the number of moves", self.moves.len(), 0..=MAX_MOVES)?;
        self.guard.iter().try_for_each(Guard::check)
    }
}
