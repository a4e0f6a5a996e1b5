//! The game itself, which knows nothing of reenact.

use bevy::ecs::entity::MapEntities;
use bevy::prelude::*;
use bevy_ggrs::prelude::*;
use bevy_ggrs::{RollbackFrameCount, RollbackOrdered};
use serde::{Deserialize, Serialize};

/// An input is a set of these keys, and an address is a player's number.
pub type Config = GgrsConfig<u8, usize>;
pub const KEYS: [Vec3; 4] = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y];
pub const FIRE: u8 = 1 << 4;
const FULL_HULL: u32 = 100;
const EDGE: f32 = 12.0;

#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Bug {
    /// `Heat` is not registered for rollback.
    Unregistered,
    /// `drift` counts frames in a `Local`.
    Local,
    /// `aim` takes the first crate that its query gives.
    QueryOrder,
    /// `hit` and `repair` have no order, and one peer adds them the other way round.
    SystemOrder,
    /// `Cargo` never changes and so is not registered, but a crate that comes back needs it.
    Despawned,
}

#[derive(Resource, Clone, Serialize, Deserialize)]
pub struct Lobby {
    pub seed: u32,
}

#[derive(Resource, Clone, Debug, Serialize)]
pub struct Dice(u32);

#[derive(Component, Clone, Debug, Reflect, MapEntities)]
pub struct Ship {
    player: usize,
    gold: u32,
    #[entities]
    target: Option<Entity>,
}

#[derive(Component, Clone, Debug, Reflect)]
pub struct Hull(pub u32);

#[derive(Component, Clone, Debug, Serialize)]
pub struct Heat(pub u32);

#[derive(Component, Clone, Serialize)]
pub struct Shot {
    owner: Entity,
    frames_left: u8,
}

#[derive(Component, Clone, Serialize)]
pub struct Crate;

#[derive(Component, Clone, Debug, Serialize)]
pub struct Cargo(pub u32);

impl Dice {
    fn below(&mut self, bound: u32) -> u32 {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (self.0 >> 8) % bound
    }
}

impl Ship {
    pub fn target(&self) -> Option<Entity> {
        self.target
    }
}

pub fn add_rules(app: &mut App, bug: Option<Bug>, is_guest: bool) {
    app.add_plugins(GgrsPlugin::<Config>::default())
        .rollback_component_with_clone::<Transform>()
        .rollback_component_with_clone::<Ship>()
        .update_component_with_map_entities::<Ship>()
        .rollback_component_with_clone::<Hull>()
        .rollback_component_with_clone::<Shot>()
        .rollback_component_with_clone::<Crate>()
        .rollback_resource_with_clone::<Dice>()
        .add_systems(Startup, launch)
        .add_systems(GgrsSchedule, (steer, drift, fire, collect, supply, aim).chain());
    if bug != Some(Bug::Unregistered) {
        app.rollback_component_with_clone::<Heat>();
    }
    if bug != Some(Bug::Despawned) {
        app.rollback_component_with_clone::<Cargo>();
    }
    match (bug, is_guest) {
        (Some(Bug::SystemOrder), false) => {
            app.add_systems(GgrsSchedule, (hit.ambiguous_with(repair), repair).after(aim))
        }
        (Some(Bug::SystemOrder), true) => {
            app.add_systems(GgrsSchedule, (repair, hit.ambiguous_with(repair)).after(aim))
        }
        _ => app.add_systems(GgrsSchedule, (repair, hit).chain().after(aim)),
    };
    if let Some(bug) = bug {
        app.insert_resource(bug);
    }
}

fn launch(mut commands: Commands, lobby: Res<Lobby>) {
    commands.insert_resource(Dice(lobby.seed));
    for (player, x) in [-4.0, 4.0].into_iter().enumerate() {
        let ship = Ship { player, gold: 0, target: None };
        commands.spawn((
            ship,
            Transform::from_xyz(x, 0.0, 0.0),
            Hull(FULL_HULL),
            Heat(0),
            Rollback,
        ));
    }
}

