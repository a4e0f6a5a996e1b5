//! Reads users' files, and writes new ones without losing old ones.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Done;
use super::args::Output;
use super::console::{About, Problem};
use crate::file::MAGIC;
use crate::scenario::{ScenarioError, Source};
use crate::{Error, Replay};

const MAX_SCENARIO_BYTES: u64 = 16 << 20;

/// Opens a replay, even a damaged one.
pub(super) fn salvage_replay(path: &Path) -> Done<Replay> {
    if !fs::metadata(path).about(path)?.is_file() {
        let cause = "it is a folder or a pipe, and a replay must be a plain file";
        return Err(Error::Invalid(cause.to_owned())).about(path);
    }
    Replay::salvage(File::open(path).about(path)?).about(path)
}

pub(super) fn open_replay(path: &Path) -> Done<Replay> {
    salvage_replay(path)?.undamaged().about(path)
}

/// The files named, and the `*.replay` files under the folders named, in order.
pub(super) fn find_replays(paths: &[PathBuf]) -> Vec<Done<PathBuf>> {
    let mut found = Vec::new();
    for path in paths {
        let before = found.len();
        if !path.is_dir() {
            found.push(Ok(path.clone()));
            continue;
        }
        for entry in walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name() {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry)
                    if entry
                        .path()
                        .extension()
                        .is_some_and(|end| end.eq_ignore_ascii_case("replay")) =>
                {
                    found.push(Ok(entry.into_path()));
                }
                Ok(_) => {}
                Err(error) => found.push(Err(Problem::new(error.to_string()))),
            }
        }
        if found.len() == before {
            let nothing = Error::Invalid(
                "the folder has no *.replay file, so nothing was checked".to_owned(),
            );
            found.push(Err(nothing).about(path));
        }
    }
    found
}

/// UTF-8 from a file that may start with a byte order mark, as Windows writes them.
pub(super) fn text_reader(bytes: impl Read) -> impl BufRead {
    BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes))
}

pub(super) fn read_scenario(path: &Path) -> Done<Source> {
    let name = path.display().to_string();
    let mut bytes = Vec::new();
    let reader = text_reader(File::open(path).about(path)?);
    if reader.take(MAX_SCENARIO_BYTES + 1).read_to_end(&mut bytes).about(path)? as u64
        > MAX_SCENARIO_BYTES
    {
        return Err(Error::Invalid("it is past the limit of 16 MiB for a scenario".to_owned()))
            .about(path);
    }
    match std::str::from_utf8(&bytes) {
        Ok(text) => Ok(Source::new(name, text)),
        Err(_) if bytes.starts_with(MAGIC) => {
            Err(Error::Invalid("it is a replay, not a scenario".to_owned())).about(path)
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

/// A file that is made by the first write, so that bad input leaves none and spoils none.
pub(super) struct NewFile<'a> {
    path: &'a Path,
    force: bool,
    file: Option<File>,
}

impl<'a> NewFile<'a> {
    /// Refuses at once what would be refused later. `inputs` are never overwritten.
    pub(super) fn new(path: &'a Path, force: bool, inputs: &[&Path]) -> Done<Self> {
        let refuse = |cause: &str| Err(Error::Invalid(cause.to_owned())).about(path);
        if inputs
            .iter()
            .any(|input| path.is_file() && same_file::is_same_file(input, path).unwrap_or(false))
        {
            return refuse("it is also an input; choose another name");
        } else if path.is_dir() {
            return refuse("it is a folder; name a file in it");
        } else if !force && path.symlink_metadata().is_ok() {
            return refuse("it exists; pass --force to overwrite it");
        } else if path.parent().is_some_and(|folder| folder != Path::new("") && !folder.is_dir()) {
            return refuse("its folder does not exist");
        }
        Ok(Self { path, force, file: None })
    }

    pub(super) fn of(output: &'a Output, inputs: &[&Path]) -> Done<Self> {
        Self::new(&output.path, output.force, inputs)
    }

    pub(super) fn write_whole(mut self, bytes: &[u8]) -> Done<()> {
        self.write_all(bytes).about(self.path)
    }
}

impl Write for NewFile<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let file = match self.file.take() {
            Some(file) => file,
            None if self.force => File::create(self.path)?,
            None => File::create_new(self.path)?,
        };
        self.file.insert(file).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.as_mut().map_or(Ok(()), Write::flush)
    }
}

/// A temporary file that can take the place of `path` in one step.
pub(super) struct Replacement {
    target: PathBuf,
    pub(super) file: tempfile::NamedTempFile,
}

impl Replacement {
    pub(super) fn new(path: &Path) -> io::Result<Self> {
        // Through any link, so that the link is not what gets replaced.
        let target = fs::canonicalize(path)?;
        let file = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
        Ok(Self { target, file })
    }

    pub(super) fn commit(self) -> io::Result<()> {
        self.file.as_file().set_permissions(fs::metadata(&self.target)?.permissions())?;
        self.file.as_file().sync_all()?;
        self.file.persist(&self.target)?;
        Ok(())
    }
}
