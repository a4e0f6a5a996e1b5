//! A match of a Rust game.

use std::any::Any;
use std::borrow::Borrow;
use std::cell::RefCell;
use std::ops::RangeInclusive;
use std::rc::Rc;

use serde::Serialize;

use super::{Checks, Kit, Narration};
use crate::encoding::{
    FieldPath, HashScheme, Located, Packed, Packer, PartPacker, RepeatPacker, StateHash,
    StateHasher, locate,
};
use crate::error::{Error, Result};
use crate::file::read_commands;
use crate::game::{
    Asset, Canvas, Driver, Findings, Game, Log, Outcome, Step, Stepped, call_optional,
    restore_error,
};
use crate::simulation::{FuzzedMatch, Match, Rewind, StageWatcher, StateCopy};

pub(super) struct Live<'a, G: Game> {
    pub(super) kit: &'a Kit<G>,
    pub(super) setup: Rc<G::Setup>,
    pub(super) game: G,
    driver: Option<&'a RefCell<Driver<G>>>,
    checks: Option<Box<dyn Checks<G>>>,
    /// What the last step took and gave.
    pub(super) commands: Vec<G::Command>,
    pub(super) events: Vec<G::Event>,
    /// The places in `events` of those that refuse a command.
    pub(super) refusals: Vec<usize>,
    stages: Vec<&'static str>,
    /// Whether `commands` are already those of the next step, fresh from the driver.
    is_driven: bool,
    hasher: StateHasher,
    state_packer: StatePacker,
    command_packer: Packer,
}

/// Packs the whole state, or a part of it.
enum StatePacker {
    Whole(RepeatPacker),
    Part(PartPacker),
}

impl StatePacker {
    fn pack<G: Game>(&mut self, game: &G) -> Result<Packed> {
        match self {
            Self::Whole(packer) => packer.pack::<G::State>(game.state().borrow()),
            Self::Part(packer) => packer.pack::<G::State>(game.state().borrow()),
        }
    }
}

impl<'a, G: Game> Live<'a, G> {
    pub(super) fn new(
        kit: &'a Kit<G>,
        setup: Rc<G::Setup>,
        game: G,
        driver: Option<&'a RefCell<Driver<G>>>,
    ) -> Self {
        Self {
            kit,
            setup,
            game,
            driver,
            checks: None,
            commands: Vec::new(),
            events: Vec::new(),
            refusals: Vec::new(),
            stages: Vec::new(),
            is_driven: false,
            hasher: StateHasher::default(),
            state_packer: StatePacker::Whole(RepeatPacker::new("state")),
            command_packer: Packer::new("commands"),
        }
    }

    fn rewind_to(&mut self, state: G::State) -> Result<Rewind> {
        let (rewound, is_own) = call_optional(|| self.game.rewind(&self.setup, state));
        match rewound.map_err(restore_error::<G>) {
            Err(Error::Unsupported { .. }) => Ok(Rewind::Unsupported),
            rewound => rewound.map(|()| if is_own { Rewind::Own } else { Rewind::ByRestoring }),
        }
    }
}

