//! How a recording is set up.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::Path;

use super::{AnyRecorder, Origin, Recorder};
use crate::error::Result;
use crate::game::Game;

/// Settings for a [`Recorder`], where the defaults of [`Recorder::start`] will not do.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct RecordOptions {
    pub(super) labels: BTreeMap<String, String>,
    pub(super) restored_at: Option<u32>,
    pub(super) keyframe_ticks: Option<u32>,
    pub(super) recent: Option<(u32, usize)>,
    pub(super) drops_rollbacks: bool,
}

impl RecordOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// For recording an old replay's match again: the same labels and the same start.
    #[cfg(feature = "harness")]
    pub(crate) fn like(header: &crate::file::Header) -> Self {
        let restored_at = header.restored.then_some(header.start_tick);
        Self { labels: header.labels.clone(), restored_at, ..Self::new().recent_states(0, 0) }
    }

    /// Stores a note in the header, such as a commit or the peer's name.
    pub fn label(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.labels.insert(key.into(), value.into());
        self
    }

    /// Stores what all peers know this match by, such as the lobby's id, as the label `match`.
    /// `triage` compares the files that have the same.
    pub fn match_id(self, id: impl Into<String>) -> Self {
        self.label(crate::file::Header::MATCH_LABEL, id)
    }

    /// Starts from the game's present state, which is that of `tick`: a late join or a loaded
    /// game. Playing the file back needs [`Game::restore`].
    pub fn starting_at(mut self, tick: u32) -> Self {
        self.restored_at = Some(tick);
        self
    }

    /// Stores a state every `ticks` ticks, for seeking; 0 stores only the first and the last.
    /// The default is every minute, or every 64 turns.
    pub fn keyframe_every(mut self, ticks: u32) -> Self {
        self.keyframe_ticks = Some(ticks);
        self
    }

    /// Caps the states kept in memory to be saved at a desync. The default is ten seconds, or 64
    /// turns, within 32 MiB. The latest state is always kept.
    pub fn recent_states(mut self, ticks: u32, bytes: usize) -> Self {
        self.recent = Some((ticks, bytes));
        self
    }

    /// Leaves a rollback game's wrong guesses out of the file. It is then smaller, and cannot show
    /// a fault that only a misprediction causes.
    pub fn without_rollbacks(mut self) -> Self {
        self.drops_rollbacks = true;
        self
    }

    /// Starts recording `game`, which was made from `setup`.
    ///
    /// # Errors
    ///
    /// As [`Recorder::start`].
    pub fn start<G: Game, W: Write>(
        self,
        sink: W,
        setup: &G::Setup,
        game: &G,
    ) -> Result<Recorder<G, W>> {
        Recorder::with_options(self, || Ok(sink), setup, game)
    }

    /// Starts recording `game` to a path.
    ///
    /// # Errors
    ///
    /// As [`Recorder::create`].
    pub fn create<G: Game>(
        self,
        path: impl AsRef<Path>,
        setup: &G::Setup,
        game: &G,
    ) -> Result<Recorder<G, File>> {
        let mut recorder = Recorder::with_options(self, || File::create(path), setup, game)?;
        recorder.recording.keep_journal(|file| Some(file)).map(|()| recorder)
    }

    /// Starts recording a game that is no [`Game`].
    ///
    /// # Errors
    ///
    /// [`Error::Io`](crate::Error::Io) from the sink.
    pub fn start_any<W: Write>(self, sink: W, origin: Origin<'_>) -> Result<AnyRecorder<W>> {
        AnyRecorder::start(self, sink, origin)
    }

    /// The same to a path, with the promises of [`Recorder::create`].
    ///
    /// # Errors
    ///
    /// [`Error::Io`](crate::Error::Io) from the file.
    pub fn create_any(
        self,
        path: impl AsRef<Path>,
        origin: Origin<'_>,
    ) -> Result<AnyRecorder<File>> {
        let mut recorder = self.start_any(File::create(path)?, origin)?;
        recorder.keep_journal(|file| Some(file)).map(|()| recorder)
    }
}
