//! Plays a script tick by tick under one condition. Every experiment is made of these.

use std::collections::{BTreeMap, VecDeque};

use super::condition::{Condition, Guess, When};
use super::evidence::{Aside, Probe, Seen};
use super::script::Script;
use crate::encoding::{Packed, StateHash};
use crate::error::{Error, Result};
use crate::file::{Discarded, RecordedStep, rollbacks};
use crate::game::Findings;
use crate::panics::Panic;
use crate::simulation::{
    Advice, AnyGame, Match, Rewind, Run, StageWatcher, Start, StateCopy, WORTH_COPYING_BYTES, lacks,
};

/// In an idle stretch, a run of several wrong guesses comes this often.
const LONG_GUESS_EVERY: u32 = 3;
const LONGEST_GUESS: usize = 8;

/// What a guess is rewound to.
enum Saved {
    Packed(Packed),
    Copy(Box<dyn StateCopy>),
}

pub(crate) struct Playthrough<'a> {
    script: &'a Script,
    condition: &'a Condition,
    game: &'a dyn AnyGame,
    /// `None` once the game has panicked.
    run: Option<Run<'a>>,
    steps: Box<dyn Iterator<Item = Result<RecordedStep>>>,
    upcoming: VecDeque<RecordedStep>,
    /// The commands of the last step, unless there was none.
    last_commands: Option<Option<Packed>>,
    /// What the game is being asked for, if that is not a step of the match.
    aside: Option<Aside>,
    /// Whether the state that was last packed for a rewind was worth copying instead.
    is_large: bool,
    pub(crate) tick: u32,
    /// The tick's hash in the file. A tick that the recording died in has none.
    pub(crate) recorded: Option<StateHash>,
    /// What the tick gave, and its hash as the file would have it, if the game can give that.
    pub(crate) seen: Seen,
    pub(crate) whole: Option<StateHash>,
    pub(crate) findings: Findings,
    pub(crate) rewind: Option<Rewind>,
}

impl<'a> Playthrough<'a> {
    /// Makes the replay's first tick.
    pub(crate) fn start(
        game: &'a dyn AnyGame,
        script: &'a Script,
        condition: &'a Condition,
    ) -> Result<Self> {
        let replay = &script.replay;
        Self::start_at(game, script, condition, replay.start_tick(), replay.start_state()?.as_ref())
    }

    pub(super) fn start_at(
        game: &'a dyn AnyGame,
        script: &'a Script,
        condition: &'a Condition,
        tick: u32,
        state: Option<&Packed>,
    ) -> Result<Self> {
        let recorded = script.replay.hash_at(tick)?;
        let mut this = Self {
            script,
            condition,
            game,
            run: None,
            steps: Box::new(script.replay.steps_after(tick)),
            upcoming: VecDeque::new(),
            last_commands: None,
            aside: None,
            is_large: false,
            tick,
            recorded: Some(recorded),
            seen: Seen::State(recorded),
            whole: None,
            findings: Findings::default(),
            rewind: None,
        };
        let start = Start {
            setup: script.replay.setup(),
            tick,
            state,
            mask: script.mask.as_ref(),
            scheme: script.scheme,
        };
        this.attempt(|this| {
            this.run.insert(Run::start(game, start)?).stop_before(script.replay.fatal_tick);
            if this.is_checked() {
                this.beside(Aside::Looking, |run| run.ask(|live| live.start_checking()))?;
            }
            this.restore_if_due()?;
            this.look()
        })?;
        Ok(this)
    }

    /// Whether the tick gave what the script expects.
    pub(crate) fn is_expected(&self) -> bool {
        let expected = self.script.expected(self.tick, self.recorded);
        match self.seen {
            Seen::State(hash) => expected.is_none_or(|expected| expected == hash),
            Seen::Panic(_) => false,
        }
    }

