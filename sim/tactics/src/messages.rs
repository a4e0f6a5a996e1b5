//! What goes into a tick, and what comes out.
#![expect(missing_docs, reason = "a variant's line describes its fields")]

use serde::{Deserialize, Serialize};

use crate::{Bounds, Cell, Damage, Direction, FormationId, Line, SideId, Spin, UnitId};

/// An order of the player `side`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Command {
    pub side: SideId,
    pub action: Action,
}

/// What a player can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// One cell, for 1 point.
    Move { formation: FormationId, direction: Direction },
    /// A quarter turn, for 2 points.
    Rotate { formation: FormationId, spin: Spin },
    /// The touching line strikes, and every ranged unit that can also shoots.
    Melee { formation: FormationId, target: FormationId },
    /// Every ranged unit that can shoots.
    Shoot { formation: FormationId, target: FormationId },
    /// Names the casualty that the rules are waiting for.
    Choose { unit: UnitId },
    /// Passes the turn on, once all casualties are settled.
    EndTurn,
}

/// Why a command was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Refusal {
    /// Another side is to play, or this one has ended its turn.
    NotYourTurn,
    /// An attack of this tick, or a casualty, has to be settled first.
    Unsettled,
    /// The formation does not exist, or is destroyed.
    NoSuchFormation,
    /// It is another side's.
    NotYours,
    /// It has attacked this turn.
    AlreadyAttacked,
    /// It has too few movement points.
    NoPoints,
    /// It would leave the map, or overlap another.
    NoRoom,
    /// The target is of the same side.
    NotAnEnemy,
    /// No unit of the one touches a unit of the other.
    NoContact,
    /// No ranged unit can reach the target.
    OutOfRange,
    /// No casualty of this side is open.
    NothingToChoose,
    /// The unit is not on the line that owes one.
    NotOnTheLine,
}

/// Something that happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// A command changed nothing.
    Refused { command: Command, reason: Refusal },
    /// A formation took a step.
    Moved { formation: FormationId, direction: Direction },
    /// A formation made a quarter turn.
    Rotated { formation: FormationId, spin: Spin },
    /// `unit` aimed at a cell of `target`, perhaps an empty one, and the missile `landed` or not.
    Shot { formation: FormationId, unit: UnitId, target: FormationId, at: Cell, landed: bool },
    /// A missile or its splash took hit points from a unit.
    Hurt { formation: FormationId, unit: UnitId, damage: u32, splash: bool },
    /// A line struck the `line` of `target` with `attack`, of which `damage` is the result.
    Struck { formation: FormationId, target: FormationId, line: Line, attack: Damage, damage: u32 },
    /// The owner is to choose a casualty from `line`.
    CasualtyOwed { formation: FormationId, line: Line },
    /// The owner did not choose in time.
    ChoiceLapsed { formation: FormationId },
    /// A unit is lost: as the casualty of `line`, or else to missiles.
    Fell { formation: FormationId, unit: UnitId, line: Option<Line> },
    /// A formation's rectangle got smaller.
    Shrank { formation: FormationId, bounds: Bounds },
    /// A formation lost its last unit.
    Destroyed { formation: FormationId },
    /// `side` is to play.
    TurnBegan { side: SideId },
}
