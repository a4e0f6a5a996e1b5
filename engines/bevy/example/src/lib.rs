//! Two ships collect crates and shoot at each other, on real ggrs sessions over a lossy link.

pub mod network;
pub mod rules;

use bevy::prelude::*;
use reenact_bevy::{Reenact, ReenactPlugin};

use self::rules::*;

/// All that the game adds for reenact.
pub fn reenact(bug: Option<Bug>, folder: impl Into<std::path::PathBuf>) -> ReenactPlugin {
    Reenact::ggrs::<Config>("ships")
        .setup::<Lobby>()
        .component::<Transform>()
        .component::<Heat>()
        .component::<Shot>()
        .component::<Crate>()
        .component::<Cargo>()
        .reflected_component::<Ship>()
        .reflected_component::<Hull>()
        .resource::<Dice>()
        .in_ggrs_checksum()
        .taking_ggrs_events()
        .record_to(folder)
        .rules(move |app| add_rules(app, bug, false))
}
