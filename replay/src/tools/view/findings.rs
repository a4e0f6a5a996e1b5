//! What `bisect` and `verify` say of the replays, in the form that the page shows.

use serde::Serialize;

use super::track::Deflated;
use crate::diagnosis::report::{Report, Verdict, Write};
use crate::diff::Difference;
use crate::encoding::Value;
use crate::error::{Error, Result};
use crate::file::{Ending, Replay};
use crate::simulation::AnyGame;
use crate::tools::VerifyOptions;
use crate::tools::{audit, bisect, verify};

const MAX_EXCERPT_CHARS: usize = 600;
/// How many of the desyncs that a file notes are marked.
const MAX_DESYNCS: usize = 4;

/// A value as text, as JavaScript's numbers would round large ones.
fn excerpt(value: &impl ToString) -> String {
    let mut text = value.to_string();
    if let Some((end, _)) = text.char_indices().nth(MAX_EXCERPT_CHARS) {
        text.replace_range(end.., "…");
    }
    text
}

/// Path, left, right and note.
fn columns(difference: &Difference) -> [Option<String>; 4] {
    let Difference { path, left, right, note, .. } = difference;
    [Some(path.clone()), left.as_ref().map(excerpt), right.as_ref().map(excerpt), note.clone()]
}

#[derive(Serialize)]
struct Differences {
    listed: Vec<[Option<String>; 4]>,
    /// The others that the report knows, as a list like `listed`.
    unlisted: Option<Deflated>,
    count: usize,
}

#[derive(Serialize)]
struct BlamedWrite {
    path: String,
    /// Which of the two runs made it.
    column: usize,
    old: String,
    new: String,
    at: String,
    text: Option<String>,
    callers: Vec<String>,
}

#[derive(Serialize)]
struct Rollback {
    from: u32,
    to: u32,
    guesses: Vec<(u32, String)>,
}

pub(super) struct Finding {
    /// The replay that it is about, or none for the pair.
    pub(super) side: Option<usize>,
    pub(super) report: Report,
}

/// `Finding` in `page/match.js`.
#[derive(Serialize)]
pub(super) struct Shown<'a> {
    side: Option<usize>,
    verdict: Verdict,
    clean: bool,
    tick: Option<u32>,
    summary: &'a str,
    stage: Option<&'a str>,
    notes: &'a [String],
    culprits: Vec<String>,
    fields: &'a [String],
    fields_tick: Option<u32>,
    differences: Differences,
    differences_tick: Option<u32>,
    columns: Option<&'a [String; 2]>,
    rollback: Option<Rollback>,
    writes: Vec<BlamedWrite>,
}

impl Finding {
    fn new(side: Option<usize>, report: Report) -> Self {
        Self { side, report }
    }

    pub(super) fn is_clean(&self) -> bool {
        self.report.is_clean()
    }

    pub(super) fn shown(&self) -> Shown<'_> {
        let report = &self.report;
        let culprits = report.violation.iter().flat_map(|violation| &violation.entities);
        let unlisted: Vec<_> = report.diff.unlisted().map(columns).collect();
        let rollback = report.rollback.as_ref().map(|it| {
            let guesses = it.guesses.iter();
            let guesses = guesses.map(|it| (it.tick, excerpt(&Value::List(it.commands.clone()))));
            Rollback { from: it.from, to: it.to, guesses: guesses.collect() }
        });
        let writes = report.blame.iter().flat_map(|blame| {
            let runs = [&blame.left, &blame.right].into_iter().enumerate();
            runs.filter_map(|(column, it)| Some(blamed(&blame.path, column, it.as_ref()?)))
        });
        Shown {
            side: self.side,
            verdict: report.verdict,
            clean: report.is_clean(),
            tick: report.tick,
            summary: &report.summary,
            stage: report.stage.as_deref(),
            notes: &report.notes,
            culprits: culprits.map(ToString::to_string).collect(),
            fields: &report.fields,
            fields_tick: report.fields_tick,
            differences: Differences {
                listed: report.differences.iter().map(columns).collect(),
                unlisted: (!unlisted.is_empty()).then(|| Deflated::of_json(&unlisted)),
                count: report.differences.len() + report.more_differences,
            },
            differences_tick: report.differences_tick,
            columns: report.sides.as_ref(),
            rollback,
            writes: writes.collect(),
        }
    }
}

