//! Whatever round-trips through serde is a setup, a command and a state, and has one hash.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;

use proptest::prelude::*;
use reenact::diff::Diff;
use reenact::{Game, Kit, Packed, Packer, RecordOptions, Replay, Verdict, hash_state};
use serde::de::{IgnoredAny, SeqAccess, Visitor};
use serde::ser::{SerializeMap, SerializeSeq, SerializeStruct, SerializeTuple};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::json;

use crate::holder::{Holder, assert_works};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Stance {
    Hold,
    Guard(u8),
    Patrol { from: (i8, i8) },
}

#[test]
fn tagged_and_untagged_enums() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(tag = "type")]
    enum Internal {
        Stop,
        Buy { who: u32, stance: Stance },
        Say { who: String },
    }
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(tag = "t", content = "c")]
    enum Adjacent {
        Stop,
        Go(u8, i64),
        Take(Option<Stance>),
    }
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Untagged {
        Number(u8),
        Text(String),
        Point { x: i32, y: i32 },
        Pair(bool, bool),
        Many(Vec<Untagged>),
        Nothing,
    }
    let buy = |stance| Internal::Buy { who: 3, stance };
    let patrol = Stance::Patrol { from: (1, -1) };
    let say = Internal::Say { who: "Ödön".into() };
    assert_works(&[buy(Stance::Hold), Internal::Stop, say, buy(patrol), buy(Stance::Guard(2))]);
    let take = Adjacent::Take(Some(Stance::Hold));
    assert_works(&[Adjacent::Stop, Adjacent::Go(1, -2), take, Adjacent::Take(None)]);
    let many = Untagged::Many(vec![Untagged::Number(1), Untagged::Nothing, Untagged::Number(2)]);
    let (text, point) = (Untagged::Text("a".into()), Untagged::Point { x: 1, y: 2 });
    assert_works(&[Untagged::Number(1), text, point, Untagged::Pair(true, false), many]);
}

#[test]
fn flattened_structs_and_maps() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Clock {
        tick: u64,
        stance: Stance,
    }
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Flat {
        name: String,
        #[serde(flatten)]
        clock: Clock,
        #[serde(flatten)]
        rest: HashMap<String, u8>,
    }
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct OnlyMap {
        #[serde(flatten)]
        rest: HashMap<String, u8>,
    }
    let rest = |keys: u8| (0..keys).map(|key| (format!("k{key}"), key)).collect();
    let flat = |keys, stance| Flat {
        name: "a".into(),
        clock: Clock { tick: 9, stance },
        rest: rest(keys),
    };
    assert_works(&[flat(0, Stance::Hold), flat(20, Stance::Guard(1)), flat(3, Stance::Hold)]);
    assert_works(&[0, 20, 1].map(|keys| OnlyMap { rest: rest(keys) }));

    let [a, b] = [1, 2].map(|guard| Packed::new("state", &flat(20, Stance::Guard(guard))).unwrap());
    let paths: Vec<_> =
        Diff::of_packed(&a, &b).unwrap().differences.into_iter().map(|it| it.path).collect();
    assert_eq!(paths, ["stance.Guard"]);
}

#[test]
fn skipped_fields_and_variants() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    enum Gapped {
        First,
        #[serde(skip)]
        #[expect(dead_code)]
        Hidden,
        Third(u8),
        Fourth,
    }
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Shot {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        burns: Option<u8>,
        #[serde(skip)]
        cache: u8,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        chills: Option<u8>,
        kind: Gapped,
    }
    let shot = |burns, chills, kind| Shot { burns, cache: 0, chills, kind };
    let shots = [
        shot(None, None, Gapped::Third(1)),
        shot(Some(1), None, Gapped::Fourth),
        shot(None, Some(1), Gapped::First),
    ];
    assert_works(&shots);
    assert_works(&[vec![], shots[..1].to_vec(), shots.to_vec()]);
    let [burning, chilling] =
        [(Some(1), None), (None, Some(1))].map(|it| shot(it.0, it.1, Gapped::First));
    assert_ne!(hash_state(&burning).unwrap(), hash_state(&chilling).unwrap());
}

#[test]
fn json_values() {
    assert_works(&[
        json!(null),
        json!({"a": [1, -2, 0.5, "x", {"b": null}], "c": true}),
        json!([[], {}, [[u64::MAX]]]),
        json!({"a": 7}),
    ]);
}

/// Written with no lengths, its bytes as a blob, and read by a visitor that takes only sequences.
#[derive(Clone, Debug, PartialEq)]
struct ByHand {
    odd: Vec<u32>,
    pairs: Vec<(u8, u8)>,
    blob: Vec<u8>,
}

