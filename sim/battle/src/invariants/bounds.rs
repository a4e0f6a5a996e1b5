//! What a step keeps to: its stages, the ground, the sum of an exchange and the limits on alerts.

use reenact_math::{Length, Vec2};

use super::ledger::Ledger;
use super::{BOUNDS, Report, Tick};
use crate::figures::{ALERT_ALLIES, ALERT_PERIOD, ALERT_RADIUS, CLEARANCE};
use crate::{Alert, Damage, Event, How, Id, Modifiers, Passage, Reason, State};

pub(super) const SITUATIONS: &[&str] = &[
    "cycle of eight swings",
    "cycle of eight swings with modifiers",
    "alert left a free ally out",
    "alert recruited twelve",
    "hit again within a second of an alert",
    "moved along a structure",
    "moved along the map's edge",
    "gate waited for a unit",
];

/// The rule book's order, which is not taken from the step that it judges.
const ORDER: [&str; 20] = [
    "commands",
    "gates",
    "wildlife",
    "duties",
    "routing",
    "movement",
    "cohesion",
    "context",
    "commitment",
    "hit_feedback",
    "combat_state",
    "attacks",
    "formation_contacts",
    "siege",
    "elephants",
    "charges",
    "healing",
    "auto_engagement",
    "threat_alerts",
    "commitment_refresh",
];
const CYCLE: usize = 8;

pub(super) fn check_stages(tick: &Tick<'_>, stages: &[&str], report: &mut Report<'_>) {
    if stages != ORDER {
        report.broken(BOUNDS, &[], format!("the stages run as {}", stages.join(", ")));
    }
    // One context serves the whole tick only if nothing moves once it is built.
    for (moved, after) in tick.moved.state.units.iter().zip(&tick.after.state.units) {
        if moved.position != after.position {
            let message = format!("{} moves after `movement`", tick.after.name(after.id));
            report.broken(BOUNDS, &[after.id], message);
        }
    }
}

pub(super) fn check_places(tick: &Tick<'_>, report: &mut Report<'_>) {
    let (scene, map) = (tick.moved, tick.setup.map);
    for unit in scene.living() {
        let (from, at @ Vec2 { x, y }) = (tick.before.centre(unit.id), unit.position);
        let to_edge = x.min(y).min(map.x - x).min(map.y - y);
        if to_edge < Length::ZERO {
            let message = format!("{} is off the map, at {at}", scene.name(unit.id));
            report.broken(BOUNDS, &[unit.id], message);
        }
        report.reached_if(to_edge == Length::ZERO && from != at, "moved along the map's edge");
        let margin = CLEARANCE + Length(20);
        let mut is_beside = false;
        let wall = scene.barrier((margin, from, at), |_, block| {
            block.maybe_within(margin, from, at) && {
                is_beside = true;
                block.surely_within(CLEARANCE - Length(1), at, at) || block.cuts(from, at)
            }
        });
        report.reached_if(is_beside && from != at, "moved along a structure");
        if let Some(id) = wall {
            let [own, theirs] = [unit.id, id].map(|id| scene.name(id));
            report.broken(BOUNDS, &[unit.id, id], format!("{own} is in {theirs}, at {at}"));
        }
    }
    let mut structures = scene.state.structures.iter();
    let waits = structures.any(|it| it.health > 0 && matches!(it.passage, Passage::Closing));
    report.reached_if(waits, "gate waited for a unit");
}

/// A unit's latest blows of one exchange, at one target and with the same modifiers.
#[derive(Clone)]
struct Run {
    target: Id,
    modifiers: Modifiers,
    millionths: Vec<u64>,
}

/// What is counted over several ticks, for each unit.
pub(super) struct Tallies {
    runs: Vec<Option<Run>>,
    /// Of each kind.
    last_alerts: Vec<[Option<u32>; 2]>,
    /// Who has taken a target for an alert that is yet to be reported.
    answering: Vec<Id>,
}

impl Tallies {
    pub fn new(state: &State) -> Self {
        let units = state.units.len();
        Self { runs: vec![None; units], last_alerts: vec![[None; 2]; units], answering: Vec::new() }
    }

