//! Plays a replay once, as fast as it can, up to the first thing that is wrong.

use std::borrow::Borrow;
use std::mem::take;
use std::sync::mpsc::{Receiver, Sender, channel, sync_channel};
use std::thread;

use serde::Serialize;

use crate::encoding::encode_into;
use crate::file::read_commands;
use crate::panics::catch;
use crate::player::{begin, hash_game};
use crate::{
    Asset, Ending, Findings, Game, Kit, Packed, Panic, Replay, Result, StateHash, Step, Violation,
};

/// Below this, handing a state to another thread costs more than hashing it.
const WORTH_A_THREAD_BYTES: usize = 8 << 10;
/// Waking that thread costs as much as a copy, so it is handed several, unless they are large.
const BATCH_TICKS: usize = 4;
const BATCH_BYTES: usize = 512 << 10;

pub(crate) struct FirstPass {
    /// What the game loaded, unless it panicked first.
    pub(super) assets: Option<Vec<Asset>>,
    pub(super) fault: Option<(u32, Fault)>,
}

pub(super) enum Fault {
    /// The state that the game had, whose hash is not the recorded one.
    Mismatch(Packed),
    Panic(Panic),
    Broken(Violation),
}

/// A copy of a state, for another thread to hash.
pub(crate) trait Copied: Send {
    fn encode(&self, bytes: &mut Vec<u8>) -> Result<()>;
    fn pack(&self) -> Result<Packed>;
}

impl<S: Serialize + Send> Copied for S {
    fn encode(&self, bytes: &mut Vec<u8>) -> Result<()> {
        encode_into("state", self, bytes)
    }

    fn pack(&self) -> Result<Packed> {
        Packed::new("state", self)
    }
}

type Found = Result<Option<(u32, Fault)>>;
type Batch = Vec<(u32, StateHash, Box<dyn Copied>)>;

pub(crate) fn first_pass<G: Game>(
    kit: &Kit<G>,
    replay: &Replay,
    invariants: bool,
    two_cores: bool,
) -> Result<FirstPass> {
    let start_checks = invariants.then(|| kit.require_checks()).transpose()?;
    let setup: G::Setup = replay.setup().read()?;
    let start_state = replay.start_state()?;
    let mut game: G = match catch(|| begin(&setup, start_state.as_ref())) {
        Ok(game) => game?,
        Err(panic) => {
            return Ok(FirstPass {
                assets: None,
                fault: Some((replay.start_tick(), Fault::Panic(panic))),
            });
        }
    };
    let assets = Some(game.assets());
    let mut encoded = Vec::new();
    let check_here = |game: &G, tick: u32, recorded: StateHash, encoded: &mut Vec<u8>| -> Found {
        if hash_game(game, encoded)? == recorded {
            return Ok(None);
        }
        Ok(Some((tick, Fault::Mismatch(Packed::new::<G::State>("state", game.state().borrow())?))))
    };
    let fault = check_here(&game, replay.start_tick(), replay.header().start_hash, &mut encoded)?;
    if fault.is_some() {
        return Ok(FirstPass { assets, fault });
    }

    let copy_state = kit.copy_state.filter(|_| two_cores && encoded.len() >= WORTH_A_THREAD_BYTES);
    let mut checks = start_checks.map(|start| start(&setup, &game));
    let (mut events, mut findings) = (Vec::new(), Findings::default());
    let mut step = |game: &mut G, tick: u32, commands: Option<&Packed>| -> Found {
        let commands: Vec<G::Command> = read_commands(commands)?;
        events.clear();
        let stepped = catch(|| match &mut checks {
            Some(checks) => checks.step(&setup, game, tick, &commands, &mut events, &mut findings),
            None => game.step(&commands, &mut Step::new(&mut events)),
        });
        let broken = findings.violation().cloned().map(Fault::Broken);
        Ok(stepped.err().map(Fault::Panic).or(broken).map(|fault| (tick, fault)))
    };

    let fault = thread::scope(|scope| -> Found {
        let ((copies, queued), (give_back, spent)) = (sync_channel(1), channel());
        let batch_ticks = BATCH_BYTES.div_ceil(encoded.len().max(1)).min(BATCH_TICKS);
        let mut batch = Batch::new();
        let hasher = copy_state.map(|_| scope.spawn(move || check_copies(&queued, &give_back)));
        let mut play = || -> Found {
            for tick in replay.ticks() {
                let tick = tick?;
                let fault = step(&mut game, tick.number, tick.commands.as_ref())?;
                if matches!(fault, Some((_, Fault::Panic(_)))) {
                    return Ok(fault);
                }
                let mismatch = match copy_state {
                    Some(copy) => {
                        // One freed for each one made keeps the allocator off the kernel.
                        drop(spent.try_recv());
                        batch.push((tick.number, tick.hash, copy(&game)));
                        if batch.len() == batch_ticks && copies.send(take(&mut batch)).is_err() {
                            return Ok(None);
                        }
                        None
                    }
                    None => check_here(&game, tick.number, tick.hash, &mut encoded)?,
                };
                if let Some(fault) = mismatch.or(fault) {
                    return Ok(Some(fault));
                }
            }
            match replay.ending() {
                Ending::Unfinished { tick, commands, .. } => {
                    step(&mut game, *tick, commands.as_ref())
                }
                _ => Ok(None),
            }
        };
        let played = play();
        // A hasher that has stopped has something to report, and `join` gives it.
        let _ = copies.send(batch);
        drop(copies);
        // The hasher is behind the game, so whatever it found came first.
        let hashed = hasher
            .map(|hasher| hasher.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        match hashed.transpose()?.flatten() {
            Some(mismatch) => Ok(Some(mismatch)),
            None => played,
        }
    })?;
    Ok(FirstPass { assets, fault })
}

fn check_copies(queued: &Receiver<Batch>, give_back: &Sender<Box<dyn Copied>>) -> Found {
    let mut encoded = Vec::new();
    for (tick, recorded, state) in queued.iter().flatten() {
        state.encode(&mut encoded)?;
        if StateHash::of(&encoded) != recorded {
            return Ok(Some((tick, Fault::Mismatch(state.pack()?))));
        }
        let _ = give_back.send(state);
    }
    Ok(None)
}
