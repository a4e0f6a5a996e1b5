//! Follows one replay tick by tick, and keeps what the page will show of it.

use std::sync::Arc;

use serde::Serialize;

use super::ending::{LastWord, MatchResult, rollback_steps};
use super::frames::Frames;
use super::states::States;
use super::story::{StoredTopic, Story};
use super::track::{Deflated, Runs, Stretches, Track, put};
use crate::encoding::Shape;
use crate::encoding::{Packed, StateHash};
use crate::error::Error;
use crate::error::Result;
use crate::file::{Ending, Header, Replay, Rollbacks, Ticks, command_values};
use crate::game::canvas::{Canvas, Kind};
use crate::simulation::AnyGame;
use crate::simulation::Match;
use crate::tools::recorded_ticks::RecordedTicks;

/// Once the commands have taken this many deflated bytes, a tick that is not among those all kept
/// lists only so many, and counts the rest.
const COMMAND_BUDGET: usize = 500_000;
const MAX_COMMANDS: usize = 100;

pub(super) struct Reel<'a> {
    replay: &'a Replay,
    game: Option<&'a dyn AnyGame>,
    upcoming: Ticks,
    /// There only while the game is in the recorded state of `tick`.
    playback: Option<RecordedTicks<'a>>,
    tick: u32,
    hash: StateHash,
    picture: Canvas,
    effects: Canvas,
    draws: bool,
    narrates: bool,
    last_word: Option<LastWord>,
    shapes: Vec<Shape>,
    last_shape: Option<(Arc<Shape>, usize)>,
    story: Story,
    pub(super) frames: Frames,
    pub(super) states: States,
    kept: Kept<'a>,
}

enum Layer {
    Picture,
    Effects,
}

/// One replay's part of the page's data.
#[derive(Serialize)]
pub(super) struct Kept<'a> {
    name: &'a str,
    header: &'a Header,
    last_tick: u32,
    result: MatchResult,
    /// The ticks that this build could not play.
    pub(super) gaps: Stretches,
    /// Why the first of them began, and why the pictures or the log stop, if that is so.
    gap_cause: Option<String>,
    drawing_fault: Option<String>,
    narration_fault: Option<String>,
    deaths: Runs,
    rollbacks: Rollbacks,
    /// `Tables` in `page/match.js`.
    tables: Deflated,
    /// Like an entry of `states`: the index of a shape in the tables, and then postcard bytes.
    setup: Deflated,
    log: Vec<StoredTopic>,
    commands: Track,
    pub(super) states: Track,
    pub(super) frames: Track,
}

impl<'a> Reel<'a> {
    /// One of `count` that share a page.
    pub(super) fn new(
        name: &'a str,
        replay: &'a Replay,
        game: Option<&'a dyn AnyGame>,
        count: usize,
    ) -> Result<Self> {
        let kept = Kept {
            name,
            header: replay.header(),
            last_tick: replay.last_tick(),
            result: MatchResult::default(),
            gaps: Stretches::default(),
            gap_cause: game.is_none().then(|| "this program does not have the game".to_owned()),
            drawing_fault: None,
            narration_fault: None,
            deaths: Runs::default(),
            rollbacks: replay.rollbacks(),
            tables: Deflated::default(),
            setup: Deflated::default(),
            log: Vec::new(),
            commands: Track::default(),
            states: Track::default(),
            frames: Track::default(),
        };
        // The page trusts what it decodes, so whatever comes from the file is read here first.
        replay.setup().value()?;
        Ok(Self {
            replay,
            game,
            upcoming: replay.ticks(),
            playback: None,
            tick: 0,
            hash: replay.header().start_hash,
            picture: Canvas::default(),
            effects: Canvas::default(),
            draws: game.is_some_and(|game| game.draws()),
            narrates: true,
            last_word: None,
            shapes: Vec::new(),
            last_shape: None,
            story: Story::new(count),
            frames: Frames::default(),
            states: States::default(),
            kept,
        })
    }

    /// Moves on to `tick`, which follows the last one given. Frames are `stride` ticks apart, unless
    /// it is one of the `dense` ticks that are all kept.
    pub(super) fn advance(&mut self, tick: u32, dense: bool, stride: u32) -> Result<()> {
        self.tick = tick;
        let start = self.replay.start_tick();
        if !self.is_recorded() {
            self.playback = None;
            return Ok(());
        }
        self.story.begin(dense);
        if let Some(playback) = &mut self.playback {
            if self.kept.note_failure(playback.step()).is_none() {
                self.playback = None;
            }
            if self.sketch(Layer::Effects) {
                if self.effects.items.iter().any(|item| item.kind == Kind::Death) {
                    self.kept.deaths.push(tick);
                }
                self.frames.add_effects(tick, &self.effects, if dense { 1 } else { stride });
            }
            self.narrate();
        }
        if tick > start {
            let recorded = self.upcoming.next().expect("the tick is in range")?;
            self.hash = recorded.hash;
            self.keep_story(tick, recorded.commands.as_ref(), recorded.refusals, dense)?;
        }
        // A stored state puts a game that has left the recording back on it.
        if let (None, Some(game), true) =
            (&self.playback, self.game, tick == start || self.stored())
        {
            self.playback = self.kept.note_failure(RecordedTicks::from(game, self.replay, tick));
        }
        match &mut self.playback {
            None => self.kept.gaps.push(tick),
            Some(playback) if tick == self.replay.last_tick() => {
                let ask = |live: &mut dyn Match| {
                    Ok(LastWord { is_over: live.is_over(), outcome: live.outcome()? })
                };
                // `verify` has reported an outcome that panics.
                self.last_word = playback.run.with(ask).ok();
            }
            Some(_) => {}
        }
        Ok(())
    }

