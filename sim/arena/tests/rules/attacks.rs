//! Attack entities, contacts, combos and charges.

use reenact_arena::{Layer, Refusal};
use reenact_math::{Angle, Length, Vec2};

use crate::{jab, play};

const DUEL: [&str; 2] = ["p hero 10 10 0", "e dummy 11.5 10 180"];

#[test]
fn an_attack_lives_for_its_hit_window_and_hits_each_victim_once() {
    let fighters = [DUEL[0], DUEL[1], "e2 dummy 11.2 10.9 180", "e3 dummy 8.5 10 0"];
    let fight = play(1, "", &fighters, &["1 p press = 'attack'"]);
    assert_eq!((fight.when("AttackBegan"), fight.when("AttackEnded")), (vec![8], vec![13]));
    assert_eq!([0, 1, 2, 3].map(|it| fight.damage_to(it).len()), [0, 1, 1, 0]);
}

#[test]
fn a_fighter_has_several_attacks_out_whose_sensors_follow_it() {
    let orders = ["1 p ability = 'whirl'", "13 p ability = 'whirl'", "25 p walk = [1, 0]"];
    let fight = play(2, "", &[DUEL[0], "e dummy 15 11.5 0"], &orders);
    let places: Vec<_> = fight.state(60).attacks.iter().map(|attack| attack.at).collect();
    assert_eq!(places, [fight.at(60, 0).at; 2]);
    assert_eq!((fight.damage_to(0), fight.damage_to(1)), (vec![], vec![12, 12]));
}

#[test]
fn an_attack_ends_when_its_instigator_dies() {
    let orders = ["1 p ability = 'whirl'", "30 e ability = 'jab'"];
    let fighters = [DUEL[0], DUEL[1], "p2 hero 30 30 0"];
    let fight = play(3, "kinds.hero.health = 10", &fighters, &orders);
    assert_eq!(fight.when("AttackEnded { id: EntityId(0) }"), [30]);
}

#[test]
fn a_stagger_ends_a_swings_attack_but_not_one_made_to_linger() {
    let orders = ["1 p ability = 'whirl'", "13 p press = 'attack'", "21 e ability = 'x'"];
    let far = jab("active_ticks = 1, reach_mm = 5000, poise_damage = 99");
    let fight = play(3, &far, &[DUEL[0], "e dummy 15 10 180"], &orders);
    let ended = [0, 1].map(|id| fight.when(&format!("AttackEnded {{ id: EntityId({id}) }}")));
    assert_eq!(ended, [[125], [21]]);
}

#[test]
fn layers_filter_contacts() {
    use Layer::{Character, Combat, Interest, Moving, Wall};
    let met = |layer: Layer| {
        [Wall, Moving, Character, Interest, Combat].map(|it| layer.collides_with(it))
    };
    assert_eq!(met(Character), [true, false, true, true, true]);
    assert_eq!(met(Wall), [false, true, true, false, false]);
    assert_eq!(met(Combat), [false, false, true, false, false]);
}

#[test]
fn contacts_also_feed_the_area_of_interest() {
    let orders = ["1 p walk = [1, 0]"];
    let fight = play(3, "kinds.hero.sight_mm = 2000", &[DUEL[0], "e dummy 14 11 0"], &orders);
    let [came, left] =
        ["Noticed", "LostSight"].map(|it| fight.when(&format!("{it} {{ who: FighterId(0)")));
    assert_eq!((came, left, fight.when("Hit")), (vec![23], vec![78], vec![]));
}

#[test]
fn bodies_push_each_other_apart_and_slide_along_walls() {
    let crowd = play(1, "", &[DUEL[0], "e dummy 10 10 0"], &[]);
    assert_eq!(crowd.end(0).at.distance(crowd.end(1).at), Length(800));
    let walk =
        play(1, "wall = [{ at = [12, 10], size = [1, 20] }]", &DUEL[..1], &["1 p walk = [1, 1]"]);
    assert!(walk.end(0).at.x < Length(11_100) && walk.end(0).at.y > Length(13_000));
}

#[test]
fn a_combo_steps_through_its_multipliers_and_starts_again() {
    let presses = [1, 10, 34, 75].map(|tick| format!("{tick} p press = 'attack'"));
    let still = "moves.finisher = { severity = 'light' }";
    let fight = play(2, still, &DUEL, &presses.each_ref().map(String::as_str));
    assert_eq!(fight.damage_to(1), [20, 24, 32, 20]);
    assert_eq!(fight.when("MoveBegan"), [1, 24, 48, 84]);
}

#[test]
fn a_press_outside_the_input_window_is_refused_and_the_combo_resets() {
    let orders = ["1 p press = 'attack'", "8 p press = 'attack'", "25 p press = 'attack'"];
    let fight = play(1, "", &DUEL, &orders);
    assert_eq!(
        (fight.refusals(), fight.damage_to(1)),
        (vec![Refusal::OutsideWindow], vec![20, 20])
    );
}

#[test]
fn the_buffer_holds_one_press_and_the_last_wins() {
    let orders = ["1 p press = 'attack'", "10 p press = 'attack'", "11 p ability = 'whirl'"];
    assert_eq!(play(2, "", &DUEL, &orders).damage_to(1), [20, 12]);
}

#[test]
fn a_charge_grows_with_its_hold_and_a_tap_is_a_plain_attack() {
    for (held, damage) in [(14, 20), (30, 40), (60, 60), (90, 60)] {
        let release = format!("{} p press = 'release'", held + 1);
        assert_eq!(play(2, "", &DUEL, &["1 p press = 'charge'", &release]).damage_to(1), [damage]);
    }
}

#[test]
fn the_right_hand_attacks_and_then_the_left() {
    let fighters = ["p hero 10 10 0 left = 'shield'", DUEL[1]];
    let orders = [
        "1 p press = 'attack'",
        "30 p equip = { hand = 'right' }, press = 'attack'",
        "70 p equip = { hand = 'left' }, press = 'attack'",
    ];
    let fight = play(2, "", &fighters, &orders);
    assert_eq!((fight.damage_to(1), fight.refusals()), (vec![20, 8], vec![Refusal::NoMove]));
}

#[test]
fn walking_is_relative_to_the_camera() {
    let walk = play(1, "", &DUEL[..1], &["1 p walk = [0, 1], camera = 90"]);
    assert_eq!((walk.end(0).at, walk.end(0).facing), (Vec2::mm(5200, 10_000), Angle::HALF));
}

#[test]
fn each_senseless_input_has_its_reason() {
    let fighters = [DUEL[0], "e dummy 9 10 0", "a dummy 39 39 0"];
    for (orders, reason) in [
        (&["1 a press = 'dodge'"][..], Refusal::NotControllable),
        (&["1 e ability = 'x'", "2 p press = 'dodge'"], Refusal::Dead),
        (&["1 p press = 'dodge'", "2 p press = 'charge'"], Refusal::Busy),
        (&["1 e block = true"], Refusal::NoGuard),
        (&["1 p block = false"], Refusal::NotBlocking),
        (&["1 p press = 'release'"], Refusal::NotCharging),
        (&["1 p press = 'toggle_lock'"], Refusal::NoTarget),
        (&["1 p press = 'cycle_target'"], Refusal::NotLocked),
    ] {
        assert_eq!(play(1, &jab("damage = 999"), &fighters, orders).refusals(), [reason]);
    }
}
