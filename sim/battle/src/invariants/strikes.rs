//! Whoever has an enemy in reach strikes in time. An order onto a passive animal that is not
//! carried out breaks the invariant on wildlife instead.

use super::ledger::{Ledger, is_order};
use super::scene::{Role, Scene};
use super::terms::Doing;
use super::truth::Standing;
use super::{LIVENESS, Report, Tick, WILDLIFE};
use crate::figures::{COMMITMENT, HESITATION, SCAN_PERIOD, SIEGE_LOADING};
use crate::{DropReason, Event, How, Id, Kind, Order, Purpose, Reason, Task};

/// An enemy that has been in reach on every tick from `since`.
#[derive(Clone, Copy)]
struct Wait {
    enemy: Id,
    since: u32,
}

#[derive(Clone, Copy, Default)]
struct Clocks {
    /// From when it was idle, whichever target it has taken since.
    idle: Option<Wait>,
    /// For how many ticks of that it has had no target, in a row.
    aimless: u32,
    /// For its own target.
    aimed: Option<Wait>,
}

/// For each unit and structure.
pub(super) struct Waits(Vec<Clocks>);

/// The longest from having a target in reach to the hit. Two cooldowns cover the slowest beat.
fn time_to_strike(role: &Role) -> u32 {
    let weapons = [role.stats.melee, role.stats.ranged].into_iter().flatten();
    let cooldown = weapons.map(|weapon| weapon.cooldown.0).max().unwrap_or(0);
    let loading = if role.is_engine() { SIEGE_LOADING.0 } else { 0 };
    HESITATION.0 + 2 * cooldown + loading
}

/// Whether a unit or a tower is free to fight, and has nobody to.
fn is_idle(scene: Scene<'_>, id: Id) -> bool {
    scene.target(id).is_none()
        && scene.unit(id).is_none_or(|unit| {
            !unit.runs_wild()
                && !matches!(unit.task, Some(Task::Attack { .. }))
                && unit.motion.as_ref().is_none_or(|motion| motion.purpose == Purpose::Advance)
        })
}

fn is_prey(scene: Scene<'_>, id: Id, enemy: Id) -> bool {
    let role = scene.role(id);
    scene.allows(id, enemy, false)
        && (role.kind != Kind::Wolf
            || scene.centre(id).is_within(role.stats.vision, scene.centre(enemy)))
        && scene.surely_reaches(id, enemy)
}

