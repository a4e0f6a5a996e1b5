//! Hold, guard, patrol, running, layouts and formations.

use reenact_battle::*;
use reenact_math::{Angle, Vec2};

use crate::play::{play, play_checked, when};

#[test]
fn holding_lengthens_reach_and_hardens_blows_as_the_query_says() {
    for (kind, mode, x, range, damage) in [
        ("archer", Mode::Ranged, "61.3", 11_400, 1500),
        ("spearman", Mode::Melee, "56.5", 5200, 1500),
        ("swordsman", Mode::Melee, "52.5", 1700, 1750),
    ] {
        let lines =
            format!("rome {kind} a at=[50,50]; carthage healer b at=[{x},50]; 0 rome hold units=a");
        let it = play(2, &lines);
        assert_eq!(it.battle.effective_range(it.id("a"), mode).unwrap().max.0, range);
        assert_eq!((it.first_hit("a").modifiers.hold.0, it.strayed("a")), (damage, 0));
    }
}

#[test]
fn a_guard_fights_within_its_reach_and_walks_home() {
    let it = play(
        20,
        "rome swordsman a at=[50,50]; carthage healer near at=[59,50]; carthage builder far at=[61,56]
        stats kind=healer health=50; 0 rome guard units=a",
    );
    assert!(it.targets("a").len() == 1 && !it.last("near").is_alive());
    assert!(it.strayed("a") > 5000 && it.is_near("a", 50, 50));
    assert!(matches!(it.last("a").stance, Stance::Guard(_)));
}

#[test]
fn a_guard_answers_fire_from_beyond_its_reach() {
    let it = play(
        3,
        "rome swordsman a at=[50,50]; carthage archer b at=[60.5,50]; 0 rome guard units=a
        0 carthage hold units=b",
    );
    assert_eq!(it.reasons("a"), [Reason::Retaliation]);
}

#[test]
fn a_guard_on_its_way_home_picks_no_fight_unless_it_is_stuck() {
    let field = "rome swordsman a at=[30,50]; carthage builder b at=[50,58]; 0 rome guard units=a at=[50,50]";
    let it = play(11, field);
    assert!(
        it.targets("a")[0].0 >= when!(it, Event::MoveEnded { purpose: Purpose::Return, .. })[0]
    );
    let shut_out = "rome swordsman a at=[45,50]; carthage builder b at=[44,56]; 0 rome guard units=a at=[50,50]
        nobody wall w from=[48,0] to=[48,100]";
    assert!(!play(8, shut_out).hits("a").is_empty());
}

#[test]
fn a_guard_follows_its_ward_until_a_move_ends_it() {
    let it = play(
        20,
        "rome swordsman a at=[20,50]; ally healer b at=[25,50]; 0 rome guard units=a target=b
        0 ally move units=b to=[45,50]; 15 rome move units=a to=[40,55]",
    );
    assert!(it.at(890, "a").position.distance(Vec2::metres(45, 50)).0 < 4000);
    assert!(it.last("a").stance == Stance::Free && it.is_near("a", 40, 55));
}

#[test]
fn a_patrol_goes_to_and_fro_and_even_its_archers_give_chase() {
    let it = play(
        30,
        "rome archer a at=[30,50]; carthage healer b at=[50,65]; stats kind=healer health=50
        0 rome patrol units=a to=[50,50]",
    );
    assert_eq!(it.reasons("a"), [Reason::Patrol]);
    let ends = when!(it, Event::MoveEnded { .. });
    assert_eq!([0, 1, 2].map(|nth| it.at(ends[nth], "a").position.x.0), [50_000, 30_000, 50_000]);
    assert!(!it.last("b").is_alive());
}

#[test]
fn an_attack_move_fights_on_the_way_and_a_move_does_not() {
    for (order, survives) in [("attack_move", false), ("move", true)] {
        let lines = format!(
            "rome swordsman a at=[30,50]; carthage healer b at=[40,55]; stats kind=healer health=50
            0 rome {order} units=a to=[60,50]"
        );
        let it = play(20, &lines);
        assert!(it.is_near("a", 60, 50) && it.last("b").is_alive() == survives, "{order}");
    }
}

#[test]
fn running_and_layouts_change_the_pace() {
    for (owner, formed, broken, walk, slowed) in
        [("rome", 180, 84, 2100, 882), ("carthage", 120, 54, 2400, 1392)]
    {
        let lines = format!(
            "{owner} swordsman a at=[10,50]; 0 {owner} move units=a to=[90,50]; 1 {owner} run units=a
            2 {owner} defensive_layout units=a; 7 {owner} defensive_layout units=a on=false"
        );
        let it = play(9, &lines);
        let second = |from| it.at(from + 60, "a").position.x.0 - it.at(from, "a").position.x.0;
        assert_eq!([second(59), second(330)], [walk * 3 / 2, slowed]);
        assert_eq!(when!(it, Event::LayoutChanged { .. }), [120, 120 + formed, 420, 420 + broken]);
    }
}

#[test]
fn an_army_draws_up_in_its_shape() {
    for (shape, ranks) in [("line", vec![6]), ("column", vec![2, 2, 2]), ("wedge", vec![3, 2, 1])] {
        let lines = format!(
            "rome swordsman a at=[30,50] count=6; 0 rome formation units=a to=[50,50] facing=90 shape={shape}"
        );
        let it = play(30, &lines);
        let units = &it.battle.state().units;
        let mut depths: Vec<_> = units.iter().map(|unit| unit.position.y).collect();
        depths.sort();
        assert_eq!(depths.chunk_by(|a, b| a == b).map(<[_]>::len).collect::<Vec<_>>(), ranks);
        assert!(units.iter().all(|unit| unit.facing == Angle::QUARTER));
    }
}

#[test]
fn an_escort_can_have_its_reach_centred_elsewhere() {
    let first_target = |centre: &str| {
        let lines = format!(
            "rome swordsman a at=[50,50]; rome house ward at=[45,50]; carthage builder east at=[60,50]
            0 rome guard units=a target=ward {centre}"
        );
        play_checked(2, &lines).reasons("a")
    };
    assert_eq!([first_target(""), first_target("at=[55,50]")], [vec![], vec![Reason::Opportunity]]);
}

#[test]
fn the_undead_keep_to_where_they_rose_until_they_are_freed() {
    let lines = "undead swordsman a at=[50,50]; rome builder b at=[61,50]";
    assert_eq!(play_checked(2, lines).strayed("a"), 0);
    assert!(play_checked(2, &format!("{lines}; 0 undead stop units=a")).strayed("a") > 1000);
}