    /// Plays the next tick, unless that is past `until` or the game has panicked.
    pub(crate) fn advance(&mut self, until: u32) -> Result<bool> {
        self.advance_with(until, Self::look)
    }

    /// Like [`Playthrough::advance`], with `look` in the place of hashing.
    pub(super) fn advance_with(
        &mut self,
        until: u32,
        look: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<bool> {
        let goes_on = self.run.is_some() && self.tick < until;
        if goes_on {
            self.attempt(|this| {
                let commands = this.prepare_step(until)?;
                this.step(commands, None)?;
                look(this)
            })?;
        }
        Ok(goes_on)
    }

    /// Plays through `until`, or to the first tick that is not as expected.
    pub(crate) fn follow(&mut self, until: u32) -> Result<()> {
        while self.is_expected() && self.advance(until)? {}
        Ok(())
    }

    /// Plays through `tick` and takes that one apart, or stops at an earlier one that strays.
    pub(crate) fn probe(&mut self, tick: u32) -> Result<Probe> {
        self.follow(tick.saturating_sub(1))?;
        if self.tick >= tick || !self.is_expected() {
            return Ok(self.glance());
        }
        self.probe_next()
    }

    pub(super) fn probe_next(&mut self) -> Result<Probe> {
        let (mut before, mut stages, mut changes) = (None, Vec::new(), Vec::new());
        self.attempt(|this| {
            let commands = this.prepare_step(this.tick)?;
            before = Some(this.run().with(|live| live.state())?);
            let (tick, tracer) = (this.tick, this.script.tracer.as_deref());
            tracer.inspect(|tracer| tracer.before_step(tick, this.run()));
            this.step(commands, Some(&mut |name, state| stages.push((name.to_owned(), state))))?;
            tracer.inspect(|tracer| tracer.after_step(tick, this.run()));
            changes = this.run().ask(|live| live.last_changes())?;
            this.look()
        })?;
        Ok(Probe { before, stages, changes, ..self.glance() })
    }

    /// The present tick, with its state if the game can still give that.
    pub(crate) fn glance(&mut self) -> Probe {
        let state = self.run.as_mut().and_then(|run| run.with(|live| live.state()).ok());
        Probe { state, aside: self.aside.clone(), ..Probe::of(self.tick, self.seen.clone()) }
    }

    /// Calls the game outside a step, unless it has panicked. A panic in this call is an error.
    pub(crate) fn ask<T>(
        &mut self,
        work: impl FnOnce(&mut Run<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.run.as_mut().map(work).transpose()
    }

    pub(super) fn run(&mut self) -> &mut Run<'a> {
        self.run.as_mut().expect("a game that has panicked is not called")
    }

    /// Makes a panic the result of the tick.
    fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let panic = match work(self) {
            Err(Error::Panicked { panic, .. }) => panic,
            // Refusing a state that it made itself is a fault of the game, not of the input.
            Err(error @ Error::Refused { .. }) if self.run.is_some() => {
                Panic { message: error.to_string(), location: String::new() }
            }
            other => return other,
        };
        (self.run, self.seen, self.whole) = (None, Seen::Panic(panic), None);
        Ok(())
    }

