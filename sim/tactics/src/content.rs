//! The statistics of units.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use reenact::scenario::Source;
use reenact_math::{Catalog, figures, within};
use serde::{Deserialize, Serialize};

const MAX_POINTS: u32 = 1000;
const MAX_RANGE: u8 = 24;
const MAX_MOVEMENT: u8 = 64;

/// Points of each type of damage, which are tallied apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Damage {
    /// Swords and clubs.
    pub melee: u32,
    /// Arrows and bolts.
    pub pierce: u32,
    /// Flames.
    pub fire: u32,
}

/// How a missile gets there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Flight {
    /// Over heads, to any cell in range.
    Arcing,
    /// Along a clear line, to the outside of a formation.
    Direct,
}

/// What a ranged unit shoots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Missile {
    /// Which cells it can reach.
    pub flight: Flight,
    /// In steps along the grid.
    pub range: u8,
    /// The chance that it lands where it was aimed.
    pub hit_percent: u8,
    /// To the unit there.
    pub damage: Damage,
    /// To enemies on the four cells beside it.
    #[serde(default)]
    pub splash: Damage,
}

/// What a unit adds to the figures of others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Buff {
    /// To the attack of melee units.
    pub attack: Damage,
    /// To cancel points.
    pub cancel: Damage,
    /// To the range of ranged units.
    pub range: u8,
    /// To movement points.
    pub movement: u8,
}

figures! {
    /// A sort of unit.
    Kind, KindPatch {
        /// Hit points, which it adds to the defence of its row and of its column.
        health: u32,
        /// Points a turn. A formation has those of its slowest unit.
        movement: u8,
        /// What it adds to its line's blow.
        attack: Damage,
        /// How many more times than once it strikes or shoots.
        extra_attacks: u8,
        /// Taken off damage of the same type.
        cancel: Damage,
        /// Added to damage of the same type, if any got through.
        weakness: Damage,
        /// What it shoots.
        missile: Option<Missile>,
        /// For the units of its formation on the four cells beside it.
        to_neighbours: Buff,
        /// For its whole formation.
        to_formation: Buff,
    }
}

impl Damage {
    /// No damage of any type.
    pub const NONE: Self = Self { melee: 0, pierce: 0, fire: 0 };

    pub(crate) fn with(self, other: Self, join: impl Fn(u32, u32) -> u32) -> Self {
        Self {
            melee: join(self.melee, other.melee),
            pierce: join(self.pierce, other.pierce),
            fire: join(self.fire, other.fire),
        }
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        self.with(other, |a, b| a + b)
    }

    /// What gets through: cancels first, then weaknesses to the types that are left.
    pub(crate) fn against(self, cancel: Self, weakness: Self) -> u32 {
        let left = self.with(cancel, u32::saturating_sub);
        let dealt = left.with(weakness, |left, weak| if left > 0 { left + weak } else { 0 });
        dealt.melee + dealt.pierce + dealt.fire
    }

    fn check(self, what: &str) -> Result<(), String> {
        within(what, self.melee.max(self.pierce).max(self.fire), 0..=MAX_POINTS)
    }
}

impl Buff {
    /// Buffs do not stack: the best of each figure counts.
    pub(crate) fn best(self, other: Self) -> Self {
        Self {
            attack: self.attack.with(other.attack, u32::max),
            cancel: self.cancel.with(other.cancel, u32::max),
            range: self.range.max(other.range),
            movement: self.movement.max(other.movement),
        }
    }
}

impl Kind {
    pub(crate) fn check(&self) -> Result<(), String> {
        within("health", self.health, 1..=MAX_POINTS)?;
        within("extra_attacks", self.extra_attacks, 0..=9)?;
        self.weakness.check("weakness")?;
        if let Some(missile) = self.missile {
            within("hit_percent", missile.hit_percent, 0..=100)?;
            missile.damage.check("damage")?;
            missile.splash.check("splash")?;
        }
        let (attack, cancel, movement) = (self.attack, self.cancel, self.movement);
        let own = Buff { attack, cancel, movement, range: self.missile.map_or(0, |it| it.range) };
        let most = own.best(self.to_neighbours).best(self.to_formation);
        within("range", most.range, 0..=MAX_RANGE)?;
        within("movement", most.movement, 0..=MAX_MOVEMENT)?;
        most.attack.check("attack")?;
        most.cancel.check("cancel")
    }
}

/// The data file's kinds.
pub(crate) static STOCK: LazyLock<Catalog<Kind>> = LazyLock::new(|| {
    let source = Source::new("sim/tactics/data/content.toml", include_str!("../data/content.toml"));
    let file: BTreeMap<String, _> = source.parse().unwrap_or_else(|error| panic!("{error}"));
    Catalog::stock(&file["kinds"])
});
