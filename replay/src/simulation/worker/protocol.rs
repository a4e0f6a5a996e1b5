//! What a worker can be asked, and what it replies.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::encoding::{HashScheme, Packed, Shape, StateHash};
use crate::error::{Error, Result};
use crate::file::Build;
use crate::game::{Asset, Outcome, Pace};
use crate::panics::Panic;
use crate::simulation::Start;

pub(super) const PROTOCOL_VERSION: u32 = 1;

/// A worker's first line.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Hello {
    pub(super) reenact_worker: u32,
    pub(super) build: Build,
    pub(super) games: Vec<Offered>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Offered {
    pub(super) name: String,
    pub(super) rules_version: u32,
    pub(super) pace: Option<Pace>,
    /// The schemes that it knows beside `postcard`. Those that this build does not are passed over.
    #[serde(default)]
    pub(super) hashes: Vec<String>,
}

impl Offered {
    pub(super) const LEAVES: &str = "leaves";

    /// A worker that knows format 2's hash also knows its shapes.
    pub(super) fn has_format_2(&self) -> bool {
        self.hashes.iter().any(|name| name == Self::LEAVES)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Request {
    /// Drops any match under way, and makes one from a setup or from the saved state of `tick`.
    Start {
        game: String,
        setup: Sent,
        tick: u32,
        state: Option<Sent>,
        ignore: Option<Vec<String>>,
        hash: Option<HashScheme>,
    },
    /// Plays some ticks.
    Run(Batch),
    /// Plays one tick, and gives the state after each stage and at the end.
    Stages(Batch),
    /// Gives the present state and outcome.
    State {},
    /// Is sent only to a process of the asker's own build.
    Ask(Question),
}

impl Request {
    /// `has_format_2` is whether the worker knows that format.
    pub(super) fn start(game: &str, start: Start<'_>, has_format_2: bool) -> Self {
        Self::Start {
            game: game.to_owned(),
            setup: Sent::new(start.setup.clone(), has_format_2),
            tick: start.tick,
            state: start.state.map(|state| Sent::new(state.clone(), has_format_2)),
            hash: has_format_2.then_some(start.scheme),
            ignore: start.mask.map(|mask| mask.paths().iter().map(ToString::to_string).collect()),
        }
    }
}

/// A call of the `Match` method of that name.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Question {
    Save,
    Rewind(Sent),
    IsOver,
    Events,
    StartChecking,
    Check(u32),
    Observe,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Reply {
    /// One for each tick made, by `start` too.
    pub(super) hashes: Vec<StateHash>,
    /// Likewise, of what `ignore` leaves, if that was given.
    pub(super) masked_hashes: Vec<StateHash>,
    pub(super) stages: Vec<(String, Sent)>,
    pub(super) state: Option<Sent>,
    pub(super) reports_outcome: bool,
    pub(super) outcome: Option<Outcome>,
    pub(super) assets: Vec<Asset>,
    /// What stopped the tick after the last hash.
    pub(super) panic: Option<Panic>,
    /// The game cannot restore, so nothing was started.
    pub(super) cannot_restore: bool,
    /// Why the game would not take the saved state. `error` says so too.
    pub(super) refused_state: Option<String>,
    pub(super) error: Option<String>,
    /// Of the last tick made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) refusals: Option<u32>,
    /// The answers to questions.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) is_over: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) events: Vec<String>,
    /// An invariant's name, and the message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) broken: Option<(String, String)>,
    /// Why the game would not take the setup. `error` says so too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) refused_setup: Option<String>,
}

impl Reply {
    pub(super) fn unless_error(mut self) -> Result<Self> {
        match (self.refused_state.take(), self.error.take()) {
            (Some(cause), _) => Err(Error::Refused { what: "saved state", cause }),
            (_, Some(error)) => Err(Error::Worker(format!("the worker says: {error}"))),
            _ => Ok(self),
        }
    }
}

/// A [`Packed`] value on the wire.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Sent {
    shape: Arc<Shape>,
    bytes: Base64,
}

impl Sent {
    /// `has_format_2` is whether the other end knows the shapes of format 2.
    pub(super) fn new(packed: Packed, has_format_2: bool) -> Self {
        Self { shape: shape_for(&packed.shape, has_format_2), bytes: Base64(packed.bytes) }
    }

    pub(super) fn unpack(self, root: &'static str) -> Packed {
        Packed { root, shape: self.shape, bytes: self.bytes.0 }
    }
}

fn shape_for(shape: &Arc<Shape>, has_format_2: bool) -> Arc<Shape> {
    if has_format_2 { shape.clone() } else { Arc::new(shape.with_plain_containers()) }
}

/// The commands of consecutive ticks, which share a shape.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Batch {
    shape: Arc<Shape>,
    ticks: Vec<Option<Base64>>,
}

impl Batch {
    pub(super) fn new(ticks: &[Option<&Packed>], has_format_2: bool) -> Result<Self> {
        let last =
            ticks.iter().flatten().next_back().map(|it| it.shape.clone()).unwrap_or_default();
        let bytes = |commands: &Packed| Ok(Base64(commands.bytes_under(&last)?.into_owned()));
        let ticks =
            ticks.iter().map(|commands| commands.map(bytes).transpose()).collect::<Result<_>>()?;
        Ok(Self { shape: shape_for(&last, has_format_2), ticks })
    }

    pub(super) fn unpack(self) -> Vec<Option<Packed>> {
        let pack = |Base64(bytes)| Packed { root: "commands", shape: self.shape.clone(), bytes };
        self.ticks.into_iter().map(|commands| commands.map(pack)).collect()
    }
}

#[derive(Clone, Debug)]
struct Base64(Vec<u8>);

impl Serialize for Base64 {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Base64 {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        BASE64_STANDARD
            .decode(String::deserialize(deserializer)?)
            .map(Self)
            .map_err(D::Error::custom)
    }
}
