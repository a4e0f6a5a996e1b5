//! Puts a scenario's hills, structures, troops and animals on the map.

use reenact_math::{Angle, Length, Rng, Segment, Vec2, div_round, within};

use super::Sides;
use super::file::{AnimalTable, File, Name, Pair, StructureTable, TroopTable, Whole};
use super::values::{Directory, Read, Reader, angle};
use crate::figures::WALL_SEGMENT;
use crate::limits;
use crate::space::{Obstacles, mean};
use crate::{GroupId, Hill, Kind, Owner, PlacedStructure, PlacedUnit, Setup, Site, TeamId};

const TROOP_SPACING: Vec2 = Vec2::metres(7, 5);
const ANIMAL_SPACING: Vec2 = Vec2::mm(1500, 1500);

/// Half a turn of the sides, after which each stands where the other stood.
#[derive(Clone, Copy)]
pub(super) struct Swap {
    pub doubled_pivot: Vec2,
    /// Whether hills, animals and neutral structures turn too.
    pub with_ground: bool,
}

/// Like units in ranks, before they are checked and scattered.
struct Block<'a> {
    /// The middle of the front rank.
    front: PlacedUnit,
    count: u32,
    ranks: u32,
    /// Between files, and between ranks.
    spacing: Vec2,
    written: &'a Pair,
}

impl Block<'_> {
    fn places(&self) -> impl Iterator<Item = Vec2> {
        let files = self.count.div_ceil(self.ranks);
        (0..self.count).map(move |nth| {
            let (rank, file) = (nth / files, nth % files);
            let half_steps =
                i64::from(files.min(self.count - rank * files) - 1) - 2 * i64::from(file);
            let left = half_steps * i64::from(self.spacing.x.0) / 2;
            let ahead = -i64::from(rank) * i64::from(self.spacing.y.0);
            // Anything farther is off the map just the same.
            let [ahead, left] = [ahead, left].map(|it| it.clamp(-1 << 29, 1 << 29) as i32);
            self.front.at + self.front.facing.rotate(Vec2::mm(ahead, left))
        })
    }
}

pub(super) struct Field<'a> {
    pub setup: Setup,
    pub groups: Directory,
    reader: Reader<'a>,
    sides: &'a Sides,
    swap: Option<Swap>,
    /// The team and the `at` of each table of troops.
    fronts: Vec<(TeamId, Vec2)>,
    unit_count: usize,
}

impl<'a> Field<'a> {
    pub fn lay_out(
        reader: Reader<'a>,
        file: &'a File,
        sides: &'a Sides,
        setup: Setup,
        swap: Option<Swap>,
    ) -> Read<Self> {
        let (groups, fronts) = (Directory::default(), Vec::new());
        let mut field = Self { setup, groups, reader, sides, swap, fronts, unit_count: 0 };
        field.raise_hills(file)?;
        let obstacles = field.build_all(&file.structure)?;
        let mut blocks = file.troop.iter().map(|it| field.troops(it)).collect::<Read<Vec<_>>>()?;
        if swap.is_some() {
            blocks.sort_by_key(|block| block.front.owner);
        }
        for table in &file.animal {
            blocks.push(field.animals(table)?);
        }
        let scatter = |it| reader.length_in("scatter", it, Length::ZERO..=Length::metres(100));
        let scatter = file.scatter.as_ref().map_or(Ok(Length::ZERO), scatter)?;
        let mut rng = Rng::with_stream(field.setup.seed, 2);
        for block in &blocks {
            for place in block.places() {
                let at = reader.blame(block.written, field.standing_room(&obstacles, place))?;
                let moved = at + rng.offset_within(scatter);
                let at = obstacles.walk_toward(at, moved);
                field.setup.units.push(PlacedUnit { at, ..block.front });
            }
        }
        field.setup.groups.clone_from(&field.groups.names);
        Ok(field)
    }

