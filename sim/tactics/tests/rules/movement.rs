//! Steps, turns and room.

use reenact_tactics::{Line, Refusal};

use crate::{Placed, play};

const FAR: Placed = ("b", [11, 11], "wall");

#[test]
fn a_formation_has_the_points_of_its_slowest_unit_each_turn() {
    let march = "r move = ['east', 'east', 'east', 'east'], end_turn = true";
    let walk = play(
        "",
        &[("r", [0, 0], "knight/heavy_knight"), FAR],
        &[march, "b end_turn = true", march],
    );
    assert_eq!((walk.cells(0)[1], walk.refusals()), ([6, 0], vec![Refusal::NoPoints; 2]));
    assert_eq!(play("", &[("r", [0, 0], "heavy_knight drummer"), FAR], &[]).formation(0).points, 5);
}

#[test]
fn rectangles_do_not_overlap_even_where_both_are_empty() {
    let field = [("r", [0, 0], "knight ./knight knight"), ("b", [2, 1], "wall wall/. wall")];
    let orders = ["r move = ['east']", "r move = ['west']"];
    assert_eq!(play("", &field, &orders).refusals(), [Refusal::NoRoom; 2]);
}

#[test]
fn a_formation_shrinks_to_its_survivors() {
    let field = [("r", [3, 1], "knight"), ("b", [4, 1], "skeleton wall"), ("r2", [4, 0], "wall")];
    let north = "r2 move = ['north']";
    let fight = play("", &field, &[north, "r melee = 'b'", north]);
    assert_eq!((fight.refusals(), fight.cells(2)), (vec![Refusal::NoRoom], vec![[4, 1]]));
    assert_eq!(fight.standing(1, Line::Column(5)), (1, 1000), "surplus is lost with the line");
}

#[test]
fn a_long_formation_may_have_room_to_turn_one_way_only() {
    let field = [("r", [4, 4], "knight archer archer"), ("b", [4, 2], "wall")];
    let turn = play("", &field, &["r rotate = 'clockwise'", "r rotate = 'anticlockwise'"]);
    assert_eq!(turn.refusals(), [Refusal::NoRoom]);
    assert_eq!(turn.cells(0), [[4, 4], [4, 5], [4, 6]]);
}

#[test]
fn two_turns_put_the_archers_behind_and_use_up_the_points() {
    let field = [("r", [4, 4], "archer knight/archer knight"), FAR];
    let turn = play("", &field, &["r rotate = 'clockwise'"; 3]);
    assert_eq!(turn.cells(0), [[5, 4], [4, 4], [5, 5], [4, 5]]);
    assert_eq!(turn.refusals(), [Refusal::NoPoints]);
}

#[test]
fn a_line_takes_its_damage_along() {
    let field = [("r", [3, 4], "knight"), ("b", [4, 4], "knight knight/knight knight")];
    let orders = ["r melee = 'b', end_turn = true", "b rotate = 'clockwise', move = ['north']"];
    let fight = play("", &field, &orders);
    assert_eq!([Line::Row(6), Line::Column(4)].map(|line| fight.standing(1, line).1), [4, 10]);
}

#[test]
fn each_senseless_order_has_its_reason() {
    let field = [("r", [3, 4], "knight"), ("b", [4, 4], "skeleton"), ("b2", [3, 5], "wall")];
    for (orders, reason) in [
        (&["b move = ['east']"][..], Refusal::NotYourTurn),
        (&["b side = 'red', move = ['east']"], Refusal::NotYours),
        (&["r melee = 'r'"], Refusal::NotAnEnemy),
        (&["r shoot = 'b'"], Refusal::OutOfRange),
        (&["r melee = 'b', shoot = 'b'"], Refusal::Unsettled),
        (&["r melee = 'b'", "r move = ['west']"], Refusal::AlreadyAttacked),
        (&["r melee = 'b', end_turn = true", "b move = ['east']"], Refusal::NoSuchFormation),
    ] {
        assert_eq!(play("", &field, orders).refusals(), [reason]);
    }
}
