//! Types of the crates that games use, unchanged, as a setup, a command and a state.

#[path = "../../../replay/tests/library/holder.rs"]
mod holder;

use hecs::serialize::{column, row};
use hecs::{Archetype, ColumnBatchBuilder, ColumnBatchType, EntityBuilder, EntityRef, World};
use holder::{assert_works, assert_works_by};
use other_crates::Heap;
use rand::{Rng, SeedableRng};
use reenact::{Game, Investigation, Kit, Recorder, Replay, Verdict, hash_state};
use serde::de::{MapAccess, SeqAccess};
use serde::ser::{SerializeMap, SerializeTuple};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Place(glam::Vec2);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Name {
    text: String,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Part {
    Place,
    Name,
}

#[derive(Default)]
struct Parts(Vec<Part>);

impl row::SerializeContext for Parts {
    fn serialize_entity<S: SerializeMap>(
        &mut self,
        entity: EntityRef<'_>,
        mut map: S,
    ) -> Result<S::Ok, S::Error> {
        row::try_serialize::<Place, _, _>(&entity, &Part::Place, &mut map)?;
        row::try_serialize::<Name, _, _>(&entity, &Part::Name, &mut map)?;
        map.end()
    }
}

impl row::DeserializeContext for Parts {
    fn deserialize_entity<'de, M: MapAccess<'de>>(
        &mut self,
        mut map: M,
        entity: &mut EntityBuilder,
    ) -> Result<(), M::Error> {
        while let Some(part) = map.next_key()? {
            match part {
                Part::Place => entity.add(map.next_value::<Place>()?),
                Part::Name => entity.add(map.next_value::<Name>()?),
            };
        }
        Ok(())
    }
}

impl column::SerializeContext for Parts {
    fn component_count(&self, archetype: &Archetype) -> usize {
        archetype.component_types().count()
    }

    fn serialize_component_ids<S: SerializeTuple>(
        &mut self,
        archetype: &Archetype,
        mut out: S,
    ) -> Result<S::Ok, S::Error> {
        column::try_serialize_id::<Place, _, _>(archetype, &Part::Place, &mut out)?;
        column::try_serialize_id::<Name, _, _>(archetype, &Part::Name, &mut out)?;
        out.end()
    }

    fn serialize_components<S: SerializeTuple>(
        &mut self,
        archetype: &Archetype,
        mut out: S,
    ) -> Result<S::Ok, S::Error> {
        column::try_serialize::<Place, _>(archetype, &mut out)?;
        column::try_serialize::<Name, _>(archetype, &mut out)?;
        out.end()
    }
}

impl column::DeserializeContext for Parts {
    fn deserialize_component_ids<'de, A: SeqAccess<'de>>(
        &mut self,
        mut ids: A,
    ) -> Result<ColumnBatchType, A::Error> {
        self.0 = std::iter::from_fn(|| ids.next_element().transpose()).collect::<Result<_, _>>()?;
        let mut batch = ColumnBatchType::new();
        for part in &self.0 {
            match part {
                Part::Place => batch.add::<Place>(),
                Part::Name => batch.add::<Name>(),
            };
        }
        Ok(batch)
    }

    fn deserialize_components<'de, A: SeqAccess<'de>>(
        &mut self,
        count: u32,
        mut columns: A,
        batch: &mut ColumnBatchBuilder,
    ) -> Result<(), A::Error> {
        self.0.iter().try_for_each(|part| match part {
            Part::Place => column::deserialize_column::<Place, _>(count, &mut columns, batch),
            Part::Name => column::deserialize_column::<Name, _>(count, &mut columns, batch),
        })
    }
}

struct Saved<const BY_ROW: bool>(World);

impl<const BY_ROW: bool> Serialize for Saved<BY_ROW> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let parts = &mut Parts::default();
        if BY_ROW {
            row::serialize(&self.0, parts, to)
        } else {
            column::serialize(&self.0, parts, to)
        }
    }
}

impl<'de, const BY_ROW: bool> Deserialize<'de> for Saved<BY_ROW> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let parts = &mut Parts::default();
        if BY_ROW { row::deserialize(parts, from) } else { column::deserialize(parts, from) }
            .map(Self)
    }
}

