//! The other orders that Bevy leaves open: of the entities in a query, and of unordered systems.

use std::hash::BuildHasher;

use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::platform::hash::FixedHasher;
use bevy::prelude::*;

use super::stages::Staged;
use crate::state::Ids;

const SHUFFLES: u8 = 3;

pub(super) struct Orders {
    schedules: Vec<Staged>,
    all: Vec<Order>,
}

#[derive(Clone, Copy)]
enum Order {
    /// Two systems of the schedule at this index change places.
    Systems(usize, [usize; 2]),
    NewestFirst,
    OldestFirst,
    Shuffled(u8),
}

/// Adding a component moves an entity to the end of another table, and queries go table by table.
#[derive(Component)]
struct Moved;

impl Orders {
    pub(super) fn install(world: &mut World, labels: &[InternedScheduleLabel]) -> Self {
        let schedules = Vec::from_iter(labels.iter().filter_map(|it| Staged::install(world, *it)));
        let systems = schedules.iter().enumerate().flat_map(|(index, schedule)| {
            schedule.open_pairs().into_iter().map(move |pair| Order::Systems(index, pair))
        });
        let queries = [Order::NewestFirst, Order::OldestFirst].into_iter();
        let all = systems.chain(queries).chain((0..SHUFFLES).map(Order::Shuffled)).collect();
        Self { schedules, all }
    }

    pub(super) fn descriptions(&self) -> Vec<String> {
        let describe = |order: &Order| match *order {
            Order::Systems(index, pair) => {
                let [first, second] = pair.map(|place| self.schedules[index].name(place));
                format!("with `{second}` before `{first}`")
            }
            Order::NewestFirst => "with queries giving the newest entities first".to_owned(),
            Order::OldestFirst => "with queries giving the oldest entities first".to_owned(),
            Order::Shuffled(_) => "with queries giving their entities in another order".to_owned(),
        };
        self.all.iter().map(describe).collect()
    }

    pub(super) fn apply(&self, world: &mut World, order: usize) {
        let rank: &dyn Fn(u64) -> u64 = match self.all[order] {
            Order::Systems(index, pair) => return self.schedules[index].swap(world, pair),
            Order::NewestFirst => &|id| !id,
            Order::OldestFirst => &|id| id,
            Order::Shuffled(seed) => &move |id| FixedHasher.hash_one((seed, id)),
        };
        let mut entities = world.resource::<Ids>().entities(world);
        entities.sort_by_key(|(id, _)| rank(*id));
        for (_, entity) in &entities {
            world.entity_mut(*entity).remove::<Moved>();
        }
        for (_, entity) in entities {
            world.entity_mut(entity).insert(Moved);
        }
    }
}
