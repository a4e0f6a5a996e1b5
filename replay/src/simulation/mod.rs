//! The one interface through which every tool plays a game.
//!
//! [`Kit`] implements it for a Rust [`Game`](crate::Game), and [`Worker`] for a game in another
//! process. Implement [`AnyGame`] and [`Match`] to give the tools a game that lives in an engine or
//! in another language. Values cross the interface as [`Packed`] bytes with their shape.

mod advice;
mod features;
mod fuzzable;
mod kit;
pub(crate) mod outline;
pub(crate) mod pulse;
mod run;
mod stdout;
mod worker;

pub use self::advice::Advice;
pub use self::features::{AnyCase, AnyGenerator, AnyPlan, AnyScenario, AnyScenarios, case_bytes};
pub(crate) use self::features::{lacks, require_generator, require_invariants, require_scenarios};
pub use self::fuzzable::{Choices, FuzzedGame, FuzzedMatch, Goal};
pub use self::kit::{Kit, complete_outline, outline_typed, read_outline};
pub use self::outline::{Form, Node, intern, outline_stored};
pub(crate) use self::run::{Run, guard};
#[cfg(feature = "cli")]
pub(crate) use self::stdout::take_stdout;
#[cfg(feature = "cli")]
pub(crate) use self::worker::{OneMatchAProcess, Process, shell};
pub use self::worker::{Worker, WorkerGame, serve};
use std::ops::RangeInclusive;

use crate::diff::Mask;
use crate::encoding::{FieldPath, HashScheme, Packed, Packer, StateHash, StateHasher};
pub use crate::encoding::{Located, Number, locate};
use crate::error::Result;
use crate::game::{Asset, Canvas, Findings, Invariant, Log, Outcome, Pace, Topic};

/// A game whose matches can be played, whatever its types. The provided methods are those of a
/// game with no optional features.
///
/// The tools catch a panic in any method of this module's traits.
pub trait AnyGame: Send + Sync {
    /// Names the game in replay files and scenarios.
    fn name(&self) -> &str;

    /// Rises when the same setup and commands start to give other states.
    fn rules_version(&self) -> u32;

    /// How its ticks relate to the clock.
    fn pace(&self) -> Pace;

    /// Starts a match.
    ///
    /// # Errors
    ///
    /// [`Error::Unreadable`](crate::Error::Unreadable) or [`Error::Refused`](crate::Error::Refused)
    /// for a setup or a state that the game does not take, and
    /// [`Error::Unsupported`](crate::Error::Unsupported) if it cannot start from a state at all.
    fn start(&self, start: Start<'_>) -> Result<Box<dyn Match + '_>>;

    /// Reads a stored value as the game's type of today, and packs it again.
    ///
    /// # Errors
    ///
    /// [`Error::Unreadable`](crate::Error::Unreadable) if it does not fit that type.
    fn rewrite(&self, kind: Stored, value: &Packed, packer: &mut Packer) -> Result<Packed> {
        let _ = kind;
        packer.repack(value)
    }

    /// Whether [`Match::hash`] can be asked for this scheme.
    fn knows_hash(&self, scheme: HashScheme) -> bool {
        let _ = scheme;
        true
    }

    /// The invariants that [`Match::check`] judges, if the game has any.
    fn invariants(&self) -> Option<&[Invariant]> {
        None
    }

    /// Whether [`Match::observe`] does anything.
    fn has_observers(&self) -> bool {
        false
    }

    /// Whether [`Match::draw`] does anything.
    fn draws(&self) -> bool {
        false
    }

    /// What reads its scenario files.
    fn scenarios(&self) -> Option<&dyn AnyScenarios> {
        None
    }

    /// What lets the fuzzer change commands and make new ones.
    fn for_fuzzer(&self) -> Option<&dyn FuzzedGame> {
        None
    }

    /// What makes up matches for the fuzzer.
    fn generator(&self) -> Option<&dyn AnyGenerator> {
        None
    }

    /// The other orders in which its engine may run a step, for [`Match::reorder`]. Each completes
    /// "played …", as "with `damage` before `heal`" does.
    fn orders(&self) -> &[String] {
        &[]
    }

    /// What a report says here, in the terms of the game's language or engine.
    fn advice(&self, advice: Advice) -> &str {
        advice.for_rust()
    }
}

/// What a match starts from.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Start<'a> {
    /// The match's setup.
    pub setup: &'a Packed,
    /// The tick that it starts at, which is 0 unless there is a `state`.
    pub tick: u32,
    /// A saved state to continue from.
    pub state: Option<&'a Packed>,
    /// The mask that [`Match::masked_hash`] will be given, if it will be called.
    pub mask: Option<&'a Mask>,
    /// The scheme in which [`Match::hash`] must be able to answer.
    pub scheme: HashScheme,
}

