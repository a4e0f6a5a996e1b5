//! Whom an attack turns to, and whom a lock takes.

use reenact_math::{Angle, Length, Ratio, Segment, Vec2};

use crate::{Aim, Arena, Faction, Fighter, FighterId};

/// The living of the other side within `range`.
pub(crate) fn foes(
    game: &Arena,
    who: FighterId,
    range: Length,
) -> impl Iterator<Item = &Fighter> + Clone {
    let (own, at) = (game.setup.faction(who), game.state[who].at);
    game.living_in(game.space.fighters_near(Segment::new(at, at), range)).filter(move |other| {
        let theirs = game.setup.faction(other.id);
        let opposed = own != theirs && own != Faction::Neutral && theirs != Faction::Neutral;
        opposed && at.is_within(range, other.at)
    })
}

/// The best foe in a cone. Being in line with the aim counts for more than being near.
fn in_direction(
    game: &Arena,
    who: FighterId,
    direction: Angle,
    range: Length,
    half_angle_degrees: u8,
) -> Option<FighterId> {
    let at = game.state[who].at;
    let penalty = i64::from(game.setup.tuning().angle_penalty_permille.0);
    let quarter = i64::from(Angle::QUARTER.signed_tenths());
    let scores = foes(game, who, range).filter_map(|foe| {
        let off = direction.between(Angle::of(foe.at - at));
        let weight = i64::from(Ratio::ONE.0) * quarter + penalty * i64::from(off.signed_tenths());
        let score = i64::from(at.distance(foe.at).0) * weight;
        (off <= Angle::degrees(half_angle_degrees.into())).then_some((score, foe.id))
    });
    scores.min().map(|(_, id)| id)
}

/// The direction of an attack made with `aim`, and its target.
pub(crate) fn resolve(game: &Arena, who: FighterId, aim: Aim) -> (Angle, Option<FighterId>) {
    let (fighter, tuning) = (&game.state[who], game.setup.tuning());
    let direction = match aim.intent(fighter.at, tuning) {
        Some((direction, distance)) if distance >= tuning.free_aim_mm => return (direction, None),
        Some((direction, _)) => direction,
        None => fighter.facing,
    };
    let target = fighter.lock.or_else(|| {
        in_direction(game, who, direction, tuning.soft_range_mm, tuning.soft_half_angle_degrees)
    });
    (target.map_or(direction, |target| game.bearing(who, target)), target)
}

/// Whom a new lock takes. With `anywhere`, a stick looks all round if its cone is empty.
pub(crate) fn acquire(game: &Arena, who: FighterId, anywhere: bool) -> Option<FighterId> {
    let (fighter, tuning) = (&game.state[who], game.setup.tuning());
    let tilt = match fighter.aim {
        Aim::Cursor(point) => return nearest_to(game, who, point),
        Aim::Stick(tilt) => tilt,
    };
    let direction = if tilt.is_deflected(tuning) { tilt.toward } else { fighter.facing };
    let search = |half_angle| in_direction(game, who, direction, tuning.lock_range_mm, half_angle);
    search(tuning.lock_half_angle_degrees).or_else(|| search(180).filter(|_| anywhere))
}

/// The foe in lock range that is nearest to `point`.
pub(crate) fn nearest_to(game: &Arena, who: FighterId, point: Vec2) -> Option<FighterId> {
    let foes = foes(game, who, game.setup.tuning().lock_range_mm);
    foes.map(|foe| ((foe.at - point).length_squared(), foe.id)).min().map(|(_, id)| id)
}

/// The next foe anticlockwise from `current`. Ids order those on one bearing, so that cycling
/// comes to every one.
pub(crate) fn next(game: &Arena, who: FighterId, current: FighterId) -> Option<FighterId> {
    let key = |id| (game.bearing(who, id), id);
    let keys = foes(game, who, game.setup.tuning().lock_range_mm).map(|foe| key(foe.id));
    let others = keys.filter(|other| other.1 != current);
    others.min_by_key(|&other| (other < key(current), other)).map(|(_, id)| id)
}
