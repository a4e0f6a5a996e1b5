//! How well each army keeps its shape, wherever it has marched to.

use reenact_math::{Length, Ratio, Vec2};

use crate::figures::SCAN_PERIOD;
use crate::space::mean;
use crate::{Battle, Id};

/// A member counts fully up to this far from its place, and not at all from that far.
const IN_PLACE: Length = Length::metres(1);
const ASTRAY: Length = Length::metres(5);

pub(super) fn run(battle: &mut Battle) {
    if !battle.state.tick.0.is_multiple_of(SCAN_PERIOD.0) {
        return;
    }
    let units = battle.state.units.iter();
    let mut members: Vec<_> = units.filter_map(|unit| Some((unit.army?.army, unit.id))).collect();
    members.sort_unstable();
    for army in members.chunk_by(|one, other| one.0 == other.0) {
        match army {
            [(_, last)] => battle.state.units[*last].army = None,
            _ => battle.measure_cohesion(&army.iter().map(|member| member.1).collect::<Vec<_>>()),
        }
    }
}

impl Battle {
    pub(super) fn measure_cohesion(&mut self, members: &[Id]) {
        let off_place = |&id: &Id| {
            let unit = &self.state.units[id];
            unit.army.map_or(Vec2::ZERO, |member| unit.position - member.place)
        };
        let drift = mean(members.iter().map(off_place));
        let closeness = |id| ASTRAY - off_place(id).distance(drift).clamp(IN_PLACE, ASTRAY);
        let total: i64 = members.iter().map(|id| i64::from(closeness(id).0)).sum();
        let cohesion = Ratio::new(total, i64::from((ASTRAY - IN_PLACE).0) * members.len() as i64);
        for &id in members {
            if let Some(member) = &mut self.state.units[id].army {
                member.cohesion = cohesion;
            }
        }
    }
}
