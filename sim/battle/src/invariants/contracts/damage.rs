//! Every hit's base, beat and factors, worked out afresh from the state before its stage.

use reenact_math::{Angle, Length, Ratio, Ticks, div_round};

use super::DAMAGE;
use super::stage::Stage;
use crate::figures::{self, LayoutFigures, TICKS_PER_SECOND};
use crate::invariants::scene::Role;
use crate::invariants::terms::Doing;
use crate::{Damage, Event, How, Id, Kind, Modifiers, ReactionKind, Stance};

/// The damage and the interval of each beat, in thousandths.
pub(super) const BEATS: [(i32, i32); 8] = [
    (1375, 800),
    (400, 750),
    (1375, 1000),
    (1375, 700),
    (0, 700),
    (1700, 1750),
    (400, 800),
    (1375, 1500),
];
/// In a second.
const MISSILE_SPEED: u32 = 30_000;

fn flies(how: How) -> bool {
    matches!(how, How::Arrow | How::Bolt | How::Stone)
}

fn counter(own: &Role, theirs: &Role, how: How) -> Ratio {
    if theirs.block.is_some() {
        return Ratio(match own.kind {
            _ if how == How::Arrow => 0,
            Kind::Ballista => 1250,
            Kind::Elephant => 1600,
            Kind::Catapult => 1750,
            _ => 120,
        });
    }
    match own.kind {
        Kind::Spearman if theirs.is_cavalry() => figures::SPEARS_AGAINST_CAVALRY,
        Kind::Archer if theirs.is_elephant() => figures::ARCHERS_AGAINST_ELEPHANTS,
        _ if how == How::Melee && own.is_infantry() && theirs.is_engine() => {
            figures::INFANTRY_AGAINST_SIEGE
        }
        _ => Ratio::ONE,
    }
}

fn taken_at(cohesion: Ratio) -> Ratio {
    use figures::{COHESION_DISRUPTED, COHESION_FORMED, DISRUPTED_TAKEN, FULL_COHESION_TAKEN};
    match cohesion {
        _ if cohesion < COHESION_DISRUPTED => DISRUPTED_TAKEN,
        _ if cohesion < COHESION_FORMED => Ratio::ONE,
        _ => {
            let saved = (cohesion - COHESION_FORMED).0 * (Ratio::ONE - FULL_COHESION_TAKEN).0;
            Ratio::ONE
                - Ratio(div_round(saved.into(), (Ratio::ONE - COHESION_FORMED).0.into()) as i32)
        }
    }
}