fn worlds<const BY_ROW: bool>() {
    let world = |entities: u16| {
        let mut world = World::new();
        for nth in 0..entities {
            let (place, name) =
                (Place(glam::Vec2::splat(nth.into())), Name { text: nth.to_string() });
            match nth % 3 {
                0 => world.spawn((place,)),
                1 => world.spawn((place, name)),
                _ => world.spawn((name,)),
            };
        }
        Saved::<BY_ROW>(world)
    };
    assert_works_by(&[0, 1, 7, 200, 2].map(world), |Saved(world)| {
        let parts = |it: EntityRef<'_>| {
            (
                it.entity(),
                it.get::<&Place>().map(|it| (*it).clone()),
                it.get::<&Name>().map(|it| (*it).clone()),
            )
        };
        world.iter().map(parts).collect::<Vec<_>>()
    });
}

#[test]
fn hecs_by_row_and_by_column() {
    worlds::<true>();
    worlds::<false>();
}

#[test]
fn slabs_with_holes() {
    let slab = |hole: usize| {
        let mut slab: slab::Slab<u16> = (0..9).map(|nth| (nth, nth as u16 * 100)).collect();
        slab.remove(hole);
        slab
    };
    assert_works_by(&[2, 0, 5].map(slab), |slab| {
        slab.iter().map(|(key, it)| (key, *it)).collect::<Vec<_>>()
    });
}

#[test]
fn the_order_of_an_index_map_is_state() {
    let maps =
        [[3, 1, 2], [1, 2, 3]].map(|keys| indexmap::IndexMap::from(keys.map(|key| (key, 0_u8))));
    assert_works_by(&maps, |map| map.keys().copied().collect::<Vec<u8>>());
    assert_ne!(hash_state(&maps[0]).unwrap(), hash_state(&maps[1]).unwrap());
    let sets = maps.map(|map| map.into_keys().collect::<indexmap::IndexSet<u8>>());
    assert_ne!(hash_state(&sets[0]).unwrap(), hash_state(&sets[1]).unwrap());
}

#[test]
fn every_usual_hash_container_has_the_hash_of_the_standard_one() {
    fn same<M: holder::Held + FromIterator<(u32, u8)>, S: holder::Held + FromIterator<u32>>() {
        let entries = || (0..500).map(|key| (key * 7919, key as u8));
        let ours = (M::from_iter(entries().rev()), S::from_iter(entries().rev().map(|it| it.0)));
        let standard = (
            std::collections::HashMap::<_, _>::from_iter(entries()),
            std::collections::HashSet::<_>::from_iter(entries().map(|it| it.0)),
        );
        assert_eq!(hash_state(&ours).unwrap(), hash_state(&standard).unwrap());
        assert_works_by(&[ours], |it| hash_state(it).unwrap());
    }
    same::<hashbrown::HashMap<_, _>, hashbrown::HashSet<_>>();
    same::<rustc_hash::FxHashMap<_, _>, rustc_hash::FxHashSet<_>>();
    same::<fnv::FnvHashMap<_, _>, fnv::FnvHashSet<_>>();
    same::<ahash::AHashMap<_, _>, ahash::AHashSet<_>>();
}

#[test]
fn glam() {
    let turned = |angle| {
        (
            glam::Quat::from_rotation_y(angle),
            glam::Mat4::from_rotation_x(angle),
            glam::Affine2::from_angle(angle),
            glam::IVec3::NEG_ONE,
            glam::BVec2::TRUE,
        )
    };
    assert_works(&[0.0, 1.5].map(turned));
}

#[test]
fn random_generators() {
    fn used<R: holder::Held + Rng + SeedableRng + Clone>() {
        let after = |draws| {
            let mut random = R::seed_from_u64(7);
            (0..draws).for_each(|_| _ = random.next_u32());
            random
        };
        assert_works_by(&[0, 3, 100].map(after), |random| random.clone().next_u64());
    }
    used::<rand::rngs::Xoshiro256PlusPlus>();
    used::<rand_pcg::Pcg32>();
    used::<rand_pcg::Pcg64>();
    used::<rand_chacha::ChaCha8Rng>();
    used::<rand_xoshiro::Xoshiro512StarStar>();
}

#[test]
fn a_rapier_world_passes_an_audit() {
    let mut heap = Heap::new(&12).unwrap();
    let mut recorder = Recorder::start(Vec::new(), &12, &heap).unwrap();
    for tick in 1..=100 {
        let dropped = Vec::from_iter((tick % 25 == 0).then_some(40 + tick / 25));
        recorder.step(&mut heap, &dropped, &mut Vec::new()).unwrap();
    }
    let replay = Replay::from_bytes(recorder.finish(None).unwrap().sink).unwrap();
    let quick = Investigation::new().with_stall(std::time::Duration::ZERO);
    let report = quick.audit(&Kit::<Heap>::new(), &replay).unwrap();
    assert_eq!(report.verdict, Verdict::InSync, "{report}");
}
