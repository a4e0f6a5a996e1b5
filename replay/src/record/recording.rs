//! The state machine of every recorder: commands before each step, the state after it.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::RecordOptions;
use super::peers::{Mismatch, Peers};
use super::predictions::{Predictions, Try};
use super::recent::Recent;
use crate::encoding::{Packed, Packer, StateHash};
use crate::error::{Error, Result};
use crate::file::{Build, Desync, Header, MatchHash, Writer};
use crate::game::{Asset, Outcome, Pace};

/// What a match is, and what it starts from.
pub(crate) struct Origin<'a> {
    pub(crate) game: &'a str,
    pub(crate) rules_version: u32,
    pub(crate) pace: Pace,
    pub(crate) assets: Vec<Asset>,
    pub(crate) setup: Packed,
    pub(crate) state: Packed,
}

/// A game's present state, whatever its type.
pub(crate) trait StateSource {
    fn encode(&mut self, bytes: &mut Vec<u8>) -> Result<()>;
    /// Grows the packer's shape to cover it.
    fn learn(&mut self, packer: &mut Packer) -> Result<()>;
}

/// Gives the bytes of an earlier state their shape, which the packer may first have to learn.
pub(crate) type Repack = fn(&mut Packer, &[u8]) -> Result<Packed>;

/// What is known of a step if the recorder ran it.
#[derive(Clone, Copy, Default)]
pub(crate) struct StepResult {
    pub(crate) refusals: Option<u32>,
    /// Only a rollback game is asked.
    pub(crate) is_over: bool,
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

pub(crate) struct Recording<W: Write> {
    /// Taken by `finish`.
    sink: Option<W>,
    /// Why nothing more is written.
    stopped: Option<String>,
    writer: Writer,
    states: Packer,
    repack: Repack,
    keyframe_ticks: u32,
    recent: Recent,
    pub(super) peers: Peers,
    pub(super) desyncs: Vec<Desync>,
    /// Desyncs whose ticks are yet to be confirmed, by peer.
    reported: BTreeMap<String, u32>,
    pub(super) unrepeatable_tick: Option<u32>,
    /// The last confirmed tick, its hash, and whether the match was over by then.
    pub(super) tick: u32,
    pub(crate) hash: StateHash,
    is_over: bool,
    predictions: Predictions,
    stepping: Option<Stepping>,
}

/// The step under way.
struct Stepping {
    commands: Option<Packed>,
    is_prediction: bool,
}

impl<W: Write> Recording<W> {
    pub(crate) fn start(
        options: RecordOptions,
        mut sink: W,
        origin: Origin<'_>,
        repack: Repack,
    ) -> Result<Self> {
        let (tick, hash) = (options.restored_at.unwrap_or(0), origin.state.hash());
        let header = Header {
            game: origin.game.to_owned(),
            rules_version: origin.rules_version,
            pace: origin.pace,
            build: Build::this(),
            labels: options.labels,
            assets: origin.assets,
            start_tick: tick,
            restored: options.restored_at.is_some(),
            start_hash: hash,
        };
        let mut writer = Writer::new(header, &origin.setup)?;
        writer.state(tick, &origin.state)?;
        sink.write_all(&std::mem::take(&mut writer.out))?;
        sink.flush()?;

        let ticks_in = |seconds: u32| match origin.pace {
            Pace::TicksPerSecond(rate) => rate.saturating_mul(seconds),
            Pace::Turns => 64,
        };
        let (recent_ticks, recent_bytes) = options.recent.unwrap_or((ticks_in(10), 32 << 20));
        let mut states = Packer::new("state");
        states.adopt(&origin.state);
        Ok(Self {
            sink: Some(sink),
            stopped: None,
            writer,
            states,
            repack,
            keyframe_ticks: options.keyframe_ticks.unwrap_or(ticks_in(60)),
            recent: Recent::new(recent_ticks, recent_bytes),
            peers: Peers::new(tick, hash),
            desyncs: Vec::new(),
            reported: BTreeMap::new(),
            unrepeatable_tick: None,
            tick,
            hash,
            is_over: false,
            predictions: Predictions::default(),
            stepping: None,
        })
    }

