//! The one path by which anything hurts anyone, and what a blow does besides.

use reenact_math::{Angle, Length, Ratio, Ticks, Vec2};

use super::{actions, deaths};
use crate::{
    Action, Arena, Burning, Cause, EntityId, Event, Faction, FighterId, Hit, Knockback, Path,
    Severity, Side, Stamps,
};

const FLINCH: Ticks = Ticks(15);
const STAGGER: Ticks = Ticks(60);
const POISE_REST: Ticks = Ticks(180);

#[derive(Clone, Copy)]
pub(super) struct Damage {
    pub(super) source: EntityId,
    pub(super) path: Path,
    pub(super) cause: Cause,
    /// Where it comes from.
    pub(super) origin: Vec2,
}

/// Why damage does not reach someone.
pub(super) enum Shelter {
    NoVictim,
    FriendlyFire,
    Invincible,
}

pub(super) fn shelter(game: &Arena, cause: Cause, victim: FighterId) -> Option<Shelter> {
    let is_enemy = |who| game.setup.faction(who) == Faction::Enemies;
    let allied = is_enemy(cause.instigator) && is_enemy(victim);
    if victim == cause.instigator || !game.state[victim].is_alive() {
        Some(Shelter::NoVictim)
    } else if allied && !game.setup.figures(cause.r#move).hits_allies {
        Some(Shelter::FriendlyFire)
    } else {
        (!game.state[victim].invincible.is_zero()).then_some(Shelter::Invincible)
    }
}

/// Hurts all within `radius` of the origin, and the one who was `struck`, whom crowding may have
/// pushed away since.
pub(super) fn blast(
    game: &mut Arena,
    damage: Damage,
    radius: Length,
    struck: Option<FighterId>,
    events: &mut Vec<Event>,
) {
    let Damage { source: id, cause, origin: at, .. } = damage;
    events.push(Event::Detonated { id, cause, at });
    for victim in game.ids() {
        let reach = radius + game.setup.kind(victim).radius_mm;
        if struck == Some(victim) || at.is_within(reach, game.state[victim].at) {
            deal(game, damage, victim, events);
        }
    }
}

pub(super) fn deal(game: &mut Arena, damage: Damage, victim: FighterId, events: &mut Vec<Event>) {
    let Damage { source, path, cause, origin } = damage;
    // Used up whatever comes of the hit, so that they cannot colour a later one.
    let stamps = std::mem::take(&mut game.state[victim].stamps);
    match shelter(game, cause, victim) {
        Some(Shelter::NoVictim) => return,
        Some(Shelter::FriendlyFire) => return events.push(Event::Spared { victim, path }),
        Some(Shelter::Invincible) => return events.push(Event::Evaded { victim, path }),
        None => {}
    }
    let is_blow = !matches!(path, Path::Hazard | Path::Burn);
    let side = side_of(game.state[victim].facing, origin - game.state[victim].at);
    let absorbed = (is_blow && side == Side::Front).then(|| block(game, victim, events)).flatten();
    let through = (Ratio::ONE - absorbed.unwrap_or_default()).of(cause.damage.into()) as u32;

    let fighter = &mut game.state[victim];
    let damage = through.min(fighter.health);
    fighter.health -= damage;
    if is_blow {
        fighter.last_hit = Some(side);
    }
    let (blocked, fatal) = (absorbed.is_some(), fighter.health == 0);
    let tells = is_blow && !blocked && !fatal;
    let broke_poise = tells && wear_poise(game, cause, victim);
    let hit_stop = stamps.hit_stop.unwrap_or(Ratio::ONE);
    let hit = Hit { source, path, cause, victim, damage, side, blocked, broke_poise, hit_stop };
    events.push(Event::Hit(hit));
    if fatal {
        deaths::fall(game, victim, cause.instigator, events);
    } else if tells {
        ignite(game, &hit);
        react(game, &hit, stamps, events);
    }
}

