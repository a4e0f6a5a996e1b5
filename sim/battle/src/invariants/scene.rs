//! One moment of a battle, and who could reach whom in it by the rule book. Every answer comes
//! from trying each soldier and each structure that is near enough to matter.

use reenact_math::{Length, Ratio, Rng, Vec2};

use super::atlas::{Area, Atlas, Tags};
use super::ground::Block;
use super::soldiers::{Hint, Soldiers};
use super::terms::Doing;
use crate::figures::{
    HOLD_ARCHER_RANGE, HOLD_SPEAR_RANGE, LARGE_RADIUS, SLOT_SPACING, SOLDIER_RADIUS,
};
use crate::{Id, Kind, OwnerId, Passage, Setup, Stance, State, Stats, Structure, TeamId, Unit};

/// How far inside a structure blows and missiles land.
pub(super) const DEPTH: Length = Length(50);
/// Soldiers stand on whole millimetres, so this near the edge of a reach either answer is right.
pub(super) const DOUBT: Length = Length(10);

/// The tags of units. Teams from the 30th on share one.
const LATER_TEAMS: Tags = 1 << 29;
const WOLVES: Tags = 1 << 30;
pub(super) const ANIMALS: Tags = WOLVES | 1 << 31;

/// What never changes about a unit or a structure.
pub(super) struct Role {
    pub kind: Kind,
    pub owner: Option<OwnerId>,
    pub team: Option<TeamId>,
    pub stats: Stats,
    pub block: Option<Block>,
    /// No soldier is ever farther from the centre.
    pub span: Length,
    pub tag: Tags,
    /// Its draw from the seed, which picks the ticks of its looks and the side of its chases.
    pub lot: u32,
    /// For the units that it is measured against, by the last bits of their ids.
    hints: [Hint; 4],
}

impl Role {
    /// In the order of their ids.
    fn all(setup: &Setup) -> Vec<Self> {
        let content = setup.content.overridden(&setup.overrides);
        let units = setup.units.iter().map(|it| (it.kind, it.owner, None));
        let structures =
            setup.structures.iter().map(|it| (it.site.kind(), it.owner, Some(it.site)));
        let mut lots = Rng::with_stream(setup.seed, 1);
        let role = |(kind, owner, site): (Kind, Option<OwnerId>, Option<_>)| {
            let player = owner.map(|id| &setup.owners[id.index()]);
            let stats = *content.get(player.map(|it| it.nation), kind).expect("the game took it");
            let files = stats.soldiers_per_row.min(stats.soldiers);
            let gaps = [files, stats.soldiers.div_ceil(files)].map(|it| it as i32 - 1);
            let span = Vec2::new(SLOT_SPACING * gaps[0], SLOT_SPACING * gaps[1]).length() / 2;
            let (team, block) = (player.map(|it| it.team), site.map(Block::new));
            let tag = match team {
                Some(team) => 1 << team.0.min(LATER_TEAMS.ilog2()),
                None if kind == Kind::Wolf => WOLVES,
                None => ANIMALS - WOLVES,
            };
            let (span, hints) = (span + DOUBT, Default::default());
            Self { kind, owner, team, stats, block, span, tag, lot: lots.below(1 << 16), hints }
        };
        units.chain(structures).map(role).collect()
    }

    /// The tags of all units that could be fair game to it.
    pub fn foes(&self) -> Tags {
        let wolves = if self.team.is_some() { WOLVES } else { 0 };
        !ANIMALS & !self.tag | LATER_TEAMS | wolves
    }

    /// From its centre to the far side of any of its soldiers.
    pub fn size(&self) -> Length {
        self.span + self.radius()
    }

    /// Of one soldier.
    pub fn radius(&self) -> Length {
        if self.is_engine() || self.is_elephant() { LARGE_RADIUS } else { SOLDIER_RADIUS }
    }
}

/// All that never changes.
pub(super) struct Cast {
    pub roles: Vec<Role>,
    /// Every structure, standing or not.
    structures: Atlas,
    /// The greatest [`Role::size`] of a unit.
    pub largest: Length,
    /// The widest circle that a unit at full strength keeps others out of.
    pub largest_core: Length,
}

impl Cast {
    pub fn new(setup: &Setup) -> Self {
        let (roles, mut structures) = (Role::all(setup), Atlas::default());
        let site = |(index, role): (usize, &Role)| Some((Id::at(index), role.block?.area(), 1));
        structures.fill(setup.structures.len(), roles.iter().enumerate().rev().filter_map(site));
        let largest = roles[..setup.units.len()].iter().map(Role::size).max().unwrap_or_default();
        let core =
            |role: &Role| role.radius() + Soldiers::at_full_strength(&role.stats).half_depth();
        let largest_core = roles.iter().map(core).max().unwrap_or_default();
        Self { roles, structures, largest, largest_core }
    }

