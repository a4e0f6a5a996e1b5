//! Reads a [`Tree`] into a game's types, as people type it and with nothing dropped unseen.
//!
//! The `toml` crate's own deserializer takes `[1, 2, 3]` for a pair, which turns a decimal comma
//! into another place on the map. `serde_json`'s drops a misspelt key. Neither knows near misses.
//!
//! Whatever is generic here is compiled again for each of a game's types, so each method makes
//! one call to its visitor and leaves the rest to plain functions.

use std::fmt;
use std::ops::Range;

use serde::de::{self, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};
use serde_spanned::de::{SpannedDeserializer, is_spanned};

use super::names::{same_name, unknown_name};
use super::tree::{Item, Tree};
use crate::encoding::{SOME_KEY, same_as};

/// The one key that the library reads itself.
pub(super) const GAME_KEY: &str = "game";

static ABSENT: Tree = Tree { span: 0..0, item: Item::Absent };

#[derive(Debug, thiserror::Error)]
#[error("{}", .0.1)]
pub(super) struct ReadError(Box<(Option<Range<usize>>, String)>);

impl ReadError {
    fn new(span: Option<Range<usize>>, message: String) -> Self {
        Self(Box::new((span, message)))
    }

    /// Where it is, and its cause.
    pub(super) fn into_parts(self) -> (Range<usize>, String) {
        let (span, message) = *self.0;
        (span.unwrap_or_default(), message)
    }
}

impl de::Error for ReadError {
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

/// A value, and the key that it is under.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    /// Empty for the whole.
    key: &'a str,
    tree: &'a Tree,
    /// Set for a key that was typed otherwise than its type spells it.
    respelt: Option<&'static str>,
    /// False for commands, which `export` prints in the form that they are stored in.
    for_people: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn new(key: &'a str, tree: &'a Tree, for_people: bool) -> Self {
        Self { key, tree, respelt: None, for_people }
    }

    fn at(self, tree: &'a Tree) -> Self {
        Self::new(self.key, tree, self.for_people)
    }

    fn error(self, message: &str) -> ReadError {
        let names_key = !self.key.is_empty() && self.tree.entries().is_none();
        let message =
            if names_key { format!("`{}`: {message}", self.key) } else { message.to_owned() };
        ReadError::new(Some(self.tree.span.clone()), message)
    }

    /// Gives a error that has no place yet this value's.
    fn place(self, error: ReadError) -> ReadError {
        if error.0.0.is_some() { error } else { self.error(&error.0.1) }
    }

