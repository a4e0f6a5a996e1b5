//! The differing rows as a unified diff, one field a line.

use similar::{Algorithm, capture_diff_slices, group_diff_ops};

use super::Diff;
use crate::encoding::{FieldPath, Value};

/// Bounds the input to the line diff, which has no deadline.
const MAX_LINES: usize = 2000;
const MAX_SHOWN_LINES: usize = 40;
const CONTEXT_LINES: usize = 2;
/// A nested value that prints within this stays on one line.
const INLINE_CHARS: usize = 48;

impl Diff {
    /// The first few rows that differ, each under a line `@@ PATH @@`.
    pub fn unified(&self) -> Vec<String> {
        let mut out = Vec::new();
        for (path, left, right) in &self.entities {
            let (left, right) = (lines_of(left.as_ref()), lines_of(right.as_ref()));
            let edits = capture_diff_slices(Algorithm::Myers, &left, &right);
            let changes =
                group_diff_ops(edits, CONTEXT_LINES).into_iter().flatten().flat_map(|edit| {
                    let changes = edit.iter_changes(&left, &right);
                    changes
                        .map(|change| format!("{}{}", change.tag(), change.value_ref()))
                        .collect::<Vec<String>>()
                });
            let shown: Vec<String> = changes.take(MAX_SHOWN_LINES).collect();
            if !shown.is_empty() {
                out.push(format!("@@ {path} @@"));
                out.extend(shown);
            }
        }
        out
    }
}

fn lines_of(value: Option<&Value>) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(value) = value {
        flatten(&FieldPath::default(), value, &mut lines);
    }
    lines
}

fn flatten(path: &FieldPath, value: &Value, lines: &mut Vec<String>) {
    if lines.len() >= MAX_LINES {
        return;
    }
    let text = value.to_string();
    let split = path.is_empty() || text.len() > INLINE_CHARS;
    match value {
        Value::Option(Some(inner)) => flatten(path, inner, lines),
        Value::Struct(fields) if split => {
            for (name, field) in fields {
                flatten(&path.field(name), field, lines);
            }
        }
        Value::Variant(name, payload) if text.len() > INLINE_CHARS => {
            flatten(&path.field(name), payload, lines);
        }
        Value::List(items) | Value::Tuple(items) if text.len() > INLINE_CHARS => {
            for (index, item) in items.iter().enumerate() {
                flatten(&path.row(index), item, lines);
            }
        }
        Value::Map(entries) if text.len() > INLINE_CHARS => {
            for (key, entry) in entries {
                flatten(&path.row(key), entry, lines);
            }
        }
        _ if path.is_empty() => lines.push(text),
        _ => lines.push(format!("{path}: {text}")),
    }
}
