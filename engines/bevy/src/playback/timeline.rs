//! Follows the stages of a match, and tells from Bevy's change ticks which one changed what.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bevy::prelude::*;
use reenact::simulation::LastChange;
use reenact::{FieldPath, Packed, Packer, Result};

use crate::builder::Settings;
use crate::state::{Ids, States, entity_id};

/// Far more than a rollback goes back over.
const MOST_REMEMBERED: usize = 1 << 14;

/// The marks between systems see the world only by a shared reference.
#[derive(Resource)]
struct Timeline {
    settings: Arc<Settings>,
    states: Arc<dyn States>,
    log: Mutex<Log>,
}

struct Log {
    /// Each stage with the first change tick after it. `None` is whatever came between two steps.
    ends: VecDeque<(u32, Option<Arc<str>>)>,
    /// The change tick, the entity's id and the component's name.
    removals: VecDeque<(u32, u64, &'static str)>,
    is_watched: bool,
    packer: Packer,
    stages: Vec<(Arc<str>, Result<Packed>)>,
    changes: Vec<LastChange>,
}

pub(super) fn install(world: &mut World, settings: Arc<Settings>, states: Arc<dyn States>) {
    for part in &settings.parts {
        let (name, Some(register)) = (part.name, part.component) else { continue };
        let removed = move |on: On<Remove>, world: &World| {
            if let Some(id) = entity_id(world, on.entity) {
                remember(&mut log(world).removals, (world.read_change_tick().get(), id, name));
            }
        };
        let component = register(world);
        world.spawn(Observer::new(removed).with_component(component));
    }
    let (ends, removals, stages, changes) = Default::default();
    let log =
        Log { ends, removals, is_watched: false, packer: Packer::new("state"), stages, changes };
    world.insert_resource(Timeline { settings, states, log: Mutex::new(log) });
}

pub(super) fn begin_step(world: &mut World, is_watched: bool) {
    world.increment_change_tick();
    let mut log = log(world);
    remember(&mut log.ends, (world.read_change_tick().get(), None));
    log.is_watched = is_watched;
    log.changes = if is_watched { log.changes_since(world, 0, true) } else { Vec::new() };
}

pub(super) fn end_stage(world: &World, stage: &Arc<str>) {
    let mut log = log(world);
    let began = log.ends.back().map_or(0, |last| last.0);
    remember(&mut log.ends, (world.read_change_tick().get(), Some(stage.clone())));
    if log.is_watched {
        let state = world.resource::<Timeline>().states.pack(world, &mut log.packer);
        log.stages.push((stage.clone(), state));
        let changes = log.changes_since(world, began, false);
        log.changes.extend(changes);
    }
}

pub(super) fn take_stages(world: &World) -> Vec<(Arc<str>, Result<Packed>)> {
    std::mem::take(&mut log(world).stages)
}

pub(super) fn take_changes(world: &World) -> Vec<LastChange> {
    std::mem::take(&mut log(world).changes)
}

fn log(world: &World) -> MutexGuard<'_, Log> {
    world.resource::<Timeline>().log.lock().unwrap_or_else(PoisonError::into_inner)
}

fn remember<T>(ring: &mut VecDeque<T>, item: T) {
    if ring.len() == MOST_REMEMBERED {
        ring.pop_front();
    }
    ring.push_back(item);
}

impl Log {
    /// The changes from that change tick on that a stage made, the oldest first.
    fn changes_since(&self, world: &World, since: u32, is_earlier: bool) -> Vec<LastChange> {
        let (root, mut changes) = (FieldPath::default(), Vec::new());
        let mut add = |tick: u32, id: Option<u64>, name: &str, location, is_removal| {
            let index = self.ends.partition_point(|(end, _)| *end <= tick);
            let stage = self.ends.get(index).filter(|_| index > 0 && tick >= since);
            if let Some((_, Some(stage))) = stage {
                let owner = id.map_or(root.field("resources"), |id| root.field("entities").row(id));
                let (path, stage) = (owner.field(name), stage.to_string());
                changes.push((tick, LastChange { path, stage, location, is_earlier, is_removal }));
            }
        };
        let entities = world.resource::<Ids>().entities(world);
        let entities = Vec::from_iter(entities.into_iter().map(|(id, entity)| (Some(id), entity)));
        for part in &world.resource::<Timeline>().settings.parts {
            let owners = part.component.map_or(&[(None, Entity::PLACEHOLDER)][..], |_| &entities);
            for &(id, entity) in owners {
                if let Some((tick, location)) = (part.last_change)(world, entity) {
                    let location = location.into_option().filter(|_| tick.get() >= since);
                    add(tick.get(), id, part.name, location.map(ToString::to_string), false);
                }
            }
        }
        for &(tick, id, name) in &self.removals {
            add(tick, Some(id), name, None, true);
        }
        changes.sort_by_key(|(tick, _)| *tick);
        changes.into_iter().map(|(_, change)| change).collect()
    }
}
