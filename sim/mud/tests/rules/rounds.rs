//! What happens within a round.

use crate::{Match, play};

/// `A`, a dragon with `keys` changed, attacks a dummy.
fn beat(heartbeats: u32, keys: &str, orders: &[&str]) -> Match {
    let kind = format!("kinds.x = {{ like = 'dragon', {keys} }}");
    play(heartbeats, &kind, &["A x", "B dummy"], &[&["1 A kill = 'B'"], orders].concat())
}

fn claw(to_hit: u16, use_percent: u16) -> String {
    format!(
        "attacks = [{{ name = 'claw', to_hit = {to_hit}, penetration = 2, damage_type = 'slash', \
         use_percent = {use_percent} }}]"
    )
}

#[test]
fn an_attack_is_used_as_often_as_its_chance_says() {
    let breaths = beat(1000, "fatigue = 1000", &[]).count("breath");
    assert!((160..240).contains(&breaths), "{breaths}");
}

#[test]
fn quickness_changes_how_often_attacks_are_used() {
    let swings = |quickness: i32| {
        beat(200, &format!("quickness = {quickness}, {}", claw(99, 100)), &[]).count("claw")
    };
    assert_eq!([swings(-100), swings(0), swings(200)], [0, 200, 600]);
    assert!((270..330).contains(&swings(50)));
}

#[test]
fn class_dexterity_and_size_decide_a_hit() {
    let hits = |to_hit, keys: &str| {
        beat(4000, &format!("fatigue = 4000, {keys}, {}", claw(to_hit, 100)), &[]).count("A hits")
    };
    let even = hits(0, "size = 200");
    assert!((1900..2100).contains(&even), "{even}");
    assert_eq!(hits(50, "size = 200"), 4000);
    assert_eq!(hits(0, "dexterity = 70"), 4000);
    assert_eq!(hits(0, "size = 700"), 0);
}

#[test]
fn the_round_breaks_off_when_the_enemy_dies() {
    let kinds = format!(
        "kinds.x = {{ like = 'dragon', quickness = 200, {} }}\n\
         kinds.frail = {{ like = 'human', health = 1 }}",
        claw(900, 100)
    );
    let fight = play(2, &kinds, &["A x", "B frail"], &["1 A kill = 'B'"]);
    assert_eq!((fight.count("claw"), fight.count("very hard")), (1, 1));
}

#[test]
fn fighting_spends_fatigue_and_then_hit_points() {
    let fight = beat(9, "fatigue = 3, health = 3", &[]);
    assert_eq!(fight.when("A is hurt by exhaustion"), [4, 5, 6]);
    assert_eq!((fight.when("A dies"), fight.count("has finished")), (vec![6], 0));
}

#[test]
fn rest_restores_fatigue() {
    assert_eq!(beat(7, "fatigue = 9", &["6 A go = 'yard'"]).being(0).fatigue, 9 - 5 + 2);
}

#[test]
fn a_special_attack_replaces_the_round() {
    let special =
        "special = { name = 'leap', penetration = 20, spread = 29, damage_type = 'impale' }";
    let keys = format!("fatigue = 999, special_percent = 10, {special}, {}", claw(99, 100));
    let fight = beat(999, &keys, &[]);
    assert!((70..130).contains(&fight.count("leap")));
    assert_eq!(fight.count("leap") + fight.count("claw"), 999);
    assert!((35..=49).contains(&fight.damage().1));
}

#[test]
fn a_spell_replaces_one_round_and_costs_fatigue() {
    let spell = "spell = { name = 'bolt', penetration = 9, damage_type = 'impale' }";
    let casts = ["2 A cast = true", "2 A cast = true", "3 A cast = true"];
    let fight = beat(3, &format!("fatigue = 9, {spell}, {}", claw(99, 100)), &casts);
    assert_eq!((fight.when("bolt"), fight.when("claw")), (vec![2], vec![1, 3]));
    assert_eq!((fight.when("AlreadyCasting"), fight.when("TooTired")), (vec![2], vec![3]));
}

#[test]
fn delay_skips_rounds_and_fumble_spoils_them() {
    for (key, words) in [("delay_rounds", "B loses a round"), ("fumble_rounds", "B fumbles at A")] {
        let kind = format!(
            "kinds.x = {{ like = 'dragon', spell = {{ name = 'hex', penetration = 0, \
             damage_type = 'slash', {key} = 3 }} }}"
        );
        let fight = play(8, &kind, &["A x", "B brute"], &["1 A kill = 'B'", "2 A cast = true"]);
        assert_eq!((fight.count(words), fight.count("B hits")), (3, 5), "{key}");
    }
}

#[test]
fn the_log_says_who_hit_what_and_how_hard() {
    let fight = play(1, "", &["A brute", "B dummy"], &["1 A kill = 'B'"]);
    let log = fight.events.iter().map(|(_, event)| reenact_mud::describe(&fight.mud, event));
    let expected = ["A attacks B.", "B fights back against A.", "A hits B's hide with the fist."];
    assert_eq!(log.collect::<Vec<_>>(), expected);
}
