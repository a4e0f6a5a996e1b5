//! Follows one replay tick by tick, and keeps what the page will show of it.

use std::sync::Arc;

use serde::Serialize;

use super::findings::excerpt;
use super::frames::Frames;
use super::track::{Runs, Track, put};
use crate::encoding::Shape;
use crate::encoding::{Packed, StateHash};
use crate::error::Error;
use crate::error::Result;
use crate::file::{Ending, Header, Replay, Ticks};
use crate::game::canvas::{Canvas, Kind};
use crate::simulation::AnyGame;
use crate::simulation::Match;
use crate::tools::recorded_ticks::RecordedTicks;

/// How many of one tick's commands the page lists; it counts the rest.
const MAX_COMMANDS: usize = 100;

pub(super) struct Reel<'a> {
    replay: &'a Replay,
    game: Option<&'a dyn AnyGame>,
    upcoming: Ticks,
    /// There only while the game is in the recorded state of `tick`.
    playback: Option<RecordedTicks<'a>>,
    tick: u32,
    hash: StateHash,
    canvas: Canvas,
    pub(super) draws: bool,
    pub(super) frames: Frames,
    pub(super) kept: Kept<'a>,
}

/// One replay's part of the page's data.
#[derive(Serialize)]
pub(super) struct Kept<'a> {
    name: &'a str,
    header: &'a Header,
    last_tick: u32,
    /// The first and last tick of each stretch that this build could not play.
    pub(super) gaps: Vec<[u32; 2]>,
    /// Why the first of them began, and why there is no picture, if that is so.
    gap_cause: Option<String>,
    drawing_fault: Option<String>,
    deaths: Runs,
    /// An entry of `setup` or `states` is the index of one of these, and then postcard bytes.
    shapes: Vec<Shape>,
    #[serde(skip)]
    last_shape: Option<(Arc<Shape>, usize)>,
    setup: Track,
    pub(super) states: Track,
    pub(super) commands: Track,
    pub(super) frames: Track,
}

impl<'a> Reel<'a> {
    pub(super) fn new(
        name: &'a str,
        replay: &'a Replay,
        game: Option<&'a dyn AnyGame>,
    ) -> Result<Self> {
        let mut kept = Kept {
            name,
            header: replay.header(),
            last_tick: replay.last_tick(),
            gaps: Vec::new(),
            gap_cause: game.is_none().then(|| "this program does not have the game".to_owned()),
            drawing_fault: None,
            deaths: Runs::default(),
            shapes: Vec::new(),
            last_shape: None,
            setup: Track::default(),
            states: Track::default(),
            commands: Track::default(),
            frames: Track::default(),
        };
        // The page trusts what it decodes, so whatever comes from the file is read here first.
        replay.setup().value()?;
        let setup = kept.entry(replay.setup());
        kept.setup.push(0, setup, false);
        Ok(Self {
            replay,
            game,
            upcoming: replay.ticks(),
            playback: None,
            tick: 0,
            hash: replay.header().start_hash,
            canvas: Canvas::default(),
            draws: game.is_some_and(|game| game.draws()),
            frames: Frames::default(),
            kept,
        })
    }

    /// Moves on to `tick`, which follows the last one given. Frames are `stride` ticks apart.
    pub(super) fn advance(&mut self, tick: u32, stride: u32) -> Result<()> {
        self.tick = tick;
        let start = self.replay.start_tick();
        if !(start..=self.replay.last_tick()).contains(&tick) {
            self.playback = None;
            return Ok(());
        }
        if tick > start {
            let recorded = self.upcoming.next().expect("the tick is in range")?;
            self.hash = recorded.hash;
            self.kept.add_commands(tick, recorded.commands.as_ref(), recorded.refusals)?;
        }
        if let Some(mut playback) = self.playback.take() {
            self.playback = self.kept.note_failure(playback.step()).map(|_| playback);
            if self.sketch(|playback, canvas| playback.draw_events(canvas)) {
                if self.canvas.items.iter().any(|item| item.kind == Kind::Death) {
                    self.kept.deaths.push(tick);
                }
                self.frames.add_effects(tick, &self.canvas, stride);
            }
        }
        // A stored state puts a game that has left the recording back on it.
        if let (None, Some(game), true) =
            (&self.playback, self.game, tick == start || self.stored())
        {
            self.playback = self.kept.note_failure(RecordedTicks::from(game, self.replay, tick));
        }
        if self.playback.is_none() {
            match self.kept.gaps.last_mut() {
                Some([_, last]) if *last + 1 == tick => *last = tick,
                _ => self.kept.gaps.push([tick, tick]),
            }
        }
        Ok(())
    }

