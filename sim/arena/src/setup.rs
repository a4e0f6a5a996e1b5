//! What never changes in a match, and its limits.

use reenact_math::{Angle, Length, Vec2, ids, require, within};
use serde::{Deserialize, Serialize};

use crate::{Content, Kind, Move, Tuning};

pub(crate) const MAX_SIDE: Length = Length::metres(1000);
pub(crate) const MAX_FIGHTERS: usize = 256;
pub(crate) const MAX_WALLS: usize = 256;

ids! {
    /// A fighter.
    FighterId,
    /// An entry of [`Content::kinds`].
    KindId,
    /// An entry of [`Content::weapons`].
    WeaponId,
    /// An entry of [`Content::moves`].
    MoveId,
}

/// All that a match starts from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    /// Of the rules' random numbers, which only enemies use.
    pub seed: u64,
    /// The north-east corner of the map.
    pub size: Vec2,
    /// The statistics.
    pub content: Content,
    /// What stops bodies and projectiles.
    pub walls: Vec<Wall>,
    /// By [`FighterId`].
    pub fighters: Vec<Spawn>,
}

/// An upright block, 2 m high.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wall {
    /// Its middle.
    pub at: Vec2,
    /// How far it reaches from there each way.
    pub half: Vec2,
}

/// Whose side a fighter is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Faction {
    /// Nobody targets it, and anybody can hurt it.
    Neutral,
    /// They can hurt each other.
    Players,
    /// They spare each other, flinch, and can be knocked back.
    Enemies,
}

/// A fighter as it starts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spawn {
    /// For the outcome.
    pub name: String,
    /// Its side.
    pub faction: Faction,
    /// Its statistics.
    pub kind: KindId,
    /// Whether the rules play it. If so, it takes no commands.
    pub ai: bool,
    /// Where it stands.
    pub at: Vec2,
    /// Where it looks.
    pub facing: Angle,
    /// What is in its right hand and its left.
    pub hands: [Option<WeaponId>; 2],
}

impl Setup {
    /// The statistics of a fighter that exists.
    pub fn kind(&self, who: FighterId) -> &Kind {
        &self.content.kinds[self.fighters[who.index()].kind.index()]
    }

    /// The side of a fighter that exists.
    pub fn faction(&self, who: FighterId) -> Faction {
        self.fighters[who.index()].faction
    }

    /// The figures of a move that exists.
    pub fn figures(&self, id: MoveId) -> &Move {
        &self.content.moves[id.index()]
    }

    /// The figures that hold for everyone.
    pub fn tuning(&self) -> &Tuning {
        &self.content.tuning[0]
    }

    pub(crate) fn is_on_map(&self, point: Vec2) -> bool {
        point.clamped(Vec2::ZERO, self.size) == point
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        within("the map's width", self.size.x, Length(1)..=MAX_SIDE)?;
        within("the map's height", self.size.y, Length(1)..=MAX_SIDE)?;
        within("the number of walls", self.walls.len(), 0..=MAX_WALLS)?;
        within("the number of fighters", self.fighters.len(), 0..=MAX_FIGHTERS)?;
        self.content.check()?;
        self.walls.iter().try_for_each(|wall| self.check_wall(wall))?;
        self.fighters.iter().try_for_each(|spawn| {
            self.check_spawn(spawn).map_err(|cause| format!("`{}`: {cause}", spawn.name))
        })
    }

    pub(crate) fn check_wall(&self, wall: &Wall) -> Result<(), String> {
        require(self.is_on_map(wall.at), "a wall's middle is off the map")?;
        let mut halves = [wall.half.x, wall.half.y].into_iter();
        halves.try_for_each(|half| within("half a wall's size", half, Length(1)..=MAX_SIDE))
    }

    pub(crate) fn check_spawn(&self, spawn: &Spawn) -> Result<(), String> {
        require(spawn.kind.index() < self.content.kinds.0.len(), "its kind does not exist")?;
        require(!spawn.ai || spawn.faction == Faction::Enemies, "only enemies have `ai`")?;
        self.check_body(spawn.kind, spawn.at, spawn.hands)
    }

    pub(crate) fn check_body(
        &self,
        kind: KindId,
        at: Vec2,
        hands: [Option<WeaponId>; 2],
    ) -> Result<(), String> {
        let mut weapons = hands.into_iter().flatten();
        let known = self.content.weapons.0.len();
        require(weapons.all(|weapon| weapon.index() < known), "its weapon does not exist")?;
        require(self.is_on_map(at), "it is off the map")?;
        let radius = self.content.kinds[kind.index()].radius_mm;
        require(!self.walls.iter().any(|wall| wall.grown(radius).contains(at)), "it is in a wall")
    }
}
