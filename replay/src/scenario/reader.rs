//! Reads parsed TOML into a game's structs, as people type it and with nothing dropped unseen.
//!
//! The `toml` crate's own deserializer takes `[1, 2, 3]` for a pair, which turns a decimal comma
//! into another place on the map, and it knows no near misses.
//!
//! Whatever is generic here is compiled again for each of a game's types, so each method makes
//! one call to its visitor and leaves the rest to plain functions.

use std::fmt;
use std::ops::Range;

use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};
use serde_spanned::de::{SpannedDeserializer, is_spanned};
use toml::Spanned;
use toml::de::{DeValue, ValueDeserializer};

use super::names::{same_name, unknown_name};

/// The one key that the library reads itself.
pub(super) const GAME_KEY: &str = "game";

#[derive(Debug, thiserror::Error)]
#[error("{}", .0.1)]
pub(super) struct Fault(Box<(Option<Range<usize>>, String)>);

impl Fault {
    fn new(span: Option<Range<usize>>, message: String) -> Self {
        Self(Box::new((span, message)))
    }

    /// Where it is, and its cause.
    pub(super) fn into_parts(self) -> (Range<usize>, String) {
        let (span, message) = *self.0;
        (span.unwrap_or_default(), message)
    }
}

impl de::Error for Fault {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(None, message.to_string())
    }

    fn missing_field(key: &'static str) -> Self {
        Self::new(None, format!("missing key `{key}`"))
    }

    fn duplicate_field(key: &'static str) -> Self {
        Self::new(None, format!("`{key}` is written twice, in two spellings; use one"))
    }
}

/// A value, and the key that it is under. Without a value, it is the key itself that is read.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a, 'de> {
    key: &'a str,
    value: Option<&'a DeValue<'de>>,
    span: (usize, usize),
}

impl<'a, 'de> Reader<'a, 'de> {
    pub(super) fn new(key: &'a str, value: &'a Spanned<DeValue<'de>>) -> Self {
        Self { key, value: Some(value.get_ref()), span: (value.span().start, value.span().end) }
    }

    fn span(self) -> Range<usize> {
        self.span.0..self.span.1
    }

    /// Gives a fault that has no place yet this value's.
    fn place(self, fault: Fault) -> Fault {
        match (*fault.0, self.value) {
            ((Some(span), message), _) => Fault::new(Some(span), message),
            ((None, message), None | Some(DeValue::Table(_))) => {
                Fault::new(Some(self.span()), message)
            }
            ((None, message), _) => {
                Fault::new(Some(self.span()), format!("`{}`: {message}", self.key))
            }
        }
    }

    /// Every value is read through here, so that its type's own checks get its place too.
    fn read<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Fault> {
        match seed.deserialize(self) {
            Err(fault) => Err(self.place(fault)),
            done => done,
        }
    }

    fn not(self, wanted: &str) -> Fault {
        let found = match self.value {
            Some(DeValue::Integer(number)) => format!("`{number}`"),
            Some(DeValue::Float(number)) => format!("`{number}`"),
            Some(DeValue::Boolean(truth)) => format!("`{truth}`"),
            Some(DeValue::Array(_)) => "a list".to_owned(),
            Some(DeValue::Table(_)) => "a table".to_owned(),
            Some(DeValue::Datetime(_)) => "a date".to_owned(),
            Some(DeValue::String(_)) | None => "text in quotes".to_owned(),
        };
        Fault::new(Some(self.span()), format!("`{}`: expected {wanted}, found {found}", self.key))
    }

    fn leaf<T: Deserialize<'de>>(self, wanted: &str) -> Result<T, Fault> {
        let value = self.value.filter(|value| !value.is_table() && !value.is_array());
        let read = value.map(|value| {
            T::deserialize(ValueDeserializer::from(Spanned::new(0..0, value.clone())))
        });
        read.and_then(Result::ok).ok_or_else(|| self.not(wanted))
    }

    fn integer<T: TryFrom<i128>>(self, least: i128, most: i128) -> Result<T, Fault> {
        let number: i128 = self.leaf("a whole number")?;
        T::try_from(number).map_err(|_| match number < least {
            true => self.not(&format!("a whole number of at least {least}")),
            false => self.not(&format!("a whole number of at most {most}")),
        })
    }

    fn text(self) -> Result<&'a str, Fault> {
        self.value.map_or(Some(self.key), DeValue::as_str).ok_or_else(|| self.not("text in quotes"))
    }

    fn items(self) -> Result<Items<'a, 'de>, Fault> {
        let items = self
            .value
            .and_then(DeValue::as_array)
            .ok_or_else(|| self.not("a list in [brackets]"))?;
        Ok(Items { key: self.key, items: items.iter() })
    }

    /// The entries of a table, each key in the spelling that `known` has for it.
    fn entries(self, known: Option<&'static [&'static str]>) -> Result<Entries<'a, 'de>, Fault> {
        let table = self.value.and_then(DeValue::as_table).ok_or_else(|| self.not("a table"))?;
        let skips_game =
            self.key.is_empty() && known.is_some_and(|known| !known.contains(&GAME_KEY));
        let mut entries = Vec::new();
        for (key, value) in table {
            let mut key =
                Self { key: key.get_ref(), value: None, span: (key.span().start, key.span().end) };
            if !(skips_game && same_name(key.key, GAME_KEY)) {
                key.key = known.map_or(Ok(key.key), |known| key.spelt("key", known))?;
                entries.push((key, Self::new(key.key, value)));
            }
        }
        entries.reverse();
        Ok(Entries::Table(entries))
    }

    fn spelt(self, what: &str, known: &'static [&'static str]) -> Result<&'static str, Fault> {
        let name = self.text()?;
        let exact = known.iter().find(|known| **known == name);
        let found = exact.or_else(|| known.iter().find(|known| same_name(known, name)));
        found.copied().ok_or_else(|| Fault::new(Some(self.span()), unknown_name(what, name, known)))
    }
}

