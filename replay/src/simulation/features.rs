//! Scenarios and generators, the optional features that make matches to play.

use std::ops::Range;

use super::{Advice, AnyGame, Match};
use crate::encoding::{Packed, Packer};
use crate::error::{Error, Result};
use crate::game::Invariant;
use crate::scenario::{CommandLine, Expect, Source, Spanned, Variation};

/// A [`Plan`](crate::Plan) of any game: a setup, and whoever plays it.
pub trait AnyPlan {
    /// The match stops after this many ticks, or when it is decided.
    fn ticks(&self) -> u32;
    /// What the match starts from.
    fn setup(&self) -> Result<Packed>;
    /// Starts the match, for [`Match::drive`] to play. Only one of a plan's matches is driven.
    fn start(&self) -> Result<Box<dyn Match + '_>>;
}

/// A [`Scenario`](crate::scenario::Scenario) of any game.
pub struct AnyScenario<'a> {
    /// The match.
    pub plan: Box<dyn AnyPlan + 'a>,
    /// The seed in use.
    pub seed: u64,
    /// Every name that a winner can have.
    pub sides: Vec<String>,
    /// The `[expect]` table.
    pub expect: Option<Expect>,
}

/// [`Scenarios`](crate::Scenarios) of any game. Errors are [`Error::Scenario`].
pub trait AnyScenarios {
    /// Reads a scenario.
    fn load(&self, source: &Source, variation: Variation) -> Result<AnyScenario<'_>>;
    /// The tick of each order that the file gives, with its place in the text.
    fn order_ticks(&self, source: &Source) -> Result<Vec<Spanned<u32>>>;
    /// The setup with the statistics of today's data files.
    fn with_current_content(&self, setup: &Packed) -> Result<Packed>;
    /// A line's tick, and its command as a list of one.
    fn read_command(&self, line: &CommandLine<'_>, packer: &mut Packer) -> Result<(u32, Packed)>;
}

/// A [`Case`](crate::Case) of any game: a match with all its commands written out.
#[derive(Clone, Debug)]
pub struct AnyCase {
    /// What the match starts from.
    pub setup: Packed,
    /// Its last tick.
    pub ticks: u32,
    /// Lists of commands with their ticks, in order. A tick may have several.
    pub commands: Vec<(u32, Packed)>,
    /// What packed the commands.
    pub packer: Packer,
}

/// [`Generate`](crate::Generate) of any game.
pub trait AnyGenerator {
    /// Makes a match from raw bytes, unless they make none.
    fn generate(&self, bytes: &[u8]) -> Option<Box<dyn AnyPlan + '_>>;
    /// How many removable items a setup has.
    fn part_count(&self, setup: &Packed) -> Result<usize>;
    /// The case without these items of its setup, and with one list for each command.
    fn remove_parts(&self, case: &AnyCase, parts: Range<usize>) -> Result<AnyCase>;
    /// Strictly simpler versions of a list of one command.
    fn simpler_commands(&self, command: &Packed, packer: &mut Packer) -> Result<Vec<Packed>>;
}

pub(crate) fn require_scenarios(game: &dyn AnyGame) -> Result<&dyn AnyScenarios> {
    game.scenarios().ok_or_else(|| lacks(game, Advice::NoScenarios))
}

pub(crate) fn require_invariants(game: &dyn AnyGame) -> Result<&[Invariant]> {
    game.invariants().ok_or_else(|| lacks(game, Advice::NoInvariants))
}

pub(crate) fn require_generator(game: &dyn AnyGame) -> Result<&dyn AnyGenerator> {
    game.generator().ok_or_else(|| lacks(game, Advice::NoGenerator))
}

pub(crate) fn lacks(game: &dyn AnyGame, advice: Advice) -> Error {
    Error::Unsupported { game: game.name().to_owned(), lack: game.advice(advice).to_owned() }
}

/// The bytes that `fuzz --seed SEED` gives the generator for its case number `index`.
pub fn case_bytes(seed: u64, index: u64) -> Vec<u8> {
    const CASE_BYTES: usize = 16 << 10;
    let mut bytes = vec![0; CASE_BYTES];
    let mut hasher = blake3::Hasher::new();
    hasher.update(&seed.to_le_bytes()).update(&index.to_le_bytes()).finalize_xof().fill(&mut bytes);
    bytes
}
