//! The end of a file that is being recorded: an entry before and after each step, so that the end
//! of the process loses none. Whole blocks are written over the entries that they replace.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Tick;
use super::block::{self, Block, Kind};
use super::compressed::Compressed;
use super::overwrite::overwrite;
use super::shapes::{read_shape, shape_bytes};
use crate::encoding::{Packed, Shape, StateHash};
use crate::error::Result;

/// A reader holds a journal in memory, and a decoded shape is some 30 times its bytes.
const MAX_SHAPE_BYTES: usize = 32 << 20;

#[derive(Serialize, Deserialize)]
struct JournalBlock<'a> {
    /// Tells this journal's entries from what is left of earlier ones.
    start: u64,
    #[serde(borrow)]
    entry: Entry<'a>,
}

#[derive(Serialize, Deserialize)]
enum Entry<'a> {
    /// The step of `tick` begins, and any from there on that were played before are void.
    /// Commands come with their shape if it is not that of the last.
    Begun { tick: u32, shape: Option<&'a [u8]>, commands: Option<&'a [u8]> },
    /// No step is running.
    Returned,
    /// The first step that has no hash is final.
    Hashed { hash: StateHash, refusals: Option<u32> },
}

/// What a journal says. The writer and the reader both keep it.
pub(super) struct Tail {
    /// The offset of the first entry, and the last tick of the blocks before it.
    pub(super) start: u64,
    after_tick: u32,
    /// The commands of each step since, and the results of the first few.
    steps: VecDeque<Option<Packed>>,
    results: VecDeque<(StateHash, Option<u32>)>,
    is_running: bool,
    shape: Arc<Shape>,
    shape_bytes: usize,
}

impl Tail {
    pub(super) fn new(start: u64, after_tick: u32) -> Self {
        Self {
            start,
            after_tick,
            steps: VecDeque::new(),
            results: VecDeque::new(),
            is_running: false,
            shape: Arc::default(),
            shape_bytes: 0,
        }
    }

    pub(super) fn read(&mut self, block: &Block) -> Result<()> {
        let stale = || block.damaged("it does not continue the journal");
        let JournalBlock { start, entry } = block.parse()?;
        if block.kind != Kind::JOURNAL || start != self.start {
            return Err(stale());
        }
        let fits = match entry {
            Entry::Begun { tick, shape, commands } => {
                if let Some(shape) = shape {
                    let size;
                    (self.shape, size) = read_shape(block, Compressed::Plain(shape.into()))?;
                    self.shape_bytes += size;
                }
                let pack = |bytes: &[u8]| Packed {
                    root: "commands",
                    shape: self.shape.clone(),
                    bytes: bytes.to_vec(),
                };
                self.shape_bytes <= MAX_SHAPE_BYTES && self.begin(tick, commands.map(pack))
            }
            Entry::Returned => {
                self.is_running = false;
                true
            }
            Entry::Hashed { hash, refusals } => self.hash(hash, refusals),
        };
        if fits { Ok(()) } else { Err(stale()) }
    }

    /// The steps that have their hashes.
    pub(super) fn ticks(&self) -> impl Iterator<Item = Tick> {
        let steps = self.results.iter().zip(&self.steps).zip(1..);
        steps.map(|((&(hash, refusals), commands), nth)| Tick {
            number: self.after_tick + nth,
            commands: commands.clone(),
            refusals,
            hash,
        })
    }

    /// The commands of the steps after those.
    #[cfg(feature = "harness")]
    pub(super) fn unhashed(&self) -> impl Iterator<Item = Option<Packed>> {
        self.steps.range(self.results.len()..).cloned()
    }

    /// The tick and the commands of a step that has not returned.
    pub(super) fn running(&self) -> Option<(u32, Option<Packed>)> {
        let commands = self.steps.back().filter(|_| self.is_running)?;
        Some((self.after_tick + self.steps.len() as u32, commands.clone()))
    }

    /// Turns away a tick that is final or that skips one.
    fn begin(&mut self, tick: u32, commands: Option<Packed>) -> bool {
        let index = tick.checked_sub(self.after_tick).and_then(|nth| (nth as usize).checked_sub(1));
        let Some(index) = index.filter(|it| (self.results.len()..=self.steps.len()).contains(it))
        else {
            return false;
        };
        self.steps.truncate(index);
        self.steps.push_back(commands);
        self.is_running = true;
        true
    }

