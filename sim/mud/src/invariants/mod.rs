//! What must hold after every heartbeat, judged by following the events from the last state.

mod referee;
mod rounds;

use std::collections::BTreeMap;

use reenact::scenario::same_name;
use reenact::{Entity, Findings, Invariant, Invariants, Stepped};

use crate::{
    Anatomy, Armour, BeingId, Body, DamageType, Event, Means, Mud, Setup, State, Status, Tool,
};

const VALID: &str = "blows-need-a-valid-enemy";
const LEDGER: &str = "health-follows-events";
const TOOLS: &str = "tools-aid-what-they-hold";
const ROUND: &str = "one-round-a-heartbeat";
const SIGHT: &str = "grudges-are-pursued";
const REFUSAL: &str = "refusals-change-nothing";
const COMMANDS: &str = "commands-are-carried-out";
const BLOWS: &str = "blows-follow-the-dice";
const FATIGUE: &str = "fighting-tires";

/// The state before the heartbeat, and after two of its stages.
pub struct Checker {
    before: State,
    commanded: State,
    met: State,
    /// By kind.
    bodies: Vec<Anatomy>,
}

impl Invariants for Mud {
    const INVARIANTS: &'static [Invariant] = &[
        Invariant { name: VALID, situations: &["enemy fled", "enemy link-dead", "object struck"] },
        Invariant { name: LEDGER, situations: &["killing blow", "exhaustion", "revival"] },
        Invariant { name: TOOLS, situations: &["armed blow", "blow on two armours", "slot taken"] },
        Invariant {
            name: ROUND,
            situations: &["round delayed", "spell or special", "quick swing"],
        },
        Invariant { name: SIGHT, situations: &["met again", "link-dead foe remembered"] },
        Invariant { name: REFUSAL, situations: &["every command refused"] },
        Invariant { name: COMMANDS, situations: &["way barred"] },
        Invariant { name: BLOWS, situations: &["fumbled", "weapon failed"] },
        Invariant { name: FATIGUE, situations: &["fought with no fatigue"] },
    ];

    type Checker = Checker;

    fn checker(setup: &Setup, mud: &Self) -> Checker {
        let bodies = setup.kinds.0.iter().map(|kind| rounds::body_of(&kind.figures)).collect();
        Checker {
            before: mud.state.clone(),
            commanded: mud.state.clone(),
            met: mud.state.clone(),
            bodies,
        }
    }

    fn after_stage(checker: &mut Checker, stage: &'static str, mud: &Self) {
        match stage {
            "commands" => checker.commanded.clone_from(&mud.state),
            "meetings" => checker.met.clone_from(&mud.state),
            _ => {}
        }
    }

    fn check(checker: &mut Checker, tick: &Stepped<'_, Self>, findings: &mut Findings) {
        let refused = tick.events.iter().filter(|it| matches!(it, Event::Refused { .. })).count();
        if refused > 0 && refused == tick.commands.len() {
            findings.reached("every command refused");
            if checker.commanded != checker.before {
                findings.broken(REFUSAL, [], "refused commands changed the state");
            }
        }
        ledger(&checker.before, tick, findings);
        blows(&checker.met, tick, findings);
        rounds(&checker.met, tick, findings);
        grudges(checker, tick, findings);
        referee::check(checker, tick, findings);
        checker.before.clone_from(&tick.game.state);
    }
}

fn rows<const N: usize>(ids: [BeingId; N]) -> [Entity; N] {
    ids.map(|id| Entity::new("beings", id.0))
}

fn ledger(before: &State, tick: &Stepped<'_, Mud>, findings: &mut Findings) {
    let mut health: Vec<i32> = before.beings.iter().map(|being| being.health.into()).collect();
    let mut dead: Vec<bool> = health.iter().map(|&points| points == 0).collect();
    for event in tick.events {
        match *event {
            Event::Hit { who, victim, .. } | Event::Missed { who, victim, .. } => {
                if health[who.index()] <= 0 || health[victim.index()] <= 0 {
                    findings.broken(VALID, rows([who, victim]), "a blow by or at the dead");
                }
                if let Event::Hit { damage, .. } = *event {
                    health[victim.index()] -= i32::from(damage);
                }
            }
            Event::Exhausted { who } => {
                findings.reached("exhaustion");
                health[who.index()] -= 1;
            }
            Event::Revived { who, health: points } => {
                findings.reached("revival");
                (health[who.index()], dead[who.index()]) = (points.into(), false);
            }
            Event::YouKilled { .. } => findings.reached("killing blow"),
            Event::Died { who } if std::mem::replace(&mut dead[who.index()], true) => {
                findings.broken(LEDGER, rows([who]), "died twice");
            }
            _ => {}
        }
    }
    for (being, (health, dead)) in tick.game.beings().iter().zip(health.into_iter().zip(dead)) {
        let buried = matches!(being.status, Status::Ghost | Status::Gone);
        if i32::from(being.health) != health || dead != (health == 0) || dead != buried {
            let message = format!("has {} hit points; its events leave {health}", being.health);
            findings.broken(LEDGER, rows([being.id]), message);
        }
    }
}

