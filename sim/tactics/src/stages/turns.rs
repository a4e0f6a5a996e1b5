//! Passes the turn to the next side that has a unit left.

use crate::{Event, Tactics};

pub(crate) fn run(game: &mut Tactics, events: &mut Vec<Event>) {
    if !game.state.ending || game.state.choice.is_some() {
        return;
    }
    let (sides, active) = (game.standing_sides(), game.state.active);
    let side = sides.iter().find(|&&side| side > active).or(sides.first()).map_or(active, |it| *it);
    (game.state.active, game.state.ending) = (side, false);
    for formation in &mut game.state.formations {
        if game.setup.side(formation.id) == side {
            formation.refresh(&game.setup);
        }
    }
    events.push(Event::TurnBegan { side });
}
