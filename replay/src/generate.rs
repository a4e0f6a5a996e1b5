//! How a game makes up matches for the fuzzer, and makes them smaller.

use std::ops::Range;

use arbitrary::Unstructured;

use crate::{Game, Plan};

/// A game that can make up matches. `fuzz`, proptest and cargo-fuzz all draw from it.
pub trait Generate: Game {
    /// Makes a match from raw bytes. The setup must be one that [`Game::new`] accepts, whatever
    /// the bytes, even none; the commands should be legal and illegal alike.
    fn generate(bytes: &mut Unstructured<'_>) -> arbitrary::Result<Plan<Self>>;

    /// How many removable parts (units, structures) a setup has, for shrinking.
    fn part_count(setup: &Self::Setup) -> usize {
        let _ = setup;
        0
    }

    /// Takes `parts` out of the setup, and mends the commands if ids change by that.
    /// The shrinker skips a result that [`Game::new`] refuses.
    fn remove_parts(case: &mut Case<Self>, parts: Range<usize>) {
        let _ = (case, parts);
    }

    /// Strictly simpler versions of a command, such as the same order for fewer units.
    fn simpler_commands(command: &Self::Command) -> Vec<Self::Command> {
        let _ = command;
        Vec::new()
    }
}

/// A match with all its commands written out.
pub struct Case<G: Game> {
    /// What the match starts from.
    pub setup: G::Setup,
    /// Its length.
    pub ticks: u32,
    /// Each command with its tick, in order.
    pub commands: Vec<(u32, G::Command)>,
}
