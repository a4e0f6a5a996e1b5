//! A match in a headless app.

use bevy::ecs::message::message_update_system;
use bevy::prelude::*;
use reenact::simulation::{FuzzedMatch, LastChange, Located, Match, Node, Rewind, StageWatcher};
use reenact::{
    Canvas, FieldPath, Findings, HashScheme, Packed, Packer, Result, StateHash, StateHasher,
};

use super::orders::Orders;
use super::timeline;
use crate::builder::Settings;
use crate::state::States;
use crate::stepping::{Playback, Stepping};

pub(super) struct Live<'a, K: Stepping> {
    app: App,
    playback: K::Playback,
    orders: Orders,
    settings: &'a Settings,
    states: &'a dyn States,
    hasher: StateHasher,
    packer: Packer,
}

impl<'a, K: Stepping> Live<'a, K> {
    pub(super) fn new(
        app: App,
        playback: K::Playback,
        orders: Orders,
        settings: &'a Settings,
        states: &'a dyn States,
    ) -> Self {
        let (hasher, packer) = (StateHasher::default(), Packer::new("state"));
        Self { app, playback, orders, settings, states, hasher, packer }
    }
}

impl<K: Stepping> Match for Live<'_, K> {
    fn step(
        &mut self,
        commands: Option<&Packed>,
        watcher: Option<StageWatcher<'_>>,
    ) -> Result<Option<u32>> {
        let commands = commands.map_or(Ok(Vec::new()), Packed::read)?;
        let world = self.app.world_mut();
        // As between two frames, each with one step.
        world.run_system_cached(message_update_system).expect("it needs nothing");
        world.clear_trackers();
        timeline::begin_step(world, watcher.is_some());
        let refusals = self.playback.step(world, commands);
        if let Some(watcher) = watcher {
            for (stage, state) in timeline::take_stages(world) {
                watcher(&stage, state?);
            }
        }
        Ok(Some(refusals))
    }

    fn state(&mut self) -> Result<Packed> {
        self.states.pack(self.app.world(), &mut self.packer)
    }

    fn hash(&mut self, scheme: HashScheme) -> Result<StateHash> {
        match scheme == HashScheme::CURRENT {
            true => self.states.hash_with(self.app.world(), &mut self.hasher),
            false => Ok(self.state()?.hash_as(scheme)),
        }
    }

    fn locate(&mut self, path: &FieldPath) -> Result<Option<Located>> {
        self.states.locate(self.app.world(), path)
    }

    fn reorder(&mut self, order: usize) {
        self.orders.apply(self.app.world_mut(), order);
    }

    fn last_changes(&mut self) -> Vec<LastChange> {
        timeline::take_changes(self.app.world())
    }

    fn save(&mut self) -> Result<Packed> {
        Packed::new("state", &self.playback.save(self.app.world_mut()))
    }

    fn rewind(&mut self, saved: &Packed) -> Result<Rewind> {
        let snapshot: Option<i32> = saved.read()?;
        let is_loaded = snapshot.is_some_and(|it| self.playback.load(self.app.world_mut(), it));
        Ok(if is_loaded { Rewind::Own } else { Rewind::Unsupported })
    }

    fn check(&mut self, _: u32, findings: &mut Findings) {
        for (invariant, check) in self.settings.invariants.iter().zip(&self.settings.checks) {
            if let Err(message) = check(self.app.world_mut()) {
                findings.broken(invariant.name, [], message);
            }
        }
    }

    fn observe(&mut self) {
        self.draw(&mut Canvas::default());
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        self.settings.draw.inspect(|draw| draw(self.app.world_mut(), canvas));
    }

    fn for_fuzzer(&mut self) -> Option<&mut dyn FuzzedMatch> {
        Some(self)
    }
}

impl<K: Stepping> FuzzedMatch for Live<'_, K> {
    fn outline_state(&mut self, nodes: &mut Vec<Node>) -> Result<()> {
        self.states.outline(self.app.world(), nodes)
    }
}
