//! A game together with the optional parts that it has.

mod any_game;
mod checks;
mod recording;

use std::borrow::Borrow;
use std::ops::Range;

use arbitrary::Unstructured;

pub use self::any_game::AnyGame;
pub(crate) use self::checks::Checks;
pub(crate) use self::recording::{Played, RecordJob, Rerecorded};
use crate::desync::Copied;
use crate::scenario::{Scenario, ScenarioError, Source, Variation};
use crate::view::Drawing;
use crate::{Case, Draw, Error, Game, Generate, Invariant, Invariants, Plan, Result, Scenarios};

/// A game, and which of the optional traits it implements. Every tool starts from one.
#[must_use]
pub struct Kit<G: Game> {
    scenarios: Option<ScenarioHooks<G>>,
    pub(crate) invariants: &'static [Invariant],
    pub(crate) checks: Option<StartChecks<G>>,
    pub(crate) generator: Option<GeneratorHooks<G>>,
    pub(crate) observers: Vec<Observer<G>>,
    pub(crate) copy_state: Option<CopyState<G>>,
    drawing: Option<Drawing<G>>,
}

type StartChecks<G> = fn(&<G as Game>::Setup, &G) -> Box<dyn Checks<G>>;
type Observer<G> = fn(&G, &[<G as Game>::Event]);
type CopyState<G> = fn(&G) -> Box<dyn Copied>;

pub(crate) struct ScenarioHooks<G: Game> {
    pub(crate) load: fn(&Source, Variation) -> Result<Scenario<G>, ScenarioError>,
    pub(crate) use_current_content: fn(&mut G::Setup),
}

pub(crate) struct GeneratorHooks<G: Game> {
    pub(crate) generate: fn(&mut Unstructured<'_>) -> arbitrary::Result<Plan<G>>,
    pub(crate) part_count: fn(&G::Setup) -> usize,
    pub(crate) remove_parts: fn(&mut Case<G>, Range<usize>),
    pub(crate) simpler_commands: fn(&G::Command) -> Vec<G::Command>,
}

impl<G: Game> Default for Kit<G> {
    fn default() -> Self {
        Self::new()
    }
}

impl<G: Game> Kit<G> {
    /// A game with none of the optional parts. It can verify, bisect and audit.
    pub fn new() -> Self {
        Self {
            scenarios: None,
            invariants: &[],
            checks: None,
            generator: None,
            observers: Vec::new(),
            copy_state: None,
            drawing: None,
        }
    }

    /// Adds `record` and `balance`.
    pub fn with_scenarios(mut self) -> Self
    where
        G: Scenarios,
    {
        let use_current_content = G::use_current_content;
        self.scenarios = Some(ScenarioHooks { load: G::load, use_current_content });
        self
    }

    /// Adds `verify --invariants`, and gives `fuzz` and `shrink` rules to check.
    pub fn with_invariants(mut self) -> Self
    where
        G: Invariants,
    {
        self.invariants = G::INVARIANTS;
        self.checks = Some(checks::start::<G>);
        self
    }

    /// Adds `fuzz`, and lets `shrink` take parts out of a setup.
    pub fn with_generator(mut self) -> Self
    where
        G: Generate,
    {
        self.generator = Some(GeneratorHooks {
            generate: G::generate,
            part_count: G::part_count,
            remove_parts: G::remove_parts,
            simpler_commands: G::simpler_commands,
        });
        self
    }

    /// Gives `view` a picture. Drawing also becomes an observer, which `audit` checks.
    pub fn with_drawing(mut self) -> Self
    where
        G: Draw,
    {
        self.drawing = Some(Drawing::new());
        self.with_observer(Drawing::observe)
    }

    /// Adds code that looks at the game after a tick, as a renderer, a UI query or a bot does.
    /// `audit` checks that running it changes nothing.
    pub fn with_observer(mut self, observer: fn(&G, &[G::Event])) -> Self {
        self.observers.push(observer);
        self
    }

    /// Lets `verify` hash copies of a large state on a second core.
    pub fn with_cloning(mut self) -> Self
    where
        G::State: Clone + Send,
    {
        self.copy_state = Some(|game| Box::new(G::State::clone(game.state().borrow())));
        self
    }

    pub(crate) fn scenario_hooks(&self) -> Result<&ScenarioHooks<G>> {
        self.scenarios
            .as_ref()
            .ok_or_else(|| lacks::<G>("scenarios", "Scenarios", "with_scenarios"))
    }

    pub(crate) fn require_checks(&self) -> Result<StartChecks<G>> {
        self.checks.ok_or_else(|| lacks::<G>("invariants", "Invariants", "with_invariants"))
    }

    pub(crate) fn generator_hooks(&self) -> Result<&GeneratorHooks<G>> {
        self.generator.as_ref().ok_or_else(|| lacks::<G>("generator", "Generate", "with_generator"))
    }
}

fn lacks<G: Game>(part: &str, its_trait: &str, method: &str) -> Error {
    let lack = format!("has no {part}: implement `reenact::{its_trait}` and call `Kit::{method}`");
    Error::Unsupported { game: G::NAME.to_owned(), lack }
}
