//! Reads a replay's ticks in order, one block in memory at a time.

use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::Replay;
use super::block::{Block, Kind, MAX_BLOCK_BYTES};
use super::layout::{CommandsEntry, TicksBlock};
use crate::encoding::Shape;
use crate::encoding::{Packed, StateHash, Value};
use crate::error::Result;

/// One recorded step.
#[derive(Clone, Debug)]
pub struct Tick {
    /// The first step makes tick 1.
    pub number: u32,
    /// The list of commands that the step took, unless it took none.
    pub commands: Option<Packed>,
    /// How many refusals the step reported, if it had commands and the recorder ran it.
    pub refusals: Option<u32>,
    /// The hash of the state after the step.
    pub hash: StateHash,
}

/// A [`Tick`], or one of the steps that a recording died before it could hash.
#[cfg(feature = "harness")]
pub(crate) struct RecordedStep {
    pub(crate) tick: u32,
    pub(crate) commands: Option<Packed>,
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only `update` reads it"))]
    pub(crate) refusals: Option<u32>,
    pub(crate) hash: Option<StateHash>,
}

impl Tick {
    /// The commands as today's type.
    pub fn read_commands<C: DeserializeOwned>(&self) -> Result<Vec<C>> {
        read_commands(self.commands.as_ref())
    }

    /// The commands, without knowing their type.
    pub fn command_values(&self) -> Result<Vec<Value>> {
        command_values(self.commands.as_ref())
    }
}

pub(crate) fn command_values(commands: Option<&Packed>) -> Result<Vec<Value>> {
    commands.map_or(Ok(Vec::new()), |list| Ok(list.value()?.into_items()))
}

pub(crate) fn read_commands<C: DeserializeOwned>(commands: Option<&Packed>) -> Result<Vec<C>> {
    commands.map_or(Ok(Vec::new()), Packed::read)
}

/// The ticks in `stored`, which is the contents of `block`. There is at least one.
pub(super) fn unpack(
    block: &Block,
    stored: TicksBlock<'_>,
    shape: &Arc<Shape>,
) -> Result<Vec<Tick>> {
    let mut ticks: Vec<Tick> = (stored.first_tick..=u32::MAX)
        .zip(&stored.hashes)
        .map(|(number, &hash)| Tick { number, commands: None, refusals: None, hash })
        .collect();
    if ticks.is_empty() || ticks.len() != stored.hashes.len() {
        return Err(block.damaged("it has no ticks, or ticks past the limit of 2^32 - 1"));
    }
    let entries = stored.commands.open(block, MAX_BLOCK_BYTES)?;
    let mut rest: &[u8] = &entries;
    while !rest.is_empty() {
        let misplaced = || block.damaged("its commands do not fit its ticks");
        let entry: CommandsEntry<'_>;
        (entry, rest) = postcard::take_from_bytes(rest).map_err(|_| misplaced())?;
        let tick = ticks.get_mut(entry.index as usize).filter(|tick| tick.commands.is_none());
        let tick = tick.ok_or_else(misplaced)?;
        let bytes = entry.commands.to_vec();
        tick.commands = Some(Packed { root: "commands", shape: shape.clone(), bytes });
        tick.refusals = entry.refusals;
    }
    Ok(ticks)
}

/// An iterator over a replay's ticks, from [`Replay::ticks`] or [`Replay::ticks_after`].
pub struct Ticks {
    pub(super) replay: Replay,
    /// Ticks up to this one are passed over.
    pub(super) after: u32,
    pub(super) offset: u64,
    pub(super) unpacked: std::vec::IntoIter<Tick>,
}

impl Ticks {
    fn unpack_next_block(&mut self) -> Result<()> {
        if let Some(ticks) = self.replay.journal_ticks(self.offset) {
            self.unpacked = ticks.into_iter();
            return Ok(());
        }
        let block = self.replay.block_at(self.offset)?;
        self.offset += block.size();
        if block.kind == Kind::TICKS {
            self.unpacked =
                unpack(&block, block.parse()?, self.replay.command_shape(block.offset))?
                    .into_iter();
        }
        Ok(())
    }
}

impl Iterator for Ticks {
    type Item = Result<Tick>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.after < self.replay.last_tick() {
            if let Some(tick) = self.unpacked.find(|tick| tick.number > self.after) {
                self.after = tick.number;
                return Some(Ok(tick));
            }
            if let Err(error) = self.unpack_next_block() {
                self.after = u32::MAX;
                return Some(Err(error));
            }
        }
        None
    }
}
