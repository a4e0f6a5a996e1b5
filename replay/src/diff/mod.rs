//! Where two values differ, field by field.

mod floats;
mod mask;
mod rows;
mod select;
mod sharing;
mod unified;
mod walk;

use std::collections::BTreeMap;

use serde::Serialize;

pub use self::mask::Mask;
pub(crate) use self::sharing::MAX_PRINTED;
#[cfg(feature = "cli")]
pub(crate) use self::walk::every_difference;
use crate::encoding::{FieldPath, Packed, Value};
use crate::error::Result;

/// One place where two values differ.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Difference {
    /// Such as `units[17].health`. In brackets is a row's `id` field where rows have one, a map's
    /// key, or else an index.
    pub path: String,
    /// `None` if only the right has this row or field.
    pub left: Option<Value>,
    /// `None` if only the left has it.
    pub right: Option<Value>,
    /// What sort of difference it is.
    #[serde(skip_serializing_if = "DifferenceKind::is_plain")]
    pub kind: DifferenceKind,
    /// What the values alone do not show: a distance in ULPs, a likely cause.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// What sort of difference a [`Difference`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum DifferenceKind {
    /// The values differ.
    Value,
    /// A row or a map's entry is on one side only.
    Row,
    /// A struct's field is on one side only, so the types differ.
    Field,
    /// A sequence has the same items in another order.
    SequenceOrder,
    /// A map has the same entries in another order.
    MapOrder,
    /// Equal values are written differently, so the types differ.
    Encoding,
}

impl DifferenceKind {
    fn is_plain(&self) -> bool {
        *self == Self::Value
    }
}

/// The differences between two values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Diff {
    /// Up to 200, shared among the top-level fields. Maps that are merely reordered come last.
    pub differences: Vec<Difference>,
    /// How many there are in all.
    pub count: usize,
    /// For each list without ids whose items are in another order: the first position that differs.
    pub(crate) first_moved: BTreeMap<String, usize>,
    /// How many each field has, with rows folded together, and the first few of each.
    counts: BTreeMap<FieldPath, usize>,
    kept: Vec<(FieldPath, Difference)>,
    /// The rows, or lone fields, that hold the first few: path, left and right.
    entities: Vec<(FieldPath, Option<Value>, Option<Value>)>,
}

impl Diff {
    /// Compares two values.
    pub fn new(left: &Value, right: &Value) -> Self {
        walk::compare(left, right)
    }

    /// Compares two stored values. Two that are written differently never give an empty diff.
    pub fn of_packed(left: &Packed, right: &Packed) -> Result<Self> {
        let mut diff = Self::new(&left.value()?, &right.value()?);
        let is_postcard = left.shape.is_plain() && right.shape.is_plain();
        let is_other =
            || (is_postcard && left.bytes() != right.bytes()) || left.hash() != right.hash();
        if diff.is_empty() && is_other() {
            let hash = |packed: &Packed| Some(Value::Text(packed.hash().to_string()));
            let note = "the values are equal but their types are not: fields or variants were reordered, or \
                        an integer or a container changed its type";
            diff.count = 1;
            diff.kept.push((
                FieldPath::default(),
                Difference {
                    path: left.root.to_owned(),
                    left: hash(left),
                    right: hash(right),
                    kind: DifferenceKind::Encoding,
                    note: Some(note.to_owned()),
                },
            ));
            diff.list(&[]);
        }
        Ok(diff)
    }

    /// Whether the values are the same.
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Whether the values differ in nothing but the order of maps' entries.
    pub fn is_only_map_order(&self) -> bool {
        self.differences.first().is_some_and(|first| first.kind == DifferenceKind::MapOrder)
    }
}
