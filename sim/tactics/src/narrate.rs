//! The match in words, for the viewer's log.

use reenact::{Entity, EventContext, Log, Narrate, Topic};

use crate::draw::{row, unit_row};
use crate::{
    Action, Cell, Command, Direction, Event, FormationId, Line, Refusal, SideId, Spin, Tactics,
    UnitId,
};

impl Narrate for Tactics {
    fn narrate(&self, event: &Event, context: &EventContext<'_, Self>, log: &mut Log) {
        let name = |id| self.name(id);
        let whose =
            |formation, unit| format!("{} of {}", self.unit_name(formation, unit), name(formation));
        match *event {
            Event::Refused { command, reason } => {
                let (side, asked) = (self.side_name(command.side), self.action(command.action));
                let sentence = format!("{side} cannot {asked}: {}.", refusal(reason));
                log.say(Topic::Refusal, sentence).by(self.involved(command.action)[0].clone())
            }
            Event::Moved { formation, direction } => {
                let sentence = format!("{} moves {}.", name(formation), compass(direction));
                log.say(Topic::Detail, sentence).by([row(formation)])
            }
            Event::Rotated { formation, spin } => {
                let sentence = format!("{} turns {}.", name(formation), turn(spin));
                log.say(Topic::Detail, sentence).by([row(formation)])
            }
            Event::Shot { formation, unit, target, at: Cell { x, y }, landed } => {
                // What a missile did has lines of its own.
                let (topic, end) = match context.after.first() {
                    Some(Event::Hurt { .. }) => (Topic::Detail, ""),
                    _ if landed => (Topic::Blow, ", and hits nobody"),
                    _ => (Topic::Blow, ", and misses"),
                };
                let (who, whom) = (whose(formation, unit), name(target));
                let line = log.say(topic, format!("{who} shoots at [{x}, {y}] in {whom}{end}."));
                line.by([unit_row(formation, unit)]).on([row(target)])
            }
            Event::Hurt { formation, unit, damage, splash } => {
                let (by, verb) =
                    (last_shooter(context.before), if splash { "splashes" } else { "shoots" });
                let who =
                    by.map_or("A missile".to_owned(), |(formation, unit)| whose(formation, unit));
                let sentence = format!("{who} {verb} {} for {damage}.", whose(formation, unit));
                let line = log.say(Topic::Blow, sentence).on([unit_row(formation, unit)]);
                line.by(by.map(|(formation, unit)| unit_row(formation, unit)))
            }
            Event::Struck { formation, target, line, damage, .. } => {
                let (who, whom) = (name(formation), name(target));
                let sentence = format!("{who} strikes {} of {whom} for {damage}.", place(line));
                log.say(Topic::Blow, sentence).by([row(formation)]).on([row(target)])
            }
            Event::Fell { formation, unit, line } => {
                let (cause, by) = match (line, killer(context.before, formation, unit, line)) {
                    (_, Some((by, Some(unit)))) => {
                        (format!("is killed by {}", whose(by, unit)), Some(unit_row(by, unit)))
                    }
                    (_, Some((by, None))) => {
                        (format!("is killed by {}", name(by)), Some(row(by).to_string()))
                    }
                    (Some(line), None) => {
                        (format!("falls as the casualty of {}", place(line)), None)
                    }
                    (None, None) => ("falls".to_owned(), None),
                };
                let sentence = format!("{} {cause}.", whose(formation, unit));
                log.say(Topic::Death, sentence).by(by).on([unit_row(formation, unit)])
            }
            Event::Destroyed { formation } => log
                .say(Topic::Death, format!("{} is destroyed.", name(formation)))
                .on([row(formation)]),
            Event::CasualtyOwed { formation, line } => {
                let sentence = format!("{} owes a casualty from {}.", name(formation), place(line));
                log.say(Topic::Other, sentence).on([row(formation)])
            }
            Event::ChoiceLapsed { formation } => {
                let sentence = format!("No casualty of {} was chosen in time.", name(formation));
                log.say(Topic::Other, sentence).on([row(formation)])
            }
            Event::Shrank { formation, .. } => {
                log.say(Topic::Detail, format!("{} shrinks.", name(formation))).on([row(formation)])
            }
            Event::TurnBegan { side } => {
                log.say(Topic::Other, format!("The turn passes to {}.", self.side_name(side)))
            }
        };
    }

