//! Builds the query context that every later stage searches. Nothing moves after this.

use crate::Battle;

pub(super) fn run(battle: &mut Battle) {
    let context = &mut battle.scratch.context;
    context.clear();
    let units = battle.state.units.iter().zip(&battle.roster.profiles);
    for (unit, profile) in units.filter(|(unit, _)| unit.is_alive()) {
        context.insert(unit.id, unit.position, profile.sort);
    }
}
