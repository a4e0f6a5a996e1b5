//! How a game makes up matches for the fuzzer, and makes them smaller.

use std::fmt;
use std::ops::Range;

use arbitrary::Unstructured;

use crate::encoding::{Packed, Value};
use crate::game::{Game, Plan};

/// A game that can make up matches. proptest and cargo-fuzz need it, and `fuzz` gets new setups
/// from it.
pub trait Generate: Game {
    /// Makes a match from raw bytes. The setup must be one that [`Game::new`] accepts, whatever
    /// the bytes, even none; the commands should be legal and illegal alike.
    fn generate(bytes: &mut Unstructured<'_>) -> arbitrary::Result<Plan<Self>>;

    /// How many removable items (units, structures) a setup has, for shrinking.
    fn part_count(setup: &Self::Setup) -> usize {
        let _ = setup;
        0
    }

    /// Takes the items `parts` out of the setup, and mends the commands if ids change by that.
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

/// As JSON, since a game's types need not be `Debug`.
impl<G: Game> fmt::Debug for Case<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts =
            Packed::new("case", &(&self.setup, &self.commands)).and_then(|case| case.value());
        match parts.map(Value::into_items).as_deref() {
            Ok([setup, commands]) => write!(f, "{} ticks of {setup} with {commands}", self.ticks),
            _ => write!(f, "{} ticks of a case that cannot be stored", self.ticks),
        }
    }
}
