//! Scenarios, stored content and saved states.

use std::borrow::Borrow;
use std::collections::BTreeSet;

use reenact::{Game, Scenarios};
use reenact_mud::{BeingId, Mud, State, ToolId};

use crate::{load, play, run, scenario};

const BAD_DAY: &str = include_str!("../../../../corpus/scenarios/mud-bad-day.toml");
const ORC_CAVE: &str = include_str!("../../../../corpus/scenarios/mud-orc-cave.toml");

#[test]
fn the_stock_scenarios_reach_every_event() {
    let events = [BAD_DAY, ORC_CAVE].into_iter().flat_map(|text| run(load(text).unwrap()).events);
    let events: Vec<_> = events.map(|(_, event)| format!("{event:?}")).collect();
    let names: BTreeSet<_> = events.iter().filter_map(|event| event.split(' ').next()).collect();
    // Every command but `bash` has an event of its own.
    let expected = "Attacked AttackedOnSight BeganCasting Delayed Died Disconnected EnemyGone \
        Equipped Exhausted FoughtBack Hit Missed Moved Reconnected Refused Removed Revived \
        Switched YouKilled";
    assert_eq!(Vec::from_iter(names).join(" "), expected);
    assert_eq!(run(load(ORC_CAVE).unwrap()).count("Door breaks"), 1);
}

#[test]
fn the_bad_day_ends_as_it_says() {
    let day = run(load(BAD_DAY).unwrap());
    assert!(day.being(0).health == 15 && day.being(1).health < 300);
}

#[test]
fn errors_point_at_the_line_and_the_nearest_name() {
    let error = load(&scenario(1, "", &["A TIGER", "B tigre"], &[])).err().unwrap();
    assert_eq!(error.line, 9);
    assert!(error.message.starts_with("unknown kind `tigre`; did you mean `tiger`?"), "{error}");
    let error = load(&scenario(1, "kinds.ork.health = 1", &["A orc"], &[])).err().unwrap();
    assert!(error.message.contains("did you mean `orc`?"), "{error}");
}

#[test]
fn current_content_replaces_stored_figures_and_keeps_overrides() {
    let text = scenario(1, "kinds.cub = { like = 'tiger', health = 7 }", &["A cub"], &[]);
    let today = load(&text).unwrap().setup;
    let mut stored = today.clone();
    stored.kinds.0.iter_mut().for_each(|kind| kind.figures.dexterity = 1);
    Mud::use_current_content(&mut stored);
    assert_eq!(stored, today);
    assert_eq!((stored.kind(BeingId(0)).health, stored.kind(BeingId(0)).dexterity), (7, 40));
}

#[test]
fn forged_states_are_refused() {
    let mud = play(2, "", &["A human", "B brute"], &["1 A kill = 'B'"]).mud;
    let restores = |forge: fn(&mut State)| {
        let mut state: State = mud.state().borrow().clone();
        forge(&mut state);
        Mud::restore(mud.setup(), state).is_ok()
    };
    assert!(restores(|_| {}));
    assert!(!restores(|state| state.beings.truncate(1)));
    assert!(!restores(|state| state.beings[0].health = 0));
    assert!(!restores(|state| state.beings[0].casting = true));
    assert!(!restores(|state| state.beings[0].enemy = Some(BeingId(2))));
    assert!(!restores(|state| state.beings[0].equipped.push(ToolId(99))));
}

#[test]
fn a_stock_match_passes_the_audit() {
    let report = reenact_mud::kit().assert_audit(&load(ORC_CAVE).unwrap().record().unwrap());
    assert!(report.checks.iter().all(|it| it.result == reenact::CheckResult::Passed), "{report}");
}

#[test]
fn made_up_matches_keep_every_invariant() {
    reenact_mud::kit().assert_cases(1, 400);
}
