//! One blow: whether it lands, where, and what it does.

use reenact::scenario::same_name;
use reenact_math::{Rng, Ticks};

use super::enmity;
use crate::{BeingId, DamageType, Event, Means, Miss, Mud, Role, Status, Weapon};

struct Blow {
    who: BeingId,
    victim: BeingId,
    means: Means,
    penetration: u16,
    damage_type: DamageType,
}

/// Strikes with the attack at `index`.
pub(super) fn swing(
    mud: &mut Mud,
    who: BeingId,
    victim: BeingId,
    index: usize,
    events: &mut Vec<Event>,
) {
    let attack = &mud.anatomy(who).attacks[index];
    let aid = mud
        .tools(who)
        .find(|(_, tool)| attack.slot.is_some_and(|slot| tool.slots.contains(&slot)))
        .and_then(|(id, tool)| Some((id, tool.weapon?)));
    let bare = Weapon {
        to_hit: attack.to_hit,
        penetration: attack.penetration,
        damage_type: attack.damage_type,
        fail_percent: 0,
    };
    let Weapon { to_hit, penetration, damage_type, fail_percent } = aid.map_or(bare, |aid| aid.1);
    let means = Means::Attack { index: index as u8, weapon: aid.map(|aid| aid.0) };
    let chance = chance_to_hit(mud, who, victim, to_hit);
    let miss = if !mud.state[who].fumble.is_zero() {
        Some(Miss::Fumbled)
    } else if mud.state.rng.below(100) < fail_percent.into() {
        Some(Miss::Failed)
    } else {
        (mud.state.rng.range(0..=99) >= chance).then_some(Miss::Evaded)
    };
    // Even a miss tells the victim who is at it.
    enmity::provoke(mud, victim, who, events);
    match miss {
        Some(cause) => events.push(Event::Missed { who, victim, means, cause }),
        None => land(mud, &Blow { who, victim, means, penetration, damage_type }, events),
    }
}

/// Strikes with the spell or the special attack.
pub(super) fn unleash(
    mud: &mut Mud,
    who: BeingId,
    victim: BeingId,
    means: Means,
    events: &mut Vec<Event>,
) {
    enmity::provoke(mud, victim, who, events);
    let kind = mud.setup.kind(who);
    let power = if means == Means::Spell { &kind.spell } else { &kind.special };
    let power = power.as_ref().expect("only a kind with a power uses it");
    let penetration = power.penetration + mud.state.rng.below(u32::from(power.spread) + 1) as u16;
    let being = &mut mud.state[victim];
    being.delay = being.delay.max(power.delay_rounds);
    being.fumble = being.fumble.max(power.fumble_rounds);
    land(mud, &Blow { who, victim, means, penetration, damage_type: power.damage_type }, events);
}

/// In percent; past 0 and 100 it is a certainty.
fn chance_to_hit(mud: &Mud, who: BeingId, victim: BeingId, to_hit: u16) -> i32 {
    if mud.is_object(victim) {
        return 100;
    }
    let agility = |id| {
        let burden: i32 = mud.tools(id).map(|(_, tool)| i32::from(tool.weight)).sum();
        i32::from(mud.setup.kind(id).dexterity) - burden / 2
    };
    let size = |id| i32::from(mud.setup.kind(id).size);
    50 + i32::from(to_hit) + agility(who) - agility(victim) + (size(victim) - size(who)) / 10
}

fn land(mud: &mut Mud, blow: &Blow, events: &mut Vec<Event>) {
    let &Blow { who, victim, means, penetration, damage_type } = blow;
    let roll = mud.state.rng.below(100);
    let location = mud.anatomy(victim).location_at(roll);
    let class = armour_class(mud, victim, location, damage_type);
    let force = upper_half(&mut mud.state.rng, penetration);
    let absorbed = upper_half(&mut mud.state.rng, class).min(force);
    let being = &mut mud.state[victim];
    let damage = (force - absorbed).min(being.health);
    let hurt_percent = (u32::from(damage) * 100).div_ceil(being.health.into()) as u8;
    being.health -= damage;
    let location = location as u8;
    events.push(Event::Hit {
        who,
        victim,
        means,
        damage_type,
        location,
        absorbed,
        damage,
        hurt_percent,
    });
    if being.health == 0 {
        die(mud, victim, events);
        events.push(Event::YouKilled { who, victim });
    }
}

fn armour_class(mud: &Mud, who: BeingId, location: usize, damage_type: DamageType) -> u16 {
    let part = &mud.anatomy(who).locations[location];
    let worn = mud.tools(who).map(|(_, tool)| tool);
    let covering = worn.filter(|tool| tool.covers.iter().any(|name| same_name(name, &part.name)));
    let added: u16 = covering.map(|tool| tool.armour.against(damage_type)).sum();
    part.armour.against(damage_type) + added
}

/// From half of `class`, rounded up, to all of it.
fn upper_half(rng: &mut Rng, class: u16) -> u16 {
    rng.range(i32::from(class.div_ceil(2))..=i32::from(class)) as u16
}

/// Death ends every grudge, so that a revived player starts afresh.
pub(super) fn die(mud: &mut Mud, who: BeingId, events: &mut Vec<Event>) {
    let is_player = mud.setup.beings[who.index()].role == Role::Player;
    let being = &mut mud.state[who];
    being.status = if is_player { Status::Ghost } else { Status::Gone };
    (being.enemy, being.casting) = (None, false);
    (being.delay, being.fumble) = (Ticks::ZERO, Ticks::ZERO);
    being.grudges.clear();
    events.push(Event::Died { who });
    for other in &mut mud.state.beings {
        other.grudges.retain(|&foe| foe != who);
    }
}
