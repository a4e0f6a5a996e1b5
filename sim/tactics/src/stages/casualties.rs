//! Takes away the fallen, until no line's defence is spent or its owner has to choose.

use reenact_math::Ticks;

use crate::{Choice, Event, Formation, Line, State, Tactics, UnitId};

/// How many ticks an owner has to answer in. Without a limit, a loser could stall for ever.
const CHOICE_TICKS: Ticks = Ticks(3);

pub(crate) fn run(game: &mut Tactics, events: &mut Vec<Event>) {
    let earlier = events.len();
    take_away(&mut game.state, events);
    for event in &events[earlier..] {
        if let Event::Fell { formation, .. } = *event {
            game.measure(formation);
        }
    }
}

fn take_away(state: &mut State, events: &mut Vec<Event>) {
    for formation in &mut state.formations {
        while let Some(shot) = formation.units.iter().find(|unit| unit.health == 0) {
            remove(formation, shot.id, None, events);
        }
    }
    let mut lapsed = false;
    if let Some(choice) = &mut state.choice {
        choice.ticks_left.count_down();
        if !choice.ticks_left.is_zero() {
            return;
        }
        events.push(Event::ChoiceLapsed { formation: choice.formation });
        (state.choice, lapsed) = (None, true);
    }
    while let Some((formation, line)) = state.spent_line() {
        let candidates: Vec<_> = state[formation].on(line).map(|unit| unit.id).collect();
        if candidates.len() > 1 && !std::mem::take(&mut lapsed) {
            state.choice = Some(Choice { formation, line, ticks_left: CHOICE_TICKS });
            return events.push(Event::CasualtyOwed { formation, line });
        }
        pay(&mut state[formation], line, candidates[0], events);
    }
}

/// Gives up `unit` for the spent `line`. The damage beyond its defence carries over.
pub(super) fn pay(formation: &mut Formation, line: Line, unit: UnitId, events: &mut Vec<Event>) {
    let pool = formation.pool(line);
    for wound in formation.wounds.iter_mut().filter(|wound| wound.line == line) {
        wound.damage -= pool;
    }
    remove(formation, unit, Some(line), events);
}

/// Defence is worked out from the survivors, so this also cuts that of the crossing line.
fn remove(formation: &mut Formation, unit: UnitId, line: Option<Line>, events: &mut Vec<Event>) {
    let before = formation.bounds();
    formation.units.retain(|other| other.id != unit);
    let Formation { units, wounds, .. } = formation;
    wounds.retain(|wound| wound.damage > 0 && units.iter().any(|it| wound.line.holds(it.cell)));
    let (after, formation) = (formation.bounds(), formation.id);
    events.push(Event::Fell { formation, unit, line });
    match after {
        None => events.push(Event::Destroyed { formation }),
        Some(bounds) if after != before => events.push(Event::Shrank { formation, bounds }),
        Some(_) => {}
    }
}
