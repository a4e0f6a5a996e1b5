//! A game's [`Invariants`] at work on one match, without the bound.

use crate::game::{Findings, Game, Invariants, Stepped};

pub(super) trait Checks<G: Game> {
    fn after_stage(&mut self, stage: &'static str, game: &G);
    fn check(&mut self, tick: &Stepped<'_, G>, findings: &mut Findings);
}

struct Checker<G: Invariants>(G::Checker);

pub(super) fn start<G: Invariants>(setup: &G::Setup, game: &G) -> Box<dyn Checks<G>> {
    Box::new(Checker::<G>(G::checker(setup, game)))
}

impl<G: Invariants> Checks<G> for Checker<G> {
    fn after_stage(&mut self, stage: &'static str, game: &G) {
        G::after_stage(&mut self.0, stage, game);
    }

    fn check(&mut self, tick: &Stepped<'_, G>, findings: &mut Findings) {
        G::check(&mut self.0, tick, findings);
    }
}
