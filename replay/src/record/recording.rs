//! The state machine of every recorder: commands before each step, the state after it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;

use serde::Serialize;

use super::RecordOptions;
use super::output::{Output, SharedJournal};
use super::peers::{Mismatch, Peers};
use super::predictions::{Predictions, Try};
use super::recent::Recent;
use crate::encoding::{Kept, Packed, StateHash};
use crate::error::{Error, Result};
use crate::file::{Build, Desync, Discarded, Header, MatchHash, Writer};
use crate::game::{Asset, Outcome, Pace};

/// What a match is, and what it starts from.
#[derive(Clone, Debug)]
pub struct Origin<'a> {
    /// The game's name.
    pub game: &'a str,
    /// As [`Game::RULES_VERSION`](crate::Game::RULES_VERSION).
    pub rules_version: u32,
    /// How its ticks relate to the clock.
    pub pace: Pace,
    /// What it loaded from outside its setup.
    pub assets: Vec<Asset>,
    /// What it was made from.
    pub setup: Packed,
    /// Its state now.
    pub state: Packed,
}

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

/// The recorder of a game that is no [`Game`](crate::Game), such as one in an engine or another
/// language. [`RecordOptions::start_any`] and [`RecordOptions::create_any`] make one.
pub struct AnyRecorder<W: Write> {
    pub(super) output: Output<W>,
    /// Whether another thread runs the steps, and so is the one to tell the journal of them.
    pub(super) is_behind: bool,
    /// Why nothing more is written.
    pub(super) stopped: Option<String>,
    pub(super) writer: Writer,
    keyframe_ticks: u32,
    keeps_rollbacks: bool,
    pub(super) recent: Recent,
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
    has_predicted: bool,
    stepping: Option<Stepping>,
}

/// The step under way.
#[derive(Default)]
struct Stepping {
    commands: Option<Packed>,
    is_prediction: bool,
}

impl<W: Write> AnyRecorder<W> {
    pub(crate) fn start(options: RecordOptions, sink: W, origin: Origin<'_>) -> Result<Self> {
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
        let (state, mut output) = (Kept::from(origin.state), Output::new(sink));
        writer.state(tick, &state)?;
        output.drain(&mut writer)?;

        let ticks_in = |seconds: u32| match origin.pace {
            Pace::TicksPerSecond(rate) => rate.saturating_mul(seconds),
            Pace::Turns => 64,
        };
        let (recent_ticks, recent_bytes) = options.recent.unwrap_or((ticks_in(10), 32 << 20));
        Ok(Self {
            output,
            is_behind: false,
            stopped: None,
            writer,
            keyframe_ticks: options.keyframe_ticks.unwrap_or(ticks_in(60)),
            keeps_rollbacks: !options.drops_rollbacks,
            recent: Recent::new(tick, recent_ticks, recent_bytes),
            peers: Peers::new(tick, hash),
            desyncs: Vec::new(),
            reported: BTreeMap::new(),
            unrepeatable_tick: None,
            tick,
            hash,
            is_over: false,
            predictions: Predictions::default(),
            has_predicted: false,
            stepping: None,
        })
    }

    /// Keeps a journal, if `file_of` gives a plain file that the sink has written to. Call it first.
    pub(crate) fn keep_journal(&mut self, file_of: impl FnOnce(&W) -> Option<&File>) -> Result<()> {
        self.output.keep_journal(file_of, self.tick).map_err(|error| self.stop(error))
    }

    pub(super) fn journal(&self) -> Option<SharedJournal> {
        self.output.journal.clone()
    }

    /// Starts a step. With a tick it is a prediction, which discards any others from there on.
    #[inline]
    pub(crate) fn begin(
        &mut self,
        tick: Option<u32>,
        commands: Result<Option<Packed>>,
    ) -> Result<()> {
        let is_simple = tick.is_none() && !self.has_predicted && self.output.journal.is_none();
        match (commands, &mut self.stepping) {
            (Ok(commands), stepping @ None) if is_simple && self.tick < u32::MAX => {
                *stepping = Some(Stepping { commands, is_prediction: false });
                Ok(())
            }
            (commands, _) => self.begin_any(tick, commands),
        }
    }

    fn begin_any(&mut self, tick: Option<u32>, commands: Result<Option<Packed>>) -> Result<()> {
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
        self.has_predicted |= tick.is_some();
        let commands = match self.output.journal.as_ref().filter(|_| !self.is_behind) {
            Some(journal) => journal.begin(tick, commands),
            None => commands,
        };
        let (commands, begun) = match commands {
            Ok(commands) => (commands, Ok(())),
            Err(error) => (None, Err(self.stop(error))),
        };
        self.stepping = Some(Stepping { commands, is_prediction: tick.is_some() });
        begun
    }

