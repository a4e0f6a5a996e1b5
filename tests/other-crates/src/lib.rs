//! A game on rapier, for the tests and the timings.

use std::borrow::Borrow;

use rapier2d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, Vector};
use reenact::{Game, GameError, Pace, Step};

/// Balls and boxes that fall into a heap. The setup is their number, and a command drops one more.
pub struct Heap(PhysicsWorld);

impl Heap {
    fn drop_body(&mut self, nth: u16) {
        let (column, row) = (f32::from(nth % 40), f32::from(nth / 40));
        let place = Vector::new(column * 1.1 + row * 0.07, 1.0 + row * 1.1);
        let shape = if nth.is_multiple_of(2) {
            ColliderBuilder::ball(0.5)
        } else {
            ColliderBuilder::cuboid(0.5, 0.4)
        };
        self.0.insert(RigidBodyBuilder::dynamic().translation(place), shape);
    }
}

impl Game for Heap {
    const NAME: &'static str = "heap";
    const PACE: Pace = Pace::TicksPerSecond(60);
    type Setup = u16;
    type Command = u16;
    type Event = ();
    type State = PhysicsWorld;

    fn new(bodies: &u16) -> Result<Self, GameError> {
        let mut heap = Self(PhysicsWorld::default());
        heap.0.insert(RigidBodyBuilder::fixed(), ColliderBuilder::cuboid(200.0, 0.1));
        (0..*bodies).for_each(|nth| heap.drop_body(nth));
        Ok(heap)
    }

    fn step(&mut self, commands: &[u16], _: &mut Step<'_, Self>) {
        commands.iter().for_each(|&nth| self.drop_body(nth));
        self.0.step();
    }

    fn state(&self) -> impl Borrow<PhysicsWorld> {
        &self.0
    }

    fn restore(_: &u16, world: PhysicsWorld) -> Result<Self, GameError> {
        Ok(Self(world))
    }
}
