//! Live desync detection: a running sum of state hashes, compared with each peer's.
//!
//! A sum covers every tick since the start, so any one message that arrives shows a difference
//! that has since healed. Unlike a hash chain it can be subtracted, so peers that joined at
//! different ticks can still compare the ticks that they share.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use crate::encoding::StateHash;
use crate::error::{Error, Result};

/// A message about an older tick is dropped; any newer one covers its ticks.
const HISTORY_TICKS: usize = 1 << 14;
/// How many messages from a peer that is ahead wait for their ticks.
const MAX_WAITING: usize = 256;

/// What a peer sends to prove that it has seen the same states. Send it by any transport, as
/// serde data or as [`Checksum::to_bytes`]; it may arrive late, twice, out of order or never.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checksum {
    start_tick: u32,
    tick: u32,
    /// The part of `sum` that `tick` added.
    term: u64,
    sum: u64,
    news: News,
}

/// The scheme of the sender's hashes, and the tick that a desync it has noticed may go back to.
/// Format 1 had an `Option` here, so its builds refuse the last two rather than compare them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum News {
    PostcardNone,
    PostcardDesync(u32),
    None,
    Desync(u32),
}

impl Checksum {
    /// The last tick that it covers.
    pub fn tick(&self) -> u32 {
        self.tick
    }

    /// At most 36 bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_allocvec(self).expect("integers always encode")
    }

    /// `None` if the bytes are not a checksum.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        match postcard::take_from_bytes(bytes) {
            Ok((checksum, [])) => Some(checksum),
            _ => None,
        }
    }
}

#[derive(Default)]
struct Peer {
    start_tick: u32,
    /// Its sum less ours, which stays the same for as long as we agree.
    offset: Option<u64>,
    agreed_tick: Option<u32>,
    waiting: BTreeMap<u32, Checksum>,
    /// Its states were seen to differ from ours.
    desynced: bool,
    /// The earliest tick of a desync that it has passed on.
    relayed_since: Option<u32>,
    has_other_scheme: bool,
}

/// Our sums at the latest ticks.
struct Sums {
    start_tick: u32,
    tick: u32,
    /// One more than the ticks that it covers: first comes the sum before them.
    sums: VecDeque<u64>,
}

impl Sums {
    /// The sums before and after `tick` was added.
    fn around(&self, tick: u32) -> Option<(u64, u64)> {
        let age = self.tick.checked_sub(tick)? as usize;
        let after = (self.sums.len() - 1).checked_sub(age)?;
        Some((self.sums[after.checked_sub(1)?], self.sums[after]))
    }
}

pub(super) struct Peers {
    ours: Sums,
    peers: BTreeMap<String, Peer>,
    desync_since: Option<u32>,
}

/// News of a desync.
pub(super) struct Mismatch {
    pub(super) peer: String,
    /// The earliest tick that can be the first bad one.
    pub(super) since: u32,
    pub(super) relayed: bool,
}

impl Peers {
    pub(super) fn new(start_tick: u32, hash: StateHash) -> Self {
        let sums = VecDeque::from([0, term(start_tick, hash)]);
        let ours = Sums { start_tick, tick: start_tick, sums };
        Self { ours, peers: BTreeMap::new(), desync_since: None }
    }

    pub(super) fn checksum(&self) -> Checksum {
        let Sums { start_tick, tick, .. } = self.ours;
        let (before, sum) = self.ours.around(tick).expect("the latest tick is always kept");
        Checksum {
            start_tick,
            tick,
            term: sum.wrapping_sub(before),
            sum,
            news: self.desync_since.map_or(News::None, News::Desync),
        }
    }

    pub(super) fn agreed_tick(&self, peer: &str) -> Option<u32> {
        self.peers.get(peer)?.agreed_tick
    }

    /// Makes our checksums tell the others to save their states too.
    pub(super) fn announce(&mut self, since: u32) {
        self.desync_since = Some(self.desync_since.map_or(since, |known| known.min(since)));
    }

