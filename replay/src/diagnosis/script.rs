//! A match to play, and what its ticks are expected to be.

use std::sync::Arc;

use crate::diff::{Diff, Mask};
use crate::encoding::{HashScheme, Packed, StateHash};
use crate::error::Result;
use crate::file::Replay;
use crate::simulation::{AnyGame, Run};

/// Is shown each run around the step of a tick that is being taken apart.
pub(crate) trait Tracer: Send + Sync {
    fn before_step(&self, tick: u32, run: &mut Run<'_>);
    fn after_step(&self, tick: u32, run: &mut Run<'_>);
}

#[derive(Clone)]
pub(crate) struct Script {
    pub(crate) replay: Replay,
    /// With a mask, runs are compared by the hash of what it leaves.
    pub(crate) mask: Option<Mask>,
    /// Without one, they are compared in this scheme: the file's, unless a build lacks that.
    pub(crate) scheme: HashScheme,
    pub(crate) tracer: Option<Arc<dyn Tracer>>,
    /// From this tick on, these hashes are expected rather than the recorded ones.
    baseline: Option<(u32, Vec<StateHash>)>,
}

impl Script {
    pub(crate) fn new(replay: &Replay, mask: Option<Mask>) -> Self {
        Self {
            replay: replay.clone(),
            mask,
            scheme: replay.hash_scheme(),
            tracer: None,
            baseline: None,
        }
    }

    /// The script as all of these builds can play it.
    pub(crate) fn for_builds(mut self, builds: &[&dyn AnyGame]) -> Self {
        if !builds.iter().all(|build| build.knows_hash(self.scheme)) {
            self.scheme = HashScheme::Postcard;
        }
        self
    }

    /// Makes `hash` the one to expect of `tick`, which follows the last one given.
    pub(crate) fn expect(&mut self, tick: u32, hash: StateHash, recorded: Option<StateHash>) {
        if self.baseline.is_some() || Some(hash) != recorded {
            self.baseline.get_or_insert((tick, Vec::new())).1.push(hash);
        }
    }

    pub(crate) fn expected(&self, tick: u32, recorded: Option<StateHash>) -> Option<StateHash> {
        match &self.baseline {
            Some((first, hashes)) if tick >= *first => hashes.get((tick - first) as usize).copied(),
            _ => recorded,
        }
    }

    /// The hash by which a stored state is compared.
    pub(crate) fn hash_of(&self, state: &Packed) -> Result<StateHash> {
        self.mask
            .as_ref()
            .map_or(Ok(state.hash_as(self.scheme)), |mask| Ok(mask.hash(state.value()?)))
    }
}

/// Compares two states, less what the mask leaves out.
pub(crate) fn diff_states(mask: Option<&Mask>, left: &Packed, right: &Packed) -> Result<Diff> {
    match mask {
        Some(mask) => Ok(Diff::new(&mask.apply(left.value()?), &mask.apply(right.value()?))),
        None if left == right => Ok(Diff::default()),
        None => Diff::of_packed(left, right),
    }
}
