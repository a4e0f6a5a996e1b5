//! The table of aims, and whom a lock takes.

use reenact_math::{Angle, Length, Ratio, Vec2, div_round};

use super::Referee;
use crate::{Aim, Event, Faction, Fighter, FighterId, LockChange, Stick, Tilt};

pub(super) fn tilt_of(stick: Stick) -> Tilt {
    let offset = Vec2::mm(stick.right.into(), stick.up.into());
    Tilt { toward: stick.camera + Angle::of(offset), amount: Ratio(offset.length().0.min(1000)) }
}

impl Referee<'_> {
    pub(super) fn is_past_deadband(&self, tilt: Tilt) -> bool {
        tilt.amount > self.setup.tuning().deadband_permille
    }

    /// How far a deflected stick aims, along the response curve.
    fn stick_distance(&self, tilt: Tilt) -> Length {
        let (tuning, whole) = (self.setup.tuning(), 1_i64 << 20);
        let [past, most] =
            [tilt.amount, Ratio::ONE].map(|it| i64::from((it - tuning.deadband_permille).0));
        let root = (past * whole / most * whole).isqrt();
        let curved = (0..tuning.response_halves).fold(whole, |power, _| power * root / whole);
        let span = i64::from((tuning.max_aim_mm - tuning.directional_mm).0);
        tuning.directional_mm + Length(div_round(span * curved, whole) as i32)
    }

    fn foes(&self, who: FighterId, range: Length) -> impl Iterator<Item = &Fighter> {
        self.living().filter(move |other| {
            let pair = [who, other.id].map(|it| self.setup.faction(it));
            pair.contains(&Faction::Players)
                && pair.contains(&Faction::Enemies)
                && other.at.is_within(range, self.due[who].at)
        })
    }

    /// The foe in a cone with the lowest distance × (1 + penalty × angle / 90°).
    fn best_in_cone(
        &self,
        who: FighterId,
        aim: Angle,
        range: Length,
        half_degrees: u8,
    ) -> Option<FighterId> {
        let off = |foe: &Fighter| i64::from(u16::from(self.direction(who, foe.id).between(aim)));
        let penalty = i64::from(self.setup.tuning().angle_penalty_permille.0);
        let inside = self.foes(who, range).filter(|foe| off(foe) <= 10 * i64::from(half_degrees));
        let score = |foe: &&Fighter| {
            i64::from(foe.at.distance(self.due[who].at).0) * (900_000 + penalty * off(foe))
        };
        inside.min_by_key(score).map(|foe| foe.id)
    }

    /// Where an attack goes, and at whom.
    pub(super) fn resolve_aim(&mut self, who: FighterId, aim: Aim) -> (Angle, Option<FighterId>) {
        let (fighter, tuning) = (&self.due[who], self.setup.tuning());
        let (toward, distance) = match aim {
            Aim::Stick(tilt) if self.is_past_deadband(tilt) => {
                (tilt.toward, self.stick_distance(tilt))
            }
            Aim::Stick(_) => (fighter.facing, Length::ZERO),
            Aim::Cursor(point) => (Angle::of(point - fighter.at), fighter.at.distance(point)),
        };
        if distance >= tuning.free_aim_mm {
            self.findings.reached("free aim");
            return (toward, None);
        }
        let toward = if distance < tuning.directional_mm { fighter.facing } else { toward };
        let soft =
            || self.best_in_cone(who, toward, tuning.soft_range_mm, tuning.soft_half_angle_degrees);
        let target = fighter.lock.or_else(soft);
        (target.map_or(toward, |it| self.direction(who, it)), target)
    }

    /// Whom a new lock takes, in a cone of this half angle if it is a stick's.
    pub(super) fn new_lock(&self, who: FighterId, half_degrees: u8) -> Option<FighterId> {
        let (fighter, range) = (&self.due[who], self.setup.tuning().lock_range_mm);
        match fighter.aim {
            Aim::Cursor(point) => self
                .foes(who, range)
                .min_by_key(|it| (it.at - point).length_squared())
                .map(|it| it.id),
            Aim::Stick(tilt) => {
                let toward = if self.is_past_deadband(tilt) { tilt.toward } else { fighter.facing };
                self.best_in_cone(who, toward, range, half_degrees)
            }
        }
    }

    /// The next foe anticlockwise, and on one bearing the next by id.
    pub(super) fn next_lock(&self, who: FighterId, current: FighterId) -> Option<FighterId> {
        let place = |id| (u16::from(self.direction(who, id)), id);
        let others = || {
            self.foes(who, self.setup.tuning().lock_range_mm)
                .map(|it| place(it.id))
                .filter(|it| it.1 != current)
        };
        others().filter(|&it| it > place(current)).min().or_else(|| others().min()).map(|it| it.1)
    }

    pub(super) fn change_lock(
        &mut self,
        who: FighterId,
        target: Option<FighterId>,
        why: LockChange,
    ) {
        self.due[who].lock = target;
        self.expect(Event::LockChanged { who, target, why });
    }

    pub(super) fn keep_locks(&mut self) {
        let tuning = self.setup.tuning();
        for who in self.everyone() {
            let (fighter, cone) = (&self.due[who], tuning.lock_half_angle_degrees);
            let Some(held) = fighter.lock.map(|it| &self.due[it]) else { continue };
            if held.health == 0 {
                let next = self.new_lock(who, cone).or_else(|| self.new_lock(who, 180));
                self.change_lock(who, next, LockChange::TargetDied);
            } else if !held.at.is_within(tuning.lock_range_mm * Ratio(1250), fighter.at) {
                self.change_lock(who, None, LockChange::OutOfRange);
            } else if let Aim::Cursor(point) = fighter.aim
                && let Some(rival) = self.new_lock(who, cone)
                && point.distance(self.due[rival].at) + tuning.lock_margin_mm
                    < point.distance(held.at)
            {
                self.findings.reached("lock followed the cursor");
                self.change_lock(who, Some(rival), LockChange::Cursor);
            }
        }
    }
}
