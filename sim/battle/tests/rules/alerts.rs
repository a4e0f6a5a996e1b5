//! Answering attacks, and calling for help.

use reenact_battle::*;

use crate::play::{Played, play, play_checked, when};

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

#[test]
fn a_killing_hit_raises_an_alert() {
    let it = play_checked(
        2,
        &format!(
            "{SNIPED}; stats kind=builder health=1; rome commander help at=[44,50] count=3 spacing=[2,2]"
        ),
    );
    assert_eq!(alerts(&it, Alert::UnderAttack), [(when!(it, Event::Died { .. })[0], 3)]);
}

#[test]
fn a_sighting_does_not_silence_the_alert_for_an_attack() {
    let it = play_checked(
        1,
        "rome commander victim at=[50,50]; rome commander help at=[44,50] count=5 spacing=[2,2] facing=0
        carthage archer raider at=[57,50]; stats nation=rome kind=commander vision=8 speed=0.1
        stats kind=archer ranged_cooldown=0.6",
    );
    let ([(sighted, 1)], [(attacked, 4)]) =
        (&alerts(&it, Alert::EnemySighted)[..], &alerts(&it, Alert::UnderAttack)[..])
    else {
        panic!()
    };
    assert!(sighted < attacked && *attacked == it.hits("raider")[0].0);
}

#[test]
fn first_contact_is_answered_without_a_melee_weapon_too() {
    for (kind, reasons) in [
        ("healer", &[][..]),
        ("builder", &[]),
        ("catapult", &[]),
        ("ballista", &[Reason::MeleeLock]),
    ] {
        let it = play_checked(
            1,
            &format!(
                "rome {kind} victim at=[50,50]; carthage commander raider at=[51.8,50]; carthage builder far at=[50,60]
                0 carthage attack units=raider target=victim; 0 rome attack units=victim target=far"
            ),
        );
        assert_eq!(alerts(&it, Alert::UnderAttack)[0].0, 1, "{kind}");
        let turns: Vec<_> =
            it.reasons("victim").into_iter().filter(|it| *it != Reason::Order).collect();
        assert_eq!(turns, reasons, "{kind}");
        assert!(when!(it, Event::Locked { .. }).is_empty());
    }
}
