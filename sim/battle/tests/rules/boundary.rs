//! What is refused: commands, scenarios, setups and states.

use reenact::scenario::{Source, Variation};
use reenact::{Game, Scenarios};
use reenact_battle::*;
use reenact_math::{Length, Vec2};

use crate::play::{load, play, source, when};

const FIELD: &str = "rome swordsman a at=[10,10]; rome healer h at=[20,10]
    carthage archer foe at=[90,90]; carthage gate g from=[50,50] to=[50,54]; rome tower t at=[5,50]";

#[test]
fn a_refused_command_says_why_and_changes_nothing() {
    let battle = Battle::new(&load(&source(1, FIELD), None).setup).unwrap();
    let mut untouched = battle.clone();
    reenact::step(&mut untouched, &[]);
    for (owner, order, reason) in [
        (9, r#"{"stop":{"units":[0]}}"#, Refusal::UnknownOwner),
        (0, r#"{"stop":{"units":[]}}"#, Refusal::NoUnits),
        (0, r#"{"stop":{"units":[4294967295]}}"#, Refusal::UnknownUnit),
        (2, r#"{"hold":{"units":[0]}}"#, Refusal::NotOwned),
        (0, r#"{"attack":{"units":[4],"target":2}}"#, Refusal::NotAUnit),
        (0, r#"{"attack":{"units":[1],"target":2}}"#, Refusal::CannotAttack),
        (0, r#"{"attack":{"units":[0],"target":1}}"#, Refusal::Target(TargetRefusal::Friendly)),
        (0, r#"{"attack":{"units":[0],"target":5}}"#, Refusal::Target(TargetRefusal::Unknown)),
        (0, r#"{"move":{"units":[0],"to":{"x":-2147483648,"y":0}}}"#, Refusal::OffMap),
        (0, r#"{"guard":{"units":[0],"target":2}}"#, Refusal::CannotGuardThat),
        (0, r#"{"charge":{"units":[0],"target":2}}"#, Refusal::NotMounted),
        (0, r#"{"defensive_layout":{"units":[1]}}"#, Refusal::NoLayout),
        (0, r#"{"set_gate":{"gate":3,"open":true}}"#, Refusal::NotOwned),
        (0, r#"{"set_gate":{"gate":4,"open":true}}"#, Refusal::NotAGate),
    ] {
        let command =
            Command { owner: OwnerId(owner), order: serde_json::from_str(order).unwrap() };
        assert_eq!(battle.would_obey(&command), Err(reason), "{order}");
        let mut refused = battle.clone();
        let events = reenact::step(&mut refused, &[command]);
        assert_eq!(events, [Event::Refused { command: 0, owner: OwnerId(owner), reason }]);
        assert_eq!(refused.state(), untouched.state());
    }
}

#[test]
fn the_able_part_of_a_selection_obeys() {
    let it = play(1, &format!("{FIELD}; 0 rome attack units=[\"a\",\"h\"] target=foe"));
    assert_eq!(when!(it, Event::LeftOut { unit: Id(1), reason: Refusal::CannotAttack, .. }), [1]);
    assert!(it.last("a").target.is_some() && it.last("h").target.is_none());
}

#[test]
fn a_wrong_scenario_gets_its_line_and_cause() {
    for (lines, line, cause) in [
        ("rome archer a at=[5,5] cuont=2", 14, "did you mean `count`"),
        ("rome swordman a at=[5,5]", 11, "did you mean `swordsman`"),
        ("roma archer a at=[5,5]", 12, "did you mean `rome`"),
        ("rome elephant a at=[5,5]", 11, "rome has no `elephant`"),
        ("rome archer a at=[5,5] count=-3", 14, "count is -3"),
        ("rome archer a at=[5,5] count=4000000000", 14, "200000"),
        ("rome archer a at=[5,5] count=3", 13, "[5, -2] is off the map"),
        ("rome archer a at=[5,5]; nobody house h at=[6,6]", 13, "inside a house"),
        ("rome archer a at=[5,5]; rome archer A at=[9,9]", 15, "another group"),
        ("nobody wall w at=[5,5]", 11, "`from` and `to`"),
        ("nobody gate g from=[5,5] to=[5,5]", 11, "length of a gate"),
        ("stats kind=archer melee_cooldown=0", 10, "melee_cooldown"),
        ("rome archer bows at=[5,5]; 0 rome hold units=bow", 17, "did you mean `bows`"),
    ] {
        let error = Battle::load(&source(1, lines), Variation::default()).err().expect(lines);
        assert!(error.line == line && error.message.contains(cause), "{lines}: {error}");
    }
}

#[test]
fn names_and_kinds_are_read_in_any_case() {
    let it = play(1, "ROME Archer a at=[5,5]; 0 Rome hold units=A");
    assert_eq!(it.last("a").stance, Stance::Hold);
}

#[test]
fn current_content_replaces_old_figures_and_keeps_overrides() {
    let mut setup =
        load(&source(1, &format!("{FIELD}; stats kind=swordsman health=7")), None).setup;
    setup.content.0.iter_mut().for_each(|entry| entry.stats.speed = Length(1));
    Battle::use_current_content(&mut setup);
    let stats = *Battle::new(&setup).unwrap().stats(Id(0)).unwrap();
    assert_eq!((stats.health, stats.speed), (7, Length(2100)));
}

#[test]
fn swapped_sides_trade_places_and_order() {
    let text = include_str!("../../../../corpus/scenarios/curtain-wall.toml");
    let variation = Variation { seed: None, swap_sides: true };
    let setup = Battle::load(&Source::new("a", text), variation).unwrap().plan.setup;
    let units: Vec<_> = setup.units.iter().map(|unit| (unit.kind, unit.at)).collect();
    let (west, east) = (Vec2::mm(29_800, 32_000), Vec2::mm(33_200, 32_000));
    assert_eq!(units, [(Kind::Commander, west), (Kind::Spearman, east)]);
    assert_eq!(setup.owners[0].name, "carthage");
}

/// Every way of replacing one number in a value by an extreme one.
fn forgeries<T: serde::Serialize + serde::de::DeserializeOwned>(value: &T) -> Vec<T> {
    let text = serde_json::to_string(value).unwrap();
    let is_digit = |c: char| c.is_ascii_digit();
    let starts = text.match_indices(is_digit).filter(|it| !text[..it.0].ends_with(is_digit));
    let forge = |(start, _): (usize, &str)| {
        let (head, tail) = (&text[..start], text[start..].trim_start_matches(is_digit));
        ["0", "1", "200", "99999", "2147483647", "4294967295", "-2147483648"]
            .map(|number| serde_json::from_str(&format!("{head}{number}{tail}")).ok())
    };
    starts.flat_map(forge).flatten().collect()
}

#[test]
fn a_forged_setup_or_state_is_refused_or_plays_on() {
    let it = play(
        3,
        "rome swordsman a at=[46,50] count=2; carthage elephant e at=[56,50]; rome catapult c at=[38,50]
        carthage horse_archer h at=[50,60]; rome healer m at=[42,46]; nobody wolf w at=[44,45]
        rome gate g from=[40,56] to=[56,56]; carthage tower t at=[54,42]; hill at=[46,50] radius=9 height=3
        0 rome formation units=a to=[47,50]; 1 rome guard units=m target=a; 2 carthage charge units=h target=c
        0 rome defensive_layout units=a; stats kind=swordsman health=900 melee_cooldown=0.3
        rome swordsman x at=[10,10]; carthage swordsman y at=[13,10]",
    );
    let (setup, state) = (it.battle.setup(), it.battle.state());
    let setups = forgeries(setup).into_iter().map(|it| Battle::restore(&it, state.clone()));
    let states = forgeries(state).into_iter().map(|it| Battle::restore(setup, it));
    let mut tally = [0, 0];
    for battle in setups.chain(states) {
        tally[usize::from(battle.is_ok())] += 1;
        if let Ok(mut battle) = battle {
            (0..40).for_each(|_| drop(reenact::step(&mut battle, &[])));
            Battle::restore(battle.setup(), battle.state().clone()).unwrap();
        }
    }
    assert!(tally[0] > 500 && tally[1] > 500, "{tally:?}");
}
