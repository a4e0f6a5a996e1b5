//! Leaves fields out of a comparison, and hashes the rest in a way that does not depend on the
//! order of fields and variants or on the width of integers.

use crate::diff::have_ids;
use crate::{Error, Result, StateHash, Value};

#[derive(Clone, Debug, PartialEq)]
enum Segment {
    Name(String),
    /// The label in the brackets, or `None` for every row.
    Row(Option<String>),
}

/// Paths such as `units[].health`, `units.health` or `units[17]`.
#[derive(Clone, Debug, Default)]
pub(super) struct Mask {
    paths: Vec<String>,
    parsed: Vec<Vec<Segment>>,
}

impl Mask {
    pub(super) fn new(paths: Vec<String>) -> Result<Self> {
        let parsed = paths.iter().map(|path| {
            let bad = || Error::Invalid(format!("`{path}` is not a path such as `units[].health`"));
            parse(path).ok_or_else(bad)
        });
        Ok(Self { parsed: parsed.collect::<Result<_>>()?, paths })
    }

    pub(super) fn paths(&self) -> &[String] {
        &self.paths
    }

    pub(super) fn apply(&self, mut value: Value) -> Value {
        self.parsed.iter().for_each(|path| remove(&mut value, path));
        value
    }

    pub(super) fn hash(&self, value: Value) -> StateHash {
        let mut bytes = Vec::new();
        canonical(&mut self.apply(value), &mut bytes);
        StateHash::of(&bytes)
    }
}

fn parse(path: &str) -> Option<Vec<Segment>> {
    let mut segments = Vec::new();
    let mut rest = path.trim();
    while !rest.is_empty() {
        if let Some(inside) = rest.strip_prefix('[') {
            let label;
            (label, rest) = inside.split_once(']')?;
            segments.push(Segment::Row((!matches!(label, "" | "*")).then(|| label.to_owned())));
        } else {
            let name;
            (name, rest) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
            segments.push(Segment::Name((!name.is_empty()).then(|| name.to_owned())?));
        }
        rest = rest.strip_prefix('.').unwrap_or(rest);
    }
    (!segments.is_empty()).then_some(segments)
}

fn remove(value: &mut Value, path: &[Segment]) {
    let Some((first, rest)) = path.split_first() else { return };
    // Says whether the part stays, having removed what lies within it.
    let keep = |named: bool, part: &mut Value| {
        if named {
            remove(part, rest);
        }
        !(named && rest.is_empty())
    };
    let keep_row = |label: &dyn Fn(&Value) -> String, row: &mut Value| match first {
        Segment::Row(wanted) => {
            keep(wanted.as_ref().is_none_or(|wanted| *wanted == label(row)), row)
        }
        Segment::Name(_) => {
            remove(row, path);
            true
        }
    };
    let is_named = |name: &str| matches!(first, Segment::Name(wanted) if wanted == name);
    match value {
        Value::Option(Some(inner)) => remove(inner, path),
        Value::Struct(fields) => fields.retain_mut(|(name, field)| keep(is_named(name), field)),
        Value::Variant(name, payload) => {
            let stays = keep(is_named(name), payload);
            if !stays {
                **payload = Value::Unit;
            }
        }
        Value::Map(entries) => entries.retain_mut(|(key, row)| keep_row(&|_| key.to_string(), row)),
        Value::List(rows) if matches!(first, Segment::Row(Some(_))) && have_ids(rows) => {
            let id = |row: &Value| row.field("id").map(Value::to_string).unwrap_or_default();
            rows.retain_mut(|row| keep_row(&id, row));
        }
        Value::List(rows) | Value::Tuple(rows) if path == [Segment::Row(None)] => rows.clear(),
        Value::List(rows) | Value::Tuple(rows) => {
            for (index, row) in rows.iter_mut().enumerate() {
                // It keeps its place, or the rows after it would be misnamed.
                if !keep_row(&|_| index.to_string(), row) {
                    *row = Value::Int(0);
                }
            }
        }
        Value::Bytes(bytes) => match path {
            [Segment::Row(None)] => bytes.clear(),
            [Segment::Row(Some(label))] => {
                if let Some(byte) = label.parse().ok().and_then(|index: usize| bytes.get_mut(index))
                {
                    *byte = 0;
                }
            }
            _ => {}
        },
        _ => {}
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
    use crate::Packed;

    fn hash<T: Serialize>(paths: &[&str], value: T) -> StateHash {
        let mask = Mask::new(paths.iter().map(ToString::to_string).collect()).unwrap();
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
        let mask = Mask::new(old.shape.unshared_fields(&new.shape)).unwrap();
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
