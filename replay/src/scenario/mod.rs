//! Matches written as TOML files.

mod command_lines;
mod decimal;
mod limits;
mod names;
mod reader;
mod source;
mod tree;

use serde::Deserialize;
pub use toml::Spanned;

pub use self::command_lines::{CommandLine, CommandLines};
pub use self::decimal::Decimal;
pub use self::names::{same_name, unknown_name};
pub use self::source::Source;
pub use crate::error::ScenarioError;
use crate::game::{Game, Plan};

/// A game that reads scenario files. `record` and `balance` need it.
pub trait Scenarios: Game {
    /// Reads a scenario. Its `game` key has already chosen this game.
    fn load(source: &Source, variation: Variation) -> Result<Scenario<Self>, ScenarioError>;

    /// The tick of each order that the file gives, with its place in the text. `record` and
    /// `balance` warn of those that come after the end of the match.
    fn order_ticks(source: &Source) -> Result<Vec<Spanned<u32>>, ScenarioError> {
        let _ = source;
        Ok(Vec::new())
    }

    /// Replaces the statistics stored in `setup` with those of today's data files, for
    /// `--current-content`. What the scenario overrode should stay overridden.
    fn use_current_content(setup: &mut Self::Setup) {
        let _ = setup;
    }
}

/// Which of a scenario's many matches to play.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Variation {
    /// Replaces the scenario's own seed.
    pub seed: Option<u64>,
    /// The sides trade places, and their order in the setup. They keep their names.
    pub swap_sides: bool,
}

/// A scenario, ready to play.
pub struct Scenario<G: Game> {
    /// The match.
    pub plan: Plan<G>,
    /// The seed in use, whether the scenario's or the [`Variation`]'s.
    pub seed: u64,
    /// Every name that [`Outcome::winner`](crate::Outcome::winner) can take, in the file's order.
    pub sides: Vec<String>,
    /// The `[expect]` table.
    pub expect: Option<Expect>,
}

impl<G: Game> Scenario<G> {
    /// A scenario with no `[expect]`, whose sides are whoever `balance` sees winning.
    pub fn new(plan: Plan<G>) -> Self {
        Self { plan, seed: 1, sides: Vec::new(), expect: None }
    }
}

/// What `balance` should find over many seeds. Embed it in a scenario as `expect`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expect {
    /// The side that `win_rate` is about; by default the first.
    pub winner: Option<Spanned<String>>,
    /// The lowest and highest share of matches that it may win.
    pub win_rate: Option<Spanned<[Decimal; 2]>>,
    /// Whether `win_rate` must also hold from each end of the field taken alone.
    #[serde(default)]
    pub from_either_end: bool,
    /// The highest share of matches that may run out of time.
    pub max_timeout_rate: Option<Spanned<Decimal>>,
    /// How many seeds to start with, unless `--seeds` fixes the number.
    pub seeds: Option<std::num::NonZeroU32>,
}
