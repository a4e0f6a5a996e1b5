//! What never changes in a match, and its limits.

use reenact_math::{Catalog, ids, require, within};
use serde::{Deserialize, Serialize};

use crate::{Anatomy, Body, Kind, Tool};

pub(crate) const MAX_BEINGS: usize = 1024;
pub(crate) const MAX_ROOMS: usize = 1024;
const MAX_CARRIED: usize = 32;

ids! {
    /// A creature or an object.
    BeingId,
    /// A room.
    RoomId,
    /// An entry of [`Setup::kinds`].
    KindId,
    /// An entry of [`Setup::tools`].
    ToolId,
}

/// All that a match starts from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    /// Of the rules' random numbers.
    pub seed: u64,
    /// The statistics of creatures and objects.
    pub kinds: Catalog<Kind>,
    /// The statistics of weapons and armour.
    pub tools: Catalog<Tool>,
    /// By [`RoomId`].
    pub rooms: Vec<Room>,
    /// By [`BeingId`].
    pub beings: Vec<Spawn>,
}

/// A place. Beings fight only within one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Room {
    /// For the log.
    pub name: String,
    /// Where one can go from here.
    pub exits: Vec<RoomId>,
}

/// Who is behind a being.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// A person, who can lose their link and leaves a ghost.
    Player,
    /// A monster that is held to a player's attacks and hit locations.
    Emulator,
    /// Any other monster, or an object.
    #[default]
    Npc,
}

/// A being as it starts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spawn {
    /// For the log and the outcome.
    pub name: String,
    /// Who wins if it does. The rules let anyone attack anyone.
    pub side: Option<String>,
    /// Its statistics.
    pub kind: KindId,
    /// Who is behind it.
    pub role: Role,
    /// Where it starts.
    pub room: RoomId,
    /// The tools that it has in use.
    pub equipped: Vec<ToolId>,
    /// The other tools that it has.
    pub carried: Vec<ToolId>,
    /// An object shuts the way between its room and this one, until it is broken.
    pub bars: Option<RoomId>,
}

impl Setup {
    /// The statistics of a being that exists.
    pub fn kind(&self, who: BeingId) -> &Kind {
        &self.kinds[self.beings[who.index()].kind.index()]
    }

    /// Checks every limit, and gives the anatomy of each kind.
    pub(crate) fn check(&self) -> Result<Vec<Anatomy>, String> {
        within("the number of rooms", self.rooms.len(), 1..=MAX_ROOMS)?;
        within("the number of beings", self.beings.len(), 0..=MAX_BEINGS)?;
        self.kinds.check(Kind::check)?;
        self.tools.check(Tool::check)?;
        let mut exits = self.rooms.iter().flat_map(|room| &room.exits);
        require(exits.all(|exit| exit.index() < self.rooms.len()), "an exit leads to no room")?;
        for spawn in &self.beings {
            self.check_spawn(spawn).map_err(|cause| format!("`{}`: {cause}", spawn.name))?;
        }
        self.kinds.0.iter().map(|kind| Anatomy::of(&kind.figures)).collect()
    }

    pub(crate) fn check_spawn(&self, spawn: &Spawn) -> Result<(), String> {
        let kind = &self.kinds.0.get(spawn.kind.index()).ok_or("its kind does not exist")?.figures;
        let mut rooms = spawn.bars.iter().chain([&spawn.room]);
        require(rooms.all(|room| room.index() < self.rooms.len()), "its room does not exist")?;
        require(spawn.bars.is_none() || kind.body == Body::Object, "only an object bars a way")?;
        require(spawn.side.is_none() || kind.body != Body::Object, "an object takes no side")?;
        let plain = kind.body == Body::Humanoid && kind.attacks.len() + kind.locations.len() == 0;
        require(
            spawn.role == Role::Npc || plain,
            "a player or an emulator is a humanoid with no added attacks or hit locations",
        )?;
        within("the number of carried tools", spawn.carried.len(), 0..=MAX_CARRIED)?;
        let known = |tool: &ToolId| tool.index() < self.tools.0.len();
        require(spawn.carried.iter().chain(&spawn.equipped).all(known), "a tool does not exist")?;
        self.check_equipped(&Anatomy::of(kind)?, &spawn.equipped)
    }

    pub(crate) fn check_equipped(&self, body: &Anatomy, tools: &[ToolId]) -> Result<(), String> {
        for (index, &tool) in tools.iter().enumerate() {
            let name = |tool: ToolId| &self.tools.0[tool.index()].name;
            if !body.fits(&self.tools[tool.index()]) {
                return Err(format!("it has no slot for `{}`", name(tool)));
            }
            if let Some(rival) = self.rival(tool, &tools[..index]) {
                return Err(format!("`{}` and `{}` need the same slot", name(rival), name(tool)));
            }
        }
        Ok(())
    }

    /// The first of `equipped` that holds a slot which `tool` needs.
    pub(crate) fn rival(&self, tool: ToolId, equipped: &[ToolId]) -> Option<ToolId> {
        let needed = &self.tools[tool.index()].slots;
        let competes = |other: &ToolId| {
            self.tools[other.index()].slots.iter().any(|slot| needed.contains(slot))
        };
        equipped.iter().copied().find(competes)
    }
}

impl Spawn {
    pub(crate) fn owns(&self, tool: ToolId) -> bool {
        self.carried.contains(&tool) || self.equipped.contains(&tool)
    }
}
