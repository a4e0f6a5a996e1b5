//! Ids for entities that are the same on every peer, as `Entity` values are not.

use bevy::prelude::*;

use crate::stepping::Stepping;

/// Counts from 0 in each match, whatever the app has spawned before it.
#[derive(Resource)]
pub(crate) struct Ids {
    /// The births of the entities that the match started with, in order.
    first: Vec<u64>,
    births_before: u64,
    entities: fn(&World) -> Vec<(u64, Entity)>,
    birth: fn(&World, Entity) -> Option<u64>,
    births: fn(&World) -> u64,
}

/// The `id` of an entity's row, as in `entities[12]`. `None` if it is gone or is not recorded.
pub fn entity_id(world: &World, entity: Entity) -> Option<u64> {
    world.get_resource::<Ids>()?.of(world, entity)
}

impl Ids {
    pub(crate) fn starting<K: Stepping>(world: &World) -> Self {
        let mut first = Vec::from_iter(K::entities(world).into_iter().map(|(birth, _)| birth));
        first.sort_unstable();
        let births_before = K::births(world);
        Self { first, births_before, entities: K::entities, birth: K::birth, births: K::births }
    }

    pub(crate) fn of(&self, world: &World, entity: Entity) -> Option<u64> {
        self.of_birth((self.birth)(world, entity)?)
    }

    /// The living entities, in the order of their ids.
    pub(crate) fn entities(&self, world: &World) -> Vec<(u64, Entity)> {
        let mut entities = (self.entities)(world);
        // A query gives long runs that are in order, which this sort makes use of.
        entities.sort_by_key(|(birth, _)| *birth);
        entities.retain_mut(|(number, _)| self.of_birth(*number).map(|id| *number = id).is_some());
        entities
    }

    /// How many entities the match has had.
    pub(crate) fn spawned(&self, world: &World) -> u64 {
        self.first.len() as u64 + (self.births)(world).saturating_sub(self.births_before)
    }

    fn of_birth(&self, birth: u64) -> Option<u64> {
        match birth.checked_sub(self.births_before) {
            Some(later) => Some(self.first.len() as u64 + later),
            None if self.first.len() as u64 == self.births_before => Some(birth),
            None => self.first.binary_search(&birth).ok().map(|index| index as u64),
        }
    }
}
