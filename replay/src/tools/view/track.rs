//! Bytes for some of a match's ticks, deflated in chunks that the page opens as it needs them.
//! `page/track.js` reads them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Serialize;

/// A chunk ends at either of these, which keeps opening one shorter than a frame or two.
const CHUNK_ENTRIES: usize = 64;
const CHUNK_BYTES: usize = 512 << 10;
/// DEFLATE looks back 32 KiB, less than one large state. So entries are cut into pieces of at most
/// this size and shuffled, which puts each piece next to the same piece of the tick before.
const PIECE_BYTES: usize = 4096;
/// What an entry is taken to cost in the page's index.
const INDEX_BYTES: usize = 4;
const LEVEL: u8 = 2;
/// A chunk this short is of a small game, whose page is small anyway. For that the fastest level
/// does, as a better one would take longer than playing the match.
const SHORT_CHUNK_BYTES: usize = 48 << 10;
const FASTEST_LEVEL: u8 = 1;

/// Rising ticks, as runs of a first tick, a step and a count.
#[derive(Default, Serialize)]
pub(super) struct Runs(Vec<[u32; 3]>);

impl Runs {
    pub(super) fn push(&mut self, tick: u32) {
        match self.0.last_mut() {
            Some([first, step, count @ 1]) => (*step, *count) = (tick - *first, 2),
            Some([first, step, count]) if tick - (*first + *step * (*count - 1)) == *step => {
                *count += 1;
            }
            _ => self.0.push([tick, 1, 1]),
        }
    }

    pub(super) fn count(&self) -> u64 {
        self.0.iter().map(|[.., count]| u64::from(*count)).sum()
    }
}

/// The first and last tick of each stretch of rising ticks.
#[derive(Default, Serialize)]
pub(super) struct Stretches(pub(super) Vec<[u32; 2]>);

impl Stretches {
    pub(super) fn push(&mut self, tick: u32) {
        match self.0.last_mut() {
            Some([_, last]) if *last + 1 == tick => *last = tick,
            _ => self.0.push([tick, tick]),
        }
    }
}

/// Bytes as zlib in base64.
#[derive(Default, Serialize)]
pub(super) struct Deflated(String);

impl Deflated {
    pub(super) fn new(plain: &[u8]) -> Self {
        Self::at_level(plain, LEVEL)
    }

    fn at_level(plain: &[u8], level: u8) -> Self {
        Self(STANDARD.encode(miniz_oxide::deflate::compress_to_vec_zlib(plain, level)))
    }

    pub(super) fn of_json(value: &impl Serialize) -> Self {
        Self::new(&serde_json::to_vec(value).expect("the data is valid JSON"))
    }

    pub(super) fn as_str(&self) -> &str {
        &self.0
    }

    /// Before base64.
    pub(super) fn size(&self) -> usize {
        self.0.len() / 4 * 3
    }
}

/// What a track has taken so far, in deflated bytes.
#[derive(Clone, Copy, Default)]
pub(super) struct Cost {
    pub(super) total: usize,
    /// The part of it that went to entries which sampling chose.
    pub(super) sampled: usize,
    /// The mean of the last chunk's entries.
    pub(super) entry: usize,
}

impl std::iter::Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self::default(), |a, b| Self {
            total: a.total + b.total,
            sampled: a.sampled + b.sampled,
            entry: a.entry + b.entry,
        })
    }
}

#[derive(Default, Serialize)]
pub(super) struct Track {
    pub(super) ticks: Runs,
    /// How many entries each has, and their bytes.
    chunks: Vec<(usize, Deflated)>,
    #[serde(skip)]
    pub(super) cost: Cost,
    /// Each entry of the chunk to come, and whether sampling chose it.
    #[serde(skip)]
    open: Vec<(Vec<u8>, bool)>,
}

impl Track {
    /// Adds an entry, and tells whether that ended a chunk.
    pub(super) fn push(&mut self, tick: u32, bytes: Vec<u8>, sampled: bool) -> bool {
        self.ticks.push(tick);
        self.open.push((bytes, sampled));
        let size: usize = self.open.iter().map(|(bytes, _)| bytes.len()).sum();
        let full = self.open.len() == CHUNK_ENTRIES || size >= CHUNK_BYTES;
        if full {
            self.close();
        }
        full
    }

    pub(super) fn push_json(&mut self, tick: u32, value: &impl Serialize) {
        self.push(tick, serde_json::to_vec(value).expect("texts are valid JSON"), false);
    }

    /// Ends the chunk: the number of pieces, the entries' lengths, and then the pieces.
    pub(super) fn close(&mut self) {
        let Some(longest) = self.open.iter().map(|(bytes, _)| bytes.len()).max() else { return };
        let (pieces, mut plain) = (longest.div_ceil(PIECE_BYTES), Vec::new());
        put(&mut plain, pieces);
        self.open.iter().for_each(|(bytes, _)| put(&mut plain, bytes.len()));
        for piece in 0..pieces {
            for (bytes, _) in &self.open {
                let cut = |piece: usize| (bytes.len().div_ceil(pieces) * piece).min(bytes.len());
                plain.extend(&bytes[cut(piece)..cut(piece + 1)]);
            }
        }
        let level = if plain.len() < SHORT_CHUNK_BYTES { FASTEST_LEVEL } else { LEVEL };
        let deflated = Deflated::at_level(&plain, level);
        let entry = deflated.size().div_ceil(self.open.len()) + INDEX_BYTES;
        self.cost = Cost {
            total: self.cost.total + entry * self.open.len(),
            sampled: self.cost.sampled + entry * self.open.iter().filter(|it| it.1).count(),
            entry,
        };
        self.chunks.push((self.open.len(), deflated));
        self.open.clear();
    }
}

/// A varint, as postcard writes one.
pub(super) fn put(bytes: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

pub(super) fn put_bytes(bytes: &mut Vec<u8>, more: &[u8]) {
    put(bytes, more.len());
    bytes.extend(more);
}
