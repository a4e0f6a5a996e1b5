//! What each stage owes: from the state before it, what every unit must be after it.
//!
//! A contract edits a copy of a unit's row as the rule book says, and the copy is compared with
//! the real row. So a rule is broken as much by what does not happen as by what does. Where
//! rounding could tip an answer, the contract gives `None`, and that unit goes unjudged for a stage.

mod alerts;
mod answers;
mod attacks;
mod bodies;
mod chases;
mod choices;
mod damage;
mod duties;
mod orders;
mod refusals;
mod routes;
mod rows;
mod specials;
mod stage;
mod telling;
mod walks;
mod weapons;

use std::collections::BTreeMap;

use self::stage::{Notes, Stage};
use super::scene::Scene;
use super::{Report, Tick};
use crate::{Battle, State};

pub(super) const ORDERS: &str = "orders-are-carried-out";
pub(super) const GUARDS: &str = "guards-keep-their-post";
pub(super) const ROUTES: &str = "routes-are-found";
pub(super) const WALKS: &str = "walkers-keep-pace-and-give-way";
pub(super) const REACH: &str = "reach-decides-weapon-and-lock";
pub(super) const TIMING: &str = "weapons-keep-their-time";
pub(super) const DAMAGE: &str = "damage-follows-the-tables";
pub(super) const CHASES: &str = "chases-follow-the-policy";
pub(super) const CHOICES: &str = "free-units-pick-the-nearest";
pub(super) const ANSWERS: &str = "attacks-are-answered";
pub(super) const ALERTS: &str = "alerts-recruit-the-free";
pub(super) const CHARGES: &str = "charges-strike-home";
pub(super) const ELEPHANTS: &str = "elephants-charge-trample-and-panic";
pub(super) const HEALING: &str = "healers-tend-their-allies";
pub(super) const TELLING: &str = "events-tell-the-state";

/// A battle of more units and structures than this is held to the contracts on one tick of each
/// period, which shares no factor with those of the rules.
const SMALL: usize = 100;
const PERIOD: u32 = 37;
/// The rules see only so much of a pile. With this many in a square of 4 m, no search is judged.
const PILE: usize = 32;

pub(super) fn is_small(state: &State) -> bool {
    state.units.len() + state.structures.len() <= SMALL
}

/// The state after each stage of a tick that is judged, with how many events were waiting then.
#[derive(Default)]
pub(super) struct Snapshots {
    taken: Vec<(State, usize)>,
    count: usize,
}

impl Snapshots {
    pub fn take(&mut self, game: &Battle) {
        let state = game.state();
        if !is_small(state) && !state.tick.0.is_multiple_of(PERIOD) {
            return;
        }
        match self.taken.get_mut(self.count) {
            Some((old, events)) => {
                old.clone_from(state);
                *events = game.waiting_events();
            }
            None => self.taken.push((state.clone(), game.waiting_events())),
        }
        self.count += 1;
    }

    pub fn check(&mut self, tick: &Tick<'_>, stages: &[&'static str], report: &mut Report<'_>) {
        let taken = &self.taken[..std::mem::take(&mut self.count)];
        let Some(&(_, waiting)) = taken.last() else { return };
        let (notes, is_piled) = (Notes::default(), is_piled(tick.moved));
        let (mut old, mut first, mut calls, mut contacts) =
            (tick.before, 0, Vec::new(), Vec::new());
        for (&name, (state, events)) in stages.iter().zip(taken) {
            let new = Scene { state, ..if name == "movement" { tick.moved } else { old } };
            let end = tick.events.len() - waiting + events;
            let stage =
                Stage::new((name, tick, &notes), [old, new], &tick.events[first..end], is_piled);
            match name {
                "commands" => stage.check_commands(tick.commands),
                "gates" => stage.check_gates(),
                "wildlife" => stage.check_wolves(),
                "duties" => stage.check_duties(),
                "routing" => stage.check_routes(),
                "movement" => stage.check_walks(),
                "cohesion" => stage.check_armies(),
                "commitment" | "commitment_refresh" => stage.check_commitments(),
                "hit_feedback" => stage.check_timers(),
                "combat_state" => contacts = stage.check_weapons(),
                "attacks" => stage.check_attacks(std::mem::take(&mut contacts), &mut calls),
                "formation_contacts" => stage.check_fronts(),
                "siege" => stage.check_siege(&mut calls),
                "elephants" => stage.check_elephants(&mut calls),
                "charges" => stage.check_charges(&mut calls),
                "healing" => stage.check_healing(),
                "auto_engagement" => stage.check_looks(&mut calls),
                "threat_alerts" => stage.check_alerts(&calls),
                _ => {}
            }
            (old, first) = (new, end);
        }
        notes.hand_over(report);
        telling::check(tick, report);
    }
}

fn is_piled(scene: Scene<'_>) -> bool {
    let mut counts = BTreeMap::new();
    scene.state.units.len() > PILE
        && scene.living().any(|unit| {
            let square = (unit.position.x.0 >> 12, unit.position.y.0 >> 12);
            *counts.entry(square).and_modify(|count| *count += 1).or_insert(1) > PILE
        })
}