impl Stage<'_> {
    pub fn check_damage(&self) {
        let mut missiles = self.events.iter().filter(|it| matches!(it, Event::Projectile { .. }));
        for event in self.events {
            let Event::Damage(hit @ Damage { attacker, target, how, line, .. }) = *event else {
                continue;
            };
            self.check_hit(&hit);
            if flies(how) {
                let length = line.from.distance(line.to).0.cast_unsigned();
                let flight = Ticks((length * TICKS_PER_SECOND).div_ceil(MISSILE_SPEED));
                let due = Event::Projectile { attacker, target, how, line, flight };
                self.expect(DAMAGE, (attacker, "the missile"), missiles.next(), Some(&due));
                let (aim, doubt) = self.old.aim(line.from, target);
                if line.from != self.old.centre(attacker)
                    || !line.to.is_within(doubt + self.old.drift(line.from, target), aim)
                {
                    self.broken(DAMAGE, attacker, "shoots along another line than to its target");
                }
            }
        }
    }

    fn check_hit(&self, hit: &Damage) {
        let &Damage { attacker: id, target, how, .. } = hit;
        let (own, theirs) = (&self.old.role(id).stats, &self.old.role(target).stats);
        let losses = |share: Ratio| {
            let living = self.old.unit(target).map_or(0, |_| self.old.soldiers(target).count());
            i64::from(theirs.health) * i64::from(living) * i64::from(share.0)
                / i64::from(theirs.soldiers)
        };
        let trample = figures::TRAMPLE_PER_SECOND * figures::TRAMPLE_PERIOD.0 / TICKS_PER_SECOND;
        let base = match how {
            How::Melee => own.melee.map_or(0, |it| i64::from(it.damage) * 1000),
            How::Arrow | How::Bolt | How::Stone => {
                own.ranged.map_or(0, |it| i64::from(it.damage) * 1000)
            }
            How::Trample => i64::from(trample) * 1000,
            How::Charge => losses(figures::CHARGE_LOSSES),
            How::BracedSpears => losses(figures::BRACED_LOSSES),
        };
        let has_beat = how == How::Melee && self.follows_beats(id, target);
        let beat =
            self.old.unit(id).and_then(|it| it.target).filter(|_| has_beat).map(|it| it.beat);
        let due @ Modifiers { counter, high_ground, hold, layout_dealt, layout_taken, cohesion } =
            self.factors(id, target, how);
        let mut plain = base;
        for (factor, situation) in [
            (counter, "hit with a counter"),
            (high_ground, "hit on a slope"),
            (hold, "hit from hold"),
            (layout_dealt, "hit from a layout"),
            (layout_taken, "hit on a layout"),
            (cohesion, "hit on an army"),
        ] {
            self.reached_if(factor != Ratio::ONE, situation);
            plain = factor.of(plain);
        }
        if how == How::Melee && self.old.unit(target).is_none() {
            plain = plain.max(1000);
        }
        let exact = plain * beat.map_or(1000, |it| i64::from(BEATS[usize::from(it)].0));
        self.expect(
            DAMAGE,
            (id, "a hit with the base"),
            hit.base_thousandths,
            base.cast_unsigned(),
        );
        self.expect(DAMAGE, (id, "a hit with the beat"), hit.beat, beat);
        self.expect(DAMAGE, (id, "a hit with the"), hit.modifiers, due);
        self.expect(
            DAMAGE,
            (id, "a hit of millionths"),
            hit.exact_millionths,
            exact.cast_unsigned(),
        );
    }

    /// Structures, engines, elephants on either side, and the unarmed or staggered take plain blows.
    pub fn follows_beats(&self, id: Id, target: Id) -> bool {
        let (own, theirs) = (self.old.role(id), self.old.role(target));
        let is_steady =
            |it: &crate::Unit| it.reaction.is_none_or(|it| it.kind != ReactionKind::Stagger);
        self.old.unit(target).is_some_and(is_steady)
            && theirs.is_armed()
            && !(theirs.is_engine() || theirs.is_elephant() || own.is_elephant())
    }

    /// To an impact, only the victim's factors apply.
    fn factors(&self, id: Id, target: Id, how: How) -> Modifiers {
        let (own, theirs) = (self.old.role(id), self.old.role(target));
        let when = |holds: bool, factor: Ratio| if holds { factor } else { Ratio::ONE };
        let dealt = |factor| when(!matches!(how, How::Charge | How::BracedSpears), factor);
        let is_holding = self.old.unit(id).is_some_and(|it| it.stance == Stance::Hold);
        let is_line = matches!(own.kind, Kind::Archer | Kind::Spearman);
        let army = self.old.unit(target).and_then(|it| it.army);
        Modifiers {
            counter: dealt(counter(own, theirs, how)),
            high_ground: dealt(when(self.looks_down(id, target), figures::HIGH_GROUND_DEALT))
                * when(self.looks_down(target, id), figures::HIGH_GROUND_TAKEN),
            hold: dealt(when(is_holding, Ratio(if is_line { 1500 } else { 1750 }))),
            layout_dealt: dealt(self.layout(id).map_or(Ratio::ONE, |it| it.deals)),
            layout_taken: self
                .layout(target)
                .map_or(Ratio::ONE, |it| self.cover(it, (id, target), how)),
            cohesion: army.map_or(Ratio::ONE, |it| taken_at(it.cohesion)),
        }
    }

    fn layout(&self, id: Id) -> Option<&'static LayoutFigures> {
        self.old.unit(id).filter(|it| it.has_whole_layout())?;
        self.old.role(id).stats.layout.map(figures::layout)
    }

    fn cover(&self, layout: &LayoutFigures, (id, target): (Id, Id), how: How) -> Ratio {
        let unit = &self.old.state.units[target];
        let off_front =
            u16::from(Angle::of(self.old.centre(id) - unit.position).between(unit.facing));
        match off_front {
            _ if how == How::Charge => layout.cavalry_impact,
            _ if off_front >= 1800 - u16::from(figures::REAR_ARC) / 2 => layout.rear,
            _ if off_front > u16::from(layout.front_arc) / 2 => layout.flank,
            _ if flies(how) => layout.front_missile,
            _ => layout.front_melee,
        }
    }

    /// Whether an archer or a spearman has the high ground. Hills are cones.
    fn looks_down(&self, id: Id, other: Id) -> bool {
        let height = |id| {
            let heights = self.setup.hills.iter().map(|hill| {
                let inward =
                    (hill.radius - hill.at.distance(self.old.centre(id))).max(Length::ZERO);
                div_round(i64::from(hill.height.0) * i64::from(inward.0), hill.radius.0.into())
            });
            heights.max().unwrap_or(0)
        };
        matches!(self.old.role(id).kind, Kind::Archer | Kind::Spearman)
            && height(id) - height(other) >= figures::HIGH_GROUND.0.into()
    }
}
