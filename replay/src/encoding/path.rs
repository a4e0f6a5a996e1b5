//! The name of a place in a value, as diffs, errors and `--ignore` write it.

use std::fmt;
use std::str::FromStr;

use crate::error::Error;

/// A place in a value. `units[17].health` is one field, and `units[].health` is that field in
/// every row.
///
/// In brackets is a row's `id` where rows have one, a map's key as JSON, or else an index. The
/// brackets of every row may be left out, as in `units.health`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct FieldPath(pub(crate) Vec<Segment>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Segment {
    /// A struct's field or an enum's variant.
    Field(String),
    Row(String),
    EveryRow,
}

impl FieldPath {
    /// The path of a field or variant within this one.
    #[must_use]
    pub fn field(&self, name: &str) -> Self {
        self.with(Segment::Field(name.to_owned()))
    }

    /// The path of one row of this list or map.
    #[must_use]
    pub fn row(&self, label: impl fmt::Display) -> Self {
        self.with(Segment::Row(label.to_string()))
    }

    /// The path of all rows of this list or map.
    #[must_use]
    pub fn every_row(&self) -> Self {
        self.with(Segment::EveryRow)
    }

    /// Whether it names the whole value.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether `other` names this place or one within it: `units[]` covers `units[17].health`.
    pub fn covers(&self, other: &Self) -> bool {
        let mut theirs = other.0.iter();
        self.0.iter().all(|ours| match ours {
            Segment::Field(_) => theirs.find(|it| matches!(it, Segment::Field(_))) == Some(ours),
            Segment::Row(_) => theirs.next() == Some(ours),
            Segment::EveryRow => matches!(theirs.next(), Some(Segment::Row(_) | Segment::EveryRow)),
        })
    }

    /// The same field in every row.
    #[must_use]
    pub fn folded(&self) -> Self {
        Self(
            self.0
                .iter()
                .map(|it| if let Segment::Row(_) = it { Segment::EveryRow } else { it.clone() })
                .collect(),
        )
    }

    /// The outermost field that it is in.
    #[cfg(feature = "harness")]
    pub(crate) fn top_level(&self) -> Self {
        Self(self.0.iter().take(1).cloned().collect()).folded()
    }

    /// The way to the outermost row that it is in, and that row's label.
    #[cfg(feature = "cli")]
    pub(crate) fn first_row(&self) -> Option<(&[Segment], &str)> {
        self.0.iter().enumerate().find_map(|(index, it)| match it {
            Segment::Row(label) => Some((&self.0[..index], &**label)),
            _ => None,
        })
    }

    fn with(&self, segment: Segment) -> Self {
        Self([&self.0[..], &[segment]].concat())
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, segment) in self.0.iter().enumerate() {
            let dot = if index > 0 { "." } else { "" };
            match segment {
                // `#[serde(rename)]` can give a field any name.
                Segment::Field(name) if name.is_empty() || name.contains(['.', '[', '"']) => {
                    write!(f, "{dot}{}", serde_json::Value::from(name.as_str()))?;
                }
                Segment::Field(name) => write!(f, "{dot}{name}")?,
                Segment::Row(label) => write!(f, "[{label}]")?,
                Segment::EveryRow => f.write_str("[]")?,
            }
        }
        Ok(())
    }
}

impl FromStr for FieldPath {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (mut path, mut rest) = (Self::default(), text.trim());
        while path.is_empty() || !rest.is_empty() {
            let (segment, after) =
                first_segment(rest).ok_or_else(|| Error::BadPath { path: text.to_owned() })?;
            path.0.push(segment);
            rest = after.strip_prefix('.').unwrap_or(after);
        }
        Ok(path)
    }
}

fn first_segment(text: &str) -> Option<(Segment, &str)> {
    if let Some(inside) = text.strip_prefix('[') {
        // A key is JSON, and may have brackets of its own.
        let skipped = json_prefix::<serde::de::IgnoredAny>(inside).map_or(0, |(_, length)| length);
        let (label, rest) = inside.split_at(skipped + inside[skipped..].find(']')?);
        return Some(match label.trim() {
            "" | "*" => (Segment::EveryRow, &rest[1..]),
            label => (Segment::Row(label.to_owned()), &rest[1..]),
        });
    }
    let (name, length) = match text.find(['.', '[']).unwrap_or(text.len()) {
        _ if text.starts_with('"') => json_prefix(text)?,
        0 => return None,
        length => (text[..length].to_owned(), length),
    };
    Some((Segment::Field(name), &text[length..]))
}

/// The JSON value that `text` starts with, and its length.
fn json_prefix<T: serde::de::DeserializeOwned>(text: &str) -> Option<(T, usize)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    Some((values.next()?.ok()?, values.byte_offset()))
}
