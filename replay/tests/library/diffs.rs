//! What a diff calls one difference.

use std::collections::BTreeMap;

use reenact::Packed;
use reenact::diff::{Diff, DifferenceKind};
use serde::Serialize;

#[derive(Clone, Serialize)]
struct Unit {
    id: u32,
    health: i32,
}

#[derive(Serialize)]
struct Army {
    units: Vec<Unit>,
}

fn army(rows: &[(u32, i32)]) -> Army {
    Army { units: rows.iter().map(|&(id, health)| Unit { id, health }).collect() }
}

/// Serializes as a map in the order given.
struct Ordered(Vec<(u32, u32)>);

impl Serialize for Ordered {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().copied())
    }
}

fn diff(left: impl Serialize, right: impl Serialize) -> Diff {
    Diff::of_packed(&Packed::new("state", &left).unwrap(), &Packed::new("state", &right).unwrap())
        .unwrap()
}

/// Each difference as `path left right`.
fn listed(diff: &Diff) -> Vec<String> {
    let side =
        |value: &Option<reenact::Value>| value.as_ref().map_or("-".into(), ToString::to_string);
    diff.differences
        .iter()
        .map(|one| format!("{} {} {}", one.path, side(&one.left), side(&one.right)))
        .collect()
}

fn only_note(diff: &Diff) -> &str {
    assert_eq!(diff.count, 1);
    diff.differences[0].note.as_deref().unwrap()
}

#[test]
fn rows_are_matched_by_id() {
    let found = diff(army(&[(5, 1), (17, 412), (20, 1)]), army(&[(17, 413), (20, 1)]));
    assert_eq!(listed(&found), [r#"units[5] {"id":5,"health":1} -"#, "units[17].health 412 413"]);
    let unified = [
        "@@ units[5] @@",
        "-id: 5",
        "-health: 1",
        "@@ units[17] @@",
        " id: 17",
        "-health: 412",
        "+health: 413",
    ];
    assert_eq!(found.unified(), unified);
}

#[test]
fn rows_without_ids_are_lined_up_by_content() {
    assert_eq!(listed(&diff(vec![1, 2, 3, 4, 5, 6], vec![1, 3, 4, 6])), ["[1] 2 -", "[4] 5 -"]);
    assert_eq!(listed(&diff(vec![1, 2, 3], vec![1, 9, 3])), ["[1] 2 9"]);
    assert_eq!(
        listed(&diff(army(&[(1, 1), (1, 2)]), army(&[(1, 1), (1, 3)]))),
        ["units[1].health 2 3"]
    );
}

#[test]
fn a_permuted_sequence_is_a_real_difference_and_a_permuted_map_is_not() {
    let sequence = diff(vec![1, 2, 3], vec![1, 3, 2]);
    assert!(only_note(&sequence).contains("reenact::unordered") && !sequence.is_only_map_order());
    assert_eq!(
        diff(army(&[(1, 1), (2, 2)]), army(&[(2, 2), (1, 1)])).differences[0].kind,
        DifferenceKind::SequenceOrder
    );
    let maps = || (Ordered(vec![(1, 1), (2, 2)]), Ordered(vec![(2, 2), (1, 1)]));
    assert!(diff(maps().0, maps().1).is_only_map_order());
    assert!(!diff((maps().0, 1), (maps().1, 2)).is_only_map_order());
}

#[test]
fn many_reordered_maps_do_not_hide_a_real_difference() {
    let side = |order: [u32; 2], last: u32| {
        ((0..500).map(|_| Ordered(order.map(|key| (key, 0)).to_vec())).collect::<Vec<_>>(), last)
    };
    let found = diff(side([1, 2], 7), side([2, 1], 8));
    assert_eq!((found.count, found.differences.len()), (501, 200));
    assert_eq!(listed(&found)[0], "[1] 7 8");
}

#[test]
fn maps_are_matched_by_key() {
    let found = diff(BTreeMap::from([("a", 1), ("b", 2)]), BTreeMap::from([("b", 3), ("c", 4)]));
    assert_eq!(listed(&found), [r#"["a"] 1 -"#, r#"["b"] 2 3"#, r#"["c"] - 4"#]);
}

#[test]
fn floats_show_their_distance_and_nans_their_bits() {
    assert_eq!(only_note(&diff(1.0_f32, 1.0_f32.next_up())), "1 ULP apart");
    assert_eq!(only_note(&diff(0.0_f64.next_down(), 0.0_f64.next_up())), "2 ULPs apart");
    assert_eq!(only_note(&diff(0.0_f32, -0.0_f32)), "zeros of opposite sign");
    assert_eq!(only_note(&diff(f32::NAN, -f32::NAN)), "NaN: bits 0x7fc00000 and 0xffc00000");
    assert!(diff(f32::NAN, f32::NAN).is_empty());
}

#[test]
fn a_blob_is_one_difference() {
    let mut other = vec![0_u8; 5000];
    other[4000..].fill(1);
    assert!(only_note(&diff(vec![0_u8; 5000], other)).contains("first differ at byte 4000"));
    assert_eq!(diff([1_u8; 32], [2_u8; 32]).count, 1);
}

#[test]
fn unequal_bytes_never_give_an_empty_diff() {
    assert_eq!(diff(1_u32, 1_i32).differences[0].kind, DifferenceKind::Encoding);
    assert_eq!(diff(Some(None::<u8>), None::<Option<u8>>).count, 1);
}

#[test]
fn one_crowded_field_does_not_hide_the_others() {
    #[derive(serde::Serialize)]
    struct World {
        contacts: Vec<u32>,
        bodies: Vec<(u32, u32)>,
    }
    let world = |by: u32| World { contacts: vec![by; 600], bodies: vec![(0, by); 2] };
    let mut diff = diff(world(0), world(1));
    assert_eq!(diff.counts(), [("bodies".to_owned(), 2), ("contacts".to_owned(), 600)].into());
    let paths = |diff: &Diff| Vec::from_iter(diff.differences.iter().map(|it| it.path.clone()));
    assert_eq!(
        paths(&diff)[9..13],
        ["contacts[9]", "bodies[0][1]", "bodies[1][1]", "contacts[10]"]
    );
    assert_eq!((diff.count, diff.differences.len()), (602, 200));
    diff.list(&["bodies[1]".parse().unwrap()]);
    assert_eq!(paths(&diff), ["bodies[1][1]"]);
}
