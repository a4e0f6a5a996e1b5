//! Finds the source lines that write a field, by playing its tick in a second process under gdb.
//!
//! gdb only sets hardware watchpoints, forks and unwinds. The process under it tells it what to do
//! through a file, and reads its own line tables.

mod debugger;
mod lines;
mod tracer;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use self::debugger::Debugger;
pub(crate) use self::debugger::FOLDER_VARIABLE as BLAME_VARIABLE;
use self::tracer::Watchman;
use super::{Investigation, VerifyOptions};
use crate::diagnosis::report::{Blame, Report, Verdict, Write};
use crate::diagnosis::{Condition, Playthrough};
use crate::encoding::{FieldPath, Value};
use crate::error::{Error, Result};
use crate::file::Replay;
use crate::simulation::{AnyGame, shell};

/// How often a tick is played plainly, for a fault that shows only in some runs.
const PLAIN_RUNS: usize = 4;

/// What the process under gdb is to do.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Request {
    pub(crate) files: Vec<PathBuf>,
    pub(crate) path: String,
    pub(crate) tick: u32,
    /// The tool whose experiments make two runs differ, if two are wanted.
    pub(crate) tool: Option<Tool>,
    /// Whether no two runs need differ in the same field.
    pub(crate) is_unsteady: bool,
    pub(crate) ignore: Vec<String>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Tool {
    Verify { invariants: bool },
    Bisect,
    Audit,
}

/// What one run of a tick did to a field.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Traced {
    pub(crate) tick: u32,
    pub(crate) path: String,
    /// Its value before the tick and after, or null where it is absent.
    pub(crate) old: Json,
    pub(crate) new: Json,
    pub(crate) writes: Vec<Write>,
    /// Why some writes may be missing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) note: Option<String>,
}

/// One run, or two that write the field differently.
pub(crate) fn trace(request: &Request) -> Result<Vec<Traced>> {
    debugger::run(request)
}

/// Does the request and ends the process, if this is the one under gdb.
pub(crate) fn serve_if_asked(games: &[&dyn AnyGame]) {
    let Some((debugger, request)) = Debugger::of_this_process() else { return };
    let watchman = Arc::new(Watchman::new(debugger, &request));
    let played = play(games, &request, &watchman);
    watchman.end(played.err())
}

fn play(games: &[&dyn AnyGame], request: &Request, watchman: &Arc<Watchman>) -> Result<()> {
    let open = |path: &PathBuf| Replay::salvage(std::fs::File::open(path)?);
    let replays = request.files.iter().map(open).collect::<Result<Vec<_>>>()?;
    let game = *games
        .iter()
        .find(|game| game.name() == replays[0].header().game)
        .ok_or(cannot("this program lacks the game"))?;
    let ignore = request.ignore.iter().map(|path| path.parse()).collect::<Result<Vec<_>>>()?;
    let mut investigation = Investigation::new().ignoring(ignore);
    investigation.tracer = Some(watchman.clone());
    for replay in replays.iter().cycle().take(PLAIN_RUNS) {
        let script = investigation.script(replay);
        let probe = Playthrough::start(game, &script, &Condition::Plain)?.probe(request.tick)?;
        if request.tool.is_none() {
            return Err(if probe.tick < request.tick {
                Error::Diverged { tick: probe.tick }
            } else {
                cannot("the game panics in that tick")
            });
        }
    }
    match request.tool {
        Some(Tool::Verify { invariants }) => investigation.verify(
            game,
            &replays[0],
            VerifyOptions { invariants, one_core: true, ..VerifyOptions::default() },
        ),
        Some(Tool::Bisect) => {
            investigation.bisect(&replays[0], &replays[replays.len() - 1], Some(game))
        }
        _ => investigation.audit(game, &replays[0]),
    }
    .map(drop)
}

fn cannot(cause: impl Into<String>) -> Error {
    Error::CannotBlame(cause.into())
}