    /// Twice the point midway between the first team's troops and everyone else's.
    pub fn between_sides(&self) -> Vec2 {
        let first = self.fronts.first().map(|front| front.0);
        let (own, others): (Vec<_>, Vec<_>) =
            self.fronts.iter().partition(|it| Some(it.0) == first);
        let middle = |fronts: Vec<&(TeamId, Vec2)>| mean(fronts.iter().map(|it| it.1));
        if others.is_empty() { self.setup.map } else { middle(own) + middle(others) }
    }

    fn swap_for(&self, is_owned: bool) -> Option<Swap> {
        self.swap.filter(|swap| is_owned || swap.with_ground)
    }

    /// A point that belongs to a side, or to the ground. A swap may take it off the map.
    pub fn point(&self, pair: &Pair, is_owned: bool) -> Read<Vec2> {
        let written = self.reader.point(pair, self.setup.map)?;
        Ok(self.swap_for(is_owned).map_or(written, |swap| swap.doubled_pivot - written))
    }

    pub fn facing(&self, written: Angle, is_owned: bool) -> Angle {
        self.swap_for(is_owned).map_or(written, |_| written + Angle::HALF)
    }

    fn group(&mut self, name: Option<&Name>) -> Read<Option<GroupId>> {
        name.map(|it| self.groups.declare(self.reader, "group", it).map(GroupId::at)).transpose()
    }

    fn raise_hills(&mut self, file: &File) -> Read<()> {
        let reader = self.reader;
        for table in &file.hill {
            let (radius, height) = (reader.length(&table.radius)?, reader.length(&table.height)?);
            let hill = Hill { at: self.point(&table.at, false)?, radius, height };
            self.setup.hills.push(hill);
            let count = within("the number of hills", self.setup.hills.len(), 0..=limits::HILLS);
            reader.blame(&table.at, limits::check_hill(self.setup.map, &hill).and(count))?;
        }
        Ok(())
    }

    fn build_all(&mut self, tables: &[StructureTable]) -> Read<Obstacles> {
        let mut ends = Vec::new();
        for table in tables {
            self.build(table)?;
            ends.push(self.setup.structures.len());
        }
        let sites = self.setup.structures.iter().map(|it| (it.site, !it.site.starts_open()));
        Obstacles::new(self.setup.map, sites).or_else(|pile| {
            let table = &tables[ends.partition_point(|&end| end <= pile.structure)];
            self.reader.fail(&table.kind, pile.to_string())
        })
    }

    fn build(&mut self, table: &StructureTable) -> Read<()> {
        let reader = self.reader;
        let kind = reader.kind("structure kind", &table.kind, Kind::is_structure)?;
        let owner = table.owner.as_ref().map(|name| self.sides.find(reader, name)).transpose()?;
        let group = self.group(table.name.as_ref())?;
        if let Some(open) = table.open.as_ref().filter(|_| kind != Kind::Gate) {
            return reader.fail(open, "only a gate can be open");
        }
        let point = |pair| self.point(pair, owner.is_some());
        let sites = match (kind, &table.at, &table.from, &table.to) {
            (Kind::House, Some(at), None, None) => vec![Site::House(point(at)?)],
            (Kind::Tower, Some(at), None, None) => vec![Site::Tower(point(at)?)],
            (Kind::Wall, None, Some(from), Some(to)) => segments(point(from)?, point(to)?),
            (Kind::Gate, None, Some(from), Some(to)) => {
                let open = table.open.as_ref().is_some_and(|open| *open.get_ref());
                vec![Site::Gate { spine: Segment::new(point(from)?, point(to)?), open }]
            }
            _ => {
                let is_line = matches!(kind, Kind::Wall | Kind::Gate);
                let keys = if is_line { "`from` and `to`" } else { "`at`" };
                let cause = format!("a {} is placed with {keys} alone", kind.name());
                return reader.fail(&table.kind, cause);
            }
        };
        let count = self.setup.structures.len() + sites.len();
        let count = within("the number of structures", count, 0..=limits::STRUCTURES);
        reader.blame(&table.kind, count)?;
        for site in sites {
            reader.blame(&table.kind, limits::check_site(self.setup.map, site))?;
            self.setup.structures.push(PlacedStructure { site, owner, group });
        }
        Ok(())
    }

