//! Who fights whom.

use reenact_mud::Status;

use crate::play;

const KILL: &str = "1 A kill = 'B'";

#[test]
fn kill_starts_a_fight_that_both_keep_up_one_round_a_heartbeat() {
    let fight = play(4, "", &["A brute", "B brute"], &["2 A kill = 'B'"]);
    assert_eq!(fight.when("B fights back against A"), [2]);
    assert_eq!(fight.when("A hits B"), [2, 3, 4]);
    assert_eq!(fight.when("B hits A"), [2, 3, 4]);
}

#[test]
fn one_who_fled_is_attacked_on_sight() {
    let orders = [KILL, "2 B go = 'yard'", "5 B go = 'hall'"];
    let fight = play(5, "", &["A brute", "B brute"], &orders);
    assert_eq!(fight.when("B flees to the yard"), [2]);
    assert_eq!(fight.when("A can no longer fight B"), [2]);
    assert_eq!(fight.when("A attacks B on sight"), [5]);
    assert_eq!(fight.when("A hits B"), [1, 5]);
    assert_eq!(fight.when("B hits A"), [1, 5]);
}

#[test]
fn the_one_left_behind_can_give_chase() {
    let orders = [KILL, "2 B go = 'yard'", "4 A go = 'yard'"];
    assert_eq!(play(4, "", &["A brute", "B brute"], &orders).when("A attacks B on sight"), [4]);
}

#[test]
fn a_busy_fighter_keeps_its_enemy_until_told_or_until_it_is_gone() {
    let orders = [KILL, "2 C kill = 'A'", "3 A kill = 'C'", "5 C go = 'yard'"];
    let fight = play(5, "", &["A brute", "B dummy", "C dummy"], &orders);
    assert_eq!(fight.when("A hits C"), [3, 4]);
    assert_eq!(fight.when("A turns to B"), [5]);
    assert_eq!(fight.when("A hits B"), [1, 2, 5]);
}

#[test]
fn a_kill_notifies_the_killer_who_turns_to_the_next_in_the_same_round() {
    let frail = "kinds.frail = { like = 'human', health = 1 }";
    let fight = play(2, frail, &["A brute", "B frail", "C dummy"], &[KILL, "1 C kill = 'A'"]);
    assert_eq!(fight.when("A has finished B"), [1]);
    assert_eq!(fight.when("A can no longer fight B"), [1]);
    assert_eq!(fight.when("A turns to C"), [1]);
    assert_eq!(fight.when("A hits C"), [2]);
    assert_eq!(fight.being(1).status, Status::Gone);
}

#[test]
fn an_enemy_killed_by_another_is_reported_gone() {
    let frail = "kinds.frail = { like = 'human', health = 1 }";
    let fight = play(3, frail, &["A brute", "B frail", "C dummy"], &[KILL, "1 C kill = 'B'"]);
    assert_eq!((fight.count("C can no longer fight B"), fight.count("C has finished")), (1, 0));
}

#[test]
fn a_ghost_walks_but_neither_fights_nor_is_fought_until_revived() {
    let frail = "kinds.frail = { like = 'human', health = 4 }";
    let orders = [
        KILL,
        "2 A kill = 'B'",
        "2 B kill = 'A'",
        "3 B go = 'yard'",
        "4 B go = 'hall'",
        "5 B revive = true",
    ];
    let fight = play(7, frail, &["A brute", "B frail, role = 'player'"], &orders);
    assert_eq!(fight.when("A is refused: NoTarget"), [2]);
    assert_eq!(fight.when("B is refused: Unable"), [2]);
    assert_eq!(fight.when("B goes to"), [3, 4]);
    assert_eq!(fight.when("A hits"), [1]);
    assert_eq!((fight.being(1).status, fight.being(1).health), (Status::Present, 1));
}

#[test]
fn a_link_dead_player_is_left_alone_until_the_link_is_back() {
    let orders = [KILL, "2 B disconnect = true", "3 A kill = 'B'", "5 B reconnect = true"];
    let fight = play(5, "", &["A brute", "B human, role = 'player'"], &orders);
    assert_eq!(fight.when("A hits B"), [1, 5]);
    assert_eq!(fight.when("NoTarget"), [3]);
    assert_eq!(fight.being(1).enemy, Some(fight.being(0).id));
}

#[test]
fn a_door_is_bashed_not_killed_and_opens_the_way_when_it_breaks() {
    let orders = [KILL, "1 A go = 'yard'", "2 A bash = 'B'", "20 A go = 'yard'"];
    let fight = play(20, "", &["A brute", "B door, bars = 'yard'"], &orders);
    assert_eq!((fight.when("NotLiving"), fight.when("Barred")), (vec![1], vec![1]));
    assert_eq!((fight.count("B breaks"), fight.count("B fights")), (1, 0));
    assert_eq!(fight.when("A goes to the yard"), [20]);
}

#[test]
fn each_senseless_command_has_its_reason() {
    for (order, reason) in [
        ("kill = 'A'", "OwnSelf"),
        ("bash = 'B'", "NotAnObject"),
        ("kill = 'C'", "NoTarget"),
        ("go = 'vault'", "NoExit"),
        ("equip = 'sword'", "NotCarried"),
        ("equip = 'helm'", "NoSlot"),
        ("remove = 'helm'", "NotEquipped"),
        ("cast = true", "NoSpell"),
        ("disconnect = true", "NotAPlayer"),
        ("reconnect = true", "NotLinkDead"),
        ("revive = true", "NotAGhost"),
    ] {
        let beings = ["A brute, carried = ['helm']", "B dummy", "C dummy, room = 'yard'"];
        let fight = play(1, "", &beings, &[&format!("1 A {order}")]);
        assert_eq!((fight.count(reason), fight.events.len()), (1, 1), "{order}");
    }
}

#[test]
fn even_a_miss_draws_in_one_who_has_stepped_out_and_back() {
    let orders = [KILL, "2 B go = 'yard'", "2 B go = 'hall'"];
    let content = "kinds.tiger = { size = 9000, special_percent = 0 }";
    let fight = play(9, content, &["A tiger", "B dummy"], &orders);
    assert_eq!((fight.count("B fights back"), fight.count("A hits")), (2, 0));
}
