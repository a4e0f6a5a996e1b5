//! Builds the query context that every later stage searches. Nothing moves after this.

use crate::Battle;

pub(super) fn run(battle: &mut Battle) {
    let context = &mut battle.scratch.context;
    context.clear();
    for unit in battle.state.units.iter().filter(|unit| unit.is_alive()) {
        context.insert(unit.id, unit.position);
    }
}
