//! What a round owes: its four steps, and each blow by the table of figures.

use reenact::scenario::same_name;
use reenact_math::Ticks;

use super::referee::Referee;
use super::{BLOWS, FATIGUE, LEDGER, ROUND, SIGHT, class_of};
use crate::{
    Anatomy, Armour, Attack, BeingId, Body, DamageType, Event, Kind, Location, Means, Miss, Role,
    Slot, Status, Tool, ToolId,
};

/// A kind's attacks, locations and slots, by the tables under "Bodies and tools".
pub(super) fn body_of(kind: &Kind) -> Anatomy {
    let mut body = Anatomy::default();
    if kind.body == Body::Humanoid {
        let limbs = [
            (Slot::RightHand, 6, 80),
            (Slot::LeftHand, 5, 40),
            (Slot::RightFoot, 7, 10),
            (Slot::LeftFoot, 7, 10),
        ];
        body.attacks.extend(limbs.map(|(slot, penetration, use_percent)| Attack {
            name: String::new(),
            to_hit: 10,
            penetration,
            damage_type: DamageType::Bludgeon,
            use_percent,
            slot: Some(slot),
        }));
        let left = 100 - kind.locations.iter().map(|it| it.hit_percent).sum::<u16>().min(100);
        let others = [("head", 15), ("right arm", 10), ("left arm", 10), ("legs", 20)];
        let others = others.map(|(name, share)| (name, share * left / 100));
        // The torso gets what rounding leaves over.
        let torso = ("torso", left - others.iter().map(|it| it.1).sum::<u16>());
        body.locations.extend([torso].into_iter().chain(others).map(|(name, hit_percent)| {
            Location { name: name.to_owned(), hit_percent, armour: Armour::default() }
        }));
        body.slots.extend([Slot::Head, Slot::Torso, Slot::Legs]);
    }
    body.attacks.extend(kind.attacks.iter().cloned());
    body.locations.extend(kind.locations.iter().cloned());
    body.slots
        .extend(body.attacks.iter().filter_map(|it| it.slot).chain(kind.slots.iter().copied()));
    body
}

