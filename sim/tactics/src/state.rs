//! What changes in a match.

use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};

use reenact_math::{Rng, Ticks, require, within};
use serde::{Deserialize, Serialize};

use crate::{Bounds, Buff, Cell, Direction, FormationId, Line, Setup, SideId, UnitId};

/// More than any blow within the limits can leave on a line.
const MAX_WOUND: u32 = 1 << 28;

/// All that peers must agree on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    /// The rules' random numbers.
    pub rng: Rng,
    /// Whose turn it is.
    pub active: SideId,
    /// Whether that side has asked to end it.
    pub ending: bool,
    /// A casualty that play is waiting for.
    pub choice: Option<Choice>,
    /// By [`FormationId`], the destroyed included.
    pub formations: Vec<Formation>,
}

/// A line whose defence is spent, and whose owner is to say who falls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    /// Whose line it is.
    pub formation: FormationId,
    /// The casualty must stand on it.
    pub line: Line,
    /// Until the rules choose instead.
    pub ticks_left: Ticks,
}

/// Units that move as one rectangle.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Formation {
    /// Its position in the list.
    pub id: FormationId,
    /// Movement points left this turn.
    pub points: u8,
    /// Whether it has attacked this turn, after which it does nothing more.
    pub attacked: bool,
    /// Where its units look: toward its last melee. No rule depends on it.
    pub facing: Option<Direction>,
    /// The survivors, by rising id.
    pub units: Vec<Unit>,
    /// The lines whose defence is below their units' hit points, oldest first.
    pub wounds: Vec<Wound>,
}

/// One soldier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unit {
    /// Its position in the setup's list.
    pub id: UnitId,
    /// Where it stands.
    pub cell: Cell,
    /// Only missiles lower it; melee wears down lines instead.
    pub health: u32,
}

/// Melee damage that has not yet cost a line a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wound {
    /// It moves and turns with the formation.
    pub line: Line,
    /// Taken off the line's hit points to give its defence.
    pub damage: u32,
}

impl Formation {
    /// The smallest rectangle around its survivors, if it has any.
    pub fn bounds(&self) -> Option<Bounds> {
        Bounds::around(self.units.iter().map(|unit| unit.cell))
    }

    /// The defence points that `line` has left.
    pub fn defence(&self, line: Line) -> u32 {
        let wound = self.wounds.iter().find(|wound| wound.line == line);
        self.pool(line).saturating_sub(wound.map_or(0, |wound| wound.damage))
    }

    pub(crate) fn on(&self, line: Line) -> impl Iterator<Item = &Unit> {
        self.units.iter().filter(move |unit| line.holds(unit.cell))
    }

    pub(crate) fn pool(&self, line: Line) -> u32 {
        self.on(line).map(|unit| unit.health).sum()
    }

    /// What `unit` gets from its neighbours and from the formation.
    pub(crate) fn buff(&self, setup: &Setup, unit: &Unit) -> Buff {
        self.units.iter().fold(Buff::default(), |buff, giver| {
            let kind = setup.kind(self.id, giver.id);
            let buff = buff.best(kind.to_formation);
            if giver.cell.distance(unit.cell) == 1 { buff.best(kind.to_neighbours) } else { buff }
        })
    }

    pub(crate) fn refresh(&mut self, setup: &Setup) {
        let pace =
            |unit: &Unit| setup.kind(self.id, unit.id).movement + self.buff(setup, unit).movement;
        self.points = self.units.iter().map(pace).min().unwrap_or(0);
        self.attacked = false;
    }

    fn check(&self, setup: &Setup) -> Result<(), String> {
        let recruits = setup.formations[self.id.index()].units.len();
        require(self.units.is_sorted_by(|a, b| a.id < b.id), "its units are out of order")?;
        let mut cells = BTreeSet::new();
        for unit in &self.units {
            require(unit.id.index() < recruits, "a unit is not in the setup")?;
            within("health", unit.health, 1..=setup.kind(self.id, unit.id).health)?;
            require(cells.insert(unit.cell), "two units share a cell")?;
        }
        require(self.bounds().is_none_or(|it| setup.is_on_map(it)), "it is not all on the map")?;
        let mut lines = BTreeSet::new();
        for wound in &self.wounds {
            within("a line's damage", wound.damage, 1..=MAX_WOUND)?;
            require(self.pool(wound.line) > 0, "an empty line is wounded")?;
            require(lines.insert(wound.line), "a line has two wounds")?;
        }
        Ok(())
    }
}

impl State {
    /// Nobody has movement points yet: those need cells that have been checked.
    pub(crate) fn deployed(setup: &Setup) -> Self {
        let formations = setup.formations.iter().enumerate().map(|(index, deployment)| {
            let units = deployment.units.iter().enumerate().map(|(index, recruit)| Unit {
                id: UnitId::at(index),
                cell: recruit.cell,
                health: setup.kinds[recruit.kind.index()].health,
            });
            Formation {
                id: FormationId::at(index),
                points: 0,
                attacked: false,
                facing: None,
                units: units.collect(),
                wounds: Vec::new(),
            }
        });
        let (rng, formations) = (Rng::new(setup.seed), formations.collect());
        Self { rng, active: SideId(0), ending: false, choice: None, formations }
    }

    /// Another formation than `mover` whose rectangle shares a cell with `bounds`.
    pub(crate) fn obstacle(&self, mover: FormationId, bounds: Bounds) -> Option<FormationId> {
        let mut others = self.formations.iter().filter(|other| other.id != mover);
        Some(others.find(|other| other.bounds().is_some_and(|it| it.overlaps(bounds)))?.id)
    }

    pub(crate) fn check(&self, setup: &Setup) -> Result<(), String> {
        let count = setup.formations.len();
        require(self.formations.len() == count, "the state and the setup differ in formations")?;
        require(self.active.index() < setup.sides.len(), "the active side does not exist")?;
        let name = |id: FormationId| &setup.formations[id.index()].name;
        for (index, formation) in self.formations.iter().enumerate() {
            require(formation.id.index() == index, "a formation's id is not its position")?;
            formation.check(setup).map_err(|cause| format!("`{}`: {cause}", name(formation.id)))?;
        }
        for formation in &self.formations {
            if let Some(other) = formation.bounds().and_then(|it| self.obstacle(formation.id, it)) {
                return Err(format!("`{}` and `{}` overlap", name(formation.id), name(other)));
            }
        }
        let owed = self.choice.map(|choice| (choice.formation, choice.line));
        require(owed == self.spent_line(), "the open choice is not that of the first spent line")
    }

    /// The first line whose defence is spent.
    pub(crate) fn spent_line(&self) -> Option<(FormationId, Line)> {
        self.formations.iter().find_map(|formation| {
            let mut wounds = formation.wounds.iter();
            Some((formation.id, wounds.find(|it| it.damage >= formation.pool(it.line))?.line))
        })
    }
}

impl Index<FormationId> for State {
    type Output = Formation;

    fn index(&self, id: FormationId) -> &Formation {
        &self.formations[id.index()]
    }
}

impl IndexMut<FormationId> for State {
    fn index_mut(&mut self, id: FormationId) -> &mut Formation {
        &mut self.formations[id.index()]
    }
}
