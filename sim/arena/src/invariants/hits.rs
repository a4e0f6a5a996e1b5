//! Who may be hit, and what must come of it.

use reenact::{Entity, Findings, Stepped};
use reenact_math::{Length, Ratio};

use super::{BLAST, Checker, DEATH, FRIENDLY, HEALTH, KNOCKBACK, ONCE, row};
use crate::{Action, Arena, Ending, Event, Faction, FighterId, Hit, Life, Path, Severity, Stamps};

type Tick<'a> = Stepped<'a, Arena>;

fn hits<'a>(tick: &Tick<'a>) -> impl Iterator<Item = &'a Hit> {
    tick.events
        .iter()
        .filter_map(|event| if let Event::Hit(hit) = event { Some(hit) } else { None })
}

fn parties(hit: &Hit) -> [Entity; 2] {
    [row(hit.cause.instigator), row(hit.victim)]
}

fn is_blow(hit: &Hit) -> bool {
    [Path::Melee, Path::Projectile, Path::Blast].contains(&hit.path)
}

pub(super) fn once(checker: &mut Checker, tick: &Tick<'_>, findings: &mut Findings) {
    let (moved, now) = (&checker.moved, &tick.game.state);
    let touches = |attack: &crate::Attack, victim: FighterId| {
        let reach =
            tick.setup.figures(attack.cause.r#move).radius_mm + tick.setup.kind(victim).radius_mm;
        (attack.at - moved[victim].at).length_squared() <= reach.squared()
    };
    for attack in &moved.attacks {
        let owner = &moved[attack.cause.instigator];
        let ahead = owner.facing.vector(tick.setup.figures(attack.cause.r#move).reach_mm);
        if attack.at - owner.at != ahead {
            findings.broken(ONCE, [row(owner.id)], "a sensor is not in front of its instigator");
        }
        let mut earlier = checker.struck.iter().filter(|struck| struck.0 == attack.id);
        if earlier.any(|struck| touches(attack, struck.1)) {
            findings.reached("sensor stayed on a victim");
        }
        if moved.attacks.iter().any(|it| it.id < attack.id && it.cause.instigator == owner.id) {
            findings.reached("two attacks of one fighter");
        }
        if now[owner.id].health == 0 {
            findings.reached("died in mid-attack");
            if now.attacks.iter().any(|it| it.id == attack.id) {
                findings.broken(ONCE, [row(owner.id)], "an attack outlived its instigator");
            }
        }
    }
    for hit in hits(tick) {
        let again = is_blow(hit) && !checker.struck.insert((hit.source, hit.victim));
        let sensed = moved.attacks.iter().any(|it| it.id == hit.source && touches(it, hit.victim));
        if again || hit.victim == hit.cause.instigator || (hit.path == Path::Melee && !sensed) {
            findings.broken(ONCE, parties(hit), "hit twice, out of reach, or its own instigator");
        }
    }
    checker.struck.retain(|struck| now.attacks.iter().any(|attack| attack.id == struck.0));
}

pub(super) fn friendly_fire(tick: &Tick<'_>, findings: &mut Findings) {
    for event in tick.events {
        match event {
            Event::Spared { victim, .. } if tick.setup.faction(*victim) != Faction::Enemies => {
                findings.broken(FRIENDLY, [row(*victim)], "was spared, and is no enemy");
            }
            Event::Spared { path: Path::Blast, .. } => findings.reached("ally under a blast"),
            Event::Spared { path: Path::Hazard, .. } => findings.reached("ally on a hazard"),
            Event::Spared { .. } => findings.reached("ally under a blow"),
            _ => {}
        }
    }
    for hit in hits(tick) {
        if [hit.victim, hit.cause.instigator].map(|it| tick.setup.faction(it))
            == [Faction::Enemies; 2]
        {
            findings.reached("opted in");
            if !tick.setup.figures(hit.cause.r#move).hits_allies {
                let message = format!("an enemy hurt an enemy by {:?}", hit.path);
                findings.broken(FRIENDLY, parties(hit), message);
            }
        }
    }
}

pub(super) fn health_and_death(checker: &Checker, tick: &Tick<'_>, findings: &mut Findings) {
    let before = &checker.before;
    let mut health: Vec<i64> = before.fighters.iter().map(|it| it.health.into()).collect();
    for hit in hits(tick) {
        // A death's blast can come before a dodge begins, or after its last tick is counted.
        let shielded = before[hit.victim].invincible.0 > 1
            || hit.path != Path::Blast && checker.moved[hit.victim].invincible.0 > 0;
        let left = health[hit.victim.index()];
        let ghostly = hit.path == Path::Melee && health[hit.cause.instigator.index()] <= 0;
        let whole = i64::from(hit.damage) == left.min(hit.cause.damage.into());
        if shielded || left <= 0 || ghostly || !(whole || hit.blocked) {
            findings.broken(HEALTH, parties(hit), format!("this hit cannot be: {hit:?}"));
        }
        if hit.blocked {
            findings.reached("hit blocked");
        }
        health[hit.victim.index()] -= i64::from(hit.damage);
    }
    if tick.events.iter().any(|event| matches!(event, Event::Evaded { .. })) {
        findings.reached("hit evaded");
    }
    for (fighter, health) in tick.game.fighters().iter().zip(health) {
        let id = fighter.id;
        if i64::from(fighter.health) != health || (fighter.life == Life::Alive) != (health > 0) {
            let message = format!("has {} health; its hits leave {health}", fighter.health);
            findings.broken(HEALTH, [row(id)], message);
        }
        let late = matches!(before[id].life, Life::Dying(_));
        let flushed = before[id].health > 0 && fighter.life == Life::Removed;
        if late || flushed {
            findings.reached(if late { "announced a tick late" } else { "announced at removal" });
        }
        let said =
            tick.events.iter().filter(|it| matches!(it, Event::Died { who, .. } if *who == id));
        let (said, due) = (said.count(), usize::from(late || flushed));
        let waits = before[id].health > 0 && health <= 0 && !flushed;
        if said != due || waits != matches!(fighter.life, Life::Dying(_)) {
            findings.broken(
                DEATH,
                [row(id)],
                format!("announced {said} times this tick, not {due}"),
            );
        }
    }
}

pub(super) fn knockback(checker: &Checker, tick: &Tick<'_>, findings: &mut Findings) {
    for fighter in tick.game.fighters().iter().filter(|it| it.stamps != Stamps::default()) {
        findings.broken(KNOCKBACK, [row(fighter.id)], "keeps an attack's values for a later hit");
    }
    for (index, event) in tick.events.iter().enumerate() {
        let Event::Hit(hit) = event else { continue };
        let (earlier, later) = (&tick.events[..index], &tick.events[index + 1..]);
        let mut outcome = later.iter().take_while(|it| !matches!(it, Event::Hit(_)));
        let thrown = outcome.find_map(|it| match *it {
            Event::KnockedBack { who, distance, .. } if who == hit.victim => Some(distance),
            _ => None,
        });
        let figures = tick.setup.figures(hit.cause.r#move);
        let own = figures.knockback_mm.filter(|_| hit.path == Path::Melee);
        let due = match if hit.broke_poise { Severity::Stagger } else { figures.severity } {
            Severity::Light => None,
            Severity::Medium => Some(own.unwrap_or(Length(800))),
            Severity::Heavy => Some(own.unwrap_or(Length(1200)) * Ratio(1250)),
            Severity::Stagger => Some(own.unwrap_or(Length(1600)) * Ratio(1500)),
        };
        let movable = tick.setup.faction(hit.victim) == Faction::Enemies;
        let due = due.filter(|_| movable && is_blow(hit) && !hit.blocked);
        if thrown.is_some() && own.is_some() {
            findings.reached("own distance");
        }
        // What the victim was doing is known only for its first hit after the movement stage.
        let first =
            !earlier.iter().any(|it| matches!(it, Event::Hit(it) if it.victim == hit.victim));
        let known = first && hit.path != Path::Blast && tick.game.state[hit.victim].health > 0;
        let armoured = matches!(checker.moved[hit.victim].action,
            Action::Swinging(swing) if tick.setup.figures(swing.r#move).hyper_armour);
        if known && armoured && due.is_some() {
            findings.reached(if hit.broke_poise {
                "hyper armour yielded"
            } else {
                "hyper armour held"
            });
        }
        let due = due.filter(|_| !(known && armoured) || hit.broke_poise);
        if thrown != due && (known || thrown.is_some()) {
            findings.broken(KNOCKBACK, parties(hit), format!("thrown {thrown:?}, not {due:?}"));
        }
    }
}

pub(super) fn explosives(checker: &Checker, tick: &Tick<'_>, findings: &mut Findings) {
    for shot in &checker.moved.projectiles {
        let spec = tick.setup.figures(shot.cause.r#move).projectile;
        let explodes = spec.is_some_and(|spec| spec.explosion_mm.is_some());
        let gone = tick.game.state.projectiles.iter().all(|it| it.id != shot.id);
        let mut blasts = 0;
        for event in tick.events {
            match *event {
                Event::Detonated { id, .. } if id == shot.id => blasts += 1,
                Event::FlightEnded { id, ending } if id == shot.id && explodes => {
                    findings.reached(match ending {
                        Ending::Struck(_) => "explosive struck",
                        Ending::Stopped => "explosive stopped",
                        Ending::Expired => "explosive expired",
                    });
                }
                _ => {}
            }
        }
        let direct = hits(tick).any(|hit| hit.source == shot.id && hit.path == Path::Projectile);
        if blasts != i32::from(explodes && gone) || (explodes && direct) {
            let message = format!("detonated {blasts} times; hit directly: {direct}");
            findings.broken(BLAST, [Entity::new("projectiles", shot.id.0)], message);
        }
    }
}
