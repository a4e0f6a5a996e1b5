//! The rule book's table of targets, written out row by row.

use super::ledger::is_order;
use super::scene::Scene;
use crate::{Id, Kind, Reason, Special, TargetRefusal, TeamId};

/// What something is to one side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    Unknown,
    Dead,
    Own,
    EnemyTroop,
    HostileWolf,
    PassiveAnimal,
    EnemyStructure,
    NeutralStructure,
}

impl Standing {
    /// All that has no team is one side.
    pub fn of(scene: Scene<'_>, target: Id, to: Option<TeamId>) -> Self {
        let Some(role) = scene.cast.roles.get(target.index()) else { return Self::Unknown };
        match (scene.unit(target), role.team) {
            _ if scene.health(target) == 0 => Self::Dead,
            (_, team) if team == to => Self::Own,
            (Some(_), Some(_)) => Self::EnemyTroop,
            (Some(animal), None) => match animal.special {
                Special::Wolf { hostile } if hostile.0 > 0 => Self::HostileWolf,
                _ => Self::PassiveAnimal,
            },
            (None, Some(_)) => Self::EnemyStructure,
            (None, None) => Self::NeutralStructure,
        }
    }

    /// What the side as a whole is told.
    pub fn verdict(self, is_ordered: bool) -> Result<(), TargetRefusal> {
        match (self, is_ordered) {
            (Self::Unknown, _) => Err(TargetRefusal::Unknown),
            (Self::Dead, _) => Err(TargetRefusal::Dead),
            (Self::Own, _) => Err(TargetRefusal::Friendly),
            (Self::EnemyTroop | Self::HostileWolf | Self::EnemyStructure, _) => Ok(()),
            (Self::PassiveAnimal | Self::NeutralStructure, true) => Ok(()),
            (Self::PassiveAnimal, false) => Err(TargetRefusal::PassiveWildlife),
            (Self::NeutralStructure, false) => Err(TargetRefusal::Neutral),
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Unknown => "which does not exist",
            Self::Dead => "which is dead",
            Self::Own => "which is on its own side",
            Self::EnemyTroop => "an enemy troop",
            Self::HostileWolf => "a hostile animal",
            Self::PassiveAnimal => "a passive animal",
            Self::EnemyStructure => "an enemy structure",
            Self::NeutralStructure => "a neutral structure",
        }
    }

    /// Whether anyone may turn on it unbidden.
    pub fn is_fair_game(self) -> bool {
        matches!(self, Self::EnemyTroop | Self::HostileWolf)
    }
}

impl Scene<'_> {
    /// What `target` is to the side of `id`.
    pub fn standing(self, id: Id, target: Id) -> Standing {
        Standing::of(self, target, self.role(id).team)
    }

    pub fn are_allies(self, one: Id, other: Id) -> bool {
        self.role(one).team.is_some() && self.role(one).team == self.role(other).team
    }

    /// Whether the side of `id` may hold `target` for this reason.
    pub fn is_legal(self, id: Id, target: Id, reason: Reason) -> bool {
        self.standing(id, target).verdict(is_order(reason)).is_ok()
    }

    /// Whether this very unit or tower may attack `target`.
    pub fn allows(self, id: Id, target: Id, is_ordered: bool) -> bool {
        let (role, standing) = (self.role(id), self.standing(id, target));
        match role.kind {
            Kind::Healer | Kind::Builder | Kind::Sheep => false,
            Kind::Wall | Kind::Gate | Kind::House => false,
            Kind::Tower => role.team.is_some() && standing.is_fair_game(),
            Kind::Wolf => standing == Standing::EnemyTroop,
            Kind::Catapult | Kind::Ballista => standing.verdict(is_ordered).is_ok(),
            _ if is_ordered => standing.verdict(true).is_ok(),
            _ => standing.is_fair_game(),
        }
    }
}