    /// Adds our next tick, and checks the messages that were waiting for it.
    #[inline]
    pub(super) fn advance(&mut self, hash: StateHash) -> Vec<Mismatch> {
        let ours = &mut self.ours;
        ours.tick += 1;
        let sum = ours.sums[ours.sums.len() - 1].wrapping_add(term(ours.tick, hash));
        if ours.sums.len() == HISTORY_TICKS {
            ours.sums.pop_front();
        }
        ours.sums.push_back(sum);
        if self.peers.is_empty() {
            return Vec::new();
        }
        let peers = self.peers.iter_mut();
        let mismatches = peers.filter_map(|(name, peer)| {
            let theirs = peer.waiting.remove(&ours.tick)?;
            peer.compare(name, &theirs, ours)
        });
        mismatches.collect()
    }

    /// Fails once for each peer whose checksums cannot be compared.
    pub(super) fn receive(&mut self, name: &str, theirs: Checksum) -> Result<Option<Mismatch>> {
        if matches!(theirs.news, News::None | News::Desync(_)) {
            return Ok(self.take(name, theirs));
        }
        let peer = self.peers.entry(name.to_owned()).or_default();
        let is_known = std::mem::replace(&mut peer.has_other_scheme, true);
        if is_known { Ok(None) } else { Err(Error::OtherHashScheme { peer: name.to_owned() }) }
    }

    fn take(&mut self, name: &str, theirs: Checksum) -> Option<Mismatch> {
        let peer = self.peers.entry(name.to_owned()).or_default();
        if theirs.start_tick > peer.start_tick {
            // It has joined again, and its sums start afresh.
            *peer = Peer { start_tick: theirs.start_tick, ..Peer::default() };
        }
        if theirs.start_tick < peer.start_tick {
            return None;
        }
        // Even a report of a desync waits: saving now would miss the ticks that it is about.
        if theirs.tick > self.ours.tick {
            if peer.waiting.len() == MAX_WAITING {
                peer.waiting.pop_last();
            }
            peer.waiting.insert(theirs.tick, theirs);
            return None;
        }
        peer.compare(name, &theirs, &self.ours)
    }
}

impl Peer {
    /// The news, the first time that this peer shows a desync and when it reports an earlier one.
    fn compare(&mut self, name: &str, theirs: &Checksum, ours: &Sums) -> Option<Mismatch> {
        if self.desynced {
            return None;
        }
        let first_shared = theirs.start_tick.max(ours.start_tick);
        let mut since = if let News::Desync(since) = theirs.news { Some(since) } else { None };
        if let Some((before, sum)) = ours.around(theirs.tick) {
            let offset = theirs.sum.wrapping_sub(sum);
            // A peer that started before us cannot be held to its first offset: that stretch is
            // for it to check, as it has our whole sum.
            let from_its_start =
                ours.around(theirs.start_tick).map(|(before, _)| before.wrapping_neg());
            let same_start = (theirs.start_tick == ours.start_tick).then_some(0);
            let expected =
                *self.offset.get_or_insert(same_start.or(from_its_start).unwrap_or(offset));
            if offset == expected && theirs.term == sum.wrapping_sub(before) {
                self.agreed_tick = self.agreed_tick.max(Some(theirs.tick));
            } else {
                let agreed = self.agreed_tick.filter(|&agreed| agreed < theirs.tick);
                let first_unchecked = agreed.map_or(first_shared, |agreed| agreed + 1);
                since = Some(since.map_or(first_unchecked, |since| since.min(first_unchecked)));
                self.desynced = true;
            }
        }
        let is_news = |since: &u32| self.relayed_since.is_none_or(|known| *since < known);
        let since = since.filter(|since| self.desynced || is_news(since))?;
        self.relayed_since = Some(since);
        Some(Mismatch { peer: name.to_owned(), since, relayed: !self.desynced })
    }
}

/// An odd factor ties the hash to its tick, so that two states in swapped order do not cancel.
fn term(tick: u32, hash: StateHash) -> u64 {
    hash.0.wrapping_mul(2 * u64::from(tick) + 1)
}
