//! A value that is written call by call is the value that serde writes.

use proptest::prelude::*;
use reenact::{
    FieldName, FieldWriter, Leaf, Origin, Pace, Packed, Packer, RecordOptions, Replay, Result,
    hash_state,
};
use serde::Serialize;

#[derive(Clone, Copy)]
struct Name(&'static str);

impl FieldName for Name {
    fn key(self) -> usize {
        self.0.as_ptr().addr() + (self.0.len() << 48)
    }

    fn text(&self) -> Result<&str, &'static str> {
        Ok(self.0)
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
enum Side {
    Red,
    Blue,
}

#[derive(Clone, Debug, Serialize)]
struct Unit {
    id: u32,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "inner")]
    shield: Option<i16>,
    name: String,
    side: Side,
    path: Vec<u16>,
    heat: f64,
}

fn inner<S: serde::Serializer>(shield: &Option<i16>, serializer: S) -> Result<S::Ok, S::Error> {
    shield.unwrap().serialize(serializer)
}

#[derive(Clone, Debug, Serialize)]
struct State {
    units: Vec<Unit>,
    over: bool,
}

fn write(writer: &mut FieldWriter, state: &State) -> Result<()> {
    writer.start();
    writer.begin_struct(Name(""))?;
    writer.begin_list(Name("units"))?;
    for unit in &state.units {
        writer.begin_struct(Name(""))?;
        writer.leaf(Name("id"), Leaf::U32(unit.id))?;
        unit.shield.map_or(Ok(()), |it| writer.leaf(Name("shield"), Leaf::I16(it)))?;
        writer.leaf(Name("name"), Leaf::Text(&unit.name))?;
        writer.variant(Name("side"), unit.side as u32, &format!("{:?}", unit.side))?;
        writer.begin_list(Name("path"))?;
        if let [first, rest @ ..] = &unit.path[..] {
            writer.leaf(Name(""), Leaf::U16(*first))?;
            let bytes = Vec::from_iter(rest.iter().flat_map(|it| it.to_le_bytes()));
            writer.repeat_item(rest.len())?.copy_from_slice(&bytes);
        }
        writer.end()?;
        writer.leaf(Name("heat"), Leaf::F64(unit.heat))?;
        writer.end()?;
    }
    writer.end()?;
    writer.leaf(Name("over"), Leaf::Bool(state.over))?;
    writer.end()
}

fn states() -> impl Strategy<Value = Vec<State>> {
    let side = prop_oneof![Just(Side::Red), Just(Side::Blue)];
    let unit = (any::<(u32, Option<i16>, Vec<u16>, f64)>(), ".{0,40}", side).prop_map(
        |((id, shield, path, heat), name, side)| Unit { id, shield, name, side, path, heat },
    );
    let state = (prop::collection::vec(unit, 0..6), any::<bool>());
    prop::collection::vec(state.prop_map(|(units, over)| State { units, over }), 1..5)
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn it_is_hashed_stored_and_recorded_as_serde_has_it(states in states()) {
        let (mut writer, start) = (FieldWriter::new("state"), Packed::new("state", &states[0])?);
        let (setup, assets) = (Packed::new("setup", &())?, Vec::new());
        let origin = Origin { game: "a", rules_version: 1, pace: Pace::Turns, assets, setup, state: start };
        let mut recorder = RecordOptions::new().keyframe_every(1).start_any(Vec::new(), origin)?;
        for state in &states {
            write(&mut writer, state)?;
            prop_assert_eq!(writer.hash()?, hash_state(state)?);
            prop_assert_eq!(writer.pack(&mut Packer::new("state"))?.value()?, Packed::new("state", state)?.value()?);
            recorder.before_step(None)?;
            recorder.after_written_step(&mut writer)?;
        }
        let replay = Replay::from_bytes(recorder.finish(None)?.sink)?;
        for (tick, state) in (1..).zip(&states) {
            prop_assert_eq!(replay.stored_state(tick)?.unwrap().hash(), hash_state(state)?);
        }
    }
}

#[test]
fn a_key_may_stand_for_another_name_in_the_next_value() {
    #[derive(Clone, Copy)]
    struct Reused<'a>(&'a str);
    impl FieldName for Reused<'_> {
        fn key(self) -> usize {
            1
        }

        fn text(&self) -> Result<&str, &'static str> {
            Ok(self.0)
        }
    }
    let mut writer = FieldWriter::new("state");
    // More names than the writer keeps, so that it also has to start afresh.
    for name in (0..5000).map(|index| format!("f{index}")) {
        writer.start();
        writer
            .begin_struct(Reused(""))
            .and(writer.leaf(Reused(&name), Leaf::U8(1)))
            .and(writer.end())
            .unwrap();
        let value = writer.pack(&mut Packer::new("state")).unwrap().value().unwrap();
        assert_eq!(value.to_string(), format!("{{\"{name}\":1}}"));
    }
}
