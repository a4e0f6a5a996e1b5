//! Scenario files.

use std::collections::BTreeMap;

use reenact::scenario::{Expect, Scenario, ScenarioError, Source, Spanned, Variation, same_name};
use reenact::{Plan, Scenarios};
use reenact_math::{Rng, require, within};
use serde::Deserialize;

use crate::bot::Bot;
use crate::content::STOCK;
use crate::setup::{MAX_MAP, MAX_SIDES, MAX_UNITS};
use crate::{
    Action, Cell, Command, Deployment, Direction, FormationId, Kind, KindId, KindPatch, Recruit,
    Setup, SideId, Spin, State, Tactics, UnitId,
};

type Name = Spanned<String>;
type Loaded<T> = Result<T, ScenarioError>;

#[derive(Deserialize)]
struct File {
    seed: Option<u64>,
    ticks: u32,
    map: Map,
    #[serde(default)]
    kinds: BTreeMap<Name, KindPatch>,
    side: Spanned<Vec<SideRow>>,
    formation: Vec<FormationRow>,
    #[serde(default)]
    order: Vec<Order>,
    expect: Option<Expect>,
}

#[derive(Deserialize)]
struct Map {
    width: Spanned<i32>,
    height: Spanned<i32>,
}

#[derive(Deserialize)]
struct SideRow {
    name: Name,
    #[serde(default)]
    bot: Bot,
}

#[derive(Deserialize)]
struct FormationRow {
    name: Name,
    side: Name,
    at: [i16; 2],
    /// From north to south; each is kinds from west to east, with `.` for a gap.
    rows: Vec<Name>,
}

#[derive(Deserialize)]
struct Order {
    tick: Spanned<u32>,
    formation: Option<Name>,
    side: Option<Name>,
    r#move: Option<Vec<Direction>>,
    rotate: Option<Spin>,
    melee: Option<Name>,
    shoot: Option<Name>,
    choose: Option<UnitId>,
    #[serde(default)]
    end_turn: bool,
}

impl Scenarios for Tactics {
    fn load(source: &Source, variation: Variation) -> Loaded<Scenario<Self>> {
        let file: File = source.parse()?;
        let seed = variation.seed.or(file.seed).unwrap_or(1);
        let mut setup = empty_field(source, &file, seed)?;
        for row in &file.formation {
            deploy(source, &mut setup, row)?;
        }
        let sides = setup.sides.clone();
        let mut bots: Vec<Bot> = file.side.get_ref().iter().map(|side| side.bot).collect();
        if variation.swap_sides {
            swap_sides(&mut setup);
            bots.reverse();
        }
        let mut script = BTreeMap::<u32, Vec<Command>>::new();
        for order in &file.order {
            let commands = commands(source, &setup, order, variation.swap_sides)?;
            script.entry(*order.tick.get_ref()).or_default().extend(commands);
        }
        let mut rng = Rng::with_stream(seed, 1);
        let plan = Plan::new(setup, file.ticks, move |game: &Self, tick| {
            // Bots sit out a scripted tick, whose position they could not foresee.
            script.remove(&tick).unwrap_or_else(|| {
                let players = bots.iter().enumerate();
                players
                    .filter_map(|(side, bot)| bot.play(game, SideId::at(side), &mut rng))
                    .collect()
            })
        });
        Ok(Scenario { plan, seed, sides, expect: file.expect })
    }

    fn order_ticks(source: &Source) -> Loaded<Vec<Spanned<u32>>> {
        Ok(source.parse::<File>()?.order.into_iter().map(|order| order.tick).collect())
    }

    fn use_current_content(setup: &mut Setup) {
        setup.kinds.refresh(&STOCK);
    }
}

fn empty_field(source: &Source, file: &File, seed: u64) -> Loaded<Setup> {
    let length = |what, cells: &Spanned<i32>| {
        let checked = within(what, *cells.get_ref(), 1..=MAX_MAP);
        checked.map(|()| *cells.get_ref()).map_err(|cause| source.error(cells.span(), cause))
    };
    within("the number of sides", file.side.get_ref().len(), 1..=MAX_SIDES)
        .map_err(|cause| source.error(file.side.span(), cause))?;
    let mut sides: Vec<String> = Vec::new();
    for SideRow { name, .. } in file.side.get_ref() {
        if sides.iter().any(|side| same_name(side, name.get_ref())) {
            return Err(source.error(name.span(), format!("two sides are called `{name}`")));
        }
        sides.push(name.get_ref().trim().to_owned());
    }
    let kinds = STOCK.amended(
        file.kinds.iter().map(|(name, patch)| (name.span(), name.as_ref().as_str(), patch)),
        |span, name, known| source.choose("kind", &Spanned::new(span, name.to_owned()), known),
        Kind::check,
        |span, cause| source.error(span, cause),
    )?;
    let (width, height) = (length("width", &file.map.width)?, length("height", &file.map.height)?);
    Ok(Setup { seed, width, height, kinds, sides, formations: Vec::new() })
}

