//! Ways to play the same commands that must all give the same states, and what it means if one
//! does not.

use std::sync::Arc;
use std::time::Duration;

use super::report::Verdict;
use crate::encoding::Packed;
use crate::file::Detour;
use crate::simulation::{Advice, AnyGame};

#[derive(Clone)]
pub(crate) enum Condition {
    Plain,
    /// Plainly, once the whole match has been played in this process.
    AfterWholeMatch,
    /// Once a scrambled and a generated match have been played.
    AfterAnotherMatch,
    InFreshProcess,
    /// In a new process whose calendar gives a later date each time that it is read.
    OnOtherDates,
    /// With a pause before each of these ticks.
    Stalled(Vec<(u32, Duration)>),
    /// With the invariants checking every tick.
    Checked,
    /// With the observers looking at these ticks. If that is all of them, the invariants check too.
    Observed(When),
    /// With the game replaced by one that is restored from the state of these ticks.
    Restored(When),
    /// With each of these ticks first played as a guess, and then rewound.
    Rewound(When, Guess),
    /// With these of the recorded game's own guesses and rollbacks, which are in order.
    AsRecorded(Arc<[Detour]>),
    /// With these ticks run in another of the engine's orders: its index, and how it is played.
    Reordered(When, usize, Arc<str>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum When {
    /// At each tick that is divisible by this.
    Every(u32),
    At(u32),
}

impl When {
    pub(super) fn includes(self, tick: u32) -> bool {
        match self {
            Self::Every(ticks) => tick.is_multiple_of(ticks),
            Self::At(at) => tick == at,
        }
    }
}

/// The commands that are played before a rewind.
#[derive(Clone)]
pub(crate) enum Guess {
    /// The real ones, of this many ticks.
    Right(usize),
    /// Those of the tick before, where they differ, as netcode predicts.
    Repeated,
    /// Some of these, which come from all over the match. The number chooses which.
    Other(Arc<[Option<Packed>]>, u8),
}

impl Condition {
    /// One for each other order that the game's engine leaves open.
    pub(crate) fn each_order(game: &dyn AnyGame, when: When) -> impl Iterator<Item = Self> {
        let orders = game.orders().iter().enumerate();
        orders.map(move |(index, how)| Self::Reordered(when, index, how.as_str().into()))
    }

    /// Whether it is one more plain run, so that any other result shows a fault at this tick. The
    /// rest account for a recording only if they give just what it has.
    pub(super) fn is_plain_run(&self) -> bool {
        self.verdict() == Verdict::Nondeterministic && !matches!(self, Self::Reordered(..))
    }

    /// The verdict on a game that diverges under this condition.
    pub(crate) fn verdict(&self) -> Verdict {
        match self {
            Self::Checked | Self::Observed(_) => Verdict::ObserverEffect,
            Self::Restored(_) | Self::Rewound(..) | Self::AsRecorded(_) => {
                Verdict::SnapshotIncomplete
            }
            _ => Verdict::Nondeterministic,
        }
    }

    /// Completes "played …".
    pub(crate) fn how(&self) -> &str {
        match self {
            Self::Plain => "again in the same process",
            Self::AfterWholeMatch => "after a whole match",
            Self::AfterAnotherMatch => "after another match",
            Self::InFreshProcess => "in a new process",
            Self::OnOtherDates => "in a new process, on other dates",
            Self::Stalled(_) => "with a pause between two ticks",
            Self::Checked => "with the invariants checking it",
            Self::Observed(_) => "with the game's observers running",
            Self::Restored(_) => "on from restored states",
            Self::Rewound(_, Guess::Right(_)) => "twice, with a rewind in between",
            Self::Rewound(..) => "after wrong commands and a rewind",
            Self::AsRecorded(_) => "with the rollbacks that the recorded game made",
            Self::Reordered(_, _, how) => how,
        }
    }

    /// What a report calls a plain run, and a run under this condition.
    pub(super) fn sides(&self) -> [&'static str; 2] {
        let other = match self {
            Self::Plain => return ["one run", "another run"],
            Self::AfterWholeMatch | Self::AfterAnotherMatch => "played later",
            Self::InFreshProcess => "a new process",
            Self::OnOtherDates => "on other dates",
            Self::Stalled(_) => "paused",
            Self::Checked => "checked",
            Self::Observed(_) => "observed",
            Self::Restored(_) => "restored",
            Self::Rewound(..) | Self::AsRecorded(_) => "rewound",
            Self::Reordered(..) => "reordered",
        };
        ["played plainly", other]
    }

    pub(super) fn advice<'a>(&self, game: &'a dyn AnyGame) -> &'a str {
        match self {
            Self::Plain => game.advice(Advice::Unsteady),
            Self::AfterWholeMatch | Self::AfterAnotherMatch => {
                "Look for a static, a thread-local or a file that one match leaves for the next."
            }
            Self::InFreshProcess => {
                "Look for a static that outlives a match, an address, or a seed that is chosen once in \
                 each process."
            }
            Self::OnOtherDates => {
                "Look for code that reads the date or the time of day, or for a seed that is chosen \
                 once in each process."
            }
            Self::Stalled(_) => "Look for a clock that the step reads.",
            Self::Checked => {
                "Look for a `Cell`, a `RefCell` or a static that an invariant writes to."
            }
            Self::Observed(_) => {
                "Look for a `Cell`, a `RefCell` or a static that drawing, an observer or an invariant \
                 writes to."
            }
            Self::Restored(_) => game.advice(Advice::UnsavedState),
            Self::Rewound(..) | Self::AsRecorded(_) => game.advice(Advice::OutlivesRollback),
            Self::Reordered(..) => {
                "The engine does not promise one order there, so peers can differ in it. Order the \
                 systems, or sort what the query gives before the order can matter."
            }
        }
    }
}
