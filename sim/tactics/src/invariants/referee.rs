//! Works out what a tick owes by the rule book, with the same dice, and compares each event and the
//! state with that. So a rule is broken as much by what does not happen as by what does.

use std::slice::Iter;

use reenact::{Findings, Stepped};

use super::attacks::{bonus, steps};
use super::{Checker, ORDERS, RIGID, TURNS, row};
use crate::{
    Action, Bounds, Cell, Command, Direction, Event, Formation, FormationId, Line, Refusal, Setup,
    SideId, Spin, State, Tactics,
};

/// A match of more units than this is refereed on one tick of each period.
const SMALL: usize = 100;
const PERIOD: u32 = 13;

pub(super) const WAYS: [(Direction, i32, i32); 4] = [
    (Direction::North, 0, 1),
    (Direction::East, 1, 0),
    (Direction::South, 0, -1),
    (Direction::West, -1, 0),
];

pub(super) struct Referee<'a> {
    pub setup: &'a Setup,
    pub due: State,
    events: Iter<'a, Event>,
    pub findings: &'a mut Findings,
    /// Who attacks whom in this tick, and whether in melee.
    attack: Option<(FormationId, FormationId, bool)>,
}

pub(super) fn rectangle(formation: &Formation) -> Option<Bounds> {
    let [xs, ys] = [|it: Cell| it.x, |it: Cell| it.y]
        .map(|part| formation.units.iter().map(move |it| part(it.cell)));
    let min = Cell { x: xs.clone().min()?, y: ys.clone().min()? };
    Some(Bounds { min, max: Cell { x: xs.max()?, y: ys.max()? } })
}

pub(super) fn is_on(line: Line, cell: Cell) -> bool {
    match line {
        Line::Row(y) => cell.y == y,
        Line::Column(x) => cell.x == x,
    }
}

pub(super) fn check(checker: &Checker, tick: &Stepped<'_, Tactics>, findings: &mut Findings) {
    let units: usize = checker.before.formations.iter().map(|it| it.units.len()).sum();
    if units > SMALL && !tick.tick.is_multiple_of(PERIOD) {
        return;
    }
    let (due, events) = (checker.before.clone(), tick.events.iter());
    let mut referee = Referee { setup: tick.setup, due, events, findings, attack: None };
    for &command in tick.commands {
        if let Err(reason) = referee.obey(command) {
            referee.expect(ORDERS, Event::Refused { command, reason });
        }
    }
    referee.compare(ORDERS, &checker.ordered);
    if let Some((formation, target, is_melee)) = referee.attack {
        referee.volley(formation, target);
        if is_melee {
            referee.strike(formation, target);
        }
    }
    referee.take_casualties();
    referee.pass_turn();
    if let Some(extra) = referee.events.next() {
        referee.findings.broken(TURNS, [], format!("{extra:?} is not due"));
    }
    referee.compare(TURNS, &tick.game.state);
}

