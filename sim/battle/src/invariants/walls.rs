//! No blow, trample, charge, lock or front crosses a structure or a closed gate.

use reenact_math::{Length, Segment, Vec2};

use super::scene::{DOUBT, Scene};
use super::terms::Doing;
use super::{Report, Tick, WALLS};
use crate::figures::TRAMPLE_RADIUS;
use crate::{Event, How, Id, Kind, Special};

pub(super) const SITUATIONS: &[&str] = &[
    "blow attempted across a wall",
    "blow attempted across a closed gate",
    "blow attempted across a joint",
    "blow landed close by a structure",
    "trample attempted across a structure",
    "charge attempted across a structure",
    "structure came between a locked pair",
    "front narrowed by a structure",
];

/// A blow this near a structure would cross it but for a small mistake.
const CLOSE_BY: Length = Length(300);

pub(super) fn check_event(now: Scene<'_>, event: &Event, report: &mut Report<'_>) {
    match *event {
        Event::Damage(hit) if !matches!(hit.how, How::Arrow | How::Bolt | How::Stone) => {
            let (attacker, target, Segment { from, to }) = (hit.attacker, hit.target, hit.line);
            let (what, reach) = match hit.how {
                How::Trample => ("trample", Some(TRAMPLE_RADIUS)),
                How::Charge => ("charge", now.melee_reach(attacker, target)),
                How::BracedSpears => ("bracing", now.melee_reach(target, attacker)),
                _ => ("blow", now.melee_reach(attacker, target)),
            };
            check_line(now, what, (attacker, target), hit.line, reach, report);
            let is_close = !now.is_open(CLOSE_BY, from, to, Some(target));
            report.reached_if(is_close, "blow landed close by a structure");
        }
        Event::Locked { unit, with } => check_centres(now, "lock", (unit, with), report),
        Event::ContactMade { unit, with, soldiers, line } => {
            check_line(now, "front", (unit, with), line, now.melee_reach(unit, with), report);
            check_front(now, (unit, with), soldiers.into(), report);
        }
        _ => {}
    }
}

fn crosses(scene: Scene<'_>, what: &str, (id, other): (Id, Id), wall: Id, report: &mut Report<'_>) {
    let [own, theirs, barrier] = [id, other, wall].map(|id| scene.name(id));
    let message = format!("the {what} from {own} to {theirs} crosses {barrier}");
    report.broken(WALLS, &[id, other, wall], message);
}

fn check_centres(scene: Scene<'_>, what: &str, pair: (Id, Id), report: &mut Report<'_>) {
    if let Some(wall) = scene.between(scene.centre(pair.0), scene.centre(pair.1), None) {
        crosses(scene, what, pair, wall, report);
    }
}

fn check_line(
    now: Scene<'_>,
    what: &str,
    pair @ (id, target): (Id, Id),
    Segment { from, to }: Segment,
    reach: Option<Length>,
    report: &mut Report<'_>,
) {
    let is_soldier = |id, at: Vec2| now.soldiers(id).all().any(|it| it.is_within(DOUBT, at));
    let mut wall =
        now.between(now.centre(id), from, None).or_else(|| now.between(from, to, Some(target)));
    let has_true_ends = match &now.role(target).block {
        Some(block) => {
            (from == now.centre(id) || is_soldier(id, from)) && block.maybe_within(DOUBT, to, to)
        }
        None => {
            check_centres(now, what, pair, report);
            wall = wall.or_else(|| now.between(to, now.centre(target), None));
            is_soldier(id, from) && is_soldier(target, to)
        }
    };
    if let Some(wall) = wall {
        crosses(now, what, pair, wall, report);
    }
    // A clear line proves nothing unless it is the one that the blow took.
    if !has_true_ends || reach.is_none_or(|reach| !from.is_within(reach + DOUBT, to)) {
        let [own, theirs] = [id, target].map(|id| now.name(id));
        let message = format!("the {what} from {own} to {theirs} joins no two bodies in reach");
        report.broken(WALLS, &[id, target], message);
    }
}

fn check_front(now: Scene<'_>, (id, with): (Id, Id), claimed: usize, report: &mut Report<'_>) {
    let reach = now.melee_reach(id, with).unwrap_or_default() + DOUBT;
    let enemies: Vec<_> = now.soldiers(with).all().collect();
    let (mut near, mut able) = (0, 0);
    for from in now.soldiers(id).all() {
        let mut in_reach = enemies.iter().filter(|&&to| from.is_within(reach, to)).peekable();
        near += usize::from(in_reach.peek().is_some());
        able += usize::from(in_reach.any(|&to| {
            let legs = [(now.centre(id), from), (from, to), (to, now.centre(with))];
            legs.into_iter().all(|(a, b)| now.between(a, b, None).is_none())
        }));
    }
    report.reached_if(able < near, "front narrowed by a structure");
    if claimed > able {
        let [own, theirs] = [id, with].map(|id| now.name(id));
        let message = format!("{own} has a front of {claimed}, but {able} can reach {theirs}");
        report.broken(WALLS, &[id, with], message);
    }
}

pub(super) fn check_state(tick: &Tick<'_>, report: &mut Report<'_>) {
    let scene = tick.after;
    if scene.state.structures.is_empty() {
        return;
    }
    for unit in scene.living() {
        let is_barred = |other, reach| {
            scene.may_pair((unit.id, other), reach)
                && scene.between(unit.position, scene.centre(other), None).is_some()
                && scene.any_pair((unit.id, other), reach, |_, _| true)
        };
        if scene.role(unit.id).is_elephant() && unit.speed > Length::ZERO {
            let role = scene.role(unit.id);
            let around = (unit.position, TRAMPLE_RADIUS + role.span + scene.cast.largest);
            let spared = scene.first_near(around, role.foes(), |enemy| {
                scene.allows(unit.id, enemy.id, false) && is_barred(enemy.id, TRAMPLE_RADIUS)
            });
            report.reached_if(spared.is_some(), "trample attempted across a structure");
        }
        let Some(target) = unit.target.filter(|it| scene.unit(it.id).is_some()) else { continue };
        if target.locked || unit.front > 0 {
            let what = if target.locked { "lock" } else { "front" };
            check_centres(scene, what, (unit.id, target.id), report);
        }
        if scene.melee_reach(unit.id, target.id).is_some_and(|reach| is_barred(target.id, reach)) {
            let (here, there, mut kinds) = (unit.position, scene.centre(target.id), Vec::new());
            scene.barrier((Length::ZERO, here, there), |wall, block| {
                kinds.extend(block.cuts(here, there).then(|| scene.role(wall).kind));
                false
            });
            let is_charging = matches!(unit.special, Special::Rider { charging: true, .. });
            let was_locked = tick.before.state.units[unit.id.index()].has_lock();
            let is_joint =
                kinds.iter().filter(|it| matches!(it, Kind::Wall | Kind::Gate)).count() > 1;
            report.reached_if(kinds == [Kind::Wall], "blow attempted across a wall");
            report.reached_if(kinds == [Kind::Gate], "blow attempted across a closed gate");
            report.reached_if(is_joint, "blow attempted across a joint");
            report.reached_if(is_charging, "charge attempted across a structure");
            report.reached_if(was_locked, "structure came between a locked pair");
        }
    }
}
