//! Whole matches: the stock scenarios, the bots, and restoring.

use std::collections::BTreeSet;

use reenact::scenario::Source;
use reenact::{Game, Plan, Step};
use reenact_battle::*;

use crate::movement::assert_nobody_passes_through;
use crate::play::{Played, load, play, when};

macro_rules! stock {
    ($name:literal) => {
        include_str!(concat!("../../../../corpus/scenarios/", $name, ".toml"))
    };
}

fn plan(text: &str) -> Plan<Battle> {
    load(&Source::new("stock.toml", text), None)
}

#[test]
fn stages_run_in_the_order_of_the_rule_book() {
    let mut battle = Battle::new(&plan(stock!("hunt")).setup).unwrap();
    let mut marks = Vec::new();
    battle.step(&[], &mut Step::watched(&mut Vec::new(), &mut |stage, _| marks.push(stage)));
    let book = include_str!("../../../../docs/battle.md").split("\n## ");
    let section = book.into_iter().find(|it| it.starts_with("Stages")).unwrap();
    let listed = section.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next());
    assert_eq!(marks, listed.collect::<Vec<_>>());
    assert_eq!(marks, STAGES);
}

#[test]
fn a_curtain_wall_keeps_both_sides_unhurt() {
    let text = stock!("curtain-wall");
    assert_eq!(Played::new(plan(text)).battle.state().damage_taken, [0, 0, 0]);
    let mut open = plan(text);
    open.setup.structures.clear();
    let it = Played::new(open);
    let first = when!(it, Event::Damage(_))[0];
    assert!(it.states[..=first as usize].iter().flat_map(|it| &it.units).all(|it| it.speed.0 == 0));
}

#[test]
fn only_the_hunted_sheep_is_hurt() {
    let it = Played::new(plan(stock!("hunt")));
    assert_eq!([it.last("quarry").health, it.last("bystander").health], [0, 28]);
    assert!(!it.battle.is_over());
}

#[test]
fn a_siege_breaches_the_wall_and_pours_through() {
    let it = Played::new(plan(stock!("siege")));
    let (wall, catapults) = (it.id("weak-spot"), it.ids("catapults"));
    let fell =
        when!(it, Event::Died { id, killer } if id == wall && catapults.contains(&killer))[0];
    let is_inside = |at: reenact_math::Vec2| at.x.0 > 90_000 && (30_000..90_000).contains(&at.y.0);
    let entered = |&id: &Id| it.states.iter().position(|state| is_inside(state.units[id].position));
    let entries: Vec<_> = it.ids("infantry").iter().filter_map(entered).collect();
    assert!(entries.len() >= 8 && entries.iter().all(|&tick| tick as u32 > fell));
    assert!(it.hits("infantry").iter().any(|hit| it.ids("garrison").contains(&hit.1.target)));
    for (one, other) in [("elephants", "relief"), ("relief", "elephants")] {
        let hit = it.first_hit(one);
        assert!(it.ids(other).contains(&hit.target) && !is_inside(hit.line.to));
    }
    assert_nobody_passes_through(&it);
}

#[test]
fn a_restored_battle_goes_on_as_the_one_that_kept_running() {
    for text in [stock!("border-clash"), stock!("siege")] {
        let mut plan = plan(text);
        let mut running = Battle::new(&plan.setup).unwrap();
        let mut restored = running.clone();
        for tick in 1..5000 {
            if tick % 13 == 0 {
                restored = Battle::restore(&plan.setup, running.state().clone()).unwrap();
            }
            let commands = (plan.driver)(&running, tick);
            assert_eq!(
                reenact::step(&mut restored, &commands),
                reenact::step(&mut running, &commands)
            );
            assert_eq!(restored.state(), running.state());
        }
        assert_eq!(restored.outcome(), running.outcome());
    }
}

