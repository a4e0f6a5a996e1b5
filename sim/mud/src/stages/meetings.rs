//! Attack on sight: an idle being takes on an old enemy who is in its room again.

use super::enmity;
use crate::{BeingId, Event, Mud, Status};

pub(crate) fn run(mud: &mut Mud, events: &mut Vec<Event>) {
    for who in (0..mud.state.beings.len()).map(BeingId::at) {
        let idle = mud.state[who].status == Status::Present && mud.state[who].enemy.is_none();
        if idle && let Some(enemy) = enmity::foe_in_sight(mud, who) {
            events.push(Event::AttackedOnSight { who, enemy });
            enmity::engage(mud, who, enemy, events);
        }
    }
}
