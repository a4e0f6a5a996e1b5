//! A parsed TOML file or line of JSON, so that one reader serves both.

use std::fmt;
use std::ops::Range;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use toml::Spanned;
use toml::de::{DeValue, ValueDeserializer};

/// A stored value nests 128 deep at most, and a map of pairs takes two levels for each.
const MAX_JSON_DEPTH: usize = 260;

/// A byte offset, and what is wrong there.
type SyntaxError = (usize, String);

#[derive(Debug)]
pub(super) struct Tree {
    /// Where it is in the text.
    pub(super) span: Range<usize>,
    pub(super) item: Item,
}

#[derive(Debug)]
pub(super) enum Item {
    Null,
    /// What follows a variant that is written as its name alone.
    Absent,
    Bool(bool),
    Whole(i128),
    Huge(u128),
    /// Read at both widths, as rounding twice can give another `f32`.
    Float(f64, f32),
    Text(String),
    /// A table's key, which may also stand for a number.
    Key(String),
    List(Vec<Tree>),
    Table(Vec<(Tree, Tree)>),
    /// Nothing can be read from it; this is what to call it.
    Other(&'static str),
}

impl Tree {
    pub(super) fn of_toml(value: Spanned<DeValue<'_>>) -> Self {
        let span = value.span();
        let item = match value.into_inner() {
            DeValue::Array(items) => Item::List(items.into_iter().map(Self::of_toml).collect()),
            DeValue::Table(table) => {
                let entries = table.into_iter().map(|(key, value)| {
                    (
                        Self { span: key.span(), item: Item::Key(key.into_inner().into()) },
                        Self::of_toml(value),
                    )
                });
                Item::Table(entries.collect())
            }
            DeValue::Datetime(_) => Item::Other("a date"),
            DeValue::Boolean(truth) => Item::Bool(truth),
            DeValue::String(text) => Item::Text(text.into()),
            DeValue::Integer(number) => {
                i128::from_str_radix(number.as_str(), number.radix()).map_or(TOO_LARGE, Item::Whole)
            }
            float => f64::deserialize(ValueDeserializer::from(Spanned::new(0..0, float)))
                .map_or(TOO_LARGE, |number| Item::Float(number, number as f32)),
        };
        Self { span, item }
    }

    pub(super) fn of_json(line: &str) -> Result<Self, SyntaxError> {
        Self::of_raw(line, parse_json(line, line)?, 0)
    }

    /// The parser tells no places, but each raw value is a slice of the line.
    fn of_raw(line: &str, raw: &RawValue, depth: usize) -> Result<Self, SyntaxError> {
        let text = raw.get();
        let start = offset_in(line, text);
        let child = |raw: &RawValue| Self::of_raw(line, raw, depth + 1);
        let item = match text.as_bytes()[0] {
            _ if depth > MAX_JSON_DEPTH => return Err((start, "it nests too deeply".to_owned())),
            b'[' => {
                let items = parse_json::<Vec<&RawValue>>(line, text)?.into_iter();
                Item::List(items.map(child).collect::<Result<_, _>>()?)
            }
            b'{' => {
                let entries = parse_json::<RawEntries<'_>>(line, text)?.0.into_iter();
                let entries = entries.map(|(key, value)| {
                    let (key, start) = (key.get(), offset_in(line, key.get()));
                    let item = Item::Key(parse_json(line, key)?);
                    Ok((Self { span: start..start + key.len(), item }, child(value)?))
                });
                Item::Table(entries.collect::<Result<_, SyntaxError>>()?)
            }
            b'"' => Item::Text(parse_json(line, text)?),
            b'n' => Item::Null,
            b't' | b'f' => Item::Bool(text == "true"),
            _ => Item::of_digits(text).unwrap_or_else(|| match (text.parse(), text.parse()) {
                (Ok(wide), Ok(narrow)) if f64::is_finite(wide) => Item::Float(wide, narrow),
                _ => TOO_LARGE,
            }),
        };
        Ok(Self { span: start..start + text.len(), item })
    }

    pub(super) fn text(&self) -> Option<&str> {
        match &self.item {
            Item::Text(text) | Item::Key(text) => Some(text),
            _ => None,
        }
    }

    pub(super) fn entries(&self) -> Option<&[(Tree, Tree)]> {
        match &self.item {
            Item::Table(entries) => Some(entries),
            _ => None,
        }
    }
}

const TOO_LARGE: Item = Item::Other("a number that is too large");

impl Item {
    pub(super) fn of_digits(text: &str) -> Option<Self> {
        text.parse().map(Self::Whole).or_else(|_| text.parse().map(Self::Huge)).ok()
    }
}

/// What an error says was found.
impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("`null`"),
            Self::Bool(truth) => write!(f, "`{truth}`"),
            Self::Whole(number) => write!(f, "`{number}`"),
            Self::Huge(number) => write!(f, "`{number}`"),
            Self::Absent => f.write_str("no value"),
            Self::Float(number, _) => write!(f, "`{number:?}`"),
            Self::Text(_) => f.write_str("text in quotes"),
            Self::Key(key) => write!(f, "`{key}`"),
            Self::List(_) => f.write_str("a list"),
            Self::Table(_) => f.write_str("a table"),
            Self::Other(name) => f.write_str(name),
        }
    }
}

fn offset_in(line: &str, part: &str) -> usize {
    part.as_ptr().addr() - line.as_ptr().addr()
}

fn parse_json<'a, T: Deserialize<'a>>(line: &str, part: &'a str) -> Result<T, SyntaxError> {
    serde_json::from_str(part).map_err(|error| {
        let place = format!(" at line {} column {}", error.line(), error.column());
        let cause = error.to_string().trim_end_matches(&place).to_owned();
        (offset_in(line, part) + error.column().saturating_sub(1), cause)
    })
}

/// An object's keys and values in order, repeats included.
struct RawEntries<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'de> Deserialize<'de> for RawEntries<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for RawEntries<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut object: A) -> Result<Self, A::Error> {
        while let Some(entry) = object.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
