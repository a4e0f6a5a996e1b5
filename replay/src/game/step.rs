//! What a game reports to while it steps.

use crate::game::Game;

type Watcher<'a, G> = &'a mut dyn FnMut(&'static str, &G);

/// Collects the events of one tick, and lets the harness look at the game between stages.
pub struct Step<'a, G: Game> {
    events: &'a mut Vec<G::Event>,
    watcher: Option<Watcher<'a, G>>,
    /// The places in `events` of those that refuse a command.
    pub(crate) refusals: Vec<usize>,
}

impl<'a, G: Game> Step<'a, G> {
    /// A step that appends its events to `events`.
    pub fn new(events: &'a mut Vec<G::Event>) -> Self {
        Self { events, watcher: None, refusals: Vec::new() }
    }

    /// Like [`Step::new`], and calls `watcher` at the end of each stage.
    pub fn watched(events: &'a mut Vec<G::Event>, watcher: Watcher<'a, G>) -> Self {
        Self { events, watcher: Some(watcher), refusals: Vec::new() }
    }

    /// Reports something that happened.
    #[inline]
    pub fn emit(&mut self, event: G::Event) {
        self.events.push(event);
    }

    /// Reports a refused command. `event` should give the reason.
    pub fn refuse(&mut self, event: G::Event) {
        self.refusals.push(self.events.len());
        self.emit(event);
    }

    /// The event list itself, for rules that take a plain `&mut Vec`.
    #[inline]
    pub fn events(&mut self) -> &mut Vec<G::Event> {
        self.events
    }

    /// Marks the end of a stage, so that a desync can be traced to it. One branch in a normal run.
    #[inline]
    pub fn mark(&mut self, stage: &'static str, game: &G) {
        if let Some(watcher) = &mut self.watcher {
            watcher(stage, game);
        }
    }

    /// How many times [`Step::refuse`] was called.
    pub fn refusals(&self) -> u32 {
        self.refusals.len() as u32
    }
}

/// Advances `game` one tick and returns its events.
pub fn step<G: Game>(game: &mut G, commands: &[G::Command]) -> Vec<G::Event> {
    let mut events = Vec::new();
    game.step(commands, &mut Step::new(&mut events));
    events
}
