//! The source lines that write a field.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::text::{Tone, clipped};

/// The first write to a field in which two runs differ.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Blame {
    /// The field.
    pub path: String,
    /// The left run's write, unless it makes none there or could not be run.
    pub left: Option<Write>,
    /// The right run's.
    pub right: Option<Write>,
}

/// One write that changed a field.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Write {
    /// The innermost line of the game's own code.
    #[serde(flatten)]
    pub at: SourceLine,
    /// The value before. It is null for a field that is new, or is not one number.
    pub old: Json,
    /// The value after.
    pub new: Json,
    /// The lines of the game that led there, innermost first.
    pub callers: Vec<SourceLine>,
}

/// A line of a game's source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceLine {
    /// The file.
    pub file: String,
    /// `None` where the optimiser has merged several lines.
    pub line: Option<u32>,
    /// The function.
    pub function: String,
    /// What the file now has at that line.
    pub text: Option<String>,
}

impl std::fmt::Display for SourceLine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}, in {}", self.file, self.function),
            None => write!(
                f,
                "{}, in {}, at a line that only an unoptimised build can tell",
                self.file, self.function
            ),
        }
    }
}

impl Write {
    pub(crate) fn lines(&self, who: &str) -> Vec<(Tone, String)> {
        let [old, new] = [&self.old, &self.new].map(|it| clipped(it.to_string()));
        let text = self.at.text.iter().map(|text| format!("    {}", clipped(text.clone())));
        let callers = self.callers.iter().map(|caller| format!("  called from {caller}"));
        let head = (Tone::Heading, format!("{who}{old} -> {new} at {}", self.at));
        [head].into_iter().chain(text.chain(callers).map(|line| (Tone::Plain, line))).collect()
    }
}
