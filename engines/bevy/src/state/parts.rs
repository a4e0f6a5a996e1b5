//! The components and resources that are recorded.

use std::any::type_name;
use std::marker::PhantomData;

use bevy::ecs::change_detection::{MaybeLocation, Tick};
use bevy::prelude::*;
use reenact::simulation::intern;
use serde::ser::{Serialize, SerializeStruct};

use super::Context;
use super::portable::Portable;
use super::reflected::Reflected;
use crate::builder::Register;

/// One recorded type.
pub(crate) struct Part {
    /// Its name in paths.
    pub(crate) name: &'static str,
    pub(crate) type_name: &'static str,
    /// `None` for a resource.
    pub(crate) component: Option<Register>,
    /// When and where it was last changed. A resource takes no notice of the entity.
    pub(crate) last_change: fn(&World, Entity) -> Option<(Tick, MaybeLocation)>,
}

impl Part {
    pub(crate) fn component<C: Component>() -> Self {
        Self {
            name: intern(&ShortName::of::<C>().to_string()),
            type_name: type_name::<C>(),
            component: Some(World::register_component::<C>),
            last_change: |world, entity| world.entity(entity).get_ref::<C>().map(last_change),
        }
    }

    pub(crate) fn resource<R: Resource>() -> Self {
        let last_change = |world: &World, _| world.get_resource_ref::<R>().map(last_change);
        Self { component: None, last_change, ..Self::component::<R>() }
    }
}

fn last_change<T>(value: Ref<'_, T>) -> (Tick, MaybeLocation) {
    (value.last_changed(), value.changed_by())
}

/// A list of types. Each that an entity or the world has is written as a field.
pub trait Parts: Send + Sync + 'static {
    fn write_components<S: SerializeStruct>(
        &self,
        entity: EntityRef<'_>,
        context: &Context<'_>,
        row: &mut S,
    ) -> Result<(), S::Error>;

    fn write_resources<S: SerializeStruct>(
        &self,
        context: &Context<'_>,
        resources: &mut S,
    ) -> Result<(), S::Error>;
}

/// A way to write a `T`.
pub trait Writes<T>: 'static {
    fn written<'a>(value: &'a T, context: &'a Context<'a>) -> impl Serialize;
}

pub struct BySerde;
pub struct ByReflection;

/// The parts `P`, and then a `T` under this name.
pub struct WithComponent<P, T, W>(P, &'static str, PhantomData<fn() -> (T, W)>);
pub struct WithResource<P, T, W>(P, &'static str, PhantomData<fn() -> (T, W)>);

impl<T: Serialize> Writes<T> for BySerde {
    #[inline(always)]
    fn written<'a>(value: &'a T, context: &'a Context<'a>) -> impl Serialize {
        Portable(value, context)
    }
}

impl<T: Reflect> Writes<T> for ByReflection {
    fn written<'a>(value: &'a T, context: &'a Context<'a>) -> impl Serialize {
        Reflected(value, context)
    }
}

impl<P, T, W> WithComponent<P, T, W> {
    pub(crate) fn new(before: P, name: &'static str) -> Self {
        Self(before, name, PhantomData)
    }
}

impl<P, T, W> WithResource<P, T, W> {
    pub(crate) fn new(before: P, name: &'static str) -> Self {
        Self(before, name, PhantomData)
    }
}

impl Parts for () {
    fn write_components<S: SerializeStruct>(
        &self,
        _: EntityRef<'_>,
        _: &Context<'_>,
        _: &mut S,
    ) -> Result<(), S::Error> {
        Ok(())
    }

    fn write_resources<S: SerializeStruct>(
        &self,
        _: &Context<'_>,
        _: &mut S,
    ) -> Result<(), S::Error> {
        Ok(())
    }
}

impl<P: Parts, T: Component, W: Writes<T>> Parts for WithComponent<P, T, W> {
    #[inline(always)]
    fn write_components<S: SerializeStruct>(
        &self,
        entity: EntityRef<'_>,
        context: &Context<'_>,
        row: &mut S,
    ) -> Result<(), S::Error> {
        self.0.write_components(entity, context, row)?;
        entity.get::<T>().map_or(Ok(()), |it| row.serialize_field(self.1, &W::written(it, context)))
    }

    fn write_resources<S: SerializeStruct>(
        &self,
        context: &Context<'_>,
        resources: &mut S,
    ) -> Result<(), S::Error> {
        self.0.write_resources(context, resources)
    }
}

impl<P: Parts, T: Resource, W: Writes<T>> Parts for WithResource<P, T, W> {
    #[inline(always)]
    fn write_components<S: SerializeStruct>(
        &self,
        entity: EntityRef<'_>,
        context: &Context<'_>,
        row: &mut S,
    ) -> Result<(), S::Error> {
        self.0.write_components(entity, context, row)
    }

    fn write_resources<S: SerializeStruct>(
        &self,
        context: &Context<'_>,
        resources: &mut S,
    ) -> Result<(), S::Error> {
        self.0.write_resources(context, resources)?;
        let resource = context.world.get_resource::<T>();
        resource.map_or(Ok(()), |it| resources.serialize_field(self.1, &W::written(it, context)))
    }
}
