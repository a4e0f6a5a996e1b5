//! The bytes from which the generator makes a match, and how a good setup breeds others.
//!
//! A bug may need several of a generator's choices to fall right together, which is rare among
//! independent matches. Changing a few bytes of a rich setup keeps most of its choices.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::chance::Chance;
use crate::simulation::case_bytes;

/// Only so many bytes are handed down. A generator mostly makes its setup of the first that it reads.
const INHERITED_BYTES: usize = 2048;
/// The mean distance between changed bytes is this, times up to 8.
const LEAST_GAP: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Genes {
    pub(super) case: u64,
    /// These take the place of the case's first bytes.
    inherited: Option<Arc<[u8]>>,
}

impl Genes {
    pub(super) fn new(case: u64) -> Self {
        Self { case, inherited: None }
    }

    pub(super) fn is_bred(&self) -> bool {
        self.inherited.is_some()
    }

    pub(super) fn bytes(&self, seed: u64) -> Vec<u8> {
        let (mut bytes, inherited) = (case_bytes(seed, self.case), self.inherited.as_deref());
        inherited.inspect(|inherited| bytes[..inherited.len()].copy_from_slice(inherited));
        bytes
    }

    pub(super) fn child(&self, seed: u64, case: u64, chance: &mut Chance) -> Self {
        let mut bytes = self.bytes(seed);
        let gap = LEAST_GAP * chance.any_size(8) as usize;
        let mut at = chance.below(gap);
        while at < INHERITED_BYTES {
            bytes[at] = chance.below(256) as u8;
            at += 1 + chance.below(2 * gap);
        }
        Self { case, inherited: Some(bytes[..INHERITED_BYTES].into()) }
    }
}
