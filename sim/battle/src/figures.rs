//! The numbers of the rules. Those of single troops are in `data/stats.toml`.
//!
//! Most were published by Standard of Iron (MIT licence, Adam Djellouli); the rest say "ours".

use reenact_math::{Angle, Length, Ratio, Ticks};

use crate::{Kind, LayoutKind};

/// Steps in a second.
pub const TICKS_PER_SECOND: u32 = 60;

const fn millis(milliseconds: u32) -> Ticks {
    Ticks(milliseconds * TICKS_PER_SECOND / 1000)
}

/// Between neighbouring soldiers of a squad.
pub const SLOT_SPACING: Length = Length(750);
/// Of a soldier, a rider or an animal.
pub const SOLDIER_RADIUS: Length = Length(300);
/// Of an elephant or an engine.
pub const LARGE_RADIUS: Length = Length(1000);
/// What a unit's centre keeps from every structure.
pub const CLEARANCE: Length = Length(500);
/// Of walls and gates.
pub const WALL_THICKNESS: Length = Length(1000);
/// What a scenario's wall is cut into.
pub const WALL_SEGMENT: Length = Length(2000);
/// The side of a house.
pub const HOUSE_SIDE: Length = Length(4000);
/// The side of a tower.
pub const TOWER_SIDE: Length = Length(2000);

/// How long a new target is safe from automatic switches.
pub const COMMITMENT: Ticks = millis(800);
/// How often a unit looks around; units take turns (ours).
pub const SCAN_PERIOD: Ticks = millis(200);
/// From the start of a swing or a draw to its blow, as a share of the weapon's cooldown (ours).
pub const WIND_UP: Ratio = Ratio(600);
/// The longest that a unit hesitates on coming into reach (ours).
pub const HESITATION: Ticks = millis(300);
/// How far past weapon reach a melee lock still holds (ours).
pub const LOCK_SLACK: Length = Length(500);
/// How far a unit follows a target that it only fell into a brawl with (ours).
pub const BRAWL_LEASH: Length = Length::metres(8);
/// How far a target may leave the planned ring before the chase is issued again.
pub const CHASE_THRESHOLD: Length = Length(250);
/// The longest way round a structure for a fight that a unit picks itself.
pub const OPPORTUNITY_DETOUR: Length = Length::metres(8);
/// The longest way round a structure to answer an attack or an alert.
pub const ANSWERING_DETOUR: Length = Length::metres(16);
/// How far from its post a guard fights.
pub const GUARD_REACH: Length = Length::metres(10);
/// How far an alert carries.
pub const ALERT_RADIUS: Length = Length::metres(9);
/// How many allies a unit under attack recruits at most.
pub const ALERT_ALLIES: usize = 12;
/// Between two alerts of one unit.
pub const ALERT_PERIOD: Ticks = millis(1000);
/// How long a flinch, a block or an evasion shows (ours).
pub const REACTION: Ticks = millis(200);
/// How long a stagger lasts (ours).
pub const STAGGER: Ticks = millis(600);

/// Spearmen against cavalry.
pub const SPEARS_AGAINST_CAVALRY: Ratio = Ratio(2500);
/// Infantry's melee against engines.
pub const INFANTRY_AGAINST_SIEGE: Ratio = Ratio(3000);
/// Archers against elephants.
pub const ARCHERS_AGAINST_ELEPHANTS: Ratio = Ratio(1680);
/// How much higher counts as high ground.
pub const HIGH_GROUND: Length = Length(500);
/// What archers and spearmen deal from high ground.
pub const HIGH_GROUND_DEALT: Ratio = Ratio(1800);
/// What they take there.
pub const HIGH_GROUND_TAKEN: Ratio = Ratio(850);
/// The bow range of holding archers.
pub const HOLD_ARCHER_RANGE: Ratio = Ratio(1500);
/// The reach of holding spearmen.
pub const HOLD_SPEAR_RANGE: Ratio = Ratio(2000);
/// Speed at a run.
pub const RUN_SPEED: Ratio = Ratio(1500);

/// What a holding unit deals.
pub const fn hold_damage(kind: Kind) -> Ratio {
    if matches!(kind, Kind::Archer | Kind::Spearman) { Ratio(1500) } else { Ratio(1750) }
}

