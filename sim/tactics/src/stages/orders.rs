//! Commands, in order. Moves happen at once; an attack is handed to the next stages.

use reenact::Step;

use super::{casualties, melee, volley};
use crate::{Action, Cell, Command, Event, FormationId, Refusal, SideId, Tactics, UnitId};

const MOVE_POINTS: u8 = 1;
pub(crate) const ROTATE_POINTS: u8 = 2;

/// The one attack of a tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Attack {
    pub(crate) formation: FormationId,
    pub(crate) target: FormationId,
    pub(crate) is_melee: bool,
}

pub(crate) fn run(
    game: &mut Tactics,
    commands: &[Command],
    step: &mut Step<'_, Tactics>,
) -> Option<Attack> {
    let mut attack = None;
    for &command in commands {
        if let Err(reason) = obey(game, command, &mut attack, step.events()) {
            step.refuse(Event::Refused { command, reason });
        }
    }
    attack
}

fn obey(
    game: &mut Tactics,
    Command { side, action }: Command,
    attack: &mut Option<Attack>,
    events: &mut Vec<Event>,
) -> Result<(), Refusal> {
    match action {
        Action::Choose { unit } => choose(game, side, unit, events)?,
        _ if side != game.state.active || game.state.ending => return Err(Refusal::NotYourTurn),
        Action::EndTurn => game.state.ending = true,
        _ if attack.is_some() || game.state.spent_line().is_some() => {
            return Err(Refusal::Unsettled);
        }
        Action::Move { formation, direction } => {
            check_ready(game, side, formation)?;
            shift(game, formation, MOVE_POINTS, |cell| cell.step(direction))?;
            events.push(Event::Moved { formation, direction });
        }
        Action::Rotate { formation, spin } => {
            check_ready(game, side, formation)?;
            let bounds = game.state[formation].bounds().ok_or(Refusal::NoSuchFormation)?;
            shift(game, formation, ROTATE_POINTS, |cell| bounds.spun(spin, cell))?;
            events.push(Event::Rotated { formation, spin });
        }
        Action::Melee { formation, target } | Action::Shoot { formation, target } => {
            check_ready(game, side, formation)?;
            let is_melee = matches!(action, Action::Melee { .. });
            let declared = Attack { formation, target, is_melee };
            check_attack(game, declared)?;
            game.state[formation].attacked = true;
            *attack = Some(declared);
        }
    }
    Ok(())
}

fn owner(game: &Tactics, id: FormationId) -> Result<SideId, Refusal> {
    let stands = game.state.formations.get(id.index()).is_some_and(|it| !it.units.is_empty());
    stands.then(|| game.setup.side(id)).ok_or(Refusal::NoSuchFormation)
}

fn check_ready(game: &Tactics, side: SideId, formation: FormationId) -> Result<(), Refusal> {
    if owner(game, formation)? != side {
        Err(Refusal::NotYours)
    } else if game.state[formation].attacked {
        Err(Refusal::AlreadyAttacked)
    } else {
        Ok(())
    }
}

/// Whether a standing formation is placed to make `attack`.
pub(crate) fn check_attack(game: &Tactics, attack: Attack) -> Result<(), Refusal> {
    let Attack { formation, target, is_melee } = attack;
    if owner(game, target)? == game.setup.side(formation) {
        Err(Refusal::NotAnEnemy)
    } else if is_melee {
        melee::contact(&game.state[formation], &game.state[target])
            .map(drop)
            .ok_or(Refusal::NoContact)
    } else {
        volley::is_in_range(game, attack).then_some(()).ok_or(Refusal::OutOfRange)
    }
}

fn shift(
    game: &mut Tactics,
    id: FormationId,
    cost: u8,
    motion: impl Fn(Cell) -> Cell,
) -> Result<(), Refusal> {
    let points = game.state[id].points.checked_sub(cost).ok_or(Refusal::NoPoints)?;
    let bounds = game.state[id].bounds().ok_or(Refusal::NoSuchFormation)?.moved(&motion);
    if !game.setup.is_on_map(bounds) || game.state.obstacle(id, bounds).is_some() {
        return Err(Refusal::NoRoom);
    }
    let formation = &mut game.state[id];
    formation.points = points;
    formation.units.iter_mut().for_each(|unit| unit.cell = motion(unit.cell));
    formation.wounds.iter_mut().for_each(|wound| wound.line = wound.line.moved(&motion));
    game.measure(id);
    Ok(())
}

fn choose(
    game: &mut Tactics,
    side: SideId,
    unit: UnitId,
    events: &mut Vec<Event>,
) -> Result<(), Refusal> {
    let open = game.state.choice.filter(|choice| game.setup.side(choice.formation) == side);
    let choice = open.ok_or(Refusal::NothingToChoose)?;
    let formation = &mut game.state[choice.formation];
    if !formation.on(choice.line).any(|candidate| candidate.id == unit) {
        return Err(Refusal::NotOnTheLine);
    }
    casualties::pay(formation, choice.line, unit, events);
    game.measure(choice.formation);
    game.state.choice = None;
    Ok(())
}
