//! What a setup and a saved state must keep to. Both can come from a stranger's replay, and
//! within these limits no rule can overflow, index out of bounds or run for ever.

use std::mem::discriminant;
use std::ops::RangeInclusive;

use reenact_math::{Length, Ratio, Ticks, Vec2, require, within};

use crate::figures::TICKS_PER_SECOND;
use crate::{
    Battle, Content, EXCHANGE, GroupId, Hill, Id, Kind, Mode, Motion, OwnerId, Passage, Phase,
    Purpose, Route, Search, Setup, Site, Special, Stance, State, Stats, Task, Unit, Weapon,
};

/// Troops and animals in a battle.
pub const UNITS: usize = 200_000;
/// Structures, with each wall segment counted.
pub const STRUCTURES: usize = 50_000;
/// Structures that come near one 4 m square of ground.
pub const STRUCTURES_IN_ONE_PLACE: usize = 64;
/// Owners, and likewise teams.
pub const OWNERS: usize = 256;
/// Hills.
pub const HILLS: usize = 1024;
/// Rows of statistics, and likewise overrides.
pub const STATS: usize = 256;
/// Each side of the map.
pub const MAP_SIDE: RangeInclusive<Length> = Length::metres(1)..=Length::metres(8192);
/// One segment of a wall.
pub const WALL_SEGMENT: RangeInclusive<Length> = Length(200)..=Length::metres(4);
/// A gate.
pub const GATE: RangeInclusive<Length> = Length(200)..=Length::metres(32);

fn each<T>(
    list: &str,
    rows: &[T],
    mut check: impl FnMut(usize, &T) -> Result<(), String>,
) -> Result<(), String> {
    rows.iter().enumerate().try_for_each(|(index, row)| {
        check(index, row).map_err(|cause| format!("{list}[{index}]: {cause}"))
    })
}

#[inline]
pub(crate) fn check_on_map(map: Vec2, point: Vec2) -> Result<(), String> {
    let on_map = point.clamped(Vec2::ZERO, map) == point;
    on_map.then_some(()).ok_or_else(|| format!("{point} is off the map, which ends at {map}"))
}

pub(crate) fn check_stats(kind: Kind, stats: &Stats) -> Result<(), String> {
    let farthest = Length::metres(100);
    let check_weapon = |name: &str, weapon: Option<Weapon>| {
        let Some(weapon) = weapon else { return Ok(()) };
        within("range", weapon.range, Length::metres(1)..=farthest)
            .and(within("damage", weapon.damage, 0..=1_000_000))
            .and(within("cooldown in ticks", weapon.cooldown.0, 6..=600 * TICKS_PER_SECOND))
            .map_err(|cause| format!("{name}_{cause}"))
    };
    within("health", stats.health, 1..=100_000_000)?;
    within("speed", stats.speed, Length::ZERO..=Length::metres(30))?;
    within("vision", stats.vision, Length::ZERO..=farthest)?;
    check_weapon("melee", stats.melee)?;
    check_weapon("ranged", stats.ranged)?;
    let range = stats.ranged.map_or(Length::ZERO, |weapon| weapon.range);
    within("dead_zone", stats.dead_zone, Length::ZERO..=range)?;
    within("soldiers", stats.soldiers, 1..=100)?;
    within("soldiers_per_row", stats.soldiers_per_row, 1..=25)?;
    within("the number of rows", stats.soldiers.div_ceil(stats.soldiers_per_row), 1..=25)?;
    let (melee, ranged) = (stats.melee.is_some(), stats.ranged.is_some());
    let (fits, arms) = match kind {
        _ if !kind.is_armed() => (!melee && !ranged, "no weapon"),
        Kind::Catapult | Kind::Ballista | Kind::Tower => (ranged && !melee, "only a ranged weapon"),
        _ => (melee, "a melee weapon"),
    };
    fits.then_some(()).ok_or_else(|| format!("`{}` has {arms}", kind.name()))
}

pub(crate) fn check_site(map: Vec2, site: Site) -> Result<(), String> {
    let (spine, what, limits) = match site {
        Site::House(at) | Site::Tower(at) => return check_on_map(map, at),
        Site::Wall(spine) => (spine, "the length of a wall segment", WALL_SEGMENT),
        Site::Gate { spine, .. } => (spine, "the length of a gate", GATE),
    };
    check_on_map(map, spine.from)?;
    check_on_map(map, spine.to)?;
    within(what, spine.from.distance(spine.to), limits)
}

