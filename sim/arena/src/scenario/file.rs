//! The tables of a scenario file, as they are written.

use std::collections::BTreeMap;

use reenact::scenario::{Decimal, Expect, Spanned};
use serde::Deserialize;

use crate::bot::Bot;
use crate::{Faction, Hand, KindPatch, MovePatch, TuningPatch, WeaponPatch};

pub(super) type Name = Spanned<String>;
pub(super) type Number = Spanned<Decimal>;
pub(super) type Pair = Spanned<[Decimal; 2]>;

#[derive(Deserialize)]
pub(super) struct File {
    pub(super) seed: Option<u64>,
    pub(super) seconds: Number,
    pub(super) map: Map,
    pub(super) tuning: Option<Spanned<TuningPatch>>,
    #[serde(default)]
    pub(super) moves: BTreeMap<Name, MovePatch>,
    #[serde(default)]
    pub(super) weapons: BTreeMap<Name, WeaponPatch>,
    #[serde(default)]
    pub(super) kinds: BTreeMap<Name, KindPatch>,
    #[serde(default)]
    pub(super) wall: Vec<WallRow>,
    pub(super) fighter: Vec<FighterRow>,
    #[serde(default)]
    pub(super) order: Vec<Order>,
    pub(super) expect: Option<Expect>,
}

#[derive(Deserialize)]
pub(super) struct Map {
    pub(super) width: Number,
    pub(super) height: Number,
}

#[derive(Deserialize)]
pub(super) struct WallRow {
    pub(super) at: Pair,
    pub(super) size: Pair,
}

#[derive(Deserialize)]
pub(super) struct FighterRow {
    pub(super) name: Name,
    pub(super) kind: Name,
    pub(super) faction: Faction,
    pub(super) at: Pair,
    #[serde(default)]
    pub(super) facing: Decimal,
    pub(super) ai: Option<bool>,
    pub(super) right: Option<Name>,
    pub(super) left: Option<Name>,
    #[serde(default)]
    pub(super) bot: Bot,
}

#[derive(Deserialize)]
pub(super) struct Order {
    pub(super) second: Option<Number>,
    pub(super) tick: Option<std::num::NonZeroU32>,
    pub(super) who: Name,
    #[serde(default)]
    pub(super) camera: Decimal,
    pub(super) equip: Option<Equip>,
    pub(super) walk: Option<Pair>,
    pub(super) aim: Option<Pair>,
    pub(super) point: Option<Pair>,
    pub(super) block: Option<bool>,
    pub(super) ability: Option<Name>,
    pub(super) press: Option<Button>,
}

#[derive(Deserialize)]
pub(super) struct Equip {
    pub(super) hand: Hand,
    pub(super) weapon: Option<Name>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Button {
    Attack,
    Charge,
    Release,
    Dodge,
    ToggleLock,
    CycleTarget,
}
