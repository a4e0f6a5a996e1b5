//! What a unit does when it is touched or hit: it shows it, and turns or keeps its fight.

use reenact_math::{Angle, Ticks};

use super::ANSWERS;
use super::alerts::Call;
use super::rows::provoke;
use super::stage::Stage;
use crate::figures::{ALERT_PERIOD, FLIGHT, REACTION, STAGGER};
use crate::invariants::ledger::is_order;
use crate::invariants::terms::Doing;
use crate::{Damage, How, Id, Kind, Reaction, ReactionKind, Reason, Unit};

impl Stage<'_> {
    /// As [`Self::each`], for a stage that ends with first `contacts` and hits being answered.
    pub fn each_in_a_fight(
        &self,
        invariant: &'static str,
        contacts: &[(Id, Id)],
        calls: &mut Vec<Call>,
        mut contract: impl FnMut(&mut Unit) -> Option<()>,
    ) {
        self.check_damage();
        let callers = self.raise_alerts(contacts, calls);
        let mut contacts = contacts.to_vec();
        contacts.sort_by_key(|it| it.0);
        for unit in self.old.living() {
            let (id, mut due) = (unit.id, unit.clone());
            if contract(&mut due).is_none() || self.new.health(id) == 0 {
                continue;
            }
            let own = contacts[contacts.partition_point(|it| it.0 < id)..]
                .iter()
                .take_while(|it| it.0 == id);
            let is_attacked = own.clone().count() > 0 || self.hits(id).any(|hit| hit.target == id);
            if callers.contains(&id) {
                due.alert_cooldown = ALERT_PERIOD;
            }
            if own.clone().all(|it| self.meet(&mut due, it.1).is_some())
                && self.hits(id).all(|hit| self.take_hit(&mut due, hit).is_some())
            {
                self.compare(if is_attacked { ANSWERS } else { invariant }, &mut due);
            }
        }
    }

    /// First contact turns a unit that is in no lock. One that has no melee weapon for the
    /// attacker turns once, and only if it can shoot it.
    fn meet(&self, unit: &mut Unit, attacker: Id) -> Option<()> {
        provoke(unit);
        let locks = self.old.role(unit.id).brawls_with(self.old.role(attacker));
        self.reached_if(!locks, "first contact with no lock");
        let has_turned = unit.target.is_some_and(|it| it.reason == Reason::MeleeLock);
        if !unit.has_lock()
            && (locks || (!has_turned && self.old.in_range(unit.id, attacker)?))
            && self.engage(self.old, unit, attacker, Reason::MeleeLock)?
        {
            self.set_lock(unit, locks);
        }
        Some(())
    }

    fn take_hit(&self, unit: &mut Unit, hit: &Damage) -> Option<()> {
        let (scene, id) = (self.new, unit.id);
        provoke(unit);
        if hit.target != id {
            return Some(());
        }
        (unit.health, unit.wound) = (scene.health(id), scene.wound(id));
        self.react(unit, hit);
        if scene.role(id).kind == Kind::Sheep {
            let away = Angle::of(unit.position - scene.centre(hit.attacker));
            return self.start_flight(unit, away.vector(FLIGHT));
        }
        let kept = match unit.target.filter(|it| scene.health(it.id) > 0) {
            Some(target) if target.id == hit.attacker => return Some(()),
            Some(target) if is_order(target.reason) => Some("hit while it had an order"),
            Some(target) if scene.unit(target.id).is_some() => {
                Some("hit while it fought another unit")
            }
            Some(_) if scene.is_parted(id, hit.attacker)? => return Some(()),
            _ => None,
        };
        match kept {
            Some(situation) => self.reached(situation),
            None => self.reached_if(
                self.engage(scene, unit, hit.attacker, Reason::Retaliation)?,
                "retaliated",
            ),
        }
        Some(())
    }

    /// Stones, impacts and an elephant's blows stagger, and nothing lighter cuts a stagger short.
    fn react(&self, unit: &mut Unit, hit: &Damage) {
        let staggers = matches!(hit.how, How::Stone | How::Charge | How::BracedSpears)
            || (hit.how == How::Melee && self.old.role(hit.attacker).is_elephant());
        let (kind, left): (_, Ticks) = match hit.beat {
            _ if staggers => (ReactionKind::Stagger, STAGGER),
            _ if unit.reaction.is_some_and(|it| it.kind == ReactionKind::Stagger) => return,
            Some(1 | 6) => (ReactionKind::Block, REACTION),
            Some(4) => (ReactionKind::Evade, REACTION),
            _ => (ReactionKind::Flinch, REACTION),
        };
        let slot = self.new.state.units[unit.id].reaction.map_or(0, |it| it.slot);
        unit.reaction =
            Some(Reaction { kind, left, slot, knock: Angle::of(hit.line.to - hit.line.from) });
    }
}
