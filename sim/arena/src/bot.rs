//! A player for scenarios. It reads the game and gives commands, with random numbers of its own.

use reenact_math::{Angle, Length, Ratio, Rng, Ticks};
use serde::Deserialize;

use crate::content::MAX_RANGE;
use crate::{Action, Arena, Fighter, Input, Stick, targeting};

const STRIKING_RANGE: Length = Length(2000);
const DANGER_RANGE: Length = Length(3000);

/// How a fighter that takes commands plays by itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Bot {
    /// It gives no commands.
    #[default]
    None,
    /// It locks on, closes in, and mixes combos, charges, abilities, blocks and dodges.
    Brawler,
}

impl Bot {
    pub(crate) fn play(self, game: &Arena, own: &Fighter, rng: &mut Rng) -> Vec<Input> {
        let foes = targeting::foes(game, own.id, MAX_RANGE);
        let nearest = foes.clone().min_by_key(|foe| ((foe.at - own.at).length_squared(), foe.id));
        let Some(nearest) = nearest.filter(|_| self == Self::Brawler && own.is_alive()) else {
            return Vec::new();
        };
        let mut inputs = Vec::new();
        let close = own.at.is_within(STRIKING_RANGE, nearest.at);
        let way = game.bearing(own.id, nearest.id);
        let amount = if close { Ratio::ZERO } else { Ratio::ONE };
        // As a hand would, it moves the stick only when it is well off.
        if own.walk.amount != amount || !close && own.walk.toward.between(way) > Angle::degrees(10)
        {
            inputs.push(Input::Walk(Stick { right: amount.0 as i16, up: 0, camera: way }));
        }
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
        let threatened = foes.into_iter().any(|foe| {
            let Action::Swinging(swing) = foe.action else { return false };
            let left = game.setup.figures(swing.r#move).windup_ticks.saturating_sub(swing.elapsed);
            (1..10).contains(&left.0) && own.at.is_within(DANGER_RANGE, foe.at)
        });
        inputs.extend(button(game, own, close, threatened, rng));
        inputs
    }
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
