//! A world as a state: `entities`, each with its `id` and its components, then `resources`.
//!
//! Nothing is copied. The game's types form a list at compile time, so each component's own
//! `Serialize` is inlined into the hash.

mod ids;
mod parts;
mod portable;
mod reflected;

use std::fs::File;
use std::sync::Arc;

use bevy::prelude::*;
use bevy::reflect::TypeRegistry;
use reenact::simulation::{Located, Node, locate, outline_typed};
use reenact::{AnyRecorder, FieldPath, HashScheme, Packed, Packer, Result, StateHash, StateHasher};
use serde::ser::{Serialize, SerializeStruct, Serializer};

pub(crate) use self::ids::Ids;
pub use self::ids::entity_id;
pub(crate) use self::parts::{ByReflection, BySerde, Part, Parts, WithComponent, WithResource};
use crate::builder::Settings;

/// What is done with a world's state, without the types in it.
pub(crate) trait States: Send + Sync {
    fn record(&self, world: &World, recorder: &mut AnyRecorder<File>) -> Result<StateHash>;
    fn pack(&self, world: &World, packer: &mut Packer) -> Result<Packed>;
    fn hash_with(&self, world: &World, hasher: &mut StateHasher) -> Result<StateHash>;
    fn outline(&self, world: &World, nodes: &mut Vec<Node>) -> Result<()>;
    fn locate(&self, world: &World, path: &FieldPath) -> Result<Option<Located>>;

    fn hash(&self, world: &World) -> Result<StateHash> {
        self.hash_with(world, &mut StateHasher::default())
    }
}

pub(crate) struct Layout<P> {
    pub(crate) parts: P,
    pub(crate) settings: Arc<Settings>,
}

/// What a value needs to be written alike on every peer.
pub struct Context<'a> {
    world: &'a World,
    ids: &'a Ids,
    registry: &'a TypeRegistry,
}

struct State<'a, P> {
    parts: &'a P,
    context: Context<'a>,
    entities: Vec<(u64, Entity)>,
}

struct Row<'a, P>(&'a State<'a, P>, u64, Entity);
struct Rows<'a, P>(&'a State<'a, P>);
struct Resources<'a, P>(&'a State<'a, P>);

impl<P: Parts> Layout<P> {
    fn of<'a>(&'a self, world: &'a World) -> State<'a, P> {
        let ids = world.resource::<Ids>();
        let context = Context { world, ids, registry: &self.settings.registry };
        State { parts: &self.parts, context, entities: ids.entities(world) }
    }
}

impl<P: Parts> States for Layout<P> {
    fn record(&self, world: &World, recorder: &mut AnyRecorder<File>) -> Result<StateHash> {
        recorder.after_step(&self.of(world))
    }

    fn pack(&self, world: &World, packer: &mut Packer) -> Result<Packed> {
        packer.pack(&self.of(world))
    }

    fn hash_with(&self, world: &World, hasher: &mut StateHasher) -> Result<StateHash> {
        hasher.hash(&self.of(world), HashScheme::CURRENT)
    }

    fn outline(&self, world: &World, nodes: &mut Vec<Node>) -> Result<()> {
        outline_typed("state", &self.of(world), nodes)
    }

    fn locate(&self, world: &World, path: &FieldPath) -> Result<Option<Located>> {
        locate::<State<'_, P>, _>(|| self.of(world), path)
    }
}

impl<P: Parts> Serialize for State<'_, P> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut state = serializer.serialize_struct("State", 3)?;
        state.serialize_field("entities", &Rows(self))?;
        state.serialize_field("resources", &Resources(self))?;
        state.serialize_field("spawned", &self.context.ids.spawned(self.context.world))?;
        state.end()
    }
}

impl<P: Parts> Serialize for Rows<'_, P> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.entities.iter().map(|&(id, entity)| Row(self.0, id, entity)))
    }
}

impl<P: Parts> Serialize for Row<'_, P> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(State { parts, context, .. }, id, entity) = self;
        let (mut row, entity) =
            (serializer.serialize_struct("Entity", 1)?, context.world.entity(*entity));
        row.serialize_field("id", id)?;
        // bevy_ggrs rolls the hierarchy back without being asked.
        if let Some(parent) = entity.get::<ChildOf>().and_then(|it| context.id_of(it.parent())) {
            row.serialize_field("parent", &parent)?;
        }
        parts.write_components(entity, context, &mut row)?;
        row.end()
    }
}

impl<P: Parts> Serialize for Resources<'_, P> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut resources = serializer.serialize_struct("Resources", 0)?;
        self.0.parts.write_resources(&self.0.context, &mut resources)?;
        resources.end()
    }
}

impl Context<'_> {
    fn id_of(&self, entity: Entity) -> Option<u64> {
        self.ids.of(self.world, entity)
    }
}
