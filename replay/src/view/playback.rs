//! The only part of the viewer that is compiled for each game.

use std::borrow::Borrow;

use super::Canvas;
use crate::encoding::Packer;
use crate::{Draw, Game, Packed, Player, Replay, Result};

/// A game's [`Draw`], without the bound.
pub(crate) struct Drawing<G: Game> {
    state: fn(&G, &mut Canvas),
    event: fn(&G, &G::Event, &mut Canvas),
}

impl<G: Draw> Drawing<G> {
    pub(crate) fn new() -> Self {
        Self { state: G::draw, event: G::draw_event }
    }

    /// Draws a tick for nobody, so that `audit` can see whether that changes the game.
    pub(crate) fn observe(game: &G, events: &[G::Event]) {
        let mut canvas = Canvas::default();
        events.iter().for_each(|event| game.draw_event(event, &mut canvas));
        game.draw(&mut canvas);
        std::hint::black_box(canvas);
    }
}

/// A [`Player`] of any game. After an error or a panic it must not be looked at again.
pub(crate) trait Playback {
    fn step(&mut self) -> Result<()>;
    fn draw(&self, canvas: &mut Canvas);
    fn draw_events(&self, canvas: &mut Canvas);
    fn state(&mut self) -> Result<Packed>;
}

struct Playing<'a, G: Game> {
    player: Player<G>,
    drawing: Option<&'a Drawing<G>>,
    packer: Packer,
}

/// Starts at the replay's first tick, or at a later one whose state is stored.
pub(crate) fn playback<'a, G: Game>(
    drawing: Option<&'a Drawing<G>>,
    replay: &Replay,
    tick: u32,
) -> Result<Box<dyn Playback + 'a>> {
    let player = Player::<G>::starting_at(replay, tick)?;
    Ok(Box::new(Playing { player, drawing, packer: Packer::new("state") }))
}

impl<G: Game> Playback for Playing<'_, G> {
    fn step(&mut self) -> Result<()> {
        self.player.step().map(drop)
    }

    fn draw(&self, canvas: &mut Canvas) {
        if let Some(drawing) = self.drawing {
            (drawing.state)(self.player.game(), canvas);
        }
    }

    fn draw_events(&self, canvas: &mut Canvas) {
        let Some(drawing) = self.drawing else { return };
        for event in self.player.events() {
            (drawing.event)(self.player.game(), event, canvas);
        }
    }

    fn state(&mut self) -> Result<Packed> {
        self.packer.pack::<G::State>(self.player.game().state().borrow())
    }
}
