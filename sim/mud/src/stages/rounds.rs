//! Each living being fights one round of four steps.

use super::{blows, enmity};
use crate::{BeingId, Event, Means, Mud, Status};

pub(crate) fn run(mud: &mut Mud, events: &mut Vec<Event>) {
    let count = mud.state.beings.len();
    // Who goes first is drawn each heartbeat, so that a low id is no advantage.
    let first = mud.state.rng.below(count as u32) as usize;
    for who in (first..count).chain(0..first).map(BeingId::at) {
        if mud.state[who].status == Status::Present {
            round(mud, who, events);
        }
    }
}

fn round(mud: &mut Mud, who: BeingId, events: &mut Vec<Event>) {
    let Some(enemy) = enmity::review(mud, who, events) else { return };
    if !mud.state[who].delay.is_zero() {
        mud.state[who].delay.count_down();
        return events.push(Event::Delayed { who });
    }
    attack(mud, who, enemy, events);
    mud.state[who].fumble.count_down();
    tire(mud, who, events);
    enmity::review(mud, who, events);
}

fn attack(mud: &mut Mud, who: BeingId, enemy: BeingId, events: &mut Vec<Event>) {
    let kind = mud.setup.kind(who);
    if std::mem::take(&mut mud.state[who].casting) {
        return blows::unleash(mud, who, enemy, Means::Spell, events);
    }
    if kind.special.is_some() && mud.state.rng.below(100) < kind.special_percent.into() {
        return blows::unleash(mud, who, enemy, Means::Special, events);
    }
    let pace = (100 + i32::from(kind.quickness)).cast_unsigned();
    for index in 0..mud.anatomy(who).attacks.len() {
        // Each whole 100 % is a sure swing, and the rest is the chance of one more.
        let percent = u32::from(mud.anatomy(who).attacks[index].use_percent) * pace / 100;
        let swings = percent / 100 + u32::from(mud.state.rng.below(100) < percent % 100);
        for _ in 0..swings {
            blows::swing(mud, who, enemy, index, events);
            if !mud.state[enemy].is_alive() {
                return;
            }
        }
    }
}

fn tire(mud: &mut Mud, who: BeingId, events: &mut Vec<Event>) {
    let being = &mut mud.state[who];
    if being.fatigue > 0 {
        being.fatigue -= 1;
        return;
    }
    being.health -= 1;
    events.push(Event::Exhausted { who });
    if being.health == 0 {
        blows::die(mud, who, events);
    }
}
