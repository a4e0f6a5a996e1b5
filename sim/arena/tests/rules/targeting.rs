//! Soft targets, locks and the stick.

use reenact_arena::{Event, Tilt};
use reenact_math::{Angle, Ratio};

use crate::{Match, jab, play};

const HERO: &str = "p hero 20 20 0";

/// Whom an attack after `aim` turns to.
fn target(content: &str, foes: &[&str], aim: &[&str]) -> Option<u16> {
    let fight =
        play(1, content, &[&[HERO], foes].concat(), &[aim, &["2 p press = 'attack'"]].concat());
    fight.each(|it| if let Event::MoveBegan { target, .. } = it { Some(target) } else { None })[0]
        .map(|it| it.0)
}

fn locks(fight: &Match) -> Vec<Option<u16>> {
    fight.each(|it| {
        if let Event::LockChanged { target, .. } = it { Some(target.map(|it| it.0)) } else { None }
    })
}

#[test]
fn the_soft_target_is_within_four_and_a_half_metres_and_sixty_degrees() {
    assert_eq!(target("", &["e dummy 24.5 20 0"], &[]), Some(1));
    assert_eq!(target("", &["e dummy 24.501 20 0"], &[]), None);
    assert_eq!(target("", &["e dummy 21 21.72 0"], &[]), Some(1));
    assert_eq!(target("", &["e dummy 21 21.75 0"], &[]), None);
    assert_eq!(target("", &["n dummy 22 20 0", "p2 dummy 23 20 0"], &[]), None);
}

#[test]
fn one_at_right_angles_must_be_a_third_closer_than_one_in_line() {
    let wide = "tuning.soft_half_angle_degrees = 90\n";
    assert_eq!(target(wide, &["e dummy 23 20 0", "e2 dummy 20 22.01 0"], &[]), Some(1));
    assert_eq!(target(wide, &["e dummy 23 20 0", "e2 dummy 20 21.99 0"], &[]), Some(2));
    let nearest = format!("{wide}tuning.angle_penalty_permille = 0");
    assert_eq!(target(&nearest, &["e dummy 23 20 0", "e2 dummy 20 22.9 0"], &[]), Some(2));
}

#[test]
fn a_near_aim_has_no_direction_and_a_far_one_is_free() {
    let foes = ["e dummy 23 20 0", "e2 dummy 20.5 23 0"];
    for (aim, expected) in [
        ("aim = [0, 0.25]", Some(1)),
        ("point = [20, 21.49]", Some(1)),
        ("aim = [0, 0.26]", Some(2)),
        ("point = [20, 21.5]", Some(2)),
        ("aim = [0, 1]", None),
        ("point = [20, 25]", None),
    ] {
        assert_eq!(target("", &foes, &[&format!("1 p {aim}")]), expected, "{aim}");
    }
}

#[test]
fn a_lock_beats_the_soft_target_but_not_a_free_aim() {
    let (foes, lock) = (["e dummy 30 20 0", "e2 dummy 20 23 0"], "1 p press = 'toggle_lock'");
    assert_eq!(target("", &foes, &[lock, "1 p aim = [0, 0.5]"]), Some(1));
    assert_eq!(target("", &foes, &[lock, "1 p aim = [0, 1]"]), None);
}

#[test]
fn the_stick_follows_its_curve() {
    let fight = play(0, "", &[HERO], &[]);
    let reach = |amount| {
        let tilt = Tilt { toward: Angle::ZERO, amount: Ratio(amount) };
        tilt.aim_distance(fight.games[0].setup().tuning()).map(|it| it.0)
    };
    // Halfway past the deadband: 1500 + 4500 × 0.5^1.5.
    assert_eq!([250, 251, 625, 1000].map(reach), [None, Some(1500), Some(3091), Some(6000)]);
}

#[test]
fn a_release_with_a_neutral_stick_uses_the_last_deflection_of_its_own_hold() {
    let facing = |orders: &[&str]| {
        let hold = ["10 p press = 'charge'", "40 p press = 'release'"];
        play(1, "", &[HERO], &[orders, &hold].concat()).end(0).facing
    };
    assert_eq!(facing(&["15 p aim = [0, 1]", "30 p aim = [0.1, 0]"]), Angle::QUARTER);
    assert_eq!(facing(&["15 p aim = [0, 1]", "40 p aim = [-1, 0]"]), Angle::HALF);
    assert_eq!(facing(&["1 p aim = [0, 1]", "5 p aim = [0, 0]"]), Angle::ZERO);
}

#[test]
fn a_stick_locks_within_45_degrees_and_keeps_its_lock_until_cycled() {
    let fighters = [HERO, "e dummy 28 20 0", "e2 dummy 21 21.1 0", "e3 dummy 15 20 0"];
    let cycle = "9 p press = 'cycle_target'";
    let orders = [
        "1 p press = 'toggle_lock'",
        "2 p aim = [-1, 0]",
        cycle,
        cycle,
        cycle,
        "20 p press = 'toggle_lock'",
    ];
    assert_eq!(locks(&play(1, "", &fighters, &orders)), [Some(1), Some(2), Some(3), Some(1), None]);
}

#[test]
fn a_mouse_lock_follows_the_cursor_by_a_margin() {
    let fighters = [HERO, "e dummy 25 20 0", "e2 dummy 25 24 0"];
    let orders = [
        "1 p point = [25, 20], press = 'toggle_lock'",
        "2 p point = [25, 22.2]",
        "3 p point = [25, 22.3]",
    ];
    let fight = play(1, "", &fighters, &orders);
    assert_eq!((locks(&fight), fight.when("LockChanged")), (vec![Some(1), Some(2)], vec![1, 3]));
}

#[test]
fn a_lock_passes_on_at_a_death_even_to_one_behind_and_drops_out_of_range() {
    let fighters = ["p dummy 20 20 0", "e dummy 21.2 20 0", "e2 dummy 10 20 0"];
    let orders = ["1 p press = 'toggle_lock'", "2 p ability = 'x'", "3 p walk = [1, 0]"];
    assert_eq!(
        locks(&play(3, &jab("damage = 1000"), &fighters, &orders)),
        [Some(1), Some(2), None]
    );
}

#[test]
fn a_bot_gets_round_walls_to_its_foe() {
    // The bot stands in a cup that opens away from a foe, who hugs a wall of its own.
    let walls = "wall = [{ at = [15, 20], size = [3, 20] }, { at = [10, 11], size = [12, 2] },
        { at = [10, 29], size = [12, 2] }, { at = [26, 20], size = [4, 12] }]
        kinds.small = { like = 'skirmisher', radius_mm = 100 }";
    let fighters = ["p hero 12 20 0 bot = 'brawler'", "e small 28.15 20 0"];
    assert!(!play(30, walls, &fighters, &[]).hits_on(1).is_empty());
}
