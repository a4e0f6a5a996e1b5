//! Leaves fields out of a comparison, and hashes the rest in a way that does not depend on the
//! order of fields and variants or on the width of integers.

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
        Value::List(rows) | Value::Tuple(rows) => {
            let mut indices = 0_usize..;
            rows.retain_mut(|row| {
                let index = indices.next().unwrap_or_default();
                keep_row(&|row| row.field("id").map_or(index.to_string(), Value::to_string), row)
            });
        }
        _ => {}
    }
}

fn canonical(value: &mut Value, out: &mut Vec<u8>) {
    let mut put = |tag: u8, bytes: &[u8]| {
        out.push(tag);
        out.extend((bytes.len() as u32).to_le_bytes());
        out.extend(bytes);
    };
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
