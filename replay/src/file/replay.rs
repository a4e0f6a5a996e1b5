//! An open replay file. Nothing here needs the game.

use std::fs::File;
use std::io::{BufReader, Cursor, Read, Seek, SeekFrom};
use std::ops::RangeBounds;
use std::path::Path;
use std::sync::{Arc, Mutex};

#[cfg(feature = "harness")]
use super::RecordedStep;
use super::block::{self, Block, MAX_BLOCK_BYTES};
use super::compressed::Compressed;
use super::layout::{StateBlock, UnrepeatableBlock};
use super::overwrite;
use super::scan::Contents;
use super::{Desync, Ending, Header, MatchHash, Rollbacks, Sizes, Tick, Ticks};
use crate::encoding::{HashScheme, Packed, Shape, StateHash};
use crate::error::{Error, Result};
use crate::game::Outcome;
use crate::locks::lock;

trait Source: Read + Seek + Send {}

impl<T: Read + Seek + Send> Source for T {}

/// A replay whose every block has been checked. Ticks and states stay in the file until asked for.
///
/// Clones share the file.
#[derive(Clone)]
pub struct Replay {
    contents: Arc<Contents>,
    /// Stands in for the stored setup.
    other_setup: Option<Arc<Packed>>,
    /// A tick whose step is known to hang or crash this build, and so is not to be played.
    #[cfg(feature = "harness")]
    pub(crate) fatal_tick: Option<u32>,
    source: Arc<Mutex<dyn Source>>,
}

