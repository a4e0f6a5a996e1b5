//! Spreads an army's attacks evenly over its enemies.

use reenact_math::{Angle, Length, Vec2};

use super::View;
use crate::space::mean;
use crate::{Id, Kind, Order, Task};

/// How much farther a unit walks to avoid sharing an enemy with one more friend.
const CROWDING: i64 = 6000;
/// An enemy this far behind an army's middle is on another front.
const REAR: i64 = 100_000;

/// Orders for the armed units that have neither an order nor a melee on their hands.
pub(super) fn orders(view: View<'_>, charges: bool) -> Vec<Order> {
    let battle = view.battle;
    let mut own = view.own_units();
    own.retain(|&id| battle.kind(id).is_some_and(Kind::is_armed));
    let needs_order =
        |id: Id| battle.unit(id).is_some_and(|it| it.task.is_none() && !it.is_locked());
    let (mut idle, busy): (Vec<Id>, Vec<Id>) = own.iter().partition(|&&id| needs_order(id));
    let mut enemies = if idle.is_empty() { Vec::new() } else { view.enemies() };
    if enemies.is_empty() {
        return Vec::new();
    }
    let middle = |ids: &[Id]| mean(ids.iter().map(|&id| battle.centre(id)));
    let centre = middle(&own);
    let ahead = Angle::of(middle(&enemies) - centre).vector(Length::metres(1));
    let across = |id: Id| ahead.cross(battle.centre(id)) / 1000;
    idle.sort_by_cached_key(|&id| (across(id), id));
    enemies.sort_by_cached_key(|&id| (across(id), id));

    let one_front = enemies.iter().all(|&id| ahead.dot(battle.centre(id) - centre) / 1000 > -REAR);
    let targets: Vec<Id> = if one_front && busy.is_empty() && idle.len() * 2 > enemies.len() {
        // Line meets line: each takes the enemy as far along the other front as it is along its own.
        let opposite = |nth: u64| (2 * nth + 1) * enemies.len() as u64 / (2 * idle.len() as u64);
        (0..idle.len() as u64).map(|nth| enemies[opposite(nth) as usize]).collect()
    } else {
        let mut attackers = vec![0; battle.state().units.len()];
        for unit in busy.iter().filter_map(|&id| battle.unit(id)) {
            if let Some(Task::Attack { target, .. }) = unit.task
                && let Some(count) = attackers.get_mut(target.index())
            {
                *count += 1;
            }
        }
        let line: Vec<_> = enemies.iter().map(|&id| (across(id), battle.centre(id), id)).collect();
        let choose = |&id: &Id| {
            let target = least_crowded(&line, across(id), battle.centre(id), &attackers);
            attackers[target.index()] += 1;
            target
        };
        idle.iter().map(choose).collect()
    };
    let order = |(id, target)| {
        let charge = Order::Charge { units: vec![id], target };
        let can_charge = charges && !view.able(charge.clone()).is_empty();
        if can_charge { charge } else { Order::Attack { units: vec![id], target, chase: true } }
    };
    idle.into_iter().zip(targets).map(order).collect()
}

/// Searches outward along the enemy's `line`, until nobody farther along it can be better.
fn least_crowded(line: &[(i64, Vec2, Id)], across: i64, from: Vec2, attackers: &[i64]) -> Id {
    let (before, after) = line.split_at(line.partition_point(|enemy| enemy.0 < across));
    let mut best = (i64::MAX, line[0].2);
    let mut is_worth_going_on = |&(along, at, id): &(i64, Vec2, Id)| {
        best = best.min((i64::from(from.distance(at).0) + CROWDING * attackers[id.index()], id));
        (along - across).abs() < best.0
    };
    after.iter().all(&mut is_worth_going_on);
    before.iter().rev().all(&mut is_worth_going_on);
    best.1
}
