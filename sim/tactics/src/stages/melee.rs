//! One line strikes another, as a whole.

use std::collections::BTreeSet;

use super::orders::Attack;
use crate::{Cell, Damage, Direction, Event, Formation, Line, Tactics, Wound};

pub(crate) fn run(game: &mut Tactics, attack: Option<Attack>, events: &mut Vec<Event>) {
    let Some(Attack { formation, target, is_melee: true }) = attack else { return };
    let (ours, theirs) = (&game.state[formation], &game.state[target]);
    let (direction, front) = contact(ours, theirs).expect("the order was checked for contact");
    let line = Line::across(direction, front.step(direction));

    let mut attack = Damage::NONE;
    for unit in ours.on(Line::across(direction, front)) {
        let kind = game.setup.kind(formation, unit.id);
        if kind.attack != Damage::NONE {
            let blow = kind.attack.plus(ours.buff(&game.setup, unit).attack);
            attack =
                attack.with(blow, |sum, blow| sum + blow * (1 + u32::from(kind.extra_attacks)));
        }
    }
    let (mut cancel, mut weakness) = (Damage::NONE, Damage::NONE);
    for unit in theirs.on(line) {
        let kind = game.setup.kind(target, unit.id);
        cancel = cancel.plus(kind.cancel).plus(theirs.buff(&game.setup, unit).cancel);
        weakness = weakness.plus(kind.weakness);
    }
    let damage = attack.against(cancel, weakness);

    game.state[formation].facing = Some(direction);
    let wounds = &mut game.state[target].wounds;
    match wounds.iter_mut().find(|wound| wound.line == line) {
        Some(wound) => wound.damage += damage,
        None if damage > 0 => wounds.push(Wound { line, damage }),
        None => {}
    }
    events.push(Event::Struck { formation, target, line, attack, damage });
}

/// The way in which a unit of `ours` touches one of `theirs`, and its cell. Rectangles that do not
/// overlap can touch only along one side, so any such pair gives the same two lines.
pub(crate) fn contact(ours: &Formation, theirs: &Formation) -> Option<(Direction, Cell)> {
    if ours.bounds()?.gap(theirs.bounds()?) > 1 {
        return None;
    }
    let held: BTreeSet<Cell> = theirs.units.iter().map(|unit| unit.cell).collect();
    ours.units.iter().find_map(|unit| {
        let touches = |&direction: &Direction| held.contains(&unit.cell.step(direction));
        Some((Direction::ALL.into_iter().find(touches)?, unit.cell))
    })
}
