//! A Rust game together with its optional features. This is where a game's types are erased.

mod checks;
mod fuzzable;
mod live;
mod narration;
mod outline;
mod plans;

use std::borrow::Borrow;
use std::rc::Rc;

use self::checks::Checks;
pub use self::fuzzable::{complete_outline, outline_typed, read_outline};
use self::live::Live;
use self::narration::Narration;
use self::plans::{GeneratorHooks, ScenarioHooks};
use super::{
    Advice, AnyGame, AnyGenerator, AnyScenarios, FuzzedGame, Goal, Match, Start, StateCopy, Stored,
    lacks,
};
use crate::encoding::{Packed, Packer};
use crate::error::Result;
use crate::game::{Canvas, Draw, Game, Generate, Invariant, Invariants, Narrate, Pace};
use crate::player::begin;
use crate::scenario::{Scenario, Scenarios, Source, Variation};

/// A game, and which of the optional traits it implements. Every tool starts from one.
#[must_use]
pub struct Kit<G: Game> {
    scenarios: Option<ScenarioHooks<G>>,
    invariants: Option<(&'static [Invariant], StartChecks<G>)>,
    generator: Option<GeneratorHooks<G>>,
    goals: Vec<(Goal, Quantity<G>)>,
    observers: Vec<Observer<G>>,
    copy_state: Option<CopyState<G>>,
    drawing: Option<Drawing<G>>,
    narration: Option<Narration<G>>,
}

type StartChecks<G> = fn(&<G as Game>::Setup, &G) -> Box<dyn Checks<G>>;
type Observer<G> = fn(&G, &[<G as Game>::Event]);
type Quantity<G> = fn(&G) -> i64;
type CopyState<G> = fn(&G) -> Box<dyn StateCopy>;

struct Drawing<G: Game> {
    state: fn(&G, &mut Canvas),
    event: fn(&G, &G::Event, &mut Canvas),
}

impl<G: Game> Default for Kit<G> {
    fn default() -> Self {
        Self::new()
    }
}

impl<G: Game> Kit<G> {
    /// A game with none of the optional features. It can verify, bisect, audit, and fuzz from
    /// recorded matches.
    pub fn new() -> Self {
        Self {
            scenarios: None,
            invariants: None,
            generator: None,
            goals: Vec::new(),
            observers: Vec::new(),
            copy_state: None,
            drawing: None,
            narration: None,
        }
    }

    /// Adds `record` and `balance`.
    pub fn with_scenarios(mut self) -> Self
    where
        G: Scenarios,
    {
        self.scenarios = Some(ScenarioHooks::new());
        self
    }

    /// Adds `verify --invariants`, and gives `fuzz` and `shrink` rules to check.
    pub fn with_invariants(mut self) -> Self
    where
        G: Invariants,
    {
        self.invariants = Some((G::INVARIANTS, checks::start::<G>));
        self
    }

    /// Gives `fuzz` new matches to start from, and lets `shrink` take items out of a setup.
    pub fn with_generator(mut self) -> Self
    where
        G: Generate,
    {
        self.generator = Some(GeneratorHooks::new());
        self
    }

    /// Has `fuzz` go on from the matches in which `quantity` is highest, such as a hoard of gold.
    pub fn with_maximized(mut self, name: &'static str, quantity: fn(&G) -> i64) -> Self {
        self.goals.push((Goal { name, is_upward: true }, quantity));
        self
    }

    /// Has `fuzz` go on from the matches in which `quantity` is lowest, such as a boss's health.
    pub fn with_minimized(mut self, name: &'static str, quantity: fn(&G) -> i64) -> Self {
        self.goals.push((Goal { name, is_upward: false }, quantity));
        self
    }

    /// Gives `view` a picture. Drawing also becomes an observer, which `audit` checks.
    pub fn with_drawing(mut self) -> Self
    where
        G: Draw,
    {
        self.drawing = Some(Drawing { state: G::draw, event: G::draw_event });
        self
    }

    /// Gives `view` a log in words. Narration also becomes an observer, which `audit` checks.
    pub fn with_narration(mut self) -> Self
    where
        G: Narrate,
    {
        self.narration = Some(Narration::of_game());
        self
    }

    /// Adds code that looks at the game after a tick, as a renderer, a UI query or a bot does.
    /// `audit` checks that running it changes nothing.
    pub fn with_observer(mut self, observer: fn(&G, &[G::Event])) -> Self {
        self.observers.push(observer);
        self
    }

    /// Lets `verify` hash copies of a large state on a second core, and `audit` roll back to them.
    /// A clone must share nothing that a step changes.
    pub fn with_cloning(mut self) -> Self
    where
        G::State: Clone + Send,
    {
        self.copy_state =
            Some(|game| Box::new(live::Copied(G::State::clone(game.state().borrow()))));
        self
    }

    /// Reads a scenario.
    ///
    /// # Errors
    ///
    /// [`Error::Scenario`](crate::Error::Scenario), or
    /// [`Error::Unsupported`](crate::Error::Unsupported) without [`Kit::with_scenarios`].
    pub fn load(&self, source: &Source, variation: Variation) -> Result<Scenario<G>> {
        let hooks = self.scenarios.as_ref().ok_or_else(|| lacks(self, Advice::NoScenarios))?;
        Ok((hooks.load)(source, variation)?)
    }
}

impl<G: Game> AnyGame for Kit<G> {
    fn name(&self) -> &str {
        G::NAME
    }

    fn rules_version(&self) -> u32 {
        G::RULES_VERSION
    }

    fn pace(&self) -> Pace {
        G::PACE
    }

    fn start(&self, start: Start<'_>) -> Result<Box<dyn Match + '_>> {
        let setup: G::Setup = start.setup.read()?;
        let game = begin(&setup, start.state)?;
        Ok(Box::new(Live::new(self, Rc::new(setup), game, None)))
    }

    fn rewrite(&self, kind: Stored, value: &Packed, packer: &mut Packer) -> Result<Packed> {
        match kind {
            Stored::Setup => packer.pack(&value.read::<G::Setup>()?),
            Stored::Commands => packer.pack(value.read::<Vec<G::Command>>()?.as_slice()),
            Stored::State => packer.pack(&value.read::<G::State>()?),
        }
    }

    fn invariants(&self) -> Option<&[Invariant]> {
        self.invariants.map(|(invariants, _)| invariants)
    }

    fn has_observers(&self) -> bool {
        !self.observers.is_empty() || self.draws() || self.narration.is_some()
    }

    fn draws(&self) -> bool {
        self.drawing.is_some()
    }

    fn scenarios(&self) -> Option<&dyn AnyScenarios> {
        self.scenarios.is_some().then_some(self)
    }

    fn for_fuzzer(&self) -> Option<&dyn FuzzedGame> {
        Some(self)
    }

    fn generator(&self) -> Option<&dyn AnyGenerator> {
        self.generator.is_some().then_some(self)
    }
}
