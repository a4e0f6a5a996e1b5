//! Routes, gates and crowds.

use reenact_battle::*;
use reenact_math::{Length, Rng, Segment, Vec2};

use crate::play::{Played, play, when};

const GATED_WALL: &str =
    "nobody wall s from=[50,0] to=[50,49]; nobody wall n from=[50,51] to=[50,100]
    rome gate g from=[50,49] to=[50,51]";

/// No step of any unit comes within the clearance of a structure that blocks.
pub fn assert_nobody_passes_through(it: &Played) {
    let zones: Vec<_> =
        it.battle.setup().structures.iter().map(|it| it.site.grown(Length(495))).collect();
    for pair in it.states.windows(2) {
        for (before, after) in
            pair[0].units.iter().zip(&pair[1].units).filter(|it| it.0.position != it.1.position)
        {
            let step = Segment::new(before.position, after.position);
            let mut walls = zones.iter().zip(&pair[1].structures).filter(|it| it.1.blocks());
            assert!(walls.all(|(zone, _)| !zone.meets(step)), "{after:?}");
        }
    }
}

fn closest_pair(state: &State) -> Length {
    let places: Vec<_> = state.units.iter().map(|unit| unit.position).collect();
    let nearest = |nth: usize| places[..nth].iter().map(|other| other.distance(places[nth])).min();
    (1..places.len()).filter_map(nearest).min().unwrap()
}

#[test]
fn a_closed_gate_stops_a_move_and_an_open_one_does_not() {
    let field =
        format!("{GATED_WALL}; rome swordsman a at=[40,40]; 0 rome move units=a to=[60,40]");
    let shut = play(20, &field);
    assert_eq!(when!(shut, Event::MoveEnded { arrival: Arrival::Blocked, .. }).len(), 1);
    assert!(shut.is_near("a", 49, 40));
    assert!(play(20, &format!("{field}; 2 rome set_gate gate=g open=true")).is_near("a", 60, 40));
}

#[test]
fn a_gate_waits_to_close_until_nobody_stands_in_it() {
    let lines = format!(
        "{GATED_WALL} open=true; rome swordsman a at=[50,50]; 0 rome set_gate gate=g open=false"
    );
    let it = play(4, &format!("{lines}; 2 rome move units=a to=[60,50]"));
    assert_eq!(when!(it, Event::GateChanged { passage: Passage::Closed, .. }), [149]);
}

#[test]
fn two_crowds_file_through_one_gap_in_opposite_directions() {
    let lines = format!(
        "{GATED_WALL} open=true; rome spearman a at=[40,50] count=36 ranks=6; 0 rome move units=a to=[75,50]
        ally swordsman b at=[60,50] count=12 ranks=3 facing=180; 0 ally move units=b to=[20,50]"
    );
    let it = play(150, &lines);
    assert_nobody_passes_through(&it);
    let ended = when!(it, Event::MoveEnded { arrival: Arrival::Arrived | Arrival::Crowded, .. });
    assert_eq!(ended.len(), 48);
    assert!(closest_pair(it.battle.state()) > Length(2000));
}

#[test]
fn a_friend_in_the_gate_lets_a_unit_through_and_an_enemy_does_not() {
    let past = |owner: &str| {
        let lines = format!(
            "{GATED_WALL} open=true; {owner} builder b at=[50,50]; 0 {owner} hold units=b
            rome builder a at=[40,50]; 0 rome move units=a to=[60,50]"
        );
        play(20, &lines).is_near("a", 60, 50)
    };
    assert!(past("ally") && !past("carthage"));
}

#[test]
fn units_placed_on_one_spot_spread_out() {
    let it = play(
        5,
        "rome swordsman a at=[50,50]; rome swordsman b at=[50,50]; rome swordsman c at=[50,50] count=9 spacing=[0.01,1]",
    );
    assert!(closest_pair(it.battle.state()) > Length(2050));
}

#[test]
fn a_pile_deeper_than_a_search_sees_spreads_out_and_hides_no_enemy() {
    let pile = "rome commander a at=[50,50] count=200 spacing=[0.001,1]";
    assert!(closest_pair(play(10, pile).battle.state()) > Length(400));
    let it = play(1, &format!("{pile}; carthage builder b at=[50,50]"));
    assert_eq!(when!(it, Event::TargetChanged { to: Id(200), .. })[0], 1);
}

#[test]
fn a_move_finds_its_way_through_any_tangle_of_loose_walls() {
    let mut rng = Rng::new(9);
    for _ in 0..30 {
        // Each structure keeps to its own plot, so there is always a way between them.
        let mut lines =
            String::from("rome horse_archer a at=[2,3]; 0 rome move units=a to=[97,96]");
        for plot in 0..25 {
            let middle = Vec2::metres(14 + plot % 5 * 18, 14 + plot / 5 * 18);
            let arm = rng.offset_within(Length(7500)).with_length(Length(7500));
            let [from, to] = [middle - arm, middle + arm].map(|it| it.to_string().replace(' ', ""));
            lines += &format!(";nobody wall w{plot} from={from} to={to}");
        }
        let it = play(50, &lines);
        assert_nobody_passes_through(&it);
        assert_eq!(it.last("a").position, Vec2::metres(97, 96), "{lines}");
    }
}
