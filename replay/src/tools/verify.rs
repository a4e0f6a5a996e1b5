//! Plays a replay with one build, and compares every tick with the file.

use super::investigation::{Investigation, account_for_mask, reporting_panics};
use super::repeat::Repeater;
use crate::diagnosis::report::{Report, Verdict};
use crate::diagnosis::{
    Cause, Condition, Divergence, Ended, FirstPass, KnownDifference, Probe, Script, Seen, Side,
    compare_outcomes, ending_report, first_pass, note_damage, note_desyncs,
    note_outcome_not_compared,
};
use crate::error::{Error, Result};
use crate::file::Replay;
use crate::game::Violation;
use crate::simulation::{AnyGame, guard, require_invariants, require_scenarios};

pub(super) const RECORDING: &str = "the recording";
pub(super) const THIS_BUILD: &str = "this build";

/// What [`verify`] does beyond checking hashes.
#[derive(Clone, Copy, Debug, Default)]
pub struct VerifyOptions {
    /// Checks the game's invariants after every tick.
    pub invariants: bool,
    /// Plays with today's data files rather than the statistics stored in the replay.
    pub current_content: bool,
    /// Keeps to the calling thread, as when many files are verified side by side.
    pub one_core: bool,
}

/// Plays `replay` from its first tick, checking every hash, every stored state and the outcome.
///
/// # Errors
///
/// [`Error::WrongGame`]; [`Error::NothingToCheck`] for a replay with no ticks;
/// [`Error::Unreadable`] or [`Error::Refused`] if the game does not take what is stored;
/// [`Error::Unsupported`] if it lacks what the options need; [`Error::Damaged`] for a stored state.
pub fn verify(game: &dyn AnyGame, replay: &Replay, options: VerifyOptions) -> Result<Report> {
    Investigation::new().verify(game, replay, options)
}

impl Investigation {
    /// As [`verify`].
    ///
    /// # Errors
    ///
    /// Those of [`verify`], and with ignored paths [`Error::UnmatchedPath`] or
    /// [`Error::Inconclusive`].
    pub fn verify(
        &self,
        game: &dyn AnyGame,
        replay: &Replay,
        options: VerifyOptions,
    ) -> Result<Report> {
        reporting_panics(self.check_file(game, replay, options))
    }

    fn check_file(
        &self,
        game: &dyn AnyGame,
        replay: &Replay,
        options: VerifyOptions,
    ) -> Result<Report> {
        let (report, pass) = self.compare_with_file(game, THIS_BUILD, replay, options)?;
        let Some(pass) = pass else { return Ok(report) };
        self.check_paths(&[game], &[replay])?;
        account_for_mask(report, pass.script.mask.as_ref(), pass.unchecked)
    }

