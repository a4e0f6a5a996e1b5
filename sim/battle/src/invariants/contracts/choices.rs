//! Which fights a unit may start unbidden, and that a free one starts the nearest of them.

use reenact_math::{Length, Ticks};

use super::CHOICES;
use super::alerts::Call;
use super::stage::Stage;
use crate::figures::{
    ALERT_PERIOD, ANSWERING_DETOUR, GUARD_REACH, OPPORTUNITY_DETOUR, SCAN_PERIOD,
};
use crate::invariants::atlas::Area;
use crate::invariants::scene::{DOUBT, Scene};
use crate::invariants::terms::Doing;
use crate::{Alert, Id, Purpose, Reason, Stance, Task, Unit};

/// A guard's walk home that has made no headway for this long no longer gets on.
const STUCK: Ticks = Ticks(20);
/// After this many enemies behind intricate walls, those in their sight count as walled off too.
const INTRICATE: usize = 6;

/// Whether a unit is armed, in its senses and not on a plain move.
pub(super) fn is_ready(scene: Scene<'_>, unit: &Unit) -> bool {
    let is_marching = unit.motion.as_ref().is_some_and(|it| it.purpose == Purpose::Move);
    scene.role(unit.id).is_armed() && !unit.runs_wild() && !is_marching
}

/// The first of `candidates` that is `wanted`.
fn first(
    candidates: impl Iterator<Item = Id>,
    mut wanted: impl FnMut(Id) -> Option<bool>,
) -> Option<Option<Id>> {
    for id in candidates {
        if wanted(id)? {
            return Some(Some(id));
        }
    }
    Some(None)
}

