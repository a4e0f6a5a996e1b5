//! Made-up matches for the fuzzer: frail beings in few rooms, who die, flee and come back a lot.

use std::ops::Range;

use reenact::arbitrary::{Result, Unstructured};
use reenact::{Case, Generate, Plan};
use reenact_math::{Catalog, Rng, Ticks};

use crate::{
    Action, Armour, Attack, BeingId, Body, Command, DamageType, Kind, KindId, Location, Mud, Power,
    Role, Room, RoomId, Setup, Slot, Spawn, Tool, ToolId, Weapon,
};

const TYPES: [DamageType; 3] = [DamageType::Impale, DamageType::Slash, DamageType::Bludgeon];
const SLOTS: [Slot; 4] = [Slot::RightHand, Slot::LeftHand, Slot::Head, Slot::Torso];
const TOOLS: u16 = 4;

impl Generate for Mud {
    fn generate(bytes: &mut Unstructured<'_>) -> Result<Plan<Self>> {
        let seed = bytes.arbitrary()?;
        // One bit for each sort of command, so that a case leaves whole features out.
        let verbs: u16 = bytes.arbitrary::<u16>()? | bytes.arbitrary::<u16>()? | 1;
        let ticks = bytes.int_in_range(8..=48)?;
        let room_count: u16 = bytes.int_in_range(1..=3)?;
        let rooms = (0..room_count).map(|here| Room {
            name: format!("room{here}"),
            exits: (0..room_count).filter(|there| there.abs_diff(here) == 1).map(RoomId).collect(),
        });
        let count = bytes.int_in_range(2..=6)?;
        let tools = (0..TOOLS).map(|_| tool(bytes)).collect::<Result<_>>()?;
        let (mut kinds, mut beings) = (Vec::new(), Vec::new());
        for index in 0..count {
            let kind = kind(bytes)?;
            let plain = kind.body == Body::Humanoid && kind.attacks.is_empty();
            let roles = [Role::Player, Role::Player, Role::Emulator, Role::Npc];
            let bars = kind.body == Body::Object && bytes.arbitrary()?;
            let sided = kind.body != Body::Object && bytes.ratio(1, 8)?;
            beings.push(Spawn {
                name: format!("being{index}"),
                side: sided.then(|| format!("side{}", index % 2)),
                kind: KindId(index),
                role: if plain { *bytes.choose(&roles)? } else { Role::Npc },
                room: RoomId(bytes.int_in_range(0..=room_count - 1)? / 2),
                equipped: Vec::new(),
                carried: (0..bytes.int_in_range(TOOLS - 1..=TOOLS)?).map(ToolId).collect(),
                bars: bars.then_some(RoomId(room_count - 1)),
            });
            kinds.push(kind);
        }
        let (kinds, tools) = (Catalog::made_up("kind", kinds), Catalog::made_up("tool", tools));
        let mut setup = Setup { seed, kinds, tools, rooms: rooms.collect(), beings };
        if bytes.arbitrary()? {
            dress(&mut setup);
        }
        let mut rng = Rng::with_stream(seed, 1);
        Ok(Plan::new(setup, ticks, move |mud: &Self, _| {
            (0..rng.below(4)).filter_map(|_| command(mud, verbs, &mut rng)).collect()
        }))
    }

    fn part_count(setup: &Setup) -> usize {
        setup.beings.len()
    }

    fn remove_parts(case: &mut Case<Self>, parts: Range<usize>) {
        case.setup.beings.drain(parts.clone());
        let renumber = |id: &mut BeingId| id.without(&parts).map(|new| *id = new).is_some();
        case.commands.retain_mut(|(_, command)| match &mut command.action {
            Action::Kill(target) | Action::Bash(target) => {
                renumber(target) && renumber(&mut command.who)
            }
            _ => renumber(&mut command.who),
        });
    }
}

/// Puts into use every carried tool that fits.
fn dress(setup: &mut Setup) {
    for index in 0..setup.beings.len() {
        for tool in setup.beings[index].carried.clone() {
            setup.beings[index].equipped.push(tool);
            if setup.check_spawn(&setup.beings[index]).is_err() {
                setup.beings[index].equipped.pop();
            }
        }
    }
}