    pub(super) fn has_frame(&self) -> bool {
        self.draws && self.playback.is_some()
    }

    pub(super) fn has_state(&self) -> bool {
        self.playback.is_some() || self.stored()
    }

    pub(super) fn keep_frame(&mut self, sampled: bool) {
        if self.sketch(|playback, canvas| playback.draw(canvas)) {
            self.frames.push(self.tick, &self.canvas, sampled);
        }
    }

    pub(super) fn keep_state(&mut self, sampled: bool) -> Result<Option<Packed>> {
        let scheme = self.replay.hash_scheme();
        let look = |live: &mut dyn Match| Ok((live.hash(scheme)?, live.state()?));
        let played = self.playback.as_mut().map(|it| it.run.with(look));
        let played = played.and_then(|state| self.kept.note_failure(state));
        // Drawing comes between the player's check and here, and a faulty one changes the game.
        let state = match played.filter(|(hash, _)| *hash == self.hash) {
            Some((_, state)) => Some(state),
            None => {
                let stored = self.replay.stored_state(self.tick)?;
                stored.as_ref().map(Packed::value).transpose()?;
                stored
            }
        };
        if let Some(state) = &state {
            let entry = self.kept.entry(state);
            self.kept.states.push(self.tick, entry, sampled);
        }
        Ok(state)
    }

    pub(super) fn finish(mut self) -> Result<Kept<'a>> {
        let kept = &mut self.kept;
        if let Ending::Unfinished { tick, commands, .. } = self.replay.ending() {
            kept.add_commands(*tick, commands.as_ref(), None)?;
        }
        kept.frames = self.frames.track;
        for track in [&mut kept.setup, &mut kept.states, &mut kept.commands, &mut kept.frames] {
            track.close();
        }
        Ok(self.kept)
    }

    fn stored(&self) -> bool {
        self.replay.stored_ticks(self.tick..=self.tick).next().is_some()
    }

    /// Draws on a clean canvas, if there is a game to draw. One panic ends all drawing.
    fn sketch(&mut self, draw: fn(&mut dyn Match, &mut Canvas)) -> bool {
        let Some(playback) = self.playback.as_mut().filter(|_| self.draws) else { return false };
        self.canvas.clear();
        if let Err(Error::Panicked { panic, .. }) =
            playback.run.ask(|live| draw(live, &mut self.canvas))
        {
            let fault = format!("The game's drawing panics at tick {}: {panic}", self.tick);
            (self.kept.drawing_fault, self.draws) = (Some(fault), false);
        }
        self.draws
    }
}

impl Kept<'_> {
    /// Notes the first reason why the game could not be played.
    fn note_failure<T>(&mut self, result: Result<T>) -> Option<T> {
        let cause = match result {
            Ok(value) => return Some(value),
            Err(Error::Panicked { panic, .. }) => format!("this build panics: {panic}"),
            Err(error) => error.to_string(),
        };
        self.gap_cause.get_or_insert(cause);
        None
    }

    fn entry(&mut self, value: &Packed) -> Vec<u8> {
        let index = match &self.last_shape {
            Some((shape, index)) if Arc::ptr_eq(shape, &value.shape) => *index,
            _ => self.shapes.iter().position(|known| *known == *value.shape).unwrap_or_else(|| {
                self.shapes.push(Shape::clone(&value.shape));
                self.shapes.len() - 1
            }),
        };
        self.last_shape = Some((value.shape.clone(), index));
        let mut entry = Vec::new();
        put(&mut entry, index);
        entry.extend(value.bytes());
        entry
    }

    fn add_commands(
        &mut self,
        tick: u32,
        list: Option<&Packed>,
        refused: Option<u32>,
    ) -> Result<()> {
        let Some(list) = list else { return Ok(()) };
        let commands = list.value()?.into_items();
        let listed: Vec<String> = commands.iter().take(MAX_COMMANDS).map(excerpt).collect();
        let more = commands.len() - listed.len();
        self.commands.push_json(tick, &(listed, more, refused.unwrap_or(0)), false);
        Ok(())
    }
}
