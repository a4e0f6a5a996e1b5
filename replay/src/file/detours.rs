//! The steps that a rollback game played and then took back.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::block::{self, Block, MAX_BLOCK_BYTES};
use super::compressed::Compressed;
use crate::encoding::{Packed, Shape};
use crate::error::Result;

/// Playing a detour holds a state for each tick of its depth.
pub(crate) const MAX_DETOUR_DEPTH: u32 = 1024;

/// A try at a tick that was thrown away.
#[derive(Clone, Debug)]
pub(crate) struct Discarded {
    pub(crate) tick: u32,
    pub(crate) commands: Option<Packed>,
}

/// All that was played, in order, between the final tries of two ticks. Its first step is a try at
/// the second of them. There is a rollback before each step that does not follow the one before
/// it, and after the last.
pub(crate) type Detour = Vec<Discarded>;

/// How much a recorded game rolled back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Rollbacks {
    /// How many times it went back.
    pub count: u64,
    /// The most ticks that it took back at once.
    pub deepest: u32,
    /// How many ticks it took back in all.
    pub ticks: u64,
}

#[derive(Serialize, Deserialize)]
struct Entry<'a> {
    tick: u32,
    /// How far past `tick` each step is, and its commands.
    #[serde(borrow)]
    steps: Vec<(u32, Option<&'a [u8]>)>,
}

/// Each rollback of a detour: the index and the tick of the step before it, and the tick that it
/// went back to.
pub(crate) fn rollbacks(detour: &[Discarded]) -> impl Iterator<Item = (usize, u32, u32)> {
    let next_ticks = detour.iter().skip(1).chain(detour.first()).map(|next| next.tick - 1);
    let jumps = detour.iter().zip(next_ticks).enumerate();
    jumps.map(|(index, (step, to))| (index, step.tick, to)).filter(|(_, from, to)| to < from)
}

impl Rollbacks {
    pub(super) fn add(&mut self, detour: &[Discarded]) {
        for (_, from, to) in rollbacks(detour) {
            (self.count, self.deepest) = (self.count + 1, self.deepest.max(from - to));
        }
        self.ticks += detour.len() as u64;
    }
}

/// Appends a detour whose commands all have one shape.
pub(super) fn append(out: &mut Vec<u8>, detour: &[Discarded]) {
    let tick = detour[0].tick;
    let steps = detour.iter().map(|it| (it.tick - tick, it.commands.as_ref().map(Packed::bytes)));
    block::append(out, &Entry { tick, steps: steps.collect() });
}

/// Gives `take` each detour of a block.
pub(super) fn unpack(
    block: &Block,
    shape: &Arc<Shape>,
    mut take: impl FnMut(Detour),
) -> Result<()> {
    // A step may take two bytes in the file, and takes 64 here.
    let entries = block.parse::<Compressed<'_>>()?.open(block, MAX_BLOCK_BYTES / 16)?;
    let mut rest: &[u8] = &entries;
    while !rest.is_empty() {
        let misplaced = || block.damaged("its rollbacks do not follow the format");
        let Entry { tick, steps };
        (Entry { tick, steps }, rest) = postcard::take_from_bytes(rest).map_err(|_| misplaced())?;
        let deepest = steps.iter().try_fold(0, |next, (depth, _)| {
            (*depth <= next && *depth < MAX_DETOUR_DEPTH).then(|| depth + 1)
        });
        if tick == 0 || deepest.is_none() || steps.is_empty() || tick > u32::MAX - MAX_DETOUR_DEPTH
        {
            return Err(misplaced());
        }
        let pack =
            |bytes: &[u8]| Packed { root: "commands", shape: shape.clone(), bytes: bytes.to_vec() };
        take(
            steps
                .into_iter()
                .map(|(depth, commands)| Discarded {
                    tick: tick + depth,
                    commands: commands.map(pack),
                })
                .collect(),
        );
    }
    Ok(())
}