    /// Every value is read through here, so that its type's own checks get its place too.
    fn read<'de, S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, ReadError> {
        match seed.deserialize(self) {
            Err(error) => Err(self.place(error)),
            done => done,
        }
    }

    fn not(self, wanted: &str) -> ReadError {
        match &self.tree.item {
            Item::Absent => de::Error::custom(format!("`{}` needs a value: {wanted}", self.key)),
            found => self.error(&format!("expected {wanted}, found {found}")),
        }
    }

    fn truth(self) -> Result<bool, ReadError> {
        let truth = match &self.tree.item {
            Item::Bool(truth) => Some(*truth),
            Item::Key(key) => key.parse().ok(),
            _ => None,
        };
        truth.ok_or_else(|| self.not("`true` or `false`"))
    }

    fn integer<T>(self, least: i128, most: u128) -> Result<T, ReadError>
    where
        T: TryFrom<i128> + TryFrom<u128>,
    {
        let digits = match &self.tree.item {
            // Past 2^53 a float may not be the number that was typed.
            Item::Float(number, _) if number.fract() == 0.0 && number.abs() < 9e15 => {
                Some(Item::Whole(*number as i128))
            }
            Item::Key(key) => Item::of_digits(key),
            _ => None,
        };
        let number = match *digits.as_ref().unwrap_or(&self.tree.item) {
            Item::Whole(number) if number < least => {
                return Err(self.not(&format!("a whole number of at least {least}")));
            }
            Item::Whole(number) => T::try_from(number).ok(),
            Item::Huge(number) => T::try_from(number).ok(),
            _ => return Err(self.not("a whole number")),
        };
        number.ok_or_else(|| self.not(&format!("a whole number of at most {most}")))
    }

    fn float(self) -> Result<(f64, f32), ReadError> {
        match self.tree.item {
            Item::Whole(number) => Ok((number as f64, number as f32)),
            Item::Huge(number) => Ok((number as f64, number as f32)),
            Item::Float(wide, narrow) => Ok((wide, narrow)),
            _ => {
                let bits = self.float_bits().ok_or_else(|| self.not("a number"))?;
                let wide = f64::from_bits(bits);
                Ok((wide, u32::try_from(bits).map_or(wide as f32, f32::from_bits)))
            }
        }
    }

    /// What is inside an option, unless that is `None`.
    fn some(self) -> Option<Self> {
        match (&self.tree.item, self.tree.entries()) {
            (Item::Null, _) => None,
            (_, Some([(key, inner)])) if key.text() == Some(SOME_KEY) => Some(self.at(inner)),
            _ => Some(self),
        }
    }

    fn bytes(self) -> Result<Vec<u8>, ReadError> {
        self.items()?.items.map(|item| self.at(item).integer::<u8>(0, u8::MAX.into())).collect()
    }

    /// JSON has no NaN or infinity, so `export` prints them as `"NaN (0x7fc00000)"`.
    fn float_bits(self) -> Option<u64> {
        let (_, digits) = self.tree.text()?.strip_suffix(')')?.split_once(" (0x")?;
        u64::from_str_radix(digits, 16).ok()
    }

    fn text(self) -> Result<&'a str, ReadError> {
        self.respelt.or(self.tree.text()).ok_or_else(|| self.not("text in quotes"))
    }

    fn items(self) -> Result<Items<'a>, ReadError> {
        let Item::List(items) = &self.tree.item else {
            return Err(self.not("a list in [brackets]"));
        };
        Ok(Items { list: self, items: items.iter() })
    }

    /// The entries of a table, each key in the spelling that `known` has for it.
    fn entries<'de>(
        self,
        known: Option<&'static [&'static str]>,
    ) -> Result<Entries<'a, 'de>, ReadError> {
        let table = self.tree.entries().ok_or_else(|| match known {
            Some(keys @ [_, ..]) => self.not(&format!("a table of {{{}}}", keys.join(", "))),
            _ => self.not("a table"),
        })?;
        let skips_game = self.for_people
            && self.key.is_empty()
            && known.is_some_and(|known| !known.contains(&GAME_KEY));
        let mut entries = Vec::new();
        for (key, value) in table {
            let mut key = self.at(key);
            if !(skips_game && same_name(key.text()?, GAME_KEY)) {
                key.respelt = known.map(|known| key.spelt("key", known)).transpose()?;
                entries.push((key, Self::new(key.text()?, value, self.for_people)));
            }
        }
        entries.reverse();
        Ok(Entries::Table(entries))
    }

    /// A map whose keys are not text is a list of pairs.
    fn map<'de>(self) -> Result<Entries<'a, 'de>, ReadError> {
        let Item::List(pairs) = &self.tree.item else { return self.entries(None) };
        let entries = pairs.iter().rev().map(|pair| {
            match self.at(pair).items().map(|pair| pair.items.as_slice()) {
                Ok([key, value]) => Ok((self.at(key), self.at(value))),
                _ => Err(self.not("a table")),
            }
        });
        entries.collect::<Result<_, _>>().map(Entries::Table)
    }

    /// A name alone, or a table with that one key.
    fn variant(self, names: &'static [&'static str]) -> Result<Variant<'a>, ReadError> {
        let (name, payload) = match self.tree.entries() {
            Some([(name, payload)]) => (self.at(name), payload),
            Some(_) => return Err(self.not(&format!("exactly one of: {}", names.join(", ")))),
            None => (self, &ABSENT),
        };
        let name = name.spelt(self.key, names)?;
        Ok(Variant { name, payload: Self::new(name, payload, self.for_people) })
    }

    fn spelt(self, what: &str, known: &'static [&'static str]) -> Result<&'static str, ReadError> {
        let name = self.text()?;
        let exact = known.iter().find(|known| **known == name);
        let found = exact.or_else(|| known.iter().find(|known| same_name(known, name)));
        found.copied().ok_or_else(|| {
            ReadError::new(Some(self.tree.span.clone()), unknown_name(what, name, known))
        })
    }
}

