//! Players that need no person. They read the battle and give commands, like anyone else.

mod assault;
mod skirmish;

use reenact_math::Rng;
use serde::{Deserialize, Serialize};

use self::skirmish::Skirmish;
use crate::kind::named;
use crate::{Battle, Command, Id, Intent, Order, OwnerId};

named! {
    /// How a bot plays.
    Strategy {
        /// Gives no orders.
        None = "none",
        /// Holds where it stands.
        Hold = "hold",
        /// Orders each unit onto an enemy, spread evenly, and again as targets die.
        Attack = "attack",
        /// The same at a run, with a mounted charge.
        Charge = "charge",
        /// Plays a varied match with every kind of command.
        Skirmish = "skirmish",
    }
}

/// Ticks between two looks at the field, for the bots that attack.
const ASSAULT_PERIOD: u32 = 15;

/// One owner's bot.
#[derive(Clone, Debug)]
pub struct Bot {
    owner: OwnerId,
    strategy: Strategy,
    skirmish: Skirmish,
    /// How often it has been asked.
    turns: u32,
}

impl Bot {
    /// Its random numbers come from `seed`, and are not the battle's.
    pub fn new(owner: OwnerId, strategy: Strategy, seed: u64) -> Self {
        let skirmish = Skirmish::new(Rng::with_stream(seed, 16 + u64::from(owner.0)));
        Self { owner, strategy, skirmish, turns: 0 }
    }

    /// Its commands for the next tick. Call it once before each.
    pub fn play(&mut self, battle: &Battle) -> Vec<Command> {
        let (view, turn) = (View { battle, owner: self.owner }, self.turns);
        self.turns = turn.wrapping_add(1);
        let for_all = |order: fn(Vec<Id>) -> Order| {
            let units = if turn == 0 { view.own_units() } else { Vec::new() };
            Vec::from_iter((!units.is_empty()).then(|| order(units)))
        };
        let assault = |charges| match turn.is_multiple_of(ASSAULT_PERIOD) {
            true => assault::orders(view, charges),
            false => Vec::new(),
        };
        let orders = match self.strategy {
            Strategy::None => Vec::new(),
            Strategy::Hold => for_all(|units| Order::Hold { units }),
            Strategy::Attack => assault(false),
            Strategy::Charge => {
                [for_all(|units| Order::Run { units, on: true }), assault(true)].concat()
            }
            Strategy::Skirmish => self.skirmish.orders(view, turn),
        };
        orders.into_iter().map(|order| Command { owner: self.owner, order }).collect()
    }
}

/// The battle as one owner sees it.
#[derive(Clone, Copy)]
struct View<'a> {
    battle: &'a Battle,
    owner: OwnerId,
}

impl View<'_> {
    /// Those that can take orders.
    fn own_units(self) -> Vec<Id> {
        let units = self.battle.state().units.iter().zip(&self.battle.setup().units);
        let own = units.filter(|(_, placed)| placed.owner == Some(self.owner)).map(|it| it.0);
        own.filter(|unit| unit.is_alive() && !unit.is_panicking()).map(|unit| unit.id).collect()
    }

    /// The troops that the target rule calls hostile.
    fn enemies(self) -> Vec<Id> {
        let troops = self.battle.unit_ids().filter(|&id| self.battle.team(id).is_some());
        troops
            .filter(|&id| self.battle.may_attack(self.owner, id, Intent::AutoAcquired).is_ok())
            .collect()
    }

    /// Those of the order's units that would obey it.
    fn able(self, order: Order) -> Vec<Id> {
        self.battle.would_obey(&Command { owner: self.owner, order }).unwrap_or_default()
    }
}
