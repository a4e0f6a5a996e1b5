//! Engines, towers, elephants and mounted charges.

use reenact_battle::*;

use crate::play::{Played, load, play, source, when};

#[test]
fn an_engine_loads_for_two_seconds_and_again_after_moving() {
    let field =
        "rome catapult a at=[40,50]; nobody house b at=[55,50]; 0 rome attack units=a target=b";
    let shots = |lines: &str| when!(play(7, lines), Event::Projectile { how: How::Stone, .. });
    assert_eq!(shots(field), [120, 390]);
    let moved =
        format!("{field}; 1.5 rome move units=a to=[41,50]; 2 rome attack units=a target=b");
    assert_eq!(shots(&moved), [239]);
}

#[test]
fn a_catapult_cannot_shoot_into_its_dead_zone_and_backs_off_when_ordered_to() {
    let field = "rome catapult a at=[50,50]; carthage healer b at=[53.5,50]";
    assert!(play(6, field).targets("a").is_empty());
    let ordered = play(6, &format!("{field}; 0 rome attack units=a target=b"));
    let line = ordered.first_hit("a").line;
    assert!(line.from.distance(line.to).0 >= 4000);
}

#[test]
fn a_stone_staggers_and_the_staggered_take_plain_blows() {
    let it = play(
        8,
        "rome catapult e at=[35,50]; rome swordsman a at=[48.5,50]; carthage swordsman b at=[51.5,50]",
    );
    let stones: Vec<u32> = it.hits("e").iter().map(|hit| hit.0).collect();
    let is_staggered =
        |tick: u32| stones.iter().any(|stone| (stone + 1..stone + 36).contains(&tick));
    assert!(it.hits("a").iter().all(|hit| hit.1.beat.is_none() == is_staggered(hit.0)));
    assert!(it.hits("a").iter().any(|hit| hit.1.beat.is_none()));
}

#[test]
fn only_engines_pick_on_structures() {
    let it = play(
        4,
        "rome ballista e at=[35,50]; rome swordsman a at=[46,50]; carthage tower t at=[50,50]",
    );
    assert_eq!(it.first_hit("e").target, it.id("t"));
    assert!(it.targets("a").is_empty());
}

#[test]
fn a_tower_shoots_eighteen_metres_unless_it_is_neutral() {
    let shots = |owner: &str, x: &str| {
        let it = play(3, &format!("{owner} tower t at=[50,50]; carthage builder b at=[{x},50]"));
        when!(it, Event::Damage(Damage { amount: 30, .. }))
    };
    let ticks = shots("rome", "68");
    assert_eq!(ticks[1] - ticks[0], 108);
    assert!(shots("rome", "68.1").is_empty() && shots("nobody", "60").is_empty());
}

#[test]
fn an_elephant_charges_for_three_seconds_then_waits_eight() {
    let it = play(
        16,
        "carthage elephant a at=[10,50]; rome builder b at=[26,50]; stats kind=builder speed=2.6
        0 carthage attack units=a target=b; 1 rome move units=b to=[95,50]",
    );
    let starts = when!(it, Event::ChargeStarted { .. });
    assert_eq!((starts[0], starts[1] - starts[0]), (26, 660));
    assert_eq!([20, 100, 210].map(|tick| it.at(tick, "a").speed.0), [2400, 4320, 2400]);
}

#[test]
fn an_elephant_wades_into_a_squad_but_strikes_a_single_body_from_afar() {
    let reach = |kind: &str| {
        let it = play(8, &format!("carthage elephant a at=[42,50]; rome {kind} b at=[50,50]"));
        let blow = it.hits("a").into_iter().find(|hit| hit.1.how == How::Melee).unwrap().1;
        blow.line.from.distance(blow.line.to).0
    };
    assert!(reach("builder") <= 1300 && reach("healer") > 3800);
}

