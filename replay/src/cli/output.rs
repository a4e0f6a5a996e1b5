//! Every file that a command writes. None is lost, and none is left half written.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use same_file::Handle;

use super::args::OutputFile;
use super::files::{has_replay_name, starts_with};
use super::interrupts::uninterrupted;
use super::junit;
use super::problem::{About, CliResult, Problem};
use crate::file::{MAGIC, Replay};
use crate::tools::record::Sink;

/// The real standard output. The names for it lead to standard error once that has been taken.
static STDOUT: OnceLock<File> = OnceLock::new();

pub(super) fn keep_stdout(stdout: File) -> io::Result<File> {
    STDOUT.get_or_init(|| stdout).try_clone()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    Replay,
    Page,
    Junit,
}

/// A file to be written, once it is known that it may be and can be.
pub(super) struct Output {
    path: PathBuf,
    may_replace: bool,
    destination: Destination,
}

enum Destination {
    /// A device or a pipe, which holds nothing to lose.
    Stream(File),
    /// A file with no name, which vanishes however the process ends, until `commit` copies it.
    Draft(File),
    /// A recording to a new path, which is evidence even if it is cut short. Dropping removes it.
    New(File),
    Done,
}

impl Output {
    /// Refuses at once what would be refused later. `inputs` are never overwritten.
    pub(super) fn new(
        path: &Path,
        force: bool,
        content: Content,
        inputs: &[&Path],
    ) -> CliResult<Self> {
        let is_input = path.is_file() && {
            let handles = inputs
                .iter()
                .filter(|it| it.is_file())
                .map(Handle::from_path)
                .chain([Handle::stdin()]);
            let own = Handle::from_path(path).ok();
            handles.flatten().any(|input| Some(&input) == own.as_ref())
        };
        let may_replace = force || (content == Content::Junit && junit::is_report(path));
        let refusal = if is_input {
            Some("it is also an input; choose another name")
        } else if path.is_dir() {
            Some("it is a folder; name a file in it")
        } else if content != Content::Replay && (has_replay_name(path) || starts_with(path, MAGIC))
        {
            Some(
                "a report or a page never replaces a replay, even with --force; choose another name",
            )
        } else if !may_replace && path.symlink_metadata().is_ok() {
            Some("it exists; pass --force to overwrite it")
        } else {
            (!folder_of(path).is_dir()).then_some("its folder does not exist")
        };
        match refusal {
            Some(cause) => Err(Problem::at(path, cause)),
            None => Ok(Self {
                path: path.to_owned(),
                may_replace,
                destination: open(path).about(path)?,
            }),
        }
    }

    pub(super) fn of(output: &OutputFile, content: Content, inputs: &[&Path]) -> CliResult<Self> {
        Self::new(&output.path, output.force, content, inputs)
    }

    pub(super) fn write_whole(mut self, bytes: &[u8]) -> CliResult<()> {
        match std::mem::replace(&mut self.destination, Destination::Done) {
            Destination::Stream(mut stream) => stream.write_all(bytes),
            _ => put_in_place(&self.path, &mut &*bytes, self.may_replace),
        }
        .about(&self.path)
    }

    /// Forgets what has been written.
    pub(super) fn start_again(&mut self) -> CliResult<()> {
        match &mut self.destination {
            Destination::Draft(file) | Destination::New(file) => {
                file.set_len(0).and(file.rewind()).about(&self.path)
            }
            _ => Err(Problem::at(
                &self.path,
                "it cannot be written twice, so put the commands in order of their ticks",
            )),
        }
    }

    /// Makes what has been written the file, on the disk and not only in its cache.
    pub(super) fn commit(mut self) -> CliResult<()> {
        match std::mem::replace(&mut self.destination, Destination::Done) {
            Destination::Draft(mut draft) => {
                draft.rewind().and_then(|()| put_in_place(&self.path, &mut draft, self.may_replace))
            }
            Destination::New(file) => file.sync_all().map(|()| sync_folder(&self.path)),
            Destination::Stream(_) | Destination::Done => Ok(()),
        }
        .about(&self.path)
    }

