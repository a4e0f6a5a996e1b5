//! A game of bouncing balls as it might be written without reenact in mind: floats, components
//! that are not serde types, and a level that is loaded from a file.

use bevy_ecs::prelude::*;

const SECONDS_PER_TICK: f32 = 1.0 / 60.0;

/// An identity that, unlike an `Entity`, is the same on every machine and after a load.
#[derive(Component, Clone, Copy)]
pub struct Ball(pub u32);

#[derive(Component)]
pub struct Position(pub [f32; 2]);

#[derive(Component)]
pub struct Velocity(pub [f32; 2]);

/// Presentation: it may differ between peers.
#[derive(Component, Default)]
pub struct Trail(pub Vec<[f32; 2]>);

#[derive(Resource)]
pub struct Level(pub String);

/// The balls that bounced this tick.
#[derive(Resource, Default)]
pub struct Bounces(pub Vec<u32>);

impl Level {
    fn is_wall(&self, [x, y]: [f32; 2]) -> bool {
        let cell = self.0.lines().nth(y as usize).and_then(|row| row.as_bytes().get(x as usize));
        cell != Some(&b'.')
    }
}

pub fn fly(
    level: Res<Level>,
    mut bounces: ResMut<Bounces>,
    mut balls: Query<(&Ball, &mut Position, &mut Velocity)>,
) {
    for (ball, mut position, mut velocity) in &mut balls {
        for axis in 0..2 {
            let mut next = position.0;
            next[axis] += velocity.0[axis] * SECONDS_PER_TICK;
            if level.is_wall(next) {
                velocity.0[axis] *= -0.9;
                bounces.0.push(ball.0);
            } else {
                position.0 = next;
            }
        }
    }
}

pub fn slow_down(mut balls: Query<(Entity, &mut Velocity)>, mut commands: Commands) {
    for (entity, mut velocity) in &mut balls {
        velocity.0 = velocity.0.map(|speed| speed * 0.995);
        if velocity.0.iter().all(|speed| speed.abs() < 0.5) {
            commands.entity(entity).despawn();
        }
    }
}

pub fn leave_trails(mut balls: Query<(&Position, &mut Trail)>) {
    for (position, mut trail) in &mut balls {
        trail.0.push(position.0);
    }
}
