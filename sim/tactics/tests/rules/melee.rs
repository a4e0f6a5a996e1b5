//! Lines against lines.

use reenact_tactics::Line::{Column, Row};
use reenact_tactics::{Direction, Event, Refusal};

use crate::{Placed, play};

const SKELETONS: Placed = ("r", [3, 2], "skeleton/skeleton/skeleton");
const KNIGHTS: Placed = ("b", [4, 1], "knight/knight/knight");
const STRIKE: &str = "r melee = 'b', end_turn = true";
const PASS: &str = "b end_turn = true";

#[test]
fn skeletons_and_knights() {
    let counter = "b melee = 'r'";
    let orders = [STRIKE, PASS, STRIKE, "b choose = 2", counter, "r choose = 0", "r choose = 1"];
    let after = |ticks| play("", &[SKELETONS, KNIGHTS], &orders[..ticks]);
    assert_eq!(after(1).standing(1, Column(4)), (3, 3));
    assert_eq!(after(4).standing(1, Column(4)), (2, 1));
    assert_eq!(after(7).standing(0, Column(3)), (0, 0), "12 spends defences of 6, 4 and 2");
}

#[test]
fn a_lone_skeleton_fells_one_of_two_knights_with_one_defence_point() {
    // `r2` first brings the two knights from 10 down to 1.
    let nine = "kinds.nine = { like = 'knight', attack = { melee = 9 } }";
    let field = [("r", [3, 1], "skeleton"), ("b", [4, 1], "knight/knight"), ("r2", [5, 1], "nine")];
    let orders = ["r2 melee = 'b'", STRIKE, "b choose = 0", "b melee = 'r'"];
    assert_eq!(play(nine, &field, &orders[..1]).standing(1, Column(4)), (2, 1));
    let end = play(nine, &field, &orders);
    assert_eq!((end.standing(1, Column(4)), end.cells(0).len()), ((1, 2), 0));
}

#[test]
fn giving_up_the_units_in_contact_ends_the_fight() {
    let blow = "kinds.skeleton.attack = { melee = 9 }";
    let orders = [STRIKE, "b choose = 0", "b choose = 1", "b melee = 'r'"];
    let fight = play(blow, &[SKELETONS, KNIGHTS], &orders);
    assert_eq!((fight.cells(1), fight.refusals()), (vec![[4, 1]], vec![Refusal::NoContact]));
}

#[test]
fn lines_that_face_only_gaps_do_not_fight() {
    let field = [("r", [3, 1], "knight/./knight"), ("b", [4, 1], ". wall/wall ./. wall")];
    assert_eq!(play("", &field, &[STRIKE]).refusals(), [Refusal::NoContact]);
}

#[test]
fn only_the_touching_line_strikes_whichever_side_that_is() {
    let ours = ("r", [4, 4], "knight knight/skeleton skeleton");
    for (at, facing, left) in [([4, 6], Direction::North, 988), ([3, 4], Direction::West, 990)] {
        let fight = play("", &[ours, ("b", at, "wall")], &[STRIKE]);
        let line = if facing == Direction::North { Row(6) } else { Column(3) };
        assert_eq!((fight.standing(1, line).1, fight.formation(0).facing), (left, Some(facing)));
        assert_eq!(fight.cells(0)[0], [4, 5], "the formation itself does not turn");
    }
}

#[test]
fn losing_a_corner_cuts_both_pools_and_can_cascade() {
    let square = ("b", [4, 4], "knight knight/knight knight");
    let field = [("r", [3, 4], "knight/skeleton"), square, ("r2", [4, 6], "knight")];
    let after = |unit| play("", &field, &["r2 melee = 'b'", STRIKE, unit]);
    assert_eq!(after("b choose = 2").standing(1, Row(5)), (3, 4));
    assert_eq!(after("b choose = 0").cells(1), [[4, 4], [5, 4]]);
}

#[test]
fn play_waits_for_the_owner_to_choose_but_not_for_ever() {
    let field = [("r", [3, 1], "knight/knight"), ("b", [4, 1], "knight wall/knight wall")];
    let orders = ["r melee = 'b'", "r choose = 0", "b choose = 1", "r move = ['west']"];
    let fight = play("", &field, &orders);
    let reasons = [Refusal::NothingToChoose, Refusal::NotOnTheLine, Refusal::Unsettled];
    assert_eq!(fight.refusals(), reasons);
    assert!(fight.events.iter().any(|event| matches!(event, Event::ChoiceLapsed { .. })));
    assert_eq!(fight.standing(1, Column(4)), (3, 3));
}

/// The damage of one blow by the column `ours` on the column `theirs`.
fn damage(content: &str, ours: &str, theirs: &str) -> u32 {
    let fight = play(content, &[("r", [3, 1], ours), ("b", [4, 1], theirs)], &[STRIKE]);
    let Event::Struck { damage, .. } = fight.events[0] else { panic!("{:?}", fight.events) };
    damage
}

#[test]
fn cancels_add_up_and_stop_only_their_own_type() {
    let heavies = "heavy_knight/heavy_knight/heavy_knight/heavy_knight";
    assert_eq!(damage("", "knight/knight", heavies), 8);
    assert_eq!(damage("", "pyroknight", heavies), 4);
    assert_eq!(damage("", "pyroknight", "pyroknight"), 4);
}

#[test]
fn weaknesses_count_only_if_their_type_gets_past_the_cancels() {
    assert_eq!(damage("", "pyroknight", "skeleton/skeleton/skeleton"), 9);
    assert_eq!(damage("", "knight", "skeleton/skeleton/skeleton"), 6);
    assert_eq!(damage("", "pyroknight", "skeleton/pyroknight/pyroknight"), 2);
}

#[test]
fn some_units_strike_more_often() {
    assert_eq!(damage("", "berserker", "wall"), 8);
}

#[test]
fn buffs_reach_neighbours_or_the_whole_formation_and_do_not_stack() {
    assert_eq!(damage("", "captain/knight/knight", "wall"), 3 + 7 + 6);
    assert_eq!(damage("", "captain/knight/captain", "wall"), 3 + 7 + 3);
    let ward = "kinds.drummer.to_formation = { cancel = { melee = 1 } }";
    assert_eq!(damage(ward, "knight", "wall ./wall ./wall drummer"), 3);
}
