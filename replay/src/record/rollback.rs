//! The recorder of a game that predicts, rewinds and plays ticks again.

use std::borrow::Borrow;
use std::io::Write;

use super::recorder::{pack_commands, run_step};
use super::{Recorded, Recorder};
use crate::encoding::StateHash;
use crate::error::Result;
use crate::game::{Game, Outcome};

/// Holds ticks back until they are confirmed, so that no prediction is taken for the match. The file
/// notes each rollback apart, with the commands that were guessed.
///
/// Give it every step, first try or not, with the number of the tick that it makes. Playing a tick
/// again discards the old try and all after it. Its errors are those of [`Recorder`].
pub struct RollbackRecorder<G: Game, W: Write>(pub(super) Recorder<G, W>);

impl<G: Game, W: Write> Recorder<G, W> {
    /// Turns this into a recorder for a rollback game.
    pub fn with_rollback(self) -> RollbackRecorder<G, W> {
        RollbackRecorder(self)
    }
}

impl<G: Game, W: Write> RollbackRecorder<G, W> {
    /// Steps `game` to make `tick`, and keeps that until it is confirmed or played again.
    /// The game is stepped even if recording fails.
    ///
    /// # Errors
    ///
    /// As [`RollbackRecorder::before_step`].
    pub fn step(
        &mut self,
        tick: u32,
        game: &mut G,
        commands: &[G::Command],
        events: &mut Vec<G::Event>,
    ) -> Result<StateHash> {
        let begun = self.before_step(tick, commands);
        let result = run_step(game, commands, events, true);
        self.0.end_begun(begun, game.state().borrow(), result)
    }

    /// For a game that runs its own step: takes the commands that are about to make `tick`.
    ///
    /// # Errors
    ///
    /// [`Error::TickOutOfOrder`](crate::Error::TickOutOfOrder) if `tick` is confirmed already or
    /// skips one, and those of [`Recorder::step`].
    pub fn before_step(&mut self, tick: u32, commands: &[G::Command]) -> Result<()> {
        self.0.recording.begin(Some(tick), pack_commands::<G>(&mut self.0.commands, commands))
    }

    /// Takes the state, just after the step.
    pub fn after_step(&mut self, state: &G::State) -> Result<StateHash> {
        self.0.after_step(state)
    }

    /// Records the ticks up to `tick`, as far as they have been played. Call it after any
    /// rollback that the newly confirmed commands cause, not before.
    pub fn confirm(&mut self, tick: u32) -> Result<()> {
        self.0.recording.confirm(tick)
    }

    /// Saves the recent states for a desync that the netcode found at `tick`, as soon as that
    /// tick is confirmed. Only the first report for each peer does anything.
    pub fn report_desync(&mut self, peer: &str, tick: u32) -> Result<()> {
        self.0.recording.report_desync(peer, tick)
    }

    /// The recorder of the confirmed ticks, for checksums and the list of desyncs.
    pub fn confirmed(&mut self) -> &mut Recorder<G, W> {
        &mut self.0
    }

    /// Ends the file at the last confirmed tick, so confirm the match's last tick first. If the
    /// match was decided in a tick that is still a prediction, the file is left cut short.
    pub fn finish(self, outcome: Option<Outcome>) -> Result<Recorded<W>> {
        self.0.finish(outcome)
    }
}
