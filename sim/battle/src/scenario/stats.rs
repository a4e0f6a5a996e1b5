//! `[[stats]]` tables: the rows of the data file, and a scenario's overrides.

use std::sync::LazyLock;

use reenact::scenario::Source;
use reenact_math::within;

use super::file::{DataFile, Number, StatsTable, Whole};
use super::values::{Read, Reader};
use crate::{Content, Entry, LayoutKind, Nation, Override, Stats, limits};

pub(crate) fn built_in_content() -> &'static Content {
    static CONTENT: LazyLock<Content> = LazyLock::new(|| {
        let source = Source::new("data/stats.toml", include_str!("../../data/stats.toml"));
        read_content(&source).unwrap_or_else(|error| panic!("{error}"))
    });
    &CONTENT
}

fn read_content(source: &Source) -> Read<Content> {
    let reader = Reader(source);
    let entry = |table: &StatsTable| {
        let (figures, mut stats) = (read_table(reader, table)?, Stats::BLANK);
        figures.apply(&mut stats);
        reader.blame(&table.kind, limits::check_stats(figures.kind, &stats))?;
        Ok(Entry { nation: figures.nation, kind: figures.kind, stats })
    };
    source.parse::<DataFile>()?.stats.iter().map(entry).collect::<Read<_>>().map(Content)
}

pub(super) fn read_overrides(reader: Reader<'_>, tables: &[StatsTable]) -> Read<Vec<Override>> {
    let (mut content, mut overrides) = (Content::current(), Vec::new());
    for table in tables {
        let change = read_table(reader, table)?;
        if !content.0.iter().any(|entry| change.applies_to(entry)) {
            return reader
                .fail(&table.kind, format!("that nation has no `{}`", change.kind.name()));
        }
        for entry in content.0.iter_mut().filter(|entry| change.applies_to(entry)) {
            change.apply(&mut entry.stats);
            reader.blame(&table.kind, limits::check_stats(entry.kind, &entry.stats))?;
        }
        overrides.push(change);
        let count = within("the number of overrides", overrides.len(), 0..=limits::STATS);
        reader.blame(&table.kind, count)?;
    }
    Ok(overrides)
}

fn read_table(reader: Reader<'_>, table: &StatsTable) -> Read<Override> {
    let length = |it: &Option<Number>| it.as_ref().map(|it| reader.length(it)).transpose();
    let time = |it: &Option<Number>| it.as_ref().map(|it| reader.ticks(it)).transpose();
    let whole = |it: &Option<Whole>| {
        it.as_ref().map(|it| reader.whole("the figure", it, 0..=u32::MAX)).transpose()
    };
    let nation = |name| reader.one_of("nation", name, Nation::ALL, Nation::name);
    let layout = |name| reader.one_of("layout", name, LayoutKind::ALL, LayoutKind::name);
    Ok(Override {
        nation: table.nation.as_ref().map(nation).transpose()?,
        kind: reader.kind("kind", &table.kind, |_| true)?,
        cost: whole(&table.cost)?,
        health: whole(&table.health)?,
        speed: length(&table.speed)?,
        vision: length(&table.vision)?,
        melee_range: length(&table.melee_range)?,
        melee_damage: whole(&table.melee_damage)?,
        melee_cooldown: time(&table.melee_cooldown)?,
        ranged_range: length(&table.ranged_range)?,
        ranged_damage: whole(&table.ranged_damage)?,
        ranged_cooldown: time(&table.ranged_cooldown)?,
        dead_zone: length(&table.dead_zone)?,
        soldiers: whole(&table.soldiers)?,
        soldiers_per_row: whole(&table.soldiers_per_row)?,
        layout: table.layout.as_ref().map(layout).transpose()?,
    })
}
