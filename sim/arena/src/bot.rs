//! A player for scenarios. It reads the game and gives commands, with random numbers of its own.

use reenact_math::{Angle, Length, Ratio, Rng, Segment, Ticks, Vec2};
use serde::Deserialize;

use crate::content::MAX_RANGE;
use crate::space::{has_room, next_waypoint};
use crate::{Action, Arena, Fighter, Input, Stick, targeting};

const STRIKING_RANGE: Length = Length(2000);
const DANGER_RANGE: Length = Length(3000);
/// The share of ticks in which a bot that is walking round a wall looks for its way again.
const RETHINK: Ratio = Ratio(200);

/// How a fighter that takes commands plays by itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Bot {
    /// It gives no commands.
    #[default]
    None,
    /// It locks on, closes in round any walls, and mixes combos, charges, abilities, blocks and dodges.
    Brawler,
}

impl Bot {
    pub(crate) fn play(self, game: &Arena, own: &Fighter, rng: &mut Rng) -> Vec<Input> {
        if self == Self::None || !own.is_alive() {
            return Vec::new();
        }
        let foes = |range| targeting::foes(game, own.id, range);
        let within =
            |range| foes(range).min_by_key(|it| ((it.at - own.at).length_squared(), it.id));
        let ranges = [STRIKING_RANGE, STRIKING_RANGE * 4, MAX_RANGE];
        let Some(nearest) = ranges.into_iter().find_map(within) else { return Vec::new() };
        let close = own.at.is_within(STRIKING_RANGE, nearest.at);
        let mut inputs = Vec::from_iter(steer(game, own, nearest, close, rng).map(Input::Walk));
        let lockable = own.at.is_within(game.setup.tuning().lock_range_mm, nearest.at);
        match own.lock {
            None if targeting::acquire(game, own.id, false).is_some() => {
                inputs.push(Input::ToggleLock)
            }
            Some(lock) if lock != nearest.id && lockable && rng.chance(Ratio(200)) => {
                inputs.push(Input::CycleTarget);
            }
            _ => {}
        }
        let threatened = foes(DANGER_RANGE).any(|foe| {
            let Action::Swinging(swing) = foe.action else { return false };
            let left = game.setup.figures(swing.r#move).windup_ticks.saturating_sub(swing.elapsed);
            (1..10).contains(&left.0)
        });
        inputs.extend(button(game, own, close, threatened, rng));
        inputs
    }
}

/// The new position of the stick, if it is to move.
fn steer(game: &Arena, own: &Fighter, foe: &Fighter, close: bool, rng: &mut Rng) -> Option<Stick> {
    let radius = game.setup.kind(own.id).radius_mm;
    let wall_to = |to| game.space.wall_on(&game.setup, Segment::new(own.at, to), radius);
    let (mut way, mut tolerance) = (game.bearing(own.id, foe.id), Angle::degrees(10));
    if !close && wall_to(foe.at).is_some() {
        if own.walk.amount == Ratio::ONE && !rng.chance(RETHINK) {
            return None;
        }
        // A smaller foe may stand where the bot has no room.
        let sides = [(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)];
        let spots = sides.map(|(x, y)| foe.at + Vec2::new(radius * x, radius * y));
        let spot = spots.into_iter().find(|&at| has_room(game, at, radius));
        if let Some(next) = spot.and_then(|spot| next_waypoint(game, own.at, spot, radius)) {
            (way, tolerance) = (Angle::of(next - own.at), Angle::degrees(1));
        }
    }
    let amount = if close { Ratio::ZERO } else { Ratio::ONE };
    // As a hand would, it moves the stick only when it is well off.
    let is_off = own.walk.amount != amount || !close && own.walk.toward.between(way) > tolerance;
    is_off.then_some(Stick { right: amount.0 as i16, up: 0, camera: way })
}

fn button(
    game: &Arena,
    own: &Fighter,
    close: bool,
    threatened: bool,
    rng: &mut Rng,
) -> Option<Input> {
    match own.action {
        Action::Idle if threatened => {
            let blocks = game.guard(own.id).is_some() && rng.chance(Ratio(600));
            Some(if blocks { Input::Block(true) } else { Input::Dodge })
        }
        Action::Idle => {
            let ability = rng.below(game.moves_of(own.id).abilities.len() as u32) as u8;
            match rng.below(if close { 30 } else { 200 }) {
                0 => Some(Input::Ability(ability)),
                1 if close => Some(Input::Charge),
                2..8 if close => Some(Input::Attack),
                _ => None,
            }
        }
        Action::Blocking(_) if !threatened => Some(Input::Block(false)),
        Action::Charging { held, .. } if held > Ticks(20 + rng.below(200)) => Some(Input::Release),
        Action::Swinging(swing) if close && !threatened && swing.buffered.is_none() => {
            let [opens, _] = game.setup.figures(swing.r#move).input_window?;
            (swing.elapsed == opens).then_some(Input::Attack)
        }
        _ => None,
    }
}
