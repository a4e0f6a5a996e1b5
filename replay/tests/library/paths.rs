//! Field paths parse, print, match and select.

use std::collections::BTreeMap;

use reenact::diff::Diff;
use reenact::{Error, FieldPath, Packed, Value};
use serde::Serialize;

fn path(text: &str) -> FieldPath {
    text.parse().unwrap()
}

#[derive(Serialize)]
struct Unit {
    id: u32,
    health: u8,
}

#[derive(Serialize)]
struct World {
    units: Vec<Unit>,
    #[serde(rename = "odd.name")]
    by_name: BTreeMap<&'static str, u8>,
    by_place: BTreeMap<(u8, u8), u8>,
}

fn world(number: u8) -> Value {
    let units = [7, 3].map(|id| Unit { id, health: number }).into();
    let world =
        World { units, by_name: [("a].b", number)].into(), by_place: [((1, 2), number)].into() };
    Packed::new("state", &world).unwrap().value().unwrap()
}

#[test]
fn each_path_of_a_diff_parses_and_selects_its_own_field() {
    let diff = Diff::new(&world(1), &world(2));
    assert_eq!(diff.count, 4);
    for difference in diff.differences {
        let parsed = path(&difference.path);
        assert_eq!(parsed.to_string(), difference.path);
        assert_eq!(parsed.select(&world(2)), [(parsed, Value::Int(2))]);
    }
}

#[test]
fn a_path_may_name_every_row() {
    for text in ["units[].health", "units[*].health", " units.health "] {
        let selected: Vec<String> =
            path(text).select(&world(1)).iter().map(|it| it.0.to_string()).collect();
        assert_eq!(selected, ["units[7].health", "units[3].health"]);
        assert!(
            path(text).covers(&path("units[3].health")) && !path(text).covers(&path("units[3]"))
        );
    }
    assert!(
        path("units").covers(&path("units[3].id"))
            && !path("units[7]").covers(&path("units[3].id"))
    );
    assert!(path("units[0]").select(&world(1)).is_empty());
}

#[test]
fn what_is_no_path_is_an_error_that_can_be_matched() {
    for text in ["", "units[3", "units..health", "\"open"] {
        assert!(matches!(text.parse::<FieldPath>(), Err(Error::BadPath { .. })), "{text}");
    }
}
