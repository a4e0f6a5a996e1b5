//! Statistics: today's data file, and what a scenario changes in it.

use reenact_math::{Length, Ticks};
use serde::{Deserialize, Serialize};

use crate::{Kind, LayoutKind, Nation};

/// One way of attacking.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Weapon {
    /// Melee: between two soldiers' bodies. Ranged: between the units' centres.
    pub range: Length,
    /// Of a plain blow or a shot.
    pub damage: u32,
    /// Between two of them.
    pub cooldown: Ticks,
}

/// What one nation's kind of troop, or a kind of animal or structure, is like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stats {
    /// Its price, for comparing armies. No rule reads it.
    pub cost: u32,
    /// Of the whole squad.
    pub health: u32,
    /// What it walks in a second.
    pub speed: Length,
    /// How far off it notices enemies.
    pub vision: Length,
    /// Its weapon at close quarters.
    pub melee: Option<Weapon>,
    /// Its missile weapon.
    pub ranged: Option<Weapon>,
    /// It cannot shoot at anything nearer.
    pub dead_zone: Length,
    /// 1 for a single body.
    pub soldiers: u32,
    /// The width of the squad.
    pub soldiers_per_row: u32,
    /// The defensive layout that it can form.
    pub layout: Option<LayoutKind>,
}

impl Stats {
    /// What a row of the data file starts from.
    pub(crate) const BLANK: Self = Self {
        cost: 0,
        health: 0,
        speed: Length::ZERO,
        vision: Length::ZERO,
        melee: None,
        ranged: None,
        dead_zone: Length::ZERO,
        soldiers: 1,
        soldiers_per_row: 1,
        layout: None,
    };
}

/// A row of [`Content`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// None for animals and structures.
    pub nation: Option<Nation>,
    /// What the row describes.
    pub kind: Kind,
    /// Its figures.
    pub stats: Stats,
}

/// The statistics of every kind.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Content(pub Vec<Entry>);

impl Content {
    /// What this build's data file says.
    pub fn current() -> Self {
        crate::scenario::built_in_content().clone()
    }

    /// The statistics of a kind, if `nation` has it. Only troops depend on the nation.
    pub fn get(&self, nation: Option<Nation>, kind: Kind) -> Option<&Stats> {
        let nation = nation.filter(|_| kind.is_troop());
        self.0.iter().find(|entry| (entry.nation, entry.kind) == (nation, kind)).map(|e| &e.stats)
    }

    /// With `overrides` applied in order.
    pub fn overridden(&self, overrides: &[Override]) -> Self {
        let mut content = self.clone();
        for change in overrides {
            let changed = content.0.iter_mut().filter(|entry| change.applies_to(entry));
            changed.for_each(|entry| change.apply(&mut entry.stats));
        }
        content
    }
}

/// Figures of one kind that a scenario replaces. Each field stands for its namesake in [`Stats`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the fields are those of `Stats`")]
pub struct Override {
    /// None changes the kind in every nation.
    pub nation: Option<Nation>,
    pub kind: Kind,
    pub cost: Option<u32>,
    pub health: Option<u32>,
    pub speed: Option<Length>,
    pub vision: Option<Length>,
    pub melee_range: Option<Length>,
    pub melee_damage: Option<u32>,
    pub melee_cooldown: Option<Ticks>,
    pub ranged_range: Option<Length>,
    pub ranged_damage: Option<u32>,
    pub ranged_cooldown: Option<Ticks>,
    pub dead_zone: Option<Length>,
    pub soldiers: Option<u32>,
    pub soldiers_per_row: Option<u32>,
    pub layout: Option<LayoutKind>,
}

impl Override {
    pub(crate) fn applies_to(&self, entry: &Entry) -> bool {
        self.kind == entry.kind && (self.nation.is_none() || self.nation == entry.nation)
    }

    pub(crate) fn apply(&self, old: &mut Stats) {
        let weapon = |old: Option<Weapon>, range: Option<_>, damage: Option<_>, time: Option<_>| {
            let exists = old.is_some() || range.is_some() || damage.is_some() || time.is_some();
            let old = old.unwrap_or_default();
            exists.then(|| Weapon {
                range: range.unwrap_or(old.range),
                damage: damage.unwrap_or(old.damage),
                cooldown: time.unwrap_or(old.cooldown),
            })
        };
        *old = Stats {
            cost: self.cost.unwrap_or(old.cost),
            health: self.health.unwrap_or(old.health),
            speed: self.speed.unwrap_or(old.speed),
            vision: self.vision.unwrap_or(old.vision),
            melee: weapon(old.melee, self.melee_range, self.melee_damage, self.melee_cooldown),
            ranged: weapon(old.ranged, self.ranged_range, self.ranged_damage, self.ranged_cooldown),
            dead_zone: self.dead_zone.unwrap_or(old.dead_zone),
            soldiers: self.soldiers.unwrap_or(old.soldiers),
            soldiers_per_row: self.soldiers_per_row.unwrap_or(old.soldiers_per_row),
            layout: self.layout.or(old.layout),
        };
    }
}
