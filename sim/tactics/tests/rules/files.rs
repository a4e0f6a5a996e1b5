//! Scenarios, stored content and saved states.

use std::borrow::Borrow;
use std::collections::BTreeSet;

use reenact::{Game, Scenarios};
use reenact_tactics::{Line, SideId, State, Tactics, UnitId, Wound};

use crate::{load, play, run, scenario};

const DUEL: &str = include_str!("../../../../corpus/scenarios/tactics-skeletons-and-knights.toml");
const FIELD: &str = include_str!("../../../../corpus/scenarios/tactics-field-battle.toml");

#[test]
fn the_stock_scenarios_end_as_they_say_and_reach_every_event() {
    let mut names = BTreeSet::new();
    for text in [DUEL, FIELD] {
        let played = run(load(text).unwrap());
        let outcome = played.game.outcome().unwrap();
        assert_eq!(outcome.winner.as_deref(), Some("living"));
        assert!(text == FIELD || outcome.survivors == 2);
        let events = played.events.iter().map(|event| format!("{event:?}"));
        names.extend(events.map(|event| event.split(' ').next().unwrap().to_owned()));
    }
    let expected = "CasualtyOwed ChoiceLapsed Destroyed Fell Hurt Moved Refused Rotated Shot Shrank \
        Struck TurnBegan";
    assert_eq!(Vec::from_iter(names).join(" "), expected);
}

#[test]
fn errors_point_at_the_formation_and_give_the_cause() {
    for (second, cause) in [
        (("b", [1, 0], "Knight"), "`r` and `b` overlap"),
        (("b", [11, 0], "knight knight"), "`b`: it is not all on the map"),
        (("b", [5, 0], "knigt"), "unknown kind `knigt`; did you mean `knight`?"),
        (("b", [5, 0], ". ."), "a formation needs a unit"),
    ] {
        let error =
            load(&scenario("", &[("r", [0, 0], "wall . wall"), second], &[])).err().unwrap();
        assert!(error.line == 11 && error.message.starts_with(cause), "{error}");
    }
}

#[test]
fn current_content_replaces_stored_figures_and_keeps_overrides() {
    let text = scenario("kinds.knight.health = 7", &[("r", [0, 0], "knight")], &[]);
    let mut stored = load(&text).unwrap().setup;
    stored.kinds.0.iter_mut().for_each(|kind| kind.figures.movement = 1);
    Tactics::use_current_content(&mut stored);
    let knight = &stored.kinds[stored.formations[0].units[0].kind.index()];
    assert_eq!((knight.health, knight.movement), (7, 4));
}

#[test]
fn forged_states_are_refused() {
    let game = play("", &[("r", [0, 0], "knight"), ("b", [5, 0], "knight")], &[]).game;
    let forgeries: [fn(&mut State); 6] = [
        |state| state.active = SideId(2),
        |state| state.formations[0].units[0].cell.x = i32::MIN,
        |state| state.formations[0].units[0].cell.x = 5,
        |state| state.formations[0].units[0].id = UnitId(1),
        |state| state.formations[0].wounds.push(Wound { line: Line::Row(9), damage: 1 }),
        |state| state.formations[0].wounds.push(Wound { line: Line::Row(0), damage: 5 }),
    ];
    let sound: State = game.state().borrow().clone();
    for forge in forgeries {
        let mut state = sound.clone();
        forge(&mut state);
        assert!(Tactics::restore(game.setup(), state).is_err());
    }
    assert!(Tactics::restore(game.setup(), sound).is_ok());
}

#[test]
fn a_stock_match_passes_the_audit() {
    let report = reenact_tactics::kit().assert_audit(&load(FIELD).unwrap().record().unwrap());
    assert!(report.checks.iter().all(|it| it.result == reenact::CheckResult::Passed), "{report}");
}

#[test]
fn made_up_matches_keep_every_invariant() {
    reenact_tactics::kit().assert_cases(1, 400);
}
