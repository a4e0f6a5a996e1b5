//! The text of a scenario, and errors that point into it.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::limits::first_excess;
use super::names::{same_name, unknown_name};
use super::reader::{GAME_KEY, ReadError, Reader};
use super::tree::Tree;
use crate::error::ScenarioError;

/// A TOML file's name and text.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    text: Arc<str>,
    /// Parsed once, however many matches are made from it.
    tree: OnceLock<Result<Arc<Tree>, ScenarioError>>,
}

impl Source {
    /// `name` is what errors call the file.
    pub fn new(name: impl Into<String>, text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}').into();
        Self { name: name.into(), text, tree: OnceLock::new() }
    }

    /// The name that errors use.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Reads the file into plain structs. Wrap values in [`Spanned`] to point at them later.
    ///
    /// Keys and enum variants may be in any letter case. An unknown one is an error with the
    /// nearest right spelling. The key `game` is the library's: `T` may have it or not.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, ScenarioError> {
        T::deserialize(Reader::new("", self.tree()?, true)).map_err(|error| self.explain(error))
    }

    /// The value of the top-level key `game`.
    pub fn game(&self) -> Result<Option<Spanned<String>>, ScenarioError> {
        let tree = self.tree()?;
        let is_game = |key: &Tree| key.text().is_some_and(|key| same_name(key, GAME_KEY));
        let game = tree.entries().unwrap_or_default().iter().find(|(key, _)| is_game(key));
        let game = game.map(|(_, value)| Spanned::deserialize(Reader::new(GAME_KEY, value, true)));
        game.transpose().map_err(|error| self.explain(error))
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

    fn explain(&self, error: ReadError) -> ScenarioError {
        let (span, message) = error.into_parts();
        self.error(span, message)
    }

    fn tree(&self) -> Result<&Tree, ScenarioError> {
        self.tree.get_or_init(|| self.read_tree().map(Arc::new)).as_deref().map_err(Clone::clone)
    }

    fn read_tree(&self) -> Result<Tree, ScenarioError> {
        if let Some((offset, message)) = first_excess(&self.text) {
            return Err(self.error(offset..offset, message));
        }
        match DeTable::parse(&self.text) {
            Ok(root) => Ok(Tree::of_toml(Spanned::new(0..0, DeValue::Table(root.into_inner())))),
            Err(error) => {
                let span = error.span().unwrap_or_default();
                let message = match (error.message(), self.text.get(span.clone())) {
                    ("duplicate key", Some(key)) => format!(
                        "duplicate key `{key}`; a table that comes more than once takes [[two brackets]]"
                    ),
                    (message, _) => message.to_owned(),
                };
                Err(self.error(span, message))
            }
        }
    }
}
