//! Follows a tick through its commands and events, so that each event is judged by how things
//! stood when it happened.

use reenact_math::Ticks;

use super::Tick;
use super::scene::Scene;
use crate::{Event, How, Id, Order, Reason, Special, State, Task};

const MILLION: u64 = 1_000_000;

/// A target, as the events tell it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Held {
    pub id: Id,
    pub since: u32,
    pub by_order: bool,
    /// Whether a swing at it is under way, and will not end in this tick.
    pub swinging: bool,
}

pub(super) struct Ledger {
    /// Positions as they are after `movement`; health and tempers as of the present event.
    pub now: State,
    /// For each unit and structure.
    pub held: Vec<Option<Held>>,
    /// What each unit was last ordered onto, unless a later order ended that.
    pub orders: Vec<Option<Id>>,
}

pub(super) fn is_order(reason: Reason) -> bool {
    matches!(reason, Reason::Order | Reason::OrderResumed)
}

/// Whether two events that follow each other are hits of one stage, which land together.
pub(super) fn land_together(one: &Event, next: &Event) -> bool {
    // Every missile is announced first, which parts the siege's hits from the attacks'.
    let stage = |how| (how == How::Trample, matches!(how, How::Charge | How::BracedSpears));
    matches!((one, next), (Event::Damage(a), Event::Damage(b)) if stage(a.how) == stage(b.how))
}

impl Ledger {
    /// Takes the state that checking starts from on trust.
    pub fn new(state: &State) -> Self {
        let plain = |id| Held { id, since: 0, by_order: false, swinging: false };
        let units = state.units.iter().map(|unit| {
            let (it, by_order) = unit.target.map(|it| (it, is_order(it.reason)))?;
            Some(Held { since: it.since.min(state.tick).0, by_order, ..plain(it.id) })
        });
        let towers = state.structures.iter().map(|it| it.target.map(plain));
        let orders = state.units.iter().map(|unit| match unit.task {
            Some(Task::Attack { target, .. }) => Some(target),
            _ => unit.target.filter(|it| is_order(it.reason)).map(|it| it.id),
        });
        Self { now: state.clone(), held: units.chain(towers).collect(), orders: orders.collect() }
    }

    pub fn scene<'a>(&'a self, tick: &Tick<'a>) -> Scene<'a> {
        Scene { state: &self.now, ..tick.moved }
    }

    pub fn is_ordered_onto(&self, id: Id, target: Id) -> bool {
        self.orders.get(id.index()) == Some(&Some(target))
    }

    pub fn begin(&mut self, tick: &Tick<'_>) {
        self.now.clone_from(tick.moved.state);
        for (now, old) in self.now.structures.iter_mut().zip(&tick.before.state.structures) {
            (now.health, now.wound) = (old.health, old.wound);
        }
        for (index, old) in tick.before.state.units.iter().enumerate() {
            (self.now.units[index].health, self.now.units[index].wound) = (old.health, old.wound);
            if let Some(held) = &mut self.held[index] {
                held.swinging = old.swing > Ticks(1);
            }
        }
        for (command, id) in tick.obeying() {
            let Some(order) = self.orders.get_mut(id.index()) else { continue };
            match command.order {
                Order::Attack { target, .. } | Order::Charge { target, .. } => {
                    *order = Some(target);
                }
                // Holding does not interrupt a fight that is within reach.
                Order::Hold { .. } if tick.commanded.target(id) == *order => {}
                Order::Run { .. } | Order::DefensiveLayout { .. } => {}
                _ => *order = None,
            }
        }
    }

    fn vitals(&mut self, id: Id) -> (&mut u32, &mut u32) {
        match id.index().checked_sub(self.now.units.len()) {
            Some(index) => {
                let structure = &mut self.now.structures[index];
                (&mut structure.health, &mut structure.wound)
            }
            None => {
                let unit = &mut self.now.units[id];
                (&mut unit.health, &mut unit.wound)
            }
        }
    }

    /// Takes an event in, and gives the health that it must have cost.
    pub fn apply(&mut self, tick: u32, event: &Event) -> u32 {
        match *event {
            Event::Damage(hit) => {
                let (health, wound) = self.vitals(hit.target);
                let total = u64::from(*wound) + hit.exact_millionths;
                let lost = (total / MILLION).min((*health).into()) as u32;
                *health -= lost;
                *wound = if *health == 0 { 0 } else { (total % MILLION) as u32 };
                return lost;
            }
            Event::Healed { unit, amount, .. } => *self.vitals(unit).0 += amount,
            Event::TargetChanged { unit, to, reason, .. } => {
                let (held, by_order) = (&mut self.held[unit.index()], is_order(reason));
                let fresh = Held { id: to, since: tick, by_order, swinging: false };
                *held = Some(Held { by_order, ..held.filter(|it| it.id == to).unwrap_or(fresh) });
            }
            Event::TargetDropped { unit: id, .. } | Event::Died { id, .. } => {
                self.held[id.index()] = None;
            }
            Event::Roused { unit } => {
                self.now.units[unit].special = Special::Wolf { hostile: Ticks(1) };
            }
            _ => {}
        }
        0
    }
}
