//! The text of a scenario, and errors that point into it.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::names::{folded, same_name, unknown_name};

/// A TOML file's name and text.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    text: Arc<str>,
}

/// What is wrong with a scenario, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScenarioError {
    /// The file's name.
    pub file: String,
    /// Counted from 1.
    pub line: usize,
    /// Counted from 1, in characters.
    pub column: usize,
    /// The cause.
    pub message: String,
}

impl fmt::Display for ScenarioError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}: {}", self.file, self.line, self.column, self.message)
    }
}

impl std::error::Error for ScenarioError {}

impl Source {
    /// `name` is what errors call the file.
    pub fn new(name: impl Into<String>, text: &str) -> Self {
        Self { name: name.into(), text: text.trim_start_matches('\u{feff}').into() }
    }

    /// The name that errors use.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Reads the file into plain structs.
    ///
    /// Give each of them `#[serde(deny_unknown_fields)]`: then a key in other letter case is
    /// accepted, and a misspelt one is an error with the nearest right spelling. Wrap values in
    /// [`Spanned`] to point at them later.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, ScenarioError> {
        let mut respelt = BTreeMap::new();
        loop {
            let mut root = DeTable::parse(&self.text).map_err(|error| self.toml_error(&error))?;
            self.respell(root.get_mut(), &respelt)?;
            let error = match T::deserialize(toml::de::Deserializer::from(root)) {
                Ok(value) => return Ok(value),
                Err(error) => error,
            };
            let Some((what, name, known)) = parse_unknown(error.message()) else {
                return Err(self.toml_error(&error));
            };
            match known.iter().find(|known| same_name(known, name)) {
                Some(right) if !respelt.contains_key(&folded(name)) => {
                    respelt.insert(folded(name), (*right).to_owned());
                }
                _ => {
                    let span = error.span().unwrap_or_default();
                    return Err(self.error(span, unknown_name(what, name, &known)));
                }
            }
        }
    }

    /// An error at `span`, which comes from [`Spanned::span`].
    pub fn error(&self, span: Range<usize>, message: impl Into<String>) -> ScenarioError {
        let before = self.text.get(..span.start).unwrap_or(&self.text);
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        ScenarioError {
            file: self.name.clone(),
            line: before.matches('\n').count() + 1,
            column: before[line_start..].chars().count() + 1,
            message: message.into(),
        }
    }

    /// The position of `name` among `known`, by [`same_name`], or an error that suggests the
    /// nearest. `what` is the noun for the message, such as `troop kind`.
    pub fn choose<'a>(
        &self,
        what: &str,
        name: &Spanned<String>,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Result<usize, ScenarioError> {
        let known: Vec<&str> = known.into_iter().collect();
        let typed = name.get_ref();
        if let Some(exact) = known.iter().position(|known| known == typed) {
            return Ok(exact);
        }
        let mut alike = (0..known.len()).filter(|&index| same_name(known[index], typed));
        let message = match (alike.next(), alike.next()) {
            (Some(only), None) => return Ok(only),
            (Some(one), Some(other)) => {
                format!("{what} `{typed}` could be `{}` or `{}`", known[one], known[other])
            }
            (None, _) => unknown_name(what, typed, &known),
        };
        Err(self.error(name.span(), message))
    }

    fn toml_error(&self, error: &toml::de::Error) -> ScenarioError {
        let message = error.message().replace("missing field", "missing key");
        self.error(error.span().unwrap_or_default(), message)
    }

    /// Gives every key that folds to one of `respelt` its right spelling.
    fn respell(
        &self,
        table: &mut DeTable<'_>,
        respelt: &BTreeMap<String, String>,
    ) -> Result<(), ScenarioError> {
        if respelt.is_empty() {
            return Ok(());
        }
        for (mut key, mut value) in std::mem::take(table) {
            if let Some(right) = respelt.get(&folded(key.get_ref())) {
                *key.get_mut() = right.clone().into();
            }
            let mut pending = vec![value.get_mut()];
            while let Some(nested) = pending.pop() {
                match nested {
                    DeValue::Table(table) => self.respell(table, respelt)?,
                    DeValue::Array(items) => pending.extend(items.iter_mut().map(Spanned::get_mut)),
                    _ => {}
                }
            }
            if table.insert(key.clone(), value).is_some() {
                let message =
                    format!("`{}` is written in two letter cases; use one", key.get_ref());
                return Err(self.error(key.span(), message));
            }
        }
        Ok(())
    }
}

/// Takes serde's "unknown field `x`, expected one of `a`, `b`" apart: it has no typed form.
fn parse_unknown(message: &str) -> Option<(&'static str, &str, Vec<&str>)> {
    let (what, rest) = match message.strip_prefix("unknown field `") {
        Some(rest) => ("key", rest),
        None => ("name", message.strip_prefix("unknown variant `")?),
    };
    let (name, expected) = rest.rsplit_once("`, expected ")?;
    Some((what, name, expected.split('`').skip(1).step_by(2).collect()))
}
