//! Engagement slots and the attack budget.

use reenact_arena::{Action, Fighter};
use reenact_math::{Angle, Length};

use crate::{Match, jab, play};

/// Enemies of `kinds` come at a dummy from due east, one behind the other.
fn pack(seconds: u32, content: &str, kinds: &[&str], orders: &[&str]) -> Match {
    let enemies =
        (0..).zip(kinds).map(|(index, kind)| format!("a{index} {kind} {} 20 180", 24 + index));
    let fighters: Vec<_> = ["p dummy 20 20 90".to_owned()].into_iter().chain(enemies).collect();
    play(seconds, content, &Vec::from_iter(fighters.iter().map(String::as_str)), orders)
}

fn slots(fight: &Match, tick: usize) -> Vec<u8> {
    fight.games[tick].fighters().iter().filter_map(|it| Some(it.claim?.slot)).collect()
}

fn bearing(fight: &Match, index: usize) -> Angle {
    Angle::of(fight.end(index).at - fight.end(0).at)
}

#[test]
fn surround_bias_runs_from_a_fan_to_a_full_circle() {
    let claimed = |bias| {
        slots(&pack(1, &format!("tuning.surround_permille = {bias}"), &["larva"; 4], &[]), 2)
    };
    assert_eq!(claimed(0), [0, 1, 7, 2]);
    assert_eq!(claimed(1000), [0, 4, 2, 6]);
}

#[test]
fn preferences_are_read_as_the_target_faces() {
    let keen = "tuning = { preference_permille = 5000, surround_permille = 0 }";
    assert_eq!(slots(&pack(1, keen, &["brute", "skirmisher", "caster"], &[]), 2), [2, 0, 6]);
}

#[test]
fn the_ring_does_not_turn_with_its_target() {
    let spin = ["10 p aim = [0, -1], ability = 'jab'"];
    let fight = pack(1, "tuning.preference_permille = 5000", &["brute", "caster"], &spin);
    assert_ne!(fight.end(0).facing, Angle::QUARTER);
    assert_eq!([slots(&fight, 2), slots(&fight, 60)], [[2, 6]; 2]);
}

#[test]
fn a_pack_walks_to_within_half_a_slot_and_a_lone_enemy_comes_straight() {
    let content = "tuning = { preference_permille = 5000, attack_budget = 0 }";
    let fight = pack(8, content, &["brute", "caster"], &[]);
    for (index, slot) in [(1, 90), (2, 270)] {
        let off = bearing(&fight, index).between(Angle::degrees(slot));
        assert!((Angle::degrees(20)..=Angle::tenths(225)).contains(&off), "{off:?}");
    }
    assert_eq!(bearing(&pack(8, content, &["brute"], &[]), 1), Angle::ZERO);
}

#[test]
fn a_ninth_enemy_shares_a_slot_until_a_death_frees_one() {
    let shot = jab("active_ticks = 0, damage = 99, projectile = { speed_mm = 1000 }");
    let orders = ["3 p aim = [1, 0], ability = 'x'"];
    let fight = pack(
        1,
        &(shot + "kinds.larva.corpse_ticks = 9\nmoves.burst.damage = 0"),
        &["larva"; 9],
        &orders,
    );
    let shared = |tick| {
        Vec::from_iter((1..10).filter(|&it| fight.at(tick, it).claim.is_some_and(|it| it.shared)))
    };
    assert_eq!((shared(2), shared(20)), (vec![9], vec![]));
    assert_eq!(fight.at(20, 1).claim, None);
    assert_eq!(fight.at(20, 9).claim.unwrap().slot, fight.at(2, 1).claim.unwrap().slot);
}

#[test]
fn the_budget_limits_attackers_who_take_turns() {
    let fight = pack(12, "", &["skirmisher"; 5], &[]);
    let swinging = |game: &reenact_arena::Arena| {
        game.fighters().iter().filter(|it| matches!(it.action, Action::Swinging(_))).count()
    };
    assert_eq!(fight.games.iter().map(swinging).max(), Some(2));
    let hits = fight.hits_on(0);
    assert!((1..=5).all(|index| hits.iter().any(|hit| hit.cause.instigator.0 == index)));
}

#[test]
fn those_with_no_token_hold_the_waiting_ring() {
    let content = "tuning.attack_budget = 1\nkinds.skirmisher.moves = []";
    let fight = pack(4, content, &["skirmisher"; 2], &[]);
    for (index, radius) in [(1, 1400), (2, 3500)] {
        let distance = fight.end(index).at.distance(fight.end(0).at);
        assert!((distance - Length(radius)).abs() < Length(20), "{distance}");
    }
}

#[test]
fn a_slot_is_released_when_its_target_gets_out_of_sight() {
    let fight = pack(
        3,
        "kinds.brute = { sight_mm = 5000, speed_mm = 0 }",
        &["brute"],
        &["1 p walk = [-1, 0]"],
    );
    assert_eq!((fight.when("SlotClaimed").len(), fight.when("SlotReleased").len()), (1, 1));
}

#[test]
fn one_who_cannot_use_its_token_gives_it_up() {
    let content = "tuning.attack_budget = 1\nkinds.brute.speed_mm = 0";
    let fight = pack(7, content, &["brute", "skirmisher"], &[]);
    assert_eq!(fight.when("TokenChanged { who: FighterId(2), held: true }"), [303]);
}

#[test]
fn one_who_shares_a_slot_is_pulled_toward_it_less() {
    let ring = ["a larva 26 20 0", "a2 larva 17 25 0", "a3 larva 17 15 0", "a4 larva 20 26 0"];
    let heading = |enemies: &[&str]| {
        let content = "tuning = { slots = 3, attack_budget = 0, preference_permille = 9000 }
            kinds.larva.preference = 'front'";
        let fight = play(1, content, &[&["p dummy 20 20 0"], enemies].concat(), &[]);
        let last = fight.at(2, 1 + enemies.iter().position(|&it| it == ring[3]).unwrap());
        (last.claim.map(|claim| (claim.slot, claim.shared)), last.walk.toward)
    };
    let (sharer, owner) = (heading(&ring), heading(&[ring[3], ring[1]]));
    assert_eq!([sharer.0, owner.0], [Some((0, true)), Some((0, false))]);
    let inward = Angle::degrees(270);
    assert!(Angle::ZERO < sharer.1.between(inward));
    assert!(sharer.1.between(inward) < owner.1.between(inward));
}

#[test]
fn each_fighter_knows_exactly_who_is_in_its_sight() {
    // They keep 5 m apart, so that nobody is pushed after sight is settled.
    let rows = (0..7).map(|nth| format!("p{nth} hero {} {} 0", 2 + nth * 5 % 11 * 3, 2 + nth * 5));
    let walk = |nth: usize| format!("1 p{nth} walk = [{}, 0]", ["1", "-0.4", "0.7"][nth % 3]);
    let (rows, orders): (Vec<_>, Vec<_>) = (rows.collect(), (0..7).map(walk).collect());
    let [rows, orders] = [&rows, &orders].map(|it| Vec::from_iter(it.iter().map(String::as_str)));
    let it = play(8, "", &rows, &orders);
    for game in &it.games[1..] {
        for own in game.fighters() {
            let kind = game.setup().kind(own.id);
            let sees = |it: &&Fighter| own.at.is_within(kind.sight_mm + kind.radius_mm, it.at);
            let seen = game.fighters().iter().filter(sees).map(|it| it.id);
            assert_eq!(own.nearby, Vec::from_iter(seen.filter(|&id| id != own.id)));
        }
    }
    assert!(it.when("LostSight").len() > 4);
}
