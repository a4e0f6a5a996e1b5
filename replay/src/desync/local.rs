//! This build as one side of a comparison, playing plainly or in one of an audit's manners.

use std::borrow::Borrow;

use super::mask::Mask;
use super::protocol::{Reply, Request, Side};
use crate::encoding::Packer;
use crate::file::read_commands;
use crate::game::{create, restore_error};
use crate::kit::Checks;
use crate::panics::catch;
use crate::player::{begin, hash_game};
use crate::{Error, Findings, Game, Kit, Packed, Panic, Replay, Result, Step};

/// How many ticks of another match an audit plays.
const OTHER_MATCH_TICKS: usize = 2000;

/// Ways to play the same commands that must all give the same states.
#[derive(Clone)]
pub(crate) enum Manner {
    Plain,
    /// First plays, and throws away, a generated match and a scrambled version of this replay.
    AfterAnotherMatch(Replay),
    /// Runs the observers and invariants on every tick.
    Observed,
    /// Replaces the game with one restored from its state, at every tick divisible by this.
    RestoringEvery(u32),
    /// The same, at one tick only.
    RestoringAt(u32),
    /// Every few ticks plays some of the replay's other commands, then rewinds.
    RollingBack(Vec<Option<Packed>>),
}

pub(crate) struct Local<'a, G: Game> {
    kit: &'a Kit<G>,
    manner: Manner,
    request: Option<Request>,
    live: Option<Live<G>>,
}

struct Live<G: Game> {
    setup: G::Setup,
    game: G,
    tick: u32,
    mask: Option<Mask>,
    checks: Option<Box<dyn Checks<G>>>,
    events: Vec<G::Event>,
    encoded: Vec<u8>,
    states: Packer,
}

impl<'a, G: Game> Local<'a, G> {
    pub(crate) fn new(kit: &'a Kit<G>, manner: Manner) -> Self {
        Self { kit, manner, request: None, live: None }
    }

    fn answer(&mut self, request: Request, reply: &mut Reply) -> Result<()> {
        if let Request::Start { setup, tick, state, ignore, .. } = request {
            self.live = None;
            let state = state.map(|state| state.unpack("state"));
            return self.start(&setup.unpack("setup"), tick, state.as_ref(), ignore, reply);
        }
        let live =
            self.live.as_mut().ok_or_else(|| Error::Invalid("no match was started".into()))?;
        let by_stages = matches!(request, Request::Stages(_));
        if let Request::Run(batch) | Request::Stages(batch) = request {
            for commands in batch.unpack() {
                let commands = read_commands(commands.as_ref())?;
                if let Manner::RollingBack(wrong) = &self.manner {
                    live.mispredict(wrong)?;
                }
                live.step(&commands, by_stages, reply)?;
                live.end_tick(self.kit, &self.manner, reply)?;
            }
            if !by_stages {
                return Ok(());
            }
        }
        reply.state = Some(live.states.pack::<G::State>(live.game.state().borrow())?.into());
        Ok(())
    }

    fn start(
        &mut self,
        setup: &Packed,
        tick: u32,
        state: Option<&Packed>,
        ignore: Option<Vec<String>>,
        reply: &mut Reply,
    ) -> Result<()> {
        if let Manner::AfterAnotherMatch(replay) = &self.manner {
            // Only what it leaves behind matters, however it ends.
            let _ = catch(|| play_another_match(self.kit, replay));
        }
        let setup: G::Setup = setup.read()?;
        let game: G = match begin(&setup, state) {
            Err(Error::Unsupported { .. }) => {
                reply.cannot_restore = true;
                return Ok(());
            }
            game => game?,
        };
        reply.assets = game.assets();
        let checks = self.kit.checks.filter(|_| matches!(self.manner, Manner::Observed));
        let live = self.live.insert(Live {
            checks: checks.map(|start| start(&setup, &game)),
            setup,
            game,
            tick,
            mask: ignore.map(Mask::new).transpose()?,
            events: Vec::new(),
            encoded: Vec::new(),
            states: Packer::new("state"),
        });
        live.end_tick(self.kit, &self.manner, reply)
    }
}