    /// The report, and the pass that it rests on unless the replay could not be played.
    pub(super) fn compare_with_file(
        &self,
        game: &dyn AnyGame,
        name: &'static str,
        replay: &Replay,
        options: VerifyOptions,
    ) -> Result<(Report, Option<FirstPass>)> {
        replay.require_game(game.name())?;
        for tick in replay.stored_ticks(..) {
            replay.check_stored_state(tick)?;
        }
        if replay.header().restored && replay.stored_ticks(..).next().is_none() {
            return Ok((ending_report(replay, 0, "nothing could be played")?, None));
        }
        let sides = [RECORDING, name];
        let mut known =
            KnownDifference::of_rules(replay.header().rules_version, game.rules_version(), sides);
        let pass = match (self.play_once(game, replay, options), &known) {
            (Err(error @ (Error::Unreadable { .. } | Error::Refused { .. })), Some(known)) => {
                let mut report = known.report(None);
                report.note(format!("It cannot be played under today's rules: {error}."));
                return Ok((report, None));
            }
            (pass, _) => pass?,
        };
        if let (None, Some(assets)) = (&known, &pass.assets) {
            known = KnownDifference::of_assets(&replay.header().assets, assets, sides);
        }
        if known.is_none()
            && pass.stray.as_ref().is_some_and(|it| matches!(it.seen, Seen::State(_)))
        {
            // Today's statistics may differ from the stored ones, so long as the match does not.
            known = KnownDifference::of_setups(
                Cause::Content,
                replay.setup(),
                pass.script.replay.setup(),
                sides,
            )?;
        }

        let mut report = match (&pass.stray, &pass.broken) {
            (Some(stray), _) => {
                self.explain_stray(game, name, &pass.script, stray, known.clone(), options)?
            }
            (None, Some((tick, violation))) => broken_report(*tick, violation, known.as_ref()),
            (None, None) => self.agreement_report(game, name, &pass, known.as_ref(), options)?,
        };
        let is_known = matches!(report.verdict, Verdict::RulesDiffer | Verdict::SetupDiffers);
        if is_known && known.is_some_and(|known| known.is_intended()) && pass.broken.is_none() {
            let flag = if options.current_content { " --current-content" } else { "" };
            report.next = Some(format!("update{flag} {{file}}"));
        } else if report.verdict == Verdict::Diverged {
            report
                .next
                .get_or_insert("bisect {file} --against 'THE-BUILD-THAT-RECORDED-IT'".to_owned());
            report.note("After a change that was made on purpose, `update` records it anew.");
        }
        note_desyncs(&mut report, replay, "the file");
        note_damage(&mut report, replay, "the file");
        Ok((report, Some(pass)))
    }

    fn play_once(
        &self,
        game: &dyn AnyGame,
        replay: &Replay,
        options: VerifyOptions,
    ) -> Result<FirstPass> {
        let condition = match options.invariants {
            true => require_invariants(game).map(|_| Condition::Checked)?,
            false => Condition::Plain,
        };
        let played = if options.current_content {
            with_current_content(game, replay)?
        } else {
            replay.clone()
        };
        let two_cores = !options.one_core
            && std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1);
        first_pass(game, &self.script(&played), &condition, replay.final_tick(), two_cores)
    }

    fn explain_stray(
        &self,
        game: &dyn AnyGame,
        name: &'static str,
        script: &Script,
        stray: &Probe,
        known: Option<KnownDifference>,
        options: VerifyOptions,
    ) -> Result<Report> {
        let (mut plain, mut suspect) = (stray.clone(), None);
        if options.invariants && stray.tick <= script.replay.last_tick() {
            // The checks may have touched the game, so it is played again without them.
            let unchecked = first_pass(game, script, &Condition::Plain, stray.tick, false)?;
            suspect = unchecked.stray.is_none().then(|| (Condition::Checked, stray.clone()));
            plain = unchecked.stray.map_or_else(|| Probe::expected(script, stray.tick), Ok)?;
        }
        if let (Seen::Panic(panic), true) = (&plain.seen, plain.tick > script.replay.last_tick()) {
            return Ok(Report::panicked(plain.tick, "the game", panic.clone())
                .then("shrink {file} -o shrunk.replay"));
        }
        let mut divergence = leaving(game, [RECORDING, name], script, plain, known)?;
        divergence.suspect = suspect;
        self.diagnose(divergence)
    }

    fn agreement_report(
        &self,
        game: &dyn AnyGame,
        name: &'static str,
        pass: &FirstPass,
        known: Option<&KnownDifference>,
        options: VerifyOptions,
    ) -> Result<Report> {
        let replay = &pass.script.replay;
        let ticks = replay.last_tick() - replay.start_tick();
        let ended = [&Ended::of_file(replay), pass.ended.as_ref().unwrap_or(&Ended::Silently)];
        let outcomes = compare_outcomes(replay.last_tick(), ended, [RECORDING, name]);
        if let Some(known) = known {
            let mut report = known.report(outcomes.as_ref().and_then(|report| report.tick));
            report.ticks = Some(ticks);
            report.note("All the same, every tick has its recorded hash.");
            report.notes.extend(outcomes.map(|_| "The outcome is another, though.".to_owned()));
            return Ok(report);
        } else if let Some(report) = outcomes {
            return Ok(report);
        } else if let Some(report) = self.explain_two_tries(Some(game), &pass.script)? {
            return Ok(report);
        }
        let repeater = Repeater { investigation: self, game, first: pass };
        if pass.may_be_lucky
            && let Some(report) = repeater.rule_out_luck(pass.time)?
        {
            return Ok(report);
        }
        let checked = match (ticks, options.invariants) {
            (1, false) => "1 tick has its recorded hash".to_owned(),
            (1, true) => "1 tick has its recorded hash and keeps the invariants".to_owned(),
            (_, false) => format!("{ticks} ticks have their recorded hashes"),
            (_, true) => {
                format!("{ticks} ticks have their recorded hashes and keep the invariants")
            }
        };
        let mut report = ending_report(replay, ticks, &checked)?;
        if replay.outcome().is_some() {
            note_outcome_not_compared(&mut report, ended, [RECORDING, "`Game::outcome`"]);
        }
        Ok(report)
    }

    /// The report if the recorder saw one tick give two results, though the file's ticks are sound.
    pub(super) fn explain_two_tries(
        &self,
        game: Option<&dyn AnyGame>,
        script: &Script,
    ) -> Result<Option<Report>> {
        let Some(([first, second], tick)) =
            script.replay.unrepeatable_states()?.zip(script.replay.unrepeatable_tick())
        else {
            return Ok(None);
        };
        let hashes = [script.hash_of(&first)?, script.hash_of(&second)?];
        if hashes[0] == hashes[1] {
            return Ok(None);
        }
        // The tick may never have been confirmed, and then the nearest one is examined.
        let played = Probe::expected(script, tick.min(script.replay.last_tick()))?;
        let odd = hashes.into_iter().map(Seen::State).find(|seen| *seen != played.seen);
        let recording = Side::noted(RECORDING, script, Probe::of(tick, odd.expect("they differ")));
        let other = match game {
            Some(game) => Side::run(THIS_BUILD, game, script, played),
            None => Side::noted(RECORDING, script, played),
        };
        self.diagnose(Divergence::new([recording, other])).map(Some)
    }
}