impl Serialize for ByHand {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Part<'a>(&'a ByHand, u8);
        impl Serialize for Part<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                match self.1 {
                    0 => {
                        let mut list = serializer.serialize_seq(None)?;
                        self.0.odd.iter().try_for_each(|it| list.serialize_element(it))?;
                        list.end()
                    }
                    1 => {
                        let mut map = serializer.serialize_map(None)?;
                        self.0.pairs.iter().try_for_each(|it| map.serialize_entry(&it.0, &it.1))?;
                        map.end()
                    }
                    _ => serializer.serialize_bytes(&self.0.blob),
                }
            }
        }
        let mut fields = serializer.serialize_struct("ByHand", 3)?;
        for (name, part) in ["odd", "pairs", "blob"].into_iter().zip(0..) {
            fields.serialize_field(name, &Part(self, part))?;
        }
        fields.end()
    }
}

impl<'de> Deserialize<'de> for ByHand {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct InOrder;
        impl<'de> Visitor<'de> for InOrder {
            type Value = ByHand;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("three fields")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<ByHand, A::Error> {
                let odd = fields.next_element()?.unwrap();
                let pairs: BTreeMap<u8, u8> = fields.next_element()?.unwrap();
                let blob = fields.next_element()?.unwrap();
                Ok(ByHand { odd, pairs: pairs.into_iter().collect(), blob })
            }
        }
        deserializer.deserialize_struct("ByHand", &["odd", "pairs", "blob"], InOrder)
    }
}

#[test]
fn unknown_lengths_blobs_and_visitors_of_sequences_alone() {
    let by_hand = |count: u8| ByHand {
        odd: (0..count.into()).collect(),
        pairs: (0..count).map(|key| (key, 1)).collect(),
        blob: (0..count).collect(),
    };
    assert_works(&[0, 3, 200].map(by_hand));
    let reversed = ByHand { pairs: vec![(1, 1), (0, 1)], ..by_hand(2) };
    assert_ne!(hash_state(&reversed).unwrap(), hash_state(&by_hand(2)).unwrap());
}

#[test]
fn hash_containers_go_by_their_contents() {
    type Nested = HashMap<(u8, String), HashSet<Option<u32>>>;
    let nested = |odd: u32| -> Nested {
        (0..30)
            .map(|key| ((key, "k".into()), (0..20).map(Some).chain([Some(odd), None]).collect()))
            .collect()
    };
    assert_works(&[Nested::new(), nested(50), nested(51)]);
    assert_ne!(hash_state(&nested(50)).unwrap(), hash_state(&nested(51)).unwrap());
    let swapped = |pairs: [(u8, u8); 2]| hash_state(&HashMap::from(pairs)).unwrap();
    assert_ne!(swapped([(1, 2), (3, 4)]), swapped([(1, 4), (3, 2)]));

    let set =
        |odd: u32| Packed::new("state", &(10..40).chain([odd]).collect::<HashSet<u32>>()).unwrap();
    assert_eq!(set(1).bytes(), set(1).bytes());
    assert_eq!(Diff::of_packed(&set(1), &set(99)).unwrap().count, 2);
}

