//! Deep bugs of `tactics`, judged at the end of each step.

use crate::trap::{is_planted, spring};
use crate::{Event, FormationId, Tactics};

pub(crate) fn after_step(game: &Tactics, events: &[Event]) {
    let recruits = |id: FormationId| &game.setup.formations[id.index()].units;
    let losses = |id: FormationId| recruits(id).len() - game.state[id].units.len();
    for event in events {
        let is_hit = match *event {
            // A formation with losses and five wounded lines turns.
            Event::Rotated { formation, .. } if is_planted("tactics-scarred-turn") => {
                game.state[formation].wounds.len() >= 5 && losses(formation) >= 2
            }
            // With two formations destroyed, a third that is much reduced lets a choice lapse.
            Event::ChoiceLapsed { formation } if is_planted("tactics-late-lapse") => {
                game.state.formations.iter().filter(|it| it.units.is_empty()).count() >= 2
                    && losses(formation) >= 5
            }
            // The last survivor of four or more strikes far from where it was deployed.
            Event::Struck { formation, .. } if is_planted("tactics-lone-raider") => {
                let [unit] = game.state[formation].units.as_slice() else { continue };
                losses(formation) >= 3
                    && unit.cell.distance(recruits(formation)[unit.id.index()].cell) >= 9
            }
            _ => false,
        };
        if is_hit {
            spring();
        }
    }
}
