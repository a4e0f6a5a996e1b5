//! What makes a hit stronger or weaker.

use reenact_battle::*;
use reenact_math::Ratio;

use crate::play::{play, when};

fn first_hit(attacker: &str, target: &str, more: &str) -> Damage {
    let owner = attacker.split(' ').next().unwrap();
    let lines = format!(
        "{attacker} a at=[45,50]; {target} b at=[50,50]; 0 {owner} attack units=a target=b"
    );
    play(5, &format!("{lines}; {more}"))
        .hits("a")
        .iter()
        .find(|it| it.1.how != How::Trample)
        .unwrap()
        .1
}

#[test]
fn counters_and_damage_to_structures() {
    for (attacker, target, counter) in [
        ("rome spearman", "carthage horse_spearman", 2500),
        ("rome swordsman", "carthage horse_spearman", 1000),
        ("rome swordsman", "carthage catapult", 3000),
        ("rome horse_swordsman", "carthage catapult", 1000),
        ("rome archer", "carthage catapult", 1000),
        ("rome archer", "carthage elephant", 1680),
        ("rome archer", "nobody tower", 0),
        ("rome swordsman", "nobody tower", 120),
        ("rome ballista", "nobody tower", 1250),
        ("carthage elephant", "nobody tower", 1600),
        ("rome catapult", "nobody tower", 1750),
    ] {
        let hit = first_hit(attacker, target, "");
        let beat = hit.beat.map_or(1000, |beat| EXCHANGE[usize::from(beat)].damage.0 as u64);
        let expected = hit.base_thousandths * counter / 1000 * beat;
        assert_eq!(hit.exact_millionths, expected, "{attacker} against {target}");
    }
    let feeble = first_hit("rome swordsman", "nobody tower", "stats kind=swordsman melee_damage=2");
    assert_eq!(feeble.amount, 1);
}

#[test]
fn fractions_are_carried() {
    let it = play(
        16,
        "rome swordsman a at=[46,50]; nobody house b at=[50,50]; 0 rome attack units=a target=b",
    );
    assert_eq!(it.hits("a")[..25].iter().map(|hit| hit.1.amount).sum::<u32>(), 84);
}

#[test]
fn high_ground_takes_half_a_metre() {
    let on_hill = |height| {
        let lines = format!(
            "rome archer a at=[45,50]; carthage archer b at=[51,50]; hill at=[45,50] radius=4 height={height}"
        );
        let it = play(2, &lines);
        ["a", "b"].map(|name| it.first_hit(name).modifiers.high_ground.0)
    };
    assert_eq!([on_hill("0.5"), on_hill("0.49")], [[1800, 850], [1000, 1000]]);
}

#[test]
fn layouts_cover_by_arc() {
    for (owner, foe, figures) in [
        ("rome", "carthage", [150, 650, 1250, 1600, 450]),
        ("carthage", "rome", [450, 550, 1350, 1600, 750]),
    ] {
        let formed = |kind, facing| {
            let lines = format!(
                "{owner} swordsman b at=[30,50] facing={facing}; 0 {owner} defensive_layout units=b
                {foe} {kind} a at=[50,50] facing=180; 2 {foe} attack units=a target=b"
            );
            play(14, &lines)
        };
        let taken = |kind, facing| formed(kind, facing).first_hit("a").modifiers.layout_taken.0;
        let dealt = formed("swordsman", 0).first_hit("b").modifiers.layout_dealt.0;
        let blows = [0, 90, 180].map(|facing| taken("swordsman", facing));
        assert_eq!([taken("archer", 0), blows[0], blows[1], blows[2], dealt], figures);
    }
}

#[test]
fn everything_multiplies_in_one_hit() {
    let it = play(
        9,
        "rome swordsman b at=[30,50] count=2 spacing=[5,5]; 0 rome defensive_layout units=b
        0 rome formation units=b to=[30,50]; carthage archer a at=[48,50] facing=180
        hill at=[39,50] radius=5 height=3; 3.5 carthage move units=a to=[39,50]; 6.5 carthage hold units=a",
    );
    let hit = it.first_hit("a");
    assert_eq!(hit.modifiers.in_order().map(|it| it.0), [1000, 1800, 1500, 1000, 150, 880]);
    assert_eq!(hit.exact_millionths, 8_554_000);
}

#[test]
fn a_scattered_army_is_disrupted_until_it_has_drawn_up() {
    let it = play(
        20,
        "rome builder b at=[30,50] count=2 spacing=[40,5]; 0 rome formation units=b to=[30,50]
        carthage tower a at=[40,60]; 19 rome move units=b to=[5,5]",
    );
    let mut taken: Vec<_> = it.hits("a").iter().map(|hit| hit.1.modifiers.cohesion).collect();
    taken.dedup();
    assert_eq!(taken[0], Ratio(1080));
    assert!(taken.contains(&Ratio(880)) && it.last("b").army.is_none());
}

#[test]
fn a_projectile_only_shows_a_hit_that_is_already_dealt() {
    let it = play(4, "rome archer a at=[45,50]; carthage builder b at=[52,50]");
    let shown = when!(it, Event::Projectile { flight, .. } if flight.0 == 14);
    assert!(shown.len() > 2 && shown == when!(it, Event::Damage(Damage { amount: 26, .. })));
}

#[test]
fn healers_restore_five_every_two_seconds_to_allies_within_eight_metres() {
    let healed = |owner: &str, x: u32| {
        let lines = format!(
            "rome builder b at=[50,50]; carthage tower t at=[50,67]; {owner} healer h at=[{x},48]"
        );
        when!(play(5, &lines), Event::Healed { amount: 5, unit: Id(0), .. })
    };
    let ticks = healed("ally", 57);
    assert_eq!(ticks[1] - ticks[0], 120);
    assert!(healed("ally", 58).is_empty() && healed("carthage", 57).is_empty());
}
