//! What changes in a match.

use std::ops::{Index, IndexMut};

use reenact_math::{Rng, Ticks, require, within};
use serde::{Deserialize, Serialize};

use crate::{Anatomy, BeingId, RoomId, Setup, ToolId};

/// All that peers must agree on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    /// The rules' random numbers.
    pub rng: Rng,
    /// By [`BeingId`], the dead included.
    pub beings: Vec<Being>,
}

/// Whether a being can fight and be fought.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It can.
    Present,
    /// A player whose connection is lost.
    LinkDead,
    /// A dead player, who can still walk.
    Ghost,
    /// A dead monster or a broken object.
    Gone,
}

/// A creature or an object.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Being {
    /// Its position in the list.
    pub id: BeingId,
    /// Where it is.
    pub room: RoomId,
    /// Whether it can fight.
    pub status: Status,
    /// Hit points; 0 for the dead.
    pub health: u16,
    /// Rounds left before fighting hurts it.
    pub fatigue: u16,
    /// Whom it strikes at.
    pub enemy: Option<BeingId>,
    /// Whom it attacks on sight, oldest first. The enemy is one of them.
    pub grudges: Vec<BeingId>,
    /// The tools in use.
    pub equipped: Vec<ToolId>,
    /// Rounds that it must sit out.
    pub delay: Ticks,
    /// Rounds in which its attacks fail.
    pub fumble: Ticks,
    /// Whether its next round is its spell.
    pub casting: bool,
}

impl Being {
    /// Whether it has hit points, even with no link.
    pub fn is_alive(&self) -> bool {
        matches!(self.status, Status::Present | Status::LinkDead)
    }

    /// Whether `other` is here and can be fought.
    pub(crate) fn can_fight(&self, other: &Self) -> bool {
        other.status == Status::Present && other.room == self.room
    }
}

impl State {
    pub(crate) fn new(setup: &Setup) -> Self {
        let beings = setup.beings.iter().enumerate().map(|(index, spawn)| Being {
            id: BeingId::at(index),
            room: spawn.room,
            status: Status::Present,
            health: setup.kinds[spawn.kind.index()].health,
            fatigue: setup.kinds[spawn.kind.index()].fatigue,
            enemy: None,
            grudges: Vec::new(),
            equipped: spawn.equipped.clone(),
            delay: Ticks::ZERO,
            fumble: Ticks::ZERO,
            casting: false,
        });
        Self { rng: Rng::new(setup.seed), beings: beings.collect() }
    }

    pub(crate) fn check(&self, setup: &Setup, anatomies: &[Anatomy]) -> Result<(), String> {
        let count = setup.beings.len();
        require(self.beings.len() == count, "the state and the setup have different beings")?;
        for (index, (being, spawn)) in self.beings.iter().zip(&setup.beings).enumerate() {
            require(being.id.index() == index, "a being's id is not its position")?;
            require(being.room.index() < setup.rooms.len(), "a being is in no room")?;
            let kind = setup.kind(being.id);
            let health = if being.is_alive() { 1..=kind.health } else { 0..=0 };
            within("health", being.health, health)?;
            within("fatigue", being.fatigue, 0..=kind.fatigue)?;
            within("the number of grudges", being.grudges.len(), 0..=count)?;
            let mut foes = being.grudges.iter().chain(&being.enemy);
            require(foes.all(|foe| foe.index() < count && *foe != being.id), "a foe is no other")?;
            require(!being.casting || kind.spell.is_some(), "a being casts and has no spell")?;
            require(being.equipped.iter().all(|&tool| spawn.owns(tool)), "a tool is not its own")?;
            setup.check_equipped(&anatomies[spawn.kind.index()], &being.equipped)?;
        }
        Ok(())
    }
}

impl Index<BeingId> for State {
    type Output = Being;

    fn index(&self, id: BeingId) -> &Being {
        &self.beings[id.index()]
    }
}

impl IndexMut<BeingId> for State {
    fn index_mut(&mut self, id: BeingId) -> &mut Being {
        &mut self.beings[id.index()]
    }
}