#[test]
fn a_moving_elephant_tramples_enemies_only_and_not_through_walls() {
    let it = play(
        10,
        "carthage elephant a at=[40,50]; 0 carthage move units=a to=[60,50]; rome healer foe at=[44,52]
        carthage healer friend at=[48,52]; nobody sheep s at=[52,52]; rome healer safe at=[56,47.7]
        nobody wall w from=[52,48.85] to=[60,48.85]; rome healer last at=[62.4,50]",
    );
    let mut hits = it.hits("a");
    hits.retain(|hit| hit.1.how == How::Trample);
    assert!(hits.iter().all(|hit| hit.1.amount == 10 && hit.0 <= 500));
    assert_eq!(hits[1].0 - hits[0].0, 15);
    assert!(hits.iter().all(|hit| [it.id("foe"), it.id("last")].contains(&hit.1.target)));
}

#[test]
fn a_badly_hurt_elephant_panics_half_the_time() {
    let lines =
        "carthage elephant a at=[50,50]; carthage builder own at=[50,53]; rome tower t at=[60,50]
        stats kind=elephant health=1000; stats kind=tower ranged_damage=701 ranged_cooldown=60
        1 carthage stop units=a";
    let matches = (0..40).map(|seed| Played::new(load(&source(11, lines), Some(seed))));
    let panics: Vec<_> = matches.filter(|it| it.at(30, "a").is_panicking()).collect();
    assert!((12..=28).contains(&panics.len()), "{}", panics.len());
    for it in panics {
        assert_eq!(when!(it, Event::Calmed { .. }), [when!(it, Event::Panicked { .. })[0] + 600]);
        assert_eq!(when!(it, Event::Refused { reason: Refusal::Panicking, .. }), [60]);
        assert!(it.strayed("a") > 3000 && it.hits("a").is_empty());
    }
}

fn charge(kind: &str, more: &str) -> Played {
    let lines = format!(
        "carthage horse_swordsman a at=[20,50]; rome {kind} b at=[50,50] facing=180
        3 carthage charge units=a target=b; {more}"
    );
    play(10, &lines)
}

fn impacts(it: &Played) -> Vec<(How, u64)> {
    let impacts = it.find(|event| match event {
        Event::Damage(hit @ Damage { how: How::Charge | How::BracedSpears, .. }) => {
            Some((hit.how, hit.exact_millionths / 1_000_000))
        }
        _ => None,
    });
    impacts.into_iter().map(|it| it.1).collect()
}

#[test]
fn a_charge_costs_infantry_a_quarter_once() {
    assert_eq!(impacts(&charge("spearman", "")), [(How::Charge, 1060 / 4)]);
    let covered = charge("swordsman", "0 rome defensive_layout units=b");
    assert_eq!(impacts(&covered), [(How::Charge, 1150 * 85 / 400)]);
    assert_eq!(impacts(&charge("horse_spearman", "")), []);
}

#[test]
fn braced_spears_cost_the_riders_half() {
    let it = charge("spearman", "0 rome hold units=b");
    assert_eq!(impacts(&it), [(How::BracedSpears, 1850 / 2)]);
}

#[test]
fn a_charge_needs_four_metres_a_second() {
    let at = |speed| {
        let it = charge("spearman", &format!("stats kind=horse_swordsman speed={speed}"));
        assert_eq!(when!(it, Event::ChargeEnded { .. }).len(), 1);
        impacts(&it).len()
    };
    assert_eq!([at("2.7"), at("2.6")], [1, 0]);
}

#[test]
fn no_charge_starts_from_a_defensive_layout_or_on_winded_horses() {
    let lines =
        "stats kind=horse_swordsman layout=shield_wall; 0 carthage defensive_layout units=a";
    let it = charge("archer", lines);
    assert_eq!(when!(it, Event::Refused { reason: Refusal::InDefensiveLayout, .. }), [180]);
    let it = charge("spearman", "9 carthage charge units=a target=b");
    assert_eq!(when!(it, Event::Refused { reason: Refusal::Winded, .. }), [540]);
}
