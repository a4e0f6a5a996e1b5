//! Names what is recorded of a game.

use std::marker::PhantomData;
use std::path::PathBuf;
use std::sync::Arc;

use bevy::ecs::component::ComponentId;
use bevy::prelude::*;
use bevy::reflect::{GetTypeRegistration, TypeRegistry};
use reenact::{Canvas, Invariant};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::ReenactPlugin;
use crate::state::{ByReflection, BySerde, Part, Parts, WithComponent, WithResource};
use crate::stepping::{FixedTimestep, Stepping};

/// Builds a [`ReenactPlugin`]. Start with [`Reenact::ggrs`] or [`Reenact::fixed`], and end with
/// [`Reenact::rules`].
#[must_use]
pub struct Reenact<K = (), P = (), S = NoSetup> {
    settings: Settings,
    parts: P,
    types: PhantomData<fn() -> (K, S)>,
}

/// The setup of a game that has named none.
#[derive(Resource, Serialize, Deserialize)]
pub struct NoSetup;

pub(crate) type Register = fn(&mut World) -> ComponentId;
pub(crate) type Check = fn(&mut World) -> Result<(), String>;

/// What does not depend on the game's types.
pub struct Settings {
    pub(crate) name: &'static str,
    pub(crate) rules_version: u32,
    pub(crate) folder: PathBuf,
    pub(crate) parts: Vec<Part>,
    pub(crate) registry: TypeRegistry,
    /// The components that mark an entity as recorded, in a game without bevy_ggrs.
    pub(crate) markers: Vec<Register>,
    pub(crate) invariants: Vec<Invariant>,
    pub(crate) checks: Vec<Check>,
    pub(crate) draw: Option<fn(&mut World, &mut Canvas)>,
    #[cfg(feature = "ggrs")]
    pub(crate) adds_to_checksum: bool,
    #[cfg(feature = "ggrs")]
    pub(crate) reads_events: bool,
}

impl Reenact {
    /// For a game on bevy_ggrs with this `Config`. Each session is one match, and its entities are
    /// those with `Rollback`. `name` names the game in its replays.
    #[cfg(feature = "ggrs")]
    pub fn ggrs<C: bevy_ggrs::ggrs::Config>(name: &'static str) -> Reenact<crate::Ggrs<C>> {
        Self::named(name)
    }

    /// For a game that steps in `FixedUpdate` and the schedules around it, and whose players act
    /// only through the resource `I`. A match lasts for as long as that resource exists.
    pub fn fixed<I>(name: &'static str) -> Reenact<FixedTimestep<I>>
    where
        FixedTimestep<I>: Stepping,
    {
        Self::named(name)
    }

    fn named<K>(name: &'static str) -> Reenact<K> {
        let settings = Settings {
            name,
            rules_version: 1,
            folder: PathBuf::from("replays"),
            parts: Vec::new(),
            registry: TypeRegistry::new(),
            markers: Vec::new(),
            invariants: Vec::new(),
            checks: Vec::new(),
            draw: None,
            #[cfg(feature = "ggrs")]
            adds_to_checksum: false,
            #[cfg(feature = "ggrs")]
            reads_events: false,
        };
        Reenact { settings, parts: (), types: PhantomData }
    }
}

impl<K: Stepping, P: Parts, S> Reenact<K, P, S> {
    /// Records a component through its `Serialize`.
    pub fn component<C: Component + Serialize>(
        self,
    ) -> Reenact<K, WithComponent<P, C, BySerde>, S> {
        self.with(Part::component::<C>(), WithComponent::new)
    }

    /// Records a component through its `Reflect`, which takes longer than serde.
    pub fn reflected_component<C: Component + Reflect + GetTypeRegistration>(
        mut self,
    ) -> Reenact<K, WithComponent<P, C, ByReflection>, S> {
        self.settings.registry.register::<C>();
        self.with(Part::component::<C>(), WithComponent::new)
    }

