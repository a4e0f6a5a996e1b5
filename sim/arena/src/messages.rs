//! What goes into a tick, and what comes out.
#![expect(missing_docs, reason = "a variant's line describes its fields")]

use reenact_math::{Length, Ratio, Vec2};
use serde::{Deserialize, Serialize};

use crate::{Cause, EntityId, FighterId, MoveId, Severity, Stick, WeaponId};

/// The player of `who` does `input`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Command {
    pub who: FighterId,
    pub input: Input,
}

/// A change of a stick or a cursor, which lasts, or a button.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    /// The walking stick.
    Walk(Stick),
    /// The aiming stick.
    Aim(Stick),
    /// The mouse cursor, on the ground.
    Point(Vec2),
    /// Starts the weapon's combo, or buffers its next step.
    Attack,
    /// Starts or buffers one of the kind's moves.
    Ability(u8),
    /// Begins to hold an attack.
    Charge,
    /// Lets it go.
    Release,
    /// Raises or lowers the guard.
    Block(bool),
    /// A dash that begins with invincibility.
    Dodge,
    /// Takes a lock, or drops it.
    ToggleLock,
    /// Moves the lock to the next foe anticlockwise.
    CycleTarget,
    /// Fills or empties a hand.
    Equip { hand: Hand, weapon: Option<WeaponId> },
}

/// The right hand's weapon attacks before the left's, and the left's blocks before the right's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hand {
    Right,
    Left,
}

/// Why a command was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Refusal {
    /// The id names nobody, or one whom the rules play.
    NotControllable,
    /// The fighter has no health.
    Dead,
    /// It is doing something else.
    Busy,
    /// It is in a move whose input window is shut.
    OutsideWindow,
    /// It has no such attack.
    NoMove,
    /// Neither its weapons nor its kind can block.
    NoGuard,
    /// `release` with no charge.
    NotCharging,
    /// A guard that is down was lowered.
    NotBlocking,
    /// There is nobody, or nobody else, to lock on.
    NoTarget,
    /// `cycle_target` with no lock.
    NotLocked,
    /// The id names no weapon.
    NoSuchWeapon,
    /// The cursor is far off the map.
    TooFar,
}

/// Where a hit came from, as its victim faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Front,
    Left,
    Right,
    Back,
}

/// The way by which damage came. Only the first three are blows, which can be blocked, wear poise,
/// and throw or burn their victim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Path {
    Melee,
    Projectile,
    Blast,
    Hazard,
    Burn,
}

/// How a flight ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// On a fighter.
    Struck(FighterId),
    /// On a wall, the ground or the edge of the map.
    Stopped,
    /// In the air.
    Expired,
}

/// Why a lock changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LockChange {
    Toggled,
    Cycled,
    Cursor,
    TargetDied,
    OutOfRange,
}

/// Damage that reached its victim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hit {
    pub source: EntityId,
    pub path: Path,
    pub cause: Cause,
    pub victim: FighterId,
    /// The health that it took.
    pub damage: u32,
    pub side: Side,
    pub blocked: bool,
    pub broke_poise: bool,
    /// Scales the hit stop of its effect row.
    pub hit_stop: Ratio,
}

/// Something that happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// A command changed nothing.
    Refused { command: Command, reason: Refusal },
    /// A move began, as step `combo` of a combo or by itself.
    MoveBegan { who: FighterId, r#move: MoveId, combo: Option<u8>, target: Option<FighterId> },
    /// A press will follow the move in progress.
    Buffered { who: FighterId },
    /// An attack is being held.
    ChargeBegan { who: FighterId },
    /// A guard went up, or was let down.
    GuardChanged { who: FighterId, raised: bool },
    /// A guard fell for want of stamina.
    GuardBroke { who: FighterId },
    /// A dodge began.
    Dodged { who: FighterId },
    /// A hand was filled or emptied.
    Equipped { who: FighterId, hand: Hand, weapon: Option<WeaponId> },
    /// A lock was taken, moved or dropped.
    LockChanged { who: FighterId, target: Option<FighterId>, why: LockChange },
    /// `other` came into the area of interest of `who`.
    Noticed { who: FighterId, other: FighterId },
    /// `other` left it, or died.
    LostSight { who: FighterId, other: FighterId },
    /// An enemy took a place on a ring.
    SlotClaimed { who: FighterId, target: FighterId, slot: u8, shared: bool },
    /// It gave the place up.
    SlotReleased { who: FighterId },
    /// It got or lost a share of the attack budget.
    TokenChanged { who: FighterId, held: bool },
    /// A sensor appeared.
    AttackBegan { id: EntityId, cause: Cause },
    /// It ran out, or its instigator was interrupted or died.
    AttackEnded { id: EntityId },
    /// A projectile appeared.
    Launched { id: EntityId, cause: Cause },
    /// It is gone.
    FlightEnded { id: EntityId, ending: Ending },
    /// A projectile or a body blew up.
    Detonated { id: EntityId, cause: Cause, at: Vec2 },
    /// A hazard appeared.
    HazardBegan { id: EntityId, at: Vec2 },
    /// It ran out.
    HazardEnded { id: EntityId },
    /// Damage reached its victim.
    Hit(Hit),
    /// The friendly-fire gate stopped damage.
    Spared { victim: FighterId, path: Path },
    /// Invincibility stopped damage.
    Evaded { victim: FighterId, path: Path },
    /// The hit just before this took the last of the poise of `who`.
    PoiseBroke { who: FighterId, by: FighterId },
    /// A hit interrupted an enemy.
    Flinched { who: FighterId },
    /// An enemy answers a hit; its move follows.
    Countered { who: FighterId },
    /// A hit threw an enemy.
    KnockedBack { who: FighterId, severity: Severity, distance: Length },
    /// The one announcement of a death.
    Died { who: FighterId, killer: FighterId },
    /// A body is gone.
    Removed { who: FighterId },
}
