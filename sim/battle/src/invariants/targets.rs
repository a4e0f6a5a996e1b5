//! Every target and every hit is legal by the table. Where the victim is a passive animal, it is
//! the invariant on wildlife that breaks.

use reenact_math::{Length, Ticks};

use super::atlas::Area;
use super::ledger::{Ledger, is_order};
use super::scene::{ANIMALS, Scene};
use super::truth::Standing;
use super::{Report, TARGETS, Tick, WILDLIFE};
use crate::figures::{SCAN_PERIOD, TRAMPLE_RADIUS, WOLF_HOSTILITY};
use crate::{Damage, Event, How, Id, Kind, Special, State};

pub(super) const SITUATIONS: &[&str] = &[
    "ally of another owner in reach",
    "ally in a tower's range",
    "ally under an elephant's feet",
    "neutral structure in an idle engine's range",
    "engine chose a structure",
    "tower hit",
    "engine hit",
    "trample hit",
    "charge hit",
    "target died",
    "order on an illegal target",
    "bot chose a target",
];

pub(super) const WILDLIFE_SITUATIONS: &[&str] = &[
    "passive animal in an idle shooter's range",
    "passive animal in a tower's range",
    "passive animal under an elephant's feet",
    "passive animal hit on an order",
    "wolf calmed down",
];

pub(super) fn invariant_for(standing: Standing) -> &'static str {
    if standing == Standing::PassiveAnimal { WILDLIFE } else { TARGETS }
}

fn illegal(scene: Scene<'_>, id: Id, verb: &str, target: Id, report: &mut Report<'_>) {
    let (standing, [own, theirs]) =
        (scene.standing(id, target), [id, target].map(|it| scene.name(it)));
    let message = format!("{own} {verb} {theirs}, {}", standing.describe());
    report.broken(invariant_for(standing), &[id, target], message);
}

pub(super) fn check_event(
    tick: &Tick<'_>,
    ledger: &Ledger,
    event: &Event,
    report: &mut Report<'_>,
) {
    let now = ledger.scene(tick);
    match *event {
        Event::TargetChanged { unit, to, reason, .. } => {
            // A later command of the same tick may have replaced the order already.
            let is_named = || tick.agenda.has_order_onto(unit, to);
            if is_order(reason) && !ledger.is_ordered_onto(unit, to) && !is_named() {
                illegal(now, unit, "claims an order that it has not, onto", to, report);
            } else if !now.allows(unit, to, is_order(reason)) {
                illegal(now, unit, "targets", to, report);
            } else if now.unit(to).is_none() && !is_order(reason) {
                report.reached("engine chose a structure");
                let is_better = |id| now.allows(unit, id, false) && now.surely_in_range(unit, id);
                let around = (now.centre(unit), now.farthest_reach(unit));
                if now.first_near(around, now.role(unit).foes(), |it| is_better(it.id)).is_some() {
                    illegal(now, unit, "has a troop in range, and yet picks", to, report);
                }
            }
        }
        Event::Damage(hit) => check_hit(tick, ledger, &hit, report),
        Event::TargetDropped { target, .. } => {
            report.reached_if(now.health(target) == 0, "target died");
        }
        _ => {}
    }
}

fn check_hit(tick: &Tick<'_>, ledger: &Ledger, hit: &Damage, report: &mut Report<'_>) {
    let (now, &Damage { attacker, target, how, .. }) = (ledger.scene(tick), hit);
    // A normal attack lands at the end of its stage, when the unit may have turned on another.
    let held = match tick.moved.unit(attacker).filter(|_| matches!(how, How::Melee | How::Arrow)) {
        Some(unit) => unit.target.map(|it| (it.id, is_order(it.reason))),
        None => ledger.held[attacker.index()].map(|it| (it.id, it.by_order)),
    };
    let is_ordered = held == Some((target, true)) && ledger.is_ordered_onto(attacker, target);
    let is_aimed = !matches!(how, How::Trample | How::BracedSpears);
    let is_for_units = matches!(how, How::Trample | How::Charge | How::BracedSpears);
    if !now.allows(attacker, target, is_ordered) || (is_for_units && now.unit(target).is_none()) {
        illegal(
            now,
            attacker,
            if how == How::Trample { "tramples" } else { "hits" },
            target,
            report,
        );
    } else if is_aimed && held.is_none_or(|(id, _)| id != target) {
        illegal(now, attacker, "has another target, and yet hits", target, report);
    }
    match how {
        How::Arrow => report.reached_if(now.unit(attacker).is_none(), "tower hit"),
        How::Bolt | How::Stone => report.reached("engine hit"),
        How::Trample => report.reached("trample hit"),
        How::Charge | How::BracedSpears => report.reached("charge hit"),
        How::Melee => {}
    }
    let is_passive = now.standing(attacker, target) == Standing::PassiveAnimal;
    report.reached_if(is_passive, "passive animal hit on an order");
}

