//! How a match ended, and how its recording rolled back on the way.

use serde::Serialize;

use crate::error::{Error, Result};
use crate::file::{Ending, Replay, rollbacks};
use crate::game::Outcome;

#[derive(Default, Serialize)]
pub(super) struct MatchResult {
    /// Such as `won by rome` or `cut short`.
    words: String,
    /// The outcome as JSON, which is text so that its numbers keep every digit.
    outcome: Option<String>,
}

/// What the game says in the last recorded state.
pub(super) struct LastWord {
    pub(super) is_over: bool,
    pub(super) outcome: Option<Outcome>,
}

impl MatchResult {
    /// The file's own outcome comes first, since the page shows what was recorded.
    pub(super) fn new(replay: &Replay, played: Option<&LastWord>) -> Self {
        let outcome = replay.outcome().or(played.and_then(|it| it.outcome.as_ref()));
        let is_complete = matches!(replay.ending(), Ending::Complete { .. });
        let winner = outcome.and_then(|outcome| outcome.winner.as_ref());
        let words = match (winner, played.map(|it| it.is_over)) {
            (Some(winner), _) if is_complete => format!("won by {winner}"),
            (Some(winner), Some(true)) => format!("won by {winner}, and the file is cut short"),
            _ if !is_complete => "cut short".to_owned(),
            (_, Some(true)) if outcome.is_some() => "a draw".to_owned(),
            (_, Some(true)) => "over, with no winner named".to_owned(),
            (_, Some(false)) => "undecided".to_owned(),
            (_, None) if outcome.is_some() => "undecided or drawn".to_owned(),
            (_, None) => "no result recorded".to_owned(),
        };
        Self { words, outcome: outcome.and_then(|it| serde_json::to_string(it).ok()) }
    }
}

/// Each rollback as two numbers: how much later than the one before it began, and its depth.
/// None if the file has more than can be read.
pub(super) fn rollback_steps(replay: &Replay) -> Result<Option<Vec<i64>>> {
    let detours = match replay.detours_through(u32::MAX) {
        Err(Error::PastLimit { .. }) => return Ok(None),
        detours => detours?,
    };
    let mut last = 0;
    let all = detours.iter().flat_map(|detour| rollbacks(detour));
    let steps = all.flat_map(|(_, from, to)| {
        [i64::from(from) - std::mem::replace(&mut last, from.into()), (from - to).into()]
    });
    Ok(Some(steps.collect()))
}
