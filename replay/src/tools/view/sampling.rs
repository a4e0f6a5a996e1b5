//! Plays the replays side by side, and chooses the ticks that the page keeps.

use std::ops::RangeInclusive;

use serde::Serialize;

use super::reel::Reel;
use super::track::{Cost, Stretches};
use crate::error::{Error, Result};

/// Deflated bytes for sampled pictures and states. With the log, the ticks around findings, and a
/// third more for base64, a page stays under 25 MB.
const FRAME_BUDGET: usize = 7_000_000;
const STATE_BUDGET: usize = 4_500_000;
/// Bytes of state, before deflating, for the ticks around findings.
const FINDING_BUDGET: usize = 5_000_000;
/// How many ticks are kept on each side of a finding, if that budget allows.
const REACH: RangeInclusive<usize> = 1..=120;
/// A browser holds the whole page as text. This many bytes are 256 MiB of base64.
const MAX_BYTES: usize = 192 << 20;

/// The ticks that are all kept.
pub(super) struct Wanted {
    pub(super) asked: Option<RangeInclusive<u32>>,
    pub(super) findings: Vec<u32>,
}

/// Spreads what is left of a budget over what is left of the match.
struct Sampler {
    budget: usize,
    stride: u32,
    due: u32,
    /// By side. A side that cannot be played stays owed until its file stores a state.
    owed: [bool; 2],
}

impl Sampler {
    fn new(budget: usize) -> Self {
        Self { budget, stride: 1, due: 0, owed: [false; 2] }
    }

    /// Whether to keep `tick`. Both sides keep the same ticks, so that they can be compared.
    fn takes(&mut self, tick: u32, forced: bool, available: impl Iterator<Item = bool>) -> bool {
        if forced || tick >= self.due {
            self.owed = [true; 2];
            self.due = tick.saturating_add(self.stride);
        }
        let paid = self.owed.iter_mut().zip(available).filter(|(_, available)| *available);
        paid.fold(false, |takes, (owed, _)| std::mem::take(owed) | takes)
    }

    fn adapt(&mut self, cost: Cost, ticks_left: u32) {
        let left = self.budget.saturating_sub(cost.sampled).max(self.budget / 100);
        let stride = (cost.entry as u64 * u64::from(ticks_left)).div_ceil(left as u64);
        self.stride = stride.clamp(1, u32::MAX.into()) as u32;
    }
}

/// What is known of the ticks apart from any one replay.
#[derive(Default, Serialize)]
pub(super) struct Survey {
    /// Those that were kept whatever it cost.
    dense: Stretches,
    /// Those for which two files have different hashes.
    unequal: Stretches,
}

/// Fills the reels.
pub(super) fn film(
    reels: &mut [Reel<'_>],
    spans: &[RangeInclusive<u32>],
    wanted: &Wanted,
) -> Result<Survey> {
    let (mut frames, mut states) = (Sampler::new(FRAME_BUDGET), Sampler::new(STATE_BUDGET));
    let (mut survey, mut reach) = (Survey::default(), *REACH.end() as u32);
    let last = spans.iter().map(|span| *span.end()).max().unwrap_or(0);
    let mut next = spans.iter().map(|span| *span.start()).min();
    while let Some(tick) = next {
        let dense = wanted.asked.as_ref().is_some_and(|asked| asked.contains(&tick))
            || wanted.findings.iter().any(|finding| finding.abs_diff(tick) <= reach);
        let forced = dense || spans.iter().any(|span| [span.start(), span.end()].contains(&&tick));
        for reel in &mut *reels {
            reel.advance(tick, dense, frames.stride)?;
        }
        if dense {
            survey.dense.push(tick);
        }
        if let [left, right] = &*reels
            && left.is_known_to_differ(right)
        {
            survey.unequal.push(tick);
        }

        let framed = frames.takes(tick, forced, reels.iter().map(Reel::has_frame));
        if framed {
            reels.iter_mut().for_each(|reel| reel.keep_frame(!dense));
            frames.adapt(reels.iter().map(|reel| reel.frames.track.cost).sum(), last - tick);
        }
        // A state waits for a picture, so that the two can be seen together.
        let may_keep = framed || !reels.iter().any(Reel::has_frame);
        if may_keep && states.takes(tick, forced, reels.iter().map(Reel::has_state)) {
            let sizes = reels.iter_mut().map(|reel| reel.keep_state(!dense));
            let bytes = sizes.sum::<Result<usize>>()?;
            states.adapt(reels.iter().map(|reel| reel.states.track.cost).sum(), last - tick);
            let affordable = FINDING_BUDGET / (2 * bytes * wanted.findings.len()).max(1);
            reach = affordable.clamp(*REACH.start(), *REACH.end()) as u32;
        }
        check_size(reels)?;

        // Two files may start far apart, and the ticks between them are nobody's.
        let ahead = spans.iter().filter(|span| tick < *span.end());
        next = ahead.map(|span| (tick + 1).max(*span.start())).min();
    }
    Ok(survey)
}

fn check_size(reels: &[Reel<'_>]) -> Result<()> {
    if reels.iter().map(Reel::deflated_bytes).sum::<usize>() > MAX_BYTES {
        let limit = "256 MiB; keep fewer ticks with --from and --to";
        return Err(Error::PastLimit { what: "the page", limit });
    }
    Ok(())
}
