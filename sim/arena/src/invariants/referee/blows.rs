//! What a hit does: blocks, poise, flinches, throws, burns and deaths; and how fighters recover.

use reenact_math::{Angle, Length, Ratio, Ticks, Vec2};

use super::{Referee, count_down};
use crate::{
    Action, Attack, Burning, Cause, EntityId, Event, Faction, FighterId, Hazard, Hit, Knockback,
    Life, Path, Severity, Side,
};

const FLINCH: Ticks = Ticks(15);
const STAGGER: Ticks = Ticks(60);
const POISE_REST: Ticks = Ticks(180);

impl Referee<'_> {
    fn is_enemy(&self, who: FighterId) -> bool {
        self.setup.faction(who) == Faction::Enemies
    }

    fn is_spared(&self, cause: Cause, victim: FighterId) -> bool {
        self.is_enemy(cause.instigator)
            && self.is_enemy(victim)
            && !self.setup.figures(cause.r#move).hits_allies
    }

    pub(super) fn is_exposed(&self, cause: Cause, victim: FighterId) -> bool {
        let fighter = &self.due[victim];
        victim != cause.instigator
            && fighter.health > 0
            && fighter.invincible.0 == 0
            && !self.is_spared(cause, victim)
    }

    /// A sensor that is still out meets each fighter once.
    pub(super) fn strike(&mut self, id: EntityId, victim: FighterId) {
        let is_new = |it: &&mut Attack| it.id == id && !it.victims.contains(&victim);
        let Some(attack) = self.due.attacks.iter_mut().find(is_new) else { return };
        attack.victims.push(victim);
        let cause = attack.cause;
        self.hurt((id, Path::Melee, cause), self.due[cause.instigator].at, victim);
    }

    pub(super) fn explode(
        &mut self,
        (id, cause): (EntityId, Cause),
        (at, radius): (Vec2, Length),
        struck: Option<FighterId>,
    ) {
        self.expect(Event::Detonated { id, cause, at });
        for victim in self.everyone() {
            if Some(victim) == struck
                || self.due[victim].at.is_within(radius + self.setup.kind(victim).radius_mm, at)
            {
                self.hurt((id, Path::Blast, cause), at, victim);
            }
        }
    }

    pub(super) fn lay_hazard(&mut self, cause: Cause, at: Vec2) {
        if let Some(spec) = self.setup.figures(cause.r#move).hazard {
            let id = self.new_id();
            self.due.hazards.push(Hazard {
                id,
                cause: Cause { damage: spec.damage, ..cause },
                at,
                left: spec.lifetime_ticks,
            });
            self.expect(Event::HazardBegan { id, at });
        }
    }

    pub(super) fn hurt(
        &mut self,
        (source, path, cause): (EntityId, Path, Cause),
        origin: Vec2,
        victim: FighterId,
    ) {
        let (fighter, figures) = (&self.due[victim], self.setup.figures(cause.r#move));
        if victim == cause.instigator || fighter.health == 0 {
            return;
        } else if !self.is_exposed(cause, victim) {
            let is_spared = self.is_spared(cause, victim);
            return self.expect(if is_spared {
                Event::Spared { victim, path }
            } else {
                Event::Evaded { victim, path }
            });
        }
        let turn = Angle::of(origin - fighter.at) - fighter.facing;
        let side = match u16::from(turn) {
            _ if origin == fighter.at => Side::Front,
            ..=450 | 3150.. => Side::Front,
            1350..=2250 => Side::Back,
            451..1350 => Side::Left,
            _ => Side::Right,
        };
        let is_blow = matches!(path, Path::Melee | Path::Projectile | Path::Blast);
        let stopped = if is_blow && side == Side::Front { self.block(victim) } else { None };
        let fighter = &mut self.due[victim];
        let through =
            stopped.map_or(cause.damage, |it| (Ratio::ONE - it).of(cause.damage.into()) as u32);
        let damage = through.min(fighter.health);
        fighter.health -= damage;
        fighter.last_hit = if is_blow { Some(side) } else { fighter.last_hit };
        let tells = is_blow && stopped.is_none() && fighter.health > 0;
        let wears = tells && fighter.poise > 0 && figures.poise_damage > 0;
        let broke_poise = wears && figures.poise_damage >= fighter.poise;
        if wears {
            fighter.poise = fighter.poise.saturating_sub(figures.poise_damage);
            fighter.poise_rest = if broke_poise { STAGGER + Ticks(1) } else { POISE_REST };
        }
        let hit_stop =
            figures.hit_stop_permille.filter(|_| path == Path::Melee).unwrap_or(Ratio::ONE);
        let hit = Hit {
            source,
            path,
            cause,
            victim,
            damage,
            side,
            blocked: stopped.is_some(),
            broke_poise,
            hit_stop,
        };
        if fighter.health == 0 {
            (fighter.life, fighter.action) = (Life::Dying(cause.instigator), Action::Idle);
            (fighter.lock, fighter.knockback, fighter.burning) = (None, None, None);
            self.expect(Event::Hit(hit));
            return self.end_attacks(|it| it.cause.instigator == victim);
        }
        if let Some(burn) = figures.burn.filter(|_| tells) {
            let left = Ticks(burn.every_ticks.0 * u32::from(burn.times) + 1);
            fighter.burning =
                Some(Burning { source, cause: Cause { damage: burn.damage, ..cause }, left });
        }
        self.expect(Event::Hit(hit));
        if tells {
            self.react(&hit);
        }
    }

    /// The share that a raised guard stops. With too little stamina, it breaks.
    fn block(&mut self, who: FighterId) -> Option<Ratio> {
        let (guard, fighter) = (self.guard_of(who)?, &mut self.due[who]);
        if !matches!(fighter.action, Action::Blocking(_)) {
            return None;
        } else if fighter.stamina < guard.cost {
            fighter.action = Action::Idle;
            self.expect(Event::GuardBroke { who });
            return None;
        }
        fighter.stamina -= guard.cost;
        Some(guard.absorb_permille)
    }

    fn react(&mut self, hit: &Hit) {
        let (who, by, figures) =
            (hit.victim, hit.cause.instigator, self.setup.figures(hit.cause.r#move));
        let is_armoured = matches!(self.due[who].action, Action::Swinging(it) if self.setup.figures(it.r#move).hyper_armour);
        if hit.broke_poise {
            self.findings.reached("poise broke");
            self.expect(Event::PoiseBroke { who, by });
            self.interrupt(who, STAGGER);
        } else if is_armoured || !self.is_enemy(who) {
            return;
        } else if self.due[who].poise > 0 {
            self.flinch(who, by);
        }
        let severity = if hit.broke_poise { Severity::Stagger } else { figures.severity };
        let (usual, factor, ticks) = match severity {
            _ if !self.is_enemy(who) => return,
            Severity::Light => return,
            Severity::Medium => (800, 1000, 12),
            Severity::Heavy => (1200, 1250, 10),
            Severity::Stagger => (1600, 1500, 8),
        };
        let distance =
            figures.knockback_mm.filter(|_| hit.path == Path::Melee).unwrap_or(Length(usual))
                * Ratio(factor);
        self.due[who].knockback =
            Some(Knockback { offset: self.due[by].facing.vector(distance), left: Ticks(ticks) });
        self.expect(Event::KnockedBack { who, severity, distance });
    }

    fn flinch(&mut self, who: FighterId, by: FighterId) {
        self.interrupt(who, FLINCH);
        let (kind, flinches) = (self.setup.kind(who), &mut self.due[who].flinches);
        *flinches = flinches.saturating_add(1);
        let Some(counter) = kind.counter.as_ref().filter(|_| *flinches >= kind.reaction_threshold)
        else {
            return self.expect(Event::Flinched { who });
        };
        *flinches = 0;
        self.findings.reached("enemy countered");
        self.expect(Event::Countered { who });
        self.begin_at(who, self.named(counter), by);
    }

    /// Attacks that were made to outlast their move go on.
    fn interrupt(&mut self, who: FighterId, time: Ticks) {
        self.due[who].action = Action::Reeling(time);
        let setup = self.setup;
        self.end_attacks(|it| {
            let figures = setup.figures(it.cause.r#move);
            it.cause.instigator == who
                && figures.windup_ticks.0 + figures.active_ticks.0 - 1 <= figures.duration_ticks.0
        });
    }

    fn end_attacks(&mut self, mut ends: impl FnMut(&mut Attack) -> bool) {
        let ended: Vec<_> = self.due.attacks.extract_if(.., |it| ends(it)).collect();
        ended.into_iter().for_each(|it| self.expect(Event::AttackEnded { id: it.id }));
    }

    pub(super) fn keep_up(&mut self) {
        for who in self.everyone() {
            self.burn(who);
            let (fighter, kind) = (&mut self.due[who], self.setup.kind(who));
            if fighter.health == 0 {
                continue;
            }
            count_down(&mut fighter.invincible);
            if count_down(&mut fighter.poise_rest) {
                fighter.poise = kind.poise;
            }
            if fighter.claim.is_none_or(|it| !it.token) {
                count_down(&mut fighter.cooldown);
            }
            let recovers = fighter.stamina < kind.stamina && kind.stamina_every_ticks.0 > 0;
            if recovers
                && !matches!(fighter.action, Action::Blocking(_))
                && count_down(&mut fighter.stamina_rest)
            {
                (fighter.stamina, fighter.stamina_rest) =
                    (fighter.stamina + 1, kind.stamina_every_ticks);
                self.findings.reached("stamina came back");
            }
        }
        self.end_attacks(|it| count_down(&mut it.left));
        let spent: Vec<_> =
            self.due.hazards.extract_if(.., |it| count_down(&mut it.left)).collect();
        spent.into_iter().for_each(|it| self.expect(Event::HazardEnded { id: it.id }));
    }

    /// A burn hurts so many times, the first a whole period after it was lit.
    fn burn(&mut self, who: FighterId) {
        let Some(mut burning) = self.due[who].burning else { return };
        let Some(spec) = self.setup.figures(burning.cause.r#move).burn else { return };
        self.due[who].burning = (!count_down(&mut burning.left)).then_some(burning);
        if (0..spec.times).any(|nth| spec.every_ticks * u32::from(nth) == burning.left) {
            self.findings.reached("burn hurt");
            self.hurt((burning.source, Path::Burn, burning.cause), self.due[who].at, who);
        }
    }

    pub(super) fn announce_deaths(&mut self) {
        let dead: Vec<_> =
            self.due.fighters.iter().filter(|it| it.health == 0).map(|it| it.id).collect();
        dead.into_iter().for_each(|who| self.announce(who));
    }

    fn announce(&mut self, who: FighterId) {
        let (Life::Dying(killer), kind) = (self.due[who].life, self.setup.kind(who)) else {
            return;
        };
        self.due[who].life = Life::Corpse(kind.corpse_ticks);
        self.expect(Event::Died { who, killer });
        if let Some(r#move) = kind.on_death.as_ref().map(|it| self.named(it)) {
            let (id, at, figures) = (self.new_id(), self.due[who].at, self.setup.figures(r#move));
            let cause = Cause { instigator: who, r#move, damage: figures.damage };
            self.explode((id, cause), (at, figures.radius_mm), None);
            self.lay_hazard(cause, at);
        }
    }

    pub(super) fn remove_bodies(&mut self) {
        for who in self.everyone() {
            if self.setup.kind(who).corpse_ticks.0 == 0 {
                self.announce(who);
            }
            if let Life::Corpse(left) = &mut self.due[who].life
                && count_down(left)
            {
                self.due[who].life = Life::Removed;
                self.expect(Event::Removed { who });
            }
        }
    }
}
