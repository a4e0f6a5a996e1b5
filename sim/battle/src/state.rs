//! All that changes during a match. It is encoded and hashed every tick, so a unit's row is
//! short, and what few units need at a time is behind an `Option`.

use reenact_math::{Angle, Length, Ratio, Rng, Ticks, Vec2};
use serde::{Deserialize, Serialize};

use crate::{Id, Kind};

/// A battle between two steps.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    /// How many steps have begun.
    pub tick: Ticks,
    /// Decides hesitation and panic.
    pub rng: Rng,
    /// One for each of the setup's, dead or alive.
    pub units: Vec<Unit>,
    /// One for each of the setup's, standing or not.
    pub structures: Vec<Structure>,
    /// The health that each of the setup's groups has lost, healed or not.
    pub damage_taken: Vec<u64>,
    /// The number of the next army formation.
    pub next_army: u32,
    /// The search for a route that goes on in the next tick.
    pub search: Option<Search>,
}

/// A derived `clone_from` would not reuse the lists, which a background recorder counts on.
impl Clone for State {
    fn clone(&self) -> Self {
        Self {
            rng: self.rng.clone(),
            units: self.units.clone(),
            structures: self.structures.clone(),
            damage_taken: self.damage_taken.clone(),
            search: self.search.clone(),
            ..*self
        }
    }

    fn clone_from(&mut self, source: &Self) {
        let Self { tick, rng, units, structures, damage_taken, next_army, search } = source;
        (self.tick, self.next_army) = (*tick, *next_army);
        self.rng.clone_from(rng);
        self.units.clone_from(units);
        self.structures.clone_from(structures);
        self.damage_taken.clone_from(damage_taken);
        self.search.clone_from(search);
    }
}

/// A squad or a single body.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unit {
    /// Also its index.
    pub id: Id,
    /// Of the whole squad; 0 when dead.
    pub health: u32,
    /// Damage taken that has not yet made a whole point, in millionths.
    pub wound: u32,
    /// Its centre.
    pub position: Vec2,
    /// Where its front rank looks.
    pub facing: Angle,
    /// How fast it walked this tick, in a second. Being pushed does not count.
    pub speed: Length,
    /// Whether it runs when it moves.
    pub running: bool,
    /// Whether it holds or guards.
    pub stance: Stance,
    /// The order that it goes back to after a fight.
    pub task: Option<Task>,
    /// Where it is walking.
    pub motion: Option<Motion>,
    /// Whom it is fighting.
    pub target: Option<Target>,
    /// How far that fight has come.
    pub phase: Phase,
    /// The weapon in use.
    pub mode: Mode,
    /// Until it may start a swing, or heal.
    pub cooldown: Ticks,
    /// Until the swing under way lands; zero if there is none.
    pub swing: Ticks,
    /// How many of its soldiers are in contact with its target, where either is a squad.
    pub front: u8,
    /// Until it may raise another alert for being attacked.
    pub alert_cooldown: Ticks,
    /// Until it may raise another for picking a fight.
    pub sighting_cooldown: Ticks,
    /// How it shows the last hit.
    pub reaction: Option<Reaction>,
    /// Its testudo or shield wall.
    pub layout: Option<Layout>,
    /// Its part in an army formation.
    pub army: Option<Membership>,
    /// What only its kind has.
    pub special: Special,
}

impl Unit {
    pub(crate) fn new(id: Id, kind: Kind, health: u32, position: Vec2, facing: Angle) -> Self {
        Self {
            id,
            health,
            wound: 0,
            position,
            facing,
            speed: Length::ZERO,
            running: false,
            stance: Stance::Free,
            task: None,
            motion: None,
            target: None,
            phase: Phase::Idle,
            mode: if kind.is_engine() { Mode::Ranged } else { Mode::Melee },
            cooldown: Ticks::ZERO,
            swing: Ticks::ZERO,
            front: 0,
            alert_cooldown: Ticks::ZERO,
            sighting_cooldown: Ticks::ZERO,
            reaction: None,
            layout: None,
            army: None,
            special: Special::of(kind),
        }
    }

    /// Whether it has health left.
    pub const fn is_alive(&self) -> bool {
        self.health > 0
    }

