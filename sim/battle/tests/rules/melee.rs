//! Contact, the exchange, locks and what walls do to them.

use reenact_battle::*;
use reenact_math::{Angle, Length};

use crate::play::{play, when};

const DUEL: &str = "rome swordsman a at=[48.5,50]; carthage swordsman b at=[51.5,50] facing=180";

#[test]
fn eight_beats_deal_eight_blows_in_eight_cooldowns() {
    let hits = play(8, DUEL).hits("a");
    let mut shares: Vec<_> = hits[..8].iter().map(|it| it.1.exact_millionths / 28_000).collect();
    shares.rotate_right(hits[0].1.beat.unwrap().into());
    assert_eq!(shares, [1375, 400, 1375, 1375, 0, 1700, 400, 1375]);
    assert_eq!(hits[..8].iter().map(|it| it.1.amount).sum::<u32>(), 8 * 28);
    let mut gaps: Vec<_> = hits[..9].windows(2).map(|pair| pair[1].0 - pair[0].0).collect();
    gaps.rotate_right(hits[0].1.beat.unwrap().into());
    assert_eq!(gaps, [28, 26, 35, 25, 24, 62, 28, 52]);
}

#[test]
fn ids_choose_the_first_beat() {
    let shifted = play(2, &format!("rome builder x at=[5,5]; {DUEL}"));
    assert_ne!(play(2, DUEL).first_hit("a").beat, shifted.first_hit("a").beat);
}

#[test]
fn the_unarmed_and_elephants_take_plain_blows() {
    for kind in ["builder", "elephant"] {
        let it = play(4, &format!("rome swordsman a at=[48,50]; carthage {kind} b at=[51,50]"));
        assert!(it.hits("a").len() > 3);
        let mut hits = [it.hits("a"), it.hits("b")].concat().into_iter();
        assert!(hits.all(|hit| hit.1.beat.is_none()), "{kind}");
    }
}

#[test]
fn hits_show_as_reactions_that_move_nobody() {
    let it = play(8, DUEL);
    for (tick, hit) in it.hits("a") {
        let expected = match hit.beat {
            Some(1 | 6) => ReactionKind::Block,
            Some(4) => ReactionKind::Evade,
            _ => ReactionKind::Flinch,
        };
        assert_eq!(it.at(tick, "b").reaction.unwrap().kind, expected);
        assert_eq!(it.at(tick - 1, "b").health - it.at(tick, "b").health, hit.amount);
    }
    assert!(it.states[100..].iter().any(|state| state.units[1].reaction.is_none()));
    assert_eq!(it.strayed("b"), 0);
}

#[test]
fn a_fight_goes_through_its_phases() {
    let it = play(
        9,
        "rome commander a at=[40,50]; carthage healer b at=[48,50]; stats kind=healer health=60",
    );
    let mut phases: Vec<_> = it.states.iter().map(|state| state.units[0].phase).collect();
    phases.dedup();
    assert_eq!(phases, [Phase::Idle, Phase::Closing, Phase::Engaged, Phase::Leaving, Phase::Idle]);
}

#[test]
fn contact_comes_from_slots_and_not_from_centres() {
    let holding = |facing| {
        let lines = format!(
            "rome swordsman a at=[50,50] facing={facing}; carthage healer b at=[50,53.8]
            0 rome hold units=a"
        );
        play(2, &lines)
    };
    assert_eq!(when!(holding(0), Event::ContactMade { soldiers: 3, .. }).len(), 1);
    assert!(holding(90).targets("a").is_empty());
    assert_eq!(play(1, DUEL).last("a").front, 12);
}

#[test]
fn casualties_empty_slots_and_leave_the_blows_as_strong() {
    let it = play(15, DUEL);
    let soldiers = it.battle.body(it.id("a")).unwrap().slots().count() as u32;
    assert!(soldiers < 12 && soldiers == (it.last("a").health * 18).div_ceil(1150));
    assert!(it.hits("a").iter().all(|hit| hit.1.base_thousandths == 28_000));
}

#[test]
fn first_contact_turns_a_unit_from_its_order_which_it_then_resumes() {
    let it = play(
        12,
        "rome swordsman a at=[40,50]; carthage builder far at=[90,50]; 0 rome attack units=a target=far
        carthage spearman b at=[46,54] facing=270; stats kind=spearman health=100",
    );
    assert_eq!(it.reasons("a"), [Reason::Order, Reason::MeleeLock, Reason::OrderResumed]);
    assert!(it.at(it.targets("a")[1].0, "a").is_locked());
}

#[test]
fn a_move_order_breaks_a_lock() {
    let it =
        play(6, &format!("{DUEL}; 2 carthage move units=b to=[90,50]; 2 carthage run units=b"));
    assert!(it.at(119, "b").is_locked() && it.at(120, "b").target.is_none());
    assert!(!it.last("a").is_locked() && it.strayed("b") > 12_000);
}

#[test]
fn duellists_circle_and_squads_do_not() {
    let it = play(1, "rome commander a at=[49.2,50]; carthage commander b at=[50.8,50] facing=180");
    let line = it.last("b").position - it.last("a").position;
    assert!(Angle::of(line).between(Angle::ZERO) > Angle::degrees(20));
    assert!((line.length() - Length(1600)).abs() < Length(100));
    assert_eq!(play(3, DUEL).strayed("a"), 0);
}

#[test]
fn archers_draw_knives_when_an_enemy_closes_in_unless_it_is_an_elephant() {
    let against = |kind| {
        let lines = format!("rome archer a at=[40,50]; carthage {kind} b at=[52,50] facing=180");
        let mut hows: Vec<_> = play(7, &lines).hits("a").iter().map(|hit| hit.1.how).collect();
        hows.dedup();
        hows
    };
    assert_eq!(against("swordsman"), [How::Arrow, How::Melee]);
    assert_eq!(against("elephant"), [How::Arrow]);
}

#[test]
fn no_blow_passes_a_wall_a_joint_or_a_closed_gate_but_arrows_do() {
    let across = |kind: &str, middle: &str| {
        let lines = format!(
            "rome {kind} a at=[48.9,50]; carthage builder b at=[51.1,50]; {middle}
            nobody wall south from=[50,0] to=[50,48]; nobody wall north from=[50,52] to=[50,100]
            0 rome attack units=a target=b"
        );
        let it = play(4, &lines);
        when!(it, Event::Damage(_) | Event::ContactMade { .. } | Event::Locked { .. }).len()
    };
    let (wall, gate) =
        ("nobody wall w from=[50,48] to=[50,52]", "rome gate g from=[50,48] to=[50,52]");
    assert_eq!([across("spearman", wall), across("spearman", gate)], [0, 0]);
    assert!(across("spearman", &format!("{gate} open=true")) > 0 && across("archer", wall) > 0);
}

#[test]
fn a_slot_beyond_a_structure_makes_no_contact() {
    // The centres see each other past the wall's end; only the squad's far wing is near enough.
    let hits = |wall: &str| {
        let lines = format!(
            "rome archer b at=[50,50] facing=90; stats kind=archer soldiers=8 ranged_range=1; {wall}
            carthage commander a at=[53.6,51.5]; 0 carthage hold units=a; 0 rome hold units=b"
        );
        play(2, &lines).hits("a").len()
    };
    assert!(hits("") > 0);
    assert_eq!(hits("nobody wall w from=[51.5,50.2] to=[51.5,40]"), 0);
}
