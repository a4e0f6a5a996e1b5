//! The recorder: commands before each step, the state after it.

use std::borrow::Borrow;
use std::io::{self, Write};
use std::marker::PhantomData;

use super::peers::{Mismatch, Peers};
use super::recent::Recent;
use super::{Checksum, RecordOptions};
use crate::encoding::{Packer, encode_into};
use crate::file::Writer;
use crate::{
    Build, Desync, Error, Game, Header, MatchHash, Outcome, Pace, Packed, Result, StateHash, Step,
};

/// Writes a match to any [`Write`] as it is played. It does its own buffering.
///
/// An error never needs to stop the game. If the sink fails, the call that meets it says so, and
/// so does [`Recorder::finish`]; the file stays readable up to there, and hashes and checksums go
/// on. If the step panics, dropping the recorder saves the commands of the fatal tick.
pub struct Recorder<G: Game, W: Write> {
    /// Taken by `finish`.
    sink: Option<W>,
    /// Why nothing more is written.
    stopped: Option<String>,
    writer: Writer,
    pub(super) commands: Packer,
    states: Packer,
    recent: Recent,
    peers: Peers,
    desyncs: Vec<Desync>,
    keyframe_ticks: u32,
    tick: u32,
    hash: StateHash,
    /// The step under way, with its commands unless it has none.
    stepping: Option<Option<Packed>>,
    /// Set when the ticks after it are predictions, kept only to reproduce a panic.
    pub(super) confirmed_tick: Option<u32>,
    game: PhantomData<fn(G)>,
}

/// A finished recording.
#[derive(Debug)]
pub struct Recorded<W> {
    /// What it was written to.
    pub sink: W,
    /// Its last tick.
    pub last_tick: u32,
    /// The hash of the whole match.
    pub hash: MatchHash,
}

impl<G: Game, W: Write> Recorder<G, W> {
    /// Starts recording `game`, which was just made from `setup`. See also [`RecordOptions`].
    pub fn start(sink: W, setup: &G::Setup, game: &G) -> Result<Self> {
        RecordOptions::new().start(sink, setup, game)
    }

    pub(super) fn with_options(
        options: RecordOptions,
        mut sink: W,
        setup: &G::Setup,
        game: &G,
    ) -> Result<Self> {
        let setup = Packed::new("setup", setup)?.read_back::<G::Setup>()?;
        let mut states = Packer::new("state");
        let state = states.pack::<G::State>(game.state().borrow())?.read_back::<G::State>()?;
        let (tick, hash) = (options.restored_at.unwrap_or(0), state.hash());
        let header = Header {
            game: G::NAME.to_owned(),
            rules_version: G::RULES_VERSION,
            pace: G::PACE,
            build: Build::this(),
            labels: options.labels,
            assets: game.assets(),
            start_tick: tick,
            restored: options.restored_at.is_some(),
            start_hash: hash,
        };
        let mut writer = Writer::new(header, &setup)?;
        writer.state(tick, &state)?;
        sink.write_all(&std::mem::take(&mut writer.out))?;
        sink.flush()?;

        let ticks_in = |seconds: u32| match G::PACE {
            Pace::TicksPerSecond(rate) => rate.saturating_mul(seconds),
            Pace::Turns => 64,
        };
        let (recent_ticks, recent_bytes) = options.recent.unwrap_or((ticks_in(10), 32 << 20));
        Ok(Self {
            sink: Some(sink),
            stopped: None,
            writer,
            commands: Packer::new("commands"),
            states,
            recent: Recent::new(recent_ticks, recent_bytes),
            peers: Peers::new(tick, hash),
            desyncs: Vec::new(),
            keyframe_ticks: options.keyframe_ticks.unwrap_or(ticks_in(60)),
            tick,
            hash,
            stepping: None,
            confirmed_tick: None,
            game: PhantomData,
        })
    }

    /// Steps `game` and records it, appending its events to `events`.
    /// The game is stepped even if recording fails.
    pub fn step(
        &mut self,
        game: &mut G,
        commands: &[G::Command],
        events: &mut Vec<G::Event>,
    ) -> Result<StateHash> {
        let begun = self.before_step(commands);
        let mut step = Step::new(events);
        game.step(commands, &mut step);
        begun.and(self.after_counted_step(game, step.refusals()))
    }

    /// For a game that runs its own step: takes the tick's commands, just before it.
    pub fn before_step(&mut self, commands: &[G::Command]) -> Result<()> {
        let packed = pack_commands::<G>(&mut self.commands, commands);
        self.begin(packed)
    }

