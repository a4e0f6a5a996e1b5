//! Recording a game that predicts, rewinds and plays ticks again.

use std::borrow::Borrow;
use std::collections::{BTreeMap, VecDeque};
use std::io::Write;

use super::recorder::{not_begun, pack_commands};
use super::{Recorded, Recorder};
use crate::{Error, Game, Outcome, Packed, Result, StateHash, Step};

struct Prediction {
    commands: Option<Packed>,
    refusals: Option<u32>,
    state: Vec<u8>,
}

/// Holds ticks back until they are confirmed, so that no prediction reaches the file.
///
/// Give it every step, first try or not, with the number of the tick that it makes. Playing a tick
/// again discards the old try and all after it.
pub struct RollbackRecorder<G: Game, W: Write> {
    /// Taken by `finish`.
    recorder: Option<Recorder<G, W>>,
    /// The ticks after the recorder's last.
    predictions: VecDeque<Prediction>,
    /// The step under way, with its commands unless it has none.
    stepping: Option<Option<Packed>>,
    /// Desyncs whose ticks are yet to be confirmed, by peer.
    reported: BTreeMap<String, u32>,
}

impl<G: Game, W: Write> Recorder<G, W> {
    /// Turns this into a recorder for a rollback game.
    pub fn with_rollback(self) -> RollbackRecorder<G, W> {
        RollbackRecorder {
            recorder: Some(self),
            predictions: VecDeque::new(),
            stepping: None,
            reported: BTreeMap::new(),
        }
    }
}

impl<G: Game, W: Write> RollbackRecorder<G, W> {
    /// Steps `game` to make `tick`, and keeps that until it is confirmed or played again.
    /// The game is stepped even if recording fails.
    pub fn step(
        &mut self,
        tick: u32,
        game: &mut G,
        commands: &[G::Command],
        events: &mut Vec<G::Event>,
    ) -> Result<StateHash> {
        let begun = self.before_step(tick, commands);
        let mut step = Step::new(events);
        game.step(commands, &mut step);
        begun?;
        self.end_with(game.state().borrow(), Some(step.refusals()))
    }

    /// For a game that runs its own step: takes the commands that are about to make `tick`.
    pub fn before_step(&mut self, tick: u32, commands: &[G::Command]) -> Result<()> {
        let (confirmed, played) = (self.confirmed().tick(), self.played_tick());
        if tick <= confirmed || tick - 1 > played {
            return Err(Error::Invalid(format!(
                "tick {tick} cannot be played now: ticks up to {confirmed} are confirmed, \
                 and the last one played is {played}"
            )));
        }
        self.predictions.truncate((tick - 1 - confirmed) as usize);
        self.stepping = Some(pack_commands::<G>(&mut self.confirmed().commands, commands)?);
        Ok(())
    }

    /// Takes the state, just after the step.
    pub fn after_step(&mut self, state: &G::State) -> Result<StateHash> {
        self.end_with(state, None)
    }

    /// Records the ticks up to `tick`, as far as they have been played. Call it after any
    /// rollback that the newly confirmed commands cause, not before.
    pub fn confirm(&mut self, tick: u32) -> Result<()> {
        let mut recorded = Ok(());
        while self.confirmed().tick() < tick {
            let Some(prediction) = self.predictions.pop_front() else { break };
            let recorder = self.confirmed();
            let begun = recorder.begin(Ok(prediction.commands));
            let ended = recorder.end(Ok(prediction.state), prediction.refusals);
            recorded = recorded.and(begun).and(ended.map(drop));
        }
        let confirmed = self.confirmed().tick();
        recorded.and(self.save_reported(confirmed))
    }

    /// Saves the recent states for a desync that the netcode found at `tick`, as soon as that
    /// tick is confirmed. Only the first report for each peer does anything.
    pub fn report_desync(&mut self, peer: &str, tick: u32) -> Result<()> {
        self.reported.entry(peer.to_owned()).or_insert(tick);
        self.confirm(0)
    }

    /// The recorder of the confirmed ticks, for checksums and the list of desyncs.
    pub fn confirmed(&mut self) -> &mut Recorder<G, W> {
        self.recorder.as_mut().expect("only `finish` takes the recorder")
    }

    /// Ends the file at the last confirmed tick.
    pub fn finish(mut self, outcome: Option<Outcome>) -> Result<Recorded<W>> {
        let kept = self.wind_up();
        let recorder = self.recorder.take().expect("only `finish` takes the recorder");
        kept.and(recorder.finish(outcome))
    }

    fn played_tick(&mut self) -> u32 {
        self.confirmed().tick() + self.predictions.len() as u32
    }

    fn end_with(&mut self, state: &G::State, refusals: Option<u32>) -> Result<StateHash> {
        let commands = self.stepping.take().ok_or_else(not_begun)?;
        let tick = self.played_tick() + 1;
        let state = self.confirmed().encode(tick, state)?;
        let hash = StateHash::of(&state);
        self.predictions.push_back(Prediction { commands, refusals, state });
        Ok(hash)
    }

    fn save_reported(&mut self, through_tick: u32) -> Result<()> {
        let mut saved = Ok(());
        for (peer, tick) in std::mem::take(&mut self.reported) {
            if tick <= through_tick {
                saved = saved.and(self.confirmed().report_desync(&peer));
            } else {
                self.reported.insert(peer, tick);
            }
        }
        saved
    }

    fn wind_up(&mut self) -> Result<()> {
        let saved = self.save_reported(u32::MAX);
        saved.and(self.keep_fatal_step())
    }

    /// A panic can only be reproduced with the predictions that led to it, so then they are
    /// written too, marked as such.
    fn keep_fatal_step(&mut self) -> Result<()> {
        let Some(commands) = self.stepping.take() else { return Ok(()) };
        let recorder = self.confirmed();
        recorder.confirmed_tick = Some(recorder.tick());
        self.confirm(u32::MAX)?;
        self.confirmed().begin(Ok(commands))
    }
}

impl<G: Game, W: Write> Drop for RollbackRecorder<G, W> {
    fn drop(&mut self) {
        // Nobody is left to tell. `finish` is the way to see this error.
        let _ = self.recorder.is_some().then(|| self.wind_up());
    }
}
