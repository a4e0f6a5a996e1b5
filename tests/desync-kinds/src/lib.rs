//! A small game in which each cause of desyncs can be planted. Each rule has a sound form and a
//! faulty one, and nothing in the setup, the state or the events says which is in use.

mod editions;
mod harness;
mod rules;

use std::borrow::{Borrow, Cow};
use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use reenact::{Asset, Game, GameError, Outcome, Step};
use serde::{Deserialize, Serialize};
use slotmap::{DefaultKey, SlotMap};

pub use self::editions::{Edition, First, NewCommands, NewFields, NewRules};

/// Whether the environment variable `FAULT`, a list with commas, names this fault.
pub fn has_fault(name: &str) -> bool {
    static FAULTS: LazyLock<String> = LazyLock::new(|| std::env::var("FAULT").unwrap_or_default());
    FAULTS.split(',').any(|fault| fault == name)
}

fn is_assistant() -> bool {
    std::env::var_os("REENACT_AUDIT_ASSISTANT").is_some()
}

/// What a raid starts from.
#[derive(Clone, Serialize, Deserialize)]
pub struct Setup {
    /// How many units there are.
    pub units: u32,
    /// A statistic from the data files.
    pub damage: i32,
}

/// Each command sets off one rule.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each is the rule of that name")]
pub enum Command {
    Strike,
    Heal(u32),
    PostBounties,
    Warm,
    Freeze,
    Loot(u64),
    LightFuse,
    Shoot,
    LandArrow(usize),
    Gate { open: bool },
    March,
    Roll,
    Recruit,
    Think,
    Pray,
}

#[derive(Clone, Serialize, Deserialize)]
#[expect(missing_docs, reason = "plain data")]
pub struct Unit {
    pub id: u32,
    pub x: i32,
    pub health: i32,
    pub heat: f32,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Bounties {
    Sorted(BTreeMap<u32, u32>),
    Hashed(#[serde(serialize_with = "entry_by_entry")] HashMap<u32, u32>),
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Arrows {
    Listed(Vec<u32>),
    Slots(SlotMap<DefaultKey, u32>),
}

/// The game, which is its own state.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Raid<E: Edition = First> {
    tick: u32,
    damage: i32,
    /// Tests change it from outside.
    pub units: Vec<Unit>,
    rng: Cell<u64>,
    gold: u64,
    gate_open: bool,
    bounties: Bounties,
    arrows: Arrows,
    fuse: Option<u32>,
    extra: E::Extra,
    #[serde(skip)]
    unsaved_fuse: Option<u32>,
    #[serde(skip)]
    cached_route: Option<i32>,
}

impl<E: Edition> Game for Raid<E> {
    const NAME: &'static str = "raid";
    const RULES_VERSION: u32 = E::RULES_VERSION;
    type Setup = Setup;
    type Command = E::Command;
    type Event = &'static str;
    type State = Self;

    fn new(setup: &Setup) -> Result<Self, GameError> {
        if !(1..=10_000).contains(&setup.units) {
            return Err("a raid has 1 to 10,000 units".into());
        }
        Ok(Self {
            tick: 0,
            damage: setup.damage,
            units: (0..setup.units).map(|id| Unit { id, x: 0, health: 100, heat: 0.1 }).collect(),
            rng: Cell::new(1),
            gold: 0,
            gate_open: true,
            bounties: match has_fault("hash-map-field") {
                true => Bounties::Hashed(HashMap::new()),
                false => Bounties::Sorted(BTreeMap::new()),
            },
            arrows: match has_fault("slotmap") {
                true => Arrows::Slots(SlotMap::new()),
                false => Arrows::Listed(Vec::new()),
            },
            fuse: None,
            extra: E::Extra::default(),
            unsaved_fuse: None,
            cached_route: None,
        })
    }

    fn step(&mut self, commands: &[E::Command], step: &mut Step<'_, Self>) {
        let commands: Vec<Command> = commands.iter().map(|&command| command.into()).collect();
        self.tick += 1;
        if has_fault("prints") {
            print!("{{\"tick\": {}}}\nhalf a line", self.tick);
        }
        if has_fault("slow") {
            // Tells a test that the game is being played.
            let _ = std::fs::write("playing", "");
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        self.obey(&commands);
        step.mark("orders", self);
        self.march(&commands);
        step.mark("movement", self);
        self.attack(&commands, step);
        step.mark("attacks", self);
        self.keep_up(&commands);
        step.mark("upkeep", self);
    }

    fn state(&self) -> impl Borrow<Self> {
        self.panic_if_unlucky("panic-in-state");
        if has_fault("copied-state") { Cow::Owned(self.clone()) } else { Cow::Borrowed(self) }
    }

    fn restore(_: &Setup, state: Self) -> Result<Self, GameError> {
        Ok(state)
    }

    fn rewind(&mut self, _: &Setup, state: Self) -> Result<(), GameError> {
        // Keeps the audit from ending before its assistant has begun.
        while has_fault("only-in-an-assistant") && !std::path::Path::new("assisted").exists() {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        let cached_route = self.cached_route.filter(|_| has_fault("cache-outlives-rewind"));
        *self = Self { cached_route, ..state };
        Ok(())
    }

    fn assets(&self) -> Vec<Asset> {
        self.panic_if_unlucky("panic-in-assets");
        vec![Asset::new("valley.map", if has_fault("modded-asset") { b"hills" } else { b"plain" })]
    }

    fn outcome(&self) -> Option<Outcome> {
        self.panic_if_unlucky("panic-in-outcome");
        let is_off = has_fault("outcome-in-an-assistant") && is_assistant();
        Some(
            Outcome::new(is_off.then(|| "nobody".to_owned()), 0)
                .with("health", self.units.iter().map(|unit| unit.health).sum::<i32>()),
        )
    }
}

/// Writes a map as a container that reenact does not know would: in the order of its hashes.
fn entry_by_entry<S: serde::Serializer>(map: &HashMap<u32, u32>, to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(Vec::from_iter(map))
}
