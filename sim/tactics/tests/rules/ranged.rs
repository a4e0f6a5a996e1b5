//! Volleys.

use std::collections::BTreeSet;

use reenact::{Case, Game};
use reenact_tactics::{Event, Line, Refusal, Tactics, kit};

use crate::{Match, Placed, load, play, scenario};

const RING: Placed = ("b", [4, 4], "wall wall wall/wall . wall/wall wall wall");
const SHOOT: &str = "r shoot = 'b', end_turn = true";

/// Ten volleys.
fn barrage(content: &str, field: &[Placed]) -> Match {
    play(content, field, &[SHOOT, "b end_turn = true"].repeat(10))
}

impl Match {
    fn aims(&self) -> impl Iterator<Item = (u16, [i32; 2], bool)> {
        self.events.iter().filter_map(|event| match *event {
            Event::Shot { unit, at, landed, .. } => Some((unit.0, [at.x, at.y], landed)),
            _ => None,
        })
    }

    fn aimed_at(&self) -> Vec<[i32; 2]> {
        BTreeSet::from_iter(self.aims().map(|aim| aim.1)).into_iter().collect()
    }

    fn health(&self, index: usize) -> Vec<u32> {
        self.formation(index).units.iter().map(|unit| unit.health).collect()
    }
}

#[test]
fn each_archer_reaches_only_what_is_in_its_own_range() {
    let fight = barrage("", &[("r", [0, 3], "bow . bow"), RING]);
    assert_eq!(fight.aimed_at(), [[4, 4], [4, 5], [5, 4]]);
    assert!(fight.aims().all(|(unit, ..)| unit == 1));
    assert_eq!(barrage("", &[("r", [0, 3], "bow"), RING]).refusals()[0], Refusal::OutOfRange);
    assert_eq!(barrage("", &[("r", [0, 3], "bow drummer"), RING]).aimed_at(), [[4, 4]]);
}

#[test]
fn arcing_fire_reaches_the_inside_and_is_wasted_on_gaps() {
    let fight = barrage("", &[("r", [3, 5], "bow"), RING]);
    let wasted = fight.aims().filter(|aim| aim.1 == [5, 5]).count() as u32;
    assert!(wasted > 0 && fight.aimed_at().len() == 9);
    assert_eq!(8000 - fight.health(1).iter().sum::<u32>(), 100 - wasted);
}

#[test]
fn direct_fire_needs_a_clear_line_to_the_outside() {
    let bolt = ("r", [0, 5], "bolt wall");
    assert_eq!(barrage("", &[bolt, RING]).aimed_at(), [[4, 4], [4, 5], [4, 6]]);
    assert_eq!(barrage("", &[bolt, RING, ("r2", [3, 5], "wall")]).aimed_at(), [[4, 4], [4, 6]]);
    let open = ("b", [4, 4], "wall wall wall/. wall wall/wall wall wall");
    assert!(!barrage("", &[bolt, open]).aimed_at().contains(&[5, 5]));
}

#[test]
fn a_shot_must_pass_its_roll_to_hit() {
    let fight = barrage(
        "kinds.archer.extra_attacks = 9",
        &[("r", [0, 4], "archer"), ("b", [4, 4], "wall")],
    );
    let landed = fight.aims().filter(|aim| aim.2).count() as u32;
    assert!((45..75).contains(&landed), "{landed}");
    assert_eq!(fight.health(1), [1000 - 2 * landed]);
}

#[test]
fn splash_hurts_adjacent_enemies_by_their_own_cancels_and_weaknesses() {
    let content = "kinds.skeleton.health = 9
        kinds.grenadier.missile = { flight = 'arcing', range = 2, hit_percent = 100, damage = { fire = 3 }, splash = { fire = 1 } }";
    let theirs = ("b", [4, 4], "skeleton wall/wall wall/pyroknight wall");
    let field = [("r", [2, 5], "grenadier wall"), theirs];
    let fight = play(content, &field, &[SHOOT]);
    assert_eq!(fight.health(1), [7, 1000, 997, 999, 5, 1000]);
    assert_eq!(fight.health(0), [2, 1000]);
}

#[test]
fn a_volley_is_simultaneous() {
    let fight = play("", &[("r", [2, 4], "bow"), ("b", [4, 4], "archer")], &[SHOOT]);
    assert_eq!((fight.aims().count(), fight.cells(1).len()), (10, 0));
}

#[test]
fn archers_shoot_during_a_melee_and_their_hits_lower_defence() {
    let field = [("r", [2, 4], "bow knight"), ("b", [4, 4], "wall")];
    assert_eq!(
        play("", &field, &["r melee = 'b'"]).standing(1, Line::Column(4)),
        (1, 1000 - 10 - 6)
    );
}

#[test]
fn a_missile_with_no_range_raises_no_alarm_in_a_melee() {
    let kind = "kinds.bent = { like = 'archer', missile = { flight = 'arcing', range = 0, hit_percent = 100, damage = { pierce = 1 } } }";
    let field = [("r", [3, 4], "bent"), ("b", [4, 4], "wall")];
    let mut plan = load(&scenario(kind, &field, &["r melee = 'b'"])).unwrap();
    let commands = vec![(1, (plan.driver)(&Tactics::new(&plan.setup).unwrap(), 1)[0])];
    let failure = kit().check(&Case { setup: plan.setup, ticks: 1, commands }).unwrap();
    assert_eq!(failure.map(|it| it.to_string()), None);
}
