//! Mounted charges strike home, or break on braced spears.

use reenact_math::{Ratio, Segment};

use crate::figures::{BRACED_LOSSES, CHARGE_LOSSES, CHARGE_REST, CHARGE_SPEED};
use crate::rules::Hit;
use crate::{Battle, How, Id, Kind, Special};

pub(super) fn run(battle: &mut Battle) {
    for index in 0..battle.roster.riders.len() {
        let id = battle.roster.riders[index];
        if let Special::Rider { charging, rest } = &mut battle.state.units[id].special {
            rest.count_down();
            if *charging {
                battle.ride_in(id);
            }
        }
    }
    battle.land_hits();
}

impl Battle {
    /// The first contact spends a charge, whether or not the riders are fast enough.
    fn ride_in(&mut self, id: Id) {
        let unit = &self.state.units[id];
        let Some(target) = unit.target.filter(|it| self.judge(id, it.id, it.reason).is_ok()) else {
            return;
        };
        let Some(line) = self.contact(id, target.id) else { return };
        let victim = &self.roster.profiles[target.id];
        let impact = unit.speed >= CHARGE_SPEED && victim.kind.is_infantry() && victim.is_squad();
        let is_braced = victim.kind == Kind::Spearman && self.is_holding(target.id);
        self.end_mounted_charge(id, impact);
        if !impact {
            return;
        }
        self.state.units[id].special = Special::Rider { charging: false, rest: CHARGE_REST };
        if is_braced {
            let line = Segment::new(line.to, line.from);
            self.cut_down(target.id, id, How::BracedSpears, BRACED_LOSSES, line);
        } else {
            self.cut_down(id, target.id, How::Charge, CHARGE_LOSSES, line);
        }
    }

    /// Deals the health of a share of the target's living soldiers.
    fn cut_down(&mut self, attacker: Id, target: Id, how: How, share: Ratio, line: Segment) {
        let profile = &self.roster.profiles[target];
        let living = i64::from(profile.stats.health) * i64::from(profile.shape.soldiers());
        let base_thousandths = living * i64::from(share.0) / i64::from(profile.stats.soldiers);
        self.deal(Hit { attacker, target, how, base_thousandths, beat: None, line });
    }
}