pub(crate) fn check_hill(map: Vec2, hill: &Hill) -> Result<(), String> {
    check_on_map(map, hill.at)?;
    within("radius", hill.radius, Length(1)..=*MAP_SIDE.end())?;
    within("height", hill.height, Length::ZERO..=Length::metres(1000))
}

/// Checks all but where units stand, and gives the statistics in force.
pub(crate) fn check_setup(setup: &Setup) -> Result<Content, String> {
    within("the map's width", setup.map.x, MAP_SIDE)?;
    within("the map's height", setup.map.y, MAP_SIDE)?;
    for (what, count, limit) in [
        ("the number of units", setup.units.len(), UNITS),
        ("the number of structures", setup.structures.len(), STRUCTURES),
        ("the number of groups", setup.groups.len(), UNITS + STRUCTURES),
        ("the number of owners", setup.owners.len(), OWNERS),
        ("the number of teams", setup.teams.len(), OWNERS),
        ("the number of hills", setup.hills.len(), HILLS),
        ("the number of rows of statistics", setup.content.0.len(), STATS),
        ("the number of overrides", setup.overrides.len(), STATS),
    ] {
        within(what, count, 0..=limit)?;
    }
    let content = setup.content.overridden(&setup.overrides);
    each("content", &content.0, |_, entry| check_stats(entry.kind, &entry.stats))?;
    each("hills", &setup.hills, |_, hill| check_hill(setup.map, hill))?;
    each("owners", &setup.owners, |_, owner| {
        require(owner.team.index() < setup.teams.len(), "no such team")
    })?;
    let mut last = None;
    let mut check_belonging = |kind: Kind, owner: Option<OwnerId>, group: Option<GroupId>| {
        // A block of troops or a wall is many rows that are alike.
        if last.replace((kind, owner, group)) == Some((kind, owner, group)) {
            return Ok(());
        }
        require(group.is_none_or(|id| id.index() < setup.groups.len()), "no such group")?;
        require(owner.is_none_or(|id| id.index() < setup.owners.len()), "no such owner")?;
        let nation = owner.map(|id| setup.owners[id.index()].nation);
        require(content.get(nation, kind).is_some(), "no statistics for its kind and nation")
    };
    each("units", &setup.units, |_, unit| {
        require(!unit.kind.is_structure(), "a structure is not a unit")?;
        require(unit.owner.is_some() == unit.kind.is_troop(), "troops have owners, animals none")?;
        check_on_map(setup.map, unit.at)?;
        check_belonging(unit.kind, unit.owner, unit.group)
    })?;
    each("structures", &setup.structures, |_, structure| {
        check_site(setup.map, structure.site)?;
        check_belonging(structure.site.kind(), structure.owner, structure.group)
    })?;
    Ok(content)
}

/// Checks that a state has a row for everything in the setup.
pub(crate) fn check_rows(setup: &Setup, state: &State) -> Result<(), String> {
    let rows = (state.units.len(), state.structures.len(), state.damage_taken.len());
    let expected = (setup.units.len(), setup.structures.len(), setup.groups.len());
    require(rows == expected, "the state has other units, structures or groups than the setup")
}

/// No length or timer that the rules produce comes near these.
const ANY_LENGTH: RangeInclusive<Length> = Length::ZERO..=Length(1 << 30);
const ANY_TIME: Ticks = Ticks(1 << 20);

impl Battle {
    pub(crate) fn check_state(&self) -> Result<(), String> {
        each("units", &self.state.units, |index, unit| {
            require(unit.id == Id::at(index), "its id is not its index")?;
            self.check_health(unit.id, unit.health, unit.wound)?;
            self.check_body(unit)?;
            self.check_orders(unit)?;
            self.check_fight(unit)
        })?;
        each("structures", &self.state.structures, |index, structure| {
            require(structure.id == self.setup.structure_id(index), "its id is out of order")?;
            self.check_health(structure.id, structure.health, structure.wound)?;
            let is_gate = self.roster.profiles[structure.id].kind == Kind::Gate;
            require(is_gate || structure.passage == Passage::Closed, "only gates open")?;
            self.check_id(structure.target)
        })?;
        let search = self.state.search.as_ref().map_or(Ok(()), |it| self.check_search(it));
        search.map_err(|cause| format!("search: {cause}"))
    }

