//! A match that is yet to be played.

use crate::game::Game;

/// Gives the commands for the tick whose number it is passed, having seen the game before it.
/// The fuzzer also asks a generator's driver for several ticks at once,
/// and in matches that it has not played from the start.
pub type Driver<G> = Box<dyn FnMut(&G, u32) -> Vec<<G as Game>::Command>>;

/// A setup and whoever plays it: what a scenario or a generator gives.
pub struct Plan<G: Game> {
    /// What the match starts from.
    pub setup: G::Setup,
    /// The match stops after this many ticks, or when [`Game::is_over`].
    pub ticks: u32,
    /// The bots and scripted orders. A replay never runs them.
    pub driver: Driver<G>,
}

impl<G: Game> Plan<G> {
    /// A plan whose `driver` is first asked for the commands of tick 1.
    pub fn new(
        setup: G::Setup,
        ticks: u32,
        driver: impl FnMut(&G, u32) -> Vec<G::Command> + 'static,
    ) -> Self {
        Self { setup, ticks, driver: Box::new(driver) }
    }
}
