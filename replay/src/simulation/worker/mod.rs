//! A game in another process. `docs/worker-protocol.md` specifies what is said to it.

#[cfg(feature = "cli")]
mod one_match;
mod other_dates;
mod process;
mod protocol;
mod serve;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

pub use self::process::Worker;
use self::protocol::{Batch, Offered, Reply, Request};
pub use self::serve::serve;
#[cfg(feature = "cli")]
pub(crate) use self::{one_match::OneMatchAProcess, process::Process, process::shell};
use super::{AnyGame, Match, StageWatcher, Start};
use crate::diff::Mask;
use crate::encoding::{HashScheme, Packed, StateHash};
use crate::error::{Error, Result};
use crate::game::{Asset, Outcome, Pace};
use crate::panics::Panic;

/// Batches grow until they take about this long, which keeps a slow worker far from its time
/// limit and bounds the ticks played past a difference. It has no bearing on any result.
const BATCH_TIME: Duration = Duration::from_millis(100);
const MAX_BATCH_TICKS: usize = 4096;

/// One of the games of a [`Worker`]. A worker plays one match at a time, so starting a match
/// ends the one before it.
pub struct WorkerGame<'a> {
    worker: &'a Worker,
    offered: &'a Offered,
}

impl Worker {
    /// The worker's game of this name, for any tool to play.
    ///
    /// # Errors
    ///
    /// [`Error::Worker`] if it has none.
    pub fn game(&self, name: &str) -> Result<WorkerGame<'_>> {
        let offered = self.games.iter().find(|offered| offered.name == name);
        let missing = || Error::Worker(format!("the worker does not have the game `{name}`"));
        Ok(WorkerGame { worker: self, offered: offered.ok_or_else(missing)? })
    }
}

impl AnyGame for WorkerGame<'_> {
    fn name(&self) -> &str {
        &self.offered.name
    }

    fn rules_version(&self) -> u32 {
        self.offered.rules_version
    }

    fn pace(&self) -> Pace {
        self.offered.pace.unwrap_or(Pace::TicksPerSecond(60))
    }

    fn knows_hash(&self, scheme: HashScheme) -> bool {
        scheme == HashScheme::Postcard || self.offered.has_format_2()
    }

    fn start(&self, start: Start<'_>) -> Result<Box<dyn Match + '_>> {
        let has_format_2 = self.offered.has_format_2();
        let scheme = if has_format_2 { start.scheme } else { HashScheme::Postcard };
        let mut reply = self.worker.ask(Request::start(self.name(), start, has_format_2))?;
        if reply.cannot_restore {
            let lack = "cannot continue from a saved state: implement `Game::restore`".to_owned();
            return Err(Error::Unsupported { game: self.name().to_owned(), lack });
        }
        let mut remote = Remote {
            worker: self.worker,
            offered: self.offered,
            scheme,
            next_tick: start.tick,
            assets: std::mem::take(&mut reply.assets),
            hashes: (StateHash(0), None),
            ahead: VecDeque::new(),
            panic: None,
            batch_ticks: 2,
        };
        remote.take_ticks(&mut reply);
        remote.advance()?;
        Ok(Box::new(remote))
    }
}

/// A tick's hash, and its masked hash if the match has a mask.
type Hashes = (StateHash, Option<StateHash>);

struct Remote<'a> {
    worker: &'a Worker,
    offered: &'a Offered,
    scheme: HashScheme,
    next_tick: u32,
    assets: Vec<Asset>,
    hashes: Hashes,
    /// The ticks that the worker has played and this has not yet stepped, and what came after.
    ahead: VecDeque<Hashes>,
    panic: Option<Panic>,
    batch_ticks: usize,
}

impl Remote<'_> {
    fn take_ticks(&mut self, reply: &mut Reply) {
        let mut masked = reply.masked_hashes.iter().copied();
        self.ahead.extend(reply.hashes.iter().map(|&hash| (hash, masked.next())));
        self.panic = reply.panic.take();
    }

    fn advance(&mut self) -> Result<()> {
        let tick = self.next_tick;
        self.next_tick = tick.wrapping_add(1);
        self.hashes = self.ahead.pop_front().ok_or_else(|| match self.panic.clone() {
            Some(panic) => Error::Panicked { tick, panic },
            None => lacks("the hash of a tick"),
        })?;
        Ok(())
    }

    fn is_ahead(&self) -> bool {
        !self.ahead.is_empty() || self.panic.is_some()
    }

    fn look(&self) -> Result<Reply> {
        if self.is_ahead() {
            return Err(Error::Worker("the worker has played past this tick".to_owned()));
        }
        let mut reply = self.worker.ask(Request::State {})?;
        let tick = self.next_tick.wrapping_sub(1);
        reply.panic.take().map_or(Ok(reply), |panic| Err(Error::Panicked { tick, panic }))
    }
}

impl Match for Remote<'_> {
    fn step(
        &mut self,
        commands: Option<&Packed>,
        stages: Option<StageWatcher<'_>>,
    ) -> Result<Option<u32>> {
        if let Some(watcher) = stages {
            let mut reply = self
                .worker
                .ask(Request::Stages(Batch::new(&[commands], self.offered.has_format_2())?))?;
            self.take_ticks(&mut reply);
            reply
                .stages
                .into_iter()
                .for_each(|(name, state)| watcher(&name, state.unpack("state")));
        } else if !self.is_ahead() {
            self.expect(&[commands])?;
        }
        self.advance().map(|()| None)
    }

    fn state(&mut self) -> Result<Packed> {
        Ok(self.look()?.state.ok_or_else(|| lacks("the state"))?.unpack("state"))
    }

    fn hash(&mut self, scheme: HashScheme) -> Result<StateHash> {
        if scheme != self.scheme {
            let lack =
                "is served by a worker that cannot give hashes of the file's format".to_owned();
            return Err(Error::Unsupported { game: self.offered.name.clone(), lack });
        }
        Ok(self.hashes.0)
    }

    fn masked_hash(&mut self, _: &Mask) -> Result<StateHash> {
        self.hashes.1.ok_or_else(|| lacks("the hash of a tick"))
    }

    fn assets(&mut self) -> Vec<Asset> {
        self.assets.clone()
    }

    fn reports_outcome(&mut self) -> Result<bool> {
        Ok(self.look()?.reports_outcome)
    }

    fn outcome(&mut self) -> Result<Option<Outcome>> {
        Ok(self.look()?.outcome)
    }

    fn lookahead(&self) -> usize {
        if self.is_ahead() { 0 } else { self.batch_ticks }
    }

    fn expect(&mut self, ticks: &[Option<&Packed>]) -> Result<()> {
        let began = Instant::now();
        let mut reply =
            self.worker.ask(Request::Run(Batch::new(ticks, self.offered.has_format_2())?))?;
        self.take_ticks(&mut reply);
        self.batch_ticks = match began.elapsed() < BATCH_TIME {
            true => (self.batch_ticks * 2).min(MAX_BATCH_TICKS),
            false => (self.batch_ticks / 2).max(1),
        };
        match (self.ahead.len() == ticks.len(), &self.panic) {
            (false, None) => Err(lacks("the hash of a tick")),
            _ => Ok(()),
        }
    }
}

fn lacks(what: &str) -> Error {
    Error::Worker(format!("the worker's reply lacks {what}"))
}
