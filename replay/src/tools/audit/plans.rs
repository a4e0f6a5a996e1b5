//! The plays that each check of an audit is made of.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use crate::diagnosis::report::CheckResult;
use crate::diagnosis::{Condition, Guess, When};
use crate::encoding::Packed;
use crate::error::Result;
use crate::file::Replay;
use crate::simulation::{Advice, Rewind};
use crate::tools::repeat::Repeater;

/// The checks that follow `replay`, in their order.
pub(super) const CHECKS: [&str; 10] = [
    "twice",
    "fresh-process",
    "other-dates",
    "another-match",
    "observers",
    "orders",
    "restore",
    "rollback",
    "stall",
    "later",
];

/// Restoring at every tick wipes unsaved state before it can build up, so this follows it.
const SPARSE_RESTORE_TICKS: u32 = 97;
/// As deep as a typical rollback goes.
const DEEP_REWIND_TICKS: usize = 8;
const MAX_WRONG_COMMANDS: usize = 4096;
/// Beside the long pause there are this many short ones, each as long as a few slow frames.
const SHORT_PAUSES: u32 = 6;

pub(super) struct Plan {
    pub(super) conditions: Vec<Condition>,
    /// What the report says if every play is the same.
    pub(super) result: CheckResult,
    pub(super) detail: String,
}

impl Plan {
    pub(super) fn of(check: &str, repeater: &Repeater<'_>) -> Result<Self> {
        let stall = repeater.investigation.lab.stall;
        let conditions = match check {
            "fresh-process" => vec![Condition::InFreshProcess],
            "other-dates" => vec![Condition::OnOtherDates],
            "another-match" => vec![Condition::AfterAnotherMatch],
            "observers" => vec![Condition::Observed(When::Every(1))],
            "orders" => Condition::each_order(repeater.game, When::Every(1)).collect(),
            "restore" => {
                [1, SPARSE_RESTORE_TICKS].map(|it| Condition::Restored(When::Every(it))).into()
            }
            "rollback" => return Self::of_rollback(repeater),
            "stall" | "later" if stall.is_zero() => {
                let (result, detail) = (CheckResult::NotRun, "pauses are switched off".to_owned());
                return Ok(Self { conditions: Vec::new(), result, detail });
            }
            "stall" => vec![Condition::Stalled(pauses(&repeater.first.script.replay, stall))],
            _ => vec![Condition::Plain],
        };
        let detail = match check {
            "orders" => {
                format!("played in {} other orders that the engine leaves open", conditions.len())
            }
            "later" => "played a second or more later".to_owned(),
            _ => format!("played {}", conditions[0].how()),
        };
        Ok(Self { conditions, result: CheckResult::Passed, detail })
    }

    /// Says just what is tried, since a game may have no rewind and a replay no commands.
    fn of_rollback(repeater: &Repeater<'_>) -> Result<Self> {
        let Repeater { investigation, game, first } = *repeater;
        let replay = &first.script.replay;
        let first_step = Condition::Rewound(When::At(replay.start_tick() + 1), Guess::Right(1));
        let is_own = investigation.lab.play(game, &first.script, &first_step, |play| {
            play.advance(replay.last_tick()).map(|_| play.rewind != Some(Rewind::ByRestoring))
        })?;
        let lists: Arc<[Option<Packed>]> = distinct_commands(replay)?.into();
        let has_wrong = lists.len() > 1;
        let right = [(1, Guess::Right(1)), (3, Guess::Right(DEEP_REWIND_TICKS))]
            .into_iter()
            .filter(|_| is_own);
        // A game's own rewind has more to get wrong, and gets more tries.
        let others = (0..=u8::from(is_own)).map(|seed| Guess::Other(lists.clone(), seed));
        let wrong =
            [Guess::Repeated].into_iter().chain(others).map(|it| (1, it)).filter(|_| has_wrong);
        let made_up =
            right.chain(wrong).map(|(every, guess)| Condition::Rewound(When::Every(every), guess));
        let detours = replay.detours_through(replay.last_tick())?;
        let recorded = (!detours.is_empty()).then(|| Condition::AsRecorded(detours.into()));
        let (tried, lack) = ("played with a rewind over every tick", game.advice(Advice::NoRewind));
        let detail = match (is_own, has_wrong) {
            (true, true) => format!("{tried}, after its real commands and after wrong ones"),
            (true, false) => {
                format!("{tried}, after its real commands only: the replay has no others to guess")
            }
            (false, true) => {
                format!("the game {lack}; wrong commands, each followed by a restore, did no harm")
            }
            (false, false) => {
                format!("the game {lack}, and the replay has no commands to guess wrongly")
            }
        };
        let result = if is_own { CheckResult::Passed } else { CheckResult::NotRun };
        Ok(Self { conditions: made_up.chain(recorded).collect(), result, detail })
    }
}

/// One long pause in the middle of the match, and short ones all through it.
fn pauses(replay: &Replay, long: Duration) -> Vec<(u32, Duration)> {
    let (start, ticks) = (replay.start_tick(), u64::from(replay.last_tick() - replay.start_tick()));
    let pause = |nth: u32| {
        let tick = start + 1 + (ticks * u64::from(nth) / u64::from(SHORT_PAUSES + 2)) as u32;
        (tick, if nth == SHORT_PAUSES / 2 + 1 { long } else { long / 20 })
    };
    (1..=SHORT_PAUSES + 1).map(pause).collect()
}

/// The replay's own lists of commands, so the game is sure to take them. A tick without any is
/// among them only if the replay has one.
fn distinct_commands(replay: &Replay) -> Result<Vec<Option<Packed>>> {
    let (mut kept, mut seen) = (Vec::new(), BTreeSet::new());
    let mut stride = 1;
    for tick in replay.ticks() {
        let commands = tick?.commands;
        if seen.insert(commands.as_ref().map(Packed::hash)) && seen.len().is_multiple_of(stride) {
            kept.push(commands);
        }
        if kept.len() == MAX_WRONG_COMMANDS {
            (kept, stride) = (kept.into_iter().step_by(2).collect(), stride * 2);
        }
    }
    Ok(kept)
}