macro_rules! integers {
    ($($method:ident => $visit:ident($type:ty),)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
            visitor.$visit(self.integer(<$type>::MIN.into(), <$type>::MAX.into())?)
        }
    )*};
}

macro_rules! same_as {
    ($($method:ident($($type:ty),*) => $other:ident,)*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $type,)* visitor: V) -> Result<V::Value, Fault> {
            self.$other(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for Reader<'_, 'de> {
    type Error = Fault;

    integers! {
        deserialize_u8 => visit_u8(u8),
        deserialize_u16 => visit_u16(u16),
        deserialize_u32 => visit_u32(u32),
        deserialize_u64 => visit_u64(u64),
        deserialize_i8 => visit_i8(i8),
        deserialize_i16 => visit_i16(i16),
        deserialize_i32 => visit_i32(i32),
        deserialize_i64 => visit_i64(i64),
    }

    same_as! {
        deserialize_u128() => deserialize_u64,
        deserialize_i128() => deserialize_i64,
        deserialize_f32() => deserialize_f64,
        deserialize_char() => deserialize_str,
        deserialize_string() => deserialize_str,
        deserialize_identifier() => deserialize_str,
        deserialize_bytes() => deserialize_seq,
        deserialize_byte_buf() => deserialize_seq,
        deserialize_tuple(usize) => deserialize_seq,
        deserialize_tuple_struct(&'static str, usize) => deserialize_seq,
        deserialize_unit_struct(&'static str) => deserialize_unit,
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.value {
            Some(DeValue::Table(_)) => self.deserialize_map(visitor),
            Some(DeValue::Array(_)) => self.deserialize_seq(visitor),
            Some(DeValue::Integer(_)) => self.deserialize_i64(visitor),
            Some(DeValue::Float(_)) => self.deserialize_f64(visitor),
            Some(DeValue::Boolean(_)) => self.deserialize_bool(visitor),
            _ => self.deserialize_str(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_unit()
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.entries(Some(&[]))?;
        visitor.visit_unit()
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_bool(self.leaf("`true` or `false`")?)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_f64(self.leaf("a number")?)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_str(self.text()?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let mut items = self.items()?;
        let read = visitor.visit_seq(&mut items)?;
        match items.items.next() {
            Some(extra) => Err(Self::new(self.key, extra).not("the list to end")),
            None => Ok(read),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_map(self.entries(None)?)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor.visit_map(match is_spanned(name) {
            true => Entries::Spanned(SpannedDeserializer::new(self, self.span())),
            false => self.entries(Some(keys))?,
        })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        match self.value.and_then(DeValue::as_table).map(|table| table.len()) {
            Some(1) => visitor.visit_enum(MapAccessDeserializer::new(self.entries(Some(names))?)),
            Some(_) => Err(self.not(&format!("exactly one of: {}", names.join(", ")))),
            None => visitor.visit_enum(self.spelt(self.key, names)?.into_deserializer()),
        }
    }
}

impl<'de> IntoDeserializer<'de, Fault> for Reader<'_, 'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

struct Items<'a, 'de> {
    key: &'a str,
    items: std::slice::Iter<'a, Spanned<DeValue<'de>>>,
}

impl<'de> de::SeqAccess<'de> for Items<'_, 'de> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        self.items.next().map(|item| Reader::new(self.key, item).read(seed)).transpose()
    }
}

/// What a struct or map is read from. One type for both cases, so that visitors compile once.
enum Entries<'a, 'de> {
    /// Keys and values, the next one last.
    Table(Vec<(Reader<'a, 'de>, Reader<'a, 'de>)>),
    Spanned(SpannedDeserializer<'de, Reader<'a, 'de>, Fault>),
}

impl<'de> de::MapAccess<'de> for Entries<'_, 'de> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        match self {
            Self::Table(entries) => entries.last().map(|(key, _)| key.read(seed)).transpose(),
            Self::Spanned(parts) => parts.next_key_seed(seed),
        }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        match self {
            Self::Table(entries) => entries.pop().expect("serde asks for a key first").1.read(seed),
            Self::Spanned(parts) => parts.next_value_seed(seed),
        }
    }
}