    /// Whether its defensive layout is complete.
    pub const fn is_formed(&self) -> bool {
        matches!(self.layout, Some(Layout::Formed))
    }

    /// Whether it holds or is in a complete defensive layout, and so never chases.
    pub const fn stands_fast(&self) -> bool {
        matches!(self.stance, Stance::Hold) || self.is_formed()
    }

    /// Whether it is in a melee lock with its target.
    pub const fn is_locked(&self) -> bool {
        matches!(self.target, Some(Target { locked: true, .. }))
    }

    /// Whether it is an elephant out of control.
    pub const fn is_panicking(&self) -> bool {
        matches!(self.special, Special::Elephant(Elephant { panic: Ticks(1..), .. }))
    }
}

/// A wall segment, a gate, a house or a tower.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Structure {
    /// The number of units, plus its index.
    pub id: Id,
    /// 0 when destroyed.
    pub health: u32,
    /// Damage taken that has not yet made a whole point, in millionths.
    pub wound: u32,
    /// Always closed, unless it is a gate.
    pub passage: Passage,
    /// What a tower last shot at.
    pub target: Option<Id>,
    /// Until a tower may shoot again.
    pub cooldown: Ticks,
}

impl Structure {
    /// Whether it stops bodies and blows.
    pub const fn blocks(&self) -> bool {
        self.health > 0 && matches!(self.passage, Passage::Closed)
    }
}

/// Whether a gate lets units through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Passage {
    /// It does not.
    Closed,
    /// It does.
    Open,
    /// It does, until nobody stands in it.
    Closing,
}

/// How a unit treats its ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stance {
    /// It goes where the fight takes it.
    Free,
    /// It stays, and hits harder.
    Hold,
    /// It fights near a post, and walks back.
    Guard(Guard),
}

/// What a unit guards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Guard {
    /// The place, or where its ward is.
    pub post: Vec2,
    /// From the post to where it stands.
    pub offset: Vec2,
    /// What the post follows, while that lives.
    pub ward: Option<Id>,
    /// The centre of its reach, if that is not the post.
    pub centre: Option<Vec2>,
}

/// An order that outlasts interruptions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    /// Kill something.
    Attack {
        /// What.
        target: Id,
        /// Whether to walk after it.
        chase: bool,
    },
    /// Reach a point, fighting on the way.
    AttackMove(Vec2),
    /// Walk to and fro, fighting on the way.
    Patrol {
        /// The end that it is heading for.
        next: Vec2,
        /// The other end.
        after: Vec2,
    },
}

/// A walk under way.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Motion {
    /// Where it ends.
    pub goal: Vec2,
    /// Why the unit walks.
    pub purpose: Purpose,
    /// Whether there is a way.
    pub route: Route,
    /// The corners on that way, the next one last.
    pub via: Vec<Vec2>,
    /// The least that was left of the way.
    pub record: Length,
    /// Since that record improved.
    pub stalled: Ticks,
    /// How much farther it may file through standing friends.
    pub squeeze: Length,
}

/// Why a unit walks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// A move or formation order, during which it does not fight.
    Move,
    /// An attack-move or a patrol.
    Advance,
    /// A chase, to a point on a ring of this radius around the target.
    Ring(Length),
    /// A chase round a structure, to where the target stood.
    Bypass,
    /// A chase, to the face of a structure.
    Approach,
    /// A guard's way home.
    Return,
    /// A guard keeping up with its ward.
    Follow,
    /// A sheep's or an elephant's flight.
    Flee,
    /// A chase, to the engagement slot on this bearing from a target that is already in a melee.
    Slot(Angle),
}

impl Purpose {
    /// Whether the walk leads to the unit's target.
    pub const fn is_chase(self) -> bool {
        matches!(self, Self::Ring(_) | Self::Slot(_) | Self::Bypass | Self::Approach)
    }
}

/// What is known of the way to a goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Route {
    /// It waits its turn for a search, and meanwhile walks on as before.
    Wanted,
    /// There is one.
    Found,
    /// There is none, so it walks straight on until something stops it.
    Missing,
    /// There is none, and a chaser has come as near as it can.
    Halted,
    /// A short search was not enough, so it waits its turn for a long one.
    Queued,
    /// There is one to where a far-off target stood, which has since moved this far.
    Drifted(Length),
}

