//! Roused wolves calm down.

use crate::{Battle, DropReason, Event, Special};

pub(super) fn run(battle: &mut Battle) {
    for index in 0..battle.roster.wolves.len() {
        let id = battle.roster.wolves[index];
        if let Special::Wolf { hostile } = &mut battle.state.units[id].special
            && !hostile.is_zero()
        {
            hostile.count_down();
            if hostile.is_zero() {
                battle.scratch.are_targets_judged = false;
                battle.drop_target(id, DropReason::Temper);
                battle.emit(Event::Calmed { unit: id });
            }
        }
    }
}
