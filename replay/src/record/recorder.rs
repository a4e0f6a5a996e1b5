//! The recorder of a game whose ticks are final as soon as they are played.

use std::borrow::Borrow;
use std::fs::File;
use std::io::Write;
use std::marker::PhantomData;
use std::path::Path;
use std::sync::Arc;

use super::recording::{AnyRecorder, Origin, StepResult};
use super::{Checksum, RecordOptions, Recorded};
use crate::encoding::{Packed, Packer, StateHash};
use crate::error::{Error, Result};
use crate::file::Desync;
use crate::game::{Game, Outcome, Step};

/// Writes a match to any [`Write`] as it is played. It does its own buffering.
///
/// An error never needs to stop the game. If the sink fails, the call that meets it says so, and
/// so does [`Recorder::finish`]; the file stays readable up to there, and hashes and checksums go
/// on. If the step panics, dropping the recorder saves the commands of the fatal tick.
pub struct Recorder<G: Game, W: Write> {
    pub(super) recording: AnyRecorder<W>,
    pub(super) commands: Packer,
    game: PhantomData<fn(G)>,
}

impl<G: Game> Recorder<G, File> {
    /// Starts recording to a path, and replaces any file that is there.
    ///
    /// Unlike other sinks, the file is written before and after every step. An abort, a crash, a
    /// kill or an endless step therefore keeps every finished tick and the fatal commands.
    ///
    /// # Errors
    ///
    /// As [`Recorder::start`].
    pub fn create(path: impl AsRef<Path>, setup: &G::Setup, game: &G) -> Result<Self> {
        RecordOptions::new().create(path, setup, game)
    }
}

impl<G: Game, W: Write> Recorder<G, W> {
    /// Starts recording `game`, which was just made from `setup`. See also [`RecordOptions`], and
    /// [`Recorder::create`] for a file.
    ///
    /// # Errors
    ///
    /// [`Error::Io`] from the sink, or
    /// [`Error::Unstorable`] for a field that could not be read back.
    pub fn start(sink: W, setup: &G::Setup, game: &G) -> Result<Self> {
        RecordOptions::new().start(sink, setup, game)
    }

    pub(super) fn with_options(
        options: RecordOptions,
        open: impl FnOnce() -> std::io::Result<W>,
        setup: &G::Setup,
        game: &G,
    ) -> Result<Self> {
        let origin = Origin {
            game: G::NAME,
            rules_version: G::RULES_VERSION,
            pace: G::PACE,
            assets: game.assets(),
            setup: Packed::new("setup", setup)?.read_back::<G::Setup>()?,
            state: Packed::new::<G::State>("state", game.state().borrow())?
                .read_back::<G::State>()?,
        };
        let recording = AnyRecorder::start(options, open()?, origin)?;
        Ok(Self { recording, commands: Packer::new("commands"), game: PhantomData })
    }

    /// Steps `game` and records it, appending its events to `events`.
    /// The game is stepped even if recording fails.
    ///
    /// # Errors
    ///
    /// Those of [`Recorder::start`], or [`Error::PastLimit`]. Nothing
    /// more is written after one.
    pub fn step(
        &mut self,
        game: &mut G,
        commands: &[G::Command],
        events: &mut Vec<G::Event>,
    ) -> Result<StateHash> {
        let begun = self.before_step(commands);
        let result = run_step(game, commands, events, false);
        self.end_begun(begun, game.state().borrow(), result)
    }

    /// For a game that runs its own step: takes the tick's commands, just before it.
    ///
    /// # Errors
    ///
    /// Those of [`Recorder::step`], or [`Error::StepBegunTwice`].
    pub fn before_step(&mut self, commands: &[G::Command]) -> Result<()> {
        self.recording.begin(None, pack_commands::<G>(&mut self.commands, commands))
    }

    /// Takes the state, just after the step.
    ///
    /// # Errors
    ///
    /// Those of [`Recorder::step`], or [`Error::StepNotBegun`].
    pub fn after_step(&mut self, state: &G::State) -> Result<StateHash> {
        self.end_begun(Ok(()), state, StepResult::default())
    }

