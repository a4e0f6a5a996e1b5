//! Turns ticks and states into the bytes of a file. It does no I/O.

use std::sync::Arc;

use super::block::{self, Kind};
use super::compressed::Compressed;
use super::layout::{
    CommandsEntry, DesyncBlock, EndBlock, HeaderBlock, MAGIC, MAX_SHAPE_BYTES, StateBlock,
    TicksBlock, UnfinishedBlock, UnrepeatableBlock,
};
use super::{Desync, FORMAT_VERSION, Header, MatchHash};
use crate::encoding::Shape;
use crate::encoding::{Packed, StateHash};
use crate::error::{Error, Result};
use crate::game::{Outcome, Pace};

/// A block closes early once its commands pass this.
const COMMAND_BYTES_PER_BLOCK: usize = 1 << 20;

#[derive(Clone)]
pub(crate) struct Writer {
    /// Whole blocks that the caller has yet to take.
    pub(crate) out: Vec<u8>,
    ticks_per_block: usize,
    tick: u32,
    chain: MatchHash,
    open_hashes: Vec<StateHash>,
    open_commands: Vec<u8>,
    command_shape: Option<Arc<Shape>>,
    state_shape: Option<Arc<Shape>>,
}

impl Writer {
    pub(crate) fn new(header: Header, setup: &Packed) -> Result<Self> {
        let mut writer = Self {
            out: [&MAGIC[..], &FORMAT_VERSION.to_le_bytes()].concat(),
            // Counted in ticks, as a clock would make equal matches give unequal files. A second
            // and a half leaves room, within the two that a kill may cost, for a background queue.
            ticks_per_block: match header.pace {
                Pace::TicksPerSecond(rate) => (rate as usize).saturating_mul(3) / 2,
                Pace::Turns => 1,
            },
            tick: header.start_tick,
            chain: MatchHash::start(header.start_tick, header.start_hash),
            open_hashes: Vec::new(),
            open_commands: Vec::new(),
            command_shape: None,
            state_shape: None,
        };
        let shape = shape_bytes(&setup.shape)?;
        let (setup_shape, setup) = (Compressed::new(&shape)?, Compressed::new(&setup.bytes)?);
        block::write(&mut writer.out, Kind::HEADER, &HeaderBlock { header, setup_shape, setup })?;
        Ok(writer)
    }

    pub(crate) fn chain(&self) -> MatchHash {
        self.chain
    }

    /// Adds the next tick. The caller keeps the count within `u32`.
    pub(crate) fn tick(
        &mut self,
        commands: Option<&Packed>,
        refusals: Option<u32>,
        hash: StateHash,
    ) -> Result<()> {
        if let Some(commands) = commands {
            self.shape(Kind::COMMAND_SHAPE, &commands.shape)?;
            let index = self.open_hashes.len() as u32;
            let entry = CommandsEntry { index, refusals, commands: &commands.bytes };
            self.open_commands.extend(block::to_bytes(&entry));
        }
        self.tick += 1;
        self.chain.link(hash, commands.map_or(&[], |commands| &commands.bytes));
        self.open_hashes.push(hash);
        if self.open_hashes.len() >= self.ticks_per_block
            || self.open_commands.len() >= COMMAND_BYTES_PER_BLOCK
        {
            self.close_ticks()?;
        }
        Ok(())
    }

    /// Ends the open block of ticks.
    pub(crate) fn close_ticks(&mut self) -> Result<()> {
        if self.open_hashes.is_empty() {
            return Ok(());
        }
        let commands = std::mem::take(&mut self.open_commands);
        let ticks = TicksBlock {
            first_tick: self.tick - (self.open_hashes.len() as u32 - 1),
            hashes: std::mem::take(&mut self.open_hashes),
            commands: Compressed::new(&commands)?,
            chain: self.chain,
        };
        block::write(&mut self.out, Kind::TICKS, &ticks)
    }

    /// Stores the state of a tick that was added. Its hash goes first, so no cut can part them.
    pub(crate) fn state(&mut self, tick: u32, state: &Packed) -> Result<()> {
        self.close_ticks()?;
        self.shape(Kind::STATE_SHAPE, &state.shape)?;
        let state = Compressed::new(&state.bytes)?;
        block::write(&mut self.out, Kind::STATE, &StateBlock { tick, state })
    }

    pub(crate) fn desync(&mut self, desync: &Desync) -> Result<()> {
        self.close_ticks()?;
        let Desync { ref peer, earliest_tick, noticed_at, relayed } = *desync;
        let kind = if relayed { Kind::RELAYED_DESYNC } else { Kind::DESYNC };
        block::write(&mut self.out, kind, &DesyncBlock { peer, earliest_tick, noticed_at })
    }

    /// Stores the two results of one tick. The second's shape covers the first.
    pub(crate) fn unrepeatable(
        &mut self,
        tick: u32,
        first: &Packed,
        second: &Packed,
    ) -> Result<()> {
        self.shape(Kind::STATE_SHAPE, &second.shape)?;
        let states = [Compressed::new(&first.bytes)?, Compressed::new(&second.bytes)?];
        block::write(&mut self.out, Kind::UNREPEATABLE, &UnrepeatableBlock { tick, states })
    }

    pub(crate) fn unconfirmed(&mut self, ticks: u32) -> Result<()> {
        self.close_ticks()?;
        block::write(&mut self.out, Kind::UNCONFIRMED, &ticks)
    }

    /// Ends the file with the commands of a step that never returned.
    pub(crate) fn unfinished(
        &mut self,
        commands: Option<&Packed>,
        confirmed_tick: u32,
    ) -> Result<()> {
        self.close_ticks()?;
        if let Some(commands) = commands {
            self.shape(Kind::COMMAND_SHAPE, &commands.shape)?;
        }
        let commands = commands.map(|commands| commands.bytes.as_slice());
        let unfinished = UnfinishedBlock { tick: self.tick + 1, confirmed_tick, commands };
        block::write(&mut self.out, Kind::UNFINISHED, &unfinished)
    }

    pub(crate) fn end(&mut self, outcome: Option<&Outcome>) -> Result<()> {
        self.close_ticks()?;
        let outcome = outcome.map(|outcome| serde_json::json!(outcome).to_string());
        let end = EndBlock { last_tick: self.tick, chain: self.chain, outcome };
        block::write(&mut self.out, Kind::END, &end)
    }

    /// Writes a shape if it is not the one that readers have.
    fn shape(&mut self, kind: Kind, shape: &Arc<Shape>) -> Result<()> {
        let written = match kind {
            Kind::COMMAND_SHAPE => &mut self.command_shape,
            _ => &mut self.state_shape,
        };
        if written.as_ref() != Some(shape) {
            block::write(&mut self.out, kind, &Compressed::new(&shape_bytes(shape)?)?)?;
            *written = Some(shape.clone());
        }
        Ok(())
    }
}

fn shape_bytes(shape: &Shape) -> Result<Vec<u8>> {
    let bytes = block::to_bytes(shape);
    if bytes.len() > MAX_SHAPE_BYTES {
        let limit = "16 MiB; use `Vec` for very long arrays";
        return Err(Error::PastLimit { what: "a value's shape", limit });
    }
    Ok(bytes)
}
