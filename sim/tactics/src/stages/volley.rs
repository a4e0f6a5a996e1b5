//! Ranged fire. Each unit picks a cell of its own, and all shoot at once.

use super::orders::Attack;
use crate::{Bounds, Cell, Damage, Direction, Event, Flight, FormationId, SideId, Tactics, Unit};

pub(crate) fn run(game: &mut Tactics, attack: Option<Attack>, events: &mut Vec<Event>) {
    let Some(attack @ Attack { formation, target, .. }) = attack else { return };
    let side = game.setup.side(formation);
    let Some(field) = FieldOfFire::new(game, attack) else { return };
    for unit in game.state[formation].units.clone() {
        let kind = game.setup.kind(formation, unit.id);
        let Some(missile) = kind.missile else { continue };
        let cells = field.reachable(game, &unit);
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

/// No unit of a formation shoots farther than this, with any buff.
pub(crate) fn longest_range(game: &Tactics, id: FormationId) -> Option<i32> {
    let kinds = game.state[id].units.iter().map(|unit| game.setup.kind(id, unit.id));
    let buffs = kinds.clone().map(|kind| kind.to_formation.range.max(kind.to_neighbours.range));
    let missiles = kinds.filter_map(|kind| kind.missile).map(|missile| missile.range);
    Some(i32::from(missiles.max()?) + i32::from(buffs.max()?))
}

/// Whether any unit has a cell to aim at.
pub(crate) fn is_in_range(game: &Tactics, attack: Attack) -> bool {
    let mut units = game.state[attack.formation].units.iter();
    FieldOfFire::new(game, attack)
        .is_some_and(|field| units.any(|unit| !field.reachable(game, unit).is_empty()))
}

/// What all units of one volley share.
struct FieldOfFire {
    formation: FormationId,
    target: Bounds,
    longest_range: i32,
    /// The units of other formations that could be in a line of fire.
    bodies: Vec<Cell>,
}

impl FieldOfFire {
    fn new(game: &Tactics, Attack { formation, target, .. }: Attack) -> Option<Self> {
        let (ours, target) = (game.bounds(formation)?, game.bounds(target)?);
        let longest_range = longest_range(game, formation).filter(|&it| ours.gap(target) <= it)?;
        let between = Bounds::around([ours.min, ours.max, target.min, target.max])?;
        let is_between =
            |id| id != formation && game.bounds(id).is_some_and(|it| it.overlaps(between));
        let others = game.standing().filter(|other| is_between(other.id));
        let bodies = others.flat_map(|other| &other.units).map(|body| body.cell).collect();
        Some(Self { formation, target, longest_range, bodies })
    }

    /// The cells of the target's rectangle, gaps included, at which `unit` can aim.
    fn reachable(&self, game: &Tactics, unit: &Unit) -> Vec<Cell> {
        let (from, bounds @ Bounds { min, max }) = (unit.cell, self.target);
        let is_near = bounds.gap(Bounds { min: from, max: from }) <= self.longest_range;
        let missile = game.setup.kind(self.formation, unit.id).missile.filter(|_| is_near);
        let Some(missile) = missile else { return Vec::new() };
        let range =
            i32::from(missile.range + game.state[self.formation].buff(&game.setup, unit).range);
        let rows = min.y.max(from.y - range)..=max.y.min(from.y + range);
        let columns = min.x.max(from.x - range)..=max.x.min(from.x + range);
        let cells = rows.flat_map(|y| columns.clone().map(move |x| Cell { x, y }));
        let mut cells: Vec<_> = cells.filter(|&cell| from.distance(cell) <= range).collect();
        if missile.flight == Flight::Direct {
            let is_hidden = |to| self.bodies.iter().any(|it| it.is_between(from, to));
            cells.retain(|&to| bounds.is_edge(to) && !is_hidden(to));
        }
        cells
    }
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
    let covers =
        |id| game.bounds(id).is_some_and(|it| it.overlaps(Bounds { min: cell, max: cell }));
    let mut enemies = game.standing().filter(|it| covers(it.id) && game.setup.side(it.id) != side);
    enemies.find_map(|enemy| Some((enemy.id, enemy.units.iter().position(|it| it.cell == cell)?)))
}
