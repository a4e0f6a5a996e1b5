//! Reports on how a match ends: its outcome, and the ending of its file.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::known::under;
use super::report::{Report, Verdict};
use crate::diff::Diff;
use crate::encoding::Value;
use crate::error::{Error, Result};
use crate::file::{Ending, Replay};
use crate::game::Outcome;
use crate::simulation::Run;

/// What a run says of the result at its last tick.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Ended {
    /// The game has no outcomes, or its build is too old to tell them.
    Silently,
    With(Option<Outcome>),
}

impl Ended {
    pub(crate) fn of(run: &mut Run<'_>) -> Result<Self> {
        run.with(|live| {
            Ok(if live.reports_outcome()? { Self::With(live.outcome()?) } else { Self::Silently })
        })
    }

    /// A recorder that was given no outcome says nothing of the match's.
    pub(crate) fn of_file(replay: &Replay) -> Self {
        replay.outcome().map_or(Self::Silently, |outcome| Self::With(Some(outcome.clone())))
    }
}

/// The report if both sides tell their outcome at `tick`, and those differ.
pub(crate) fn compare_outcomes(tick: u32, ended: [&Ended; 2], sides: [&str; 2]) -> Option<Report> {
    let [Ended::With(left), Ended::With(right)] = ended else { return None };
    let value = |outcome: &Option<Outcome>| under("outcome", of_json(serde_json::json!(outcome)));
    let diff = Diff::new(&value(left), &value(right));
    let first = &diff.differences.first()?.path;
    let summary = format!("every state agrees, but at tick {tick} the results differ in `{first}`");
    let mut report = Report::at(Verdict::OutcomeDiffers, tick, summary);
    report.show(diff, sides);
    report.note(
        "`Game::outcome` reads something that is not in the state, such as the local player or a \
         field that is not saved, or its rule has changed.",
    );
    Some(report)
}

fn of_json(json: Json) -> Value {
    match json {
        Json::Null => Value::Unit,
        Json::Bool(truth) => Value::Bool(truth),
        Json::Number(number) => match number.as_i128() {
            Some(whole) => Value::Int(whole),
            None => Value::F64(number.as_f64().unwrap_or_default().to_bits()),
        },
        Json::String(text) => Value::Text(text),
        Json::Array(items) => Value::List(items.into_iter().map(of_json).collect()),
        Json::Object(fields) => {
            Value::Struct(fields.into_iter().map(|(key, it)| (key.into(), of_json(it))).collect())
        }
    }
}

/// Says so if only one side told its outcome.
pub(crate) fn note_outcome_not_compared(report: &mut Report, ended: [&Ended; 2], sides: [&str; 2]) {
    if let [(Ended::With(Some(_)), _), (Ended::Silently, silent)]
    | [(Ended::Silently, silent), (Ended::With(Some(_)), _)] =
        [(ended[0], sides[0]), (ended[1], sides[1])]
    {
        report.note(format!("The outcome was not compared, as {silent} gives none."));
    }
}

/// The verdict on a replay whose `ticks` were all found in order, as `checked` says.
pub(crate) fn ending_report(replay: &Replay, ticks: u32, checked: &str) -> Result<Report> {
    let mut report = match replay.ending() {
        Ending::Complete { .. } if ticks == 0 => {
            return Err(Error::NothingToCheck { reason: "it has no ticks".to_owned() });
        }
        Ending::Complete { .. } => Report::new(Verdict::InSync, checked),
        Ending::Unfinished { tick, .. } => Report::new(
            Verdict::CutShort,
            format!("{checked}; the recording died in tick {tick}, which this build survives"),
        ),
        Ending::CutShort => Report::new(
            Verdict::CutShort,
            format!("{checked}, and then the file stops with no ending"),
        ),
        Ending::Damaged { offset, cause } => {
            let mut report = Report::damaged(*offset, cause);
            report.note(format!("Before the damage, {checked}."));
            report
        }
    };
    report.ticks = Some(ticks);
    if let unconfirmed @ 1.. = replay.unconfirmed_ticks() {
        report.note(format!(
            "The recorder was finished with {unconfirmed} more ticks unconfirmed. The file lacks \
             them, so its outcome was not compared."
        ));
    }
    Ok(report)
}

/// A finding stands even if the file is damaged further on, since every block checks itself.
pub(crate) fn note_damage(report: &mut Report, replay: &Replay, name: &str) {
    if let (Ending::Damaged { offset, .. }, None) = (replay.ending(), report.offset) {
        report.offset = Some(*offset);
        let last = replay.last_tick();
        report.note(format!(
            "Later, {name} is damaged at byte {offset}; only ticks up to {last} were read."
        ));
    }
}

/// Tells what the recorder of `replay` noticed that the report does not show.
pub(crate) fn note_desyncs(report: &mut Report, replay: &Replay, name: &str) {
    let direct = replay.desyncs().iter().find(|desync| !desync.relayed);
    if let (Some(desync), true) = (direct.or(replay.desyncs().first()), report.is_clean()) {
        let (peer, tick) = (&desync.peer, desync.noticed_at);
        report.note(match desync.relayed {
            true => format!("At tick {tick}, {name} notes that `{peer}` passed on news of a desync with some other peer."),
            false => format!("At tick {tick}, {name} notes a desync with `{peer}`; that peer's file would show it."),
        });
        report.next = Some("bisect {file} PEER.replay".to_owned());
    }
    if let Some(tick) = replay.unrepeatable_tick().filter(|&tick| Some(tick) != report.tick) {
        report.note(format!(
            "Also, {name} notes that, in a rollback, tick {tick} gave two results from the same state and commands."
        ));
    }
}
