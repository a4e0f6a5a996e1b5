//! A parsed TOML file or line of JSON, so that one reader serves both.

use std::fmt;
use std::ops::Range;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use toml::Spanned;
use toml::de::{DeValue, ValueDeserializer};

pub(super) struct Tree {
    /// Where it is in the text. The JSON parser does not say, so there it is empty.
    pub(super) span: Range<usize>,
    pub(super) item: Item,
}

pub(super) enum Item {
    Null,
    Bool(bool),
    Whole(i128),
    Float(f64),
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
            leaf => Self::deserialize(ValueDeserializer::from(Spanned::new(0..0, leaf)))
                .map_or(Item::Other("a number that is too large"), |leaf| leaf.item),
        };
        Self { span, item }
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

/// What an error says was found.
impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("`null`"),
            Self::Bool(truth) => write!(f, "`{truth}`"),
            Self::Whole(number) => write!(f, "`{number}`"),
            Self::Float(number) => write!(f, "`{number:?}`"),
            Self::Text(_) => f.write_str("text in quotes"),
            Self::Key(key) => write!(f, "`{key}`"),
            Self::List(_) => f.write_str("a list"),
            Self::Table(_) => f.write_str("a table"),
            Self::Other(name) => f.write_str(name),
        }
    }
}

impl<'de> Deserialize<'de> for Tree {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyItem).map(|item| Self { span: 0..0, item })
    }
}

struct AnyItem;

macro_rules! leaves {
    ($($method:ident($type:ty) => $variant:ident,)*) => {$(
        fn $method<E: Error>(self, value: $type) -> Result<Item, E> {
            Ok(Item::$variant(value.into()))
        }
    )*};
}

impl<'de> Visitor<'de> for AnyItem {
    type Value = Item;

    leaves! {
        visit_bool(bool) => Bool,
        visit_i64(i64) => Whole,
        visit_u64(u64) => Whole,
        visit_f64(f64) => Float,
        visit_str(&str) => Text,
    }

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_unit<E: Error>(self) -> Result<Item, E> {
        Ok(Item::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Item, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Item::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<Item, A::Error> {
        let mut entries = Vec::new();
        while let Some((key, value)) = table.next_entry()? {
            entries.push((Tree { span: 0..0, item: Item::Key(key) }, value));
        }
        Ok(Item::Table(entries))
    }
}
