//! Who claims which slot of a ring and holds a token, and what an idle enemy does.

use std::cmp::Reverse;

use reenact_math::{Angle, Length, Ratio, Ticks};

use super::Referee;
use crate::{Action, Claim, Event, Faction, FighterId, Preference, Tilt};

const TOKEN_PATIENCE: Ticks = Ticks(300);
const BLOCK_RANGE: Length = Length::metres(3);
const BLOCK: Ticks = Ticks(30);

impl Referee<'_> {
    fn ring(&self, target: FighterId) -> impl Iterator<Item = Claim> + Clone {
        self.due.fighters.iter().filter_map(|it| it.claim).filter(move |it| it.target == target)
    }

    fn slot_bearing(&self, slot: u8) -> Angle {
        Angle::tenths(i32::from(slot) * 3600 / i32::from(self.setup.tuning().slots))
    }

    pub(super) fn share_rings(&mut self) {
        self.everyone().for_each(|who| self.review_claim(who));
        for who in self.everyone() {
            if let Some(claim) = self.due[who].claim.filter(|it| it.shared)
                && let (slot, false) = self.cheapest_slot(who, claim.target)
            {
                self.claim(who, Claim { slot, shared: false, ..claim });
            }
        }
        for who in self.everyone() {
            let fighter = &self.due[who];
            if !self.is_played_by_rules(who) || fighter.health == 0 || fighter.claim.is_some() {
                continue;
            }
            let players = self.living().filter(|it| {
                self.setup.faction(it.id) == Faction::Players && fighter.nearby.contains(&it.id)
            });
            if let Some(target) =
                players.min_by_key(|it| (it.at - fighter.at).length_squared()).map(|it| it.id)
            {
                let (slot, shared) = self.cheapest_slot(who, target);
                self.claim(who, Claim { target, slot, shared, token: false, waited: Ticks::ZERO });
            }
        }
        let rested = self.due.fighters.iter().filter(|it| it.cooldown.0 == 0);
        let mut queue: Vec<_> =
            rested.filter_map(|it| Some((it.id, it.claim.filter(|it| !it.token)?))).collect();
        queue.sort_by_key(|it| Reverse(it.1.waited));
        for (who, claim) in queue {
            if self.ring(claim.target).filter(|it| it.token).count()
                < self.setup.tuning().attack_budget.into()
            {
                self.set_token(who, claim, true);
            }
        }
    }

    /// A claim lasts while both live and the enemy has sight, and a token for one move.
    fn review_claim(&mut self, who: FighterId) {
        let fighter = &self.due[who];
        let Some(mut claim) = fighter.claim else { return };
        if fighter.health == 0
            || self.due[claim.target].health == 0
            || !fighter.nearby.contains(&claim.target)
        {
            self.due[who].claim = None;
            return self.expect(Event::SlotReleased { who });
        }
        claim.waited.0 = claim.waited.0.saturating_add(1);
        let is_spent = fighter.cooldown.0 > 0 || claim.waited > TOKEN_PATIENCE;
        if claim.token && is_spent && !matches!(fighter.action, Action::Swinging(_)) {
            return self.set_token(who, claim, false);
        }
        self.due[who].claim = Some(claim);
    }

    fn set_token(&mut self, who: FighterId, claim: Claim, held: bool) {
        self.due[who].claim = Some(Claim { token: held, waited: Ticks::ZERO, ..claim });
        self.expect(Event::TokenChanged { who, held });
    }

    fn claim(&mut self, who: FighterId, claim: Claim) {
        self.due[who].claim = Some(claim);
        self.expect(Event::SlotClaimed {
            who,
            target: claim.target,
            slot: claim.slot,
            shared: claim.shared,
        });
    }

    /// By the formula under "The ring". Also says whether the slot is another's.
    fn cheapest_slot(&self, who: FighterId, target: FighterId) -> (u8, bool) {
        let (tuning, ring) = (self.setup.tuning(), Vec::from_iter(self.ring(target)));
        let apart = |one: Angle, other| i64::from(u16::from(one.between(other)));
        let costs = (0..tuning.slots).map(|slot| {
            let (place, owned) = (self.slot_bearing(slot), || ring.iter().filter(|it| !it.shared));
            let gap =
                owned().map(|it| apart(place, self.slot_bearing(it.slot))).min().unwrap_or(1800);
            let crowd = owned()
                .find(|it| it.slot == slot)
                .map_or(0, |_| ring.iter().filter(|it| it.slot == slot).count());
            let off_front = apart(place, self.due[target].facing);
            let disliked = match self.setup.kind(who).preference {
                Preference::Any => 0,
                Preference::Front => off_front,
                Preference::Flank => (off_front - 900).abs(),
                Preference::Rear => 1800 - off_front,
            };
            let own = tuning.travel_permille.of(apart(place, self.direction(target, who)))
                + tuning.preference_permille.of(disliked);
            let bias = tuning.surround_permille;
            (crowd, (Ratio::ONE - bias).of(own) + bias.of(1800 - gap), own, slot)
        });
        costs.min().map_or((0, false), |(crowd, .., slot)| (slot, crowd > 0))
    }

    /// An idle enemy faces its target, and blocks, attacks or makes for its slot.
    pub(super) fn play_enemies(&mut self) {
        for who in self.everyone().filter(|&it| self.setup.fighters[it.index()].ai) {
            self.due[who].walk = Tilt::default();
            let (fighter, kind) = (&self.due[who], self.setup.kind(who));
            let Some(claim) =
                fighter.claim.filter(|_| fighter.health > 0 && fighter.action == Action::Idle)
            else {
                continue;
            };
            let (here, foe) = (fighter.at, &self.due[claim.target]);
            let is_threatened = matches!(foe.action, Action::Swinging(it) if it.elapsed.0 == 0)
                && here.is_within(BLOCK_RANGE, foe.at)
                && self.guard_of(who).is_some_and(|it| it.cost <= fighter.stamina);
            let moves = kind.moves.iter().filter(|_| claim.token).map(|it| self.named(it));
            let moves: Vec<_> = moves
                .filter(|&it| here.is_within(self.setup.figures(it).range_mm, foe.at))
                .collect();
            self.due[who].facing = self.direction(who, claim.target);
            if is_threatened && self.due.rng.chance(kind.block_permille) {
                self.findings.reached("enemy raised its guard");
                self.due[who].action = Action::Blocking(Some(BLOCK));
                self.expect(Event::GuardChanged { who, raised: true });
            } else if moves.is_empty() {
                self.due[who].walk = self.way_to_slot(who, claim);
            } else if let Some(&chosen) = self.due.rng.pick(&moves) {
                self.begin_at(who, chosen, claim.target);
            }
        }
    }

    /// It heads for its distance, up to 30° round the ring, or 15° if it shares the slot.
    fn way_to_slot(&mut self, who: FighterId, claim: Claim) -> Tilt {
        let (kind, slot) = (self.setup.kind(who), self.slot_bearing(claim.slot));
        let mut bearing = self.direction(claim.target, who);
        let half_slot = 1800 / u16::from(self.setup.tuning().slots);
        if u16::from(bearing.between(slot)) > half_slot && self.ring(claim.target).nth(1).is_some()
        {
            self.findings.reached("enemy strafed");
            bearing =
                bearing.turned_toward(slot, Angle::degrees(if claim.shared { 15 } else { 30 }));
        }
        let goal = self.due[claim.target].at
            + bearing.vector(if claim.token { kind.orbit_mm } else { kind.waiting_mm });
        let (way, step) = (goal - self.due[who].at, kind.speed_mm.0.max(1));
        Tilt {
            toward: Angle::of(way),
            amount: Ratio::new(way.length().0.min(step).into(), step.into()),
        }
    }
}