    /// Ends the step, and records its tick unless it is a prediction.
    pub(super) fn end<T: Serialize>(&mut self, state: &T, result: StepResult) -> Result<StateHash> {
        self.end_with(result, |recording, _| {
            recording.recent.hash(state).map(|(hash, kept)| (hash, Some(kept)))
        })
    }

    /// The same for a game whose type is unknown. `look` gives the hash, and the state if asked to.
    #[cfg(feature = "harness")]
    pub(crate) fn end_untyped(
        &mut self,
        result: StepResult,
        look: impl FnOnce(bool) -> Result<(StateHash, Option<Packed>)>,
    ) -> Result<StateHash> {
        self.end_with(result, |recording, tick| {
            let (hash, state) =
                look(recording.is_keyframe(tick) || recording.writer.has_digests(tick))?;
            Ok((hash, state.map(Kept::from)))
        })
    }

    /// Takes the last tick's state after all, for the end of the file.
    #[cfg(feature = "harness")]
    pub(crate) fn keep_last(&mut self, state: Packed) {
        self.recent.push(self.tick, state.into());
    }

    pub(super) fn end_with(
        &mut self,
        result: StepResult,
        look: impl FnOnce(&mut Self, u32) -> Result<(StateHash, Option<Kept>)>,
    ) -> Result<StateHash> {
        let mut ended =
            if self.stepping.is_some() { Ok(()) } else { Err(self.stop(Error::StepNotBegun)) };
        // Checksums go on after an error, so long as it is clear which tick this is.
        let tick =
            self.played_tick().checked_add(1).filter(|_| ended.is_ok() || !self.has_predicted);
        let Some(tick) = tick else { return Err(self.stop(Error::StepNotBegun)) };
        // The step is under way until this returns, so that a panic here ends the file as one.
        let (hash, state) = match look(self, tick) {
            Ok(looked) => looked,
            #[cfg(feature = "harness")]
            Err(error @ Error::Panicked { .. }) => return Err(error),
            Err(error) => {
                let stand_in = StateHash::of(error.to_string().as_bytes());
                ended = ended.and(Err(self.stop(error)));
                (stand_in, None)
            }
        };
        let Stepping { commands, is_prediction } = self.stepping.take().unwrap_or_default();
        if !self.has_predicted {
            let recorded = self.record(&[], commands.as_ref(), result, state, hash);
            return ended.and(recorded).map(|()| hash);
        }
        let previous = self.predictions.last().map_or(self.hash, |last| last.hash);
        let detour = Some(self.predictions.take_detour())
            .filter(|_| self.keeps_rollbacks)
            .unwrap_or_default();
        let played = Try { tick, detour, previous, commands, result, state, hash };
        let recorded =
            if is_prediction { self.predict(tick, played) } else { self.record_try(played) };
        ended.and(recorded).map(|()| hash)
    }

    fn predict(&mut self, tick: u32, played: Try) -> Result<()> {
        let noted = self.note_if_unrepeatable(tick, &played);
        self.recent.recycle(self.predictions.push(played).and_then(|old| old.state));
        let journal = self.output.journal.as_ref().filter(|_| !self.is_behind);
        noted.and(journal.map_or(Ok(()), SharedJournal::returned).map_err(|error| self.stop(error)))
    }

    /// Records the predictions up to `tick`, as far as they have been played.
    pub fn confirm(&mut self, tick: u32) -> Result<()> {
        let mut recorded = Ok(());
        while self.tick < tick
            && let Some(played) = self.predictions.confirm_next()
        {
            recorded = recorded.and(self.record_try(played));
        }
        recorded.and(self.save_reported(self.tick))
    }

