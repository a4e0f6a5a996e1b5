//! The game as the harness sees it.

use std::borrow::Borrow;
use std::collections::BTreeMap;

use reenact::{Game, GameError, Outcome, Step};
use reenact_math::Angle;

use crate::roster::{KindMoves, Roster};
use crate::space::Space;
use crate::stages::{
    actions, commands, contacts, deaths, enemies, engagement, locks, movement, projectiles, upkeep,
};
use crate::{Command, Event, Faction, Fighter, FighterId, Guard, Life, Setup, State, WeaponId};

/// The names of the two sides that can win.
pub(crate) const SIDES: [(Faction, &str); 2] =
    [(Faction::Players, "players"), (Faction::Enemies, "enemies")];

/// A match of action combat.
#[derive(Clone, Debug)]
pub struct Arena {
    pub(crate) setup: Setup,
    pub(crate) roster: Roster,
    pub(crate) state: State,
    pub(crate) space: Space,
}

impl Game for Arena {
    const NAME: &'static str = "arena";

    type Setup = Setup;
    type Command = Command;
    type Event = Event;
    type State = State;

    fn new(setup: &Setup) -> Result<Self, GameError> {
        setup.check()?;
        let roster = Roster::new(&setup.content)?;
        let state = State::new(setup);
        Ok(Self { setup: setup.clone(), roster, space: Space::new(setup, &state), state })
    }

    fn step(&mut self, commands: &[Command], step: &mut Step<'_, Self>) {
        deaths::announce_all(self, step.events());
        step.mark("deaths", self);
        commands::run(self, commands, step);
        step.mark("commands", self);
        engagement::run(self, step.events());
        step.mark("engagement", self);
        enemies::run(self, step.events());
        step.mark("enemies", self);
        actions::run(self, step.events());
        step.mark("actions", self);
        movement::run(self);
        step.mark("movement", self);
        projectiles::fly(self);
        step.mark("flight", self);
        contacts::run(self, step.events());
        step.mark("contacts", self);
        projectiles::land(self, step.events());
        step.mark("impacts", self);
        upkeep::run(self, step.events());
        step.mark("upkeep", self);
        deaths::remove_bodies(self, step.events());
        step.mark("bodies", self);
        locks::run(self, step.events());
        step.mark("locks", self);
    }

    fn state(&self) -> impl Borrow<State> {
        &self.state
    }

    fn restore(setup: &Setup, state: State) -> Result<Self, GameError> {
        let fresh = Self::new(setup)?;
        crate::restore::check(setup, &state)?;
        Ok(Self { space: Space::new(setup, &state), state, ..fresh })
    }

    fn rewind(&mut self, setup: &Setup, state: State) -> Result<(), GameError> {
        if *setup != self.setup {
            return Self::restore(setup, state).map(|restored| *self = restored);
        }
        crate::restore::check(setup, &state)?;
        self.space.follow(&state);
        self.state = state;
        Ok(())
    }

    fn is_over(&self) -> bool {
        let fielded = |faction| self.setup.fighters.iter().any(|spawn| spawn.faction == faction);
        let announced = !self.fighters().iter().any(|it| matches!(it.life, Life::Dying(_)));
        let wiped_out = SIDES.iter().any(|side| self.survivors(side.0) == 0);
        wiped_out && announced && SIDES.iter().all(|side| fielded(side.0))
    }

    fn outcome(&self) -> Option<Outcome> {
        let winner = SIDES.iter().find(|side| self.is_over() && self.survivors(side.0) > 0);
        let survivors = winner.map_or(0, |side| self.survivors(side.0));
        let fighters = self.setup.fighters.iter().zip(self.fighters());
        let health = BTreeMap::from_iter(fighters.map(|(spawn, it)| (&spawn.name, it.health)));
        Some(Outcome::new(winner.map(|side| side.1.to_owned()), survivors).with("health", health))
    }
}

impl Arena {
    /// What the match started from.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// Every fighter, by id.
    pub fn fighters(&self) -> &[Fighter] {
        &self.state.fighters
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = FighterId> + use<> {
        (0..self.state.fighters.len()).map(FighterId::at)
    }

    pub(crate) fn living(&self) -> impl Iterator<Item = &Fighter> + Clone {
        self.state.fighters.iter().filter(|fighter| fighter.is_alive())
    }

    pub(crate) fn is_ai(&self, who: FighterId) -> bool {
        self.setup.fighters[who.index()].ai
    }

    pub(crate) fn bearing(&self, from: FighterId, to: FighterId) -> Angle {
        Angle::of(self.state[to].at - self.state[from].at)
    }

    pub(crate) fn moves_of(&self, who: FighterId) -> &KindMoves {
        &self.roster.kinds[self.setup.fighters[who.index()].kind.index()]
    }

    /// The weapon whose moves `who` makes.
    pub(crate) fn weapon(&self, who: FighterId) -> Option<WeaponId> {
        let [right, left] = self.state[who].hands;
        right.or(left)
    }

    pub(crate) fn guard(&self, who: FighterId) -> Option<Guard> {
        let mut held = self.state[who].hands.into_iter().rev().flatten();
        held.find_map(|it| self.setup.content.weapons[it.index()].guard)
            .or(self.setup.kind(who).guard)
    }

    fn survivors(&self, faction: Faction) -> u32 {
        self.living().filter(|fighter| self.setup.faction(fighter.id) == faction).count() as u32
    }
}
