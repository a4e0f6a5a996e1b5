//! Scenarios, stored content and saved states.

use std::collections::BTreeSet;

use reenact::{Game, Scenarios};
use reenact_arena::{Arena, FighterId, MoveId, State};
use reenact_math::{Length, Ratio, Ticks};

use crate::{load, play, run, scenario};

const DRILL: &str = include_str!("../../../../corpus/scenarios/arena-drill.toml");
const PACK: &str = include_str!("../../../../corpus/scenarios/arena-pack.toml");

fn variants<T: std::fmt::Debug>(values: impl Iterator<Item = T>) -> String {
    let name = |value: T| format!("{value:?}").split([' ', '(']).next().unwrap().to_owned();
    Vec::from_iter(BTreeSet::from_iter(values.map(name))).join(" ")
}

#[test]
fn the_stock_scenarios_reach_every_event() {
    let events = [DRILL, PACK].into_iter().flat_map(|text| run(load(text).unwrap()).events);
    let expected = "AttackBegan AttackEnded Buffered ChargeBegan Countered Detonated Died Dodged \
        Equipped Evaded FlightEnded Flinched GuardBroke GuardChanged HazardBegan HazardEnded Hit \
        KnockedBack Launched LockChanged LostSight MoveBegan Noticed PoiseBroke Refused Removed \
        SlotClaimed SlotReleased Spared TokenChanged";
    assert_eq!(variants(events.map(|it| it.1)), expected);
}

#[test]
fn the_drill_gives_every_input_and_ends_as_it_says() {
    let drill = run(load(DRILL).unwrap());
    let mut script = load(DRILL).unwrap().driver;
    let commands = (1..).zip(&drill.games).flat_map(|(tick, game)| script(game, tick));
    let expected =
        "Ability Aim Attack Block Charge CycleTarget Dodge Equip Point Release ToggleLock Walk";
    assert_eq!(variants(commands.map(|command| command.input)), expected);
    assert_eq!(drill.when("Refused"), [1]);
    assert!((0..3).all(|victim| !drill.hits_on(victim).is_empty()));
    assert!((1..3).flat_map(|it| drill.hits_on(it)).all(|hit| hit.cause.instigator.0 == 0));
}

#[test]
fn errors_give_the_line_and_the_cause() {
    for (content, line, cause) in [
        ("kinds.hero.moves = ['wirl']", 7, "`hero`: unknown move `wirl`; did you mean `whirl`?"),
        ("moves.slash.windup_ticks = 0", 7, "`slash`: windup_ticks is 0; the limit is 1 to 600"),
        ("tuning = { slot = 3 }", 7, "unknown key `slot`; did you mean `slots`?"),
        ("tuning = { max_aim_mm = 5000 }", 7, "for a stick to reach it"),
        ("tuning.slots = 0", 7, "slots is 0"),
        ("wall = [{ at = [5, 5], size = [1, 1e8] }]", 7, "the limit is -1000 to 1000"),
        ("wall = [{ at = [5, 5], size = [1, 1] }]", 9, "it is in a wall"),
    ] {
        let error = load(&scenario(1, content, &["p HERO 5 5 0"], &[])).err().unwrap();
        assert!(error.line == line && error.message.contains(cause), "{error}");
    }
}

#[test]
fn current_content_replaces_stored_figures_and_keeps_overrides() {
    let mut setup = load(&scenario(1, "tuning.slots = 3", &["p dummy 5 5 0"], &[])).unwrap().setup;
    let today = setup.clone();
    setup.content.tuning.0[0].figures.attack_budget = 9;
    setup.content.moves.0.iter_mut().for_each(|it| it.figures.reach_mm = Length(1));
    setup.content.kinds.0.iter_mut().for_each(|it| it.figures.health = 1);
    setup.content.weapons.0.pop();
    Arena::use_current_content(&mut setup);
    assert_eq!(setup, today);
}

#[test]
fn forged_states_are_refused() {
    let fight = play(1, "", &["p hero 5 5 0", "e dummy 30 30 0"], &["1 p ability = 'firebomb'"]);
    let restores = |state| Arena::restore(fight.games[0].setup(), state).is_ok();
    assert!(restores(fight.state(20)));
    let forgeries: [fn(&mut State); 7] = [
        |state| state.fighters[0].at.x = Length(i32::MAX),
        |state| state.fighters[0].lock = Some(FighterId(2)),
        |state| state.fighters[0].walk.amount = Ratio(i32::MAX),
        |state| state.projectiles[0].span = Length::ZERO,
        |state| state.projectiles[0].age = Ticks(u32::MAX),
        |state| state.projectiles[0].cause.r#move = MoveId(0x7fff),
        |state| state.projectiles[0].cause.damage = u32::MAX,
    ];
    for (index, forge) in forgeries.into_iter().enumerate() {
        let mut state = fight.state(20);
        forge(&mut state);
        assert!(!restores(state), "{index}");
    }
}

#[test]
fn a_rewound_match_keeps_nothing_from_the_ticks_that_it_left() {
    let (played, mut plan) = (run(load(PACK).unwrap()), load(PACK).unwrap());
    let mut rewound = played.games[0].clone();
    for (tick, pair) in (1..).zip(played.games.windows(2)) {
        if tick % 13 == 0 {
            // By the end, fighters have moved far and some have died.
            rewound.rewind(&plan.setup, played.state(played.games.len() - 1)).unwrap();
            reenact::step(&mut rewound, &[]);
            rewound.rewind(&plan.setup, played.state(tick as usize - 1)).unwrap();
        }
        reenact::step(&mut rewound, &(plan.driver)(&pair[0], tick));
        assert_eq!(rewound.fighters(), pair[1].fighters(), "tick {tick}");
    }
}

#[test]
fn a_stock_match_passes_the_audit() {
    let report = reenact_arena::kit().assert_audit(&load(DRILL).unwrap().record().unwrap());
    assert!(report.checks.iter().all(|it| it.result == reenact::CheckResult::Passed), "{report}");
}

#[test]
fn made_up_matches_keep_every_invariant() {
    reenact_arena::kit().assert_cases(1, 400);
}
