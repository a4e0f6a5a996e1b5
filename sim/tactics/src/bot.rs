//! A player for scenarios. It reads the game and gives commands, with random numbers of its own.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use reenact_math::Rng;
use serde::Deserialize;

use crate::stages::orders::{Attack, ROTATE_POINTS, check_attack};
use crate::{Action, Cell, Command, Damage, Direction, Formation, SideId, Spin, Tactics};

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
        let attack = |is_melee| {
            let mut targets = game.standing().map(|other| other.id);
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

/// The first step of a shortest way to touch an enemy; failing that, a turn that has room.
fn march(game: &Tactics, ours: &Formation, rng: &mut Rng) -> Option<Action> {
    let (formation, bounds) = (ours.id, ours.bounds()?);
    let others = game.standing().filter(|other| other.id != formation);
    let walls: Vec<_> = others.clone().filter_map(Formation::bounds).collect();
    let is_free = |place| game.setup.is_on_map(place) && !walls.iter().any(|it| it.overlaps(place));
    let enemies = others.filter(|other| game.setup.side(other.id) != game.setup.side(formation));
    let held = enemies.flat_map(|enemy| &enemy.units).map(|unit| unit.cell);
    let beside: BTreeSet<Cell> = held.flat_map(|it| Direction::ALL.map(|to| it.step(to))).collect();

    let mut directions = Direction::ALL;
    directions.rotate_left(rng.below(4) as usize);
    let home = Cell { x: 0, y: 0 };
    let (mut first_steps, mut frontier) = (BTreeMap::from([(home, None)]), VecDeque::from([home]));
    while let Some(from) = frontier.pop_front() {
        for direction in directions {
            let offset = from.step(direction);
            let shift = |cell: Cell| Cell { x: cell.x + offset.x, y: cell.y + offset.y };
            let place = bounds.moved(shift);
            if first_steps.contains_key(&offset) || !is_free(place) {
                continue;
            }
            let direction = first_steps[&from].unwrap_or(direction);
            let close = walls.iter().any(|wall| wall.gap(place) == 1);
            if close && ours.units.iter().any(|unit| beside.contains(&shift(unit.cell))) {
                return Some(Action::Move { formation, direction });
            }
            first_steps.insert(offset, Some(direction));
            frontier.push_back(offset);
        }
    }
    let spin = *rng.pick(&[Spin::Clockwise, Spin::Anticlockwise])?;
    let fits = ours.points >= ROTATE_POINTS && is_free(bounds.moved(|it| bounds.spun(spin, it)));
    fits.then_some(Action::Rotate { formation, spin })
}