impl<'a> Start<'a> {
    /// Tick 0 of the match that `setup` makes.
    pub fn new(setup: &'a Packed) -> Self {
        Self::at(setup, 0, None)
    }

    /// The same match at `tick`, continued from `state` if there is one.
    pub fn at(setup: &'a Packed, tick: u32, state: Option<&'a Packed>) -> Self {
        Self { setup, tick, state, mask: None, scheme: HashScheme::CURRENT }
    }
}

/// Which of a game's types a stored value has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stored {
    /// What a match starts from.
    Setup,
    /// A list of commands.
    Commands,
    /// A state.
    State,
}

/// Is given the name of each stage as it ends, and the state at that point.
pub type StageWatcher<'a> = &'a mut dyn FnMut(&str, Packed);

/// A match under way. Only [`Match::step`] and [`Match::state`] are required.
pub trait Match {
    /// Plays one tick, and says how many of its commands were refused if the game counts that.
    ///
    /// # Errors
    ///
    /// [`Error::Unreadable`](crate::Error::Unreadable) for commands that do not fit the game.
    fn step(
        &mut self,
        commands: Option<&Packed>,
        stages: Option<StageWatcher<'_>>,
    ) -> Result<Option<u32>>;

    /// The present state. One [`Packer`] for the whole match saves learning its shape each time.
    fn state(&mut self) -> Result<Packed>;

    /// The hash of [`Match::state`]. A [`StateHasher`] gives the same, several times faster.
    ///
    /// # Errors
    ///
    /// [`Error::Unsupported`](crate::Error::Unsupported), if the scheme is not that of its [`Start`].
    fn hash(&mut self, scheme: HashScheme) -> Result<StateHash> {
        Ok(self.state()?.hash_as(scheme))
    }

    /// Says that only these paths will be read of the states and stages from here on, so that the
    /// match may leave other fields out. Hashes stay those of the whole state.
    fn narrow(&mut self, paths: &[FieldPath]) {
        let _ = paths;
    }

    /// Where the field at `path` is in memory, for `blame` to watch. `None` if that is not known.
    ///
    /// # Errors
    ///
    /// [`Error::CannotBlame`](crate::Error::CannotBlame) if the state is a copy.
    fn locate(&mut self, path: &FieldPath) -> Result<Option<Located>> {
        let _ = path;
        Ok(None)
    }

    /// The hash of what `mask` leaves of the state.
    fn masked_hash(&mut self, mask: &Mask) -> Result<StateHash> {
        Ok(mask.hash(self.state()?.value()?))
    }

    /// A copy of the state to rewind to, or for another thread to hash, if that is cheap to make.
    fn copy_state(&mut self) -> Option<Box<dyn StateCopy>> {
        None
    }

    /// Makes the next step run in the order at this index of [`AnyGame::orders`].
    fn reorder(&mut self, order: usize) {
        let _ = order;
    }

    /// What the engine knows of who changed the state, up to the end of the last step, the oldest
    /// first. It is asked only after a step that had a watcher.
    fn last_changes(&mut self) -> Vec<LastChange> {
        Vec::new()
    }

    /// What [`Match::rewind`] is to go back to. It may be the game's own
    /// snapshot, or a name for one that the match keeps.
    fn save(&mut self) -> Result<Packed> {
        self.state()
    }

    /// Replaces the game with a new one, made from a state of this match.
    /// Returns `false` if the game cannot do that.
    fn restore(&mut self, state: &Packed) -> Result<bool> {
        let _ = state;
        Ok(false)
    }

