//! Three players who push each other around a ring.

use std::borrow::Borrow;

use reenact::{Game, GameError, Step};
use serde::{Deserialize, Serialize};

/// One player's part of a frame. A tick has one for each player.
///
/// Whether the input was once predicted is left out: that differs between peers by design.
#[derive(Serialize, Deserialize)]
pub struct Input {
    pub push: i8,
    pub connected: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Wrestler {
    pub id: usize,
    pub x: i32,
    pub speed: i32,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Sumo {
    pub tick: u32,
    pub wrestlers: Vec<Wrestler>,
}

impl Game for Sumo {
    const NAME: &'static str = "sumo";
    type Setup = u8;
    type Command = Input;
    type Event = ();
    type State = Self;

    fn new(players: &u8) -> Result<Self, GameError> {
        let wrestlers =
            (0..*players).map(|id| Wrestler { id: id.into(), x: 300 * i32::from(id), speed: 0 });
        Ok(Self { tick: 0, wrestlers: wrestlers.collect() })
    }

    fn step(&mut self, inputs: &[Input], step: &mut Step<'_, Self>) {
        self.tick += 1;
        for (wrestler, input) in self.wrestlers.iter_mut().zip(inputs) {
            // Whoever has left walks back to the middle.
            let push =
                if input.connected { input.push.into() } else { (500 - wrestler.x).signum() };
            wrestler.speed = (wrestler.speed + push).clamp(-9, 9);
        }
        step.mark("inputs", self);
        for wrestler in &mut self.wrestlers {
            wrestler.x = (wrestler.x + wrestler.speed).rem_euclid(1000);
        }
        step.mark("movement", self);
    }

    fn state(&self) -> impl Borrow<Self> {
        self
    }

    fn restore(_: &u8, state: Self) -> Result<Self, GameError> {
        Ok(state)
    }

    /// The netcode rolls back through this, so `verify` and `audit` roll back as the game does.
    fn rewind(&mut self, _: &u8, state: Self) -> Result<(), GameError> {
        *self = state;
        Ok(())
    }
}
