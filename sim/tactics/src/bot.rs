//! A player for scenarios. It reads the game and gives commands, with random numbers of its own.

use std::collections::VecDeque;

use reenact_math::Rng;
use serde::Deserialize;

use crate::stages::orders::{Attack, ROTATE_POINTS, check_attack};
use crate::stages::volley::longest_range;
use crate::{
    Action, Bounds, Cell, Command, Damage, Direction, Formation, FormationId, SideId, Spin, Tactics,
};

/// How a side plays by itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Bot {
    /// It gives no orders.
    #[default]
    None,
    /// It attacks what it can reach from where it stands.
    Hold,
    /// It also marches on the nearest enemy.
    Attack,
}

impl Bot {
    /// One command a tick, so that each is chosen on the position that it will meet.
    pub(crate) fn play(self, game: &Tactics, side: SideId, rng: &mut Rng) -> Option<Command> {
        let state = &game.state;
        let action = match state.choice {
            _ if self == Self::None => return None,
            Some(choice) if game.setup.side(choice.formation) == side => {
                let weakest = state[choice.formation].on(choice.line).min_by_key(|it| it.health);
                Action::Choose { unit: weakest?.id }
            }
            None if state.active == side => {
                let mine = game.standing().filter(|it| game.setup.side(it.id) == side);
                let mut ready = mine.filter(|formation| !formation.attacked);
                ready.find_map(|it| self.activate(game, it, rng)).unwrap_or(Action::EndTurn)
            }
            _ => return None,
        };
        Some(Command { side, action })
    }

    fn activate(self, game: &Tactics, ours: &Formation, rng: &mut Rng) -> Option<Action> {
        let formation = ours.id;
        let bounds = game.bounds(formation)?;
        let attack = |is_melee| {
            let range = if is_melee { 1 } else { longest_range(game, formation)? };
            let is_near =
                |&id: &FormationId| game.bounds(id).is_some_and(|it| it.gap(bounds) <= range);
            let mut targets = game.standing().map(|other| other.id).filter(is_near);
            targets
                .find(|&target| check_attack(game, Attack { formation, target, is_melee }).is_ok())
        };
        let melee = attack(true).map(|target| Action::Melee { formation, target });
        let shoot = || attack(false).map(|target| Action::Shoot { formation, target });
        let armed = |unit: &crate::Unit| game.setup.kind(formation, unit.id).attack != Damage::NONE;
        let volley = || if ours.units.iter().any(armed) { None } else { shoot() };
        let marches = self == Self::Attack && ours.points > 0;
        melee.or_else(volley).or_else(|| marches.then(|| march(game, ours, rng))?).or_else(shoot)
    }
}

/// What a march knows of a place.
#[derive(Clone, Copy)]
enum Ground {
    Open,
    BesideEnemy,
    Tried,
}

/// The first step of a shortest way to touch an enemy; failing that, a turn that has room.
fn march(game: &Tactics, ours: &Formation, rng: &mut Rng) -> Option<Action> {
    let (formation, bounds) = (ours.id, ours.bounds()?);
    let others = game.standing().filter(|other| other.id != formation);
    let walls: Vec<_> = others.filter_map(|it| Some((it, game.bounds(it.id)?))).collect();
    let is_free =
        |place| game.setup.is_on_map(place) && !walls.iter().any(|it| it.1.overlaps(place));

    let mut directions = Direction::ALL;
    directions.rotate_left(rng.below(4) as usize);
    // By where the south-west cell is. Places that overlap another formation count as tried.
    let (width, size) =
        (game.setup.width, (bounds.max.x - bounds.min.x, bounds.max.y - bounds.min.y));
    let index = |cell: Cell| (cell.y * width + cell.x) as usize;
    let mut ground = vec![Ground::Open; (width * game.setup.height) as usize];
    let is_enemy = |other: &Formation| game.setup.side(other.id) != game.setup.side(formation);
    let enemies: Vec<_> = walls.iter().filter(|it| is_enemy(it.0)).collect();
    for (margin, kind) in [(1, Ground::BesideEnemy), (0, Ground::Tried)] {
        for (_, wall) in walls.iter().filter(|it| margin == 0 || is_enemy(it.0)) {
            let first = (wall.min.x - size.0 - margin).max(0);
            let last = (wall.max.x + margin).min(width - 1);
            for y in (wall.min.y - size.1 - margin).max(0)
                ..game.setup.height.min(wall.max.y + margin + 1)
            {
                ground[index(Cell { x: first, y })..=index(Cell { x: last, y })].fill(kind);
            }
        }
    }
    ground[index(bounds.min)] = Ground::Tried;
    let mut frontier = VecDeque::from([(bounds.min, None)]);
    while let Some((from, first_step)) = frontier.pop_front() {
        for direction in directions {
            let min = from.step(direction);
            let place = Bounds { min, max: Cell { x: min.x + size.0, y: min.y + size.1 } };
            if !game.setup.is_on_map(place) {
                continue;
            }
            let shift =
                |it: Cell| Cell { x: it.x + min.x - bounds.min.x, y: it.y + min.y - bounds.min.y };
            let touches = |(enemy, wall): &&(&Formation, Bounds)| {
                let is_beside =
                    |cell: Cell| enemy.units.iter().any(|it| it.cell.distance(cell) == 1);
                let mut cells = ours.units.iter().map(|unit| shift(unit.cell));
                wall.gap(place) == 1
                    && cells.any(|it| wall.gap(Bounds { min: it, max: it }) == 1 && is_beside(it))
            };
            let direction = first_step.unwrap_or(direction);
            match std::mem::replace(&mut ground[index(min)], Ground::Tried) {
                Ground::Tried => {}
                Ground::BesideEnemy if enemies.iter().any(touches) => {
                    return Some(Action::Move { formation, direction });
                }
                _ => frontier.push_back((min, Some(direction))),
            }
        }
    }
    let spin = *rng.pick(&[Spin::Clockwise, Spin::Anticlockwise])?;
    let fits = ours.points >= ROTATE_POINTS && is_free(bounds.moved(|it| bounds.spun(spin, it)));
    fits.then_some(Action::Rotate { formation, spin })
}
