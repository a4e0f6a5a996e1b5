//! Questions of reach that need a yes or a no. The answer is `None` where rounding could tip it.

use reenact_math::{Length, Vec2};

use super::ground::Block;
use super::scene::{DEPTH, DOUBT, Scene};
use super::terms::Doing;
use crate::figures::{CLEARANCE, HOLD_ARCHER_RANGE, LOCK_SLACK};
use crate::{Id, Kind, Mode};

/// With this much doubt, nothing of a short wall is surely in the way.
const MOST_DOUBT: Length = Length(50);

/// Yes if `surely`, and no unless `maybe`.
pub(super) fn settled(surely: bool, maybe: impl FnOnce() -> bool) -> Option<bool> {
    if surely { Some(true) } else { (!maybe()).then_some(false) }
}

impl Scene<'_> {
    /// What someone at `from` aims at, and how far off the rules may have that point.
    pub fn aim(self, from: Vec2, target: Id) -> (Vec2, Length) {
        match &self.role(target).block {
            Some(block) => (block.nearest(from, DEPTH), DOUBT),
            None => (self.centre(target), Length::ZERO),
        }
    }

    /// How far to the side of that point they may have it.
    pub fn drift(self, from: Vec2, target: Id) -> Length {
        self.role(target).block.map_or(Length::ZERO, |block| block.drift(from))
    }

    /// Whether `target` is at most `radius` from `from`.
    pub fn lies_within(self, radius: Length, from: Vec2, target: Id) -> Option<bool> {
        let (to, doubt) = self.aim(from, target);
        settled(from.is_within(radius - doubt, to), || from.is_within(radius + doubt, to))
    }

    pub fn missile_range(self, id: Id) -> Option<Length> {
        let range = self.role(id).stats.ranged?.range;
        Some(if self.holds_as(id, Kind::Archer) { range * HOLD_ARCHER_RANGE } else { range })
    }

    pub fn in_dead_zone(self, id: Id, target: Id) -> Option<bool> {
        let (from, edge) = (self.centre(id), self.role(id).stats.dead_zone);
        if edge == Length::ZERO {
            return Some(false);
        }
        let (to, doubt) = self.aim(from, target);
        let is_under = |edge: Length| (to - from).length_squared() < edge.squared();
        settled(is_under((edge - doubt).max(Length::ZERO)), || is_under(edge + doubt))
    }

    pub fn in_range(self, id: Id, target: Id) -> Option<bool> {
        let Some(range) = self.missile_range(id) else { return Some(false) };
        Some(self.lies_within(range, self.centre(id), target)? && !self.in_dead_zone(id, target)?)
    }

    /// Whether another structure lies between a unit and its target.
    pub fn is_parted(self, id: Id, target: Id) -> Option<bool> {
        let from = self.centre(id);
        let (to, doubt) = self.aim(from, target);
        let doubt = doubt + self.drift(from, target);
        let cuts = |wall, block: &Block| {
            wall != target && doubt < MOST_DOUBT && block.surely_within(-doubt, from, to)
        };
        let is_cut = self.barrier((Length::ZERO, from, to), cuts).is_some();
        settled(is_cut, || !self.is_open(doubt, from, to, Some(target)))
    }

    /// Whether a unit can walk straight from one point to another, which it may be `doubt` off.
    pub fn is_walk_open(self, from: Vec2, to: Vec2, doubt: Length) -> Option<bool> {
        let [least, most] = [CLEARANCE - Length(1) - doubt, CLEARANCE + doubt];
        let is_shut =
            || self.barrier((least, from, to), |_, it| it.surely_within(least, from, to)).is_some();
        settled(self.is_open(most, from, to, None), || !is_shut())
    }

    /// Whether a blow gets from one soldier to another, and neither is parted from his centre.
    fn is_exposed(self, [here, from, to, there]: [Vec2; 4], surely: bool) -> bool {
        [(here, from), (from, to), (to, there)].into_iter().all(|(a, b)| match surely {
            true => self.is_open(DOUBT, a, b, None),
            false => {
                self.barrier((Length::ZERO, a, b), |_, it| it.surely_within(-DOUBT, a, b)).is_none()
            }
        })
    }

    /// Whether two units have soldiers within `reach`, with no structure in the way.
    pub fn meets(self, pair @ (id, other): (Id, Id), reach: Length) -> Option<bool> {
        let (here, there) = (self.centre(id), self.centre(other));
        if !self.may_pair(pair, reach + DOUBT) || self.is_parted(id, other)? {
            return Some(false);
        }
        if !self.role(id).is_squad() && !self.role(other).is_squad() {
            return Some(here.is_within(reach, there));
        }
        let any = |reach, surely| {
            self.any_pair(pair, reach, |from, to| self.is_exposed([here, from, to, there], surely))
        };
        settled(any(reach - DOUBT, true), || any(reach + DOUBT, false))
    }

    /// The fewest and the most soldiers of `id` that may be in contact with the unit `other`.
    pub fn front(self, id: Id, other: Id) -> [usize; 2] {
        let (here, there) = (self.centre(id), self.centre(other));
        let reach = self.melee_reach(id, other).unwrap_or_default();
        let enemies: Vec<_> = self.soldiers(other).all().collect();
        [(reach - DOUBT, true), (reach + DOUBT, false)].map(|(reach, surely)| {
            let hits = |from: Vec2, to| {
                from.is_within(reach, to) && self.is_exposed([here, from, to, there], surely)
            };
            self.soldiers(id).all().filter(|&from| enemies.iter().any(|&to| hits(from, to))).count()
        })
    }

    pub fn in_contact(self, id: Id, target: Id) -> Option<bool> {
        let Some(reach) = self.melee_reach(id, target) else { return Some(false) };
        let Some(block) = &self.role(target).block else { return self.meets((id, target), reach) };
        let here = self.centre(id);
        if !here.is_within(reach + self.role(id).span + DOUBT, block.nearest(here, DEPTH))
            || self.is_parted(id, target)?
        {
            return Some(false);
        }
        // A squad may strike a structure from its centre too.
        let lines = || {
            let places = std::iter::once(here).chain(self.soldiers(id).all());
            places.map(|from| (from, block.nearest(from, DEPTH)))
        };
        let surely = lines().any(|(from, to)| {
            from.is_within(reach - DOUBT, to)
                && self.is_open(DOUBT, here, from, None)
                && self.is_open(DOUBT, from, to, Some(target))
        });
        settled(surely, || lines().any(|(from, to)| from.is_within(reach + DOUBT, to)))
    }

    pub fn keeps_lock(self, id: Id, partner: Id) -> Option<bool> {
        self.unit(partner)?;
        let longer = self.melee_reach(id, partner).max(self.melee_reach(partner, id))?;
        self.meets((id, partner), longer + LOCK_SLACK)
    }

    /// The weapon that a unit uses on `target`, and whether that reaches.
    pub fn weapon(self, id: Id, target: Id, is_locked: bool) -> Option<(Mode, bool)> {
        let role = self.role(id);
        if !role.shoots() || role.brawls_with(self.role(target)) {
            let touches = self.in_contact(id, target)?;
            if touches || !role.shoots() || (is_locked && !self.unit(id)?.never_chases()) {
                return Some((Mode::Melee, touches));
            }
        }
        Some((Mode::Ranged, self.in_range(id, target)?))
    }

    pub fn reaches(self, id: Id, target: Id) -> Option<bool> {
        self.weapon(id, target, false).map(|(_, reaches)| reaches)
    }
}
