//! Plays one case and says whether, when and how it fails.

use super::failure::Failure;
use crate::encoding::{HashScheme, Packed, Packer, StateHash};
use crate::error::{Error, Result};
use crate::game::{Case, Findings, Game};
use crate::simulation::{AnyCase, AnyGame, AnyPlan, Kit, Run, Start, guard, require_generator};
use crate::tools::recorded_run::drive;

/// What came of one case.
#[derive(Default)]
pub(super) struct Fuzzed {
    /// The last tick that was played.
    pub(super) ticks: u32,
    pub(super) findings: Findings,
    pub(super) failure: Option<Failure>,
    /// Whether the game had been decided before the tick that failed.
    pub(super) failed_after_end: bool,
}

/// How cases are played.
#[derive(Clone)]
pub(super) struct Judge<'a> {
    pub(super) game: &'a dyn AnyGame,
    /// The tick that cases start at, with its saved state unless they start from their setup.
    pub(super) start: (u32, Option<Packed>),
    /// Whether to play each case a second time, looking for desyncs.
    pub(super) desyncs: bool,
    pub(super) stop_when_over: bool,
}

/// Gives the commands of a run's next tick.
type Feed<'a> = &'a mut dyn FnMut(&mut Run<'_>) -> Result<Option<Packed>>;

/// Hands out lists of commands, when asked for the ticks in order. `packer` packed them all.
pub(super) fn feed<'a>(
    mut upcoming: &'a [(u32, Packed)],
    packer: &'a Packer,
) -> impl FnMut(&mut Run<'_>) -> Result<Option<Packed>> + use<'a> {
    move |run| {
        let due;
        (due, upcoming) = upcoming.split_at(upcoming.partition_point(|it| it.0 <= run.tick() + 1));
        Packed::join(due.iter().map(|(_, list)| list), packer.shape())
    }
}

impl<'a> Judge<'a> {
    pub(super) fn new(game: &'a dyn AnyGame, desyncs: bool) -> Self {
        Self { game, start: (0, None), desyncs, stop_when_over: true }
    }

    pub(super) fn start(&self, setup: &Packed) -> Result<Run<'a>> {
        Run::start(self.game, Start::at(setup, self.start.0, self.start.1.as_ref()))
    }

    pub(super) fn judge(&self, case: &AnyCase) -> Result<Fuzzed> {
        let (start, commands) = (|| self.start(&case.setup), || feed(&case.commands, &case.packer));
        let (mut fuzzed, hashes) = self.play(start(), case.ticks, &mut commands())?;
        self.play_again(start, &mut commands(), &hashes, &mut fuzzed)?;
        Ok(fuzzed)
    }

    /// Generates a match and plays it, unless the bytes make none.
    pub(super) fn try_bytes(&self, bytes: &[u8]) -> Result<Option<Generated<'a>>> {
        self.try_bytes_until(bytes, None)
    }

    /// Like [`Judge::try_bytes`], for a match whose tick `fatal` must not be played.
    pub(super) fn try_bytes_until(
        &self,
        bytes: &[u8],
        fatal: Option<u32>,
    ) -> Result<Option<Generated<'a>>> {
        let blame_generator = |error| blame_generator(self.game, error);
        let generator = require_generator(self.game)?;
        let Some(plan) = guard(0, || Ok(generator.generate(bytes))).map_err(blame_generator)?
        else {
            return Ok(None);
        };
        let mut commands = Vec::new();
        let (mut fuzzed, hashes) = self.play(Run::of_plan(&*plan), plan.ticks(), &mut |run| {
            run.stop_before(fatal);
            let given = drive(run).map_err(blame_generator)?;
            commands.extend(given.clone().map(|list| (run.tick() + 1, list)));
            Ok(given)
        })?;
        let mut packer = Packer::new("commands");
        commands.last().into_iter().for_each(|(_, list)| packer.adopt(list));
        self.play_again(
            || Run::of_plan(&*plan),
            &mut feed(&commands, &packer),
            &hashes,
            &mut fuzzed,
        )?;
        Ok(Some(Generated { fuzzed, plan, commands, packer }))
    }

    /// Plays with the invariants watching. Keeps the hashes only if they will be needed.
    fn play(
        &self,
        run: Result<Run<'_>>,
        last_tick: u32,
        feed: Feed<'_>,
    ) -> Result<(Fuzzed, Vec<StateHash>)> {
        let (mut fuzzed, mut hashes) =
            (Fuzzed { ticks: self.start.0, ..Fuzzed::default() }, Vec::new());
        let played = run.and_then(|mut run| {
            run.ask(|live| live.start_checking())?;
            while run.tick() < last_tick && fuzzed.findings.violation().is_none() {
                fuzzed.failed_after_end = run.ask(|live| live.is_over())?;
                if fuzzed.failed_after_end && self.stop_when_over {
                    break;
                }
                let commands = feed(&mut run)?;
                fuzzed.ticks += 1;
                run.step(commands.as_ref(), None)?;
                run.ask(|live| live.check(fuzzed.ticks, &mut fuzzed.findings))?;
                if self.desyncs {
                    hashes.push(run.with(|live| live.hash(HashScheme::CURRENT))?);
                    run.ask(|live| live.observe())?;
                }
            }
            Ok(())
        });
        fuzzed.failure = match played {
            Ok(()) => {
                fuzzed.findings.violation().map(|it| Failure::Broken(fuzzed.ticks, it.clone()))
            }
            Err(Error::Panicked { tick, panic }) => Some(Failure::Panicked(tick, panic)),
            Err(error) => return Err(error),
        };
        Ok((fuzzed, hashes))
    }

    fn play_again<'r>(
        &self,
        start: impl FnOnce() -> Result<Run<'r>>,
        feed: Feed<'_>,
        hashes: &[StateHash],
        fuzzed: &mut Fuzzed,
    ) -> Result<()> {
        if self.desyncs && fuzzed.failure.is_none() {
            fuzzed.failure =
                first_stray(start(), self.start.0, feed, hashes)?.map(Failure::Desynced);
        }
        Ok(())
    }
}