    /// Takes the state, just after the step.
    pub fn after_step(&mut self, state: &G::State) -> Result<StateHash> {
        self.end_with(state, None)
    }

    /// The last tick recorded.
    pub fn tick(&self) -> u32 {
        self.tick
    }

    /// The hash of that tick's state.
    pub fn hash(&self) -> StateHash {
        self.hash
    }

    /// The message to send to peers, every few ticks. It covers every tick so far.
    pub fn checksum(&self) -> Checksum {
        self.peers.checksum()
    }

    /// Takes a peer's checksum. If it shows or reports a desync, now or once this side reaches its
    /// tick, the recent states go into the file and [`Recorder::desyncs`] gains an entry.
    pub fn receive(&mut self, peer: &str, checksum: Checksum) -> Result<()> {
        let mismatch = self.peers.receive(peer, checksum);
        self.save_mismatches(mismatch)
    }

    /// The last tick up to which a checksum from `peer` agreed with ours.
    pub fn agreed_tick(&self, peer: &str) -> Option<u32> {
        self.peers.agreed_tick(peer)
    }

    /// The desyncs so far, one for each peer.
    pub fn desyncs(&self) -> &[Desync] {
        &self.desyncs
    }

    /// Saves the recent states, for a desync that the game's own netcode found.
    /// Only the first call for each peer does anything.
    pub fn report_desync(&mut self, peer: &str) -> Result<()> {
        let known = self.desyncs.iter().any(|desync| desync.peer == peer);
        self.save_mismatches((!known).then(|| (peer.to_owned(), 0)))
    }

    /// Ends the file. Pass `game.outcome()`, which `info` shows and `update` compares.
    pub fn finish(mut self, outcome: Option<Outcome>) -> Result<Recorded<W>> {
        let closed = self.close(outcome.as_ref(), false);
        let sink = self.sink.take().expect("only `finish` takes the sink");
        closed?;
        match self.stopped.take() {
            Some(cause) => {
                Err(io::Error::other(format!("the recording stopped early: {cause}")).into())
            }
            None => Ok(Recorded { sink, last_tick: self.tick, hash: self.writer.chain() }),
        }
    }

    /// Ends the file as a panic that unwinds through the recorder would.
    #[cfg(feature = "harness")]
    pub(crate) fn abandon(mut self) -> Result<()> {
        let closed = self.close(None, true);
        self.sink = None;
        closed
    }

    pub(crate) fn after_counted_step(&mut self, game: &G, refusals: u32) -> Result<StateHash> {
        self.end_with(game.state().borrow(), Some(refusals))
    }

    pub(super) fn begin(&mut self, commands: Result<Option<Packed>>) -> Result<()> {
        let commands = if self.stepping.is_some() {
            Err(begun_twice())
        } else if self.tick == u32::MAX {
            Err(Error::Invalid("the match is past the limit of 2^32 - 1 ticks".to_owned()))
        } else {
            commands
        };
        let commands = commands.map_err(|error| self.stop(error));
        self.stepping = Some(commands.as_ref().ok().cloned().flatten());
        commands.map(drop)
    }

    pub(super) fn end_with(
        &mut self,
        state: &G::State,
        refusals: Option<u32>,
    ) -> Result<StateHash> {
        let encoded = self.encode(self.tick.wrapping_add(1), state);
        self.end(encoded, refusals)
    }

    /// The bytes of the state of `tick`.
    pub(super) fn encode(&mut self, tick: u32, state: &G::State) -> Result<Vec<u8>> {
        // Only the value itself can name a field that leaves no trace in the bytes.
        if self.is_keyframe(tick) {
            self.states.learn(state)?;
        }
        let mut bytes = self.recent.buffer();
        encode_into("state", state, &mut bytes)?;
        Ok(bytes)
    }

    pub(super) fn end(
        &mut self,
        state: Result<Vec<u8>>,
        refusals: Option<u32>,
    ) -> Result<StateHash> {
        let (Some(commands), Some(tick)) = (self.stepping.take(), self.tick.checked_add(1)) else {
            return Err(self.stop(not_begun()));
        };
        let state = state.map_err(|error| self.stop(error))?;
        let hash = StateHash::of(&state);
        (self.tick, self.hash) = (tick, hash);
        self.recent.push(tick, state);
        let mismatches = self.peers.advance(hash);
        let written = self.write(|recorder| {
            recorder.writer.tick(commands.as_ref(), refusals, hash)?;
            if recorder.is_keyframe(tick) {
                recorder.save_states_since(tick)?;
            }
            Ok(())
        });
        let saved = self.save_mismatches(mismatches);
        written.and(saved).map(|()| hash)
    }

