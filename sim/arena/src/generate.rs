//! Made-up matches for the fuzzer: a crowd in a small room, with moves that last a few ticks.

use std::ops::Range;

use reenact::arbitrary::{Result, Unstructured};
use reenact::{Case, Generate, Plan};
use reenact_math::{Angle, Catalog, Length, Ratio, Rng, Ticks, Vec2};

use crate::content::STOCK;
use crate::{
    Arena, Burn, Charged, ComboStep, Command, Content, Faction, FighterId, Flight, Guard, Hand,
    HazardSpec, Input, Kind, KindId, Move, Preference, ProjectileSpec, Setup, Severity, Spawn,
    Stick, Tuning, Wall, Weapon, WeaponId,
};

const MOVES: u8 = 3;
const KINDS: u16 = 3;
const SIDE: i32 = 6000;

/// What a case has at all.
#[derive(Clone, Copy)]
struct Features(u8);

impl Features {
    const PROJECTILES: u8 = 1;
    const LASTING_HARM: u8 = 2;
    const WALLS: u8 = 4;
    const DEATH_BLASTS: u8 = 8;
    const GUARDS: u8 = 16;
    const COUNTERS: u8 = 32;

    /// Whether the feature is on, and this one use of it too.
    fn uses(self, feature: u8, bytes: &mut Unstructured<'_>) -> Result<bool> {
        Ok(self.0 & feature != 0 && bytes.arbitrary()?)
    }
}

impl Generate for Arena {
    fn generate(bytes: &mut Unstructured<'_>) -> Result<Plan<Self>> {
        let (seed, features) = (bytes.arbitrary()?, Features(bytes.arbitrary()?));
        let buttons = bytes.arbitrary::<u16>()? | bytes.arbitrary::<u16>()?;
        let (ticks, fighters) = (bytes.int_in_range(20..=90)?, bytes.int_in_range(2..=6)?);
        let mut setup = Setup {
            seed,
            size: Vec2::mm(SIDE, SIDE),
            content: content(bytes, features)?,
            walls: Vec::new(),
            fighters: Vec::new(),
        };
        for _ in 0..2 {
            if features.uses(Features::WALLS, bytes)? {
                let half = *bytes.choose(&[Vec2::mm(1, 900), Vec2::mm(900, 100)])?;
                setup.walls.push(Wall { at: place(bytes)?, half });
            }
        }
        for index in 0..fighters {
            let others = [Faction::Enemies, Faction::Enemies, Faction::Players, Faction::Neutral];
            let faction = if index == 0 { Faction::Players } else { *bytes.choose(&others)? };
            let spawn = Spawn {
                name: format!("fighter{index}"),
                faction,
                kind: KindId(bytes.int_in_range(0..=KINDS - 1)?),
                ai: faction == Faction::Enemies && !bytes.ratio(1, 4)?,
                at: place(bytes)?,
                facing: Angle::degrees(45 * bytes.int_in_range(0..=7)?),
                hands: [Some(WeaponId(0)), None],
            };
            if setup.check_spawn(&spawn).is_ok() {
                setup.fighters.push(spawn);
            }
        }
        let mut rng = Rng::with_stream(seed, 1);
        Ok(Plan::new(setup, ticks, move |game: &Self, _| {
            (0..rng.below(3)).filter_map(|_| command(game, buttons, &mut rng)).collect()
        }))
    }

    fn part_count(setup: &Setup) -> usize {
        setup.fighters.len() + setup.walls.len()
    }

    /// Fighters come first, then walls.
    fn remove_parts(case: &mut Case<Self>, parts: Range<usize>) {
        let count = case.setup.fighters.len();
        let fighters = parts.start.min(count)..parts.end.min(count);
        case.setup.walls.drain(parts.start.saturating_sub(count)..parts.end.saturating_sub(count));
        case.setup.fighters.drain(fighters.clone());
        case.commands.retain_mut(|(_, command)| {
            command.who.without(&fighters).map(|who| command.who = who).is_some()
        });
    }
}

