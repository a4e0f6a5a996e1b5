//! Leaves fields out of a comparison, and hashes the rest in a way that does not depend on the
//! order of fields and variants or on the width of integers.

use crate::encoding::{FieldPath, Segment, StateHash, Value};

/// The parts of a state that a comparison leaves out.
#[derive(Clone, Debug, Default)]
pub struct Mask {
    paths: Vec<FieldPath>,
}

impl Mask {
    /// A mask that leaves these paths out.
    pub fn new(mut paths: Vec<FieldPath>) -> Self {
        // A row is named by its id, so ids must be the last to go.
        let id = Segment::Field("id".to_owned());
        paths.sort_by_key(|path| (path.0.last() == Some(&id), std::cmp::Reverse(path.0.len())));
        Self { paths }
    }

    /// What it leaves out.
    pub fn paths(&self) -> &[FieldPath] {
        &self.paths
    }

    /// What is left of a value.
    pub fn apply(&self, mut value: Value) -> Value {
        self.paths.iter().for_each(|path| path.remove_from(&mut value));
        value
    }

    /// The hash of what is left of a value.
    pub fn hash(&self, value: Value) -> StateHash {
        let mut bytes = Vec::new();
        canonical(&mut self.apply(value), &mut bytes);
        StateHash::of(&bytes)
    }
}

fn canonical(value: &mut Value, out: &mut Vec<u8>) {
    let mut put = |tag: u8, bytes: &[u8]| {
        out.push(tag);
        out.extend((bytes.len() as u32).to_le_bytes());
        out.extend(bytes);
    };
    if let Some(bytes) = value.narrowed() {
        return put(7, &bytes);
    }
    match value {
        Value::Unit => put(0, &[]),
        Value::Bool(value) => put(1, &[u8::from(*value)]),
        Value::Int(value) => put(2, &value.to_le_bytes()),
        Value::Huge(value) => put(3, &value.to_le_bytes()),
        Value::F32(bits) => put(4, &bits.to_le_bytes()),
        Value::F64(bits) => put(5, &bits.to_le_bytes()),
        Value::Text(text) => put(6, text.as_bytes()),
        Value::Bytes(bytes) => put(7, bytes),
        Value::Option(inner) => {
            put(8, &[u8::from(inner.is_some())]);
            inner.iter_mut().for_each(|inner| canonical(inner, out));
        }
        Value::List(items) | Value::Tuple(items) => {
            put(9, &(items.len() as u32).to_le_bytes());
            items.iter_mut().for_each(|item| canonical(item, out));
        }
        Value::Map(entries) => {
            put(10, &(entries.len() as u32).to_le_bytes());
            entries
                .iter_mut()
                .flat_map(|(key, entry)| [key, entry])
                .for_each(|part| canonical(part, out));
        }
        Value::Struct(fields) => {
            // Names only set the order. Sides whose counts differ have a field still to mask.
            put(11, &(fields.len() as u32).to_le_bytes());
            fields.sort_by(|(a, _), (b, _)| a.cmp(b));
            fields.iter_mut().for_each(|(_, field)| canonical(field, out));
        }
        Value::Variant(name, payload) => {
            put(12, name.as_bytes());
            canonical(payload, out);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use serde::Serialize;

    use super::*;
    use crate::encoding::Packed;

    fn hash<T: Serialize>(paths: &[&str], value: T) -> StateHash {
        let mask = Mask::new(paths.iter().map(|path| path.parse().unwrap()).collect());
        mask.hash(Packed::new("state", &value).unwrap().value().unwrap())
    }

    #[test]
    fn every_kind_of_value_reaches_the_hash() {
        let hashes = [
            hash(&[], ()),
            hash(&[], u128::MAX),
            hash(&[], u128::MAX - 1),
            hash(&[], 0.0_f64),
            hash(&[], -0.0_f64),
            hash(&[], ("a", "b")),
            hash(&[], ("ab", "")),
            hash(&[], vec![1_u8, 2]),
            hash(&[], vec![1_u8, 3]),
            hash(&[], Some(())),
            hash(&[], None::<()>),
        ];
        assert_eq!(BTreeSet::from(hashes).len(), hashes.len());
    }

    #[test]
    fn the_width_of_integers_does_not() {
        assert_eq!(hash(&[], (1_u8, -2_i16)), hash(&[], (1_u64, -2_i32)));
        assert_eq!(hash(&[], vec![1_u8, 2]), hash(&[], vec![1_u16, 2]));
        assert_eq!(hash(&[], [7_u8; 20]), hash(&[], [7_u16; 20]));
    }

    #[test]
    fn leaving_out_a_position_does_not_move_the_next() {
        let hash = |row: Vec<u32>| hash(&["[0]", "[1]"], row);
        assert_eq!(hash(vec![0, 0, 0]), hash(vec![5, 5, 0]));
        assert_ne!(hash(vec![0, 0, 0]), hash(vec![0, 0, 5]));
    }

    #[test]
    fn a_field_that_one_build_added_is_left_out_of_an_array() {
        #[derive(Serialize)]
        struct Old {
            id: u32,
        }
        #[derive(Serialize)]
        struct New {
            id: u32,
            mana: u32,
        }
        let old = Packed::new("state", &[1, 2].map(|id| Old { id })).unwrap();
        let new = Packed::new("state", &[1, 2].map(|id| New { id, mana: 9 })).unwrap();
        let mask = Mask::new(old.shape.unshared_fields(&new.shape));
        assert_eq!(mask.hash(old.value().unwrap()), mask.hash(new.value().unwrap()));
    }

    #[test]
    fn rows_are_named_as_a_diff_names_them() {
        #[derive(Serialize)]
        struct Item {
            id: u32,
            count: u32,
        }
        let rows =
            |ids: [u32; 2], count| vec![Item { id: ids[0], count }, Item { id: ids[1], count: 0 }];
        for (ids, first, second) in [([1, 0], "[1]", "[0]"), ([1, 1], "[0]", "[1]")] {
            let same = |path| hash(&[path], rows(ids, 0)) == hash(&[path], rows(ids, 5));
            assert!(same(first) && !same(second), "{ids:?}");
        }
        let without_ids = |count| hash(&["id", "[1]"], rows([1, 0], count));
        assert_eq!(without_ids(0), without_ids(5));
    }

    #[test]
    fn a_path_reaches_through_options_variants_maps_and_bytes() {
        #[derive(Serialize)]
        enum Job {
            Dig { depth: u32, dust: u32 },
        }
        #[derive(Serialize)]
        struct Mine {
            jobs: BTreeMap<u32, Option<Job>>,
            tiles: Vec<u8>,
        }
        let mine = |depth, dust, tile| Mine {
            jobs: [(7, Some(Job::Dig { depth, dust }))].into(),
            tiles: vec![0, tile],
        };
        let same = |path, other| hash(&[path], mine(0, 0, 0)) == hash(&[path], other);
        for path in ["jobs[7].Dig.dust", "jobs[].Dig.dust", "jobs.Dig.dust"] {
            assert!(same(path, mine(0, 1, 0)) && !same(path, mine(1, 0, 0)), "{path}");
        }
        assert!(same("jobs.Dig", mine(1, 1, 0)));
        assert!(!same("jobs[8]", mine(0, 1, 0)));
        assert!(same("tiles[1]", mine(0, 0, 1)) && !same("tiles[0]", mine(0, 0, 1)));
    }
}
