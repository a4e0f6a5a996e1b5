//! Deep bugs of `mud`, judged at the end of each step.

use crate::trap::{is_planted, spring};
use crate::{Event, Means, Mud, Status};

pub(crate) fn after_step(mud: &Mud, events: &[Event]) {
    let beings = &mud.state.beings;
    for event in events {
        let is_hit = match *event {
            // A player revives beside two ghosts and a link-dead player who bears a grudge.
            Event::Revived { who, .. } if is_planted("mud-crowded-revival") => {
                let here = || beings.iter().filter(|it| it.room == mud.state[who].room);
                here().filter(|it| it.status == Status::Ghost).count() >= 2
                    && here().any(|it| it.status == Status::LinkDead && !it.grudges.is_empty())
            }
            // An exhausted caster in three pieces of gear kills with a spell, and has foes left.
            Event::Hit { who, victim, means: Means::Spell, .. } if is_planted("mud-last-spell") => {
                let caster = &mud.state[who];
                !mud.state[victim].is_alive()
                    && caster.equipped.len() >= 3
                    && caster.fatigue == 0
                    && caster.grudges.len() >= 2
            }
            // A player with four grudges comes back in the middle of a spell.
            Event::Reconnected { who } if is_planted("mud-long-feud") => {
                mud.state[who].grudges.len() >= 4 && mud.state[who].casting
            }
            _ => false,
        };
        if is_hit {
            spring();
        }
    }
}
