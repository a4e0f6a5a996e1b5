//! The game as the harness sees it.

use std::borrow::Borrow;
use std::collections::{BTreeMap, BTreeSet};

use reenact::{Game, GameError, Outcome, Pace, Step};

use crate::stages::{casualties, melee, orders, turns, volley};
use crate::{Bounds, Command, Event, Formation, FormationId, Setup, SideId, State};

/// A match between formations.
#[derive(Clone, Debug)]
pub struct Tactics {
    pub(crate) setup: Setup,
    pub(crate) state: State,
    /// Each formation's rectangle, as of the last [`Self::measure`].
    bounds: Vec<Option<Bounds>>,
}

impl Game for Tactics {
    const NAME: &'static str = "tactics";
    const PACE: Pace = Pace::Turns;

    type Setup = Setup;
    type Command = Command;
    type Event = Event;
    type State = State;

    fn new(setup: &Setup) -> Result<Self, GameError> {
        setup.check()?;
        let mut game = Self::restore(setup, State::deployed(setup))?;
        game.state.formations.iter_mut().for_each(|formation| formation.refresh(setup));
        Ok(game)
    }

    fn step(&mut self, commands: &[Command], step: &mut Step<'_, Self>) {
        let attack = orders::run(self, commands, step);
        step.mark("orders", self);
        volley::run(self, attack, step.events());
        step.mark("volley", self);
        melee::run(self, attack, step.events());
        step.mark("melee", self);
        casualties::run(self, step.events());
        step.mark("casualties", self);
        turns::run(self, step.events());
        step.mark("turns", self);
    }

    fn state(&self) -> impl Borrow<State> {
        &self.state
    }

    fn restore(setup: &Setup, state: State) -> Result<Self, GameError> {
        setup.check()?;
        state.check(setup)?;
        let bounds = state.formations.iter().map(Formation::bounds).collect();
        Ok(Self { setup: setup.clone(), state, bounds })
    }

    fn rewind(&mut self, setup: &Setup, state: State) -> Result<(), GameError> {
        if *setup != self.setup {
            return Self::restore(setup, state).map(|restored| *self = restored);
        }
        state.check(setup)?;
        self.state = state;
        (0..self.bounds.len()).for_each(|index| self.measure(FormationId::at(index)));
        Ok(())
    }

    fn is_over(&self) -> bool {
        self.setup.sides.len() > 1 && self.standing_sides().len() <= 1
    }

    fn outcome(&self) -> Option<Outcome> {
        let winner = self.standing_sides().pop_first().filter(|_| self.is_over());
        let names = self.setup.formations.iter().map(|deployment| &deployment.name);
        let counts = self.state.formations.iter().map(|formation| formation.units.len() as u32);
        let survivors = winner.map_or(0, |_| counts.clone().sum());
        let outcome =
            Outcome::new(winner.map(|it| self.setup.sides[it.index()].clone()), survivors);
        Some(outcome.with("alive", names.zip(counts).collect::<BTreeMap<_, _>>()))
    }
}

impl Tactics {
    /// What the match started from.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// Every formation, by id.
    pub fn formations(&self) -> &[Formation] {
        &self.state.formations
    }

    /// The rectangle of a formation that stands.
    pub(crate) fn bounds(&self, id: FormationId) -> Option<Bounds> {
        self.bounds[id.index()]
    }

    /// Follows a formation that has moved or lost a unit.
    pub(crate) fn measure(&mut self, id: FormationId) {
        self.bounds[id.index()] = self.state[id].bounds();
    }

    pub(crate) fn standing(&self) -> impl Iterator<Item = &Formation> + Clone {
        self.state.formations.iter().filter(|formation| !formation.units.is_empty())
    }

    pub(crate) fn standing_sides(&self) -> BTreeSet<SideId> {
        self.standing().map(|formation| self.setup.side(formation.id)).collect()
    }
}
