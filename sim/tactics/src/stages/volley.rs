//! Ranged fire. Each unit picks a cell of its own, and all shoot at once.

use super::orders::Attack;
use crate::{Bounds, Cell, Damage, Direction, Event, Flight, FormationId, SideId, Tactics, Unit};

pub(crate) fn run(game: &mut Tactics, attack: Option<Attack>, events: &mut Vec<Event>) {
    let Some(attack @ Attack { formation, target, .. }) = attack else { return };
    let side = game.setup.side(formation);
    for unit in game.state[formation].units.clone() {
        let kind = game.setup.kind(formation, unit.id);
        let Some(missile) = kind.missile else { continue };
        let cells = reachable(game, attack, &unit);
        for _ in 0..=kind.extra_attacks {
            let Some(&at) = game.state.rng.pick(&cells) else { break };
            let landed = game.state.rng.below(100) < missile.hit_percent.into();
            events.push(Event::Shot { formation, unit: unit.id, target, at, landed });
            if !landed {
                continue;
            }
            hurt(game, side, at, missile.damage, false, events);
            for direction in Direction::ALL {
                hurt(game, side, at.step(direction), missile.splash, true, events);
            }
        }
    }
}

/// The cells of the target's rectangle, gaps included, at which `unit` can aim.
pub(crate) fn reachable(game: &Tactics, attack: Attack, unit: &Unit) -> Vec<Cell> {
    let missile = game.setup.kind(attack.formation, unit.id).missile;
    let (Some(missile), Some(bounds)) = (missile, game.state[attack.target].bounds()) else {
        return Vec::new();
    };
    let range = missile.range + game.state[attack.formation].buff(&game.setup, unit).range;
    let (from, range) = (unit.cell, i32::from(range));
    let Bounds { min, max } = bounds;
    let rows = min.y.max(from.y - range)..=max.y.min(from.y + range);
    let columns = min.x.max(from.x - range)..=max.x.min(from.x + range);
    let cells = rows.flat_map(|y| columns.clone().map(move |x| Cell { x, y }));
    let mut cells: Vec<_> = cells.filter(|&cell| from.distance(cell) <= range).collect();
    if missile.flight == Flight::Direct {
        let others = game.standing().filter(|other| other.id != attack.formation);
        let bodies = others.flat_map(|other| &other.units).map(|body| body.cell);
        let near: Vec<_> = bodies.filter(|&body| from.distance(body) < range).collect();
        cells.retain(|&to| bounds.is_edge(to) && !near.iter().any(|it| it.is_between(from, to)));
    }
    cells
}

/// Hurts the unit at `cell`, if it is an enemy of `side`.
fn hurt(
    game: &mut Tactics,
    side: SideId,
    cell: Cell,
    attack: Damage,
    splash: bool,
    events: &mut Vec<Event>,
) {
    if attack == Damage::NONE {
        return;
    }
    let Some((formation, index)) = enemy_at(game, side, cell) else { return };
    let unit = game.state[formation].units[index];
    let kind = game.setup.kind(formation, unit.id);
    let cancel = kind.cancel.plus(game.state[formation].buff(&game.setup, &unit).cancel);
    let damage = attack.against(cancel, kind.weakness).min(unit.health);
    game.state[formation].units[index].health -= damage;
    events.push(Event::Hurt { formation, unit: unit.id, damage, splash });
}

fn enemy_at(game: &Tactics, side: SideId, cell: Cell) -> Option<(FormationId, usize)> {
    let mut enemies = game.standing().filter(|other| game.setup.side(other.id) != side);
    enemies.find_map(|enemy| Some((enemy.id, enemy.units.iter().position(|it| it.cell == cell)?)))
}
