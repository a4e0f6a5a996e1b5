//! A game whose values need every kind of node that format 2 added to shapes.

use std::borrow::Borrow;
use std::collections::{HashMap, HashSet};

use reenact::{Game, GameError, Pace, Step};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Order {
    Pair(u8, u8),
    Triple(u8, u8, u8),
    Note {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        to: Option<u8>,
        body: Value,
    },
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Loose {
    seen: HashSet<u8>,
    orders: Vec<Order>,
    #[serde(flatten)]
    notes: HashMap<String, HashMap<u8, Value>>,
}

pub fn orders(tick: u32) -> Vec<Order> {
    let byte = tick as u8;
    let note = |to, body| Order::Note { to, body };
    match tick {
        1 => vec![
            Order::Pair(1, 2),
            Order::Triple(1, 2, 3),
            note(None, json!([1, "a", {"b": 2}])),
            note(Some(1), json!(3)),
        ],
        _ if tick.is_multiple_of(8) => vec![Order::Pair(byte, 0), note(Some(byte), json!(3))],
        _ => Vec::new(),
    }
}

impl Game for Loose {
    const NAME: &'static str = "loose";
    const PACE: Pace = Pace::TicksPerSecond(60);
    type Setup = Self;
    type Command = Order;
    type Event = ();
    type State = Self;

    fn new(setup: &Self) -> Result<Self, GameError> {
        Ok(setup.clone())
    }

    fn step(&mut self, orders: &[Order], _: &mut Step<'_, Self>) {
        for order in orders {
            match order {
                Order::Pair(seen, _) | Order::Triple(seen, ..) => drop(self.seen.insert(*seen)),
                Order::Note { to, body } => {
                    self.notes
                        .entry("inbox".to_owned())
                        .or_default()
                        .insert(to.unwrap_or(0), body.clone());
                }
            }
            self.orders.push(order.clone());
        }
    }

    fn state(&self) -> impl Borrow<Self> {
        self
    }

    fn restore(_: &Self, state: Self) -> Result<Self, GameError> {
        Ok(state)
    }
}
