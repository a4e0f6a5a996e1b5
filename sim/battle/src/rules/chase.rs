//! Walking after a target: whether to go on, where to, and when to plan again.

use reenact_math::{Angle, Length, Ratio, Vec2, squared_gap};

use crate::figures::{ANSWERING_DETOUR, BRAWL_LEASH, CHASE_THRESHOLD, CLEARANCE};
use crate::{
    Battle, DropReason, Event, Id, Intent, Mode, Motion, Phase, Purpose, Reason, Site, Target,
};

/// The share of its range that a shooter closes to.
const SHOOTING_DISTANCE: Ratio = Ratio(850);
/// Chasers come at their target up to this far off the straight line, so as not to queue.
const SPREAD_DEGREES: i32 = 20;
/// How many engagement slots lie round a unit, at bearings that are fixed in the world.
const SLOTS: i32 = 8;

impl Battle {
    /// Whether a unit goes after a target that it cannot reach from where it stands.
    #[inline(always)]
    pub(crate) fn keeps_pursuing(&self, id: Id, target: Target) -> Result<(), DropReason> {
        let unit = &self.state.units[id];
        // A lock draws a unit in even if it does not chase, or a longer weapon could not be met.
        if unit.stands_fast() || !(target.chase || target.locked) {
            return Err(DropReason::OutOfReach);
        }
        if target.locked || target.reason.intent() == Intent::Ordered {
            return Ok(());
        }
        self.keeps_pursuing_unbidden(id, target)
    }

    #[inline(never)]
    fn keeps_pursuing_unbidden(&self, id: Id, target: Target) -> Result<(), DropReason> {
        let (unit, profile) = (&self.state.units[id], &self.roster.profiles[id]);
        let leash = match target.reason {
            Reason::Opportunity => Some(profile.stats.vision),
            Reason::InReach | Reason::MeleeLock => Some(BRAWL_LEASH),
            _ => None,
        };
        if leash.is_some_and(|leash| !unit.position.is_within(leash, self.centre(target.id)))
            || !self.is_within_guard_reach(id, target.id, target.reason)
        {
            return Err(DropReason::TooFar);
        }
        if self.is_in_dead_zone(id, target.id) {
            return Err(DropReason::OutOfReach);
        }
        let is_cut_off = profile.scans_at(self.state.tick)
            && profile.weapon(Mode::Ranged).is_none()
            && self.is_walled_off(id, target.id, ANSWERING_DETOUR);
        if is_cut_off { Err(DropReason::WalledOff) } else { Ok(()) }
    }

    /// Keeps a unit walking to its target. A chase under way is only planned again when the
    /// world has changed, and never because the chaser has moved.
    #[inline(always)]
    pub(crate) fn chase(&mut self, id: Id, target: Id) {
        let current = self.state.units[id].motion.as_ref();
        match current {
            Some(motion) if self.is_chase_good(id, target, motion) => {}
            _ => self.issue_chase(id, target, current.is_some()),
        }
    }

    #[inline(always)]
    fn is_chase_good(&self, id: Id, target: Id, motion: &Motion) -> bool {
        let apart = squared_gap(self.centre(target), motion.goal);
        match motion.purpose {
            Purpose::Ring(radius) => {
                let inner = (radius - CHASE_THRESHOLD).max(Length::ZERO);
                (inner.squared()..=(radius + CHASE_THRESHOLD).squared()).contains(&apart)
            }
            Purpose::Slot(side) => {
                motion.goal.is_within(CHASE_THRESHOLD, self.slot(id, target, side))
            }
            Purpose::Bypass => apart <= CHASE_THRESHOLD.squared(),
            Purpose::Approach => {
                !self.roster.profiles[id].scans_at(self.state.tick)
                    || self.is_approach_good(id, target, motion.goal)
            }
            _ => false,
        }
    }