    /// After a failed write, leaves a new recording if its header got through.
    pub(super) fn keep_if_readable(mut self) {
        if matches!(self.destination, Destination::New(_)) && Replay::open(&self.path).is_ok() {
            self.destination = Destination::Done;
        }
    }

    /// The first write decides, so that bad input makes no file and a rival's is not spoilt.
    fn file(&mut self) -> io::Result<&mut File> {
        if let Destination::Draft(draft) = &mut self.destination
            && draft.stream_position()? == 0
        {
            match File::create_new(&self.path) {
                Ok(file) => self.destination = Destination::New(file),
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists && self.may_replace => {}
                Err(error) => return Err(error),
            }
        }
        match &mut self.destination {
            Destination::Stream(file) | Destination::Draft(file) | Destination::New(file) => {
                Ok(file)
            }
            Destination::Done => unreachable!("only calls that consume the output end it"),
        }
    }
}

/// For a recording, which is written as it is played.
impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file()?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Sink for Output {
    fn lasting_file(&self) -> Option<&File> {
        if let Destination::New(file) = &self.destination { Some(file) } else { None }
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        if let Destination::New(file) = std::mem::replace(&mut self.destination, Destination::Done)
        {
            // Another run may have replaced it meanwhile.
            let is_ours = Handle::from_file(file)
                .ok()
                .is_some_and(|it| Handle::from_path(&self.path).ok() == Some(it));
            let _ = is_ours.then(|| fs::remove_file(&self.path));
        }
    }
}

fn open(path: &Path) -> io::Result<Destination> {
    let names_stdout =
        ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"].map(Path::new).contains(&path);
    if let Some(stdout) = STDOUT.get().filter(|_| names_stdout) {
        return stdout.try_clone().map(Destination::Stream);
    }
    // Opening also shows that an old file is not write-protected, which a rename would ignore.
    match File::options().write(true).open(path) {
        Ok(file) if !file.metadata()?.is_file() => return Ok(Destination::Stream(file)),
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    tempfile::tempfile_in(folder_of(&through_links(path))).map(Destination::Draft)
}

/// Checks that files could be made in `folder`, which need not exist yet.
pub(super) fn check_folder(folder: &Path) -> io::Result<()> {
    let existing = folder.ancestors().find(|it| it.exists()).unwrap_or(Path::new("."));
    tempfile::tempfile_in(existing).map(drop)
}

/// Replaces a file in one step.
pub(super) fn replace(path: &Path, mut bytes: &[u8]) -> io::Result<()> {
    put_in_place(path, &mut bytes, true)
}

fn put_in_place(path: &Path, contents: &mut impl Read, may_replace: bool) -> io::Result<()> {
    let target = through_links(path);
    uninterrupted(|| {
        // Made as any file is, since the usual temporary file is private to its owner.
        let mut file =
            tempfile::Builder::new().make_in(folder_of(&target), |name| File::create_new(name))?;
        if let Ok(old) = fs::metadata(&target) {
            file.as_file().set_permissions(old.permissions())?;
        }
        io::copy(contents, file.as_file_mut())?;
        file.as_file().sync_all()?;
        if may_replace { file.persist(&target) } else { file.persist_noclobber(&target) }?;
        sync_folder(&target);
        Ok(())
    })
}

/// Makes a new name last. Windows and some file systems cannot, and the file is there all the same.
fn sync_folder(file: &Path) {
    let _ = File::open(folder_of(file)).and_then(|folder| folder.sync_all());
}

/// Where a write to `path` would go, so that a link is not what gets replaced.
fn through_links(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let next = |link: &PathBuf| fs::read_link(link).ok().map(|to| folder_of(link).join(to));
    std::iter::successors(Some(path.to_owned()), next).take(MOST_LINKS).last().unwrap_or_default()
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}
