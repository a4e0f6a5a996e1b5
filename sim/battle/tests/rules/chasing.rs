//! Who chases, how far, and round what.

use reenact_battle::*;

use crate::play::{play, play_checked, when};

#[test]
fn opportunity_draws_melee_units_out_to_their_vision_and_archers_nowhere() {
    let sees = |kind: &str, x: &str| {
        play(3, &format!("rome {kind} a at=[50,50]; carthage builder b at=[{x},50]"))
    };
    assert!(sees("swordsman", "64.9").strayed("a") > 4000);
    assert!(sees("swordsman", "65.1").targets("a").is_empty());
    assert!(sees("archer", "57.7").targets("a").is_empty());
    let fled = play(
        9,
        "rome archer a at=[50,50]; rome swordsman s at=[50,70]; carthage builder b at=[57,50]
        carthage builder c at=[62,70]; stats kind=builder speed=4
        1 carthage move units=b to=[99,40]; 1 carthage move units=c to=[99,80]",
    );
    assert!(fled.strayed("a") == 0 && !fled.hits("a").is_empty());
    assert_eq!(when!(fled, Event::TargetDropped { reason: DropReason::TooFar, .. }).len(), 1);
}

#[test]
fn an_order_chases_as_it_says_and_nobody_chases_who_stands_fast() {
    let strayed = |before: &str, chase: bool| {
        let lines = format!(
            "rome swordsman a at=[20,50]; carthage builder b at=[60,50]; {before}
            4 rome attack units=a target=b chase={chase}"
        );
        play(6, &lines).strayed("a")
    };
    assert!(strayed("", true) > 4000);
    assert_eq!(strayed("", false), 0);
    assert_eq!(strayed("0 rome hold units=a", true), 0);
    assert_eq!(strayed("0 rome defensive_layout units=a", true), 0);
}

#[test]
fn a_unit_that_fell_into_a_brawl_follows_for_eight_metres() {
    let it = play(
        9,
        "rome swordsman a at=[40,50]; carthage builder far at=[90,50]; 0 rome attack units=a target=far
        carthage horse_swordsman b at=[46,53]; 3 carthage move units=b to=[46,99]",
    );
    let dropped = when!(it, Event::TargetDropped { reason: DropReason::TooFar, .. })[0];
    let apart = it.at(dropped, "a").position.distance(it.at(dropped, "b").position);
    assert!((8000..8100).contains(&apart.0), "{apart}");
}

#[test]
fn a_ring_goal_is_issued_again_only_when_the_target_moves() {
    let field = "rome swordsman a at=[20,50]; carthage builder b at=[60,50]; 0 rome attack units=a target=b";
    assert_eq!(when!(play(16, field), Event::ChaseIssued { .. }), [1]);
    let it = play(10, &format!("{field}; 5 carthage move units=b to=[60.4,50]"));
    assert_eq!(when!(it, Event::ChaseIssued { purpose: Purpose::Ring(_), .. }), [1, 306]);
}

#[test]
fn a_faster_unit_lands_blows_on_one_that_walks_away() {
    let it = play(
        10,
        "rome horse_swordsman a at=[10,50]; carthage builder b at=[18,50]; 0 carthage move units=b to=[99,50]",
    );
    assert!(it.hits("a").len() >= 9, "{}", it.hits("a").len());
}

/// A wall of twice `half` metres between the swordsmen and an enemy 6 m away.
fn behind_wall(kind: &str, half: i32, more: &str) -> crate::play::Played {
    let (from, to) = (50 - half, 50 + half);
    let lines = format!(
        "rome swordsman a at=[47,50]; carthage {kind} b at=[53,50]; stats kind=archer ranged_damage=1
        nobody wall w from=[50,{from}] to=[50,{to}]; {more}"
    );
    play(25, &lines)
}

#[test]
fn a_fight_is_worth_a_detour_of_eight_metres_and_an_answer_sixteen() {
    let reasons = |kind, half| behind_wall(kind, half, "").reasons("a").first().copied();
    assert_eq!([4, 6].map(|half| reasons("builder", half)), [Some(Reason::Opportunity), None]);
    assert_eq!([8, 10].map(|half| reasons("archer", half)), [Some(Reason::Retaliation), None]);
}

#[test]
fn units_skirt_a_house_unbidden_and_a_long_wall_when_ordered() {
    let it = play(
        10,
        "rome swordsman a at=[45,50]; carthage builder b at=[55,50]; nobody house h at=[50,50]",
    );
    assert!(!it.hits("a").is_empty());
    let it = behind_wall("builder", 20, "0 rome attack units=a target=b");
    assert!(!it.hits("a").is_empty() && it.strayed("a") > 20_000);
    assert_eq!(when!(it, Event::ChaseIssued { purpose: Purpose::Bypass, .. }), [1]);
}

#[test]
fn a_besieger_shot_over_the_wall_keeps_breaching_and_the_breach_opens_a_way() {
    let it = play(
        25,
        "rome swordsman a at=[47,50]; carthage archer b at=[54,50]; stats kind=wall health=30
        nobody wall s from=[50,0] to=[50,49]; nobody wall w from=[50,49] to=[50,51]
        nobody wall n from=[50,51] to=[50,100]; 0 rome attack units=a target=w",
    );
    let fell = when!(it, Event::Died { .. })[0];
    assert!(it.hits("b")[0].0 < fell && it.targets("a")[1].0 >= fell);
    assert!(it.hits("a").iter().any(|hit| hit.1.target == it.id("b")));
}

#[test]
fn no_number_of_enemies_behind_a_wall_hides_one_round_a_house() {
    for count in [6, 30] {
        let it = play_checked(
            1,
            &format!(
                "rome commander me at=[30,50]; carthage builder far at=[18,50]; nobody house h at=[24,50]
                carthage builder walled at=[37,50] count={count} ranks=3 spacing=[1,1]; nobody wall w from=[32,0] to=[32,100]"
            ),
        );
        assert_eq!(it.targets("me")[0].1, (it.id("far"), Reason::Opportunity));
    }
}

#[test]
fn an_approach_is_planned_again_when_a_gate_shuts_on_its_point() {
    let lines =
        "rome commander a at=[20,50]; carthage house h at=[40,50]; 0 rome attack units=a target=h
        carthage gate g from=[37,46] to=[37,54] open=true";
    let chases =
        |it: &crate::play::Played| when!(it, Event::ChaseIssued { purpose: Purpose::Approach, .. });
    assert_eq!(chases(&play_checked(3, lines)), [1]);
    let it = play_checked(15, &format!("{lines}; 1 carthage set_gate gate=g open=false"));
    assert!(matches!(chases(&it)[..], [1, 60..=72]) && !it.hits("a").is_empty());
}

#[test]
fn a_second_attacker_makes_for_a_slot_beside_the_fight() {
    let it = play_checked(
        6,
        "rome commander first at=[49,50]; rome commander second at=[40,50.5]; carthage commander b at=[50,50]
        0 carthage hold units=b; 0 rome attack units=first target=b; 1 rome attack units=second target=b
        stats nation=rome kind=commander vision=0; 0 rome move units=second to=[40,70]",
    );
    let second = it.id("second");
    let chases = it.find(|event| match *event {
        Event::ChaseIssued { unit, purpose, .. } if unit == second => Some(purpose),
        _ => None,
    });
    assert_eq!(chases, [(60, Purpose::Slot(reenact_math::Angle::QUARTER))]);
    assert!(!it.hits("second").is_empty());
}
