//! What the rules look up about each unit and structure, worked out from the setup and the state.

use reenact_math::{Length, Rng, Ticks};

use crate::figures::SCAN_PERIOD;
use crate::space::Sorts;
use crate::{
    Content, GroupId, Id, Kind, Mode, OwnerId, Setup, Shape, State, Stats, TeamId, Weapon,
};

#[derive(Clone, Debug)]
pub(crate) struct Profile {
    pub kind: Kind,
    pub owner: Option<OwnerId>,
    /// None for wildlife and neutral structures.
    pub team: Option<TeamId>,
    pub group: Option<GroupId>,
    pub ai: bool,
    pub stats: Stats,
    /// Follows its health.
    pub shape: Shape,
    /// Staggers its scans and spreads its chases. It comes from the seed and not from the id,
    /// which would favour the same side in every match.
    pub quirk: u32,
    /// What the spatial index files it under.
    pub sort: Sorts,
}

/// Each of the first teams has a sort to itself, and then come these.
const LATER_TEAMS: Sorts = 1 << 13;
const WOLVES: Sorts = 1 << 14;
const SHEEP: Sorts = 1 << 15;

fn sort_of(kind: Kind, team: Option<TeamId>) -> Sorts {
    match team {
        Some(team) => 1 << team.0.min(LATER_TEAMS.ilog2()),
        None if kind == Kind::Wolf => WOLVES,
        None => SHEEP,
    }
}

impl Profile {
    pub fn weapon(&self, mode: Mode) -> Option<Weapon> {
        match mode {
            Mode::Melee => self.stats.melee,
            Mode::Ranged => self.stats.ranged,
        }
    }

    /// The sorts of all that it may turn on unbidden.
    pub fn enemy_sorts(&self) -> Sorts {
        !SHEEP & (!self.sort | LATER_TEAMS)
    }

    /// Whether it has soldier slots, and is not a single body.
    pub fn is_squad(&self) -> bool {
        self.stats.soldiers > 1
    }

    /// True once in every `period`.
    #[inline]
    pub fn has_turn(&self, tick: Ticks, period: Ticks) -> bool {
        tick.0.wrapping_add(self.quirk).is_multiple_of(period.0)
    }

    #[inline]
    pub fn scans_at(&self, tick: Ticks) -> bool {
        self.has_turn(tick, SCAN_PERIOD)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Roster {
    /// Of units and structures alike.
    pub profiles: Vec<Profile>,
    // The special stages visit only their own kinds.
    pub engines: Vec<Id>,
    pub elephants: Vec<Id>,
    pub riders: Vec<Id>,
    pub healers: Vec<Id>,
    pub wolves: Vec<Id>,
    pub gates: Vec<Id>,
    pub towers: Vec<Id>,
    /// Living troops, by team.
    pub troops: Vec<u32>,
    /// How many teams began with troops.
    pub contenders: usize,
    /// At least every unit's [`Shape::core`].
    pub largest_core: Length,
    /// At least every unit's [`Shape::extent`].
    pub largest_extent: Length,
}

impl Roster {
    /// The roster at full health, for a setup that has passed its checks.
    pub fn new(setup: &Setup, content: &Content) -> Self {
        let mut roster = Self { troops: vec![0; setup.teams.len()], ..Self::default() };
        let mut quirks = Rng::with_stream(setup.seed, 1);
        let units = setup.units.iter().map(|it| (it.kind, it.owner, it.group));
        let structures = setup.structures.iter().map(|it| (it.site.kind(), it.owner, it.group));
        roster.profiles.reserve_exact(units.len() + structures.len());
        for (kind, owner, group) in units.chain(structures) {
            let player = owner.map(|id| &setup.owners[id.index()]);
            let (stats, shape) = match roster.profiles.last() {
                Some(last) if (last.kind, last.owner) == (kind, owner) => (last.stats, last.shape),
                _ => {
                    let stats = content.get(player.map(|it| it.nation), kind);
                    let stats = stats.expect("it was checked");
                    (*stats, Shape::new(kind, stats, stats.health))
                }
            };
            roster.enlist(Profile {
                kind,
                owner,
                team: player.map(|it| it.team),
                group,
                ai: player.is_some_and(|it| it.ai),
                stats,
                shape,
                quirk: quirks.below(1 << 16),
                sort: sort_of(kind, player.map(|it| it.team)),
            });
        }
        roster.contenders = roster.troops.iter().filter(|&&count| count > 0).count();
        roster
    }

    fn enlist(&mut self, profile: Profile) {
        let id = Id::at(self.profiles.len());
        match profile.kind {
            Kind::Elephant => self.elephants.push(id),
            Kind::Healer => self.healers.push(id),
            Kind::Wolf => self.wolves.push(id),
            Kind::Gate => self.gates.push(id),
            Kind::Tower => self.towers.push(id),
            kind if kind.is_engine() => self.engines.push(id),
            kind if kind.is_cavalry() => self.riders.push(id),
            _ => {}
        }
        if let Some(team) = profile.team.filter(|_| profile.kind.is_troop()) {
            self.troops[team.index()] += 1;
        }
        self.largest_core = self.largest_core.max(profile.shape.core);
        self.largest_extent = self.largest_extent.max(profile.shape.extent);
        self.profiles.push(profile);
    }

    /// Takes in the losses of a saved state, in place of any that it knew.
    pub fn catch_up(&mut self, state: &State) {
        self.troops.fill(0);
        for unit in &state.units {
            if let Some(team) = self.profiles[unit.id].team {
                self.troops[team.index()] += 1;
            }
            self.set_health(unit.id, unit.health);
        }
    }

    /// Follows a change in the health of a unit that was alive.
    pub fn set_health(&mut self, id: Id, health: u32) {
        let profile = &mut self.profiles[id];
        if Shape::soldiers_at(&profile.stats, health) != profile.shape.soldiers() {
            profile.shape = Shape::new(profile.kind, &profile.stats, health);
        }
        if let Some(team) = profile.team.filter(|_| health == 0) {
            self.troops[team.index()] -= 1;
        }
    }
}
