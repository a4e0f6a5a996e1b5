//! What an idle enemy does: block, attack if it has a token, or make for its place on the ring.

use reenact_math::{Angle, Length, Ratio, Ticks};

use super::{actions, engagement};
use crate::{Action, Arena, Claim, Event, FighterId, Tilt};

const BLOCK_RANGE: Length = Length(3000);
const BLOCK: Ticks = Ticks(30);
/// How far ahead along the ring it looks when it strafes.
const STRAFE_DEGREES: i32 = 30;

pub(crate) fn run(game: &mut Arena, events: &mut Vec<Event>) {
    let rings = engagement::count_claims(game, |_| true);
    for who in game.ids() {
        if !game.is_ai(who) {
            continue;
        }
        let fighter = &mut game.state[who];
        fighter.walk = Tilt::default();
        let ready = fighter.is_alive() && fighter.action == Action::Idle;
        let Some(claim) = fighter.claim.filter(|_| ready) else { continue };
        game.state[who].facing = game.bearing(who, claim.target);
        if blocks(game, who, claim.target) {
            game.state[who].action = Action::Blocking(Some(BLOCK));
            events.push(Event::GuardChanged { who, raised: true });
        } else if !(claim.token && attacks(game, who, claim.target, events)) {
            game.state[who].walk = steer(game, who, claim, rings[claim.target.index()] == 1);
        }
    }
}

fn blocks(game: &mut Arena, who: FighterId, target: FighterId) -> bool {
    let (fighter, foe) = (&game.state[who], &game.state[target]);
    let begun = matches!(foe.action, Action::Swinging(swing) if swing.elapsed.is_zero());
    let able = game.guard(who).is_some_and(|guard| guard.cost <= fighter.stamina);
    let threatened = begun && able && fighter.at.is_within(BLOCK_RANGE, foe.at);
    threatened && game.state.rng.chance(game.setup.kind(who).block_permille)
}

fn attacks(game: &mut Arena, who: FighterId, target: FighterId, events: &mut Vec<Event>) -> bool {
    let (from, to) = (game.state[who].at, game.state[target].at);
    let mut moves = game.moves_of(who).abilities.clone();
    moves.retain(|&it| from.is_within(game.setup.figures(it).range_mm, to));
    let choice = if moves.is_empty() { None } else { game.state.rng.pick(&moves) };
    choice.inspect(|&&it| actions::begin_at(game, who, it, target, events)).is_some()
}

fn steer(game: &Arena, who: FighterId, claim: Claim, alone: bool) -> Tilt {
    let (kind, tuning) = (game.setup.kind(who), game.setup.tuning());
    let (now, slot) = (game.bearing(claim.target, who), engagement::bearing(tuning, claim.slot));
    // Within half a slot it stops strafing, so as not to fight the push of its neighbours.
    let placed = now.between(slot) <= Angle::tenths(1800 / i32::from(tuning.slots));
    let pull = if placed || alone { 0 } else { STRAFE_DEGREES / (1 + i32::from(claim.shared)) };
    let radius = if claim.token { kind.orbit_mm } else { kind.waiting_mm };
    let place = now.turned_toward(slot, Angle::degrees(pull)).vector(radius);
    let way = game.state[claim.target].at + place - game.state[who].at;
    let step = kind.speed_mm.max(Length(1));
    Tilt {
        toward: Angle::of(way),
        amount: Ratio::new(way.length().min(step).0.into(), step.0.into()),
    }
}