#[test]
fn a_rewound_battle_keeps_nothing_from_the_ticks_that_it_left() {
    for text in [stock!("border-clash"), stock!("siege")] {
        let (mut plan, ended) = (plan(text), Played::new(plan(text)).battle);
        let mut running = Battle::new(&plan.setup).unwrap();
        let mut rewound = running.clone();
        for tick in 1..5000 {
            if tick % 13 == 0 {
                // By the end, walls have fallen. In the other state, the dead lie where they stand.
                let mut thinned = running.state().clone();
                for unit in thinned.units.iter_mut().step_by(2) {
                    (unit.health, unit.phase) = (0, Phase::Idle);
                    (unit.task, unit.motion, unit.target) = (None, None, None);
                }
                for state in [ended.state().clone(), thinned] {
                    rewound.rewind(&plan.setup, state).unwrap();
                    (0..3).for_each(|_| _ = reenact::step(&mut rewound, &[]));
                }
                rewound.rewind(&plan.setup, running.state().clone()).unwrap();
            }
            if tick % 17 == 0 {
                let mut forged = ended.state().clone();
                forged.units[0].health = u32::MAX;
                assert!(rewound.rewind(&plan.setup, forged).is_err());
            }
            let commands = (plan.driver)(&running, tick);
            assert_eq!(
                reenact::step(&mut rewound, &commands),
                reenact::step(&mut running, &commands)
            );
            assert_eq!(rewound.state(), running.state());
            assert_eq!(rewound.is_over(), running.is_over());
        }
    }
}

#[test]
fn skirmish_uses_every_command() {
    let mut plan = plan(stock!("border-clash"));
    let (mut battle, mut kinds) = (Battle::new(&plan.setup).unwrap(), BTreeSet::new());
    for tick in 1..3000 {
        let commands = (plan.driver)(&battle, tick);
        let kind = |it: &Command| format!("{:?}", it.order).split(' ').next().map(str::to_owned);
        kinds.extend(commands.iter().map(kind));
        reenact::step(&mut battle, &commands);
    }
    assert_eq!(kinds.len(), 12, "{kinds:?}");
}

#[test]
fn the_attack_bot_spreads_its_orders_evenly() {
    let it = play(1, "rome swordsman a at=[10,50] count=6; carthage builder b at=[90,30] count=3");
    let commands = Bot::new(OwnerId(0), Strategy::Attack, 1).play(&it.battle);
    let target =
        |it: Command| if let Order::Attack { target, .. } = it.order { target.0 } else { 0 };
    let mut targets: Vec<_> = commands.into_iter().map(target).collect();
    targets.sort();
    assert_eq!(targets, [6, 6, 7, 7, 8, 8]);
}

#[test]
fn blows_of_one_tick_land_together() {
    let it = play(
        3,
        "rome ballista a at=[40,50]; carthage ballista b at=[50,50]; stats kind=ballista health=9
        0 rome attack units=a target=b; 0 carthage attack units=b target=a",
    );
    assert_eq!(when!(it, Event::Died { .. }).len(), 2);
    assert!(it.battle.is_over() && it.battle.outcome().unwrap().winner.is_none());
}

#[test]
fn made_up_matches_keep_every_invariant() {
    reenact_battle::kit().assert_cases(1, 300);
}

#[test]
fn the_attack_bot_does_not_march_from_one_front_to_another() {
    let it = plan(
        r#"game = "battle"
        seconds = 1
        map = { width = 500, height = 60 }
        owner = [{ name = "a", nation = "rome", bot = "attack" }, { name = "b", nation = "carthage" }]
        troop = [
            { owner = "a", kind = "spearman", at = [20, 20] },
            { owner = "a", kind = "spearman", at = [420, 30] },
            { owner = "b", kind = "spearman", at = [50, 30] },
            { owner = "b", kind = "spearman", at = [450, 20] },
        ]"#,
    );
    let it = Played::new(it);
    let targets = [0, 1].map(|unit| match it.battle.state().units[unit].task {
        Some(Task::Attack { target, .. }) => target,
        ref other => panic!("{other:?}"),
    });
    assert_eq!(targets, [Id(2), Id(3)]);
}
