//! Decides which row of one list or map goes with which row of the other.

use std::collections::BTreeMap;

use similar::{Algorithm, capture_diff_slices};

use crate::encoding::Value;

/// Aligning rows is quadratic at worst, so longer stretches are paired by position.
const MAX_ALIGNED_ROWS: usize = 4096;

/// A row as each side has it.
pub(super) struct Pair<'a> {
    pub(super) label: Label<'a>,
    pub(super) left: Option<&'a Value>,
    pub(super) right: Option<&'a Value>,
}

/// What goes in the brackets of a row's path.
#[derive(Clone, Copy)]
pub(super) enum Label<'a> {
    Key(&'a Value),
    Index(usize),
}

pub(super) struct Pairing<'a> {
    pub(super) pairs: Vec<Pair<'a>>,
    /// The keys that both sides have, in each side's order, if those orders differ.
    pub(super) reordered: Option<(Vec<&'a Value>, Vec<&'a Value>)>,
}

type Keyed<'a> = Vec<(&'a Value, &'a Value)>;

fn ids(rows: &[Value]) -> Option<Keyed<'_>> {
    rows.iter().map(|row| Some((row.field("id")?, row))).collect()
}

/// `None` if a key repeats.
fn index<'a>(rows: &Keyed<'a>) -> Option<BTreeMap<&'a Value, &'a Value>> {
    let by_key: BTreeMap<&Value, &Value> = rows.iter().copied().collect();
    (by_key.len() == rows.len()).then_some(by_key)
}

/// Whether a path names these rows by `id` rather than by position.
pub(super) fn have_ids(rows: &[Value]) -> bool {
    ids(rows).is_some_and(|rows| index(&rows).is_some())
}

/// Pairs rows by their keys, unless a key repeats.
pub(super) fn by_key<'a>(left: &Keyed<'a>, right: &Keyed<'a>) -> Option<Pairing<'a>> {
    let (in_left, in_right) = (index(left)?, index(right)?);
    let only_right = right.iter().filter(|(key, _)| !in_left.contains_key(key));
    let pairs = left.iter().chain(only_right).map(|(key, _)| Pair {
        label: Label::Key(key),
        left: in_left.get(key).copied(),
        right: in_right.get(key).copied(),
    });
    let shared = |rows: &Keyed<'a>, other: &BTreeMap<&Value, &Value>| -> Vec<&'a Value> {
        rows.iter().map(|(key, _)| *key).filter(|key| other.contains_key(key)).collect()
    };
    let orders = (shared(left, &in_right), shared(right, &in_left));
    Some(Pairing { pairs: pairs.collect(), reordered: (orders.0 != orders.1).then_some(orders) })
}

/// Pairs the rows of two lists by `id` where they have one, and else by content and position.
pub(super) fn of_lists<'a>(left: &'a [Value], right: &'a [Value]) -> Pairing<'a> {
    if let Some(pairing) = ids(left).zip(ids(right)).and_then(|(left, right)| by_key(&left, &right))
    {
        return pairing;
    }
    if left.len() == right.len() {
        let sorted = |rows: &'a [Value]| {
            let mut rows: Vec<&Value> = rows.iter().collect();
            rows.sort();
            rows
        };
        if sorted(left) == sorted(right) {
            let reordered = Some((left.iter().collect(), right.iter().collect()));
            return Pairing { pairs: Vec::new(), reordered };
        }
        // In a set, one changed item moves all that lie between its old place and its new.
        let is_set = |rows: &[Value]| rows.len() > 2 && rows.is_sorted_by(|a, b| a < b);
        if !(is_set(left) && is_set(right)) {
            return Pairing { pairs: by_position(left, right, 0, 0), reordered: None };
        }
    }
    Pairing { pairs: aligned(left, right), reordered: None }
}

/// Lines up two lists, so that one missing row is one difference.
fn aligned<'a>(left: &'a [Value], right: &'a [Value]) -> Vec<Pair<'a>> {
    let head = left.iter().zip(right).take_while(|(a, b)| a == b).count();
    let (left, right) = (&left[head..], &right[head..]);
    let tail = left.iter().rev().zip(right.iter().rev()).take_while(|(a, b)| a == b).count();
    let (left, right) = (&left[..left.len() - tail], &right[..right.len() - tail]);
    if left.len() + right.len() > MAX_ALIGNED_ROWS {
        return by_position(left, right, head, head);
    }
    let edits = capture_diff_slices(Algorithm::Myers, left, right);
    let pairs = edits.iter().flat_map(|edit| {
        let (old, new) = (edit.old_range(), edit.new_range());
        by_position(&left[old.clone()], &right[new.clone()], head + old.start, head + new.start)
    });
    pairs.collect()
}

/// Pairs two stretches that start at these indices of their lists.
pub(super) fn by_position<'a>(
    left: &'a [Value],
    right: &'a [Value],
    left_start: usize,
    right_start: usize,
) -> Vec<Pair<'a>> {
    let pair = |offset: usize| {
        let start = if offset < left.len() { left_start } else { right_start };
        Pair {
            label: Label::Index(start + offset),
            left: left.get(offset),
            right: right.get(offset),
        }
    };
    (0..left.len().max(right.len())).map(pair).collect()
}
