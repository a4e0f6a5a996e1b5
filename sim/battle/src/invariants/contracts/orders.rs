//! A command is refused only for a reason in the table, and otherwise does what the book says.

use std::collections::BTreeMap;

use reenact_math::{Angle, Length, Vec2, div_round};

use super::rows::{end_charge, give_up, stop};
use super::stage::Stage;
use super::{GUARDS, ORDERS};
use crate::figures::{self, CLEARANCE, HOUSE_SIDE};
use crate::invariants::scene::DOUBT;
use crate::{
    Command, Event, Guard, Id, Layout, Membership, Order, Passage, Purpose, Reason, Special,
    Stance, Task, Unit,
};

/// From the edge of what is guarded to a guard's centre.
const ESCORT_DISTANCE: Length = Length(2500);

pub(super) fn middle(points: impl ExactSizeIterator<Item = Vec2>) -> Vec2 {
    let count = points.len() as i64;
    let [x, y] = points.fold([0; 2], |[x, y], it| [x + i64::from(it.x.0), y + i64::from(it.y.0)]);
    Vec2::mm(div_round(x, count) as i32, div_round(y, count) as i32)
}

impl Stage<'_> {
    pub fn check_commands(&self, commands: &[Command]) {
        if commands.is_empty() {
            return;
        }
        let mut answers = BTreeMap::<u32, Vec<_>>::new();
        for event in self.events {
            match *event {
                Event::Refused { command, reason, .. } => {
                    answers.entry(command).or_default().push((None, reason))
                }
                Event::LeftOut { command, unit, reason } => {
                    answers.entry(command).or_default().push((Some(unit), reason));
                }
                _ => {}
            }
        }
        let (mut times_named, mut obeyed) = (BTreeMap::<Id, u32>::new(), Vec::new());
        let mut passages = BTreeMap::new();
        for (index, command) in (0..).zip(commands) {
            let mut units = command.order.units().to_vec();
            units.sort_unstable();
            units.dedup();
            let real = answers.remove(&index).unwrap_or_default();
            // An earlier command may have changed who can charge.
            let is_charge = matches!(command.order, Order::Charge { .. });
            if !(is_charge && units.iter().any(|id| times_named.contains_key(id))) {
                let excuse = |&id| Some((Some(id), self.excuse(command, id)?));
                let left_out: Vec<_> = units.iter().filter_map(excuse).collect();
                let refusal = self.refusal(command, &units, units.len() - left_out.len());
                let due = refusal.map_or(left_out, |reason| vec![(None, reason)]);
                let first = units.first().copied().unwrap_or(Id(0));
                self.expect(ORDERS, (first, "a command with the refusals"), &real, &due);
            }
            if real.iter().any(|it| it.0.is_none()) {
                continue;
            }
            if let Order::SetGate { gate, open } = command.order {
                let passage = passages.entry(gate).or_insert(self.old.structure(gate).passage);
                let is_shut = *passage == Passage::Closed;
                *passage = if open {
                    Passage::Open
                } else if is_shut {
                    *passage
                } else {
                    Passage::Closing
                };
            }
            units.retain(|&id| real.binary_search_by_key(&Some(id), |it| it.0).is_err());
            units.iter().for_each(|&id| *times_named.entry(id).or_default() += 1);
            obeyed.push((&command.order, units));
        }
        for (gate, due) in passages {
            self.expect(ORDERS, (gate, "the passage"), self.new.structure(gate).passage, due);
        }
        let mut army = self.old.state.next_army;
        for (order, units) in obeyed {
            if !units.is_empty()
                && units.iter().all(|id| times_named[id] == 1)
                && !self.has_new_ground
            {
                self.check_order(order, &units, army);
            }
            army = army.wrapping_add(matches!(order, Order::Formation { .. }).into());
        }
    }

    fn check_order(&self, order: &Order, units: &[Id], army: u32) {
        let from = middle(units.iter().map(|&id| self.old.centre(id)));
        let is_guard = matches!(order, Order::Guard { .. });
        for (nth, &id) in units.iter().enumerate() {
            let mut due = self.old.state.units[id].clone();
            let is_known = match *order {
                Order::Guard { at, target, .. } => {
                    self.post_guard(&mut due, (at, target), from, (nth, units.len()))
                }
                _ => self.carry_out(order, &mut due, army),
            };
            if is_known.is_some() {
                self.compare(if is_guard { GUARDS } else { ORDERS }, &mut due);
            }
        }
        match *order {
            Order::Formation { .. } => self.check_cohesion(units),
            Order::Move { to, .. }
            | Order::AttackMove { to, .. }
            | Order::Patrol { to, .. }
            | Order::Guard { at: Some(to), target: None, .. } => self.check_square(units, from, to),
            _ => {}
        }
    }

    /// Where an order has really sent a unit.
    fn place(&self, id: Id) -> Vec2 {
        let unit = &self.new.state.units[id];
        match (unit.task, unit.stance) {
            (Some(Task::AttackMove(to) | Task::Patrol { next: to, .. }), _) => to,
            (_, Stance::Guard(guard)) => guard.post + guard.offset,
            _ => self.real_goal(id).unwrap_or(unit.position),
        }
    }

    fn carry_out(&self, order: &Order, unit: &mut Unit, army: u32) -> Option<()> {
        let place = self.place(unit.id);
        if let Order::Move { .. }
        | Order::AttackMove { .. }
        | Order::Patrol { .. }
        | Order::Formation { .. } = order
        {
            stop(unit);
            unit.army = None;
        }
        match *order {
            Order::Move { .. } => self.start_walk(unit, place, Purpose::Move),
            Order::AttackMove { .. } => unit.task = Some(Task::AttackMove(place)),
            Order::Patrol { .. } => {
                unit.task = Some(Task::Patrol { next: place, after: unit.position })
            }
            Order::Formation { facing, .. } => {
                let cohesion =
                    self.new.unit(unit.id)?.army.map(|it| it.cohesion).unwrap_or_default();
                unit.army = Some(Membership { army, place, facing, cohesion });
                self.start_walk(unit, place, Purpose::Move);
            }
            Order::Attack { target, chase, .. } => {
                end_charge(unit);
                unit.task = Some(Task::Attack { target, chase });
                self.turn_on(self.old, unit, target, Reason::Order);
            }
            Order::Charge { target, .. } => {
                unit.task = Some(Task::Attack { target, chase: true });
                unit.special = Special::Rider { charging: true, rest: Default::default() };
                self.turn_on(self.old, unit, target, Reason::Order);
            }
            Order::Stop { .. } => stop(unit),
            Order::Hold { .. } => {
                end_charge(unit);
                (unit.task, unit.motion, unit.stance) = (None, None, Stance::Hold);
                if let Some(target) = &mut unit.target {
                    self.reached("held with a target");
                    target.chase = false;
                    if !self.new.reaches(unit.id, target.id)? {
                        give_up(unit);
                    }
                }
            }
            Order::Run { on, .. } => unit.running = on,
            Order::DefensiveLayout { on, .. } => {
                let figures = figures::layout(self.old.role(unit.id).stats.layout?);
                if on != matches!(unit.layout, Some(Layout::Forming(_) | Layout::Formed)) {
                    end_charge(unit);
                    let next =
                        [Layout::Breaking(figures.breaks_in), Layout::Forming(figures.forms_in)];
                    unit.layout = Some(next[usize::from(on)]);
                }
            }
            Order::Guard { .. } | Order::SetGate { .. } => {}
        }
        Some(())
    }

    /// Escorts stand evenly round their ward, the first on the side that they come from.
    fn post_guard(
        &self,
        unit: &mut Unit,
        (at, ward): (Option<Vec2>, Option<Id>),
        from: Vec2,
        (nth, count): (usize, usize),
    ) -> Option<()> {
        stop(unit);
        let (post, offset) = match (ward, at) {
            (Some(ward), _) => {
                let post = self.old.centre(ward);
                let size = self
                    .old
                    .unit(ward)
                    .map_or(HOUSE_SIDE / 2, |_| self.old.soldiers(ward).extent());
                let side = Angle::of(from - post) + Angle::tenths((3600 * nth / count) as i32);
                (post, side.vector(size + ESCORT_DISTANCE).clamped(-self.setup.map, self.setup.map))
            }
            (None, Some(at)) => (at, self.place(unit.id) - at),
            (None, None) => (unit.position, Vec2::ZERO),
        };
        (unit.army, unit.stance) = (
            None,
            Stance::Guard(Guard { post, offset, ward, centre: at.filter(|_| ward.is_some()) }),
        );
        self.send_home(unit)
    }

    /// On open ground a group draws up round the point, in ranks across the way that it came.
    fn check_square(&self, units: &[Id], from: Vec2, to: Vec2) {
        let files = (units.len() - 1).isqrt() + 1;
        let widest = units.iter().map(|&id| self.old.role(id).size()).max().unwrap_or_default();
        let room = (widest * 2 + CLEARANCE) * (files as i32 - 1);
        let is_on_map = |it: Vec2| it.clamped(Vec2::ZERO, self.setup.map) == it;
        let is_roomy =
            [to - Vec2::new(room, room), to + Vec2::new(room, room)].into_iter().all(is_on_map);
        if !is_roomy || !self.old.is_open(room + CLEARANCE + DOUBT, to, to, None) {
            return;
        }
        self.reached_if(units.len() > 1, "group drew up on open ground");
        let back = -Angle::of(to - from);
        let mut depths: Vec<_> =
            units.iter().map(|&id| back.rotate(self.place(id) - to).x).collect();
        depths.sort_unstable();
        let is_centred = (depths[0] + depths[depths.len() - 1]).abs() <= DOUBT + room / 1000;
        let ranks = depths.chunk_by(|one, next| *next - *one <= DOUBT + room / 1000).count();
        let is_near = units.iter().all(|&id| self.place(id).is_within(room, to));
        if !is_centred || !is_near || ranks != units.len().div_ceil(files) {
            self.broken(
                ORDERS,
                units[0],
                &format!("and its group do not draw up in a square at {to}"),
            );
        }
    }
}
