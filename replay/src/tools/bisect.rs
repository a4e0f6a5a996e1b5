//! Compares two recordings of one match. With the game, it also says which went wrong and why.

use super::investigation::{Investigation, account_for_mask, reporting_panics};
use super::pair::{CULPRITS, FILES, Pair, SIDES};
use super::verify::{THIS_BUILD, leaving};
use crate::diagnosis::report::{Culprit, Report, Verdict};
use crate::diagnosis::{
    Cause, Condition, Divergence, FirstPass, KnownDifference, Side, classify, compare_outcomes,
    first_pass, note_outcome_not_compared,
};
use crate::error::{Error, Result};
use crate::file::{Ending, Replay};
use crate::simulation::AnyGame;

/// Finds the first tick at which two recordings differ, and what can be said of the cause.
///
/// # Errors
///
/// [`Error::NothingToCheck`] if they share no tick, or [`Error::Damaged`] for a stored state.
pub fn bisect(left: &Replay, right: &Replay, game: Option<&dyn AnyGame>) -> Result<Report> {
    Investigation::new().bisect(left, right, game)
}

impl Investigation {
    /// As [`bisect`].
    ///
    /// # Errors
    ///
    /// Those of [`bisect`], and with ignored paths [`Error::UnmatchedPath`] or
    /// [`Error::Inconclusive`].
    pub fn bisect(
        &self,
        left: &Replay,
        right: &Replay,
        game: Option<&dyn AnyGame>,
    ) -> Result<Report> {
        reporting_panics(self.compare_files(left, right, game))
    }

    fn compare_files(
        &self,
        left: &Replay,
        right: &Replay,
        game: Option<&dyn AnyGame>,
    ) -> Result<Report> {
        let (a, b) = (left.header(), right.header());
        if let Some(known) = KnownDifference::of_games(&a.game, &b.game, SIDES) {
            return Ok(known.report(None));
        }
        let game = game.filter(|game| game.name() == a.game);
        let known = KnownDifference::of_rules(a.rules_version, b.rules_version, SIDES)
            .or(KnownDifference::of_setups(Cause::Setup, left.setup(), right.setup(), SIDES)?)
            .or(KnownDifference::of_assets(&a.assets, &b.assets, SIDES));
        let Some(pair) = Pair::walk([left, right].map(|file| self.script(file)), game)? else {
            let span = |file: &Replay| format!("{} to {}", file.start_tick(), file.last_tick());
            let reason =
                format!("they share no tick: one has {}, the other {}", span(left), span(right));
            return known.map(|known| known.report(None)).ok_or(Error::NothingToCheck { reason });
        };
        let mut report = match (pair.first_state, known.or(pair.commands.clone())) {
            (Some(tick), known) => self.explain(&pair, tick, known, game)?,
            (None, Some(known)) => {
                let mut report = known.report(None);
                if report.commands.is_none() {
                    report.note(format!(
                        "All the same, the states of ticks {} to {} agree.",
                        pair.first, pair.last
                    ));
                }
                report
            }
            (None, None) => self.report_on_agreeing_files(&pair, game)?,
        };
        pair.advise(&mut report)?;
        self.check_paths(game.as_slice(), &[left, right])?;
        account_for_mask(report, pair.scripts[0].mask.as_ref(), pair.unchecked)
    }

    fn explain(
        &self,
        pair: &Pair,
        tick: u32,
        known: Option<KnownDifference>,
        game: Option<&dyn AnyGame>,
    ) -> Result<Report> {
        let play = |game| {
            pair.scripts.each_ref().map(|it| first_pass(game, it, &Condition::Plain, tick, false))
        };
        let why_not = match game.map(|game| (game, play(game))) {
            None => {
                "A build that has this game could replay both, and say which of them went wrong."
                    .to_owned()
            }
            Some((_, [Err(error), _] | [_, Err(error)])) => match error {
                Error::Damaged { .. } | Error::Io(_) => return Err(error),
                _ => format!("This build cannot replay them: {error}."),
            },
            Some((game, [Ok(left), Ok(right)])) => {
                match self.explain_played(pair, tick, known.clone(), game, [left, right])? {
                    Ok(report) => return Ok(report),
                    Err(why_not) => why_not,
                }
            }
        };
        let side = |side: usize| Side::recording(SIDES[side], &pair.scripts[side], tick);
        let divergence = Divergence { known, ..Divergence::new([side(0)?, side(1)?]) };
        let mut report = self.diagnose(pair.completed(divergence)?)?;
        if report.verdict == Verdict::Diverged || report.tick != Some(tick) {
            report.note(why_not);
        }
        Ok(report)
    }

