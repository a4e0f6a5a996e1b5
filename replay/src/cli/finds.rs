//! Saves and prints the finds of `fuzz` and `shrink`.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::console::{Console, counted};
use super::output::{Content, Output};
use super::problem::{About, CliResult};
use super::supervised::{fatal_report, verdict};
use super::{args, investigation};
use crate::diagnosis::report::{Culprit, Report, Verdict};
use crate::error::{Error, Result};
use crate::file::Replay;
use crate::simulation::pulse::{Call, with_pulse};
use crate::simulation::{AnyGame, Worker};
use crate::tools::fuzz::fuzzer::list_commands;
use crate::tools::fuzz::supervision::{Fatality, Job, Supervision};
use crate::tools::fuzz::{CaseSize, Failure, Shrunk};
use crate::tools::{Investigation, VerifyOptions};

const LISTED_COMMANDS: usize = 8;

#[derive(Serialize)]
pub(super) struct SavedFind {
    file: PathBuf,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) case: Option<u64>,
    before: CaseSize,
    after: CaseSize,
    /// Whether shrinking ran to its end.
    smallest: bool,
    /// The first few, each with its tick.
    #[serde(skip)]
    commands: Vec<String>,
    #[serde(flatten)]
    report: Report,
}

pub(super) struct Explainer<'a> {
    pub(super) game: &'a dyn AnyGame,
    pub(super) supervision: &'a dyn Supervision,
    pub(super) other_build: Option<&'a (dyn Fn() -> Result<Worker> + Sync)>,
}

/// Names a replay by its contents, so that it never takes the place of another.
pub(super) fn save_in(folder: &Path, label: &str, replay: &[u8]) -> CliResult<PathBuf> {
    let file = path_in(folder, label, replay);
    let is_there = || std::fs::read(&file).is_ok_and(|old| old == replay);
    if !is_there() {
        std::fs::create_dir_all(folder).about(folder)?;
        let written =
            Output::new(&file, false, Content::Replay, &[]).and_then(|it| it.write_whole(replay));
        // Another shard may have written the same file meanwhile.
        written.or_else(|problem| if is_there() { Ok(()) } else { Err(problem) })?;
    }
    Ok(file)
}

/// Where [`save_in`] puts a replay.
pub(super) fn path_in(folder: &Path, label: &str, replay: &[u8]) -> PathBuf {
    let name = format!("{label}-{}", &blake3::hash(replay).to_hex()[..8]);
    folder.join(name.replace(|c: char| !c.is_alphanumeric(), "-") + ".replay")
}

impl Explainer<'_> {
    pub(super) fn save(&self, shrunk: Shrunk, folder: &Path) -> CliResult<SavedFind> {
        let what = match &shrunk.failure {
            Failure::Broken(_, violation) => violation.invariant,
            Failure::Panicked(..) => "panic",
            Failure::Desynced(_) => "desync",
            Failure::Hung(_) => "hang",
            Failure::Crashed(..) => "crash",
            Failure::BuildsDiffer(_) => "builds-differ",
            Failure::Unrepeatable(..) => "nondeterministic",
        };
        let file = save_in(folder, &format!("{}-{what}", self.game.name()), &shrunk.replay)?;
        self.explain(shrunk, file)
    }

    pub(super) fn explain(&self, shrunk: Shrunk, file: PathBuf) -> CliResult<SavedFind> {
        let Shrunk { failure, before, after, is_smallest, replay } = shrunk;
        let job = Job::new(&["explain", &blake3::hash(&replay).to_hex()], 0);
        let replay = Replay::from_bytes(replay)?;
        let mut report = match &failure {
            Failure::Hung(_) | Failure::Crashed(..) => {
                let crash = if let Failure::Crashed(_, cause) = &failure {
                    Some(cause.clone())
                } else {
                    None
                };
                let call = Call { tick: failure.tick(), is_step: true };
                fatal_report(&Fatality { call, crash, is_unavoidable: false }).then("audit {file}")
            }
            _ => verdict(self.supervision, job, || self.examine(&failure, &replay)).about(&file)?,
        };
        if let Failure::Unrepeatable(tick, _) = failure {
            let examined = std::mem::replace(&mut report, unrepeatable(tick, failure.to_string()));
            report.notes.extend(
                (!examined.is_clean()).then(|| format!("`audit` says: {}.", examined.summary)),
            );
        } else if report.is_clean() {
            report = unrepeatable(
                failure.tick(),
                format!("{failure}, but not when the saved file is played"),
            );
        }
        let commands = list_commands(&replay, LISTED_COMMANDS)?;
        Ok(SavedFind { file, case: None, before, after, smallest: is_smallest, commands, report })
    }

    /// Takes the report from the saved file, so it is what a user who opens that file will see.
    fn examine(&self, failure: &Failure, replay: &Replay) -> Result<Report> {
        let (game, investigation) = (self.game, investigation(&args::Ignore::default()));
        let options =
            VerifyOptions { invariants: game.invariants().is_some(), ..Default::default() };
        match (failure, self.other_build) {
            (Failure::BuildsDiffer(tick), Some(start)) => {
                let worker = start()?;
                let compare = || {
                    Investigation::new().bisect_against(game, &worker.game(game.name())?, replay)
                };
                let report = match with_pulse(None, compare) {
                    Err(Error::Worker(cause)) => {
                        let summary = format!("only this build gets through tick {tick}: {cause}");
                        let mut report = Report::at(Verdict::BuildsDiffer, *tick, summary);
                        report.culprit = Some(Culprit::Right);
                        report
                    }
                    report => report?,
                };
                Ok(report.then("bisect {file} --against 'THE-OTHER-BUILD'"))
            }
            (Failure::Desynced(_) | Failure::Unrepeatable(..), _)
                if replay.last_tick() > replay.start_tick() =>
            {
                Ok(investigation.audit(game, replay)?.then("audit {file}"))
            }
            _ => Ok(investigation.verify(game, replay, options)?.then("view {file} -o find.html")),
        }
    }
}

fn unrepeatable(tick: u32, summary: String) -> Report {
    let mut report = Report::at(Verdict::Nondeterministic, tick, summary);
    report.note(
        "Look for what the game reads beside its state: a clock, a static, or a hash map's order.",
    );
    report.then("audit {file}")
}

pub(super) fn describe(size: CaseSize) -> String {
    let (ticks, commands) = (counted(size.ticks, "tick"), counted(size.commands, "command"));
    format!("{ticks}, {commands} and {}", counted(size.parts, "setup item"))
}

pub(super) fn print_find(console: &mut Console, find: &SavedFind) {
    if console.json {
        return console.json_line(find);
    }
    let mut report = find.report.clone();
    let case = find.case.map_or("Shrunk".to_owned(), |case| format!("Case {case}, shrunk"));
    report.note(format!("{case} from {} to {}.", describe(find.before), describe(find.after)));
    if !find.smallest && report.verdict != Verdict::Nondeterministic {
        report.note("Shrinking stopped early, and `shrink` may take it further.");
    }
    report.notes.extend(find.commands.iter().cloned());
    if find.after.commands > LISTED_COMMANDS {
        report.note("  and more, which `export` prints");
    }
    console.report(&report, &[&find.file]);
}
