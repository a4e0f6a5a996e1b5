//! Plays the first bad tick again, in every way that could account for it.

use std::thread;

use super::condition::{Condition, Guess, When};
use super::digests::Digested;
use super::evidence::{Divergence, Evidence, Probe, Seen, Side, Source, Trial, Witness};
use super::lab::Lab;
use super::playthrough::Playthrough;
use super::script::Script;
use crate::error::{Error, Result};
use crate::simulation::AnyGame;

/// The experiments on one side of a divergence.
pub(super) struct Bench<'a> {
    lab: &'a Lab,
    pub(super) game: &'a dyn AnyGame,
    pub(super) script: &'a Script,
    pub(super) divergence: &'a Divergence<'a>,
    side: usize,
    results: Results,
}

#[derive(Default)]
struct Results {
    /// The tick in detail, if every plain run gave the same.
    plain: Option<Probe>,
    trials: Vec<Trial>,
    witness: Option<Witness>,
    healed_at: Option<u32>,
    digested: Option<Digested>,
}

impl Lab {
    /// Runs the experiments on each side that is a run, until one shows the cause.
    pub(crate) fn examine<'a>(&self, mut divergence: Divergence<'a>) -> Result<Evidence<'a>> {
        let examine = |side: usize| {
            let Source::Run(game, script) = divergence.sides[side].source else {
                return Ok(Results::default());
            };
            let results = Results::default();
            let mut bench =
                Bench { lab: self, game, script, divergence: &divergence, side, results };
            bench.run().map(|()| bench.results)
        };
        let results = match divergence.is_two_builds {
            true => thread::scope(|scope| {
                let right = scope.spawn(|| examine(1));
                [examine(0), right.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))]
            }),
            false => [examine(0), examine(1)],
        };
        let mut trials = Vec::new();
        for (side, results) in divergence.sides.iter_mut().zip(results) {
            let results = results?;
            trials.extend(results.trials);
            side.probe = results.plain.unwrap_or_else(|| side.probe.clone());
            let witnesses = divergence.witness.take().into_iter().chain(results.witness);
            divergence.witness = witnesses.min_by_key(|witness| witness.tick);
            divergence.healed_at = divergence.healed_at.or(results.healed_at);
            divergence.digested = results.digested.or(divergence.digested.take());
        }
        Ok(Evidence { divergence, trials })
    }
}

