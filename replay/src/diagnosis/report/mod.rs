//! What `verify`, `bisect` and `audit` find.

mod blame;
mod text;

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

pub use self::blame::{Blame, SourceLine, Write};
#[cfg(feature = "cli")]
pub(crate) use self::text::{Tone, clipped, printable, shown};
use crate::diff::{Diff, Difference, MAX_PRINTED};
use crate::encoding::{FieldPath, Value};
use crate::file::Detour;
use crate::game::Violation;
use crate::panics::Panic;
use crate::simulation::LastChange;

/// The kind of thing that was found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// Every tick was compared, and all agree.
    InSync,
    /// In sync as far as it goes, but a recording has no end.
    CutShort,
    /// The file was changed after it was written.
    Damaged,
    /// The game panics.
    Panicked,
    /// The setups or the assets differ.
    SetupDiffers,
    /// The rules versions differ.
    RulesDiffer,
    /// The peers were fed different input: a network bug, not a simulation bug.
    CommandsDiffer,
    /// One build was seen to disagree with itself.
    Nondeterministic,
    /// A restored state diverges from the one that kept running.
    SnapshotIncomplete,
    /// Looking at the game changes it.
    ObserverEffect,
    /// Two builds each agree with themselves on 32 repeats of a tick, and not with each other.
    BuildsDiffer,
    /// A map has the same entries in another order.
    UnorderedState,
    /// States differ, and no cause can be shown.
    #[default]
    Diverged,
    /// One of the game's invariants does not hold.
    InvariantBroken,
    /// Every state agrees, and the results of the match do not.
    OutcomeDiffers,
    /// A step did not return in time.
    Hung,
    /// A step ended the process: an abort, a stack overflow or a signal.
    Crashed,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// One of two things that were compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Culprit {
    /// The first file, or this build.
    Left,
    /// The second file, or the other build.
    Right,
    /// Both.
    Both,
}

/// One of the checks of an audit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Check {
    /// Its short name, such as `restore`.
    pub name: &'static str,
    /// How it went.
    pub result: CheckResult,
    /// What it does, or why it did not run.
    pub detail: String,
}

/// How a [`Check`] went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum CheckResult {
    /// Every tick had its recorded hash, and the match its outcome.
    Passed,
    /// It is the subject of the report.
    Failed,
    /// It says nothing about the game.
    NotRun,
}

/// The commands that two recordings hold for one tick.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CommandPair {
    /// The first file's.
    pub left: Vec<Value>,
    /// The second file's.
    pub right: Vec<Value>,
}

/// A recorded rollback that is enough to make the match diverge.
#[derive(Clone, Debug, Serialize)]
pub struct HarmfulRollback {
    /// The last tick that has to be played before it.
    pub from: u32,
    /// The tick that it goes back to.
    pub to: u32,
    /// The wrong guesses that it needs. Other ticks can have their real commands.
    pub guesses: Vec<Guessed>,
    #[serde(skip)]
    pub(crate) steps: Detour,
}

/// What a rollback game wrongly predicted for one tick.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Guessed {
    /// The tick.
    pub tick: u32,
    /// The commands that it was played with.
    pub commands: Vec<Value>,
}

/// A verdict with its evidence. It serializes as `--json` prints it, and displays as text.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// What was found.
    pub verdict: Verdict,
    /// How many ticks were compared, when all agree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ticks: Option<u32>,
    /// The first bad tick.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tick: Option<u32>,
    /// The first stage of that tick after which the states differ, if both sides were run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stage: Option<String>,
    /// The fields whose digests differ at `fields_tick`, with rows folded together, as in
    /// `units[].health`. They are given where no state is stored until later.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<String>,
    /// The first tick from `tick` on that has digests.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fields_tick: Option<u32>,
    /// How many differences each top-level field has, if there are more than a dozen in all.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub counts: BTreeMap<String, usize>,
    /// The fields that differ, up to 200.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub differences: Vec<Difference>,
    /// How many more there are.
    #[serde(skip_serializing_if = "is_zero")]
    pub more_differences: usize,
    /// The tick that `differences` are from, if the states of `tick` itself were not at hand.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub differences_tick: Option<u32>,
    /// What `left` and `right` stand for in the differences.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sides: Option<[String; 2]>,
    /// Both sides' commands of `tick`, if those differ. For a panic in a wrong guess, `left` is the
    /// real commands and `right` the guess.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commands: Option<CommandPair>,
    /// The tick from which the states agree again, to the end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub healed_at: Option<u32>,
    /// A tick whose saved state diverges at `tick`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub restored_at: Option<u32>,
    /// The recorded rollback that did the harm.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rollback: Option<HarmfulRollback>,
    /// The stage and the line that last changed the first of `differences`, if the engine knows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_change: Option<LastChange>,
    /// The first write in which the two runs differ, if the command line was given `--blame`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blame: Option<Blame>,
    /// Which file differs from this build's result, or which build panicked or disagreed with itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub culprit: Option<Culprit>,
    /// The broken invariant.
    #[serde(flatten)]
    pub violation: Option<Violation>,
    /// The panic.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub panic: Option<Panic>,
    /// Where the damaged block starts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<u64>,
    /// An audit's checks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<Check>,
    /// The verdict in one sentence.
    pub summary: String,
    /// What else is known, and what evidence would tell more.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(skip)]
    pub(crate) diff: Diff,
    /// The arguments to run next, in which `{file}` and `{other}` stand for the replays.
    /// Never holds text from a file.
    #[serde(skip)]
    pub(crate) next: Option<String>,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Report {
    pub(crate) fn new(verdict: Verdict, summary: impl Into<String>) -> Self {
        Self { verdict, summary: summary.into(), ..Self::default() }
    }

    pub(crate) fn at(verdict: Verdict, tick: u32, summary: impl Into<String>) -> Self {
        Self { tick: Some(tick), ..Self::new(verdict, summary) }
    }

    pub(crate) fn panicked(tick: u32, who: &str, panic: Panic) -> Self {
        let report =
            Self::at(Verdict::Panicked, tick, format!("{who} panics at tick {tick}: {panic}"));
        Self { panic: Some(panic), ..report }
    }

    pub(crate) fn damaged(offset: u64, cause: &str) -> Self {
        let mut report =
            Self::new(Verdict::Damaged, format!("the block at byte {offset} is bad: {cause}"));
        report.offset = Some(offset);
        report.note(
            "This says nothing about the game. Get another copy of the file if there is one.",
        );
        report.then("info {file}")
    }

    pub(crate) fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    pub(crate) fn then(mut self, next: impl Into<String>) -> Self {
        self.next = Some(next.into());
        self
    }

    /// Attaches the fields that differ between `sides`.
    pub(crate) fn show(&mut self, diff: Diff, sides: [&str; 2]) {
        self.counts = if diff.count > MAX_PRINTED { diff.counts() } else { BTreeMap::new() };
        (self.diff, self.sides) = (diff, Some(sides.map(str::to_owned)));
        self.show_only(&[]);
    }

    /// Lists only the differences within these paths, or all if there are none. The rest are counted.
    pub fn show_only(&mut self, paths: &[FieldPath]) {
        self.diff.list(paths);
        self.differences.clone_from(&self.diff.differences);
        self.more_differences = self.diff.count - self.differences.len();
    }

    /// Whether nothing is wrong with the game, as far as the recordings go.
    pub fn is_clean(&self) -> bool {
        matches!(self.verdict, Verdict::InSync | Verdict::CutShort)
    }
}
