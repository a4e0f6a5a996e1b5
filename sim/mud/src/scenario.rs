//! Scenario files.

use std::collections::BTreeMap;

use reenact::scenario::{Expect, Scenario, ScenarioError, Source, Spanned, Variation, same_name};
use reenact::{Plan, Scenarios};
use reenact_math::{Catalog, Figures, Rng, within};
use serde::Deserialize;

use crate::bot::Bot;
use crate::content::STOCK;
use crate::setup::{MAX_BEINGS, MAX_ROOMS};
use crate::{
    Action, BeingId, Command, Kind, KindId, KindPatch, Mud, Role, Room, RoomId, Setup, Spawn, Tool,
    ToolId, ToolPatch,
};

type Name = Spanned<String>;
type Loaded<T> = Result<T, ScenarioError>;

#[derive(Deserialize)]
struct File {
    seed: Option<u64>,
    heartbeats: u32,
    #[serde(default)]
    kinds: BTreeMap<Name, KindPatch>,
    #[serde(default)]
    tools: BTreeMap<Name, ToolPatch>,
    room: Spanned<Vec<RoomRow>>,
    being: Spanned<Vec<BeingRow>>,
    #[serde(default)]
    order: Vec<Order>,
    expect: Option<Expect>,
}

#[derive(Deserialize)]
struct RoomRow {
    name: Name,
    #[serde(default)]
    exits: Vec<Name>,
}

#[derive(Deserialize)]
struct BeingRow {
    name: Name,
    kind: Name,
    side: Option<String>,
    room: Option<Name>,
    #[serde(default)]
    role: Role,
    #[serde(default)]
    bot: Bot,
    #[serde(default)]
    equipped: Vec<Name>,
    #[serde(default)]
    carried: Vec<Name>,
    bars: Option<Name>,
}

#[derive(Deserialize)]
struct Order {
    heartbeat: Spanned<u32>,
    who: Name,
    kill: Option<Name>,
    bash: Option<Name>,
    go: Option<Name>,
    equip: Option<Name>,
    remove: Option<Name>,
    #[serde(default)]
    cast: bool,
    #[serde(default)]
    disconnect: bool,
    #[serde(default)]
    reconnect: bool,
    #[serde(default)]
    revive: bool,
}

impl Scenarios for Mud {
    fn load(source: &Source, variation: Variation) -> Loaded<Scenario<Self>> {
        let file: File = source.parse()?;
        let seed = variation.seed.or(file.seed).unwrap_or(1);
        let mut setup = Setup {
            seed,
            kinds: amended(source, "kind", &STOCK.0, &file.kinds, Kind::check)?,
            tools: amended(source, "tool", &STOCK.1, &file.tools, Tool::check)?,
            rooms: rooms(source, &file.room)?,
            beings: Vec::new(),
        };
        within("the number of beings", file.being.get_ref().len(), 1..=MAX_BEINGS)
            .map_err(|cause| source.error(file.being.span(), cause))?;
        let (mut sides, mut bots) = (Vec::new(), Vec::new());
        for row in file.being.get_ref() {
            let spawn = spawn(source, &setup, row, &mut sides)?;
            setup.beings.push(spawn);
            bots.push(row.bot);
        }
        if variation.swap_sides {
            trade_rooms(&mut setup, &sides);
            setup.beings.reverse();
            bots.reverse();
        }
        let mut script = BTreeMap::<u32, Vec<Command>>::new();
        for order in &file.order {
            let heartbeat = *order.heartbeat.get_ref();
            within("heartbeat", heartbeat, 1..=u32::MAX)
                .map_err(|cause| source.error(order.heartbeat.span(), cause))?;
            script.entry(heartbeat).or_default().push(command(source, &setup, order)?);
        }
        let mut rng = Rng::with_stream(seed, 1);
        let plan = Plan::new(setup, file.heartbeats, move |mud: &Self, tick| {
            let mut commands = script.remove(&tick).unwrap_or_default();
            let players = bots.iter().zip(mud.beings());
            commands.extend(players.filter_map(|(bot, being)| bot.play(mud, being, &mut rng)));
            commands
        });
        Ok(Scenario { plan, seed, sides, expect: file.expect })
    }

    fn order_ticks(source: &Source) -> Loaded<Vec<Spanned<u32>>> {
        Ok(source.parse::<File>()?.order.into_iter().map(|order| order.heartbeat).collect())
    }

    fn use_current_content(setup: &mut Setup) {
        setup.kinds.refresh(&STOCK.0);
        setup.tools.refresh(&STOCK.1);
    }
}

fn amended<T: Figures>(
    source: &Source,
    what: &str,
    stock: &Catalog<T>,
    table: &BTreeMap<Name, T::Patch>,
    check: fn(&T) -> Result<(), String>,
) -> Loaded<Catalog<T>> {
    let rows = table.iter().map(|(name, patch)| (name.span(), name.as_ref().as_str(), patch));
    let find = |span, name: &str, known: Vec<&str>| {
        source.choose(what, &Spanned::new(span, name.to_owned()), known)
    };
    stock.amended(rows, find, check, |span, cause| source.error(span, cause))
}

