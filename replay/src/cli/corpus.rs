//! Keeps the folder of `fuzz --corpus` up to date during a search, which may be killed at any time.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;
use std::sync::Mutex;

use super::finds::{path_in, save_in};
use super::problem::CliResult;
use crate::locks::lock;
use crate::tools::fuzz::supervision::Supervision;

/// What the search of one game adds to the folder.
pub(super) struct Additions<'a> {
    folder: &'a Path,
    game: &'a str,
    supervision: &'a dyn Supervision,
    /// The files that this run has made. It never removes any other.
    made: Mutex<BTreeSet<OsString>>,
}

impl<'a> Additions<'a> {
    pub(super) fn new(folder: &'a Path, game: &'a str, supervision: &'a dyn Supervision) -> Self {
        let made = supervision.recall(&note_name(game));
        let made = made.and_then(|it| postcard::from_bytes(&it).ok()).unwrap_or_default();
        Self { folder, game, supervision, made: Mutex::new(made) }
    }

    /// Saves `replays`, and only then removes those that it saved earlier and that they supersede.
    /// So what is left at the end does not depend on when it was called before.
    pub(super) fn replace(&self, replays: &[Vec<u8>]) -> CliResult<()> {
        let mut made = lock(&self.made);
        let paths = replays.iter().map(|replay| path_in(self.folder, self.game, replay).into());
        let wanted: BTreeSet<OsString> = paths.collect();
        made.extend(wanted.iter().filter(|path| !Path::new(path).exists()).cloned());
        if let Ok(note) = postcard::to_allocvec(&*made) {
            self.supervision.remember(&note_name(self.game), &note);
        }
        for replay in replays {
            save_in(self.folder, self.game, replay)?;
        }
        // One that cannot be removed is still a sound replay.
        made.retain(|path| wanted.contains(path) || std::fs::remove_file(path).is_err());
        Ok(())
    }
}

fn note_name(game: &str) -> String {
    format!("corpus files of {game}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tools::fuzz::supervision::Unsupervised;

    #[test]
    fn only_what_this_run_saved_is_ever_removed() {
        let folder = tempfile::tempdir().unwrap();
        let [old, early, late] = [b"old", b"one", b"two"].map(|bytes| bytes.to_vec());
        assert!(save_in(folder.path(), "game", &old).is_ok());
        let additions = Additions::new(folder.path(), "game", &Unsupervised);
        assert!(additions.replace(&[old.clone(), early.clone()]).is_ok());
        assert!(additions.replace(std::slice::from_ref(&late)).is_ok());
        let is_there = |replay: Vec<u8>| path_in(folder.path(), "game", &replay).exists();
        assert_eq!([old, early, late].map(is_there), [true, false, true]);
    }
}
