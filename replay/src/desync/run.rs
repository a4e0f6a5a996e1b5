//! Feeds a replay's commands to one side, or to two in step.

use std::time::{Duration, Instant};

use super::mask::Mask;
use super::protocol::{Batch, Reply, Request, Side};
use crate::diff::Diff;
use crate::{Asset, Ending, Error, Packed, Panic, Replay, Result, StateHash};

/// Batches grow until they take about this long, which keeps a slow worker far from its time
/// limit and bounds the ticks played past a difference. It has no bearing on any result.
const BATCH_TIME: Duration = Duration::from_millis(100);
const MAX_BATCH_TICKS: usize = 4096;

/// What a side made of a tick.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Seen {
    /// The hash that sides are compared by: masked, if there is a mask.
    State(StateHash),
    Panic(Panic),
}

/// A tick as each side played it.
pub(super) struct Row<'a> {
    pub(super) tick: u32,
    /// `None` for a fatal tick, which has commands and no hash.
    pub(super) recorded: Option<StateHash>,
    pub(super) seen: &'a [Seen],
    /// Whether each side's whole state has the recorded hash.
    pub(super) as_recorded: &'a [bool],
}

/// One tick, taken apart.
#[derive(Clone)]
pub(super) struct Probe {
    pub(super) stages: Vec<(String, Packed)>,
    pub(super) seen: Seen,
    /// `None` if it panicked.
    pub(super) state: Option<Packed>,
}

/// The match to play, and what its ticks are expected to be.
pub(super) struct Script<'a> {
    pub(super) replay: &'a Replay,
    pub(super) mask: Option<Mask>,
    /// Where two builds agree on other hashes than the recorded ones: the first tick, and the
    /// hashes from there.
    pub(super) detour: Option<(u32, Vec<StateHash>)>,
}

impl<'a> Script<'a> {
    pub(super) fn new(replay: &'a Replay) -> Self {
        Self { replay, mask: None, detour: None }
    }

    /// The last tick that has commands, which may be a fatal one.
    pub(super) fn final_tick(&self) -> u32 {
        match self.replay.ending() {
            Ending::Unfinished { tick, .. } => *tick,
            _ => self.replay.last_tick(),
        }
    }

    pub(super) fn expected(&self, tick: u32, recorded: Option<StateHash>) -> Option<StateHash> {
        match &self.detour {
            Some((first, hashes)) if tick >= *first => hashes.get((tick - first) as usize).copied(),
            _ => recorded,
        }
    }

    pub(super) fn start_request(&self, tick: u32, state: Option<Packed>) -> Request {
        Request::Start {
            game: self.replay.header().game.clone(),
            setup: self.replay.setup().clone().into(),
            tick,
            state: state.map(Into::into),
            ignore: self.mask.as_ref().map(|mask| mask.paths().to_vec()),
        }
    }

    /// Starts the match on a side, and gives the assets that it loaded.
    pub(super) fn assets(&self, side: &mut dyn Side) -> Result<Vec<Asset>> {
        Ok(side
            .ask(self.start_request(self.replay.start_tick(), self.replay.start_state()?))?
            .assets)
    }