    /// Enters the living units of a state, where they stand.
    pub fn locate(&self, state: &State, atlas: &mut Atlas) {
        let living = state.units.iter().zip(&self.roles).rev().filter(|it| it.0.health > 0);
        let spot = |at| Area { low: at, high: at };
        atlas
            .fill(state.units.len(), living.map(|(it, role)| (it.id, spot(it.position), role.tag)));
    }
}

#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub cast: &'a Cast,
    /// Has at least the living units.
    pub units: &'a Atlas,
    pub state: &'a State,
}

impl<'a> Scene<'a> {
    pub fn role(self, id: Id) -> &'a Role {
        &self.cast.roles[id.index()]
    }

    pub fn unit(self, id: Id) -> Option<&'a Unit> {
        self.state.units.get(id.index())
    }

    pub fn structure(self, id: Id) -> &'a Structure {
        &self.state.structures[id.index() - self.state.units.len()]
    }

    pub fn ids(self) -> impl Iterator<Item = Id> + use<> {
        (0..self.cast.roles.len()).map(Id::at)
    }

    pub fn living(self) -> impl Iterator<Item = &'a Unit> {
        self.state.units.iter().filter(|unit| unit.health > 0)
    }

    pub fn health(self, id: Id) -> u32 {
        match self.unit(id) {
            Some(unit) => unit.health,
            None => self.structure(id).health,
        }
    }

    pub fn wound(self, id: Id) -> u32 {
        self.unit(id).map_or_else(|| self.structure(id).wound, |unit| unit.wound)
    }

    /// Of a unit or a tower.
    pub fn target(self, id: Id) -> Option<Id> {
        match self.unit(id) {
            Some(unit) => unit.target.map(|target| target.id),
            None => self.structure(id).target,
        }
    }

    pub fn centre(self, id: Id) -> Vec2 {
        match &self.role(id).block {
            Some(block) => block.centre(),
            None => self.state.units[id.index()].position,
        }
    }

    /// The living unit with the lowest id that has one of `tags`, stands within `radius` of
    /// `centre`, and is `wanted`.
    #[inline]
    pub fn first_near(
        self,
        (centre, radius): (Vec2, Length),
        tags: Tags,
        mut wanted: impl FnMut(&'a Unit) -> bool,
    ) -> Option<Id> {
        self.units.first(Area::around(centre, centre, radius), tags, |id| {
            let unit = &self.state.units[id.index()];
            unit.health > 0 && unit.position.is_within(radius, centre) && wanted(unit)
        })
    }

    /// Visits all such units.
    #[inline]
    pub fn each_near(self, circle: (Vec2, Length), tags: Tags, mut visit: impl FnMut(&'a Unit)) {
        self.first_near(circle, tags, |unit| {
            visit(unit);
            false
        });
    }

    /// Visits the structures, standing or not, that may reach into `area`.
    pub fn each_structure(self, area: Area, visit: impl FnMut(Id)) {
        self.cast.structures.each(area, Tags::MAX, visit);
    }

    /// Barriers are the structures that stand, but for open gates.
    #[inline]
    pub fn is_barrier(self, id: Id) -> bool {
        let row = self.structure(id);
        row.health > 0 && matches!(row.passage, Passage::Closed)
    }

    pub fn has_barriers_of(self, other: Self) -> bool {
        self.state.structures.iter().all(|it| self.is_barrier(it.id) == other.is_barrier(it.id))
    }

    /// The first barrier that is `wanted`, of those that may reach the line with their sides moved
    /// out by `margin`.
    #[inline]
    pub fn barrier(
        self,
        (margin, a, b): (Length, Vec2, Vec2),
        mut wanted: impl FnMut(Id, &'a Block) -> bool,
    ) -> Option<Id> {
        // A slanted structure's corner moves out by less than twice what its sides do.
        self.cast.structures.first(Area::around(a, b, margin * 2), Tags::MAX, |id| {
            self.is_barrier(id)
                && self.role(id).block.as_ref().is_some_and(|block| wanted(id, block))
        })
    }

    /// The first barrier that surely lies between two points, `but` aside.
    pub fn between(self, a: Vec2, b: Vec2, but: Option<Id>) -> Option<Id> {
        self.barrier((Length::ZERO, a, b), |id, block| Some(id) != but && block.cuts(a, b))
    }

    /// Whether surely no barrier comes within `margin` of the line, `but` aside.
    pub fn is_open(self, margin: Length, a: Vec2, b: Vec2, but: Option<Id>) -> bool {
        let is_near = |id, block: &Block| Some(id) != but && block.maybe_within(margin, a, b);
        self.barrier((margin, a, b), is_near).is_none()
    }

    pub fn soldiers(self, id: Id) -> Soldiers {
        Soldiers::of(&self.state.units[id.index()], &self.role(id).stats)
    }

    /// No unit whose centre is farther off is in reach of either of its weapons.
    pub fn farthest_reach(self, id: Id) -> Length {
        let role = self.role(id);
        let held = |kind, bonus| if self.holds_as(id, kind) { bonus } else { Ratio::ONE };
        let bow = role.stats.ranged.map(|it| it.range * held(Kind::Archer, HOLD_ARCHER_RANGE));
        let blade = role.stats.melee.map(|it| it.range * held(Kind::Spearman, HOLD_SPEAR_RANGE));
        bow.max(blade.map(|range| range + role.size() + self.cast.largest)).unwrap_or_default()
    }

    pub fn holds_as(self, id: Id, kind: Kind) -> bool {
        self.role(id).kind == kind && self.unit(id).is_some_and(|it| it.stance == Stance::Hold)
    }

    /// From a soldier's centre to an enemy soldier's, or to where a blow lands in a structure.
    pub fn melee_reach(self, id: Id, target: Id) -> Option<Length> {
        let (own, theirs) = (self.role(id), self.role(target));
        let mut weapon = own.stats.melee?.range;
        if self.holds_as(id, Kind::Spearman) {
            weapon = weapon * HOLD_SPEAR_RANGE;
        }
        if own.is_elephant() && theirs.stats.soldiers > 1 && !self.unit(id)?.never_chases() {
            weapon = Length::ZERO;
        }
        Some(weapon + own.radius() + if theirs.block.is_some() { DEPTH } else { theirs.radius() })
    }

    /// Whether two units have soldiers within `reach`, along a line that is `wanted`.
    pub fn any_pair(
        self,
        (id, other): (Id, Id),
        reach: Length,
        wanted: impl Fn(Vec2, Vec2) -> bool,
    ) -> bool {
        let hints = &self.role(id).hints;
        let hint = &hints[other.index() % hints.len()];
        self.may_pair((id, other), reach)
            && self.soldiers(id).any_pair(&self.soldiers(other), (reach, hint), wanted)
    }

    /// Whether their centres are near enough for that.
    pub fn may_pair(self, (id, other): (Id, Id), reach: Length) -> bool {
        let spans = self.role(id).span + self.role(other).span;
        self.centre(id).is_within(reach + spans, self.centre(other))
    }

    fn surely_touches(self, id: Id, target: Id) -> bool {
        let Some(reach) = self.melee_reach(id, target) else { return false };
        let (here, there) = (self.centre(id), self.centre(target));
        match &self.role(target).block {
            // Only the centre is tried: it is a fair place to strike a structure from.
            Some(block) => {
                let to = block.nearest(here, DEPTH);
                here.is_within(reach - DOUBT, to) && self.is_open(DOUBT, here, to, Some(target))
            }
            None => {
                let is_open = |a, b| self.is_open(DOUBT, a, b, None);
                let is_clear =
                    |from, to| is_open(here, from) && is_open(from, to) && is_open(to, there);
                self.may_pair((id, target), reach - DOUBT)
                    && is_open(here, there)
                    && self.any_pair((id, target), reach - DOUBT, is_clear)
            }
        }
    }

    pub fn surely_in_range(self, id: Id, target: Id) -> bool {
        let stats = &self.role(id).stats;
        let Some(bow) = stats.ranged else { return false };
        let is_holding = self.holds_as(id, Kind::Archer);
        let range = if is_holding { bow.range * HOLD_ARCHER_RANGE } else { bow.range };
        let from = self.centre(id);
        let (to, doubt) = match &self.role(target).block {
            Some(block) => (block.nearest(from, DEPTH), DOUBT),
            None => (self.centre(target), Length::ZERO),
        };
        let squared = (to - from).length_squared();
        (stats.dead_zone + doubt).squared() <= squared && squared <= (range - doubt).squared()
    }

    /// Whether the weapon that `id` would use on `target` surely reaches it.
    pub fn surely_reaches(self, id: Id, target: Id) -> bool {
        if self.role(id).shoots() && !self.role(id).brawls_with(self.role(target)) {
            return self.surely_in_range(id, target);
        }
        let is_drawn_in = self.unit(id).is_some_and(|unit| unit.has_lock() && !unit.never_chases());
        (!is_drawn_in && self.surely_in_range(id, target)) || self.surely_touches(id, target)
    }
}