/// The tick and the field to trace for a report: its first difference, or a number within that.
pub(crate) fn subject(report: &Report) -> Result<(u32, String)> {
    let is_exact = report.differences_tick.is_none()
        && report.commands.is_none()
        && report.verdict != Verdict::SetupDiffers;
    let first = report.differences.first().filter(|_| is_exact).zip(report.tick);
    let (first, tick) = first
        .ok_or_else(|| cannot("no field of the state is known to differ at the first bad tick"))?;
    let (mut path, mut values) =
        (first.path.parse::<FieldPath>()?, [first.left.as_ref(), first.right.as_ref()]);
    if let (Some(position), [Some(Value::List(left)), Some(Value::List(right))]) =
        (report.diff.first_moved.get(&first.path), values)
    {
        (path, values) = (path.row(position), [left.first(), right.first()]);
    }
    while let Some(Value::Struct(fields)) = values[0].or(values[1]) {
        let mut sides = fields.iter().map(|(name, _)| (name, values.map(|it| it?.field(name))));
        let Some((name, within)) = sides.find(|(_, [left, right])| left != right) else { break };
        (path, values) = (path.field(name), within);
    }
    Ok((tick, path.to_string()))
}

/// Adds to a report the first write in which these runs differ, or the one run's writes.
pub(crate) fn add_to(report: &mut Report, runs: Result<Vec<Traced>>, are_in_order: bool) {
    let mut runs = match runs {
        Ok(runs) => runs,
        Err(error) => return report.note(format!("No line can be blamed: {error}.")),
    };
    let shown = report
        .differences
        .first()
        .map(|it| [&it.left, &it.right].map(|it| it.as_ref().map_or(Json::Null, to_json)));
    let gives = |run: &Traced, side: usize| {
        shown.as_ref().is_some_and(|it| {
            run.new == it[side] || run.writes.iter().any(|write| write.new == it[side])
        })
    };
    let path = runs[0].path.clone();
    let is_other_field = report.differences.first().is_some_and(|it| !path.starts_with(&it.path));
    // Runs that differ in another field are not the report's, so its values cannot tell them apart.
    let is_right_first = !are_in_order
        && if is_other_field {
            runs[0].writes.is_empty()
        } else {
            gives(&runs[0], 1) && !gives(&runs[0], 0)
                || runs.get(1).is_some_and(|it| gives(it, 0) && !gives(it, 1))
        };
    report.notes.extend(runs.iter().filter_map(|run| run.note.clone()).take(1));
    let mut writes = match &mut runs[..] {
        [left, right] if left.old != right.old => {
            return report.note(format!(
                "No line of the step is to blame: `{path}` differs before it begins."
            ));
        }
        [left, right] => {
            let same = left
                .writes
                .iter()
                .zip(&right.writes)
                .take_while(|(a, b)| a.new == b.new && !a.new.is_null())
                .count();
            [left.writes.get(same).cloned(), right.writes.get(same).cloned()]
        }
        _ => {
            report.note("Only one of the two results could be made again, so only that run's last write is shown.");
            [runs[0].writes.pop(), None]
        }
    };
    writes.rotate_left(usize::from(is_right_first));
    let [left, right] = writes;
    if left.is_none() && right.is_none() {
        return report.note(format!("No line can be blamed: no write to `{path}` was seen."));
    } else if runs.len() == 2
        && report.stage.is_some()
        && !are_in_order
        && report.verdict != Verdict::CommandsDiffer
    {
        report.note("Both runs entered that stage with the same state, so the line below may be correct. Look for an input to it that is not in the state.");
    }
    if is_other_field {
        report
            .note(format!("Played twice more under the debugger, the runs differed in `{path}`."));
    }
    report.blame = Some(Blame { path, left, right });
}

/// Asks another build for its run, by a command for the shell.
pub(crate) fn trace_other_build(
    command: &str,
    file: &Path,
    path: &str,
    tick: u32,
) -> Result<Traced> {
    let (file, tick) = (std::path::absolute(file)?.display().to_string(), tick.to_string());
    let words =
        shlex::try_join(["blame", &file, path, "--tick", &tick, "--json", "--current-rules"])
            .map_err(|it| cannot(it.to_string()))?;
    let output = shell(&format!("{command} {words}")).output()?;
    let last =
        output.stdout.trim_ascii_end().rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    let said = String::from_utf8_lossy(&output.stderr);
    serde_json::from_slice(last).map_err(|_| {
        cannot(format!(
            "the other build says `{}`",
            said.lines().find(|it| it.starts_with("error")).unwrap_or("nothing")
        ))
    })
}

/// Unlike `json!`, this takes any integer.
fn to_json(value: &Value) -> Json {
    serde_json::from_str(&value.to_string()).unwrap_or_default()
}
