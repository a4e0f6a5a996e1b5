//! What goes into a heartbeat, and what comes out.
#![expect(missing_docs, reason = "a variant's line describes its fields")]

use serde::{Deserialize, Serialize};

use crate::{BeingId, DamageType, RoomId, ToolId};

/// `who` does `action`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Command {
    pub who: BeingId,
    pub action: Action,
}

/// What a being can be told to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// Fight a living being, or switch to it.
    Kill(BeingId),
    /// Fight an object.
    Bash(BeingId),
    /// Walk, or flee, through an exit.
    Go(RoomId),
    /// Wield or wear a tool.
    Equip(ToolId),
    /// Stop using a tool.
    Remove(ToolId),
    /// Make the next round a spell.
    Cast,
    /// A player's connection is lost.
    Disconnect,
    /// It is back.
    Reconnect,
    /// A ghost comes back to life.
    Revive,
}

/// Why a command was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Refusal {
    /// An id names no being.
    NoSuchBeing,
    /// An object, a ghost, the dead or the link-dead cannot do that.
    Unable,
    /// The target is the attacker.
    OwnSelf,
    /// The target is elsewhere, dead or link-dead.
    NoTarget,
    /// `kill` on an object.
    NotLiving,
    /// `bash` on a living being.
    NotAnObject,
    /// No exit leads there.
    NoExit,
    /// An unbroken object is in the way.
    Barred,
    /// The being does not have that tool.
    NotCarried,
    /// Its body lacks a slot that the tool needs.
    NoSlot,
    /// Another tool holds one.
    SlotTaken,
    /// The tool is not in use.
    NotEquipped,
    /// Its kind has no spell.
    NoSpell,
    /// A spell is ready already.
    AlreadyCasting,
    /// It has less fatigue left than a spell costs.
    TooTired,
    /// Only players have a link.
    NotAPlayer,
    /// `reconnect` with a link.
    NotLinkDead,
    /// `revive` for one who is no ghost.
    NotAGhost,
}

/// What a blow was struck with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Means {
    /// The attack at `index` of the [`Anatomy`](crate::Anatomy), and the weapon that aided it.
    Attack { index: u8, weapon: Option<ToolId> },
    /// The kind's special attack.
    Special,
    /// The kind's spell.
    Spell,
}

/// Why a blow did not land.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Miss {
    /// The attacker is fumbling.
    Fumbled,
    /// The weapon did not work.
    Failed,
    /// The roll to hit failed.
    Evaded,
}

/// Something that happened. [`describe`](crate::describe) puts it in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// A command changed nothing.
    Refused { command: Command, reason: Refusal },
    /// `who` took `enemy` on, by a command.
    Attacked { who: BeingId, enemy: BeingId },
    /// `who` had no enemy and was attacked.
    FoughtBack { who: BeingId, enemy: BeingId },
    /// `who` met an old enemy again.
    AttackedOnSight { who: BeingId, enemy: BeingId },
    /// `who` lost its enemy and turned to another.
    Switched { who: BeingId, enemy: BeingId },
    /// Tells `who` that `enemy` can no longer be fought.
    EnemyGone { who: BeingId, enemy: BeingId },
    /// Tells `who` that it killed `victim`.
    YouKilled { who: BeingId, victim: BeingId },
    /// `who` changed rooms; `fled` if it left an enemy behind.
    Moved { who: BeingId, to: RoomId, fled: bool },
    /// A tool came into use.
    Equipped { who: BeingId, tool: ToolId },
    /// A tool went out of use.
    Removed { who: BeingId, tool: ToolId },
    /// The next round of `who` is its spell.
    BeganCasting { who: BeingId },
    /// A link was lost.
    Disconnected { who: BeingId },
    /// A link came back.
    Reconnected { who: BeingId },
    /// A ghost came back to life with `health`.
    Revived { who: BeingId, health: u16 },
    /// `who` sat out a round.
    Delayed { who: BeingId },
    /// A blow did not land.
    Missed { who: BeingId, victim: BeingId, means: Means, cause: Miss },
    /// A blow landed on the `location` of the victim's anatomy. Armour took `absorbed` off its
    /// force, and `damage` is `hurt_percent` of the hit points that the victim had.
    Hit {
        who: BeingId,
        victim: BeingId,
        means: Means,
        damage_type: DamageType,
        location: u8,
        absorbed: u16,
        damage: u16,
        hurt_percent: u8,
    },
    /// `who` fought with no fatigue left, and lost a hit point.
    Exhausted { who: BeingId },
    /// A creature died, or an object broke.
    Died { who: BeingId },
}
