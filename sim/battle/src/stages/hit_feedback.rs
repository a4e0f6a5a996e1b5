//! Lets reactions to hits, and the pauses between alerts, run out. It never touches health.

use crate::Battle;

pub(super) fn run(battle: &mut Battle) {
    for unit in &mut battle.state.units {
        unit.alert_cooldown.count_down();
        unit.sighting_cooldown.count_down();
        unit.reaction.take_if(|reaction| {
            reaction.left.count_down();
            reaction.left.is_zero()
        });
    }
}
