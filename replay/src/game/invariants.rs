//! Rules that must hold after every tick, and the record of how often each was put to the test.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use crate::game::Game;

/// A game that can check itself. `verify --invariants` needs it, and `fuzz` and `shrink` use it.
pub trait Invariants: Game {
    /// Every invariant's name, with the situations that put it to the test.
    const INVARIANTS: &'static [Invariant];

    /// What the checks remember between ticks, such as the last state. `()` if nothing.
    type Checker;

    /// Starts checking a match, at tick 0 or at a restored tick.
    fn checker(setup: &Self::Setup, game: &Self) -> Self::Checker;

    /// Called at each [`Step::mark`](crate::Step::mark), for checks that need the state mid-tick.
    fn after_stage(checker: &mut Self::Checker, stage: &'static str, game: &Self) {
        let _ = (checker, stage, game);
    }

    /// Judges the tick that has just ended.
    fn check(checker: &mut Self::Checker, tick: &Stepped<'_, Self>, findings: &mut Findings);
}

/// A rule that must always hold.
#[derive(Clone, Copy, Debug)]
pub struct Invariant {
    /// Its name in reports, such as `no-melee-through-walls`.
    pub name: &'static str,
    /// Situations in which a bug would break it, such as `blow attempted across a wall`.
    /// A full fuzzing run that never reaches one of them fails.
    pub situations: &'static [&'static str],
}

/// A tick that has just ended.
pub struct Stepped<'a, G: Game> {
    /// Its number. The first step makes tick 1.
    pub tick: u32,
    /// What the match started from.
    pub setup: &'a G::Setup,
    /// The game after the step.
    pub game: &'a G,
    /// The commands that the step took.
    pub commands: &'a [G::Command],
    /// The events that it gave, in order.
    pub events: &'a [G::Event],
    /// The stages that it marked, in order.
    pub stages: &'a [&'static str],
}

/// A row of a list in the state, written `units[17]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entity {
    /// The path of the list, such as `units`.
    pub list: &'static str,
    /// The row's `id` field or, where rows have none, its index.
    pub id: u64,
}

impl Entity {
    /// The row `id` of `list`.
    pub fn new(list: &'static str, id: impl Into<u64>) -> Self {
        Self { list, id: id.into() }
    }
}

impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{}]", self.list, self.id)
    }
}

impl Serialize for Entity {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// A broken invariant.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Violation {
    /// The name of the [`Invariant`].
    pub invariant: &'static str,
    /// What happened, in a sentence.
    pub message: String,
    /// Who was involved.
    pub entities: Vec<Entity>,
}

/// Where [`Invariants::check`] reports to.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    violation: Option<Violation>,
    reached: BTreeMap<&'static str, u64>,
}

impl Findings {
    /// Counts one occurrence of one of the [`Invariant::situations`].
    pub fn reached(&mut self, situation: &'static str) {
        *self.reached.entry(situation).or_default() += 1;
    }

    /// Reports a broken invariant. The first report of a match is the one that is kept.
    pub fn broken(
        &mut self,
        invariant: &'static str,
        entities: impl IntoIterator<Item = Entity>,
        message: impl Into<String>,
    ) {
        self.violation.get_or_insert_with(|| Violation {
            invariant,
            message: message.into(),
            entities: entities.into_iter().collect(),
        });
    }

    /// The first broken invariant, if any.
    pub fn violation(&self) -> Option<&Violation> {
        self.violation.as_ref()
    }

    /// Adds the situations that another match reached.
    pub fn add_counts(&mut self, other: &Self) {
        for (situation, count) in &other.reached {
            *self.reached.entry(situation).or_default() += count;
        }
    }

    /// Every situation that was reached.
    pub fn situations(&self) -> impl ExactSizeIterator<Item = &'static str> {
        self.reached.keys().copied()
    }

    /// How often `situation` was reached.
    pub fn times_reached(&self, situation: &str) -> u64 {
        self.reached.get(situation).copied().unwrap_or(0)
    }
}