    /// Starts a step. With a tick it is a prediction, which discards any others from there on.
    pub(crate) fn begin(
        &mut self,
        tick: Option<u32>,
        commands: Result<Option<Packed>>,
    ) -> Result<()> {
        let (confirmed, played) = (self.tick, self.played_tick());
        let commands = match tick {
            Some(tick) if tick <= confirmed || tick - 1 > played => {
                self.stepping = None;
                return Err(Error::TickOutOfOrder { tick, confirmed, played });
            }
            None if self.stepping.is_some() => Err(Error::StepBegunTwice),
            None if confirmed == u32::MAX => {
                Err(Error::PastLimit { what: "the match", limit: "2^32 - 1 ticks" })
            }
            _ => commands,
        };
        self.predictions.roll_back_to(tick.map_or(0, |tick| tick - 1 - confirmed));
        let (commands, begun) = match commands {
            Ok(commands) => (commands, Ok(())),
            Err(error) => (None, Err(self.stop(error))),
        };
        self.stepping = Some(Stepping { commands, is_prediction: tick.is_some() });
        begun
    }

    /// Ends the step, and records its tick unless it is a prediction.
    pub(crate) fn end(
        &mut self,
        state: &mut dyn StateSource,
        result: StepResult,
    ) -> Result<StateHash> {
        let (Some(stepping), Some(tick)) =
            (self.stepping.take(), self.played_tick().checked_add(1))
        else {
            return Err(self.stop(Error::StepNotBegun));
        };
        // Only the value itself can name a field that leaves no trace in the bytes.
        let learnt = if self.is_keyframe(tick) { self.learn(state) } else { Ok(()) };
        let mut bytes = self.recent.buffer();
        learnt.and(state.encode(&mut bytes)).map_err(|error| self.stop(error))?;
        let hash = StateHash::of(&bytes);
        let previous = self.predictions.last().map_or(self.hash, |last| last.hash);
        let played = Try { previous, commands: stepping.commands, result, state: bytes, hash };
        if !stepping.is_prediction {
            return self.record(played).map(|()| hash);
        }
        let noted = self.note_if_unrepeatable(tick, &played);
        self.predictions.push(played);
        noted.map(|()| hash)
    }

    /// Makes sure that `state` could be stored without being read back.
    pub(crate) fn learn(&mut self, state: &mut dyn StateSource) -> Result<()> {
        state.learn(&mut self.states)
    }

    /// Records the predictions up to `tick`.
    pub(super) fn confirm(&mut self, tick: u32) -> Result<()> {
        let mut recorded = Ok(());
        while self.tick < tick
            && let Some(played) = self.predictions.confirm_next()
        {
            recorded = recorded.and(self.record(played));
        }
        recorded.and(self.save_reported(self.tick))
    }

    /// Saves the recent states as soon as `tick` is confirmed, once for each peer.
    pub(super) fn report_desync(&mut self, peer: &str, tick: u32) -> Result<()> {
        self.reported.entry(peer.to_owned()).or_insert(tick);
        self.save_reported(self.tick)
    }

    pub(super) fn save_mismatches(
        &mut self,
        news: impl IntoIterator<Item = Mismatch>,
    ) -> Result<()> {
        let mut saved = Ok(());
        for Mismatch { peer, since, relayed } in news {
            // Once a desync is known, whoever passes it on adds nothing but an earlier tick.
            let desync = (!relayed || self.desyncs.is_empty()).then_some(Desync {
                peer,
                earliest_tick: since,
                noticed_at: self.tick,
                relayed,
            });
            self.peers.announce(since);
            saved = saved.and(self.write(|recording| {
                desync.iter().try_for_each(|desync| recording.writer.desync(desync))?;
                recording.save_states_since(since)
            }));
            self.desyncs.extend(desync);
        }
        saved
    }