fn rooms(source: &Source, rows: &Spanned<Vec<RoomRow>>) -> Loaded<Vec<Room>> {
    within("the number of rooms", rows.get_ref().len(), 1..=MAX_ROOMS)
        .map_err(|cause| source.error(rows.span(), cause))?;
    let mut rooms: Vec<Room> = Vec::new();
    for row in rows.get_ref() {
        let name = fresh_name(source, &row.name, rooms.iter().map(|room| &room.name))?;
        rooms.push(Room { name, exits: Vec::new() });
    }
    for (here, row) in rows.get_ref().iter().enumerate() {
        for exit in &row.exits {
            let there = room(source, &rooms, exit)?.index();
            for (from, to) in [(here, RoomId::at(there)), (there, RoomId::at(here))] {
                if !rooms[from].exits.contains(&to) {
                    rooms[from].exits.push(to);
                }
            }
        }
    }
    Ok(rooms)
}

fn fresh_name<'a>(
    source: &Source,
    name: &Name,
    mut taken: impl Iterator<Item = &'a String>,
) -> Loaded<String> {
    if taken.any(|other| same_name(other, name.get_ref())) {
        return Err(source.error(name.span(), format!("the name `{name}` is taken")));
    }
    Ok(name.get_ref().trim().to_owned())
}

fn room(source: &Source, rooms: &[Room], name: &Name) -> Loaded<RoomId> {
    source.choose("room", name, rooms.iter().map(|room| room.name.as_str())).map(RoomId::at)
}

fn tool(source: &Source, setup: &Setup, name: &Name) -> Loaded<ToolId> {
    source.choose("tool", name, setup.tools.names()).map(ToolId::at)
}

fn spawn(source: &Source, setup: &Setup, row: &BeingRow, sides: &mut Vec<String>) -> Loaded<Spawn> {
    let tools = |names: &[Name]| -> Loaded<Vec<ToolId>> {
        names.iter().map(|name| tool(source, setup, name)).collect()
    };
    let place = |name: &Option<Name>| name.as_ref().map(|name| room(source, &setup.rooms, name));
    let side = row.side.as_ref().map(|typed| {
        sides.iter().find(|side| same_name(side, typed)).cloned().unwrap_or_else(|| {
            sides.push(typed.trim().to_owned());
            typed.trim().to_owned()
        })
    });
    let spawn = Spawn {
        name: fresh_name(source, &row.name, setup.beings.iter().map(|other| &other.name))?,
        side,
        kind: KindId::at(source.choose("kind", &row.kind, setup.kinds.names())?),
        role: row.role,
        room: place(&row.room).transpose()?.unwrap_or(RoomId(0)),
        equipped: tools(&row.equipped)?,
        carried: tools(&row.carried)?,
        bars: place(&row.bars).transpose()?,
    };
    setup.check_spawn(&spawn).map_err(|cause| source.error(row.name.span(), cause))?;
    Ok(spawn)
}

/// The first two sides trade the rooms in which their first members start.
fn trade_rooms(setup: &mut Setup, sides: &[String]) {
    let home =
        |side| setup.beings.iter().find(|it| it.side.as_ref() == Some(side)).map(|it| it.room);
    let [one, other, ..] = sides else { return };
    let (Some(one), Some(other)) = (home(one), home(other)) else { return };
    for spawn in setup.beings.iter_mut().filter(|spawn| spawn.side.is_some()) {
        if spawn.room == one {
            spawn.room = other;
        } else if spawn.room == other {
            spawn.room = one;
        }
    }
}

fn command(source: &Source, setup: &Setup, order: &Order) -> Loaded<Command> {
    let being = |name| {
        let names = setup.beings.iter().map(|spawn| spawn.name.as_str());
        source.choose("being", name, names).map(BeingId::at)
    };
    let given = [
        order.kill.as_ref().map(|name| being(name).map(Action::Kill)),
        order.bash.as_ref().map(|name| being(name).map(Action::Bash)),
        order.go.as_ref().map(|name| room(source, &setup.rooms, name).map(Action::Go)),
        order.equip.as_ref().map(|name| tool(source, setup, name).map(Action::Equip)),
        order.remove.as_ref().map(|name| tool(source, setup, name).map(Action::Remove)),
        order.cast.then_some(Ok(Action::Cast)),
        order.disconnect.then_some(Ok(Action::Disconnect)),
        order.reconnect.then_some(Ok(Action::Reconnect)),
        order.revive.then_some(Ok(Action::Revive)),
    ];
    match given.into_iter().flatten().collect::<Loaded<Vec<_>>>()?[..] {
        [action] => Ok(Command { who: being(&order.who)?, action }),
        _ => Err(source.error(
            order.heartbeat.span(),
            "an order takes exactly one of kill, bash, go, equip, remove, cast, disconnect, \
             reconnect and revive",
        )),
    }
}