fn command(game: &Arena, buttons: u16, rng: &mut Rng) -> Option<Command> {
    let players: Vec<_> = game.ids().filter(|&who| !game.is_ai(who)).collect();
    let who =
        if rng.below(16) == 0 { FighterId(rng.below(8) as u16) } else { *rng.pick(&players)? };
    let axes = [0, 0, 250, 251, 700, -700, 1000, i16::MIN];
    let camera = Angle::degrees(45 * rng.range(0..=7));
    let stick = Stick { right: *rng.pick(&axes)?, up: *rng.pick(&axes)?, camera };
    let far = if rng.below(16) == 0 { i32::MIN } else { rng.range(0..=SIDE) };
    let inputs = [
        Input::Attack,
        Input::Ability(rng.below(3) as u8),
        Input::Attack,
        Input::Ability(0),
        Input::Walk(stick),
        Input::Aim(stick),
        Input::Point(Vec2::mm(far, rng.range(0..=SIDE))),
        Input::Charge,
        Input::Release,
        Input::Block(rng.below(2) == 0),
        Input::Dodge,
        Input::ToggleLock,
        Input::CycleTarget,
        Input::Equip {
            hand: *rng.pick(&[Hand::Right, Hand::Left])?,
            weapon: *rng.pick(&[None, Some(WeaponId(0)), Some(WeaponId(0)), Some(WeaponId(1))])?,
        },
    ];
    let choice = rng.below(inputs.len() as u32) as usize;
    (buttons >> choice & 1 == 1).then_some(Command { who, input: inputs[choice] })
}

/// On a coarse grid, for equal distances, shared spots and the map's edge.
fn place(bytes: &mut Unstructured<'_>) -> Result<Vec2> {
    Ok(Vec2::mm(750 * bytes.int_in_range(0..=5)?, 750 * bytes.int_in_range(0..=4)?))
}

fn ticks(bytes: &mut Unstructured<'_>, least: u8, most: u8) -> Result<Ticks> {
    Ok(Ticks(bytes.int_in_range(least..=most)?.into()))
}

fn decimetres(bytes: &mut Unstructured<'_>, least: i32, most: i32) -> Result<Length> {
    Ok(Length(100 * bytes.int_in_range(least..=most)?))
}

fn move_name(bytes: &mut Unstructured<'_>) -> Result<String> {
    Ok(format!("move{}", bytes.int_in_range(0..=MOVES - 1)?))
}

