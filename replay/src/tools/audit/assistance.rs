//! Shares an audit's long plays with other processes.
//!
//! They are not threads, as two matches at once could disturb each other through a game's statics.
//! The audit works forwards through its plays, and its assistants work backwards. One more
//! assistant makes the play with pauses, so that those pass while the others work.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::diagnosis::{Ended, Probe, Seen};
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
    /// How it ended, or else the first tick that was not as expected and what that gave.
    pub(super) result: Result<Ended, (u32, Seen)>,
}

impl From<Played> for Repeated {
    fn from(played: Played) -> Self {
        match played.result {
            Ok(ended) => Self::Ended(ended),
            Err((tick, seen)) => Self::Strayed(Box::new(Probe::of(tick, seen))),
        }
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
    /// The one that comes after those has the pauses. None makes the later play, which must come a
    /// second after a whole play in the same process, as a game may count from its first look at a clock.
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

        // Only under a mask does the file not have the hashes that are expected.
        let script = self.script(replay);
        let until = if script.mask.is_some() { replay.last_tick() } else { replay.start_tick() };
        let first = first_pass(game, &script, &Condition::Plain, until, false)?;
        let plainly = |stray: &Probe| Played {
            play: Play { check: "later".to_owned(), index: 0 },
            result: Err((stray.tick, stray.seen.clone())),
        };
        if let Some(stray) = &first.stray {
            tell(plainly(stray));
            return Ok(());
        }
        let (repeater, mut plays) =
            (Repeater { investigation: self, game, first: &first }, Vec::new());
        let checks: &[&str] = match nth < count {
            true => &["observers", "orders", "restore", "rollback"],
            false => &["stall"],
        };
        for &check in checks {
            // The audit itself reports what the game lacks.
            let conditions =
                Plan::of(check, &repeater).map(|plan| plan.conditions).unwrap_or_default();
            let play = |index| Play { check: check.to_owned(), index };
            plays.extend((0..).map(play).zip(conditions));
        }
        if nth < count {
            plays = plays.into_iter().rev().skip(nth).step_by(count).collect();
        }
        for (play, condition) in plays {
            match repeater.play(&condition, &|| None) {
                Ok(Repeated::Ended(ended)) => tell(Played { play, result: Ok(ended) }),
                Ok(Repeated::Strayed(stray)) => {
                    // The condition is not to blame if this process strays without it too.
                    tell(match repeater.play(&Condition::Plain, &|| None)? {
                        Repeated::Strayed(stray) => plainly(&stray),
                        _ => Played { play, result: Err((stray.tick, stray.seen)) },
                    });
                    break;
                }
                Err(_) => {}
            }
        }
        Ok(())
    }
}
