//! The stages of a tick. All damage goes through `damage`.

pub(crate) mod actions;
pub(crate) mod commands;
pub(crate) mod contacts;
mod damage;
pub(crate) mod deaths;
pub(crate) mod enemies;
pub(crate) mod engagement;
pub(crate) mod locks;
pub(crate) mod movement;
pub(crate) mod projectiles;
pub(crate) mod upkeep;