    /// Whether both files have a hash of the present tick, and those show that the states differ.
    pub(super) fn is_known_to_differ(&self, other: &Self) -> bool {
        let is_comparable = self.replay.hash_scheme() == other.replay.hash_scheme();
        is_comparable && self.is_recorded() && other.is_recorded() && self.hash != other.hash
    }

    pub(super) fn deflated_bytes(&self) -> usize {
        let tracks = [&self.frames.track, &self.states.track, &self.kept.commands];
        tracks.iter().map(|track| track.cost.total).sum::<usize>() + self.story.deflated_bytes()
    }

    pub(super) fn has_frame(&self) -> bool {
        self.draws && self.playback.is_some()
    }

    pub(super) fn has_state(&self) -> bool {
        self.playback.is_some() || self.stored()
    }

    pub(super) fn keep_frame(&mut self, sampled: bool) {
        if self.sketch(Layer::Picture) {
            self.frames.push(self.tick, &self.picture, sampled);
        }
    }

    /// Returns the size of the state, or 0 if there is none to keep.
    pub(super) fn keep_state(&mut self, sampled: bool) -> Result<usize> {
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
        let Some(state) = state else { return Ok(0) };
        let entry = self.entry(&state);
        self.states.push(self.tick, entry, sampled);
        Ok(state.bytes().len())
    }

    pub(super) fn finish(mut self) -> Result<Kept<'a>> {
        let replay = self.replay;
        if let Ending::Unfinished { tick, commands, .. } = replay.ending() {
            self.story.begin(true);
            self.keep_story(*tick, commands.as_ref(), None, true)?;
        }
        let setup = Deflated::new(&self.entry(replay.setup()));
        let mut kept = Kept {
            result: MatchResult::new(replay, self.last_word.as_ref()),
            tables: Deflated::of_json(&(
                &self.shapes,
                &self.frames.labels,
                rollback_steps(replay)?,
            )),
            setup,
            log: self.story.finish(),
            states: self.states.track,
            frames: self.frames.track,
            ..self.kept
        };
        for track in [&mut kept.states, &mut kept.commands, &mut kept.frames] {
            track.close();
        }
        Ok(kept)
    }

    fn is_recorded(&self) -> bool {
        (self.replay.start_tick()..=self.replay.last_tick()).contains(&self.tick)
    }

    fn stored(&self) -> bool {
        self.replay.stored_ticks(self.tick..=self.tick).next().is_some()
    }

    /// Draws on a clean canvas, if there is a game to draw. One panic ends all drawing.
    fn sketch(&mut self, layer: Layer) -> bool {
        let Some(playback) = self.playback.as_mut().filter(|_| self.draws) else { return false };
        let drawn = playback.run.ask(|live| match layer {
            Layer::Picture => live.draw(self.picture.cleared()),
            Layer::Effects => live.draw_events(self.effects.cleared()),
        });
        if let Err(Error::Panicked { panic, .. }) = drawn {
            let fault = format!("The game's drawing panics at tick {}: {panic}", self.tick);
            (self.kept.drawing_fault, self.draws) = (Some(fault), false);
        }
        self.draws
    }

    /// One failure ends all narration.
    fn narrate(&mut self) {
        let Some(playback) = self.playback.as_mut().filter(|_| self.narrates) else { return };
        let cause = match playback.run.with(|live| live.narrate(&mut self.story.log)) {
            Ok(()) => return,
            Err(Error::Panicked { panic, .. }) => format!("the game's narration panics: {panic}"),
            Err(error) => error.to_string(),
        };
        let fault = format!("The log has no events from tick {} on, since {cause}.", self.tick);
        (self.kept.narration_fault, self.narrates) = (Some(fault), false);
        self.story.log.lines.clear();
    }

    fn keep_story(
        &mut self,
        tick: u32,
        commands: Option<&Packed>,
        refused: Option<u32>,
        dense: bool,
    ) -> Result<()> {
        let commands: Vec<_> = command_values(commands)?.iter().map(ToString::to_string).collect();
        self.story.keep(tick, &commands, dense);
        if !commands.is_empty() {
            let lists_all = dense || self.kept.commands.cost.total < COMMAND_BUDGET;
            let more = if lists_all { 0 } else { commands.len().saturating_sub(MAX_COMMANDS) };
            let listed = &commands[..commands.len() - more];
            self.kept.commands.push_json(tick, &(listed, more, refused.unwrap_or(0)));
        }
        Ok(())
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
        let mut entry = Vec::with_capacity(value.bytes().len() + 2);
        put(&mut entry, index);
        entry.extend(value.bytes());
        entry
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
}
