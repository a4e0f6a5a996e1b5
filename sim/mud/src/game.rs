//! The game as the harness sees it.

use std::borrow::Borrow;
use std::collections::{BTreeMap, BTreeSet};

use reenact::{Game, GameError, Outcome, Pace, Step};

use crate::stages::{commands, meetings, rest, rounds};
use crate::{Anatomy, Being, BeingId, Body, Command, Event, RoomId, Setup, State, Tool, ToolId};

/// A match of heartbeat combat.
#[derive(Clone, Debug)]
pub struct Mud {
    pub(crate) setup: Setup,
    /// By kind.
    anatomies: Vec<Anatomy>,
    pub(crate) state: State,
    /// By room, in the order of their ids and with the dead.
    occupants: Vec<BTreeSet<BeingId>>,
}

impl Game for Mud {
    const NAME: &'static str = "mud";
    const PACE: Pace = Pace::Turns;

    type Setup = Setup;
    type Command = Command;
    type Event = Event;
    type State = State;

    fn new(setup: &Setup) -> Result<Self, GameError> {
        let anatomies = setup.check()?;
        Ok(Self::assemble(setup, anatomies, State::new(setup)))
    }

    fn step(&mut self, commands: &[Command], step: &mut Step<'_, Self>) {
        commands::run(self, commands, step);
        step.mark("commands", self);
        meetings::run(self, step.events());
        step.mark("meetings", self);
        rounds::run(self, step.events());
        step.mark("rounds", self);
        rest::run(self);
        step.mark("rest", self);
    }

    fn state(&self) -> impl Borrow<State> {
        &self.state
    }

    fn restore(setup: &Setup, state: State) -> Result<Self, GameError> {
        let anatomies = setup.check()?;
        state.check(setup, &anatomies)?;
        Ok(Self::assemble(setup, anatomies, state))
    }

    fn rewind(&mut self, setup: &Setup, state: State) -> Result<(), GameError> {
        if *setup != self.setup {
            return Self::restore(setup, state).map(|restored| *self = restored);
        }
        state.check(setup, &self.anatomies)?;
        for being in &state.beings {
            if self.state[being.id].room != being.room {
                self.relocate(being.id, being.room);
            }
        }
        self.state = state;
        Ok(())
    }

    fn is_over(&self) -> bool {
        self.sides(Being::is_alive).len() <= 1 && self.sides(|_| true).len() > 1
    }

    fn outcome(&self) -> Option<Outcome> {
        let winner = self.sides(Being::is_alive).pop_first().filter(|_| self.is_over());
        let beings = || self.setup.beings.iter().zip(&self.state.beings);
        let survivors = beings().filter(|(spawn, being)| {
            being.is_alive() && winner.is_some() && spawn.side.as_deref() == winner
        });
        let health: BTreeMap<_, _> =
            beings().map(|(spawn, being)| (&spawn.name, being.health)).collect();
        let outcome = Outcome::new(winner.map(str::to_owned), survivors.count() as u32);
        Some(outcome.with("health", health))
    }
}

impl Mud {
    fn assemble(setup: &Setup, anatomies: Vec<Anatomy>, state: State) -> Self {
        let mut occupants = vec![BTreeSet::new(); setup.rooms.len()];
        for being in &state.beings {
            occupants[being.room.index()].insert(being.id);
        }
        Self { setup: setup.clone(), anatomies, state, occupants }
    }

    /// What the match started from.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// Every being, by id.
    pub fn beings(&self) -> &[Being] {
        &self.state.beings
    }

    /// The attacks and hit locations of a being that exists.
    pub fn anatomy(&self, who: BeingId) -> &Anatomy {
        &self.anatomies[self.setup.beings[who.index()].kind.index()]
    }

    /// Everyone in a room, by id.
    pub(crate) fn occupants(&self, room: RoomId) -> impl Iterator<Item = &Being> {
        self.occupants[room.index()].iter().map(|&id| &self.state[id])
    }

    /// The one way to change a being's room.
    pub(crate) fn relocate(&mut self, who: BeingId, to: RoomId) {
        let from = std::mem::replace(&mut self.state[who].room, to);
        self.occupants[from.index()].remove(&who);
        self.occupants[to.index()].insert(who);
    }

    pub(crate) fn is_object(&self, who: BeingId) -> bool {
        self.setup.kind(who).body == Body::Object
    }

    pub(crate) fn tools(&self, who: BeingId) -> impl Iterator<Item = (ToolId, &Tool)> {
        self.state[who].equipped.iter().map(|&id| (id, &self.setup.tools[id.index()]))
    }

    fn sides(&self, counts: impl Fn(&Being) -> bool) -> BTreeSet<&str> {
        let beings = self.setup.beings.iter().zip(&self.state.beings);
        beings.filter(|(_, being)| counts(being)).filter_map(|(s, _)| s.side.as_deref()).collect()
    }
}