fn blows(met: &State, tick: &Stepped<'_, Mud>, findings: &mut Findings) {
    let worn =
        |who: BeingId| met[who].equipped.iter().map(|id| (*id, &tick.setup.tools[id.index()]));
    for being in &met.beings {
        let slots: Vec<_> = worn(being.id).flat_map(|(_, tool)| &tool.slots).collect();
        let holders = |slot| worn(being.id).filter(|(_, tool)| tool.slots.contains(slot)).count();
        if slots.into_iter().any(|slot| holders(slot) > 1) {
            findings.broken(TOOLS, rows([being.id]), "two tools hold one slot");
        }
        match being.enemy.map(|enemy| &met[enemy]) {
            Some(enemy) if enemy.room != being.room => findings.reached("enemy fled"),
            Some(enemy) if enemy.status == Status::LinkDead => findings.reached("enemy link-dead"),
            _ => {}
        }
    }
    for event in tick.events {
        if let Event::Refused { reason: crate::Refusal::SlotTaken, .. } = event {
            findings.reached("slot taken");
        }
        let (Event::Hit { who, victim, means, .. } | Event::Missed { who, victim, means, .. }) =
            *event
        else {
            continue;
        };
        let present = met[who].status == Status::Present && met[victim].status == Status::Present;
        let animate = tick.setup.kind(who).body != Body::Object;
        if !present || !animate || who == victim || met[who].room != met[victim].room {
            findings.broken(VALID, rows([who, victim]), "a blow between two who cannot fight");
        }
        if tick.setup.kind(victim).body == Body::Object {
            findings.reached("object struck");
        }
        let Means::Attack { index, weapon } = means else { continue };
        let attack = &tick.game.anatomy(who).attacks[usize::from(index)];
        let holds = |tool: &Tool| tool.slots.iter().any(|&slot| Some(slot) == attack.slot);
        let aid = worn(who).find(|(_, tool)| tool.weapon.is_some() && holds(tool));
        if aid.map(|(id, _)| id) != weapon {
            findings.broken(TOOLS, rows([who]), "an attack was not aided by its slot's weapon");
        }
        let Event::Hit { damage_type, location, absorbed, damage, .. } = *event else { continue };
        let (mut most, mut edge) = (attack.penetration, attack.damage_type);
        if let Some(weapon) = aid.and_then(|(_, tool)| tool.weapon) {
            findings.reached("armed blow");
            (most, edge) = (weapon.penetration, weapon.damage_type);
        }
        let part = &tick.game.anatomy(victim).locations[usize::from(location)];
        let covers = |tool: &Tool| tool.covers.iter().any(|name| same_name(name, &part.name));
        let layers: Vec<_> = worn(victim).filter(|it| covers(it.1)).map(|it| it.1.armour).collect();
        if layers.len() > 1 {
            findings.reached("blow on two armours");
        }
        let class: u16 = layers.iter().chain([&part.armour]).map(|it| class_of(it, edge)).sum();
        let soaked = absorbed <= class && (damage == 0 || 2 * absorbed >= class);
        if damage_type != edge || absorbed + damage > most || !soaked || part.hit_percent == 0 {
            let message = format!(
                "penetration {most} on armour class {class}: {absorbed} absorbed, {damage} dealt"
            );
            findings.broken(TOOLS, rows([who, victim]), message);
        }
    }
}

fn class_of(armour: &Armour, edge: DamageType) -> u16 {
    [armour.impale, armour.slash, armour.bludgeon][edge as usize].unwrap_or(armour.all)
}

fn rounds(met: &State, tick: &Stepped<'_, Mud>, findings: &mut Findings) {
    let mut deeds = BTreeMap::<BeingId, Vec<Option<(BeingId, Means)>>>::new();
    for event in tick.events {
        match *event {
            Event::Hit { who, victim, means, .. } | Event::Missed { who, victim, means, .. } => {
                deeds.entry(who).or_default().push(Some((victim, means)));
            }
            Event::Delayed { who } => deeds.entry(who).or_default().push(None),
            _ => {}
        }
    }
    for (who, deeds) in deeds {
        let mut sound = met[who].delay.is_zero() || deeds == [None];
        for deed in &deeds {
            let times = deeds.iter().filter(|&other| other == deed).count() as i32;
            let Some((victim, Means::Attack { index, .. })) = *deed else {
                findings.reached(if deed.is_none() { "round delayed" } else { "spell or special" });
                sound &= deeds.len() == 1;
                continue;
            };
            if times > 1 {
                findings.reached("quick swing");
            }
            let usual = i32::from(tick.game.anatomy(who).attacks[usize::from(index)].use_percent);
            let pace = 100 + i32::from(tick.setup.kind(who).quickness);
            sound &= (times - 1) * 10_000 < usual * pace;
            sound &= deeds[0].is_some_and(|(first, _)| first == victim);
        }
        if !sound {
            findings.broken(ROUND, rows([who]), format!("did more than a round allows: {deeds:?}"));
        }
    }
}

fn grudges(checker: &Checker, tick: &Stepped<'_, Mud>, findings: &mut Findings) {
    let Checker { before, commanded, met, .. } = checker;
    for being in met.beings.iter().filter(|being| being.status == Status::Present) {
        for foe in being.grudges.iter().map(|&foe| &met[foe]) {
            if foe.room == being.room && foe.status == Status::Present {
                if commanded[being.id].enemy.is_none() {
                    findings.reached("met again");
                }
                if being.enemy.is_none() {
                    findings.broken(SIGHT, rows([being.id, foe.id]), "stood idle beside a foe");
                }
            }
        }
    }
    // Only a death, or walking out on a foe, ends a grudge.
    for being in &before.beings {
        for &foe in &being.grudges {
            let ends = |event: &Event| match *event {
                Event::Died { who } => who == foe || who == being.id,
                Event::Moved { who, fled, .. } => who == being.id && fled,
                _ => false,
            };
            if met[foe].status == Status::LinkDead {
                findings.reached("link-dead foe remembered");
            }
            if !tick.game.state[being.id].grudges.contains(&foe) && !tick.events.iter().any(ends) {
                findings.broken(SIGHT, rows([being.id, foe]), "forgot a living foe");
            }
        }
    }
}