    pub(crate) fn finish(mut self, outcome: Option<&Outcome>) -> Result<Recorded<W>> {
        let closed = self.close(outcome, false);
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

    fn played_tick(&self) -> u32 {
        self.tick + self.predictions.count()
    }

    fn is_keyframe(&self, tick: u32) -> bool {
        tick.checked_rem(self.keyframe_ticks) == Some(0)
    }

    fn record(&mut self, played: Try) -> Result<()> {
        debug_assert_eq!(played.previous, self.hash, "ticks are recorded in order");
        let Try { commands, result, state, hash, .. } = played;
        (self.tick, self.hash, self.is_over) = (self.tick + 1, hash, result.is_over);
        self.recent.push(self.tick, state);
        let mismatches = self.peers.advance(hash);
        let written = self.write(|recording| {
            recording.writer.tick(commands.as_ref(), result.refusals, hash)?;
            if recording.is_keyframe(recording.tick) {
                recording.save_states_since(recording.tick)?;
            }
            Ok(())
        });
        written.and(self.save_mismatches(mismatches))
    }

    /// The first such tick is evidence enough, and a faulty game may have one every frame.
    fn note_if_unrepeatable(&mut self, tick: u32, second: &Try) -> Result<()> {
        let first = self.predictions.rolled_back().filter(|first| second.contradicts(first));
        let (Some(first), None) = (first, self.unrepeatable_tick) else { return Ok(()) };
        let first = first.state.clone();
        self.unrepeatable_tick = Some(tick);
        self.write(|recording| {
            let first = (recording.repack)(&mut recording.states, &first)?;
            let second = (recording.repack)(&mut recording.states, &second.state)?;
            recording.writer.unrepeatable(tick, &first, &second)
        })
    }

    fn save_reported(&mut self, through_tick: u32) -> Result<()> {
        let (due, waiting): (BTreeMap<_, _>, _) =
            std::mem::take(&mut self.reported).into_iter().partition(|it| it.1 <= through_tick);
        self.reported = waiting;
        let is_new = |peer: &String| !self.desyncs.iter().any(|it| it.peer == *peer && !it.relayed);
        let news =
            due.into_keys().filter(is_new).map(|peer| Mismatch { peer, since: 0, relayed: false });
        self.save_mismatches(news.collect::<Vec<Mismatch>>())
    }

    fn save_states_since(&mut self, tick: u32) -> Result<()> {
        for state in self.recent.unsaved_since(tick) {
            self.writer.state(state.tick, &(self.repack)(&mut self.states, &state.bytes)?)?;
            state.saved = true;
        }
        Ok(())
    }

    fn close(&mut self, outcome: Option<&Outcome>, panicked: bool) -> Result<()> {
        let (saved, confirmed_tick) = (self.save_reported(u32::MAX), self.tick);
        if let Some(Stepping { commands, .. }) = self.stepping.take() {
            // A panic can only be reproduced with the predictions that led to it.
            return saved.and(self.confirm(u32::MAX)).and(self.write(|recording| {
                recording.writer.unfinished(commands.as_ref(), confirmed_tick)
            }));
        }
        let lacks_the_end =
            self.predictions.last().is_some_and(|last| last.result.is_over && !self.is_over);
        saved.and(self.write(|recording| {
            recording.writer.close_ticks()?;
            // The game died outside its step, so the match did not end here.
            if panicked {
                return Ok(());
            }
            recording.save_states_since(recording.tick)?;
            if let unconfirmed @ 1.. = recording.predictions.count() {
                recording.writer.unconfirmed(unconfirmed)?;
            }
            if lacks_the_end { Ok(()) } else { recording.writer.end(outcome) }
        }))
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
    pub(crate) fn stop(&mut self, error: Error) -> Error {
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

impl<W: Write + AsRef<[u8]>> Recording<W> {
    pub(super) fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut writer = self.writer.clone();
        if self.stopped.is_none() {
            writer.end(None)?;
        }
        let written: &[u8] = self.sink.as_ref().map_or(&[], AsRef::as_ref);
        Ok([written, &writer.out].concat())
    }
}

impl<W: Write> Drop for Recording<W> {
    fn drop(&mut self) {
        if self.sink.is_some() {
            // Nobody is left to tell. `finish` is the way to see this error.
            let _ = self.close(None, std::thread::panicking());
        }
    }
}
