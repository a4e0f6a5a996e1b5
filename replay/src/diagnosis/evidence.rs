//! What a tool knows of a difference, and what the experiments add.

use super::condition::Condition;
use super::digests::Digested;
use super::known::KnownDifference;
use super::script::Script;
use crate::diff::Mask;
use crate::encoding::{Packed, StateHash};
use crate::error::Result;
use crate::file::Replay;
use crate::panics::Panic;
use crate::simulation::{AnyGame, LastChange};

/// What a run made of a tick.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Seen {
    /// The hash that runs are compared by: masked, if there is a mask.
    State(StateHash),
    Panic(Panic),
}

/// What a game was doing when it panicked, if that was not a step of the match.
#[derive(Clone)]
pub(crate) enum Aside {
    /// Running its observers or its invariants.
    Looking,
    /// Playing these commands, which the tick does not have.
    Guessing(Option<Packed>),
}

/// One tick of one run, in as much detail as was caught.
#[derive(Clone)]
pub(crate) struct Probe {
    pub(crate) tick: u32,
    pub(crate) seen: Seen,
    /// The state that the step started from, and the state after each of its stages.
    pub(crate) before: Option<Packed>,
    pub(crate) stages: Vec<(String, Packed)>,
    pub(crate) state: Option<Packed>,
    pub(crate) aside: Option<Aside>,
    pub(crate) changes: Vec<LastChange>,
}

impl Probe {
    pub(crate) fn of(tick: u32, seen: Seen) -> Self {
        let (stages, changes) = (Vec::new(), Vec::new());
        Self { tick, seen, before: None, stages, state: None, aside: None, changes }
    }

    /// The tick as an earlier run, or the recording, had it.
    pub(crate) fn expected(script: &Script, tick: u32) -> Result<Self> {
        let recorded = script.replay.hash_at(tick)?;
        Ok(Self::of(tick, Seen::State(script.expected(tick, Some(recorded)).unwrap_or(recorded))))
    }
}

/// Where one of two results came from.
#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    Recording(&'a Script),
    /// A plain run of this script.
    Run(&'a dyn AnyGame, &'a Script),
}

pub(crate) struct Side<'a> {
    pub(crate) name: &'static str,
    pub(crate) source: Source<'a>,
    pub(crate) probe: Probe,
}

impl<'a> Side<'a> {
    pub(crate) fn recording(name: &'static str, script: &'a Script, tick: u32) -> Result<Self> {
        let (state, recorded) = (script.replay.stored_state(tick)?, script.replay.hash_at(tick)?);
        let hash = state.as_ref().map_or(Ok(recorded), |state| script.hash_of(state))?;
        Ok(Self::noted(name, script, Probe { state, ..Probe::of(tick, Seen::State(hash)) }))
    }

    /// A result that the recorder noted.
    pub(crate) fn noted(name: &'static str, script: &'a Script, probe: Probe) -> Self {
        Self { name, source: Source::Recording(script), probe }
    }

    pub(crate) fn run(
        name: &'static str,
        game: &'a dyn AnyGame,
        script: &'a Script,
        probe: Probe,
    ) -> Self {
        Self { name, source: Source::Run(game, script), probe }
    }

    pub(super) fn script(&self) -> &'a Script {
        let (Source::Recording(script) | Source::Run(_, script)) = self.source;
        script
    }
}

/// Both sides' states of one tick at which they differ.
pub(crate) struct Witness {
    pub(crate) tick: u32,
    pub(crate) states: [Packed; 2],
    pub(crate) names: [&'static str; 2],
}

/// Two results for one tick.
pub(crate) struct Divergence<'a> {
    pub(crate) sides: [Side<'a>; 2],
    /// Whether the sides are runs of two builds.
    pub(crate) is_two_builds: bool,
    /// A difference in what the sides were given, which may be the cause.
    pub(crate) known: Option<KnownDifference>,
    /// A condition under which the side that is a run was seen to give this instead.
    pub(crate) suspect: Option<(Condition, Probe)>,
    /// The other peer's file, where only one of two is a side.
    pub(crate) peer: Option<&'a Replay>,
    /// The earliest states that show the difference, and the tick from which it is gone.
    pub(crate) witness: Option<Witness>,
    pub(crate) healed_at: Option<u32>,
    /// The fields that differ at the first tick with digests.
    pub(crate) digested: Option<Digested>,
}

impl<'a> Divergence<'a> {
    pub(crate) fn new(sides: [Side<'a>; 2]) -> Self {
        Self {
            sides,
            is_two_builds: false,
            known: None,
            suspect: None,
            peer: None,
            witness: None,
            healed_at: None,
            digested: None,
        }
    }

    pub(super) fn tick(&self) -> u32 {
        self.sides[0].probe.tick
    }

    pub(super) fn mask(&self) -> Option<&'a Mask> {
        self.sides[0].script().mask.as_ref()
    }

    pub(super) fn recordings(&self) -> impl Iterator<Item = &'a Replay> {
        self.sides.iter().filter_map(|side| match side.source {
            Source::Recording(script) => Some(&script.replay),
            Source::Run(..) => None,
        })
    }
}

/// An experiment in which one side's build did not play as it plays plainly.
pub(crate) struct Trial {
    pub(super) side: usize,
    pub(super) condition: Condition,
    /// A plain run, and a run under the condition.
    pub(super) probes: [Probe; 2],
    /// Whether this accounts for the divergence, rather than being one more fault.
    pub(super) explains: bool,
}

/// A divergence whose runs have been examined.
pub(crate) struct Evidence<'a> {
    pub(crate) divergence: Divergence<'a>,
    pub(super) trials: Vec<Trial>,
}

impl Evidence<'_> {
    /// Whether an experiment showed the cause.
    pub(crate) fn is_explained(&self) -> bool {
        self.trials.iter().any(|trial| trial.explains)
    }
}
