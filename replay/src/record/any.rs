//! What an engine's adapter calls on the recorder, where a game has no [`Game`](crate::Game) type.

use std::io::Write;

use serde::Serialize;

use super::recording::{AnyRecorder, StepResult};
use super::{Checksum, Recorded};
use crate::encoding::{FieldWriter, Packed, StateHash};
use crate::error::{Error, Result};
use crate::file::Desync;
use crate::game::Outcome;

/// The errors are those of [`Recorder`](super::Recorder) and
/// [`RollbackRecorder`](super::RollbackRecorder).
impl<W: Write> AnyRecorder<W> {
    /// Takes the list of commands of a step that is final as soon as it is played. Pack all lists
    /// with one [`Packer`](crate::Packer), and give `None` for an empty one.
    pub fn before_step(&mut self, commands: Option<Packed>) -> Result<()> {
        self.begin(None, Ok(commands))
    }

    /// The same for a step that makes `tick` and may be rolled back. Playing a tick again discards
    /// the old try and all after it.
    pub fn before_prediction(&mut self, tick: u32, commands: Option<Packed>) -> Result<()> {
        self.begin(Some(tick), Ok(commands))
    }

    /// Takes the state, just after the step.
    pub fn after_step<T: Serialize>(&mut self, state: &T) -> Result<StateHash> {
        self.end(state, StepResult::default())
    }

    /// The same for a state that has been written field by field. It empties `state`.
    pub fn after_written_step(&mut self, state: &mut FieldWriter) -> Result<StateHash> {
        self.end_with(StepResult::default(), |recording, _| {
            recording.recent.take(state).map(|(hash, kept)| (hash, Some(kept)))
        })
    }

    /// As [`Recorder::tick`](super::Recorder::tick).
    pub fn tick(&self) -> u32 {
        self.tick
    }

    /// As [`Recorder::checksum`](super::Recorder::checksum).
    pub fn checksum(&self) -> Checksum {
        self.peers.checksum()
    }

    /// As [`Recorder::receive`](super::Recorder::receive).
    pub fn receive(&mut self, peer: &str, checksum: Checksum) -> Result<()> {
        let mismatch = self.peers.receive(peer, checksum)?;
        self.save_mismatches(mismatch)
    }

    /// As [`Recorder::desyncs`](super::Recorder::desyncs).
    pub fn desyncs(&self) -> &[Desync] {
        &self.desyncs
    }

    /// As [`Recorder::finish`](super::Recorder::finish).
    pub fn finish(mut self, outcome: Option<&Outcome>) -> Result<Recorded<W>> {
        let closed = self.close(outcome, false);
        let sink = self.output.sink.take().expect("only `finish` takes the sink");
        closed?;
        match self.stopped.take() {
            Some(cause) => {
                let cause = format!("the recording stopped early: {cause}");
                Err(Error::Io(std::io::Error::other(cause)))
            }
            None => Ok(Recorded { sink, last_tick: self.tick, hash: self.writer.chain() }),
        }
    }
}