    fn beside<T>(
        &mut self,
        aside: Aside,
        work: impl FnOnce(&mut Run<'a>) -> Result<T>,
    ) -> Result<T> {
        work(self.run()).inspect_err(|_| self.aside = Some(aside))
    }

    fn is_checked(&self) -> bool {
        matches!(self.condition, Condition::Checked | Condition::Observed(When::Every(1)))
    }

    /// Does what the condition puts between two ticks, and gives the next one's commands.
    fn prepare_step(&mut self, until: u32) -> Result<Option<Packed>> {
        let (last, tick) = (self.tick, self.tick + 1);
        self.read_ahead(1)?;
        (self.tick, self.recorded) = (tick, self.upcoming[0].hash);
        match self.condition {
            Condition::Observed(when) if when.includes(last) => {
                self.beside(Aside::Looking, |run| run.ask(|live| live.observe()))?;
            }
            Condition::Rewound(when, guess) if when.includes(tick) => {
                self.guess_and_rewind(guess)?
            }
            Condition::AsRecorded(detours) => {
                if let Ok(index) = detours.binary_search_by_key(&tick, |it| it[0].tick) {
                    self.take_detour(&detours[index])?;
                }
            }
            Condition::Reordered(when, order, _) if when.includes(tick) => {
                self.run().ask(|live| live.reorder(*order))?;
            }
            Condition::Stalled(pauses) => {
                pauses.iter().filter(|it| it.0 == tick).for_each(|it| std::thread::sleep(it.1));
                let pause = pauses.iter().map(|it| it.0).find(|&pause| pause > tick);
                self.tell_ahead(pause.map_or(until, |pause| until.min(pause - 1)) - last)?;
            }
            Condition::Checked
            | Condition::Observed(_)
            | Condition::Restored(_)
            | Condition::Reordered(..)
            | Condition::Rewound(..) => {}
            _ => self.tell_ahead(until - last)?,
        }
        Ok(self.upcoming.pop_front().and_then(|step| step.commands))
    }

    fn step(&mut self, commands: Option<Packed>, stages: Option<StageWatcher<'_>>) -> Result<()> {
        self.run().step(commands.as_ref(), stages)?;
        self.last_commands = Some(commands);
        if self.is_checked() {
            let (tick, mut findings) = (self.tick, std::mem::take(&mut self.findings));
            self.beside(Aside::Looking, |run| run.ask(|live| live.check(tick, &mut findings)))?;
            self.findings = findings;
        }
        self.restore_if_due()
    }

    fn look(&mut self) -> Result<()> {
        let Script { mask, scheme, replay, .. } = self.script;
        (self.seen, self.whole) = self.run().with(|live| {
            let hash = live.hash(*scheme)?;
            let whole = match replay.hash_scheme() {
                recorded if recorded == *scheme => Some(hash),
                recorded => live.hash(recorded).ok(),
            };
            Ok((Seen::State(mask.as_ref().map_or(Ok(hash), |mask| live.masked_hash(mask))?), whole))
        })?;
        Ok(())
    }

    fn read_ahead(&mut self, ticks: usize) -> Result<()> {
        while self.upcoming.len() < ticks
            && let Some(step) = self.steps.next()
        {
            self.upcoming.push_back(step?);
        }
        Ok(())
    }

    /// Lets a worker play up to `most` ticks in one go.
    fn tell_ahead(&mut self, most: u32) -> Result<()> {
        let ticks = self.run().lookahead().min(most as usize);
        if ticks == 0 {
            return Ok(());
        }
        self.read_ahead(ticks)?;
        let commands: Vec<_> =
            self.upcoming.iter().take(ticks).map(|it| it.commands.as_ref()).collect();
        self.run.as_mut().map_or(Ok(()), |run| run.with(|live| live.expect(&commands)))
    }

    fn restore_if_due(&mut self) -> Result<()> {
        if !matches!(self.condition, Condition::Restored(when) if when.includes(self.tick)) {
            return Ok(());
        }
        let saved = self.run().with(|live| live.state())?;
        let restored = self.run().with(|live| live.restore(&saved))?;
        if restored { Ok(()) } else { Err(lacks(self.game, Advice::NoRestore)) }
    }

    /// Only one rewind comes before each step, as a second could undo what the first left behind.
    fn guess_and_rewind(&mut self, guess: &Guess) -> Result<()> {
        let guesses = self.guesses(guess)?;
        if guesses.is_empty() {
            return Ok(());
        }
        // Rewinding to decoded states tests the decoding too, which one play is enough for.
        let may_copy = self.is_large && !matches!(guess, Guess::Right(1));
        let copy = self.run().ask(|live| may_copy.then(|| live.copy_state()).flatten())?;
        let saved = match copy {
            Some(copy) => Saved::Copy(copy),
            None => Saved::Packed(self.save()?),
        };
        let last = self.tick - 1;
        for commands in guesses {
            let aside = Aside::Guessing(commands.clone());
            match guess {
                Guess::Right(_) => self.run().step(commands.as_ref(), None)?,
                _ => self.beside(aside, |run| run.step(commands.as_ref(), None))?,
            };
        }
        self.rewind_to(last, |live| match saved {
            Saved::Copy(copy) => live.rewind_to_copy(copy),
            Saved::Packed(state) => live.rewind(&state),
        })
    }

    fn take_detour(&mut self, detour: &[Discarded]) -> Result<()> {
        let returns: BTreeMap<usize, u32> =
            rollbacks(detour).map(|(after, _, to)| (after, to)).collect();
        let mut saved: BTreeMap<u32, Option<Packed>> =
            returns.values().map(|&to| (to, None)).collect();
        let mut has_rewound = false;
        for (index, Discarded { tick, commands }) in detour.iter().enumerate() {
            if let Some(slot) = saved.get_mut(&(tick - 1)).filter(|_| !has_rewound) {
                *slot = Some(self.save()?);
            }
            self.beside(Aside::Guessing(commands.clone()), |run| {
                run.step(commands.as_ref(), None)
            })?;
            let back = returns.get(&index).and_then(|to| Some((*to, saved[to].as_ref()?)));
            let rewound = back.map(|(to, state)| self.rewind_to(to, |live| live.rewind(state)));
            has_rewound = rewound.transpose()?.is_some();
        }
        Ok(())
    }

    fn rewind_to(
        &mut self,
        tick: u32,
        rewind: impl FnOnce(&mut dyn Match) -> Result<Rewind>,
    ) -> Result<()> {
        self.rewind = Some(self.run().rewind(tick, rewind)?);
        if self.rewind != Some(Rewind::Unsupported) {
            return Ok(());
        }
        let lack =
            [Advice::NoRewind, Advice::NoRestore].map(|it| self.game.advice(it)).join(", and ");
        Err(Error::Unsupported { game: self.game.name().to_owned(), lack })
    }

    fn guesses(&mut self, guess: &Guess) -> Result<Vec<Option<Packed>>> {
        let real = self.upcoming[0].commands.clone();
        Ok(match guess {
            Guess::Right(ticks) => {
                self.read_ahead(*ticks)?;
                let survived = self.upcoming.iter().take(*ticks).filter(|step| step.hash.is_some());
                survived.map(|step| step.commands.clone()).collect()
            }
            Guess::Repeated => {
                self.last_commands.iter().filter(|it| **it != real).cloned().collect()
            }
            Guess::Other(all, seed) => {
                let mut random = blake3::Hasher::new()
                    .update(&[*seed])
                    .update(&self.tick.to_le_bytes())
                    .finalize_xof();
                let mut below = |bound: usize| {
                    let mut bytes = [0; 4];
                    random.fill(&mut bytes);
                    u32::from_le_bytes(bytes) as usize % bound
                };
                // What a run of guesses leaves behind is likeliest to be read by a real command.
                let is_long = real.is_some() || self.tick.is_multiple_of(LONG_GUESS_EVERY);
                let more = if is_long { below(LONGEST_GUESS) } else { 0 };
                let mut in_turn = all.iter().cycle().skip(below(all.len())).take(all.len());
                let first = in_turn.find(|it| **it != real);
                first
                    .into_iter()
                    .chain((0..more).map(|_| &all[below(all.len())]))
                    .cloned()
                    .collect()
            }
        })
    }

    fn save(&mut self) -> Result<Packed> {
        let saved = self.run().with(|live| live.save())?;
        self.is_large = saved.bytes().len() >= WORTH_COPYING_BYTES;
        Ok(saved)
    }
}