    /// Saves the recent states as soon as `tick` is confirmed, once for each peer.
    pub fn report_desync(&mut self, peer: &str, tick: u32) -> Result<()> {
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

    /// Ends the file as a panic that unwinds through the recorder would.
    #[cfg(feature = "harness")]
    pub(crate) fn abandon(mut self) -> Result<()> {
        let closed = self.close(None, true);
        self.output.sink = None;
        closed
    }

    fn played_tick(&self) -> u32 {
        self.tick + self.predictions.count()
    }

    fn is_keyframe(&self, tick: u32) -> bool {
        tick.checked_rem(self.keyframe_ticks) == Some(0)
    }

    fn record_try(&mut self, played: Try) -> Result<()> {
        debug_assert_eq!(played.previous, self.hash, "ticks are recorded in order");
        let Try { detour, commands, result, state, hash, .. } = played;
        self.record(&detour, commands.as_ref(), result, state, hash)
    }

    fn record(
        &mut self,
        detour: &[Discarded],
        commands: Option<&Packed>,
        result: StepResult,
        state: Option<Kept>,
        hash: StateHash,
    ) -> Result<()> {
        (self.tick, self.hash, self.is_over) = (self.tick + 1, hash, result.is_over);
        if let Some(state) = state {
            self.recent.push(self.tick, state);
        }
        let mismatches = self.peers.advance(hash);
        let written = self.write(|recording| {
            if !detour.is_empty() {
                recording.writer.detour(detour)?;
            }
            recording.writer.tick(commands, result.refusals, hash)?;
            let Self { tick, writer, output, recent, .. } = recording;
            if let Some(journal) = &output.journal {
                journal.with(|it| it.hashed(*tick, commands, hash, result.refusals))?;
            }
            if let Some(state) = recent.last().filter(|_| writer.has_digests(*tick)) {
                writer.digests(state)?;
            }
            if recording.is_keyframe(recording.tick) {
                recording.save_states_since(recording.tick)?;
            }
            Ok(())
        });
        if mismatches.is_empty() { written } else { written.and(self.save_mismatches(mismatches)) }
    }

    /// The first such tick is evidence enough, and a faulty game may have one every frame.
    fn note_if_unrepeatable(&mut self, tick: u32, second: &Try) -> Result<()> {
        let first = self.predictions.rolled_back().filter(|first| second.contradicts(first));
        let (Some(first), None) = (first, self.unrepeatable_tick) else { return Ok(()) };
        let states = first.state.clone().zip(second.state.as_ref());
        self.unrepeatable_tick = Some(tick);
        self.write(|recording| {
            states.map_or(Ok(()), |(first, second)| {
                recording.writer.unrepeatable(tick, &first, second)
            })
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
            self.writer.state(state.tick, &state.state)?;
            state.saved = true;
        }
        Ok(())
    }

    pub(super) fn close(&mut self, outcome: Option<&Outcome>, panicked: bool) -> Result<()> {
        let (saved, confirmed_tick) = (self.save_reported(u32::MAX), self.tick);
        if let Some(Stepping { commands, .. }) = self.stepping.take() {
            // A panic can only be reproduced with the predictions that led to it.
            return saved.and(self.confirm(u32::MAX)).and(self.end_journal()).and(self.write(
                |recording| recording.writer.unfinished(commands.as_ref(), confirmed_tick),
            ));
        }
        let lacks_the_end =
            self.predictions.last().is_some_and(|last| last.result.is_over && !self.is_over);
        saved.and(self.end_journal()).and(self.write(|recording| {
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

    fn end_journal(&mut self) -> Result<()> {
        self.write(|recording| recording.writer.close_ticks())?;
        self.write(|recording| recording.output.end_journal())
    }

    /// Lets `add` give the writer more, and passes the whole blocks on to the sink.
    #[inline]
    fn write(&mut self, add: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if self.stopped.is_some() {
            return Ok(());
        }
        add(self).map_err(|error| self.stop(error))?;
        if self.writer.out.is_empty() && self.output.journal.is_none() {
            return Ok(());
        }
        self.output
            .drain(&mut self.writer)
            .inspect_err(|error| self.stopped = Some(error.to_string()))
    }

    /// Keeps the ticks so far and writes no more, as a file with a gap would replay as a desync.
    /// It gives `error` back.
    pub fn stop(&mut self, error: Error) -> Error {
        if self.stopped.is_none() {
            self.stopped = Some(error.to_string());
            // `error` is the cause to report, whatever else fails now.
            let _ = self.writer.close_ticks();
            let _ = self.output.drain(&mut self.writer).and_then(|()| self.output.end_journal());
        }
        error
    }
}

impl<W: Write + AsRef<[u8]>> AnyRecorder<W> {
    pub(super) fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut writer = self.writer.clone();
        if self.stopped.is_none() {
            writer.end(None)?;
        }
        let written: &[u8] = self.output.sink.as_ref().map_or(&[], AsRef::as_ref);
        Ok([written, &writer.out].concat())
    }
}

impl<W: Write> Drop for AnyRecorder<W> {
    fn drop(&mut self) {
        if self.output.sink.is_some() {
            // Nobody is left to tell. `finish` is the way to see this error.
            let _ = self.close(None, std::thread::panicking());
        }
    }
}
