//! Answering attacks, and calling for help.

use reenact_battle::*;

use crate::play::{Played, play, when};

fn alerts(it: &Played, kind: Alert) -> Vec<(u32, usize)> {
    it.find(|event| match event {
        Event::Alert { unit: Id(0), alert, recruits, .. } if *alert == kind => Some(recruits.len()),
        _ => None,
    })
}

/// A builder under fire from an archer whom no Roman can see.
const SNIPED: &str = "rome builder victim at=[50,50]; carthage archer sniper at=[80,50]
    stats nation=carthage kind=archer ranged_range=40 ranged_cooldown=0.2 ranged_damage=1
    0 carthage attack units=sniper target=victim";

#[test]
fn an_attack_recruits_twelve_allies_once_a_second() {
    let it = play(
        2,
        &format!("{SNIPED}; ally commander help at=[47,50] count=16 ranks=4 spacing=[1,1]"),
    );
    let [(first, 12), (second, _)] = alerts(&it, Alert::UnderAttack)[..] else { panic!() };
    assert!(second - first >= 60 && it.hits("sniper").len() > 6);
}

#[test]
fn an_alert_carries_nine_metres_and_brings_archers_into_range() {
    let it =
        play(12, &format!("{SNIPED}; rome archer near at=[50,58.9]; rome archer far at=[50,40.9]"));
    assert_eq!(it.reasons("near"), [Reason::Alert]);
    assert!(!it.hits("near").is_empty() && it.targets("far").is_empty());
}

#[test]
fn a_sighting_recruits_one() {
    let it = play(
        1,
        "rome swordsman scout at=[50,50]; carthage builder b at=[64,50]; rome commander c at=[44,50] count=3 spacing=[2,2]",
    );
    assert_eq!(alerts(&it, Alert::EnemySighted)[0].1, 1);
    assert_eq!(when!(it, Event::TargetChanged { reason: Reason::Alert, .. }).len(), 1);
}

#[test]
fn a_hit_turns_an_idle_unit_but_not_one_that_fights_or_moves() {
    let reasons = |more: &str| {
        let lines = SNIPED.replace("builder", "swordsman");
        play(3, &format!("{lines}; {more}")).reasons("victim")
    };
    assert_eq!(reasons(""), [Reason::Retaliation]);
    assert_eq!(reasons("0 rome move units=victim to=[50,90]"), []);
    let busy = "carthage builder b at=[38,50]; stats nation=carthage kind=archer ranged_cooldown=1";
    assert_eq!(reasons(busy), [Reason::Opportunity]);
}

#[test]
fn only_bots_join_an_ally_and_only_against_the_armed() {
    let reasons = |owner: &str, enemy: &str| {
        let lines = format!(
            "{owner} swordsman idle at=[30,50]; rome swordsman a at=[44,50]
            carthage {enemy} b at=[47.5,50]; 0 carthage hold units=b"
        );
        play(2, &lines).reasons("idle")
    };
    assert_eq!(reasons("ally", "swordsman"), [Reason::AssistedAlly]);
    assert_eq!([reasons("rome", "swordsman"), reasons("ally", "builder")], [[], []]);
}
