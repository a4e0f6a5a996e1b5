//! What a step reports. Events are neither stored nor hashed, so they can afford to say much.

use reenact_math::{Ratio, Segment, Ticks, Vec2};
use serde::{Deserialize, Serialize};

use crate::{Id, Layout, Mode, OwnerId, Passage, Purpose, Reason, Refusal, TargetRefusal};

/// Something that happened. `unit` is whom it happened to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each variant explains its fields")]
pub enum Event {
    /// The tick's `command`, counted from 0, was refused and changed nothing.
    Refused { command: u32, owner: OwnerId, reason: Refusal },
    /// The tick's `command` was carried out without this unit.
    LeftOut { command: u32, unit: Id, reason: Refusal },
    /// A gate opened, closed, or began to wait to close.
    GateChanged { gate: Id, passage: Passage },
    /// A defensive layout entered another phase, or is gone.
    LayoutChanged { unit: Id, layout: Option<Layout> },
    /// A walk other than a chase ended.
    MoveEnded { unit: Id, purpose: Purpose, arrival: Arrival },
    /// A unit or a tower took a target.
    TargetChanged { unit: Id, from: Option<Id>, to: Id, reason: Reason, chase: bool },
    /// A unit or a tower gave up its target, and has none.
    TargetDropped { unit: Id, target: Id, reason: DropReason },
    /// Commitment kept a unit from switching to the `wanted` target.
    SwitchHeldBack { unit: Id, kept: Id, wanted: Id, reason: Reason },
    /// A chase was given a goal. If it is `reissued`, it replaces one under way.
    ChaseIssued { unit: Id, target: Id, goal: Vec2, purpose: Purpose, reissued: bool },
    /// A unit with two weapons changed to the other.
    ModeChanged { unit: Id, mode: Mode },
    /// A unit entered a melee lock.
    Locked { unit: Id, with: Id },
    /// Its lock ended.
    Unlocked { unit: Id, with: Id },
    /// A front formed: so many `soldiers` reach the enemy, one of them along `line`.
    ContactMade { unit: Id, with: Id, soldiers: u8, line: Segment },
    /// Its front is gone.
    ContactLost { unit: Id },
    /// A missile to draw. The damage is dealt at once, whatever the `flight` time.
    Projectile { attacker: Id, target: Id, how: How, line: Segment, flight: Ticks },
    /// A hit, even one that did no harm.
    Damage(Damage),
    /// A healer restored health.
    Healed { healer: Id, unit: Id, amount: u32 },
    /// A unit died, or a structure fell.
    Died { id: Id, killer: Id },
    /// Cavalry or an elephant began a charge.
    ChargeStarted { unit: Id, target: Id },
    /// The charge ended, with a mounted `impact` or without.
    ChargeEnded { unit: Id, impact: bool },
    /// An elephant ran out of control.
    Panicked { unit: Id },
    /// A wolf turned hostile.
    Roused { unit: Id },
    /// An elephant's panic or a wolf's hostility ended.
    Calmed { unit: Id },
    /// A unit called for help against an `enemy`, and the `recruits` answered.
    Alert { unit: Id, enemy: Id, alert: Alert, recruits: Vec<Id> },
}

/// One hit, from its base to the health that it took.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Damage {
    /// Who.
    pub attacker: Id,
    /// Whom.
    pub target: Id,
    /// The health lost: the whole points of `exact_millionths` and of the target's carried
    /// wound, or all that was left.
    pub amount: u32,
    /// With what.
    pub how: How,
    /// Its row of the [`EXCHANGE`](crate::EXCHANGE); none for a plain blow.
    pub beat: Option<u8>,
    /// Before modifiers and beat.
    pub base_thousandths: u64,
    /// What changed it.
    pub modifiers: Modifiers,
    /// After modifiers and beat.
    pub exact_millionths: u64,
    /// From the soldier or weapon that dealt it to the point that took it.
    pub line: Segment,
}

/// What dealt a hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum How {
    /// A blow or a bite.
    Melee,
    /// A bow or a tower.
    Arrow,
    /// A ballista.
    Bolt,
    /// A catapult.
    Stone,
    /// An elephant's feet.
    Trample,
    /// The impact of a mounted charge.
    Charge,
    /// Holding spearmen, to the riders who charged them.
    BracedSpears,
}

impl How {
    /// Whether it flies, and so passes over structures.
    pub const fn is_missile(self) -> bool {
        matches!(self, Self::Arrow | Self::Bolt | Self::Stone)
    }
}

/// The factors of a hit; 1 where a rule does not apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Modifiers {
    /// The attacker's kind against the target's, structures included.
    pub counter: Ratio,
    /// For whichever of the two has the high ground.
    pub high_ground: Ratio,
    /// For an attacker on hold.
    pub hold: Ratio,
    /// For the attacker's defensive layout.
    pub layout_dealt: Ratio,
    /// For the target's.
    pub layout_taken: Ratio,
    /// For the target's army.
    pub cohesion: Ratio,
}

impl Modifiers {
    /// In the order in which they are applied, each rounded to a thousandth of a point.
    pub const fn in_order(self) -> [Ratio; 6] {
        let Self { counter, high_ground, hold, layout_dealt, layout_taken, cohesion } = self;
        [counter, high_ground, hold, layout_dealt, layout_taken, cohesion]
    }
}

/// Why a target was given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DropReason {
    /// The target rule no longer allows it.
    Invalid(TargetRefusal),
    /// The unit was ordered to do something else.
    Order,
    /// It is out of reach, and the unit does not chase it.
    OutOfReach,
    /// It is past the unit's vision, brawl leash or guard reach.
    TooFar,
    /// The way round a structure has become too long.
    WalledOff,
    /// The elephant panicked, or the wolf calmed down.
    Temper,
}

/// How a walk ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Arrival {
    /// At its goal.
    Arrived,
    /// Beside a unit that stands on its goal.
    Crowded,
    /// Short of its goal, because there is no way or enemies bar it.
    Blocked,
}

/// Why a unit calls for help.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Alert {
    /// It was hit, or an enemy made melee contact.
    UnderAttack,
    /// It picked a fight.
    EnemySighted,
}
