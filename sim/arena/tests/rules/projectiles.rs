//! The four flights, and explosions.

use reenact_arena::{Ending, Event, FighterId, Path};
use reenact_math::{Angle, Length};

use crate::{Match, jab, play};

const TARGET: &str = "e dummy 18 10 0";
const WALL: &str = "wall = [{ at = [14, 10], size = [0.01, 4] }]";
const STRUCK: Ending = Ending::Struck(FighterId(1));

/// A player locks on the first of `others` and shoots, with `keys` for the projectile.
fn shoot(keys: &str, content: &str, others: &[&str], orders: &[&str]) -> Match {
    let hazard = "hazard = { radius_mm = 1, damage = 0, every_ticks = 99, lifetime_ticks = 1 }";
    let shot = jab(&format!("active_ticks = 0, {hazard}, projectile = {{ {keys} }}"));
    let start = ["1 p press = 'toggle_lock'", "1 p ability = 'x'"];
    play(3, &(shot + content), &[&["p dummy 10 10 0"], others].concat(), &[&start, orders].concat())
}

fn ending(fight: &Match) -> Ending {
    fight.each(|it| if let Event::FlightEnded { ending, .. } = it { Some(ending) } else { None })[0]
}

#[test]
fn a_straight_shot_misses_one_who_steps_aside_and_a_homing_one_does_not() {
    let aside = ["2 e walk = [0, 1]"];
    assert_eq!(ending(&shoot("", "", &[TARGET], &[])), STRUCK);
    assert_eq!(ending(&shoot("", "", &[TARGET], &aside)), Ending::Stopped);
    assert_eq!(ending(&shoot("flight = 'homing'", "", &[TARGET], &aside)), STRUCK);
}

#[test]
fn a_fast_shot_strikes_the_first_in_its_way_and_only_that_one() {
    let others = [TARGET, "n dummy 12.9 10.4 0", "n2 dummy 12.2 9.6 0"];
    let fight = shoot("speed_mm = 1000", "", &others, &[]);
    assert_eq!([1, 2, 3].map(|it| fight.damage_to(it).len()), [0, 0, 1]);
}

#[test]
fn a_delayed_shot_hovers_and_bobs_then_speeds_up() {
    let keys = "flight = 'delayed_homing', hover_ticks = 8, bob_mm = 200, bob_ticks = 8, accelerate_ticks = 4";
    let fight = shoot(keys, "", &[TARGET], &[]);
    let shot = |tick| fight.state(tick).projectiles[0];
    assert_eq!(
        [8, 9, 10, 11, 12, 13].map(|it| shot(it).at.x.0 - 10_000),
        [0, 50, 150, 300, 500, 700]
    );
    let spec = shot(1).spec(fight.games[0].setup());
    assert_eq!([2, 6, 10].map(|tick| shot(tick).height(&spec).0), [1200, 800, 1000]);
}

#[test]
fn a_delayed_shot_stops_steering_past_its_break_angle() {
    let heading = |flight| {
        let keys = format!("flight = '{flight}', hover_ticks = 0, accelerate_ticks = 0");
        let fight =
            shoot(&keys, "kinds.hero.speed_mm = 0", &["e hero 18 10 0"], &["36 e press = 'dodge'"]);
        fight.state(60).projectiles[0].heading
    };
    assert_eq!(heading("delayed_homing"), Angle::ZERO);
    assert!(heading("homing").between(Angle::ZERO) > Angle::degrees(45));
}

#[test]
fn an_arc_clears_walls_and_heads_and_lands_where_its_target_stood() {
    assert_eq!(ending(&shoot("flight = 'arc'", WALL, &[TARGET, "n dummy 13 10 0"], &[])), STRUCK);
    let missed = shoot("flight = 'arc'", "", &[TARGET], &["2 e walk = [0, 1]"]);
    let patch =
        missed.each(|it| if let Event::HazardBegan { at, .. } = it { Some(at.x) } else { None });
    assert_eq!((ending(&missed), patch), (Ending::Stopped, vec![Length(18_000)]));
}

#[test]
fn only_a_shot_that_collides_with_the_world_stops_on_it_or_leaves_a_hazard() {
    let solid = shoot("", WALL, &[TARGET], &[]);
    assert_eq!((ending(&solid), solid.when("HazardBegan").len()), (Ending::Stopped, 1));
    let ghostly = shoot("collides_with_world = false", WALL, &[TARGET], &[]);
    assert_eq!((ending(&ghostly), ghostly.when("HazardBegan").len()), (STRUCK, 0));
    let sunk =
        shoot("flight = 'arc', collides_with_world = false", "", &[TARGET], &["2 e walk = [0, 1]"]);
    assert_eq!(ending(&sunk), Ending::Expired);
}

#[test]
fn an_explosive_hurts_only_by_its_blast_however_its_flight_ends() {
    for (keys, content, end) in [
        ("", "", STRUCK),
        ("", WALL, Ending::Stopped),
        ("lifetime_ticks = 20,", "", Ending::Expired),
    ] {
        let fight = shoot(
            &format!("{keys} explosion_mm = 9000"),
            content,
            &[TARGET, "e2 dummy 19 12 0"],
            &[],
        );
        let paths =
            [0, 1, 2].map(|it| Vec::from_iter(fight.hits_on(it).iter().map(|hit| hit.path)));
        assert_eq!((ending(&fight), paths), (end, [vec![], vec![Path::Blast], vec![Path::Blast]]));
    }
    assert_eq!(shoot("explosion_mm = 1", "", &[TARGET], &[]).damage_to(1), [8]);
}

#[test]
fn a_hovering_shot_touches_nobody() {
    let keys = "flight = 'delayed_homing', hover_ticks = 8, radius_mm = 900";
    assert_eq!(shoot(keys, "", &["e dummy 11 10 0"], &[]).when("Hit"), [9]);
}
