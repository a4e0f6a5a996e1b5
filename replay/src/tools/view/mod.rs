//! Makes one HTML file in which to watch a replay, or two side by side.

mod ending;
mod findings;
mod frames;
mod html;
mod reel;
mod sampling;
mod states;
mod story;
mod track;

use std::ops::RangeInclusive;

use serde::Serialize;

use self::findings::{Finding, Shown};
use self::reel::{Kept, Reel};
use self::sampling::{Survey, Wanted};
use crate::diagnosis::report::Report;
use crate::error::{Error, Result};
use crate::file::Replay;
use crate::simulation::AnyGame;

/// The ticks that [`view`] keeps every one of. With neither end, only those around findings.
#[derive(Clone, Copy, Debug, Default)]
pub struct ViewOptions {
    /// The first, or else the match's.
    pub from: Option<u32>,
    /// The last, or else the match's.
    pub to: Option<u32>,
}

/// What [`view`] makes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Page {
    /// The whole file. It needs no other, and no network.
    pub html: String,
    /// The tick that it opens at.
    pub tick: u32,
    /// The verdict that it leads with, if anything could be checked.
    pub report: Option<Report>,
    /// How many of the first replay's ticks have a picture.
    pub frames: u64,
    /// How many of them have their fields.
    pub states: u64,
}

/// `Data` in `page/match.js`.
#[derive(Serialize)]
struct Data<'a> {
    first: u32,
    last: u32,
    opens_at: u32,
    findings: Vec<Shown<'a>>,
    sides: &'a [Kept<'a>],
    #[serde(flatten)]
    survey: Survey,
}

/// Makes a page of one replay or two, each with the name to show for it.
///
/// It opens where two replays first differ, or where one breaks an invariant, panics or leaves
/// this build. Without the game it holds the stored states and the commands.
///
/// # Errors
///
/// [`Error::WrongGame`], [`Error::BadArgument`], or [`Error::PastLimit`] for a page too large to open.
pub fn view(
    game: Option<&dyn AnyGame>,
    files: &[(&str, &Replay)],
    options: ViewOptions,
) -> Result<Page> {
    view_with(game, files, options, |_, _, _| {})
}

/// As [`view`], and lets `revise` change each report. It is told which file that is about, unless
/// it is about the pair, and whether it is the leading one.
pub(crate) fn view_with(
    game: Option<&dyn AnyGame>,
    files: &[(&str, &Replay)],
    options: ViewOptions,
    mut revise: impl FnMut(&mut Report, Option<usize>, bool),
) -> Result<Page> {
    let replays: Vec<&Replay> = files.iter().map(|(_, replay)| *replay).collect();
    let ([lead] | [lead, _]) = replays[..] else {
        return Err(Error::BadArgument {
            name: "files",
            cause: "a page shows one replay, or two".to_owned(),
        });
    };
    for replay in &replays {
        replay.require_game(game.map_or(&lead.header().game, |game| game.name()))?;
    }
    let spans: Vec<_> = replays.iter().map(|it| it.start_tick()..=it.last_tick()).collect();
    let first = replays.iter().map(|replay| replay.start_tick()).fold(u32::MAX, u32::min);
    let last = replays.iter().map(|replay| replay.final_tick()).fold(0, u32::max);
    let asked = options.range(first, last)?;

    let mut findings = findings::gather(game, &replays)?;
    let reports = findings.iter().map(|finding| &finding.report);
    let mut ticks: Vec<u32> =
        reports.flat_map(|it| [it.tick, it.differences_tick]).flatten().collect();
    ticks.sort_unstable();
    ticks.dedup();

    let reels = files.iter().map(|(name, replay)| Reel::new(name, replay, game, files.len()));
    let mut reels = reels.collect::<Result<Vec<_>>>()?;
    let survey = sampling::film(&mut reels, &spans, &Wanted { asked, findings: ticks })?;
    let sides = reels.into_iter().map(Reel::finish).collect::<Result<Vec<_>>>()?;
    for (side, kept) in sides.iter().enumerate() {
        let is_explained = findings.iter().any(|it| it.side == Some(side) && !it.is_clean());
        if let (Some(game), Some(&[tick, _]), false) = (game, kept.gaps.0.first(), is_explained)
            && let Some(found) = findings::second_play(game, replays[side], side, tick)?
        {
            findings.retain(|it| it.side != Some(side));
            findings.insert(findings.partition_point(|it| !it.is_clean()), found);
        }
    }
    for (nth, Finding { report, side }) in findings.iter_mut().enumerate() {
        revise(report, *side, nth == 0);
    }
    let opens_at = findings.iter().find_map(|finding| finding.report.tick).or(options.from);
    let opens_at = opens_at.unwrap_or(first).clamp(first, last);

    let shown = findings.iter().map(Finding::shown).collect();
    let data = Data { first, last, opens_at, findings: shown, sides: &sides, survey };
    Ok(Page {
        html: html::assemble(&serde_json::to_string(&data).expect("the data is valid JSON")),
        tick: opens_at,
        report: findings.first().map(|finding| finding.report.clone()),
        frames: sides[0].frames.ticks.count(),
        states: sides[0].states.ticks.count(),
    })
}

impl ViewOptions {
    fn range(self, first: u32, last: u32) -> Result<Option<RangeInclusive<u32>>> {
        let refuse = |cause: String| Err(Error::BadArgument { name: "options", cause });
        match (self.from, self.to) {
            (None, None) => Ok(None),
            (Some(from), Some(to)) if from > to => {
                refuse(format!("--from {from} is after --to {to}"))
            }
            (from, to) if from > Some(last) || to.is_some_and(|to| to < first) => {
                refuse(format!("it has ticks {first} to {last}, and --from and --to miss them all"))
            }
            (from, to) => Ok(Some(from.unwrap_or(first)..=to.unwrap_or(last))),
        }
    }
}
