//! Finds and reads users' files.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::problem::{About, CliResult, Problem};
use crate::error::{Error, ScenarioError};
use crate::file::{MAGIC, Replay};
use crate::scenario::Source;

const MAX_SCENARIO_BYTES: u64 = 16 << 20;

/// Opens a replay, even a damaged one.
pub(super) fn open_replay(path: &Path) -> CliResult<Replay> {
    if !fs::metadata(path).about(path)?.is_file() {
        return Err(Problem::at(
            path,
            "it is a folder or a pipe, and a replay must be a plain file",
        ));
    }
    Replay::salvage(File::open(path).about(path)?).about(path)
}

/// The files named, and the `*.replay` files under the folders named, in order.
pub(super) fn find_replays(paths: &[PathBuf]) -> Vec<CliResult<PathBuf>> {
    let mut found = Vec::new();
    for path in paths {
        let before = found.len();
        if !path.is_dir() {
            found.push(Ok(path.clone()));
            continue;
        }
        for entry in walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name() {
            match entry {
                Ok(entry) if !entry.file_type().is_dir() && is_meant_as_replay(entry.path()) => {
                    found.push(Ok(entry.into_path()));
                }
                // A link that leads nowhere or in a circle hides no replay, unless it is named as one.
                Err(error)
                    if error.path().is_none_or(|it| !it.is_symlink() || is_meant_as_replay(it)) =>
                {
                    let at = error.path().unwrap_or(path).to_owned();
                    found.extend(error.into_io_error().map(|error| Err(error).about(&at)));
                }
                _ => {}
            }
        }
        if found.len() == before {
            found.push(Err(Problem::at(
                path,
                "the folder has no *.replay file, so nothing was checked",
            )));
        }
    }
    found
}

/// Systems and editors keep hidden files beside a replay, such as macOS's `._a.replay`.
fn is_meant_as_replay(path: &Path) -> bool {
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    has_replay_name(path) && (!is_hidden || starts_with(path, MAGIC))
}

/// UTF-8 from a file that may start with a byte order mark, as Windows writes them.
pub(super) fn text_reader(bytes: impl Read) -> impl BufRead {
    BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes))
}

pub(super) fn read_scenario(path: &Path) -> CliResult<Source> {
    let name = path.display().to_string();
    let mut bytes = Vec::new();
    let reader = text_reader(File::open(path).about(path)?);
    if reader.take(MAX_SCENARIO_BYTES + 1).read_to_end(&mut bytes).about(path)? as u64
        > MAX_SCENARIO_BYTES
    {
        return Err(Error::PastLimit { what: "the scenario", limit: "16 MiB" }).about(path);
    }
    match std::str::from_utf8(&bytes) {
        Ok(text) => Ok(Source::new(name, text)),
        Err(_) if bytes.starts_with(MAGIC) => {
            Err(Problem::at(path, "it is a replay, not a scenario"))
        }
        Err(error) => {
            let readable = String::from_utf8_lossy(&bytes[..error.valid_up_to()]);
            let end = readable.len();
            let error: ScenarioError = Source::new(name, &readable)
                .error(end..end, "this is not UTF-8 text; save the file as UTF-8");
            Err(error).about(path)
        }
    }
}

/// Whether a plain file starts with these bytes.
pub(super) fn starts_with(path: &Path, start: &[u8]) -> bool {
    let mut bytes = Vec::new();
    let read = |file: File| file.take(start.len() as u64).read_to_end(&mut bytes);
    path.is_file() && File::open(path).and_then(read).is_ok() && bytes == start
}

pub(super) fn has_replay_name(path: &Path) -> bool {
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case("replay"))
}
