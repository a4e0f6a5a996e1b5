//! Shapes: reading values without their types, or with types that have changed.

use std::collections::BTreeMap;
use std::ffi::CString;

use reenact::{HashScheme, Packed, StateHasher, hash_state};
use serde::{Deserialize, Serialize};

use crate::holder::{Held, Holder};

fn packed(value: &impl Serialize) -> Packed {
    Packed::new("state", value).unwrap()
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Tree {
    Leaf,
    Wrap(Box<Tree>),
    Pair(i8, Option<Box<Tree>>),
    Named { text: String, letter: char },
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Generic<T>(T);

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Point(i32, i32);

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Everything {
    point: Point,
    bytes: CString,
    unit: (),
    unsigned: (u8, u16, u32, u64, u128),
    signed: (i8, i16, i32, i64, i128),
    floats: (f32, f64),
    generics: (Generic<bool>, Generic<String>),
    blob: Vec<u8>,
    key: [u8; 32],
    nothing: Vec<Tree>,
    trees: Vec<Tree>,
    map: BTreeMap<u32, Option<Option<bool>>>,
}

#[test]
fn every_serde_type_reads_back_and_prints_as_its_own_json() {
    let named = Tree::Named { text: "Hannibal \"Barca\"\n".into(), letter: 'é' };
    let value = Everything {
        point: Point(1, -2),
        bytes: c"raw".into(),
        unit: (),
        unsigned: (u8::MAX, u16::MAX, u32::MAX, u64::MAX, u128::MAX),
        signed: (i8::MIN, i16::MIN, i32::MIN, i64::MIN, i128::MIN),
        floats: (0.1, -1e300),
        generics: (Generic(true), Generic("x".into())),
        blob: vec![0, 200],
        key: [7; 32],
        nothing: vec![],
        trees: vec![
            Tree::Leaf,
            Tree::Pair(-1, None),
            Tree::Pair(2, Some(Box::new(Tree::Wrap(Box::new(named))))),
        ],
        map: [(1, None), (2, Some(None)), (3, Some(Some(true)))].into(),
    };
    let stored = packed(&value);
    assert_eq!(stored.bytes(), postcard::to_allocvec(&value).unwrap());
    assert_eq!(stored.read::<Everything>().unwrap(), value);
    assert_eq!(stored.value().unwrap().to_string(), serde_json::to_string(&value).unwrap());
    assert_eq!(stored.hash(), hash_state(&value).unwrap());
    let format_1 = StateHasher::default().hash(&value, HashScheme::Postcard).unwrap();
    assert_eq!(format_1.to_string(), blake3::hash(stored.bytes()).to_hex()[..16]);
}

#[test]
fn what_json_lacks_is_still_shown() {
    let value = (BTreeMap::from([((1, 2), 'a')]), -f32::NAN, f64::INFINITY);
    let json = r#"[[[[1,2],"a"]],"NaN (0xffc00000)","inf (0x7ff0000000000000)"]"#;
    assert_eq!(packed(&value).value().unwrap().to_string(), json);
}

#[test]
fn old_values_are_read_by_name() {
    #[derive(Serialize)]
    enum Old {
        Stop,
        Move { unit: u8, to: i16, dropped: Vec<String> },
    }
    #[derive(Debug, PartialEq, Deserialize)]
    enum New {
        Dance,
        Move {
            #[serde(default)]
            run: bool,
            to: Option<i64>,
            unit: u32,
        },
        Stop {
            #[serde(default)]
            hard: bool,
        },
    }
    let old = [Old::Stop, Old::Move { unit: 200, to: -300, dropped: vec!["x".into()] }];
    let new = vec![New::Stop { hard: false }, New::Move { run: false, to: Some(-300), unit: 200 }];
    assert_eq!(packed(&old).read::<Vec<New>>().unwrap(), new);
}

#[test]
fn a_value_that_no_longer_fits_names_its_field() {
    #[derive(Serialize)]
    struct Old {
        units: Vec<(u8, u32)>,
    }
    #[derive(Debug, Deserialize)]
    struct New {
        #[serde(rename = "units")]
        _units: Vec<(u8, u8)>,
    }
    let error =
        packed(&Old { units: vec![(1, 2), (3, 400)] }).read::<New>().unwrap_err().to_string();
    assert!(
        error.starts_with("`state.units[1][1]` cannot be read") && error.contains("400"),
        "{error}"
    );
}

/// The error from starting to record a game whose state holds `field`.
fn refusal<T: Held + Default>(field: T) -> String {
    let mut file = Vec::new();
    let error = reenact::Recorder::start(&mut file, &T::default(), &Holder { field })
        .err()
        .unwrap()
        .to_string();
    assert!(file.is_empty());
    error
}

#[test]
fn a_type_that_does_not_round_trip_is_refused_by_field_before_anything_is_written() {
    #[derive(Serialize, Deserialize)]
    struct OneWay {
        #[serde(skip_serializing)]
        _target: u8,
    }
    let error = refusal(vec![OneWay { _target: 1 }]);
    assert!(
        error.starts_with("`state.field[0]` cannot be stored") && error.contains("_target"),
        "{error}"
    );
}

#[test]
fn nesting_and_empty_values_are_bounded() {
    let nested = |depth| (0..depth).fold(Tree::Leaf, |tree, _| Tree::Wrap(Box::new(tree)));
    assert_eq!(packed(&nested(127)).read::<Tree>().unwrap(), nested(127));
    assert!(Packed::new("state", &nested(128)).unwrap_err().to_string().contains("limit of 128"));
    assert!(refusal(vec![(); 1_000_000]).contains("past the limit"));
}
