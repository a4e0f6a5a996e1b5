//! What never changes in a match, and its limits.

use reenact_math::{Catalog, ids, require, within};
use serde::{Deserialize, Serialize};

use crate::{Bounds, Cell, Kind};

pub(crate) const MAX_MAP: i32 = 256;
pub(crate) const MAX_SIDES: usize = 8;
pub(crate) const MAX_FORMATIONS: usize = 64;
pub(crate) const MAX_UNITS: usize = 2048;

ids! {
    /// A player.
    SideId,
    /// A formation.
    FormationId,
    /// A unit, among those of its formation.
    UnitId,
    /// An entry of [`Setup::kinds`].
    KindId,
}

/// All that a match starts from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    /// Of the rules' random numbers, which only ranged fire uses.
    pub seed: u64,
    /// In cells.
    pub width: i32,
    /// In cells.
    pub height: i32,
    /// The statistics of units.
    pub kinds: Catalog<Kind>,
    /// The players' names, in the order of their turns.
    pub sides: Vec<String>,
    /// By [`FormationId`].
    pub formations: Vec<Deployment>,
}

/// A formation as it starts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Deployment {
    /// For the outcome.
    pub name: String,
    /// Who commands it.
    pub side: SideId,
    /// By [`UnitId`].
    pub units: Vec<Recruit>,
}

/// A unit as it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recruit {
    /// Its statistics.
    pub kind: KindId,
    /// Where it stands.
    pub cell: Cell,
}

impl Setup {
    /// The statistics of a unit that exists, or did.
    pub fn kind(&self, formation: FormationId, unit: UnitId) -> &Kind {
        &self.kinds[self.formations[formation.index()].units[unit.index()].kind.index()]
    }

    /// The owner of a formation that exists.
    pub fn side(&self, formation: FormationId) -> SideId {
        self.formations[formation.index()].side
    }

    pub(crate) fn is_on_map(&self, bounds: Bounds) -> bool {
        let Bounds { min, max } = bounds;
        min.x >= 0 && min.y >= 0 && max.x < self.width && max.y < self.height
    }

    /// Checks all but where units stand, which is checked in the state.
    pub(crate) fn check(&self) -> Result<(), String> {
        within("the map's width", self.width, 1..=MAX_MAP)?;
        within("the map's height", self.height, 1..=MAX_MAP)?;
        within("the number of sides", self.sides.len(), 1..=MAX_SIDES)?;
        within("the number of formations", self.formations.len(), 0..=MAX_FORMATIONS)?;
        let mut units = self.formations.iter().flat_map(|formation| &formation.units);
        within("the number of units", units.clone().count(), 0..=MAX_UNITS)?;
        require(units.all(|unit| unit.kind.index() < self.kinds.0.len()), "a kind does not exist")?;
        let mut sides = self.formations.iter().map(|formation| formation.side);
        require(sides.all(|side| side.index() < self.sides.len()), "a side does not exist")?;
        self.kinds.check(Kind::check)
    }
}
