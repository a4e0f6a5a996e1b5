//! Turns ticks and states into the bytes of a file. It does no I/O.

use std::sync::Arc;

use super::block::{self, Kind};
use super::chain::Chain;
use super::compressed::Compressed;
use super::detours::{self, Detour, Discarded, MAX_DETOUR_DEPTH};
use super::layout::{
    CommandsEntry, DesyncBlock, DigestsBlock, EndBlock, HeaderBlock, MAGIC, StateBlock, TicksBlock,
    UnfinishedBlock, UnrepeatableBlock,
};
use super::shapes::{Shapes, shape_bytes};
use super::{Desync, FORMAT_VERSION, Header, MatchHash};
use crate::encoding::{Digester, Kept, Packed, Packer, Shape, StateHash};
use crate::error::Result;
use crate::game::{Outcome, Pace};

/// A block closes early once its commands pass this.
const COMMAND_BYTES_PER_BLOCK: usize = 1 << 20;

#[derive(Clone)]
pub(crate) struct Writer {
    /// Whole blocks that the caller has yet to take.
    pub(crate) out: Vec<u8>,
    ticks_per_block: u32,
    tick: u32,
    chain: Chain,
    open_hashes: Vec<StateHash>,
    open_commands: Vec<u8>,
    open_detours: Vec<u8>,
    /// Values are packed again here, so that a wrong guess leaves no trace in their shapes.
    commands: (Packer, Shapes),
    guesses: (Packer, Shapes),
    states: (Packer, Shapes),
    digester: Digester,
}

impl Writer {
    pub(crate) fn new(header: Header, setup: &Packed) -> Result<Self> {
        let mut writer = Self {
            out: [&MAGIC[..], &FORMAT_VERSION.to_le_bytes()].concat(),
            // Counted in ticks, as a clock would make equal matches give unequal files. A second
            // and a half leaves room, within the two that a kill may cost, for a background queue.
            ticks_per_block: match header.pace {
                Pace::TicksPerSecond(rate) => (rate.saturating_mul(3) / 2).max(1),
                Pace::Turns => 1,
            },
            tick: header.start_tick,
            chain: Chain::start(FORMAT_VERSION, header.start_tick, header.start_hash),
            open_hashes: Vec::new(),
            open_commands: Vec::new(),
            open_detours: Vec::new(),
            commands: (Packer::new("commands"), Shapes::default()),
            guesses: (Packer::new("commands"), Shapes::default()),
            states: (Packer::new("state"), Shapes::default()),
            digester: Digester::default(),
        };
        let shape = shape_bytes(&setup.shape)?;
        let (setup_shape, setup) = (Compressed::new(&shape)?, Compressed::new(&setup.bytes)?);
        block::write(&mut writer.out, Kind::HEADER, &HeaderBlock { header, setup_shape, setup })?;
        Ok(writer)
    }

    pub(crate) fn chain(&self) -> MatchHash {
        self.chain.hash()
    }

    /// The last tick that is in a whole block.
    pub(crate) fn closed_tick(&self) -> u32 {
        self.tick - self.open_hashes.len() as u32
    }

    /// Whether this tick ends a block and has digests. All peers' files have them at the same ticks.
    pub(crate) fn has_digests(&self, tick: u32) -> bool {
        tick.is_multiple_of(self.ticks_per_block)
    }

    /// Adds the next tick. The caller keeps the count within `u32`.
    #[inline]
    pub(crate) fn tick(
        &mut self,
        commands: Option<&Packed>,
        refusals: Option<u32>,
        hash: StateHash,
    ) -> Result<()> {
        let commands = commands.map(|commands| self.pack_commands(commands)).transpose()?;
        if let Some(commands) = &commands {
            let index = self.open_hashes.len() as u32;
            block::append(&mut self.open_commands, &CommandsEntry { index, refusals, commands });
        }
        self.tick += 1;
        self.chain.add(hash, commands.as_deref().unwrap_or_default());
        self.open_hashes.push(hash);
        if self.open_commands.len() >= COMMAND_BYTES_PER_BLOCK {
            self.close_ticks()?;
        }
        Ok(())
    }

    /// Adds what was played and taken back before the next tick. One past the limits is left out,
    /// as the match can be played without it.
    pub(crate) fn detour(&mut self, detour: &[Discarded]) -> Result<()> {
        let size: usize =
            detour.iter().map(|it| 8 + it.commands.as_ref().map_or(0, |it| it.bytes.len())).sum();
        let is_in_reach = |step: &Discarded| {
            step.tick - detour[0].tick < MAX_DETOUR_DEPTH
                && step.tick <= u32::MAX - MAX_DETOUR_DEPTH
        };
        if size > COMMAND_BYTES_PER_BLOCK || !detour.iter().all(is_in_reach) {
            return Ok(());
        }
        let packer = &mut self.guesses.0;
        let mut repacked = || -> Result<(Detour, Arc<Shape>)> {
            let steps = detour.iter().map(|it| {
                Ok(Discarded {
                    tick: it.tick,
                    commands: it.commands.as_ref().map(|it| packer.repack(it)).transpose()?,
                })
            });
            Ok((steps.collect::<Result<_>>()?, packer.shape().clone()))
        };
        let (mut steps, shape) = repacked()?;
        if self.guesses.1.is_new_era(&shape) {
            steps = repacked()?.0;
            self.close_detours()?;
        }
        write_shape(&mut self.out, Kind::GUESS_SHAPE, &mut self.guesses.1, shape)?;
        detours::append(&mut self.open_detours, &steps);
        if self.open_detours.len() >= COMMAND_BYTES_PER_BLOCK {
            self.close_detours()
        } else {
            Ok(())
        }
    }