impl<'a> Referee<'a> {
    fn body(&self, who: BeingId) -> &'a Anatomy {
        &self.bodies[self.setup.beings[who.index()].kind.index()]
    }

    fn worn(&self, who: BeingId) -> impl Iterator<Item = (ToolId, &'a Tool)> {
        self.due[who].equipped.iter().map(|&id| (id, &self.setup.tools[id.index()]))
    }

    fn comes_up(&mut self, percent: i32) -> bool {
        self.due.rng.range(0..=99) < percent
    }

    pub fn round(&mut self, who: BeingId) {
        if self.due[who].status != Status::Present {
            return;
        }
        let Some(enemy) = self.check_enemy(who) else { return };
        if self.due[who].delay.0 > 0 {
            self.due[who].delay.0 -= 1;
            return self.expect(ROUND, Event::Delayed { who });
        }
        self.attack(who, enemy);
        let being = &mut self.due[who];
        being.fumble.0 = being.fumble.0.saturating_sub(1);
        if let Some(left) = being.fatigue.checked_sub(1) {
            being.fatigue = left;
        } else {
            self.findings.reached("fought with no fatigue");
            self.expect(FATIGUE, Event::Exhausted { who });
            self.hurt(who, 1);
        }
        self.check_enemy(who);
    }

    /// An enemy that is gone, or has died since, is dropped for the oldest grudge at hand.
    fn check_enemy(&mut self, who: BeingId) -> Option<BeingId> {
        let enemy = self.due[who].enemy?;
        if !self.is_at_hand(who, enemy) || !self.due[who].grudges.contains(&enemy) {
            self.expect(SIGHT, Event::EnemyGone { who, enemy });
            self.due[who].enemy = None;
            let enemy = self.oldest_foe(who)?;
            self.take_on(SIGHT, Event::Switched { who, enemy }, who, enemy);
        }
        self.due[who].enemy
    }

    fn attack(&mut self, who: BeingId, victim: BeingId) {
        let kind = self.setup.kind(who);
        let power = if std::mem::take(&mut self.due[who].casting) {
            kind.spell.as_ref().map(|it| (it, Means::Spell))
        } else {
            let special =
                kind.special.as_ref().filter(|_| self.comes_up(kind.special_percent.into()));
            special.map(|it| (it, Means::Special))
        };
        if let Some((power, means)) = power {
            self.answer(victim, who);
            let penetration =
                power.penetration + self.due.rng.range(0..=power.spread.into()) as u16;
            let being = &mut self.due[victim];
            (being.delay, being.fumble) =
                (being.delay.max(power.delay_rounds), being.fumble.max(power.fumble_rounds));
            return self.land((who, victim, means), penetration, power.damage_type);
        }
        for (index, attack) in (0..).zip(&self.body(who).attacks) {
            let percent = i32::from(attack.use_percent) * (100 + i32::from(kind.quickness)) / 100;
            for _ in 0..percent / 100 + i32::from(self.comes_up(percent % 100)) {
                self.swing((who, victim), index, attack);
                if self.due[victim].health == 0 {
                    return;
                }
            }
        }
    }

    fn swing(&mut self, (who, victim): (BeingId, BeingId), index: u8, attack: &Attack) {
        let held =
            self.worn(who).find(|it| it.1.slots.iter().any(|&slot| Some(slot) == attack.slot));
        let (id, weapon) = held.and_then(|(id, tool)| Some((id, tool.weapon?))).unzip();
        let bare = (attack.to_hit, attack.penetration, attack.damage_type, 0);
        let (to_hit, penetration, damage_type, fail_percent) =
            weapon.map_or(bare, |it| (it.to_hit, it.penetration, it.damage_type, it.fail_percent));
        let [own, theirs] = [who, victim].map(|id| {
            let (kind, weight) =
                (self.setup.kind(id), self.worn(id).map(|it| i32::from(it.1.weight)).sum::<i32>());
            (i32::from(kind.dexterity) - weight / 2, i32::from(kind.size))
        });
        let chance = 50 + i32::from(to_hit) + own.0 - theirs.0 + (theirs.1 - own.1) / 10;
        let miss = if self.due[who].fumble.0 > 0 {
            self.findings.reached("fumbled");
            Some(Miss::Fumbled)
        } else if self.comes_up(fail_percent.into()) {
            self.findings.reached("weapon failed");
            Some(Miss::Failed)
        } else {
            (!self.comes_up(chance) && !self.is_thing(victim)).then_some(Miss::Evaded)
        };
        self.answer(victim, who);
        let means = Means::Attack { index, weapon: id };
        match miss {
            Some(cause) => self.expect(BLOWS, Event::Missed { who, victim, means, cause }),
            None => self.land((who, victim, means), penetration, damage_type),
        }
    }

    fn land(
        &mut self,
        (who, victim, means): (BeingId, BeingId, Means),
        penetration: u16,
        damage_type: DamageType,
    ) {
        let parts = (0..).zip(&self.body(victim).locations);
        let mut hundred = parts.flat_map(|it| std::iter::repeat_n(it, it.1.hit_percent.into()));
        let Some((location, part)) = hundred.nth(self.due.rng.below(100) as usize) else { return };
        let covering = self
            .worn(victim)
            .filter(|it| it.1.covers.iter().any(|name| same_name(name, &part.name)));
        let class = covering
            .map(|it| &it.1.armour)
            .chain([&part.armour])
            .map(|it| class_of(it, damage_type))
            .sum();
        let [force, cover] = [penetration, class].map(|most| {
            let most = i32::from(most);
            self.due.rng.range(most - most / 2..=most) as u16
        });
        let (health, absorbed) = (self.due[victim].health, cover.min(force));
        let damage = force.saturating_sub(cover).min(health);
        let hurt_percent = (100 * u32::from(damage)).div_ceil(health.max(1).into()) as u8;
        self.expect(
            BLOWS,
            Event::Hit {
                who,
                victim,
                means,
                damage_type,
                location,
                absorbed,
                damage,
                hurt_percent,
            },
        );
        if self.hurt(victim, damage) {
            self.expect(LEDGER, Event::YouKilled { who, victim });
        }
    }

    /// Says whether that kills. Death ends all grudges.
    fn hurt(&mut self, who: BeingId, damage: u16) -> bool {
        let being = &mut self.due[who];
        being.health -= damage;
        if being.health > 0 {
            return false;
        }
        let is_player = self.setup.beings[who.index()].role == Role::Player;
        being.status = if is_player { Status::Ghost } else { Status::Gone };
        (being.enemy, being.grudges, being.casting) = (None, Vec::new(), false);
        (being.delay, being.fumble) = (Ticks::ZERO, Ticks::ZERO);
        self.due.beings.iter_mut().for_each(|other| other.grudges.retain(|&foe| foe != who));
        self.expect(LEDGER, Event::Died { who });
        true
    }
}
