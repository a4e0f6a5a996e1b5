//! Plays a match that is in sync once more, under a condition that must not change it.

use std::time::{Duration, Instant};

use super::investigation::Investigation;
use super::verify::{RECORDING, THIS_BUILD};
use crate::diagnosis::report::Report;
use crate::diagnosis::{Condition, Divergence, Ended, FirstPass, Probe, Side, compare_outcomes};
use crate::error::Result;
use crate::simulation::AnyGame;

/// An order that decides one choice between two then goes unseen once in a million times.
const MOST_PLAYS_FOR_LUCK: u32 = 20;
const TIME_FOR_LUCK: Duration = Duration::from_secs(1);

/// A match, and its first play.
pub(super) struct Repeater<'a> {
    pub(super) investigation: &'a Investigation,
    pub(super) game: &'a dyn AnyGame,
    pub(super) first: &'a FirstPass,
}

/// How a later play went.
pub(super) enum Repeated {
    /// Every tick was as in the first.
    Ended(Ended),
    Strayed(Box<Probe>),
}

impl Repeater<'_> {
    /// It gives up as soon as `elsewhere` says how the same play has ended in another process.
    pub(super) fn play(
        &self,
        condition: &Condition,
        elsewhere: &dyn Fn() -> Option<Ended>,
    ) -> Result<Repeated> {
        let (script, last) = (&self.first.script, self.first.script.replay.last_tick());
        self.investigation.lab.play(self.game, script, condition, |play| {
            while play.is_expected() {
                if let Some(ended) = elsewhere() {
                    return Ok(Repeated::Ended(ended));
                } else if !play.advance(last)? {
                    break;
                }
            }
            let ended = play.is_expected().then(|| play.ask(Ended::of)).transpose()?.flatten();
            Ok(ended.map_or_else(|| Repeated::Strayed(Box::new(play.glance())), Repeated::Ended))
        })
    }

    /// The report, if a play was not the same as the first.
    pub(super) fn explain(&self, condition: &Condition, play: Repeated) -> Result<Option<Report>> {
        let script = &self.first.script;
        match play {
            Repeated::Ended(ended) => {
                let first = self.first.ended.as_ref().unwrap_or(&Ended::Silently);
                let sides = ["played plainly", "in this check"];
                let report = compare_outcomes(script.replay.last_tick(), [first, &ended], sides);
                Ok(report.map(|mut report| {
                    report.summary += &format!(" when it is played {}", condition.how());
                    report
                }))
            }
            Repeated::Strayed(stray) => {
                let plain = Probe::expected(script, stray.tick)?;
                let sides = [
                    Side::noted(RECORDING, script, plain.clone()),
                    Side::run(THIS_BUILD, self.game, script, plain),
                ];
                let suspect = Some((condition.clone(), *stray));
                self.investigation
                    .diagnose(Divergence { suspect, ..Divergence::new(sides) })
                    .map(Some)
            }
        }
    }

    /// A small hash container often has the recorded order by chance, so one play proves little.
    /// `first_time` is how long that one took.
    pub(super) fn rule_out_luck(&self, first_time: Duration) -> Result<Option<Report>> {
        let (began, mut last_time) = (Instant::now(), first_time);
        for _ in 0..MOST_PLAYS_FOR_LUCK {
            let spent = began.elapsed();
            if spent + last_time > TIME_FOR_LUCK {
                break;
            }
            let play = self.play(&Condition::Plain, &|| None)?;
            if let Some(report) = self.explain(&Condition::Plain, play)? {
                return Ok(Some(report));
            }
            last_time = began.elapsed() - spent;
        }
        Ok(None)
    }
}
