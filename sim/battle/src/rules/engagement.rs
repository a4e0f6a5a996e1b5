//! Whether a unit may start a fight that nobody ordered.

use reenact_math::Length;

use crate::figures::{ANSWERING_DETOUR, OPPORTUNITY_DETOUR};
use crate::space::Way;
use crate::{Battle, Id, Mode, Purpose, Reason};

/// How many enemies behind structures one look considers, since each takes a search for a route.
const WAYS_ROUND: usize = 6;

impl Battle {
    /// Whether a unit is armed, alive, in its senses and not on a plain move.
    #[inline]
    pub(crate) fn is_ready_to_fight(&self, id: Id) -> bool {
        let unit = &self.state.units[id];
        unit.is_alive()
            && self.roster.profiles[id].kind.is_armed()
            && !unit.is_panicking()
            && unit.motion.as_ref().is_none_or(|motion| motion.purpose != Purpose::Move)
    }

    /// Whether it is ready to fight and has no target.
    #[inline]
    pub(crate) fn is_free(&self, id: Id) -> bool {
        self.state.units[id].target.is_none() && self.is_ready_to_fight(id)
    }

    /// The gate for every automatic choice of a target.
    pub(crate) fn may_engage(&self, id: Id, enemy: Id, reason: Reason) -> bool {
        if !self.is_ready_to_fight(id) || self.judge(id, enemy, reason).is_err() {
            return false;
        }
        let (unit, profile) = (&self.state.units[id], &self.roster.profiles[id]);
        let shoots = profile.weapon(Mode::Ranged).is_some();
        let is_answer = matches!(reason, Reason::Retaliation | Reason::MeleeLock);
        // Anyone but an engine would spend minutes on a structure, so that takes an order.
        let is_futile = self.structure_index(enemy).is_some()
            && (!profile.kind.is_engine() || self.has_troop_in_range(id));
        if is_futile || (!is_answer && self.is_returning_to_post(id)) {
            return false;
        }
        if reason == Reason::MeleeLock || self.can_reach(id, enemy) {
            return true;
        }
        let (stays, detour) = match reason {
            Reason::InReach => return false,
            Reason::Opportunity => (shoots, OPPORTUNITY_DETOUR),
            Reason::Patrol => (false, OPPORTUNITY_DETOUR),
            _ => (false, ANSWERING_DETOUR),
        };
        !stays
            && !unit.stands_fast()
            && !self.is_in_dead_zone(id, enemy)
            && self.is_within_guard_reach(id, enemy, reason)
            && (shoots || !self.is_walled_off(id, enemy, detour))
    }

    fn has_troop_in_range(&self, id: Id) -> bool {
        let mut near = self.enemies_near(id, self.horizon(id, Mode::Ranged));
        near.any(|enemy| self.shot(id, enemy).is_some())
    }

    /// Takes `enemy` as a target, if the gate and commitment allow it.
    pub(crate) fn try_engage(&mut self, id: Id, enemy: Id, reason: Reason) -> bool {
        self.may_engage(id, enemy, reason) && self.take_target(id, enemy, reason)
    }

    /// The first of `enemies` that a unit may engage.
    pub(crate) fn pick(
        &self,
        id: Id,
        enemies: impl IntoIterator<Item = Id>,
        reason: Reason,
    ) -> Option<Id> {
        let shoots = self.roster.profiles[id].weapon(Mode::Ranged).is_some();
        let mut behind_structures = 0;
        enemies.into_iter().find(|&enemy| {
            let is_behind = !shoots && self.is_separated(id, enemy);
            behind_structures += usize::from(is_behind);
            (!is_behind || behind_structures <= WAYS_ROUND) && self.may_engage(id, enemy, reason)
        })
    }

    /// The units within `radius` that `id` may turn on unbidden, nearest first.
    pub(crate) fn enemies_near(&self, id: Id, radius: Length) -> impl Iterator<Item = Id> {
        let (centre, sorts) = (self.centre(id), self.roster.profiles[id].enemy_sorts());
        self.scratch.context.nearest(centre, radius, sorts, move |it| self.is_fair_game(id, it))
    }

    /// The same for the units of its own team that are `wanted`.
    pub(crate) fn allies_near(
        &self,
        id: Id,
        radius: Length,
        wanted: impl Fn(Id) -> bool,
    ) -> impl Iterator<Item = Id> {
        let is_wanted = move |it| it != id && wanted(it) && self.are_allies(id, it);
        self.scratch.context.nearest(
            self.centre(id),
            radius,
            self.roster.profiles[id].sort,
            is_wanted,
        )
    }

    pub(crate) fn is_in_dead_zone(&self, id: Id, target: Id) -> bool {
        let (from, dead_zone) = (self.centre(id), self.roster.profiles[id].stats.dead_zone);
        dead_zone > Length::ZERO
            && (self.aim(from, target) - from).length_squared() < dead_zone.squared()
    }

    /// The one answer to "is this enemy behind a wall?": a structure is in the way, and the real
    /// walk round it is more than `detour` longer than the straight line, or is too intricate for
    /// a bounded search.
    pub(crate) fn is_walled_off(&self, id: Id, enemy: Id, detour: Length) -> bool {
        let (from, to) = (self.centre(id), self.centre(enemy));
        self.obstacles.separate(from, to)
            && !matches!(self.obstacles.route(from, to, Some(detour)).0, Way::Open(_))
    }
}
