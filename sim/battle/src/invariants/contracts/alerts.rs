//! Every attack on a troop raises an alert, and the nearest free allies answer it.

use std::collections::{BTreeMap, BTreeSet};

use super::ALERTS;
use super::choices::is_ready;
use super::stage::Stage;
use crate::figures::{ALERT_ALLIES, ALERT_RADIUS};
use crate::{Alert, Event, Id, Reason};

/// Who calls, against whom, and why.
pub(super) type Call = (Id, Id, Alert);

impl Stage<'_> {
    /// Adds a call for each troop that is touched or hit, even fatally, unless it made one within
    /// the last second. Gives those troops.
    pub fn raise_alerts(&self, contacts: &[(Id, Id)], calls: &mut Vec<Call>) -> BTreeSet<Id> {
        let hits = self.events.iter().filter_map(|event| match event {
            Event::Damage(hit) => Some((self.new, (hit.target, hit.attacker))),
            _ => None,
        });
        let mut callers = BTreeSet::new();
        for (scene, (victim, enemy)) in contacts.iter().map(|&pair| (self.old, pair)).chain(hits) {
            if scene.role(victim).is_troop()
                && self.old.state.units[victim].alert_cooldown.0 == 0
                && scene.is_legal(victim, enemy, Reason::Alert)
                && callers.insert(victim)
            {
                self.reached_if(scene.health(victim) == 0, "killing hit raised an alert");
                let has_sighted = self.old.state.units[victim].sighting_cooldown.0 > 0;
                self.reached_if(has_sighted, "attacked within a second of a sighting");
                calls.push((victim, enemy, Alert::UnderAttack));
            }
        }
        callers
    }

    pub fn check_alerts(&self, calls: &[Call]) {
        let mut due: BTreeMap<_, _> = (calls.iter().filter(|call| self.old.health(call.1) > 0))
            .map(|&(id, enemy, alert)| ((id, alert == Alert::UnderAttack), enemy))
            .collect();
        let mut answered = BTreeMap::new();
        for event in self.events {
            let Event::Alert { unit: id, enemy, alert, ref recruits } = *event else { continue };
            let is_attack = alert == Alert::UnderAttack;
            self.expect(
                ALERTS,
                (id, "an alert against"),
                Some(enemy),
                due.remove(&(id, is_attack)),
            );
            let most = if is_attack { ALERT_ALLIES } else { 1 };
            if let Some(due) = self.recruits((id, enemy), most, &answered) {
                self.expect(ALERTS, (id, "the recruits"), recruits, &due);
            }
            answered.extend(recruits.iter().map(|&it| (it, enemy)));
        }
        if let Some(((id, _), enemy)) = due.pop_first() {
            self.broken(ALERTS, id, &format!("raises no alert against {}", self.old.name(enemy)));
        }
        self.each(ALERTS, |unit| {
            if let Some(&enemy) = answered.get(&unit.id) {
                self.turn_on(self.old, unit, enemy, Reason::Alert);
            }
            Some(())
        });
    }

    fn recruits(
        &self,
        (id, enemy): (Id, Id),
        most: usize,
        busy: &BTreeMap<Id, Id>,
    ) -> Option<Vec<Id>> {
        let scene = self.old;
        let is_free = |it: Id| {
            let ally = &scene.state.units[it];
            it != id
                && ally.target.is_none()
                && scene.are_allies(id, it)
                && is_ready(scene, ally)
                && !busy.contains_key(&it)
        };
        let mut recruits = Vec::new();
        for ally in self.nearest_first(
            scene,
            (scene.centre(id), ALERT_RADIUS),
            scene.role(id).tag,
            is_free,
        )? {
            if recruits.len() < most
                && self.may_start(scene, scene.unit(ally)?, enemy, Reason::Alert)?
            {
                recruits.push(ally);
            }
        }
        Some(recruits)
    }
}