    /// Goes back to what it has saved as the game's own rollback does, and says how that was done.
    fn rewind(&mut self, state: &Packed) -> Result<Rewind> {
        Ok(if self.restore(state)? { Rewind::ByRestoring } else { Rewind::Unsupported })
    }

    /// Like [`Match::rewind`], to a state that [`Match::copy_state`] gave.
    fn rewind_to_copy(&mut self, state: Box<dyn StateCopy>) -> Result<Rewind> {
        self.rewind(&state.pack()?)
    }

    /// What the match loaded from outside its setup.
    fn assets(&mut self) -> Vec<Asset> {
        Vec::new()
    }

    /// Whether the match is decided.
    fn is_over(&mut self) -> bool {
        false
    }

    /// Whether the game ever reports an [`outcome`](Match::outcome).
    fn reports_outcome(&mut self) -> Result<bool> {
        Ok(false)
    }

    /// The result so far.
    fn outcome(&mut self) -> Result<Option<Outcome>> {
        Ok(None)
    }

    /// The events of the last step, each as JSON.
    fn events(&mut self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Lets the invariants watch the steps from here on.
    fn start_checking(&mut self) {}

    /// Has the invariants judge the last step, which made `tick`.
    fn check(&mut self, tick: u32, findings: &mut Findings) {
        let _ = (tick, findings);
    }

    /// Runs the code that only looks at the game, such as drawing.
    fn observe(&mut self) {}

    /// Draws the present state.
    fn draw(&mut self, canvas: &mut Canvas) {
        let _ = canvas;
    }

    /// Draws the events of the last step.
    fn draw_events(&mut self, canvas: &mut Canvas) {
        let _ = canvas;
    }

    /// Says what happened in the last step. By default that is its [`events`](Match::events) as
    /// they are. Lines about commands, if there are any, come first and one to each command.
    fn narrate(&mut self, log: &mut Log) -> Result<()> {
        for event in self.events()? {
            log.say(Topic::Other, event);
        }
        Ok(())
    }

    /// For a match that an [`AnyPlan`] started: asks its bots and orders for the commands of
    /// `ticks`, which is one tick unless the fuzzer hurries them. The next step is given them all.
    /// Use one [`Packer`] for the whole match.
    fn drive(&mut self, ticks: RangeInclusive<u32>) -> Result<Option<Packed>> {
        let _ = ticks;
        Ok(None)
    }

    /// What the fuzzer learns from, beyond states and invariants.
    fn for_fuzzer(&mut self) -> Option<&mut dyn FuzzedMatch> {
        None
    }

    /// How many ticks the match would like to be [told of](Match::expect) now.
    fn lookahead(&self) -> usize {
        0
    }

    /// Tells a distant game the commands of the next steps, so that it can play them in one go.
    /// Until they have all been stepped, only hashes will be asked of it.
    fn expect(&mut self, ticks: &[Option<&Packed>]) -> Result<()> {
        let _ = ticks;
        Ok(())
    }
}

/// A stage that changed a part of the state, as an engine's change detection saw it.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct LastChange {
    /// The part, such as a component.
    #[serde(serialize_with = "as_text")]
    pub path: FieldPath,
    /// The stage.
    pub stage: String,
    /// The file, line and column at which that stage last took the part to change it.
    pub location: Option<String>,
    /// Whether that was before the step began, in a tick that may have been rolled back.
    pub is_earlier: bool,
    /// Whether the stage removed the part.
    pub is_removal: bool,
}

fn as_text<S: serde::Serializer>(path: &FieldPath, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(path)
}

/// How [`Match::rewind`] went back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rewind {
    /// By the game's own code for rollbacks.
    Own,
    /// By making a new game from the state, so that nothing of the old one was kept.
    ByRestoring,
    /// Not at all.
    Unsupported,
}

/// A state of fewer bytes is hashed or packed about as quickly as a [`StateCopy`] is handed about.
pub(crate) const WORTH_COPYING_BYTES: usize = 8 << 10;

/// A state that has been copied out of its match.
pub trait StateCopy: std::any::Any + Send {
    /// As [`Match::hash`].
    fn hash(&self, hasher: &mut StateHasher, scheme: HashScheme) -> Result<StateHash>;
    /// As [`Match::state`].
    fn pack(&self) -> Result<Packed>;
}
