//! Plays a replay once, as fast as it can, up to the first thing that is wrong.

use std::mem::take;
use std::sync::mpsc::{Receiver, Sender, channel, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

use super::condition::Condition;
use super::evidence::{Probe, Seen};
use super::hash_seeds::HashSeeds;
use super::playthrough::Playthrough;
use super::results::Ended;
use super::script::Script;
use crate::encoding::{HashScheme, StateHash, StateHasher};
use crate::error::Result;
use crate::game::{Asset, Violation};
use crate::simulation::{AnyGame, StateCopy, WORTH_COPYING_BYTES, guard};

/// Waking the thread that hashes costs as much as a copy, so it is handed several small ones.
const BATCH_TICKS: usize = 4;
const BATCH_BYTES: usize = 512 << 10;

pub(crate) struct FirstPass {
    /// With a mask, this expects the hashes that the pass saw.
    pub(crate) script: Script,
    /// What the game loaded, unless it panicked first.
    pub(crate) assets: Option<Vec<Asset>>,
    /// The first tick that panics or is not the recorded one.
    pub(crate) stray: Option<Probe>,
    /// A broken invariant that came before that.
    pub(crate) broken: Option<(u32, Violation)>,
    /// What the last tick that was asked for gave, if the pass got there.
    pub(crate) last: Option<Probe>,
    pub(crate) ended: Option<Ended>,
    pub(crate) unchecked: Unchecked,
    pub(crate) time: Duration,
    /// Whether the game was seen to use hash containers, so that another play may differ by chance.
    pub(crate) may_be_lucky: bool,
}

/// The ticks that a mask leaves undecided: their whole states differ, and one is not stored.
#[derive(Clone, Copy, Default)]
pub(crate) struct Unchecked {
    pub(crate) count: u32,
    pub(crate) first: u32,
    /// Whether the cause is rather that two files' hashes are of two schemes.
    pub(crate) has_two_schemes: bool,
}

impl Unchecked {
    pub(crate) fn add(&mut self, tick: u32) {
        self.first = if self.count == 0 { tick } else { self.first };
        self.count += 1;
    }
}

type Batch = Vec<(u32, StateHash, Box<dyn StateCopy>)>;

pub(crate) fn first_pass(
    game: &dyn AnyGame,
    script: &Script,
    condition: &Condition,
    until: u32,
    two_cores: bool,
) -> Result<FirstPass> {
    let (began, seeds) = (Instant::now(), HashSeeds::count());
    let mut play = Playthrough::start(game, script, condition)?;
    let mut pass = FirstPass {
        script: script.clone(),
        assets: play.ask(|run| run.ask(|live| live.assets()))?,
        stray: None,
        broken: None,
        last: None,
        ended: None,
        unchecked: Unchecked::default(),
        time: Duration::ZERO,
        may_be_lucky: false,
    };
    let mut is_followed = pass.judge(&play)?;
    if is_followed && two_cores && script.mask.is_none() {
        pass.stray = follow_on_two_cores(&mut play, until, script.scheme)?;
        is_followed = pass.stray.is_none() && pass.judge(&play)?;
    }
    while is_followed && play.findings.violation().is_none() && play.advance(until)? {
        is_followed = pass.judge(&play)?;
    }
    if is_followed && play.findings.violation().is_none() {
        pass.last = Some(Probe::of(play.tick, play.seen.clone()));
        if play.tick == script.replay.last_tick() {
            pass.ended = play.ask(Ended::of)?;
        }
    }
    if pass.stray.is_none() && !is_followed {
        pass.stray = Some(play.glance());
    }
    let broken = play.findings.violation().filter(|_| pass.stray.is_none());
    pass.broken = broken.map(|violation| (play.tick, violation.clone()));
    pass.time = began.elapsed();
    pass.may_be_lucky = seeds.has_risen() || script.replay.has_hash_containers();
    Ok(pass)
}

impl FirstPass {
    /// Whether nothing shows that the tick differs from the recorded one.
    fn judge(&mut self, play: &Playthrough<'_>) -> Result<bool> {
        let Seen::State(hash) = play.seen else { return Ok(false) };
        let is_recorded = play.recorded.is_none() || play.whole == play.recorded;
        if self.script.mask.is_none() {
            return Ok(is_recorded);
        }
        self.script.expect(play.tick, hash, None);
        if is_recorded {
            return Ok(true);
        }
        let Some(stored) = self.script.replay.stored_state(play.tick)? else {
            self.unchecked.add(play.tick);
            return Ok(true);
        };
        Ok(self.script.hash_of(&stored)? == hash)
    }
}

/// Plays on while another thread hashes copies of the states, if they are worth that. Gives the
/// first tick that this thread finds wrong.
fn follow_on_two_cores(
    play: &mut Playthrough<'_>,
    until: u32,
    scheme: HashScheme,
) -> Result<Option<Probe>> {
    let copy = play.ask(|run| run.ask(|live| live.copy_state()))?.flatten();
    let size = copy.and_then(|copy| copy.pack().ok()).map_or(0, |state| state.bytes().len());
    if size < WORTH_COPYING_BYTES {
        return Ok(None);
    }
    let batch_ticks = BATCH_BYTES.div_ceil(size).min(BATCH_TICKS);
    thread::scope(|scope| {
        let ((copies, queued), (give_back, spent)) = (sync_channel(1), channel());
        let hasher = scope.spawn(move || check_copies(&queued, &give_back, scheme));
        let (mut batch, mut played) = (Batch::new(), Ok(true));
        while matches!(played, Ok(true)) && play.findings.violation().is_none() {
            // One freed for each one made keeps the allocator off the kernel.
            drop(spent.try_recv());
            played = play.advance_with(until, |play| {
                let copy = play.run().ask(|live| live.copy_state())?;
                batch.extend(play.recorded.zip(copy).map(|(hash, copy)| (play.tick, hash, copy)));
                // It stands unless the other thread says otherwise.
                play.whole = play.recorded;
                play.seen = play.recorded.map_or(play.seen.clone(), Seen::State);
                Ok(())
            });
            if batch.len() == batch_ticks && copies.send(take(&mut batch)).is_err() {
                break;
            }
        }
        // A hasher that has stopped has something to report, and `join` gives it.
        let _ = copies.send(batch);
        drop(copies);
        // The hasher is behind the game, so whatever it found came first.
        let stray = hasher.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        stray.map_or(played.map(|_| None), |stray| Ok(Some(stray)))
    })
}

fn check_copies(
    queued: &Receiver<Batch>,
    give_back: &Sender<Box<dyn StateCopy>>,
    scheme: HashScheme,
) -> Result<Option<Probe>> {
    let mut hasher = StateHasher::default();
    for (tick, recorded, state) in queued.iter().flatten() {
        let hash = guard(tick, || state.hash(&mut hasher, scheme))?;
        if hash != recorded {
            return Ok(Some(Probe {
                state: Some(state.pack()?),
                ..Probe::of(tick, Seen::State(hash))
            }));
        }
        let _ = give_back.send(state);
    }
    Ok(None)
}
