//! The live game, and its side of the library's boundary.

use std::borrow::Borrow;
use std::collections::BTreeMap;

use reenact::{Game, GameError, Outcome, Pace, Step};
use reenact_math::{Rng, Ticks, Vec2};
use serde::Serialize;

use crate::figures::TICKS_PER_SECOND;
use crate::roster::Roster;
use crate::space::{Hills, Obstacles};
use crate::stages::{self, Scratch};
use crate::{
    Body, Command, Event, Guard, Id, Nation, Passage, Setup, Site, Stance, State, Structure,
    TeamId, Unit, limits,
};

/// A battle in progress.
///
/// Only its [`State`] persists. The rest is worked out from that and the setup, so a restored
/// battle goes on exactly as the one that kept running.
#[derive(Clone, Debug)]
pub struct Battle {
    pub(crate) setup: Setup,
    pub(crate) state: State,
    pub(crate) roster: Roster,
    pub(crate) obstacles: Obstacles,
    pub(crate) hills: Hills,
    pub(crate) scratch: Scratch,
}

#[derive(Serialize)]
struct GroupOutcome {
    alive: u32,
    damage_taken: u64,
}

impl Game for Battle {
    const NAME: &'static str = "battle";
    const RULES_VERSION: u32 = 2;
    const PACE: Pace = Pace::TicksPerSecond(TICKS_PER_SECOND);

    type Setup = Setup;
    type Command = Command;
    type Event = Event;
    type State = State;

    fn new(setup: &Setup) -> Result<Self, GameError> {
        let roster = Roster::new(setup, &limits::check_setup(setup)?);
        let state = first_state(setup, &roster);
        let mut battle = Self::assemble(setup, roster, state)?;
        battle.scratch.prepare(&battle.obstacles);
        Ok(battle)
    }

    fn restore(setup: &Setup, state: State) -> Result<Self, GameError> {
        let roster = Roster::new(setup, &limits::check_setup(setup)?);
        limits::check_rows(setup, &state)?;
        Self::assemble(setup, roster, state)
    }

    /// Keeps all that follows from the setup and the structures. A state that is refused changes
    /// nothing.
    fn rewind(&mut self, setup: &Setup, state: State) -> Result<(), GameError> {
        if *setup != self.setup {
            return Self::restore(setup, state).map(|restored| *self = restored);
        }
        limits::check_rows(setup, &state)?;
        let present = self.replace_state(state);
        self.check_state().inspect_err(|_| _ = self.replace_state(present))?;
        self.roster.catch_up(&self.state);
        self.scratch.forget();
        Ok(())
    }

    fn step(&mut self, commands: &[Command], step: &mut Step<'_, Self>) {
        stages::run(self, commands, step);
    }

    fn state(&self) -> impl Borrow<State> {
        &self.state
    }

    fn is_over(&self) -> bool {
        self.roster.contenders > 1 && self.teams_left().nth(1).is_none()
    }

    fn outcome(&self) -> Option<Outcome> {
        let mut alive = vec![0; self.setup.groups.len()];
        for (index, group) in self.setup.memberships().enumerate() {
            if let Some(group) = group.filter(|_| self.is_alive(Id::at(index))) {
                alive[group.index()] += 1;
            }
        }
        let tallies = alive.into_iter().zip(&self.state.damage_taken);
        let tallies = tallies.map(|(alive, &damage_taken)| GroupOutcome { alive, damage_taken });
        let groups: BTreeMap<_, _> = self.setup.groups.iter().zip(tallies).collect();
        let winner = self.teams_left().next().filter(|_| self.is_over());
        let name = winner.map(|team| self.setup.teams[team.index()].clone());
        let survivors = winner.map_or(0, |team| self.roster.troops[team.index()]);
        Some(Outcome::new(name, survivors).with("groups", groups))
    }
}

