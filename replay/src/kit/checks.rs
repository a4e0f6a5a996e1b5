//! Steps a game while its invariants watch.

use crate::{Findings, Game, Invariants, Step, Stepped};

/// A game's invariants at work on one match.
pub(crate) trait Checks<G: Game> {
    /// Plays `tick`, appending to `events`, which must be empty.
    fn step(
        &mut self,
        setup: &G::Setup,
        game: &mut G,
        tick: u32,
        commands: &[G::Command],
        events: &mut Vec<G::Event>,
        findings: &mut Findings,
    );
}

struct Watching<G: Invariants> {
    checker: G::Checker,
    stages: Vec<&'static str>,
}

pub(super) fn start<G: Invariants>(setup: &G::Setup, game: &G) -> Box<dyn Checks<G>> {
    Box::new(Watching::<G> { checker: G::checker(setup, game), stages: Vec::new() })
}

impl<G: Invariants> Checks<G> for Watching<G> {
    fn step(
        &mut self,
        setup: &G::Setup,
        game: &mut G,
        tick: u32,
        commands: &[G::Command],
        events: &mut Vec<G::Event>,
        findings: &mut Findings,
    ) {
        self.stages.clear();
        let mut watcher = |stage: &'static str, game: &G| {
            self.stages.push(stage);
            G::after_stage(&mut self.checker, stage, game);
        };
        game.step(commands, &mut Step::watched(events, &mut watcher));
        let stepped = Stepped { tick, setup, game, commands, events, stages: &self.stages };
        G::check(&mut self.checker, &stepped, findings);
    }
}
