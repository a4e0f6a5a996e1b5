//! Plays one case and says whether, when and how it fails.

use std::fmt;

use arbitrary::Unstructured;

use crate::game::restore_error;
use crate::panics::catch;
use crate::player::{begin, copy_state, hash_game};
use crate::{Case, Error, Findings, Game, Kit, Packed, Panic, Result, StateHash, Step, Violation};

const CASE_BYTES: usize = 16 << 10;

/// The bytes that `fuzz --seed SEED` gives the generator for its case number `index`.
pub fn case_bytes(seed: u64, index: u64) -> Vec<u8> {
    let mut bytes = vec![0; CASE_BYTES];
    let mut hasher = blake3::Hasher::new();
    hasher.update(&seed.to_le_bytes()).update(&index.to_le_bytes()).finalize_xof().fill(&mut bytes);
    bytes
}

/// How a case fails, and at which tick.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// An invariant does not hold.
    Broken(u32, Violation),
    /// The game, or a check, panics.
    Panicked(u32, Panic),
    /// Played again, restoring at every tick, the match goes another way.
    Desynced(u32),
}

impl Failure {
    /// The tick.
    pub fn tick(&self) -> u32 {
        let (Self::Broken(tick, _) | Self::Panicked(tick, _) | Self::Desynced(tick)) = self;
        *tick
    }

    /// Whether it is the same invariant, a panic at the same place, or also a desync.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Broken(_, a), Self::Broken(_, b)) => a.invariant == b.invariant,
            (Self::Panicked(_, a), Self::Panicked(_, b)) => a.location == b.location,
            (Self::Desynced(_), Self::Desynced(_)) => true,
            _ => false,
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Broken(tick, Violation { invariant, message, .. }) => {
                write!(f, "`{invariant}` breaks at tick {tick}: {message}")
            }
            Self::Panicked(tick, panic) => write!(f, "the game panics at tick {tick}: {panic}"),
            Self::Desynced(tick) => {
                write!(f, "a second play, with restores, differs at tick {tick}")
            }
        }
    }
}

/// What came of one case.
#[derive(Default)]
pub(crate) struct Fuzzed {
    /// 0 if the generator made nothing of the bytes.
    pub(crate) ticks: u32,
    pub(crate) findings: Findings,
    pub(crate) failure: Option<Failure>,
    /// Whether the game had been decided before the tick that failed.
    pub(super) failed_after_end: bool,
}

/// How cases are played.
pub(super) struct Judge<'a, G: Game> {
    pub(super) kit: &'a Kit<G>,
    /// The tick that cases start at, with its saved state unless they start from their setup.
    pub(super) start: (u32, Option<Packed>),
    /// Whether to play each case a second time, looking for desyncs.
    pub(super) desyncs: bool,
    pub(super) stop_when_over: bool,
}

/// Gives the commands of a tick: borrowed from a case, or made by a driver.
type Feed<'a, G> = &'a mut dyn FnMut(&G, u32) -> Result<Vec<<G as Game>::Command>>;

impl<'a, G: Game> Judge<'a, G> {
    pub(super) fn new(kit: &'a Kit<G>, desyncs: bool) -> Self {
        Self { kit, start: (0, None), desyncs, stop_when_over: true }
    }

    pub(super) fn judge(&self, case: &Case<G>) -> Result<Fuzzed> {
        let (mut fuzzed, hashes) = self.play(&case.setup, case.ticks, &mut case.feed()?)?;
        self.play_again(case, &hashes, &mut fuzzed)?;
        Ok(fuzzed)
    }

    /// Plays with the invariants watching. Keeps the hashes only if they will be needed.
    fn play(
        &self,
        setup: &G::Setup,
        last_tick: u32,
        feed: Feed<'_, G>,
    ) -> Result<(Fuzzed, Vec<StateHash>)> {
        let (mut fuzzed, mut hashes) = (Fuzzed::default(), Vec::new());
        let mut tick = self.start.0;
        let played = catch(|| -> Result<()> {
            let mut game: G = begin(setup, self.start.1.as_ref())?;
            let mut checks = self.kit.checks.map(|start| start(setup, &game));
            let (mut events, mut encoded) = (Vec::new(), Vec::new());
            while tick < last_tick && fuzzed.findings.violation().is_none() {
                fuzzed.failed_after_end = game.is_over();
                if fuzzed.failed_after_end && self.stop_when_over {
                    break;
                }
                tick += 1;
                let commands = feed(&game, tick)?;
                events.clear();
                match &mut checks {
                    Some(checks) => checks.step(
                        setup,
                        &mut game,
                        tick,
                        &commands,
                        &mut events,
                        &mut fuzzed.findings,
                    ),
                    None => game.step(&commands, &mut Step::new(&mut events)),
                }
                if self.desyncs {
                    hashes.push(hash_game(&game, &mut encoded)?);
                    self.kit.observers.iter().for_each(|observe| observe(&game, &events));
                }
            }
            Ok(())
        });
        fuzzed.ticks = tick;
        fuzzed.failure = match played {
            Ok(result) => result.map(|()| {
                fuzzed.findings.violation().map(|broken| Failure::Broken(tick, broken.clone()))
            })?,
            Err(panic) => Some(Failure::Panicked(tick, panic)),
        };
        Ok((fuzzed, hashes))
    }

