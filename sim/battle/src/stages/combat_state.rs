//! Settles each unit's weapon, whether its target is in reach, and whether its lock still holds.

use reenact_math::Ticks;

use crate::figures::HESITATION;
use crate::{Battle, Event, Id, Mode, Phase, Target};

pub(super) fn run(battle: &mut Battle) {
    for id in battle.unit_ids() {
        let unit = &mut battle.state.units[id];
        unit.cooldown.count_down();
        match unit.target {
            Some(target) => battle.settle(id, target),
            None if unit.cooldown.is_zero() => unit.phase = Phase::Idle,
            None => {}
        }
    }
}

impl Battle {
    #[inline]
    fn settle(&mut self, id: Id, target: Target) {
        let (mut mode, mut in_reach) = self.recall_mode(id, target);
        if target.locked && !(in_reach && mode == Mode::Melee) && !self.lock_holds(id, target.id) {
            self.unlock(id);
            (mode, in_reach) = self.choose_mode(id, target.id, false);
        }
        let unit = &self.state.units[id];
        if in_reach
            && (unit.phase, unit.mode) != (Phase::Engaged, Mode::Melee)
            && mode == Mode::Melee
            && self.roster.profiles[target.id].kind.is_troop()
            && !self.closes_with(target.id, id)
        {
            self.scratch.contacts.push((target.id, id));
        }
        let unit = &mut self.state.units[id];
        // Otherwise two like units would always strike, and die, on the same tick.
        if in_reach && unit.phase != Phase::Engaged && unit.swing.is_zero() {
            unit.cooldown = unit.cooldown.max(Ticks(self.state.rng.below(HESITATION.0 + 1)));
        }
        unit.phase = if in_reach { Phase::Engaged } else { Phase::Closing };
        if std::mem::replace(&mut unit.mode, mode) != mode {
            self.emit(Event::ModeChanged { unit: id, mode });
        }
    }
}
