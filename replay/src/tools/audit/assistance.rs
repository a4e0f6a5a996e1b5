//! Shares an audit's long plays with other processes.
//!
//! They are not threads, as two matches at once could disturb each other through a game's statics.
//! The audit works forwards through its plays, and its assistants work backwards. One more
//! assistant makes the play with pauses, so that those pass while the others work.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::diagnosis::{Probe, Seen};
use crate::tools::repeat::Repeated;

/// One of the plays of one check.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Play {
    pub(super) check: String,
    pub(super) index: usize,
}

/// What an assistant found.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Played {
    pub(crate) play: Play,
    /// The first tick that was not as expected, and what it gave.
    pub(super) stray: Option<(u32, Seen)>,
}

impl From<Played> for Repeated {
    fn from(played: Played) -> Self {
        played
            .stray
            .map_or(Self::Same, |(tick, seen)| Self::Strayed(Box::new(Probe::of(tick, seen))))
    }
}

/// The assistants of one audit. `()` has none.
pub(crate) trait Assistance {
    /// Says that the replay is in sync, and how long one play of it takes.
    fn start(&self, _one_play: Duration) {}

    /// What an assistant has found of this play by now.
    fn result(&self, _play: &Play) -> Option<Played> {
        None
    }

    /// Waits for that result until `deadline`, if any assistant is at work.
    fn wait_for(&self, _play: &Play, _deadline: Instant) {}
}

impl Assistance for () {}

#[cfg(feature = "cli")]
impl crate::tools::Investigation {
    /// Makes the plays that fall to the `nth` of `count` assistants, up to the first that differs.
    /// The one that comes after those has the pauses.
    pub(crate) fn assist(
        &self,
        game: &dyn crate::simulation::AnyGame,
        replay: &crate::file::Replay,
        (nth, count): (usize, usize),
        mut tell: impl FnMut(Played),
    ) -> crate::error::Result<()> {
        use super::plans::Plan;
        use crate::diagnosis::{Condition, first_pass};
        use crate::tools::repeat::Repeater;

        let first =
            first_pass(game, &self.script(replay), &Condition::Plain, replay.last_tick(), false)?;
        if let Some(stray) = &first.stray {
            let play = Play { check: "later".to_owned(), index: 0 };
            tell(Played { play, stray: Some((stray.tick, stray.seen.clone())) });
            return Ok(());
        }
        let (repeater, mut plays) =
            (Repeater { investigation: self, game, first: &first }, Vec::new());
        let (checks, nth) = match nth < count {
            true => (&["observers", "orders", "restore", "rollback"][..], nth),
            false => (&["stall"][..], 0),
        };
        for &check in checks {
            // The audit itself reports what the game lacks.
            let conditions =
                Plan::of(check, &repeater).map(|plan| plan.conditions).unwrap_or_default();
            let play = |index| Play { check: check.to_owned(), index };
            plays.extend((0..).map(play).zip(conditions));
        }
        for (play, condition) in plays.into_iter().rev().skip(nth).step_by(count) {
            match repeater.play(&condition, &|| false) {
                Ok(Repeated::Same) => tell(Played { play, stray: None }),
                Ok(Repeated::Strayed(stray)) => {
                    tell(Played { play, stray: Some((stray.tick, stray.seen)) });
                    break;
                }
                Ok(Repeated::OtherOutcome(_)) | Err(_) => {}
            }
        }
        Ok(())
    }
}