    fn close_detours(&mut self) -> Result<()> {
        let entries = std::mem::take(&mut self.open_detours);
        if entries.is_empty() {
            Ok(())
        } else {
            block::write(&mut self.out, Kind::DETOURS, &Compressed::new(&entries)?)
        }
    }

    /// Ends the open block of ticks.
    pub(crate) fn close_ticks(&mut self) -> Result<()> {
        self.close_detours()?;
        if self.open_hashes.is_empty() {
            return Ok(());
        }
        let commands = std::mem::take(&mut self.open_commands);
        let ticks = TicksBlock {
            first_tick: self.closed_tick() + 1,
            hashes: self.open_hashes.drain(..).collect(),
            commands: Compressed::new(&commands)?,
            chain: self.chain.settle(),
        };
        block::write(&mut self.out, Kind::TICKS, &ticks)
    }

    /// Stores the digests of the last tick's state.
    pub(crate) fn digests(&mut self, state: &Kept) -> Result<()> {
        self.close_ticks()?;
        let digests = DigestsBlock { tick: self.tick, changes: self.digester.digest(state)? };
        block::write(&mut self.out, Kind::DIGESTS, &digests)
    }

    /// Stores the state of a tick that was added. Its hash goes first, so no cut can part them.
    pub(crate) fn state(&mut self, tick: u32, state: &Kept) -> Result<()> {
        self.close_ticks()?;
        let state = self.pack_state(state)?;
        block::write(
            &mut self.out,
            Kind::STATE,
            &StateBlock { tick, state: Compressed::new(&state)? },
        )
    }

    pub(crate) fn desync(&mut self, desync: &Desync) -> Result<()> {
        self.close_ticks()?;
        let Desync { ref peer, earliest_tick, noticed_at, relayed } = *desync;
        let kind = if relayed { Kind::RELAYED_DESYNC } else { Kind::DESYNC };
        block::write(&mut self.out, kind, &DesyncBlock { peer, earliest_tick, noticed_at })
    }

    /// Stores the two results of one tick.
    pub(crate) fn unrepeatable(&mut self, tick: u32, first: &Kept, second: &Kept) -> Result<()> {
        // The first is packed twice, so that its bytes are those of the shape that covers both.
        let (_, second, first) =
            (self.pack_state(first)?, self.pack_state(second)?, self.pack_state(first)?);
        let states = [Compressed::new(&first)?, Compressed::new(&second)?];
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
        let commands = commands.map(|commands| self.pack_commands(commands)).transpose()?;
        let unfinished =
            UnfinishedBlock { tick: self.tick + 1, confirmed_tick, commands: commands.as_deref() };
        block::write(&mut self.out, Kind::UNFINISHED, &unfinished)
    }

    pub(crate) fn end(&mut self, outcome: Option<&Outcome>) -> Result<()> {
        self.close_ticks()?;
        let outcome = outcome.map(|outcome| serde_json::json!(outcome).to_string());
        let end = EndBlock { last_tick: self.tick, chain: self.chain.hash(), outcome };
        block::write(&mut self.out, Kind::END, &end)
    }

    fn pack_commands(&mut self, commands: &Packed) -> Result<Vec<u8>> {
        let Packed { shape, bytes, .. } = self.commands.0.repack(commands)?;
        if self.commands.1.is_new_era(&shape) {
            self.close_ticks()?;
        }
        write_shape(&mut self.out, Kind::COMMAND_SHAPE, &mut self.commands.1, shape).map(|()| bytes)
    }

    fn pack_state(&mut self, state: &Kept) -> Result<Vec<u8>> {
        let Packed { shape, bytes, .. } = self.states.0.pack_kept(state)?;
        write_shape(&mut self.out, Kind::STATE_SHAPE, &mut self.states.1, shape).map(|()| bytes)
    }
}

/// Writes a shape if it is not the one that readers have.
fn write_shape(
    out: &mut Vec<u8>,
    kind: Kind,
    written: &mut Shapes,
    shape: Arc<Shape>,
) -> Result<()> {
    if Arc::ptr_eq(&shape, written.last()) {
        return Ok(());
    }
    let bytes = shape_bytes(&shape)?;
    written.add(0, shape, bytes.len())?;
    block::write(out, kind, &Compressed::new(&bytes)?)
}
