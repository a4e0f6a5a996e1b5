//! All that a match starts from, and that never changes.

use reenact_math::{Angle, Length, Rect, Segment, Vec2};
use serde::{Deserialize, Serialize};

use crate::figures::{HOUSE_SIDE, TOWER_SIDE, WALL_THICKNESS};
use crate::{Content, GroupId, Id, Kind, Nation, Override, OwnerId, TeamId};

/// A battlefield with everything on it. Nothing in it refers to a unit or a structure, so any of
/// them can be taken out; only the [`Id`]s of later ones change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    /// Seeds the rules' random numbers.
    pub seed: u64,
    /// The far corner; the near one is the origin.
    pub map: Vec2,
    /// The names that an outcome's winner can have.
    pub teams: Vec<String>,
    /// Who can give commands.
    pub owners: Vec<Owner>,
    /// The names that an outcome reports on.
    pub groups: Vec<String>,
    /// Troops and animals.
    pub units: Vec<PlacedUnit>,
    /// Wall segments, gates, houses and towers.
    pub structures: Vec<PlacedStructure>,
    /// High ground.
    pub hills: Vec<Hill>,
    /// The statistics of the build that made the setup.
    pub content: Content,
    /// What the scenario changed in them.
    pub overrides: Vec<Override>,
}

/// A player or a bot.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Owner {
    /// For people; commands use the [`OwnerId`].
    pub name: String,
    /// Decides the statistics of its troops.
    pub nation: Nation,
    /// Owners of one team are allies, and all others enemies.
    pub team: TeamId,
    /// Whether its idle units join their allies' fights.
    pub ai: bool,
}

/// A troop or an animal at the start.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlacedUnit {
    /// What it is.
    pub kind: Kind,
    /// Every troop has one, and no animal.
    pub owner: Option<OwnerId>,
    /// The group that it counts toward.
    pub group: Option<GroupId>,
    /// Its centre.
    pub at: Vec2,
    /// Where its front rank looks.
    pub facing: Angle,
}

/// A structure at the start.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlacedStructure {
    /// What and where it is.
    pub site: Site,
    /// None if it is neutral.
    pub owner: Option<OwnerId>,
    /// The group that it counts toward.
    pub group: Option<GroupId>,
}

/// A kind of structure with its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Site {
    /// One segment of a wall, along its middle.
    Wall(Segment),
    /// A gate.
    Gate {
        /// Along its middle.
        spine: Segment,
        /// Whether it starts open.
        open: bool,
    },
    /// A house, by its centre.
    House(Vec2),
    /// A tower, by its centre.
    Tower(Vec2),
}

impl Site {
    /// The kind that has its statistics.
    pub const fn kind(self) -> Kind {
        match self {
            Self::Wall(_) => Kind::Wall,
            Self::Gate { .. } => Kind::Gate,
            Self::House(_) => Kind::House,
            Self::Tower(_) => Kind::Tower,
        }
    }

    /// The middle of its footprint.
    pub fn centre(self) -> Vec2 {
        match self {
            Self::Wall(spine) | Self::Gate { spine, .. } => (spine.from + spine.to).scaled(1, 2),
            Self::House(at) | Self::Tower(at) => at,
        }
    }

    /// The ground that it covers.
    pub fn footprint(self) -> Rect {
        self.grown(Length::ZERO)
    }

    /// Its footprint with every side moved out by `margin`, or in if that is negative.
    pub fn grown(self, margin: Length) -> Rect {
        let square = |at, side: Length| {
            let half = side / 2 + margin;
            Rect::upright(at, Vec2::new(half, half))
        };
        match self {
            Self::Wall(spine) | Self::Gate { spine, .. } => {
                let beyond = (spine.to - spine.from).with_length(margin);
                let spine = Segment::new(spine.from - beyond, spine.to + beyond);
                Rect::along(spine, WALL_THICKNESS / 2 + margin)
            }
            Self::House(at) => square(at, HOUSE_SIDE),
            Self::Tower(at) => square(at, TOWER_SIDE),
        }
    }

    pub(crate) const fn starts_open(self) -> bool {
        matches!(self, Self::Gate { open: true, .. })
    }
}

/// A cone of high ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hill {
    /// Its summit.
    pub at: Vec2,
    /// From there to its foot.
    pub radius: Length,
    /// Of the summit.
    pub height: Length,
}

impl Setup {
    /// The id of row `index` of [`Setup::structures`].
    pub fn structure_id(&self, index: usize) -> Id {
        Id::at(self.units.len() + index)
    }

    /// Whether `point` is on the map, edges included.
    pub fn contains(&self, point: Vec2) -> bool {
        point.clamped(Vec2::ZERO, self.map) == point
    }

    /// The group of every unit and structure, in the order of their ids.
    pub fn memberships(&self) -> impl Iterator<Item = Option<GroupId>> {
        let units = self.units.iter().map(|unit| unit.group);
        units.chain(self.structures.iter().map(|structure| structure.group))
    }
}