    fn narrate_command(&self, &Command { side, action }: &Command, log: &mut Log) {
        let ([by, on], side) = (self.involved(action), self.side_name(side));
        log.say(Topic::Command, format!("{side} asks to {}.", self.action(action))).by(by).on(on);
    }
}

impl Tactics {
    /// Such as `archer #3`, within its formation.
    pub(crate) fn unit_name(&self, formation: FormationId, unit: UnitId) -> String {
        let kind = self.setup.formations[formation.index()].units[unit.index()].kind;
        format!("{} #{}", self.setup.kinds.0[kind.index()].name, unit.0)
    }

    fn name(&self, id: FormationId) -> &str {
        self.setup.formations.get(id.index()).map_or("an unknown formation", |it| &it.name)
    }

    fn side_name(&self, side: SideId) -> &str {
        self.setup.sides.get(side.index()).map_or("An unknown side", String::as_str)
    }

    /// The formation that is to act, and its target.
    fn involved(&self, action: Action) -> [Option<Entity>; 2] {
        let ids = match action {
            Action::Move { formation, .. } | Action::Rotate { formation, .. } => {
                [Some(formation), None]
            }
            Action::Melee { formation, target } | Action::Shoot { formation, target } => {
                [Some(formation), Some(target)]
            }
            Action::Choose { .. } | Action::EndTurn => [None, None],
        };
        ids.map(|id| id.filter(|id| id.index() < self.setup.formations.len()).map(row))
    }

    fn action(&self, action: Action) -> String {
        let name = |id| self.name(id);
        match action {
            Action::Move { formation, direction } => {
                format!("move {} {}", name(formation), compass(direction))
            }
            Action::Rotate { formation, spin } => {
                format!("turn {} {}", name(formation), turn(spin))
            }
            Action::Melee { formation, target } => {
                format!("strike {} with {}", name(target), name(formation))
            }
            Action::Shoot { formation, target } => {
                format!("shoot at {} with {}", name(target), name(formation))
            }
            Action::Choose { unit } => format!("give up unit #{} as the casualty", unit.0),
            Action::EndTurn => "end the turn".to_owned(),
        }
    }
}

fn last_shooter(events: &[Event]) -> Option<(FormationId, UnitId)> {
    events.iter().rev().find_map(|event| match *event {
        Event::Shot { formation, unit, .. } => Some((formation, unit)),
        _ => None,
    })
}

/// Who felled a unit, if the blow is among these events. A casualty can be chosen ticks after it.
fn killer(
    events: &[Event],
    victim: FormationId,
    fallen: UnitId,
    line: Option<Line>,
) -> Option<(FormationId, Option<UnitId>)> {
    events.iter().enumerate().rev().find_map(|(index, event)| match (*event, line) {
        (Event::Struck { formation, target, .. }, Some(_)) if target == victim => {
            Some((formation, None))
        }
        (Event::Hurt { formation, unit, damage: 1.., .. }, None)
            if (formation, unit) == (victim, fallen) =>
        {
            last_shooter(&events[..index]).map(|(formation, unit)| (formation, Some(unit)))
        }
        _ => None,
    })
}

fn place(line: Line) -> String {
    match line {
        Line::Row(y) => format!("row {y}"),
        Line::Column(x) => format!("column {x}"),
    }
}

fn compass(direction: Direction) -> &'static str {
    match direction {
        Direction::North => "north",
        Direction::East => "east",
        Direction::South => "south",
        Direction::West => "west",
    }
}

fn turn(spin: Spin) -> &'static str {
    if spin == Spin::Clockwise { "clockwise" } else { "anticlockwise" }
}

fn refusal(reason: Refusal) -> &'static str {
    match reason {
        Refusal::NotYourTurn => "it is not its turn",
        Refusal::Unsettled => "an attack or a casualty has to be settled first",
        Refusal::NoSuchFormation => "no such formation stands",
        Refusal::NotYours => "the formation is another side's",
        Refusal::AlreadyAttacked => "the formation has attacked this turn",
        Refusal::NoPoints => "it has too few movement points",
        Refusal::NoRoom => "there is no room",
        Refusal::NotAnEnemy => "the target is of the same side",
        Refusal::NoContact => "the two do not touch",
        Refusal::OutOfRange => "the target is out of range",
        Refusal::NothingToChoose => "it owes no casualty",
        Refusal::NotOnTheLine => "that unit is not on the line",
    }
}
