//! The game of `corpus/formats/*-frozen.replay`. Its rules and types must never change.

use std::borrow::Borrow;
use std::collections::BTreeMap;

use reenact::{Game, GameError, Outcome, Pace, RecordOptions, Step};
use serde::{Deserialize, Serialize};

pub const TICKS: u32 = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Order {
    Wait,
    Push(i16),
    Name { cart: u8, name: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cart {
    pub id: u8,
    pub place: (i32, i64),
    pub load: u128,
    pub tilt: f32,
    pub mark: char,
    pub last: Option<Order>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frozen {
    pub tick: u32,
    pub is_odd: bool,
    pub carts: Vec<Cart>,
    pub names: BTreeMap<String, u64>,
}

impl Game for Frozen {
    const NAME: &'static str = "frozen";
    const PACE: Pace = Pace::TicksPerSecond(10);
    type Setup = u8;
    type Command = Order;
    type Event = ();
    type State = Self;

    fn new(carts: &u8) -> Result<Self, GameError> {
        let cart = |id| Cart { id, place: (0, 0), load: 1, tilt: 0.0, mark: 'é', last: None };
        let carts = (0..*carts).map(cart).collect();
        Ok(Self { tick: 0, is_odd: false, carts, names: BTreeMap::new() })
    }

    fn step(&mut self, orders: &[Order], _: &mut Step<'_, Self>) {
        (self.tick, self.is_odd) = (self.tick + 1, !self.is_odd);
        let turn = self.tick as usize % self.carts.len();
        let cart = &mut self.carts[turn];
        (cart.load, cart.tilt) = (cart.load.wrapping_mul(1_000_003), cart.tilt + 0.25);
        for order in orders {
            match order {
                Order::Wait => {}
                Order::Push(by) => cart.place = (i32::from(*by), cart.place.1 - i64::from(*by)),
                Order::Name { cart, name } => {
                    *self.names.entry(name.clone()).or_default() += u64::from(*cart);
                }
            }
            cart.last = Some(order.clone());
        }
    }

    fn state(&self) -> impl Borrow<Self> {
        self
    }

    fn restore(_: &u8, state: Self) -> Result<Self, GameError> {
        Ok(state)
    }

    fn outcome(&self) -> Option<Outcome> {
        (self.tick == TICKS).then(|| Outcome::new(Some("carts".to_owned()), 0))
    }
}

/// The samples' match, in which `meddle` may change the game before each tick.
pub fn record(mut meddle: impl FnMut(u32, &mut Frozen)) -> Vec<u8> {
    let mut game = Frozen::new(&3).unwrap();
    let options = RecordOptions::new().keyframe_every(40);
    let mut recorder = options.start(Vec::new(), &3, &game).unwrap();
    for tick in 1..=TICKS {
        let orders = match tick % 7 {
            1 => vec![Order::Push(tick as i16 * 90), Order::Wait],
            4 => vec![Order::Name { cart: tick as u8, name: format!("n{}", tick % 5) }],
            _ => vec![],
        };
        meddle(tick, &mut game);
        recorder.step(&mut game, &orders, &mut Vec::new()).unwrap();
    }
    recorder.finish(game.outcome()).unwrap().sink
}