    /// Records a resource through its `Serialize`.
    pub fn resource<R: Resource + Serialize>(self) -> Reenact<K, WithResource<P, R, BySerde>, S> {
        self.with(Part::resource::<R>(), WithResource::new)
    }

    /// Records a resource through its `Reflect`.
    pub fn reflected_resource<R: Resource + Reflect + GetTypeRegistration>(
        mut self,
    ) -> Reenact<K, WithResource<P, R, ByReflection>, S> {
        self.settings.registry.register::<R>();
        self.with(Part::resource::<R>(), WithResource::new)
    }

    /// Stores the resource that a match is made from, such as a lobby's map and seed. Playback
    /// inserts it before the game's startup systems run, so those must not change it.
    pub fn setup<R: Resource + Serialize + DeserializeOwned>(self) -> Reenact<K, P, R> {
        Reenact { settings: self.settings, parts: self.parts, types: PhantomData }
    }

    /// Raise it when the same setup and inputs start to give other states. The default is 1.
    pub fn rules_version(mut self, version: u32) -> Self {
        self.settings.rules_version = version;
        self
    }

    /// Saves the matches in `folder`, rather than in `replays`.
    pub fn record_to(mut self, folder: impl Into<PathBuf>) -> Self {
        self.settings.folder = folder.into();
        self
    }

    /// Adds a rule that must hold after every tick, for `verify --invariants` and `fuzz`. The error
    /// says what is wrong.
    pub fn invariant(mut self, name: &'static str, check: Check) -> Self {
        self.settings.invariants.push(Invariant { name, situations: &[] });
        self.settings.checks.push(check);
        self
    }

    /// Gives `view` a picture. [`entity_id`](crate::entity_id) gives a figure's row.
    pub fn drawing(mut self, draw: fn(&mut World, &mut Canvas)) -> Self {
        self.settings.draw = Some(draw);
        self
    }

    /// Ends the builder. `rules` adds all that a match needs to an empty app, without a window: its
    /// startup systems, the systems of its step, and what it registers for rollback.
    pub fn rules(self, rules: impl Fn(&mut App) + Send + Sync + 'static) -> ReenactPlugin
    where
        S: Resource + Serialize + DeserializeOwned,
    {
        ReenactPlugin::new::<K, P, S>(Arc::new(self.settings), self.parts, Box::new(rules))
    }

    fn with<Q>(mut self, mut part: Part, add: fn(P, &'static str) -> Q) -> Reenact<K, Q, S> {
        let parts = &mut self.settings.parts;
        let is_twice = parts.iter().any(|it| it.type_name == part.type_name);
        assert!(!is_twice, "`{}` is named twice for recording", part.type_name);
        if parts.iter().any(|it| it.name == part.name) {
            part.name = part.type_name;
        }
        let name = part.name;
        parts.push(part);
        Reenact { settings: self.settings, parts: add(self.parts, name), types: PhantomData }
    }
}

impl<I, P, S> Reenact<FixedTimestep<I>, P, S> {
    /// Records the entities that have this component. Without any such call, every entity with a
    /// recorded component is, which for `Transform` includes the camera.
    pub fn entities_with<M: Component>(mut self) -> Self {
        self.settings.markers.push(World::register_component::<M>);
        self
    }
}

#[cfg(feature = "ggrs")]
impl<C, P, S> Reenact<crate::Ggrs<C>, P, S> {
    /// Adds the hash of all that is recorded to bevy_ggrs's checksum, so that ggrs's desync
    /// detection covers it. Every peer must then have this plugin.
    pub fn in_ggrs_checksum(mut self) -> Self {
        self.settings.adds_to_checksum = true;
        self
    }

    /// Has the plugin take the session's events, for a game that does not. A game that does passes
    /// each to [`Recording::notice`](crate::Recording::notice) instead.
    pub fn taking_ggrs_events(mut self) -> Self {
        self.settings.reads_events = true;
        self
    }
}
