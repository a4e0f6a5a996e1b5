//! Everything that makes a hit stronger or weaker. The factors are independent, and multiply.

use reenact_math::{Angle, Ratio};

use crate::figures::{self, LayoutFigures};
use crate::{Battle, How, Id, Kind, Modifiers};

fn counter(attacker: Kind, target: Kind, how: How) -> Ratio {
    match (attacker, how) {
        (_, How::Arrow) if target.is_structure() => Ratio::ZERO,
        (Kind::Catapult, _) if target.is_structure() => Ratio(1750),
        (Kind::Elephant, _) if target.is_structure() => Ratio(1600),
        (Kind::Ballista, _) if target.is_structure() => Ratio(1250),
        _ if target.is_structure() => Ratio(120),
        (Kind::Spearman, _) if target.is_cavalry() => figures::SPEARS_AGAINST_CAVALRY,
        (Kind::Archer, _) if target.is_elephant() => figures::ARCHERS_AGAINST_ELEPHANTS,
        (_, How::Melee) if attacker.is_infantry() && target.is_engine() => {
            figures::INFANTRY_AGAINST_SIEGE
        }
        _ => Ratio::ONE,
    }
}

fn for_cohesion(cohesion: Ratio) -> Ratio {
    use figures::{COHESION_DISRUPTED, COHESION_FORMED, DISRUPTED_TAKEN, FULL_COHESION_TAKEN};
    if cohesion < COHESION_DISRUPTED {
        return DISRUPTED_TAKEN;
    }
    let above = (cohesion - COHESION_FORMED).max(Ratio::ZERO);
    let share = Ratio::new(above.0.into(), (Ratio::ONE - COHESION_FORMED).0.into());
    Ratio::ONE - (Ratio::ONE - FULL_COHESION_TAKEN) * share
}

impl Battle {
    pub(super) fn modifiers(&self, attacker: Id, target: Id, how: How) -> Modifiers {
        let [own, theirs] = [attacker, target].map(|id| self.roster.profiles[id].kind);
        let army = self.unit(target).and_then(|unit| unit.army);
        let defence = Modifiers {
            counter: Ratio::ONE,
            high_ground: self.high_ground(target, attacker, figures::HIGH_GROUND_TAKEN),
            hold: Ratio::ONE,
            layout_dealt: Ratio::ONE,
            layout_taken: self.cover(attacker, target, how),
            cohesion: army.map_or(Ratio::ONE, |member| for_cohesion(member.cohesion)),
        };
        // An impact costs a share of the victim's soldiers, however well the other side fights.
        if matches!(how, How::Charge | How::BracedSpears) {
            return defence;
        }
        let downhill = self.high_ground(attacker, target, figures::HIGH_GROUND_DEALT);
        Modifiers {
            counter: counter(own, theirs, how),
            high_ground: defence.high_ground * downhill,
            hold: if self.is_holding(attacker) { figures::hold_damage(own) } else { Ratio::ONE },
            layout_dealt: self.formed_layout(attacker).map_or(Ratio::ONE, |layout| layout.deals),
            ..defence
        }
    }

    /// The figures of a unit's defensive layout, once that is complete.
    #[inline]
    pub(crate) fn formed_layout(&self, id: Id) -> Option<&'static LayoutFigures> {
        self.unit(id).filter(|unit| unit.is_formed())?;
        self.roster.profiles[id].stats.layout.map(figures::layout)
    }

    fn high_ground(&self, id: Id, other: Id, bonus: Ratio) -> Ratio {
        let height = |id| self.hills.height_at(self.centre(id));
        let applies = !self.setup.hills.is_empty()
            && matches!(self.roster.profiles[id].kind, Kind::Archer | Kind::Spearman)
            && height(id) - height(other) >= figures::HIGH_GROUND;
        if applies { bonus } else { Ratio::ONE }
    }

    fn cover(&self, attacker: Id, target: Id, how: How) -> Ratio {
        let Some(layout) = self.formed_layout(target) else { return Ratio::ONE };
        let unit = &self.state.units[target];
        let off_front = unit.facing.between(Angle::of(self.centre(attacker) - unit.position));
        let is_in = |arc: Angle, off_middle: Angle| u16::from(off_middle) * 2 <= u16::from(arc);
        match how {
            How::Charge => layout.cavalry_impact,
            _ if is_in(figures::REAR_ARC, Angle::HALF - off_front) => layout.rear,
            _ if !is_in(layout.front_arc, off_front) => layout.flank,
            _ if how.is_missile() => layout.front_missile,
            _ => layout.front_melee,
        }
    }
}
