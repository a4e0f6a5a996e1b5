//! Reads parsed TOML into a game's structs, as people type it and with nothing dropped unseen.
//!
//! The `toml` crate's own deserializer takes `[1, 2, 3]` for a pair, which turns a decimal comma
//! into another place on the map, and it knows no near misses.

use std::fmt;
use std::ops::Range;

use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{self, Deserializer, IntoDeserializer, Visitor};
use serde_spanned::de::{SpannedDeserializer, is_spanned};
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::names::{same_name, unknown_name};

/// The one key that the library reads itself.
pub(super) const GAME_KEY: &str = "game";

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub(super) struct Fault {
    /// Set by the innermost value that the fault passes through.
    pub(super) span: Option<Range<usize>>,
    pub(super) message: String,
}

impl de::Error for Fault {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self { span: None, message: message.to_string() }
    }

    fn missing_field(key: &'static str) -> Self {
        Self::custom(format!("missing key `{key}`"))
    }

    fn duplicate_field(key: &'static str) -> Self {
        Self::custom(format!("`{key}` is written twice, in two spellings; use one"))
    }
}

/// A value, and the key that it is under.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a, 'de> {
    pub(super) key: &'a str,
    pub(super) value: &'a Spanned<DeValue<'de>>,
}

impl<'a, 'de> Reader<'a, 'de> {
    fn locate<T>(self, read: Result<T, Fault>) -> Result<T, Fault> {
        read.map_err(|fault| match (&fault.span, self.value.get_ref()) {
            (Some(_), _) => fault,
            (None, DeValue::Table(_)) => Fault { span: Some(self.value.span()), ..fault },
            (None, _) => {
                let message = format!("`{}`: {}", self.key, in_plain_words(&fault.message));
                Fault { span: Some(self.value.span()), message }
            }
        })
    }

    /// The entries of a table, each key in the spelling that `known` has for it.
    fn entries(
        self,
        table: &'a DeTable<'de>,
        known: Option<&'static [&'static str]>,
    ) -> Result<MapDeserializer<'de, std::vec::IntoIter<(Key, Self)>, Fault>, Fault> {
        let skips_game =
            self.key.is_empty() && known.is_some_and(|known| !known.contains(&GAME_KEY));
        let entries =
            table.iter().filter(|(key, _)| !(skips_game && same_name(key.get_ref(), GAME_KEY)));
        let entries = entries.map(|(key, value)| {
            let name = known.map_or(Ok(&**key.get_ref()), |known| {
                spelt("key", key.get_ref(), key.span(), known)
            })?;
            Ok((
                Key(Spanned::new(key.span(), DeValue::String(name.to_owned().into()))),
                Self { key: name, value },
            ))
        });
        Ok(MapDeserializer::new(entries.collect::<Result<Vec<_>, Fault>>()?.into_iter()))
    }
}

fn spelt(
    what: &str,
    name: &str,
    span: Range<usize>,
    known: &'static [&'static str],
) -> Result<&'static str, Fault> {
    let found = known
        .iter()
        .find(|known| **known == name)
        .or_else(|| known.iter().find(|known| same_name(known, name)));
    found
        .copied()
        .ok_or_else(|| Fault { span: Some(span), message: unknown_name(what, name, known) })
}

/// serde names Rust's types, which a scenario's author need not know.
fn in_plain_words(message: &str) -> String {
    let Some((found, expected)) = message.rsplit_once(", expected ") else {
        return message.to_owned();
    };
    let expected = match expected {
        "u8" => "a whole number from 0 to 255",
        "u16" => "a whole number from 0 to 65535",
        "u32" => "a whole number from 0 to 4294967295",
        "u64" | "usize" => "a whole number that is not negative",
        "i8" | "i16" | "i32" | "i64" => "a whole number",
        "a nonzero u32" => "a whole number from 1",
        other => other,
    };
    format!("{found}, expected {expected}")
}

impl<'de> Deserializer<'de> for Reader<'_, 'de> {
    type Error = Fault;

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf
        unit unit_struct seq tuple tuple_struct map identifier ignored_any
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.locate(match self.value.get_ref() {
            DeValue::Table(table) => self.entries(table, None)?.deserialize_any(visitor),
            DeValue::Array(items) => {
                SeqDeserializer::new(items.iter().map(|value| Self { key: self.key, value }))
                    .deserialize_any(visitor)
            }
            _ => ValueDeserializer::from(self.value.clone())
                .deserialize_any(visitor)
                .map_err(|error| de::Error::custom(error.message())),
        })
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.locate(visitor.visit_some(self))
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.locate(visitor.visit_newtype_struct(self))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.locate(match self.value.get_ref() {
            _ if is_spanned(name) => {
                visitor.visit_map(SpannedDeserializer::new(self, self.value.span()))
            }
            DeValue::Table(table) => self.entries(table, Some(keys))?.deserialize_any(visitor),
            other => {
                Err(de::Error::custom(format!("expected a table, found {}", other.type_str())))
            }
        })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.locate(match self.value.get_ref() {
            DeValue::String(name) => visitor
                .visit_enum(spelt(self.key, name, self.value.span(), names)?.into_deserializer()),
            DeValue::Table(table) if table.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(self.entries(table, Some(names))?))
            }
            _ => Err(de::Error::custom(format!("expected one of: {}", names.join(", ")))),
        })
    }
}

impl<'de> IntoDeserializer<'de, Fault> for Reader<'_, 'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// A table's key, which can be read as a `Spanned<String>` too.
struct Key(Spanned<DeValue<'static>>);

impl<'de> Deserializer<'de> for Key {
    type Error = Fault;

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option
        unit unit_struct newtype_struct seq tuple tuple_struct map identifier ignored_any
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        Reader { key: "key", value: &self.0 }.deserialize_any(visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        Reader { key: "key", value: &self.0 }.deserialize_struct(name, keys, visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        Reader { key: "key", value: &self.0 }.deserialize_enum(name, names, visitor)
    }
}

impl IntoDeserializer<'_, Fault> for Key {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
