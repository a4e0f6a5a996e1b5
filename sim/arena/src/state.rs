//! What changes in a match.

use std::ops::{Index, IndexMut};

use reenact_math::{Angle, Length, Ratio, Rng, Ticks, Vec2};
use serde::{Deserialize, Serialize};

use crate::{Aim, Ending, FighterId, MoveId, Setup, Side, Tilt, WeaponId};

/// An attack, a projectile, a hazard or a blast. They are counted together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct EntityId(pub u32);

/// All that peers must agree on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    /// The rules' random numbers.
    pub rng: Rng,
    /// For the next entity.
    pub next_id: EntityId,
    /// By [`FighterId`], the dead included.
    pub fighters: Vec<Fighter>,
    /// Oldest first.
    pub attacks: Vec<Attack>,
    /// Oldest first.
    pub projectiles: Vec<Projectile>,
    /// Oldest first.
    pub hazards: Vec<Hazard>,
}

/// Who is behind some damage, by which move, and how much it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cause {
    /// Who made the move.
    pub instigator: FighterId,
    /// Which move.
    pub r#move: MoveId,
    /// Before any block.
    pub damage: u32,
}

/// How far a fighter is from life.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Life {
    /// It has health.
    Alive,
    /// It has none, and this one's kill is yet to be announced.
    Dying(FighterId),
    /// Its body stays for this long.
    Corpse(Ticks),
    /// Its body is gone.
    Removed,
}

/// What a fighter is busy with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// Nothing.
    Idle,
    /// A move.
    Swinging(Swing),
    /// Holding an attack.
    Charging {
        /// For how long.
        held: Ticks,
        /// The stick's last deflection meanwhile.
        tilt: Option<Tilt>,
    },
    /// Guarding, for so long or else until told.
    Blocking(Option<Ticks>),
    /// Dashing forward, for so much longer.
    Dodging(Ticks),
    /// Flinching or staggered, for so much longer.
    Reeling(Ticks),
}

/// A move in progress.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Swing {
    /// Which move.
    pub r#move: MoveId,
    /// What it will deal.
    pub damage: u32,
    /// Its place in a combo, from 0.
    pub combo: Option<u8>,
    /// Whom it was aimed at.
    pub target: Option<FighterId>,
    /// Since it began.
    pub elapsed: Ticks,
    /// The last press of its input window.
    pub buffered: Option<Press>,
}

/// An attack button, with the aim at that moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Press {
    /// One of the kind's moves, or else the weapon's combo.
    pub ability: Option<u8>,
    /// Where to.
    pub aim: Aim,
}

/// Values that an attack puts on its victim just before the hit, which uses them up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamps {
    /// In place of the severity's distance.
    pub knockback: Option<Length>,
    /// In place of 1.
    pub hit_stop: Option<Ratio>,
}

/// Being thrown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Knockback {
    /// The way still to go.
    pub offset: Vec2,
    /// The time left for it.
    pub left: Ticks,
}

/// Damage over time. A new burn replaces the old.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Burning {
    /// What lit it.
    pub source: EntityId,
    /// Its `damage` is that of each time.
    pub cause: Cause,
    /// Until the last time.
    pub left: Ticks,
}

/// An enemy's place on the ring around its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    /// Whose ring.
    pub target: FighterId,
    /// Counted anticlockwise from east, however the target faces.
    pub slot: u8,
    /// Whether the slot is another's, because the ring was full.
    pub shared: bool,
    /// Whether it has a share of the attack budget.
    pub token: bool,
    /// Since it got or lost that.
    pub waited: Ticks,
}

