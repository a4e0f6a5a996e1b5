//! All that it takes to put the world behind reenact's trait.

use std::borrow::Borrow;
use std::path::Path;

use bevy_ecs::prelude::{Schedule, World};
use reenact::{Asset, Game, GameError, Step};
use serde::{Deserialize, Serialize};

use crate::world::{Ball, Bounces, Level, Position, Trail, Velocity, fly, leave_trails, slow_down};

#[derive(Serialize, Deserialize)]
pub struct Setup {
    /// A file in this crate's folder. Only its name and digest go into a replay.
    pub level: String,
}

#[derive(Serialize, Deserialize)]
pub struct Throw {
    pub from: [f32; 2],
    pub velocity: [f32; 2],
}

/// The part of the world that peers must agree on.
#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    thrown: u32,
    balls: Vec<BallRow>,
}

#[derive(Serialize, Deserialize)]
struct BallRow {
    id: u32,
    position: [f32; 2],
    velocity: [f32; 2],
}

pub struct Pinball {
    world: World,
    stages: [(&'static str, Schedule); 2],
    thrown: u32,
    level: Asset,
}

impl Pinball {
    fn spawn(&mut self, BallRow { id, position, velocity }: BallRow) {
        self.world.spawn((Ball(id), Position(position), Velocity(velocity), Trail::default()));
    }
}

impl Game for Pinball {
    const NAME: &'static str = "pinball";
    type Setup = Setup;
    type Command = Throw;
    type Event = u32;
    type State = Snapshot;

    fn new(setup: &Setup) -> Result<Self, GameError> {
        // The name comes from a replay, so it must not lead out of the folder.
        if !setup.level.chars().all(|c| c.is_ascii_alphanumeric()) {
            return Err("a level's name has only letters and digits".into());
        }
        let name = format!("{}.level", setup.level);
        let text = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(&name))
            .map_err(|error| format!("{name}: {error}"))?;
        let level = Asset::new(name, text.as_bytes());
        let mut world = World::new();
        world.insert_resource(Level(text));
        world.init_resource::<Bounces>();
        let mut stages = [("flight", Schedule::default()), ("drag", Schedule::default())];
        stages[0].1.add_systems(fly);
        stages[1].1.add_systems((slow_down, leave_trails));
        Ok(Self { world, stages, thrown: 0, level })
    }

    fn step(&mut self, throws: &[Throw], step: &mut Step<'_, Self>) {
        for throw in throws {
            self.thrown += 1;
            self.spawn(BallRow { id: self.thrown, position: throw.from, velocity: throw.velocity });
        }
        step.mark("throws", self);
        for stage in 0..self.stages.len() {
            self.stages[stage].1.run(&mut self.world);
            step.mark(self.stages[stage].0, self);
        }
        step.events().append(&mut self.world.resource_mut::<Bounces>().0);
    }

    fn state(&self) -> impl Borrow<Snapshot> {
        let mut balls = Vec::new();
        if let Some(mut query) = self.world.try_query::<(&Ball, &Position, &Velocity)>() {
            let rows = query.iter(&self.world);
            balls.extend(rows.map(|(ball, at, speed)| BallRow {
                id: ball.0,
                position: at.0,
                velocity: speed.0,
            }));
        }
        // A query's order depends on the history of spawns, which a restored world does not share.
        balls.sort_by_key(|ball| ball.id);
        Snapshot { thrown: self.thrown, balls }
    }

    fn restore(setup: &Setup, snapshot: Snapshot) -> Result<Self, GameError> {
        let mut game = Self { thrown: snapshot.thrown, ..Self::new(setup)? };
        snapshot.balls.into_iter().for_each(|ball| game.spawn(ball));
        Ok(game)
    }

    fn assets(&self) -> Vec<Asset> {
        vec![self.level.clone()]
    }
}