fn steer(mut ships: Query<(&Ship, &mut Transform)>, inputs: Res<PlayerInputs<Config>>) {
    for (ship, mut transform) in &mut ships {
        let held = (0..KEYS.len()).filter(|key| inputs[ship.player].0 & (1 << key) != 0);
        let moved = transform.translation + held.map(|key| KEYS[key]).sum::<Vec3>() * 0.75;
        transform.translation = moved.clamp(Vec3::splat(-EDGE), Vec3::splat(EDGE));
    }
}

fn drift(
    mut ships: Query<&mut Transform, With<Ship>>,
    frame: Res<RollbackFrameCount>,
    mut frames_seen: Local<i32>,
    bug: Option<Res<Bug>>,
) {
    *frames_seen += 1;
    let frame = if bug.as_deref() == Some(&Bug::Local) { *frames_seen } else { frame.0 };
    for mut transform in &mut ships {
        transform.translation.x += (frame % 17 - 8) as f32 / 64.0;
    }
}

/// A shot's id comes from the order of spawning, so the ships take turns.
fn fire(
    mut commands: Commands,
    mut ships: Query<(Entity, &Ship, &mut Heat)>,
    inputs: Res<PlayerInputs<Config>>,
) {
    let mut ships = Vec::from_iter(&mut ships);
    ships.sort_by_key(|(_, ship, _)| ship.player);
    for (owner, ship, mut heat) in ships {
        heat.0 = heat.0.saturating_sub(1);
        if inputs[ship.player].0 & FIRE != 0 && heat.0 == 0 {
            heat.0 = 12;
            commands.spawn((Shot { owner, frames_left: 6 }, Rollback));
        }
    }
}

fn collect(
    mut commands: Commands,
    mut ships: Query<(&mut Ship, &Transform)>,
    crates: Query<(Entity, &Transform, &Cargo), With<Crate>>,
) {
    for (entity, place, cargo) in &crates {
        for (mut ship, transform) in &mut ships {
            if transform.translation.distance_squared(place.translation) < 9.0 {
                ship.gold += cargo.0;
                commands.entity(entity).try_despawn();
            }
        }
    }
}

fn supply(mut commands: Commands, mut dice: ResMut<Dice>, crates: Query<&Crate>) {
    if crates.count() < 12 && dice.below(2) == 0 {
        let [x, y] = [(); 2].map(|()| dice.below(25) as f32 - EDGE);
        commands.spawn((Crate, Cargo(1 + dice.below(9)), Transform::from_xyz(x, y, 0.0), Rollback));
    }
}

fn aim(
    mut ships: Query<&mut Ship>,
    crates: Query<(Entity, &RollbackId), With<Crate>>,
    ordered: Res<RollbackOrdered>,
    bug: Option<Res<Bug>>,
) {
    let target = match bug.as_deref() {
        Some(Bug::QueryOrder) => crates.iter().next(),
        _ => crates.iter().min_by_key(|(_, id)| ordered.order(**id)),
    };
    for mut ship in &mut ships {
        ship.target = target.map(|(entity, _)| entity);
    }
}

fn repair(mut hulls: Query<&mut Hull>) {
    for mut hull in &mut hulls {
        hull.0 = FULL_HULL.min(hull.0 + 1);
    }
}

fn hit(
    mut commands: Commands,
    mut shots: Query<(Entity, &mut Shot)>,
    mut hulls: Query<(Entity, &mut Hull)>,
) {
    for (entity, mut shot) in &mut shots {
        shot.frames_left -= 1;
        if shot.frames_left == 0 {
            commands.entity(entity).despawn();
            for (_, mut hull) in hulls.iter_mut().filter(|(ship, _)| *ship != shot.owner) {
                hull.0 = hull.0.saturating_sub(9);
            }
        }
    }
}