/// A player, an enemy or a prop.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fighter {
    /// Its position in the list.
    pub id: FighterId,
    /// Whether it is alive.
    pub life: Life,
    /// Where it stands.
    pub at: Vec2,
    /// Where it looks.
    pub facing: Angle,
    /// Hit points.
    pub health: u32,
    /// 0 while broken.
    pub poise: u32,
    /// Until its poise is whole again.
    pub poise_rest: Ticks,
    /// For blocks.
    pub stamina: u32,
    /// Until the next point of it.
    pub stamina_rest: Ticks,
    /// What it is busy with.
    pub action: Action,
    /// How it wants to walk.
    pub walk: Tilt,
    /// Where it aims.
    pub aim: Aim,
    /// Whom it is locked on.
    pub lock: Option<FighterId>,
    /// What is in its right hand and its left.
    pub hands: [Option<WeaponId>; 2],
    /// For how much longer nothing hurts it.
    pub invincible: Ticks,
    /// Where the last hit came from.
    pub last_hit: Option<Side>,
    /// Empty between hits.
    pub stamps: Stamps,
    /// Whether it is being thrown.
    pub knockback: Option<Knockback>,
    /// Whether it burns.
    pub burning: Option<Burning>,
    /// The living in its area of interest, by id.
    pub nearby: Vec<FighterId>,
    /// Hits since an enemy's last counter.
    pub flinches: u8,
    /// Until an enemy may attack again.
    pub cooldown: Ticks,
    /// An enemy's place on a ring.
    pub claim: Option<Claim>,
}

/// A sensor that stays in front of its instigator, and hits each victim once.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attack {
    /// Its id.
    pub id: EntityId,
    /// What it deals.
    pub cause: Cause,
    /// Its middle.
    pub at: Vec2,
    /// Its remaining lifetime.
    pub left: Ticks,
    /// Whom it has met.
    pub victims: Vec<FighterId>,
}

/// Something in flight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Projectile {
    /// Its id.
    pub id: EntityId,
    /// What it deals.
    pub cause: Cause,
    /// Where it was a tick ago.
    pub from: Vec2,
    /// Where it is.
    pub at: Vec2,
    /// Where it is going.
    pub heading: Angle,
    /// Whom it steers for.
    pub target: Option<FighterId>,
    /// Since its launch.
    pub age: Ticks,
    /// The length of an arc.
    pub span: Length,
    /// Set during its last tick.
    pub ending: Option<Ending>,
}

/// A patch of ground that hurts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hazard {
    /// Its id.
    pub id: EntityId,
    /// What it deals each time.
    pub cause: Cause,
    /// Its middle.
    pub at: Vec2,
    /// Its remaining lifetime.
    pub left: Ticks,
}

impl Fighter {
    /// Whether it has health.
    pub fn is_alive(&self) -> bool {
        self.life == Life::Alive
    }
}

impl State {
    pub(crate) fn new(setup: &Setup) -> Self {
        let fighters = setup.fighters.iter().enumerate().map(|(index, spawn)| {
            let kind = &setup.content.kinds[spawn.kind.index()];
            Fighter {
                id: FighterId::at(index),
                life: Life::Alive,
                at: spawn.at,
                facing: spawn.facing,
                health: kind.health,
                poise: kind.poise,
                poise_rest: Ticks::ZERO,
                stamina: kind.stamina,
                stamina_rest: kind.stamina_every_ticks,
                action: Action::Idle,
                walk: Tilt::default(),
                aim: Aim::Stick(Tilt::default()),
                lock: None,
                hands: spawn.hands,
                invincible: Ticks::ZERO,
                last_hit: None,
                stamps: Stamps::default(),
                knockback: None,
                burning: None,
                nearby: Vec::new(),
                flinches: 0,
                cooldown: Ticks::ZERO,
                claim: None,
            }
        });
        Self {
            rng: Rng::new(setup.seed),
            next_id: EntityId(0),
            fighters: fighters.collect(),
            attacks: Vec::new(),
            projectiles: Vec::new(),
            hazards: Vec::new(),
        }
    }

    /// Nothing lives long enough to meet its id again after the count wraps.
    pub(crate) fn fresh_id(&mut self) -> EntityId {
        let next = EntityId(self.next_id.0.wrapping_add(1));
        std::mem::replace(&mut self.next_id, next)
    }
}

impl Index<FighterId> for State {
    type Output = Fighter;

    fn index(&self, id: FighterId) -> &Fighter {
        &self.fighters[id.index()]
    }
}

impl IndexMut<FighterId> for State {
    fn index_mut(&mut self, id: FighterId) -> &mut Fighter {
        &mut self.fighters[id.index()]
    }
}