    /// Reads a count, and refuses it before anything is made if the battle grows too large.
    fn count(&mut self, count: Option<&Whole>, at: &'a Pair) -> Read<u32> {
        let read = |it| self.reader.whole("count", it, 1..=limits::UNITS as u32);
        let number = count.map_or(Ok(1), read)?;
        self.unit_count += number as usize;
        let total = within("the number of units", self.unit_count, 0..=limits::UNITS);
        match count {
            Some(count) => self.reader.blame(count, total)?,
            None => self.reader.blame(at, total)?,
        }
        Ok(number)
    }

    fn troops(&mut self, table: &'a TroopTable) -> Read<Block<'a>> {
        let reader = self.reader;
        let owner = self.sides.find(reader, &table.owner)?;
        let kind = reader.kind("troop kind", &table.kind, Kind::is_troop)?;
        let Owner { nation, team, .. } = self.setup.owners[owner.index()];
        if self.setup.content.get(Some(nation), kind).is_none() {
            return reader.fail(&table.kind, format!("{} has no `{}`", nation.name(), kind.name()));
        }
        let spacing = |pair| match reader.pair(pair)? {
            apart if apart.x.min(apart.y) > Length::ZERO => Ok(apart),
            _ => reader.fail(pair, "spacing must be more than 0"),
        };
        let ranks = |it| reader.whole("ranks", it, 1..=limits::UNITS as u32);
        let (at, facing) = (self.point(&table.at, true)?, self.facing(angle(table.facing), true));
        self.fronts.push((team, at));
        let group = self.group(table.name.as_ref())?;
        Ok(Block {
            front: PlacedUnit { kind, owner: Some(owner), group, at, facing },
            count: self.count(table.count.as_ref(), &table.at)?,
            ranks: table.ranks.as_ref().map_or(Ok(1), ranks)?,
            spacing: table.spacing.as_ref().map_or(Ok(TROOP_SPACING), spacing)?,
            written: &table.at,
        })
    }

    fn animals(&mut self, table: &'a AnimalTable) -> Read<Block<'a>> {
        let kind = self.reader.kind("animal kind", &table.kind, Kind::is_animal)?;
        let (at, facing) = (self.point(&table.at, false)?, self.facing(Angle::ZERO, false));
        let group = self.group(table.name.as_ref())?;
        let count = self.count(table.count.as_ref(), &table.at)?;
        let front = PlacedUnit { kind, owner: None, group, at, facing };
        Ok(Block {
            front,
            count,
            ranks: count.isqrt(),
            spacing: ANIMAL_SPACING,
            written: &table.at,
        })
    }

    /// `place`, or a step back from it if it is beside a structure and within its clearance.
    fn standing_room(&self, obstacles: &Obstacles, place: Vec2) -> Result<Vec2, String> {
        limits::check_on_map(self.setup.map, place)
            .map_err(|cause| format!("a unit at {cause}"))?;
        let mut touched = None;
        obstacles.under(place, |index| {
            let site = self.setup.structures[index].site;
            touched = touched.or(Some(site).filter(|site| !site.starts_open()));
        });
        let Some(site) = touched else { return Ok(place) };
        let outward = place + place - site.footprint().nearest(place);
        let room = obstacles.walkable_near(place, outward);
        room.filter(|&room| !obstacles.separate(place, room))
            .ok_or_else(|| format!("a unit at {place} is inside a {}", site.kind().name()))
    }
}

/// Cuts a wall into equal segments, as near to the usual length as will fit.
fn segments(from: Vec2, to: Vec2) -> Vec<Site> {
    let count = div_round(from.distance(to).0.into(), WALL_SEGMENT.0.into()).max(1);
    let joint = |nth| from + (to - from).scaled(nth, count);
    (0..count).map(|nth| Site::Wall(Segment::new(joint(nth), joint(nth + 1)))).collect()
}
