//! The statistics of creatures and their tools.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use reenact::scenario::Source;
use reenact_math::{Catalog, Ticks, figures, require, within};
use serde::{Deserialize, Serialize};

use crate::Anatomy;

/// The most that a weapon class, an armour class or a weight can be.
const MAX_CLASS: u16 = 1000;
/// The longest delay or fumble.
pub(crate) const MAX_ROUNDS: u32 = 100;

/// What a kind's attacks and hit locations start from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Body {
    /// Predefined hands, feet and body parts, and every tool slot.
    Humanoid,
    /// Only what the kind lists.
    #[default]
    Creature,
    /// A thing that can be broken, and never fights back.
    Object,
}

/// How a blow does its harm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DamageType {
    /// A point.
    Impale,
    /// An edge.
    Slash,
    /// A weight.
    Bludgeon,
}

/// A place on a body that holds one tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Slot {
    RightHand,
    LeftHand,
    RightFoot,
    LeftFoot,
    Head,
    Torso,
    Legs,
}

/// An armour class for each type of damage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Armour {
    /// For every type that has no class of its own.
    pub all: u16,
    /// Against points.
    pub impale: Option<u16>,
    /// Against edges.
    pub slash: Option<u16>,
    /// Against weights.
    pub bludgeon: Option<u16>,
}

/// One way in which a body strikes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Attack {
    /// Its label, such as `claws`.
    pub name: String,
    /// Added to the percentage chance of hitting.
    pub to_hit: u16,
    /// The most force that it lands with.
    pub penetration: u16,
    /// Which armour class it meets.
    pub damage_type: DamageType,
    /// The chance that it is used in a round.
    pub use_percent: u16,
    /// The slot whose weapon aids it.
    pub slot: Option<Slot>,
}

/// A part of a body that can be hit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Location {
    /// Its label, such as `tail`.
    pub name: String,
    /// The chance that a hit lands here.
    pub hit_percent: u16,
    /// Its own armour, before any tool's.
    #[serde(default)]
    pub armour: Armour,
}

/// A spell or a special attack. It takes the place of a round's attacks, and never misses.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Power {
    /// Its label, such as `leap`.
    pub name: String,
    /// Its lowest penetration.
    pub penetration: u16,
    /// How much chance may add to that.
    #[serde(default)]
    pub spread: u16,
    /// Which armour class it meets.
    pub damage_type: DamageType,
    /// For how many rounds its victim does not attack.
    #[serde(default)]
    pub delay_rounds: Ticks,
    /// For how many rounds its victim fumbles.
    #[serde(default)]
    pub fumble_rounds: Ticks,
}

/// What a weapon puts in place of the figures of the attacks that it aids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Weapon {
    /// Added to the percentage chance of hitting.
    pub to_hit: u16,
    /// The most force that it lands with.
    pub penetration: u16,
    /// Which armour class it meets.
    pub damage_type: DamageType,
    /// The chance that it fails by itself, whoever the enemy is.
    #[serde(default)]
    pub fail_percent: u16,
}

figures! {
    /// A sort of creature or object.
    Kind, KindPatch {
        /// What its attacks and hit locations start from.
        body: Body,
        /// Hit points when unhurt.
        health: u16,
        /// How many rounds it fights before fighting hurts it.
        fatigue: u16,
        /// Helps it to hit, and not to be hit.
        dexterity: u16,
        /// The bigger are easier to hit.
        size: u16,
        /// The percentage by which it uses its attacks more often.
        quickness: i16,
        /// Beyond those of its body.
        attacks: Vec<Attack>,
        /// Beyond those of its body.
        locations: Vec<Location>,
        /// A creature's tool slots, beyond those that its attacks name.
        slots: Vec<Slot>,
        /// What it does in some rounds by itself.
        special: Option<Power>,
        /// The chance of that in a round.
        special_percent: u16,
        /// What it does when told to cast.
        spell: Option<Power>,
    }
}

figures! {
    /// A weapon or a piece of armour.
    Tool, ToolPatch {
        /// It takes all of these.
        slots: Vec<Slot>,
        /// Takes away from its bearer's dexterity.
        weight: u16,
        /// What it makes of the attacks of its slots.
        weapon: Option<Weapon>,
        /// Added to that of the locations that it covers.
        armour: Armour,
        /// Names of hit locations.
        covers: Vec<String>,
    }
}

impl Armour {
    /// The class against one type of damage.
    pub fn against(&self, damage_type: DamageType) -> u16 {
        let own = match damage_type {
            DamageType::Impale => self.impale,
            DamageType::Slash => self.slash,
            DamageType::Bludgeon => self.bludgeon,
        };
        own.unwrap_or(self.all)
    }

    fn check(&self) -> Result<(), String> {
        let classes = [Some(self.all), self.impale, self.slash, self.bludgeon];
        classes.into_iter().flatten().try_for_each(|class| within("armour", class, 0..=MAX_CLASS))
    }
}

impl Kind {
    pub(crate) fn check(&self) -> Result<(), String> {
        within("health", self.health, 1..=u16::MAX)?;
        within("quickness", self.quickness, -100..=200)?;
        within("special_percent", self.special_percent, 0..=100)?;
        within("the number of slots", self.slots.len(), 0..=7)?;
        for attack in &self.attacks {
            within("penetration", attack.penetration, 0..=MAX_CLASS)?;
            within("use_percent", attack.use_percent, 0..=100)?;
        }
        for power in self.special.iter().chain(&self.spell) {
            within("penetration", power.penetration, 0..=MAX_CLASS)?;
            within("spread", power.spread, 0..=MAX_CLASS)?;
            within("delay_rounds", power.delay_rounds.0, 0..=MAX_ROUNDS)?;
            within("fumble_rounds", power.fumble_rounds.0, 0..=MAX_ROUNDS)?;
        }
        self.locations.iter().try_for_each(|location| location.armour.check())?;
        Anatomy::of(self).map(drop)
    }
}

impl Tool {
    pub(crate) fn check(&self) -> Result<(), String> {
        within("the number of slots", self.slots.len(), 1..=7)?;
        within("the number of covered locations", self.covers.len(), 0..=10)?;
        within("weight", self.weight, 0..=MAX_CLASS)?;
        if let Some(weapon) = &self.weapon {
            require(self.covers.is_empty(), "a tool is a weapon or armour, not both")?;
            within("penetration", weapon.penetration, 0..=MAX_CLASS)?;
            within("fail_percent", weapon.fail_percent, 0..=100)?;
        }
        self.armour.check()
    }
}

/// The data file's kinds and tools.
pub(crate) static STOCK: LazyLock<(Catalog<Kind>, Catalog<Tool>)> = LazyLock::new(|| {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct File {
        kinds: BTreeMap<String, KindPatch>,
        tools: BTreeMap<String, ToolPatch>,
    }
    let source = Source::new("sim/mud/data/content.toml", include_str!("../data/content.toml"));
    let file: File = source.parse().unwrap_or_else(|error| panic!("{error}"));
    (Catalog::stock(&file.kinds), Catalog::stock(&file.tools))
});
