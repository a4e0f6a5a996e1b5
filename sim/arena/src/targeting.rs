//! Whom an attack turns to, and whom a lock takes.

use reenact_math::{Angle, Length, Ratio, Segment, Vec2};

use crate::space::Set;
use crate::{Aim, Arena, Faction, Fighter, FighterId};

/// More than [`Angle::of`] can be off by.
const ROUNDING: Angle = Angle::tenths(3);

/// The members of the other side that may be within `range`, dead or alive.
fn other_side_near(game: &Arena, who: FighterId, range: Length) -> Set {
    let at = game.state[who].at;
    let other_side = match game.setup.faction(who) {
        Faction::Players => game.space.members(Faction::Enemies),
        Faction::Enemies => game.space.members(Faction::Players),
        Faction::Neutral => Set::default(),
    };
    other_side & game.space.fighters_near(Segment::new(at, at), range)
}

fn is_alive_within(fighter: &Fighter, range: Length, of: Vec2) -> bool {
    fighter.is_alive() && of.is_within(range, fighter.at)
}

/// The living of the other side within `range`.
pub(crate) fn foes(
    game: &Arena,
    who: FighterId,
    range: Length,
) -> impl Iterator<Item = &Fighter> + Clone {
    let near = other_side_near(game, who, range).map(|index| &game.fighters()[index]);
    near.filter(move |other| is_alive_within(other, range, game.state[who].at))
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
    let (at, range) = (game.state[who].at, game.setup.tuning().lock_range_mm);
    let start = game.bearing(who, current);
    let edge = |bearing: Angle| bearing.vector(Length::metres(100));
    // Only a foe between these two edges can beat the best so far. In a crowd, that spares most
    // of them the working out of a bearing.
    let (first_edge, mut last_edge) = (edge(start - ROUNDING), None);
    let mut best = None;
    other_side_near(game, who, range).for_each(|index| {
        let offset = game.space.centre(index) - at;
        if last_edge.is_some_and(|last| first_edge.cross(offset) < 0 || offset.cross(last) < 0) {
            return;
        }
        let foe = &game.fighters()[index];
        if foe.id != current && is_alive_within(foe, range, at) {
            let turn = Angle::of(offset) - start;
            let is_full_turn = turn == Angle::ZERO && foe.id < current;
            if best.is_none_or(|best| (is_full_turn, turn, foe.id) < best) {
                best = Some((is_full_turn, turn, foe.id));
                let is_narrow = !is_full_turn && turn < Angle::degrees(170);
                last_edge = is_narrow.then(|| edge(start + turn + ROUNDING));
            }
        }
    });
    best.map(|(.., id)| id)
}