macro_rules! integers {
    ($($method:ident => $visit:ident($type:ty),)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
            visitor.$visit(self.integer(<$type>::MIN as i128, <$type>::MAX as u128)?)
        }
    )*};
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = ReadError;

    integers! {
        deserialize_u8 => visit_u8(u8),
        deserialize_u16 => visit_u16(u16),
        deserialize_u32 => visit_u32(u32),
        deserialize_u64 => visit_u64(u64),
        deserialize_i8 => visit_i8(i8),
        deserialize_i16 => visit_i16(i16),
        deserialize_i32 => visit_i32(i32),
        deserialize_i64 => visit_i64(i64),
        deserialize_u128 => visit_u128(u128),
        deserialize_i128 => visit_i128(i128),
    }

    same_as! {
        deserialize_char() => deserialize_str,
        deserialize_string() => deserialize_str,
        deserialize_identifier() => deserialize_str,
        deserialize_bytes() => deserialize_byte_buf,
        deserialize_tuple(usize) => deserialize_seq,
        deserialize_tuple_struct(&'static str, usize) => deserialize_seq,
        deserialize_unit_struct(&'static str) => deserialize_unit,
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        match self.tree.item {
            Item::Null | Item::Absent => self.deserialize_unit(visitor),
            Item::Bool(_) => self.deserialize_bool(visitor),
            Item::Whole(number) if number <= i64::MAX.into() => self.deserialize_i64(visitor),
            Item::Whole(_) | Item::Huge(_) => self.deserialize_u64(visitor),
            Item::Float(..) => self.deserialize_f64(visitor),
            Item::List(_) => self.deserialize_seq(visitor),
            Item::Table(_) => self.deserialize_map(visitor),
            _ => self.deserialize_str(visitor),
        }
    }

    fn is_human_readable(&self) -> bool {
        self.for_people
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        visitor.visit_f32(self.float()?.1)
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        visitor.visit_byte_buf(self.bytes()?)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        visitor.visit_unit()
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        if !matches!(self.tree.item, Item::Null | Item::Absent) {
            self.entries(Some(&[]))?;
        }
        visitor.visit_unit()
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        visitor.visit_bool(self.truth()?)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        visitor.visit_f64(self.float()?.0)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        visitor.visit_str(self.text()?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        match self.some() {
            Some(inner) => visitor.visit_some(inner),
            None => visitor.visit_none(),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, ReadError> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        let mut items = self.items()?;
        let read = visitor.visit_seq(&mut items)?;
        match items.items.next() {
            Some(extra) => Err(self.at(extra).not("the list to end")),
            None => Ok(read),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        visitor.visit_map(self.map()?)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, ReadError> {
        visitor.visit_map(match is_spanned(name) {
            true => Entries::Spanned(SpannedDeserializer::new(self, self.tree.span.clone())),
            false => self.entries(Some(keys))?,
        })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, ReadError> {
        visitor.visit_enum(self.variant(names)?)
    }
}

impl<'de> IntoDeserializer<'de, ReadError> for Reader<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

struct Items<'a> {
    list: Reader<'a>,
    items: std::slice::Iter<'a, Tree>,
}

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = ReadError;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, ReadError> {
        self.items.next().map(|item| self.list.at(item).read(seed)).transpose()
    }
}

/// What a struct or map is read from. One type for both cases, so that visitors compile once.
enum Entries<'a, 'de> {
    /// Keys and values, the next one last.
    Table(Vec<(Reader<'a>, Reader<'a>)>),
    Spanned(SpannedDeserializer<'de, Reader<'a>, ReadError>),
}

impl<'de> de::MapAccess<'de> for Entries<'_, 'de> {
    type Error = ReadError;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, ReadError> {
        match self {
            Self::Table(entries) => entries.last().map(|(key, _)| key.read(seed)).transpose(),
            Self::Spanned(parts) => parts.next_key_seed(seed),
        }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, ReadError> {
        match self {
            Self::Table(entries) => entries.pop().expect("serde asks for a key first").1.read(seed),
            Self::Spanned(parts) => parts.next_value_seed(seed),
        }
    }
}

struct Variant<'a> {
    name: &'static str,
    payload: Reader<'a>,
}

impl<'de> de::EnumAccess<'de> for Variant<'_> {
    type Error = ReadError;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), ReadError> {
        Ok((seed.deserialize(de::value::StrDeserializer::<ReadError>::new(self.name))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_> {
    type Error = ReadError;

    fn unit_variant(self) -> Result<(), ReadError> {
        de::Deserialize::deserialize(self.payload)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, ReadError> {
        match self.payload.tree.item {
            // It has no place of its own, so an error takes that of the name.
            Item::Absent => seed.deserialize(self.payload),
            _ => self.payload.read(seed),
        }
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, ReadError> {
        self.payload.deserialize_seq(visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, ReadError> {
        self.payload.deserialize_struct("", keys, visitor)
    }
}