/// Plays on from `tick` unobserved, restoring after every step if the game can, and gives the
/// first tick that does not have its hash.
pub(super) fn first_stray(
    run: Result<Run<'_>>,
    mut tick: u32,
    feed: Feed<'_>,
    hashes: &[StateHash],
) -> Result<Option<u32>> {
    let mut can_restore = true;
    let agrees = run.and_then(|mut run| {
        for hash in hashes {
            let commands = feed(&mut run)?;
            tick += 1;
            run.step(commands.as_ref(), None)?;
            if can_restore {
                can_restore =
                    run.with(|live| live.state().and_then(|saved| live.restore(&saved)))?;
            }
            if run.with(|live| live.hash(HashScheme::CURRENT))? != *hash {
                return Ok(false);
            }
        }
        Ok(true)
    });
    match agrees {
        Ok(true) => Ok(None),
        Ok(false) | Err(Error::Panicked { .. } | Error::Refused { .. }) => Ok(Some(tick)),
        Err(error) => Err(error),
    }
}

/// A panic in the generator or its driver is no find, as no replay could show it.
pub(super) fn blame_generator(game: &dyn AnyGame, error: Error) -> Error {
    let Error::Panicked { panic, .. } = error else { return error };
    let cause = format!("its generator panics: {panic}");
    Error::Unfuzzable { game: game.name().to_owned(), cause }
}

/// A generated match that has been played.
#[cfg_attr(not(any(feature = "cli", feature = "proptest")), expect(dead_code))]
pub(super) struct Generated<'a> {
    pub(super) fuzzed: Fuzzed,
    plan: Box<dyn AnyPlan + 'a>,
    commands: Vec<(u32, Packed)>,
    packer: Packer,
}

#[cfg(any(feature = "cli", feature = "proptest"))]
impl Generated<'_> {
    /// The match with its commands written out, one to a list.
    pub(super) fn into_case(self) -> Result<AnyCase> {
        let mut commands = Vec::new();
        for (tick, list) in self.commands {
            commands.extend(list.split()?.into_iter().map(|command| (tick, command)));
        }
        Ok(AnyCase {
            setup: self.plan.setup()?,
            ticks: self.fuzzed.ticks,
            commands,
            packer: self.packer,
        })
    }
}

impl<G: Game> Kit<G> {
    /// Plays a case with the invariants watching, then again with restores.
    ///
    /// # Errors
    ///
    /// [`Error::Refused`] for its setup, or [`Error::Unstorable`].
    pub fn check(&self, case: &Case<G>) -> Result<Option<Failure>> {
        Ok(Judge::new(self, true).judge(&AnyCase::of(case)?)?.failure)
    }

    /// The whole of a cargo-fuzz target: makes a match of `bytes`, and panics if it breaks an
    /// invariant or panics itself. `fuzz --from-bytes` turns such bytes into a shrunk replay.
    pub fn assert_invariants(&self, bytes: &[u8]) {
        assert_passes(&Judge::new(self, false), bytes);
    }

    /// Like [`Kit::assert_invariants`], and also plays the match again, restoring at every tick.
    pub fn assert_deterministic(&self, bytes: &[u8]) {
        assert_passes(&Judge::new(self, true), bytes);
    }
}

fn assert_passes(judge: &Judge<'_>, bytes: &[u8]) {
    match judge.try_bytes(bytes).map(|generated| generated?.fuzzed.failure) {
        Ok(None) => {}
        Ok(Some(failure)) => panic!("{failure}"),
        Err(error) => panic!("{error}"),
    }
}
