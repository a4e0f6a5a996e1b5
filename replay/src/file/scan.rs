//! One pass over a file that checks every block and notes where things are.

use std::collections::BTreeMap;
use std::io::Read;

use serde::Serialize;

use super::block::{self, Block, Kind, MAX_BLOCK_BYTES};
use super::chain::Chain;
use super::detours::{self, Rollbacks};
use super::journal::Tail;
use super::layout::{
    DesyncBlock, DigestsBlock, EndBlock, HeaderBlock, MAGIC, StateBlock, TicksBlock,
    UnfinishedBlock, UnrepeatableBlock, scheme_of,
};
use super::shapes::{Shapes, read_shape};
use super::{Desync, FORMAT_VERSION, Header, ticks};
use crate::encoding::{Digester, HashScheme, Packed};
use crate::error::{Error, Result};
use crate::game::Outcome;

/// Noting every block would cost a turn-based game an entry a tick.
const TICKS_PER_INDEX_ENTRY: u32 = 1024;

/// How a recording stops.
#[derive(Clone, Debug)]
pub enum Ending {
    /// The recorder was finished or dropped between two ticks.
    Complete {
        /// The game's result, if the recorder was given one.
        outcome: Option<Outcome>,
    },
    /// A step began and never ended. A panic leaves this, and so does the end of the process in a
    /// recording to a path.
    Unfinished {
        /// The fatal tick.
        tick: u32,
        /// Its commands, unless it had none.
        commands: Option<Packed>,
        /// Ticks after this one were a rollback game's predictions.
        confirmed_tick: u32,
    },
    /// The file just stops, as after a kill or a full disk, or ends in zeros, as after a power cut.
    CutShort,
    /// A block fails its checks. Only [`Replay::salvage`](super::Replay::salvage) gives this.
    Damaged {
        /// Where the bad block starts.
        offset: u64,
        /// Which check failed.
        cause: String,
    },
}

/// The bytes that each part of a file takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Sizes {
    /// Magic number, header and setup.
    pub header: u64,
    /// Names of fields and variants.
    pub shapes: u64,
    /// Commands, and those that a rollback game guessed.
    pub commands: u64,
    /// Hashes and field digests, and the blocks around them.
    pub hashes: u64,
    /// Keyframes, and states saved at a desync.
    pub states: u64,
    /// The ending, notes, unknown blocks, and bytes after the last whole block.
    pub other: u64,
}

pub(super) struct Contents {
    pub(super) format_version: u16,
    pub(super) scheme: HashScheme,
    pub(super) header: Header,
    pub(super) setup: Packed,
    pub(super) command_shapes: Shapes,
    pub(super) state_shapes: Shapes,
    pub(super) guess_shapes: Shapes,
    pub(super) last_tick: u32,
    pub(super) chain: Chain,
    pub(super) ending: Ending,
    /// Offsets of some blocks of ticks, by their first tick, and of the last.
    last_tick_block: Option<(u32, u64)>,
    pub(super) tick_blocks: BTreeMap<u32, u64>,
    pub(super) state_blocks: BTreeMap<u32, u64>,
    pub(super) detour_blocks: Vec<u64>,
    pub(super) rollbacks: Rollbacks,
    pub(super) desyncs: Vec<Desync>,
    /// The tick, and the offset of its block.
    pub(super) unrepeatable: Option<(u32, u64)>,
    pub(super) unconfirmed_ticks: u32,
    /// The offset of the last block of digests, and what those have been so far.
    pub(super) last_digests: u64,
    digests: Digester,
    pub(super) journal: Option<Tail>,
    pub(super) sizes: Sizes,
}

impl Contents {
    /// Damage past the header is an ending rather than an error.
    pub(super) fn scan(source: &mut dyn Read, file_size: u64, zeros_from: u64) -> Result<Self> {
        let mut contents = Self::read_header(source, zeros_from)?;
        let mut offset = contents.sizes.header;
        match contents.read_blocks(source, &mut offset, file_size, zeros_from) {
            // What follows a journal is left of the one before it, or half a copy of the next.
            Err(Error::Damaged { .. } | Error::NotAReplay(_)) if contents.journal.is_some() => {}
            Err(Error::Damaged { offset, cause }) => {
                contents.ending = Ending::Damaged { offset, cause }
            }
            other => other?,
        }
        contents.take_journal();
        contents.sizes.other += file_size.saturating_sub(offset);
        Ok(contents)
    }

