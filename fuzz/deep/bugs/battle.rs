//! Deep bugs of `battle`, judged at the end of each step.

use crate::trap::{is_planted, spring};
use crate::{Battle, Event, Passage};

pub(crate) fn after_step(battle: &Battle, events: &[Event]) {
    let state = &battle.state;
    let fallen = || state.units.iter().filter(|it| !it.is_alive()).count();
    for event in events {
        let is_hit = match *event {
            // After 1,500 ticks, a third unit dies.
            Event::Died { id, .. } if is_planted("battle-late-death") => {
                state.tick.0 >= 1500 && battle.unit(id).is_some() && fallen() >= 3
            }
            // A member of the fifth army that was formed is hit while in a defensive layout.
            Event::Damage(damage) if is_planted("battle-reformed-army") => {
                let Some(unit) = battle.unit(damage.target) else { continue };
                unit.army.is_some_and(|it| it.army >= 4) && unit.is_formed()
            }
            // A damaged gate shuts after two units have died.
            Event::GateChanged { gate, passage } if is_planted("battle-battered-gate") => {
                let Some(index) = battle.structure_index(gate) else { continue };
                passage == Passage::Closed
                    && state.structures[index].health < battle.roster.profiles[gate].stats.health
                    && fallen() >= 2
            }
            _ => false,
        };
        if is_hit {
            spring();
        }
    }
}