fn side(source: &Source, setup: &Setup, name: &Name) -> Loaded<SideId> {
    source.choose("side", name, setup.sides.iter().map(String::as_str)).map(SideId::at)
}

/// Adds a formation and checks the whole again, so that an error points at the one that caused it.
fn deploy(source: &Source, setup: &mut Setup, row: &FormationRow) -> Loaded<()> {
    let refuse = |cause| source.error(row.name.span(), cause);
    let [west, south] = row.at.map(i32::from);
    let mut units = Vec::new();
    for (y, words) in (0..row.rows.len() as i32).rev().zip(&row.rows) {
        for (x, word) in (0..).zip(words.get_ref().split_whitespace()).filter(|it| it.1 != ".") {
            let name = Spanned::new(words.span(), word.to_owned());
            let kind = KindId::at(source.choose("kind", &name, setup.kinds.names())?);
            units.push(Recruit { kind, cell: Cell { x: west + x, y: south + y } });
            within("the number of units", units.len(), 1..=MAX_UNITS).map_err(refuse)?;
        }
    }
    let name = row.name.get_ref().trim().to_owned();
    let unique = !setup.formations.iter().any(|other| same_name(&other.name, &name));
    require(unique, "another formation has this name").map_err(refuse)?;
    require(!units.is_empty(), "a formation needs a unit").map_err(refuse)?;
    setup.formations.push(Deployment { name, side: side(source, setup, &row.side)?, units });
    setup.check().and_then(|()| State::deployed(setup).check(setup)).map_err(refuse)
}

/// Turns the field half round, and reverses the order of turns.
fn swap_sides(setup: &mut Setup) {
    setup.sides.reverse();
    for formation in &mut setup.formations {
        formation.side = SideId::at(setup.sides.len() - 1 - formation.side.index());
        for Recruit { cell, .. } in &mut formation.units {
            *cell = Cell { x: setup.width - 1 - cell.x, y: setup.height - 1 - cell.y };
        }
    }
}

fn commands(source: &Source, setup: &Setup, order: &Order, swapped: bool) -> Loaded<Vec<Command>> {
    let refuse = |cause: &str| source.error(order.tick.span(), cause);
    within("tick", *order.tick.get_ref(), 1..=u32::MAX).map_err(|cause| refuse(&cause))?;
    let find = |name| {
        let names = setup.formations.iter().map(|formation| formation.name.as_str());
        source.choose("formation", name, names).map(FormationId::at)
    };
    let subject = order.formation.as_ref().map(find).transpose()?;
    let subject = || subject.ok_or_else(|| refuse("this order needs a `formation`"));
    let side = match &order.side {
        Some(name) => side(source, setup, name)?,
        None => setup.side(subject()?),
    };
    let mut actions = Vec::from_iter(order.choose.map(|unit| Action::Choose { unit }));
    if let Some(spin) = order.rotate {
        actions.push(Action::Rotate { formation: subject()?, spin });
    }
    for &direction in order.r#move.iter().flatten() {
        let direction = Direction::ALL[(direction as usize + 2 * usize::from(swapped)) % 4];
        actions.push(Action::Move { formation: subject()?, direction });
    }
    if let Some(target) = &order.melee {
        actions.push(Action::Melee { formation: subject()?, target: find(target)? });
    }
    if let Some(target) = &order.shoot {
        actions.push(Action::Shoot { formation: subject()?, target: find(target)? });
    }
    actions.extend(order.end_turn.then_some(Action::EndTurn));
    if actions.is_empty() {
        return Err(refuse("an order needs choose, rotate, move, melee, shoot or end_turn"));
    }
    Ok(actions.into_iter().map(|action| Command { side, action }).collect())
}
