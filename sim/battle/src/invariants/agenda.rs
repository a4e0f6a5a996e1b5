//! What a tick's commands and events say about each unit, gathered in one pass over them.

use std::collections::{BTreeMap, BTreeSet};

use super::scene::Scene;
use super::terms::{Doing, is_in_melee};
use crate::{Arrival, Command, Event, Id, Order, Reason, Unit};

#[derive(Default)]
pub(super) struct Agenda<'a> {
    /// The accepted commands, with the units that took part.
    pub obeyed: Vec<(&'a Command, Vec<Id>)>,
    /// Those units, sorted, each with the target that its command names.
    orders: Vec<(Id, Option<Id>)>,
    /// How often each is reported dead.
    pub deaths: BTreeMap<Id, usize>,
    /// Who panicked or calmed down.
    pub tempers: BTreeSet<Id>,
    /// How each unit's first walk to end did so.
    pub arrivals: BTreeMap<Id, Arrival>,
    /// For a unit that turns on an attacker: whether that had just made contact, and it was in no lock.
    pub first_contacts: BTreeMap<(Id, Id), bool>,
}

pub(super) fn target_of(order: &Order) -> Option<Id> {
    match *order {
        Order::Attack { target, .. } | Order::Charge { target, .. } => Some(target),
        _ => None,
    }
}

impl<'a> Agenda<'a> {
    /// `kept_locks` says of each unit whether it was still locked when the attacks began.
    pub fn new(
        commands: &'a [Command],
        events: &[Event],
        [before, moved]: [Scene<'_>; 2],
        kept_locks: &[bool],
    ) -> Self {
        let has_just_touched = |id, victim| {
            let is_on = |it: &Unit| is_in_melee(it) && it.target.is_some_and(|it| it.id == victim);
            moved.target(id) == Some(victim)
                && !moved.unit(id).is_some_and(is_on)
                && moved.in_contact(id, victim) != Some(false)
        };
        let mut agenda = Self::default();
        let (mut refused, mut left_out) = (BTreeSet::new(), BTreeSet::new());
        let (mut locks, mut met) = (BTreeMap::new(), BTreeSet::new());
        for (index, event) in events.iter().enumerate() {
            match *event {
                Event::Refused { command, .. } => _ = refused.insert(command),
                Event::LeftOut { command, unit, .. } => _ = left_out.insert((command, unit)),
                Event::Died { id, .. } => *agenda.deaths.entry(id).or_default() += 1,
                Event::Panicked { unit } | Event::Calmed { unit } => {
                    _ = agenda.tempers.insert(unit)
                }
                Event::MoveEnded { unit, arrival, .. } => {
                    agenda.arrivals.entry(unit).or_insert(arrival);
                }
                Event::Locked { unit, with } => {
                    locks.insert(unit, true);
                    met.insert((unit, with));
                }
                Event::Unlocked { unit, .. } => _ = locks.insert(unit, false),
                Event::TargetChanged { unit: id, to, reason: Reason::MeleeLock, .. } => {
                    let was_locked = before.unit(id).is_some_and(|unit| unit.has_lock());
                    let makes_no_lock = !before.role(id).brawls_with(before.role(to));
                    // A lock that lapsed in an earlier stage can also be the last event before it.
                    let could_end_a_lock = kept_locks.get(id.index()) != Some(&false)
                        || met.range((id, Id(0))..=(id, Id(u32::MAX))).next().is_some();
                    let is_first = (met.contains(&(to, id))
                        || (makes_no_lock && has_just_touched(to, id)))
                        && !locks.get(&id).copied().unwrap_or(was_locked)
                        && !(could_end_a_lock && has_just_unlocked(&events[..index], id));
                    agenda.first_contacts.entry((id, to)).or_insert(is_first);
                }
                _ => {}
            }
        }
        for (index, command) in (0..).zip(commands).filter(|it| !refused.contains(&it.0)) {
            let mut units = command.order.units().to_vec();
            units.retain(|&id| !left_out.contains(&(index, id)));
            agenda.orders.extend(units.iter().map(|&id| (id, target_of(&command.order))));
            agenda.obeyed.push((command, units));
        }
        agenda.orders.sort_unstable();
        agenda
    }

    pub fn has_order_for(&self, id: Id) -> bool {
        self.orders.binary_search_by_key(&id, |order| order.0).is_ok()
    }

    pub fn has_order_onto(&self, id: Id, target: Id) -> bool {
        self.orders.binary_search(&(id, Some(target))).is_ok()
    }
}

/// A switch of targets ends a lock itself, and that is no excuse for it.
fn has_just_unlocked(earlier: &[Event], id: Id) -> bool {
    let last = earlier.iter().rfind(|it| !matches!(it, Event::ContactLost { unit } if *unit == id));
    matches!(last, Some(&Event::Unlocked { unit, .. }) if unit == id)
}
