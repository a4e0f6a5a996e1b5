//! Whether a unit may start a fight that nobody ordered.

use reenact_math::{Length, Vec2};

use crate::figures::{ANSWERING_DETOUR, OPPORTUNITY_DETOUR};
use crate::space::Way;
use crate::{Battle, Id, Mode, Purpose, Reason};

/// After so many enemies, one look searches this much farther than the unit may walk. That is
/// dearer, and answers for the enemies around this one too.
const FEW: usize = 12;
const LOOK_BEYOND: Length = Length::metres(8);
/// After this many searches that were too intricate, one look takes all in their sight for the same.
const INTRICATE: usize = 6;

/// What one look has learnt about the enemies that are walled off, so that an army behind a wall
/// takes a few searches and not one for each of its units.
#[derive(Default)]
struct WalledOff {
    /// Where each stands, and the least that a walk there takes.
    measured: Vec<(Vec2, Length)>,
    intricate: Vec<Vec2>,
}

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
        self.passes_gate(id, enemy, reason, |detour| self.is_walled_off(id, enemy, detour))
    }

    fn passes_gate(
        &self,
        id: Id,
        enemy: Id,
        reason: Reason,
        is_walled_off: impl FnOnce(Length) -> bool,
    ) -> bool {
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
            && (shoots || !is_walled_off(detour))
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
        let mut known = WalledOff::default();
        enemies.into_iter().find(|&enemy| {
            let is_walled_off = |detour| self.is_also_walled_off(id, enemy, detour, &mut known);
            self.passes_gate(id, enemy, reason, is_walled_off)
        })
    }

    /// [`Self::is_walled_off`], without a search if a short way to this enemy would lead on to one
    /// that is known to have none.
    fn is_also_walled_off(&self, id: Id, enemy: Id, detour: Length, known: &mut WalledOff) -> bool {
        let (from, to) = (self.centre(id), self.centre(enemy));
        if !self.obstacles.separate(from, to) {
            return false;
        }
        let (longest, sees) = (from.distance(to) + detour, |at| self.obstacles.is_clear(to, at));
        if known.measured.iter().any(|&(at, least)| to.is_within(least - longest, at) && sees(at))
            || (known.intricate.len() >= INTRICATE && known.intricate.iter().copied().any(sees))
        {
            return true;
        }
        let beyond = if known.measured.len() < FEW { Length::ZERO } else { LOOK_BEYOND };
        let least = match self.obstacles.route(from, to, Some(detour + beyond)).0 {
            Way::Closed => longest + beyond + Length(1),
            Way::Open(via) => {
                let legs = via.iter().chain([&from]).zip([&to].into_iter().chain(&via));
                legs.fold(Length::ZERO, |sum, (&a, &b)| sum + a.distance(b))
            }
            Way::Unknown => {
                known.intricate.push(to);
                return beyond == Length::ZERO || self.is_walled_off(id, enemy, detour);
            }
        };
        known.measured.push((to, least));
        least > longest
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