impl Bench<'_> {
    fn run(&mut self) -> Result<()> {
        let first = &self.divergence.sides[self.side].probe;
        let Some(plain) = self.repeat_plainly(first)? else { return Ok(()) };
        self.results.plain = Some(plain.clone());
        if let Some((condition, stray)) = &self.divergence.suspect {
            return self.confirm_suspect(&plain, condition, stray);
        }
        if self.is_explained() {
            return Ok(());
        }
        self.play_to_the_end(&plain)?;
        for condition in self.conditions(&plain)? {
            if let Some(other) = self.probe(&condition, plain.tick)? {
                self.compare(&plain, condition, other)?;
            }
            if self.is_explained() {
                break;
            }
        }
        Ok(())
    }

    fn other_side(&self) -> &Side<'_> {
        &self.divergence.sides[1 - self.side]
    }

    fn is_explained(&self) -> bool {
        self.results.trials.iter().any(|trial| trial.explains)
    }

    /// What to try once the whole match has been played, the cheapest and likeliest first.
    fn conditions(&self, plain: &Probe) -> Result<Vec<Condition>> {
        let (tick, stall) = (plain.tick, self.lab.stall);
        let is_step = tick > self.script.replay.start_tick();
        let is_mystery = self.divergence.known.is_none() && matches!(plain.seen, Seen::State(_));
        let stalled = (is_step && is_mystery && !stall.is_zero())
            .then(|| Condition::Stalled(vec![(tick, stall)]));
        if let Source::Run(..) = self.other_side().source {
            // Both sides were played plainly, so only a build that disagrees with itself matters.
            return Ok(vec![stalled.unwrap_or(Condition::AfterWholeMatch)]);
        }
        let mut conditions = vec![Condition::AfterWholeMatch, Condition::InFreshProcess];
        if is_step && self.divergence.known.is_none() {
            conditions.extend(Condition::each_order(self.game, When::At(tick)));
            let detours = self.script.replay.detours_through(tick)?;
            conditions.extend((!detours.is_empty()).then(|| Condition::AsRecorded(detours.into())));
            conditions.extend([
                Condition::Observed(When::At(tick - 1)),
                Condition::Observed(When::Every(1)),
                Condition::Restored(When::Every(1)),
                Condition::Rewound(When::At(tick), Guess::Right(1)),
            ]);
        }
        Ok(conditions
            .into_iter()
            .chain(stalled)
            .chain(is_mystery.then_some(Condition::OnOtherDates))
            .collect())
    }

    /// `None` if this build cannot be played so.
    pub(super) fn probe(&self, condition: &Condition, tick: u32) -> Result<Option<Probe>> {
        match self.lab.play(self.game, self.script, condition, |play| play.probe(tick)) {
            Err(Error::Unsupported { .. }) => Ok(None),
            Err(Error::Worker(_) | Error::Io(_))
                if matches!(condition, Condition::InFreshProcess | Condition::OnOtherDates) =>
            {
                Ok(None)
            }
            probe => probe.map(Some),
        }
    }

    pub(super) fn note(&mut self, condition: Condition, probes: [Probe; 2], explains: bool) {
        self.results.trials.push(Trial { side: self.side, condition, probes, explains });
    }

    pub(super) fn compare(
        &mut self,
        plain: &Probe,
        condition: Condition,
        other: Probe,
    ) -> Result<()> {
        if (other.tick, &other.seen) == (plain.tick, &plain.seen) {
            return Ok(());
        }
        if !condition.is_plain_run() {
            let recorded = &self.other_side().probe;
            let explains = matches!(self.other_side().source, Source::Recording(_))
                && (other.tick, &other.seen) == (recorded.tick, &recorded.seen);
            return self.note_with_origin(condition, [plain.clone(), other], explains);
        }
        if other.tick < plain.tick {
            return self.note_unsteady([Probe::expected(self.script, other.tick)?, other]);
        }
        // The pause came after the whole match, and only one of the two may matter.
        let is_stalled = matches!(condition, Condition::Stalled(_));
        let unpaused = is_stalled.then(|| self.probe(&Condition::Plain, plain.tick)).transpose()?;
        let is_leftover = unpaused.flatten().is_some_and(|unpaused| unpaused.seen != plain.seen);
        self.note(
            if is_leftover { Condition::AfterWholeMatch } else { condition },
            [plain.clone(), other],
            true,
        );
        Ok(())
    }

    fn confirm_suspect(
        &mut self,
        plain: &Probe,
        condition: &Condition,
        stray: &Probe,
    ) -> Result<()> {
        self.results.trials.clear();
        match self.probe(condition, plain.tick)? {
            Some(other) if other.tick == plain.tick && other.seen != plain.seen => {
                self.note_with_origin(condition.clone(), [plain.clone(), other], true)
            }
            // Under the same condition it has now given two results.
            _ => self.note_unsteady([plain.clone(), stray.clone()]),
        }
    }

    /// Notes a trial. If that made many rollbacks or restored many states, it is narrowed to one that is enough, and as
    /// early a one as a short search finds: that is near where the unsaved state was created.
    fn note_with_origin(
        &mut self,
        condition: Condition,
        [plain, other]: [Probe; 2],
        explains: bool,
    ) -> Result<()> {
        if let (Condition::AsRecorded(detours), true) = (&condition, explains) {
            let (condition, other) = self.narrow_detours(detours, other)?;
            self.note(condition, [plain, other], true);
            return Ok(());
        }
        let (tick, start) = (plain.tick, self.script.replay.start_tick());
        let restored_at = |at: u32| -> Result<Option<(u32, Probe)>> {
            let probe = self.probe(&Condition::Restored(When::At(at)), tick)?;
            Ok(probe.filter(|it| it.tick == tick && it.seen != plain.seen).map(|probe| (at, probe)))
        };
        let mut found = None;
        if explains && matches!(condition, Condition::Restored(When::Every(_))) {
            let distances = std::iter::once(0).chain((0..32).map(|power| 1 << power));
            for at in distances.map(|distance| tick.saturating_sub(distance).max(start)) {
                found = restored_at(at)?;
                if found.is_some() || at == start {
                    break;
                }
            }
        }
        let Some(mut found) = found else {
            self.note(condition, [plain, other], explains);
            return Ok(());
        };
        let mut earliest = start;
        for _ in 0..self.quick_runs(&plain) {
            match earliest.midpoint(found.0) {
                middle if middle == found.0 => break,
                middle => match restored_at(middle)? {
                    Some(earlier) => found = earlier,
                    None => earliest = middle + 1,
                },
            }
        }
        self.note(Condition::Restored(When::At(found.0)), [plain, found.1], true);
        Ok(())
    }

    /// Plays on past the tick, for whatever the rest of the match leaves behind. Beside a recording,
    /// that also shows whether the difference heals, and reaches a stored state.
    fn play_to_the_end(&mut self, plain: &Probe) -> Result<()> {
        let (game, script, replay) = (self.game, self.script, &self.script.replay);
        let is_compared = matches!(self.other_side().source, Source::Recording(_));
        let saved = plain.before.as_ref().filter(|_| !is_compared);
        let restored = saved.map(|state| {
            Playthrough::start_at(game, script, &Condition::Plain, plain.tick - 1, Some(state))
        });
        let mut play = match restored {
            Some(Ok(play)) => play,
            _ => Playthrough::start(game, script, &Condition::Plain)?,
        };
        while play.advance(plain.tick)? {}
        let (mut witness, mut healed_at) = (None, None);
        let digests = is_compared.then(|| replay.digests().from(plain.tick)).transpose()?.flatten();
        loop {
            if let Some(digests) = digests.as_ref().filter(|it| it.0 == play.tick)
                && let Some(state) = play.glance().state
            {
                self.results.digested = Digested::of_state(digests, state, script.mask.as_ref())?;
            }
            if play.whole.is_some() && play.whole == play.recorded {
                healed_at.get_or_insert(play.tick);
            } else {
                healed_at = None;
                let stored =
                    (is_compared && witness.is_none()).then(|| replay.stored_state(play.tick));
                if let Some(stored) = stored.transpose()?.flatten() {
                    let differs = play.seen != Seen::State(script.hash_of(&stored)?);
                    witness =
                        play.glance().state.filter(|_| differs).map(|it| (play.tick, [it, stored]));
                }
            }
            // A worker can give its state only where a batch ends.
            let pauses =
                replay.stored_ticks(play.tick..).take(2).chain(digests.as_ref().map(|it| it.0));
            let pause = pauses.filter(|&pause| pause > play.tick).min();
            match play.advance(pause.filter(|_| is_compared).unwrap_or(replay.last_tick())) {
                Ok(true) => {}
                Ok(false) => break,
                // Commands that no longer read do not take away from what was found before them.
                Err(Error::Unreadable { .. } | Error::Worker(_)) => {
                    healed_at = None;
                    break;
                }
                Err(error) => return Err(error),
            }
        }
        self.results.healed_at = healed_at.filter(|_| is_compared);
        self.results.witness = witness.map(|(tick, mut states)| {
            states.rotate_left(self.side);
            Witness { tick, states, names: self.divergence.sides.each_ref().map(|side| side.name) }
        });
        Ok(())
    }
}