fn first_state(setup: &Setup, roster: &Roster) -> State {
    let health = |id: Id| roster.profiles[id].stats.health;
    let units = setup.units.iter().enumerate().map(|(index, placed)| {
        let id = Id::at(index);
        let mut unit = Unit::new(id, placed.kind, health(id), placed.at, placed.facing);
        // The undead are leashed to where they rose, until an order frees them.
        if placed.owner.is_some_and(|owner| setup.owners[owner.index()].nation == Nation::Undead) {
            unit.stance = Stance::Guard(Guard {
                post: placed.at,
                offset: Vec2::ZERO,
                ward: None,
                centre: None,
            });
        }
        unit
    });
    let structures = setup.structures.iter().enumerate().map(|(index, placed)| Structure {
        id: setup.structure_id(index),
        health: health(setup.structure_id(index)),
        wound: 0,
        passage: if placed.site.starts_open() { Passage::Open } else { Passage::Closed },
        target: None,
        cooldown: Ticks::ZERO,
    });
    State {
        tick: Ticks::ZERO,
        rng: Rng::new(setup.seed),
        units: units.collect(),
        structures: structures.collect(),
        damage_taken: vec![0; setup.groups.len()],
        next_army: 0,
        search: None,
    }
}

impl Battle {
    fn assemble(setup: &Setup, roster: Roster, state: State) -> Result<Self, GameError> {
        let sites = setup.structures.iter().map(|placed| placed.site);
        let blocking = state.structures.iter().map(Structure::blocks);
        let obstacles = Obstacles::new(setup.map, sites.zip(blocking))
            .map_err(|pile| format!("structures[{}]: {pile}", pile.structure))?;
        let (hills, scratch) = (Hills::new(setup.map, &setup.hills), Scratch::new(setup));
        let mut battle = Self { setup: setup.clone(), state, roster, obstacles, hills, scratch };
        battle.check_state()?;
        battle.roster.catch_up(&battle.state);
        Ok(battle)
    }

    /// Takes a state that has the right rows, with its structures, and gives the old one.
    fn replace_state(&mut self, state: State) -> State {
        for (index, structure) in state.structures.iter().enumerate() {
            if self.obstacles.blocks(index) != structure.blocks() {
                self.obstacles.set_blocking(index, structure.blocks());
            }
        }
        std::mem::replace(&mut self.state, state)
    }

    fn teams_left(&self) -> impl Iterator<Item = TeamId> {
        let teams = self.roster.troops.iter().enumerate();
        teams.filter(|(_, troops)| **troops > 0).map(|(index, _)| TeamId::at(index))
    }

    #[inline]
    pub(crate) fn emit(&mut self, event: Event) {
        self.scratch.events.push(event);
    }

    /// How many events of the step under way, after its commands, are yet to be handed over.
    pub(crate) fn waiting_events(&self) -> usize {
        self.scratch.events.len()
    }

    /// The ids of all units, dead or alive, without holding on to the battle.
    pub(crate) fn unit_ids(&self) -> impl Iterator<Item = Id> + use<> {
        (0..self.state.units.len()).map(Id::at)
    }

    /// The row of the lists of structures for `id`, unless it is a unit's.
    #[inline]
    pub(crate) fn structure_index(&self, id: Id) -> Option<usize> {
        id.index().checked_sub(self.state.units.len())
    }

    pub(crate) fn structure_mut(&mut self, id: Id) -> &mut Structure {
        &mut self.state.structures[id.index() - self.state.units.len()]
    }

    #[inline]
    pub(crate) fn site(&self, id: Id) -> Option<Site> {
        self.structure_index(id).map(|index| self.setup.structures[index].site)
    }

    #[inline(always)]
    pub(crate) fn centre(&self, id: Id) -> Vec2 {
        match self.unit(id) {
            Some(unit) => unit.position,
            None => self.setup.structures[id.index() - self.state.units.len()].site.centre(),
        }
    }

    #[inline]
    pub(crate) fn body_of(&self, id: Id) -> Body {
        let Unit { position, facing, .. } = self.state.units[id];
        Body { centre: position, facing, shape: self.roster.profiles[id].shape }
    }
}
