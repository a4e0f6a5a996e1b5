//! Who goes after a target that is out of reach, where to, and when the chase is planned again.

use reenact_math::{Angle, Length, Ratio, Vec2};

use super::CHASES;
use super::rows::{end_chase, give_up};
use super::stage::Stage;
use crate::figures::{ANSWERING_DETOUR, BRAWL_LEASH, CHASE_THRESHOLD, CLEARANCE, SCAN_PERIOD};
use crate::invariants::ledger::is_order;
use crate::invariants::reach::settled;
use crate::invariants::scene::DOUBT;
use crate::invariants::terms::{Doing, is_in_melee};
use crate::{DropReason, Event, Id, Mode, Phase, Purpose, Reason, Target, Unit};

/// The share of its range that a shooter closes to.
const SHOOTING_DISTANCE: Ratio = Ratio(850);
/// How far before a structure's face an approach ends.
const APPROACH: Length = Length(CLEARANCE.0 + 200);

impl Stage<'_> {
    /// Why a unit does not go after its target, if it does not.
    fn objection(&self, unit: &Unit, target: Target) -> Option<Option<DropReason>> {
        let (id, scene, role) = (unit.id, self.old, self.old.role(unit.id));
        let leash = match target.reason {
            Reason::Opportunity => Some(role.stats.vision),
            Reason::InReach | Reason::MeleeLock => Some(BRAWL_LEASH),
            _ => None,
        };
        let looks = !role.shoots() && self.is_turn(id, SCAN_PERIOD.0, 0);
        Some(if unit.never_chases() || !(target.chase || target.locked) {
            Some(DropReason::OutOfReach)
        } else if target.locked || is_order(target.reason) {
            None
        } else if leash.is_some_and(|it| !unit.position.is_within(it, scene.centre(target.id))) {
            self.reached("target past a leash");
            Some(DropReason::TooFar)
        } else if !self.guards_against(scene, unit, target.id, target.reason)? {
            Some(DropReason::TooFar)
        } else if scene.in_dead_zone(id, target.id)? {
            Some(DropReason::OutOfReach)
        } else if looks
            && scene.is_beyond_detour(self.setup.map, (id, target.id), ANSWERING_DETOUR)?
        {
            Some(DropReason::WalledOff)
        } else {
            None
        })
    }

    /// A unit that does not chase gives its target up, once neither a lock nor commitment holds it.
    pub fn pursue(&self, unit: &mut Unit, target: Target) -> Option<()> {
        let Some(reason) = self.objection(unit, target)? else {
            return self.chase(unit, target.id);
        };
        end_chase(unit);
        if !target.locked && !self.is_committed(self.old, unit) {
            self.reached("target out of reach given up");
            give_up(unit);
            let real = self.about(unit.id).find_map(|event| match event {
                Event::TargetDropped { reason, .. } => Some(*reason),
                _ => None,
            });
            self.expect(CHASES, (unit.id, "as its reason to give up"), real, Some(reason));
        }
        Some(())
    }

    /// A unit in reach stands still, unless its target is leaving, or stands fast in their lock
    /// and cannot strike back.
    pub fn keep_up(&self, unit: &mut Unit, target: Target) -> Option<()> {
        let mut goes_on = false;
        if let Some(enemy) = self.old.unit(target.id) {
            let is_leaving = enemy.facing.vector(enemy.speed).dot(enemy.position - unit.position)
                > 0
                && !self.old.role(unit.id).is_engine();
            let is_outreached = enemy.never_chases()
                && enemy.phase == Phase::Closing
                && enemy.target.is_some_and(|it| it.locked && it.id == unit.id);
            // It may have turned on another before this unit's turn came.
            if is_outreached
                && enemy.id < unit.id
                && self.new.unit(enemy.id)?.target != enemy.target
            {
                return None;
            }
            goes_on = (is_leaving || is_outreached)
                && !unit
                    .position
                    .is_within(self.standoff(unit, enemy.id)? + CHASE_THRESHOLD, enemy.position)
                && self.objection(unit, Target { locked: is_outreached, ..target })?.is_none();
        }
        if goes_on {
            return self.chase(unit, target.id);
        }
        end_chase(unit);
        Some(())
    }

    /// Melee closes until the bodies meet. A shooter keeps a metre outside its dead zone.
    fn standoff(&self, unit: &Unit, target: Id) -> Option<Length> {
        let Some(range) = self.old.missile_range(unit.id).filter(|_| unit.mode == Mode::Ranged)
        else {
            return Some(self.spacing(unit.id, target));
        };
        let edge = self.old.role(unit.id).stats.dead_zone;
        let least = (edge + Length::metres(1)).min((edge + range) / 2);
        Some(if self.old.in_dead_zone(unit.id, target)? {
            least
        } else {
            least.max(range * SHOOTING_DISTANCE)
        })
    }

    /// A chase stands for as long as the world that it was planned in.
    fn chase(&self, unit: &mut Unit, target: Id) -> Option<()> {
        if let Some(motion) = &unit.motion {
            let is_off = |radius: Length| {
                let squared = (self.old.centre(target) - motion.goal).length_squared();
                let inner = (radius - CHASE_THRESHOLD).max(Length::ZERO);
                squared < inner.squared() || squared > (radius + CHASE_THRESHOLD).squared()
            };
            let has_changed = match motion.purpose {
                Purpose::Ring(radius) => is_off(radius),
                Purpose::Slot(side) => {
                    let slot = self.old.centre(target) + side.vector(self.spacing(unit.id, target));
                    !slot.is_within(CHASE_THRESHOLD, motion.goal)
                }
                Purpose::Bypass => is_off(Length::ZERO),
                Purpose::Approach => {
                    self.is_turn(unit.id, SCAN_PERIOD.0, 0)
                        && !self.old.in_dead_zone(unit.id, target)?
                        && !self
                            .approaches(target)?
                            .iter()
                            .any(|it| it.is_within(CHASE_THRESHOLD, motion.goal))
                }
                _ => true,
            };
            if !has_changed {
                return Some(());
            }
            self.reached_if(motion.purpose == Purpose::Bypass, "bypass issued again");
        }
        let (goal, purpose) = self.destination(unit, target)?;
        self.start_walk(unit, goal, purpose);
        Some(())
    }

    /// A point of the ring on the chaser's side, up to 20° off by its lot, unless a structure
    /// spoils that.
    fn destination(&self, unit: &Unit, target: Id) -> Option<(Vec2, Purpose)> {
        let scene = self.old;
        if scene.unit(target).is_none() && !scene.in_dead_zone(unit.id, target)? {
            self.reached("approach to a structure");
            let mut places = self.approaches(target)?;
            let least = places.iter().map(|&it| unit.position.distance(it)).min()?;
            places.retain(|&it| unit.position.is_within(least + DOUBT, it));
            // Of two that are as good as equally near, either will do.
            let real = self
                .real_goal(unit.id)
                .filter(|real| places.iter().any(|it| it.is_within(DOUBT, *real)));
            return Some((real.unwrap_or(places[0]), Purpose::Approach));
        }
        if let Some(slot) = self.engagement_slot(unit, target)? {
            self.reached("chase to an engagement slot");
            return Some(slot);
        }
        let ((centre, _), radius) =
            (scene.aim(unit.position, target), self.standoff(unit, target)?);
        let spread = (scene.role(unit.id).lot / 256 % 41) as i32 - 20;
        let goal =
            centre + (Angle::of(unit.position - centre) + Angle::degrees(spread)).vector(radius);
        let is_on_map = goal.clamped(Vec2::ZERO, self.setup.map) == goal;
        if scene.unit(target).is_none() {
            // It backs out of its dead zone, as far as the ground allows.
            let is_open = is_on_map && scene.is_walk_open(unit.position, goal, radius / 10)?;
            let real = self
                .real_goal(unit.id)
                .filter(|_| is_open && !unit.position.is_within(CLEARANCE, centre))?;
            return Some((goal.toward(real, radius / 10), Purpose::Approach));
        }
        let from = if unit.mode == Mode::Ranged { goal } else { centre };
        let is_usable = is_on_map && scene.is_walk_open(from, goal, Length::ZERO)?;
        Some(if is_usable { (goal, Purpose::Ring(radius)) } else { (centre, Purpose::Bypass) })
    }

    /// Against a target in melee with another, a melee chaser takes the nearest of eight slots that
    /// is 90° or more from that other, if it is open.
    fn engagement_slot(&self, unit: &Unit, target: Id) -> Option<Option<(Vec2, Purpose)>> {
        let enemy = self.old.unit(target).filter(|it| is_in_melee(it) && unit.mode == Mode::Melee);
        let Some(rival) = enemy.and_then(|it| it.target).filter(|it| it.id != unit.id) else {
            return Some(None);
        };
        let centre = self.old.centre(target);
        let off =
            |side: Angle, id| u16::from(Angle::of(self.old.centre(id) - centre).between(side));
        let sides = [0, 45, 90, 135, 180, 225, 270, 315].map(Angle::degrees).into_iter();
        let side =
            sides.filter(|&it| off(it, rival.id) >= 900).min_by_key(|&it| off(it, unit.id))?;
        let goal = centre + side.vector(self.spacing(unit.id, target));
        let is_open = goal.clamped(Vec2::ZERO, self.setup.map) == goal
            && self.old.is_walk_open(centre, goal, Length::ZERO)?;
        Some(is_open.then_some((goal, Purpose::Slot(side))))
    }

    /// The open places before the middles of a structure's faces, or else its centre.
    fn approaches(&self, structure: Id) -> Option<Vec<Vec2>> {
        let block = self.old.role(structure).block?;
        let (corners, mut open) = (block.corners(APPROACH), Vec::new());
        for side in 0..4 {
            let at = (corners[side] + corners[(side + 1) % 4]).scaled(1, 2);
            let is_on_map = |slack: Length| {
                let slack = Vec2::new(slack, slack);
                at.clamped(-slack, self.setup.map + slack) == at
            };
            if settled(is_on_map(-DOUBT), || is_on_map(DOUBT))?
                && self.old.is_walk_open(at, at, DOUBT)?
            {
                open.push(at);
            }
        }
        Some(if open.is_empty() { vec![block.centre()] } else { open })
    }
}