fn blamed(path: &str, column: usize, write: &Write) -> BlamedWrite {
    BlamedWrite {
        path: path.to_owned(),
        column,
        old: excerpt(&write.old),
        new: excerpt(&write.new),
        at: write.at.to_string(),
        text: write.at.text.as_ref().map(excerpt),
        callers: write.callers.iter().map(ToString::to_string).collect(),
    }
}

/// All that is known, with what matters most first.
pub(super) fn gather(game: Option<&dyn AnyGame>, replays: &[&Replay]) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    if let [left, right] = replays {
        match bisect(left, right, game) {
            Err(Error::NothingToCheck { .. }) if left.start_tick() == right.start_tick() => {}
            report => findings.push(Finding::new(None, report?)),
        }
    }
    for (side, replay) in replays.iter().enumerate() {
        let reports = match game.map(|game| checked(game, replay)).transpose()?.flatten() {
            Some(report) => Some(report),
            None => unplayed_ending(replay),
        };
        let desyncs = replay.desyncs().iter().take(MAX_DESYNCS).map(|desync| {
            let (peer, earliest) = (&desync.peer, desync.earliest_tick);
            let what = if desync.relayed { "passed on by" } else { "noticed with" };
            let summary = format!("a desync was {what} `{peer}`, from tick {earliest} or later");
            Report::at(Verdict::Diverged, desync.noticed_at, summary)
        });
        // Beside the pair's verdict, a file's own is news only if something is wrong.
        let news = reports.filter(|it| replays.len() == 1 || it.verdict != Verdict::InSync);
        findings.extend(news.into_iter().chain(desyncs).map(|it| Finding::new(Some(side), it)));
    }
    findings.sort_by_key(Finding::is_clean);
    Ok(findings)
}

/// The finding when a replay that was in sync is left at `tick` as it is played for the page.
pub(super) fn second_play(
    game: &dyn AnyGame,
    replay: &Replay,
    side: usize,
    tick: u32,
) -> Result<Option<Finding>> {
    let Some(again) = checked(game, replay)?.filter(|again| again.ticks != Some(0)) else {
        return Ok(None);
    };
    let audited = (again.is_clean() || again.verdict == Verdict::Damaged)
        .then(|| audit(game, replay, None))
        .transpose()?;
    let report = audited.filter(|report| !report.is_clean()).unwrap_or_else(|| {
        let summary = format!("this build plays tick {tick} as recorded once, and then otherwise");
        Report::at(Verdict::Nondeterministic, tick, summary)
    });
    Ok(Some(Finding::new(Some(side), report)))
}

/// The verdict of `verify`, unless this build cannot play the file at all.
fn checked(game: &dyn AnyGame, replay: &Replay) -> Result<Option<Report>> {
    let invariants = game.invariants().is_some();
    match verify(game, replay, VerifyOptions { invariants, ..VerifyOptions::default() }) {
        Err(
            Error::Unreadable { .. }
            | Error::Refused { .. }
            | Error::Unsupported { .. }
            | Error::NothingToCheck { .. },
        ) => Ok(None),
        other => other.map(Some),
    }
}

fn unplayed_ending(replay: &Replay) -> Option<Report> {
    match replay.ending() {
        Ending::Unfinished { tick, .. } if replay.was_left_open() => Some(Report::new(
            Verdict::CutShort,
            format!("the file stops inside the step of tick {tick}"),
        )),
        Ending::Unfinished { tick, .. } => {
            Some(Report::at(Verdict::Panicked, *tick, format!("the recording died in tick {tick}")))
        }
        Ending::CutShort => Some(Report::new(Verdict::CutShort, "the file stops with no ending")),
        Ending::Damaged { offset, cause } => Some(Report::damaged(*offset, cause)),
        Ending::Complete { .. } => None,
    }
}