pub(super) fn check_state(tick: &Tick<'_>, ledger: &Ledger, report: &mut Report<'_>) {
    let scene = tick.after;
    for id in scene.ids() {
        if let Some(target) = scene.target(id) {
            let reason = scene.unit(id).and_then(|unit| unit.target).map(|it| it.reason);
            let is_ordered = reason.is_some_and(is_order) && ledger.is_ordered_onto(id, target);
            if !scene.allows(id, target, is_ordered) {
                illegal(scene, id, "keeps as its target", target, report);
            }
        }
        if tick.number.is_multiple_of(SCAN_PERIOD.0) && scene.health(id) > 0 {
            count_temptations(tick, id, report);
        }
    }
}

/// Counts what `id` could hit and must not, as often as it looks around.
fn count_temptations(tick: &Tick<'_>, id: Id, report: &mut Report<'_>) {
    let (scene, role) = (tick.after, tick.after.role(id));
    let is_walking = scene.unit(id).is_some_and(|unit| unit.speed > Length::ZERO);
    let tramples = role.is_elephant() && is_walking;
    if role.team.is_none() || !role.is_armed() || !(tramples || scene.target(id).is_none()) {
        return;
    }
    let underfoot = |other| tramples && scene.any_pair((id, other), TRAMPLE_RADIUS, |_, _| true);
    let is_tower = role.kind == Kind::Tower;
    let mut count = |other| {
        let in_range = || scene.surely_in_range(id, other);
        let situation = match scene.standing(id, other) {
            Standing::Own if other == id || scene.unit(other).is_none() => return,
            Standing::Own if underfoot(other) => "ally under an elephant's feet",
            Standing::Own if is_tower && in_range() => "ally in a tower's range",
            Standing::Own
                if scene.role(other).owner != role.owner && scene.surely_reaches(id, other) =>
            {
                "ally of another owner in reach"
            }
            Standing::PassiveAnimal if underfoot(other) => {
                "passive animal under an elephant's feet"
            }
            Standing::PassiveAnimal if is_tower && in_range() => {
                "passive animal in a tower's range"
            }
            Standing::PassiveAnimal if in_range() => "passive animal in an idle shooter's range",
            Standing::NeutralStructure if role.is_engine() && in_range() => {
                "neutral structure in an idle engine's range"
            }
            _ => return,
        };
        report.reached(situation);
    };
    let (centre, reach) = (scene.centre(id), scene.farthest_reach(id));
    let feet =
        if tramples { TRAMPLE_RADIUS + role.span + scene.cast.largest } else { Length::ZERO };
    let has_allies = tick.setup.owners.iter().filter(|it| Some(it.team) == role.team).count() > 1;
    let own = if tramples || is_tower || has_allies { role.tag } else { 0 };
    let animals = if tramples || role.stats.ranged.is_some() { ANIMALS } else { 0 };
    scene.each_near((centre, reach.max(feet)), own | animals, |other| count(other.id));
    if role.is_engine() {
        scene.each_structure(Area::around(centre, centre, reach), count);
    }
}

/// The tick from which each unit, if it is a wolf, must be passive. Without this, a wolf that is
/// wrongly hostile would make every attack on it look legal.
pub(super) struct Tempers(Vec<Ticks>);

impl Tempers {
    pub fn new(state: &State) -> Self {
        let calm_from = state.units.iter().map(|unit| match unit.special {
            Special::Wolf { hostile } => state.tick.saturating_add(hostile),
            _ => Ticks::ZERO,
        });
        Self(calm_from.collect())
    }

    pub fn check(&mut self, tick: &Tick<'_>, report: &mut Report<'_>) {
        let (scene, now) = (tick.after, Ticks(tick.number));
        for event in tick.events {
            let provoked = match *event {
                Event::TargetChanged { unit, .. } | Event::Locked { with: unit, .. } => [unit; 2],
                Event::Damage(hit) => [hit.attacker, hit.target],
                Event::Calmed { unit } if scene.role(unit).kind == Kind::Wolf => {
                    report.reached("wolf calmed down");
                    continue;
                }
                _ => continue,
            };
            for id in provoked.into_iter().filter(|&id| scene.unit(id).is_some()) {
                self.0[id.index()] = now.saturating_add(WOLF_HOSTILITY);
            }
        }
        for unit in scene.living().filter(|unit| now >= self.0[unit.id.index()]) {
            if matches!(unit.special, Special::Wolf { hostile: Ticks(1..) }) {
                let message =
                    format!("{} is hostile, and nothing provoked it", scene.name(unit.id));
                report.broken(WILDLIFE, &[unit.id], message);
            }
        }
    }
}
