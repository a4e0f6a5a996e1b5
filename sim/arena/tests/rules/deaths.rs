//! The friendly-fire gate, and the announcement of death.

use reenact_arena::{Event, FighterId, Path};

use crate::{jab, play};

const HAZARD: &str =
    "hazard = { radius_mm = 900, damage = 1, every_ticks = 10, lifetime_ticks = 30 }";
const BURN: &str = "burn = { damage = 4, every_ticks = 10, times = 3 }";

/// The paths by which a move with `keys` hurts one of the `victim`'s faction.
fn paths(attacker: &str, victim: &str, keys: &str) -> Vec<Path> {
    let fighters = [format!("{attacker} dummy 10 10 0"), format!("{victim}2 dummy 11.2 10 0")];
    let order = format!("1 {attacker} ability = 'x'");
    let fight = play(1, &jab(keys), &fighters.each_ref().map(String::as_str), &[&order]);
    let mut paths: Vec<_> = fight.hits_on(1).iter().map(|hit| hit.path).collect();
    paths.dedup();
    paths
}

#[test]
fn one_gate_stops_enemy_on_enemy_on_every_path_unless_the_move_opts_in() {
    for (keys, expected) in [
        (BURN.to_owned(), &[Path::Melee, Path::Burn][..]),
        (format!("active_ticks = 0, {HAZARD}"), &[Path::Hazard]),
        ("active_ticks = 0, projectile = {}".to_owned(), &[Path::Projectile]),
        (
            "active_ticks = 0, projectile = { lifetime_ticks = 2, explosion_mm = 900 }".to_owned(),
            &[Path::Blast],
        ),
    ] {
        assert_eq!(paths("e", "e", &keys), []);
        assert_eq!(paths("e", "e", &format!("{keys}, hits_allies = true")), expected);
        for (attacker, victim) in [("p", "p"), ("p", "e"), ("e", "p"), ("e", "n"), ("n", "e")] {
            assert_eq!(paths(attacker, victim, &keys), expected, "{attacker} on {victim}");
        }
    }
}

#[test]
fn burns_and_hazards_hurt_at_their_intervals() {
    let when = |keys| {
        play(1, &jab(keys), &["p dummy 10 10 0", "e dummy 11.2 10 0"], &["1 p ability = 'x'"])
            .when("Hit")
    };
    assert_eq!(when(BURN), [1, 11, 21, 31]);
    assert_eq!(when(HAZARD), [1, 10, 20, 30]);
}

#[test]
fn a_death_is_announced_once_and_a_tick_late_whatever_else_hits() {
    let fighters =
        ["p dummy 10 10 0", "p2 dummy 12.4 10 180", "e skirmisher 11.2 10 0", "e2 dummy 30 30 0"];
    let fight =
        play(3, &jab("damage = 99"), &fighters, &["5 p ability = 'x'", "5 p2 ability = 'x'"]);
    assert_eq!((fight.when("Died"), fight.when("Removed")), (vec![6], vec![125]));
    assert!(fight.events.contains(&(6, Event::Died { who: FighterId(2), killer: FighterId(0) })));
}

#[test]
fn a_burn_that_kills_in_mid_move_credits_whoever_lit_it() {
    let content = jab(BURN) + "kinds.hero.health = 10";
    let orders = ["1 e ability = 'x'", "5 p ability = 'firebomb'"];
    let fight = play(1, &content, &["p hero 10 10 0", "e dummy 11.2 10 180"], &orders);
    assert!(fight.events.contains(&(12, Event::Died { who: FighterId(0), killer: FighterId(1) })));
    assert!(fight.when("Launched").is_empty());
}

#[test]
fn a_body_that_goes_at_once_is_announced_first_and_its_blast_hurts_its_own_side() {
    let fighters = ["p dummy 10 10 0", "e larva 11.2 10 0", "e2 dummy 13 10 0"];
    let fight = play(1, &jab("damage = 99"), &fighters, &["5 p ability = 'x'"]);
    assert_eq!((fight.when("Died"), fight.when("Removed")), (vec![5], vec![5]));
    assert_eq!([fight.damage_to(0), fight.damage_to(2)], [[15], [15]]);
}
