//! Battles written as TOML files.

mod field;
mod file;
mod orders;
mod stats;
mod values;

use reenact::scenario::{Scenario, ScenarioError, Source, Spanned, Variation};
use reenact::{Plan, Scenarios};
use reenact_math::{Vec2, within};

use self::field::{Field, Swap};
use self::file::{File, OrderTable};
use self::orders::{Script, due_tick};
pub(crate) use self::stats::built_in_content;
use self::values::{Directory, Read, Reader};
use crate::{Battle, Bot, Content, Nation, Owner, OwnerId, Setup, Strategy, TeamId, limits};

impl Scenarios for Battle {
    fn load(source: &Source, variation: Variation) -> Result<Scenario<Self>, ScenarioError> {
        let (reader, file) = (Reader(source), source.parse::<File>()?);
        let seed = variation.seed.or(file.seed).unwrap_or(1);
        let ticks = reader.ticks(&file.seconds)?;
        if ticks.is_zero() {
            return reader.fail(&file.seconds, "a match must last at least one tick");
        }
        let sides = Sides::read(reader, &file, variation.swap_sides)?;
        let empty = Setup {
            seed,
            map: Vec2::new(
                reader.length_in("the map's width", &file.map.width, limits::MAP_SIDE)?,
                reader.length_in("the map's height", &file.map.height, limits::MAP_SIDE)?,
            ),
            teams: sides.teams.names.clone(),
            owners: sides.owners.clone(),
            groups: Vec::new(),
            units: Vec::new(),
            structures: Vec::new(),
            hills: Vec::new(),
            content: Content::current(),
            overrides: stats::read_overrides(reader, &file.stats)?,
        };
        let lay_out = |swap| Field::lay_out(reader, &file, &sides, empty.clone(), swap);
        let mut field = lay_out(None)?;
        if variation.swap_sides {
            // Where the ground does not let the sides trade places, it turns with them.
            let between = Swap { doubled_pivot: field.between_sides(), with_ground: false };
            field = lay_out(Some(between))
                .or_else(|_| lay_out(Some(Swap { doubled_pivot: empty.map, with_ground: true })))?;
        }

        let script = Script::read(reader, &file.order, &sides, &field)?;
        let strategies = sides.strategies.iter().enumerate();
        let mut bots: Vec<_> =
            strategies.map(|(index, &it)| Bot::new(OwnerId::at(index), it, seed)).collect();
        let plan = Plan::new(field.setup, ticks.0, move |battle: &Self, tick| {
            let mut commands = Vec::new();
            bots.iter_mut().for_each(|bot| commands.extend(bot.play(battle)));
            commands.extend(script.due(battle, tick));
            commands
        });
        Ok(Scenario { plan, seed, sides: sides.teams.names, expect: file.expect })
    }

    fn order_ticks(source: &Source) -> Read<Vec<Spanned<u32>>> {
        let place = |table: &OrderTable| {
            Ok(Spanned::new(table.second.span(), due_tick(Reader(source), table)?))
        };
        source.parse::<File>()?.order.iter().map(place).collect()
    }

    fn use_current_content(setup: &mut Setup) {
        setup.content = Content::current();
    }
}

/// The owners in the setup's order, which is the file's unless the sides are swapped.
struct Sides {
    owners: Vec<Owner>,
    strategies: Vec<Strategy>,
    teams: Directory,
    in_file: Directory,
    is_swapped: bool,
}

impl Sides {
    fn read(reader: Reader<'_>, file: &File, is_swapped: bool) -> Read<Self> {
        let (mut teams, mut in_file) = (Directory::default(), Directory::default());
        let (mut owners, mut strategies) = (Vec::new(), Vec::new());
        for table in &file.owner {
            let count = in_file.declare(reader, "owner", &table.name)? + 1;
            let count = within("the number of owners", count, 0..=limits::OWNERS);
            reader.blame(&table.name, count)?;
            let bot = |name| reader.one_of("bot", name, Strategy::ALL, Strategy::name);
            let strategy = table.bot.as_ref().map_or(Ok(Strategy::None), bot)?;
            strategies.push(strategy);
            owners.push(Owner {
                name: table.name.get_ref().clone(),
                nation: reader.one_of("nation", &table.nation, Nation::ALL, Nation::name)?,
                team: TeamId::at(teams.intern(table.team.as_ref().unwrap_or(&table.name))),
                ai: table.ai.unwrap_or(strategy != Strategy::None),
            });
        }
        if is_swapped {
            owners.reverse();
            strategies.reverse();
        }
        Ok(Self { owners, strategies, teams, in_file, is_swapped })
    }

    fn find(&self, reader: Reader<'_>, name: &file::Name) -> Read<OwnerId> {
        let index = self.in_file.find(reader, "owner", name)?;
        Ok(OwnerId::at(if self.is_swapped { self.owners.len() - 1 - index } else { index }))
    }
}