    pub fn check_event(
        &mut self,
        tick: &Tick<'_>,
        ledger: &Ledger,
        event: &Event,
        report: &mut Report<'_>,
    ) {
        match *event {
            Event::Damage(hit) => {
                let has_called = self.since_alert(tick, hit.target, Alert::UnderAttack).is_some();
                report.reached_if(has_called, "hit again within a second of an alert");
                if hit.how == How::Melee {
                    self.check_blow(tick, &hit, report);
                }
            }
            Event::TargetChanged { unit, from, to, reason, .. } => {
                if from != Some(to) {
                    self.runs.get_mut(unit.index()).map(Option::take);
                }
                if reason == Reason::Alert {
                    self.answering.push(unit);
                    if from.is_some() {
                        let message =
                            format!("{} answers an alert while busy", tick.after.name(unit));
                        report.broken(BOUNDS, &[unit], message);
                    }
                }
            }
            Event::Alert { unit, alert, ref recruits, .. } => {
                self.check_alert(tick, ledger, (unit, alert), recruits, report);
            }
            _ => {}
        }
    }

    fn check_blow(&mut self, tick: &Tick<'_>, hit: &Damage, report: &mut Report<'_>) {
        let &Damage { attacker, target, modifiers, .. } = hit;
        let Some(slot) = self.runs.get_mut(attacker.index()) else { return };
        let goes_on = |run: &Run| (run.target, run.modifiers) == (target, modifiers);
        let run = slot.take().filter(goes_on);
        if hit.beat.is_none() {
            return;
        }
        let run = slot.insert(run.unwrap_or(Run { target, modifiers, millionths: Vec::new() }));
        run.millionths.push(hit.exact_millionths);
        if run.millionths.len() < CYCLE {
            return;
        }
        let damage = tick.after.role(attacker).stats.melee.map_or(0, |weapon| weapon.damage);
        let (base, factors) = (u64::from(damage) * 1000, modifiers.in_order());
        let plain = factors.iter().fold(base, |amount, it| (amount * it.0 as u64 + 500) / 1000);
        let (dealt, due) = (run.millionths.iter().sum::<u64>(), CYCLE as u64 * plain * 1000);
        run.millionths.remove(0);
        report.reached("cycle of eight swings");
        report.reached_if(plain != base, "cycle of eight swings with modifiers");
        if dealt != due {
            let name = tick.after.name(attacker);
            let message = format!("eight swings of {name} deal {dealt} millionths, and not {due}");
            report.broken(BOUNDS, &[attacker, target], message);
        }
    }

    /// How long ago a unit raised such an alert, if that is too recent for another.
    fn since_alert(&self, tick: &Tick<'_>, id: Id, alert: Alert) -> Option<u32> {
        let last = self.last_alerts.get(id.index())?[alert as usize]?;
        Some(tick.number - last).filter(|&ticks| ticks < ALERT_PERIOD.0)
    }

    fn check_alert(
        &mut self,
        tick: &Tick<'_>,
        ledger: &Ledger,
        (id, alert): (Id, Alert),
        recruits: &[Id],
        report: &mut Report<'_>,
    ) {
        let now = ledger.scene(tick);
        let hears = |other: Id| {
            other != id
                && now.role(other).team == now.role(id).team
                && now.centre(other).is_within(ALERT_RADIUS, now.centre(id))
        };
        let most = if alert == Alert::UnderAttack { ALERT_ALLIES } else { 1 };
        let fault = if let Some(ticks) = self.since_alert(tick, id, alert) {
            Some(format!("comes {ticks} ticks after its last"))
        } else if recruits.len() > most {
            Some(format!("recruits {}, and may recruit {most}", recruits.len()))
        } else if let Some(&deaf) = recruits.iter().find(|&&it| !hears(it)) {
            Some(format!("recruits {}, which is no ally in earshot", now.name(deaf)))
        } else {
            (self.answering != recruits).then(|| "is answered by others than it names".to_owned())
        };
        if let Some(fault) = fault {
            let message = format!("the alert of {} {fault}", now.name(id));
            report.broken(BOUNDS, &[&[id], recruits].concat(), message);
        }
        let is_free = |id: Id| now.role(id).is_armed() && ledger.held[id.index()].is_none();
        let (earshot, team) = ((now.centre(id), ALERT_RADIUS), now.role(id).tag);
        let is_full = recruits.len() == most
            && now.first_near(earshot, team, |it| hears(it.id) && is_free(it.id)).is_some();
        report.reached_if(is_full, "alert left a free ally out");
        report.reached_if(recruits.len() == ALERT_ALLIES, "alert recruited twelve");
        self.last_alerts[id.index()][alert as usize] = Some(tick.number);
        self.answering.clear();
    }
}