#[test]
fn any_container_can_be_marked_as_having_no_order() {
    #[derive(Serialize, Deserialize)]
    struct Bag(#[serde(with = "reenact::unordered")] Vec<u32>);
    let hash = |items: &[u32]| hash_state(&Bag(items.to_vec())).unwrap();
    assert_eq!(hash(&[1, 2, 2]), hash(&[2, 1, 2]));
    assert_ne!(hash(&[1, 2, 2]), hash(&[1, 1, 2]));
    assert_eq!(serde_json::to_string(&Bag(vec![2, 1])).unwrap(), "[2,1]");
}

#[test]
fn rules_that_follow_a_hash_containers_order_are_still_caught() {
    #[derive(Serialize, Deserialize)]
    struct Raffle {
        tickets: HashSet<u32>,
        drawn: Vec<u32>,
    }
    impl Game for Raffle {
        const NAME: &'static str = "raffle";
        type Setup = ();
        type Command = ();
        type Event = ();
        type State = Self;

        fn new((): &()) -> Result<Self, reenact::GameError> {
            Ok(Self { tickets: (0..64).collect(), drawn: Vec::new() })
        }

        fn step(&mut self, draws: &[()], _: &mut reenact::Step<'_, Self>) {
            self.drawn.extend(self.tickets.iter().take(8 * draws.len()));
        }

        fn state(&self) -> impl std::borrow::Borrow<Self> {
            self
        }
    }
    let mut game = Raffle::new(&()).unwrap();
    let mut recorder = RecordOptions::new().start(Vec::new(), &(), &game).unwrap();
    for draws in [&[][..], &[], &[()], &[]] {
        recorder.step(&mut game, draws, &mut Vec::new()).unwrap();
    }
    let replay = Replay::from_bytes(recorder.finish(None).unwrap().sink).unwrap();
    let report = reenact::verify(&Kit::<Raffle>::new(), &replay, Default::default()).unwrap();
    assert_eq!((report.verdict, report.tick), (Verdict::Nondeterministic, Some(3)));
    assert!(report.differences.iter().all(|it| it.path.starts_with("drawn")), "{report}");
}

/// Any value of serde's data model. Its parts are few, so that two are often nearly alike.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Anything {
    Unit,
    U8(u8),
    I32(i32),
    Text(&'static str),
    Bytes(Vec<u8>),
    Option(Option<Box<Anything>>),
    Variant(usize, Box<Anything>),
    List(Vec<Anything>),
    Tuple(Vec<Anything>),
    Struct(Vec<(usize, Anything)>),
    Map(Vec<(Anything, Anything)>),
    Set(Vec<u8>),
}

const NAMES: [&str; 3] = ["a", "b", "a_long_name_of_many_bytes"];

impl Serialize for Anything {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Unit => serializer.serialize_unit(),
            Self::U8(it) => it.serialize(serializer),
            Self::I32(it) => it.serialize(serializer),
            Self::Text(it) => it.serialize(serializer),
            Self::Bytes(it) => serializer.serialize_bytes(it),
            Self::Option(it) => it.serialize(serializer),
            Self::Variant(index, it) => {
                serializer.serialize_newtype_variant("E", *index as u32, NAMES[*index], it)
            }
            Self::List(it) => it.serialize(serializer),
            Self::Tuple(items) => {
                let mut tuple = serializer.serialize_tuple(items.len())?;
                items.iter().try_for_each(|it| tuple.serialize_element(it))?;
                tuple.end()
            }
            Self::Struct(items) => {
                let mut fields = serializer.serialize_struct("S", items.len())?;
                items.iter().try_for_each(|it| fields.serialize_field(NAMES[it.0], &it.1))?;
                fields.end()
            }
            Self::Map(it) => serializer.collect_map(it.iter().map(|(key, value)| (key, value))),
            Self::Set(it) => it.iter().collect::<HashSet<_>>().serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Anything {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        IgnoredAny::deserialize(deserializer).map(|_| Self::Unit)
    }
}

fn anything() -> impl Strategy<Value = Anything> {
    use proptest::collection::{btree_map, btree_set, vec};
    let leaf = prop_oneof![
        Just(Anything::Unit),
        (0..2_u8).prop_map(Anything::U8),
        (0..2).prop_map(Anything::I32),
        prop_oneof![Just(""), Just("\0")].prop_map(Anything::Text),
        vec(0..2_u8, 0..2).prop_map(Anything::Bytes),
        btree_set(0..3_u8, 0..3).prop_map(|it| Anything::Set(it.into_iter().collect())),
    ];
    leaf.prop_recursive(4, 24, 3, |inner| {
        prop_oneof![
            proptest::option::of(inner.clone().prop_map(Box::new)).prop_map(Anything::Option),
            (0..3_usize, inner.clone()).prop_map(|it| Anything::Variant(it.0, Box::new(it.1))),
            vec(inner.clone(), 0..4).prop_map(Anything::List),
            vec(inner.clone(), 0..3).prop_map(Anything::Tuple),
            btree_map(0..3_usize, inner.clone(), 0..3)
                .prop_map(|it| Anything::Struct(it.into_iter().collect())),
            vec((inner.clone(), inner), 0..3).prop_map(Anything::Map),
        ]
    })
}

proptest! {
    #[test]
    fn values_have_one_hash_exactly_when_they_are_stored_alike(values in proptest::collection::vec(anything(), 1..24)) {
        let mut packer = Packer::new("state");
        for value in &values {
            prop_assert_eq!(packer.pack(value).unwrap().hash(), hash_state(value).unwrap());
        }
        let stored: Vec<_> = values.iter().map(|it| (it, packer.pack(it).unwrap())).collect();
        for ((a, packed_a), (b, packed_b)) in stored.iter().flat_map(|a| stored.iter().map(move |b| (a, b))) {
            prop_assert_eq!(packed_a.bytes() == packed_b.bytes(), a == b);
            prop_assert_eq!(packed_a.hash() == packed_b.hash(), a == b);
        }
    }

    #[test]
    fn a_state_that_was_only_hashed_is_saved_whole_at_a_desync(values in proptest::collection::vec(anything(), 1..12)) {
        let mut recorder = RecordOptions::new().start(Vec::new(), &Anything::Unit, &Holder { field: Anything::Unit }).unwrap();
        for value in values.chunks(1) {
            recorder.before_step(value).unwrap();
            recorder.after_step(&Holder { field: value[0].clone() }).unwrap();
        }
        recorder.report_desync("peer").unwrap();
        let replay = Replay::from_bytes(recorder.finish(None).unwrap().sink).unwrap();
        for (tick, value) in replay.ticks().map(Result::unwrap).zip(values.chunks(1)) {
            let stored = replay.stored_state(tick.number).unwrap().unwrap();
            prop_assert_eq!(stored.hash(), hash_state(&Holder { field: &value[0] }).unwrap());
            prop_assert_eq!(tick.commands.unwrap().hash(), hash_state(&value).unwrap());
        }
    }
}
