//! Routes that take more than a short search.

use reenact::Game;
use reenact_battle::*;
use reenact_math::{Angle, Length, Rng, Segment, Vec2};

use crate::play::{load, source};

const CELL: i32 = 5;
const RIDER: Id = Id(0);

fn middle(x: i32, y: i32) -> Vec2 {
    Vec2::mm(x * CELL * 1000 + 2500, y * CELL * 1000 + 2500)
}

/// A maze with one way between any two cells, a fast rider in the first, and its side's gate in
/// an empty strip to the east. With `is_sealed`, the last cell is walled in.
fn maze(cells: i32, is_sealed: bool) -> Battle {
    let lines = "rome commander a at=[2.5,2.5]; stats kind=commander speed=30";
    let mut setup = load(&source(1, lines), None).setup;
    setup.map = Vec2::metres(cells * CELL + 20, cells * CELL);
    let spine = Segment::new(setup.map - Vec2::metres(9, 9), setup.map - Vec2::metres(9, 5));
    let mut sites = vec![Site::Gate { spine, open: false }];
    let mut rng = Rng::new(1);
    let (mut seen, mut doors, mut trail) = (vec![(0, 0)], Vec::new(), vec![(0, 0)]);
    while let Some(&(x, y)) = trail.last() {
        let mut next = vec![(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)];
        next.retain(|it| it.0.min(it.1) >= 0 && it.0.max(it.1) < cells && !seen.contains(it));
        next.retain(|&it| !is_sealed || it != (cells - 1, cells - 1));
        match rng.pick(&next) {
            Some(&cell) => {
                doors.push((cell.min((x, y)), cell.max((x, y))));
                seen.push(cell);
                trail.push(cell);
            }
            None => _ = trail.pop(),
        }
    }
    doors.sort_unstable();
    for (x, y) in (0..cells).flat_map(|x| (0..cells).map(move |y| (x, y))) {
        let corner = Vec2::metres((x + 1) * CELL, (y + 1) * CELL);
        for (beyond, half) in [((x + 1, y), Vec2::mm(0, 2500)), ((x, y + 1), Vec2::mm(2500, 0))] {
            if doors.binary_search(&((x, y), beyond)).is_err() {
                let joint = corner - half;
                sites.extend([corner, joint - half].map(|it| Site::Wall(Segment::new(joint, it))));
            }
        }
    }
    let place = |site| PlacedStructure { site, owner: Some(OwnerId(0)), group: None };
    setup.structures = sites.into_iter().map(place).collect();
    Battle::new(&setup).unwrap()
}

fn send(to: Vec2) -> Command {
    Command { owner: OwnerId(0), order: Order::Move { units: vec![RIDER], to } }
}

fn work_gate(tick: u32) -> Command {
    Command { owner: OwnerId(0), order: Order::SetGate { gate: Id(1), open: tick % 4 < 2 } }
}

/// How the rider's move to the last cell ends, and in how many ticks a search was under way.
fn cross(mut battle: Battle, cells: i32, also: impl Fn(u32) -> Option<Command>) -> (Arrival, u32) {
    let mut searching = 0;
    for tick in 0..20_000 {
        let order = (tick == 0).then(|| send(middle(cells - 1, cells - 1)));
        let events =
            reenact::step(&mut battle, &Vec::from_iter(order.into_iter().chain(also(tick))));
        searching += u32::from(battle.state().search.is_some());
        if let Some(&Event::MoveEnded { arrival, .. }) =
            events.iter().find(|it| matches!(it, Event::MoveEnded { .. }))
        {
            return (arrival, searching);
        }
    }
    panic!("it is still on its way: {:?}", battle.unit(RIDER).unwrap().position);
}

#[test]
fn a_move_crosses_a_maze_of_thousands_of_corners() {
    let (arrival, searching) = cross(maze(55, false), 55, |_| None);
    assert!(arrival == Arrival::Arrived && searching > 1, "{arrival:?} {searching}");
}

#[test]
fn a_gate_that_never_rests_does_not_keep_a_search_from_ending() {
    let (arrival, searching) = cross(maze(55, false), 55, |tick| Some(work_gate(tick)));
    assert!(arrival == Arrival::Arrived && searching > 100, "{arrival:?} {searching}");
}

#[test]
fn a_goal_that_is_walled_in_is_found_out_from_its_own_side() {
    let (arrival, searching) = cross(maze(55, true), 55, |_| None);
    assert!(arrival == Arrival::Blocked && searching < 3, "{arrival:?} {searching}");
}

