//! Health changes only by events, the dead do nothing, and a refused command changes nothing.

use super::ledger::Ledger;
use super::{CAUSES, Report, Tick};
use crate::figures::HEALING;
use crate::{Alert, Event, Id, Order, Refusal, Unit};

pub(super) const SITUATIONS: &[&str] = &[
    "fraction of a point carried",
    "more damage than health",
    "healed",
    "died with a target",
    "order to the dead",
    "every command refused",
    "unit left out of an order",
];

/// Only the units and gates of accepted commands may differ after the `commands` stage.
pub(super) fn check_commands(tick: &Tick<'_>, report: &mut Report<'_>) {
    if tick.commands.is_empty() {
        return;
    }
    let (old, new) = (tick.before.state, tick.commanded.state);
    let orders = || tick.agenda.obeyed.iter().map(|(command, _)| &command.order);
    let gates = orders().filter_map(|order| match *order {
        Order::SetGate { gate, .. } => Some(gate),
        _ => None,
    });
    let mut named = vec![false; tick.after.cast.roles.len()];
    for id in gates.clone().chain(tick.obeying().map(|(_, id)| id)) {
        named.get_mut(id.index()).into_iter().for_each(|named| *named = true);
    }
    // A gate that opens makes every walker look for its route again.
    let has_gates = gates.count() > 0;
    let is_same = |old: &Unit, new: &Unit| {
        let mut expected = old.clone();
        if let (true, Some(expected), Some(new)) = (has_gates, &mut expected.motion, &new.motion) {
            expected.route = new.route;
        }
        expected == *new
    };
    let units = old.units.iter().zip(&new.units).map(|(old, new)| is_same(old, new));
    let structures = old.structures.iter().zip(&new.structures).map(|(old, new)| old == new);
    for (id, is_same) in tick.after.ids().zip(units.chain(structures)) {
        if !is_same && !named[id.index()] {
            let message = format!("a command changes {}, which obeyed none", tick.after.name(id));
            report.broken(CAUSES, &[id], message);
        }
    }
    let armies = orders().filter(|order| matches!(order, Order::Formation { .. })).count();
    let next_army = old.next_army.wrapping_add(armies as u32);
    if (&old.rng, &old.damage_taken, next_army) != (&new.rng, &new.damage_taken, new.next_army) {
        report.broken(CAUSES, &[], "a command changes the dice or the tallies".to_owned());
    }
    report.reached_if(tick.agenda.obeyed.is_empty(), "every command refused");
}

/// Whoever acts in an event is alive at that moment.
pub(super) fn check_actor(
    tick: &Tick<'_>,
    ledger: &Ledger,
    event: &Event,
    report: &mut Report<'_>,
) {
    let now = ledger.scene(tick);
    let (actor, deed) = match *event {
        Event::Refused { reason, .. } | Event::LeftOut { reason, .. } => {
            report.reached_if(matches!(event, Event::LeftOut { .. }), "unit left out of an order");
            return report.reached_if(reason == Refusal::Dead, "order to the dead");
        }
        Event::Died { id, .. } => {
            return report.reached_if(ledger.held[id.index()].is_some(), "died with a target");
        }
        Event::Healed { healer, unit, amount } => {
            check_healing(tick, ledger, (healer, unit), amount, report);
            (healer, "heals")
        }
        Event::Damage(hit) => (hit.attacker, "hits"),
        Event::Projectile { attacker, .. } => (attacker, "shoots"),
        Event::GateChanged { gate, .. } => (gate, "opens or closes"),
        // A killing hit raises an alert too.
        Event::Alert { unit, alert: Alert::UnderAttack, .. } if tick.before.health(unit) > 0 => {
            return;
        }
        Event::Alert { unit, .. } => (unit, "calls for help"),
        Event::TargetChanged { unit, .. }
        | Event::TargetDropped { unit, .. }
        | Event::SwitchHeldBack { unit, .. } => (unit, "minds a target"),
        Event::MoveEnded { unit, .. }
        | Event::ChaseIssued { unit, .. }
        | Event::LayoutChanged { unit, .. } => (unit, "moves"),
        Event::ModeChanged { unit, .. }
        | Event::Locked { unit, .. }
        | Event::Unlocked { unit, .. }
        | Event::ContactMade { unit, .. }
        | Event::ContactLost { unit }
        | Event::ChargeStarted { unit, .. }
        | Event::ChargeEnded { unit, .. } => (unit, "fights"),
        Event::Panicked { unit } | Event::Roused { unit } | Event::Calmed { unit } => {
            (unit, "changes its temper")
        }
    };
    if now.health(actor) == 0 {
        report.broken(CAUSES, &[actor], format!("{} is dead, and yet {deed}", now.name(actor)));
    }
}

fn check_healing(
    tick: &Tick<'_>,
    ledger: &Ledger,
    (healer, id): (Id, Id),
    amount: u32,
    report: &mut Report<'_>,
) {
    let now = ledger.scene(tick);
    let (health, role) = (now.health(id), now.role(id));
    if health == 0 || amount > HEALING || health + amount > role.stats.health {
        let [own, theirs] = [healer, id].map(|id| now.name(id));
        let message = format!("{own} gives {amount} health to {theirs}, which has {health}");
        report.broken(CAUSES, &[healer, id], message);
    }
    report.reached("healed");
}

pub(super) fn check_amount(tick: &Tick<'_>, event: &Event, lost: u32, report: &mut Report<'_>) {
    let Event::Damage(hit) = event else { return };
    report.reached_if(hit.exact_millionths % 1_000_000 > 0, "fraction of a point carried");
    report.reached_if(hit.exact_millionths / 1_000_000 > lost.into(), "more damage than health");
    if hit.amount != lost {
        let name = tick.after.name(hit.target);
        let message = format!("a hit takes {} from {name}, and should take {lost}", hit.amount);
        report.broken(CAUSES, &[hit.attacker, hit.target], message);
    }
}

pub(super) fn check_state(tick: &Tick<'_>, ledger: &Ledger, report: &mut Report<'_>) {
    let (scene, told) = (tick.after, ledger.scene(tick));
    for id in scene.ids() {
        let (health, due) = (scene.health(id), told.health(id));
        let was_alive = tick.before.health(id) > 0;
        let announced = tick.agenda.deaths.get(&id).copied().unwrap_or(0);
        let is_busy = |unit: &Unit| unit.motion.is_some() || unit.task.is_some();
        let fault = if health != due {
            format!("has {health} health, and its events leave it {due}")
        } else if scene.wound(id) != told.wound(id) {
            "carries another fraction of a point than its hits leave".to_owned()
        } else if announced != usize::from(was_alive && health == 0) {
            format!("has {health} health, and is reported dead {announced} times")
        } else if health == 0 && (scene.target(id).is_some() || scene.unit(id).is_some_and(is_busy))
        {
            "is dead, and yet busy".to_owned()
        } else if !was_alive && scene.unit(id) != tick.before.unit(id) {
            "is dead, and yet changes".to_owned()
        } else {
            continue;
        };
        report.broken(CAUSES, &[id], format!("{} {fault}", scene.name(id)));
    }
}