impl Stage<'_> {
    /// The nearest unit that is fair game to `id`, within `radius`, and `wanted`.
    pub fn nearest_enemy(
        &self,
        scene: Scene<'_>,
        id: Id,
        radius: Length,
        wanted: impl FnMut(Id) -> Option<bool>,
    ) -> Option<Option<Id>> {
        let (role, is_fair) = (scene.role(id), |it| scene.standing(id, it).is_fair_game());
        if self.has_roused && role.team.is_some() {
            return None;
        }
        first(self.nearest_first(scene, (scene.centre(id), radius), role.foes(), is_fair)?, wanted)
    }

    /// Whether an enemy is within a guard's reach, which grows by the range of one who shoots it.
    pub fn guards_against(
        &self,
        scene: Scene<'_>,
        unit: &Unit,
        enemy: Id,
        reason: Reason,
    ) -> Option<bool> {
        let Stance::Guard(guard) = unit.stance else { return Some(true) };
        let fire = scene.missile_range(enemy).filter(|_| reason == Reason::Retaliation);
        let is_within = scene.lies_within(
            GUARD_REACH + fire.unwrap_or_default(),
            guard.centre.unwrap_or(guard.post),
            enemy,
        )?;
        self.reached_if(!is_within, "enemy past a guard's reach");
        Some(is_within)
    }

    pub fn may_start(
        &self,
        scene: Scene<'_>,
        unit: &Unit,
        enemy: Id,
        reason: Reason,
    ) -> Option<bool> {
        let (id, role) = (unit.id, scene.role(unit.id));
        let is_going_home = unit.speed > Length::ZERO
            && unit
                .motion
                .as_ref()
                .is_some_and(|it| it.purpose == Purpose::Return && it.stalled < STUCK);
        let has_troop =
            || self.nearest_enemy(scene, id, scene.farthest_reach(id), |it| scene.in_range(id, it));
        if !is_ready(scene, unit)
            || !scene.is_legal(id, enemy, reason)
            || (is_going_home && !matches!(reason, Reason::Retaliation | Reason::MeleeLock))
            || (scene.unit(enemy).is_none() && (!role.is_engine() || has_troop()?.is_some()))
        {
            return Some(false);
        }
        if reason == Reason::MeleeLock || scene.reaches(id, enemy)? {
            return Some(true);
        }
        let stays = reason == Reason::InReach || (reason == Reason::Opportunity && role.shoots());
        if stays
            || unit.never_chases()
            || scene.in_dead_zone(id, enemy)?
            || !self.guards_against(scene, unit, enemy, reason)?
        {
            return Some(false);
        }
        if role.shoots() || !scene.is_parted(id, enemy)? {
            return Some(true);
        }
        let is_own_pick = matches!(reason, Reason::Opportunity | Reason::Patrol);
        let detour = if is_own_pick { OPPORTUNITY_DETOUR } else { ANSWERING_DETOUR };
        let is_walled_off = scene.is_beyond_detour(self.setup.map, (id, enemy), detour)?;
        self.reached(match (is_own_pick, is_walled_off) {
            (true, false) => "way round within 8 m",
            (true, true) => "way round past 8 m",
            (false, false) => "way round to answer within 16 m",
            (false, true) => "way round to answer past 16 m",
        });
        Some(!is_walled_off)
    }

    /// Turns a unit on `enemy` if it may, and says whether it has that target.
    pub fn engage(
        &self,
        scene: Scene<'_>,
        unit: &mut Unit,
        enemy: Id,
        reason: Reason,
    ) -> Option<bool> {
        Some(
            self.may_start(scene, unit, enemy, reason)? && self.turn_on(scene, unit, enemy, reason),
        )
    }

    /// A troop that picks a fight of its own calls an ally, at most once a second.
    pub fn check_looks(&self, calls: &mut Vec<Call>) {
        self.each(CHOICES, |unit| {
            let picked = self
                .new
                .unit(unit.id)?
                .target
                .filter(|it| unit.target.is_none() && it.reason != Reason::AssistedAlly);
            if let Some(target) = picked
                .filter(|_| self.old.role(unit.id).is_troop() && unit.sighting_cooldown.0 == 0)
            {
                unit.sighting_cooldown = ALERT_PERIOD;
                calls.push((unit.id, target.id, Alert::EnemySighted));
            }
            let is_free = unit.target.is_none() && !matches!(unit.task, Some(Task::Attack { .. }));
            if is_free
                && self.is_turn(unit.id, SCAN_PERIOD.0, 0)
                && is_ready(self.old, unit)
                && let Some((enemy, reason)) = self.look_around(unit)?
            {
                self.turn_on(self.old, unit, enemy, reason);
            }
            Some(())
        });
    }

    /// The nearest enemy in sight or in reach; else for an engine a structure; else an ally's enemy.
    fn look_around(&self, unit: &Unit) -> Option<Option<(Id, Reason)>> {
        let (id, scene, role) = (unit.id, self.old, self.old.role(unit.id));
        let is_patrol = matches!(unit.task, Some(Task::Patrol { .. }));
        let reason = if is_patrol { Reason::Patrol } else { Reason::Opportunity };
        let reach = if role.is_troop() { scene.farthest_reach(id) } else { Length::ZERO };
        let mut passed = Vec::new();
        let mut enemy = self.nearest_enemy(scene, id, role.stats.vision.max(reach), |it| {
            let is_seen = unit.position.is_within(role.stats.vision, scene.centre(it))
                || scene.reaches(id, it)?;
            Some(is_seen && self.may_pick(unit, it, reason, &mut passed)?)
        })?;
        if enemy.is_none() && role.is_engine() {
            enemy = self.nearest_structure(unit)?;
        }
        match enemy {
            Some(enemy) => Some(Some((enemy, reason))),
            None => Some(self.fight_to_join(unit)?.map(|enemy| (enemy, Reason::AssistedAlly))),
        }
    }

    /// `passed` gathers the enemies that a look has turned down.
    fn may_pick(
        &self,
        unit: &Unit,
        enemy: Id,
        reason: Reason,
        passed: &mut Vec<Id>,
    ) -> Option<bool> {
        let scene = self.old;
        if !self.may_start(scene, unit, enemy, reason)? {
            passed.push(enemy);
            return Some(false);
        }
        let sees = |&it: &Id| {
            scene.is_walk_open(scene.centre(it), scene.centre(enemy), Length::ZERO) != Some(false)
        };
        let is_excused = passed.len() >= INTRICATE
            && scene.is_parted(unit.id, enemy)?
            && passed.iter().any(sees);
        (!is_excused).then_some(true)
    }

    fn nearest_structure(&self, unit: &Unit) -> Option<Option<Id>> {
        let (scene, here, mut near) = (self.old, unit.position, Vec::new());
        scene.each_structure(Area::around(here, here, scene.farthest_reach(unit.id)), |it| {
            near.push(it)
        });
        let mut open = Vec::new();
        for structure in near {
            if self.may_start(scene, unit, structure, Reason::Opportunity)? {
                open.push((here.distance(scene.aim(here, structure).0), structure));
            }
        }
        // Of two that are as good as equally near, either will do.
        let least = open.iter().map(|it| it.0).min().unwrap_or_default();
        open.retain(|it| it.0 <= least + DOUBT);
        let real = open.iter().find(|it| Some(it.1) == self.new.target(unit.id));
        Some(real.or(open.first()).map(|it| it.1))
    }

    /// An idle unit of an `ai` owner joins the nearest ally in sight that fights an armed unit.
    fn fight_to_join(&self, unit: &Unit) -> Option<Option<Id>> {
        let (id, scene, role) = (unit.id, self.old, self.old.role(unit.id));
        let is_ai = role.owner.is_some_and(|owner| self.setup.owners[owner.index()].ai);
        if !is_ai || unit.task.is_some() || unit.never_chases() {
            return Some(None);
        }
        // Units look around in the order of their ids.
        let enemy_of = |ally: Id| {
            let enemy = if ally < id { self.new } else { self.old }.target(ally)?;
            scene.unit(enemy).and(Some(enemy)).filter(|&it| scene.role(it).is_armed())
        };
        let fights = |ally| ally != id && scene.are_allies(id, ally) && enemy_of(ally).is_some();
        let allies =
            self.nearest_first(scene, (unit.position, role.stats.vision), role.tag, fights)?;
        let mut passed = Vec::new();
        let enemy = first(allies.filter_map(enemy_of), |it| {
            self.may_pick(unit, it, Reason::AssistedAlly, &mut passed)
        })?;
        self.reached_if(enemy.is_some(), "ally's fight to join");
        Some(enemy)
    }
}