    /// Plays unobserved, restoring after every tick if the game can, and compares the hashes.
    fn play_again(&self, case: &Case<G>, hashes: &[StateHash], fuzzed: &mut Fuzzed) -> Result<()> {
        if !self.desyncs || fuzzed.failure.is_some() {
            return Ok(());
        }
        let mut tick = self.start.0;
        let agrees = catch(|| -> Result<bool> {
            let mut game: G = begin(&case.setup, self.start.1.as_ref())?;
            let (mut feed, mut encoded, mut can_restore) = (case.feed()?, Vec::new(), true);
            for hash in hashes {
                tick += 1;
                let commands = feed(&game, tick)?;
                crate::step(&mut game, &commands);
                if can_restore {
                    match G::restore(&case.setup, copy_state(&game, &mut encoded)?)
                        .map_err(restore_error::<G>)
                    {
                        Ok(restored) => game = restored,
                        Err(Error::Unsupported { .. }) => can_restore = false,
                        Err(_) => return Ok(false),
                    }
                }
                if hash_game(&game, &mut encoded)? != *hash {
                    return Ok(false);
                }
            }
            Ok(true)
        });
        if !agrees.unwrap_or(Ok(false))? {
            fuzzed.failure = Some(Failure::Desynced(tick));
        }
        Ok(())
    }
}

impl<G: Game> Kit<G> {
    /// Plays a case with the invariants watching, then again with restores.
    pub fn check(&self, case: &Case<G>) -> Result<Option<Failure>> {
        Ok(Judge::new(self, true).judge(case)?.failure)
    }

    /// The whole of a cargo-fuzz target: makes a match of `bytes`, and panics if it breaks an
    /// invariant or panics itself. `fuzz --from-bytes` turns such bytes into a shrunk replay.
    pub fn assert_invariants(&self, bytes: &[u8]) {
        self.assert_passes(bytes, false);
    }

    /// Like [`Kit::assert_invariants`], and also plays the match again, restoring at every tick.
    pub fn assert_deterministic(&self, bytes: &[u8]) {
        self.assert_passes(bytes, true);
    }

    fn assert_passes(&self, bytes: &[u8], desyncs: bool) {
        match self.try_bytes(bytes, desyncs) {
            Ok((Fuzzed { failure: Some(failure), .. }, _)) => panic!("{failure}"),
            Ok(_) => {}
            Err(error) => panic!("{error}"),
        }
    }

    /// Generates a match and plays it. The case is that match with its commands written out.
    pub(crate) fn try_bytes(
        &self,
        bytes: &[u8],
        desyncs: bool,
    ) -> Result<(Fuzzed, Option<Case<G>>)> {
        let generate = self.generator_hooks()?.generate;
        let faulty =
            |panic| Error::Invalid(format!("the generator of `{}` panics: {panic}", G::NAME));
        let Ok(mut plan) = catch(|| generate(&mut Unstructured::new(bytes))).map_err(faulty)?
        else {
            return Ok((Fuzzed::default(), None));
        };
        let judge = Judge::new(self, desyncs);
        let mut commands = Vec::new();
        let mut feed = |game: &G, tick: u32| {
            let given = catch(|| (plan.driver)(game, tick)).map_err(faulty)?;
            for command in &given {
                commands.push((tick, crate::encoding::copy("command", command, &mut Vec::new())?));
            }
            Ok(given)
        };
        let (mut fuzzed, hashes) = judge.play(&plan.setup, plan.ticks, &mut feed)?;
        let case = Case { setup: plan.setup, ticks: fuzzed.ticks, commands };
        judge.play_again(&case, &hashes, &mut fuzzed)?;
        Ok((fuzzed, Some(case)))
    }
}