    /// The report, or why this build cannot say which file went wrong.
    fn explain_played(
        &self,
        pair: &Pair,
        tick: u32,
        mut known: Option<KnownDifference>,
        game: &dyn AnyGame,
        passes: [FirstPass; 2],
    ) -> Result<Result<Report, String>> {
        let results = passes.each_ref().map(|pass| pass.stray.clone().or(pass.last.clone()));
        let [Some(left), Some(right)] = results else {
            unreachable!("a plain pass strays or ends")
        };
        let strays: Vec<usize> = (0..2).filter(|&side| passes[side].stray.is_some()).collect();
        if strays.is_empty() {
            // Each file follows from what it was given, so that is where they differ.
            let joined = pair.scripts.iter().map(|it| &it.replay).filter(|it| it.header().restored);
            let joined = joined.map(Replay::start_tick).max().filter(|&joined| joined < tick);
            let known = known.or(joined.map(|tick| KnownDifference::of_restoring(tick, SIDES)));
            let side =
                |side: usize, probe| Side::run(SIDES[side], game, &passes[side].script, probe);
            let divergence =
                Divergence { known, ..Divergence::new([side(0, left), side(1, right)]) };
            let mut report = self.diagnose(pair.completed(divergence)?)?;
            if report.verdict == Verdict::CommandsDiffer {
                report
                    .note("This build plays each file as it was recorded, so look at the netcode.");
            }
            return Ok(Ok(report));
        }

        let is_given =
            |it: &mut KnownDifference| matches!(it.cause, Cause::Setup | Cause::Commands(..));
        let is_same = (left.tick, &left.seen) == (tick, &right.seen) && right.tick == tick;
        let harmless = known.take_if(|it| is_same && is_given(it));
        let (results, mut unexplained) = ([left, right], None);
        for &side in &strays {
            let (script, names) = (&passes[side].script, [SIDES[side], THIS_BUILD]);
            let mut divergence =
                leaving(game, names, script, results[side].clone(), known.clone())?;
            divergence.sides.rotate_left(side);
            divergence.peer = Some(&pair.scripts[1 - side].replay);
            let evidence = self.lab.examine(pair.completed(divergence)?)?;
            let mut report = classify(&evidence)?;
            report.notes.extend(harmless.iter().map(|it| {
                format!("Earlier, {}, which makes no difference to this build.", it.summary)
            }));
            if evidence.is_explained() || results[side].tick == tick {
                blame(&mut report, side, strays.len() == 2 && !evidence.is_explained());
            }
            if evidence.is_explained() {
                return Ok(Ok(report));
            } else if results[side].tick == tick {
                unexplained.get_or_insert(report);
            }
        }
        let early = results.iter().map(|result| result.tick).min().filter(|&early| early < tick);
        Ok(unexplained.filter(|_| early.is_none()).ok_or_else(|| {
            let files = if strays.len() == 2 { "both files" } else { FILES[strays[0]] };
            let early = early.unwrap_or(tick);
            format!("This build leaves {files} at tick {early}, so it cannot say which of them went wrong.")
        }))
    }

    fn report_on_agreeing_files(&self, pair: &Pair, game: Option<&dyn AnyGame>) -> Result<Report> {
        let (files, Pair { first, last, .. }) = (pair.files(), pair);
        let ended = pair.outcomes();
        if let Some(mut report) = compare_outcomes(*last, ended.each_ref(), SIDES) {
            report.culprit = game.and_then(|game| pair.who_misjudged(game));
            return Ok(report);
        }
        for (side, script) in pair.scripts.iter().enumerate() {
            if let Some(mut report) = self.explain_two_tries(None, script)? {
                let played = game.map(|game| self.verify(game, &script.replay, Default::default()));
                report = played
                    .and_then(Result::ok)
                    .filter(|it| it.tick == report.tick)
                    .unwrap_or(report);
                blame(&mut report, side, false);
                return Ok(report);
            }
        }
        let agreed = format!(
            "ticks {first} to {last} have the same commands and {}",
            if files[0].hash_scheme() == files[1].hash_scheme() { "hashes" } else { "states" }
        );
        let by_ending = |side: usize| match files[side].ending() {
            Ending::Complete { .. } => (0, Report::new(Verdict::InSync, agreed.clone())),
            Ending::CutShort => (
                1,
                Report::new(
                    Verdict::CutShort,
                    format!("{agreed}, but {} has no ending", FILES[side]),
                ),
            ),
            Ending::Damaged { offset, cause } => {
                let mut report =
                    Report::damaged(*offset, cause).then(["info {file}", "info {other}"][side]);
                report.summary = format!("in {}, {}", FILES[side], report.summary);
                report.note(format!("Before the damage, {agreed}."));
                (2, report)
            }
            Ending::Unfinished { tick, .. } if files[side].was_left_open() => {
                let summary =
                    format!("{agreed}, but {} stops inside the step of tick {tick}", FILES[side]);
                (
                    1,
                    Report::new(Verdict::CutShort, summary)
                        .then(["verify {file}", "verify {other}"][side]),
                )
            }
            Ending::Unfinished { tick, .. } => {
                let summary = format!("{agreed}, but the {} game died in tick {tick}", SIDES[side]);
                (
                    3,
                    Report::at(Verdict::Panicked, *tick, summary)
                        .then(["verify {file}", "verify {other}"][side]),
                )
            }
        };
        let (_, mut report) = std::cmp::max_by_key(by_ending(1), by_ending(0), |(rank, _)| *rank);
        if first == last && report.verdict == Verdict::InSync {
            return Err(Error::NothingToCheck {
                reason: format!("they share no tick after tick {first}"),
            });
        }
        report.ticks = Some(last - first);
        for (file, name) in files.iter().zip(FILES) {
            let (start, end) = (file.start_tick(), file.last_tick());
            if (start, end) != (*first, *last) {
                report.note(format!(
                    "Only the shared ticks were compared; {name} has {start} to {end}."
                ));
            }
        }
        note_outcome_not_compared(&mut report, ended.each_ref(), FILES);
        Ok(report)
    }
}

/// Points a report on one of the files at that file.
fn blame(report: &mut Report, side: usize, is_both: bool) {
    if matches!(report.verdict, Verdict::Nondeterministic | Verdict::UnorderedState) {
        return;
    } else if is_both {
        report.culprit = Some(Culprit::Both);
        report.note("This build's result for that tick matches neither file.");
        return;
    }
    report.culprit = Some(CULPRITS[side]);
    report.note(format!("It is {} that differs from this build's result.", FILES[side]));
    if report.verdict == Verdict::Diverged {
        report.next.get_or_insert("bisect {file} --against 'THAT-PEERS-BUILD'".to_owned());
    }
    report.next =
        report.next.take().map(|next| next.replace("{file}", ["{file}", "{other}"][side]));
}