    fn read_header(source: &mut dyn Read, zeros_from: u64) -> Result<Self> {
        let refuse = |cause: &str| Error::NotAReplay(cause.to_owned());
        let cut = || refuse("the file stops inside its header, so it holds nothing to read");
        let mut start = Vec::new();
        let whole = block::read_more(source, MAGIC.len() + 2, &mut start)?;
        if start.is_empty() {
            return Err(refuse("not a replay: the file is empty"));
        }
        if zeros_from == 0 {
            return Err(refuse("the file holds only zeros, as it may after a power cut"));
        }
        if start.iter().zip(MAGIC).any(|(byte, expected)| byte != expected) {
            return Err(refuse("not a replay: it does not start with reenact's magic number"));
        }
        if !whole {
            return Err(cut());
        }
        let format_version = u16::from_le_bytes([start[MAGIC.len()], start[MAGIC.len() + 1]]);
        let Some(scheme) = scheme_of(format_version) else {
            return Err(refuse(&format!(
                "its format version is {format_version} and this build reads 1 to {FORMAT_VERSION}: \
                 it is damaged, or needs a newer reenact"
            )));
        };
        let first_block = Block::read(source, start.len() as u64, zeros_from);
        let contents = first_block
            .and_then(|block| Self::new(format_version, scheme, &block.ok_or_else(cut)?));
        contents.map_err(|error| match error {
            Error::Damaged { cause, .. } => refuse(&format!("its header is damaged: {cause}")),
            other => other,
        })
    }

    fn new(format_version: u16, scheme: HashScheme, block: &Block) -> Result<Self> {
        let HeaderBlock { header, setup_shape, setup } = block.parse()?;
        if block.kind != Kind::HEADER || (header.start_tick != 0 && !header.restored) {
            return Err(block.damaged("its contents do not follow the format"));
        }
        let bytes = setup.open(block, MAX_BLOCK_BYTES)?.into_owned();
        Ok(Self {
            format_version,
            scheme,
            setup: Packed { root: "setup", shape: read_shape(block, setup_shape)?.0, bytes },
            command_shapes: Shapes::default(),
            state_shapes: Shapes::default(),
            guess_shapes: Shapes::default(),
            last_tick_block: None,
            detour_blocks: Vec::new(),
            rollbacks: Rollbacks::default(),
            last_tick: header.start_tick,
            chain: Chain::start(format_version, header.start_tick, header.start_hash),
            ending: Ending::CutShort,
            tick_blocks: BTreeMap::new(),
            state_blocks: BTreeMap::new(),
            desyncs: Vec::new(),
            unrepeatable: None,
            unconfirmed_ticks: 0,
            last_digests: 0,
            digests: Digester::default(),
            journal: None,
            sizes: Sizes { header: block.offset + block.size(), ..Sizes::default() },
            header,
        })
    }

    fn read_blocks(
        &mut self,
        source: &mut dyn Read,
        offset: &mut u64,
        file_size: u64,
        zeros_from: u64,
    ) -> Result<()> {
        while matches!(self.ending, Ending::CutShort) {
            let Some(block) = Block::read(source, *offset, zeros_from)? else { return Ok(()) };
            self.take(&block)?;
            *offset += block.size();
        }
        if *offset < file_size {
            return Err(block::damaged(*offset, "there are bytes after the end of the recording"));
        }
        Ok(())
    }