/// From this cohesion an army is formed.
pub const COHESION_FORMED: Ratio = Ratio(800);
/// Under this cohesion it is disrupted.
pub const COHESION_DISRUPTED: Ratio = Ratio(450);
/// What its members take at full cohesion.
pub const FULL_COHESION_TAKEN: Ratio = Ratio(880);
/// What they take when it is disrupted.
pub const DISRUPTED_TAKEN: Ratio = Ratio(1080);

/// The speed, in a second, that a mounted charge needs.
pub const CHARGE_SPEED: Length = Length::metres(4);
/// The share of its soldiers that a charge costs infantry.
pub const CHARGE_LOSSES: Ratio = Ratio(250);
/// The share of the riders that holding spearmen cost instead.
pub const BRACED_LOSSES: Ratio = Ratio(500);
/// Between an impact and the next charge (ours).
pub const CHARGE_REST: Ticks = millis(8000);

/// The nearest and farthest that an elephant charges from.
pub const ELEPHANT_CHARGE_FROM: [Length; 2] = [Length::metres(5), Length::metres(15)];
/// Its speed when charging.
pub const ELEPHANT_CHARGE_SPEED: Ratio = Ratio(1800);
/// How long it charges.
pub const ELEPHANT_CHARGE: Ticks = millis(3000);
/// How long it then waits.
pub const ELEPHANT_REST: Ticks = millis(8000);
/// What it tramples in a second.
pub const TRAMPLE_PER_SECOND: u32 = 40;
/// Between two helpings of that (ours).
pub const TRAMPLE_PERIOD: Ticks = millis(250);
/// From its centre to a soldier that it tramples.
pub const TRAMPLE_RADIUS: Length = Length(2500);
/// The share of its health under which it may panic.
pub const PANIC_HEALTH: Ratio = Ratio(300);
/// How often it then does.
pub const PANIC_ODDS: Ratio = Ratio(500);
/// How long a panic lasts.
pub const PANIC: Ticks = millis(10_000);

/// How long an engine stands still to load.
pub const SIEGE_LOADING: Ticks = millis(2000);
/// What a healer restores.
pub const HEALING: u32 = 5;
/// How often.
pub const HEALING_PERIOD: Ticks = millis(2000);
/// How far off.
pub const HEALING_RANGE: Length = Length::metres(8);
/// How long a roused wolf is hostile.
pub const WOLF_HOSTILITY: Ticks = millis(9000);
/// How far a sheep runs when hit (ours).
pub const FLIGHT: Length = Length::metres(6);

/// The arc behind a defensive layout that counts as its rear (ours).
pub const REAR_ARC: Angle = Angle::degrees(120);

/// What a defensive layout does once it is formed.
#[derive(Clone, Copy, Debug)]
pub struct LayoutFigures {
    /// Time to form.
    pub forms_in: Ticks,
    /// Time to break.
    pub breaks_in: Ticks,
    /// Its speed.
    pub speed: Ratio,
    /// What it deals.
    pub deals: Ratio,
    /// The whole width of its front.
    pub front_arc: Angle,
    /// What it takes from missiles in front.
    pub front_missile: Ratio,
    /// What it takes from blows in front.
    pub front_melee: Ratio,
    /// What it takes from the side.
    pub flank: Ratio,
    /// What it takes from behind.
    pub rear: Ratio,
    /// What it takes from a mounted charge.
    pub cavalry_impact: Ratio,
}

/// The figures of a layout.
pub const fn layout(kind: LayoutKind) -> &'static LayoutFigures {
    const TESTUDO: LayoutFigures = LayoutFigures {
        forms_in: millis(3000),
        breaks_in: millis(1400),
        speed: Ratio(420),
        deals: Ratio(450),
        front_arc: Angle::degrees(110),
        front_missile: Ratio(150),
        front_melee: Ratio(650),
        flank: Ratio(1250),
        rear: Ratio(1600),
        cavalry_impact: Ratio(850),
    };
    const SHIELD_WALL: LayoutFigures = LayoutFigures {
        forms_in: millis(2000),
        breaks_in: millis(900),
        speed: Ratio(580),
        deals: Ratio(750),
        front_arc: Angle::degrees(130),
        front_missile: Ratio(450),
        front_melee: Ratio(550),
        flank: Ratio(1350),
        rear: Ratio(1600),
        cavalry_impact: Ratio(1300),
    };
    match kind {
        LayoutKind::Testudo => &TESTUDO,
        LayoutKind::ShieldWall => &SHIELD_WALL,
    }
}
