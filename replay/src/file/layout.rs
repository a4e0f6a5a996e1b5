//! What each kind of block holds. The order of fields here is the file format.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::MatchHash;
use super::compressed::Compressed;
use crate::encoding::{DigestChanges, HashScheme, StateHash};
use crate::game::{Asset, Pace};

/// The high bit and the line ends show a transfer that took the file for text.
pub(crate) const MAGIC: &[u8; 12] = b"\x89reenact\r\n\x1a\n";

/// The version of the file format that this build writes.
pub const FORMAT_VERSION: u16 = 2;

/// The scheme of a format's state hashes, if this build reads that format.
pub(super) fn scheme_of(format_version: u16) -> Option<HashScheme> {
    match format_version {
        1 => Some(HashScheme::Postcard),
        2 => Some(HashScheme::Leaves),
        _ => None,
    }
}

/// What a replay says about itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    /// [`Game::NAME`](crate::Game::NAME).
    pub game: String,
    /// [`Game::RULES_VERSION`](crate::Game::RULES_VERSION).
    pub rules_version: u32,
    /// [`Game::PACE`](crate::Game::PACE).
    pub pace: Pace,
    /// What recorded it.
    pub build: Build,
    /// Text of the game's choice, such as a commit, a match id and a peer's name.
    pub labels: BTreeMap<String, String>,
    /// [`Game::assets`](crate::Game::assets).
    pub assets: Vec<Asset>,
    /// The tick that it starts at: 0 unless `restored`.
    pub start_tick: u32,
    /// Whether it starts from a saved state, as after a late join, rather than from the setup.
    pub restored: bool,
    /// The hash of the state at `start_tick`.
    pub start_hash: StateHash,
}

impl Header {
    /// The label that holds [`Header::match_id`].
    pub(crate) const MATCH_LABEL: &str = "match";

    /// What the files of all peers of one match have in common, if the game gave them that.
    pub fn match_id(&self) -> Option<&str> {
        self.labels.get(Self::MATCH_LABEL).map(String::as_str)
    }
}

/// The recorder's build.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Build {
    /// The version of this crate.
    pub version: String,
    /// Processor and operating system, such as `x86_64-linux`.
    pub target: String,
}

impl Build {
    pub(crate) fn this() -> Self {
        let parts = [std::env::consts::ARCH, std::env::consts::OS];
        let target = parts.join("-").trim_end_matches('-').to_owned();
        Self { version: env!("CARGO_PKG_VERSION").to_owned(), target }
    }
}

/// A desync that was noticed during the match.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Desync {
    /// Who disagreed, or reported a disagreement.
    pub peer: String,
    /// The earliest tick that can be the first bad one.
    pub earliest_tick: u32,
    /// The tick that the recorder was at.
    pub noticed_at: u32,
    /// Whether `peer` only passed the news on: it had seen a desync with some other peer, and
    /// none of its own states was seen to differ from ours.
    pub relayed: bool,
}

/// The kind of block says whether it was relayed.
#[derive(Serialize, Deserialize)]
pub(super) struct DesyncBlock<'a> {
    pub(super) peer: &'a str,
    pub(super) earliest_tick: u32,
    pub(super) noticed_at: u32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct UnrepeatableBlock<'a> {
    pub(super) tick: u32,
    /// After the first try, and after the second.
    #[serde(borrow)]
    pub(super) states: [Compressed<'a>; 2],
}

#[derive(Serialize, Deserialize)]
pub(super) struct HeaderBlock<'a> {
    pub(super) header: Header,
    #[serde(borrow)]
    pub(super) setup_shape: Compressed<'a>,
    #[serde(borrow)]
    pub(super) setup: Compressed<'a>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct TicksBlock<'a> {
    pub(super) first_tick: u32,
    pub(super) hashes: Vec<StateHash>,
    /// A [`CommandsEntry`] for each tick that has commands, one after the other.
    #[serde(borrow)]
    pub(super) commands: Compressed<'a>,
    pub(super) chain: MatchHash,
}

#[derive(Serialize, Deserialize)]
pub(super) struct CommandsEntry<'a> {
    /// Which of the block's ticks.
    pub(super) index: u32,
    pub(super) refusals: Option<u32>,
    pub(super) commands: &'a [u8],
}

#[derive(Serialize, Deserialize)]
pub(super) struct StateBlock<'a> {
    pub(super) tick: u32,
    #[serde(borrow)]
    pub(super) state: Compressed<'a>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct DigestsBlock {
    pub(super) tick: u32,
    pub(super) changes: DigestChanges,
}

#[derive(Serialize, Deserialize)]
pub(super) struct UnfinishedBlock<'a> {
    pub(super) tick: u32,
    pub(super) confirmed_tick: u32,
    pub(super) commands: Option<&'a [u8]>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct EndBlock {
    pub(super) last_tick: u32,
    pub(super) chain: MatchHash,
    /// JSON.
    pub(super) outcome: Option<String>,
}
