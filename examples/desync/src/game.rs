//! A tower that shoots at creeps. One line of it is a desync waiting to happen.

use std::borrow::Borrow;
use std::collections::HashMap;

use reenact::{Game, GameError, Step};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub enum Command {
    SendCreeps { count: u8 },
}

#[derive(Serialize, Deserialize)]
struct Creep {
    id: u32,
    distance: u32,
    health: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Towers {
    tick: u32,
    sent: u32,
    creeps: Vec<Creep>,
}

impl Game for Towers {
    const NAME: &'static str = "towers";
    type Setup = ();
    type Command = Command;
    type Event = ();
    type State = Self;

    fn new((): &()) -> Result<Self, GameError> {
        Ok(Self::default())
    }

    fn step(&mut self, commands: &[Command], step: &mut Step<'_, Self>) {
        self.tick += 1;
        for Command::SendCreeps { count } in commands {
            for _ in 0..*count {
                self.sent += 1;
                self.creeps.push(Creep { id: self.sent, distance: 400, health: 30 });
            }
        }
        step.mark("spawning", self);
        self.creeps.iter_mut().for_each(|creep| creep.distance -= 1);
        step.mark("walking", self);
        self.shoot();
        step.mark("shooting", self);
        self.creeps.retain(|creep| creep.health > 0 && creep.distance > 0);
    }

    fn state(&self) -> impl Borrow<Self> {
        self
    }

    fn restore((): &(), state: Self) -> Result<Self, GameError> {
        Ok(state)
    }
}

impl Towers {
    fn shoot(&mut self) {
        let in_range = self.creeps.iter_mut().filter(|creep| creep.distance < 100);
        let by_id: HashMap<u32, &mut Creep> = in_range.map(|creep| (creep.id, creep)).collect();
        if let Some(nearest) = by_id.into_values().min_by_key(|creep| creep.distance) {
            nearest.health = nearest.health.saturating_sub(10);
        }
    }
}
