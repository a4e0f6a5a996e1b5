//! Ends commitments to targets that the target rule no longer allows: once before the fighting,
//! and again after it, so that no tick ends with an illegal target.

use crate::{Battle, DropReason, Event, Reason};

pub(super) fn run(battle: &mut Battle) {
    if std::mem::replace(&mut battle.scratch.are_targets_judged, true) {
        return;
    }
    for id in battle.unit_ids() {
        if let Some(target) = &battle.state.units[id].target
            && let Err(refusal) = battle.judge(id, target.id, target.reason)
        {
            battle.drop_target(id, DropReason::Invalid(refusal));
        }
    }
    for index in 0..battle.roster.towers.len() {
        let tower = battle.roster.towers[index];
        if let Some(target) = battle.structure_mut(tower).target
            && let Err(refusal) = battle.judge(tower, target, Reason::Opportunity)
        {
            battle.structure_mut(tower).target = None;
            let reason = DropReason::Invalid(refusal);
            battle.emit(Event::TargetDropped { unit: tower, target, reason });
        }
    }
}