    /// Plays from the start through `until`, or until `stop` gives something or a side panics.
    pub(super) fn play<T>(
        &self,
        sides: &mut [&mut dyn Side],
        until: u32,
        mut stop: impl FnMut(Row<'_>) -> Option<T>,
    ) -> Result<Option<T>> {
        let replay = self.replay;
        let mut upcoming =
            self.steps_after(replay.start_tick()).take((until - replay.start_tick()) as usize);
        let mut request = self.start_request(replay.start_tick(), replay.start_state()?);
        let mut ticks = vec![(replay.start_tick(), Some(replay.header().start_hash))];
        let mut batch_ticks = 1;
        while !ticks.is_empty() {
            let began = Instant::now();
            sides.iter_mut().for_each(|side| side.send(request.clone()));
            let replies =
                sides.iter_mut().map(|side| side.receive()).collect::<Result<Vec<_>>>()?;
            for (index, &(tick, recorded)) in ticks.iter().enumerate() {
                let seen = replies
                    .iter()
                    .map(|reply| self.seen(reply, index))
                    .collect::<Result<Vec<_>>>()?;
                let as_recorded: Vec<bool> = replies
                    .iter()
                    .map(|reply| reply.hashes.get(index).copied() == recorded)
                    .collect();
                let stopped = stop(Row { tick, recorded, seen: &seen, as_recorded: &as_recorded });
                if stopped.is_some() || seen.iter().any(|seen| matches!(seen, Seen::Panic(_))) {
                    return Ok(stopped);
                }
            }
            batch_ticks = match began.elapsed() < BATCH_TIME {
                true => (batch_ticks * 2).min(MAX_BATCH_TICKS),
                false => (batch_ticks / 2).max(1),
            };
            let steps = upcoming.by_ref().take(batch_ticks).collect::<Result<Vec<_>>>()?;
            ticks = steps.iter().map(|(tick, recorded, _)| (*tick, *recorded)).collect();
            request =
                Request::Run(Batch::new(steps.iter().map(|(.., commands)| commands.as_ref())));
        }
        Ok(None)
    }

    /// The first tick, through `until`, that a side does not play as expected.
    pub(super) fn first_stray(
        &self,
        side: &mut dyn Side,
        until: u32,
    ) -> Result<Option<(u32, Seen)>> {
        self.play(&mut [side], until, |row| {
            let expected = self.expected(row.tick, row.recorded).map(Seen::State);
            (expected.as_ref() != Some(&row.seen[0])).then(|| (row.tick, row.seen[0].clone()))
        })
    }

    /// Plays from the start and takes `tick` apart, or says where the side strayed on the way.
    pub(super) fn probe(&self, side: &mut dyn Side, tick: u32) -> Result<Probed> {
        if tick == self.replay.start_tick() {
            let seen = self.play(&mut [side], tick, |row| Some(row.seen[0].clone()))?;
            let seen = seen.expect("the first tick is always shown");
            let state = matches!(seen, Seen::State(_)).then(|| state_of(side)).transpose()?;
            return Ok(Probed::Reached {
                before: None,
                probe: Probe { stages: Vec::new(), seen, state },
            });
        }
        if let Some((tick, _)) = self.first_stray(side, tick - 1)? {
            return Ok(Probed::Strayed(tick));
        }
        let before = Some(state_of(side)?);
        Ok(Probed::Reached { before, probe: self.step(side, tick, Request::Stages)? })
    }

    /// Like [`Script::probe`], for when straying only means that there is less to show.
    pub(super) fn try_probe(&self, side: &mut dyn Side, tick: u32) -> Result<Option<Probe>> {
        Ok(match self.probe(side, tick)? {
            Probed::Reached { probe, .. } => Some(probe),
            Probed::Strayed(_) => None,
        })
    }

    /// Plays `tick` on a side that is just before it.
    pub(super) fn step(
        &self,
        side: &mut dyn Side,
        tick: u32,
        how: fn(Batch) -> Request,
    ) -> Result<Probe> {
        let (.., commands) =
            self.steps_after(tick - 1).next().expect("the tick is in the replay")?;
        let reply = side.ask(how(Batch::new([commands.as_ref()])))?;
        Ok(Probe {
            seen: self.seen(&reply, 0)?,
            stages: reply
                .stages
                .into_iter()
                .map(|(name, state)| (name, state.unpack("state")))
                .collect(),
            state: reply.state.map(|state| state.unpack("state")),
        })
    }

    /// Compares two states, less what the mask leaves out.
    pub(super) fn diff(&self, left: &Packed, right: &Packed) -> Result<Diff> {
        match &self.mask {
            Some(mask) => Ok(Diff::new(&mask.apply(left.value()?), &mask.apply(right.value()?))),
            None if left == right => Ok(Diff::default()),
            None => Diff::of_packed(left, right),
        }
    }

    /// Each tick after `tick`, with its recorded hash and its commands.
    fn steps_after(
        &self,
        tick: u32,
    ) -> impl Iterator<Item = Result<(u32, Option<StateHash>, Option<Packed>)>> + use<> {
        let fatal = match self.replay.ending() {
            Ending::Unfinished { tick, commands, .. } => Some(Ok((*tick, None, commands.clone()))),
            _ => None,
        };
        let recorded = self.replay.ticks_after(tick);
        recorded
            .map(|tick| tick.map(|tick| (tick.number, Some(tick.hash), tick.commands)))
            .chain(fatal)
    }

    fn seen(&self, reply: &Reply, index: usize) -> Result<Seen> {
        if reply.cannot_restore {
            let lack =
                "cannot play a recording that starts from a saved state: implement `Game::restore`";
            return Err(Error::Unsupported {
                game: self.replay.header().game.clone(),
                lack: lack.to_owned(),
            });
        }
        let hashes = if self.mask.is_some() { &reply.masked_hashes } else { &reply.hashes };
        let seen =
            hashes.get(index).copied().map(Seen::State).or(reply.panic.clone().map(Seen::Panic));
        seen.ok_or_else(|| Error::Worker("the worker's reply lacks the hash of a tick".to_owned()))
    }
}

pub(super) enum Probed {
    /// `before` is the state that the tick started from, unless it is the first.
    Reached {
        before: Option<Packed>,
        probe: Probe,
    },
    Strayed(u32),
}

pub(super) fn state_of(side: &mut dyn Side) -> Result<Packed> {
    let state = side.ask(Request::State {})?.state.map(|state| state.unpack("state"));
    state.ok_or_else(|| Error::Worker("the game did not give its state".to_owned()))
}
