//! The one path by which anything loses health.
//!
//! A stage first decides all its hits, and then lands them together. So two units can kill each
//! other, and neither gains by having the lower id.

use reenact_math::{Angle, Ratio, Segment, Ticks};

use super::Policy;
use crate::figures::{REACTION, STAGGER, TICKS_PER_SECOND};
use crate::{
    Alert, Battle, Damage, EXCHANGE, Event, How, Id, Kind, Mode, Reaction, ReactionKind, Swing,
    Unit,
};

const THOUSAND: i64 = 1000;
const MILLION: u64 = 1_000_000;
/// In millimetres a second. It only times the drawing.
const MISSILE_SPEED: u32 = 30_000;

/// A hit that has been decided on.
pub(crate) struct Hit {
    pub attacker: Id,
    pub target: Id,
    pub how: How,
    pub base_thousandths: i64,
    pub beat: Option<u8>,
    pub line: Segment,
}

impl Hit {
    /// A hit of whole points, outside the exchange.
    pub fn plain(attacker: Id, target: Id, how: How, points: u32, line: Segment) -> Self {
        let base_thousandths = i64::from(points) * THOUSAND;
        Self { attacker, target, how, base_thousandths, beat: None, line }
    }
}

impl Battle {
    /// Works out a hit, to be landed with the rest of its stage's.
    pub(crate) fn deal(&mut self, hit: Hit) {
        let Hit { attacker, target, how, base_thousandths, beat, line } = hit;
        let modifiers = self.modifiers(attacker, target, how);
        let factors = modifiers.in_order().into_iter().filter(|&factor| factor != Ratio::ONE);
        let mut plain = factors.fold(base_thousandths, |amount, factor| factor.of(amount));
        if how == How::Melee && self.structure_index(target).is_some() {
            plain = plain.max(THOUSAND);
        }
        let share = beat.map_or(Ratio::ONE, |beat| EXCHANGE[usize::from(beat)].damage);
        self.scratch.hits.push(Damage {
            attacker,
            target,
            amount: 0,
            how,
            beat,
            base_thousandths: base_thousandths.cast_unsigned(),
            modifiers,
            exact_millionths: (plain * i64::from(share.0)).cast_unsigned(),
            line,
        });
    }

    /// Shoots, if the target is in range, and gives the weapon's cooldown.
    pub(crate) fn shoot(&mut self, attacker: Id, target: Id) -> Option<Ticks> {
        let profile = &self.roster.profiles[attacker];
        let (weapon, line) = (profile.weapon(Mode::Ranged)?, self.shot(attacker, target)?);
        let how = match profile.kind {
            Kind::Catapult => How::Stone,
            Kind::Ballista => How::Bolt,
            _ => How::Arrow,
        };
        let distance = line.from.distance(line.to).0.cast_unsigned();
        let flight = Ticks((distance * TICKS_PER_SECOND).div_ceil(MISSILE_SPEED));
        self.emit(Event::Projectile { attacker, target, how, line, flight });
        self.deal(Hit::plain(attacker, target, how, weapon.damage, line));
        Some(weapon.cooldown)
    }

    /// Takes the health for every hit dealt, buries the dead, and lets the living answer.
    pub(crate) fn land_hits(&mut self) {
        let mut hits = std::mem::take(&mut self.scratch.hits);
        let mut fallen = Vec::new();
        for hit in &mut hits {
            let was_alive = self.is_alive(hit.target);
            hit.amount = self.take_health(hit.target, hit.exact_millionths);
            self.emit(Event::Damage(*hit));
            if was_alive && !self.is_alive(hit.target) {
                fallen.push((hit.target, hit.attacker));
            }
        }
        // The fallen call for help before they are buried, which forgets when they last did.
        for hit in &hits {
            self.raise_alert(hit.target, hit.attacker, Alert::UnderAttack);
        }
        for (id, killer) in fallen {
            self.bury(id);
            self.emit(Event::Died { id, killer });
        }
        for hit in hits.drain(..) {
            if self.unit(hit.target).is_some_and(Unit::is_alive) {
                self.show_hit(&hit);
                self.answer(hit.target, hit.attacker, Policy::KeepCurrentFight);
            }
            if self.is_alive(hit.attacker) {
                self.rouse(hit.attacker);
            }
        }
        self.scratch.hits = hits;
    }

    fn take_health(&mut self, id: Id, millionths: u64) -> u32 {
        let (health, wound) = match self.structure_index(id) {
            Some(index) => {
                let structure = &mut self.state.structures[index];
                (&mut structure.health, &mut structure.wound)
            }
            None => {
                let unit = &mut self.state.units[id];
                (&mut unit.health, &mut unit.wound)
            }
        };
        let total = u64::from(*wound) + millionths;
        let amount = (total / MILLION).min((*health).into()) as u32;
        *health -= amount;
        *wound = if *health == 0 { 0 } else { (total % MILLION) as u32 };
        let left = *health;
        if amount > 0 && self.structure_index(id).is_none() {
            self.roster.set_health(id, left);
        }
        if let Some(group) = self.roster.profiles[id].group {
            let tally = &mut self.state.damage_taken[group.index()];
            *tally = tally.saturating_add(amount.into());
        }
        amount
    }

    fn bury(&mut self, id: Id) {
        self.scratch.are_targets_judged = false;
        if self.structure_index(id).is_some() {
            self.structure_mut(id).target = None;
            self.follow_structure(id);
        } else {
            let unit = &mut self.state.units[id];
            *unit = Unit::new(id, self.roster.profiles[id].kind, 0, unit.position, unit.facing);
        }
    }

    fn show_hit(&mut self, hit: &Damage) {
        let is_elephant = self.roster.profiles[hit.attacker].kind.is_elephant();
        let kind = match (hit.how, hit.beat.map(|beat| EXCHANGE[usize::from(beat)].swing)) {
            (How::Stone | How::Charge | How::BracedSpears, _) => ReactionKind::Stagger,
            (How::Melee, _) if is_elephant => ReactionKind::Stagger,
            (_, Some(Swing::Blocked)) => ReactionKind::Block,
            (_, Some(Swing::Evaded)) => ReactionKind::Evade,
            _ => ReactionKind::Flinch,
        };
        let left = if kind == ReactionKind::Stagger { STAGGER } else { REACTION };
        let slot = self.body_of(hit.target).nearest_slot(hit.line.from).0;
        let knock = Angle::of(hit.line.to - hit.line.from);
        let reaction = &mut self.state.units[hit.target].reaction;
        let is_staggered = reaction.is_some_and(|old| old.kind == ReactionKind::Stagger);
        if kind == ReactionKind::Stagger || !is_staggered {
            *reaction = Some(Reaction { kind, left, slot, knock });
        }
    }
}