fn invariant_for(scene: Scene<'_>, id: Id, target: Id) -> &'static str {
    if scene.standing(id, target) == Standing::PassiveAnimal { WILDLIFE } else { LIVENESS }
}

impl Waits {
    pub fn new(ids: usize) -> Self {
        Self(vec![Clocks::default(); ids])
    }

    pub fn check(&mut self, tick: &Tick<'_>, ledger: &Ledger, report: &mut Report<'_>) {
        for (command, id) in tick.obeying() {
            self.0[id.index()].idle = None;
            if let Order::Attack { target, .. } | Order::Charge { target, .. } = command.order
                && ledger.is_ordered_onto(id, target)
                && tick.commanded.target(id) != Some(target)
            {
                let [own, theirs] = [id, target].map(|id| tick.after.name(id));
                let message = format!("{own} accepts an order onto {theirs}, and ignores it");
                report.broken(invariant_for(tick.before, id, target), &[id, target], message);
            }
        }
        for event in tick.events {
            self.follow(tick, ledger, event, report);
        }
        for (id, clocks) in tick.after.ids().zip(&mut self.0) {
            if tick.after.role(id).is_armed() && tick.after.health(id) > 0 {
                clocks.check_aimed(tick, id, report);
                clocks.check_idle(tick, id, report);
            }
        }
    }

    fn follow(&mut self, tick: &Tick<'_>, ledger: &Ledger, event: &Event, report: &mut Report<'_>) {
        match *event {
            Event::Damage(hit) if !matches!(hit.how, How::Trample | How::BracedSpears) => {
                let clocks = std::mem::take(&mut self.0[hit.attacker.index()]);
                report.reached_if(clocks.idle.is_some(), "idle unit struck");
            }
            // What starts a swing anew through no fault of the unit's starts the wait anew.
            Event::TargetChanged { unit, reason: Reason::MeleeLock, .. } => {
                self.0[unit.index()] = Clocks::default();
            }
            Event::TargetChanged { unit, from, to, .. } if from != Some(to) => {
                let clocks = &mut self.0[unit.index()];
                clocks.aimed = None;
                clocks.idle.take_if(|_| from.is_some_and(|it| !tick.after.allows(unit, it, false)));
            }
            Event::TargetDropped { unit, target, reason } => {
                let clocks = &mut self.0[unit.index()];
                clocks.idle.take_if(|_| !tick.after.allows(unit, target, false));
                let was_in_reach = clocks.aimed.take().is_some();
                if was_in_reach
                    && ledger.is_ordered_onto(unit, target)
                    && !matches!(reason, DropReason::Order | DropReason::Temper)
                    && tick.after.health(target) > 0
                    && tick
                        .moved
                        .unit(unit)
                        .and_then(|it| it.target)
                        .is_some_and(|it| is_order(it.reason))
                    && tick.moved.surely_reaches(unit, target)
                {
                    let [own, theirs] = [unit, target].map(|id| tick.after.name(id));
                    let message = format!("{own} has {theirs} in reach, and gives up its order");
                    report.broken(
                        invariant_for(tick.moved, unit, target),
                        &[unit, target],
                        message,
                    );
                }
            }
            _ => {}
        }
    }
}

impl Clocks {
    fn check_aimed(&mut self, tick: &Tick<'_>, id: Id, report: &mut Report<'_>) {
        let scene = tick.moved;
        let is_unloading =
            scene.role(id).is_engine() && scene.unit(id).is_some_and(|it| it.speed.0 > 0);
        let kept = scene.target(id).filter(|&it| tick.after.target(id) == Some(it));
        let Some(enemy) = kept.filter(|&it| !is_unloading && scene.surely_reaches(id, it)) else {
            // A target that slips away takes the swing with it.
            if self.aimed.take().is_some() {
                self.idle = None;
            }
            return;
        };
        let waited =
            tick.number - self.aimed.get_or_insert(Wait { enemy, since: tick.number }).since;
        if waited > time_to_strike(scene.role(id)) {
            let [own, theirs] = [id, enemy].map(|id| scene.name(id));
            let message =
                format!("{own} has its target {theirs} in reach, and no hit in {waited} ticks");
            report.broken(invariant_for(scene, id, enemy), &[id, enemy], message);
        }
    }

    fn check_idle(&mut self, tick: &Tick<'_>, id: Id, report: &mut Report<'_>) {
        let (scene, role) = (tick.after, tick.after.role(id));
        let (is_idle, is_tower) = (is_idle(scene, id), role.kind == Kind::Tower);
        let is_able = is_idle || scene.target(id).is_some();
        self.idle.take_if(|wait| !is_able || !is_prey(scene, id, wait.enemy));
        if self.idle.is_none() && is_idle {
            let around = (scene.centre(id), scene.farthest_reach(id));
            let enemy = scene.first_near(around, role.foes(), |it| is_prey(scene, id, it.id));
            (self.idle, self.aimless) = (enemy.map(|enemy| Wait { enemy, since: tick.number }), 0);
            report.reached_if(enemy.is_some() && is_tower, "idle tower had an enemy in range");
            report.reached_if(enemy.is_some() && !is_tower, "idle unit had an enemy in reach");
        }
        let Some(Wait { enemy, since }) = self.idle else { return };
        self.aimless = if is_idle { self.aimless + 1 } else { 0 };
        // It may first pick a nearer enemy that is out of reach, and be committed to that.
        let bound = 2 * SCAN_PERIOD.0 + COMMITMENT.0 + time_to_strike(role);
        // A tower only looks around when it is ready to shoot.
        let fault = if self.aimless > SCAN_PERIOD.0 && !is_tower {
            format!("no target in {} ticks", self.aimless)
        } else if tick.number - since > bound {
            format!("no hit in {} ticks", tick.number - since)
        } else {
            return;
        };
        let [own, theirs] = [id, enemy].map(|id| scene.name(id));
        report.broken(
            LIVENESS,
            &[id, enemy],
            format!("idle {own} has {theirs} in reach, and {fault}"),
        );
    }
}