/// A plain run that gave `stray` where its own recording has something else.
pub(super) fn leaving<'a>(
    game: &'a dyn AnyGame,
    names: [&'static str; 2],
    script: &'a Script,
    stray: Probe,
    known: Option<KnownDifference>,
) -> Result<Divergence<'a>> {
    let (tick, replay) = (stray.tick, &script.replay);
    let is_lossy = tick == replay.start_tick() && replay.header().restored && stray.state.is_some();
    let sides =
        [Side::recording(names[0], script, tick)?, Side::run(names[1], game, script, stray)];
    let known = known.or(is_lossy.then(|| KnownDifference::of_restoring(tick, names)));
    Ok(Divergence { known, ..Divergence::new(sides) })
}

/// The replay with today's statistics in its setup.
pub(super) fn with_current_content(game: &dyn AnyGame, replay: &Replay) -> Result<Replay> {
    let scenarios = require_scenarios(game)?;
    Ok(replay.with_setup(guard(0, || scenarios.with_current_content(replay.setup()))?))
}

fn broken_report(tick: u32, violation: &Violation, known: Option<&KnownDifference>) -> Report {
    let broken = format!("`{}` breaks at tick {tick}: {}", violation.invariant, violation.message);
    let mut report = match known {
        Some(known) => {
            let mut report = known.report(None);
            report.note(format!("Also, {broken}"));
            report
        }
        None => {
            Report::new(Verdict::InvariantBroken, broken).then("shrink {file} -o shrunk.replay")
        }
    };
    if !violation.entities.is_empty() {
        let entities: Vec<String> = violation.entities.iter().map(ToString::to_string).collect();
        report.note(format!("Involved: {}.", entities.join(", ")));
    }
    (report.tick, report.violation) = (Some(tick), Some(violation.clone()));
    report
}