impl Replay {
    /// Opens a file. One that is cut short opens up to its last whole block; damage is an error.
    ///
    /// # Errors
    ///
    /// [`Error::Io`], [`Error::NotAReplay`] or [`Error::Damaged`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::salvage(File::open(path)?)?.undamaged()
    }

    /// Like [`Replay::open`], for a file in memory.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self> {
        Self::salvage(Cursor::new(bytes.into()))?.undamaged()
    }

    /// Opens even a damaged replay, up to the damage, which [`Replay::ending`] then describes.
    pub fn salvage(mut source: impl Read + Seek + Send + 'static) -> Result<Self> {
        // A match may still be writing to the file, so its size is fixed here.
        let size = source.seek(SeekFrom::End(0))?;
        match overwrite::completed(&mut source, size)? {
            Some(whole) => Self::scan(whole.len() as u64, Cursor::new(whole)),
            None => Self::scan(size, source),
        }
    }

    fn scan(size: u64, mut source: impl Read + Seek + Send + 'static) -> Result<Self> {
        let zeros_from = block::zeros_from(&mut source, size)?;
        source.rewind()?;
        let mut reader = BufReader::new((&mut source).take(size));
        let contents = Contents::scan(&mut reader, size, zeros_from)?;
        Ok(Self {
            contents: Arc::new(contents),
            other_setup: None,
            #[cfg(feature = "harness")]
            fatal_tick: None,
            source: Arc::new(Mutex::new(BufReader::new(source))),
        })
    }

    /// The replay, or its damage as an error.
    pub fn undamaged(self) -> Result<Self> {
        match self.ending() {
            Ending::Damaged { offset, cause } => Err(block::damaged(*offset, cause)),
            _ => Ok(self),
        }
    }

    /// The version of the format that it was written in.
    pub fn format_version(&self) -> u16 {
        self.contents.format_version
    }

    /// How its states were hashed.
    pub fn hash_scheme(&self) -> HashScheme {
        self.contents.scheme
    }

    /// The game, the build and the start.
    pub fn header(&self) -> &Header {
        &self.contents.header
    }

    /// What the match was made from.
    pub fn setup(&self) -> &Packed {
        self.other_setup.as_deref().unwrap_or(&self.contents.setup)
    }

    /// The first tick that has a hash.
    pub fn start_tick(&self) -> u32 {
        self.header().start_tick
    }

    /// The last tick that has a hash.
    pub fn last_tick(&self) -> u32 {
        self.contents.last_tick
    }

    /// The hash of everything up to [`Replay::last_tick`].
    pub fn hash(&self) -> MatchHash {
        self.contents.chain.hash()
    }

    /// How the recording stops.
    pub fn ending(&self) -> &Ending {
        &self.contents.ending
    }

    /// Whether the recorder never got to close the file, because its process was killed, aborted or
    /// crashed, or because it is still running. Only a recording to a path shows this.
    pub fn was_left_open(&self) -> bool {
        self.contents.journal.is_some()
    }

    /// The desyncs that were noticed while recording.
    pub fn desyncs(&self) -> &[Desync] {
        &self.contents.desyncs
    }

    /// The first tick that a rollback game played twice, from the same state and with the same
    /// commands, and with two results.
    pub fn unrepeatable_tick(&self) -> Option<u32> {
        self.contents.unrepeatable.map(|(tick, _)| tick)
    }

    /// The states after the first and the second try of [`Replay::unrepeatable_tick`].
    pub fn unrepeatable_states(&self) -> Result<Option<[Packed; 2]>> {
        let Some((_, offset)) = self.contents.unrepeatable else { return Ok(None) };
        let block = self.block_at(offset)?;
        let UnrepeatableBlock { states: [first, second], .. } = block.parse()?;
        Ok(Some([self.unpack_state(&block, first)?, self.unpack_state(&block, second)?]))
    }

    /// How many ticks a rollback game had played past [`Replay::last_tick`] when it finished the
    /// recording. They were never confirmed, so the file lacks them.
    pub fn unconfirmed_ticks(&self) -> u32 {
        self.contents.unconfirmed_ticks
    }

    /// How much the recorded game rolled back.
    pub fn rollbacks(&self) -> Rollbacks {
        self.contents.rollbacks
    }

    /// What the recorded game played and took back before the final tries of ticks up to `tick`.
    #[cfg(feature = "harness")]
    pub(crate) fn detours_through(&self, tick: u32) -> Result<Vec<super::Detour>> {
        /// Each takes 64 bytes, beside its commands.
        const MOST_STEPS: usize = 1 << 23;
        let (mut all, mut steps, mut last) = (Vec::new(), 0, self.start_tick());
        for &offset in &self.contents.detour_blocks {
            let shape = self.contents.guess_shapes.at(offset);
            super::detours::unpack(&self.block_at(offset)?, shape, |detour| {
                if detour[0].tick > last && detour[0].tick <= tick {
                    (last, steps) = (detour[0].tick, steps + detour.len());
                    all.push(detour);
                }
            })?;
            if steps > MOST_STEPS {
                return Err(Error::PastLimit { what: "the file's rollbacks", limit: "2^23 ticks" });
            }
        }
        Ok(all)
    }

    /// The outcome that the file stores, if that is of its last tick.
    pub fn outcome(&self) -> Option<&Outcome> {
        match self.ending() {
            Ending::Complete { outcome } if self.unconfirmed_ticks() == 0 => outcome.as_ref(),
            _ => None,
        }
    }

    /// The bytes that each part takes.
    pub fn sizes(&self) -> Sizes {
        self.contents.sizes
    }

    /// Every recorded step.
    pub fn ticks(&self) -> Ticks {
        self.ticks_after(self.start_tick())
    }

    /// The steps after `tick`.
    pub fn ticks_after(&self, tick: u32) -> Ticks {
        let nearest = self.contents.tick_blocks.range(..=tick.saturating_add(1)).next_back();
        Ticks {
            replay: self.clone(),
            after: tick.max(self.start_tick()),
            offset: nearest.map_or(self.contents.sizes.header, |(_, offset)| *offset),
            unpacked: Vec::new().into_iter(),
        }
    }

    /// The recorded hash of a tick.
    pub fn hash_at(&self, tick: u32) -> Result<StateHash> {
        if tick == self.start_tick() {
            return Ok(self.header().start_hash);
        }
        self.require_tick(tick)?;
        let found = self.ticks_after(tick - 1).next();
        Ok(found.expect("the tick is in range")?.hash)
    }

    /// The ticks within `range` whose states are stored, in order.
    pub fn stored_ticks(
        &self,
        range: impl RangeBounds<u32>,
    ) -> impl DoubleEndedIterator<Item = u32> + '_ {
        self.contents.state_blocks.range(range).map(|(tick, _)| *tick)
    }

    /// The state stored for a tick, checked against that tick's hash.
    pub fn stored_state(&self, tick: u32) -> Result<Option<Packed>> {
        Ok(self.stored_state_and_hash(tick)?.map(|(state, _)| state))
    }

    fn stored_state_and_hash(&self, tick: u32) -> Result<Option<(Packed, StateHash)>> {
        let Some(offset) = self.contents.state_blocks.get(&tick) else { return Ok(None) };
        let block = self.block_at(*offset)?;
        let StateBlock { state, .. } = block.parse()?;
        let state = self.unpack_state(&block, state)?;
        let hash = self.hash_at(tick)?;
        if state.hash_as(self.hash_scheme()) != hash {
            return Err(block.damaged(&format!("its state does not have the hash of tick {tick}")));
        }
        Ok(Some((state, hash)))
    }

    /// Makes sure that the state stored for a tick has that tick's hash, and fits its shape.
    #[cfg(feature = "harness")]
    pub(crate) fn check_stored_state(&self, tick: u32) -> Result<()> {
        let Some((state, hash)) = self.stored_state_and_hash(tick)? else { return Ok(()) };
        // Only a state that fits has any other hash than that of its bytes.
        let is_read =
            self.hash_scheme() == HashScheme::Leaves && StateHash::of(state.bytes()) != hash;
        if is_read { Ok(()) } else { state.value().map(drop) }
    }

    /// Whether the setup or a stored state has a container whose order is left to chance.
    #[cfg(feature = "harness")]
    pub(crate) fn has_hash_containers(&self) -> bool {
        [&self.setup().shape, self.contents.state_shapes.last()]
            .iter()
            .any(|it| it.has_hash_containers())
    }

    /// The same commands and hashes, played from another setup.
    #[cfg(feature = "harness")]
    pub(crate) fn with_setup(&self, setup: Packed) -> Self {
        Self { other_setup: Some(Arc::new(setup)), ..self.clone() }
    }

    /// The saved state that a late join or a loaded game starts from.
    pub(crate) fn start_state(&self) -> Result<Option<Packed>> {
        if !self.header().restored {
            return Ok(None);
        }
        self.stored_state(self.start_tick())?.ok_or(Error::NoStartState).map(Some)
    }

    /// The last tick that has commands, which is past the last hash if it died in a step.
    #[cfg(feature = "harness")]
    pub(crate) fn final_tick(&self) -> u32 {
        match self.ending() {
            Ending::Unfinished { tick, .. } => *tick,
            _ => self.last_tick(),
        }
    }

    /// The commands of each tick after `tick` through [`Replay::final_tick`], with its hash.
    #[cfg(feature = "harness")]
    pub(crate) fn steps_after(
        &self,
        tick: u32,
    ) -> impl Iterator<Item = Result<RecordedStep>> + use<> {
        let unhashed: Vec<Option<Packed>> = match (self.ending(), &self.contents.journal) {
            (Ending::Unfinished { .. }, Some(tail)) => tail.unhashed().collect(),
            (Ending::Unfinished { commands, .. }, None) => vec![commands.clone()],
            _ => Vec::new(),
        };
        let last = self.last_tick();
        let fatal = unhashed.into_iter().zip(1..).map(move |(commands, nth)| RecordedStep {
            tick: last + nth,
            commands,
            refusals: None,
            hash: None,
        });
        let fatal = fatal.filter(move |step| step.tick > tick).map(Ok);
        let step = |Tick { number, commands, refusals, hash }| RecordedStep {
            tick: number,
            commands,
            refusals,
            hash: Some(hash),
        };
        self.ticks_after(tick).map(move |tick| tick.map(step)).chain(fatal)
    }

    pub(crate) fn require_game(&self, name: &str) -> Result<()> {
        let recorded = &self.header().game;
        if recorded != name {
            return Err(Error::WrongGame { recorded: recorded.clone(), expected: name.to_owned() });
        }
        Ok(())
    }

    pub(crate) fn require_tick(&self, tick: u32) -> Result<()> {
        let (first, last) = (self.start_tick(), self.last_tick());
        if !(first..=last).contains(&tick) {
            return Err(Error::NoSuchTick { tick, first, last });
        }
        Ok(())
    }

    #[cfg(feature = "harness")]
    pub(crate) fn digests(&self) -> super::digests::Digests<'_> {
        let offsets = (self.contents.sizes.header, self.contents.last_digests);
        super::digests::Digests { replay: self, offsets, digester: Default::default() }
    }

    pub(super) fn command_shape(&self, offset: u64) -> &Arc<Shape> {
        self.contents.command_shapes.at(offset)
    }

    /// The ticks that only the journal has, if it starts at `offset`.
    pub(super) fn journal_ticks(&self, offset: u64) -> Option<Vec<Tick>> {
        self.contents
            .journal
            .as_ref()
            .filter(|tail| tail.start == offset)
            .map(|tail| tail.ticks().collect())
    }

    fn unpack_state(&self, block: &Block, state: Compressed<'_>) -> Result<Packed> {
        let bytes = state.open(block, MAX_BLOCK_BYTES)?.into_owned();
        Ok(Packed {
            root: "state",
            shape: self.contents.state_shapes.at(block.offset).clone(),
            bytes,
        })
    }

    pub(super) fn block_at(&self, offset: u64) -> Result<Block> {
        let mut source = lock(&self.source);
        // Unlike `seek`, this keeps what is buffered, and most blocks are near the last one.
        let here = source.stream_position()?;
        source.seek_relative(offset.cast_signed() - here.cast_signed())?;
        let block = Block::read(&mut *source, offset, u64::MAX)?;
        block.ok_or_else(|| block::damaged(offset, "the file has shrunk since it was opened"))
    }
}
