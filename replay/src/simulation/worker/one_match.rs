//! A game that lives in globals: the first match is played here, and each later one in a new process.

use std::process::ExitStatus;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use super::protocol::{Batch, Question, Reply, Request, Sent};
use super::{Worker, lacks};
use crate::diff::Mask;
use crate::encoding::{HashScheme, Packed, Packer, StateHash};
use crate::error::{Error, Result};
use crate::game::{Asset, Entity, Findings, Invariant, Outcome, Pace};
use crate::simulation::outline::{intern, outline_stored};
use crate::simulation::{
    Advice, AnyGame, FuzzedGame, FuzzedMatch, Match, Node, Rewind, StageWatcher, Start, Stored,
};

pub(crate) struct OneMatchAProcess<G> {
    game: G,
    start_worker: fn() -> Result<Worker>,
    has_played: AtomicBool,
}

impl<G> OneMatchAProcess<G> {
    pub(crate) fn new(game: G, start_worker: fn() -> Result<Worker>) -> Self {
        Self { game, start_worker, has_played: AtomicBool::new(false) }
    }
}

impl<G: AnyGame> AnyGame for OneMatchAProcess<G> {
    fn name(&self) -> &str {
        self.game.name()
    }

    fn rules_version(&self) -> u32 {
        self.game.rules_version()
    }

    fn pace(&self) -> Pace {
        self.game.pace()
    }

    fn start(&self, start: Start<'_>) -> Result<Box<dyn Match + '_>> {
        if !self.has_played.swap(true, SeqCst) {
            return self.game.start(start);
        }
        let request = Request::start(self.name(), start, true);
        Ok(Box::new(Elsewhere::start(&self.game, self.start_worker, request)?))
    }

    fn rewrite(&self, kind: Stored, value: &Packed, packer: &mut Packer) -> Result<Packed> {
        self.game.rewrite(kind, value, packer)
    }

    fn invariants(&self) -> Option<&[Invariant]> {
        self.game.invariants()
    }

    fn has_observers(&self) -> bool {
        self.game.has_observers()
    }

    fn for_fuzzer(&self) -> Option<&dyn FuzzedGame> {
        self.game.for_fuzzer()
    }

    fn advice(&self, advice: Advice) -> &str {
        self.game.advice(advice)
    }
}

/// A match in a process of its own. It is never told of ticks ahead, so that a hang or a crash
/// comes in the call that caused it.
struct Elsewhere<'a> {
    game: &'a dyn AnyGame,
    start_worker: fn() -> Result<Worker>,
    worker: Worker,
    start: Request,
    assets: Vec<Asset>,
    /// The last reply that had hashes.
    last: Reply,
    is_checking: bool,
}

impl<'a> Elsewhere<'a> {
    fn start(
        game: &'a dyn AnyGame,
        start_worker: fn() -> Result<Worker>,
        start: Request,
    ) -> Result<Self> {
        let (worker, assets, last) = (start_worker()?, Vec::new(), Reply::default());
        let mut this = Self { game, start_worker, worker, start, assets, last, is_checking: false };
        this.last = this.send(this.start.clone())?;
        if this.last.cannot_restore {
            return Err(crate::simulation::features::lacks(game, Advice::NoRestore));
        }
        this.assets = std::mem::take(&mut this.last.assets);
        Ok(this)
    }

    fn send(&self, request: Request) -> Result<Reply> {
        let mut reply = self.worker.send(request).inspect_err(|_| {
            self.worker.exit_status().inspect(|status| end_likewise(*status));
        })?;
        if let Some(cause) = reply.refused_setup.take() {
            return Err(Error::Refused { what: "setup", cause });
        }
        let mut reply = reply.unless_error()?;
        reply.panic.take().map_or(Ok(reply), |panic| Err(Error::Panicked { tick: 0, panic }))
    }

    fn ask(&self, question: Question) -> Result<Reply> {
        self.send(Request::Ask(question))
    }

    /// For a call that has no error to return.
    fn insist(&self, question: Question) -> Reply {
        self.ask(question).unwrap_or_else(|error| match error {
            Error::Panicked { panic, .. } => std::panic::resume_unwind(Box::new(panic)),
            error => panic!("{error}"),
        })
    }
}

