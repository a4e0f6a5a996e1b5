//! A second account of defence. It knows a line by who stands in it, not by where it is, and
//! counts points down where the rules count damage up.

use reenact::{Findings, Stepped};

use super::{POOLS, row};
use crate::{Event, Formation, FormationId, Line, State, Tactics, Unit, UnitId};

struct Pool {
    formation: FormationId,
    members: Vec<UnitId>,
    is_row: bool,
    left: i64,
}

/// Every row and column of every formation.
pub(super) struct Ledger(Vec<Pool>);

fn members(formation: &Formation, line: Line) -> Vec<&Unit> {
    let on = |unit: &&Unit| [Line::Row(unit.cell.y), Line::Column(unit.cell.x)].contains(&line);
    formation.units.iter().filter(on).collect()
}

fn full_pool(formation: &Formation, line: Line) -> Pool {
    let units = members(formation, line);
    Pool {
        formation: formation.id,
        members: units.iter().map(|unit| unit.id).collect(),
        is_row: matches!(line, Line::Row(_)),
        left: units.iter().map(|unit| i64::from(unit.health)).sum(),
    }
}

/// What the state says that `line` has left; below zero while damage waits to carry over.
fn stated(formation: &Formation, line: Line) -> Pool {
    let wounds = formation.wounds.iter().filter(|wound| wound.line == line);
    let pool = full_pool(formation, line);
    Pool { left: pool.left - wounds.map(|wound| i64::from(wound.damage)).sum::<i64>(), ..pool }
}

impl Ledger {
    pub(super) fn open(state: &State) -> Self {
        let pools = state.formations.iter().flat_map(|formation| {
            let cells = formation.units.iter().map(|unit| unit.cell);
            let lines = cells.flat_map(|cell| [Line::Row(cell.y), Line::Column(cell.x)]);
            let lines: std::collections::BTreeSet<_> = lines.collect();
            lines.into_iter().map(move |line| stated(formation, line))
        });
        Self(pools.collect())
    }

    fn of(&mut self, formation: FormationId, unit: UnitId) -> impl Iterator<Item = &mut Pool> {
        self.0.iter_mut().filter(move |it| it.formation == formation && it.members.contains(&unit))
    }

    pub(super) fn check(
        &mut self,
        before: &State,
        ordered: &State,
        tick: &Stepped<'_, Tactics>,
        findings: &mut Findings,
    ) {
        let mut units: Vec<Vec<Unit>> =
            before.formations.iter().map(|it| it.units.clone()).collect();
        for event in tick.events {
            match *event {
                Event::Rotated { formation, .. } => {
                    let turned = self.0.iter_mut().filter(|pool| pool.formation == formation);
                    turned.for_each(|pool| pool.is_row = !pool.is_row);
                }
                Event::Hurt { formation, unit, damage, .. } => {
                    self.of(formation, unit).for_each(|pool| pool.left -= i64::from(damage));
                    for hurt in units[formation.index()].iter_mut().filter(|it| it.id == unit) {
                        hurt.health = hurt.health.wrapping_sub(damage);
                    }
                }
                Event::Struck { target, line, damage, .. } => {
                    let Pool { members, is_row, .. } = full_pool(&ordered[target], line);
                    let Some(&member) = members.first() else { continue };
                    let struck = self.of(target, member).filter(|pool| pool.is_row == is_row);
                    struck.for_each(|pool| pool.left -= i64::from(damage));
                }
                Event::Fell { formation, unit, line } => {
                    let survivors = &mut units[formation.index()];
                    if !self.fell(formation, unit, line, survivors, findings) {
                        let message = format!("lost unit {} with defence to spare", unit.0);
                        findings.broken(POOLS, [row(formation)], message);
                    }
                }
                _ => {}
            }
        }
        self.0.retain(|pool| !pool.members.is_empty());
        self.compare(&tick.game.state, findings);
    }

    /// Books a loss, and says whether it was due.
    fn fell(
        &mut self,
        formation: FormationId,
        unit: UnitId,
        line: Option<Line>,
        units: &mut Vec<Unit>,
        findings: &mut Findings,
    ) -> bool {
        let Some(index) = units.iter().position(|it| it.id == unit) else { return false };
        let health = units.remove(index).health;
        let mut due = line.is_none() && health == 0;
        for pool in self.of(formation, unit) {
            pool.members.retain(|&member| member != unit);
            if line.is_some_and(|line| matches!(line, Line::Row(_)) == pool.is_row) {
                due = pool.left <= 0;
                if pool.left < 0 && !pool.members.is_empty() {
                    findings.reached("damage carried over");
                }
                let rest = units.iter().filter(|it| pool.members.contains(&it.id));
                pool.left += rest.map(|it| i64::from(it.health)).sum::<i64>();
            } else {
                let stood = pool.left > 0;
                pool.left -= i64::from(health);
                if stood && pool.left <= 0 && !pool.members.is_empty() {
                    findings.reached("corner cascade");
                }
            }
        }
        due
    }

    fn compare(&self, state: &State, findings: &mut Findings) {
        for pool in &self.0 {
            let formation = &state[pool.formation];
            let first = formation.units.iter().find(|unit| unit.id == pool.members[0]);
            let found = first.map(|Unit { cell, .. }| {
                stated(
                    formation,
                    if pool.is_row { Line::Row(cell.y) } else { Line::Column(cell.x) },
                )
            });
            let (left, settled) = (pool.left, pool.left > 0 || state.choice.is_some());
            if !settled || found.is_none_or(|it| it.left != left || it.members != pool.members) {
                let message = format!("the line of {:?} should have {left} defence", pool.members);
                findings.broken(POOLS, [row(formation.id)], message);
            }
        }
    }
}
