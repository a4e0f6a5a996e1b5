//! What `export` prints of any command, `record --commands` reads back.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;

use proptest::collection::{btree_map, vec};
use proptest::option;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use reenact::Packed;
use reenact::scenario::CommandLines;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Marker;

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Wrapped(Marker);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Key {
    Plain,
    Empty(()),
    Full(u8),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Command {
    Bare,
    EndTurn(Marker),
    Deep(Wrapped),
    NoFields {},
    NoItems(),
    Wide(u128, i128, u64, i8),
    Floats { narrow: f32, wide: f64 },
    Words(String, char),
    Address(Ipv4Addr, [u8; 16], Vec<u8>),
    Maybe(Option<Option<Option<()>>>),
    ByName(Option<BTreeMap<String, Option<bool>>>),
    ByNumber(BTreeMap<i128, ()>, BTreeMap<(u8, bool), u8>, BTreeMap<Option<()>, u8>),
    ByKey(BTreeMap<Key, Command>),
    All(Vec<Option<Command>>),
}

fn commands() -> impl Strategy<Value = Command> {
    let simple = [
        Command::Bare,
        Command::EndTurn(Marker),
        Command::Deep(Wrapped(Marker)),
        Command::NoFields {},
        Command::NoItems(),
    ];
    let name = prop_oneof![Just("$some".to_owned()), any::<String>()];
    // Rounded twice, the first of these comes back as its neighbour.
    let narrow =
        prop_oneof![Just(7.038_531e-26_f32.to_bits()), Just(f32::NAN.to_bits()), any::<u32>()];
    let wide = prop_oneof![Just(f64::INFINITY.to_bits()), Just(1 << 63), any::<u64>()];
    let leaf = prop_oneof![
        proptest::sample::select(simple.to_vec()),
        any::<(u128, i128, u64, i8)>().prop_map(|(a, b, c, d)| Command::Wide(a, b, c, d)),
        (narrow, wide).prop_map(|(a, b)| Command::Floats {
            narrow: f32::from_bits(a),
            wide: f64::from_bits(b)
        }),
        any::<(String, char)>().prop_map(|(text, letter)| Command::Words(text, letter)),
        any::<(Ipv4Addr, [u8; 16], Vec<u8>)>().prop_map(|(a, b, c)| Command::Address(a, b, c)),
        any::<Option<Option<Option<()>>>>().prop_map(Command::Maybe),
        option::of(btree_map(name, any::<Option<bool>>(), 0..3)).prop_map(Command::ByName),
        any::<(BTreeMap<i128, ()>, BTreeMap<(u8, bool), u8>, BTreeMap<Option<()>, u8>)>()
            .prop_map(|(a, b, c)| Command::ByNumber(a, b, c)),
    ];
    leaf.prop_recursive(3, 12, 3, |inner| {
        let key =
            prop_oneof![Just(Key::Plain), Just(Key::Empty(())), any::<u8>().prop_map(Key::Full)];
        prop_oneof![
            btree_map(key, inner.clone(), 0..3).prop_map(Command::ByKey),
            vec(option::of(inner), 0..3).prop_map(Command::All),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_command_reads_back_to_the_same_bytes(command in commands()) {
        let stored = Packed::new("command", &command).unwrap();
        let line = format!(r#"{{"tick":1,"command":{}}}"#, stored.value().unwrap().unambiguous());
        let read = CommandLines { name: "a.jsonl", text: &mut line.as_bytes() }.read::<Command>();
        prop_assert_eq!(Packed::new("command", &read.unwrap()[&1][0]).unwrap(), stored);
    }
}