/// The tools know how to outlive a game that ends their own process.
fn end_likewise(status: ExitStatus) {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
    std::process::exit(status.code().unwrap_or(2));
}

impl Match for Elsewhere<'_> {
    fn step(
        &mut self,
        commands: Option<&Packed>,
        stages: Option<StageWatcher<'_>>,
    ) -> Result<Option<u32>> {
        let request = if stages.is_some() { Request::Stages } else { Request::Run };
        self.last = self.send(request(Batch::new(&[commands], true)?))?;
        if let Some(watcher) = stages {
            self.last.stages.drain(..).for_each(|(name, it)| watcher(&name, it.unpack("state")));
        }
        Ok(self.last.refusals)
    }

    fn state(&mut self) -> Result<Packed> {
        Ok(self.send(Request::State {})?.state.ok_or_else(|| lacks("the state"))?.unpack("state"))
    }

    fn hash(&mut self, scheme: HashScheme) -> Result<StateHash> {
        match (&self.start, self.last.hashes.last()) {
            (Request::Start { hash, .. }, Some(last)) if *hash == Some(scheme) => Ok(*last),
            _ => Ok(self.state()?.hash_as(scheme)),
        }
    }

    fn masked_hash(&mut self, _: &Mask) -> Result<StateHash> {
        self.last.masked_hashes.last().copied().ok_or_else(|| lacks("the hash of a tick"))
    }

    fn save(&mut self) -> Result<Packed> {
        Ok(self.ask(Question::Save)?.state.ok_or_else(|| lacks("the state"))?.unpack("state"))
    }

    fn restore(&mut self, saved: &Packed) -> Result<bool> {
        let mut start = self.start.clone();
        if let Request::Start { state, .. } = &mut start {
            *state = Some(Sent::new(saved.clone(), true));
        }
        let was_checking = self.is_checking;
        match Self::start(self.game, self.start_worker, start) {
            Err(Error::Unsupported { .. }) => return Ok(false),
            restored => *self = restored?,
        }
        if was_checking {
            self.start_checking();
        }
        Ok(true)
    }

    fn rewind(&mut self, saved: &Packed) -> Result<Rewind> {
        let reply = self.ask(Question::Rewind(Sent::new(saved.clone(), true)))?;
        if reply.cannot_restore {
            return Ok(if self.restore(saved)? {
                Rewind::ByRestoring
            } else {
                Rewind::Unsupported
            });
        }
        self.last = reply;
        Ok(Rewind::Own)
    }

    fn assets(&mut self) -> Vec<Asset> {
        self.assets.clone()
    }

    fn is_over(&mut self) -> bool {
        self.insist(Question::IsOver).is_over
    }

    fn reports_outcome(&mut self) -> Result<bool> {
        Ok(self.send(Request::State {})?.reports_outcome)
    }

    fn outcome(&mut self) -> Result<Option<Outcome>> {
        Ok(self.send(Request::State {})?.outcome)
    }

    fn events(&mut self) -> Result<Vec<String>> {
        Ok(self.ask(Question::Events)?.events)
    }

    fn start_checking(&mut self) {
        self.is_checking = self.game.invariants().is_some();
        if self.is_checking {
            self.insist(Question::StartChecking);
        }
    }

    fn check(&mut self, tick: u32, findings: &mut Findings) {
        let broken = self.is_checking.then(|| self.insist(Question::Check(tick)).broken).flatten();
        if let Some((invariant, message)) = broken {
            findings.broken(intern(&invariant), [] as [Entity; 0], message);
        }
    }

    fn observe(&mut self) {
        self.insist(Question::Observe);
    }

    fn for_fuzzer(&mut self) -> Option<&mut dyn FuzzedMatch> {
        Some(self)
    }
}

impl FuzzedMatch for Elsewhere<'_> {
    fn outline_state(&mut self, nodes: &mut Vec<Node>) -> Result<()> {
        outline_stored(&self.state()?, nodes)
    }
}
