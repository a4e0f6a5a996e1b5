//! Runs a schedule's systems in one chosen order, with a mark after each.
//!
//! The schedule is first built as the game has it, which gives Bevy's own order and the pairs of
//! systems that it leaves open. A build pass then ties the systems and the marks into one chain.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bevy::ecs::schedule::graph::DiGraph;
use bevy::ecs::schedule::{
    FlattenedDependencies, InternedScheduleLabel, NodeId, ScheduleBuildError, ScheduleBuildPass,
    ScheduleGraph, SingleThreadedExecutor, SystemKey, SystemSetKey,
};
use bevy::platform::hash::FixedHasher;
use bevy::prelude::*;
use indexmap::IndexSet;

use super::timeline::end_stage;

/// One schedule of a step.
pub(super) struct Staged {
    label: InternedScheduleLabel,
    /// In Bevy's own order, with their names as stages.
    systems: Vec<(SystemKey, Arc<str>)>,
    chain: Chain,
}

/// Configuring a set makes Bevy build the schedule again.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct BuildAgain;

#[derive(Clone, Debug, Default)]
struct Chain(Arc<Mutex<Links>>);

#[derive(Debug, Default)]
struct Links {
    /// Of the first build: each system with all that must come after it, and the unordered pairs
    /// that use the same data, whether or not the game has allowed that.
    followers: BTreeSet<(SystemKey, SystemKey)>,
    open_pairs: Vec<(SystemKey, SystemKey)>,
    /// Empty in the first build.
    order: Vec<(SystemKey, Arc<str>)>,
    /// The name of the stage in which the schedule's last commands are applied, if it has any.
    last_stage: Option<Arc<str>>,
    /// The mark after each system, and after the last commands.
    marks: BTreeMap<SystemKey, SystemKey>,
    last_sync: Option<SystemKey>,
}

impl Staged {
    /// `None` if the game has no such schedule.
    pub(super) fn install(world: &mut World, label: InternedScheduleLabel) -> Option<Self> {
        let chain = Chain::default();
        let systems = world.try_schedule_scope(label, |world, schedule| {
            schedule.set_executor(SingleThreadedExecutor::new()).add_build_pass(chain.clone());
            if let Err(error) = schedule.configure_sets(BuildAgain).initialize(world) {
                panic!("{label:?} cannot be built: {}", error.to_string(schedule.graph(), world));
            }
            let (mut systems, mut deferred) = (Vec::new(), Vec::new());
            for (key, system) in schedule.systems().expect("it has just been built") {
                let name = system.name().shortname().to_string();
                let is_sync = system.system_type() == std::any::TypeId::of::<ApplyDeferred>();
                deferred.extend(system.has_deferred().then(|| name.clone()));
                systems.push((key, if is_sync { commands_of(&mut deferred) } else { name.into() }));
            }
            chain.links().last_stage = (!deferred.is_empty()).then(|| commands_of(&mut deferred));
            systems
        });
        let staged = Self { label, systems: systems.ok()?, chain };
        staged.run_in(world, staged.systems.clone());
        Some(staged)
    }

    /// The places of the systems that Bevy may run in either order, the earlier first.
    pub(super) fn open_pairs(&self) -> Vec<[usize; 2]> {
        let place = |key| self.systems.iter().position(|it| it.0 == key);
        let pairs = self.chain.links().open_pairs.clone().into_iter();
        let pairs = pairs.filter_map(|(one, other)| place(one).zip(place(other)));
        Vec::from_iter(BTreeSet::from_iter(pairs.map(|(a, b)| [a.min(b), a.max(b)])))
    }

    pub(super) fn name(&self, place: usize) -> &str {
        &self.systems[place].1
    }

    /// Moves the first of a pair to just after the second, with whatever has to follow it.
    pub(super) fn swap(&self, world: &mut World, [first, second]: [usize; 2]) {
        let (mut order, moved) = (self.systems.clone(), self.systems[first].0);
        let followers = self.chain.links().followers.clone();
        order[first..=second].sort_by_key(|it| it.0 == moved || followers.contains(&(moved, it.0)));
        self.run_in(world, order);
    }

    fn run_in(&self, world: &mut World, order: Vec<(SystemKey, Arc<str>)>) {
        if std::mem::replace(&mut self.chain.links().order, order.clone()) != order {
            world.resource_mut::<Schedules>().configure_sets(self.label, BuildAgain);
        }
    }
}

fn commands_of(systems: &mut Vec<String>) -> Arc<str> {
    match std::mem::take(systems).join(", ").as_str() {
        "" => "apply_deferred".into(),
        names => format!("commands of {names}").into(),
    }
}

impl Chain {
    fn links(&self) -> MutexGuard<'_, Links> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ScheduleBuildPass for Chain {
    type EdgeOptions = BuildAgain;

    fn add_dependency(&mut self, _: NodeId, _: NodeId, _: Option<&BuildAgain>) {}

    fn collapse_set(
        &mut self,
        _: SystemSetKey,
        _: &IndexSet<SystemKey, FixedHasher>,
        _: &DiGraph<NodeId>,
    ) -> impl Iterator<Item = (NodeId, NodeId)> {
        std::iter::empty()
    }

    fn build(
        &mut self,
        world: &mut World,
        graph: &mut ScheduleGraph,
        mut dependencies: FlattenedDependencies<'_>,
    ) -> Result<(), ScheduleBuildError> {
        let Links { followers, open_pairs, order, last_stage, marks, last_sync } =
            &mut *self.links();
        if order.is_empty() {
            // A copy is analysed, so that Bevy's own order stays what it would have been.
            let analysis = (*dependencies).clone().analyze();
            let analysis = analysis.map_err(ScheduleBuildError::FlatDependencySort)?;
            let (pairs, systems, components) = Default::default();
            let open =
                graph.systems.get_conflicting_systems(&analysis, &pairs, &systems, &components);
            *open_pairs = open.iter().map(|(one, other, _)| (*one, *other)).collect();
            *followers = analysis.transitive_closure().all_edges().collect();
            return Ok(());
        }
        let last = last_stage.clone().map(|stage| {
            let sync = || {
                graph.systems.insert(Box::new(IntoSystem::into_system(ApplyDeferred)), Vec::new())
            };
            (*last_sync.get_or_insert_with(sync), stage)
        });
        let mut previous = None;
        for (system, stage) in order.iter().cloned().chain(last) {
            let mark = *marks.entry(system).or_insert_with(|| {
                let mark = IntoSystem::into_system(move |world: &World| end_stage(world, &stage));
                graph.systems.insert(Box::new(mark), Vec::new())
            });
            previous.replace(mark).inspect(|previous| dependencies.add_edge(*previous, system));
            dependencies.add_edge(system, mark);
        }
        graph.systems.initialize(world);
        Ok(())
    }
}