fn side_of(facing: Angle, toward_origin: Vec2) -> Side {
    match (Angle::of(toward_origin) - facing).signed_tenths() {
        _ if toward_origin == Vec2::ZERO => Side::Front,
        -450..=450 => Side::Front,
        451..=1349 => Side::Left,
        -1349..=-451 => Side::Right,
        _ => Side::Back,
    }
}

/// The share that a raised guard stops, if it can be paid for.
fn block(game: &mut Arena, who: FighterId, events: &mut Vec<Event>) -> Option<Ratio> {
    let guard =
        game.guard(who).filter(|_| matches!(game.state[who].action, Action::Blocking(_)))?;
    let fighter = &mut game.state[who];
    let Some(left) = fighter.stamina.checked_sub(guard.cost) else {
        fighter.action = Action::Idle;
        events.push(Event::GuardBroke { who });
        return None;
    };
    fighter.stamina = left;
    Some(guard.absorb_permille)
}

/// Whether this breaks it. Broken poise takes no more damage, so a stagger cannot be prolonged.
fn wear_poise(game: &mut Arena, cause: Cause, victim: FighterId) -> bool {
    let (fighter, wear) = (&mut game.state[victim], game.setup.figures(cause.r#move).poise_damage);
    if fighter.poise == 0 || wear == 0 {
        return false;
    }
    fighter.poise = fighter.poise.saturating_sub(wear);
    fighter.poise_rest = if fighter.poise == 0 { STAGGER + Ticks(1) } else { POISE_REST };
    fighter.poise == 0
}

fn ignite(game: &mut Arena, hit: &Hit) {
    if let Some(burn) = game.setup.figures(hit.cause.r#move).burn {
        // One more, for the upkeep of this very tick.
        let left = burn.every_ticks * u32::from(burn.times) + Ticks(1);
        let cause = Cause { damage: burn.damage, ..hit.cause };
        game.state[hit.victim].burning = Some(Burning { source: hit.source, cause, left });
    }
}

fn react(game: &mut Arena, hit: &Hit, stamps: Stamps, events: &mut Vec<Event>) {
    let (who, by) = (hit.victim, hit.cause.instigator);
    let is_enemy = game.setup.faction(who) == Faction::Enemies;
    let armoured = matches!(game.state[who].action,
        Action::Swinging(swing) if game.setup.figures(swing.r#move).hyper_armour);
    let severity = if hit.broke_poise {
        events.push(Event::PoiseBroke { who, by });
        interrupt(game, who, STAGGER, events);
        Severity::Stagger
    } else if is_enemy && !armoured {
        flinch(game, who, by, events);
        game.setup.figures(hit.cause.r#move).severity
    } else {
        return;
    };
    if let Some((usual, factor, left)) = severity.knockback().filter(|_| is_enemy) {
        let distance = stamps.knockback.unwrap_or(usual) * factor;
        let offset = game.state[by].facing.vector(distance);
        game.state[who].knockback = Some(Knockback { offset, left });
        events.push(Event::KnockedBack { who, severity, distance });
    }
}

/// An enemy flinches at each hit until the one at its threshold, which it answers.
fn flinch(game: &mut Arena, who: FighterId, by: FighterId, events: &mut Vec<Event>) {
    if game.state[who].poise == 0 {
        return;
    }
    interrupt(game, who, FLINCH, events);
    let flinches = game.state[who].flinches.saturating_add(1);
    let due = flinches >= game.setup.kind(who).reaction_threshold;
    if let Some(counter) = game.moves_of(who).counter.filter(|_| due) {
        game.state[who].flinches = 0;
        events.push(Event::Countered { who });
        actions::begin_at(game, who, counter, by, events);
    } else {
        game.state[who].flinches = flinches;
        events.push(Event::Flinched { who });
    }
}

fn interrupt(game: &mut Arena, who: FighterId, time: Ticks, events: &mut Vec<Event>) {
    game.state[who].action = Action::Reeling(time);
    actions::end_attacks(&mut game.state.attacks, events, |attack| {
        attack.cause.instigator == who && !game.setup.figures(attack.cause.r#move).lingers()
    });
}