    fn check_search(&self, search: &Search) -> Result<(), String> {
        require(self.unit(search.unit).is_some(), "it is for no unit")?;
        check_on_map(self.setup.map, search.from).and(check_on_map(self.setup.map, search.to))?;
        let are_structures = search.changed.iter().all(|&id| self.structure(id).is_some());
        let is_sound = are_structures && search.changed.is_sorted_by(|one, next| one < next);
        require(is_sound, "`changed` is not a rising list of structures")
    }

    fn check_id(&self, id: Option<Id>) -> Result<(), String> {
        require(id.is_none_or(|id| self.kind(id).is_some()), "it refers to an unknown id")
    }

    fn check_health(&self, id: Id, health: u32, wound: u32) -> Result<(), String> {
        within("health", health, 0..=self.roster.profiles[id].stats.health)?;
        within("wound", wound, 0..=999_999)
    }

    fn check_body(&self, unit: &Unit) -> Result<(), String> {
        let profile = &self.roster.profiles[unit.id];
        check_on_map(self.setup.map, unit.position)?;
        let is_clear = !unit.is_alive() || self.obstacles.is_walkable(unit.position);
        require(is_clear, "it is inside a structure, or less than 0.5 m from one")?;
        within("speed", unit.speed, ANY_LENGTH)?;
        require(unit.layout.is_none() || profile.stats.layout.is_some(), "it has no layout")?;
        let is_own = discriminant(&unit.special) == discriminant(&Special::of(profile.kind));
        require(is_own, "its `special` is that of another kind")?;
        match unit.special {
            Special::Engine { loaded } => require(loaded <= ANY_TIME, "it loaded too long"),
            Special::Elephant(elephant) => require(elephant.stride <= ANY_TIME, "a long stride"),
            _ => Ok(()),
        }
    }

    fn check_orders(&self, unit: &Unit) -> Result<(), String> {
        let map = self.setup.map;
        let is_busy = unit.task.is_some() || unit.motion.is_some() || unit.target.is_some();
        require(unit.is_alive() || !is_busy, "it is dead, and yet busy")?;
        if let Stance::Guard(guard) = unit.stance {
            check_on_map(map, guard.post)
                .and(check_on_map(map, guard.centre.unwrap_or_default()))?;
            require(guard.offset.clamped(-map, map) == guard.offset, "it is far from its post")?;
            self.check_id(guard.ward)?;
        }
        match unit.task {
            Some(Task::Attack { target, .. }) => {
                self.check_id(Some(target))?;
                require(self.roster.profiles[unit.id].kind.is_armed(), "it cannot attack")?;
            }
            Some(Task::AttackMove(to)) => check_on_map(map, to)?,
            Some(Task::Patrol { next, after }) => {
                check_on_map(map, next).and(check_on_map(map, after))?;
            }
            None => {}
        }
        if let Some(member) = unit.army {
            check_on_map(map, member.place)?;
            within("cohesion", member.cohesion, Ratio::ZERO..=Ratio::ONE)?;
        }
        unit.motion.as_ref().map_or(Ok(()), |motion| check_motion(map, motion))
    }

    fn check_fight(&self, unit: &Unit) -> Result<(), String> {
        let Some(target) = unit.target else {
            return require(unit.phase != Phase::Engaged, "it is engaged without a target");
        };
        let profile = &self.roster.profiles[unit.id];
        self.check_id(Some(target.id))?;
        require(profile.kind.is_armed(), "it cannot attack")?;
        require(usize::from(target.beat) < EXCHANGE.len(), "no such beat")?;
        let can_lock = |id: Id| self.roster.profiles[id].weapon(Mode::Melee).is_some();
        let is_sound = can_lock(unit.id) && can_lock(target.id);
        require(!target.locked || is_sound, "a lock takes two melee weapons")
    }
}

fn check_motion(map: Vec2, motion: &Motion) -> Result<(), String> {
    if let Route::Drifted(drift) = motion.route {
        within("drift", drift, ANY_LENGTH)?;
    }
    motion.via.iter().chain([&motion.goal]).try_for_each(|&point| check_on_map(map, point))?;
    within("record", motion.record, ANY_LENGTH)?;
    within("squeeze", motion.squeeze, ANY_LENGTH)?;
    match motion.purpose {
        Purpose::Ring(radius) => within("ring", radius, ANY_LENGTH),
        _ => Ok(()),
    }
}