    fn is_keyframe(&self, tick: u32) -> bool {
        tick.checked_rem(self.keyframe_ticks) == Some(0)
    }

    fn save_mismatches(&mut self, mismatches: impl IntoIterator<Item = Mismatch>) -> Result<()> {
        let mut saved = Ok(());
        for (peer, earliest_tick) in mismatches {
            let desync = Desync { peer, earliest_tick, noticed_at: self.tick };
            self.peers.announce(earliest_tick);
            saved = saved.and(self.write(|recorder| {
                recorder.writer.desync(&desync)?;
                recorder.save_states_since(earliest_tick)
            }));
            self.desyncs.push(desync);
        }
        saved
    }

    fn save_states_since(&mut self, tick: u32) -> Result<()> {
        for state in self.recent.unsaved_since(tick) {
            let packed = pack_state::<G>(&mut self.states, &state.bytes)?;
            self.writer.state(state.tick, &packed)?;
            state.saved = true;
        }
        Ok(())
    }

    fn close(&mut self, outcome: Option<&Outcome>, panicked: bool) -> Result<()> {
        let stepping = self.stepping.take();
        self.write(|recorder| match stepping {
            Some(commands) => {
                let confirmed_tick = recorder.confirmed_tick.unwrap_or(recorder.tick);
                recorder.writer.unfinished(commands.as_ref(), confirmed_tick)
            }
            // The game died outside its step, so the match did not end here.
            None if panicked => recorder.writer.close_ticks(),
            None => {
                recorder.save_states_since(recorder.tick)?;
                recorder.writer.end(outcome)
            }
        })
    }

    /// Lets `add` give the writer more, and passes the whole blocks on to the sink.
    fn write(&mut self, add: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if self.stopped.is_some() {
            return Ok(());
        }
        add(self).map_err(|error| self.stop(error))?;
        self.drain().map_err(|error| {
            self.stopped = Some(error.to_string());
            error.into()
        })
    }

    /// Keeps the ticks so far and writes no more: a file with a gap would replay as a desync.
    fn stop(&mut self, error: Error) -> Error {
        if self.stopped.is_none() {
            self.stopped = Some(error.to_string());
            // `error` is the cause to report, whatever else fails now.
            let _ = self.writer.close_ticks();
            let _ = self.drain();
        }
        error
    }

    fn drain(&mut self) -> io::Result<()> {
        if let (Some(sink), false) = (&mut self.sink, self.writer.out.is_empty()) {
            sink.write_all(&std::mem::take(&mut self.writer.out))?;
            sink.flush()?;
        }
        Ok(())
    }
}

impl<G: Game, W: Write + AsRef<[u8]>> Recorder<G, W> {
    /// A whole file of the ticks so far, when recording to memory. The recording goes on.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut writer = self.writer.clone();
        if self.stopped.is_none() {
            writer.end(None)?;
        }
        let written: &[u8] = self.sink.as_ref().map_or(&[], AsRef::as_ref);
        Ok([written, &writer.out].concat())
    }
}

impl<G: Game, W: Write> Drop for Recorder<G, W> {
    fn drop(&mut self) {
        if self.sink.is_some() {
            // Nobody is left to tell. `finish` is the way to see this error.
            let _ = self.close(None, std::thread::panicking());
        }
    }
}

pub(super) fn begun_twice() -> Error {
    Error::Invalid("`before_step` was called twice with no `after_step`".to_owned())
}

pub(super) fn not_begun() -> Error {
    Error::Invalid("`after_step` was called with no `before_step` that succeeded".to_owned())
}

pub(super) fn pack_commands<G: Game>(
    packer: &mut Packer,
    commands: &[G::Command],
) -> Result<Option<Packed>> {
    if commands.is_empty() {
        return Ok(None);
    }
    packer.pack(commands)?.read_back::<Vec<G::Command>>().map(Some)
}

/// States are only encoded as they pass, so one that is saved later may need its shape learnt.
fn pack_state<G: Game>(packer: &mut Packer, bytes: &[u8]) -> Result<Packed> {
    packer.wrap(bytes.to_vec()).read_back::<G::State>().or_else(|error| {
        let state: G::State = postcard::from_bytes(bytes).map_err(|_| error)?;
        packer.learn(&state)?;
        packer.wrap(bytes.to_vec()).read_back::<G::State>()
    })
}
