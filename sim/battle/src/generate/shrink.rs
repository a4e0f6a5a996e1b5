//! Smaller versions of a case. Its parts are its units, structures, hills and overrides, in that
//! order, so the first two are numbered as their ids are.

use std::ops::Range;

use reenact::Case;

use crate::{Battle, Id, Order, Setup};

pub(super) fn part_count(setup: &Setup) -> usize {
    setup.units.len() + setup.structures.len() + setup.hills.len() + setup.overrides.len()
}

/// Removes the rows that are among `parts`, if the first is part number `first`, and counts past them.
fn remove<T>(rows: &mut Vec<T>, first: &mut usize, parts: &Range<usize>) {
    rows.retain(|_| {
        *first += 1;
        !parts.contains(&(*first - 1))
    });
}

pub(super) fn remove_parts(case: &mut Case<Battle>, parts: &Range<usize>) {
    let (setup, mut count) = (&mut case.setup, 0);
    remove(&mut setup.units, &mut count, parts);
    remove(&mut setup.structures, &mut count, parts);
    let gone = parts.start.min(count)..parts.end.min(count);
    remove(&mut setup.hills, &mut count, parts);
    remove(&mut setup.overrides, &mut count, parts);

    let survives = |id: &mut Id| {
        let survives = !gone.contains(&id.index());
        if id.index() >= gone.end {
            id.0 -= gone.len() as u32;
        }
        survives
    };
    case.commands.retain_mut(|(_, command)| {
        let (units, object) = ids_of(&mut command.order);
        units.into_iter().for_each(|units| units.retain_mut(survives));
        object.is_none_or(survives)
    });
}

/// Whom an order is for, and what it is about.
fn ids_of(order: &mut Order) -> (Option<&mut Vec<Id>>, Option<&mut Id>) {
    match order {
        Order::Attack { units, target, .. } | Order::Charge { units, target } => {
            (Some(units), Some(target))
        }
        Order::Guard { units, target, .. } => (Some(units), target.as_mut()),
        Order::SetGate { gate, .. } => (None, Some(gate)),
        Order::Move { units, .. }
        | Order::AttackMove { units, .. }
        | Order::Stop { units }
        | Order::Hold { units }
        | Order::Patrol { units, .. }
        | Order::Run { units, .. }
        | Order::DefensiveLayout { units, .. }
        | Order::Formation { units, .. } => (Some(units), None),
    }
}

/// The order for fewer units, and a plainer order for the same ones.
pub(super) fn simpler_orders(order: &Order) -> Vec<Order> {
    let (all, units) = (order.units(), order.units().to_vec());
    let without = |range: Range<usize>| {
        let mut fewer = order.clone();
        ids_of(&mut fewer).0.into_iter().for_each(|units| drop(units.drain(range.clone())));
        fewer
    };
    // A large selection is halved first, so that its versions stay few.
    let size = if all.len() > 16 { all.len().div_ceil(2) } else { 1 };
    let starts = (0..all.len()).step_by(size).filter(|_| all.len() > 1);
    let fewer = starts.map(|start| without(start..all.len().min(start + size)));
    let plainer = match *order {
        Order::Charge { target, .. } => Some(Order::Attack { units, target, chase: true }),
        Order::Patrol { to, .. } => Some(Order::AttackMove { units, to }),
        Order::AttackMove { to, .. }
        | Order::Formation { to, .. }
        | Order::Guard { at: Some(to), .. } => Some(Order::Move { units, to }),
        _ => None,
    };
    fewer.chain(plainer).collect()
}
