use std::borrow::Borrow;

use reenact::{Game, GameError, Step};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Setup {
    /// Where each fighter starts, on a line.
    pub places: Vec<i16>,
}

#[derive(Serialize, Deserialize)]
pub enum Command {
    Walk { id: u32, by: i8 },
    Swing { id: u32 },
}

#[derive(Serialize)]
pub enum Event {
    Hit { by: u32, on: u32 },
    Refused(&'static str),
}

#[derive(Serialize, Deserialize)]
pub struct Fighter {
    pub id: u32,
    pub x: i16,
    pub health: u8,
}

#[derive(Serialize, Deserialize)]
pub struct Brawl {
    pub fighters: Vec<Fighter>,
}

impl Game for Brawl {
    const NAME: &'static str = "brawl";
    type Setup = Setup;
    type Command = Command;
    type Event = Event;
    type State = Self;

    fn new(setup: &Setup) -> Result<Self, GameError> {
        let fighters = (0..).zip(&setup.places).map(|(id, &x)| Fighter { id, x, health: 100 });
        Ok(Self { fighters: fighters.collect() })
    }

    fn step(&mut self, commands: &[Command], step: &mut Step<'_, Self>) {
        for command in commands {
            match self.obey(command) {
                Ok(event) => step.events().extend(event),
                Err(reason) => step.refuse(Event::Refused(reason)),
            }
        }
        step.mark("orders", self);
        for fighter in &mut self.fighters {
            if (1..100).contains(&fighter.health) {
                fighter.health += 1;
            }
        }
        step.mark("healing", self);
    }

    fn state(&self) -> impl Borrow<Self> {
        self
    }

    fn restore(_: &Setup, state: Self) -> Result<Self, GameError> {
        Ok(state)
    }
}

impl Brawl {
    fn obey(&mut self, command: &Command) -> Result<Option<Event>, &'static str> {
        let (Command::Walk { id, .. } | Command::Swing { id }) = *command;
        let mut living = self.fighters.iter_mut().filter(|fighter| fighter.health > 0);
        let actor = living.find(|fighter| fighter.id == id).ok_or("no such living fighter")?;
        if let Command::Walk { by, .. } = *command {
            actor.x = actor.x.saturating_add(by.into());
            return Ok(None);
        }
        let x = actor.x;
        let others = self.fighters.iter_mut().filter(|other| other.id != id && other.health > 0);
        let in_reach = others.filter(|other| other.x.abs_diff(x) <= 2);
        let victim = in_reach.min_by_key(|other| other.id).ok_or("nobody in reach")?;
        victim.health = victim.health.saturating_sub(30);
        Ok(Some(Event::Hit { by: id, on: victim.id }))
    }
}
