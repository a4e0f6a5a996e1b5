//! Finds what a path names in a value.

use super::rows::have_ids;
use crate::encoding::{FieldPath, Segment, Value};

impl FieldPath {
    /// Every part of `value` that this names, each with a path that names it alone.
    pub fn select(&self, value: &Value) -> Vec<(Self, Value)> {
        let mut found = Vec::new();
        visit(&mut value.clone(), &self.0, &mut Self::default(), &mut |path, part| {
            found.push((path.clone(), part.clone()));
            true
        });
        found
    }

    /// Takes what this names out of `value`.
    pub(super) fn remove_from(&self, value: &mut Value) {
        visit(value, &self.0, &mut Self::default(), &mut |_, _| false);
    }
}

/// Is shown each part that is named, and says whether it stays.
type Visitor<'a> = &'a mut dyn FnMut(&FieldPath, &Value) -> bool;

fn visit(value: &mut Value, wanted: &[Segment], at: &mut FieldPath, visitor: Visitor<'_>) {
    let Some((first, rest)) = wanted.split_first() else { return };
    let mut enter = |segment: Segment, wanted: &[Segment], part: &mut Value| {
        at.0.push(segment);
        visit(part, wanted, at, visitor);
        let stays = !wanted.is_empty() || visitor(at, part);
        at.0.pop();
        stays
    };
    let is_named = |name: &str| matches!(first, Segment::Field(wanted) if wanted == name);
    let mut row_stays = |label: String, row: &mut Value| match first {
        Segment::Row(wanted) if *wanted != label => true,
        Segment::Field(_) => enter(Segment::Row(label), wanted, row),
        _ => enter(Segment::Row(label), rest, row),
    };
    match value {
        Value::Option(Some(inner)) => visit(inner, wanted, at, visitor),
        Value::Struct(fields) => {
            fields.retain_mut(|(name, field)| !is_named(name) || enter(first.clone(), rest, field));
        }
        Value::Variant(name, payload) if is_named(name) => {
            let stays = enter(first.clone(), rest, payload);
            if !stays {
                **payload = Value::Unit;
            }
        }
        Value::Map(entries) => entries.retain_mut(|(key, row)| row_stays(key.to_string(), row)),
        Value::List(rows) if have_ids(rows) => rows.retain_mut(|row| {
            row_stays(row.field("id").map(Value::to_string).unwrap_or_default(), row)
        }),
        Value::List(rows) | Value::Tuple(rows) => {
            by_position(rows, first, Value::Int(0), row_stays)
        }
        Value::Bytes(bytes) if rest.is_empty() && !matches!(first, Segment::Field(_)) => {
            by_position(bytes, first, 0, |label, byte| {
                row_stays(label, &mut Value::Int((*byte).into()))
            });
        }
        _ => {}
    }
}

/// One row that goes leaves `blank` in its place, or the rows after it would be misnamed.
fn by_position<T: Clone>(
    rows: &mut Vec<T>,
    named: &Segment,
    blank: T,
    mut stays: impl FnMut(String, &mut T) -> bool,
) {
    let mut labels = (0_usize..).map(|index| index.to_string());
    rows.retain_mut(|row| {
        let stays = stays(labels.next().unwrap_or_default(), row);
        if !stays {
            *row = blank.clone();
        }
        stays || *named != Segment::EveryRow
    });
}
