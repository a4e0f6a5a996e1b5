//! A restless bot that works through every kind of command, to make varied replays.

use reenact_math::{Angle, Length, Ratio, Rng, Vec2};

use super::View;
use crate::space::mean;
use crate::{Formation, Id, Kind, Order, Passage};

/// Ticks between two orders.
const PERIOD: u32 = 45;
/// How many kinds of manoeuvre there are.
const MANOEUVRES: u32 = 13;

#[derive(Clone, Debug)]
pub(super) struct Skirmish {
    rng: Rng,
}

impl Skirmish {
    pub fn new(rng: Rng) -> Self {
        Self { rng }
    }

    /// Every other order presses the attack; those between go through the manoeuvres in turn.
    pub fn orders(&mut self, view: View<'_>, turn: u32) -> Vec<Order> {
        if !turn.is_multiple_of(PERIOD) {
            return Vec::new();
        }
        let (own, round) = (view.own_units(), turn / PERIOD);
        let order = match round % 2 {
            0 => self.press(view, &own),
            _ => self.manoeuvre(view, &own, round / 2 % MANOEUVRES),
        };
        Vec::from_iter(order)
    }

    /// About `share` of the units, and at least one.
    fn some_of(&mut self, own: &[Id], share: Ratio) -> Option<Vec<Id>> {
        let first = *self.rng.pick(own)?;
        Some(own.iter().copied().filter(|&id| id == first || self.rng.chance(share)).collect())
    }

    fn near(&mut self, view: View<'_>, point: Vec2, metres: i32) -> Vec2 {
        let point = point + self.rng.offset_within(Length::metres(metres));
        point.clamped(Vec2::ZERO, view.battle.setup().map)
    }

    fn press(&mut self, view: View<'_>, own: &[Id]) -> Option<Order> {
        let mut unengaged = own.to_vec();
        unengaged.retain(|&id| view.battle.unit(id).is_some_and(|unit| unit.target.is_none()));
        let units = self.some_of(&unengaged, Ratio(600))?;
        let enemy = view.battle.centre(*self.rng.pick(&view.enemies())?);
        Some(Order::AttackMove { units, to: self.near(view, enemy, 4) })
    }

    fn manoeuvre(&mut self, view: View<'_>, own: &[Id], which: u32) -> Option<Order> {
        let battle = view.battle;
        let units = self.some_of(own, Ratio(250))?;
        let here = mean(units.iter().map(|&id| battle.centre(id)));
        let (to, on) = (self.near(view, here, 12), self.rng.chance(Ratio(500)));
        let enemy = self.rng.pick(&view.enemies()).copied();
        let structures = || battle.state().structures.iter().filter(|it| it.health > 0);
        Some(match which {
            0 => Order::Run { units, on },
            1 => {
                let facing = Angle::of(enemy.map_or(to, |id| battle.centre(id)) - here);
                let shape = *self.rng.pick(Formation::ALL)?;
                Order::Formation { units: self.some_of(own, Ratio(500))?, to, facing, shape }
            }
            2 => Order::Patrol { units, to },
            3 => {
                let is_ours =
                    |id| battle.kind(id) == Some(Kind::Gate) && battle.are_allies(own[0], id);
                let gates: Vec<_> = structures().filter(|it| is_ours(it.id)).collect();
                let gate = self.rng.pick(&gates)?;
                Order::SetGate { gate: gate.id, open: gate.passage != Passage::Open }
            }
            4 => Order::DefensiveLayout { units, on: true },
            5 => Order::Attack { units, target: enemy?, chase: true },
            // Without cavalry this is refused, which a varied replay should show as well.
            6 => Order::Charge { units: own.to_vec(), target: enemy? },
            7 => Order::Hold { units },
            8 => {
                let target = self.rng.pick(own).copied().filter(|_| on);
                Order::Guard { units, at: Some(to).filter(|_| !on), target }
            }
            9 => Order::Move { units, to },
            10 => Order::DefensiveLayout { units: own.to_vec(), on: false },
            11 => {
                let animals = battle.unit_ids().filter(|&id| battle.team(id).is_none());
                let mut others: Vec<Id> = animals.chain(structures().map(|it| it.id)).collect();
                others.retain(|&id| battle.is_alive(id) && !battle.are_allies(own[0], id));
                let target = *self.rng.pick(&others)?;
                Order::Attack { units: vec![units[0]], target, chase: on }
            }
            _ => Order::Stop { units },
        })
    }
}
