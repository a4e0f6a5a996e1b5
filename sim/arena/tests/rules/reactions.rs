//! What a hit does: its direction, blocks, poise, flinches and knockback.

use reenact_arena::{Event, Refusal, Side};
use reenact_math::{Ratio, Vec2};

use crate::{Match, jab, play};

const DUEL: [&str; 2] = ["p dummy 10 10 0", "e dummy 11.2 10 180"];
const X: &str = "1 p ability = 'x'";

fn throws(fight: &Match) -> Vec<i32> {
    fight.each(
        |it| if let Event::KnockedBack { distance, .. } = it { Some(distance.0) } else { None },
    )
}

#[test]
fn a_hit_comes_from_one_of_four_sides() {
    use Side::{Back, Front, Left, Right};
    for (facing, side) in
        [(135, Front), (225, Front), (134, Left), (226, Right), (46, Left), (45, Back)]
    {
        let fight =
            play(1, "", &[DUEL[0], &format!("e dummy 11.2 10 {facing}")], &["1 p ability = 'jab'"]);
        assert_eq!(fight.end(1).last_hit, Some(side), "{facing}");
    }
}

#[test]
fn a_block_stops_part_of_a_hit_from_the_front_with_the_left_hand_first() {
    let damage = |hero| {
        play(1, "", &[hero, DUEL[1]], &["1 p block = true", "1 e ability = 'jab'"]).damage_to(0)
    };
    assert_eq!(damage("p hero 10 10 0"), [5]);
    assert_eq!(damage("p hero 10 10 0 left = 'shield'"), [1]);
    assert_eq!(damage("p hero 10 10 90"), [10]);
}

#[test]
fn an_enemy_blocks_with_its_own_figures_until_its_stamina_is_spent() {
    let orders =
        ["1 e block = true", X, "2 p ability = 'x'", "3 p ability = 'x'", "4 p ability = 'x'"];
    let fight = play(1, &jab("damage = 8"), &[DUEL[0], "e brute 11.2 10 180"], &orders);
    assert_eq!((fight.damage_to(1), fight.when("GuardBroke")), (vec![2, 2, 2, 8], vec![4]));
}

#[test]
fn stamina_comes_back_once_the_guard_is_down() {
    let orders = ["1 p block = true", "1 e ability = 'jab'", "31 p block = false"];
    let fight = play(1, "", &["p hero 10 10 0", DUEL[1]], &orders);
    assert_eq!([fight.at(30, 0).stamina, fight.at(60, 0).stamina], [75, 85]);
}

#[test]
fn an_enemy_raises_its_guard_against_a_swing() {
    let content = "kinds.brute = { block_permille = 1000, moves = [] }";
    let fight =
        play(1, content, &["p hero 10 10 0", "a brute 12 10 180"], &["3 p press = 'attack'"]);
    assert_eq!((fight.damage_to(1), fight.when("GuardChanged")), (vec![5], vec![3, 33]));
}

#[test]
fn a_dodge_is_invincible_at_first() {
    let orders = ["1 p press = 'dodge'", "14 e ability = 'jab'", "15 e ability = 'jab'"];
    let fight = play(1, "kinds.hero.speed_mm = 0", &["p hero 10 10 0", DUEL[1]], &orders);
    assert_eq!((fight.when("Evaded"), fight.when("Hit")), (vec![14], vec![15]));
}

#[test]
fn poise_breaks_into_a_stagger_and_then_refills() {
    let orders = [
        "1 e ability = 'x'",
        "2 p press = 'attack'",
        "3 e ability = 'x'",
        "30 e ability = 'x'",
        "40 p press = 'attack'",
    ];
    let fight = play(2, &jab("poise_damage = 30"), &["p hero 10 10 0", DUEL[1]], &orders);
    assert_eq!((fight.when("PoiseBroke"), fight.refusals()), (vec![3], vec![Refusal::Busy]));
    assert_eq!([1, 62, 63].map(|tick| fight.at(tick, 0).poise), [20, 0, 50]);
    assert!(fight.damage_to(1).is_empty() && throws(&fight).is_empty());
}

#[test]
fn poise_comes_back_after_a_rest() {
    let fight = play(4, &jab("poise_damage = 30"), &DUEL, &[X]);
    assert_eq!([179, 180].map(|tick| fight.at(tick, 1).poise), [970, 1000]);
}

#[test]
fn an_enemy_flinches_until_its_threshold_and_then_counters() {
    let orders = [1, 5, 9, 50].map(|tick| format!("{tick} p ability = 'jab'"));
    let fight =
        play(1, "", &[DUEL[0], "e brute 11.2 10 0"], &orders.each_ref().map(String::as_str));
    assert_eq!((fight.when("Flinched"), fight.when("Countered")), (vec![1, 5, 50], vec![9]));
    assert_eq!(fight.damage_to(0), [12]);
}

#[test]
fn knockback_goes_by_severity_along_the_attackers_facing() {
    for (severity, distance, ticks) in [("light", 0, 0), ("medium", 800, 12), ("heavy", 1500, 10)] {
        let fighters = [DUEL[0], "e dummy 11.2 10.5 180"];
        let aimed = "1 p aim = [1, 0], ability = 'x'";
        let fight = play(1, &jab(&format!("severity = '{severity}'")), &fighters, &[aimed]);
        let end = Vec2::mm(11_200 + distance, 10_500);
        assert_eq!(
            (1..60).find(|&tick| fight.at(tick, 1).at == end),
            Some(1 + ticks),
            "{severity}"
        );
    }
}

#[test]
fn an_attacks_own_values_are_used_once_and_only_by_its_sensor() {
    let keys = "severity = 'heavy', knockback_mm = 400, hit_stop_permille = 2000, projectile = {}";
    let fight = play(1, &jab(keys), &DUEL, &[X]);
    assert_eq!(throws(&fight), [500, 1500]);
    assert_eq!(
        fight.hits_on(1).iter().map(|hit| hit.hit_stop).collect::<Vec<_>>(),
        [Ratio(2000), Ratio::ONE]
    );
}

#[test]
fn hyper_armour_holds_until_poise_breaks() {
    let fight = |poise_damage| {
        let keys = format!("severity = 'medium', poise_damage = {poise_damage}");
        play(1, &jab(&keys), &[DUEL[0], "e brute 11.2 10 180"], &["1 e ability = 'smash'", X])
    };
    assert_eq!((throws(&fight(79)), fight(79).damage_to(0)), (vec![], vec![24]));
    assert_eq!((throws(&fight(80)), fight(80).damage_to(0)), (vec![2400], vec![]));
}
