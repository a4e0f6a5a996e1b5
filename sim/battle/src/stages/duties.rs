//! Standing orders: layouts form and break, and a unit without a fight goes back to its task.

use reenact_math::Ticks;

use crate::{Battle, Event, Id, Layout, Purpose, Reason, Stance, Task};

pub(super) fn run(battle: &mut Battle) {
    for id in battle.unit_ids() {
        let unit = &battle.state.units[id];
        let (is_guard, is_idle) = (matches!(unit.stance, Stance::Guard(_)), unit.target.is_none());
        if unit.layout.is_some() {
            battle.advance_layout(id);
        }
        if is_guard {
            battle.follow_ward(id);
        }
        if is_idle && !battle.resume_task(id) && is_guard {
            // A guard who has lost its target first gets the chance to see another.
            let has_looked = battle.roster.profiles[id].scans_at(battle.state.tick - Ticks(1));
            if has_looked && battle.is_alive(id) {
                battle.send_guard_home(id);
            }
        }
    }
}

impl Battle {
    fn advance_layout(&mut self, id: Id) {
        match &mut self.state.units[id].layout {
            Some(Layout::Forming(left)) if left.is_zero() => {
                self.change_layout(id, Some(Layout::Formed));
            }
            Some(Layout::Breaking(left)) if left.is_zero() => self.change_layout(id, None),
            Some(Layout::Forming(left) | Layout::Breaking(left)) => left.count_down(),
            _ => {}
        }
    }

    pub(super) fn change_layout(&mut self, id: Id, layout: Option<Layout>) {
        self.state.units[id].layout = layout;
        if layout == Some(Layout::Formed) {
            self.stop_chasing(id);
        }
        self.emit(Event::LayoutChanged { unit: id, layout });
    }

    /// Says whether the unit has a task.
    fn resume_task(&mut self, id: Id) -> bool {
        let unit = &self.state.units[id];
        match unit.task {
            Some(Task::Attack { target, .. }) => {
                if self.judge(id, target, Reason::OrderResumed).is_ok() {
                    self.take_target(id, target, Reason::OrderResumed);
                } else {
                    self.state.units[id].task = None;
                }
            }
            Some(Task::AttackMove(goal) | Task::Patrol { next: goal, .. }) => {
                if unit.motion.is_none() {
                    self.set_off(id, goal, Purpose::Advance);
                }
            }
            None => return false,
        }
        true
    }
}