    /// The last tick recorded.
    pub fn tick(&self) -> u32 {
        self.recording.tick
    }

    /// The hash of that tick's state.
    pub fn hash(&self) -> StateHash {
        self.recording.hash
    }

    /// The message to send to peers, every few ticks. It covers every tick so far.
    pub fn checksum(&self) -> Checksum {
        self.recording.checksum()
    }

    /// Takes a peer's checksum. If it shows or reports a desync, now or once this side reaches its
    /// tick, the recent states go into the file and [`Recorder::desyncs`] lists it.
    ///
    /// # Errors
    ///
    /// Those of [`Recorder::step`], from saving the states, or [`Error::OtherHashScheme`], once,
    /// for a peer that runs an older reenact. The recording goes on after that one.
    pub fn receive(&mut self, peer: &str, checksum: Checksum) -> Result<()> {
        self.recording.receive(peer, checksum)
    }

    /// The last tick up to which a checksum from `peer` agreed with ours.
    pub fn agreed_tick(&self, peer: &str) -> Option<u32> {
        self.recording.peers.agreed_tick(peer)
    }

    /// One entry for each peer whose states differ from ours. If the first news came from a peer
    /// that only passed it on, the list starts with that one, marked [`Desync::relayed`].
    pub fn desyncs(&self) -> &[Desync] {
        &self.recording.desyncs
    }

    /// The first tick that a rollback game played twice, from the same state and with the same
    /// commands, and with two results. The file holds both, and `verify` reports them.
    pub fn unrepeatable_tick(&self) -> Option<u32> {
        self.recording.unrepeatable_tick
    }

    /// Saves the recent states, for a desync that the game's own netcode found.
    /// Only the first call for each peer does anything.
    ///
    /// # Errors
    ///
    /// Those of [`Recorder::step`], from saving the states.
    pub fn report_desync(&mut self, peer: &str) -> Result<()> {
        self.recording.report_desync(peer, 0)
    }

    /// Ends the file. Pass `game.outcome()`, which `info` shows and the other tools compare.
    ///
    /// # Errors
    ///
    /// Those of [`Recorder::step`], or [`Error::Io`] if an earlier one had
    /// stopped the recording.
    pub fn finish(self, outcome: Option<Outcome>) -> Result<Recorded<W>> {
        self.recording.finish(outcome.as_ref())
    }

    /// Ends a step whose start went as `begun` says.
    pub(super) fn end_begun(
        &mut self,
        begun: Result<()>,
        state: &G::State,
        result: StepResult,
    ) -> Result<StateHash> {
        match begun {
            // That tick was turned away, and the recording goes on without it.
            Err(error @ Error::TickOutOfOrder { .. }) => Err(error),
            begun => begun.and(self.recording.end(state, result)),
        }
    }
}

impl<G: Game, W: Write + AsRef<[u8]>> Recorder<G, W> {
    /// A whole file of the ticks so far, when recording to memory. The recording goes on.
    ///
    /// # Errors
    ///
    /// [`Error::PastLimit`], if the last ticks' commands fill a block.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        self.recording.to_bytes()
    }
}

pub(super) fn run_step<G: Game>(
    game: &mut G,
    commands: &[G::Command],
    events: &mut Vec<G::Event>,
    is_prediction: bool,
) -> StepResult {
    let mut step = Step::new(events);
    game.step(commands, &mut step);
    StepResult { refusals: Some(step.refusals()), is_over: is_prediction && game.is_over() }
}

#[inline]
pub(super) fn pack_commands<G: Game>(
    packer: &mut Packer,
    commands: &[G::Command],
) -> Result<Option<Packed>> {
    if commands.is_empty() {
        return Ok(None);
    }
    // What could be read once can be read again, so only a new layout is tried.
    let known = Arc::as_ptr(packer.shape());
    let packed = packer.pack(commands)?;
    if known == Arc::as_ptr(packer.shape()) {
        Ok(Some(packed))
    } else {
        packed.read_back::<Vec<G::Command>>().map(Some)
    }
}
