//! Blows and shots, worked out again from where everyone stood.

use reenact::{Findings, Stepped};

use super::referee::rectangle;
use super::{MELEE, SHOTS, row};
use crate::{
    Bounds, Buff, Cell, Damage, Event, Flight, Formation, Line, Setup, State, Tactics, Unit,
};

pub(super) fn check(state: &State, tick: &Stepped<'_, Tactics>, findings: &mut Findings) {
    for event in tick.events {
        match *event {
            Event::Struck { formation, target, line, damage, .. } => {
                let due = tally(tick.setup, &state[formation], &state[target], line, findings);
                if due != Some(damage) {
                    let message = format!("dealt {damage} to {line:?}; the tally is {due:?}");
                    findings.broken(MELEE, [row(formation), row(target)], message);
                }
            }
            Event::Shot { formation, unit, target, at, .. } => {
                let shooter = state[formation].units.iter().find(|it| it.id == unit);
                let legal = shooter.is_some_and(|shooter| {
                    may_aim(
                        tick.setup,
                        state,
                        (&state[formation], shooter),
                        &state[target],
                        at,
                        findings,
                    )
                });
                if !legal || tick.setup.side(formation) == tick.setup.side(target) {
                    let message = format!("unit {} could not aim at [{}, {}]", unit.0, at.x, at.y);
                    findings.broken(SHOTS, [row(formation), row(target)], message);
                }
            }
            Event::Hurt { formation, splash, .. } => {
                if splash {
                    findings.reached("splash");
                }
                if tick.setup.side(formation) == state.active {
                    findings.broken(SHOTS, [row(formation)], "was hurt by its own side");
                }
            }
            _ => {}
        }
    }
}

pub(super) fn steps(a: Cell, b: Cell) -> u32 {
    a.x.abs_diff(b.x) + a.y.abs_diff(b.y)
}

pub(super) fn bonus(
    setup: &Setup,
    formation: &Formation,
    unit: &Unit,
    figure: impl Fn(&Buff) -> u32,
) -> u32 {
    let offers = formation.units.iter().flat_map(|giver| {
        let kind = setup.kind(formation.id, giver.id);
        let beside = steps(giver.cell, unit.cell) == 1;
        [figure(&kind.to_formation), if beside { figure(&kind.to_neighbours) } else { 0 }]
    });
    offers.max().unwrap_or(0)
}

/// What a blow on `line` must deal, or nothing if no two units touch across it.
pub(super) fn tally(
    setup: &Setup,
    ours: &Formation,
    theirs: &Formation,
    line: Line,
    findings: &mut Findings,
) -> Option<u32> {
    let (depth, front): (fn(&Unit) -> i32, _) = match line {
        Line::Row(y) => (|unit| unit.cell.y, y),
        Line::Column(x) => (|unit| unit.cell.x, x),
    };
    let struck: Vec<_> = theirs.units.iter().filter(|unit| depth(unit) == front).collect();
    let touches = |unit: &&Unit| struck.iter().any(|other| steps(unit.cell, other.cell) == 1);
    let ours_front = ours.units.iter().filter(touches).map(depth).find(|&it| it != front)?;
    let types: [fn(&Damage) -> u32; 3] = [|it| it.melee, |it| it.pierce, |it| it.fire];
    let mut total = 0;
    for of in types {
        let (mut left, mut weakness) = (0, 0);
        for unit in ours.units.iter().filter(|unit| depth(unit) == ours_front) {
            let kind = setup.kind(ours.id, unit.id);
            if types.iter().any(|of| of(&kind.attack) > 0) {
                let blow = of(&kind.attack) + bonus(setup, ours, unit, |buff| of(&buff.attack));
                left += i64::from(blow) * (i64::from(kind.extra_attacks) + 1);
            }
        }
        let dealt = left;
        for unit in &struck {
            let kind = setup.kind(theirs.id, unit.id);
            left -= i64::from(of(&kind.cancel) + bonus(setup, theirs, unit, |it| of(&it.cancel)));
            weakness += of(&kind.weakness);
        }
        if dealt > 0 && weakness > 0 {
            findings.reached(if left > 0 { "weakness met" } else { "weakness cancelled out" });
        }
        total += if left > 0 { left as u32 + weakness } else { 0 };
    }
    Some(total)
}

pub(super) fn may_aim(
    setup: &Setup,
    state: &State,
    (ours, unit): (&Formation, &Unit),
    theirs: &Formation,
    at: Cell,
    findings: &mut Findings,
) -> bool {
    let Some(missile) = setup.kind(ours.id, unit.id).missile else { return false };
    let range = u32::from(missile.range) + bonus(setup, ours, unit, |buff| buff.range.into());
    let area = rectangle(theirs);
    let is_theirs =
        |x, y| area.is_some_and(|Bounds { min, max }| is_within([min, max], Cell { x, y }));
    if theirs.units.iter().all(|other| other.cell != at) {
        findings.reached("shot at a gap");
    }
    if steps(unit.cell, at) > range || !is_theirs(at.x, at.y) {
        return false;
    }
    if missile.flight == Flight::Arcing {
        return true;
    }
    findings.reached("direct shot");
    let around = [(1, 0), (-1, 0), (0, 1), (0, -1)];
    let outside = around.iter().any(|(x, y)| !is_theirs(at.x + x, at.y + y));
    if !outside {
        return false;
    }
    // The line meets cell borders only at even multiples of 1 / `parts`, so odd ones sample every
    // stretch between them.
    let (dx, dy) = (at.x - unit.cell.x, at.y - unit.cell.y);
    let parts = 4 * dx.abs().max(1) * dy.abs().max(1);
    let nearest = |delta: i32, part: i32| (2 * delta * part + parts).div_euclid(2 * parts);
    let crossed = (1..parts).step_by(2).map(|part| Cell {
        x: unit.cell.x + nearest(dx, part),
        y: unit.cell.y + nearest(dy, part),
    });
    let others = state.formations.iter().filter(|other| other.id != ours.id);
    let bodies = others.flat_map(|other| &other.units).map(|body| body.cell);
    let mut near = bodies.filter(|&body| body != at && is_within([unit.cell, at], body));
    !near.any(|body| crossed.clone().any(|cell| cell == body))
}

/// Whether `cell` is in the rectangle that has these two corners.
fn is_within([a, b]: [Cell; 2], cell: Cell) -> bool {
    (a.x.min(b.x)..=a.x.max(b.x)).contains(&cell.x)
        && (a.y.min(b.y)..=a.y.max(b.y)).contains(&cell.y)
}
