//! A scenario's scripted orders. Groups become ids only when an order is due.

use std::collections::BTreeMap;

use reenact::scenario::Spanned;
use reenact_math::Vec2;

use super::Sides;
use super::field::Field;
use super::file::{Name, Names, OrderTable, Pair};
use super::values::{Read, Reader, angle};
use crate::{Battle, Command, Formation, Id, Order, OwnerId};

/// The units that one tick's orders may name, repeats included. A replay cannot store more.
const NAMED_IN_ONE_TICK: usize = 1 << 25;

/// Makes an order from the members of its groups, and from a way to find a target in a group.
type Template = Box<dyn Fn(Vec<Id>, &dyn Fn(usize) -> Id) -> Order>;

struct Line {
    tick: u32,
    owner: OwnerId,
    groups: Vec<usize>,
    template: Template,
}

pub(super) struct Script {
    /// By tick, and within one in the file's order.
    lines: Vec<Line>,
    /// Of each group, which has at least one.
    members: Vec<Vec<Id>>,
}

pub(super) fn due_tick(reader: Reader<'_>, table: &OrderTable) -> Read<u32> {
    Ok(reader.ticks(&table.second)?.0.max(1))
}

impl Script {
    pub fn read(
        reader: Reader<'_>,
        tables: &[OrderTable],
        sides: &Sides,
        field: &Field<'_>,
    ) -> Read<Self> {
        let mut members = vec![Vec::new(); field.setup.groups.len()];
        for (index, group) in field.setup.memberships().enumerate() {
            group.into_iter().for_each(|group| members[group.index()].push(Id::at(index)));
        }
        let (mut lines, mut named_by_tick) = (Vec::new(), BTreeMap::<u32, usize>::new());
        for table in tables {
            let mut orders = Orders { reader, field, found: Vec::new() };
            orders.read(table)?;
            let Ok([(groups, template)]) = <[_; 1]>::try_from(orders.found) else {
                let cause = "an order takes exactly one command, such as `move` or `attack`";
                return reader.fail(&table.second, cause);
            };
            let tick = due_tick(reader, table)?;
            let named = named_by_tick.entry(tick).or_default();
            *named += groups.iter().map(|&group| members[group].len()).sum::<usize>();
            if *named > NAMED_IN_ONE_TICK {
                let cause = format!(
                    "the orders of one tick are past the limit of naming {NAMED_IN_ONE_TICK} units"
                );
                return reader.fail(&table.second, cause);
            }
            lines.push(Line { tick, owner: sides.find(reader, &table.owner)?, groups, template });
        }
        lines.sort_by_key(|line| line.tick);
        Ok(Self { lines, members })
    }

    pub fn due(&self, battle: &Battle, tick: u32) -> impl Iterator<Item = Command> {
        // A group that is wiped out still gives an id, so that the order is refused and says why.
        let living = move |group: usize| {
            let all = &self.members[group];
            let living: Vec<Id> = all.iter().copied().filter(|&id| battle.is_alive(id)).collect();
            if living.is_empty() { vec![all[0]] } else { living }
        };
        let upcoming = &self.lines[self.lines.partition_point(|line| line.tick < tick)..];
        upcoming.iter().take_while(move |line| line.tick == tick).map(move |line| {
            let units = line.groups.iter().flat_map(|&group| living(group)).collect();
            Command { owner: line.owner, order: (line.template)(units, &|group| living(group)[0]) }
        })
    }
}

/// The commands of one table, of which there should be one.
struct Orders<'a> {
    reader: Reader<'a>,
    field: &'a Field<'a>,
    found: Vec<(Vec<usize>, Template)>,
}

impl Orders<'_> {
    fn group(&self, name: &Name) -> Read<usize> {
        self.field.groups.find(self.reader, "group", name)
    }

    fn point(&self, pair: &Pair) -> Read<Vec2> {
        Ok(self.field.point(pair, true)?.clamped(Vec2::ZERO, self.field.setup.map))
    }

    fn add(
        &mut self,
        units: &Spanned<Names>,
        template: impl Fn(Vec<Id>, &dyn Fn(usize) -> Id) -> Order + 'static,
    ) -> Read<()> {
        let names = units.get_ref().0.iter().map(|name| Spanned::new(units.span(), name.clone()));
        let mut groups = names.map(|name| self.group(&name)).collect::<Read<Vec<_>>>()?;
        groups.sort_unstable();
        groups.dedup();
        self.found.push((groups, Box::new(template)));
        Ok(())
    }

    fn read(&mut self, table: &OrderTable) -> Read<()> {
        self.read_walks(table)?;
        if let Some(it) = &table.attack {
            let (group, chase) = (self.group(&it.target)?, it.chase.unwrap_or(true));
            self.add(&it.units, move |units, of| Order::Attack {
                units,
                target: of(group),
                chase,
            })?;
        }
        if let Some(it) = &table.charge {
            let group = self.group(&it.target)?;
            self.add(&it.units, move |units, of| Order::Charge { units, target: of(group) })?;
        }
        if let Some(it) = &table.stop {
            self.add(&it.units, |units, _| Order::Stop { units })?;
        }
        if let Some(it) = &table.hold {
            self.add(&it.units, |units, _| Order::Hold { units })?;
        }
        if let Some(it) = &table.guard {
            let at = it.at.as_ref().map(|at| self.point(at)).transpose()?;
            let ward = it.target.as_ref().map(|name| self.group(name)).transpose()?;
            self.add(&it.units, move |units, of| Order::Guard { units, at, target: ward.map(of) })?;
        }
        if let Some(it) = &table.run {
            let on = it.on.unwrap_or(true);
            self.add(&it.units, move |units, _| Order::Run { units, on })?;
        }
        if let Some(it) = &table.defensive_layout {
            let on = it.on.unwrap_or(true);
            self.add(&it.units, move |units, _| Order::DefensiveLayout { units, on })?;
        }
        if let Some(it) = &table.set_gate {
            let (group, open) = (self.group(&it.gate)?, it.open);
            let template: Template =
                Box::new(move |_, of| Order::SetGate { gate: of(group), open });
            self.found.push((Vec::new(), template));
        }
        Ok(())
    }

    fn read_walks(&mut self, table: &OrderTable) -> Read<()> {
        type Walk = fn(Vec<Id>, Vec2) -> Order;
        let walks: [(_, Walk); 3] = [
            (&table.walk, |units, to| Order::Move { units, to }),
            (&table.attack_move, |units, to| Order::AttackMove { units, to }),
            (&table.patrol, |units, to| Order::Patrol { units, to }),
        ];
        for (written, order) in walks {
            if let Some(it) = written {
                let to = self.point(&it.to)?;
                self.add(&it.units, move |units, _| order(units, to))?;
            }
        }
        if let Some(it) = &table.formation {
            let (to, facing) = (self.point(&it.to)?, self.field.facing(angle(it.facing), true));
            let shape = |name| self.reader.one_of("shape", name, Formation::ALL, Formation::name);
            let shape = it.shape.as_ref().map_or(Ok(Formation::Line), shape)?;
            self.add(&it.units, move |units, _| Order::Formation { units, to, facing, shape })?;
        }
        Ok(())
    }
}
