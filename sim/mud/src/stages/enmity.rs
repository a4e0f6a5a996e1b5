//! Who fights whom.

use crate::{Being, BeingId, Event, Mud};

/// Makes `enemy` the one that `who` strikes at.
pub(super) fn engage(mud: &mut Mud, who: BeingId, enemy: BeingId, events: &mut Vec<Event>) {
    mud.state[who].enemy = Some(enemy);
    remember(&mut mud.state[who], enemy);
    provoke(mud, enemy, who, events);
}

/// Tells `who` that `attacker` is at it. The living fight back, unless they are busy.
pub(super) fn provoke(mud: &mut Mud, who: BeingId, attacker: BeingId, events: &mut Vec<Event>) {
    if mud.is_object(who) {
        return;
    }
    let being = &mut mud.state[who];
    remember(being, attacker);
    if being.enemy.is_none() {
        being.enemy = Some(attacker);
        events.push(Event::FoughtBack { who, enemy: attacker });
    }
}

/// The oldest grudge of `who` that can be fought here and now.
pub(super) fn foe_in_sight(mud: &Mud, who: BeingId) -> Option<BeingId> {
    let being = &mud.state[who];
    being.grudges.iter().copied().find(|&foe| being.can_fight(&mud.state[foe]))
}

/// Drops an enemy that cannot be fought, turns to another, and gives the one that is left.
pub(super) fn review(mud: &mut Mud, who: BeingId, events: &mut Vec<Event>) -> Option<BeingId> {
    let enemy = mud.state[who].enemy?;
    // With no grudge left, the enemy has died since the last round, even if it lives again.
    let being = &mud.state[who];
    if being.can_fight(&mud.state[enemy]) && being.grudges.contains(&enemy) {
        return Some(enemy);
    }
    events.push(Event::EnemyGone { who, enemy });
    mud.state[who].enemy = None;
    let enemy = foe_in_sight(mud, who)?;
    events.push(Event::Switched { who, enemy });
    engage(mud, who, enemy, events);
    Some(enemy)
}

fn remember(being: &mut Being, foe: BeingId) {
    if !being.grudges.contains(&foe) {
        being.grudges.push(foe);
    }
}