impl Referee<'_> {
    pub fn expect(&mut self, invariant: &'static str, due: Event) {
        let real = self.events.next();
        if real != Some(&due) {
            self.findings.broken(invariant, [], format!("{due:?} is due, and not {real:?}"));
        }
    }

    fn compare(&mut self, invariant: &'static str, real: &State) {
        let rest = |it: &State| (it.active, it.ending, it.choice);
        if let Some((real, due)) =
            real.formations.iter().zip(&self.due.formations).find(|it| it.0 != it.1)
        {
            self.findings.broken(
                invariant,
                [row(due.id)],
                format!("is {real:?}, and should be {due:?}"),
            );
        } else if rest(real) != rest(&self.due) {
            let (real, due) = (rest(real), rest(&self.due));
            let message = format!("turn and choice are {real:?}, and should be {due:?}");
            self.findings.broken(invariant, [], message);
        } else if real.rng != self.due.rng {
            self.findings.broken(invariant, [], "the dice were not rolled as often as is due");
        }
    }

    fn side_of(&self, id: FormationId) -> Result<SideId, Refusal> {
        let stands = self.due.formations.get(id.index()).filter(|it| !it.units.is_empty());
        stands.map(|it| self.setup.side(it.id)).ok_or(Refusal::NoSuchFormation)
    }

    fn obey(&mut self, Command { side, action }: Command) -> Result<(), Refusal> {
        let refuse_if = |holds: bool, reason| if holds { Err(reason) } else { Ok(()) };
        if let Action::Choose { unit } = action {
            let choice = self
                .due
                .choice
                .filter(|it| self.setup.side(it.formation) == side)
                .ok_or(Refusal::NothingToChoose)?;
            let mut units = self.due[choice.formation].units.iter();
            refuse_if(
                !units.any(|it| it.id == unit && is_on(choice.line, it.cell)),
                Refusal::NotOnTheLine,
            )?;
            self.findings.reached("casualty chosen");
            self.due.choice = None;
            self.lose(choice.formation, unit, Some(choice.line));
            return Ok(());
        }
        refuse_if(side != self.due.active || self.due.ending, Refusal::NotYourTurn)?;
        let (Action::Move { formation, .. }
        | Action::Rotate { formation, .. }
        | Action::Melee { formation, .. }
        | Action::Shoot { formation, .. }) = action
        else {
            self.due.ending = true;
            return Ok(());
        };
        refuse_if(self.attack.is_some() || self.first_spent().is_some(), Refusal::Unsettled)?;
        refuse_if(self.side_of(formation)? != side, Refusal::NotYours)?;
        refuse_if(self.due[formation].attacked, Refusal::AlreadyAttacked)?;
        match action {
            Action::Move { direction, .. } => {
                let (_, x, y) = WAYS[direction as usize];
                self.shift(formation, 1, |it| Cell { x: it.x + x, y: it.y + y })?;
                self.expect(RIGID, Event::Moved { formation, direction });
            }
            Action::Rotate { spin, .. } => {
                let Bounds { min, max } =
                    rectangle(&self.due[formation]).ok_or(Refusal::NoSuchFormation)?;
                // Twice the middle of the square at the south-west end, which is the pivot.
                let side = (max.x - min.x).min(max.y - min.y);
                let (x, y) = (2 * min.x + side, 2 * min.y + side);
                let way = if spin == Spin::Anticlockwise { 1 } else { -1 };
                self.shift(formation, 2, |it| Cell {
                    x: (x - way * (2 * it.y - y)) / 2,
                    y: (y + way * (2 * it.x - x)) / 2,
                })?;
                self.expect(RIGID, Event::Rotated { formation, spin });
            }
            Action::Melee { target, .. } | Action::Shoot { target, .. } => {
                refuse_if(self.side_of(target)? == side, Refusal::NotAnEnemy)?;
                let (is_melee, mut ours) =
                    (matches!(action, Action::Melee { .. }), self.due[formation].units.iter());
                if is_melee {
                    let theirs = &self.due[target].units;
                    refuse_if(
                        !ours.any(|own| theirs.iter().any(|it| steps(own.cell, it.cell) == 1)),
                        Refusal::NoContact,
                    )?;
                } else {
                    refuse_if(
                        ours.all(|own| self.marks(formation, own, target).is_empty()),
                        Refusal::OutOfRange,
                    )?;
                }
                (self.due[formation].attacked, self.attack) =
                    (true, Some((formation, target, is_melee)));
            }
            Action::Choose { .. } | Action::EndTurn => {}
        }
        Ok(())
    }

    /// A wound stays with the units of its line.
    fn shift(
        &mut self,
        id: FormationId,
        cost: u8,
        motion: impl Fn(Cell) -> Cell,
    ) -> Result<(), Refusal> {
        let mut moved = self.due[id].clone();
        moved.points = moved.points.checked_sub(cost).ok_or(Refusal::NoPoints)?;
        for wound in &mut moved.wounds {
            let Some(unit) = moved.units.iter().find(|it| is_on(wound.line, it.cell)) else {
                continue;
            };
            let (to, has_turned) = (motion(unit.cell), cost == 2);
            wound.line = if matches!(wound.line, Line::Row(_)) != has_turned {
                Line::Row(to.y)
            } else {
                Line::Column(to.x)
            };
        }
        moved.units.iter_mut().for_each(|it| it.cell = motion(it.cell));
        let Bounds { min, max } = rectangle(&moved).ok_or(Refusal::NoSuchFormation)?;
        let mut others = self.due.formations.iter().filter(|it| it.id != id).filter_map(rectangle);
        if min.x.min(min.y) < 0
            || max.x >= self.setup.width
            || max.y >= self.setup.height
            || others.any(|it| {
                it.min.x <= max.x && min.x <= it.max.x && it.min.y <= max.y && min.y <= it.max.y
            })
        {
            return Err(Refusal::NoRoom);
        }
        self.due[id] = moved;
        Ok(())
    }

    /// An ended turn passes once no choice is open, and the next side's formations are fresh.
    fn pass_turn(&mut self) {
        if !self.due.ending || self.due.choice.is_some() {
            return;
        }
        let (count, active) = (self.setup.sides.len(), self.due.active);
        let stands =
            |side: &SideId| self.due.formations.iter().any(|it| self.side_of(it.id) == Ok(*side));
        let side = (1..=count)
            .map(|nth| SideId::at((active.index() + nth) % count))
            .find(stands)
            .unwrap_or(active);
        (self.due.active, self.due.ending) = (side, false);
        for formation in self.due.formations.iter_mut().filter(|it| self.setup.side(it.id) == side)
        {
            let paces = formation.units.iter().map(|unit| {
                let added = bonus(self.setup, formation, unit, |buff| buff.movement.into());
                self.setup.kind(formation.id, unit.id).movement + added as u8
            });
            (formation.points, formation.attacked) = (paces.min().unwrap_or(0), false);
        }
        self.findings.reached("turn passed");
        self.expect(TURNS, Event::TurnBegan { side });
    }
}
