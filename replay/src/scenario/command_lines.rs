//! Commands as JSON Lines, the form that `export` prints.

use std::collections::BTreeMap;
use std::io::{BufRead, Read};
use std::num::NonZeroU32;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::ScenarioError;
use super::reader::Reader;
use super::tree::Tree;
use crate::Result;

const MAX_LINE_BYTES: u64 = 16 << 20;

/// A stream of lines such as `{"tick": 61, "command": …}`.
pub struct CommandLines<'a> {
    /// What errors call it.
    pub name: &'a str,
    /// UTF-8 text.
    pub text: &'a mut dyn BufRead,
}

#[derive(Deserialize)]
struct Line<C> {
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

impl CommandLines<'_> {
    /// The commands of each tick, in the order of their lines. Blank lines are passed over.
    pub fn read<C: DeserializeOwned>(self) -> Result<BTreeMap<u32, Vec<C>>> {
        let mut commands: BTreeMap<u32, Vec<C>> = BTreeMap::new();
        let mut bytes = Vec::new();
        for line in 1.. {
            let error = |(column, message)| ScenarioError {
                file: self.name.to_owned(),
                line,
                column,
                message,
            };
            bytes.clear();
            let size = self.text.take(MAX_LINE_BYTES + 1).read_until(b'\n', &mut bytes);
            match size.map_err(|cause| error((1, cause.to_string())))? as u64 {
                0 => break,
                1..=MAX_LINE_BYTES => {}
                _ => {
                    return Err(
                        error((1, "the line is past the limit of 16 MiB".to_owned())).into()
                    );
                }
            }
            if !bytes.trim_ascii().is_empty() {
                let Line { tick, command } = parse(bytes.trim_ascii_end()).map_err(error)?;
                commands.entry(tick.get()).or_default().push(command);
            }
        }
        Ok(commands)
    }
}

/// Errors have a column and a cause.
fn parse<C: DeserializeOwned>(line: &[u8]) -> Result<Line<C>, (usize, String)> {
    let tree: Tree = serde_json::from_slice(line).map_err(|error| {
        let place = format!(" at line {} column {}", error.line(), error.column());
        let cause = error.to_string();
        let hint = r#"each line must be one object, such as {"tick": 61, "command": …}"#;
        (error.column().max(1), format!("{}; {hint}", cause.trim_end_matches(&place)))
    })?;
    Line::deserialize(Reader::new("", &tree, false)).map_err(|fault| (1, fault.into_parts().1))
}
