//! Where bodies go, what touches them, and whom they see.

use reenact_math::{Length, Ratio, Rect, Segment, Ticks, Vec2};

use super::Referee;
use crate::{Action, Event, FighterId, Knockback, Path};

/// The most that one body pushes another in a tick.
const PUSH: Length = Length(60);

impl Referee<'_> {
    pub(super) fn meets_wall(&self, path: Segment, radius: Length) -> bool {
        self.setup
            .walls
            .iter()
            .any(|it| Rect::upright(it.at, it.half + Vec2::new(radius, radius)).meets(path))
    }

    /// A body that a wall stops slides along one axis, if it can.
    fn displace(&mut self, who: FighterId, offset: Vec2) {
        let (from, radius) = (self.due[who].at, self.setup.kind(who).radius_mm);
        let to = (from + offset).clamped(Vec2::ZERO, self.setup.size);
        let ways = [to, Vec2 { y: from.y, ..to }, Vec2 { x: from.x, ..to }].into_iter();
        let open = ways
            .filter(|&it| it != from)
            .find(|&it| !self.meets_wall(Segment::new(from, it), radius));
        self.due[who].at = open.unwrap_or(from);
    }

    pub(super) fn move_bodies(&mut self) {
        for who in self.everyone() {
            if self.due[who].health > 0 {
                let offset = self.stride(who);
                self.displace(who, offset);
            }
        }
        for attack in &mut self.due.attacks {
            let owner = &self.due.fighters[attack.cause.instigator.index()];
            attack.at =
                owner.at + owner.facing.vector(self.setup.figures(attack.cause.r#move).reach_mm);
        }
    }

    /// A throw goes before all else. A fighter faces its lock, or as a player walks when idle.
    fn stride(&mut self, who: FighterId) -> Vec2 {
        let (fighter, speed) = (&self.due[who], self.setup.kind(who).speed_mm);
        if let Some(Knockback { offset, left }) = fighter.knockback {
            let step = offset.scaled(1, left.0.into());
            self.due[who].knockback =
                (left.0 > 1).then(|| Knockback { offset: offset - step, left: Ticks(left.0 - 1) });
            return step;
        }
        let (walk, to_lock) = (fighter.walk, fighter.lock.map(|it| self.direction(who, it)));
        let steers = walk.amount.0 > 0 && !self.is_played_by_rules(who);
        let (pace, facing) = match fighter.action {
            Action::Dodging(_) => return fighter.facing.vector(speed * 2),
            Action::Reeling(_) => return Vec2::ZERO,
            Action::Idle => (1000, to_lock.or(steers.then_some(walk.toward))),
            Action::Charging { .. } | Action::Blocking(_) => (500, to_lock),
            Action::Swinging(_) => (250, None),
        };
        self.due[who].facing = facing.unwrap_or(fighter.facing);
        walk.toward.vector(speed * Ratio(pace) * walk.amount)
    }

    /// The living whom a disc touches on its way.
    pub(super) fn touched(&self, path: Segment, radius: Length) -> Vec<FighterId> {
        let is_touched =
            |id, at| path.nearest(at).is_within(radius + self.setup.kind(id).radius_mm, at);
        self.living().filter(|it| is_touched(it.id, it.at)).map(|it| it.id).collect()
    }

    /// All contacts are found before anything comes of them.
    pub(super) fn touch(&mut self) {
        let (setup, disc) = (self.setup, |at| Segment::new(at, at));
        let (mut pushes, mut seen) =
            (vec![Vec2::ZERO; self.due.fighters.len()], vec![Vec::new(); self.due.fighters.len()]);
        for own in self.living() {
            for other in self.living().filter(|it| it.id != own.id) {
                let (apart, radius) = (other.at - own.at, setup.kind(other.id).radius_mm);
                seen[own.id.index()].extend(
                    own.at
                        .is_within(setup.kind(own.id).sight_mm + radius, other.at)
                        .then_some(other.id),
                );
                let bodies = setup.kind(own.id).radius_mm + radius;
                if own.at.is_within(bodies, other.at) {
                    let away = if apart != Vec2::ZERO {
                        apart
                    } else {
                        Vec2::mm(if other.id > own.id { 1 } else { -1 }, 0)
                    };
                    pushes[other.id.index()] +=
                        away.with_length(PUSH.min((bodies - apart.length()) / 2));
                }
            }
        }
        let sensed =
            self.due.attacks.iter().map(|it| {
                (it.id, self.touched(disc(it.at), setup.figures(it.cause.r#move).radius_mm))
            });
        let (sensed, flown) = (
            Vec::from_iter(sensed),
            Vec::from_iter(self.due.projectiles.iter().map(|it| self.flown_through(it))),
        );
        // A hazard hurts on its last tick, and on every so many before that.
        let scalded = self.due.hazards.iter().filter_map(|&it| {
            let spec = setup.figures(it.cause.r#move).hazard?;
            (it.left.0.checked_sub(1)? % spec.every_ticks.0 == 0)
                .then(|| (it, self.touched(disc(it.at), spec.radius_mm)))
        });
        let scalded = Vec::from_iter(scalded);
        for (id, victims) in sensed {
            victims.into_iter().for_each(|victim| self.strike(id, victim));
        }
        flown.into_iter().enumerate().for_each(|(index, victims)| self.stop_flight(index, victims));
        for (it, victims) in scalded {
            victims
                .into_iter()
                .for_each(|victim| self.hurt((it.id, Path::Hazard, it.cause), it.at, victim));
        }
        for (who, now) in self.everyone().zip(seen) {
            let old = std::mem::replace(&mut self.due[who].nearby, now.clone());
            let missing =
                |list: &[FighterId], other: &FighterId| list.binary_search(other).is_err();
            now.iter()
                .filter(|it| missing(&old, it))
                .for_each(|&other| self.expect(Event::Noticed { who, other }));
            old.iter()
                .filter(|it| missing(&now, it))
                .for_each(|&other| self.expect(Event::LostSight { who, other }));
        }
        for (who, push) in self.everyone().zip(pushes).filter(|it| it.1 != Vec2::ZERO) {
            self.findings.reached("bodies pushed apart");
            self.displace(who, push);
        }
    }
}
