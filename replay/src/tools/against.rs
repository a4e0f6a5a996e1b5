//! Plays one replay on two builds, and finds where they diverge.

use std::sync::mpsc::sync_channel;
use std::thread;

use super::investigation::{
    Investigation, account_for_mask, reporting_panics, require_something_left,
};
use super::verify::{RECORDING, THIS_BUILD, VerifyOptions, leaving};
use crate::diagnosis::report::Report;
use crate::diagnosis::{
    Condition, Divergence, Ended, KnownDifference, Playthrough, Probe, Script, Seen, Side,
    Unchecked, classify, compare_outcomes, ending_report, note_damage, note_desyncs,
    note_outcome_not_compared,
};
use crate::diff::{Diff, Mask};
use crate::encoding::{FieldPath, Packed, StateHash};
use crate::error::Result;
use crate::file::Replay;
use crate::simulation::{AnyGame, Worker};

const SIDES: [&str; 2] = [THIS_BUILD, "the other build"];
/// How far the other build may get ahead of this one.
const LEAD_TICKS: usize = 8192;

/// What [`bisect_against`] leaves out.
#[derive(Clone, Debug, Default)]
pub struct AgainstOptions {
    /// Paths in the state, such as `units[].animation`. Fields that only one build has are
    /// left out without being named here.
    pub ignore: Vec<String>,
}

/// Plays `replay` with `game` and with `worker`, comparing the hash of every tick and the outcome.
///
/// # Errors
///
/// Those of [`verify`](super::verify); [`Error::Worker`](crate::Error::Worker);
/// [`Error::BadPath`](crate::Error::BadPath) or [`Error::UnmatchedPath`](crate::Error::UnmatchedPath).
pub fn bisect_against(
    game: &dyn AnyGame,
    worker: &mut Worker,
    replay: &Replay,
    options: &AgainstOptions,
) -> Result<Report> {
    let paths =
        options.ignore.iter().map(|path| path.parse()).collect::<Result<Vec<FieldPath>>>()?;
    Investigation::new().ignoring(paths).bisect_against(game, &worker.game(game.name())?, replay)
}

/// One build's result for a tick, and that of its whole state if that is not the recorded one.
type Sample = (Seen, Option<Seen>);

/// How both builds played the match.
struct Race {
    /// The first tick at which they differ or both panic, and what each made of it.
    diverged: Option<[Probe; 2]>,
    /// Where each first left the recording.
    strayed: [Option<Probe>; 2],
    ended: [Ended; 2],
}

impl Investigation {
    /// As [`bisect_against`], for any two builds of a game.
    pub fn bisect_against(
        &self,
        game: &dyn AnyGame,
        other: &dyn AnyGame,
        replay: &Replay,
    ) -> Result<Report> {
        reporting_panics(self.compare_builds(game, other, replay))
    }

    fn compare_builds(
        &self,
        game: &dyn AnyGame,
        other: &dyn AnyGame,
        replay: &Replay,
    ) -> Result<Report> {
        replay.require_game(game.name())?;
        let (builds, mut script) = ([game, other], self.script(replay).for_builds(&[game, other]));
        let mut starts = Vec::new();
        for build in builds {
            let mut play = Playthrough::start(build, &script, &Condition::Plain)?;
            starts.push((play.ask(|run| run.ask(|live| live.assets()))?, play.glance().state));
        }
        let assets = starts[0].0.as_ref().zip(starts[1].0.as_ref());
        let known = KnownDifference::of_rules(game.rules_version(), other.rules_version(), SIDES)
            .or(assets.and_then(|(left, right)| KnownDifference::of_assets(left, right, SIDES)));
        script.mask = self.wider_mask(&script, [&starts[0].1, &starts[1].1])?.or(script.mask);

        let mut report = loop {
            script = Script::new(replay, script.mask).for_builds(&builds);
            let race = race(builds, &mut script)?;
            let Some([left, right]) = race.diverged.clone() else {
                break self.report_on_agreeing_builds(builds, replay, &race, known.as_ref())?;
            };
            let sides = [
                Side::run(SIDES[0], game, &script, left),
                Side::run(SIDES[1], other, &script, right),
            ];
            let divergence =
                Divergence { is_two_builds: true, known: known.clone(), ..Divergence::new(sides) };
            let evidence = self.lab.examine(divergence)?;
            let states = evidence.divergence.sides.each_ref().map(|side| &side.probe.state);
            if let Some(wider) = self.wider_mask(&script, states)? {
                drop(evidence);
                script.mask = Some(wider);
                continue;
            }
            let mut report = classify(&evidence)?;
            if let (Some(follower), false) = (race.follower(), evidence.is_explained()) {
                report.note(format!("Up to there, it is {follower} that follows the recording."));
            }
            break report;
        };
        self.check_paths(&builds, &[replay])?;
        note_damage(&mut report, replay, "the file");
        account_for_mask(report, script.mask.as_ref(), Unchecked::default())
    }

