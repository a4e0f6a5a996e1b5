//! The game as reenact's tools play it: a new app for each match, without a window or a clock.

mod live;
mod orders;
mod stages;
mod timeline;

use std::marker::PhantomData;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use reenact::simulation::{
    Advice, AnyGame, Choices, FuzzedGame, Match, Node, Start, Stored, complete_outline,
    outline_typed, read_outline,
};
use reenact::{Error, Invariant, Pace, Packed, Packer, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::live::Live;
use self::orders::Orders;
use crate::Recording;
use crate::builder::Settings;
use crate::recording::Setup;
use crate::state::{Ids, States};
use crate::stepping::Stepping;

pub(crate) type Rules = Box<dyn Fn(&mut App) + Send + Sync>;

pub(crate) struct Headless<K, S> {
    pub(crate) settings: Arc<Settings>,
    pub(crate) states: Arc<dyn States>,
    rules: Arc<Rules>,
    pace: OnceLock<Pace>,
    /// Known from the first match, as a schedule may need the game's resources to be built.
    orders: OnceLock<Vec<String>>,
    types: PhantomData<fn() -> (K, S)>,
}

impl<K, S> Headless<K, S> {
    pub(crate) fn new(settings: Arc<Settings>, states: Arc<dyn States>, rules: Rules) -> Self {
        let (pace, orders, types) = Default::default();
        Self { settings, states, rules: Arc::new(rules), pace, orders, types }
    }

    fn app(&self) -> App {
        let mut app = App::new();
        (self.rules)(&mut app);
        if !app.is_plugin_added::<TaskPoolPlugin>() {
            app.add_plugins(TaskPoolPlugin::default());
        }
        if !app.is_plugin_added::<TimePlugin>() {
            app.add_plugins(TimePlugin);
        }
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
        app.init_resource::<Recording>();
        app
    }
}

impl<K, S> Clone for Headless<K, S> {
    fn clone(&self) -> Self {
        let (settings, states, rules) =
            (self.settings.clone(), self.states.clone(), self.rules.clone());
        Self {
            settings,
            states,
            rules,
            pace: OnceLock::new(),
            orders: OnceLock::new(),
            types: PhantomData,
        }
    }
}

impl<K: Stepping, S: Resource + Serialize + DeserializeOwned> AnyGame for Headless<K, S> {
    fn name(&self) -> &str {
        self.settings.name
    }

    fn rules_version(&self) -> u32 {
        self.settings.rules_version
    }

    fn pace(&self) -> Pace {
        *self.pace.get_or_init(|| K::pace(self.app().world()))
    }

    fn start(&self, start: Start<'_>) -> Result<Box<dyn Match + '_>> {
        if start.state.is_some() {
            let lack = self.advice(Advice::NoRestore).to_owned();
            return Err(Error::Unsupported { game: self.name().to_owned(), lack });
        }
        let Setup { timing, resource }: Setup<K::Timing, S> = start.setup.read()?;
        let mut app = self.app();
        K::prepare(&mut app, &timing).map_err(|cause| Error::Refused { what: "setup", cause })?;
        K::follow_entities(app.world_mut(), &self.settings);
        app.insert_resource(resource).finish();
        app.cleanup();
        // No time passes in this frame, so it runs the startup systems and no step.
        app.update();

        let world = app.world_mut();
        let playback = K::play(world, &timing);
        world.insert_resource(Ids::starting::<K>(world));
        timeline::install(world, self.settings.clone(), self.states.clone());
        let orders = Orders::install(world, &K::schedules(world));
        self.orders.get_or_init(|| orders.descriptions());
        Ok(Box::new(Live::<K>::new(app, playback, orders, &self.settings, &*self.states)))
    }

    fn rewrite(&self, kind: Stored, value: &Packed, packer: &mut Packer) -> Result<Packed> {
        match kind {
            Stored::Setup => packer.pack(&value.read::<Setup<K::Timing, S>>()?),
            Stored::Commands => packer.pack(value.read::<Vec<K::Command>>()?.as_slice()),
            Stored::State => packer.repack(value),
        }
    }

    fn invariants(&self) -> Option<&[Invariant]> {
        Some(self.settings.invariants.as_slice()).filter(|all| !all.is_empty())
    }

    fn has_observers(&self) -> bool {
        self.draws()
    }

    fn draws(&self) -> bool {
        self.settings.draw.is_some()
    }

    fn for_fuzzer(&self) -> Option<&dyn FuzzedGame> {
        Some(self)
    }

    fn orders(&self) -> &[String] {
        self.orders.get().map_or(&[], Vec::as_slice)
    }

    fn advice(&self, advice: Advice) -> &str {
        match advice {
            Advice::NoRestore => "is a Bevy world, which cannot be made from a stored state",
            Advice::NoRewind => "has no rollbacks",
            Advice::NoObservers => "has no drawing and no invariants",
            Advice::NoInvariants => "has no invariants: add them with `Reenact::invariant`",
            Advice::NoGenerator => "cannot make up matches",
            Advice::NoScenarios => "reads no scenarios: play it to record a match",
            Advice::OutlivesRollback => {
                "Something outlives a rollback, or is lost in one. Look for a component or a resource \
                 that is not registered for rollback, a `Local`, a message that a later frame reads, \
                 or a reference to an entity that is not mapped."
            }
            _ => advice.for_rust(),
        }
    }
}

impl<K: Stepping, S: Resource + Serialize + DeserializeOwned> FuzzedGame for Headless<K, S> {
    fn outline(&self, kind: Stored, value: &Packed) -> Result<Vec<Node>> {
        let mut nodes = Vec::new();
        match kind {
            Stored::Setup => {
                outline_typed("setup", &value.read::<Setup<K::Timing, S>>()?, &mut nodes)
            }
            _ => outline_typed("commands", &value.read::<Vec<K::Command>>()?, &mut nodes),
        }?;
        Ok(nodes)
    }

    fn pack(&self, kind: Stored, nodes: &[Node], packer: &mut Packer) -> Result<Packed> {
        match kind {
            Stored::Setup => packer.pack(&read_outline::<Setup<K::Timing, S>>("setup", nodes)?),
            _ => packer.pack(read_outline::<Vec<K::Command>>("commands", nodes)?.as_slice()),
        }
    }

    fn complete(&self, draft: Vec<Node>, choices: &mut dyn Choices) -> Option<Vec<Node>> {
        complete_outline::<K::Command>(draft, choices)
    }
}
