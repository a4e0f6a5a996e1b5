//! The ring of slots around each target, and the budget of attacks on it.
//!
//! Slots are bearings of the world. Only the cost of a new claim reads the target's facing, so a
//! pack does not circle when its target spins.

use std::cmp::Reverse;

use reenact_math::{Angle, Ratio, Ticks};

use crate::{Action, Arena, Claim, Event, Faction, Fighter, FighterId, Preference, Tuning};

/// An enemy that has not used its token by then cannot reach, and lets another try.
const TOKEN_PATIENCE: Ticks = Ticks(300);

pub(crate) fn run(game: &mut Arena, events: &mut Vec<Event>) {
    for who in game.ids() {
        review(game, who, events);
    }
    // Those who share a slot get a free one before any newcomer does.
    let mut owners = count_claims(game, |claim| !claim.shared);
    for who in game.ids() {
        if let Some(claim) = game.state[who].claim.filter(|claim| claim.shared)
            && owners[claim.target.index()] < game.setup.tuning().slots.into()
            && let (slot, false) = best_slot(game, who, claim.target)
        {
            take(game, who, Claim { slot, shared: false, ..claim }, events);
            owners[claim.target.index()] += 1;
        }
    }
    for who in game.ids() {
        if let Some(target) = new_target(game, who) {
            let (slot, shared) = best_slot(game, who, target);
            take(
                game,
                who,
                Claim { target, slot, shared, token: false, waited: Ticks::ZERO },
                events,
            );
        }
    }
    hand_out_tokens(game, events);
}

pub(super) fn bearing(tuning: &Tuning, slot: u8) -> Angle {
    Angle::tenths(3600 * i32::from(slot) / i32::from(tuning.slots))
}

/// For each fighter, how many of the claims on it `count`.
pub(super) fn count_claims(game: &Arena, counts: impl Fn(&Claim) -> bool) -> Vec<u16> {
    let mut tally = vec![0; game.fighters().len()];
    let claims = game.fighters().iter().filter_map(|it| it.claim).filter(counts);
    claims.for_each(|claim| tally[claim.target.index()] += 1);
    tally
}

/// Gives up a claim that has lost its point, and a token that has been used.
fn review(game: &mut Arena, who: FighterId, events: &mut Vec<Event>) {
    let Some(target) = game.state[who].claim.map(|claim| claim.target) else { return };
    let worthwhile = game.state[target].is_alive()
        && game.space.sight.views[who.index()].nearby.has(target.index());
    let fighter = &mut game.state[who];
    let stays = worthwhile && fighter.is_alive();
    let Some(claim) = fighter.claim.as_mut().filter(|_| stays) else {
        fighter.claim = None;
        return events.push(Event::SlotReleased { who });
    };
    claim.waited = claim.waited.saturating_add(Ticks(1));
    let done = !fighter.cooldown.is_zero() || claim.waited > TOKEN_PATIENCE;
    if claim.token && done && !matches!(fighter.action, Action::Swinging(_)) {
        (claim.token, claim.waited) = (false, Ticks::ZERO);
        events.push(Event::TokenChanged { who, held: false });
    }
}

fn new_target(game: &Arena, who: FighterId) -> Option<FighterId> {
    let fighter = &game.state[who];
    if !game.is_ai(who) || !fighter.is_alive() || fighter.claim.is_some() {
        return None;
    }
    let seen = fighter.nearby.iter().map(|&other| &game.state[other]);
    let players = seen.filter(|it| it.is_alive() && game.setup.faction(it.id) == Faction::Players);
    players.map(|it| ((it.at - fighter.at).length_squared(), it.id)).min().map(|(_, id)| id)
}

fn take(game: &mut Arena, who: FighterId, claim: Claim, events: &mut Vec<Event>) {
    game.state[who].claim = Some(claim);
    let Claim { target, slot, shared, .. } = claim;
    events.push(Event::SlotClaimed { who, target, slot, shared });
}

/// The cheapest free slot or else the cheapest of the least shared, and whether it is shared.
fn best_slot(game: &Arena, who: FighterId, target: FighterId) -> (u8, bool) {
    let tuning = game.setup.tuning();
    let claims = game.fighters().iter().filter_map(|it| it.claim);
    let claims: Vec<Claim> = claims.filter(|claim| claim.target == target).collect();
    let owned = || claims.iter().filter(|claim| !claim.shared);
    let tenths = |angle: Angle| i64::from(angle.signed_tenths());
    let ranks = (0..tuning.slots).map(|slot| {
        let place = bearing(tuning, slot);
        let is_owned = owned().any(|claim| claim.slot == slot);
        let crowd = if is_owned { claims.iter().filter(|it| it.slot == slot).count() } else { 0 };
        let travel = tenths(place.between(game.bearing(target, who)));
        let off_front = place.between(game.state[target].facing);
        let disliked = tenths(match game.setup.kind(who).preference {
            Preference::Any => Angle::ZERO,
            Preference::Front => off_front,
            Preference::Flank => off_front.between(Angle::QUARTER),
            Preference::Rear => off_front.between(Angle::HALF),
        });
        let gap = owned().map(|claim| place.between(bearing(tuning, claim.slot))).min();
        let huddle = tenths(Angle::HALF - gap.unwrap_or(Angle::HALF));
        let own = tuning.travel_permille.of(travel) + tuning.preference_permille.of(disliked);
        let bias = tuning.surround_permille;
        (crowd, (Ratio::ONE - bias).of(own) + bias.of(huddle), own, slot)
    });
    let (crowd, .., slot) = ranks.min().expect("a ring has a slot");
    (slot, crowd > 0)
}

/// Whoever has waited longest goes first.
fn hand_out_tokens(game: &mut Arena, events: &mut Vec<Event>) {
    let (mut out, budget) = (count_claims(game, |it| it.token), game.setup.tuning().attack_budget);
    let place = |it: &Fighter| {
        let claim = it.claim.filter(|claim| !claim.token && it.cooldown.is_zero());
        let claim = claim.filter(|claim| out[claim.target.index()] < budget.into())?;
        Some((Reverse(claim.waited), it.id, claim.target))
    };
    let mut queue: Vec<_> = game.fighters().iter().filter_map(place).collect();
    queue.sort_unstable();
    for (_, who, target) in queue {
        if out[target.index()] < budget.into()
            && let Some(claim) = &mut game.state[who].claim
        {
            (claim.token, claim.waited) = (true, Ticks::ZERO);
            out[target.index()] += 1;
            events.push(Event::TokenChanged { who, held: true });
        }
    }
}