/// A search for a route that takes more than a tick. What it has found so far follows from this.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Search {
    /// Whom it is for.
    pub unit: Id,
    /// Where that unit stood when it began.
    pub from: Vec2,
    /// Where the unit was going.
    pub to: Vec2,
    /// How far it has come.
    pub steps: u32,
    /// The structures that have begun or ceased to block since it began, in order.
    pub changed: Vec<Id>,
}

/// Whom a unit fights, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    /// The enemy.
    pub id: Id,
    /// How the unit came by it.
    pub reason: Reason,
    /// Whether the unit walks after it.
    pub chase: bool,
    /// The tick on which it was taken; commitment runs from there.
    pub since: Ticks,
    /// The next beat of the [`EXCHANGE`](crate::EXCHANGE).
    pub beat: u8,
    /// Whether the two are in a melee lock.
    pub locked: bool,
}

/// Why a unit has its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// It was ordered.
    Order,
    /// It went back to its order after another fight.
    OrderResumed,
    /// It saw an enemy while idle or on an attack-move.
    Opportunity,
    /// It saw an enemy on patrol.
    Patrol,
    /// It was hit.
    Retaliation,
    /// An ally raised an alert.
    Alert,
    /// It saw an ally fighting.
    AssistedAlly,
    /// This enemy was in reach and a better use of its weapon.
    InReach,
    /// This enemy made first melee contact with it.
    MeleeLock,
}

/// How far a fight has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    /// There is none.
    Idle,
    /// The target is not yet known to be in reach.
    Closing,
    /// The target is in reach.
    Engaged,
    /// The target is gone, and the unit is recovering from its last blow.
    Leaving,
}

/// Which of its weapons a unit uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// Close quarters.
    Melee,
    /// Missiles.
    Ranged,
}

/// How a unit shows a hit. It changes neither health nor position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reaction {
    /// What it looks like.
    pub kind: ReactionKind,
    /// Until it is over.
    pub left: Ticks,
    /// The soldier who shows it.
    pub slot: u8,
    /// Which way he is knocked.
    pub knock: Angle,
}

/// What a reaction looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReactionKind {
    /// An ordinary hit.
    Flinch,
    /// A blow caught on the shield.
    Block,
    /// A blow dodged.
    Evade,
    /// Knocked off balance: meanwhile the unit takes plain blows.
    Stagger,
}

/// How far a defensive layout has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layout {
    /// Complete in this long.
    Forming(Ticks),
    /// Complete.
    Formed,
    /// Gone in this long.
    Breaking(Ticks),
}

/// A unit's part in an army formation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Membership {
    /// The same for all members.
    pub army: u32,
    /// Where the formation wants it.
    pub place: Vec2,
    /// Where the formation looks.
    pub facing: Angle,
    /// How well the whole army keeps its shape, from 0 to 1.
    pub cohesion: Ratio,
}

/// What only some kinds have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Special {
    /// Nothing.
    Plain,
    /// A siege engine.
    Engine {
        /// How long it has been loading.
        loaded: Ticks,
    },
    /// Cavalry.
    Rider {
        /// Whether it is in a mounted charge.
        charging: bool,
        /// Until it may charge again.
        rest: Ticks,
    },
    /// An elephant.
    Elephant(Elephant),
    /// A wolf.
    Wolf {
        /// Until it is passive again.
        hostile: Ticks,
    },
}

impl Special {
    pub(crate) fn of(kind: Kind) -> Self {
        match kind {
            Kind::Elephant => Self::Elephant(Elephant::default()),
            Kind::Wolf => Self::Wolf { hostile: Ticks::ZERO },
            _ if kind.is_engine() => Self::Engine { loaded: Ticks::ZERO },
            _ if kind.is_cavalry() => Self::Rider { charging: false, rest: Ticks::ZERO },
            _ => Self::Plain,
        }
    }
}

/// An elephant's temper.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Elephant {
    /// Until its charge ends.
    pub charge: Ticks,
    /// Until it may charge again.
    pub rest: Ticks,
    /// How long it has moved since it last trampled.
    pub stride: Ticks,
    /// Until its panic ends.
    pub panic: Ticks,
    /// Whether its present wounds have already tested its nerve.
    pub shaken: bool,
}