    /// Whether `goal` is still a place to strike a structure from. It is asked from there, since
    /// the face nearest to the chaser changes with the chaser's own steps.
    #[inline(never)]
    fn is_approach_good(&self, id: Id, target: Id, goal: Vec2) -> bool {
        let is_same = |site| self.approach(goal, site).is_within(CHASE_THRESHOLD, goal);
        self.is_in_dead_zone(id, target) || self.site(target).is_some_and(is_same)
    }

    #[inline(never)]
    fn issue_chase(&mut self, id: Id, target: Id, reissued: bool) {
        let (goal, purpose) = self.chase_destination(id, target);
        self.set_off(id, goal, purpose);
        self.emit(Event::ChaseIssued { unit: id, target, goal, purpose, reissued });
    }

    /// The radius of the ring that a unit chases to.
    pub(crate) fn standoff(&self, id: Id, target: Id) -> Length {
        match self.range(id, Mode::Ranged).filter(|_| self.state.units[id].mode == Mode::Ranged) {
            Some(range) => {
                let just_outside = (range.min + Length::metres(1)).min((range.min + range.max) / 2);
                let usual = (range.max * SHOOTING_DISTANCE).max(just_outside);
                if self.is_in_dead_zone(id, target) { just_outside } else { usual }
            }
            None => self.spacing(id, target),
        }
    }

    fn chase_destination(&self, id: Id, target: Id) -> (Vec2, Purpose) {
        let unit = &self.state.units[id];
        if let Some(site) = self.site(target).filter(|_| !self.is_in_dead_zone(id, target)) {
            return (self.approach(unit.position, site), Purpose::Approach);
        }
        if let Some(side) = self.free_slot(id, target) {
            return (self.slot(id, target, side), Purpose::Slot(side));
        }
        let (centre, radius) = (self.aim(unit.position, target), self.standoff(id, target));
        let spread = (self.roster.profiles[id].quirk >> 8) as i32 % (2 * SPREAD_DEGREES + 1);
        let side = Angle::of(unit.position - centre) + Angle::degrees(spread - SPREAD_DEGREES);
        let goal = centre + side.vector(radius);
        let is_usable = self.obstacles.is_walkable(goal)
            && (unit.mode == Mode::Ranged || self.obstacles.is_clear(centre, goal));
        match self.site(target) {
            None if is_usable => (goal, Purpose::Ring(radius)),
            None => (centre, Purpose::Bypass),
            Some(_) => (self.obstacles.walk_toward(unit.position, goal), Purpose::Approach),
        }
    }

    fn slot(&self, id: Id, target: Id, side: Angle) -> Vec2 {
        self.centre(target) + side.vector(self.spacing(id, target))
    }

    /// A melee unit does not queue behind whoever its target is already fighting. It makes for the
    /// slot nearest to its own side that is at least a quarter turn from that fight.
    fn free_slot(&self, id: Id, target: Id) -> Option<Angle> {
        let (unit, enemy) = (&self.state.units[id], self.unit(target)?);
        let is_busy =
            (enemy.phase, enemy.mode, unit.mode) == (Phase::Engaged, Mode::Melee, Mode::Melee);
        let rival = enemy.target.filter(|it| is_busy && it.id != id)?.id;
        let [own, taken] = [id, rival].map(|it| Angle::of(self.centre(it) - enemy.position));
        let sides = (0..SLOTS).map(|slot| Angle::degrees(slot * 360 / SLOTS));
        let side = sides
            .filter(|side| side.between(taken) >= Angle::QUARTER)
            .min_by_key(|side| side.between(own))?;
        let goal = self.slot(id, target, side);
        (self.obstacles.is_walkable(goal) && self.obstacles.is_clear(enemy.position, goal))
            .then_some(side)
    }

    /// The nearest place before the middle of one of a structure's faces.
    fn approach(&self, from: Vec2, site: Site) -> Vec2 {
        let faces = site.grown(CLEARANCE + Length(200)).edges();
        let middles = faces.into_iter().map(|face| (face.from + face.to).scaled(1, 2));
        let open = middles.filter(|&point| self.obstacles.is_walkable(point));
        open.min_by_key(|&point| (point - from).length_squared()).unwrap_or(site.centre())
    }
}