fn command(mud: &Mud, verbs: u16, rng: &mut Rng) -> Option<Command> {
    // Now and then an id is one past the last.
    let mut id = |count: usize| {
        let bound = count as u32 + u32::from(rng.below(8) == 0);
        rng.below(bound) as u16
    };
    let (who, target) = (BeingId(id(mud.beings().len())), BeingId(id(mud.beings().len())));
    let (room, tool) = (RoomId(id(mud.setup.rooms.len())), ToolId(id(TOOLS.into())));
    let actions = [
        (0, Action::Kill(target)),
        (0, Action::Kill(target)),
        (1, Action::Bash(target)),
        (2, Action::Go(room)),
        (2, Action::Go(room)),
        (3, Action::Equip(tool)),
        (3, Action::Equip(tool)),
        (4, Action::Remove(tool)),
        (5, Action::Cast),
        (6, Action::Disconnect),
        (7, Action::Reconnect),
        (7, Action::Reconnect),
        (8, Action::Revive),
    ];
    let &(bit, action) = rng.pick(&actions)?;
    (verbs >> bit & 1 == 1).then_some(Command { who, action })
}

fn armour(bytes: &mut Unstructured<'_>) -> Result<Armour> {
    let slash = bytes.arbitrary::<bool>()?.then_some(bytes.int_in_range(0..=12)?);
    Ok(Armour { all: bytes.int_in_range(0..=6)?, slash, ..Armour::default() })
}

fn tool(bytes: &mut Unstructured<'_>) -> Result<Tool> {
    let first = bytes.choose_index(SLOTS.len())?;
    let slots = SLOTS[first..].iter().copied().take(*bytes.choose(&[1, 1, 2])?).collect();
    let tool = Tool { slots, weight: bytes.int_in_range(0..=20)?, ..Tool::default() };
    if first > 1 || bytes.ratio(1, 3)? {
        let covers = ["torso", "head", "tail"][bytes.choose_index(2)?..].iter();
        let covers = covers.map(|&name| name.to_owned()).collect();
        return Ok(Tool { armour: armour(bytes)?, covers, ..tool });
    }
    let weapon = Weapon {
        to_hit: bytes.int_in_range(0..=50)?,
        penetration: bytes.int_in_range(0..=24)?,
        damage_type: *bytes.choose(&TYPES)?,
        fail_percent: *bytes.choose(&[0, 67])?,
    };
    Ok(Tool { weapon: Some(weapon), ..tool })
}

fn power(bytes: &mut Unstructured<'_>) -> Result<Option<Power>> {
    if bytes.arbitrary()? {
        return Ok(None);
    }
    Ok(Some(Power {
        name: "power".to_owned(),
        penetration: bytes.int_in_range(0..=12)?,
        spread: bytes.int_in_range(0..=6)?,
        damage_type: *bytes.choose(&TYPES)?,
        delay_rounds: Ticks(bytes.int_in_range(0..=2)?),
        fumble_rounds: Ticks(bytes.int_in_range(0..=2)?),
    }))
}

fn kind(bytes: &mut Unstructured<'_>) -> Result<Kind> {
    let body = *bytes.choose(&[Body::Humanoid, Body::Humanoid, Body::Creature, Body::Object])?;
    let mut kind = Kind {
        body,
        health: *bytes.choose(&[1, 6, 20, 60])?,
        fatigue: *bytes.choose(&[0, 3, 8, 50])?,
        dexterity: bytes.int_in_range(0..=40)?,
        size: bytes.int_in_range(0..=200)?,
        quickness: *bytes.choose(&[0, 0, -100, 60, 200])?,
        special: power(bytes)?,
        special_percent: *bytes.choose(&[10, 50])?,
        spell: power(bytes)?,
        ..Kind::default()
    };
    if body == Body::Humanoid && !bytes.ratio(1, 4)? {
        return Ok(kind);
    }
    let tail = bytes.int_in_range(0..=100)?;
    let parts = [("tail", tail), ("torso", 100 - tail)];
    for (name, hit_percent) in &parts[..if body == Body::Humanoid { 1 } else { 2 }] {
        let (name, armour) = ((*name).to_owned(), armour(bytes)?);
        kind.locations.push(Location { name, hit_percent: *hit_percent, armour });
    }
    for index in 0..if body == Body::Object { 0 } else { bytes.int_in_range(1..=3)? } {
        kind.attacks.push(Attack {
            name: format!("attack{index}"),
            to_hit: bytes.int_in_range(0..=50)?,
            penetration: bytes.int_in_range(0..=12)?,
            damage_type: *bytes.choose(&TYPES)?,
            use_percent: *bytes.choose(&[100, 50, 0])?,
            slot: SLOTS.get(bytes.choose_index(6)?).copied(),
        });
    }
    Ok(kind)
}