    /// A mask that also leaves out the fields that only one build has, if there are new ones.
    /// Shapes are learnt from values, so such a field can turn up at any tick.
    fn wider_mask(&self, script: &Script, states: [&Option<Packed>; 2]) -> Result<Option<Mask>> {
        let [Some(left), Some(right)] = states else { return Ok(None) };
        let mut paths = script.mask.as_ref().map_or(Vec::new(), |mask| mask.paths().to_vec());
        let mut unshared = left.shape.unshared_fields(&right.shape);
        unshared.retain(|field| !paths.iter().any(|path| path.covers(field)));
        let only_encoding = script.mask.is_none()
            && script.hash_of(left)? != script.hash_of(right)?
            && Diff::new(&left.value()?, &right.value()?).is_empty();
        if unshared.is_empty() && !only_encoding {
            return Ok(None);
        }
        paths.extend(unshared);
        let mask = Mask::new(paths);
        require_something_left(&mask, left.value()?).map(|()| Some(mask))
    }

    fn report_on_agreeing_builds(
        &self,
        builds: [&dyn AnyGame; 2],
        replay: &Replay,
        race: &Race,
        known: Option<&KnownDifference>,
    ) -> Result<Report> {
        let ticks = replay.last_tick() - replay.start_tick();
        let agreed = format!("the builds agree on all {ticks} ticks");
        let (last, ended) = (replay.last_tick(), race.ended.each_ref());
        if let Some(mut report) = compare_outcomes(last, ended, SIDES) {
            report.notes.extend(known.map(|known| format!("Apart from that, {}.", known.summary)));
            return Ok(report);
        }
        // No mask hides that a build is not the recorded one, since the file has only whole hashes.
        let [left, right] =
            race.strayed.each_ref().map(|it| it.as_ref().map_or(u64::MAX, |it| it.tick.into()));
        let follower = usize::from(left < right);
        let recorded = [&Ended::of_file(replay), ended[follower]];
        if race.strayed[follower].is_some()
            || replay.unrepeatable_tick().is_some()
            || compare_outcomes(last, recorded, [RECORDING; 2]).is_some()
        {
            let whole = Investigation::new().with_stall(self.lab.stall);
            let (build, options) = (builds[follower], VerifyOptions::default());
            let (mut report, _) =
                whole.compare_with_file(build, SIDES[follower], replay, options)?;
            if let Some(stray) =
                race.strayed[follower].clone().filter(|it| report.tick != Some(it.tick))
            {
                // It has now played the match in two ways.
                let (script, names) = (Script::new(replay, None), [RECORDING, SIDES[follower]]);
                report = whole.diagnose(leaving(build, names, &script, stray, None)?)?;
            }
            report.note(format!("Compared with each other, {agreed}."));
            return Ok(report);
        }
        let mut report = ending_report(replay, ticks, &agreed)?;
        if let Some(known) = known {
            let agreement = std::mem::replace(&mut report, known.report(None));
            (report.notes, report.ticks) = (agreement.notes, agreement.ticks);
            report.note(format!("Beyond that, {}.", agreement.summary));
        }
        note_outcome_not_compared(&mut report, ended, SIDES);
        note_desyncs(&mut report, replay, "the file");
        Ok(report)
    }
}

impl Race {
    fn follower(&self) -> Option<&'static str> {
        match self.strayed {
            [None, Some(_)] => Some(SIDES[0]),
            [Some(_), None] => Some(SIDES[1]),
            _ => None,
        }
    }
}

/// Plays both builds at once. Afterwards the script expects the hashes on which they agreed.
fn race([game, other]: [&dyn AnyGame; 2], agreed: &mut Script) -> Result<Race> {
    let script = &agreed.clone();
    thread::scope(|scope| {
        let (send, theirs) = sync_channel(LEAD_TICKS);
        let right =
            scope.spawn(move || play(other, script, |_, _, sample| send.send(sample).is_ok()));
        let (mut diverged, mut strayed) = (None, [None, None]);
        let left = play(game, script, |tick, recorded, ours| {
            // If the other build has failed, its thread says why.
            let Ok(theirs) = theirs.recv() else { return false };
            for (strayed, whole) in strayed.iter_mut().zip([ours.1, theirs.1]) {
                *strayed = strayed.take().or(whole.map(|seen| Probe::of(tick, seen)));
            }
            match (ours.0, theirs.0) {
                (Seen::State(left), Seen::State(right)) if left == right => {
                    agreed.expect(tick, left, recorded)
                }
                (left, right) => diverged = Some([left, right].map(|seen| Probe::of(tick, seen))),
            }
            diverged.is_none()
        });
        drop(theirs);
        let right = right.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        Ok(Race { diverged, strayed, ended: [left?, right?] })
    })
}

/// Shows each tick to `goes_on`, with its recorded hash.
fn play(
    game: &dyn AnyGame,
    script: &Script,
    mut goes_on: impl FnMut(u32, Option<StateHash>, Sample) -> bool,
) -> Result<Ended> {
    let mut play = Playthrough::start(game, script, &Condition::Plain)?;
    loop {
        let is_recorded = play.recorded.is_none() || play.whole == play.recorded;
        let whole = (!is_recorded).then(|| play.whole.map_or(play.seen.clone(), Seen::State));
        if !goes_on(play.tick, play.recorded, (play.seen.clone(), whole)) {
            return Ok(Ended::Silently);
        } else if !play.advance(script.replay.final_tick())? {
            return Ok(play.ask(Ended::of)?.unwrap_or(Ended::Silently));
        }
    }
}
