//! The result of a match.

use serde::{Deserialize, Serialize};

/// Who won, and whatever else a game wants to report. Prints as `{"winner": …, DETAILS…}`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// The winning side, or `None` for a draw or an undecided match.
    pub winner: Option<String>,
    /// How many of the winner's units are left. Only `balance` reports it.
    #[serde(skip)]
    pub survivors: u32,
    #[serde(flatten)]
    details: serde_json::Map<String, serde_json::Value>,
}

impl Outcome {
    /// An outcome with no details.
    pub fn new(winner: Option<String>, survivors: u32) -> Self {
        Self { winner, survivors, details: serde_json::Map::new() }
    }

    /// Adds a key beside `winner`.
    ///
    /// # Panics
    ///
    /// If `value` has no JSON form, as a map with tuples for keys has none.
    #[must_use]
    pub fn with(mut self, key: &str, value: impl Serialize) -> Self {
        let value = serde_json::to_value(value).expect("an outcome's details must be valid JSON");
        self.details.insert(key.to_owned(), value);
        self
    }
}
