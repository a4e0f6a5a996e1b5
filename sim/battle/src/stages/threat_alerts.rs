//! Free allies answer the alerts that this tick's fighting raised, the nearest first.

use crate::figures::{ALERT_ALLIES, ALERT_RADIUS};
use crate::rules::Call;
use crate::{Alert, Battle, Event, Reason};

pub(super) fn run(battle: &mut Battle) {
    for Call { unit, enemy, alert } in std::mem::take(&mut battle.scratch.calls) {
        if !battle.is_alive(enemy) {
            continue;
        }
        let can_help = |ally| battle.is_free(ally);
        let allies: Vec<_> = battle.allies_near(unit, ALERT_RADIUS, can_help).collect();
        let answering =
            allies.into_iter().filter(|&it| battle.try_engage(it, enemy, Reason::Alert));
        let wanted = if alert == Alert::UnderAttack { ALERT_ALLIES } else { 1 };
        let recruits = answering.take(wanted).collect();
        battle.emit(Event::Alert { unit, enemy, alert, recruits });
    }
}