    fn take(&mut self, block: &Block) -> Result<()> {
        let part = match block.kind {
            kind if kind == Kind::JOURNAL || self.journal.is_some() => {
                let tail =
                    self.journal.get_or_insert_with(|| Tail::new(block.offset, self.last_tick));
                tail.read(block)?;
                &mut self.sizes.other
            }
            Kind::TICKS => return self.take_ticks(block),
            Kind::COMMAND_SHAPE => {
                self.command_shapes.read(block)?;
                &mut self.sizes.shapes
            }
            Kind::STATE_SHAPE => {
                self.state_shapes.read(block)?;
                &mut self.sizes.shapes
            }
            Kind::STATE => {
                let StateBlock { tick, .. } = block.parse()?;
                if !(self.header.start_tick..=self.last_tick).contains(&tick) {
                    return Err(block.damaged("it holds the state of a tick that has no hash"));
                }
                // So that checking a state, or playing on from it, passes over no other.
                self.tick_blocks.extend(self.last_tick_block.take());
                self.state_blocks.entry(tick).or_insert(block.offset);
                &mut self.sizes.states
            }
            Kind::DESYNC | Kind::RELAYED_DESYNC => {
                let DesyncBlock { peer, earliest_tick, noticed_at } = block.parse()?;
                let (peer, relayed) = (peer.to_owned(), block.kind == Kind::RELAYED_DESYNC);
                self.desyncs.push(Desync { peer, earliest_tick, noticed_at, relayed });
                &mut self.sizes.other
            }
            Kind::UNREPEATABLE => {
                let UnrepeatableBlock { tick, .. } = block.parse()?;
                if tick <= self.header.start_tick {
                    return Err(block.damaged("it is about a tick from before the recording"));
                }
                self.unrepeatable.get_or_insert((tick, block.offset));
                &mut self.sizes.states
            }
            Kind::GUESS_SHAPE => {
                self.guess_shapes.read(block)?;
                &mut self.sizes.shapes
            }
            Kind::DETOURS => {
                detours::unpack(block, self.guess_shapes.last(), |it| self.rollbacks.add(&it))?;
                self.detour_blocks.push(block.offset);
                &mut self.sizes.commands
            }
            Kind::DIGESTS => {
                let DigestsBlock { tick, changes } = block.parse()?;
                if tick != self.last_tick || self.digests.apply(&changes).is_none() {
                    return Err(block.damaged("its digests do not continue the ones before it"));
                }
                self.last_digests = block.offset;
                &mut self.sizes.hashes
            }
            Kind::UNCONFIRMED => {
                self.unconfirmed_ticks = block.parse()?;
                &mut self.sizes.other
            }
            Kind::UNFINISHED | Kind::END => {
                self.ending = self.read_ending(block)?;
                &mut self.sizes.other
            }
            Kind::HEADER => return Err(block.damaged("it is a second header")),
            kind if kind.is_optional() => &mut self.sizes.other,
            Kind(kind) => {
                return Err(Error::NotAReplay(format!(
                    "the block at byte {} is of kind {kind}, which needs a newer reenact",
                    block.offset
                )));
            }
        };
        *part += block.size();
        Ok(())
    }

    fn take_ticks(&mut self, block: &Block) -> Result<()> {
        let stored: TicksBlock<'_> = block.parse()?;
        let (claimed, command_bytes) = (stored.chain, stored.commands.stored_size());
        let ticks = ticks::unpack(block, stored, self.command_shapes.at(block.offset))?;
        let first = ticks[0].number;
        let mut chain = self.chain.clone();
        for tick in &ticks {
            chain.add(tick.hash, tick.commands.as_ref().map_or(&[], Packed::bytes));
        }
        if self.last_tick.checked_add(1) != Some(first) || chain.settle() != claimed {
            return Err(block.damaged("its ticks do not continue the ones before it"));
        }
        (self.chain, self.last_tick) = (chain, ticks[ticks.len() - 1].number);
        self.last_tick_block = Some((first, block.offset));
        let indexed = self.tick_blocks.last_key_value();
        if indexed.is_none_or(|(indexed, _)| first - indexed >= TICKS_PER_INDEX_ENTRY) {
            self.tick_blocks.insert(first, block.offset);
        }
        self.sizes.commands += command_bytes;
        self.sizes.hashes += block.size() - command_bytes;
        Ok(())
    }

    fn take_journal(&mut self) {
        let Some(tail) = &self.journal else { return };
        for tick in tail.ticks() {
            self.chain.add(tick.hash, tick.commands.as_ref().map_or(&[], Packed::bytes));
            self.last_tick = tick.number;
        }
        if let Some((tick, commands)) = tail.running() {
            self.ending = Ending::Unfinished { tick, commands, confirmed_tick: self.last_tick };
        }
    }

    fn read_ending(&self, block: &Block) -> Result<Ending> {
        let misplaced = || block.damaged("it does not end the ticks before it");
        if block.kind == Kind::UNFINISHED {
            let UnfinishedBlock { tick, confirmed_tick, commands } = block.parse()?;
            let confirmable = self.header.start_tick..=self.last_tick;
            if self.last_tick.checked_add(1) != Some(tick) || !confirmable.contains(&confirmed_tick)
            {
                return Err(misplaced());
            }
            let shape = self.command_shapes.at(block.offset).clone();
            let commands =
                commands.map(|bytes| Packed { root: "commands", shape, bytes: bytes.to_vec() });
            return Ok(Ending::Unfinished { tick, commands, confirmed_tick });
        }
        let EndBlock { last_tick, chain, outcome } = block.parse()?;
        let started =
            !self.header.restored || self.state_blocks.contains_key(&self.header.start_tick);
        if (last_tick, chain) != (self.last_tick, self.chain.hash()) || !started {
            return Err(misplaced());
        }
        let outcome = outcome.map(|json| serde_json::from_str(&json)).transpose();
        Ok(Ending::Complete {
            outcome: outcome.map_err(|_| block.damaged("its outcome is not JSON"))?,
        })
    }
}
