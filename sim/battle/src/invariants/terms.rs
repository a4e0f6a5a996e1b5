//! The rule book's words for kinds and for what a unit is doing. The rules have their own.

use super::scene::Role;
use crate::{Kind, Layout, Mode, Phase, Purpose, Special, Stance, Unit};

impl Role {
    pub fn is_troop(&self) -> bool {
        self.block.is_none() && self.team.is_some()
    }

    pub fn is_armed(&self) -> bool {
        use Kind::{Builder, Gate, Healer, House, Sheep, Wall};
        !matches!(self.kind, Healer | Builder | Sheep | Wall | Gate | House)
    }

    pub fn is_infantry(&self) -> bool {
        use Kind::{Archer, Builder, Commander, Healer, Spearman, Swordsman};
        matches!(self.kind, Swordsman | Spearman | Archer | Healer | Builder | Commander)
    }

    pub fn is_cavalry(&self) -> bool {
        matches!(self.kind, Kind::HorseSwordsman | Kind::HorseSpearman | Kind::HorseArcher)
    }

    pub fn is_engine(&self) -> bool {
        matches!(self.kind, Kind::Catapult | Kind::Ballista)
    }

    pub fn is_elephant(&self) -> bool {
        self.kind == Kind::Elephant
    }

    pub fn is_squad(&self) -> bool {
        self.stats.soldiers > 1
    }

    pub fn shoots(&self) -> bool {
        self.stats.ranged.is_some()
    }

    /// Whether it uses a melee weapon on `enemy`. Bows are kept for structures and elephants.
    pub fn brawls_with(&self, enemy: &Self) -> bool {
        let keeps_bow = self.shoots() && (enemy.block.is_some() || enemy.is_elephant());
        self.stats.melee.is_some() && !keeps_bow
    }
}

pub(super) fn leads_to_target(purpose: Purpose) -> bool {
    matches!(purpose, Purpose::Ring(_) | Purpose::Slot(_) | Purpose::Bypass | Purpose::Approach)
}

pub(super) fn is_in_melee(unit: &Unit) -> bool {
    (unit.phase, unit.mode) == (Phase::Engaged, Mode::Melee)
}

pub(super) trait Doing {
    fn has_whole_layout(&self) -> bool;
    fn never_chases(&self) -> bool;
    fn has_lock(&self) -> bool;
    fn runs_wild(&self) -> bool;
}

impl Doing for Unit {
    fn has_whole_layout(&self) -> bool {
        matches!(self.layout, Some(Layout::Formed))
    }

    fn never_chases(&self) -> bool {
        matches!(self.stance, Stance::Hold) || self.has_whole_layout()
    }

    fn has_lock(&self) -> bool {
        self.target.is_some_and(|target| target.locked)
    }

    fn runs_wild(&self) -> bool {
        matches!(self.special, Special::Elephant(elephant) if elephant.panic.0 > 0)
    }
}
