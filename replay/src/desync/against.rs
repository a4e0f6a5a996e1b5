//! Plays one replay on this build and on another, and finds where and why they part.

use std::thread;

use super::examine::{Effort, Examined, Parting, REPEATS, examine, unsteady_report};
use super::local::Manner;
use super::mask::Mask;
use super::prelude::Prelude;
use super::protocol::Side;
use super::remote::Worker;
use super::run::{Probe, Script, Seen, state_of};
use super::verify::{compare_with_stored, ending_report, outside_cause};
use crate::diff::Diff;
use crate::{AnyGame, Culprit, Error, Packed, Replay, Report, Result, Value, Verdict};

const SIDES: [&str; 2] = ["this build", "the other build"];

/// What [`bisect_against`] leaves out.
#[derive(Clone, Debug, Default)]
pub struct AgainstOptions {
    /// Paths in the state, such as `units[].animation`. Fields that only one build has are
    /// left out without being named here.
    pub ignore: Vec<String>,
}

/// How the first pass ended.
#[derive(Default)]
struct Race {
    /// The first tick at which the builds differ or both panic, and what each made of it.
    parted: Option<(u32, [Seen; 2])>,
    /// Where each build first left the recording.
    strayed: [Option<u32>; 2],
}

/// Plays `replay` with `game` and with `worker`, comparing the hash of every tick.
pub fn bisect_against(
    game: &dyn AnyGame,
    worker: &mut Worker,
    replay: &Replay,
    options: &AgainstOptions,
) -> Result<Report> {
    crate::player::require_game(replay, game.name())?;
    replay.clone().undamaged()?;
    let mut local = game.side(Manner::Plain);
    let mut script = Script::new(replay);
    let rules = Prelude::of_rules(game.rules_version(), worker.rules_version(game.name())?, SIDES);
    let prelude =
        rules.or(Prelude::of_assets(&script.assets(&mut *local)?, &script.assets(worker)?, SIDES));
    if !options.ignore.is_empty() {
        script.mask = Some(Mask::new(options.ignore.clone())?);
    }

    let (mut report, strayed) = loop {
        let race = race(&mut script, &mut *local, worker)?;
        let Some((tick, seen)) = race.parted else {
            break (agreement_report(&script, &mut *local, race.strayed)?, [None; 2]);
        };
        let (left, right) = thread::scope(|scope| {
            let right = scope.spawn(|| examine(&script, worker, tick, &seen[1], Effort::Full));
            let left = examine(&script, &mut *local, tick, &seen[0], Effort::Full);
            (left, right.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        match (left?, right?) {
            (Examined::Steady { probe: left, .. }, Examined::Steady { probe: right, .. }) => {
                if let (Some(left), Some(right)) = (&left.state, &right.state)
                    && widen_mask(&mut script, left, right)?
                {
                    continue;
                }
                break (parting_report(&script, tick, &left, &right)?, race.strayed);
            }
            (left, right) => break (blame_unsteady(&script, left, right)?, [None; 2]),
        }
    };

    if let Some(prelude) =
        prelude.filter(|_| report.is_clean() || report.verdict == Verdict::BuildsDiffer)
    {
        let mut known = prelude.report(report.tick);
        if report.differences.is_empty() {
            (known.notes, known.ticks) = (report.notes, report.ticks);
            known.note(format!("Beyond that, {}.", report.summary));
            report = known;
        } else {
            (report.verdict, report.summary) = (known.verdict, known.summary);
        }
    }
    for (side, other) in [(0, 1), (1, 0)] {
        if strayed[side].is_none() && strayed[other].is_some() {
            report.note(format!("Up to there, it is {} that follows the recording.", SIDES[side]));
        }
    }
    if let Some(mask) = script.mask.as_ref().filter(|mask| !mask.paths().is_empty()) {
        report.note(format!("Not compared: `{}`.", mask.paths().join("`, `")));
    }
    Ok(report)
}

fn race(script: &mut Script<'_>, local: &mut dyn Side, worker: &mut Worker) -> Result<Race> {
    let mut race = Race::default();
    let mut detour: Option<(u32, Vec<_>)> = None;
    race.parted = script.play(&mut [local, worker], script.final_tick(), |row| {
        for (strayed, as_recorded) in race.strayed.iter_mut().zip(row.as_recorded) {
            if !as_recorded && row.recorded.is_some() {
                strayed.get_or_insert(row.tick);
            }
        }
        match row.seen {
            [Seen::State(left), Seen::State(right)] if left == right => {
                if detour.is_some() || Some(*left) != row.recorded {
                    detour.get_or_insert((row.tick, Vec::new())).1.push(*left);
                }
                None
            }
            seen => Some((row.tick, [seen[0].clone(), seen[1].clone()])),
        }
    })?;
    script.detour = detour;
    Ok(race)
}

/// Leaves out the fields that only one build has, and says whether that changed anything.
/// Shapes are learnt from values, so such a field can turn up at any tick.
fn widen_mask(script: &mut Script<'_>, left: &Packed, right: &Packed) -> Result<bool> {
    let mut paths = script.mask.as_ref().map_or(Vec::new(), |mask| mask.paths().to_vec());
    let known = paths.len();
    for path in left.shape.unshared_fields(&right.shape) {
        if !paths.contains(&path) {
            paths.push(path);
        }
    }
    let only_encoding =
        script.mask.is_none() && Diff::new(&left.value()?, &right.value()?).is_empty();
    if paths.len() == known && !only_encoding {
        return Ok(false);
    }
    script.mask = Some(Mask::new(paths)?);
    Ok(true)
}

fn agreement_report(
    script: &Script<'_>,
    local: &mut dyn Side,
    strayed: [Option<u32>; 2],
) -> Result<Report> {
    let replay = script.replay;
    let ticks = replay.last_tick() - replay.start_tick();
    if let Some(mask) = &script.mask
        && mask.apply(state_of(local)?.value()?) == Value::Struct(Vec::new())
    {
        return Err(Error::Invalid("no field of the state is left to compare".to_owned()));
    }
    let mut report =
        ending_report(replay, ticks, &format!("the builds agree on all {ticks} ticks"));
    if let [Some(left), Some(right)] = strayed {
        let tick = left.max(right);
        if script.mask.is_none() {
            return both_strayed(script, local, tick);
        }
        report.note(format!("Neither build's whole state has the recorded hash at tick {tick}."));
    }
    Ok(report)
}

fn both_strayed(script: &Script<'_>, local: &mut dyn Side, tick: u32) -> Result<Report> {
    // Two runs of a game that disagrees with itself can agree by chance.
    let shared = Seen::State(script.expected(tick, None).expect("the detour begins there"));
    if let Examined::Unsteady { tick, probes } =
        examine(script, local, tick, &shared, Effort::Full)?
    {
        return unsteady_report(script, SIDES[0], tick, &probes);
    }
    let summary =
        format!("the builds agree with each other, but both leave the recording at tick {tick}");
    let mut report = Report::at(Verdict::Diverged, tick, summary);
    report.note(format!(
        "If one of them recorded it, the builds are not the cause: {}.",
        outside_cause(script.replay, tick)
    ));
    compare_with_stored(local, &Script::new(script.replay), tick, &mut report)?;
    Ok(report)
}

fn parting_report(script: &Script<'_>, tick: u32, left: &Probe, right: &Probe) -> Result<Report> {
    let panicked = |who: &str, culprit: Culprit, panic: &crate::Panic| {
        let mut report = Report::panicked(tick, who, panic.clone());
        report.culprit = Some(culprit);
        report
    };
    let mut report = match (&left.seen, &right.seen) {
        (Seen::Panic(panic), Seen::Panic(_)) => {
            return Ok(panicked("each build", Culprit::Both, panic));
        }
        (Seen::Panic(panic), _) => return Ok(panicked(SIDES[0], Culprit::Left, panic)),
        (_, Seen::Panic(panic)) => return Ok(panicked(SIDES[1], Culprit::Right, panic)),
        _ => Report::at(Verdict::BuildsDiffer, tick, format!("the builds part at tick {tick}")),
    };
    report.note(format!("Each build agreed with itself on {REPEATS} repeats of that tick."));
    if tick > script.replay.start_tick() {
        report.next = Some(format!("state {{file}} --tick {}", tick - 1));
    }
    Parting::new(script, left, right)?.explain(&mut report, SIDES);
    Ok(report)
}

fn blame_unsteady(script: &Script<'_>, left: Examined, right: Examined) -> Result<Report> {
    let sides = [(left, SIDES[0], Culprit::Left), (right, SIDES[1], Culprit::Right)];
    let mut unsteady = Vec::new();
    for (examined, who, culprit) in sides {
        if let Examined::Unsteady { tick, probes } = examined {
            unsteady.push((tick, probes, who, culprit));
        }
    }
    unsteady.sort_by_key(|(tick, probes, ..)| (*tick, std::cmp::Reverse(probes.len())));
    let (tick, probes, who, culprit) = &unsteady[0];
    let mut report = unsteady_report(script, who, *tick, probes)?;
    report.culprit = Some(if unsteady.len() > 1 { Culprit::Both } else { *culprit });
    Ok(report)
}
