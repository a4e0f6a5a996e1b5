//! One moment of a battle, and who could reach whom in it by the rule book. Every answer comes
//! from trying each soldier and each structure.

use reenact_math::{Length, Vec2};

use super::ground::Block;
use crate::figures::{
    HOLD_ARCHER_RANGE, HOLD_SPEAR_RANGE, LARGE_RADIUS, SLOT_SPACING, SOLDIER_RADIUS,
};
use crate::{Id, Kind, OwnerId, Passage, Setup, Stance, State, Stats, Structure, TeamId, Unit};

/// How far inside a structure blows and missiles land.
pub(super) const DEPTH: Length = Length(50);
/// Soldiers stand on whole millimetres, so this near the edge of a reach either answer is right.
pub(super) const DOUBT: Length = Length(10);

/// What never changes about a unit or a structure.
pub(super) struct Role {
    pub kind: Kind,
    pub owner: Option<OwnerId>,
    pub team: Option<TeamId>,
    pub stats: Stats,
    pub block: Option<Block>,
    /// No soldier is ever farther from the centre.
    pub span: Length,
}

impl Role {
    /// In the order of their ids.
    pub fn all(setup: &Setup) -> Vec<Self> {
        let content = setup.content.overridden(&setup.overrides);
        let units = setup.units.iter().map(|it| (it.kind, it.owner, None));
        let structures =
            setup.structures.iter().map(|it| (it.site.kind(), it.owner, Some(it.site)));
        let role = |(kind, owner, site): (Kind, Option<OwnerId>, Option<_>)| {
            let player = owner.map(|id| &setup.owners[id.index()]);
            let stats = *content.get(player.map(|it| it.nation), kind).expect("the game took it");
            let files = stats.soldiers_per_row.min(stats.soldiers);
            let gaps = [files, stats.soldiers.div_ceil(files)].map(|it| it as i32 - 1);
            let span = Vec2::new(SLOT_SPACING * gaps[0], SLOT_SPACING * gaps[1]).length() / 2;
            let (team, block) = (player.map(|it| it.team), site.map(Block::new));
            Self { kind, owner, team, stats, block, span: span + DOUBT }
        };
        units.chain(structures).map(role).collect()
    }

    /// Of one soldier.
    pub fn radius(&self) -> Length {
        if self.kind.is_engine() || self.kind.is_elephant() { LARGE_RADIUS } else { SOLDIER_RADIUS }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub roles: &'a [Role],
    pub state: &'a State,
}

impl<'a> Scene<'a> {
    pub fn role(self, id: Id) -> &'a Role {
        &self.roles[id.index()]
    }

    pub fn unit(self, id: Id) -> Option<&'a Unit> {
        self.state.units.get(id.index())
    }

    fn structure(self, id: Id) -> &'a Structure {
        &self.state.structures[id.index() - self.state.units.len()]
    }

    pub fn ids(self) -> impl Iterator<Item = Id> + use<> {
        (0..self.roles.len()).map(Id::at)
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

    /// The structures that stand, but for open gates.
    pub fn barriers(self) -> impl Iterator<Item = (Id, &'a Block)> {
        let rows = self.state.structures.iter().zip(&self.roles[self.state.units.len()..]);
        rows.filter(|(row, _)| row.health > 0 && matches!(row.passage, Passage::Closed))
            .filter_map(|(row, role)| Some((row.id, role.block.as_ref()?)))
    }

    /// The barriers that surely lie between two points.
    pub fn between(self, a: Vec2, b: Vec2) -> impl Iterator<Item = Id> {
        self.barriers().filter(move |(_, block)| block.cuts(a, b)).map(|(id, _)| id)
    }

    /// Whether surely none does, `but` aside.
    fn is_open(self, a: Vec2, b: Vec2, but: Option<Id>) -> bool {
        self.barriers().all(|(id, block)| Some(id) == but || !block.maybe_within(DOUBT, a, b))
    }

    /// Where a unit's living soldiers stand: full ranks from the front, and a centred last one.
    pub fn soldiers(self, id: Id) -> impl Iterator<Item = Vec2> + Clone {
        let (unit, stats) = (&self.state.units[id.index()], &self.role(id).stats);
        let shares = u64::from(unit.health) * u64::from(stats.soldiers);
        let count = shares.div_ceil(stats.health.into()) as i32;
        let files = stats.soldiers_per_row as i32;
        let ranks = (count + files - 1) / files;
        (0..count).map(move |nth| {
            let (rank, file) = (nth / files, nth % files);
            let width = files.min(count - rank * files);
            let (ahead, left) = (ranks - 1 - 2 * rank, width - 1 - 2 * file);
            let offset = Vec2::new(SLOT_SPACING * ahead / 2, SLOT_SPACING * left / 2);
            unit.position + unit.facing.rotate(offset)
        })
    }

    fn holds_as(self, id: Id, kind: Kind) -> bool {
        self.role(id).kind == kind && self.unit(id).is_some_and(|it| it.stance == Stance::Hold)
    }

    /// From a soldier's centre to an enemy soldier's, or to where a blow lands in a structure.
    pub fn melee_reach(self, id: Id, target: Id) -> Option<Length> {
        let (own, theirs) = (self.role(id), self.role(target));
        let mut weapon = own.stats.melee?.range;
        if self.holds_as(id, Kind::Spearman) {
            weapon = weapon * HOLD_SPEAR_RANGE;
        }
        if own.kind.is_elephant() && theirs.stats.soldiers > 1 && !self.unit(id)?.stands_fast() {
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
        let (centre, near) = (self.centre(other), reach + self.role(other).span);
        self.centre(id).is_within(near + self.role(id).span, centre)
            && self.soldiers(id).filter(|from| from.is_within(near, centre)).any(|from| {
                self.soldiers(other).any(|to| from.is_within(reach, to) && wanted(from, to))
            })
    }

    fn surely_touches(self, id: Id, target: Id) -> bool {
        let Some(reach) = self.melee_reach(id, target) else { return false };
        let (here, there) = (self.centre(id), self.centre(target));
        match &self.role(target).block {
            // Only the centre is tried: it is a fair place to strike a structure from.
            Some(block) => {
                let to = block.nearest(here, DEPTH);
                here.is_within(reach - DOUBT, to) && self.is_open(here, to, Some(target))
            }
            None => self.any_pair((id, target), reach - DOUBT, |from, to| {
                let legs = [(here, there), (here, from), (from, to), (to, there)];
                legs.into_iter().all(|(a, b)| self.is_open(a, b, None))
            }),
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
        let kind = self.role(target).kind;
        if self.role(id).stats.ranged.is_some() && (kind.is_structure() || kind.is_elephant()) {
            return self.surely_in_range(id, target);
        }
        let is_drawn_in = self.unit(id).is_some_and(|unit| unit.is_locked() && !unit.stands_fast());
        (!is_drawn_in && self.surely_in_range(id, target)) || self.surely_touches(id, target)
    }
}