#[test]
fn a_battle_restored_or_rewound_in_the_middle_of_a_search_plays_on_the_same() {
    let mut battle = maze(45, false);
    // Walls that fall across the route would change what a search finds.
    let mut state = battle.state().clone();
    let changed: Vec<Id> = state.structures.iter().map(|it| it.id).skip(1).step_by(9).collect();
    state.structures.iter_mut().skip(1).step_by(9).for_each(|wall| wall.health = 0);
    reenact::step(&mut battle, &[send(middle(44, 44))]);
    (state.tick, state.units) = (battle.state().tick, battle.state().units.clone());
    state.search = Some(Search { changed, ..battle.state().search.clone().unwrap() });
    let mut breached = Battle::restore(battle.setup(), state).unwrap();

    let (mut restores, mut rewound) = (0, battle.clone());
    while battle.state().search.is_some() {
        let mut restored = Battle::restore(battle.setup(), battle.state().clone()).unwrap();
        reenact::step(&mut rewound, &[work_gate(restores + 1)]);
        rewound.rewind(battle.setup(), battle.state().clone()).unwrap();
        for it in [&mut battle, &mut restored, &mut rewound, &mut breached] {
            reenact::step(it, &[work_gate(restores)]);
        }
        assert_eq!([restored.state(), rewound.state()], [battle.state(); 2]);
        let via = |it: &Battle| it.unit(RIDER).unwrap().motion.clone().unwrap().via;
        if !via(&battle).is_empty() {
            assert_eq!(via(&breached), via(&battle));
            break;
        }
        restores += 1;
    }
    assert!(restores > 2, "{restores}");
}

#[test]
fn a_forged_search_is_refused_or_ends() {
    let mut battle = maze(55, false);
    reenact::step(&mut battle, &[send(middle(54, 54))]);
    let search = battle.state().search.clone().unwrap();
    let restore = |search| {
        Battle::restore(battle.setup(), State { search: Some(search), ..battle.state().clone() })
    };
    for forged in [
        Search { unit: Id(1), ..search.clone() },
        Search { from: Vec2::mm(-1, 0), ..search.clone() },
        Search { to: Vec2::mm(0, i32::MAX), ..search.clone() },
        Search { changed: vec![RIDER], ..search.clone() },
        Search { changed: vec![Id(2), Id(2)], ..search.clone() },
    ] {
        assert!(restore(forged).unwrap_err().to_string().starts_with("search: "));
    }
    let mut ahead = restore(Search { steps: u32::MAX, ..search }).unwrap();
    reenact::step(&mut ahead, &[]);
    assert_eq!(ahead.unit(RIDER).unwrap().motion.as_ref().unwrap().route, Route::Found);
}

#[test]
fn a_move_follows_a_wall_that_curves_by_half_a_degree_at_each_joint() {
    // The arc runs from one edge of the map to 3 m short of the other, and bulges toward the rider.
    let mut setup = maze(4, false).setup().clone();
    (setup.map, setup.units[0].at) = (Vec2::metres(60, 200), Vec2::metres(31, 2));
    let joint = |nth: i32| {
        let on_arc = Vec2::metres(-180, 100) + Angle::tenths(nth * 5).vector(Length::metres(230));
        on_arc.clamped(Vec2::ZERO, setup.map)
    };
    let sites = (-52..50).map(|nth| Site::Wall(Segment::new(joint(nth), joint(nth + 1))));
    setup.structures =
        sites.map(|site| PlacedStructure { site, owner: None, group: None }).collect();
    assert_eq!(cross(Battle::new(&setup).unwrap(), 1, |_| None).0, Arrival::Arrived);
}

#[test]
fn one_failed_search_answers_for_those_in_sight_and_for_nobody_else() {
    let mut setup = maze(20, false).setup().clone();
    let outside = (0..300).map(|nth| Vec2::metres(103 + nth % 10, 2 + nth / 10 * 2));
    let army: Vec<_> = outside.map(|at| PlacedUnit { at, ..setup.units[0].clone() }).collect();
    setup.units.extend(army);
    let send = |id| Command {
        owner: OwnerId(0),
        order: Order::Move { units: vec![Id(id)], to: middle(9, 9) },
    };
    let mut battle = Battle::new(&setup).unwrap();
    reenact::step(&mut battle, &Vec::from_iter((0..=300).map(send)));
    (0..10).for_each(|_| drop(reenact::step(&mut battle, &[])));
    let route = |unit: &Unit| unit.motion.as_ref().map_or(Route::Missing, |it| it.route);
    assert_eq!(route(&battle.state().units[0]), Route::Found);
    assert!(battle.state().units[1..].iter().all(|unit| route(unit) == Route::Missing));
}

#[test]
fn a_way_round_of_too_many_corners_counts_as_walled_off() {
    // The way round the wall is short. Only the number of stakes beside it differs.
    let takes_a_target = |stakes: i32| {
        let mut lines = String::from(
            "rome commander a at=[10,50]; carthage builder b at=[90,50]
            stats kind=commander vision=100; nobody wall w from=[88,46] to=[88,54]",
        );
        for stake in 0..stakes {
            let (x, y) = (14 + stake / 3 * 3, 47 + stake % 3 * 3);
            lines += &format!(";nobody wall s{stake} from=[{x},{y}] to=[{x}.3,{y}]");
        }
        !crate::play::play(1, &lines).targets("a").is_empty()
    };
    assert!(takes_a_target(6) && !takes_a_target(72));
}
