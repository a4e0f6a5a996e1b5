//! Plays a replay back, never showing a state whose hash is not the recorded one.

use std::borrow::Borrow;

use crate::encoding::{Packed, StateHash, StateHasher};
use crate::error::{Error, Result};
use crate::file::{Replay, Ticks};
use crate::game::{Game, Step};
use crate::game::{create, restore_error};

/// Plays a [`Replay`] with the game's own rules, and seeks in it.
pub struct Player<G: Game> {
    replay: Replay,
    setup: G::Setup,
    game: G,
    tick: u32,
    upcoming: Ticks,
    /// Whether `game` is known to be the recording's `tick`. An error clears it until a seek.
    on_track: bool,
    events: Vec<G::Event>,
    hasher: StateHasher,
}

impl<G: Game> Player<G> {
    /// A player at the replay's first tick.
    ///
    /// # Errors
    ///
    /// [`Error::WrongGame`]; [`Error::Unreadable`] or [`Error::Refused`] if the game does not take
    /// the setup; [`Error::Diverged`] if it makes another state of it.
    pub fn new(replay: &Replay) -> Result<Self> {
        replay.require_game(G::NAME)?;
        let (tick, state) = (replay.start_tick(), replay.start_state()?);
        let setup: G::Setup = replay.setup().read()?;
        let mut player = Self {
            game: begin(&setup, state.as_ref())?,
            replay: replay.clone(),
            setup,
            tick,
            upcoming: replay.ticks_after(tick),
            on_track: false,
            events: Vec::new(),
            hasher: StateHasher::default(),
        };
        player.check(replay.hash_at(tick)?)?;
        Ok(player)
    }

    /// The game at [`Player::tick`].
    pub fn game(&self) -> &G {
        &self.game
    }

    /// What the match was made from.
    pub fn setup(&self) -> &G::Setup {
        &self.setup
    }

    /// The tick that the game is at.
    pub fn tick(&self) -> u32 {
        self.tick
    }

    /// Plays the next tick and returns its events, or `None` at the end of the replay.
    ///
    /// # Errors
    ///
    /// [`Error::Diverged`] if the state is not the recorded one, and from then on until a seek.
    pub fn step(&mut self) -> Result<Option<&[G::Event]>> {
        if !self.on_track {
            return Err(Error::Diverged { tick: self.tick });
        }
        let Some(tick) = self.upcoming.next() else { return Ok(None) };
        self.on_track = false;
        let tick = tick?;
        let commands: Vec<G::Command> = tick.read_commands()?;
        self.events.clear();
        self.tick = tick.number;
        self.game.step(&commands, &mut Step::new(&mut self.events));
        self.check(tick.hash)?;
        Ok(Some(&self.events))
    }

    /// Goes to `tick` from the nearest stored state before it or, for a game that cannot restore,
    /// from the start.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchTick`], or [`Error::Diverged`] for a tick on the way.
    pub fn seek(&mut self, tick: u32) -> Result<()> {
        self.replay.require_tick(tick)?;
        let reachable = self.on_track && self.tick <= tick;
        let start = self.replay.start_tick();
        let keyframe = self.replay.stored_ticks(..=tick).next_back();
        let restored = match keyframe.filter(|&at| at > start && (at > self.tick || !reachable)) {
            Some(keyframe) => match self.jump(keyframe, self.replay.stored_state(keyframe)?) {
                Err(Error::Unsupported { .. }) => false,
                other => other.map(|()| true)?,
            },
            None => false,
        };
        if !restored && !reachable {
            self.jump(start, self.replay.start_state()?)?;
        }
        while self.tick < tick {
            self.step()?;
        }
        Ok(())
    }

    fn jump(&mut self, tick: u32, state: Option<Packed>) -> Result<()> {
        self.game = begin(&self.setup, state.as_ref())?;
        self.on_track = false;
        self.tick = tick;
        self.upcoming = self.replay.ticks_after(tick);
        self.check(self.replay.hash_at(tick)?)
    }

    fn check(&mut self, recorded: StateHash) -> Result<()> {
        let scheme = self.replay.hash_scheme();
        self.on_track =
            self.hasher.hash::<G::State>(self.game.state().borrow(), scheme)? == recorded;
        if self.on_track { Ok(()) } else { Err(Error::Diverged { tick: self.tick }) }
    }
}

/// Makes the game from its setup, or from a saved state.
pub(crate) fn begin<G: Game>(setup: &G::Setup, state: Option<&Packed>) -> Result<G> {
    match state {
        Some(state) => G::restore(setup, state.read()?).map_err(restore_error::<G>),
        None => create(setup),
    }
}
