//! A game with its types erased, so that one program can serve several, and the tools are
//! compiled once rather than once a game.

use std::borrow::Borrow;
use std::io::Write;
use std::ops::ControlFlow;

use super::{Kit, Played, RecordJob, Rerecorded};
use crate::desync::{FirstPass, Local, Manner, Side, first_pass};
use crate::fuzz::{Fuzzed, Shrunk};
use crate::scenario::{Source, Terms, Variation};
use crate::view::{Playback, playback};
use crate::{Error, Game, Invariant, Pace, Packed, Player, Replay, Result};

/// Any game's [`Kit`]. Functions that can work without a game take an `Option<&dyn AnyGame>`.
#[expect(private_bounds, reason = "sealed: what a game can do is the crate's own business")]
pub trait AnyGame: Tools + Send + Sync {}

impl<G: Game> AnyGame for Kit<G> {}

/// Is given a tick and one of its events as JSON.
pub(crate) type EventSink<'a> = &'a mut dyn FnMut(u32, &str) -> ControlFlow<()>;

#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "much is for the command line"))]
pub(crate) trait Tools {
    fn name(&self) -> &'static str;
    fn rules_version(&self) -> u32;
    fn pace(&self) -> Pace;
    fn invariants(&self) -> &'static [Invariant];
    fn has_observers(&self) -> bool;
    fn draws(&self) -> bool;
    fn require_generator(&self) -> Result<()>;

    /// This build, as one side of a comparison.
    fn side(&self, manner: Manner) -> Box<dyn Side + '_>;
    fn first_pass(&self, replay: &Replay, invariants: bool, two_cores: bool) -> Result<FirstPass>;
    /// The replay with today's statistics in its setup.
    fn with_current_content(&self, replay: &Replay) -> Result<Replay>;
    fn state_at(&self, replay: &Replay, tick: u32) -> Result<Packed>;
    fn events(&self, replay: &Replay, each: EventSink<'_>) -> Result<()>;
    fn playback(&self, replay: &Replay, tick: u32) -> Result<Box<dyn Playback + '_>>;

    fn record(&self, job: RecordJob<'_>, sink: &mut dyn Write) -> Result<Played>;
    fn rerecord(&self, replay: &Replay, sink: &mut dyn Write) -> Result<Rerecorded>;
    fn terms(&self, source: &Source) -> Result<Terms>;
    fn play(&self, source: &Source, variation: Variation) -> Result<Played>;

    fn fuzz_case(&self, bytes: &[u8], desyncs: bool) -> Result<Fuzzed>;
    fn shrink_case(&self, bytes: &[u8], desyncs: bool) -> Result<Option<Shrunk>>;
    fn shrink_replay(&self, replay: &Replay) -> Result<Option<Shrunk>>;
}

impl<G: Game> Tools for Kit<G> {
    fn name(&self) -> &'static str {
        G::NAME
    }

    fn rules_version(&self) -> u32 {
        G::RULES_VERSION
    }

    fn pace(&self) -> Pace {
        G::PACE
    }

    fn invariants(&self) -> &'static [Invariant] {
        self.invariants
    }

    fn has_observers(&self) -> bool {
        !self.observers.is_empty() || self.checks.is_some()
    }

    fn draws(&self) -> bool {
        self.drawing.is_some()
    }

    fn require_generator(&self) -> Result<()> {
        self.generator_hooks().map(drop)
    }

    fn side(&self, manner: Manner) -> Box<dyn Side + '_> {
        Box::new(Local::new(self, manner))
    }

    fn first_pass(&self, replay: &Replay, invariants: bool, two_cores: bool) -> Result<FirstPass> {
        first_pass(self, replay, invariants, two_cores)
    }

    fn with_current_content(&self, replay: &Replay) -> Result<Replay> {
        let mut setup: G::Setup = replay.setup().read()?;
        (self.scenario_hooks()?.use_current_content)(&mut setup);
        Ok(replay.with_setup(Packed::new("setup", &setup)?))
    }

    fn state_at(&self, replay: &Replay, tick: u32) -> Result<Packed> {
        let mut player = Player::<G>::new(replay)?;
        player.seek(tick)?;
        Packed::new::<G::State>("state", player.game().state().borrow())
    }

    fn events(&self, replay: &Replay, each: EventSink<'_>) -> Result<()> {
        let mut player = Player::<G>::new(replay)?;
        for tick in (replay.start_tick()..replay.last_tick()).map(|before| before + 1) {
            for event in player.step()?.unwrap_or_default() {
                let json = serde_json::to_string(event).map_err(|error| {
                    Error::Invalid(format!("an event has no JSON form: {error}"))
                })?;
                if each(tick, &json).is_break() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    fn playback(&self, replay: &Replay, tick: u32) -> Result<Box<dyn Playback + '_>> {
        playback(self.drawing.as_ref(), replay, tick)
    }

    fn record(&self, job: RecordJob<'_>, sink: &mut dyn Write) -> Result<Played> {
        self.record_scenario(job, sink)
    }

    fn rerecord(&self, replay: &Replay, sink: &mut dyn Write) -> Result<Rerecorded> {
        super::recording::rerecord::<G>(replay, sink)
    }

    fn terms(&self, source: &Source) -> Result<Terms> {
        let scenario = self.load(source, Variation::default())?;
        Ok(Terms { seed: scenario.seed, sides: scenario.sides, expect: scenario.expect })
    }

    fn play(&self, source: &Source, variation: Variation) -> Result<Played> {
        self.play_scenario(source, variation)
    }

    fn fuzz_case(&self, bytes: &[u8], desyncs: bool) -> Result<Fuzzed> {
        self.try_bytes(bytes, desyncs).map(|(fuzzed, _)| fuzzed)
    }

    fn shrink_case(&self, bytes: &[u8], desyncs: bool) -> Result<Option<Shrunk>> {
        self.shrink_bytes(bytes, desyncs)
    }

    fn shrink_replay(&self, replay: &Replay) -> Result<Option<Shrunk>> {
        self.shrink(replay)
    }
}