fn content(bytes: &mut Unstructured<'_>, features: Features) -> Result<Content> {
    let tuning = Tuning {
        slots: *bytes.choose(&[8, 1, 2, 3])?,
        attack_budget: bytes.int_in_range(1..=3)?,
        surround_permille: Ratio(500 * bytes.int_in_range(0..=2)?),
        lock_range_mm: decimetres(bytes, 10, 60)?,
        ..STOCK.tuning[0].clone()
    };
    let moves = (0..MOVES).map(|_| any_move(bytes, features)).collect::<Result<_>>()?;
    let kinds = (0..KINDS).map(|_| kind(bytes, features)).collect::<Result<_>>()?;
    let mut step = |multiplier| {
        Ok(ComboStep { r#move: move_name(bytes)?, multiplier_permille: Ratio(multiplier) })
    };
    let weapon = Weapon {
        combo: vec![step(1000)?, step(1500)?],
        damage: bytes.int_in_range(0..=12)?,
        charged: Some(Charged {
            r#move: move_name(bytes)?,
            min_ticks: Ticks(2),
            full_ticks: Ticks(6),
            multiplier_permille: Ratio(3000),
        }),
        ..Weapon::default()
    };
    Ok(Content {
        tuning: Catalog::made_up("tuning", vec![tuning]),
        moves: Catalog::made_up("move", moves),
        weapons: Catalog::made_up("weapon", vec![weapon]),
        kinds: Catalog::made_up("kind", kinds),
    })
}

fn projectile(bytes: &mut Unstructured<'_>) -> Result<ProjectileSpec> {
    let flights = [Flight::Straight, Flight::Homing, Flight::DelayedHoming, Flight::Arc];
    Ok(ProjectileSpec {
        flight: *bytes.choose(&flights)?,
        speed_mm: decimetres(bytes, 0, 10)?,
        lifetime_ticks: ticks(bytes, 1, 20)?,
        turn_degrees: 30,
        hover_ticks: ticks(bytes, 0, 3)?,
        accelerate_ticks: ticks(bytes, 0, 3)?,
        collides_with_world: !bytes.ratio(1, 4)?,
        explosion_mm: *bytes.choose(&[None, None, Some(Length(1)), Some(Length(1500))])?,
        ..ProjectileSpec::default()
    })
}

fn any_move(bytes: &mut Unstructured<'_>, features: Features) -> Result<Move> {
    let shoots = features.uses(Features::PROJECTILES, bytes)?;
    let (windup_ticks, every_ticks) = (ticks(bytes, 1, 4)?, ticks(bytes, 1, 4)?);
    let hazard =
        HazardSpec { radius_mm: Length(1200), damage: 2, every_ticks, lifetime_ticks: Ticks(12) };
    let severities = [Severity::Light, Severity::Medium, Severity::Heavy, Severity::Stagger];
    Ok(Move {
        windup_ticks,
        active_ticks: if shoots { Ticks::ZERO } else { ticks(bytes, 1, 12)? },
        duration_ticks: windup_ticks + ticks(bytes, 0, 6)?,
        input_window: Some([ticks(bytes, 0, 2)?, ticks(bytes, 2, 9)?]),
        range_mm: decimetres(bytes, 10, 50)?,
        reach_mm: decimetres(bytes, 0, 12)?,
        radius_mm: decimetres(bytes, 3, 18)?,
        hyper_armour: bytes.arbitrary()?,
        damage: bytes.int_in_range(0..=12)?,
        poise_damage: bytes.int_in_range(0..=6)?,
        severity: *bytes.choose(&severities)?,
        knockback_mm: *bytes.choose(&[None, Some(Length(300)), Some(Length(20_000))])?,
        hit_stop_permille: *bytes.choose(&[None, Some(Ratio(2000))])?,
        hits_allies: bytes.ratio(1, 4)?,
        burn: features.uses(Features::LASTING_HARM, bytes)?.then_some(Burn {
            damage: 3,
            every_ticks,
            times: 3,
        }),
        projectile: shoots.then(|| projectile(bytes)).transpose()?,
        hazard: features.uses(Features::LASTING_HARM, bytes)?.then_some(hazard),
    })
}

fn kind(bytes: &mut Unstructured<'_>, features: Features) -> Result<Kind> {
    let preferences = [Preference::Any, Preference::Front, Preference::Flank, Preference::Rear];
    let guard = Guard { absorb_permille: Ratio(750), cost: 1 };
    Ok(Kind {
        health: *bytes.choose(&[60, 4, 15, 200])?,
        poise: *bytes.choose(&[8, 1, 50])?,
        stamina: 2,
        stamina_every_ticks: Ticks(10),
        guard: features.uses(Features::GUARDS, bytes)?.then_some(guard),
        block_permille: Ratio(500),
        radius_mm: decimetres(bytes, 1, 5)?,
        speed_mm: decimetres(bytes, 0, 3)?,
        sight_mm: decimetres(bytes, 15, 80)?,
        surface: String::new(),
        moves: vec![move_name(bytes)?, move_name(bytes)?],
        on_death: features.uses(Features::DEATH_BLASTS, bytes)?.then_some(move_name(bytes)?),
        corpse_ticks: ticks(bytes, 0, 2)?,
        cooldown_ticks: ticks(bytes, 0, 8)?,
        reaction_threshold: bytes.int_in_range(0..=3)?,
        counter: features.uses(Features::COUNTERS, bytes)?.then_some(move_name(bytes)?),
        preference: *bytes.choose(&preferences)?,
        orbit_mm: decimetres(bytes, 0, 12)?,
        waiting_mm: decimetres(bytes, 10, 25)?,
    })
}