impl<G: Game> Match for Live<'_, G> {
    fn step(
        &mut self,
        commands: Option<&Packed>,
        mut watcher: Option<StageWatcher<'_>>,
    ) -> Result<Option<u32>> {
        if !std::mem::take(&mut self.is_driven) {
            self.commands = read_commands(commands)?;
        }
        let Self { game, commands, events, stages, checks, state_packer, .. } = self;
        events.clear();
        stages.clear();
        let (is_watched, mut watched) = (checks.is_some() || watcher.is_some(), Ok(()));
        let mut on_mark = |stage: &'static str, game: &G| {
            stages.push(stage);
            if let Some(watcher) = &mut watcher {
                match state_packer.pack(game) {
                    Ok(state) => watcher(stage, state),
                    Err(error) => watched = Err(error),
                }
            }
            if let Some(checks) = checks {
                checks.after_stage(stage, game);
            }
        };
        let mut step =
            if is_watched { Step::watched(events, &mut on_mark) } else { Step::new(events) };
        game.step(commands, &mut step);
        let refusals = step.refusals();
        self.refusals = step.refusals;
        watched.map(|()| Some(refusals))
    }

    fn state(&mut self) -> Result<Packed> {
        self.state_packer.pack(&self.game)
    }

    fn locate(&mut self, path: &FieldPath) -> Result<Option<Located>> {
        locate::<G::State, _>(|| self.game.state(), path)
    }

    fn narrow(&mut self, paths: &[FieldPath]) {
        self.state_packer = StatePacker::Part(PartPacker::new(paths));
    }

    fn hash(&mut self, scheme: HashScheme) -> Result<StateHash> {
        self.hasher.hash::<G::State>(self.game.state().borrow(), scheme)
    }

    fn copy_state(&mut self) -> Option<Box<dyn StateCopy>> {
        self.kit.copy_state.map(|copy| copy(&self.game))
    }

    fn restore(&mut self, state: &Packed) -> Result<bool> {
        let state = state.read_own()?;
        match G::restore(&self.setup, state).map_err(restore_error::<G>) {
            Err(Error::Unsupported { .. }) => return Ok(false),
            restored => self.game = restored?,
        }
        Ok(true)
    }

    fn rewind(&mut self, state: &Packed) -> Result<Rewind> {
        self.rewind_to(state.read_own()?)
    }

    fn rewind_to_copy(&mut self, state: Box<dyn StateCopy>) -> Result<Rewind> {
        let state = (state as Box<dyn Any>).downcast::<Copied<G::State>>();
        self.rewind_to(state.expect("the copy is of this match").0)
    }

    fn assets(&mut self) -> Vec<Asset> {
        self.game.assets()
    }

    fn is_over(&mut self) -> bool {
        self.game.is_over()
    }

    fn reports_outcome(&mut self) -> Result<bool> {
        Ok(call_optional(|| self.game.outcome()).1)
    }

    fn outcome(&mut self) -> Result<Option<Outcome>> {
        Ok(self.game.outcome())
    }

    fn events(&mut self) -> Result<Vec<String>> {
        let json = self.events.iter().map(serde_json::to_string).collect::<Result<_, _>>();
        json.map_err(|error| Error::Unstorable {
            path: "event".to_owned(),
            cause: format!("it has no JSON form: {error}"),
        })
    }

    fn start_checking(&mut self) {
        self.checks = self.kit.invariants.map(|(_, start)| start(&self.setup, &self.game));
    }

    fn check(&mut self, tick: u32, findings: &mut Findings) {
        let Self { setup, game, commands, events, stages, checks: Some(checks), .. } = self else {
            return;
        };
        checks.check(&Stepped { tick, setup, game, commands, events, stages }, findings);
    }

    fn observe(&mut self) {
        let mut canvas = Canvas::default();
        self.draw_events(&mut canvas);
        self.draw(&mut canvas);
        let mut log = Log::default();
        if let Some(narration) = &self.kit.narration {
            narration.tell(&self.game, &self.commands, (&self.events, &self.refusals), &mut log);
        }
        std::hint::black_box((canvas, log));
        self.kit.observers.iter().for_each(|observe| observe(&self.game, &self.events));
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        if let Some(drawing) = &self.kit.drawing {
            (drawing.state)(&self.game, canvas);
        }
    }

    fn draw_events(&mut self, canvas: &mut Canvas) {
        if let Some(drawing) = &self.kit.drawing {
            self.events.iter().for_each(|event| (drawing.event)(&self.game, event, canvas));
        }
    }

    fn narrate(&mut self, log: &mut Log) -> Result<()> {
        let wordless = Narration::wordless();
        let narration = self.kit.narration.as_ref().unwrap_or(&wordless);
        narration.tell(&self.game, &self.commands, (&self.events, &self.refusals), log);
        Ok(())
    }

    fn for_fuzzer(&mut self) -> Option<&mut dyn FuzzedMatch> {
        Some(self)
    }

    fn drive(&mut self, ticks: RangeInclusive<u32>) -> Result<Option<Packed>> {
        let Some(driver) = self.driver else { return Ok(None) };
        self.commands.clear();
        self.commands.extend(ticks.flat_map(|tick| driver.borrow_mut()(&self.game, tick)));
        self.is_driven = true;
        let commands = self.commands.as_slice();
        (!commands.is_empty()).then(|| self.command_packer.pack(commands)).transpose()
    }
}

pub(super) struct Copied<S>(pub(super) S);

impl<S: Serialize + Send + 'static> StateCopy for Copied<S> {
    fn hash(&self, hasher: &mut StateHasher, scheme: HashScheme) -> Result<StateHash> {
        hasher.hash(&self.0, scheme)
    }

    fn pack(&self) -> Result<Packed> {
        Packed::new("state", &self.0)
    }
}
