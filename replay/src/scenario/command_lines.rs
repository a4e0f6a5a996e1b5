//! Commands as JSON Lines, the form that `export` prints.

use std::collections::BTreeMap;
use std::io::{BufRead, Read};
use std::num::NonZeroU32;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::reader::Reader;
use super::tree::Tree;
use crate::error::{Result, ScenarioError};

const MAX_LINE_BYTES: u64 = 16 << 20;

/// A stream of lines such as `{"tick": 61, "command": …}`.
pub struct CommandLines<'a> {
    /// What errors call it.
    pub name: &'a str,
    /// UTF-8 text.
    pub text: &'a mut dyn BufRead,
}

/// One line of a [`CommandLines`] that is not blank.
#[derive(Debug)]
pub struct CommandLine<'a> {
    file: &'a str,
    number: usize,
    text: String,
}

#[derive(Deserialize)]
struct Entry<C> {
    #[serde(deserialize_with = "tick")]
    tick: NonZeroU32,
    command: C,
}

fn tick<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<NonZeroU32, D::Error> {
    NonZeroU32::new(u32::deserialize(deserializer)?).ok_or_else(|| {
        serde::de::Error::custom(
            "tick 0 is the state made from the setup; commands start at tick 1",
        )
    })
}

impl<'a> CommandLines<'a> {
    /// The commands of each tick, in the order of their lines. Blank lines are passed over.
    ///
    /// # Errors
    ///
    /// [`Error::Scenario`](crate::Error::Scenario), with the line and column.
    pub fn read<C: DeserializeOwned>(self) -> Result<BTreeMap<u32, Vec<C>>> {
        let mut commands: BTreeMap<u32, Vec<C>> = BTreeMap::new();
        for line in self.lines() {
            let (tick, command) = line?.read()?;
            commands.entry(tick).or_default().push(command);
        }
        Ok(commands)
    }

    /// The lines that are not blank, each read from the stream only when it is asked for.
    pub fn lines(self) -> impl Iterator<Item = Result<CommandLine<'a>, ScenarioError>> {
        let lines = (1..).map_while(move |number| {
            let line = CommandLine { file: self.name, number, text: String::new() };
            line.filled_from(self.text).transpose()
        });
        lines.filter(|line| !line.as_ref().is_ok_and(|line| line.text.is_empty()))
    }
}

impl CommandLine<'_> {
    /// Its tick and its command.
    ///
    /// # Errors
    ///
    /// If it is not JSON, or does not fit the type.
    pub fn read<C: DeserializeOwned>(&self) -> Result<(u32, C), ScenarioError> {
        let tree = Tree::of_json(&self.text).map_err(|(offset, cause)| {
            let hint = r#"each line must be one object, such as {"tick": 61, "command": …}"#;
            self.error(offset, format!("{cause}; {hint}"))
        })?;
        match Entry::deserialize(Reader::new("", &tree, false)) {
            Ok(Entry { tick, command }) => Ok((tick.get(), command)),
            Err(error) => {
                let (span, cause) = error.into_parts();
                Err(self.error(span.start, cause))
            }
        }
    }

    /// An error at the byte `offset` of the line.
    pub(crate) fn error(&self, offset: usize, message: impl Into<String>) -> ScenarioError {
        let column = 1 + self.text.char_indices().take_while(|(at, _)| *at < offset).count();
        let (file, message) = (self.file.to_owned(), message.into());
        ScenarioError { file, line: self.number, column, message }
    }

    /// `None` at the end of the stream.
    fn filled_from(mut self, stream: &mut dyn BufRead) -> Result<Option<Self>, ScenarioError> {
        let mut bytes = Vec::new();
        let size = stream.take(MAX_LINE_BYTES + 1).read_until(b'\n', &mut bytes);
        match size.map_err(|cause| self.error(0, cause.to_string()))? as u64 {
            0 => return Ok(None),
            1..=MAX_LINE_BYTES => bytes.truncate(bytes.trim_ascii_end().len()),
            _ => return Err(self.error(0, "the line is past the limit of 16 MiB")),
        }
        let valid = std::str::from_utf8(&bytes).err().map(|error| error.valid_up_to());
        self.text = String::from_utf8_lossy(&bytes).into_owned();
        match valid {
            Some(end) => Err(self.error(end, "this is not UTF-8 text; save the file as UTF-8")),
            None => Ok(Some(self)),
        }
    }
}
