//! The only way to influence a battle, and the reasons for saying no.

use reenact_math::{Angle, Vec2};
use serde::{Deserialize, Serialize};

use crate::kind::named;
use crate::{Id, OwnerId};

/// An order and who gives it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Command {
    /// Who gives it.
    pub owner: OwnerId,
    /// What they want.
    pub order: Order,
}

/// What an owner can ask for. Those of its `units` that are able obey, and the rest are left out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Order {
    /// Walk to a point without fighting.
    Move {
        /// Who.
        units: Vec<Id>,
        /// The middle of where they end up.
        to: Vec2,
    },
    /// Walk to a point, fighting whatever is on the way.
    AttackMove {
        /// Who.
        units: Vec<Id>,
        /// The middle of where they end up.
        to: Vec2,
    },
    /// Attack a unit or a structure.
    Attack {
        /// Who.
        units: Vec<Id>,
        /// What.
        target: Id,
        /// Whether to walk after it.
        #[serde(default = "yes")]
        chase: bool,
    },
    /// Attack at a gallop, for an impact on contact.
    Charge {
        /// Which cavalry.
        units: Vec<Id>,
        /// What.
        target: Id,
    },
    /// Forget every order, and stop holding or guarding.
    Stop {
        /// Who.
        units: Vec<Id>,
    },
    /// Stand fast.
    Hold {
        /// Who.
        units: Vec<Id>,
    },
    /// Defend a place, a unit or a structure. With neither, each guards where it stands.
    Guard {
        /// Who.
        units: Vec<Id>,
        /// The place. With a `target` too, it is only the centre of the guards' reach.
        #[serde(default)]
        at: Option<Vec2>,
        /// The unit or structure.
        #[serde(default)]
        target: Option<Id>,
    },
    /// Walk between here and a point, fighting whatever is on the way.
    Patrol {
        /// Who.
        units: Vec<Id>,
        /// The far end.
        to: Vec2,
    },
    /// Start or stop running.
    Run {
        /// Who.
        units: Vec<Id>,
        /// Which of the two.
        #[serde(default = "yes")]
        on: bool,
    },
    /// Form or break the testudo or shield wall.
    DefensiveLayout {
        /// Who.
        units: Vec<Id>,
        /// Whether to form it.
        #[serde(default = "yes")]
        on: bool,
    },
    /// Become an army, and draw up at a point.
    Formation {
        /// Who.
        units: Vec<Id>,
        /// The middle of the formation.
        to: Vec2,
        /// Where it looks.
        facing: Angle,
        /// Its outline.
        shape: Formation,
    },
    /// Open or close a gate of one's team.
    SetGate {
        /// Which.
        gate: Id,
        /// Whether to open it.
        open: bool,
    },
}

const fn yes() -> bool {
    true
}

impl Order {
    /// The units that it is for; none for a gate.
    pub fn units(&self) -> &[Id] {
        match self {
            Self::Move { units, .. }
            | Self::AttackMove { units, .. }
            | Self::Attack { units, .. }
            | Self::Charge { units, .. }
            | Self::Stop { units }
            | Self::Hold { units }
            | Self::Guard { units, .. }
            | Self::Patrol { units, .. }
            | Self::Run { units, .. }
            | Self::DefensiveLayout { units, .. }
            | Self::Formation { units, .. } => units,
            Self::SetGate { .. } => &[],
        }
    }
}

named! {
    /// The outline of an army.
    Formation {
        /// Ranks of up to 12 units.
        Line = "line",
        /// Ranks of two.
        Column = "column",
        /// One unit in front, and one more in each rank behind.
        Wedge = "wedge",
        /// As deep as it is wide.
        Square = "square",
    }
}

/// Why a command, or one unit's part in it, was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Refusal {
    /// The setup has no such owner.
    UnknownOwner,
    /// The order names no unit.
    NoUnits,
    /// No unit or structure has this id.
    UnknownUnit,
    /// The unit is another owner's, or the gate another team's.
    NotOwned,
    /// The unit, the gate or what is to be guarded is dead.
    Dead,
    /// Structures take no orders.
    NotAUnit,
    /// The elephant is out of control.
    Panicking,
    /// The unit has no weapon.
    CannotAttack,
    /// The target rule says no.
    Target(TargetRefusal),
    /// The point is not on the map.
    OffMap,
    /// Only one's own team can be guarded, and nobody guards themselves.
    CannotGuardThat,
    /// The unit has no defensive layout.
    NoLayout,
    /// A unit in a defensive layout cannot charge.
    InDefensiveLayout,
    /// A holding unit cannot charge.
    Holding,
    /// Only cavalry charges.
    NotMounted,
    /// The horses have not recovered from their last charge.
    Winded,
    /// A formation takes two able units.
    TooFewUnits,
    /// The id is not a gate's.
    NotAGate,
}

/// Why something may not be attacked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TargetRefusal {
    /// Nothing has this id.
    Unknown,
    /// It is dead or destroyed.
    Dead,
    /// It is on the attacker's own side.
    Friendly,
    /// It is a structure, and this attack is not for those.
    Structure,
    /// It is a passive animal, which takes an order.
    PassiveWildlife,
    /// It is nobody's structure, which takes an order.
    Neutral,
}
