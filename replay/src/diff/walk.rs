//! Descends into two values together, down to the smallest parts that differ.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::rows::{self, Label, Pair, Pairing};
use super::sharing::MAX_LISTED;
use super::{Diff, Difference, DifferenceKind as Kind, floats};
use crate::encoding::{FieldPath, Segment, Value};

const MAX_ENTITIES: usize = 6;
/// Past this many differences, only the first of each field is kept.
const MAX_KEPT: usize = 20_000;
/// How much of a blob or of an order a difference shows.
const EXCERPT: usize = 16;

type Side<'a> = Option<&'a Value>;

#[derive(Default)]
struct Walk<'a> {
    path: FieldPath,
    /// The outermost row that the walk is inside, and the length of its path.
    entity: Option<(usize, Side<'a>, Side<'a>)>,
    diff: Diff,
    keeps_all: bool,
}

pub(super) fn compare(left: &Value, right: &Value) -> Diff {
    let mut walk = Walk::default();
    walk.values(left, right);
    walk.diff.list(&[]);
    walk.diff
}

/// Each difference between two values that are at `path`, however many there are.
#[cfg(feature = "cli")]
pub(crate) fn every_difference(
    path: &FieldPath,
    left: &Value,
    right: &Value,
) -> Vec<(FieldPath, Option<Value>, Option<Value>)> {
    let mut walk = Walk { path: path.clone(), keeps_all: true, ..Walk::default() };
    walk.values(left, right);
    walk.diff.kept.into_iter().map(|(path, it)| (path, it.left, it.right)).collect()
}

impl<'a> Walk<'a> {
    fn values(&mut self, left: &'a Value, right: &'a Value) {
        if left == right {
            return;
        }
        match (left, right) {
            (Value::Struct(left), Value::Struct(right)) => self.structs(left, right),
            (Value::Option(Some(left)), Value::Option(Some(right))) => self.values(left, right),
            (Value::Variant(name, left), Value::Variant(other, right)) if name == other => {
                self.field(name, Some(left), Some(right));
            }
            (Value::Tuple(left), Value::Tuple(right) | Value::List(right))
            | (Value::List(left), Value::Tuple(right)) => {
                rows::by_position(left, right, 0, 0).iter().for_each(|pair| self.row(pair));
            }
            (Value::List(left), Value::List(right)) => {
                let note = "the same items in another order; if this is filled from a hash \
                            container, sort it, and if it is one, mark it \
                            `#[serde(with = \"reenact::unordered\")]`";
                self.rows(rows::of_lists(left, right), Kind::SequenceOrder, note);
            }
            (Value::Map(left_entries), Value::Map(right_entries)) => {
                let keyed = |entries: &'a [(Value, Value)]| -> Vec<(&Value, &Value)> {
                    entries.iter().map(|(key, value)| (key, value)).collect()
                };
                let note = "the same entries in another order";
                match rows::by_key(&keyed(left_entries), &keyed(right_entries)) {
                    Some(pairing) => self.rows(pairing, Kind::MapOrder, note),
                    None => self.found(Some(left), Some(right), Kind::Value, None),
                }
            }
            (Value::Bytes(left), Value::Bytes(right)) => self.blobs(left, right),
            (Value::Bytes(blob), wide) | (wide, Value::Bytes(blob))
                if wide.narrowed().as_ref() == Some(blob) => {}
            _ => self.found(Some(left), Some(right), Kind::Value, floats::distance(left, right)),
        }
    }

    fn structs(&mut self, left: &'a [(Arc<str>, Value)], right: &'a [(Arc<str>, Value)]) {
        let mut unmatched: BTreeMap<&str, &Value> =
            right.iter().map(|(name, value)| (&**name, value)).collect();
        for (name, value) in left {
            self.field(name, Some(value), unmatched.remove(&**name));
        }
        for (name, value) in unmatched {
            self.field(name, None, Some(value));
        }
    }

    fn field(&mut self, name: &str, left: Side<'a>, right: Side<'a>) {
        if left != right {
            self.path.0.push(Segment::Field(name.to_owned()));
            self.sides(left, right, Kind::Field);
            self.path.0.pop();
        }
    }

    fn rows(&mut self, pairing: Pairing<'a>, kind: Kind, note: &str) {
        if let Some((left, right)) = pairing.reordered {
            let same = left.iter().zip(&right).take_while(|(a, b)| a == b).count();
            let excerpt = |order: &[&Value]| {
                Value::List(order[same..].iter().take(EXCERPT).copied().cloned().collect())
            };
            if pairing.pairs.is_empty() {
                self.diff.first_moved.insert(self.path.to_string(), same);
            }
            let note = format!("{note} (shown from position {same})");
            self.list(Some(excerpt(&left)), Some(excerpt(&right)), kind, Some(note));
        }
        pairing.pairs.iter().for_each(|pair| self.row(pair));
    }

    fn row(&mut self, pair: &Pair<'a>) {
        if pair.left == pair.right {
            return;
        }
        let outer = self.entity;
        self.path.0.push(Segment::Row(match pair.label {
            Label::Key(key) => key.to_string(),
            Label::Index(index) => index.to_string(),
        }));
        self.entity = outer.or(Some((self.path.0.len(), pair.left, pair.right)));
        self.sides(pair.left, pair.right, Kind::Row);
        self.path.0.pop();
        self.entity = outer;
    }

    fn sides(&mut self, left: Side<'a>, right: Side<'a>, if_one_is_missing: Kind) {
        match left.zip(right) {
            Some((left, right)) => self.values(left, right),
            None => {
                let side = if left.is_some() { "left" } else { "right" };
                self.found(left, right, if_one_is_missing, Some(format!("only on the {side}")));
            }
        }
    }

    fn blobs(&mut self, left: &[u8], right: &[u8]) {
        let first = left.iter().zip(right).take_while(|(a, b)| a == b).count();
        let start = if left.len().max(right.len()) <= EXCERPT { 0 } else { first };
        let excerpt =
            |blob: &[u8]| Value::Bytes(blob[start..].iter().take(EXCERPT).copied().collect());
        let note = format!(
            "blobs of {} and {} bytes that first differ at byte {first} (shown from byte {start})",
            left.len(),
            right.len()
        );
        self.list(Some(excerpt(left)), Some(excerpt(right)), Kind::Value, Some(note));
    }

    /// Notes a difference, and the row or lone field that it is in.
    fn found(&mut self, left: Side<'a>, right: Side<'a>, kind: Kind, note: Option<String>) {
        let (length, whole_left, whole_right) =
            self.entity.unwrap_or((self.path.0.len(), left, right));
        let (path, entities) = (&self.path.0[..length], &mut self.diff.entities);
        if entities.len() < MAX_ENTITIES && entities.last().is_none_or(|(last, ..)| last.0 != path)
        {
            entities.push((FieldPath(path.to_vec()), whole_left.cloned(), whole_right.cloned()));
        }
        self.list(left.cloned(), right.cloned(), kind, note);
    }

    fn list(
        &mut self,
        left: Option<Value>,
        right: Option<Value>,
        kind: Kind,
        note: Option<String>,
    ) {
        self.diff.count += 1;
        let count = self.diff.counts.entry(self.path.folded()).or_default();
        *count += 1;
        if self.keeps_all
            || *count == 1
            || (*count <= MAX_LISTED && self.diff.kept.len() < MAX_KEPT)
        {
            let difference = Difference { path: self.path.to_string(), left, right, kind, note };
            self.diff.kept.push((self.path.clone(), difference));
        }
    }
}
