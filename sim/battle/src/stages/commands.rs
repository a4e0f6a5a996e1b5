//! Carries out the tick's commands, in order.

use reenact::Step;
use reenact_math::{Angle, Length, Ratio, Vec2};

use crate::space::{arrange, mean};
use crate::{
    Battle, Command, DropReason, Event, Formation, Guard, Id, Layout, Membership, Order, Purpose,
    Reason, Special, Stance, Task, figures,
};

/// From the edge of what is guarded to a guard's centre.
const ESCORT_DISTANCE: Length = Length(2500);

pub(super) fn run(battle: &mut Battle, commands: &[Command], step: &mut Step<'_, Battle>) {
    for (command, given) in (0..).zip(commands) {
        match battle.validate(given) {
            Ok(selection) => {
                for (unit, reason) in selection.left_out {
                    step.emit(Event::LeftOut { command, unit, reason });
                }
                battle.obey(&given.order, &selection.able);
                step.events().append(&mut battle.scratch.events);
            }
            Err(reason) => step.refuse(Event::Refused { command, owner: given.owner, reason }),
        }
    }
}

impl Battle {
    fn obey(&mut self, order: &Order, units: &[Id]) {
        let each = units.iter().copied();
        match *order {
            Order::Move { to, .. } => {
                for (id, place) in self.march(units, to) {
                    self.set_off(id, place, Purpose::Move);
                }
            }
            Order::AttackMove { to, .. } => {
                for (id, place) in self.march(units, to) {
                    self.state.units[id].task = Some(Task::AttackMove(place));
                }
            }
            Order::Patrol { to, .. } => {
                for (id, next) in self.march(units, to) {
                    let unit = &mut self.state.units[id];
                    unit.task = Some(Task::Patrol { next, after: unit.position });
                }
            }
            Order::Attack { target, chase, .. } => each.for_each(|id| {
                self.end_mounted_charge(id, false);
                self.attack(id, target, chase);
            }),
            Order::Charge { target, .. } => each.for_each(|id| self.charge(id, target)),
            Order::Stop { .. } => each.for_each(|id| self.forget_orders(id)),
            Order::Hold { .. } => each.for_each(|id| self.hold(id)),
            Order::Guard { at, target, .. } => self.guard(units, at, target),
            Order::Run { on, .. } => each.for_each(|id| self.state.units[id].running = on),
            Order::DefensiveLayout { on, .. } => each.for_each(|id| self.set_layout(id, on)),
            Order::Formation { to, facing, shape, .. } => self.form_army(units, to, facing, shape),
            Order::SetGate { gate, open } => self.set_gate(gate, open),
        }
    }

    pub(super) fn forget_orders(&mut self, id: Id) {
        self.drop_target(id, DropReason::Order);
        let unit = &mut self.state.units[id];
        (unit.task, unit.motion, unit.stance) = (None, None, Stance::Free);
    }

    /// Frees the units of their orders and armies, and gives each its place in a square at `to`.
    fn march(&mut self, units: &[Id], to: Vec2) -> Vec<(Id, Vec2)> {
        let facing = Angle::of(to - self.middle_of(units));
        self.draw_up(units, to, facing, Formation::Square)
    }

    fn draw_up(&mut self, units: &[Id], to: Vec2, at: Angle, shape: Formation) -> Vec<(Id, Vec2)> {
        for &id in units {
            self.forget_orders(id);
            self.state.units[id].army = None;
        }
        let middle = self.obstacles.walkable_near(to, self.middle_of(units)).unwrap_or(to);
        let bodies: Vec<_> = units.iter().map(|&id| self.body_of(id)).collect();
        units.iter().copied().zip(arrange(&bodies, middle, at, shape, &self.obstacles)).collect()
    }

    fn middle_of(&self, units: &[Id]) -> Vec2 {
        mean(units.iter().map(|&id| self.centre(id)))
    }

    fn attack(&mut self, id: Id, target: Id, chase: bool) {
        self.state.units[id].task = Some(Task::Attack { target, chase });
        self.take_target(id, target, Reason::Order);
    }

    fn charge(&mut self, id: Id, target: Id) {
        self.attack(id, target, true);
        if let Special::Rider { charging, .. } = &mut self.state.units[id].special
            && !std::mem::replace(charging, true)
        {
            self.emit(Event::ChargeStarted { unit: id, target });
        }
    }

    /// Holding does not interrupt a fight that is within reach.
    fn hold(&mut self, id: Id) {
        self.end_mounted_charge(id, false);
        let unit = &mut self.state.units[id];
        (unit.task, unit.motion, unit.stance) = (None, None, Stance::Hold);
        if let Some(target) = &mut unit.target {
            target.chase = false;
            let enemy = target.id;
            if !self.can_reach(id, enemy) {
                self.drop_target(id, DropReason::Order);
            }
        }
    }

    fn guard(&mut self, units: &[Id], at: Option<Vec2>, ward: Option<Id>) {
        let post = ward.map(|ward| self.centre(ward)).or(at);
        let first = post.map_or(Angle::ZERO, |post| Angle::of(self.middle_of(units) - post));
        let places = self.march(units, post.unwrap_or(self.middle_of(units)));
        for (nth, (id, place)) in places.into_iter().enumerate() {
            let (post, offset) = match (post, ward) {
                (Some(post), Some(ward)) => {
                    let size = match self.site(ward) {
                        Some(_) => figures::HOUSE_SIDE / 2,
                        None => self.roster.profiles[ward].shape.extent,
                    };
                    let side = first + Angle::tenths((nth * 3600 / units.len()) as i32);
                    (post, side.vector(size + ESCORT_DISTANCE))
                }
                (Some(post), None) => (post, place - post),
                (None, _) => (self.centre(id), Vec2::ZERO),
            };
            let offset = offset.clamped(-self.setup.map, self.setup.map);
            let centre = ward.and(at);
            self.state.units[id].stance = Stance::Guard(Guard { post, offset, ward, centre });
            self.send_guard_home(id);
        }
    }

    fn set_layout(&mut self, id: Id, on: bool) {
        let Some(kind) = self.roster.profiles[id].stats.layout else { return };
        let layout = match (self.state.units[id].layout, on) {
            (None | Some(Layout::Breaking(_)), true) => {
                Layout::Forming(figures::layout(kind).forms_in)
            }
            (Some(Layout::Forming(_) | Layout::Formed), false) => {
                Layout::Breaking(figures::layout(kind).breaks_in)
            }
            _ => return,
        };
        self.end_mounted_charge(id, false);
        self.change_layout(id, Some(layout));
    }

    fn form_army(&mut self, units: &[Id], to: Vec2, facing: Angle, shape: Formation) {
        let army = self.state.next_army;
        self.state.next_army = army.wrapping_add(1);
        for (id, place) in self.draw_up(units, to, facing, shape) {
            let cohesion = Ratio::ZERO;
            self.state.units[id].army = Some(Membership { army, place, facing, cohesion });
            self.set_off(id, place, Purpose::Move);
        }
        self.measure_cohesion(units);
    }
}
