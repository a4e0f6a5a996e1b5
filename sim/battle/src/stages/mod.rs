//! One step of a battle. The order of its stages is part of the rules: each sees what the ones
//! before it did.

mod attacks;
mod auto_engagement;
mod charges;
mod cohesion;
mod combat_state;
mod commands;
mod commitment;
mod context;
mod crowd;
mod duties;
mod elephants;
mod formation_contacts;
mod gates;
mod healing;
mod hit_feedback;
mod movement;
mod reach_memo;
mod routing;
mod siege;
mod threat_alerts;
mod validation;
mod wildlife;

use reenact::Step;
use reenact_math::Ticks;

use crate::rules::Call;
use crate::space::{Grid, Obstacles};
use crate::{Battle, Command, Damage, Event, Id, Setup};

macro_rules! stages {
    ($($name:literal => $stage:path,)*) => {
        /// The stages of a step, in order, as it marks them.
        pub const STAGES: &[&str] = &["commands", $($name),*];

        pub(crate) fn run(battle: &mut Battle, orders: &[Command], step: &mut Step<'_, Battle>) {
            battle.state.tick = battle.state.tick.saturating_add(Ticks(1));
            commands::run(battle, orders, step);
            step.mark("commands", battle);
            $(
                $stage(battle);
                step.mark($name, battle);
            )*
            step.events().append(&mut battle.scratch.events);
        }
    };
}

stages! {
    "gates" => gates::run,
    "wildlife" => wildlife::run,
    "duties" => duties::run,
    "routing" => routing::run,
    "movement" => movement::run,
    "cohesion" => cohesion::run,
    "context" => context::run,
    "commitment" => commitment::run,
    "hit_feedback" => hit_feedback::run,
    "combat_state" => combat_state::run,
    "attacks" => attacks::run,
    "formation_contacts" => formation_contacts::run,
    "siege" => siege::run,
    "elephants" => elephants::run,
    "charges" => charges::run,
    "healing" => healing::run,
    "auto_engagement" => auto_engagement::run,
    "threat_alerts" => threat_alerts::run,
    "commitment_refresh" => commitment::run,
}

/// Working memory. A fresh one gives the same results as a used one, so none of it is state.
#[derive(Clone, Debug)]
pub(crate) struct Scratch {
    /// The query context: where the living units are, once they have moved.
    pub context: Grid,
    crowd: crowd::Crowd,
    routing: routing::Routing,
    reach_memo: reach_memo::ReachMemo,
    /// Victim and attacker of each first melee contact that makes no lock, until it is answered.
    pub contacts: Vec<(Id, Id)>,
    /// Hits dealt and not yet landed.
    pub hits: Vec<Damage>,
    /// Alerts raised and not yet heard.
    pub calls: Vec<Call>,
    /// Whether every target is known to be legal. Only a death or a wolf's calming ends that.
    pub are_targets_judged: bool,
    pub events: Vec<Event>,
}

impl Scratch {
    pub fn new(setup: &Setup) -> Self {
        let grid = Grid::new(setup.map, setup.units.len());
        Self {
            context: grid.clone(),
            crowd: crowd::Crowd::new(grid),
            routing: routing::Routing::new(setup.units.len()),
            reach_memo: reach_memo::ReachMemo::new(setup.units.len()),
            contacts: Vec::new(),
            hits: Vec::new(),
            calls: Vec::new(),
            are_targets_judged: false,
            events: Vec::new(),
        }
    }

    /// Works out now all that would otherwise slow down the first tick to need it.
    pub fn prepare(&mut self, obstacles: &Obstacles) {
        obstacles.prepare();
        self.routing.prepare(obstacles);
    }

    /// Forgets what held only for the state that a rewind has replaced.
    pub fn forget(&mut self) {
        // Every field is named, so that a new one cannot be overlooked. An answer in the memo
        // stays true, since it is stored with all that it depends on.
        let Self {
            context,
            crowd: _,
            routing,
            reach_memo: _,
            contacts,
            hits,
            calls,
            are_targets_judged,
            events,
        } = self;
        // This also makes the crowd look for its pairs again, which leave out the dead.
        context.reset();
        routing.forget();
        contacts.clear();
        hits.clear();
        calls.clear();
        *are_targets_judged = false;
        events.clear();
    }
}
