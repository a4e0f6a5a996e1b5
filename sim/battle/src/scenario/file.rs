//! The tables of a scenario file, as they are written.

use std::fmt;

use reenact::scenario::{Decimal, Expect, Spanned};
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

pub(super) type Name = Spanned<String>;
pub(super) type Number = Spanned<Decimal>;
pub(super) type Whole = Spanned<i64>;
pub(super) type Pair = Spanned<Vec<Decimal>>;

/// Declares structs that refuse unknown keys.
macro_rules! tables {
    ($($name:ident { $($(#[$attribute:meta])* $key:ident: $value:ty,)* })*) => {$(
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        pub(super) struct $name {
            $($(#[$attribute])* pub $key: $value,)*
        }
    )*};
}

tables! {
    File {
        #[serde(rename = "game")]
        _game: Option<String>,
        seed: Option<u64>,
        seconds: Number,
        scatter: Option<Number>,
        map: MapTable,
        #[serde(default)]
        owner: Vec<OwnerTable>,
        #[serde(default)]
        troop: Vec<TroopTable>,
        #[serde(default)]
        structure: Vec<StructureTable>,
        #[serde(default)]
        animal: Vec<AnimalTable>,
        #[serde(default)]
        hill: Vec<HillTable>,
        #[serde(default)]
        stats: Vec<StatsTable>,
        #[serde(default)]
        order: Vec<OrderTable>,
        expect: Option<Expect>,
    }
    DataFile {
        stats: Vec<StatsTable>,
    }
    MapTable {
        width: Number,
        height: Number,
    }
    OwnerTable {
        name: Name,
        nation: Name,
        team: Option<Name>,
        bot: Option<Name>,
        ai: Option<bool>,
    }
    TroopTable {
        name: Option<Name>,
        owner: Name,
        kind: Name,
        at: Pair,
        count: Option<Whole>,
        facing: Option<Decimal>,
        ranks: Option<Whole>,
        spacing: Option<Pair>,
    }
    StructureTable {
        name: Option<Name>,
        owner: Option<Name>,
        kind: Name,
        at: Option<Pair>,
        from: Option<Pair>,
        to: Option<Pair>,
        open: Option<Spanned<bool>>,
    }
    AnimalTable {
        name: Option<Name>,
        kind: Name,
        at: Pair,
        count: Option<Whole>,
    }
    HillTable {
        at: Pair,
        radius: Number,
        height: Number,
    }
    StatsTable {
        nation: Option<Name>,
        kind: Name,
        cost: Option<Whole>,
        health: Option<Whole>,
        speed: Option<Number>,
        vision: Option<Number>,
        melee_range: Option<Number>,
        melee_damage: Option<Whole>,
        melee_cooldown: Option<Number>,
        ranged_range: Option<Number>,
        ranged_damage: Option<Whole>,
        ranged_cooldown: Option<Number>,
        dead_zone: Option<Number>,
        soldiers: Option<Whole>,
        soldiers_per_row: Option<Whole>,
        layout: Option<Name>,
    }
    OrderTable {
        second: Number,
        owner: Name,
        #[serde(rename = "move")]
        walk: Option<ToPoint>,
        attack_move: Option<ToPoint>,
        attack: Option<Attack>,
        charge: Option<Charge>,
        stop: Option<Plain>,
        hold: Option<Plain>,
        guard: Option<Guard>,
        patrol: Option<ToPoint>,
        run: Option<Switch>,
        defensive_layout: Option<Switch>,
        formation: Option<DrawUp>,
        set_gate: Option<SetGate>,
    }
    Plain {
        units: Spanned<Names>,
    }
    ToPoint {
        units: Spanned<Names>,
        to: Pair,
    }
    Attack {
        units: Spanned<Names>,
        target: Name,
        chase: Option<bool>,
    }
    Charge {
        units: Spanned<Names>,
        target: Name,
    }
    Guard {
        units: Spanned<Names>,
        at: Option<Pair>,
        target: Option<Name>,
    }
    Switch {
        units: Spanned<Names>,
        on: Option<bool>,
    }
    DrawUp {
        units: Spanned<Names>,
        to: Pair,
        facing: Option<Decimal>,
        shape: Option<Name>,
    }
    SetGate {
        gate: Name,
        open: bool,
    }
}

/// One name, or a list of them.
pub(super) struct Names(pub Vec<String>);

impl<'de> Deserialize<'de> for Names {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NamesVisitor)
    }
}

struct NamesVisitor;

impl<'de> Visitor<'de> for NamesVisitor {
    type Value = Names;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name of a group, or a list of them")
    }

    fn visit_str<E>(self, name: &str) -> Result<Names, E> {
        Ok(Names(vec![name.to_owned()]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Names, A::Error> {
        std::iter::from_fn(|| list.next_element().transpose()).collect::<Result<_, _>>().map(Names)
    }
}
