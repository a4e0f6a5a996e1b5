//! All that a search has learnt and counted, in a form that a new process can go on from.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::archive::Archive;
use super::explorer::Explored;
use super::failure::{Failure, Symptom};
use super::history::{Given, Spot};
use super::supervision::Fatality;
use crate::encoding::Packer;
use crate::simulation::{AnyGame, Form, Node, Stored};

/// The first case that failed in one way.
#[derive(Serialize, Deserialize)]
pub(super) struct Failed {
    /// `None` for a recording that fails as it is.
    pub(super) case: Option<u64>,
    /// The tick at which the case left a kept match, or started.
    pub(super) branched_at: u32,
    pub(super) end: Spot,
    pub(super) symptom: Symptom,
    pub(super) description: String,
    pub(super) fatality: Option<Fatality>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Progress {
    pub(super) archive: Archive,
    /// How many recordings, and then how many of this shard's cases, have had their turn.
    pub(super) next_recording: usize,
    pub(super) next_case: u64,
    pub(super) is_over: bool,
    pub(super) cases: u64,
    pub(super) ticks: u64,
    pub(super) longest: u32,
    pub(super) commands: u64,
    pub(super) refusals: u64,
    pub(super) situations: BTreeMap<String, u64>,
    pub(super) failed: Vec<Failed>,
    /// The recordings that could not be played, each with the reason.
    pub(super) unplayable: BTreeMap<usize, String>,
}

/// A tick, whether it was obeyed, and its commands.
type SavedGiven = (u32, bool, Vec<Node>);

impl Progress {
    pub(super) fn count(&mut self, explored: &Explored) {
        self.ticks += u64::from(explored.branch.last - explored.branch.after);
        self.longest = self.longest.max(explored.branch.last);
        self.commands += explored.commands;
        self.refusals += explored.refusals;
        for name in explored.findings.situations() {
            let times = explored.findings.times_reached(name);
            match self.situations.get_mut(name) {
                Some(count) => *count += times,
                None => drop(self.situations.insert(name.to_owned(), times)),
            }
        }
    }

    pub(super) fn has_found(&self, symptom: &Symptom) -> bool {
        self.failed.iter().any(|known| known.symptom == *symptom)
    }

    /// Keeps a failing case, unless an earlier one failed in the same way.
    pub(super) fn add_failure(
        &mut self,
        case: Option<u64>,
        Explored { branch, .. }: Explored,
        failure: &Failure,
        fatality: Option<Fatality>,
    ) {
        if !self.has_found(&failure.symptom()) {
            let (history, branched_at, last) =
                (&mut self.archive.history, branch.after, branch.last);
            let segments = history.add(branch, last, Default::default());
            let (end, symptom) = (history.spot(&segments, last), failure.symptom());
            let description = match failure {
                Failure::Unrepeatable(_, once) => once.clone(),
                _ => failure.to_string(),
            };
            self.failed.push(Failed { case, branched_at, end, symptom, description, fatality });
        }
    }

    /// `None` for a game whose commands have no outline.
    pub(super) fn to_bytes(&self, game: &dyn AnyGame) -> Option<Vec<u8>> {
        let game = game.for_fuzzer()?;
        let mut bytes = postcard::to_allocvec(self).ok()?;
        for segment in &self.archive.history.segments {
            let save = |it: &Given| {
                Some((it.tick, it.is_obeyed, game.outline(Stored::Commands, &it.commands).ok()?))
            };
            let given: Vec<SavedGiven> = segment.given.iter().map(save).collect::<Option<_>>()?;
            bytes = postcard::to_extend(&given, bytes).ok()?;
        }
        Some(bytes)
    }

    pub(super) fn from_bytes(game: &dyn AnyGame, bytes: &[u8]) -> Option<Self> {
        let (game, mut packer) = (game.for_fuzzer()?, Packer::new("commands"));
        let (mut this, mut rest): (Self, _) = postcard::take_from_bytes(bytes).ok()?;
        for segment in &mut this.archive.history.segments {
            let given: Vec<SavedGiven>;
            (given, rest) = postcard::take_from_bytes(rest).ok()?;
            for (tick, is_obeyed, outline) in given {
                let commands = game.pack(Stored::Commands, &outline, &mut packer).ok()?;
                segment.given.push(Given { tick, commands, is_obeyed });
            }
        }
        // A saved outline lacks the names of its types, by which ids are found in the state.
        for example in this.archive.repertoire.verbs.iter_mut().flat_map(|it| &mut it.examples) {
            let list = [&[Node::new("", Form::List(1))], example.as_slice()].concat();
            let list = game.pack(Stored::Commands, &list, &mut packer);
            if let Ok(list) = list.and_then(|it| game.outline(Stored::Commands, &it)) {
                *example = list[1..].to_vec();
            }
        }
        Some(this)
    }
}