impl<G: Game> Live<G> {
    fn step(&mut self, commands: &[G::Command], by_stages: bool, reply: &mut Reply) -> Result<()> {
        let Self { setup, game, events, states, .. } = self;
        self.tick = self.tick.wrapping_add(1);
        events.clear();
        match &mut self.checks {
            Some(checks) if !by_stages => {
                checks.step(setup, game, self.tick, commands, events, &mut Findings::default());
            }
            _ if !by_stages => game.step(commands, &mut Step::new(events)),
            _ => {
                let mut failure = None;
                let mut watcher = |stage: &'static str, game: &G| match states
                    .pack::<G::State>(game.state().borrow())
                {
                    Ok(state) => reply.stages.push((stage.to_owned(), state.into())),
                    Err(error) => failure = Some(error),
                };
                game.step(commands, &mut Step::watched(events, &mut watcher));
                return failure.map_or(Ok(()), Err);
            }
        }
        Ok(())
    }

    fn end_tick(&mut self, kit: &Kit<G>, manner: &Manner, reply: &mut Reply) -> Result<()> {
        let restoring = match *manner {
            Manner::RestoringEvery(ticks) => self.tick.is_multiple_of(ticks),
            Manner::RestoringAt(tick) => self.tick == tick,
            _ => false,
        };
        if restoring {
            let state = self.saved()?;
            self.game = G::restore(&self.setup, state).map_err(restore_error::<G>)?;
        }
        let hash = hash_game(&self.game, &mut self.encoded)?;
        if let Some(mask) = &self.mask {
            // Learning the shape costs more than decoding, so it waits until decoding needs it.
            let value = self.states.wrap(self.encoded.clone()).value();
            let value = value
                .or_else(|_| self.states.pack::<G::State>(self.game.state().borrow())?.value())?;
            reply.masked_hashes.push(mask.hash(value));
        }
        // After the hash, as in a real game, where a frame is drawn once its tick is recorded.
        if matches!(manner, Manner::Observed) {
            kit.observers.iter().for_each(|observe| observe(&self.game, &self.events));
        }
        reply.hashes.push(hash);
        Ok(())
    }

    fn saved(&mut self) -> Result<G::State> {
        crate::player::copy_state(&self.game, &mut self.encoded)
    }

    fn mispredict(&mut self, wrong: &[Option<Packed>]) -> Result<()> {
        // Odd periods, so that the rewinds do not fall in step with a game's own rhythms.
        if wrong.is_empty() || self.tick % 3 != 1 {
            return Ok(());
        }
        let saved = self.saved()?;
        for ahead in 0..=self.tick as usize % 7 {
            let commands = &wrong[(self.tick as usize / 3 + ahead) % wrong.len()];
            self.events.clear();
            self.game.step(&read_commands(commands.as_ref())?, &mut Step::new(&mut self.events));
        }
        self.game.rewind(&self.setup, saved).map_err(restore_error::<G>)
    }
}

fn play_another_match<G: Game>(kit: &Kit<G>, replay: &Replay) -> Result<()> {
    let setup: G::Setup = replay.setup().read()?;
    let mut game: G = begin(&setup, replay.start_state()?.as_ref())?;
    let ticks = replay.ticks().take(OTHER_MATCH_TICKS).collect::<Result<Vec<_>>>()?;
    for tick in ticks.iter().rev() {
        crate::step(&mut game, &tick.read_commands()?);
    }
    let Some(hooks) = &kit.generator else { return Ok(()) };
    let bytes = crate::fuzz::case_bytes(0, 0);
    let Ok(mut plan) = (hooks.generate)(&mut arbitrary::Unstructured::new(&bytes)) else {
        return Ok(());
    };
    let mut game: G = create(&plan.setup)?;
    for tick in (1..=plan.ticks).take(OTHER_MATCH_TICKS) {
        let commands = (plan.driver)(&game, tick);
        crate::step(&mut game, &commands);
    }
    Ok(())
}

impl<G: Game> Side for Local<'_, G> {
    fn send(&mut self, request: Request) {
        self.request = Some(request);
    }

    fn receive(&mut self) -> Result<Reply> {
        let request = self.request.take().expect("every reply has a request");
        let mut reply = Reply::default();
        match catch(|| self.answer(request, &mut reply)) {
            // Refusing a state that it made itself is a fault of the game, not of the input.
            Ok(Err(error @ Error::Refused { .. })) if self.live.is_some() => {
                reply.panic = Some(Panic { message: error.to_string(), location: String::new() });
            }
            Ok(answered) => answered?,
            Err(panic) => reply.panic = Some(panic),
        }
        Ok(reply)
    }
}
