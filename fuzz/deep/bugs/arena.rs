//! Deep bugs of `arena`, judged at the end of each step.

use crate::trap::{is_planted, spring};
use crate::{Action, Arena, Event};

pub(crate) fn after_step(game: &Arena, events: &[Event]) {
    let state = &game.state;
    for event in events {
        let is_hit = match *event {
            // An explosive whose id no longer fits a byte goes off after a fighter has died.
            Event::Detonated { id, .. } if is_planted("arena-wide-id") => {
                id.0 >= 256 && state.fighters.iter().any(|it| !it.is_alive())
            }
            // A burning fighter's guard breaks while it is locked on and projectiles fly.
            Event::GuardBroke { who } if is_planted("arena-burning-guard") => {
                state[who].burning.is_some()
                    && state[who].lock.is_some()
                    && state.projectiles.len() >= 2
            }
            // A fighter is killed by one who is charging a blow, burning and locked on.
            Event::Died { killer, .. } if is_planted("arena-kill-while-charging") => {
                let Some(killer) = state.fighters.get(killer.index()) else { continue };
                matches!(killer.action, Action::Charging { .. })
                    && killer.burning.is_some()
                    && killer.lock.is_some()
            }
            _ => false,
        };
        if is_hit {
            spring();
        }
    }
}