    fn hash(&mut self, hash: StateHash, refusals: Option<u32>) -> bool {
        let fits = self.results.len() < self.steps.len();
        if fits {
            self.results.push_back((hash, refusals));
            self.is_running &= self.results.len() < self.steps.len();
        }
        fits
    }
}

/// Writes a journal, and the blocks before it.
pub(crate) struct Journal {
    file: File,
    tail: Tail,
    /// Entries that wait for [`Journal::flush`].
    out: Vec<u8>,
}

impl Journal {
    /// `file` stands at the end of its blocks, which go up to `tick`.
    pub(crate) fn new(mut file: File, tick: u32) -> Result<Self> {
        let mut journal =
            Self { tail: Tail::new(file.stream_position()?, tick), file, out: Vec::new() };
        journal.add(Entry::Returned).and_then(|()| journal.flush()).map(|()| journal)
    }

    /// The tick after the last that was begun.
    pub(crate) fn next_tick(&self) -> u32 {
        self.tail.after_tick.wrapping_add(self.tail.steps.len() as u32 + 1)
    }

    pub(crate) fn begin(&mut self, tick: u32, commands: Option<&Packed>) -> Result<()> {
        if !self.tail.begin(tick, commands.cloned()) {
            return Ok(());
        }
        let shape = commands.map(|it| &it.shape).filter(|it| !Arc::ptr_eq(it, &self.tail.shape));
        let shape_bytes = shape.map(|shape| shape_bytes(shape)).transpose()?;
        if let Some(shape) = shape {
            self.tail.shape = shape.clone();
        }
        self.add(Entry::Begun {
            tick,
            shape: shape_bytes.as_deref(),
            commands: commands.map(Packed::bytes),
        })
    }

    pub(crate) fn returned(&mut self) -> Result<()> {
        if std::mem::take(&mut self.tail.is_running) { self.add(Entry::Returned) } else { Ok(()) }
    }

    /// The next tick is final.
    pub(crate) fn hashed(
        &mut self,
        tick: u32,
        commands: Option<&Packed>,
        hash: StateHash,
        refusals: Option<u32>,
    ) -> Result<()> {
        // A game that is ahead of its recorder may have tried to play this tick once more.
        let begun = self.tail.steps.get(self.tail.results.len());
        if begun.map(|it| it.as_ref().map(Packed::bytes)) != Some(commands.map(Packed::bytes)) {
            self.begin(tick, commands)?;
        }
        if self.tail.hash(hash, refusals) {
            self.add(Entry::Hashed { hash, refusals })
        } else {
            Ok(())
        }
    }

    pub(crate) fn flush(&mut self) -> Result<()> {
        let written = self.file.write_all(&self.out);
        self.out.clear();
        Ok(written?)
    }

    /// Puts whole blocks, which go up to `tick`, in the journal's place, and after them a journal
    /// of the later steps.
    pub(crate) fn add_blocks(&mut self, blocks: Vec<u8>, tick: u32) -> Result<()> {
        let start = self.tail.start + blocks.len() as u64;
        let old = std::mem::replace(&mut self.tail, Tail::new(start, tick));
        self.out = blocks;
        // With no entry here, what is left of the old journal would look like damage.
        self.add(Entry::Returned)?;
        for (index, commands) in old.steps.iter().enumerate().skip((tick - old.after_tick) as usize)
        {
            self.begin(old.after_tick + 1 + index as u32, commands.as_ref())?;
            if let Some(&(hash, refusals)) = old.results.get(index) {
                self.hashed(old.after_tick + 1 + index as u32, commands.as_ref(), hash, refusals)?;
            }
        }
        if !old.is_running {
            self.returned()?;
        }
        Ok(overwrite(&mut self.file, old.start, &std::mem::take(&mut self.out))?)
    }

    /// Cuts the journal off, and leaves the file at the end of its blocks.
    pub(crate) fn end(mut self) -> Result<()> {
        self.file.set_len(self.tail.start)?;
        Ok(self.file.seek(SeekFrom::Start(self.tail.start)).map(drop)?)
    }

    fn add(&mut self, entry: Entry<'_>) -> Result<()> {
        block::write(&mut self.out, Kind::JOURNAL, &JournalBlock { start: self.tail.start, entry })
    }
}
