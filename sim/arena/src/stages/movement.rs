//! Walking, dodging and being thrown. Sensors then follow their instigators.

use reenact_math::{Ratio, Segment, Ticks, Vec2};

use crate::{Action, Arena, Fighter, FighterId, Layer, Move};

pub(crate) fn run(game: &mut Arena) {
    for who in game.ids() {
        if game.state[who].is_alive() {
            let offset = thrown(&mut game.state[who]).unwrap_or_else(|| stride(game, who));
            shove(game, who, offset);
        }
    }
    for attack in &mut game.state.attacks {
        let instigator = &game.state.fighters[attack.cause.instigator.index()];
        attack.at = sensor_place(instigator, game.setup.figures(attack.cause.r#move));
    }
}

pub(super) fn sensor_place(instigator: &Fighter, figures: &Move) -> Vec2 {
    instigator.at + instigator.facing.vector(figures.reach_mm)
}

fn thrown(fighter: &mut Fighter) -> Option<Vec2> {
    let mut knockback = fighter.knockback.take()?;
    let step = knockback.offset.scaled(1, knockback.left.0.into());
    knockback.offset -= step;
    knockback.left -= Ticks(1);
    fighter.knockback = Some(knockback).filter(|it| !it.left.is_zero());
    Some(step)
}

fn stride(game: &mut Arena, who: FighterId) -> Vec2 {
    let (fighter, speed) = (&game.state[who], game.setup.kind(who).speed_mm);
    let (walk, action) = (fighter.walk, fighter.action);
    let pace = match action {
        Action::Idle => Ratio::ONE,
        Action::Charging { .. } | Action::Blocking(_) => Ratio(500),
        Action::Swinging(_) => Ratio(250),
        Action::Dodging(_) => return fighter.facing.vector(speed * 2),
        Action::Reeling(_) => return Vec2::ZERO,
    };
    let turns = action == Action::Idle && walk.amount > Ratio::ZERO && !game.is_ai(who);
    game.state[who].facing = match fighter.lock {
        Some(target) if !matches!(action, Action::Swinging(_)) => game.bearing(who, target),
        _ if turns => walk.toward,
        _ => fighter.facing,
    };
    walk.toward.vector(speed * pace * walk.amount)
}

/// Moves a body by `offset`, or along the wall that is in the way.
pub(super) fn shove(game: &mut Arena, who: FighterId, offset: Vec2) {
    if offset == Vec2::ZERO {
        return;
    }
    let (from, radius) = (game.state[who].at, game.setup.kind(who).radius_mm);
    let goal = (from + offset).clamped(Vec2::ZERO, game.setup.size);
    let ways = [goal, Vec2::new(goal.x, from.y), Vec2::new(from.x, goal.y)];
    let open = |&to: &Vec2| {
        to != from
            && !game.space.is_walled(&game.setup, Layer::Character, Segment::new(from, to), radius)
    };
    if let Some(to) = ways.into_iter().find(open) {
        game.space.place(&mut game.state[who], to);
    }
}
