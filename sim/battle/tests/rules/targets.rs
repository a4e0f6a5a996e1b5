//! The target rule, wildlife and commitment.

use reenact_battle::*;

use crate::play::{play, when};

#[test]
fn the_target_rule_has_one_answer_for_each_intent() {
    use TargetRefusal::{Friendly, Neutral, PassiveWildlife};
    let it = play(
        1,
        "rome builder own at=[10,10]; ally builder friend at=[20,10]; carthage builder foe at=[30,10]
        nobody sheep sheep at=[40,10]; nobody wolf wolf at=[50,10]; nobody house ruin at=[60,10]
        ally house home at=[70,10]; carthage house fort at=[80,10]",
    );
    for (name, ordered, automatic) in [
        ("own", Some(Friendly), Some(Friendly)),
        ("friend", Some(Friendly), Some(Friendly)),
        ("home", Some(Friendly), Some(Friendly)),
        ("foe", None, None),
        ("fort", None, None),
        ("sheep", None, Some(PassiveWildlife)),
        ("wolf", None, Some(PassiveWildlife)),
        ("ruin", None, Some(Neutral)),
    ] {
        let ask = |intent| it.battle.may_attack(OwnerId(0), it.id(name), intent).err();
        assert_eq!(ask(Intent::Ordered), ordered.map(Refusal::Target), "{name}");
        assert_eq!(ask(Intent::AutoAcquired), automatic.map(Refusal::Target), "{name}");
    }
}

#[test]
fn nobody_turns_on_allies_or_passive_animals() {
    let it = play(
        5,
        "rome archer a at=[50,50]; ally swordsman b at=[55,50]; rome tower t at=[50,58]
        rome ballista e at=[40,50]; nobody sheep s at=[50,45]; nobody wolf w at=[45,46]",
    );
    assert_eq!(when!(it, Event::TargetChanged { .. } | Event::Damage(_)), [0; 0]);
}

#[test]
fn a_hunted_sheep_flees_and_only_the_hunter_follows() {
    let it = play(
        15,
        "rome archer a at=[50,50]; ally archer b at=[55,55]; nobody sheep s at=[55,50]
        0 rome attack units=a target=s",
    );
    assert_eq!(it.at(it.hits("a")[0].0 + 5, "s").speed.0, 3400);
    assert!(!it.last("s").is_alive() && it.targets("b").is_empty());
}

#[test]
fn a_wolf_that_goes_for_someone_is_hostile_until_nine_seconds_after() {
    let it = play(
        20,
        "rome horse_swordsman a at=[50,50]; nobody wolf w at=[52,50]; rome archer b at=[52,57]
        stats kind=wolf health=5000 speed=0; 0 rome hold units=b
        3 rome move units=[\"a\",\"b\"] to=[10,50]",
    );
    assert_eq!(it.first_hit("w").base_thousandths, 7000);
    assert!(it.targets("b")[0].0 >= when!(it, Event::Roused { .. })[0]);
    let last_blood = *when!(it, Event::Damage(_)).last().unwrap();
    assert_eq!(when!(it, Event::Calmed { .. }), [last_blood + 540]);
}

#[test]
fn a_wolf_that_is_shot_comes_for_the_archer() {
    let it = play(
        5,
        "rome archer a at=[50,50]; nobody wolf w at=[57,50]; stats kind=wolf health=500
        0 rome attack units=a target=w",
    );
    assert_eq!(it.reasons("w"), [Reason::Retaliation]);
    assert_eq!(it.first_hit("w").target, it.id("a"));
}

/// A rider passes through the swordsmen's reach just after they have set off for someone else.
const DISTRACTION: &str = "rome swordsman a at=[50,50]; carthage builder far at=[64,50]
    carthage horse_swordsman near at=[50,66] facing=270; stats kind=horse_swordsman speed=30
    0.2 carthage move units=near to=[51,53.5]; stats kind=swordsman speed=0.5
    stats kind=horse_swordsman vision=0 melee_range=1 soldiers=1; stats kind=swordsman melee_range=3";

#[test]
fn commitment_holds_a_switch_back_for_eight_tenths_of_a_second() {
    let it = play(3, DISTRACTION);
    let [(taken, first), (switched, second)] = it.targets("a")[..] else { panic!() };
    assert_eq!(first, (it.id("far"), Reason::Opportunity));
    assert_eq!(second, (it.id("near"), Reason::InReach));
    assert!(when!(it, Event::SwitchHeldBack { .. })[0] < switched);
    assert_eq!(switched - taken, 48);
    assert!(it.last("a").target.unwrap().chase, "the flag is kept");
}

#[test]
fn an_order_wins_at_once() {
    let it = play(1, &format!("{DISTRACTION}; 0.3 rome attack units=a target=near"));
    assert_eq!(it.targets("a")[1], (18, (it.id("near"), Reason::Order)));
}

#[test]
fn a_target_is_not_given_up_in_mid_swing() {
    let it = play(
        8,
        "rome archer a at=[50,50]; carthage builder b at=[57,50]; stats kind=archer ranged_cooldown=8
        1 carthage move units=b to=[90,50]",
    );
    let dropped = when!(it, Event::TargetDropped { reason: DropReason::OutOfReach, .. })[0];
    assert!(dropped > 240 && it.hits("a").is_empty(), "{dropped}");
}
